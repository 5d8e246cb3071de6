"""What a summary may say: a record's sentences with phrases left out, and the few words that make them read well.

Told not to reword, a small model still does, and changes the facts. So it is held to this as it writes. It chooses the
sentences, their order, what to leave out and what to join. Leaving out can still mislead, which the verifier checks.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, count, takewhile

from edge_models import Wording

from edge_copilot.agent.excerpts import Passage
from edge_copilot.datafiles import wording
from edge_copilot.verifier.syntax import is_past

_WORDS = wording(__package__, "writer.toml")["abridging"]
_JOINTS, _PREPOSITIONS, _HELPERS, _ARTICLES = (
    frozenset(_WORDS[name].split()) for name in ("joints", "prepositions", "helpers", "articles")
)
_DETERMINED = _ARTICLES | frozenset(_WORDS["needing_no_article"].split())
# A word with the space before it, or a comma or colon.
_PIECE = re.compile(r"\s+\S+?(?=[,:]?(?:\s|$))|[,:]")
_START, _END = "start", "end"
_Step = tuple[object, str, object]


def abridgements(passages: list[Passage]) -> Wording:
    steps: list[_Step] = [(_END, "", _START)]
    for number, passage in enumerate(passages):
        said = [((number, place), sentence) for place, sentence in enumerate(passage.sentences)]
        for name, sentence in said:
            pieces = _PIECE.findall(f" {sentence.rstrip('.').strip() or sentence}")
            steps += _shortened(name, pieces)
            steps += _openings(name, pieces, is_cause=passage.explains and not name[1])
        for (first, one), (second, other) in combinations(said, 2):
            if is_past(one) == is_past(other):
                steps += [((first, "closed"), joint, (second, "opened")) for joint in _WORDS["between_sentences"]]
    states: dict[object, int] = defaultdict(count(1).__next__, {_START: 0})
    return Wording(tuple((states[state], text, states[to]) for state, text, to in steps), (states[_END],))


def _openings(name: object, pieces: list[str], *, is_cause: bool) -> Iterator[_Step]:
    """A cause may be called one, and a log's "Cleaned the filter" or "Fan rebalanced" be given the words it lacks."""
    words = [piece.strip().casefold() for piece in pieces]
    if is_cause and (verb := _main_verb(words)):
        yield _START, f" {_WORDS['cause']} {_WORDS['relative']}", (name, "opened")
        subject = _lowered("".join(pieces[:verb]))
        yield _START, f" {_WORDS['cause']}{subject} {_WORDS['relative']}{pieces[verb]}", (name, verb + 1)
    elif is_cause:
        yield _START, f" {_WORDS['cause']}", (name, "opened")
    elif is_past(words[0]):
        yield _START, f" {_WORDS['doer']}", (name, "opened")
    elif not (words[0] in _DETERMINED or _opens_a_phrase(words[0]) or pieces[0][2:3].isupper()):
        yield _START, f" {_WORDS['article']}", (name, "opened")


def _main_verb(words: list[str]) -> int | None:
    """Where "grit wore the seal" has its verb. "A worn seal" and "wear sped up by grit" have none."""
    for place, word in enumerate(takewhile(lambda word: word not in _JOINTS, words)):
        before = words[place - 1] if place else ""
        is_adjective = not before or before in _ARTICLES | _PREPOSITIONS or before.endswith(("ly", "ed"))
        if word in _HELPERS or (is_past(word) and not is_adjective and "by" not in words[place + 1 : place + 3]):
            return place
    return None


def _shortened(name: object, pieces: list[str]) -> Iterator[_Step]:
    """The state `(name, n)` stands before the piece numbered n."""
    words = [piece.strip().casefold() for piece in pieces]
    for first in (pieces[0], _lowered(pieces[0])):
        yield (name, "opened"), first, (name, 1)
    for place, piece in enumerate(pieces):
        yield (name, place), piece, (name, place + 1)
        if _opens_a_clause(words, place):
            yield _START, piece[:2].upper() + piece[2:], (name, place + 1)
        # What stands before "that" or a colon only introduces the rest.
        if place and _opens_a_phrase(words[place]) and words[place] not in (_WORDS["relative"], ":"):
            yield (name, place), "", (name, "closed")
            yield from (((name, place), pieces[end], (name, end + 1)) for end in _resumptions(words, place))
    yield (name, len(pieces)), "", (name, "closed")
    yield (name, "closed"), ".", _END
    if pieces[-1].rstrip('"”').endswith((".", "!", "?")):
        yield (name, len(pieces)), "", _END


def _resumptions(words: list[str], start: int) -> Iterator[int]:
    """Where a sentence may go on after a cut: at a later clause, or at a phrase or verb of the same one."""
    crossed = False
    for place in range(start + 1, len(words)):
        crossed |= words[place - 1] in _JOINTS
        if words[place] in _JOINTS or (not crossed and (_opens_a_phrase(words[place]) or _is_a_verb(words[place]))):
            yield place


def _opens_a_clause(words: list[str], place: int) -> bool:
    """Also true of "the gauge" in "At noon the gauge read 2 psi"."""
    if not place or words[place] in _JOINTS:
        return not place
    after_a_setting = words[0] in _PREPOSITIONS and words[place] in _ARTICLES and words[place - 1] not in _PREPOSITIONS
    return words[place - 1] in _JOINTS or (after_a_setting and not any(map(_is_a_verb, words[:place])))


def _opens_a_phrase(word: str) -> bool:
    is_id = word[0].isalpha() and word[-1].isdigit()
    return word in _JOINTS or word in _PREPOSITIONS or word.startswith("(") or is_id


def _is_a_verb(word: str) -> bool:
    return word in _HELPERS or is_past(word)


def _lowered(piece: str) -> str:
    return piece[:2].lower() + piece[2:]
