"""Finding an asset, and all that is known of it."""

from functools import partial
from pathlib import Path

import flet as ft

from edge_copilot.browsing.boards import board_of
from edge_copilot.browsing.sources import asset_documents, asset_photos, asset_topics
from edge_copilot.field.forms import sheet_of
from edge_copilot.query.describe import capitalised
from edge_copilot.query.plan import Compare, Order, Plan
from edge_copilot.visuals.cells import cells
from edge_ui import dialogs, sources
from edge_ui import widgets as w
from edge_ui.answers import picture
from edge_ui.boards import board
from edge_ui.visit import Screen, Visit
from edge_ui.words import Words

say = Words("today")
_LISTED, _PHOTOS = 3, 6


def _line(key: str, details: list[str]) -> tuple[str, str]:
    """People know a thing by its id, unless that is a bare number."""
    first, *rest = [details[0], key, *details[1:]] if key.isdigit() and details else [key, *details]
    return first, " · ".join(rest)


class AssetsScreen(Screen):
    remade = True

    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self.visit = visit

    async def enter(self) -> None:
        visit, topic = self.visit, self.visit.pack.topics[self.visit.pack.assets.topic]
        placed = any(field.type == "lat" for field in topic.fields.values())
        show = tuple(name for name in (topic.card, "name") if name in topic.fields)
        answer = await visit.query(Plan(topic.name, show=show, visual="map" if placed else "table"))
        result = answer.result
        assert result
        details = zip(cells(result, "id"), *(cells(result, name) for name in reversed(show)), strict=True)
        items = [
            (
                *_line(str(key), [str(cell) for cell in rest if cell and cell != key]),
                partial(visit.shell.open_asset, str(key)),
            )
            for key, *rest in details
        ]
        self.body.controls = [
            w.title(capitalised(topic.nouns)),
            w.card(dialogs.searchable(items, most=_LISTED if placed and len(items) > 12 else 12)),
        ]
        if placed:
            self.body.controls.append(w.card(*picture(visit, result, answer.visual, visit.room)))


class AssetScreen(Screen):
    def __init__(self, visit: Visit, key: str) -> None:
        super().__init__()
        self.visit, self.key, self._history = visit, key, w.column()

    async def enter(self) -> None:
        visit, key, read = self.visit, self.key, self.visit.device.reading
        found = await read(lambda copilot: board_of(copilot.session, visit.pack.assets.topic, key))
        actions = [w.button(say("details"), partial(sources.show, visit, key))]
        if any(form.prefix for form in visit.pack.forms.values()):
            actions.insert(
                0, w.button(say("record_here"), partial(visit.shell.record_at, key), ft.Icons.EDIT_NOTE, "main")
            )
        self.body.controls = [w.title(found.title), w.flow(actions)]
        visit.page.update()
        self.body.controls.append(await board(visit, found.panels))
        if topics := await read(lambda copilot: asset_topics(copilot.session)):
            await self._show_history(
                topics, visit.pack.forms[visit.pack.app.round_form].topic if visit.pack.app.round_form else topics[0]
            )
            self.body.controls.append(w.card(w.heading(say("history")), self._history))
        visit.page.update()
        photos = await read(lambda copilot: asset_photos(copilot.session, key))
        pictures = [
            w.tappable(
                await sources.photo(path, record, 140),
                say("photo_of", record=record),
                partial(sources.show, visit, record),
            )
            for record, path in photos[:_PHOTOS]
        ]
        more = [w.small(say("more_photos", count=len(photos) - _PHOTOS))] if len(photos) > _PHOTOS else []
        paths = await read(lambda copilot: asset_documents(copilot.session, key))
        documents = [(Path(path).stem, "", partial(sources.show, visit, path)) for path in paths]
        self.body.controls += [
            w.card(w.heading(say("photos")), w.flow(pictures) if pictures else w.small(say("none")), *more),
            w.card(w.heading(say("documents")), dialogs.searchable(documents, most=12)),
        ]

    async def _show_history(self, topics: list[str], chosen: str) -> None:
        visit, pack = self.visit, self.visit.pack
        slots = [slot for name in pack.forms for slot in sheet_of(pack, name).slots.values()]
        readings = tuple(slot.field.name for slot in slots if slot.topic == chosen and slot.type == "number")
        where = (Compare(pack.assets.field, "=", self.key),)
        show = tuple(
            name for name in dict.fromkeys(("at", *readings, *pack.topics[chosen].show)) if name != where[0].field
        )
        plan = Plan(chosen, where, order=Order("at", True), show=show, visual="table")
        answer = await visit.query(plan)
        assert answer.result
        tabs = [
            w.option(capitalised(pack.topics[name].nouns), name == chosen, partial(self._show_history, topics, name))
            for name in topics
        ]
        table = picture(visit, answer.result, answer.visual, visit.room)
        self._history.controls = [w.flow(tabs), *(table or [w.small(say("none_on_record"))])]
