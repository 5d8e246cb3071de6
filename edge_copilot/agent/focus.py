"""Words that mean something only together: the cues for a rule, and what a text is said to mention."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from edge_copilot.agent.lexicon import IGNORED, condition_of
from edge_copilot.agent.linker import UNKNOWN, Linked
from edge_copilot.agent.matching import sought
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.tokens import ENGLISH
from edge_copilot.packs import Pack
from edge_copilot.query.session import Session
from edge_copilot.rules.notices import Issued

# What it costs to pass over each cue word that is present, and to read a rule's own word some other way.
CUE_UNUSED, OFF_SUBJECT = 0.45, 0.5


@dataclass(frozen=True)
class Focus:
    """A question's spans, supposing that it is about `topic`."""

    linked: Linked
    topic: str = ""
    cost: float = 0


@dataclass(frozen=True)
class _Cued:
    topic: str
    term: str
    groups: list[list[Span]]


def focuses(linked: Linked, session: Session) -> list[Focus]:
    pack = session.pack
    named = {span.sense.topic for span in linked.spans if span.sense.kind in ("topic", "field", "filter", "entity")}
    about = [
        replace(h, sense=replace(h.sense, cost=h.sense.cost + 0.05)) for h in linked.hints if h.sense.kind == "about"
    ]
    named |= {
        topic.name
        for topic in pack.topics.values()
        if topic.amount
        for span in linked.spans
        if span.sense.kind == "unit" and span.sense.unit == topic.fields[topic.amount].unit
    }
    fields = {"", *(span.sense.field for span in linked.spans if span.sense.kind == "field")}
    cued = list(_cued(linked, pack))
    # A rule's own words mean nothing until the rule is named.
    silent = {name for name, topic in pack.topics.items() if "outcome" in topic.fields} - {each.topic for each in cued}
    spans = [
        span if span.sense.topic not in silent else replace(span, sense=Sense("unknown", cost=UNKNOWN))
        for span in linked.spans
    ]
    usual = [*spans, *(h for h in about if h.sense.topic in named and not h.sense.field and h.sense.role in fields)]
    usual += [*_sources(linked, session), *sought(linked, session)]
    strongest = max((len(found.groups) for found in cued), default=0)
    found = [Focus(replace(linked, spans=usual), cost=CUE_UNUSED * strongest)]
    for each in cued:
        spans = _focused(linked, usual, each, session)
        found.append(Focus(replace(linked, spans=spans), each.topic, CUE_UNUSED * (strongest - len(each.groups))))
    return [replace(focus, linked=_keeping_comparisons(focus.linked)) for focus in found]


def _keeping_comparisons(linked: Linked) -> Linked:
    """Before a quantity, "under" is never a word to drop."""
    periods = {span.start for span in linked.spans if span.sense.kind == "period"}
    quantities = [span for span in linked.spans if span.sense.kind == "quantity"]
    amounts = {
        s.start for s in quantities if s.sense.unit or (s.start not in periods and linked.tokens[s.start].number)
    }
    comparing = {
        (span.start, span.end) for span in linked.spans if span.sense.kind == "compare" and span.end in amounts
    }
    # Nor, after "only" or "exactly", is "one".
    exact = {span.end for span in linked.spans if span.sense.kind in ("only", "compare") and span.sense.role != "all"}
    comparing |= {(s.start, s.end) for s in linked.spans if s.sense.kind == "quantity" and s.start in exact}
    kept = [
        s for s in linked.spans if s.sense.kind not in ("filler", "about", "join") or (s.start, s.end) not in comparing
    ]
    return replace(linked, spans=kept)


def _cued(linked: Linked, pack: Pack) -> Iterator[_Cued]:
    present: dict[tuple[str, str, str], dict[int, list[Span]]] = defaultdict(lambda: defaultdict(list))
    for hint in linked.hints:
        if (sense := hint.sense).kind == "cue":
            present[sense.topic, sense.field, sense.role][int(sense.number)].append(hint)
    for (name, term, _entry), groups in present.items():
        if len(groups) == next(iter(groups.values()))[0].sense.needs:
            yield _Cued(name, term, [groups[index] for index in sorted(groups)])
    for name in dict.fromkeys(span.sense.topic for span in linked.spans if span.sense.kind == "topic"):
        if pack.topics[name].rule and "outcome" in pack.topics[name].fields:
            yield _Cued(name, "", [[s for s in linked.spans if (s.sense.kind, s.sense.topic) == ("topic", name)]])


