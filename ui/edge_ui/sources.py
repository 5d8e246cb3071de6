"""A citation, opened: its record, or its document at the passage."""

import asyncio
import re
from functools import partial
from itertools import groupby
from pathlib import Path

import flet as ft

from edge_copilot.browsing.sources import DocumentView, RecordView, open_source
from edge_copilot.documents.outline import Document, Section
from edge_copilot.query.describe import capitalised
from edge_ui import widgets as w
from edge_ui.dialogs import Dialog
from edge_ui.steps import Steps
from edge_ui.visit import Visit
from edge_ui.words import Words

say = Words("answers")
# A line break inside a paragraph or a list item, which would leave ragged lines on a narrow screen.
_WRAPPED = re.compile(r"(?<=[^\s|])\n[ \t]*(?![\s|]|[-*+] |\d+[.)] |\*\*)")
_CELL_EDGE = re.compile(r"(?<!\\)\|")


async def show(visit: Visit, citation: str) -> None:
    found = await visit.device.reading(lambda copilot: open_source(copilot.session, citation))
    if isinstance(found, RecordView):
        await _record(visit, found)
    elif not visit.ended:
        _document(visit, citation, found)


async def photo(path: Path, label: str, height: int = 220) -> ft.Control:
    try:
        data = await asyncio.to_thread(path.read_bytes)
    except OSError:
        return w.small(say("photo_to_come"))
    broken = w.small(say("not_a_picture"))
    return ft.Image(
        data,
        height=height,
        width=height * 4 / 3,
        cache_height=660,
        fit=ft.BoxFit.CONTAIN,
        semantics_label=label,
        error_content=broken,
    )


async def _record(visit: Visit, record: RecordView) -> None:
    items = [
        ft.Container(w.labelled(capitalised(name), value), col=6 if len(value) < 40 else 12)
        for name, value in record.values
    ]
    parts: list[ft.Control] = [ft.SelectionArea(ft.ResponsiveRow(list[ft.Control](items), run_spacing=12))]
    parts += [await photo(path, say("photo_of", record=record.id)) for path in record.photos]
    parts += [w.line_item(Path(path).stem, say("report"), partial(show, visit, path)) for path in record.documents]
    dialog = Dialog[None](visit.page, f"{capitalised(record.noun)} {record.id}", width=680)
    if record.asset:
        dialog.offer(say("go_to", asset=record.asset), partial(visit.shell.open_asset, record.asset))
    if record.has_steps:
        steps = Steps(visit)
        parts += [ft.Divider(), steps.control]
        visit.later(partial(steps.load, record.id))
    if not visit.ended:
        dialog.show(*parts)


def _table(lines: list[str]) -> ft.Control:
    """Its cells are still plain text."""
    rows = [_CELL_EDGE.split(line.strip().strip("|")) for line in lines if line.strip(" |:-")]
    edge = ft.Border.only(bottom=ft.BorderSide(1, ft.Colors.OUTLINE_VARIANT))

    def row(cells: list[str]) -> ft.Control:
        weight = ft.FontWeight.W_700 if cells is rows[0] else None
        texts = [w.text(cell.strip(), w.Style.BODY_SMALL, weight=weight, expand=True) for cell in cells]
        face = ft.Row(list[ft.Control](texts), vertical_alignment=ft.CrossAxisAlignment.START)
        return ft.Container(face, border=edge, padding=ft.Padding.symmetric(vertical=6))

    return w.column(map(row, rows), 0)


def _passage(section: Section, cited: bool) -> ft.Control:
    lines, parts = _WRAPPED.sub(" ", section.text).replace("**", "").splitlines(), [w.heading(section.heading)]
    for in_table, group in groupby(lines, lambda line: line.lstrip().startswith("|")):
        if in_table:
            parts.append(_table(list(group)))
        elif prose := "\n".join(group).strip():
            parts.append(w.text(prose))
    words = w.column(parts, 4)
    paper = ft.Colors.TERTIARY_CONTAINER if cited else None
    return ft.Container(words, bgcolor=paper, padding=12, border_radius=12)


def _document(visit: Visit, citation: str, found: DocumentView) -> None:
    dialog = Dialog[None](visit.page, Path(citation).stem if citation.endswith(".md") else citation, width=760)

    def edition(document: Document) -> str:
        return say("in_force", day=document.effective) if document.effective else document.title

    async def turn(document: Document, cited: int, start: int) -> None:
        dialog.body.controls = parts(document, cited, start)

    def parts(document: Document, cited: int, start: int) -> list[ft.Control]:
        others = [
            w.option(edition(each), each is document, partial(turn, each, place, place))
            for each, place in (found.editions if len(found.editions) > 1 else ())
        ]
        earlier = [w.button(say("from_beginning"), partial(turn, document, cited, 0), kind="plain")] if start else []
        passages = [_passage(s, bool(cited) and n == cited) for n, s in enumerate(document.sections) if n >= start]
        return [w.small(document.title), w.flow([*others, *earlier]), *passages]

    document, place = found.editions[0]
    dialog.show(*parts(document, place, place))
