"""How each answer was got: its steps, prompts, tokens and times. A trace is as private as its chat."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from threading import Event
from typing import TYPE_CHECKING, Any

from edge_models.requests import Choice, Choose, Generate, Generation, Prompt, Runtime

from edge_copilot.answer import Answer
from edge_copilot.errors import InputError
from edge_copilot.store.database import transaction
from edge_copilot.store.private import PrivateStore
from edge_copilot.times import stamp

if TYPE_CHECKING:
    from edge_copilot.agent.linker import Linked

FORMAT = 1
# For each person; and for one trace, and one text in it.
MOST_TRACES, MOST_BYTES, MOST_CHARACTERS = 500, 32_000, 4000


class Trace:
    """Collects what happens while one message is answered."""

    def __init__(self) -> None:
        self.steps: list[dict[str, Any]] = []
        self._started = time.perf_counter()
        self._guidance: Callable[[], str] = str

    @contextmanager
    def step(self, name: str, **details: object) -> Iterator[dict[str, Any]]:
        """More can be put in the step while it lasts."""
        began = time.perf_counter()
        step = {"step": name, "start": round(began - self._started, 4), **details}
        self.steps.append(step)
        try:
            yield step
        except Exception as error:
            step["error"] = str(error)
            raise
        finally:
            step["seconds"] = round(time.perf_counter() - began, 4)

    @contextmanager
    def reading(self, linked: "Linked", guidance: Callable[[str], str]) -> Iterator[None]:
        """Only requests made meanwhile get a person's guidance: what the model reads from a report serves everyone."""
        links = [[linked.said(s), s.sense.kind, s.sense.field or s.sense.topic] for s in linked.likeliest()]
        self._guidance = lambda: guidance(linked.text)
        try:
            with self.step("read", question=linked.text, links=links):
                yield
        finally:
            self._guidance = str

    def watching(self, runtime: Callable[[], Runtime | None]) -> Callable[[], Runtime | None]:
        return lambda: _Watched(found, self) if (found := runtime()) else None

    def guided(self, prompt: Prompt) -> Prompt:
        *earlier, last = prompt.turns
        guided = type(last)(last.role, self._guidance() + last.content)
        return Prompt(prompt.prefix, (*earlier, guided), prompt.lead)

    def to_json(self, message: str, answer: Answer) -> dict[str, Any]:
        parts = answer.parts or [answer]
        return {
            "format": FORMAT,
            "at": stamp(datetime.now(UTC)),
            "message": message,
            "status": answer.status,
            "plans": [part.result.plan for part in parts if part.result and part.result.plan],
            "results": [part.result.id for part in parts if part.result],
            "lessons": list(dict.fromkeys(key for part in parts for key in part.lessons)),
            "model": answer.model,
            "tokens": asdict(answer.tokens),
            "seconds": {"result": round(answer.seconds_to_result, 4), "total": round(answer.seconds, 4)},
            "steps": self.steps,
        }


class _Watched:
    def __init__(self, runtime: Runtime, trace: Trace) -> None:
        self._runtime, self._trace = runtime, trace

    @property
    def name(self) -> str:
        return self._runtime.name

    @property
    def context_size(self) -> int:
        return self._runtime.context_size

    def count(self, text: str) -> int:
        return self._runtime.count(text)

    def close(self) -> None:
        self._runtime.close()

    def choose(self, request: Choose, cancel: Event | None = None) -> Choice:
        prompt = self._trace.guided(request.prompt)
        with self._trace.step("model", **_shown(prompt), options=request.options) as step:
            choice = self._runtime.choose(Choose(prompt, request.options), cancel)
            step |= {"reply": request.options[choice.index], "tokens": asdict(choice.usage)}
        return choice

    def generate(self, request: Generate, cancel: Event | None = None) -> Generation:
        prompt = self._trace.guided(request.prompt)
        with self._trace.step("model", **_shown(prompt)) as step:
            written = self._runtime.generate(replace(request, prompt=prompt), cancel)
            step |= {"reply": written.text, "tokens": asdict(written.usage)}
        return written


def _shown(prompt: Prompt) -> dict[str, str]:
    prefix, turns = ("\n".join(f"{m.role}: {m.content}" for m in each) for each in (prompt.prefix, prompt.turns))
    return {"prefix": prefix, "prompt": f"{turns}\nassistant: {prompt.lead}".rstrip()}


def _clipped(value: Any, most: int) -> Any:
    if isinstance(value, dict):
        return {name: _clipped(item, most) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_clipped(item, most) for item in value[: max(most // 20, 3)]]
    return f"{value[:most]}…" if isinstance(value, str) and len(value) > most else value


class Traces:
    """One person's latest traces."""

    def __init__(self, private: PrivateStore, owner: str) -> None:
        self._db, self.owner = private.db, owner

    def keep(self, chat: str, trace: dict[str, Any]) -> None:
        text, most = json.dumps(trace), MOST_CHARACTERS
        while len(text) > MOST_BYTES and most:
            text, most = json.dumps(_clipped(trace, most) | {"clipped": True}), most // 2
        oldest = "SELECT id FROM traces WHERE owner = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2"
        with transaction(self._db):
            self._db.execute("INSERT INTO traces (owner, chat, trace) VALUES (?, ?, ?)", (self.owner, chat, text))
            self._db.execute(f"DELETE FROM traces WHERE owner = ?1 AND id <= ({oldest})", (self.owner, MOST_TRACES))

    def latest(self, most: int = MOST_TRACES, chat: str | None = None) -> list[dict[str, Any]]:
        """Newest first."""
        sql = "SELECT id, chat, trace FROM traces WHERE owner = ? AND chat = coalesce(?, chat) ORDER BY id DESC LIMIT ?"
        rows: Any = self._db.execute(sql, (self.owner, chat, most))
        return [{"id": f"T{key}", "chat": name, **json.loads(trace)} for key, name, trace in rows]

    def find(self, name: str) -> dict[str, Any]:
        """By its own id, or by that of a result."""
        for trace in self.latest():
            if name.upper() == trace["id"] or name in trace["results"]:
                return trace
        raise InputError(f"There is no trace {name[:40]!r} for {self.owner or 'a user with no id'}.")

    def as_json_lines(self) -> str:
        return "".join(f"{json.dumps(trace)}\n" for trace in reversed(self.latest()))
