"""Replacing "it", "those" and "that year" with what they point at, so that a question stands by itself."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from edge_copilot.agent.linker import Linked
from edge_copilot.agent.phrasebook import Phrasebook
from edge_copilot.agent.senses import Span
from edge_copilot.agent.tokens import ENGLISH
from edge_copilot.packs import Pack
from edge_copilot.query.periods import Period
from edge_copilot.query.plan import Plan, Scalar

POINTERS = Phrasebook.of(ENGLISH["pointers"])
NAMES = ("entity", "record", "absent", "set")


class NoReferent(Exception):
    def __init__(self, words: str) -> None:
        self.words = words


@dataclass(frozen=True)
class Earlier:
    """Something said before: a question with the ids in its result by topic, or a piece of small talk."""

    linked: Linked
    result_id: str = ""
    members: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Whether its rows are the members themselves, rather than one number about them.
    listed: bool = False
    plan: Plan | None = None
    # The values of its first group, in order.
    picked: tuple[Scalar, ...] = ()

    def spans(self, *kinds: str) -> list[Span]:
        return [span for span in self.linked.likeliest() if span.sense.kind in kinds]

    def said(self, spans: list[Span]) -> str:
        return " and ".join(self.linked.said(span) for span in spans)


@dataclass(frozen=True)
class Rewritten:
    text: str
    # What was brought in from before, for the reading.
    carried: tuple[str, ...] = ()
    # The plan, where it is the last one in another shape.
    plan: Plan | None = None
    # The slots that a fragment changed in the last question, where the rest of it stands.
    changed: frozenset[str] | None = None


def edited(linked: Linked, edits: list[tuple[int, int, str]]) -> str:
    """The text with each range of tokens replaced."""
    text = linked.text
    for start, end, words in sorted(edits, reverse=True):
        text = f"{text[: linked.tokens[start].start]}{words}{text[linked.tokens[end - 1].end :]}"
    return text


def after_opening(linked: Linked) -> int:
    """The token after any words that only say that a message goes on from the last: "ok, now", "and what about"."""
    start = 0
    while ends := [end for end, sense in POINTERS.at(linked.tokens, start) if sense.kind == "continuing"]:
        comma = any(token.word == "," for token in linked.tokens[max(ends) : max(ends) + 1])
        # Without a comma, "no" denies what follows.
        if linked.tokens[start].word == "no" and max(ends) == start + 1 and not comma:
            break
        start = max(ends) + comma
    return start


class PointerReader:
    """`earlier` runs from the nearest back."""

    def __init__(self, linked: Linked, earlier: list[Earlier], pack: Pack, today: date) -> None:
        self.today = today
        self.linked, self.earlier, self.pack = linked, earlier, pack
        self.path = linked.likeliest()

    def resolved(self) -> Rewritten:
        edits: list[tuple[int, int, str]] = []
        carried = []
        for start, end, kind in self._pointers():
            if edits and start < edits[-1][1]:
                continue
            if kind == "stepping":
                found = self._stepped(start, end)
            elif kind == "nth":
                found = self._nth(start, end)
            else:
                found = self._period(start) if kind == "period" else self._thing(start, end, kind)
            if found and found[1] not in carried:
                edits.append((start, found[0] or end, found[1]))
                carried += [found[1]] if not (kind == "period" and self._own_period(start)) else []
        return Rewritten(edited(self.linked, edits), tuple(carried))

    def _pointers(self) -> Iterator[tuple[int, int, str]]:
        for span in self.path:
            found = [(end, sense.kind) for end, sense in POINTERS.at(self.linked.tokens, span.start)]
            for end, kind in sorted(found, key=lambda each: (-each[0], each[1] != "determiners")):
                if kind not in ("continuing", "earlier", "before", "replacing", "preferring", "widening") and (
                    span.sense.kind in ("filler", "join", "unknown") or kind == "period"
                ):
                    yield span.start, end, kind
            # "Which of" and "after that" are one span each, whose last word may open a pointer.
            for end, sense in POINTERS.at(self.linked.tokens, span.end - 1) if span.end > span.start + 1 else ():
                if (sense.kind == "things" and span.sense.kind == "which") or (
                    sense.kind == "thing" and end > span.end
                ):
                    yield span.end - 1, end, sense.kind

    def _nth(self, start: int, end: int) -> tuple[int, str]:
        """A row of the last answer, by its place."""
        place = ENGLISH["places"][self.linked.tokens[start + 1].word]
        ids = next((ids for before in self.earlier[:1] if before.listed for ids in before.members.values()), ())
        if not -len(ids) <= place < len(ids):
            raise NoReferent(self.linked.text[self.linked.tokens[start].start : self.linked.tokens[end - 1].end])
        return 0, ids[place]

    def _own_period(self, start: int) -> list[Span]:
        return [span for span in self.path if span.sense.kind == "period" and span.end <= start]

    def _period(self, start: int) -> tuple[int, str] | None:
        if (own := self._own_period(start)) and self.linked.tokens[start - 1].word != "of":
            return 0, self.linked.said(own[-1])
        for before in self.earlier:
            if periods := before.spans("period"):
                return 0, before.said(periods[-1:] if len(periods) > 2 else periods)
        raise NoReferent(self.linked.tokens[start].word + " " + self.linked.tokens[start + 1].word)

    def _stepped(self, start: int, end: int) -> tuple[int, str] | None:
        """The month before, or the year after, the last period spoken of."""
        unit, way = (token.word for token in self.linked.tokens[end - 2 : end])
        unit, way = (way, "before") if self.linked.tokens[start].word == "back" else (unit, way)
        periods = [span.sense.period for before in self.earlier for span in before.spans("period")[-1:]]
        if not periods or not periods[0] or any(span.end > end and span.sense.kind == "period" for span in self.path):
            return None
        edge = periods[0].days(self.today)[way == "after"]
        first, last = Period(f"{'next' if way == 'after' else 'previous'}-{unit}").days(edge) if edge else (None, None)
        return (0, f"from {first} to {last}") if first else None

    def _thing(self, start: int, end: int, kind: str) -> tuple[int, str] | None:
        before = [span for span in self.path if span.end <= start]
        after = [span for span in self.path if span.start >= end]
        word = self.linked.tokens[start].word
        if word == "between":
            found = self._named(True)
            return found and (0, f"for {found[1]}")
        if word == "of":
            counted = after and after[0].sense.kind in ("topic", "filter", *NAMES) and after[0].start == end
            found = None if counted else self._named(True)
            return found and (0, f"of {found[1]}")
        # "How much is that?" is about the last rows.
        if (
            word == "that"
            and before
            and before[-1].sense.role == "verb"
            and not any(s.sense.kind in ("topic", *NAMES) for s in self.path)
        ):
            if not self.earlier and any(span.sense.kind == "field" for span in after):
                raise NoReferent(word)
            return self._named(False) or self._named(True)
        if kind == "determiners":
            return self._determined(start, before, after)
        nouns = [
            s
            for s in before
            if s.sense.kind in (*NAMES, "field")
            or (s.sense.kind == "topic" and not s.sense.role and not self.linked.said(s).endswith("ed"))
            or s.sense.role == "noun"
        ]
        named = any(span.sense.kind in NAMES and span.sense.topic != self.pack.people for span in self.path)
        if word == "there":
            existential = any(
                s.sense.role == "verb" or self.linked.said(s) == "been" for s in [*before[-1:], *after[:1]]
            )
            return None if existential or named else self._named(False, places=True)
        # "Jobs and their cost" points within the question, where "how many jobs did they have" can't.
        beside = [*before[-1:], *after[:1]]
        subject = any(span.sense.role in ("verb", "at", "of") for span in beside) and word not in ("their", "its")
        if any(span.sense.kind == "set" for span in before):
            return None
        known = any(earlier.members or earlier.spans(*NAMES) for earlier in self.earlier)
        if word in ("they", "it") and subject and nouns and not (named or known) and before[0].sense.kind == "count":
            raise NoReferent(word)
        subject = subject or self.linked.tokens[end - 1].word == "one"
        if (nouns and not subject) or (named and kind == "thing") or (nouns and not self.earlier):
            return None
        if kind == "things" and after and after[0].sense.role in ("that", "with"):
            return None
        person = word in ENGLISH["persons"].split()
        if kind == "thing" and not person and (record := self._last_record()):
            return 0, record
        found = self._named(kind == "things", people=person)
        for earlier in self.earlier if found is None and word == "it" else ():
            # Small talk may name the rule that "it" is.
            cues = [hint for hint in earlier.linked.hints if hint.sense.kind == "cue" and not hint.sense.number]
            if (
                cues
                and not earlier.result_id
                and before
                and before[-1].sense.kind in ("by", "join")
                and before[-1].sense.role != "verb"
            ):
                return 0, earlier.linked.said(cues[0])
        someone = any(span.sense.kind in (*NAMES, "field") for span in before)
        if found is None and person and not someone:
            raise NoReferent(word)
        if found is None and kind == "things" and not named and not nouns:
            raise NoReferent(word)
        return found

    def _last_record(self) -> str:
        """After "the last job at site 4", "who did it?" is about the job, and "is it running?" about the site."""
        last = self.earlier[0] if self.earlier else None
        if not (last and last.listed and last.plan) or last.plan.groups:
            return ""
        topic, ids = self.pack.topics[last.plan.topic], last.members.get(last.plan.topic, ())
        if topic.entity or topic.mass or len(ids) != 1:
            return ""
        own, senses = self.pack.lineage(topic.name), [span.sense for span in self.path]
        others = any(
            (sense.topic and sense.topic not in own)
            or (sense.kind == "topic" and sense.role != "verb")
            or sense.kind in ("period", "newest", "now", "ever", "count", "total", "rank", "by", "each")
            for sense in senses
        )
        present = any(token.word in ENGLISH["present"].split() for token in self.linked.tokens)
        state = any(sense.kind == "filter" and not sense.role and not sense.field for sense in senses)
        assets = last.members.get(self.pack.assets.topic, ())
        if present and (state or not any(sense.topic for sense in senses)):
            return assets[0] if len(assets) == 1 else ""
        if not others:
            return f"{topic.noun} {ids[0]}"
        # The asset that the talk began with is still meant, though the last question named only its record.
        began = any(span.sense.ids == assets for before in self.earlier[1:] for span in before.spans("entity"))
        wider = any(s.kind in ("topic", "period") or s.topic == self.pack.assets.topic for s in senses)
        return assets[0] if len(assets) == 1 and began and wider and last.spans("record") else ""

    def _determined(self, start: int, before: list[Span], after: list[Span]) -> tuple[int, str] | None:
        """What a pointing word and its noun stand for: "that site", "those three jobs"."""
        after = after[1:] if after and after[0].sense.kind == "quantity" else after
        run = []
        for span in after:
            long = span.sense.kind == "field" and self.pack.field(span.sense.topic, span.sense.field).long
            if not (long or (span.sense.kind == "topic" and span.sense.role != "verb")):
                break
            run.append(span)
        relative = (
            before
            and before[-1].sense.kind in ("topic", "filter", "period", "entity")
            and self.linked.tokens[start].word == "that"
        )
        if not run or relative or (len(after) > len(run) and after[len(run)].sense.role in ("that", "with")):
            return None
        noun, topic = run[-1], run[-1].sense.topic
        if any(span.sense.topic == topic and span.sense.kind in (*NAMES, "topic") for span in before):
            return None
        plural = self.linked.tokens[noun.end - 1].word.endswith("s")
        if found := self._named(plural, topic):
            return noun.end, f"{self.linked.said(noun)} {found[1]}" if noun.sense.kind == "field" else found[1]
        for earlier in self.earlier:
            # Small talk may describe the thing instead of naming it.
            described = [span for span in earlier.spans("topic") if span.sense.topic == topic and not earlier.result_id]
            if described:
                return noun.end, earlier.linked.text[earlier.linked.tokens[described[0].start].start :]
        if (self.pack.topics[topic].entity and topic != self.pack.people) or (
            self.earlier and self.earlier[0].result_id
        ):
            raise NoReferent(self.linked.text[self.linked.tokens[start].start : self.linked.tokens[noun.end - 1].end])
        return None

    def _named(
        self, plural: bool, topic: str = "", *, people: bool = False, places: bool = False
    ) -> tuple[int, str] | None:
        """The nearest thing or things of a topic, or of any."""
        pack = self.pack

        def fits(name: str) -> bool:
            if topic:
                return topic in pack.lineage(name) or name in pack.lineage(topic)
            return (name == pack.people) == people and (not places or pack.topics[name].entity)

        for before in self.earlier:
            named = [span for span in before.spans(*NAMES) if span.sense.topic and fits(span.sense.topic)]
            count = sum(max(len(span.sense.ids), 1) if span.sense.kind != "entity" else 1 for span in named)
            things = [
                (name, ids)
                for name, ids in before.members.items()
                if fits(name) and (before.listed or plural or len(ids) == 1)
            ]
            if count == 1 and not topic and not fits(next(iter(before.members), named[0].sense.topic)):
                # After "who did job 7?", "that one" is the job, and not the team that is shown beside the person.
                things = []
            assets = [span for span in named if span.sense.topic == pack.assets.topic]
            if (
                not plural
                and count == 1
                and (assets or not (things and len(things[0][1]) == 1 and before.listed))
                and not (things and topic)
            ):
                return 0, before.said(named)
            if plural and count > 1 and not before.listed:
                return 0, before.said(named)
            for name, ids in things:
                if plural or len(ids) == 1:
                    return 0, f"{before.result_id}_{name}" if plural else ids[0]
            if named and (plural or count == 1):
                return 0, before.said(named)
            if things and before.listed and not topic:
                return None
        return None
