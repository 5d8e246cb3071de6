"""Handing an answer, a chat or a snapshot of the records to the user as a file."""

import asyncio
import re
import tempfile
from pathlib import Path

from edge_copilot import Copilot
from edge_copilot.reports import Exported, Exports, export_answer
from edge_ui import dialogs, files
from edge_ui.answers import AnswerView
from edge_ui.visit import Visit
from edge_ui.words import Words

say = Words("exporting")
_FORMATS = ("pdf", "xlsx", "csv", "geojson")


async def save_answer(view: AnswerView) -> None:
    answer, result = view.answer, view.answer.result
    formats = _FORMATS if result and result.columns else _FORMATS[:1]
    if format := await dialogs.choose(view.visit.page, say("choose"), [(say(f"formats.{f}"), f) for f in formats]):
        # Once a chip has changed the plan, the answer is no longer to the question that was typed.
        asked = view.turn.message if view.turn and result and view.turn.result_id == result.id else ""
        exported = await asyncio.to_thread(export_answer, answer, format, asked)
        await _hand_over(view.visit, result.title if result else "", format, exported)


async def save_chat(visit: Visit, chat: str) -> None:
    exported = await visit.device.surveying(lambda copilot: Exports(copilot, visit.user).chat(chat))
    await _hand_over(visit, chat, "pdf", exported)


async def save_snapshot(visit: Visit) -> None:
    def snapshot(copilot: Copilot) -> Exported:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "snapshot.db")
            Exports(copilot).snapshot(path, visit.device.today)
            return Exported(path.read_bytes())

    await _hand_over(visit, "snapshot", "db", await visit.device.surveying(snapshot))


async def _hand_over(visit: Visit, title: str, suffix: str, exported: Exported) -> None:
    name = "-".join(re.findall(r"\w+", title.lower()))[:60] or "answer"
    await files.save(f"{name}.{suffix}", exported.data)
    if exported.warnings:
        dialogs.tell(visit.page, say("saved_with_gaps"), "\n".join(exported.warnings))
