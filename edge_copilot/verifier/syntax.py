"""Terms into clauses: numbers get their units and bounds, operators their roles, and "not" its scope."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from edge_copilot.verifier import english
from edge_copilot.verifier.lexer import Term, lex, number_term
from edge_copilot.verifier.values import Moment, Quantity

JOINTS = ("and", "pause", "turn", "because", "so")
SUPERLATIVES = ("highest", "lowest", "newest", "oldest")
COMPARATIVES = ("more", "less", "same", "differs", "later", "earlier")
QUANTIFIERS = ("count", "pair", "all", "some", "none", "majority", "share")
GLUE = ("filler", "pronoun", "copula", "auxiliary", "preposition", "than", "not", "reason", "neutral")


@dataclass
class Clause:
    terms: list[Term] = field(default_factory=list)
    # The kinds of the joints that lead into it.
    joints: set[str] = field(default_factory=set)
    # The last of those joints as it is written, such as "which" or "until".
    opener: str = ""

    def of(self, *kinds: str) -> list[Term]:
        return [term for term in self.terms if term.kind in kinds]

    @property
    def content(self) -> list[Term]:
        return [term for term in self.terms if term.kind not in GLUE]

    @property
    def is_order(self) -> bool:
        """True of "Clean the filter", but not of "Cleaned the filter" or "Filter cleaned"."""
        words = [term.text.casefold() for term in self.terms]
        return (
            len(words) > 1
            and self.terms[0].kind in ("word", "neutral")
            and not (is_past(words[0]) or words[0].endswith(("ing", "s")))
            and words[1] in english.DETERMINERS
            and not self.of("copula", "auxiliary")
        )

    @property
    def text(self) -> str:
        return " ".join(term.text for term in self.terms).replace(" s ", "'s ")


def is_past(word: str) -> bool:
    word = word.partition(" ")[0].casefold()
    return (word.endswith("ed") and not word.endswith("eed")) or word in english.IRREGULAR_PAST


def tells(clause: Clause) -> bool:
    """Whether it is in the past tense."""
    helpers = [t.text.casefold() for t in clause.terms if t.kind in ("copula", "auxiliary") or t.text in english.MODALS]
    if helpers:
        return helpers[0] in english.PAST_HELPERS
    return any(is_past(term.text) for term in clause.terms[:1]) or any(
        is_past(term.text) and before.kind in ("word", "pronoun", "id")
        for before, term in zip(clause.terms, clause.terms[1:], strict=False)
    )


def content(text: str) -> list[Term]:
    return [term for clause in clauses(lex(text)) for term in clause.content]


def clauses(terms: list[Term]) -> list[Clause]:
    found = [Clause()]
    for term in tagged(terms):
        if term.kind == "shows":
            # A sign is explained by what it shows, so that is offered as its cause. A reading is only interpreted.
            term.kind = "pause" if any(clause.of("number") for clause in found) else "because"
        if term.kind not in JOINTS:
            found[-1].terms.append(term)
        elif found[-1].terms:
            found.append(Clause(joints={term.kind}, opener=term.text.casefold()))
        else:
            found[-1].joints.add(term.kind)
            found[-1].opener = term.text.casefold()
    hedged = doubted = False
    for clause in found:
        # "Under §4" compares nothing.
        if (
            clause.terms[:1]
            and clause.terms[0].text == "under"
            and clause.of("section", "id")
            and not clause.of("number")
        ):
            clause.terms[0].kind = "preposition"
        is_alternative = clause.opener == "or" or any(term.kind == "not" for term in clause.terms[:1])
        _scope(clause, tentative=(hedged and "because" in clause.joints) or (doubted and is_alternative))
        doubted = any(term.tentative for term in clause.terms[-1:])
        _rule_out_purpose(clause.terms)
        # The doubt in "probably caused by X" belongs to X, and in "probably X or Y" or "X, not Y" to Y too.
        hedged = any(term.kind == "neutral" and term.key in english.TENTATIVE for term in clause.terms[-1:])
    return [clause for clause in found if clause.terms]


def tagged(terms: list[Term]) -> list[Term]:
    terms = _with_units(_spelt_numbers(terms))
    words = _words(terms)
    found: list[Term] = []
    position = 0
    while position < len(terms):
        length, term = _bounded(terms, words, position) or _operator(terms[position], words, position)
        # "It is off" says something, where "it was lifted off" has a mere particle.
        is_state = words[position] in english.STATES and length == 1 and follows_copula(found)
        found.append(replace(term, kind="word") if is_state else term)
        position += length
    return found


def follows_copula(before: list[Term]) -> bool:
    """Whether these end in "is", "is not" or "is still"."""
    return next((t.kind for t in reversed(before) if not (t.is_adverb or t.kind == "filler")), "") == "copula"


def _words(terms: list[Term]) -> list[str]:
    return [term.text.casefold() if term.kind == "word" else "" for term in terms]


def _spelt_numbers(terms: list[Term]) -> list[Term]:
    """Join "two hundred and six", and "1.2 million"."""
    words = [*_words(terms), "", ""]
    found: list[Term] = []
    start = 0
    while start < len(terms):
        first, end = terms[start].quantity, start + (terms[start].quantity is not None)
        done, value, step = 0.0, first.value if first else 0.0, first.step if first else 1.0
        room = 0 if first else 100
        while True:
            word = words[end]
            if english.NUMBERS.get(word, room) < room:
                value += english.NUMBERS[word]
                room, step = 10 if english.NUMBERS[word] >= 20 else 0, 1
            elif word in english.SCALES and end - start < 12:
                value, room = (value or 1) * english.SCALES[word], 100
                step *= english.SCALES[word] if english.SCALES[word] >= 1000 else 1
                done, value = (done + value, 0) if english.SCALES[word] >= 1000 else (done, value)
            elif not (word == "and" and end > start and room == 100 and words[end + 1] in english.NUMBERS):
                break
            end += 1
        if end - start > (first is not None):
            text = " ".join(term.text for term in terms[start:end])
            found.append(number_term(text, Quantity(done + value, step, first.unit if first else None)))
        else:
            found.append(terms[start])
        start = max(end, start + 1)
    return found


def _with_units(terms: list[Term]) -> list[Term]:
    words = _words(terms)
    found: list[Term] = []
    position = 0
    while position < len(terms):
        term = terms[position]
        position += 1
        if quantity := term.quantity:
            start = position
            if found and quantity.unit is None and found[-1].text.isupper() and found[-1].text in english.UNIT_WORDS:
                quantity = replace(quantity, unit=found.pop().text)
            if (unit := english.longest(english.UNITS, words, position)) and quantity.unit in (None, unit[1]):
                quantity, position = replace(quantity, unit=unit[1]), position + unit[0]
            if bound := english.longest(english.TRAILING_BOUNDS, words, position):
                quantity, position = replace(quantity, bound=bound[1]), position + bound[0]
            text = " ".join([term.text, *(part.text for part in terms[start:position])])
            term = replace(term, text=text.replace("° ", "°").replace(" %", "%"), quantity=quantity)
            # A bare 2026 may be a year or a number.
            if term.text.isdecimal() and len(term.text) == 4 and 1900 <= quantity.value < 2100:
                term.moment = Moment(year=int(quantity.value))
        found.append(term)
    return found


def _bounded(terms: list[Term], words: list[str], position: int) -> tuple[int, Term] | None:
    """A number or date, together with the "more than" or "before" that leads it."""
    for phrases in (english.DATE_BOUNDS, english.BOUNDS):
        if not (bound := english.longest(phrases, words, position)):
            continue
        end = position + bound[0]
        named = end < len(terms) and words[end] in ("the", "its")
        if end + named >= len(terms):
            continue
        term = terms[end + named]
        text = " ".join(part.text for part in terms[position : end + named + 1])
        if phrases is english.DATE_BOUNDS and term.moment:
            return bound[0] + named + 1, Term("date", text, term.key, moment=replace(term.moment, bound=bound[1]))
        if phrases is english.BOUNDS and term.quantity and term.quantity.bound == "=":
            quantity = replace(term.quantity, bound=bound[1])
            return bound[0] + named + 1, replace(term, text=text, quantity=quantity, moment=None, named=named)
    return None


def _operator(term: Term, words: list[str], position: int) -> tuple[int, Term]:
    if meant := english.longest(english.REWORDINGS, words, position):
        return meant[0], Term("word", " ".join(words[position : position + meant[0]]), english.root(meant[1]))
    if term.key in english.WORKERS and english.SAYING.intersection(words[position + 1 : position + 2]):
        return 1, replace(term, kind="neutral")
    if role := english.longest(english.ROLES, words, position):
        return role[0], Term(
            role[1], " ".join(words[position : position + role[0]]), term.key, is_prefix=term.is_prefix
        )
    if words[position] in english.ORDINALS:
        return 1, Term("ordinal", term.text, str(english.ORDINALS[words[position]]))
    return 1, replace(term, kind="neutral") if term.kind == "word" and term.key in english.NEUTRAL else replace(term)


def _scope(clause: Clause, tentative: bool) -> None:
    """A "not" covers the next phrase. With no phrase after it ("a leak was not found"), it covers what came before."""
    negating = reached = in_object = False
    for term in clause.terms:
        if term.kind == "not":
            negating, reached = not negating or reached, False
        elif term.kind in ("preposition", "than") and reached:
            negating = reached = in_object = False
        elif term.kind == "filler" and reached:
            in_object = True
        elif negating and reached and term.kind == "word" and term.key in english.EXISTENCE:
            term.kind = "neutral"
        elif term.kind not in GLUE:
            term.negated, term.tentative, term.in_object = negating, tentative, in_object
            reached = negating
        tentative = tentative or term.key in english.TENTATIVE
    if negating and not reached:
        # "The source of the smell was not found" does not deny the smell.
        aside = False
        for term in clause.terms:
            aside = aside or (term.kind == "preposition" and any(other.negated for other in clause.terms))
            term.negated, term.in_object = term.kind not in GLUE and not aside, aside
        if not clause.content:
            clause.terms.append(Term("word", "not", "not", negated=True))


def _rule_out_purpose(terms: list[Term]) -> None:
    """Read "too little air for burning" and "too stiff to turn" as saying that it did not burn or turn."""
    if any(term.key in english.LACKING and not term.negated for term in terms) or any(
        left.text.casefold() == "too" and right.kind == "word" and not right.negated for left, right in pairwise(terms)
    ):
        for place, (term, following) in enumerate(pairwise(terms)):
            if term.text == "for" or (term.text == "to" and following.kind == "word"):
                for purpose in Clause(terms[place:]).content[:1]:
                    purpose.negated |= purpose.kind == "word"
