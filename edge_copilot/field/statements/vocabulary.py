"""The words that a statement is read with: English from its data file, and a trade's from the pack."""

from dataclasses import replace
from functools import cache

from edge_copilot.agent.phrasebook import Phrasebook
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.tokens import Token, phrases, tokenise
from edge_copilot.field.forms import sheet_of
from edge_copilot.field.lookup import CHANGES
from edge_copilot.field.rule_changes import changeable
from edge_copilot.field.statements.pieces import ENGLISH
from edge_copilot.packs import Pack
from edge_copilot.query.plan import Compare
from edge_copilot.words import stem

# A shorter word with a slip in it is too often another word.
SHORTEST_RESPELT = 6
_TRADE_WORDS: dict[str, Phrasebook] = {}


@cache
def cues() -> Phrasebook:
    book = Phrasebook()
    for kind, listing in ENGLISH["cues"].items():
        book.add(phrases(listing), Sense(kind), exact=True)
    for kind, listing in ENGLISH["changes"].items():
        book.add(phrases(listing), Sense("change_name", role=kind if kind in CHANGES else ""), exact=True)
    return book


@cache
def listed(name: str) -> frozenset[str]:
    """The phrases of one of the data file's top-level lists."""
    return frozenset(phrases(ENGLISH[name]))


@cache
def _remark_phrases(name: str) -> tuple[str, ...]:
    return tuple(f" {phrase} " for phrase in phrases(ENGLISH["remarks"][name]))


def mentions(text: str, name: str, *, first: bool = False) -> bool:
    """Whether the text has a phrase from one of the lists for remarks, or with `first`, begins with one."""
    spaced = f" {' '.join(token.word for token in tokenise(text))} "
    for idiom in () if first else _remark_phrases("idioms"):
        spaced = spaced.replace(idiom, " ")
    return spaced.startswith(_remark_phrases(name)) if first else any(p in spaced for p in _remark_phrases(name))


@cache
def _slips() -> dict[str, str]:
    """The cues with an inner letter left out, doubled or swapped. An ending is never changed: it carries the tense."""
    listings = (*ENGLISH["cues"].values(), *ENGLISH["changes"].values())
    words = {word for listing in listings for phrase in phrases(listing) for word in phrase.split()}
    return {
        slip: word
        for word in sorted(words)
        if len(word) >= SHORTEST_RESPELT
        for at in range(1, len(word) - 1)
        for head, letter, tail in [(word[:at], word[at], word[at + 1 :])]
        for slip in (head + tail, head + letter * 2 + tail, head + tail[0] + letter + tail[1:])
        if slip not in words and slip[-1] == word[-1]
    }


def respelt(token: Token) -> Token:
    word = _slips().get(token.word)
    return replace(token, word=word, key=stem(word)) if word else token


def found_in(book: Phrasebook, tokens: list[Token]) -> list[Span]:
    return [Span(start, end, sense) for start in range(len(tokens)) for end, sense in book.at(tokens, start)]


def trade_words(pack: Pack) -> Phrasebook:
    """The names of what can be corrected, of the units that convert, and of the rules' values."""
    if pack.fingerprint in _TRADE_WORDS:
        return _TRADE_WORDS[pack.fingerprint]
    book = Phrasebook()
    for sheet in (sheet_of(pack, name) for name in pack.sources):
        for column, slot in sheet.slots.items():
            names = [column.replace(".", " "), slot.field.name, slot.title, *slot.field.words, *slot.input.words]
            book.add([name for name in names if name != "at"], Sense("slot", sheet.source.name, column))
            for choice in slot.input.choices:
                book.add([choice], Sense("filter", slot.topic, condition=Compare(slot.field.name, "=", choice)))
    for spellings in (spellings for units in pack.conversions.values() for spellings in units):
        book.add(phrases(spellings), Sense("unit"), exact=True)
    for setting in changeable(pack):
        words = pack.rule_words.get(setting.name)
        book.add([setting.label, setting.name, *(words.names if words else ())], Sense("setting", field=setting.name))
        book.add([*setting.label.split(), *(words.about if words else ())], Sense("about", field=setting.name))
        for group, cues in enumerate(words.cues if words else ()):
            book.add(cues.split("|"), Sense("cue", field=setting.name, number=group))
    return _TRADE_WORDS.setdefault(pack.fingerprint, book)
