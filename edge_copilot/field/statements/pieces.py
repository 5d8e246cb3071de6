"""A message as pieces that each mean something. Clauses in unknown words are set aside, never skipped over."""

from dataclasses import dataclass, field

from edge_copilot.agent.senses import Sense
from edge_copilot.datafiles import Phrases, wording
from edge_copilot.packs import Pack

ENGLISH = wording(__package__, "english.toml")
say = Phrases(__package__)


@dataclass(frozen=True)
class Piece:
    text: str
    senses: tuple[Sense, ...]
    # Whether nothing but courtesies comes before it in its clause, and whether nothing comes after it.
    opens: bool = False
    closes: bool = False

    def has(self, *kinds: str) -> bool:
        return any(sense.kind in kinds for sense in self.senses)

    def of(self, kind: str) -> list[Sense]:
        return [sense for sense in self.senses if sense.kind == kind]

    @property
    def commands(self) -> bool:
        return self.has("verb") and self.opens and not self.closes


@dataclass
class Statement:
    """One way to read a message."""

    pieces: list[Piece] = field(default_factory=list)
    # The known pieces of the clauses that were set aside.
    aside: list[Piece] = field(default_factory=list)
    # Those of them that are in a heading.
    heading: list[Piece] = field(default_factory=list)
    # Whether it hedges, negates, defers or asks, or has a clause that is neither understood nor a harmless remark.
    unsure: bool = False
    # Whether a remark may bound the request, and whether one says that others are left as they are.
    bounded: bool = False
    spares_others: bool = False

    def has(self, *kinds: str) -> bool:
        return any(piece.has(*kinds) for piece in self.pieces)


def names_asset(piece: Piece, pack: Pack) -> bool:
    return any(sense.topic == pack.assets.topic for sense in piece.of("entity"))
