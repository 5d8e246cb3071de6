"""Reading a setting's values, with their scopes and dates, from the binding documents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from edge_copilot.documents.editions import Edition
from edge_copilot.documents.outline import PROTOCOL, SENTENCE_END, Statement
from edge_copilot.documents.quantities import Mention, convert, english, mentions_in, pattern
from edge_copilot.packs.schema import Setting

# A field that rows carry, and its value. No scope at all is ("", "").
Scope = tuple[str, str]
EVERYWHERE: Scope = ("", "")
_CLAUSE_BREAK = re.compile(r"[,;] | and |[()]")
_PASSING, _STATED, _EMPHASISED, _PROTOCOL = range(4)


@dataclass(frozen=True)
class Value:
    setting: str
    value: float | str
    citation: str
    quote: str
    scope: Scope = EVERYWHERE
    # ISO dates: the first day on which it holds, and the first on which it doesn't. Empty for no bound.
    start: str = ""
    until: str = ""

    def holds_on(self, day: str) -> bool:
        return self.start <= day and (not self.until or day < self.until)


@dataclass(frozen=True)
class _Reading:
    value: Value
    weight: int
    edition: Edition


class Names:
    """The ids and names by which a document can narrow a value or a notice."""

    def __init__(self, known: dict[str, Scope]) -> None:
        self.known = {name.lower(): scope for name, scope in known.items()}
        self.longest = max((len(name.split()) for name in known), default=0)

    def find(self, text: str) -> list[Scope]:
        words = re.findall(r"\w+(?:-\w+)*", text.lower())
        phrases = (" ".join(words[i : i + n]) for i in range(len(words)) for n in range(1, self.longest + 1))
        found = (self.known.get(phrase) or self.known.get(phrase.removesuffix("s")) for phrase in phrases)
        return list(dict.fromkeys(scope for scope in found if scope))


def has_cues(cues: tuple[str, ...], text: str) -> bool:
    return all(pattern(cue).search(text) for cue in cues)


def next_day(day: str) -> str:
    return (date.fromisoformat(day) + timedelta(days=1)).isoformat()


class SettingReader:
    def __init__(self, editions: list[Edition], names: Names, units: dict[str, str], notices: set[str]) -> None:
        self.editions, self.names, self.units, self.notices = editions, names, units, notices
        self.disagreements: list[str] = []

    def read(self, setting: Setting) -> list[Value]:
        """The values in the order in which they are tried: the first that fits a row's scope and date is in force."""
        readings = [reading for edition in self.editions for reading in self._in_edition(setting, edition)]
        stated = {reading.value.scope for reading in readings if reading.weight > _PASSING}
        readings = [r for r in readings if r.weight > _PASSING or not stated & {r.value.scope, EVERYWHERE}]
        readings += self._inherited(setting, readings)

        def start(reading: _Reading) -> str:
            document = reading.edition.document
            return reading.value.start or document.effective or document.dated

        def narrowness(reading: _Reading) -> tuple[bool, bool, int]:
            return bool(reading.value.until), reading.value.scope != EVERYWHERE, reading.weight

        readings.sort(key=narrowness, reverse=True)
        newest_first = sorted(readings, key=start, reverse=True)
        values = [replace(reading.value, start=start(reading)) for reading in newest_first]
        values = [value for value in values if not value.until or value.start < value.until]
        if not setting.from_effective:
            # Before any document took effect, the oldest that is known is the best evidence of the rule.
            values += [r.value for r in sorted(readings, key=start) if start(r) and not r.value.start]
        return values

    def _in_edition(self, setting: Setting, edition: Edition) -> list[_Reading]:
        found = [
            reading
            for statement in edition.document.statements
            if has_cues(setting.cues, statement.context)
            for reading in self._in_statement(setting, statement, edition)
        ]
        kept: dict[tuple[Scope, str, str], _Reading] = {}
        for reading in sorted(found, key=lambda reading: -reading.weight):
            value = reading.value
            first = kept.setdefault((value.scope, value.start, value.until), reading)
            if first.value.value != value.value and not edition.until and setting.unit != "passage":
                self.disagreements.append(
                    f"{setting.label}: {first.value.citation} says {first.value.value}, which is used, "
                    f"and {value.citation} says {value.value}."
                )
        return list(kept.values())

    def _in_statement(self, setting: Setting, statement: Statement, edition: Edition) -> Iterator[_Reading]:
        quote = f"{statement.lead} {statement.text}" if statement.lead and not statement.cells else statement.text
        if setting.unit == "passage":
            found = [(statement.citation, "", "", _PROTOCOL if statement.protocol else _STATED)]
        elif setting.unit == "emphasis":
            found = [(words, "", "", _EMPHASISED) for words in statement.emphasised]
        else:
            sentences = SENTENCE_END.split(statement.text) if setting.unit != "quote" else [statement.text]
            found = [item for text in sentences for item in self._in_sentence(setting, text, statement, edition)]
        for value, start, until, weight in found:
            until = min(filter(None, (until, edition.until)), default="")
            for scope in self._scopes(statement, edition):
                yield _Reading(
                    Value(setting.name, value, statement.citation, quote, scope, start, until), weight, edition
                )

    def _in_sentence(
        self, setting: Setting, text: str, statement: Statement, edition: Edition
    ) -> Iterator[tuple[Any, str, str, int]]:
        mentions = mentions_in(text, self.units)
        alike = [(mention, value) for mention in mentions if (value := _in_unit(mention, setting.unit)) is not None]
        for index, (mention, value) in enumerate(alike):
            before, after = text[: mention.start], text[mention.end :]
            clause = f"{_CLAUSE_BREAK.split(before)[-1]} {_CLAUSE_BREAK.split(after)[0]}"
            if (
                english("former_value").search(before)
                or (setting.unless and pattern(setting.unless).search(clause))
                or not pattern(setting.near).search(clause)
                or not (pattern(setting.before).search(before) and pattern(setting.after).match(after))
            ):
                continue
            following = alike[index + 1][0].start if index + 1 < len(alike) else len(text)
            start, until = _dates(text, mentions, mention.end, following)
            if not (start or until):
                start, until = _dates(text, mentions, 0, alike[0][0].start)
            said = text[mention.start : mention.end]
            yield value, start, until, self._weight(statement, edition, said, before, bool(start or until))

    def _weight(self, statement: Statement, edition: Edition, said: str, before: str, dated: bool) -> int:
        """A sentence that mentions a value in passing yields to the one that lays it down."""
        aside = before.count("(") > before.count(")") and not dated
        bold = any(said in part or part in said for part in statement.emphasised)
        if statement.protocol and not aside:
            return _PROTOCOL
        if edition.path in self.notices or aside:
            return _PASSING
        refers = PROTOCOL.search(statement.text) and edition.document.code and not dated and not statement.cells
        return _EMPHASISED if bold else _PASSING if refers else _STATED

    def _scopes(self, statement: Statement, edition: Edition) -> list[Scope]:
        document = edition.document
        if edition.shelf.scope:
            return [(edition.shelf.scope, document.name)]
        subject = [s.text for s in document.statements if english("subject").match(s.text)]
        named = self.names.find(statement.context) or self.names.find(" ".join([document.title, *subject]))
        return named or [EVERYWHERE]

    def _inherited(self, setting: Setting, readings: list[_Reading]) -> list[_Reading]:
        """Values that a manual takes from another by saying so."""
        inherited = []
        for edition in self.editions:
            scope = edition.shelf.scope, edition.document.name
            if not edition.shelf.scope or edition.until or any(r.value.scope == scope for r in readings):
                continue
            for statement in edition.document.statements:
                applies = english("defers_in_general").search(statement.text) or has_cues(
                    setting.cues, statement.context
                )
                if applies and english("defers").search(statement.text):
                    models = [r for r in readings if r.value.scope in self.names.find(statement.text)]
                    inherited += [replace(r, value=replace(r.value, scope=scope)) for r in models]
                    if models:
                        break
        return inherited


def _in_unit(mention: Mention, unit: str) -> float | str | None:
    if isinstance(mention.value, str):
        return mention.value if mention.unit == unit else None
    return convert(mention.value, mention.unit, unit)


def _dates(text: str, mentions: list[Mention], begin: int, end: int) -> tuple[str, str]:
    start = until = ""
    for mention in mentions:
        if mention.unit == "date" and begin <= mention.start < end:
            day, before = str(mention.value), text[: mention.start]
            if english("ends_on").search(before):
                until = next_day(day)
            elif english("ends_before").search(before):
                until = day
            elif english("starts_on").search(before):
                start = day
            elif english("starts_after").search(before):
                start = next_day(day)
    return start, until
