"""Sync, conflicts and imports."""

from collections import defaultdict
from functools import partial

import flet as ft

from edge_copilot import Answer, Copilot
from edge_copilot.browsing.boards import own_assets
from edge_copilot.errors import InputError
from edge_copilot.query.describe import listed
from edge_copilot.query.plan import Plan
from edge_copilot.query.result import Cell
from edge_ui import dialogs, extensions
from edge_ui import widgets as w
from edge_ui.data import DataActions, set_aside
from edge_ui.visit import Screen, Visit
from edge_ui.words import Words

say = Words("data")
_MOST_CONFLICTS = 10


async def sync_news(visit: Visit) -> str:
    """What was sent, what changed on this person's assets, and whether it is safe to leave."""
    syncer, assets = visit.device.syncer, visit.pack.topics[visit.pack.assets.topic]

    def own(copilot: Copilot) -> set[str] | None:
        condition = own_assets(copilot.session, visit.user)
        return {str(row[0]) for row in copilot.run(Plan(assets.name, (condition,))).rows} if condition else None

    mine, drafts, tally = await visit.device.reading(own), await visit.kept(lambda kept: kept.drafts()), syncer.tally
    changes: dict[str, list[str]] = defaultdict(list)
    for (asset, noun), number in sorted(tally.arrived.items()):
        if not asset or mine is None or asset in mine:
            changes[asset].append(say("things", count=number, noun=noun))
    general = changes.pop("", [])
    sent = [say(kind, count=n) for kind, n in (("records", tally.records_sent), ("photos", tally.photos_sent)) if n]
    told = [say("sent", things=listed(sent))] if sent else []
    if changes:
        each = [f"{asset} ({', '.join(what)})" for asset, what in changes.items()]
        told.append(
            say("new_on_all" if mine is None else "new_on_yours", nouns=assets.nouns, things=listed(each, most=3))
        )
    told += [say("also_received", things=listed(general))] if general else []
    if syncer.safe_to_leave:
        told.append(say("safe_to_leave"))
    elif syncer.waiting:
        told.append(say("unsent", count=syncer.waiting))
    if syncer.status and (syncer.status.segments_to_fetch or syncer.status.photos_to_fetch):
        told.append(say("yet_to_arrive"))
    told += [say("drafts", count=len(drafts))] if drafts else []
    return " ".join(told)


class SyncScreen(Screen):
    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self.visit, self._actions = visit, DataActions(visit.page, visit.device, self.enter)
        # Kept from one showing to the next: a button that is replaced under a finger loses its tap.
        self._state, self._aside, self._rivals = w.column(), w.column(), w.column()
        self._now = w.flow([w.button(say("sync_now"), self._actions.sync, ft.Icons.SYNC, "main")])
        self._listed: list[list[Cell]] | None = None
        added = w.flow(each.button(visit) for each in extensions.ON_DATA)
        cards = [
            w.card(self._state, self._now, self._actions.remotes),
            w.card(self._rivals),
            w.card(w.heading(say("files")), self._actions.imports, added, self._aside),
        ]
        if visit.device.in_demo:
            leave = w.flow([w.button(say("leave_demo"), self._leave_demo, kind="main")])
            cards = [w.card(w.text(say("about_demo")), leave, added)]
        self.body.controls = [w.title(say("title")), *cards]

    async def refresh(self) -> None:
        await self.enter()

    async def enter(self) -> None:
        visit, syncer = self.visit, self.visit.device.syncer
        remote, news = syncer.status.remote if syncer.status else None, await sync_news(visit)
        state: list[ft.Control] = [w.text(say("syncs_with", remote=remote) if remote else say("no_remote"))]
        state += [w.note(news, "info" if syncer.safe_to_leave else "warning")] if news else []
        state += [w.note(say("last_try_failed", problem=syncer.problem), "warning")] if syncer.problem else []
        state += [w.note(warning, "warning") for warning in syncer.tally.warnings]
        self._state.controls, self._now.visible = state, bool(remote)
        sql = "SELECT file, line, cause FROM set_aside ORDER BY file, line"
        rows = await visit.device.reading(lambda copilot: copilot.store.db.execute(sql).fetchall())
        aside = [(str(file), int(str(line or 0)), str(cause)) for file, line, cause in rows]
        self._aside.controls = [w.small(say("set_aside", count=len(aside))), set_aside(aside)] if aside else []
        await self._conflicts()

    async def _leave_demo(self) -> None:
        self.visit.device.open(self.visit.device.own_home)
        await self.visit.shell.hand_over()

    async def _conflicts(self) -> None:
        result = (await self.visit.device.reading(lambda copilot: copilot.conflicts())).result
        rows = result.rows if result else []
        if rows == self._listed:
            return
        self._listed = rows
        choices: dict[str, list[ft.Control]] = defaultdict(list)
        for key, number, says in rows:
            detail = say("in_use") if number == 1 else ""
            keep = partial(self._resolve, str(key), int(str(number)), str(says))
            choices[str(key)].append(w.line_item(str(says), detail, keep, ft.Icons.RADIO_BUTTON_UNCHECKED))
        parts = [
            w.column([w.text(say("which_is_right", key=key), weight=ft.FontWeight.W_600), *lines], 0)
            for key, lines in list(choices.items())[:_MOST_CONFLICTS]
        ]
        self._rivals.controls = [
            w.heading(say("conflicts", count=len(choices)) if choices else say("no_conflicts")),
            *parts,
        ]

    async def _resolve(self, key: str, number: int, says: str) -> None:
        visit = self.visit

        def resolve(copilot: Copilot) -> Answer:
            # A sync may have brought another rival since the choices were numbered.
            result = copilot.conflicts().result
            if not result or [key, number, says] not in result.rows:
                raise InputError(say("choices_changed", key=key))
            return copilot.resolve(key, number, user=visit.user)

        if await dialogs.confirm(visit.page, say("keep_question", key=key), says, say("keep")):
            answer = await visit.device.writing(resolve)
            visit.device.syncer.changed()
            await self.enter()
            dialogs.tell(visit.page, say("settled"), answer.text)
