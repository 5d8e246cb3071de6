"""What a stretch of a question can mean."""

from dataclasses import dataclass

from edge_copilot.query.periods import Period
from edge_copilot.query.plan import Condition

ASKING = ("which", "count", "who", "when", "much", "why", "how", "share", "place")
# What each span of a reading costs, so that fewer and longer ones are likelier.
SPAN_COST = 0.4
HINTS = ("cue", "about", "outcome", "ruling", "asks_documents", "mention", "citing", "source")


@dataclass(frozen=True)
class Sense:
    """One meaning. `kind` is an operator from `english.toml`, or one of:

    - `topic`: `role` is "verb" where the words are one;
    - `field`: `role` is "most", "least", "more" or "less" where the words also rank or compare, and
      `opposite` holds where its value is a word such as "none";
    - `filter`: a `condition` on `topic`. `role` is "noun" where the words can stand for the rows themselves;
    - `entity`: the `ids` of named things of `topic`; `record`: the id of one record;
    - `period`; `quantity`, a `number` with any `unit`; `unit`;
    - `document`, by its name in `role`;
    - `absent`: an id that doesn't exist; `unrecorded`: something that the records don't hold;
    - `filler`; `unknown`;
    - the `HINTS`, which mean something only beside other words. A `cue` is the group `number` of the `needs` that
      name a topic together.

    `cost` is how unlikely the meaning is, from 0 for the obvious one. It is `inflected` if the words are another
    form of those declared.
    """

    kind: str
    topic: str = ""
    field: str = ""
    role: str = ""
    ids: tuple[str, ...] = ()
    condition: Condition | None = None
    opposite: Condition | None = None
    period: Period | None = None
    number: float = 0
    unit: str = ""
    needs: int = 0
    cost: float = 0
    inflected: bool = False


@dataclass(frozen=True)
class Span:
    """The tokens from `start` up to `end`, in one sense.

    `spelt` is what a misspelling was taken for, and `guess` what other words were: nothing, if they were passed over.
    """

    start: int
    end: int
    sense: Sense
    spelt: str = ""
    guess: str | None = None