def _focused(linked: Linked, usual: list[Span], cued: _Cued, session: Session) -> list[Span]:
    pack = session.pack
    topic = pack.topics[cued.topic]
    judged = "outcome" in topic.fields
    subject = Sense("topic", topic.name)
    if cued.term:
        subject = Sense("filter", topic.name, condition=condition_of(topic.terms[int(cued.term)].where))
    absorbed = Sense("about", topic.name, cued.term)
    hints = [hint for hint in linked.hints if hint.sense.topic in ("", topic.name)]
    outcomes = [hint for hint in hints if hint.sense.kind == "outcome" and judged]
    # The pack's word for an outcome outranks the general one.
    particular = {(hint.start, hint.end) for hint in outcomes if hint.sense.topic}
    particular |= {(hint.start, hint.end) for hint in hints if hint.sense.kind == "about" and not hint.sense.inflected}
    outcomes = [hint for hint in outcomes if hint.sense.topic or (hint.start, hint.end) not in particular]
    cues = {(span.start, span.end) for group in cued.groups for span in group}
    outcomes = [hint for hint in outcomes if not cued.term or (hint.start, hint.end) not in cues]
    own = [span for span in usual if span.sense.topic == topic.name and span.sense.kind in ("filter", "field")]
    anchors = [replace(span, sense=subject) for span in cued.groups[0]]
    telling = {(span.start, span.end) for span in [*outcomes, *(own if not cued.term else ()), *anchors]}
    quiet = [
        span
        for span in [*(span for group in cued.groups[1:] for span in group), *hints]
        if span.sense.kind == "cue" or (span.sense.kind == "ruling" and judged) or span.sense.kind == "about"
        if span.sense.field in ("", cued.term)
    ]
    denials = {(span.start, span.end) for span in usual if span.sense.kind == "not"}
    quiet = [span for span in quiet if span.sense.kind == "about" or (span.start, span.end) not in denials]
    quiet += [span for span in usual if span.sense.kind == "document" and judged]
    # "In the past 12 months" may only repeat the rule's own window.
    settings = [pack.settings[name] for name in topic.cites if name in pack.settings]
    windows = {f"last-{value.value}-{each.unit}" for each in settings for value in session.book.values[each.name]}
    quiet += [span for span in usual if span.sense.period and span.sense.period.text in windows and not topic.dated]
    quiet += _dates_of_notices(usual, anchors, [n for name in topic.cites for n in session.book.notices.get(name, [])])
    quiet = [replace(s, sense=replace(absorbed, cost=IGNORED * ((s.start, s.end) in telling))) for s in quiet]
    claimed = {(span.start, span.end) for span in [*quiet, *outcomes, *anchors]}
    kin = pack.lineage(topic.name)

    def kept(span: Span) -> Span:
        sense = span.sense
        mine = span in own and not cued.term
        harmless = sense.kind in ("join", "not") or (sense.kind == "topic" and sense.topic in kin)
        if (span.start, span.end) not in claimed or mine or harmless:
            return span
        return replace(span, sense=replace(sense, cost=sense.cost + OFF_SUBJECT))

    # A term is more exact than the outcome that the same word could name.
    exact = {(span.start, span.end) for span in own if span.sense.kind == "filter"}
    outcomes = [
        replace(o, sense=replace(o.sense, topic=topic.name, cost=0.3 * ((o.start, o.end) in exact))) for o in outcomes
    ]
    return list(dict.fromkeys([*anchors, *outcomes, *quiet, *map(kept, usual)]))


def _dates_of_notices(spans: list[Span], anchors: list[Span], notices: list[Issued]) -> Iterator[Span]:
    """In "the November letter", the date is the letter's own."""
    for span in spans:
        beside = any(span.end == anchor.start or 0 <= span.start - anchor.end <= 1 for anchor in anchors)
        first, last = (
            span.sense.period.days(date.max.replace(year=3000)) if span.sense.period and beside else (None, None)
        )
        if (
            first
            and last
            and (last - first).days < 31
            and any(str(first) <= each.issued <= str(last) for each in notices)
        ):
            yield span


def _sources(linked: Linked, session: Session) -> Iterator[Span]:
    """A phrase such as "under the SOP" narrows nothing, nor does "according to" anything."""
    sources = [span for span in [*linked.hints, *linked.spans] if span.sense.kind in ("source", "document")]
    # A permit or a recall does narrow.
    notices = {notice.document for issued in session.book.notices.values() for notice in issued}
    sources = [span for span in sources if span.sense.role not in notices]
    yield from (
        replace(span, sense=Sense("filler", cost=1))
        for span in sources
        if linked.tokens[span.end - 1].number or linked.said(span)[:3].isupper()
    )
    for citing in (hint for hint in linked.hints if hint.sense.kind == "citing"):
        named = sources + [
            s for s in linked.spans if s.sense.kind in ("topic", "filter") and citing.end > citing.start + 1
        ]
        for source in named:
            between = linked.tokens[citing.end : source.start]
            if source.start >= citing.end and len(between) < 4 and all(token.kind == "word" for token in between):
                plain = all(token.word in ENGLISH["articles"].split() for token in between)
                if plain or (source in sources and between[0].word == "the"):
                    yield Span(citing.start, source.end, Sense("filler", cost=0.3 if plain else 0.9))
