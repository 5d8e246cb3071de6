"""What each tool does, in plain values."""

import secrets
from dataclasses import asdict
from datetime import date
from threading import Event
from typing import Any

import apsw

from edge_copilot.answer import Answer
from edge_copilot.copilot import MAX_QUESTION, Copilot
from edge_copilot.datafiles import wording
from edge_copilot.errors import InputError
from edge_copilot.mcp.sealing import seal
from edge_copilot.packs.schema import Field, Topic
from edge_copilot.query.text import parse_plan
from edge_copilot.visuals import VISUAL_TYPES, choose_visual, render

WORDS = wording(__package__, "english.toml")
Json = dict[str, Any]
MOST_VALUES = 30


class Tools:
    def __init__(self, copilot: Copilot, *, user: str = "", writable: bool = False, today: date | None = None) -> None:
        if writable and not user:
            raise InputError(WORDS["writer_needed"])
        # The empty id has a memory too: that of whoever uses this device without saying who they are.
        self.user = user or f"guest-{secrets.token_hex(8)}"
        self.copilot, self.writable, self.today = copilot, writable, today
        if not writable:
            seal(copilot, self.user)

    def ask(self, question: str, chat: str, max_rows: int, cancel: Event) -> Json:
        def confirm(change: str) -> bool:
            if not self.writable:
                raise InputError(f"{WORDS['read_only']} {WORDS['change_asked'].format(change=change)}")
            return True

        try:
            answer = self.copilot.ask(
                question, user=self.user, chat=chat, today=self.today, confirm=confirm, cancel=cancel
            )
        except apsw.AuthError as error:
            raise InputError(WORDS["read_only"]) from error
        if answer.status == "recorded" and not self.writable:
            answer.text += f" {WORDS['not_kept']}"
        return _shortened(answer, max_rows)

    def run_plan(self, plan: str, max_rows: int) -> Json:
        return _shortened(self.copilot.query(plan, user=self.user, today=self.today), max_rows)

    def search_notes(self, query: str, within: list[str], limit: int) -> Json:
        if not query.strip() or len(query) > MAX_QUESTION:
            raise InputError(WORDS["bad_query"].format(most=MAX_QUESTION))
        if unknown := [name for name in within if not self.copilot.searcher.knows(name)]:
            raise InputError(WORDS["no_such_place"].format(name=unknown[0]))
        hits = self.copilot.search(query, user=self.user, within=within, today=self.today, limit=limit)
        return {"hits": [asdict(hit) for hit in hits]}

    def describe_data(self, topic: str) -> Json:
        session = self.copilot.session
        pack = session.pack
        if topic:
            found = pack.topic(topic)
            fields = [self._field(found, field) for field in found.fields.values() if not field.hidden]
            return _topic(found) | {"fields": fields}
        return {
            "pack": pack.title or pack.name,
            "today": str(session.clock(self.today).today),
            "timezone": pack.timezone,
            "topics": [_topic(each) for each in pack.topics.values()],
            "shelves": list(pack.shelves),
            "example_questions": list(pack.examples),
            "plan_language": WORDS["plan_language"],
            "visuals": list(VISUAL_TYPES),
        }

    def _field(self, topic: Topic, field: Field) -> Json:
        said = {"name": field.name, "type": field.type, "label": field.label, "unit": field.unit, "link": field.link}
        values = []
        if field.type == "category" and not field.link:
            plan = f"{topic.name} count by {field.name} order desc top {MOST_VALUES}"
            rows = self.copilot.run(parse_plan(plan), today=self.today).rows
            values = [row[0] for row in rows[:MOST_VALUES] if row[0] is not None]
        return {key: value for key, value in (said | {"commonest_values": values}).items() if value}

    def draw_result(self, result_id: str, visual: str) -> tuple[str, bytes]:
        """A caption, and a PNG."""
        if visual and visual not in VISUAL_TYPES:
            raise InputError(WORDS["no_such_visual"].format(name=visual, known=", ".join(VISUAL_TYPES)))
        result = self.copilot.result(result_id, user=self.user)
        chosen, misfit = choose_visual(result, visual or None)
        return " ".join(filter(None, [f"{chosen.type}: {result.reading}", misfit])), render(result, chosen)

    def verify_text(self, result_id: str, text: str) -> Json:
        return asdict(self.copilot.verify(result_id, text, user=self.user))


def _topic(topic: Topic) -> Json:
    return {"name": topic.name, "rows_are": topic.nouns} | ({"rule": topic.rule.statement} if topic.rule else {})


def _shortened(answer: Answer, max_rows: int) -> Json:
    """An agent's context is small, and it must be able to tell a cut list from a whole one."""
    said = answer.to_json()
    rows = said["rows"]
    parts = [_shortened(part, max_rows) for part in answer.parts]
    return said | {"rows": rows[:max_rows], "row_count": len(rows), "rows_cut": len(rows) > max_rows, "parts": parts}
