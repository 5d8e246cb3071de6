"""Whether a number or date goes with the same words in a claim as in the sentence that it is from."""

from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.passages import Passage
from edge_copilot.verifier.terms import matches


def belongs(terms: list[Term], position: int, said: list[Term], passage: Passage) -> bool:
    """Where a sentence has several like numbers or dates, this one must be the one that goes with its neighbours."""
    value = terms[position]
    places = [place for place, term in enumerate(passage.terms) if matches(value, term)]
    clause_of = [number for number, clause in enumerate(passage.clauses) for _ in clause.content]
    counted = [
        _counted(passage.terms, place) or {term.key for term in passage.clauses[clause_of[place]].content}
        for place in places
    ]
    if (noun := _counted(terms, position)) and not any(noun & other for other in counted):
        return False
    unit = passage.terms[places[0]].quantity
    if unit and not value.moment and _is_stripped(terms, places, passage):
        return False
    rivals = [
        place
        for place, term in enumerate(passage.terms)
        if (term.quantity and term.quantity.unit == unit.unit if unit else term.moment)
    ]
    if value.quantity and value.quantity.is_limit:
        rivals = [place for place in rivals if (other := passage.terms[place].quantity) and other.is_limit]
    words = [(place, term) for place, term in enumerate(terms) if not (term.quantity or term.moment)]
    words = [(place, term) for place, term in words if passage.has(term) and any(term is other for other in said)]
    before, after = [t for place, t in words if place < position], [t for place, t in words if place > position]
    if len(rivals) < 2 or not words:
        return True
    # A word that the source keeps in another number's clause cannot go with this one.
    if sum(bool(term.quantity or term.moment) for term in terms) == 1:
        numbered = [c.content for c in passage.clauses if any(passage.terms[r] is t for r in rivals for t in c.terms)]
        elsewhere = [term for part in numbered if not any(matches(value, t) for t in part) for term in part]
        rest = [term for term in passage.terms if not any(term is other for other in elsewhere)]
        if any(not any(matches(word, term) for term in rest) for _, word in words):
            return False
    for neighbour, leads in [*((term, True) for term in before[-1:]), *((term, False) for term in after[:1])]:
        for spot in (place for place, term in enumerate(passage.terms) if matches(neighbour, term)):
            # A word usually comes before its number, unless the claim has it after.
            beside = [place for place in rivals if clause_of[place] == clause_of[spot]] or rivals
            nearest = min(beside, key=lambda place: (leads and place < spot, abs(place - spot), place < spot))
            if nearest in places or (not leads and spot - 1 in places):
                return True
    return False


def _is_stripped(claim: list[Term], places: list[int], passage: Passage) -> bool:
    """Whether the number has lost its sense: "it took 9 days" for "lost 9 days" or "9 days longer"."""
    is_bare = sum(map(passage.has, claim)) == 1
    if is_bare and any(term.kind == "word" for term in passage.terms[: places[0]]):
        return True
    following = [passage.terms[place + 1 : place + 2] for place in places]
    return all(
        after and after[0].kind in ("more", "less") and not any(matches(term, after[0]) for term in claim)
        for after in following
    )


def _counted(terms: list[Term], position: int) -> set[str]:
    """The plural noun that a bare number counts, with the words before it."""
    quantity = terms[position].quantity
    following = terms[position + 1 : position + 4]
    end = next((place for place, term in enumerate(following) if term.text.endswith("s")), None)
    if not quantity or quantity.unit or terms[position].moment or end is None:
        return set()
    return {term.key for term in following[: end + 1]}
