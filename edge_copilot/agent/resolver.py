"""Answering one question that stands by itself."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, partial

from edge_copilot.agent import unrecorded
from edge_copilot.agent.clauses import NAMING
from edge_copilot.agent.guessing import is_stray, with_guesses
from edge_copilot.agent.interpreter import Interpreter, ignoring, unknown_phrases
from edge_copilot.agent.lexicon import Lexicon
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.matching import GUESSED
from edge_copilot.agent.passages import (
    notice_passages,
    passages_of_record,
    quoted_answer,
    rule_citations,
    steps_asked_for,
)
from edge_copilot.agent.phrasebook import Phrasebook
from edge_copilot.agent.places import Place, where_to_look
from edge_copilot.agent.planner import Planner, Reading, Readings
from edge_copilot.agent.pointers import edited
from edge_copilot.agent.remembering import Remembering, marks_in
from edge_copilot.agent.senses import Span
from edge_copilot.agent.tokens import ENGLISH, SAY
from edge_copilot.answer import Answer, Option
from edge_copilot.query import plan as p
from edge_copilot.query.describe import Describer, listed
from edge_copilot.query.result import Result
from edge_copilot.query.text import format_plan
from edge_copilot.search.searcher import CONFIDENT, Passage, Searcher

MOST_OPTIONS, LONG_LIST = 3, 20
# With no word that asks for a document, a quotation must be this sure to stand as the answer.
SURE = 0.72
_SUPPOSING = Phrasebook.of({"supposing": ENGLISH["supposing"]})


@dataclass(frozen=True)
class Resolved:
    """Either a reading to run, with what to say of how it was read, or an answer that needs no plan."""

    reading: Reading | None = None
    answer: Answer | None = None
    said: tuple[str, ...] = ()
    # The words that could not be placed.
    unclear: str = ""

    @property
    def understood(self) -> bool:
        return self.answer is None or self.answer.status == "answered"


def _supposes(linked: Linked) -> bool:
    kinds = {span.sense.kind for span in linked.likeliest()}
    marked = bool(_SUPPOSING.marks(linked.tokens))
    return marked and "quantity" in kinds and bool(kinds & {"record", "entity"})


def _guesses(reading: Reading) -> set[Span]:
    """The words that it narrows by, and that may mean something else."""
    filters = (span for span in reading.path if span.sense.kind == "filter")
    return {span for span in filters if span.guess or (span.sense.cost >= GUESSED and is_stray(span))}


def _liberties(linked: Linked, reading: Reading) -> Iterator[str]:
    """What to tell the asker of each word that was not read as it stands."""
    for span in reading.path:
        typed, words = linked.said(span), " ".join(token.word for token in linked.tokens[span.start : span.end])
        if span.guess is not None:
            yield SAY["spelt" if span.guess else "passed_over"].format(typed=typed, taken=span.guess)
        elif span.spelt and span.sense.kind not in ("filler", "join"):
            whole = span.end > span.start + 1 and not span.spelt.isupper()
            yield SAY["spelt"].format(typed=typed, taken=words if whole else span.spelt)


@dataclass
class Resolver:
    planner: Planner
    lexicon: Lexicon
    searcher: Searcher
    remembering: Remembering
    interpreter: Interpreter
    run: Callable[[p.Plan], Result]
    today: date | None
    # Turned off only by the benchmark, to show what asking back is worth.
    checks: bool = True

    def __post_init__(self) -> None:
        self._quote = cache(partial(self.searcher.quote, today=self.today))

    def resolve(self, linked: Linked, background: str = "") -> Resolved:
        """`background` is the small talk around it, which may tell what passage is wanted."""
        session = self.planner.session
        if "recalling" in marks_in(linked) and (noted := self._noted(linked)):
            return noted
        if missing := unrecorded.absent(linked, session.pack):
            return self._noted(linked) or Resolved(answer=Answer("no_data", missing))
        if steps := steps_asked_for(linked, session, self.planner.today):
            return self._answer_with(steps, "What the documents say")
        readings = self._read(linked)
        places = where_to_look(linked, next(iter(readings.found), None), session)
        documents = Place.DOCUMENTS in places
        if Place.NOTICES in places and (quoted := self._notice(linked)):
            return quoted
        if documents and (quoted := self._quoted(linked, CONFIDENT, background)):
            return quoted
        if not self.checks:
            guesses = readings.found or self.planner.read(ignoring(linked, unknown_phrases(linked, self.planner))).found
            if guesses:
                return Resolved(guesses[0])
        sought = any(is_stray(span) for reading in readings.found[:1] for span in reading.path)
        if not sought and (words := unrecorded.unrecorded(linked, session.pack)):
            text = SAY["unrecorded"].format(
                words=f"“{words}”", recorded=unrecorded.what_is_recorded(linked, session.pack)
            )
            found = self._noted(linked) or self._in_record(linked, words) or self._laid_down(linked)
            return found or Resolved(answer=Answer("no_data", text))
        if documents:
            return self._noted(linked) or self._unanswered_by_documents(linked, readings)
        if _supposes(linked):
            return Resolved(answer=Answer("clarify", SAY["supposed"]))
        if readings.found:
            return self._chosen(linked, readings)
        unknown = unknown_phrases(linked, self.planner)
        if found := self._noted(linked) or self._laid_down(linked):
            return found
        plainer = self.interpreter.interpret(linked, unknown)
        offered = self.planner.read(plainer.linked) if plainer else Readings()
        if plainer and plainer.sure and offered.found:
            return self._chosen(plainer.linked, offered, plainer.said)
        found = None if offered.found else self._in_record(linked, " ".join(map(linked.said, unknown)))
        return found or self._unclear(linked, readings, unknown, offered.found[:1])

    def planned(self, linked: Linked) -> Resolved:
        """The plan for a question about the records, if code alone can find one."""
        readings = self._read(linked)
        return self._chosen(linked, readings) if readings.found else Resolved(answer=Answer("clarify", SAY["empty"]))

    def _read(self, linked: Linked) -> Readings:
        """Words are guessed at only where those that are known make no sound plan."""
        readings = self.planner.read(linked)
        sound = readings.found and not any(is_stray(s) and s.sense.role == "noun" for s in readings.found[0].path)
        if sound or (guessed := with_guesses(linked, self.lexicon)) is linked:
            return readings
        return Readings(self.planner.read(guessed).found or readings.found, readings.unplaced)

    def _noted(self, linked: Linked) -> Resolved | None:
        found = self.remembering.fitting(linked, 0.5)
        passages = [Passage(note.title or f"Your private note {note.id} of {note.day}", text) for note, text in found]
        return self._answer_with(passages, "From your private notes") if passages else None

    def _in_record(self, linked: Linked, words: str) -> Resolved | None:
        """What no field holds may be in the text of the record that is named."""
        passages = passages_of_record(linked, words, self.planner.session)
        return self._answer_with(passages, "What the record says") if passages else None

    def _laid_down(self, linked: Linked) -> Resolved | None:
        """A question about no time and no record may be about the documents without saying so."""
        dated = any(
            span.sense.kind in ("period", "record", "newest", "now", "set", "entity") for span in linked.likeliest()
        )
        telling = [span for span in linked.likeliest() if span.sense.kind in (*NAMING, "unknown")]
        return None if dated or len(telling) + len(linked.hints) < 2 else self._quoted(linked, SURE)

    def _quoted(self, linked: Linked, confidence: float, background: str = "") -> Resolved | None:
        # No document says "right now", and the one in force is quoted anyway.
        text = edited(linked, [(s.start, s.end, "") for s in linked.likeliest() if s.sense.kind == "now"])
        texts = dict.fromkeys([f"{background} {text}".strip(), text])
        found = (quoted for each in texts if (quoted := self._quote(each)))
        # A less sure quotation stands if the rule that the question names is read from the same passage.
        ruled = rule_citations(linked, self.planner.session) if confidence == CONFIDENT else set()
        quoted = next((q for q in found if q.confidence >= confidence or q.passages[0].citation in ruled), None)
        return self._answer_with(quoted.passages, "What the documents say") if quoted else None

    def _notice(self, linked: Linked) -> Resolved | None:
        passages = notice_passages(linked, self.planner.session, self.planner.today)
        quoted = self._quote(linked.text) if passages else None
        more = quoted.passages if quoted and quoted.confidence >= CONFIDENT else []
        return self._answer_with([*more, *passages], "What the documents say") if passages else None

    def _answer_with(self, passages: list[Passage], reading: str) -> Resolved:
        return Resolved(answer=quoted_answer(passages, reading, self.planner.session, self.planner.today))

    def _unanswered_by_documents(self, linked: Linked, readings: Readings) -> Resolved:
        nearest = self._quote(linked.text)
        if not nearest and not readings.found:
            return Resolved(answer=Answer("no_data", SAY["no_passage"]))
        lines = (
            [SAY["unsure_passage"], *(f"{each.citation}: “{each.text}”" for each in nearest.passages)]
            if nearest
            else [SAY["no_passage"]]
        )
        answer = self.asking("\n".join(lines), readings.found)
        return Resolved(
            answer=replace(answer, citations=[each.citation for each in nearest.passages] if nearest else [])
        )

    def _chosen(self, linked: Linked, readings: Readings, said: tuple[str, ...] = ()) -> Resolved:
        """Readings that give the same answer are as good as one."""
        # A guess that words describe the records is dropped if it finds none.
        empty = [each for each in readings.found if _guesses(each) and not self.run(each.plan).sources]
        # Nor is it saved by reading the other words in a stranger way.
        refuted = _guesses(empty[0]) if empty else set()
        sound = [
            each
            for each in readings.found
            if each not in empty and (each in readings.rivals or not refuted & _guesses(each))
        ]
        if not sound:
            return Resolved(answer=self.asking(SAY["nothing_described"], readings.found[:1]))
        readings = Readings(sound)
        rivals = readings.rivals[: MOST_OPTIONS + 1]
        if len(rivals) > 1:
            rivals = list({self._outcome(reading): reading for reading in reversed(rivals)}.values())
            rivals.sort(key=readings.found.index)
        if len(rivals) > 1 and len({replace(each.plan, show=()) for each in rivals}) == 1:
            # The same rows can show what either reading asks for.
            shown = tuple(dict.fromkeys(name for each in rivals for name in each.plan.show))
            rivals = [replace(rivals[0], plan=replace(rivals[0].plan, show=shown))]
        reading = rivals[0] if len(rivals) == 1 else self.interpreter.choose(linked, rivals, self._describe)
        if reading is None:
            return Resolved(answer=self.asking(SAY["several"], rivals))
        if unexplained := self._unexplained(reading):
            return unexplained
        return Resolved(self._counted_if_long(reading), said=(*said, *_liberties(linked, reading)))

    def _unexplained(self, reading: Reading) -> Resolved | None:
        """What was so in a period may have been written down before it or not at all, so "none" is no answer to why."""
        plan, topic = reading.plan, self.planner.pack.topics[reading.plan.topic]
        undated = replace(plan, where=tuple(c for c in plan.where if not isinstance(c, p.During)))
        asked = any((span.sense.kind, span.sense.role) == ("why", "reason") for span in reading.path)
        if not asked or undated == plan or topic.text not in topic.show or self.run(plan).rows:
            return None
        others = [replace(reading, plan=undated)] if self.run(undated).rows else []
        return Resolved(answer=self.asking(SAY["no_reason"], others))

    def _counted_if_long(self, reading: Reading) -> Reading:
        """A bare "failed checks in March" asks for no list, so more of them than can be read are counted."""
        plan, pack = reading.plan, self.planner.pack
        bare = all(
            span.sense.kind in ("topic", "filter", "period", "entity", "join", "filler") for span in reading.path
        )
        listed = replace(plan, show=()) == p.Plan(plan.topic, plan.where) and "yes_no" not in reading.flags
        if pack.inferred and bare and listed and plan.where and not pack.topics[plan.topic].entity:
            counted = p.Plan(plan.topic, plan.where, measure=p.Measure("count"))
            return replace(reading, plan=counted) if (self.run(counted).value or 0) > LONG_LIST else reading
        return reading

    def _outcome(self, reading: Reading) -> str:
        result = self.run(reading.plan)
        if result.value is not None and not reading.plan.groups:
            return repr(result.value)
        kept = [index for index, column in enumerate(result.columns) if column.role != "detail"]
        return repr([[row[index] for index in kept] for row in result.rows])

    def _unclear(self, linked: Linked, readings: Readings, unknown: list[Span], offered: list[Reading]) -> Resolved:
        pack, words = self.planner.pack, listed([f"“{linked.said(span)}”" for span in unknown])
        if unknown and not offered and unrecorded.asks_for(linked, unknown, pack):
            recorded = unrecorded.what_is_recorded(linked, pack)
            return Resolved(answer=Answer("no_data", SAY["not_found"].format(words=words, recorded=recorded)))
        if unknown:
            without = self.planner.read(ignoring(linked, unknown)).found[:1]
            return Resolved(
                answer=self.asking(SAY["unknown"].format(words=words), offered + without),
                unclear=linked.said(unknown[0]),
            )
        if self.planner.speaker is None and (mine := [s for s in linked.likeliest() if s.sense.kind in ("me", "my")]):
            return Resolved(answer=Answer("clarify", SAY["no_user"].format(words=linked.said(mine[0]))))
        reason = SAY["unplaced"].format(words=f"“{readings.unplaced}”") if readings.unplaced else SAY["empty"]
        return Resolved(answer=self.asking(reason, []))

    def _describe(self, plan: p.Plan) -> str:
        session = self.planner.session
        return Describer(session.pack, self.planner.today, session.name_of).reading(plan)

    def asking(self, reason: str, readings: list[Reading]) -> Answer:
        plans = {self._describe(reading.plan): format_plan(reading.plan) for reading in readings[:MOST_OPTIONS]}
        options = [Option(*described) for described in plans.items()]
        numbered = "; or ".join(f"({number}) {option.reading}" for number, option in enumerate(options, 1))
        examples = " ".join(f"“{example}”" for example in self.planner.pack.examples[:2])
        more = (
            SAY["options"].format(options=numbered)
            if options
            else SAY["try"].format(examples=examples)
            if examples
            else ""
        )
        return Answer("clarify", f"{reason} {more}".strip(), options=options)
