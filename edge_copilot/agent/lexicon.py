"""Every phrase that means something: from the English operator words, the pack, and the stored data."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from edge_copilot.agent.crowds import CROWD, Crowd
from edge_copilot.agent.kindred import base, is_countable, listed, says_present
from edge_copilot.agent.loose import LoosePhrases
from edge_copilot.agent.mentions import is_happening
from edge_copilot.agent.names import PARTIAL, Names
from edge_copilot.agent.phrasebook import Phrasebook
from edge_copilot.agent.senses import HINTS, Sense
from edge_copilot.agent.tokens import ENGLISH, Token, keys, phrases, tokenise
from edge_copilot.agent.values import MOST_SORTS, are_codes, are_sorts, common_words, shared_parts
from edge_copilot.documents.outline import PROTOCOL
from edge_copilot.documents.quantities import spellings
from edge_copilot.packs import Field, Pack, Topic
from edge_copilot.query import plan as p
from edge_copilot.query.session import Session
from edge_copilot.query.stored_values import stored_values
from edge_copilot.query.text import parse_conditions
from edge_copilot.store.database import quoted

# What it costs to read a word as filler though it is known.
IGNORED = 0.6
STATES = ENGLISH["states"].split()
_NOTHING = phrases(ENGLISH["nothing"])


def condition_of(text: str) -> p.Condition:
    conditions = parse_conditions(text)
    return conditions[0] if len(conditions) == 1 else p.AllOf(conditions)


def own_fields(pack: Pack, topic: Topic) -> Iterator[Field]:
    """The fields that a topic declares, rather than inherits or carries from its asset."""
    inherited = pack.topics[topic.extends].fields if topic.extends else {}
    for name, field in topic.fields.items():
        carried = name in pack.assets.carried and pack.assets.field in topic.fields
        if name not in inherited and not carried and not field.hidden and name != "id":
            yield field


def _may_share(part: Sense, known: Sense, words: str) -> bool:
    """Whether a part of a heading or a value may be said in words that already mean something."""
    valued = part.kind == "field" and known.kind == "filter" and known.field not in ("", part.field)
    return valued or known.kind in HINTS or (known.kind == "filler" and words in STATES)


class Lexicon(Phrasebook):
    """Good for as long as its session is."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.pack = session, session.pack
        declared = {
            field.unit: () for topic in self.pack.topics.values() for field in topic.fields.values() if field.unit
        }
        self.units = {unit.lower(): unit for unit in declared} | spellings(self.pack.units)
        if "°F" in declared and "°C" not in declared:
            self.units |= dict.fromkeys(ENGLISH["bare_degrees"].split(), "°F")
        # For each short text that describes records, the values that have each stem.
        self.descriptions: dict[tuple[str, str], dict[str, set[str]]] = {}
        self._named_values: list[tuple[str, Sense]] = []
        self._parts: list[tuple[str, Sense]] = []
        self.codes: list[tuple[str, Sense]] = []
        self._add_english()
        for topic in self.pack.topics.values():
            self._add_topic(topic)
        self._add_parts()
        self._crowds = {name: Crowd(known) for name, known in session.names.items() if len(known) > CROWD}
        self._visitors = Phrasebook()
        names = Names(self, self.pack, self._named_values)
        names.add_entities({name: known for name, known in session.names.items() if name not in self._crowds})
        names.add_partial(self)

    @cached_property
    def loose(self) -> LoosePhrases:
        return LoosePhrases(self.entries())

    def look_among_crowds(self, tokens: list[Token]) -> None:
        """Know, until the next question, the names that this one may mean."""
        if self._crowds:
            visitors = Names(Phrasebook(), self.pack)
            visitors.add_entities({name: crowd.near(tokens) for name, crowd in self._crowds.items()})
            visitors.add_partial(self)
            self._visitors = visitors.book

    def at(self, tokens: list[Token], start: int) -> Iterator[tuple[int, Sense]]:
        yield from super().at(tokens, start)
        yield from self._visitors.at(tokens, start)

    def _add_english(self) -> None:
        self.add(phrases(ENGLISH["filler"]), Sense("filler"))
        self.add(self.pack.filler, Sense("filler", field="of the trade"))
        self.add([","], Sense("join", role="pause"))
        for role, listing in ENGLISH["joins"].items():
            self.add(phrases(listing), Sense("join", role=role), exact=True)
        for name, listing in ENGLISH["operators"].items():
            kind, _, role = name.partition(".")
            self.add(phrases(listing), Sense(kind, role=role), exact=True)
        for spelling, unit in self.units.items():
            if len(spelling) > 1 and unit != "×" and spelling not in ENGLISH["abbreviations"].split():
                self.add([spelling], Sense("unit", unit=unit, cost=0.1), exact=True)
        for sign, unit in ENGLISH["numbers"]["currencies"].items():
            self.add([sign], Sense("unit", unit=unit, cost=0.1), exact=True)
        self.add(phrases(ENGLISH["citing"]), Sense("citing"), exact=True)
        self.add(phrases(ENGLISH["sources"]), Sense("source"), exact=True)
        self.add(phrases(ENGLISH["documents"]), Sense("asks_documents"), exact=True)
        self.add(self.pack.unrecorded, Sense("unrecorded"))
        for edition in self.session.book.editions:
            if not edition.shelf.scope:
                document = edition.document
                short = re.sub(r"-rev\d+$|(?:-\d+){3}$", "", document.name)
                self.add(filter(None, [document.name, short, document.code]), Sense("document", role=document.name))
                codes = {code for s in document.statements for code in PROTOCOL.findall(s.citation.partition("§")[2])}
                self.add(sorted(codes), Sense("source"))
                self.add(sorted(codes), Sense("asks_documents"))

    def _add_topic(self, topic: Topic) -> None:
        name = topic.name
        # A topic that extends another may borrow its noun, which must go on naming the other.
        named = [topic.noun, topic.nouns] if not topic.extends and not topic.words else []
        self.add([*named, *topic.words], Sense("topic", name))
        self.add(topic.verbs, Sense("topic", name, role="verb"))
        self.add(topic.mass_words, Sense("topic", name, role="mass"))
        self.add(topic.about, Sense("about", name))
        self._add_cues(name, "", (*topic.cues, *(((code,) for code in self._protocols(topic)) if topic.rule else ())))
        if topic.rule:
            self.add(topic.rule.kept, Sense("outcome", name, role="met"))
            self.add(topic.rule.broken, Sense("outcome", name, role="missed"))
        for index, term in enumerate(topic.terms):
            self._add_cues(name, str(index), (term.cues,) if term.cues else ())
            self.add(term.about, Sense("about", name, str(index)))
            opposite = condition_of(term.opposite) if term.opposite else None
            role = "noun" if term.noun else ""
            self.add(term.words, Sense("filter", name, "", role, (), condition_of(term.where), opposite))
        for field in own_fields(self.pack, topic):
            if not (topic.rule and field.name in ("outcome", "measured", "limit", "evidence", "due")):
                self._add_field(topic, field)

    def _add_parts(self) -> None:
        """Nobody says all of a long header or value, so in an inferred pack part of it will do."""
        fields = [(t, f) for t in self.pack.topics.values() if self.pack.inferred for f in own_fields(self.pack, t)]
        titles = [
            (word, Sense("field", topic.name, field.name))
            for topic, field in fields
            if field.words and field.type in ("number", "category", "text", "date") and field.name != "at"
            if not field.link
            for word in field.title.lower().split()
            if len(word) > 2
            and word.isalpha()
            and not (field.type == "number" and is_countable(word) and word[-1] != "s")
        ]
        free = [
            (words, sense)
            for words, sense in (*titles, *self._parts)
            if all(_may_share(sense, known, words) for known in self.senses_of(words))
        ]
        for words, part in free:
            sense = Sense("topic", part.topic) if self._names_the_file(words, part) else part
            cost = PARTIAL - 0.1 * self._is_of_the_whole(words, sense)
            self.add([words], replace(sense, cost=cost), exact=self._only_describes(words, sense))
            # "Plants" may be all the things, or only the "Cutting Plant" sort, so both readings are offered.
            if (
                sense.kind == "filter"
                and sense.topic == self.pack.assets.topic
                and base(words) in listed("nouns", "vague")
            ):
                self.add([words], Sense("topic", sense.topic, cost=PARTIAL))

    def _names_the_file(self, words: str, part: Sense) -> bool:
        """All the rows of "kilns.csv" are kilns, and not only those of the sort "Tunnel Kiln"."""
        source = self.pack.sources.get(self.pack.topics[part.topic].source)
        if part.kind != "filter" or source is None or source.split_from:
            return False
        titles, key = [name.split("_") for name in source.files], keys(words)
        return any(word != words and keys(word) == key for title in titles if "and" not in title for word in title)

    def _only_describes(self, word: str, sense: Sense) -> bool:
        """The first word of "refusal charges" has no plural, where that of "ton lifted" has."""
        field = self.pack.field(sense.topic, sense.field) if sense.kind == "field" else None
        last = field.title.lower().split()[-1] if field and field.type == "number" else word
        return last != word and not last.endswith("ed")

    def _is_of_the_whole(self, word: str, sense: Sense) -> bool:
        """Of "bridge condition" and "deck condition", the first is the condition."""
        topic = self.pack.topics[sense.topic]
        return sense.kind == "field" and keys(topic.fields[sense.field].title) == keys(f"{topic.noun} {word}")

    def _protocols(self, topic: Topic) -> list[str]:
        """The code under which a document lays a rule down, such as "SR-02", names the rule."""
        values = self.session.book.values.get(topic.cites[-1], []) if topic.cites else []
        return list(
            dict.fromkeys(code for value in values for code in PROTOCOL.findall(value.citation.partition("§")[2]))
        )

    def _add_cues(self, topic: str, term: str, entries: tuple[tuple[str, ...], ...]) -> None:
        for entry, groups in enumerate(entries):
            for group, words in enumerate(groups):
                listing = [
                    each
                    for word in words.split("|")
                    for each in (phrases(ENGLISH["timing"]) if word == "*" else [word])
                ]
                self.add(listing, Sense("cue", topic, term, role=str(entry), number=group, needs=len(groups)))

    def _add_field(self, topic: Topic, field: Field) -> None:
        sense = Sense("field", topic.name, field.name)
        if field.type == "bool":
            yes = p.Compare(field.name, "=", True)
            no = p.Not(yes) if self._is_ticked(topic, field) else p.Compare(field.name, "=", False)
            sense = Sense("filter", topic.name, condition=yes, opposite=no)
        stored = self._values(topic, field) if field.type == "category" or field.describes else []
        if self.pack.inferred and (nothing := self._saying_none(topic, field, stored)):
            sense = replace(sense, opposite=p.OneOf(field.name, tuple(nothing)))
        self.add(field.words, sense)
        *subject, last = field.title.lower().split()
        if self.pack.inferred and field.type == "bool" and subject and says_present(last):
            self.add([" ".join(subject)], replace(sense, cost=0.1))
        self.add(field.about, Sense("about", topic.name, role=field.name))
        if (
            not field.link
            and field.type != "bool"
            and field.name != "at"
            and (field.words or (not field.sql and field.type in ("number", "category")))
        ):
            self.add([field.name, field.title], replace(sense, cost=0.1), exact=True)
        for role in ("most", "least", "more", "less"):
            self.add(getattr(field, role), replace(sense, role=role), exact=True)
        if field.describes:
            having = self.descriptions[topic.name, field.name] = {}
            for value in stored:
                for token in tokenise(value):
                    having.setdefault(token.key, set()).add(value)
                    self.words.update([token.word] if token.kind == "word" else [])
        elif field.type == "category" and field.name != topic.card:
            # A value of a named thing can stand for it: "the supervisors".
            role = "noun" if topic.entity or field.nouns else ""
            values, sense = list(dict.fromkeys([*field.values, *stored])), Sense("filter", topic.name, field.name, role)
            named = [(value, replace(sense, condition=p.Compare(field.name, "=", value))) for value in values]
            for value, said in named:
                self.add([value, *field.values.get(value, ())], replace(said, cost=0 if field.values else 0.1))
            if self.pack.inferred and are_sorts(field, values):
                self._parts += shared_parts(values, sense)
                self.codes += named if are_codes(values) else []
            else:
                self._named_values += named
                shared = common_words(values[:MOST_SORTS]) if self.pack.inferred else []
                self._parts += [(words, Sense("field", topic.name, field.name)) for words in shared]

    def _saying_none(self, topic: Topic, field: Field, stored: list[str]) -> list[str]:
        """Its values such as "None" and, in a column of defects, "No defects found"."""
        if field.type == "text" and not stored and is_happening(field.title):
            sql = f"""SELECT DISTINCT {quoted(field.name)} AS said FROM {quoted(topic.name)}
                WHERE said LIKE 'no%' AND length(said) < 40"""
            stored = [value for (value,) in self.session.fetch(sql)]
        denial = (*keys(ENGLISH["no"]), keys(field.title)[-1]) if is_happening(field.title) else None
        return [value for value in stored if value.lower() in _NOTHING or keys(value)[:2] == denial]

    def _is_ticked(self, topic: Topic, field: Field) -> bool:
        """Whether its only way to say no is a blank."""
        sql = f"SELECT 1 FROM {quoted(topic.name)} WHERE NOT {quoted(field.name)} LIMIT 1"
        return self.pack.inferred and not self.session.fetch(sql)

    def _values(self, topic: Topic, field: Field) -> list[str]:
        if field.sql and (field.values or field.name == topic.card or topic.rule):
            return []
        tables = [classes for name in field.cites if (classes := self.session.book.classes.get(name))]
        if tables:
            return [name for classes in tables for name, _ in classes.rows]
        return stored_values(self.session, topic.name, field.name)
