"""Which documents a question names, and what is left of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

from edge_copilot.documents.editions import Edition
from edge_copilot.documents.quantities import pattern
from edge_copilot.query.session import Session
from edge_copilot.search.handbook import Handbook, Unit
from edge_copilot.search.terms import ENGLISH, words_of
from edge_copilot.store.database import quoted

DOCUMENT_WORDS: list[str] = ENGLISH["documents"].split()
_ABOUT_RULES = {"documents", "frequency", "period", "duty"}
_ANY_DOCUMENT = rf"(?:{'|'.join(DOCUMENT_WORDS)})s?"


@dataclass
class Scope:
    """`types` holds the names of manuals, which leave the general documents in. `documents` leaves nothing else in."""

    rest: str
    types: list[str] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    # Section numbers and protocol ids.
    labels: list[str] = field(default_factory=list)
    assets: list[str] = field(default_factory=list)
    names_document: bool = False
    # The same as `rest`, with a plain noun where a type or an asset was named, so that it still reads as a sentence.
    sentence: str = ""

    def admits(self, unit: Unit) -> bool:
        if self.labels and not any(_has_label(unit, label) for label in self.labels):
            return False
        if self.documents:
            return unit.name in self.documents or unit.name in self.types
        return not (self.types and unit.edition.shelf.scope) or unit.name in self.types

    def mentioned_in(self, unit: Unit) -> bool:
        """Whether a unit speaks of a protocol that the question names."""
        return any(label[0].isalpha() and label in unit.text for label in self.labels)

    def seeks(self, question: str) -> Literal["a rule", "an answer", "records"]:
        """What is laid down, an answer from anywhere, or what happened. Bare keywords are taken to seek records."""
        asks = {kind for kind, expression in ENGLISH["asks"].items() if pattern(expression).search(question)}
        if "records" in asks:
            return "records"
        if (self.types and not self.assets) or self.names_document or asks & _ABOUT_RULES:
            return "a rule"
        return "an answer" if "question" in asks and not self.assets else "records"

    def take(self, expression: str, noun: str = "") -> list[str]:
        """Remove what matches from the question, and return it."""
        wanted = re.compile(rf"(?<![\w-])(?:{expression})(?:['’]?s)?(?![\w-])", re.IGNORECASE)
        found = [match[match.lastindex or 0] for match in wanted.finditer(self.rest)]
        self.rest, self.sentence = wanted.sub(" ", self.rest), wanted.sub(lambda _: noun or " ", self.sentence)
        return found


def read_scope(question: str, handbook: Handbook, session: Session, now: str) -> Scope:
    scope, noun = Scope(question, sentence=question), session.pack.topics[session.pack.assets.topic].noun
    manuals = [edition for edition in handbook.editions if edition.shelf.scope]
    names = list(_names(handbook.editions))
    for name in sorted({name: None for name, _ in names}, key=len, reverse=True):
        called = [edition for other, edition in names if other == name]
        for edition in called if scope.take(name, noun if called[0].shelf.scope else "") else ():
            (scope.types if edition.shelf.scope else scope.documents).append(edition.document.name)
    # A memo is not the last word on its matter if a later one amends it.
    for notice in sorted(chain(*session.book.notices.values()), key=lambda notice: notice.issued):
        if set(notice.amends) & set(scope.documents):
            scope.documents.append(notice.document)
    _take_assets(scope, {edition.shelf.scope for edition in manuals}, session, now)
    scope.types = list(dict.fromkeys(scope.types))
    scope.labels = scope.take(ENGLISH["asks"]["section"])
    protocols = {word for unit in handbook.units for word in unit.statement.citation.replace("§", "").split()[1:]}
    for protocol in sorted(protocols):
        if (parts := re.fullmatch(r"([A-Z]+)-0?(\d+)", protocol)) and scope.take(f"{parts[1]}-?0?{parts[2]}"):
            scope.labels.append(protocol)
    # "A manual inspection" names no document.
    named = scope.take(rf"(?<!\ba ){_ANY_DOCUMENT}(?! (?:inspection|check|reading))")
    scope.names_document = bool(named or scope.labels or scope.documents)
    return scope


def _has_label(unit: Unit, label: str) -> bool:
    cited = unit.statement.citation.removeprefix(unit.name).replace("§", "").split()
    return any(word == label or word.startswith(f"{label}.") for word in cited) or label in unit.section.heading.split()


def _names(editions: list[Edition]) -> Iterator[tuple[str, Edition]]:
    """Regular expressions for what each document may be called."""
    for edition in editions:
        document = edition.document
        for name in filter(None, (document.name, document.code)):
            if edition.shelf.scope or not name.isalpha():
                yield "[ _-]?".join(map(re.escape, re.findall(r"[^\W\d_]+|\d+", name))), edition
        if edition.shelf.scope:
            continue
        # A file called "regulator-letter-2026-11-20" is "the regulator's letter".
        if len(said := re.findall(r"[^\W\d_]{3,}", re.split(r"\d", document.name)[0])) > 1:
            yield "(?:['’]?s)?[ -]".join(said[-2:]), edition
        # "The fault SOP" names the "Fault Response SOP": some of its words, then the sort of document that it is.
        *words, last = words_of(document.title) or [""]
        if words and pattern(_ANY_DOCUMENT).fullmatch(last):
            word = "(?:" + "|".join(re.escape(word.removesuffix("s")) + "s?" for word in words if word != "and") + ")"
            yield rf"{word}(?:(?: and)?[ -]{word})* {last}", edition


def _take_assets(scope: Scope, fields: set[str], session: Session, now: str) -> None:
    """`fields` are those of an asset that pick its manual."""
    topic = session.pack.topics[session.pack.assets.topic]
    said = {_loosely(match[0]): match[0] for match in re.finditer(r"[^\W\d_]+[ #-]{0,2}\d[\w-]*", scope.rest)}
    columns = ", ".join(map(quoted, ["id", *sorted(fields & topic.fields.keys())]))
    for key, *kinds in session.fetch(f"SELECT {columns} FROM {quoted(topic.name)}", {"now": now}) if said else ():
        if _loosely(key) in said:
            scope.take(re.escape(said[_loosely(key)]), topic.noun)
            scope.assets.append(key)
            scope.types += map(str, kinds)


def _loosely(key: str) -> str:
    """An id without its case, separators and leading zeros."""
    return re.sub(r"[\W_]+0*", "", key.lower())
