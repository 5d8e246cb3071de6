"""The exports that the command line and the app offer."""

from contextlib import suppress
from datetime import date
from pathlib import Path

from edge_copilot.answer import Answer, answer_from
from edge_copilot.copilot import Copilot
from edge_copilot.errors import InputError, PlanError
from edge_copilot.memory.turns import Turn
from edge_copilot.query.result import Result
from edge_copilot.query.text import parse_plan
from edge_copilot.reports.files import SAY, Exported

FORMATS = ("csv", "xlsx", "geojson", "pdf")


def format_of(path: Path) -> str:
    if (format := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError(f"Cannot save to {path}: the name must end in .csv, .xlsx, .geojson or .pdf.")
    return format


def export_answer(answer: Answer, format: str, question: str = "") -> Exported:
    """An answer as a PDF report, or its rows in one of the other `FORMATS`."""
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. The formats are: {', '.join(FORMATS)}.")
    if format == "pdf":
        from edge_copilot.reports.pdf import Entry, as_pdf

        title = answer.result.title if answer.result and not answer.parts else ""
        return as_pdf(title or SAY["answer_title"], [Entry(question, answer)])
    if not (answer.result and answer.result.columns):
        raise InputError(f"This answer has no rows to save as {format}. It can be saved as a PDF.")
    from edge_copilot.reports import tables

    exported = {"csv": tables.as_csv, "xlsx": tables.as_xlsx, "geojson": tables.as_geojson}[format](answer.result)
    exported.warnings += [SAY["warnings"]["last_part"]] if answer.parts else []
    return exported


class Exports:
    """What one person may take out: their own results and chats, and the shared records."""

    def __init__(self, copilot: Copilot, user: str = "") -> None:
        self._copilot, self._user = copilot, user

    def result(self, result_id: str, format: str) -> Exported:
        """A kept result, as it was when it was given."""
        result = self._copilot.result(result_id, user=self._user)
        turn = next((t for t in self._copilot.memory(self._user).turns() if t.result_id == result_id), None)
        return export_answer(self._answer(turn) if turn else _drawn(result), format, turn.message if turn else "")

    def chat(self, name: str) -> Exported:
        """A chat as a PDF report."""
        from edge_copilot.reports.pdf import Entry, as_pdf

        if not (turns := self._copilot.memory(self._user).turns(name)):
            raise InputError(f"There is no chat {name!r} for {self._user or 'a user with no id'}.")
        entries = [Entry(turn.message, self._answer(turn), turn.day) for turn in reversed(turns)]
        return as_pdf(SAY["chat_title"].format(name=name), entries)

    def snapshot(self, path: Path, today: date | None = None) -> dict[str, int]:
        """Write the shared records as a SQLite file, and return the number of rows in each table."""
        from edge_copilot.reports.snapshot import write_snapshot

        return write_snapshot(self._copilot.session, path, today)

    def _answer(self, turn: Turn) -> Answer:
        from edge_copilot.memory.own import MOST_TEXT

        # A turn keeps only the start of a long answer.
        text = turn.text + ("…" if len(turn.text) >= MOST_TEXT else "")
        if not turn.result_id:
            return Answer("answered", text)
        try:
            answer = _drawn(self._copilot.result(turn.result_id, user=self._user))
        except InputError:
            return Answer("answered", f"{text}\n{SAY['result_gone']}")
        answer.text = text
        return answer


def _drawn(result: Result) -> Answer:
    """A result with the visual that its plan asked for."""
    with suppress(PlanError):
        return answer_from(result, parse_plan(result.plan).visual)
    return answer_from(result)
