"""The one public class. The command line, the app and the benchmarks all go through it."""

import os
import secrets
import time
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Self

import edge_models
import platformdirs
from edge_models.library import is_wanted
from edge_models.requests import Runtime

from edge_copilot.answer import Answer, answer_from
from edge_copilot.errors import InputError, PlanError
from edge_copilot.fiction import is_fictional
from edge_copilot.field.exporting import export_field_work
from edge_copilot.field.work import FieldWork
from edge_copilot.freshness import staleness
from edge_copilot.memory import Memory
from edge_copilot.query.plan import Plan
from edge_copilot.query.result import Result
from edge_copilot.query.runner import run_plan
from edge_copilot.query.session import Session
from edge_copilot.query.text import parse_plan
from edge_copilot.rules.listing import Listing, list_rules, unread_warnings
from edge_copilot.store.exporter import export
from edge_copilot.store.importer import ImportReport, import_paths
from edge_copilot.store.private import PrivateStore
from edge_copilot.store.shared import Store
from edge_copilot.visuals import VISUAL_TYPES

if TYPE_CHECKING:
    from edge_copilot.agent.linker import Linker
    from edge_copilot.intake import Options
    from edge_copilot.search.searcher import Hit, Searcher
    from edge_copilot.verifier import Verdict

PathLike = str | os.PathLike[str]
MAX_QUESTION = 4000


def default_home() -> Path:
    return Path(os.environ.get("EDGE_COPILOT_HOME") or platformdirs.user_data_path("edge-copilot", False) / "home")


