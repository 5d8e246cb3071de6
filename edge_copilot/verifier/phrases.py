"""A clause's verbs, and the noun phrases between them."""

from dataclasses import dataclass, field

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


def verbless_runs(clause: Clause) -> list[list[Phrase]]:
    """A clause's noun phrases, parted at its verbs."""
    terms = plain_terms(clause)
    places = verb_places(terms)
    return [phrases(terms[start + 1 : end]) for start, end in zip([-1, *places], [*places, len(terms)], strict=True)]


def verb_places(terms: list[Term]) -> list[int]:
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
    if before.kind == "number" and before.quantity and before.quantity.unit:
        return takes_object or (term.text.endswith("ing") and following is not None and following.kind == "preposition")
    if before.kind in _BEFORE_A_NOUN or word in english.ARTICLES | english.POSSESSIVES | english.PLACING:
        return False
    if is_past(word) and following is not None and following.kind == "word":
        return False
    if term.text.endswith("ing"):
        leads_on = takes_object or term.kind == "neutral" or (following is not None and following.kind == "preposition")
        return before.kind == "word" and leads_on
    return is_past(term.text) or (
        takes_object and before.kind == "word" and before.text.endswith("s") != term.text.endswith("s")
    )


def plain_terms(clause: Clause) -> list[Term]:
    """In "the cause was rust", "was" links no state to a subject, and is left out."""
    terms = _flat(clause.terms)
    return terms[1:] if "because" in clause.joints and terms[1:] and terms[0].kind == "copula" else terms


def _flat(terms: list[Term]) -> list[Term]:
    """With each cell as the words that spell it."""
    return [part for term in terms for part in (_flat(tagged(term.parts)) if term.parts else [term])]
