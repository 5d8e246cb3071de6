"""The plans that a question can mean, likeliest first. Each uses every word that isn't filler."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date

from edge_copilot.agent.amounts import Amounts
from edge_copilot.agent.attaching import Attaching
from edge_copilot.agent.dating import Dating
from edge_copilot.agent.focus import Focus, focuses
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.mentions import Request, Unread, is_periodic
from edge_copilot.agent.operators import Operators
from edge_copilot.agent.phrases import Phrases
from edge_copilot.agent.scopes import Scopes
from edge_copilot.agent.senses import ASKING, Sense, Span
from edge_copilot.agent.shapes import shape
from edge_copilot.agent.speaker import Speaker
from edge_copilot.agent.subject import SubjectFinder
from edge_copilot.agent.tokens import ENGLISH
from edge_copilot.errors import PlanError
from edge_copilot.query import plan as p
from edge_copilot.query.compiler import Compiler
from edge_copilot.query.session import Session

# The budget of steps: ways to read the words that are tried for each subject.
MOST_PATHS = 250
# Readings this close in cost are rivals. One that costs this much more than its words alone is far-fetched.
CLOSE, FAR = 0.09, 2.2
_ASKS_AGAIN = (*ASKING, "list", "total")


@dataclass(frozen=True)
class Reading:
    plan: p.Plan
    cost: float
    path: tuple[Span, ...] = ()
    flags: frozenset[str] = frozenset()
    unit: str = ""


@dataclass
class Readings:
    """`unplaced` holds, if there is no reading, the words that the likeliest attempt could not use."""

    found: list[Reading] = field(default_factory=list)
    unplaced: str = ""

    @property
    def rivals(self) -> list[Reading]:
        return [reading for reading in self.found if reading.cost <= self.found[0].cost + CLOSE]


class Planner:
    def __init__(self, session: Session, today: date, speaker: Speaker | None = None) -> None:
        self.session, self.pack, self.today, self.speaker = session, session.pack, today, speaker

    def read(self, linked: Linked) -> Readings:
        nested = self._ranked_phrase(linked)
        flat = self._flat(linked) if not (nested and nested[2]) else Readings()
        # One step is enough, unless it gets there by dropping a word that names records.
        named = {span.start for span in linked.likeliest() if span.sense.kind == "topic"}
        drops = any(
            span.sense.kind == "filler" and span.start in named for each in flat.found[:1] for span in each.path
        )
        if not nested or (flat.found and not drops and not self._ranks_others(linked, flat.found[0].plan, *nested[:2])):
            return flat
        return self._two_steps(linked, *nested[:2]) or flat

    def _ranks_others(self, linked: Linked, plan: p.Plan, start: int, end: int) -> bool:
        """Whether a plan ranks owners, where the question is about the owner of the one site that ranks first."""
        nouns = [s for s in linked.likeliest() if start <= s.start < end and s.sense.kind == "topic"]
        if not (plan.groups and nouns and self.pack.topics[nouns[0].sense.topic].entity):
            return False
        ranked = {self.pack.field(plan.topic, group.field).link for group in plan.groups}
        words = [token.word for token in linked.tokens[max(start - 1, 0) : nouns[0].end]]
        one = ENGLISH["leaning"]["definite"] in words and not words[-1].endswith("s")
        return one and nouns[0].sense.topic not in ranked

    def _flat(self, linked: Linked) -> Readings:
        tries = sorted(
            (
                (focus.cost + cost, order, focus, path)
                for order, focus in enumerate(focuses(linked, self.session))
                for cost, path in focus.linked.paths(MOST_PATHS)
            ),
            key=lambda found: found[:2],
        )
        best: dict[p.Plan, Reading] = {}
        readings, limit = Readings(), tries[0][0] + FAR
        for cost, _, focus, path in tries:
            if cost > limit:
                break
            try:
                reading = self._reading(focus, path, cost)
            except Unread as unread:
                readings.unplaced = readings.unplaced or unread.words
                continue
            if reading.cost <= limit and (reading.plan not in best or reading.cost < best[reading.plan].cost):
                best[reading.plan] = reading
                limit = min(limit, reading.cost + 0.5)
        readings.found = sorted(best.values(), key=lambda reading: reading.cost)
        return readings

    def _reading(self, focus: Focus, path: list[Span], cost: float) -> Reading:
        request = Request([])
        Phrases(request, self.pack).read(focus.linked, path)
        Operators(request, self.pack).fold()
        Amounts(request, self.pack, self.session.book, focus.topic).resolve()
        subject = SubjectFinder(request, self.pack, self.speaker).find()
        scopes = Scopes(request, subject, self.pack, self.today)
        Attaching(scopes).attach()
        Dating(scopes).attach()
        if focus.topic and not any(focus.topic in self.pack.lineage(scope.topic.name) for scope in scopes.all):
            raise Unread()
        if (
            focus.topic
            and not scopes.root.topic.entity
            and focus.topic not in self.pack.lineage(scopes.root.topic.name)
        ):
            request.cost += 0.4
        # A number's own records are seldom left unnamed while others are named.
        unnamed = all(member.kind == "field" for member in scopes.root.members) and not scopes.root.topic.entity
        if unnamed and any(not scope.of_asset and scope.topic.dated for scope in scopes.all[1:]):
            request.cost += 0.6
        # Of a value and its history, a question means the history only where it speaks of time.
        timed = any(item.kind in ("period", "bucket") or item.newest for item in request.mentions)
        timed = timed or bool(request.flags & {"trend", "ever", "when"}) or request.visual == "line"
        periodic = any(is_periodic(self.pack, scope.topic.name) for scope in scopes.all)
        request.cost += 0.3 * (periodic and not timed)
        request.cost += not scopes.root.topic.dated and ("trend" in request.flags or request.visual == "line")
        head = subject.head
        if (
            head
            and head.kind != "field"
            and (
                head.total
                or head.plural
                or (head.asked and any(token.word == "which" for token in focus.linked.tokens))
            )
        ):
            request.flags |= {"lists", "names_records"} if head.plural else {"lists"}
        plan = shape(scopes)
        try:
            Compiler(self.pack, self.session.clock(self.today), lambda name: []).select(plan)
        except PlanError:
            raise Unread from None
        return Reading(plan, round(cost + request.cost, 6), tuple(path), frozenset(request.flags), request.unit)

    def _ranked_phrase(self, linked: Linked) -> tuple[int, int, bool] | None:
        """The tokens of a phrase such as "the three dearest sites", and whether the question goes on after it."""
        path = linked.likeliest()
        ranks = [
            i
            for i, s in enumerate(path)
            if s.sense.kind in ("rank", "newest") or (s.sense.kind == "field" and s.sense.role in ("most", "least"))
        ]
        # "Their first check" is one for each of them.
        for rank in (i for i in ranks if not i or linked.said(path[i - 1]).lower() != ENGLISH["leaning"]["each"]):
            first = self._phrase_start(path, rank)
            last = next((i for i in range(rank + 1, len(path)) if self._ends_phrase(path, i)), len(path))
            outside = [
                s
                for s in path[:first]
                if s.sense.kind not in ("filler", "join", "which", "list", "visual", "period", "entity")
            ]
            beyond = [s for s in path[last:] if s.sense.kind not in ("filler", "join", "visual", "sort")]
            narrows = any(span.sense.topic or span.sense.period for span in beyond)
            ranked = path[rank].sense.kind != "newest"
            if first is not None and (
                outside
                or (beyond and ranked and path[last].sense.role == "pause")
                or (
                    beyond
                    and ranked
                    and any(
                        s.sense.role == "of" or (s.sense.kind == "which" and s.end > s.start + 1) for s in path[:first]
                    )
                )
            ):
                return path[first].start, path[last - 1].end, narrows and ranked
        return None

    def _phrase_start(self, path: list[Span], rank: int) -> int | None:
        first = rank
        while first and (path[first - 1].sense.kind in ("quantity", "filler", "rank")):
            first -= 1
        if first and path[first - 1].sense.kind == "topic" and self.pack.topics[path[first - 1].sense.topic].entity:
            first -= 1
            while first and path[first - 1].sense.kind in ("quantity", "filter", "entity"):
                first -= 1
            return first
        # "The sites with the most", "the site that had the most": the phrase begins at that noun.
        for index in reversed(range(first)):
            if path[index].sense.role in ("with", "that") or (
                path[index].sense.kind in ("which", "who") and index and path[index - 1].sense.topic
            ):
                nouns = [
                    i for i in range(index) if path[i].sense.kind in ("topic", "field") or path[i].sense.role == "noun"
                ]
                if not nouns:
                    return None
                first = nouns[-1]
                while first and path[first - 1].sense.kind in ("quantity", "filter", "entity", "rank"):
                    first -= 1
                return first
            if path[index].sense.role in ("pause", "of", "at") or path[index].sense.kind in _ASKS_AGAIN:
                break
        following = [span.sense for span in path[rank + 1 : rank + 5]]
        # "The most faults per site" is a ratio, and picks no site.
        named = any(sense.kind == "topic" or sense.role == "noun" for sense in following)
        return first if named and not any(sense.kind == "each" for sense in following[:2]) else None

    @staticmethod
    def _ends_phrase(path: list[Span], index: int) -> bool:
        sense, before = path[index].sense, path[index - 1].sense
        following = next((span.sense for span in path[index + 1 :] if span.sense.kind != "filler"), sense)
        # With no comma: "of the four dearest sites which had a fault".
        if (
            sense.kind in ("which", "count")
            and path[0].sense.role in ("of", "at")
            and not any(s.sense.kind in ASKING for s in path[:index])
        ):
            return True
        asks = sense.role == "pause" and (following.kind in _ASKS_AGAIN or following.role == "verb")
        return asks or (
            sense.kind == "join" and sense.role == "verb" and before.role != "that" and before.kind != "which"
        )

    def _two_steps(self, linked: Linked, start: int, end: int) -> Readings | None:
        """Plan the ranked phrase by itself, and the rest of the question about what it picks."""

        def within(spans: list[Span]) -> list[Span]:
            return [
                replace(s, start=s.start - start, end=s.end - start) for s in spans if start <= s.start and s.end <= end
            ]

        def outside(spans: list[Span]) -> list[Span]:
            return [span for span in spans if span.end <= start or end <= span.start]

        inner = self._flat(Linked(linked.text, linked.tokens[start:end], within(linked.spans), within(linked.hints)))
        picks = [Span(start, end, sense) for sense in self._picks(inner)]
        if not picks:
            return None
        outer = self._flat(replace(linked, spans=outside(linked.spans) + picks, hints=outside(linked.hints)))
        return outer if outer.found else None

    def _picks(self, inner: Readings) -> Iterator[Sense]:
        for reading in inner.rivals if inner.found else ():
            plan = reading.plan
            topic = self.pack.field(plan.topic, plan.groups[0].field).link if plan.groups else plan.topic
            # An amount such as time lost has no largest row to pick.
            if topic and plan.top and not plan.as_of and len(plan.groups) < 2 and not self.pack.topics[topic].mass:
                yield Sense("set", topic, condition=p.InPlan("id", replace(plan, visual="")))
