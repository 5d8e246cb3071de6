"""What the app asks of the core, with no browser."""

from datetime import date

import pytest
from needs import need_app

from edge_copilot import Copilot
from edge_copilot.browsing.boards import attention, board_asked_for
from edge_copilot.browsing.sources import DocumentView, open_source
from edge_copilot.errors import InputError
from edge_copilot.query.chips import Chips, records_behind
from edge_copilot.query.text import format_plan, parse_plan

TODAY = date(2026, 6, 30)


@pytest.fixture
def copilot(demo_home):
    with Copilot(demo_home, model="none") as opened:
        yield opened


def plans_from(choices):
    for choice in choices:
        if choice.more:
            inner = choice.more()
            yield from plans_from(inner if choice.label == "Add" else inner[:3] + inner[-1:])
        else:
            yield choice.plan or choice.with_number(5)


@pytest.mark.parametrize(
    "text",
    [
        "jobs where at during this-year and well.team = TEAM-GM sum cost by well having > 100 order desc top 3",
        "inspections latest per well then margin < 20",
        "gas_reports where outcome = missed and not has jobs count by team, month(at) overall mean",
        "wells where id = WELL-0001 show status",
    ],
)
def test_chips_lead_only_to_plans_that_run(copilot, text):
    plans = list(plans_from(Chips(copilot.session, parse_plan(text), TODAY).all()))
    assert len(plans) > 20
    for plan in plans:
        assert copilot.run(parse_plan(format_plan(plan)), today=TODAY).reading


@pytest.mark.parametrize(
    "text",
    [
        "jobs count by contractor, year(at)",
        "spills count by week(at)",
        "jobs where at during 2026 count by quarter(at)",
        "inspections latest per well count by producing",
    ],
)
def test_the_records_behind_a_total_add_up_to_it(copilot, text):
    plan = parse_plan(text)
    rows = copilot.run(plan, today=TODAY).rows
    assert rows
    for row in rows:
        behind = records_behind(copilot.session, plan, row[: len(plan.groups)])
        assert len(copilot.run(behind, today=TODAY).rows) == row[len(plan.groups)]


def test_attention_is_narrowed_to_a_persons_assets(copilot):
    own = {row[0] for row in copilot.query("wells where team = TEAM-GM", today=TODAY).result.rows}
    mine, everyones = (
        {
            title: {row[0] for row in copilot.run(plan, today=TODAY).rows}
            for title, plan in attention(copilot.session, u)
        }
        for u in ("U-112", "")
    )
    assert (
        set()
        < mine["Wells that are down"]
        == everyones["Wells that are down"] & own
        != everyones["Wells that are down"]
    )


def test_an_overview_of_one_thing_is_a_board_and_anything_more_is_a_question(copilot):
    for message in ("Give me an overview of gm-01.", "overview of the area GM-01", "WELL-0003 overview"):
        board = board_asked_for(copilot.session, message)
        assert all(copilot.run(plan, today=TODAY).reading for _, plan in board.panels) and len(board.panels) > 2
    for message in ("overview of GM-01 in 2025", "overview of GM-99", "overview of spills"):
        assert board_asked_for(copilot.session, message) is None


def test_every_cited_section_opens_at_its_passage(copilot):
    values = [value for found in copilot.session.book.values.values() for value in found]
    assert values
    for value in values:
        view = open_source(copilot.session, value.citation)
        assert isinstance(view, DocumentView)
        assert all(value.citation.startswith(document.sections[n].citation) for document, n in view.editions)
    with pytest.raises(InputError, match="not on this device"):
        open_source(copilot.session, "R100 §99")


def test_text_has_high_contrast_in_both_themes():
    need_app()
    from edge_ui.theme import COLOURS

    def light(colour):
        parts = [int(colour[n : n + 2], 16) / 255 for n in (1, 3, 5)]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts]
        return 0.05 + sum(c * weight for c, weight in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))

    pairs = [(name, name[3:]) for name in COLOURS if name.startswith("on_") and name[3:] in COLOURS]
    inks, papers = (
        ("on_surface", "on_surface_variant", "primary", "error"),
        [n for n in COLOURS if n.startswith("surface")],
    )
    for ink, paper in pairs + [(ink, paper) for ink in inks for paper in papers]:
        for one, other in zip(COLOURS[ink], COLOURS[paper], strict=True):
            assert max(light(one), light(other)) / min(light(one), light(other)) >= 7, (ink, paper)
