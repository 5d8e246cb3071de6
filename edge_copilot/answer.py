"""What every question and query gives back."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from edge_models.requests import Usage

from edge_copilot.query.result import Result
from edge_copilot.visuals import Visual, choose_visual

Status = Literal["answered", "no_data", "clarify", "recorded", "error"]
MOST_CITED_RECORDS = 200


@dataclass(frozen=True)
class Option:
    """A reading to choose, after `clarify`."""

    reading: str
    plan: str


@dataclass
class Answer:
    status: Status
    text: str
    reading: str = ""
    result: Result | None = None
    visual: Visual | None = None
    citations: list[str] = field(default_factory=list)
    options: list[Option] = field(default_factory=list)
    parts: list["Answer"] = field(default_factory=list)
    model: str | None = None
    tokens: Usage = field(default_factory=Usage)
    seconds_to_result: float = 0.0
    seconds: float = 0.0
    # After `clarify`, a change in plain words, which a reply of "yes" makes.
    offer: str = ""
    lessons: list[str] = field(default_factory=list)
    # How many summaries the model drafted, and of how many the verifier refused any sentence.
    drafts: int = 0
    drafts_refused: int = 0

    def to_json(self) -> dict[str, Any]:
        result = self.result or Result([], [])
        return {
            "status": self.status,
            "text": self.text,
            "reading": self.reading,
            "plan": result.plan or None,
            "value": result.value,
            "columns": [column.name for column in result.columns],
            "rows": result.rows,
            "visual": self.visual.to_json() if self.visual else None,
            "citations": self.citations,
            "options": [asdict(option) for option in self.options],
            "parts": [part.to_json() for part in self.parts],
            "lessons": self.lessons,
            "result_id": result.id or None,
            "model": self.model,
            "tokens": asdict(self.tokens),
            "seconds": {"result": round(self.seconds_to_result, 4), "total": round(self.seconds, 4)},
        }


def answer_from(result: Result, asked_visual: str = "") -> Answer:
    """The answer that a result gives by itself, with no model."""
    visual, misfit = choose_visual(result, asked_visual or None)
    empty = [column.role for column in result.columns] == ["measure"] and result.rows == [[None]]
    text = " ".join(filter(None, [result.headline, *result.remarks, misfit]))
    citations = [*result.sources[:MOST_CITED_RECORDS], *result.sections]
    return Answer("no_data" if empty else "answered", text, result.reading, result, visual, citations)
