"""A sentence's verbs, each with its subject and what follows it.

This is no full parse. A claim and its source go through the same one, so an error in it falls on both alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from edge_copilot.verifier import english
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.phrases import Phrase, phrases, plain_terms, verb_places, verbless_runs
from edge_copilot.verifier.syntax import Clause, is_past


@dataclass
class Frame:
    verb: Term
    # The number of the clause that states it.
    clause: int
    passive: bool = False
    # What it may be said of, the likeliest first. A log ("Cleaned the filter") has none.
    subjects: list[Phrase] = field(default_factory=list)
    rest: list[Phrase] = field(default_factory=list)
    # The words of its clause, and of those around it that have no verb.
    scope: list[Term] = field(default_factory=list)
    # Whether the verb stands before its subject, as an adjective.
    modifies: bool = False

    @property
    def object(self) -> Phrase | None:
        """In a log, the "in" of "Pressed in a seal" is part of the verb."""
        leads = ("", *(english.PARTICLES if self.by_workers else ()))
        return next((phrase for phrase in self.rest[:1] if phrase.lead in leads and phrase.head), None)

    @property
    def text(self) -> str:
        verb = [] if self.modifies else [self.verb.text]
        return " ".join([*(phrase.text for phrase in self.subjects[:1]), *verb, *(phrase.text for phrase in self.rest)])

    @property
    def by_workers(self) -> bool:
        head = self.subjects[0].head if self.subjects else None
        return not self.passive and (
            head is None or head.text.casefold() in english.PEOPLE or head.key in english.WORKERS
        )


def frames(clauses: list[Clause]) -> list[Frame]:
    """Each item of a list gets a frame of its own, and a verb after "and" borrows the subject before it."""
    found: list[Frame] = []
    # The words since the last verb, and the frames that have the latest subject.
    loose: list[Term] = []
    sharing: list[Frame] = []
    # The items that open the sentence ("A, B and C were cleaned"), and what a "which" could stand for.
    listed: list[Phrase] = []
    last: list[Phrase] = []
    for number, clause in enumerate(clauses):
        terms = plain_terms(clause)
        own, parts = _frames_in(terms, number), phrases(terms)
        if not own:
            loose += terms
            for frame in sharing:
                frame.scope += terms
        elif found and (own[0].subjects or not found[-1].subjects):
            sharing = []
        is_item = bool(parts) and not parts[0].lead and clause.joints <= {"and", "pause"}
        is_item = is_item and clause.opener not in english.BINDING
        if own:
            _borrow(own[0], found, last if clause.opener in english.RELATIVES else [])
            if own[0].subjects and "and" in clause.joints:
                own += [replace(own[0], subjects=[item]) for item in listed]
        elif is_item and found and found[-1].rest:
            *before, sibling = found[-1].rest
            own = [replace(found[-1], clause=number, rest=[*before, Phrase(sibling.lead, parts[0].terms), *parts[1:]])]
        own = [replace(frame, scope=frame.scope + loose + terms) for frame in own]
        found, sharing, loose = found + own, sharing + own, [] if own else loose
        listed = [*listed, parts[0]] if is_item and not found else []
        last = parts[-1:] + parts[:1]
    return found + [frame for number, clause in enumerate(clauses) for frame in _participles(clause, number)]


def _participles(clause: Clause, number: int) -> Iterator[Frame]:
    """The claims inside noun phrases: "a damaged cable" says that the cable was damaged."""
    for phrase in (phrase for run in verbless_runs(clause) for phrase in run):
        for term in phrase.terms:
            if term.kind == "word" and is_past(term.text) and term is not phrase.head:
                # The noun may end before a gerund: "a cracked guard blocking air".
                ends = [at for at, other in enumerate(phrase.terms) if other.text.endswith("ing")]
                nouns = [Phrase(terms=phrase.terms[:end]) for end in (None, *ends) if term in phrase.terms[:end][:-1]]
                yield Frame(term, number, True, nouns, [], plain_terms(clause), modifies=True)


def _borrow(frame: Frame, before: list[Frame], antecedents: list[Phrase]) -> None:
    if frame.subjects:
        return
    # Of "staff said that it stopped and would not start", either subject may be meant.
    neighbours = [other for other in reversed(before) if other.clause == before[-1].clause]
    frame.subjects = antecedents + [subject for other in neighbours for subject in other.subjects]
    if neighbours and not antecedents:
        frame.passive |= neighbours[0].passive and not frame.object and is_past(frame.verb.text)
        # "Drained and uncovered the line" drained the line.
        if neighbours[0].by_workers and not neighbours[0].rest:
            neighbours[0].rest = frame.rest


def _frames_in(terms: list[Term], number: int) -> list[Frame]:
    places = verb_places(terms)
    found: list[Frame] = []
    for start, place, end in zip([-1, *places], places, [*places[1:], len(terms)], strict=False):
        verb, ahead = terms[place], terms[start + 1 : place]
        helper = _helper(ahead)
        before, after = phrases(ahead[:helper]), phrases(terms[place + 1 : end])
        subjects = [phrase for phrase in before if phrase.lead in ("", *english.SUBORDINATORS) and phrase.head][-1:]
        is_finite = helper is not None or not verb.text.endswith("ing")
        if not is_finite or (ahead and ahead[-1].text in english.RELATIVES):
            subjects = [phrase for phrase in before[-1:] if phrase.head] + subjects
        # "Water lying in a bend had pitted the pipe" is about the water.
        subjects += found[-1].subjects if found and (not subjects or not is_past(found[-1].verb.text)) else []
        passive = is_past(verb.text) and helper is not None and any(t.kind == "copula" for t in ahead[helper:])
        # In "a batch that its maker recalled", the object comes first.
        if before[1:] and before[-1].lead in english.RELATIVES and not (after or passive):
            after = [Phrase(terms=before[-2].terms)]
        found.append(Frame(verb, number, passive or bool(after and after[0].lead == "by"), subjects, after))
    return found


def _helper(ahead: list[Term]) -> int | None:
    """Where the "had been" or "was" before a verb begins."""
    near = range(max(0, len(ahead) - 3), len(ahead))
    places = (place for place in near if ahead[place].kind in ("copula", "auxiliary"))
    return next((p for p in places if not any(t.text.casefold() in english.ARTICLES for t in ahead[p:])), None)
