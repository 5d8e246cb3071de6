import shlex
from datetime import date

import pytest

from edge_copilot import Copilot
from edge_copilot.field.desk import Desk
from edge_copilot.field.outlook import close_duty, outlook

TODAY = date(2026, 6, 30)
# Recorded on the day before it happens, so that every deadline is still open whatever the time of day.
EVE = date(2026, 6, 29)
SPILL = {"well": "WELL-0131", "at": "2026-06-30T10:30", "volume": 6, "pad": 8}


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def outcome(copilot, topic, key):
    result = copilot.query(f'{topic} where id = "{key}" show outcome', today=date(2026, 7, 10)).result
    return result.rows[0][[column.name for column in result.columns].index("outcome")]


def test_steps_in_prose_are_shown_in_order_with_their_deadlines(site):
    answer = site.record("spill", SPILL, today=EVE)
    assert in_order(
        answer.text,
        "class: reportable",
        "1. Make people safe",
        "Shut the well in: at once (R100 §5)",
        "Containment: due by 2026-06-30 16:30 UTC",
        "2. Tell whoever",
        "Written notice: due by 2026-07-01 04:30 UTC",
        "3. Mend the line",
        "clean-up: due by 2026-08-19",
        "on this device alone, and nobody has been told",
    )
    # These documents ask for no phone call.
    assert "Phone" not in answer.text
    assert any(citation.endswith("SPL-3") for citation in answer.citations)


def test_numbered_steps_in_the_public_documents(public_home):
    with Copilot(public_home) as copilot:
        values = {"asset_id": "WELL-0138", "inspected_at": "2027-01-15T10:30:00Z", "spill_est_volume_bbl": 30}
        text = copilot.record("inspections", values, today=date(2027, 1, 14)).text
    assert in_order(
        text,
        "(spill-response-sop §5)",
        "1. Stop the source",
        "2. Contain the spill",
        "due by 2027-01-15 14:30 UTC (limit 4 hours, spill-response-sop §4 SR-02)",
        "5. Report per SR-01",
        "Phone the regulator: at once",
        "Written notice: due by 2027-01-15 12:30 UTC (limit 2 hours",
        "8. Write the maintenance report",
    )


@pytest.mark.parametrize(
    ("volume", "step", "at", "topic", "unrecorded", "recorded"),
    [
        (6, "contained", "2026-06-30T16:30", "containment", "unknown", "met"),
        (6, "contained", "2026-06-30T16:31", "containment", "unknown", "missed"),
        (6, "notice filed", "2026-06-30T20:00", "spill_notices", "missed", "met"),
        (25, "notice_filed", "2026-06-30T20:00", "spill_notices", "missed", "missed"),
        (2, "hse_told", "2026-07-01T09:00", "hse_notices", "unknown", "met"),
    ],
)
def test_a_recorded_step_decides_its_rules_outcome(site, volume, step, at, topic, unrecorded, recorded):
    key = site.record("spill", SPILL | {"volume": volume}, today=EVE).citations[0]
    assert outcome(site, topic, key) == unrecorded
    answer = site.record("step", {"spill": key, "step": step, "at": at}, today=EVE)
    assert outcome(site, topic, key) == recorded
    assert f"step={step.replace(' ', '_')}" not in answer.text
    assert answer.citations[0] in site.query(f'{topic} where id = "{key}"', today=date(2026, 7, 10)).citations


def test_every_command_that_the_steps_suggest_closes_its_duty(site):
    answer = site.record("spill", SPILL | {"at": "2026-06-30T00:00"}, today=TODAY)
    commands = [line.partition("When done: record ")[2] for line in answer.text.splitlines() if "When done" in line]
    assert len(commands) == 4
    for topic, *pairs in map(shlex.split, commands):
        site.record(topic, dict(pair.split("=", 1) for pair in pairs), today=TODAY)
    assert "When done" not in site.steps(answer.citations[0], today=TODAY).text


def test_with_no_list_of_steps_the_deadlines_are_still_shown(site, site_files, tmp_path):
    (sop,) = site_files.glob("fleet/**/spill*.md")
    edited = tmp_path / sop.relative_to(site_files)
    edited.parent.mkdir(parents=True)
    edited.write_text(sop.read_text(encoding="utf-8").replace("Order of work", "Afterthoughts"), encoding="utf-8")
    site.import_files([tmp_path / "fleet"])
    text = site.record("spill", SPILL, today=EVE).text
    assert in_order(text, "No document lists the steps", "Containment: due by 2026-06-30 16:30 UTC")


def test_a_deadline_is_quoted_when_it_opens_and_named_when_a_record_closes_it(site):
    note = site.record(
        "note", {"well": "131", "text": "Smell of gas by the tank.", "at": "2026-06-30T09:00"}, today=EVE
    )
    assert in_order(note.text, "due by 2026-06-30 17:00 UTC", "“The time allowed runs", "nobody has been told")
    visit = site.record("inspection", {"well": "131", "temp": 30, "air": 9, "at": "2026-06-30T11:00"}, today=EVE)
    assert f"{note.citations[0]}: responded to in time" in visit.text
    assert "nobody has been told" not in visit.text


def test_done_closes_a_duty_at_an_asset_whose_id_has_a_space(site, tmp_path):
    well = tmp_path / "assets" / "North 7"
    well.mkdir(parents=True)
    (well / "metadata.json").write_text('{"asset_id": "North 7", "well_type": "R100", "area_id": "GM-01"}')
    site.import_files([tmp_path])
    given = {"well": "North 7", "volume": 30, "at": "2026-06-30T00:00"}
    desk = Desk(site, day=TODAY)
    (checklist,) = outlook(desk, site.record("spill", given, today=TODAY)).checklists
    for owed in (owed for step in checklist.steps for owed in step.duties):
        close_duty(desk, owed)
    assert "When done" not in site.steps(checklist.id, today=TODAY).text
