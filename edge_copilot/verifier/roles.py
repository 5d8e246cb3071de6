"""Who did what to what. A claim can have all of a sentence's words and still swap their parts."""

from collections.abc import Iterator

from edge_copilot.verifier import english
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.passages import Passage
from edge_copilot.verifier.syntax import Clause, is_past


def objection(claim: Clause, passages: list[Passage]) -> str | None:
    """Only a subject that some sentence has together with the verb is judged. Others have no part to swap."""
    for place, verb in enumerate(claim.terms):
        before = Clause(claim.terms[:place])
        if verb.kind != "word" or not is_past(verb.text) or not before.content or before.of("preposition"):
            continue
        subject = before.content[-1]
        uses = [use for use in _uses(verb, passages) if _has(use[0].terms, subject)]
        if subject.kind != "word" or not uses:
            continue
        if before.terms[-1].kind == "copula":
            if not any(_may_undergo(subject, *use) for use in uses):
                return f'The result does not say that "{subject.text}" was "{verb.text}".'
        elif _takes_an_object(claim.terms, place) and not any(_may_do(subject, *use) for use in uses):
            return f'The result does not say that "{subject.text}" is what "{verb.text}".'
    return None


def _uses(verb: Term, passages: list[Passage]) -> Iterator[tuple[Passage, int, int]]:
    """Where the verb stands: the sentence, the clause's number and its place in that."""
    for passage in passages:
        for number, clause in enumerate(passage.clauses):
            yield from ((passage, number, place) for place, term in enumerate(clause.terms) if term.key == verb.key)


def _has(terms: list[Term], wanted: Term) -> bool:
    return any(term.key == wanted.key for term in terms)


def _takes_an_object(terms: list[Term], place: int) -> bool:
    return any(term.text.casefold() in english.DETERMINERS for term in terms[place + 1 : place + 2])


def _may_undergo(subject: Term, passage: Passage, number: int, place: int) -> bool:
    """ "Cleaned the bore and packed new rings" does not say that the rings were cleaned."""
    terms = passage.clauses[number].terms
    if not is_past(terms[place].text) or Clause(terms[:place]).of("copula"):
        return True
    rest = terms[place + 1 :]
    for clause in passage.clauses[number + 1 :]:
        if Clause(clause.terms[:1]).has_verb or clause.of("copula", "auxiliary") or clause.joints - {"and", "pause"}:
            break
        rest = rest + clause.terms
    ends = (at for at, term in enumerate(rest) if term.kind == "preposition" and term.text not in english.PART_OF)
    objects = Clause(rest[: next(ends, len(rest))])
    return not objects.content or bool(objects.of("pronoun")) or _has(objects.terms, subject)


def _may_do(subject: Term, passage: Passage, number: int, place: int) -> bool:
    """What does a thing comes before its verb, or after "by"."""
    terms = [term for clause in passage.clauses for term in clause.terms]
    place += sum(len(clause.terms) for clause in passage.clauses[:number])
    by = (at for at, term in enumerate(terms) if term.text.casefold().rpartition(" ")[2] == "by")
    return _has(terms[:place] + terms[next(by, len(terms)) :], subject) or not is_past(terms[place].text)
