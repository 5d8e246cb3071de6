"""Which senses of a word stand, where it could also be dropped or taken for something else."""

from collections import defaultdict
from dataclasses import replace

from edge_copilot.agent.lexicon import IGNORED, STATES
from edge_copilot.agent.names import PARTIAL
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.tokens import ENGLISH, Token
from edge_copilot.packs import Pack
from edge_copilot.query import plan as p


def may_narrow(span: Span, spans: list[Span], tokens: list[Token], text: str, pack: Pack) -> bool:
    """Whether a word that is filler in general can't be dropped here, as the "re" of "re-test" can't."""
    if span.sense.kind != "filler" or span.end > span.start + 1:
        return False
    following = {o.sense.kind for o in spans if o.start == span.end and not o.sense.role}
    if "topic" in following and tokens[span.end].gap == "-":
        return True
    # Nobody has checked an inferred pack's words against the filler.
    if not pack.inferred or not span.start:
        return False
    token, before = tokens[span.start], tokens[span.start - 1]
    typed = text[token.start : token.end]
    if typed.isupper() and not text.isupper() and token.word not in ENGLISH["capitals"].split():
        return True
    described = any(0 <= o.start - span.end <= 1 and o.sense.kind in ("topic", "field") for o in spans)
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


def with_filler_last(spans: list[Span], inferred: bool) -> list[Span]:
    """A word is dropped only if it can't be used, and a state is told by its topic where that fits as well."""
    senses: dict[tuple[int, int], list[Sense]] = defaultdict(list)
    for span in spans:
        senses[span.start, span.end].append(span.sense)
    values = {(s.start, s.end) for s in spans if inferred and isinstance(s.sense.condition, p.Compare) and not s.spelt}
    found = []
    for span in spans:
        sense, extra = span.sense, 0.0
        rivals = [other for other in senses[span.start, span.end] if other.kind != sense.kind]
        if sense.kind == "filler" and rivals:
            if any(other.kind == "join" or other.cost < sense.cost for other in rivals):
                continue
            extra = IGNORED if span.end == span.start + 1 else IGNORED / 3
        elif sense.kind == "rank" and any(o.kind == "field" and o.role not in ("", sense.role) for o in rivals):
            # The worst score is the lowest.
            extra = 0.5 if all(o.role != sense.role for o in rivals) else 0.0
        elif sense.kind == "rank" and inferred and any(o.kind == "field" and o.role for o in rivals):
            extra = 0.15
        elif sense.kind == "every" and any(other.kind == "filter" for other in rivals):
            # An "annual" check is a sort of check.
            extra = 0.3
        elif sense.kind == "newest" and any(other.role in ("most", "least") for other in rivals):
            extra = 0.1
        elif sense.kind == "filter" and any(other.kind == "topic" and not other.cost for other in rivals):
            extra = 0.12
        # The words of a value such as "out of service" are seldom meant one by one.
        inside = (span.start, span.end)
        extra += 0.4 * any(start <= span.start and span.end <= end for start, end in values - {inside})
        found.append(replace(span, sense=replace(sense, cost=sense.cost + extra)) if extra else span)
    return found
