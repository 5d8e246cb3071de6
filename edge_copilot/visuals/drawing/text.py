"""Fitting text to a width. Widths are in inches and sizes in points."""

from functools import lru_cache

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from edge_copilot.visuals.cells import plain


@lru_cache(maxsize=4096)
def _advance(char: str, bold: bool) -> float:
    font = FontProperties(size=72, weight="bold" if bold else "normal")
    # Measured between two bars, because a space alone has no extent.
    with_it, without = (text_to_path.get_text_width_height_descent(s, font, False)[0] for s in (f"|{char}|", "||"))
    return float(with_it - without) / 72 / 72


def width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(char, bold) for char in text)


def _fitting(text: str, room: float, size: float, bold: bool) -> int:
    """How many characters fit. Always one at least, so that wrapping ends."""
    used = 0.0
    for count, char in enumerate(text):
        used += size * _advance(char, bold)
        if used > room + 1e-6:
            return max(count, 1)
    return len(text)


def clip(text: str, room: float, size: float, bold: bool = False) -> str:
    """Cut out the middle, since ids and names often differ only at the end."""
    if width(text, size, bold) <= room + 1e-6:
        return text
    head = _fitting(text, room * 0.6, size, bold)
    tail = _fitting(text[::-1], room * 0.4 - width("…", size, bold), size, bold)
    return f"{text[:head].rstrip()}…{text[-tail:].lstrip()}"


def wrap(text: str, room: float, size: float, max_lines: int, bold: bool = False) -> list[str]:
    lines: list[str] = []
    rest = plain(text)
    while rest:
        end = _fitting(rest, room, size, bold)
        if end < len(rest) and len(lines) == max_lines - 1:
            return [*lines, rest[: _fitting(rest, room - width("…", size, bold), size, bold)].rstrip() + "…"]
        if end < len(rest) and " " in rest[: end + 1]:
            end = rest.rindex(" ", 0, end + 1)
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return lines
