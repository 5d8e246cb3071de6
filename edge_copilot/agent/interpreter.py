"""The model's part in reading a question."""

from dataclasses import dataclass, replace

from edge_copilot.agent.focus import focuses
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.planner import Planner, Readings
from edge_copilot.agent.senses import Sense, Span


@dataclass(frozen=True)
class Interpreted:
    linked: Linked
    readings: Readings
    said: tuple[str, ...]


class Interpreter:
    def __init__(self, model, searcher):
        pass

    def choose(self, linked, rivals, describe):
        return None

    def interpret(self, linked, planner):
        return None

    def unknown_phrases(self, linked: Linked, planner: Planner) -> list[Span]:
        """The runs of words that mean nothing known, on the subject that explains most."""
        paths = [
            (focus.cost + cost, path)
            for focus in focuses(linked, planner.session)
            for cost, path in focus.linked.paths(1)
        ]
        found: list[Span] = []
        for span in min(paths, key=lambda each: each[0])[1]:
            if span.sense.kind == "unknown":
                found.append(replace(found.pop(), end=span.end) if found and found[-1].end == span.start else span)
        return found

    def ignoring(self, linked: Linked, unknown: list[Span]) -> Linked:
        return replace(linked, spans=[*linked.spans, *(replace(span, sense=Sense("filler")) for span in unknown)])
