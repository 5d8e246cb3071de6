"""The lessons that bear on one person's message. They are looked up by its words, so their number costs nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from edge_copilot.agent.linker import UNKNOWN, Linked, Linker
from edge_copilot.agent.pointers import edited
from edge_copilot.agent.senses import Sense
from edge_copilot.agent.tokens import Token, tokenise
from edge_copilot.answer import Answer
from edge_copilot.errors import PlanError
from edge_copilot.lessons import fleet
from edge_copilot.lessons.book import Book, in_force
from edge_copilot.lessons.lesson import MOST_WORDS, Lesson, key_of, say
from edge_copilot.query import plan as p
from edge_copilot.query.compiler import Compiler
from edge_copilot.query.describe import Describer
from edge_copilot.query.session import Session

if TYPE_CHECKING:
    from edge_copilot.copilot import Copilot

MOST_IN_PROMPT = 2
# The share of their words that an example and a question must have in common.
_ALIKE = 0.6
_QUOTED = re.compile(r'["“][^"“”]*["”]')


@dataclass(frozen=True)
class Match:
    lesson: Lesson
    start: int
    end: int


def check_fit(lesson: Lesson, session: Session) -> None:
    """Raise a `PlanError` if a lesson names what the pack doesn't have."""
    if lesson.planned:
        Compiler(session.pack, session.clock(), lambda name: []).select(lesson.plan)


def meaning_of(lesson: Lesson, session: Session) -> str:
    """In plain words, where the pack can give them."""
    try:
        check_fit(lesson, session)
    except PlanError:
        return lesson.means
    describer = Describer(session.pack, session.clock().today, session.name_of)
    return describer.reading(lesson.plan) if lesson.planned else lesson.means


def told(lesson: Lesson, session: Session) -> str:
    kind = lesson.kind if lesson.means else "nothing"
    return say(kind, words=lesson.words, means=meaning_of(lesson, session).rstrip("."))


def stretches(tokens: list[Token]) -> dict[tuple[int, int], str]:
    """The key of each run of tokens that a lesson could be about."""
    keys = [key_of([token]) for token in tokens]
    return {
        (start, end): " ".join(filter(None, keys[start:end]))
        for start in range(len(keys))
        for end in range(start + 1, min(start + MOST_WORDS, len(keys)) + 1)
        if keys[start] and keys[end - 1]
    }


def _plural(linker: Linker, words: str) -> str:
    """The words themselves, unless they end in a noun whose plural the linker knows."""
    many = f"{words}es" if words.endswith(("ss", "ch", "sh", "x")) else words if words.endswith("s") else f"{words}s"
    tokens = tokenise(many)
    nouns = (
        sense.kind in ("topic", "field", "filter") and sense.role in ("", "noun") and not sense.inflected
        for start in range(len(tokens))
        for end, sense in linker.lexicon.at(tokens, start)
        if end == len(tokens)
    )
    return many if words[-1:].isalpha() and not words.endswith(("ing", "ed")) and any(nouns) else words


