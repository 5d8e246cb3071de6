"""Which senses of a word stand, where it could also be dropped or taken for something else."""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from edge_copilot.agent.kindred import listed
from edge_copilot.agent.lexicon import IGNORED, STATES
from edge_copilot.agent.names import PARTIAL
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.tokens import ENGLISH, Token, keys
from edge_copilot.packs import Pack
from edge_copilot.query import plan as p


def may_narrow(span: Span, spans: list[Span], tokens: list[Token], text: str, pack: Pack) -> bool:
    """Whether a word that is filler in general can't be dropped here, as the "re" of "re-test" can't."""
    if span.sense.kind == "filler" and span.sense.inflected and tokens[span.start].key in listed("verbs", "loaded"):
        return pack.inferred
    if span.sense.kind != "filler" or span.end > span.start + 1:
        return False
    following = {o.sense.kind for o in spans if o.start == span.end and not o.sense.role}
    if "topic" in following and tokens[span.end].gap == "-":
        return True
    if any(o.end == span.end and o.start < span.start and o.sense.kind == "onward" for o in spans):
        return True
    if span.start and (tokens[span.start - 1].word, tokens[span.start].word) == ("many", "times"):
        return True
    # Nobody has checked an inferred pack's words against the filler.
    if not pack.inferred or not span.start:
        return False
    token, before = tokens[span.start], tokens[span.start - 1]
    if token.word in ENGLISH["changing"].split():
        return True
    typed = text[token.start : token.end]
    if typed.isupper() and not text.isupper() and token.word not in ENGLISH["capitals"].split():
        return True
    # In "how many buildings", it is no form of "build".
    asked = any(o.end == span.start and o.sense.kind in ("count", "distinct") for o in spans)
    noun = token.word.endswith("ings" if not asked else "s")
    if noun and token.key not in listed("nouns", "rows"):
        return True
    described = any(0 <= o.start - span.end <= 1 and o.sense.kind in ("topic", "field") for o in spans)
    described = described and not any(o.end == span.start and o.sense.kind == "rank" for o in spans)
    if token.word in STATES and (described or before.word in ENGLISH["being"].split()):
        return True
    rivals = [o.sense for o in spans if (o.start, o.end) == (span.start, span.end) and not o.sense.inflected]
    kinds = {sense.kind for sense in rivals if sense.role not in ("most", "least")}
    return "topic" in following and bool(kinds & {"filter", "field"})


def only_describes(span: Span, unknown: set[int], tokens: list[Token], text: str) -> bool:
    """In "a safety talk", the word that a team's name begins with says what sort of talk it was."""
    partial = span.sense.kind == "entity" and span.sense.cost >= PARTIAL and tokens[span.start].kind == "word"
    if (
        not partial
        or span.end > span.start + 1
        or span.end not in unknown
        or not text[tokens[span.start].start].islower()
    ):
        return False
    return span.start > 0 and tokens[span.start - 1].word in ENGLISH["indefinite"].split()


def plainest_first(spans: list[Span], pack: Pack) -> list[Span]:
    """Of "daily traffic" and "percent daily traffic", the first is the traffic, and a county's name is the county."""
    titles = {s: pack.field(s.sense.topic, s.sense.field).title for s in spans if s.sense.kind == "field"}

    rivals: dict[tuple[int, int, str], set[str]] = defaultdict(set)
    for span, title in titles.items():
        rivals[span.start, span.end, span.sense.topic].add(title)

    def outdone(span: Span) -> bool:
        return any(_is_plainer(other, titles[span]) for other in rivals[span.start, span.end, span.sense.topic])

    return [_dearer(span, 0.15) if span in titles and outdone(span) else span for span in spans]


@lru_cache(maxsize=4096)
def _is_plainer(title: str, other: str) -> bool:
    coding, wording = (set(keys(ENGLISH[name])) for name in ("coding", "wording"))
    mine, theirs = set(keys(title)), set(keys(other))
    if mine - coding - wording != theirs - coding - wording:
        return mine - wording < theirs
    return (bool(mine & wording), not mine & coding) > (bool(theirs & wording), not theirs & coding)


