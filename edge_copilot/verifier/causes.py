"""Whether the result gives one thing as the cause of another. Mentioning both is not enough."""

from dataclasses import dataclass, replace

from edge_copilot.verifier import english
from edge_copilot.verifier.frames import frames
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.passages import Passage
from edge_copilot.verifier.phrases import phrases, verbless_runs
from edge_copilot.verifier.prose import Prose
from edge_copilot.verifier.syntax import Clause
from edge_copilot.verifier.terms import holds, matches, reports_trouble, spelt_out


@dataclass
class Link:
    causes: list[Clause]
    effect: list[Clause]
    # "A because B" explains A and nothing else. "B, so A" leaves B free to be the cause of more.
    exclusive: bool


def split_at_reason(clauses: list[Clause]) -> list[Clause]:
    """Rewrite "the cause of A was B", "cause: B" and "B was the cause of A" with plain joints."""
    found: list[Clause] = []
    pending = False
    for clause in map(_without_the_repair, clauses):
        clause = replace(clause, joints=clause.joints | {"because"}) if pending else clause
        kinds = [term.kind for term in clause.terms]
        pending = False
        if "reason" not in kinds or ("so" in clause.joints and "copula" not in kinds):
            found.append(clause)
            continue
        at = kinds.index("reason")
        verb = next((place for place in range(len(kinds) - 1, at, -1) if kinds[place] == "copula"), None)
        if "copula" in kinds[:at] and Clause(clause.terms[:at]).content:
            found += [Clause(clause.terms[:at], clause.joints), Clause(clause.terms[at:], {"so"})]
        elif verb is not None:
            verb = kinds.index("copula", at)
            found += [Clause(clause.terms[:verb], clause.joints), Clause(clause.terms[verb:], {"because"})]
        else:
            found.append(clause)
            pending = True
    return found


def _without_the_repair(clause: Clause) -> Clause:
    """In "wear led to the repair", the repair is the record itself, so only the cause is claimed."""
    words = clause.of("word")
    if "so" not in clause.joints or [word.text for word in words] not in ([noun] for noun in english.RECORD_NOUNS):
        return clause
    return replace(clause, terms=[replace(t, kind="reason") if t is words[0] else t for t in clause.terms], opener="")


def links(clauses: list[Clause]) -> list[Link]:
    found = []
    for position, clause in enumerate(clauses):
        before = next(([other] for other in reversed(clauses[:position]) if other.content or other.of("reason")), [])
        if "because" in clause.joints:
            end = position + 1
            # "...and heat" adds a cause, and "...and it was replaced" does not.
            while end < len(clauses) and clauses[end].joints == {"and"} and not clauses[end].of("copula", "auxiliary"):
                end += 1
            found.append(Link(clauses[position:end], before or clauses[end : end + 1], exclusive=True))
        elif "so" in clause.joints and before:
            found.append(Link(before, [clause], exclusive=False))
    return found


def is_root(link: Link) -> bool:
    """Whether it is offered as the root cause, and not just as a cause."""
    return any(term.key == english.root("root") for clause in link.effect for term in clause.of("reason"))


def _terms(clauses: list[Clause]) -> list[Term]:
    return spelt_out(term for clause in clauses for term in clause.terms)


def _within(terms: list[Term], source: list[Term]) -> bool:
    generic = english.GENERIC_TROUBLE if reports_trouble(source) else frozenset()
    return all(term.key in generic or any(matches(term, other) for other in source) for term in terms)


def objection(prose: Prose, cause: Clause, effect: list[Clause], root: bool, passages: list[Passage]) -> str | None:
    """`passages` are one document's, so a cause cannot be borrowed from another record."""
    why, what = prose.claimed(_terms([cause]), passages), prose.claimed(_terms(effect), passages)
    if not why:
        return None
    of_what = f' of "{effect[0].text}"' if what else ""
    refusal = f'The result does not give "{" ".join(term.text for term in why)}" as the cause{of_what}.'
    if prose.objection(_terms([cause]), passages) or prose.objection(_terms(effect), passages):
        return refusal
    specific = [term for term in why if term.key not in english.GENERIC_TROUBLE] or why
    best = max(sum(map(passage.has, specific)) for passage in passages)
    homes = [passage for passage in passages if sum(map(passage.has, specific)) == best]
    if root and any(passage.is_cause for passage in passages):
        homes = [home for home in homes if home.is_cause]
    homes = [home for home in homes if not _is_a_bystander(cause, home)]
    explained = any(_explains(home, [t for t in specific if home.has(t)], what, passages) for home in homes)
    return None if explained else refusal


