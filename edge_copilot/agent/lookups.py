"""Numbers, codes and names that are too many to know in advance, looked up in an inferred pack's records."""

import json
import re
from collections.abc import Iterator
from itertools import groupby

from edge_copilot.agent.lexicon import own_fields
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.spelling import is_word
from edge_copilot.agent.tokens import ENGLISH, Token, keys, phrases
from edge_copilot.query import plan as p
from edge_copilot.query.session import Session
from edge_copilot.store.database import quoted

# A shorter number is taken for a code only after the name of its field or its records.
LONG_CODE, MOST_WORDS = 5, 5
LOOKED_UP = 0.3
_APART = re.compile(r"[\s,;]")
_HOUSE_NUMBERS = phrases(ENGLISH["house_numbers"])
_NUMBERING = ENGLISH["numbering"].split()


def _chunks(text: str, tokens: list[Token]) -> list[tuple[int, int]]:
    """The tokens of each stretch between spaces."""
    found: list[tuple[int, int]] = []
    for index, token in enumerate(tokens):
        if token.kind == "mark":
            continue
        if found and not _APART.search(text, tokens[found[-1][1] - 1].end, token.start):
            found[-1] = found[-1][0], index + 1
        else:
            found.append((index, index + 1))
    return found


class Lookups:
    def __init__(self, session: Session, text: str, tokens: list[Token], spans: list[Span]) -> None:
        self.session, self.pack, self.text, self.tokens, self.spans = session, session.pack, text, tokens, spans

    def _said(self, start: int, end: int) -> str:
        said = self.text[self.tokens[start].start : self.tokens[end - 1].end]
        return said + ")" * (said.count("(") > said.count(")"))

    def _named_before(self, start: int) -> list[Sense]:
        """The senses of the words that introduce a code: "invoice no. 12"."""
        ends = {start}
        while start and self.tokens[start - 1].word in _NUMBERING:
            ends.add(start := start - 1)
        return [span.sense for span in self.spans if span.end in ends]

    def _has_digits(self, start: int, end: int) -> bool:
        return any(letter.isdigit() for letter in self._said(start, end))

    def records(self) -> Iterator[Span]:
        """The ids of records. Those of things are in the lexicon."""
        topics = [name for name, topic in self.pack.topics.items() if not topic.entity]
        for start, end in _chunks(self.text, self.tokens):
            code, before = self._said(start, end), self._named_before(start)
            compared = any(sense.kind in ("compare", "between", "versus", "unit") for sense in before)
            dated = any((s.start, s.sense.kind) == (start, "period") for s in self.spans)
            for name in topics if self._has_digits(start, end) and not (compared or dated) else ():
                named = any((sense.kind, sense.topic, sense.role) == ("topic", name, "") for sense in before)
                sql = f"SELECT id FROM {quoted(name)} WHERE id IN (:code, upper(:code))"
                for (key,) in self.session.fetch(sql, {"code": code}) if named or len(code) >= LONG_CODE else ():
                    yield Span(start, end, Sense("record", name, ids=(key,), cost=LOOKED_UP * (not named)))

    def house_numbers(self) -> Iterator[Span]:
        """The number before a street's name, where it has a column of its own."""
        for street in self.spans:
            sense, index = street.sense, street.start - 1
            if sense.kind != "filter" or not sense.field or index < 0 or not self.tokens[index].word.isdecimal():
                continue
            fields = self.pack.topics[sense.topic].fields
            if set(fields[sense.field].title.lower().split()).isdisjoint(ENGLISH["streets"].split()):
                continue
            for field in fields.values():
                if field.name not in (sense.field, "id") and field.title.lower() in _HOUSE_NUMBERS:
                    number = self.tokens[index]
                    condition = p.Compare(field.name, "=", int(number.word) if field.type == "number" else number.word)
                    yield Span(index, index + 1, Sense("filter", sense.topic, field.name, condition=condition))

    def values(self, path: list[Span]) -> Iterator[Span]:
        """Unknown words and numbers that are the whole of some text."""
        odd = {i for span in path if span.sense.kind in ("unknown", "quantity") for i in range(span.start, span.end)}
        chunks = _chunks(self.text, self.tokens)
        wanted = {
            self._said(start, end).lower(): (start, end)
            for first, (start, _) in enumerate(chunks)
            for _, end in chunks[first : first + MOST_WORDS]
            if not odd.isdisjoint(range(start, end))
        }
        fields = [(topic, field) for topic in self.pack.topics.values() for field in own_fields(self.pack, topic)]
        for topic, field in fields if wanted else ():
            if field.type not in ("text", "category") or field.link or field.long or field.name == "name":
                continue
            column = quoted(field.name)
            sql = f"""SELECT DISTINCT {column} FROM {quoted(topic.name)}
                WHERE {column} COLLATE NOCASE IN (SELECT value FROM json_each(:said))"""
            for (value,) in self.session.fetch(sql, {"said": json.dumps(list(wanted))}):
                start, end = wanted[str(value).lower()]
                named = any((s.kind, s.field) == ("field", field.name) for s in self._named_before(start))
                # The noun of "bay 02" may be that of the rows, and the rest of "bay id" unsaid.
                named = named or (start > 0 and self.tokens[start - 1].key == keys(field.title)[0])
                if named or len(str(value)) >= LONG_CODE:
                    condition, cost = p.Compare(field.name, "=", str(value)), LOOKED_UP * (not named)
                    yield Span(start, end, Sense("filter", topic.name, field.name, condition=condition, cost=cost))

    def names(self, path: list[Span]) -> Iterator[Span]:
        """Some words of one thing's name, typed as a name is."""
        unknown = {span.start for span in path if span.sense.kind == "unknown"}

        def proper(index: int) -> bool:
            token = self.tokens[index]
            capital = index > 0 and self.text[token.start].isupper() and not self.text.isupper()
            return token.kind == "word" and (capital or (index in unknown and not is_word(token.word)))

        for named, run in groupby(range(len(self.tokens)), proper):
            places = list(run)
            if not named or unknown.isdisjoint(places):
                continue
            words = [re.compile(rf"\b{re.escape(self.tokens[index].word)}\b", re.IGNORECASE) for index in places]
            for topic, known in self.session.names.items():
                found = {key: name for key, name in known.items() if all(word.search(name) for word in words)}
                if len(set(found.values())) == 1:
                    sense = Sense("entity", topic, ids=tuple(found), cost=LOOKED_UP)
                    yield Span(places[0], places[-1] + 1, sense, guess=next(iter(found.values())))
