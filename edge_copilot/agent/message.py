"""Parting a message into the questions that it asks and the small talk around them."""

from dataclasses import dataclass
from itertools import groupby

from edge_copilot.agent.clauses import NAMING, NARROWING, Clause, ClauseReader
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.senses import ASKING

_SHAPING = ("visual", "sort", "by_date", "bucket", "every", "each", "total", "split", "now", "ever", "trend", "share")
_ABOUT = tuple(kind for kind in NAMING if kind != "unrecorded")
_PUNCTUATION = ",.?!;:-–— \n"
# How plainly a sentence is a request.
_SILENT, _STATED, _TERSE, _WISHED, _ASKED = range(5)


@dataclass(frozen=True)
class Message:
    questions: list[str]
    # What was set aside, a clause at a time.
    background: list[str]
    # For each question, whether it shares a sentence with the one before.
    run_on: list[bool]


def read_message(linked: Linked) -> Message:
    reader = ClauseReader(linked)
    clauses = reader.clauses()
    sentences = [list(group) for _, group in groupby(clauses, lambda clause: clause.sentence)]
    ranks = [_rank(sentence, sentence[0].sentence in reader.questioned) for sentence in sentences]
    best = max(ranks, default=_SILENT)
    kept: list[Clause] = []
    for sentence, rank in zip(sentences, ranks, strict=True):
        if rank == best or _adds(sentence, rank, after=bool(kept)):
            kept += _without_small_talk(sentence)
    groups: list[list[Clause]] = []
    for clause in kept:
        if groups and not _begins_another(groups[-1], clause):
            groups[-1].append(clause)
        else:
            groups.append([clause])
    questions = [" ".join(reader.said(clause.spans) for clause in group).strip(_PUNCTUATION) for group in groups]
    # "Even those since replaced" widens the question to all time.
    if questions and any(clause.first & {"widening"} or clause.has("widening") for clause in clauses):
        questions[-1] += (
            ", ever"
            if not any(clause.has("period") for clause in kept) and any(clause.has("cue") for clause in kept)
            else ""
        )
    background = [reader.said(clause.spans).strip(_PUNCTUATION) for clause in clauses if clause not in kept]
    run_on = [index > 0 and group[0].sentence == groups[index - 1][-1].sentence for index, group in enumerate(groups)]
    return Message(questions, background, run_on)


def _rank(sentence: list[Clause], questioned: bool) -> int:
    said = [clause for clause in sentence if not clause.aside]
    asking = [clause for clause in said if clause.asks]
    puzzling = any(clause.has("unknown", "asks_documents") and clause.has(*ASKING) for clause in asking)
    if not (puzzling or any(clause.has(*NAMING) for clause in said)):
        return _STATED if any(clause.has(*NAMING) for clause in sentence) else _SILENT
    plain = [c for c in asking if c.opener not in ("i", "we") and not ("inverted" in c.first and c.has("unknown"))]
    if questioned or plain:
        return _ASKED if asking or not any(clause.has("speakers") for clause in said) else _WISHED
    if asking:
        return _WISHED
    return _STATED if any(_states(clause) for clause in said) else _TERSE


def _states(clause: Clause) -> bool:
    return clause.has("speakers") or (clause.has("join.verb") and not clause.has("join.that", "which"))


def _restricts(clause: Clause) -> bool:
    return (
        "not.except" in clause.first
        or (clause.has("recalling") and clause.has("topic"))
        or (clause.has("restricting", "not") and clause.has(*NARROWING))
    )


def _adds(sentence: list[Clause], rank: int, *, after: bool) -> bool:
    """Whether a sentence beside the plainest request refines it, or asks for more."""
    said = [clause for clause in sentence if not clause.aside]
    if any(
        "not.except" in clause.first
        or (
            after
            and clause.has("restricting")
            and not _states(clause)
            and (len(clause.spans) < 5 or not clause.has("unknown"))
        )
        for clause in said
    ):
        return True
    if not said or any(clause.has("unknown") for clause in said):
        return False
    if rank in (_TERSE, _WISHED):
        return any(
            clause.has("topic") or ((after or rank == _TERSE) and clause.has("field", *NARROWING)) for clause in said
        )
    shapes = any(
        clause.has("visual") or (not _states(clause) and clause.has(*_SHAPING, "period", "quantity", *ASKING))
        for clause in said
    )
    return after and (any(map(_restricts, said)) or (rank == _SILENT and shapes))


def _without_small_talk(sentence: list[Clause]) -> list[Clause]:
    said = [clause for clause in sentence if not clause.aside] or sentence
    telling = [c for c in said if c.asks and c.has(*NAMING, *ASKING, "asks_documents")] or [
        c for c in said if c.has(*NAMING)
    ]
    if not telling:
        return said
    kept = []
    for index, clause in enumerate(said):
        content = clause.has(*_ABOUT, "period", *_SHAPING, "asks_documents", "pointing") or (
            clause.has("rank") and clause.has("quantity")
        )
        if (clause in telling and (clause.asks or not clause.has("speakers") or len(telling) == 1)) or _restricts(
            clause
        ):
            kept.append(clause)
        elif index < said.index(telling[0]):
            kept += (
                [clause]
                if (content and not _states(clause))
                or (clause.has("restricting") and clause.has("unknown") and not _states(clause))
                else []
            )
        elif (
            not clause.has("speakers")
            or (clause.has("visual") and not clause.has("unknown"))
            or (content and not clause.has("unknown") and clause.opener)
        ):
            kept.append(clause)
    return kept


def _begins_another(group: list[Clause], clause: Clause) -> bool:
    if not any(other.has(*NAMING) or (other.asks and other.has("unknown", "asks_documents")) for other in group):
        return False
    asked = any(other.asks and other.has(*NAMING, *ASKING) for other in group)
    if clause.sentence == group[-1].sentence:
        return clause.asks and clause.joined and (asked or clause.has(*NAMING))
    refines = clause.first & {"not", "by", "each", "split", "sort"} or clause.has("restricting")
    own = clause.has("topic", "field", "unrecorded") and not refines
    return (clause.asks and clause.has(*ASKING) and (asked or own)) or (own and (asked or not clause.asks))
