"""A change that has been read and checked, and that nothing has written yet."""

from collections.abc import Callable
from dataclasses import dataclass

from edge_copilot.answer import Answer
from edge_copilot.errors import InputError
from edge_copilot.field.desk import Desk
from edge_copilot.field.statements.pieces import say


@dataclass(frozen=True)
class Proposed:
    # What would change, to show for confirmation.
    text: str
    # The same request in words that leave no doubt, where there are such.
    request: str
    write: Callable[[Desk], Answer]
    # A question that followed the request, to answer once the change is made.
    rest: str = ""


@dataclass(frozen=True)
class Context:
    desk: Desk
    message: str
    # The id of what the chat was last about.
    subject: str
    # What the speaker said, where the message is that put in plainer words.
    original: str = ""

    @property
    def reason(self) -> str:
        return self.original or self.message


class Unconfirmed(InputError):
    """A change that may not have been meant. It is offered, and a "yes" makes it."""

    def __init__(self, request: str) -> None:
        super().__init__(say("unsure", request=request))
        self.request = request
