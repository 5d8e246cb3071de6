"""Senses that a word cannot have where it stands. Only an inferred pack has words that nobody has checked."""

from collections import defaultdict
from collections.abc import Callable

from edge_copilot.agent.kindred import is_countable, is_visit_word, listed
from edge_copilot.agent.names import PARTIAL
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.spelling import is_word
from edge_copilot.agent.tokens import ENGLISH, Token
from edge_copilot.query import plan as p

_ARTICLES = ENGLISH["articles"].split()


def in_place(spans: list[Span], tokens: list[Token], text: str) -> list[Span]:
    placing = _Placing(spans, tokens, text)
    return [span for span in spans if not placing.rules_out(span)]


class _Placing:
    """Each kind of sense has one test, which is true of a span that is out of place."""

    def __init__(self, spans: list[Span], tokens: list[Token], text: str) -> None:
        self.tokens, self.text = tokens, text
        self.starting, self.ending = defaultdict[int, list[Span]](list), defaultdict[int, list[Span]](list)
        for span in spans:
            self.starting[span.start].append(span)
            self.ending[span.end].append(span)

    def rules_out(self, span: Span) -> bool:
        test = _TESTS.get(span.sense.kind)
        return test is not None and test(self, span)

    def _word(self, index: int) -> str:
        return self.tokens[index].word if 0 <= index < len(self.tokens) else ""

    def _before(self, span: Span) -> set[str]:
        return {other.sense.kind for other in self.ending[span.start]}

    def _from(self, index: int) -> set[str]:
        return {other.sense.kind for other in self.starting[index]}

    def _rivals(self, span: Span) -> list[Sense]:
        return [other.sense for other in self.starting[span.start] if other.end == span.end]

    def topic(self, span: Span) -> bool:
        """The "site" of "on-site" names no sites, and "tests" is a noun before it is a verb."""
        sense = span.sense
        if sense.role == "verb":
            plural = sense.inflected and self._word(span.start).endswith("s")
            return plural and Sense("topic", sense.topic) in self._rivals(span)
        # What is "out of service" is in a state, and has had no service.
        if f"{self._word(span.start - 2)} {self._word(span.start - 1)}" == ENGLISH["lacking"]:
            return not self._word(span.end - 1).endswith("s")
        joined = not sense.role and self.tokens[span.start].gap == "-"
        return joined and not self._before(span).isdisjoint(("join", "filler"))

    def part_of_a_name(self, span: Span) -> bool:
        """Not all kennels have that word in their name, nor is every "crane" the firm Crane Brothers."""
        token = self.tokens[span.start]
        if span.sense.cost < PARTIAL or span.end > span.start + 1:
            return False
        introduced = any(other.sense.role in ("at", "of", "verb") for other in self.ending[span.start])
        ordinary = self.text[token.start].islower() and is_word(token.word) and not introduced
        return ordinary or (token.word.endswith("s") and is_countable(token.word))

    def start_of_a_period(self, span: Span) -> bool:
        """ "Last month" and "this year" are periods."""
        dated = any(other.sense.kind == "period" and other.end == span.end + 1 for other in self.starting[span.start])
        return dated and "bucket" in self._from(span.end) and self._word(span.start - 1) not in _ARTICLES

    def visual(self, span: Span) -> bool:
        """A "line segment" is not drawn as a line."""
        bare = bool(span.sense.role and span.start) and span.end == span.start + 1 and "join" not in self._before(span)
        return bare and not self._from(span.end).isdisjoint(("topic", "field"))

    def denial(self, span: Span) -> bool:
        """In "a zero rating" it is a number."""
        return self._word(span.start) == ENGLISH["zero"] and self._word(span.start - 1) in _ARTICLES

    def unit(self, span: Span) -> bool:
        """ "In" is inches only after a number, and "per year" gives no age."""
        rivals, before = {sense.kind for sense in self._rivals(span)}, self._before(span)
        return ("join" in rivals and "quantity" not in before) or ("bucket" in rivals and bool(before & {"each", "by"}))

    def part_of_a_column(self, span: Span) -> bool:
        """One word of a heading or a value may stand where only its everyday sense can."""
        sense, token, before = span.sense, self.tokens[span.start], self._before(span)
        if span.end > span.start + 1:
            return False
        if sense.kind == "filter" and sense.inflected:
            # "Inspected" is not the value "Inspection", nor the second word of "meter reading" the value "Read".
            if is_visit_word(token.word):
                return any((rival.kind, rival.role) == ("topic", "verb") for rival in self._rivals(span))
            if "field" in before and token.key in listed("nouns", "rows"):
                return True
        article = self._word(span.end) in _ARTICLES
        plain = token.key in listed("verbs", "empty") | listed("verbs", "tying")
        # "Earned an A" is not about the points earned.
        later = [other.sense for other in self.starting[span.end + 1]]
        valued = {other.field for other in later if other.kind == "filter" and other.cost < PARTIAL}
        if plain and article and sense.kind == "field" and valued and sense.field not in valued:
            return "quantity" not in self._from(span.end + 1)
        # In "which firm operates the most", the verb is no part of the value "Operational".
        weak = sense.inflected or sense.cost >= PARTIAL
        governs = article or "compare" in self._from(span.end)
        verb = (plain and (sense.kind == "filter" or article)) or isinstance(sense.condition, p.Matches)
        return weak and governs and verb and not before.isdisjoint(("topic", "field"))


_TESTS: dict[str, Callable[[_Placing, Span], bool]] = {
    "topic": _Placing.topic,
    "entity": _Placing.part_of_a_name,
    "newest": _Placing.start_of_a_period,
    "filler": _Placing.start_of_a_period,
    "visual": _Placing.visual,
    "not": _Placing.denial,
    "unit": _Placing.unit,
    "field": _Placing.part_of_a_column,
    "filter": _Placing.part_of_a_column,
}
