"""Everything that an unknown word could mean, each in words that the linker knows."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from edge_copilot.agent.linker import Linker
from edge_copilot.agent.senses import HINTS, Sense
from edge_copilot.agent.tokens import phrases, tokenise
from edge_copilot.datafiles import wording
from edge_copilot.query import plan as p

_TRIED = wording(__package__, "english.toml")["meanings"]
_OF_THE_PACK = ("topic", "field", "filter", "unit")


@dataclass(frozen=True)
class Meaning:
    """Meanings of one `family`, such as the values of a field, fit a question alike or not at all."""

    words: str
    sense: Sense
    family: str = ""


@lru_cache(maxsize=1)
def catalogue(linker: Linker) -> list[Meaning]:
    """Words that the linker can't tell apart are one meaning."""
    senses: dict[str, list[Sense]] = defaultdict(list)
    operators, small = phrases(_TRIED["operators"]), set[str]()
    for words, sense in linker.lexicon.entries():
        if sense.kind in _OF_THE_PACK or (sense.kind == "cue" and not sense.number):
            senses[words].append(sense)
        elif sense.kind not in HINTS:
            small.add(words)
    plainest: dict[frozenset[Sense], str] = {}
    titles = {" ".join(token.word for token in tokenise(title)) for title in _titles(linker)}
    # A word that is also filler or an operator, such as "off", could be dropped from a question unseen.
    for words in sorted(
        (each for each in senses if each in titles or each not in small), key=lambda w: w not in titles
    ):
        plain = frozenset(replace(sense, cost=0) for sense in senses[words] if sense.kind not in HINTS)
        plainest.setdefault(plain or frozenset(senses[words]), words)
    found = [Meaning("", Sense("filler"))]
    for words in plainest.values():
        sense = min(senses[words], key=lambda sense: (sense.kind in HINTS, sense.cost))
        valued = sense.kind == "filter" and sense.field
        found.append(Meaning(words, sense, f"{sense.topic}.{sense.field}" if valued else ""))
    for topic, names in linker.session.names.items():
        taken = [name.casefold() for name in names.values()]
        unique = set(taken) if len(set(taken)) == len(taken) else set()
        for key, name in names.items():
            by_id = key if key[:1].isalpha() else f"{linker.pack.topics[topic].noun} {key}"
            words = name if name.casefold() in unique and name.replace(" ", "").isalpha() else by_id
            found.append(Meaning(words, Sense("entity", topic, ids=(key,)), topic))
    found += [Meaning(words, Sense("period"), "period") for words in phrases(_TRIED["periods"])]
    return [*found, *(Meaning(words, Sense("operator")) for words in operators)]


def _titles(linker: Linker) -> Iterator[str]:
    for topic in linker.pack.topics.values():
        yield from (topic.noun, *topic.verbs[:1], *(words for term in topic.terms for words in term.words[:1]))
        for field in topic.fields.values():
            yield from (field.title, *field.words[:1], *field.most[:1], *field.least[:1], *field.values)


def with_noun(meaning: Meaning, linker: Linker) -> Meaning | None:
    """One word may stand for a kind of record together with its noun."""
    if meaning.sense.kind != "filter" or isinstance(meaning.sense.condition, p.Matches):
        return None
    words = f"{meaning.words} {linker.pack.topics[meaning.sense.topic].noun}"
    return Meaning(words, meaning.sense, meaning.family and f"{meaning.family} with its noun")
