"""Charts as bytes and as files."""

from pathlib import Path
from typing import Literal

from edge_copilot.errors import InputError
from edge_copilot.query.result import Result
from edge_copilot.visuals.spec import Visual, choose_visual

Format = Literal["png", "svg"]
_SUFFIXES: dict[str, Format] = {".png": "png", ".svg": "svg"}


def render(result: Result, visual: Visual, format: Format = "png") -> bytes:
    """Draw the result. A visual that does not fit it is drawn as the table, with the reason at the foot."""
    if format not in _SUFFIXES.values():
        raise InputError(f"A chart can be png or svg, not {format!r}.")
    # matplotlib is slow to import, and most answers are never drawn.
    from edge_copilot.visuals.drawing import draw

    return draw(result, *_checked(result, visual), format)


def save_chart(result: Result, visual: Visual, path: str | Path) -> None:
    path = Path(path)
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"Cannot write a chart to {path}: the name must end in .png or .svg.")
    image = render(result, visual, _SUFFIXES[path.suffix.lower()])
    try:
        path.write_bytes(image)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot write a chart to {path}: {getattr(error, 'strerror', None) or error}.") from error


def _checked(result: Result, visual: Visual) -> tuple[Visual, str | None]:
    """Roles that the caller left out are filled in, and those given must suit the type."""
    fitted, reason = choose_visual(result, visual.type)
    if reason:
        return fitted, reason
    kinds = {column.name: column.kind for column in result.columns}
    suggested = fitted.to_json()
    for role, name in visual.to_json().items():
        if role == "type" or name == suggested.get(role):
            continue
        if name not in kinds:
            return Visual("table"), f"The result has no column {name!r}, so this is shown as a table."
        if role not in ("series", "color", "label") and kinds[name] != kinds.get(suggested.get(role, "")):
            return Visual("table"), f"The column {name!r} cannot be the {role}, so this is shown as a table."
    return Visual(**{**suggested, **visual.to_json()}), None
