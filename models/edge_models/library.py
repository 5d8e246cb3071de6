"""The models on this device, and which one is in use. Nothing here loads a model or touches the network."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from edge_models import catalog
from edge_models.requests import ModelError

_IN_USE = "in-use.txt"


@dataclass(frozen=True)
class Model:
    """`label` is the name to show, and says so if the model is a stand-in."""

    name: str
    path: Path
    label: str


def models_folder() -> Path:
    """Shared by all homes, and inside none."""
    chosen = os.environ.get("EDGE_COPILOT_MODELS")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_data_path("edge-copilot-models", False)


def model_named(name: str) -> Model:
    """Where the model of this name belongs, whether or not it is there."""
    entry = catalog.entries().get(name)
    return Model(name, models_folder() / f"{name}.gguf", entry.label if entry else name)


def embedding_model() -> Model:
    """Where the model for search belongs. It has its own folder, since it cannot answer."""
    entry = catalog.embedding_entry()
    return Model(entry.name, models_folder() / "embedding" / f"{entry.name}.gguf", entry.label)


def installed() -> list[Model]:
    """The catalog's models, best first, then those that were added."""
    present = {path.stem for path in models_folder().glob("*.gguf") if path.is_file()}
    known = catalog.entries()
    return [model_named(name) for name in [*known, *sorted(present - set(known))] if name in present]


def is_wanted(spec: str | None) -> bool:
    """Whether to use a model: the one that is named or, by default, any that is installed. "none" refuses them all."""
    return spec != "none" and bool(spec or installed())


def resolve(spec: str | None = None) -> Model:
    """Find the model in use, or one by name or by the path of its GGUF file."""
    models = {model.name: model for model in installed()}
    if spec is None:
        if not models:
            raise ModelError("No model is installed. Run `edge-copilot models pull`, or `models add FILE` if offline.")
        return models.get(_chosen_name()) or next(iter(models.values()))
    if spec in models:
        return models[spec]
    if spec in catalog.entries():
        raise ModelError(f"The model {spec} is not installed. Run `edge-copilot models pull {spec}`.")
    path = Path(os.path.expanduser(spec)).absolute()  # noqa: PTH111 - Path.expanduser raises on an unknown user
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on an overlong name
        names = ", ".join(dict.fromkeys([*catalog.entries(), *models]))
        raise ModelError(f"{spec!r} is neither a GGUF file nor a model's name ({names}). See `models pull`.")
    _check_gguf(path)
    return Model(path.stem, path, model_named(path.stem).label)


def use(name: str) -> Model:
    """Make an installed model the one in use."""
    model = resolve(name)
    if model not in installed():
        raise ModelError(f"{name} is not installed. Run `edge-copilot models add {name}` to copy it in and use it.")
    with whole_file(models_folder() / _IN_USE) as part:
        part.write_text(model.name, encoding="utf-8")
    return model


def add(file: Path) -> Model:
    """Copy a GGUF file in, so that the stick it came on can be removed, and use it."""
    from edge_models.download import digest

    _check_gguf(file)
    name, size = file.stem, file.stat().st_size
    for entry in catalog.entries().values():
        if entry.quantize:
            continue
        published = entry.files[0]
        if size == published.size and digest(file) == published.sha256:
            name = entry.name
        elif file.stem.casefold() == entry.name:
            raise ModelError(f"{file} does not match the sha256 of {entry.name}. Copy it again, or rename it.")
    for_search = name == embedding_model().name
    model = embedding_model() if for_search else model_named(name)
    if not (model.path.exists() and model.path.samefile(file)):
        require_space(size, file.name)
        with whole_file(model.path) as part:
            shutil.copyfile(file, part)
            _check_loads(part, file)
    return model if for_search else use(name)


def require_space(needed: int, purpose: str) -> None:
    folder = models_folder()
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents, Path()) if path.exists())).free
    if free < needed:
        raise ModelError(
            f"{purpose} needs {needed / 1e9:.1f} GB in {folder}, which has {free / 1e9:.1f} GB free. "
            "Make room, or set EDGE_COPILOT_MODELS to another folder."
        )


@contextmanager
def whole_file(target: Path) -> Iterator[Path]:
    """Give a path to write, which becomes `target` only if the block succeeds."""
    part = target.with_name(f"{target.name}.{os.getpid()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield part
            with part.open("r+b") as file:
                os.fsync(file.fileno())
            part.replace(target)
        finally:
            part.unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(f"Cannot write {target}: {error.strerror or error}.") from error


def _chosen_name() -> str:
    try:
        return (models_folder() / _IN_USE).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def _check_gguf(path: Path) -> None:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error.strerror}.") from error
    if magic != b"GGUF":
        raise ModelError(f"{path} is not a GGUF model file.")


def _check_loads(copy: Path, source: Path) -> None:
    """A file cut short by an unplugged stick must not replace a model that works."""
    from edge_models import llama

    if llama.is_installed():
        llama.check_model(copy, shown_as=source)
