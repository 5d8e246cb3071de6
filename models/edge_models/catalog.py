"""The models that can be fetched by name."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

# The system and the graphics keep some memory back, so an "8 GB" device reports about 7 GiB.
_REPORTED_SHARE = 0.85


@dataclass(frozen=True)
class RemoteFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    licence: str
    memory_gb: int
    repository: str
    revision: str
    files: tuple[RemoteFile, ...]
    by_name_only: bool = False
    stands_in_for: str = ""
    quantize: str = ""
    pre_tokenizer: str = ""

    @property
    def label(self) -> str:
        return f"{self.title} (stand-in for {self.stands_in_for})" if self.stands_in_for else self.title

    @property
    def download_size(self) -> int:
        return sum(file.size for file in self.files)

    def fits(self, memory: int | None) -> bool:
        """Whether a device with `memory` bytes can run it. An unknown amount is taken to be enough."""
        return memory is None or memory >= self.memory_gb * 2**30 * _REPORTED_SHARE


def entries() -> dict[str, Entry]:
    """The catalog by name, best first."""
    tables = tomllib.loads(files("edge_models").joinpath("catalog.toml").read_text(encoding="utf-8"))
    tables = {name: tables.get(table.pop("like", ""), {}) | table for name, table in tables.items()}
    return {
        name: Entry(name=name, files=tuple(RemoteFile(**file) for file in table.pop("files")), **table)
        for name, table in tables.items()
    }


def embedding_entry() -> Entry:
    table = tomllib.loads(files("edge_models").joinpath("embedding.toml").read_text(encoding="utf-8"))
    return Entry(files=tuple(RemoteFile(**file) for file in table.pop("files")), **table)
