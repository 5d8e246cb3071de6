"""Marking the stretches of a message that mean something, in every sense that they can have."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from edge_copilot.agent.crowds import CROWD
from edge_copilot.agent.dates import PeriodReader
from edge_copilot.agent.dropping import (
    codes_kept_whole,
    dates_first,
    may_narrow,
    names_kept_whole,
    only_describes,
    plainest_first,
    with_filler_last,
)
from edge_copilot.agent.kindred import is_generic, is_listed
from edge_copilot.agent.lexicon import Lexicon
from edge_copilot.agent.lookups import Lookups
from edge_copilot.agent.owners import with_owned_values
from edge_copilot.agent.placing import in_place
from edge_copilot.agent.senses import HINTS, SPAN_COST, Sense, Span
from edge_copilot.agent.spelling import corrections, is_word, nearest
from edge_copilot.agent.tokens import ENGLISH, Token, tokenise
from edge_copilot.agent.values import spelt_out
from edge_copilot.documents.quantities import MONTHS, NUMBER_WORDS
from edge_copilot.query import plan as p
from edge_copilot.query.session import Session
from edge_copilot.store.database import quoted
from edge_copilot.words import stem

_CODE = re.compile(r"(?<![\w-])[A-Za-z]+(?:-[A-Za-z0-9]+)+")
_NUMBERS = ENGLISH["numbers"]
_ORDINAL = ENGLISH["dates"]["suffixes"].split()
_CALENDAR = {
    *MONTHS,
    "quarter",
    "yesterday",
    "today",
    "since",
    "before",
    "after",
    "between",
    "until",
    "half",
    "past",
    *ENGLISH["dates"]["ordinals"],
}
UNKNOWN, MISSPELT = 3.0, 0.1
# No phrase is longer than this many tokens.
_NEAR = 16
# Each takes about 10 ms. In a message with more unknown words, the earlier ones stay unknown.
_MOST_RESPELT = 100


@dataclass(frozen=True)
class Linked:
    """`spans` overlap: every way to cover the tokens with them is one way to read the text."""

    text: str
    tokens: list[Token]
    spans: list[Span]
    hints: list[Span]

    def said(self, span: Span) -> str:
        return self.text[self.tokens[span.start].start : self.tokens[span.end - 1].end]

    def likeliest(self) -> list[Span]:
        return list(self._likeliest)

    @cached_property
    def _likeliest(self) -> list[Span]:
        return self.paths(1)[0][1]

    def paths(self, most: int) -> list[tuple[float, list[Span]]]:
        """The cheapest ways to cover the tokens, with their costs. Fewer, longer spans cost less."""
        reaching: list[list[tuple[float, tuple[int, ...]]]] = [[(0, ())], *([] for _ in self.tokens)]
        starting: list[list[int]] = [[] for _ in self.tokens]
        for index, span in enumerate(self.spans):
            starting[span.start].append(index)
        for position, indexes in enumerate(starting):
            cheapest = sorted(reaching[position])[:most]
            for index in indexes:
                span = self.spans[index]
                step = SPAN_COST + span.sense.cost
                reaching[span.end] += [(round(cost + step, 6), (*path, index)) for cost, path in cheapest]
        return [(cost, [self.spans[index] for index in path]) for cost, path in sorted(reaching[-1])[:most]]


class Linker:
    """Good for as long as its session is."""

    def __init__(self, session: Session) -> None:
        self.session, self.pack = session, session.pack
        self.lexicon = Lexicon(session)

    def link(self, text: str, today: date, known: Mapping[str, Sense] | None = None) -> Linked:
        """`known` gives the sense of words that stand for earlier results."""
        tokens = tokenise(text)
        self.lexicon.look_among_crowds(tokens)
        spans = self._spans(text, tokens, today, range(len(tokens)))
        for said, sense in (known or {}).items():
            for match in re.finditer(rf"{re.escape(said)}\b", text):
                spans = _claimed(tokens, spans, match, sense)
        meant = [
            span
            for span in spans
            if not span.sense.inflected
            or (span.sense.kind not in HINTS and tokens[span.end - 1].word.endswith(("s", "ed", "ing")))
        ]
        covered = {index for span in meant for index in range(span.start, span.end)}
        strange = [index for index, token in enumerate(tokens) if index not in covered and token.kind == "word"]
        for index in strange[-_MOST_RESPELT:]:
            respelt = self._respelt(text, tokens, index, today)
            spans = [s for s in spans if not (respelt and s.sense.inflected and s.start <= index < s.end)] + respelt
        spans = with_owned_values(self._in_their_own_form(spans), text, tokens, self.pack)
        hints = [span for span in dict.fromkeys(spans) if span.sense.kind in HINTS]
        spans = [span for span in dict.fromkeys(spans) if span.sense.kind not in HINTS]
        spans = [_whole_words_first(tokens, span) for span in [*spans, *self._described(tokens, spans)]]
        unknown = set(range(len(tokens))).difference(*(range(span.start, span.end) for span in spans))
        spans += spelt_out(tokens, unknown, self.lexicon.codes)
        spans = [span for span in spans if not may_narrow(span, spans, tokens, text, self.pack)]
        spans = [span for span in spans if not only_describes(span, unknown, tokens, text)]
        spans = codes_kept_whole(self._widened(text, tokens, spans) if self.pack.inferred else spans, tokens)
        single = {span.start for span in spans if span.end == span.start + 1}
        spans += [Span(i, i + 1, Sense("unknown", cost=UNKNOWN)) for i in range(len(tokens)) if i not in single]
        return Linked(text, tokens, with_filler_last(spans, self.pack.inferred), hints)

    def _widened(self, text: str, tokens: list[Token], spans: list[Span]) -> list[Span]:
        """With the senses that someone writing the pack would have added, and without those they would have seen to."""
        spans = in_place(spans, tokens, text)
        lookups = Lookups(self.session, text, tokens, spans)
        loosely = [_whole_words_first(tokens, span) for span in self.lexicon.loose.of_several(tokens, spans)]
        spans = [*spans, *lookups.records(), *lookups.house_numbers(), *loosely]
        spans = plainest_first([*spans, *self._dating_verbs(tokens, spans)], self.pack)
        return dates_first(names_kept_whole(spans, tokens, text), self.pack)

    def _in_their_own_form(self, spans: list[Span]) -> list[Span]:
        """A word that means one thing as written isn't another's stem: "corrective" is not "corrected"."""
        written: dict[tuple[int, int], set[str]] = defaultdict(set)
        for span in spans:
            if not span.sense.inflected and span.sense.kind not in HINTS:
                written[span.start, span.end].add(self._family(span.sense))
        return [
            span
            for span in spans
            if not (span.sense.inflected and (others := written[span.start, span.end]))
            or self._family(span.sense) in others
            or (span.sense.kind in HINTS and (others == {"filler"} or span.sense.kind != "cue"))
        ]

    def _dating_verbs(self, tokens: list[Token], spans: list[Span]) -> Iterator[Span]:
        """In general "opened" and "issued" narrow nothing, but a column may hold the day on which it was done."""
        if any(span.sense.kind in ("period", "when", "bucket", "every") for span in spans):
            said = [s.start for s in spans if s.sense.kind in ("filler", "filter") and s.end == s.start + 1]
            verbs = {index for index in said if tokens[index].word.endswith("ed")}
            for span in (
                span for index in sorted(verbs) for span in self.lexicon.loose.of_word(tokens, index, ("field",))
            ):
                if self.pack.field(span.sense.topic, span.sense.field).type in ("date", "time"):
                    yield from [span] if span.sense.field != "at" else []

    def _family(self, sense: Sense) -> str:
        return self.pack.lineage(sense.topic)[-1] if sense.topic else sense.kind

    def _spans(self, text: str, tokens: list[Token], today: date, starts: range) -> list[Span]:
        spans = [Span(i, end, sense) for i in starts for end, sense in self.lexicon.at(tokens, i)]
        spans += [*PeriodReader(tokens, today).spans(starts), *self._quantities(tokens, starts)]
        spans += self._written_apart(tokens, starts) if self.pack.inferred else []
        # "B200s": a plural's ending is part of the name.
        spans += [
            replace(span, end=span.end + 1)
            for span in spans
            if span.end < len(tokens) and tokens[span.end].word == "s" and tokens[span.end].attached
        ]
        return self._with_codes(text, tokens, [*spans, *self._our_own(tokens, spans)], starts)

    def _written_apart(self, tokens: list[Token], starts: range) -> Iterator[Span]:
        """The "hot spots" of a question are the "hotspots" of a file."""
        for start, (first, second) in zip(starts, itertools.pairwise(tokens[starts.start :]), strict=False):
            if first.kind == second.kind == "word" and min(len(first.word), len(second.word)) > 2:
                whole = replace(first, word=first.word + second.word, key=stem(first.word + second.word))
                yield from (Span(start, start + 2, sense) for _, sense in self.lexicon.at([whole], 0) if sense.topic)

    def _our_own(self, tokens: list[Token], spans: list[Span]) -> Iterator[Span]:
        """The speaker belongs to "our team", where "our sites" are everyone's."""
        for span in spans:
            group = span.sense.kind == "topic" and span.sense.topic not in (self.pack.assets.topic, self.pack.people)
            one = not tokens[span.end - 1].word.endswith("s")
            if group and one and span.start and tokens[span.start - 1].word == ENGLISH["ours"]:
                yield from [Span(span.start - 1, span.start, Sense("my"))] * self.pack.topics[span.sense.topic].entity

    def _respelt(self, text: str, tokens: list[Token], index: int, today: date) -> list[Span]:
        """Spans through an unknown word, taken for the known ones nearest to it. The tokens keep the first."""
        token = tokens[index]
        # A real word is taken for a slip only where that completes a longer phrase: "staked bar".
        real = token.word in self.written or token.word in self.lexicon.words or is_word(token.word)
        initials = text[token.start : token.end].isupper() and not text.isupper()
        real = real or (self.pack.inferred and (initials or is_listed(token.word)))
        forms = {word for word in corrections(token.word) if self.lexicon.begins(stem(word))}
        found: list[Span] = []
        # Reading the whole message again for each slip would take a minute for a long one.
        starts = range(max(0, index - _NEAR), min(index + _NEAR, len(tokens)))
        for apart, word in reversed(nearest(token.word, self.lexicon.words | _CALENDAR | NUMBER_WORDS.keys() | forms)):
            mended = [*tokens[:index], replace(token, word=word, key=stem(word)), *tokens[index + 1 :]]
            found += [
                replace(span, sense=replace(span.sense, cost=span.sense.cost + MISSPELT + apart), spelt=word)
                for span in self._spans(text, mended, today, starts)
                if span.start <= index < span.end
                and (
                    not real
                    or (span.end > span.start + 1 and span.sense.kind in ("entity", "visual", "field", "filter"))
                )
            ]
            tokens[index] = mended[index] if any(span.spelt == word for span in found) else tokens[index]
        return found

    @cached_property
    def written(self) -> frozenset[str]:
        """The words of the binding documents. One that they use is no misspelling."""
        editions = self.session.book.editions
        return frozenset(
            re.findall(r"[^\W\d_]+", " ".join(s.text for e in editions for s in e.document.statements).lower())
        )

    def _quantities(self, tokens: list[Token], starts: range) -> Iterator[Span]:
        words = [*(token.word for token in tokens), "", "", ""]
        for start in starts:
            if words[start] in _NUMBERS["counts"]:
                yield Span(start, start + 1, Sense("quantity", number=_NUMBERS["counts"][words[start]], unit="×"))
            compared = start and words[start - 1] in _NUMBERS["before_one"].split()
            if compared and words[start] in ("a", "an") and (one := self._units.get((words[start + 1],))):
                yield Span(start, start + 2, Sense("quantity", number=1, unit=one))
            unit = _NUMBERS["currencies"].get(words[start], "")
            index = start + bool(unit)
            number = tokens[index].number if index < len(tokens) else None
            # A number written with leading zeros is an id.
            if re.match(r"0\d", words[index]) or (number := NUMBER_WORDS.get(words[index], number)) is None:
                continue
            if words[index].isalpha() and number >= 20 and 0 < NUMBER_WORDS.get(words[index + 1], 0) < 10:
                index, number = index + 1, number + NUMBER_WORDS[words[index + 1]]
            if words[index + 1] in _NUMBERS["multipliers"]:
                index, number = index + 1, round(number * _NUMBERS["multipliers"][words[index + 1]], 6)
            plain = Sense("quantity", number=int(number) if number == int(number) else number, unit=unit)
            # "$ 2026" is more likely a unit and a year.
            parted = (words[index + 1],) in self._units or (unit and tokens[start + 1].gap)
            cost = 0.8 if parted else 0 if unit else 0.3 if words[index] == "one" else 0.15
            yield Span(start, index + 1, replace(plain, cost=cost))
            if self.pack.inferred and words[index + 1] in _ORDINAL and tokens[index + 1].attached:
                yield Span(start, index + 2, replace(plain, cost=cost))
            for length in (1, 2, 3):
                said = words[index + 1 : index + 1 + length]
                named = self._units.get(tuple(said)) or _NUMBERS["currencies"].get(" ".join(said))
                if named and index + length < len(tokens):
                    yield Span(start, index + 1 + length, replace(plain, unit=named))

    @cached_property
    def _units(self) -> dict[tuple[str, ...], str]:
        return {tuple(token.word for token in tokenise(said)): unit for said, unit in self.lexicon.units.items()}

    def _with_codes(self, text: str, tokens: list[Token], spans: list[Span], starts: range) -> list[Span]:
        """An id is read whole. One that doesn't exist is absent, never taken for a neighbour or for its parts."""
        for match in _CODE.finditer(text):
            if match.end() <= tokens[starts[0]].start or tokens[starts[-1]].end <= match.start():
                continue
            start, end = _tokens_of(tokens, match)
            named = any(s.start <= start and end <= s.end and s.sense.kind != "filler" for s in spans)
            sense = self._record(match[0]) if any(letter.isdigit() for letter in match[0]) else None
            if sense and (sense.kind == "record" or not named):
                spans = _claimed(tokens, spans, match, sense)
        named_at = {span.start for span in spans if span.end > span.start + 1 and span.sense.kind != "filler"}
        for index, (token, number) in zip(starts, itertools.pairwise(tokens[starts.start :]), strict=False):
            topic, field = self._prefixes.get(token.word, ("", ""))
            inside = (s.sense.kind == "entity" and s.start < index and index + 1 < s.end for s in spans)
            if topic and number.word.isdecimal() and index not in named_at and not any(inside):
                # "sites 2026" may name no id at all, where "site 942" and "B900" surely do.
                unsure = any(span.start == index + 1 and span.sense.kind == "period" for span in spans)
                if not unsure or number.attached:
                    spans.append(Span(index, index + 2, Sense("absent", topic, field)))
        return spans

    @cached_property
    def _prefixes(self) -> dict[str, tuple[str, str]]:
        """The words that come before the number in an entity's id or in a numbered kind of asset."""
        found = {}
        for name, known in self.session.names.items():
            for said in itertools.chain(*itertools.islice(known.items(), CROWD)):
                if len(tokens := tokenise(said)) > 1 and tokens[-1].kind == "number":
                    found[tokens[-2].word] = (name, "")
        assets = self.pack.assets
        for field in (field for field in assets.carried.values() if field.type == "category"):
            for (value,) in self.session.fetch(f"SELECT DISTINCT {quoted(field.name)} FROM {quoted(assets.topic)}"):
                if len(tokens := tokenise(str(value))) == 2 and tokens[1].kind == "number":
                    found[tokens[0].word] = (assets.topic, field.name)
        return found

    @cached_property
    def _record_prefixes(self) -> dict[str, str]:
        """The letters that begin the ids of each topic's records."""
        found: dict[str, str] = {}
        for topic in self.pack.topics.values():
            if not topic.extends:
                for (key,) in self.session.fetch(f"SELECT id FROM {quoted(topic.name)} LIMIT 50"):
                    found.setdefault(str(key).partition("-")[0].upper(), topic.name)
        return found

    def _record(self, code: str) -> Sense | None:
        usual = self._record_prefixes.get(code.partition("-")[0].upper(), "")
        for topic in self.pack.topics.values():
            if not topic.extends and not topic.entity and (topic.name == usual or not usual):
                sql = f"SELECT id FROM {quoted(topic.name)} WHERE id IN (:code, upper(:code))"
                for (key,) in self.session.fetch(sql, {"code": code}):
                    return Sense("record", topic.name, ids=(key,))
        return Sense("absent", usual) if usual else None

    def _described(self, tokens: list[Token], spans: list[Span]) -> Iterator[Span]:
        """Words that are found together in a short text describing records, such as a fault."""
        known = {index for span in spans for index in range(span.start, span.end)}
        plain = {span.start for span in spans if span.sense.kind == "join" or tokens[span.start].kind != "word"}
        plain |= {index for index, token in enumerate(tokens) if token.word in ENGLISH["articles"].split()}
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + 5, len(tokens)) + 1):
                if end - 1 in plain:
                    break
                said, new = tokens[start:end], not known.issuperset(range(start, end))
                if self.pack.inferred and len(said) == 1 and is_generic(said[0].word):
                    continue
                for (topic, field), having in self.lexicon.descriptions.items() if new or len(said) > 1 else ():
                    if set.intersection(*(having.get(token.key, set()) for token in said)):
                        words = " ".join(token.word for token in said)
                        rank = [name for owner, name in self.lexicon.descriptions if owner == topic].index(field)
                        cost = (0.5 if new else min(0.2 + SPAN_COST * len(said), 1.0)) + 0.2 * rank
                        if rank and len(said) == 1:
                            continue
                        yield Span(
                            start, end, Sense("filter", topic, field, "noun", (), p.Matches(field, words), cost=cost)
                        )


def _tokens_of(tokens: list[Token], match: re.Match[str]) -> tuple[int, int]:
    inside = [index for index, token in enumerate(tokens) if token.start < match.end() and match.start() < token.end]
    return inside[0], inside[-1] + 1


def _claimed(tokens: list[Token], spans: list[Span], match: re.Match[str], sense: Sense) -> list[Span]:
    """The spans, with the matched text in this one sense alone."""
    start, end = _tokens_of(tokens, match)
    return [span for span in spans if span.end <= start or end <= span.start] + [Span(start, end, sense)]


def _whole_words_first(tokens: list[Token], span: Span) -> Span:
    """The halves of "back-ordered" are not the words "back" and "ordered"."""
    edges = [index for index in (span.start, span.end) if 0 < index < len(tokens)]
    cut = any(tokens[index].gap == "-" and tokens[index].kind == tokens[index - 1].kind == "word" for index in edges)
    return replace(span, sense=replace(span.sense, cost=span.sense.cost + 0.3)) if cut else span
