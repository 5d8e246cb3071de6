"""The Device screen: testing and tuning this device, and how the fleet compares."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from threading import Event, Lock
from typing import TypeVar

import edge_models
import flet as ft
from edge_bench.device import comparing, report, results, running, words
from edge_bench.device.comparing import Comparison, Row
from edge_bench.device.thresholds import read_thresholds
from edge_bench.device.tuning import tune
from edge_bench.device.verdict import MARGINAL, READY

from edge_copilot.errors import InputError
from edge_copilot.store.shared import Store
from edge_ui import dialogs, files
from edge_ui import widgets as w
from edge_ui.progress import in_background, with_progress
from edge_ui.visit import Screen, Visit
from edge_ui.words import Words

say = Words("benchmark")
T = TypeVar("T")
_MOST_LINES = 50
# A test outlasts the idle lock and the page that began it, and two at once would spoil both.
_running, _stop = Lock(), Event()


class DeviceScreen(Screen):
    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self.visit, self.device = visit, visit.device
        # Never the demo's home, which doesn't sync.
        self._home = visit.device.own_home
        self._actions, self._own, self._fleet = w.column(), w.column(), w.column()
        self._stopping = w.flow([w.button(say("stop"), self._cancel, ft.Icons.STOP)])
        self._stopping.visible = False
        own = w.card(w.heading(say("this_device")), self._own, self._actions, self._stopping)
        self.body.controls = [w.title(say("title")), own, w.card(w.heading(say("fleet")), self._fleet)]

    async def refresh(self) -> None:
        await self.enter()

    async def enter(self) -> None:
        comparison, own_id = await asyncio.to_thread(_stored, self._home)
        own = [row for row in comparison.rows if row.result.device.id == own_id]
        self._own.controls = self._verdict(max(own, key=lambda row: row.result.at)) if own else []
        self._fleet.controls = self._others(comparison)
        self._stopping.visible = _running.locked()
        if not self._actions.disabled:
            self._actions.controls = [w.text(say("running"))] if _running.locked() else await self._offers()

    async def _offers(self) -> list[ft.Control]:
        choice = self.device.model.choice
        installed = await asyncio.to_thread(edge_models.installed)
        if choice == "none" or not (choice or installed):
            return [w.text(say("no_model"))]
        model = await asyncio.to_thread(edge_models.resolve, choice)
        buttons = [
            w.button(say("quick"), partial(self._test, model, running.QUICK), ft.Icons.SPEED, "main"),
            w.button(say("full"), partial(self._test, model, running.FULL)),
            w.button(say("tune"), partial(self._tune, model)),
        ]
        return [w.text(say("about", model=model.label)), w.flow(buttons), w.small(say("lengths"))]

    def _verdict(self, row: Row) -> list[ft.Control]:
        tone = {READY: "info", MARGINAL: "warning"}.get(row.judged.verdict, "error")
        figures = (w.labelled(words.label(n), words.shown(n, row.judged.figures[n])) for n in comparing.MAIN_FIGURES)
        return [
            w.small(say("latest", model=report.heading(row.result), when=row.when)),
            w.note(report.verdict_line(row.judged), tone),
            *(w.note(warning, "warning") for warning in (*row.result.warnings, *row.regressions)),
            w.flow(ft.Container(figure, width=140) for figure in figures),
            w.flow([w.button(say("details"), partial(self._details, row), kind="plain")]),
        ]

    def _others(self, comparison: Comparison) -> list[ft.Control]:
        rows, warnings = comparison.latest, [w.note(warning, "warning") for warning in comparison.warnings]
        if not rows:
            return [w.text(say("no_results")), *warnings]
        lines = (
            w.line_item(say("line", device=r.device, verdict=r.judged.verdict), _summary(r), partial(self._details, r))
            for r in rows[:_MOST_LINES]
        )
        more = [w.small(say("more", count=len(rows) - _MOST_LINES))] if len(rows) > _MOST_LINES else []
        saves = (
            w.button(say(f"save_{kind}"), partial(self._save, kind), ft.Icons.DOWNLOAD) for kind in ("html", "csv")
        )
        return [w.column(lines, 0), *more, *warnings, w.flow(saves)]

    async def _details(self, row: Row) -> None:
        figures = (f"{words.label(name)}: {words.shown(name, value)}" for name, value in row.judged.figures.items())
        lines = [report.verdict_line(row.judged), *row.result.warnings, *row.regressions, "", *figures]
        dialogs.tell(self.visit.page, f"{row.device}: {report.heading(row.result)}", "\n".join(lines))

    async def _save(self, kind: str) -> None:
        def content() -> bytes:
            from edge_bench.device.page import html

            comparison, _ = _stored(self._home)
            return html(comparison, read_thresholds(self._home).day) if kind == "html" else comparison.to_csv()

        await files.save(f"devices.{kind}", await asyncio.to_thread(content))

    async def _test(self, model: edge_models.Model, effort: running.Effort) -> None:
        def job(progress: running.Progress) -> list[results.Result]:
            with closing(Store(self._home)) as store:
                return running.benchmark(store, running.Run([model], effort, progress=progress, cancel=_stop))

        if await self._alone(job):
            self.device.syncer.changed()

    async def _tune(self, model: edge_models.Model) -> None:
        if tuned := await self._alone(lambda progress: tune(model, progress, _stop)):
            dialogs.tell(self.visit.page, say("tuned"), tuned.message)

    async def _cancel(self) -> None:
        _stop.set()

    async def _alone(self, job: Callable[[running.Progress], T]) -> T | None:
        """With the app's own model unloaded, since a tablet may have no room for two. None if it was stopped."""
        if not _running.acquire(blocking=False):
            raise InputError(say("running"))
        device, choice, steps = self.device, self.device.model.choice, [say("starting")]
        _stop.clear()
        device.stops.add(_stop)
        device.use_model("none")

        def work() -> T | None:
            try:
                return device.asking.submit(lambda _: job(steps.append)).result()
            except edge_models.Cancelled:
                return None
            finally:
                device.stops.discard(_stop)
                _running.release()

        done = in_background(work)
        done.add_done_callback(lambda _: device.use_model(choice) if device.model.choice == "none" else None)
        self._stopping.visible = True
        try:
            return await with_progress(self.visit.page, self._actions, done, lambda: (steps[-1], None))
        finally:
            await self.enter()


def _stored(home: Path) -> tuple[Comparison, str | None]:
    """With this device's id."""
    with closing(Store(home)) as store:
        return comparing.compare(store, read_thresholds(home)), store.log.setting("writer")


def _summary(row: Row) -> str:
    accuracy, wait, speed = (words.shown(n, row.judged.figures[n]) for n in ("accuracy", "answer_p95", "decode_tps"))
    said = say("summary", model=report.heading(row.result), when=row.when, accuracy=accuracy, wait=wait, speed=speed)
    return f"{said} {say('regressed')}" if row.regressions else said
