"""A lesson says how to read words. It never holds an answer, so it stays true when the data changes."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal, get_args

from edge_copilot.agent.tokens import Token, tokenise
from edge_copilot.datafiles import Phrases, build
from edge_copilot.errors import CopilotError, InputError
from edge_copilot.field.desk import checked_text, id_for
from edge_copilot.query import plan as p
from edge_copilot.query.text import parse_plan

Kind = Literal["synonym", "group", "default", "example", "hint"]
# Only a lesson that is `on` is used. One that is `suggested` waits for its author, and the rounds set the last two.
State = Literal["on", "off", "suggested", "pruned", "rejected"]
KINDS: tuple[Kind, ...] = get_args(Kind)
STATES: tuple[State, ...] = get_args(State)
FORMAT = 1
MOST_WORDS, MOST_CHARACTERS, MOST_IN_HINT, MOST_IN_PLAN = 6, 500, 200, 5000
_PUNCTUATION = frozenset(".,;:?!\n—–-")
say = Phrases(__package__)


def key_of(tokens: list[Token]) -> str:
    """The same for every form of the same words."""
    return " ".join(token.key for token in tokens if token.word not in _PUNCTUATION)


@dataclass(frozen=True)
class Lesson:
    """What `words` mean, by its kind:

    - `synonym`: other words, or none if they narrow nothing;
    - `group`: the rows that a plan's conditions pick;
    - `default`: a plan's conditions, for questions on its topic that say nothing of their fields;
    - `example`: `words` are a whole question, and this is its plan;
    - `hint`: a sentence for the model.
    """

    kind: Kind
    words: str
    means: str
    state: State = "on"
    origin: str = ""
    # The questions that it put right. They stay on the device.
    fixed: tuple[str, ...] = ()
    # Whether it serves everyone who uses this device, and not its author alone.
    for_all: bool = False

    @cached_property
    def key(self) -> str:
        return key_of(tokenise(self.words))

    @cached_property
    def id(self) -> str:
        """Duplicates have one id, on every device."""
        return id_for("L", self.kind, self.key, self.means if self.planned else self.means.casefold())

    @property
    def planned(self) -> bool:
        return self.kind in ("group", "default", "example")

    @cached_property
    def plan(self) -> p.Plan:
        return parse_plan(self.means)

    @cached_property
    def claim(self) -> tuple[str, ...]:
        """Two lessons with one claim contradict each other."""
        if self.kind == "default":
            return self.kind, self.key, self.plan.topic, *p.fields_in(self.plan.where)
        return {"hint": (self.id,), "example": (self.kind, self.key)}.get(self.kind, ("meaning", self.key))

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    def checked(self) -> "Lesson":
        """Itself, if its form is sound. Whether it fits the pack is another matter."""
        words, means = checked_text(self.words, "A lesson's words"), checked_text(self.means, "A lesson's meaning")
        longest = {"synonym": MOST_CHARACTERS, "hint": MOST_IN_HINT}.get(self.kind, MOST_IN_PLAN)
        if len(words) > MOST_CHARACTERS or len(means) > longest or not (words + means).isprintable():
            raise InputError(say("too_long", words=MOST_CHARACTERS, means=longest))
        if not any(token.kind == "word" for token in tokenise(words)):
            raise InputError(say("no_words"))
        if self.kind != "example" and len(self.key.split()) > MOST_WORDS:
            raise InputError(say("too_many_words", most=MOST_WORDS))
        if not means and self.kind != "synonym":
            raise InputError(say("no_meaning", words=words))
        # The repr shows a condition on an earlier result, however deep in the plan it stands.
        if self.planned and "InResult(" in repr(self.plan):
            raise InputError(say("holds_result"))
        if self.kind in ("group", "default") and (
            not self.plan.where or self.plan != p.Plan(self.plan.topic, self.plan.where)
        ):
            raise InputError(say("only_conditions", kind=self.kind))
        return self


def lesson_from(said: dict[str, Any]) -> Lesson | None:
    """None if it is of a newer format or malformed. Another device may have written it."""
    try:
        rest = {name: value for name, value in said.items() if name != "format"}
        return build(Lesson, rest, "lesson").checked() if said.get("format") == FORMAT else None
    except CopilotError:
        return None