def _dearer(span: Span, extra: float) -> Span:
    return replace(span, sense=replace(span.sense, cost=span.sense.cost + extra)) if extra else span


def codes_kept_whole(spans: list[Span], tokens: list[Token]) -> list[Span]:
    """The "1" of a known "1S04" is not site 1, nor is the "3" of "top 3"."""
    codes = [span for span in spans if span.sense.kind in ("entity", "record")]
    joints = {index for s in codes for index in range(s.start + 1, s.end) if not tokens[index].gap}
    ranks = {span.end for span in spans if span.sense.kind in ("rank", "which")}
    limits = {(span.start, span.end) for span in spans if span.sense.kind == "quantity" and span.start in ranks}
    return [
        span
        for span in spans
        if span not in codes or (joints.isdisjoint((span.start, span.end)) and (span.start, span.end) not in limits)
    ]


def dates_first(spans: list[Span], pack: Pack) -> list[Span]:
    """What was "closed in March" has that closing date, where the records have one."""
    periods = {span.start for span in spans if span.sense.kind == "period"}
    periods |= {span.start for span in spans if span.sense.role == "at" and span.end in periods}
    dates = {
        (span.start, span.end)
        for span in spans
        if span.sense.kind == "field" and span.end in periods
        if pack.field(span.sense.topic, span.sense.field).type in ("date", "time")
    }
    return [_dearer(span, 0.5 * (span.sense.kind == "filter" and (span.start, span.end) in dates)) for span in spans]


def names_kept_whole(spans: list[Span], tokens: list[Token], text: str) -> list[Span]:
    """The "Place" of a known "Corliss Place" is seldom a word of its own."""
    names = {
        (span.start, span.end)
        for span in spans
        if span.start and span.sense.kind in ("filter", "entity")
        if text[tokens[span.start].start : tokens[span.end - 1].end].istitle()
    }

    def inside(span: Span) -> bool:
        return any(start <= span.start and span.end <= end for start, end in names - {(span.start, span.end)})

    return [_dearer(span, 0.6 * inside(span)) for span in spans]


def with_filler_last(spans: list[Span], inferred: bool) -> list[Span]:
    """A word is dropped only if it can't be used, and a state is told by its topic where that fits as well."""
    senses: dict[tuple[int, int], list[Sense]] = defaultdict(list)
    for span in spans:
        senses[span.start, span.end].append(span.sense)
    values = {(s.start, s.end) for s in spans if inferred and isinstance(s.sense.condition, p.Compare) and not s.spelt}
    headings = {(s.start, s.end) for s in spans if inferred and s.sense.kind == "field" and not s.sense.cost}
    found = []
    for span in spans:
        sense, extra = span.sense, 0.0
        rivals = [other for other in senses[span.start, span.end] if other.kind != sense.kind]
        if sense.kind == "filler" and rivals:
            if any(other.kind == "join" or other.cost < sense.cost for other in rivals):
                continue
            extra = IGNORED if span.end == span.start + 1 else IGNORED / 3
            extra += IGNORED * ((span.start, span.end) in headings)
        elif sense.kind == "rank" and any(o.kind == "field" and o.role not in ("", sense.role) for o in rivals):
            # The worst score is the lowest.
            extra = 0.5 if all(o.role != sense.role for o in rivals) else 0.0
        elif sense.kind == "rank" and inferred and any(o.kind == "field" and o.role for o in rivals):
            extra = 0.15
        elif sense.kind in ("every", *["now"] * inferred) and any(other.kind == "filter" for other in rivals):
            # An "annual" check is a sort of check, and a "current" permit a sort of permit.
            extra = 0.3
        elif sense.kind == "newest" and any(other.role in ("most", "least") for other in rivals):
            extra = 0.1
        elif sense.kind == "filter" and any(other.kind == "topic" and not other.cost for other in rivals):
            extra = 0.12
        # The words of a value such as "out of service" are seldom meant one by one.
        inside = (span.start, span.end)
        wholes, weight = (headings, 1.0) if sense.kind == "now" else (values, 0.4)
        extra += weight * any(start <= span.start and span.end <= end for start, end in wholes - {inside})
        found.append(_dearer(span, extra))
    return found
