"""The ways to name a thing or a person: by id, by number, by name, and by part of a name."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from edge_copilot.agent.phrasebook import Phrasebook
from edge_copilot.agent.senses import Sense
from edge_copilot.agent.tokens import tokenise
from edge_copilot.packs import Pack
from edge_copilot.query import plan as p

# What it costs to read a word as part of a name.
PARTIAL = 0.25


class Names:
    """Adds them to a book. `values` are names of other kinds, of which a part will do too."""

    def __init__(self, book: Phrasebook, pack: Pack, values: Iterable[tuple[str, Sense]] = ()) -> None:
        self.book, self.pack = book, pack
        self.whole = list(values)

    def add_entities(self, names: dict[str, dict[str, str]]) -> None:
        for name, known in names.items():
            topic = self.pack.topics[name]
            by_number: dict[str, list[str]] = defaultdict(list)
            # The branches of a chain share a name, where two people who do are told apart.
            namesakes: dict[str, list[str]] = defaultdict(list)
            for key, title in known.items():
                namesakes[key if name == self.pack.people else title.casefold()].append(key)
            for ids in namesakes.values():
                sense = Sense("entity", name, ids=tuple(ids))
                self.book.add([known[ids[0]]] if known[ids[0]] != ids[0] else [], sense)
                self.whole.append((known[ids[0]], sense))
            source = self.pack.sources.get(topic.source)
            made = source is not None and bool(source.identity)
            for key, title in known.items():
                # A short number is an id only where nothing else can be made of it.
                self.book.add(
                    [key], Sense("entity", name, ids=(key,), cost=0.5 * (key.isdecimal() and int(key) < 1000))
                )
                for number in {
                    tokens[-1].key
                    for text in (key, title)
                    if not (made and text == key)
                    if (tokens := tokenise(text)) and tokens[-1].number
                }:
                    by_number[number].append(key)
            nouns = [topic.noun, *topic.words, *([topic.noun[0]] if name == self.pack.assets.topic else [])]
            openings = [
                tokenise(f"{noun}{mark}") for noun in dict.fromkeys(nouns) for mark in ("", " #", " no", " number")
            ]
            for number, found in by_number.items():
                for sense in (Sense("entity", name, ids=(key,)) for key in found):
                    self.book.add_numbered(openings, number, sense)
                    if name == self.pack.assets.topic:
                        self.book.add([number, f"# {number}"], replace(sense, cost=0.1 if len(number) > 2 else 0.5))

    def add_partial(self, general: Phrasebook) -> None:
        """A name's first words, or a person's surname, stand for it unless they mean something else."""
        partial: dict[tuple[str, str, str], list[Sense]] = defaultdict(list)
        inside: dict[tuple[str, str], list[Sense]] = defaultdict(list)
        for name, sense in self.whole:
            words = [token.word for token in tokenise(name)]
            for word in words if sense.kind == "entity" else ():
                inside[word, sense.topic].append(sense)
            if sense.topic == self.pack.assets.topic and any(word.isdigit() for word in words):
                continue
            parts = [words[:length] for length in range(1, len(words))]
            parts += [words[-1:]] if len(words) > 1 and name[0].isupper() and words[-1].isalpha() else []
            parts += [[words[0], words[-1]]] if len(words) == 3 and words[-1].isdigit() else []
            for part in parts:
                if len(part[0]) > 2 and part[0].isalpha() and part[-1].isalnum() and name[0].isupper():
                    partial[" ".join(part), sense.topic, sense.field].append(sense)
            if sense.kind == "entity" and len(code := tokenise(sense.ids[0])) == 2 and sense.topic != self.pack.people:
                short = code[1] if code[1].kind == "word" else code[0]
                partial[short.word, sense.topic, ""].append(sense)
        taken = {
            phrase
            for phrase, _, _ in partial
            if any(
                s.kind != "filter" or s.cost < PARTIAL for book in (self.book, general) for s in book.senses_of(phrase)
            )
        }
        for (phrase, topic, _), senses in partial.items():
            if senses[0].kind == "entity" and topic != self.pack.people:
                # A word that several names begin or end with stands for those that have it inside too.
                senses += inside[phrase, topic] if len(senses) > 1 else []
                senses = [replace(senses[0], ids=tuple(dict.fromkeys(key for sense in senses for key in sense.ids)))]
            elif len(senses) > 1 and all(_subdivides(sense, phrase) for sense in senses):
                sorts = tuple(s.condition.value for s in senses if isinstance(s.condition, p.Compare))
                senses = [replace(senses[0], condition=p.OneOf(senses[0].field, sorts))]
            for sense in senses if phrase not in taken else ():
                self.book.add([phrase], replace(sense, cost=PARTIAL + 0.2 * (len(sense.ids) > 1)), exact=True)


def _subdivides(sense: Sense, phrase: str) -> bool:
    """Whether a value is one sort of what the phrase names, as "Routine - Planned" is of "routine"."""
    value = str(sense.condition.value).lower() if isinstance(sense.condition, p.Compare) else ""
    return value.startswith(phrase) and value[len(phrase) :].lstrip()[:1] in tuple("-–:(/,")
