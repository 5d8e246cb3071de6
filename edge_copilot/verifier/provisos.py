"""A rule is repeated with its conditions, and as a rule. Without them it says more than was laid down."""

from collections.abc import Iterator

from edge_copilot.verifier import english
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.passages import Passage
from edge_copilot.verifier.syntax import Clause, tells
from edge_copilot.verifier.terms import matches, spelt_out


def objection(claim: Clause, sentence: list[Clause], rule: Passage) -> str | None:
    """`claim` is one clause of `sentence`, and draws on `rule`."""
    own = spelt_out(claim.terms)
    main = max(rule.clauses, key=lambda clause: sum(any(matches(t, mine) for mine in clause.terms) for t in own))
    if any(map(tells, rule.clauses)) and not any(map(_obliges, rule.clauses)) and not _opens_in_present(rule):
        return None
    if _obliges(main) and tells(claim) and not any(map(_obliges, sentence)):
        return f'The result gives "{claim.text}" as a rule, not as something that happened.'
    for word, terms in _provisos(rule, main):
        if not any(all(any(matches(mine, t) for mine in said) for t in terms) for said in _after(word, sentence)):
            return f'That leaves out "{" ".join([word, *(term.text for term in terms)]).strip()}".'
    return None


def _after(word: str, sentence: list[Clause]) -> Iterator[list[Term]]:
    """What the sentence says after each use of a word or its like. With no word, all that it says."""
    alike = english.CONDITIONAL if word in english.CONDITIONAL else {word}
    for number, clause in enumerate(sentence):
        later = [term for other in sentence[number + 1 :] for term in other.terms]
        for place in (place for place, mine in enumerate(_words(clause)) if mine in alike or not word):
            yield spelt_out(clause.terms[place:] + later)


def _provisos(rule: Passage, main: Clause) -> Iterator[tuple[str, list[Term]]]:
    """Each word such as "unless" with what follows it, and each limit on what the rule covers."""
    forbids = any(term.negated for term in main.terms)
    for before, clause in zip([main, *rule.clauses], rule.clauses, strict=False):
        # In "stop, and do not return until X", only the returning waits for X.
        if clause.opener == "until" and main not in (before, clause) and any(t.negated for t in before.terms):
            continue
        for place, word in enumerate(_words(clause)):
            times = forbids and clause is main and place and clause.terms[place - 1].kind in ("earlier", "later")
            following = Clause(clause.terms[place:]).content[:2]
            if word in english.PROVISOS or (times and following):
                yield word, following
    opening = rule.clauses[0]
    if opening is not main and opening.terms[0].text.casefold() in english.RESTRICTING:
        yield "", opening.content[:2]
    for term in main.terms:
        limit = term.quantity.is_limit if term.quantity else term.moment is not None and term.moment.bound != "="
        # A duty without its deadline is still a duty.
        if limit and term.text.split()[0].casefold() not in english.DEADLINES:
            yield "", [term]


def _words(clause: Clause) -> list[str]:
    return [clause.opener, *(term.text.casefold() for term in clause.terms)]


def _obliges(clause: Clause) -> bool:
    return clause.is_order or any(term.key in english.OBLIGING for term in clause.terms)


def _opens_in_present(rule: Passage) -> bool:
    return bool(rule.clauses[0].of("copula")) and not tells(rule.clauses[0])
