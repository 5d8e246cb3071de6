"""Where the optional, larger model for search is kept, and how it is fetched. Nothing here loads it."""

import os
import tomllib
from collections.abc import Callable
from functools import cache
from importlib.resources import files

from edge_models.catalog import Entry, RemoteFile
from edge_models.library import Model, embedding_model, require_space
from edge_models.requests import ModelError


@cache
def entry() -> Entry:
    table = tomllib.loads(files("edge_models").joinpath("large_embedding.toml").read_text(encoding="utf-8"))
    return Entry(files=tuple(RemoteFile(**file) for file in table.pop("files")), **table)


def model() -> Model:
    """Its path is a folder, beside the small model's file."""
    return Model(entry().name, embedding_model().path.with_name(entry().name), entry().label)


def is_installed() -> bool:
    """A copy that was cut short does not count."""
    paths = ((model().path / file.name, file.size) for file in entry().files)
    return all(path.is_file() and path.stat().st_size == size for path, size in paths)


def pull(say: Callable[[str], None], progress: bool = True) -> Model:
    from edge_models.download import download

    wanted, folder = entry(), model().path
    if is_installed():
        return model()
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    say(f"Fetching {wanted.label}: {wanted.download_size / 1e9:.1f} GB, {wanted.licence}.")
    try:
        require_space(wanted.download_size - sum(path.stat().st_size for path in folder.glob("*")), wanted.title)
        for file in wanted.files:
            url = f"{hub}/{wanted.repository}/resolve/{wanted.revision}/{file.name}"
            download(url, folder / file.name, file.size, file.sha256, progress)
    except OSError as error:
        raise ModelError(f"Cannot store {wanted.title} in {folder}: {error.strerror or error}.") from error
    return model()
