"""The part that an unknown word plays, where its place in the question leaves little doubt.

Nobody wrote words for an inferred pack, so many questions hold some that it lacks. The answer states each guess.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from edge_copilot.agent.kindred import KINDRED, base, is_generic, is_visit_word, listed, says_present
from edge_copilot.agent.lexicon import Lexicon
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.lookups import Lookups
from edge_copilot.agent.matching import findable
from edge_copilot.agent.placing import in_place
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.spelling import is_word
from edge_copilot.agent.tokens import ENGLISH, Token, keys
from edge_copilot.query.periods import Period
from edge_copilot.query.plan import During, Matches
from edge_copilot.words import root, stem, stems

# What it costs to take a word for one of a list, and to go by its place alone.
LISTED, PLACED = 0.3, 0.9
_NAMING = ("topic", "field", "filter", "entity", "record", "set")
_TOWARDS, _PLACING, _PARTICLES = (KINDRED["verbs"][name].split() for name in ("towards", "placing", "particles"))
_NOTHING = Sense("")
_BRACKETS, _LONGEST_GLOSS = re.compile(r"\([^()]+\)"), 3


def with_guesses(linked: Linked, lexicon: Lexicon) -> Linked:
    guesses = list(_Guesser(linked, lexicon).spans()) if lexicon.pack.inferred else []
    topics = [span for span in guesses if span.sense.kind == "topic"]
    placed = in_place([*linked.spans, *topics], linked.tokens, linked.text) if topics else []
    guesses = [span for span in guesses if span not in topics or span in placed]
    return replace(linked, spans=[*linked.spans, *guesses]) if guesses else linked


def is_stray(span: Span) -> bool:
    """Whether words are known only from being found in some record's text."""
    return isinstance(span.sense.condition, Matches)


def _is_verb(word: str) -> bool:
    base = stem(word)
    forms = (base, base + base[-1], base.removesuffix("e"), base[:-1] + "y", word.removesuffix("s").removesuffix("e"))
    return word.endswith("ed") or any(is_word(form + "ing") for form in forms)


