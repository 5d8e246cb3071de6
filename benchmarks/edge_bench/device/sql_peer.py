"""The obvious alternative to our agent: the same model, on the same runtime and prefix cache, writing SQL."""

import time
from dataclasses import asdict, replace
from typing import Any

import apsw
from edge_models import Generate, Message, Prompt

from edge_bench.device.rig import Rig
from edge_bench.device.scoring import Marked, marked
from edge_bench.suites import Case, either
from edge_copilot.datafiles import wording
from edge_copilot.errors import CopilotError
from edge_copilot.query.session import Session
from edge_copilot.store.database import quoted

_PROMPT = wording(__package__, "sql_peer.toml")
_MOST_TOKENS, _MOST_VALUES = 96, 30


class SqlPeer:
    """It is graded leniently: on rows and words alone, and with SQL that won't run taken as declining."""

    def __init__(self, rig: Rig) -> None:
        self._rig, self._session = rig, rig.copilot.session
        self._schema = "\n".join(_table(self._session, *entry) for entry in _PROMPT["tables"].items())
        self._chats: dict[str, tuple[Message, ...]] = {}

    def ask(self, case: Case) -> Marked:
        runtime = self._rig.runtime
        turns = (*self._chats.get(case.chat, ()), _request(case.user, case.question))
        request = Generate(Prompt(self._prefix(case), turns), _MOST_TOKENS, (";", "\n\n"))
        started = time.perf_counter() - runtime.seconds_preparing
        written = runtime.generate(request, self._rig.cancel)
        answer = self._answer(written.text.strip().removeprefix("```sql").strip("`\n "), case)
        seconds = time.perf_counter() - runtime.seconds_preparing - started
        if case.chat:
            self._chats[case.chat] = (*turns, Message("assistant", written.text))
        answer |= {"tokens": asdict(written.usage), "seconds": {"result": seconds, "total": seconds}}
        return marked(replace(case, visual="", cites=()), answer)

    def _prefix(self, case: Case) -> tuple[Message, ...]:
        shots = ((_request("", question), Message("assistant", sql)) for question, sql in _PROMPT["examples"])
        instruction = _PROMPT["instruction"].format(today=case.today, schema=self._schema)
        return Message("system", instruction), *(message for pair in shots for message in pair)

    def _answer(self, sql: str, case: Case) -> dict[str, Any]:
        clock = self._session.clock(case.today)
        moment: dict[str, Any] = {"now": clock.now, "horizon": clock.horizon, "today": str(clock.today)}
        try:
            rows = self._session.fetch(f"SELECT * FROM ({sql}\n)", moment)
        except (CopilotError, apsw.Error, KeyError):
            rows = None
        if not rows and case.expect.status != "answered":
            return {"status": either(case.expect.status)[0]}
        if rows is None:
            return {"status": "clarify"}
        value = rows[0][0] if len(rows) == 1 and len(rows[0]) == 1 else None
        return {"status": "answered", "value": value, "rows": rows, "text": repr(rows)}


def _request(user: str, question: str) -> Message:
    return Message("user", _PROMPT["request"].format(user=user, question=question) if user else question)


def _table(session: Session, name: str, columns: str) -> str:
    described = []
    for column in columns.split(", "):
        values = []
        if session.pack.topics[name].fields[column].type == "category" or name in _PROMPT["listed_whole"]:
            values = session.fetch(f"SELECT DISTINCT {quoted(column)} FROM {quoted(name)} ORDER BY 1")
        listed = "|".join(str(value) for (value,) in values[:_MOST_VALUES] if value is not None)
        described.append(f"{column} [{listed}]" if listed else column)
    return f"{name}({', '.join(described)})"
