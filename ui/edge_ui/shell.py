"""The frame around every screen: the bar, the navigation, and who is at the device."""

import asyncio
import time
from contextlib import suppress
from functools import partial

import flet as ft

from edge_ui import theme
from edge_ui import widgets as w
from edge_ui.bars import PLACES, Tab, state_line
from edge_ui.device import Device
from edge_ui.screens.ask import AskScreen
from edge_ui.screens.assets import AssetScreen, AssetsScreen
from edge_ui.screens.people import VISITOR, PeopleScreen
from edge_ui.screens.record import RecordScreen
from edge_ui.screens.settings import SettingsScreen
from edge_ui.screens.sync import SyncScreen, sync_news
from edge_ui.screens.today import TodayScreen
from edge_ui.screens.welcome import WelcomeScreen
from edge_ui.visit import IDLE_MINUTES, RAIL, RAIL_FROM, WIDEST, Screen, Visit
from edge_ui.words import Words

say = Words("frame")
_TICK_SECONDS = 0.5
# Flet does not say when a page has been drawn. The first takes about this long with no graphics chip.
_FIRST_PAINT_SECONDS = 1.5


class Shell:
    def __init__(self, device: Device, page: ft.Page) -> None:
        self.device, self.page = device, page
        self.visit: Visit | None = None
        self.settings: dict[str, str] = {}
        self._screens: dict[str, Screen] = {}
        self._screen, self._place, self._open = Screen(), "", True
        self._news, self._home = device.syncer.news, device.home
        self._sync_state, self._laid_out_for = ("", 0, False), page.width
        self._name = w.text("", w.Style.TITLE_MEDIUM, expand=True, margin=ft.Margin.only(left=12, top=10, bottom=10))
        hand_over = w.button(say("hand_over"), self.hand_over, ft.Icons.SWITCH_ACCOUNT_OUTLINED, "plain")
        settings = w.icon_button(say("settings"), ft.Icons.SETTINGS_OUTLINED, self._open_settings)
        self._tools = ft.Row([hand_over, settings], tight=True, spacing=0, visible=False)
        self._state, self._notice = w.small(""), w.column(visible=False)
        # One for all screens: Flet drops the connection if a control leaves the page while it is being scrolled.
        self._scroller = w.column(scroll=ft.ScrollMode.AUTO, expand=True)
        self._middle = w.column(spacing=0, expand=True)
        beside, below = ([Tab(place, partial(self.go, place), wide) for place in PLACES] for wide in (False, True))
        self._all_tabs, paper = beside + below, ft.Colors.SURFACE_CONTAINER
        rail = w.column((tab.control for tab in beside), 8, scroll=ft.ScrollMode.HIDDEN)
        self._rail = ft.Container(rail, width=RAIL, padding=8, bgcolor=paper, visible=False)
        self._tabs = ft.Container(
            ft.Row([tab.control for tab in below], spacing=0), padding=4, bgcolor=paper, visible=False
        )

    async def start(self) -> None:
        page = self.page
        await self._load_settings()
        page.title, page.padding, page.spacing = say("product"), 0, 0
        page.on_resize = self._resized
        page.on_close = lambda _: setattr(self, "_open", False)
        edge = ft.Border.only(bottom=ft.BorderSide(1, ft.Colors.OUTLINE_VARIANT))
        state = ft.Container(self._state, padding=ft.Padding.only(left=12, right=12, bottom=6))
        bar = ft.Container(
            w.column([ft.Row([self._name, self._tools]), state], 0), bgcolor=ft.Colors.SURFACE_CONTAINER, border=edge
        )
        middle = ft.Row(
            [self._rail, self._middle], spacing=0, expand=True, vertical_alignment=ft.CrossAxisAlignment.STRETCH
        )
        page.add(ft.SafeArea(w.column([bar, self._notice, middle, self._tabs], 0), expand=True))
        await w.attempt(page, self.hand_over)
        page.run_task(self._watch)

    async def _load_settings(self) -> None:
        self.settings = await self.device.settings()
        theme.apply(self.page, self.settings)

    async def hand_over(self) -> None:
        """Drafts are on disk under their author already, so ending a visit only has to hide things."""
        if self.visit:
            self.visit.ended = True
            for stop in self.visit.stops:
                stop.set()
        moved = self._home != self.device.home
        self.visit, self._screens, self._notice.visible, self._home = None, {}, False, self.device.home
        while self.page.pop_dialog():
            pass
        await self.show(Screen())
        if moved:
            # The settings name those who have used a home, and the demo's people must not be listed in a real one.
            await self._load_settings()
        has_data = await self.device.private(lambda copilot: copilot.store.has_pack)
        await self.show(PeopleScreen(self) if has_data else WelcomeScreen(self))
        self.page.run_task(self._once_drawn)

    async def _once_drawn(self) -> None:
        await asyncio.sleep(_FIRST_PAINT_SECONDS)
        self.device.warm_up()

    async def admit(self, user: str, name: str) -> None:
        pack = await self.device.reading(lambda copilot: copilot.session.pack)
        self.visit = visit = Visit(self, self.device, self.page, user, name, pack)
        self._record = RecordScreen(visit)
        self._screens = {
            "today": TodayScreen(visit),
            "ask": AskScreen(visit),
            "record": self._record,
            "assets": AssetsScreen(visit),
            "sync": SyncScreen(visit),
        }
        await self.set("last_user", user)
        await self.set(f"{VISITOR}{user}", name)
        drafts, pinned = await visit.kept(lambda kept: (kept.drafts(), kept.pinned()))
        await self.go("record" if drafts else "today" if pinned or pack.app.round or pack.app.attention else "ask")

    async def set(self, name: str, value: str) -> None:
        self.settings[name] = value
        if name in theme.SETTINGS:
            theme.apply(self.page, self.settings)
        await self.device.keep_setting(name, value)

    async def go(self, place: str) -> None:
        if place in self._screens:
            await self.show(self._screens[place], place)

    async def open_asset(self, key: str) -> None:
        while self.page.pop_dialog():
            pass
        if self.visit:
            await self.show(AssetScreen(self.visit, key), "assets")

    async def record_at(self, asset: str) -> None:
        await self._record.begin(asset)
        await self.go("record")

    async def show(self, screen: Screen, place: str = "") -> None:
        self._screen, self._place = screen, place
        if screen.remade:
            screen.body.controls = [w.busy(say("loading"))]
        self._lay_out()
        self.page.update()
        self.scroll(screen)
        await screen.enter()
        self.page.update()

    def scroll(self, screen: Screen, to: ft.ScrollKey | None = None) -> None:
        """To a control, or to the top, once it has been drawn."""

        async def go() -> None:
            await asyncio.sleep(0.1)
            with suppress(RuntimeError, TimeoutError):
                if screen is self._screen:
                    await self._scroller.scroll_to(offset=None if to else 0, scroll_key=to)

        self.page.run_task(go)

    async def _resized(self, _: object) -> None:
        if self.page.width != self._laid_out_for:
            self._lay_out()

    def _lay_out(self) -> None:
        width, screen = self.page.width or WIDEST, self._screen
        self._laid_out_for = self.page.width
        self._rail.visible = bool(self.visit) and width >= RAIL_FROM
        self._tabs.visible = bool(self.visit) and width < RAIL_FROM
        for tab in self._all_tabs:
            tab.mark(self._place)
        side = 12 + max(0, width - (RAIL if self._rail.visible else 0) - WIDEST) / 2
        screen.body.margin = ft.Margin.symmetric(horizontal=side, vertical=16)
        screen.foot.margin = ft.Margin.symmetric(horizontal=side, vertical=8)
        self._scroller.controls = [screen.body]
        self._middle.controls = [self._scroller, screen.foot]
        self._state.value = state_line(self.device)
        self._name.value = self.visit.name if self.visit else say("product")
        self._name.semantics_label = say("talking_as_name", name=self.visit.name) if self.visit else None
        self._tools.visible = bool(self.visit)

    async def _open_settings(self) -> None:
        if self.visit:
            await self.show(SettingsScreen(self.visit))

    async def _watch(self) -> None:
        """Other threads never touch the page, since that stalls Flet's window. Their state is read from here."""
        while self._open:
            await asyncio.sleep(_TICK_SECONDS)
            idle = time.time() - (self.page.session.store.get("touched") or time.time())
            limit = 60 * float(self.settings.get("idle_minutes", IDLE_MINUTES))
            if (self.visit and idle > limit) or self._home != self.device.home:
                await w.attempt(self.page, self.hand_over)
            if self._state.value != (state := state_line(self.device)):
                self._state.value = state
                # A late notice must not go on saying that it is safe to leave.
                self._notice.visible = self._notice.visible and not self.device.syncer.waiting
                self.page.update()
            syncer = self.device.syncer
            if not syncer.stage and self._sync_state != (now := (syncer.problem, syncer.waiting, syncer.safe_to_leave)):
                self._sync_state = now
                if self.visit and self._place == "sync":
                    self.visit.later(self._screen.refresh)
            if self.visit and self._news != self.device.syncer.news and not self.device.syncer.stage:
                self._news = self.device.syncer.news
                self.visit.later(partial(self._tell_news, self.visit))

    async def _tell_news(self, visit: Visit) -> None:
        async def dismiss() -> None:
            self._notice.visible = False

        news = await sync_news(visit)
        # A notice that pushed a form down between two taps would cause a wrong one.
        if visit is self.visit and self._place not in ("sync", "record"):
            words = w.text(news, w.Style.BODY_SMALL, color=ft.Colors.ON_SECONDARY_CONTAINER, expand=True)
            row = ft.Row([words, w.icon_button(say("dismiss"), ft.Icons.CLOSE, dismiss)])
            box = ft.Container(row, bgcolor=ft.Colors.SECONDARY_CONTAINER, padding=ft.Padding.only(left=12))
            self._notice.controls, self._notice.visible = [ft.Semantics(content=box, live_region=True)], True
        await self._screen.refresh()


async def open_page(device: Device, page: ft.Page) -> None:
    await Shell(device, page).start()