class _Guesser:
    def __init__(self, linked: Linked, lexicon: Lexicon) -> None:
        self.linked, self.tokens, self.lexicon, self.pack = linked, linked.tokens, lexicon, lexicon.pack
        self.path = linked.likeliest()

    def spans(self) -> Iterator[Span]:
        lookups = Lookups(self.lexicon.session, self.linked.text, self.tokens, self.linked.spans)
        yield from (*lookups.values(self.path), *lookups.names(self.path), *self._overdue())
        # What a text is said to mention is taken as it stands.
        quoted = {
            i for h in self.linked.hints if h.sense.kind == "mention" for i in range(h.end, h.end + _LONGEST_GLOSS)
        }
        for place, span in enumerate(self.path):
            token = self.tokens[span.end - 1]
            if token.kind != "word" or span.start in quoted:
                continue
            if span.sense.kind == "unknown":
                meant = [
                    *self._kindred(place),
                    *self._records(span),
                    *self._things(place),
                    *self._written_down(place),
                ]
                yield from meant
                if cost := self._idle(place, token, bool(meant)):
                    yield Span(span.start, span.end, Sense("filler", cost=cost), guess="")
            elif span.sense.kind == "filler" and span.end == span.start + 1:
                yield from self._records(span)
            elif is_stray(span) and token.word.endswith("s") and token.key in listed("nouns", "any_premises"):
                yield from self._things(place)

    def _kindred(self, place: int) -> list[Span]:
        """Before a noun, a word says which records are meant, which a field's name alone would not."""
        found, after = self.lexicon.loose.of_word(self.tokens, self.path[place].start), self._sense(place + 1)
        describes = after.kind == "topic" and not after.role and self._sense(place - 1).kind != "which"
        describes = describes and self._sense(place - 1).kind not in ("filter", "unknown")
        records = any(self._records(self.path[place]))
        if self.tokens[self.path[place].start].key in listed("verbs", "tying") and self._ties(place):
            found = [span for span in found if span.sense.kind != "filter"]
        return [span for span in found if not ((describes or records) and span.sense.kind == "field")]

    def _idle(self, place: int, token: Token, means_more: bool) -> float:
        """What it costs to pass over a word, or 0 if it can't be."""
        before, after = self._sense(place - 1), self._sense(place + 1)
        previous = self.tokens[self.path[place].start - 1].word if place else ""
        if self._is_glossed(place) or self._is_from_the_title(place):
            return LISTED
        tying = token.key in listed("verbs", "tying") and self._ties(place)
        if (tying or token.key in listed("verbs", "empty")) and self._follows_subject(place):
            return PLACED if means_more else LISTED
        if says_present(token.word) and self._has_object(place):
            return PLACED
        if token.key in listed("nouns", "holdings") and self._is_whole_phrase(place):
            return LISTED
        if token.word in _PARTICLES and any(s.sense.kind in ("filler", "unknown") for s in self.path[:place]):
            return LISTED * (previous not in ENGLISH["being"].split() and before.kind == "unknown")
        if token.key in listed("nouns", "aspects") and self._is_beside_field(place):
            return PLACED if means_more else LISTED
        tallied = (s for s in self.path[place:] if self._is_number(s.sense) and self.linked.said(s).endswith("ed"))
        if token.key in listed("nouns", "people") and any(tallied):
            return PLACED
        if before.kind == "quantity" and not before.unit and self._is_unit(place):
            return PLACED
        # In "have expired permits", it says which permits.
        describes = before.role in ("verb", "with") and token.word.endswith("ed") and after.kind == "field"
        if describes and self.tokens[self.path[place + 1].end - 1].word.endswith("s"):
            return 0
        ties = not means_more and token.key not in listed("verbs", "loaded") and after.kind != "unknown"
        return PLACED * (ties and _is_verb(token.word) and self._follows_subject(place) and self._has_object(place))

    def _sense(self, place: int) -> Sense:
        return self.path[place].sense if 0 <= place < len(self.path) else _NOTHING

    def _word(self, place: int) -> str:
        return self.tokens[self.path[place].start].word if 0 <= place < len(self.path) else ""

    def _is_number(self, sense: Sense) -> bool:
        return self._type(sense) == "number"

    def _type(self, sense: Sense) -> str:
        return self.pack.field(sense.topic, sense.field).type if sense.kind == "field" else ""

    def _follows_subject(self, place: int) -> bool:
        """Whether a word stands where a verb would, and not at the head of a noun's phrase."""
        before = self._sense(place - 1)
        # In "what did we spend", the verb is all that says what is wanted.
        unnamed = self._sense(0).kind in ("which", "much") and self._sense(1).role == "verb"
        if unnamed and not any(span.sense.kind == "field" for span in self.path):
            return False
        if self._word(place - 1) in ENGLISH["articles"].split() or before.role in ("a", "with", "of"):
            return False
        if before.role == "at":
            return self._word(place - 1) == "to"
        return before.kind in (*_NAMING, "filler", "join", "not", "who", "period", "now", "ever", "unknown", "newest")

    def _ties(self, place: int) -> bool:
        """Whether a verb has an object: after it, or put first as in "how many kilns does Acme own"."""
        words = [token.word for token in self.tokens[: self.path[place].start]]
        later = any(span.sense.kind in (*_NAMING, "quantity") for span in self.path[place + 1 :])
        named = self._sense(place + 2).kind in ("filter", "entity", "period", "filler")
        placed = self._word(place + 1) in _PLACING and named
        return (later and not placed) or not set(words).isdisjoint(KINDRED["verbs"]["inverting"].split())

    def _is_from_the_title(self, place: int) -> bool:
        """Before the noun for the rows or their score, a word of their file's name is true of them all."""
        nouns = (self._sense(index) for index in range(place + 1, place + 3))
        noun = next((sense for sense in nouns if sense.kind != "unknown"), _NOTHING)
        titles = [self.pack.title, *(name for source in self.pack.sources.values() for name in source.files)]
        graded = noun.kind == "field" and stem(self._word(place + 1)) in keys(ENGLISH["gradings"])
        named = stem(self._word(place)) in stems(" ".join(titles))
        return named and ((noun.kind == "topic" and not noun.role) or graded or is_generic(self._word(place + 1)))

    def _is_glossed(self, place: int) -> bool:
        """Whether a value or a field says the same in other words: "urgent (class C)", "class C (urgent)"."""
        for match in _BRACKETS.finditer(self.linked.text):
            inside = [i for i, s in enumerate(self.path) if match.start() < self.tokens[s.start].start < match.end()]
            before = range(max(inside[0] - _LONGEST_GLOSS, 0), inside[0]) if inside else range(0)
            given = [i for i in (*inside, *(before[-2:] if place in inside else ())) if self._sense(i).kind == "filter"]
            if place in before[-1:] and [self._sense(i).kind for i in inside] == ["field"]:
                return True
            if place in (*before, *inside) and any(not is_stray(self.path[i]) for i in given):
                return True
        return False

    def _overdue(self) -> Iterator[Span]:
        """ "Past its review date" is that date being over."""
        for place, span in enumerate(self.path):
            later = next((each for each in self.path[place + 1 :] if each.sense.kind != "filler"), span)
            sense = later.sense
            if self._word(place) in ENGLISH["beyond"].split() and self._type(sense) == "date":
                over = During(sense.field, Period("..<today"))
                yield Span(span.start, later.end, replace(sense, kind="filter", condition=over, opposite=None))

    def _is_whole_phrase(self, place: int) -> bool:
        """As in "in our inventory"."""
        opened = self._sense(place - 1).kind in ("filler", "my") or self._sense(place - 1).role == "at"
        return opened and self._sense(place + 1).kind not in (*_NAMING, "unknown")

    def _is_beside_field(self, place: int) -> bool:
        before, after = self._sense(place - 1), self._sense(place + 1)
        # A "rated capacity" is no rating.
        if (before.kind in ("field", "filter") and not self._word(place - 1).endswith("ed")) or (
            after.kind == "filter" and after.field
        ):
            return True
        return after.role in ("of", "at") and self._sense(place + 2).kind == "field"

    def _is_unit(self, place: int) -> bool:
        """As in "a rating of 5 stars". With no number named, the word is all that says what is counted."""
        before = [self._sense(index) for index in range(place - 2, -1, -1)]
        named = next(
            (s for s in before if s.kind not in ("join", "filler", "compare", "between", "quantity", "versus")),
            _NOTHING,
        )
        return any(map(self._is_number, (named, self._sense(place + 1))))

    def _has_object(self, place: int) -> bool:
        """Whether a value or an amount follows, which then tells what the verb would: "burn wood", "last 3 hours"."""
        for index in range(place + 1, len(self.path)):
            sense, word = self._sense(index), self._word(index)
            if sense.kind == "filter":
                # In "appealed critical citations", it is done to the records.
                noun = self._sense(index + 1).kind == "topic" and not self._sense(index + 1).role
                return not noun and bool(sense.field) and not self._names_someone(sense, place)
            if sense.kind == "quantity" or self._is_number(sense):
                return self._sense(index + 1).kind not in ("topic", "times") and sense.unit != "×"
            small = word in (*_TOWARDS, *_PARTICLES, *ENGLISH["articles"].split())
            if not (small or sense.kind in ("rank", "compare", "between")):
                break
        return False

    def _names_someone(self, value: Sense, place: int) -> bool:
        """What was "sued by Acme" or "flooded from Hull" is not all that is Acme's or Hull's."""
        return self._word(place + 1) in _TOWARDS and not self._is_a_sort(value)

    def _is_a_sort(self, value: Sense) -> bool:
        title = self.pack.field(value.topic, value.field).title if value.field else ""
        return not set(keys(title)).isdisjoint(keys(ENGLISH["sorting"]))

    def _records(self, span: Span) -> Iterator[Span]:
        key, word = self.tokens[span.start].key, self.tokens[span.start].word
        records = [name for name, topic in self.pack.topics.items() if not topic.entity] or list(self.pack.topics)
        filed = records[0] if len(records) == 1 else ""
        for name, topic in self.pack.topics.items():
            visits = is_visit_word(word) and is_visit_word(topic.noun.split()[-1])
            # Where one table is all there is to file, its rows are the reports.
            alone = name == filed and key in listed("nouns", "filed")
            if alone or (not topic.entity and (visits or key in listed("nouns", "rows"))):
                yield Span(
                    span.start, span.end, Sense("topic", name, cost=LISTED + PLACED * (not visits)), guess=topic.nouns
                )

    def _things(self, place: int) -> Iterator[Span]:
        """A noun for the things inspected, where the question has no other and their own noun allows it."""
        span, topic = self.path[place], self.pack.topics.get(self.pack.assets.topic)
        named = any((s.sense.kind, s.sense.topic) == ("topic", self.pack.assets.topic) for s in self.path)
        counted = self._sense(place - 1).kind == "quantity" and self._sense(place - 2).kind == "compare"
        # The noun may follow their own, as in "lift machines".
        before = self._sense(place - 1)
        compound = (before.kind, before.topic) == ("topic", self.pack.assets.topic) and self._word(place - 1)[-1] != "s"
        if topic is None or (named and not compound) or counted:
            return
        key, own = base(self.tokens[span.end - 1].word), keys(topic.noun)[-1]
        machines = listed("nouns", "equipment") | listed("nouns", "any_equipment")
        broad = listed("nouns", "any_equipment" if own in machines else "any_premises")
        broad |= listed("nouns", "any_equipment") if own not in broad | listed("nouns", "premises") else set()
        # A narrower noun may be only some of them, unless nothing told what they are and no record has the word.
        narrower = key in machines | listed("nouns", "premises")
        # Or unless the word before it has said which they are: "diesel pumps".
        told = before.kind == "filter" and before.topic == topic.name and self._is_a_sort(before)
        if key in broad or (narrower and (told or own in listed("nouns", "unnamed")) and not self._is_written(key)):
            yield Span(span.start, span.end, Sense("topic", topic.name, cost=LISTED), guess=topic.nouns)

    def _written_down(self, place: int) -> Iterator[Span]:
        """What something "had", or was "noted", may be a word of its notes."""
        span, word = self.path[place], self._word(place)
        previous = self._word(place - 1)
        had = self._sense(place - 1).role in ("a", "with") or previous in ENGLISH["having"].split()
        had = had or stem(previous) in listed("verbs", "noting")
        if had and self._sense(place + 1).kind not in (*_NAMING, "unknown") and not is_generic(word):
            for topic in self.pack.topics.values():
                if topic.text and findable(self.lexicon.session, topic.name, said := Matches(topic.text, word))[1]:
                    yield Span(
                        span.start, span.end, Sense("filter", topic.name, topic.text, condition=said, cost=PLACED)
                    )

    def _is_written(self, key: str) -> bool:
        names = self.lexicon.session.names.get(self.pack.assets.topic, {}).values()
        letters = root(key)
        return any(base(word) == key for word in self.lexicon.words) or any(letters in name.lower() for name in names)
