"""Telling a request from what stands around it: small talk, a heading, a reason or a report of fact."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from edge_copilot.agent.tokens import tokenise
from edge_copilot.field.statements.pieces import Piece, Statement, names_asset
from edge_copilot.field.statements.vocabulary import mentions
from edge_copilot.packs import Pack

_HEADING_MARKS = (":", "-", "–", "—")
_NAMES = ("record", "entity", "filter", "topic", "period", "tomorrow")
_PREPOSITIONS = ("on", "for", "in", "at")


@dataclass
class Clause:
    pieces: list[Piece] = field(default_factory=list)
    # The mark that ends it.
    mark: str = ""

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)

    def has(self, *kinds: str) -> bool:
        return any(piece.has(*kinds) for piece in self.pieces)

    def placed(self) -> list[Piece]:
        """Its pieces, less the courtesies that it begins with."""
        pieces = self.pieces
        first = next((i for i, piece in enumerate(pieces) if not piece.has("courtesy", "polite")), len(pieces))
        verb = first
        # "On S-1 set ..." and "from now on use ..." are orders too.
        if pieces[first:] and (pieces[first].text.lower() in _PREPOSITIONS or pieces[first].has("starts", "announces")):
            verb = next((i for i in range(first + 1, len(pieces)) if not pieces[i].has(*_NAMES, "courtesy")), first)
        # "Please update" is an order, where "correct" alone agrees.
        pleaded = first > 0 and pieces[first - 1].text.lower().startswith(("pl", "kindly"))
        return [
            Piece(
                piece.text,
                piece.senses,
                opens=i == first or (i == verb and piece.has("verb")),
                closes=i == len(pieces) - 1 and not (pleaded and i == first and piece.has("verb")),
            )
            for i, piece in enumerate(pieces)
        ][first:]


def sort_clauses(clauses: list[Clause], pack: Pack) -> Iterator[Statement]:
    """First with every clause in known words as part of the request, then without those that may be remarks."""
    clauses = [part for clause in clauses for part in _at_conjunctions(clause)]
    whole = _sorted(clauses, pack, sparing=False)
    yield whole
    spare = _sorted(clauses, pack, sparing=True)
    if not spare.unsure and spare.pieces != whole.pieces:
        yield spare


def _sorted(clauses: list[Clause], pack: Pack, sparing: bool) -> Statement:
    statement = Statement()
    for index, clause in enumerate(clauses):
        before = clauses[index - 1] if index else Clause()
        placed = Clause([piece for piece in clause.pieces if not _hedges(piece)]).placed()
        if _leaves_the_rest(clause):
            statement.spares_others |= not clause.has("retroactive")
            statement.aside += [piece for piece in placed if piece.has("entity", "filter")]
            continue
        # Hedges count wherever they stand, unless they are part of something longer.
        statement.unsure |= any(_hedges(piece) for piece in clause.pieces)
        if not placed or _is_a_name(clause, before, pack):
            continue
        labelled = before.mark == ":" and len(before.pieces) == 1 and before.has("because")
        reason = clause.pieces[0].has("because") or labelled or mentions(clause.text, "reasons", first=True)
        heading = not index or not any(other.has("quantity") for other in clauses[:index])
        heading &= clause.mark in _HEADING_MARKS and index < len(clauses) - 1
        if not (reason or clause.has("unknown") or _explains(clause, pack) or (sparing and _may_be_spared(clause))):
            statement.pieces += placed
            continue
        known = [piece for piece in placed if not piece.has("unknown")]
        statement.aside += known
        statement.heading += known if heading and mentions(clause.text, "headings") else []
        statement.unsure |= not (reason or harmless(clause, heading))
        statement.bounded |= not reason and _may_bound(clause, heading)
    return statement


def _hedges(piece: Piece) -> bool:
    return piece.has("doubt") and not piece.has("rule_glue", "setting", "period")


def _at_conjunctions(clause: Clause) -> Iterator[Clause]:
    """Unknown words before "and" or "so" need not cost what follows it."""
    pieces = clause.pieces
    unknown = [index for index, piece in enumerate(pieces) if piece.has("unknown")]
    unknown = unknown or [index for index, piece in enumerate(pieces[:2]) if piece.has("evidence")]
    joins = [index for index, piece in enumerate(pieces) if piece.has("and") and unknown and index > unknown[-1]]
    if joins and not pieces[0].has("because") and pieces[joins[0] + 1 :]:
        yield from (Clause(pieces[: joins[0]]), Clause(pieces[joins[0] + 1 :], clause.mark))
    else:
        yield clause


def _is_a_name(clause: Clause, before: Clause, pack: Pack) -> bool:
    """Whether a clause is only the name in a greeting, such as "Cheers, Ana"."""
    named = all(
        any(sense.topic == pack.people for sense in piece.of("entity")) and not piece.has("quantity")
        for piece in clause.pieces
    )
    return named and before.mark in (",", "\n") and mentions(before.text, "greetings", first=True)


def _leaves_the_rest(clause: Clause) -> bool:
    """Whether a clause only says that nothing else changes: "other areas stay the same"."""
    if clause.has("quantity", "record", "period", "condition"):
        return False
    if clause.has("retroactive") and clause.has("denied") and not clause.has("unknown", "roughly", "courtesy"):
        return True
    return (clause.has("retroactive") or mentions(clause.text, "others")) and mentions(clause.text, "kept")


def _explains(clause: Clause, pack: Pack) -> bool:
    """A clause such as "I checked it" gives a reason, where "that volume is wrong" is part of the request."""
    if not clause.has("evidence") or clause.has("record", "absent", "quantity", "filter"):
        return False
    if any(names_asset(piece, pack) for piece in clause.pieces):
        return False
    return not clause.has("wrong", "slot", "topic") or not all(
        piece.has("wrong", "slot", "topic", "glue", "copula", "pointer", "courtesy") for piece in clause.pieces
    )


def _may_be_spared(clause: Clause) -> bool:
    """Whether a clause in known words has nothing that a request is made of."""
    if clause.has("quantity", "record", "absent", "clock", "quoted", "change", "retroactive", "undo", "drop"):
        return False
    if clause.mark in _HEADING_MARKS and mentions(clause.text, "headings"):
        return True
    return not clause.has("filter", "period", "denied") and harmless(clause, heading=False)


def harmless(clause: Clause, heading: bool) -> bool:
    """Whether a clause that is not understood leaves the request standing."""
    text, placed = clause.text, clause.placed()
    if mentions(text, "frames") or (clause.has("denied") and clause.has("evidence", "pointer")):
        return False
    if clause.has("evidence"):
        return True
    if heading and mentions(text, "headings"):
        return True
    # What comes before a colon may be quoting, and a figure may be a second opinion.
    if clause.mark == ":" or any(piece.has("quantity") and piece.text[0].isdigit() for piece in placed):
        return False
    # "That is ..." and "... this" speak of the request itself.
    if placed and any(piece.text.lower().split("'")[0] in ("it", "that", "this") for piece in (placed[0], placed[-1])):
        return False
    if mentions(text, "greetings", first=True):
        return True
    return _reports([token.word for token in tokenise(" ".join(piece.text for piece in placed))])


def _reports(words: list[str]) -> bool:
    """Whether they have the form of a statement of fact. What "we do" or "are doing" may be a plan."""
    if len(words) < 3:
        return False
    if words[0] in ("i", "we") and words[1] in ("am", "are") and words[2].endswith("ing"):
        return mentions(words[2], "verbs")
    told = mentions(" ".join(words[1:]), "verbs") or any(word.endswith("ed") for word in words[1:])
    return told or mentions(" ".join(words), "subjects", first=True)


def _may_bound(clause: Clause, heading: bool) -> bool:
    addressed = heading and any(
        before.text.lower() == "for" and not piece.has("record", "entity", "filter", "period")
        for before, piece in pairwise(clause.pieces)
    )
    return addressed or clause.has("retroactive") or mentions(clause.text, "limits")