def _is_a_bystander(cause: Clause, home: Passage) -> bool:
    """Whether the source only mentions it: "water in a bend" does not make the bend a cause."""
    named = next((phrase.head for phrase in phrases(cause.terms) if phrase.head), None)
    told = frames([replace(cause, joints={"because"})])
    if named is None or told or not home.has(named):
        return False
    # A fault can be a cause wherever it stands, except as the place of a stated one.
    placed = home.is_cause and any(p.lead in english.PLACING and holds(p.terms, named) for p in home.phrases)
    if reports_trouble(phrases(cause.terms)[0].terms) and not placed:
        return False
    acting = [subject for frame in home.frames if not frame.modifies for subject in frame.subjects[:1]]
    pointing = (f for f in home.frames if f.verb.key in english.AWAITING or f.verb.text in english.BACKWARDS)
    acting += [phrase for frame in pointing for phrase in frame.rest]
    acting += [phrase for clause in home.clauses for phrase in verbless_runs(clause)[0][:1]]
    acting += [phrase for phrase in home.phrases if phrase.lead in english.BACKWARDS | english.PART_OF]
    is_verb = holds((frame.verb for frame in home.frames), named)
    return not is_verb and not any(holds(phrase.terms, named) for phrase in acting)


def _by_order(home: Passage, why: list[Term], what: list[Term]) -> bool | None:
    """In one sentence a cause comes before its effect, unless a word such as "from" stands between them.

    None where the order settles nothing.
    """
    words = [word for clause in home.clauses for word in (Term("", clause.opener, ""), *clause.terms)]
    cause, effect = ([at for at, word in enumerate(words) if holds(side, word)] for side in (why, what))
    if not (cause and effect and all(map(home.has, what))) or cause[0] == effect[0]:
        return None
    between = words[min(cause[0], effect[0]) : max(cause[0], effect[0])]
    points_back = any(word.text.casefold() in english.BACKWARDS for word in between)
    if (cause[0] < effect[0]) == points_back:
        return False
    return True if points_back and reports_trouble(what) else None


def _explains(home: Passage, why: list[Term], what: list[Term], passages: list[Passage]) -> bool:
    """Whether the sentence that holds the cause lets it explain this effect."""
    for link in links(home.clauses):
        start = next(place for place, clause in enumerate(home.clauses) if clause is link.causes[0])
        ahead, behind = _terms(home.clauses[:start]), _terms(home.clauses[start:])
        cause = behind if link.exclusive else ahead + _terms(link.causes)
        effect = ahead or _terms(link.effect) if link.exclusive else _terms(home.clauses[start + 1 :])
        if _within(why, cause) and (_within(what, effect) if what else reports_trouble(effect) or not effect):
            return True
        if _within(why, cause) and link.exclusive and not home.is_cause and not reports_trouble(effect):
            return False
        if _within(why, effect) and not _within(why, cause) and what and _within(what, cause):
            return False
    specific = [term for term in what if term.key not in english.GENERIC_TROUBLE]
    if specific and (settled := _by_order(home, why, specific)) is not None:
        return settled
    sources = [passage for passage in passages if specific and all(map(passage.has, specific))]
    # The root cause has no cause of its own, and what is explained elsewhere is not explained by this.
    is_the_root = not home.is_cause and any(source.is_cause for source in sources)
    is_taken = all(source.is_cause or _is_explained(source, specific) for source in sources)
    if sources and home not in sources and (is_the_root or is_taken):
        return False
    if specific and home not in sources and not _may_follow_a_fault(what, sources):
        return False
    return home.is_cause or any(
        reports_trouble(clause.content) and any(matches(term, other) for term in why for other in _found(clause))
        for clause in home.clauses
    )


def _may_follow_a_fault(effect: list[Term], sources: list[Passage]) -> bool:
    """A fault explains a breakdown or a repair unasked. What explains a reading or a wait must be stated."""
    if any(term.quantity or term.key in english.AWAITING for term in effect):
        return False
    told = [*effect, *(term for source in sources for term in source.terms)]
    return reports_trouble(told) or any(term.key in english.CONSEQUENCES for term in effect)


def _found(clause: Clause) -> list[Term]:
    """What was found, without the finder: "a test showed a fault" does not make the test a cause."""
    after = (Clause(clause.terms[at:]).content for at, term in enumerate(clause.terms) if term.key in english.FINDING)
    active = not clause.of("copula")
    return (next(after, None) if active else None) or clause.content


def _is_explained(passage: Passage, what: list[Term]) -> bool:
    effects = (_terms(link.effect) for link in links(passage.clauses) if link.exclusive)
    return any(_within(what, effect) and not reports_trouble(effect) for effect in effects)