class Copilot(FieldWork):
    """A home folder, open. Use one from one thread at a time.

    `model` is a catalog name, a GGUF file, a runtime, "none", or by default the model in use if there is one.
    `store`, `private`, `session`, `linker`, `searcher`, `without`, `runtime` and `run` serve the product's own
    packages, and are not public.
    """

    def __init__(self, home: PathLike | None = None, *, model: PathLike | Runtime | None = None) -> None:
        self.home = Path(home).expanduser() if home else default_home()
        self.store = Store(self.home)
        try:
            self.private = PrivateStore(self.home)
        except BaseException:
            self.store.close()
            raise
        # The steps that the benchmark turns off to show their worth: "check" and "verifier".
        self.without: frozenset[str] = frozenset()
        self._model = os.fspath(model) if isinstance(model, os.PathLike) else model
        self._session: Session | None = None
        self._runtime: Runtime | None = None
        self._linker: Linker | None = None
        self._searcher: Searcher | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        if self._runtime and self._runtime is not self._model:
            self._runtime.close()
        self.store.close()
        self.private.close()

    @property
    def session(self) -> Session:
        """The store as it is now, with its documents read."""
        if self._session is None or self._session.generation != self.store.generation:
            self._session = Session(self.store)
        return self._session

    @property
    def linker(self) -> "Linker":
        from edge_copilot.agent.linker import Linker

        if self._linker is None or self._linker.session is not self.session:
            self._linker = Linker(self.session)
        return self._linker

    @property
    def searcher(self) -> "Searcher":
        from edge_copilot.search.searcher import Searcher

        if self._searcher is None or self._searcher.session is not self.session:
            self._searcher = Searcher(self.session)
        return self._searcher

    def runtime(self) -> Runtime | None:
        """The model, loaded at first use. None if there is to be none, or none is installed."""
        if self._runtime is None and self.model_name:
            self._runtime = (
                edge_models.open_runtime(self._model) if isinstance(self._model, str | None) else self._model
            )
        return self._runtime

    @property
    def model_name(self) -> str | None:
        """The name of the model that answers use, without loading it."""
        if isinstance(self._model, str | None):
            return edge_models.resolve(self._model).label if is_wanted(self._model) else None
        return self._model.name or None

    def warm_up(self) -> None:
        """Do now what would slow the first answers."""
        from edge_copilot.agent.helper import Helper

        if self.model_name:
            Helper(self.runtime).warm_up(self.store.pack if self.store.has_pack else None)
        if self.store.generation:
            self.linker.link("", self.session.clock().today)

    def ask(
        self,
        question: str,
        *,
        user: str = "",
        chat: str = "",
        today: date | None = None,
        on_result: Callable[[Answer], None] | None = None,
        confirm: Callable[[str], bool] | None = None,
        cancel: Event | None = None,
    ) -> Answer:
        """Answer a message. Those with the same `chat` are one conversation; without it, each begins a new one.

        `on_result` gets each answer as soon as its result exists, before the model adds to it. A change that the
        message asks for is written at once or, with `confirm`, only if that agrees to its description. Setting
        `cancel` stops the model, and what code alone can say is returned.
        """
        from edge_copilot.agent.asking import Asking, Listeners

        if not question.strip():
            raise InputError("The question is empty.")
        if len(question) > MAX_QUESTION:
            raise InputError(f"The question is over the limit of {MAX_QUESTION:,} characters.")
        name = chat or f"chat-{secrets.token_hex(4)}"
        return Asking(self, user, name, today, Listeners(on_result, confirm, cancel)).answer(question)

    def memory(self, user: str = "") -> Memory:
        """One person's chats, private notes, preferences and usage."""
        return Memory(self.private, user)

    def search(
        self, query: str, *, user: str = "", within: Sequence[str] = (), today: date | None = None, limit: int = 5
    ) -> list["Hit"]:
        """Passages from the shared documents and, unless `within` narrows it, the person's notes and chats."""
        within = [within] if within and isinstance(within, str) else within
        own = [] if within else self.memory(user).passages(query)
        return self.searcher.search(query, within=within, today=today, limit=limit, extra=own)

    def import_files(
        self,
        paths: PathLike | Sequence[PathLike],
        *,
        pack: PathLike | None = None,
        replace: bool = False,
        force: bool = False,
        progress: Callable[[int, int], None] | None = None,
        options: "Options | None" = None,
    ) -> ImportReport:
        """Load records and documents, all or nothing. `progress` is told the files done and their number."""
        files = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
        folder = Path(pack) if pack else None
        report = import_paths(
            self.store, files, pack=folder, replace=replace, force=force, progress=progress, options=options
        )
        self._session = None
        if is_fictional(self.home) and (report.added or report.updated):
            report.warnings.append(f"{self.home} is a demo, which no real home syncs with. Real records need another.")
        if report.binding_documents:
            report.warnings += unread_warnings(self.session.book, report.binding_documents)
        return report

    def export(self, folder: PathLike) -> int:
        """Write everything in the layout that import reads, and return the number of records and documents."""
        count = export(self.store, Path(folder))
        export_field_work(self.store, Path(folder))
        return count

    def run(self, plan: Plan, *, user: str = "", today: date | None = None, units: Sequence[str] = ()) -> Result:
        """A plan's result, which is not kept."""
        return run_plan(
            self.session, plan, today, lambda name: [row[0] for row in self.result(name, user=user).rows], units
        )

    def query(
        self, plan: str | Plan, *, user: str = "", today: date | None = None, units: Sequence[str] = ()
    ) -> Answer:
        """Run a plan with no model, and keep its result."""
        started = time.perf_counter()
        parsed = parse_plan(plan) if isinstance(plan, str) else plan
        if parsed.visual and parsed.visual not in VISUAL_TYPES:
            raise PlanError(f"There is no visual {parsed.visual!r}. The visuals are: {', '.join(VISUAL_TYPES)}.")
        result = self.run(parsed, user=user, today=today, units=units)
        self.private.keep(result, user)
        answer = answer_from(result, parsed.visual)
        if stale := staleness(self.store, self.session.clock(today).now):
            answer.text += f" {stale}"
        answer.seconds = answer.seconds_to_result = time.perf_counter() - started
        return answer

    def rules(self) -> Listing:
        """What was understood from which passage, and which passages look like rules but were not understood."""
        return list_rules(self.session.pack, self.session.book)

    def result(self, result_id: str, *, user: str = "") -> Result:
        """A result that was kept for this user."""
        return self.private.result(result_id, user)

    def verify(self, result_id: str, text: str, *, user: str = "") -> "Verdict":
        """Whether a result supports a text, and if not, why."""
        from edge_copilot.verifier import verify

        return verify(text, self.result(result_id, user=user), self.session.pack)
