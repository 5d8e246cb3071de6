"""Where no verb shows their parts, a claim's noun phrases must stand as the source has them."""

from itertools import pairwise, takewhile

from edge_copilot.verifier import english
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.passages import Passage
from edge_copilot.verifier.phrases import Phrase, verbless_runs
from edge_copilot.verifier.syntax import Clause
from edge_copilot.verifier.terms import holds


def objection(claim: Clause, source: Passage) -> str | None:
    for run in verbless_runs(claim):
        for phrase in (piece for whole in run for piece in _parted(whole, source)):
            if _is_mixed(phrase, source) or _is_turned(phrase, source):
                return f'The result does not speak of "{phrase.text}".'
        for first, second in pairwise(run):
            fronted = first is run[0] and first.lead and not second.lead
            if not fronted and _is_swapped(first, second, source):
                return f'The result has "{first.text}" and "{second.text}" the other way round.'
    return None


def _parted(phrase: Phrase, source: Passage) -> list[Phrase]:
    """Only the source shows that "a guard blocking air" has a verb in it."""
    pieces = [Phrase(phrase.lead)]
    for term in phrase.terms:
        if term.text.endswith("ing") and _is_a_verb_of(source, term):
            pieces.append(Phrase())
        else:
            pieces[-1].terms.append(term)
    return pieces


def _is_a_verb_of(source: Passage, term: Term) -> bool:
    return holds((frame.verb for frame in source.frames if not frame.modifies), term)


def _nouns(phrase: Phrase, source: Passage) -> list[Term]:
    """Its words that the source has in a noun phrase. A verb of the source may stand anywhere: "a fitted seal"."""
    written = (term for term in phrase.terms if any(holds(other.terms, term) for other in source.phrases))
    return [
        term
        for term in written
        if term.kind in ("word", "number") and not (_is_a_verb_of(source, term) or term.is_adverb)
    ]


def _homes(phrase: Phrase, source: Passage) -> list[int]:
    """The places of the source's phrases that have most of its words."""
    nouns = _nouns(phrase, source)
    shared = [sum(holds(other.terms, term) for term in nouns) for other in source.phrases]
    return [place for place, count in enumerate(shared) if count and count == max(shared)]


def _is_mixed(phrase: Phrase, source: Passage) -> bool:
    """Whether its words are from unrelated phrases. "Wear of the seal" still gives "seal wear"."""
    nouns = [term for term in _nouns(phrase, source) if term.kind == "word" and not source.implies(term)]
    for place in range(len(source.phrases)):
        terms = list(source.phrases[place].terms)
        for following in takewhile(lambda other: other.lead in english.CONCERNING, source.phrases[place + 1 :]):
            terms += following.terms
        if all(holds(terms, noun) for noun in nouns):
            return False
    return len(nouns) > 1


def _is_turned(phrase: Phrase, source: Passage) -> bool:
    """Whether it points the other way: "in the stack" for "out of the stack"."""
    leads = [source.phrases[place].lead for place in _homes(phrase, source)]
    sides = ((english.INWARD, english.OUTWARD), (english.OUTWARD, english.INWARD))
    return bool(leads) and any(phrase.lead in ours and set(leads) <= theirs for ours, theirs in sides)


def _is_swapped(first: Phrase, second: Phrase, source: Passage) -> bool:
    if any(other.lead == second.lead and other.head and other.head.kind == "pronoun" for other in source.phrases):
        return False
    if first.head and _is_a_verb_of(source, first.head):
        return False
    here, there = _homes(first, source), _homes(second, source)
    # Two details that each keep their preposition may change places.
    if all(
        mine.lead and any(source.phrases[at].lead == mine.lead for at in homes)
        for mine, homes in ((first, here), (second, there))
    ):
        return False
    # "During the check, the seal leaked" can be told either way round.
    return bool(here and there) and max(there) < min(here) and not all(p.lead for p in source.phrases[: there[0] + 1])
