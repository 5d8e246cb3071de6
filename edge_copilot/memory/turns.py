"""One message and its answer, as remembered."""

from dataclasses import dataclass, field


@dataclass
class Turn:
    message: str
    status: str
    text: str
    # The question as it would be asked with no chat before it.
    question: str = ""
    plan: str = ""
    result_id: str = ""
    # The plans offered by `clarify`, each after its reading.
    options: list[tuple[str, str]] = field(default_factory=list)
    # The words that `clarify` could not place.
    unclear: str = ""
    # Whether its question is a change that awaits a "yes".
    offered: bool = False
    chat: str = ""
    day: str = ""
    id: int = 0