class Taught:
    """It caches what it finds, so make one for each message. Lessons that it is `trying` overrule those stored."""

    def __init__(self, copilot: "Copilot", user: str, trying: Sequence[Lesson] = ()) -> None:
        self._copilot, self._book = copilot, Book(copilot.private, user)
        self._trying = trying
        self._matches: dict[str, list[Match]] = {}
        self._meanings: dict[str, list[Match]] = {}
        self._reworded: list[Lesson] = []
        self._used: list[Lesson] = []
        self._as_typed: dict[str, str] = {}

    def _lookup(self, keys: Sequence[str]) -> list[Lesson]:
        shared = [offer.lesson for offer in fleet.offers(self._copilot.store, keys)]
        return in_force(self._trying, self._book.own(keys), self._book.of_device(keys), shared)

    def matches(self, text: str, *kinds: str) -> list[Match]:
        """Longest first."""
        if text not in self._matches:
            self._matches[text] = sorted(self._found(text), key=lambda match: (match.start - match.end, match.start))
        return [match for match in self._matches[text] if match.lesson.kind in kinds]

    def _found(self, text: str) -> Iterator[Match]:
        tokens = tokenise(text)
        places, whole = stretches(tokens), key_of(tokens)
        for lesson in self._lookup([*places.values(), whole]):
            try:
                check_fit(lesson, self._copilot.session)
            except PlanError:
                continue
            if lesson.kind == "example":
                yield from [Match(lesson, 0, len(tokens))] if lesson.key == whole else []
                continue
            quoted = [found.span() for found in _QUOTED.finditer(text)]
            for (start, end), key in places.items():
                if key == lesson.key and not any(first < tokens[start].start < last for first, last in quoted):
                    yield from [Match(lesson, start, end)] if self._in_its_form(lesson, tokens[start:end]) else []

    def _in_its_form(self, lesson: Lesson, said: list[Token]) -> bool:
        """A lesson about "workings" leaves alone the known word "work", though they have one stem."""
        word, taught = said[0].word, lesson.words.lower()
        known = word in self._copilot.linker.lexicon.words
        return len(said) > 1 or not known or word.removesuffix("s") == taught.removesuffix("s")

    def meanings(self, text: str) -> list[Match]:
        """The synonyms and groups that don't overlap, and aren't part of a longer phrase that is known."""
        if text in self._meanings:
            return self._meanings[text]
        matches, kept = self.matches(text, "synonym", "group"), self._meanings.setdefault(text, [])
        lexicon, tokens = self._copilot.linker.lexicon, tokenise(text) if matches else []
        known = [
            (start, end)
            for start in range(len(tokens))
            for end, sense in lexicon.at(tokens, start)
            if sense.kind in ("entity", "topic", "field", "filter", "compare") and not sense.cost
        ]
        for match in matches:
            inside = any(a <= match.start and match.end <= b and b - a > match.end - match.start for a, b in known)
            if not inside and not any(other.start < match.end and match.start < other.end for other in kept):
                kept.append(match)
        return kept

    def reworded(self, text: str) -> str:
        """The message with each synonym in known words."""
        matches = [match for match in self.meanings(text) if match.lesson.kind == "synonym"]
        self._reworded, tokens = [match.lesson for match in matches], tokenise(text) if matches else []
        edits = [(m.start, m.end, self._inflected(m.lesson.means, tokens[m.end - 1].word)) for m in matches]
        reworded = edited(Linked(text, tokens, [], []), edits)
        self._as_typed = {key_of(tokenise(reworded)): text} if edits else {}
        return reworded

    def _inflected(self, means: str, said: str) -> str:
        """A plural asks for a list, so it must stay one."""
        plural = said.endswith("s") and not said.endswith(("ss", "us"))
        return _plural(self._copilot.linker, means) if plural else means

    def senses(self, text: str) -> dict[str, Sense]:
        """What the names of groups stand for, for the linker."""
        matches, found = self.meanings(text), {}
        tokens = tokenise(text) if matches else []
        for match in matches:
            said = tokens[match.start : match.end]
            if match.lesson.kind == "group":
                found[text[said[0].start : said[-1].end]] = self._sense(match.lesson.plan)
            elif any(token.word not in self._copilot.linker.lexicon.words for token in said):
                # It is about to be reworded, so no time is spent on how it might be spelt.
                found[text[said[0].start : said[-1].end]] = Sense("unknown", cost=UNKNOWN)
        return found

    def _sense(self, plan: p.Plan) -> Sense:
        condition = plan.where[0] if len(plan.where) == 1 else p.AllOf(plan.where)
        values = getattr(condition, "values", ())
        values = (condition.value,) if isinstance(condition, p.Compare) and condition.op == "=" else values
        field = getattr(condition, "field", "") if values else ""
        if field == "id" and self._copilot.session.pack.topics[plan.topic].entity:
            return Sense("entity", plan.topic, ids=tuple(map(str, values)))
        return Sense("filter", plan.topic, "" if "." in field else field, "noun", condition=condition)

    def example(self, question: str) -> p.Plan | None:
        """The plan that this very question was shown to have."""
        found = self._examples(question)[:1]
        self._used += found
        return found[0].plan if found else None

    def _examples(self, question: str) -> list[Lesson]:
        typed = self._as_typed.get(key_of(tokenise(question)), question) if self._as_typed else question
        return [match.lesson for text in (typed, question) for match in self.matches(text, "example")]

    def with_defaults(self, question: str, plan: p.Plan) -> p.Plan:
        for lesson in (match.lesson for match in self.matches(question, "default")):
            named = {"id", *p.fields_in(lesson.plan.where)}
            shared = plan.measure.where if plan.measure else ()
            spoken = {*p.fields_in(plan.where + plan.then + shared), *(group.field for group in plan.groups)}
            if plan.topic == lesson.plan.topic and not named & spoken and not self._examples(question):
                plan = replace(plan, where=(*plan.where, *lesson.plan.where))
                self._used.append(lesson)
        return plan

    def guidance(self, question: str) -> str:
        """The hints and examples for the model's requests about a question."""
        words = set(key_of(tokenise(question)).split())

        def likeness(lesson: Lesson) -> float:
            return len(words.intersection(lesson.key.split())) / len(words.union(lesson.key.split()))

        examples = [lesson for lesson in in_force(self._book.own()) if lesson.kind == "example"]
        alike = sorted((lesson for lesson in examples if likeness(lesson) >= _ALIKE), key=likeness, reverse=True)
        chosen = [*(match.lesson for match in self.matches(question, "hint")), *alike][:MOST_IN_PROMPT]
        self._used += chosen
        lines = (each.means if each.kind == "hint" else told(each, self._copilot.session) for each in chosen)
        return "".join(f"{line}\n" for line in lines)

    def declare(self, answer: Answer, question: str) -> None:
        """Have an answer say which lessons it used."""
        groups = [match.lesson for match in self.meanings(question) if match.lesson.kind == "group"]
        used = {lesson.id: lesson for lesson in (*self._reworded, *groups, *self._used)}
        answer.lessons, self._used = list(used), []
        said = (say("used", lesson=told(lesson, self._copilot.session)) for lesson in used.values())
        answer.text = " ".join([answer.text, *said])
