"""Getting a catalog model onto this device."""

import os
import shutil
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from edge_models import catalog, large_embedding, machine
from edge_models.catalog import Entry
from edge_models.library import Model, embedding_model, model_named, models_folder, require_space, whole_file
from edge_models.requests import ModelError


def _to_stderr(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def pull(name: str | None = None, say: Callable[[str], None] = _to_stderr, progress: bool = True) -> Model:
    """Fetch the named model or, with no name, the best one that this device can get and run."""
    from edge_models.download import Refused, Unreachable

    if name is not None:
        return _pull_named(name, say, progress)
    candidates = _candidates(say)
    for entry in candidates:
        try:
            return _install(entry, say, progress)
        except Refused as error:
            say(f"The hub refused {entry.label}: {error}")
        except Unreachable as error:
            # A poor connection is no reason to start on a worse model, but one that is already here will do.
            present = [model for other in candidates if (model := model_named(other.name)).path.is_file()]
            if not present:
                raise
            say(f"{error} Keeping {present[0].label}.")
            return present[0]
    raise ModelError("The hub refused every model. Copy a GGUF file here and run `edge-copilot models add FILE`.")


def _pull_named(name: str, say: Callable[[str], None], progress: bool) -> Model:
    from edge_models.download import Refused

    if name == large_embedding.entry().name:
        return large_embedding.pull(say, progress)
    if name == embedding_model().name:
        return _install(catalog.embedding_entry(), say, progress)
    entry = catalog.entries().get(name)
    if entry is None:
        raise ModelError(f"The catalog has no model {name!r}. It has: {', '.join(catalog.entries())}.")
    if not entry.fits(machine.total_memory()):
        say(f"{entry.label} wants {entry.memory_gb} GB of memory, more than this device has.")
    try:
        return _install(entry, say, progress)
    except Refused as error:
        raise Refused(
            f"The hub refused {entry.label}: {error} Run `edge-copilot models pull` with no name "
            "to take the best model available, or `models add FILE`."
        ) from error


def _candidates(say: Callable[[str], None]) -> list[Entry]:
    memory = machine.total_memory()
    entries = [entry for entry in catalog.entries().values() if not entry.by_name_only]
    fitting = [entry for entry in entries if entry.fits(memory)] or entries[-1:]
    for entry in entries:
        if entry not in fitting:
            say(f"Skipping {entry.label}: it wants {entry.memory_gb} GB of memory, more than this device has.")
    return fitting


def _install(entry: Entry, say: Callable[[str], None], progress: bool) -> Model:
    from edge_models.download import download

    model = embedding_model() if entry == catalog.embedding_entry() else model_named(entry.name)
    if model.path.is_file():
        return model
    if entry.quantize and not (find_spec("gguf") and find_spec("llama_cpp")):
        raise ModelError(f"{entry.label} has to be converted, which needs `pip install edge-copilot[all]`.")
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    staging = models_folder() / "downloads" / entry.name
    say(f"Fetching {entry.label}: {entry.download_size / 1e9:.1f} GB, {entry.licence}.")
    try:
        fetched = sum(path.stat().st_size for path in staging.glob("*"))
        # A conversion holds the download, a 16-bit copy of it and the smaller result.
        require_space(entry.download_size * (26 if entry.quantize else 10) // 10 - fetched, entry.title)
        for file in entry.files:
            url = f"{hub}/{entry.repository}/resolve/{entry.revision}/{file.name}"
            download(url, staging / file.name, file.size, file.sha256, progress)
        if entry.quantize:
            say(f"Converting it to GGUF at {entry.quantize}. This can take a few minutes.")
            _convert(entry, staging, model.path, progress)
        else:
            (staging / entry.files[0].name).replace(model.path)
    except OSError as error:
        raise ModelError(f"Cannot store {entry.title} in {models_folder()}: {error.strerror or error}.") from error
    shutil.rmtree(staging, ignore_errors=True)
    return model


def _convert(entry: Entry, staging: Path, target: Path, progress: bool) -> None:
    from edge_models import convert, llama

    unquantized = staging / "f16.part"
    convert.convert(staging, unquantized, entry.title, entry.pre_tokenizer, progress)
    with whole_file(target) as part:
        llama.quantize(unquantized, part, entry.quantize)
