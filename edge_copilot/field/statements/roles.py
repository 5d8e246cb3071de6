"""Which of a statement's values is the old one and which the new, by the words before each."""

from dataclasses import dataclass
from itertools import pairwise

from edge_copilot.field.statements.pieces import Piece

MARKERS = ("denied", "recorded", "from", "wanted", "insisted")
_OLD, _NEW = {"denied", "recorded", "from"}, {"wanted", "insisted"}
# These belong to the name that follows them, if one does: "the visit from 5 May", "a correction to S-1".
_PREPOSITIONS = {"from", "wanted", "insisted"}
_NAMES = ("record", "entity", "period", "absent")


@dataclass(frozen=True)
class Roles:
    old: Piece | None
    new: Piece
    # Whether the words ask for a change, rather than only state a value.
    asked: bool


def roles(pieces: list[Piece], places: list[int]) -> Roles | None:
    """`places` are those of one or two values among the pieces."""
    marks = _marks(pieces, places)
    if marks is None or any(found & _OLD and found & _NEW for found in marks):
        return None
    commanded = any(piece.commands for piece in pieces)
    if len(places) == 1:
        at = places[0]
        if marks[0] & _OLD:
            return None
        before = pieces[at - 1] if at else None
        stated = pieces[at].opens or bool(before and (before.has("copula") or (commanded and before.has("slot"))))
        urged = commanded or any(piece.has("insisted", "wrong") for piece in pieces[:at])
        urged &= commanded or not (before and before.has("roughly"))
        return Roles(None, pieces[at], urged) if stated or marks[0] else None
    olds = [bool(marks[i] & _OLD or (not marks[i] and marks[1 - i] & _NEW)) for i in (0, 1)]
    if olds.count(True) != 1:
        return None
    old, new = (0, 1) if olds[0] else (1, 0)
    urged = commanded or any(piece.has("insisted", "wrong") for piece in pieces)
    # Without a record's id, an arrow may only tell how a reading moved.
    urged |= any(piece.has("arrow") for piece in pieces) and any(piece.has("record") for piece in pieces)
    contrasted = "denied" in marks[old] or ("recorded" in marks[old] and bool(marks[new]))
    return Roles(pieces[places[old]], pieces[places[new]], urged or contrasted)


def _called_wrong(pieces: list[Piece]) -> bool:
    """Whether the value that these begin with is the subject of "is wrong"."""
    linked = False
    for before, piece in pairwise(pieces):
        if before.closes or not piece.has("wrong", "copula", "glue", "topic", "slot", *_NAMES):
            return False
        if piece.has("wrong"):
            return linked
        linked |= piece.has("copula")
    return False


def _marks(pieces: list[Piece], places: list[int]) -> list[set[str]] | None:
    """The markers of each value, or nothing if something other than a value is denied."""
    marks: list[set[str]] = []
    pending: set[str] = set()
    for index, piece in enumerate(pieces):
        if index in places:
            marks.append(pending | {"denied"} if _called_wrong(pieces[index:]) else pending)
            pending = set()
        elif piece.has(*_NAMES):
            if "denied" in pending:
                return None
            pending -= _PREPOSITIONS
        else:
            pending |= {kind for kind in MARKERS if piece.has(kind)}
        if piece.closes and piece.has("wrong"):
            pending.discard("recorded")
    return None if "denied" in pending else marks
