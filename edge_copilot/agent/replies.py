"""A message as a reply to `clarify`: a "yes", a reading that is picked, or another word for an unknown one."""

import re
from itertools import pairwise

from edge_copilot.agent.conversation import Conversation
from edge_copilot.agent.leaning import is_pointer
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.tokens import ENGLISH, Token, phrases, tokenise
from edge_copilot.memory import Turn
from edge_copilot.query.plan import Plan
from edge_copilot.query.text import parse_plan

_ORDINALS: dict[str, int] = ENGLISH["memory"]["ordinals"]
_QUIET = ("filler", "join", "me")


class Replies:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.last = conversation.turns[0] if conversation.turns else Turn("", "", "")

    @property
    def question(self) -> str:
        """The question whose readings were offered, if any were."""
        return self.last.question if self.last.options else ""

    @property
    def points(self) -> bool:
        """Whether what was asked back is a word like "it", which stands for something else each time."""
        return is_pointer(self.last.unclear)

    def confirmed(self, message: str) -> str:
        """A "yes" to a change that was offered today stands for that change."""
        said = " ".join(token.word for token in tokenise(message) if token.kind != "mark")
        waits = self.last.offered and self.last.day == str(self.conversation.today)
        return self.last.question if waits and said in phrases(ENGLISH["agreeing"]) else message

    def picked(self, linked: Linked) -> Plan | None:
        """The reading that is picked by its number, or by words that only it has."""
        options, words = self.last.options, _telling(linked)
        if not options or not words:
            return None
        number = len(words) == 1 and (words[0].number or _ORDINALS.get(words[0].word))
        unclear = words[0].word in ENGLISH["assenting"].split() and len(options) > 1
        if isinstance(number, int) and 0 < number <= len(options) and not unclear:
            return parse_plan(options[number - 1][1])
        wanted = {token.key for token in words}
        fitting = [plan for reading, plan in options if wanted <= {token.key for token in tokenise(reading)}]
        return parse_plan(fitting[0]) if len(fitting) == 1 else None

    def completed(self, linked: Linked) -> Linked:
        """A short reply to "I don't know what X means" stands in for X."""
        path = [span for span in linked.likeliest() if span.sense.kind not in (*_QUIET, "total")]
        kinds = [span.sense.kind for span in path]
        if self.points:
            fits = kinds[-1:] in (["entity"], ["record"])
        else:
            fits = set(kinds) <= {"topic", "field", "filter", "entity"} and ("topic", "entity") not in pairwise(kinds)
        names = 0 < len(path) <= 2 and fits
        # More words than "I mean …" make a follow-up of it.
        others = sum(token.kind == "word" for token in linked.tokens) - sum(span.end - span.start for span in path)
        if not self.last.unclear or not names or others > 2 or len({s.sense.topic for s in path}) > 1:
            return linked
        words = " ".join(linked.said(span) for span in path)
        if self.points and " " in self.last.unclear:
            # A name narrows "the job", where it replaces "it".
            words = f"{self.last.unclear} {words}"
        unclear = re.compile(rf"(?<!\w){re.escape(self.last.unclear)}(?!\w)", re.IGNORECASE)
        return self.conversation.link(unclear.sub(lambda _: words, self.last.question, count=1))


def _telling(linked: Linked) -> list[Token]:
    spans = [s for s in linked.likeliest() if s.sense.kind not in _QUIET or linked.tokens[s.start].word in _ORDINALS]
    tokens = [token for span in spans for token in linked.tokens[span.start : span.end]]
    return [token for token in tokens if token.word not in ENGLISH["picking"].split()]
