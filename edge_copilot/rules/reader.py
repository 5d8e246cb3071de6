"""Reading a setting's values, with their scopes and dates, from the binding documents."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product

from edge_copilot.documents.editions import Edition
from edge_copilot.documents.outline import PROTOCOL, SENTENCE_END, Statement
from edge_copilot.documents.quantities import english, mentions_in
from edge_copilot.packs.schema import Setting
from edge_copilot.rules.sentences import Said, dates_between, next_day, read_sentence
from edge_copilot.rules.settings import EVERYWHERE, Names, Scope, Value, has_cues

_PASSING, _STATED, _EMPHASISED, _PROTOCOL = range(4)


@dataclass(frozen=True)
class _Reading:
    value: Value
    weight: int
    edition: Edition
    statement: Statement


class SettingReader:
    def __init__(self, editions: list[Edition], names: Names, units: dict[str, str], notices: set[str]) -> None:
        self.editions, self.names, self.units, self.notices = editions, names, units, notices
        # For each setting, the value that is used and another that is stated for the same case.
        self.disagreements: dict[str, list[tuple[Value, Value]]] = defaultdict(list)
        self.understood: set[Statement] = set()

    def read(self, setting: Setting) -> list[Value]:
        """The values in the order in which they are tried: the first that fits a row's scope and date is in force."""
        readings = [r for e in self.editions if not e.memo for r in self._in_edition(setting, e, set())]
        protocols = {name for r in readings for name in PROTOCOL.findall(f"{r.value.citation} {r.statement.heading}")}
        newest_standing = max((reading.edition.document.effective for reading in readings), default="")
        readings += [r for e in self.editions if e.memo for r in self._in_edition(setting, e, protocols)]
        stated = {reading.value.scope for reading in readings if reading.weight > _PASSING and not reading.edition.memo}
        readings = [r for r in readings if r.weight > _PASSING or not stated & {r.value.scope, EVERYWHERE}]
        readings += self._inherited(setting, readings)

        def start(reading: _Reading) -> str:
            document = reading.edition.document
            return reading.value.start or document.effective or document.dated

        def rank(reading: _Reading) -> tuple[object, ...]:
            # A memo with no date changes the standing documents for all dates, as an edit to them would.
            value, memo = reading.value, reading.edition.memo
            day = start(reading) or (newest_standing if memo else "")
            return day, memo, bool(value.until), len(value.scopes), reading.weight

        readings.sort(key=rank, reverse=True)
        self._compare(setting, [reading for reading in readings if not reading.edition.until])
        values = [replace(reading.value, start=start(reading)) for reading in readings]
        values = [value for value in values if not value.until or value.start < value.until]
        if not setting.from_effective:
            # Before any document took effect, the oldest that is known is the best evidence of the rule.
            values += [r.value for r in sorted(readings, key=start) if start(r) and not r.value.start]
        return values

    def _compare(self, setting: Setting, readings: list[_Reading]) -> None:
        """Note where two standing documents give different values for one case."""
        standing = [reading.value for reading in readings if not reading.edition.memo and reading.weight > _PASSING]
        for used, other in combinations(standing, 2):
            overlap = used.scope == other.scope or EVERYWHERE in (used.scope, other.scope)
            if overlap and (used.start, used.until) == (other.start, other.until):
                self._disagree(setting, used, other)

    def _disagree(self, setting: Setting, used: Value, other: Value) -> None:
        if used.value != other.value and setting.unit != "passage":
            self.disagreements[setting.name].append((used, other))

    def _in_edition(self, setting: Setting, edition: Edition, protocols: set[str]) -> list[_Reading]:
        document = edition.document
        subject = document.about if edition.memo else ""
        # A memo cannot take the place of a whole passage, and one whose date is unclear is better left unread.
        if edition.memo and ((setting.unit == "passage" and protocols) or document.unclear_date):
            return []
        if edition.path in self.notices or setting.unit in ("passage", "emphasis"):
            subject, protocols = "", set()
        found: list[_Reading] = []
        for statement in document.statements:
            context = f"{subject} {statement.lead} {statement.context}" if subject else statement.context
            if subject and not _lays_down(statement, subject):
                continue
            if has_cues(setting.cues, context) or (protocols and protocols.intersection(PROTOCOL.findall(context))):
                found += self._in_statement(setting, statement, edition, subject)
        kept: dict[tuple[object, ...], _Reading] = {}
        for reading in sorted(found, key=lambda r: (-r.weight, not has_cues(setting.cues, r.statement.context))):
            value = reading.value
            first = kept.setdefault((value.scopes, value.excepted, value.start, value.until), reading)
            self.understood.add(reading.statement)
            if not edition.until:
                self._disagree(setting, first.value, value)
        return list(kept.values())

    def _in_statement(
        self, setting: Setting, statement: Statement, edition: Edition, subject: str
    ) -> Iterator[_Reading]:
        quote = f"{statement.lead} {statement.text}" if statement.lead and not statement.cells else statement.text
        if setting.unit == "passage":
            found = [Said(statement.citation)]
        elif setting.unit == "emphasis":
            found = [Said(words, words) for words in statement.emphasised]
        else:
            text = statement.labelled if edition.memo else statement.text
            sentences = SENTENCE_END.split(text) if setting.unit != "quote" else [text]
            found = [said for part in sentences for said in read_sentence(setting, part, self.units, subject)]
        for said in found:
            start, until = self._dates(statement, edition) if edition.memo else ("", edition.until)
            until = min(filter(None, (said.until, until)), default="")
            value = Value(setting.name, said.value, statement.citation, quote, start=said.start or start, until=until)
            for scoped in self._scoped(value, said, statement, edition):
                yield _Reading(scoped, self._weight(said, statement, edition), edition, statement)

    def _dates(self, statement: Statement, edition: Edition) -> tuple[str, str]:
        """The dates that a memo gives apart from its values: above a list, or in a sentence of their own."""
        if edition.path in self.notices:
            return "", ""
        document = edition.document
        start, until = document.effective, next_day(document.expires) if document.expires else ""
        for text in (statement.lead, *(other.text for other in document.statements)):
            mentions = mentions_in(text, self.units)
            if all(mention.unit in ("date", "") for mention in mentions):
                first, last = dates_between(text, mentions, 0, len(text))
                if text == statement.lead and (first or last):
                    return first or start, last or until
                if english("applies").search(text):
                    start, until = start or first, until or last
        return start, until

    def _weight(self, said: Said, statement: Statement, edition: Edition) -> int:
        """A sentence that mentions a value in passing yields to the one that lays it down."""
        dated = bool(said.start or said.until)
        aside = said.in_brackets and not dated
        if statement.protocol and not aside:
            return _PROTOCOL
        if not said.words:
            return _STATED
        if edition.path in self.notices or aside:
            return _PASSING
        bold = any(said.words in part or part in said.words for part in statement.emphasised)
        refers = PROTOCOL.search(statement.text) and not (edition.memo or dated or statement.cells)
        return _EMPHASISED if bold else _PASSING if refers else _STATED

    def _scoped(self, value: Value, said: Said, statement: Statement, edition: Edition) -> list[Value]:
        """Names of one field are alternatives, and names of different fields must all hold."""
        if edition.shelf.scope:
            return [replace(value, scope=(edition.shelf.scope, edition.subject))]
        named: dict[str, list[Scope]] = {}
        excepted: list[Scope] = []
        nearest_first = said.own_words, statement.text, statement.context, edition.document.about
        for text in nearest_first:
            excepted += [scope for part in english("excepting").findall(text) for scope in self.names.find(part)]
            scopes = [scope for scope in self.names.find(english("excepting").sub(" ", text)) if scope not in excepted]
            for field, _ in scopes:
                named.setdefault(field, [scope for scope in scopes if scope[0] == field])
        cases = product(*named.values())
        excepted = [scope for scope in dict.fromkeys(excepted) if scope not in named.get(scope[0], ())]
        return [
            replace(value, scope=case[0] if case else EVERYWHERE, also=case[1:], excepted=tuple(excepted))
            for case in cases
        ]

    def _inherited(self, setting: Setting, readings: list[_Reading]) -> list[_Reading]:
        """Values that a manual takes from another by saying so."""
        inherited = []
        standing = [reading for reading in readings if not reading.edition.memo]
        for edition in self.editions:
            scope = edition.shelf.scope, edition.subject
            if not edition.shelf.scope or edition.until or any(r.value.scope == scope for r in standing):
                continue
            statements = edition.document.statements
            # A manual that speaks of the matter in words that cannot be read has not left it to another.
            own = [statement for statement in statements if has_cues(setting.cues, statement.context)]
            for statement in own or [s for s in statements if english("defers_in_general").search(s.text)]:
                named = self.names.find(statement.text) if english("defers").search(statement.text) else []
                if models := [reading for reading in standing if reading.value.scope in named]:
                    inherited += [replace(r, value=replace(r.value, scope=scope)) for r in models]
                    self.understood.add(statement)
                    break
        return inherited


def _lays_down(statement: Statement, subject: str) -> bool:
    """Whether a memo's passage sets a value, where it might only mention one: "the drill will last 3 hours"."""
    said = f"{statement.lead} {statement.text}"
    return any(
        english(name).search(text)
        for name, text in (("obliges", said), ("sets", said), ("names_limit", f"{subject} {said}"))
    )
