"""Lessons, learning rounds as they run, and traces."""

import asyncio
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any, TypeVar

import flet as ft

from edge_copilot import Copilot
from edge_copilot.lessons.applying import told
from edge_copilot.lessons.library import Lessons, Listed
from edge_copilot.lessons.traces import Traces
from edge_ui import dialogs, files, teaching
from edge_ui import widgets as w
from edge_ui.visit import Screen, Visit
from edge_ui.words import Words

if TYPE_CHECKING:
    from edge_bench.learning.rounds import Live

T = TypeVar("T")
say = Words("learning")
_ROUNDS_SHOWN, _LINES_SHOWN = 12, 10


def _scores(scores: dict[str, Any]) -> list[ft.Control]:
    shown: list[ft.Control] = []
    for part in ("learning", "held_out"):
        score = scores[part]
        causes = ", ".join(f"{cause} {count}" for cause, count in score["causes"].items())
        bar = ft.ProgressBar(score["right"] / (score["cases"] or 1), bar_height=8, border_radius=4)
        shown += [w.text(say("rounds.score", part=say(f"rounds.{part}"), **score)), bar]
        shown += [w.small(say("rounds.causes", causes=causes))] if causes else []
    return shown


class LearningScreen(Screen):
    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self.visit, self._stop = visit, Event()
        self._lessons, self._live, self._rounds, self._traces = (w.column() for _ in range(4))
        self._start = w.button(say("rounds.start"), self._learn, ft.Icons.PLAY_ARROW, "main")
        self._halt = w.button(say("rounds.stop"), self._interrupt, ft.Icons.STOP, visible=False)
        tools = [w.button(say("teach.new"), self._teach, ft.Icons.ADD), w.button(say("lessons.edit"), self._edit)]
        export = w.flow([w.button(say("traces.export"), self._export_traces, ft.Icons.DOWNLOAD)])
        runner = [w.small(say("rounds.about")), w.flow([self._start, self._halt]), self._live]
        self.body.controls = [
            w.title(say("title")),
            w.card(w.heading(say("rounds.title")), *runner, self._rounds),
            w.card(w.heading(say("lessons.title")), w.flow(tools), self._lessons),
            w.card(w.heading(say("traces.title")), w.small(say("traces.about")), export, self._traces),
        ]

    async def _with(self, job: Callable[[Lessons], T]) -> T:
        return await self.visit.device.writing(lambda c: job(Lessons(c, self.visit.user, self.visit.device.today)))

    async def refresh(self) -> None:
        await self.enter()

    async def enter(self) -> None:
        listing, decides, rounds = await self._with(lambda them: (them.all(), them.may_decide, them.book.rounds()))
        listing.reverse()
        listing.sort(key=lambda each: not (decides and each.shared == "waiting"))
        items = [(each.text, self._detail(each), partial(self._open, each, decides)) for each in listing]
        waiting = decides and sum(each.shared == "waiting" for each in listing)
        self._lessons.controls = [
            *([w.note(say("lessons.waiting", count=waiting))] if waiting else []),
            dialogs.searchable(items, say("lessons.search"), _LINES_SHOWN) if items else w.small(say("lessons.none")),
        ]
        self._rounds.controls = [self._round(report) for report in list(rounds.values())[::-1][:_ROUNDS_SHOWN]]
        traces = await self.visit.device.private(lambda copilot: Traces(copilot.private, self.visit.user).latest())
        lines = [
            (trace["message"][:120], teaching.trace_detail(trace), partial(teaching.show_trace, self.visit, trace))
            for trace in traces
        ]
        self._traces.controls = [dialogs.searchable(lines, say("traces.search"), _LINES_SHOWN)]

    @staticmethod
    def _detail(each: Listed) -> str:
        return " · ".join(dict.fromkeys(filter(None, [each.state, each.shared, each.lesson.origin, *each.flags])))

    def _round(self, report: dict[str, Any]) -> ft.Control:
        number, model = report["round"], report["model"] or say("rounds.no_model")
        title = w.text(
            say("rounds.baseline" if report["baseline"] else "rounds.round", round=number), w.Style.TITLE_SMALL
        )
        back = w.button(say("rounds.roll_back", round=number), partial(self._roll_back, number), kind="plain")
        back.disabled = self._halt.visible
        about = w.small(say("rounds.about_run", suite=report["suite"], model=model))
        return w.column([title, about, *_scores(report), w.flow([back])], 6)

    async def _open(self, each: Listed, decides: bool) -> None:
        lesson, own = each.lesson, each.whose == "own"
        dialog = dialogs.Dialog[str](self.visit.page, say("lessons.one"))
        deeds: dict[str, tuple[object, Callable[[Lessons], object]]] = {
            "on": (lesson.state != "on" and own, lambda them: them.turn(lesson.id, on=True)),
            "off": (lesson.state == "on", lambda them: them.turn(lesson.id, on=False)),
            "share": (own and lesson.state == "on" and each.shared in ("", "refused"), lambda t: t.share(lesson.id)),
            "approve": (decides and each.shared in ("waiting", "refused"), lambda t: t.decide(lesson.id, approve=True)),
            "refuse": (
                decides and each.shared in ("waiting", "approved"),
                lambda t: t.decide(lesson.id, approve=False),
            ),
            "delete": (own, lambda them: them.delete(lesson.id)),
        }
        facts = {"state": each.state, "fleet": each.shared, "origin": lesson.origin, "fixed": "\n".join(lesson.fixed)}
        chosen = await dialog.show(
            w.text(each.text, w.Style.BODY_LARGE),
            *(w.note(flag, "warning") for flag in each.flags),
            *(w.labelled(say(f"lessons.{name}"), value) for name, value in facts.items() if value),
            w.flow(w.button(say(f"lessons.{name}"), partial(dialog.close, name)) for name in deeds if deeds[name][0]),
        )
        sharing = (say("lessons.share"), f"{each.text}\n\n{say('lessons.sharing')}", say("lessons.agree"))
        if chosen and (chosen != "share" or await dialogs.confirm(self.visit.page, *sharing)):
            await self._with(deeds[chosen][1])
            self.visit.device.syncer.changed()
            await self.enter()

    async def _saved_from(self, title: str, agree: str, job: Callable[[Lessons], object], *shown: ft.Control) -> None:
        """The dialog stays open if what was typed is refused, so that none of it is lost."""
        dialog = dialogs.Dialog[None](self.visit.page, title, width=760)

        async def save() -> None:
            await self._with(job)
            await dialog.close()

        dialog.offer(agree, save)
        await dialog.show(*shown)
        await self.enter()

    async def _teach(self) -> None:
        words, means = (w.field(say(f"teach.{name}"), autocorrect=False) for name in ("words", "means"))
        shown = w.text(say("teach.new_advice")), words, means
        await self._saved_from(say("teach.new"), say("teach.save"), lambda t: t.teach(words.value, means.value), *shown)

    async def _edit(self) -> None:
        text = await self._with(Lessons.as_markdown)
        box = w.field(say("lessons.file"), text, multiline=True, max_lines=18, margin=ft.Margin.only(top=6))
        download = w.button(say("lessons.download"), lambda: files.save("lessons.md", box.value.encode()))
        shown = box, w.flow([download])
        await self._saved_from(say("lessons.edit"), say("lessons.save"), lambda t: t.replace_with(box.value), *shown)

    async def _roll_back(self, number: int) -> None:
        asked = say("rounds.roll_back", round=number), say("rounds.rolling_back"), say("rounds.agree")
        if await dialogs.confirm(self.visit.page, *asked):
            await self._with(lambda them: them.book.roll_back(number))
            await self.enter()

    async def _export_traces(self) -> None:
        text = await self.visit.device.private(lambda c: Traces(c.private, self.visit.user).as_json_lines())
        await files.save("traces.jsonl", text.encode())

    async def _interrupt(self) -> None:
        self._stop.set()

    async def _learn(self) -> None:
        visit = self.visit
        if not (path := await files.browse(visit.page, say("rounds.start"), folders=False, suffixes=[".jsonl"])):
            return
        latest: list[tuple[Live, list[str]]] = []

        def work(copilot: Copilot) -> "Live":
            from edge_bench.learning.rounds import Rounds
            from edge_bench.suites import read_suite

            def show(live: "Live") -> None:
                changes = ((each.state, told(each, copilot.session)) for each in live.lessons[-_LINES_SHOWN:])
                latest[:] = [(live, [say("rounds.change", state=state, lesson=text) for state, text in changes])]

            return Rounds(copilot, read_suite(path), path.name, user=visit.user, show=show, cancel=self._stop).run()

        self._start.visible, self._halt.visible, self._live.controls = False, True, [w.busy(say("rounds.starting"))]
        try:
            with visit.stoppable() as self._stop:
                live = await self._watch(asyncio.ensure_future(visit.device.asking(work)), latest)
        finally:
            self._start.visible, self._halt.visible, self._live.controls = True, False, []
        self._live.controls = [w.note(live.stopped or say("rounds.finished"))]
        await self.enter()

    async def _watch(self, task: "asyncio.Future[Live]", latest: list[tuple["Live", list[str]]]) -> "Live":
        """The run's thread only leaves its news in `latest`, since no control may be touched from there."""
        listed = -1
        while not task.done():
            for live, changes in list(latest) if not self.visit.ended else ():
                done = ft.ProgressBar(live.done / live.total if live.total else None, bar_height=8, border_radius=4)
                self._live.controls = [
                    w.text(say("rounds.now", round=live.round, doing=live.doing), w.Style.TITLE_SMALL),
                    done,
                    w.text(live.question, max_lines=2),
                    *([w.small(say("rounds.so_far")), *_scores(live.so_far)] if live.so_far else []),
                    *map(w.small, changes),
                ]
                if listed != len(live.reports) + len(live.lessons):
                    listed = len(live.reports) + len(live.lessons)
                    await self.enter()
            self.visit.page.update()
            await asyncio.wait([task], timeout=0.5)
        return task.result()
