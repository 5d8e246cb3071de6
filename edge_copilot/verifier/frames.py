"""A sentence's verbs, each with its subject and what follows it.

This is no full parse. A claim and its source go through the same one, so an error in it falls on both alike.
"""

from dataclasses import dataclass, field, replace

from edge_copilot.verifier import english
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.syntax import GLUE, JOINTS, Clause, is_past, tagged

_NAMING = ("id", "pronoun", "neutral")
_BEFORE_A_NOUN = ("preposition", "number", "all", "other")


@dataclass
class Phrase:
    """A noun phrase, and the preposition that leads it, if any."""

    lead: str = ""
    terms: list[Term] = field(default_factory=list)

    @property
    def head(self) -> Term | None:
        """What the phrase names: the "seal" of "the pump seal"."""
        nouns = [t for t in self.terms if t.kind == "word" and not t.is_adverb]
        return next(reversed(nouns or [term for term in self.terms if term.kind in _NAMING]), None)

    @property
    def text(self) -> str:
        return " ".join([self.lead, *(term.text for term in self.terms)]).strip()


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

    @property
    def object(self) -> Phrase | None:
        """In a log, the "in" of "Pressed in a seal" is part of the verb."""
        leads = ("", *(english.PARTICLES if self.by_workers else ()))
        return next((phrase for phrase in self.rest[:1] if phrase.lead in leads and phrase.head), None)

    @property
    def by_workers(self) -> bool:
        head = self.subjects[0].head if self.subjects else None
        return not self.passive and (head is None or head.kind == "pronoun" or head.key in english.WORKERS)


def phrases(terms: list[Term]) -> list[Phrase]:
    found = [Phrase()]
    before = ""
    for term in _flat(terms):
        word = term.text.casefold()
        # After "the", even a word that asserts nothing names a thing.
        is_named, before = term.kind == "neutral" and before in english.ARTICLES, word
        if term.kind in ("preposition", "than") or (
            word in english.PLACING | english.SUBORDINATORS and not term.is_prefix
        ):
            found.append(Phrase(word))
        elif term.kind in ("copula", "auxiliary") or word in english.MODALS:
            found.append(Phrase())
        elif word in english.DETERMINERS and found[-1].terms:
            found.append(Phrase(terms=[term] if term.kind == "pronoun" else []))
        elif (
            term.kind not in (*GLUE, *JOINTS)
            or is_named
            or (term.kind == "pronoun" and word not in english.POSSESSIVES)
        ):
            found[-1].terms.append(term)
    return [phrase for phrase in found if phrase.terms]


def frames(clauses: list[Clause]) -> list[Frame]:
    """Each item of a list gets a frame of its own, and a verb after "and" borrows the subject before it."""
    found: list[Frame] = []
    loose: list[Term] = []
    sharing: list[Frame] = []
    listed: list[Phrase] = []
    last: list[Phrase] = []
    for number, clause in enumerate(clauses):
        terms = _words(clause)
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
    return found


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
    places = _verbs(terms)
    found: list[Frame] = []
    for start, place, end in zip([-1, *places], places, [*places[1:], len(terms)], strict=False):
        verb, ahead = terms[place], terms[start + 1 : place]
        helper = _helper(ahead)
        before, after = phrases(ahead[:helper]), phrases(terms[place + 1 : end])
        subjects = [phrase for phrase in before if phrase.lead in ("", *english.SUBORDINATORS) and phrase.head][-1:]
        is_finite = helper is not None or not verb.text.endswith("ing")
        if not is_finite or (ahead and ahead[-1].text in english.RELATIVES):
            subjects = before[-1:] + subjects
        # "Brine lying in a sag had pitted the pipe" is about the brine.
        subjects += found[-1].subjects if found and (not subjects or not is_past(found[-1].verb.text)) else []
        passive = is_past(verb.text) and helper is not None and any(t.kind == "copula" for t in ahead[helper:])
        found.append(Frame(verb, number, passive or bool(after and after[0].lead == "by"), subjects, after))
    return found


def _helper(ahead: list[Term]) -> int | None:
    """Where the "had been" or "was" before a verb begins."""
    near = range(max(0, len(ahead) - 3), len(ahead))
    places = (place for place in near if ahead[place].kind in ("copula", "auxiliary"))
    return next((p for p in places if not any(t.text.casefold() in english.ARTICLES for t in ahead[p:])), None)


def verbless_runs(clause: Clause) -> list[list[Phrase]]:
    """A clause's noun phrases, parted at its verbs."""
    terms = _words(clause)
    places = _verbs(terms)
    return [phrases(terms[start + 1 : end]) for start, end in zip([-1, *places], [*places, len(terms)], strict=True)]


def _verbs(terms: list[Term]) -> list[int]:
    places = [place for place in range(len(terms)) if _is_verb(terms, place)]
    # "Trapped gas kept it dry" opens with an adjective.
    if places[1:] and places[0] == 0 and terms[1].kind == "word" and not terms[places[1]].text.endswith("ing"):
        return places[1:]
    return places


def _is_verb(terms: list[Term], place: int) -> bool:
    """A past form, a gerund, a word before its object, or whatever follows "was" or "must"."""
    term, following = terms[place], terms[place + 1] if place + 1 < len(terms) else None
    if term.kind not in ("word", "neutral", "rose", "fell") or term.text in english.MODALS or term.is_adverb:
        return False
    before = next((t for t in reversed(terms[:place]) if not t.is_adverb), None)
    takes_object = following is not None and following.text.casefold() in english.DETERMINERS
    if before is None:
        return is_past(term.text) or (takes_object and not term.text.endswith("s"))
    if before.kind == "copula":
        return is_past(term.text) or term.text.endswith("ing") or following is None or following.kind != "word"
    word = before.text.casefold()
    if word in english.MODALS or (before is terms[0] and before.kind == "pronoun" and word not in english.POSSESSIVES):
        return True
    if before.kind == "number" and before.quantity and before.quantity.unit and takes_object:
        return True
    if before.kind in _BEFORE_A_NOUN or word in english.ARTICLES | english.POSSESSIVES | english.PLACING:
        return False
    if term.text.endswith("ing"):
        return before.kind == "word" and (takes_object or (following is not None and following.kind == "preposition"))
    return is_past(term.text) or (
        takes_object and before.kind == "word" and before.text.endswith("s") != term.text.endswith("s")
    )


def _words(clause: Clause) -> list[Term]:
    """In "the cause was rust", "was" links no state to a subject, and is left out."""
    terms = _flat(clause.terms)
    return terms[1:] if "because" in clause.joints and terms[1:] and terms[0].kind == "copula" else terms


def _flat(terms: list[Term]) -> list[Term]:
    """With each cell as the words that spell it."""
    return [part for term in terms for part in (_flat(tagged(term.parts)) if term.parts else [term])]
