"""These tests read the written files back, so they check the ground truth by a second route."""

import json
import re
from collections import Counter
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_copilot.demo import generate, revise
from edge_copilot.errors import InputError

IDS = {
    "inspections": "inspection_id",
    "maintenance": "maintenance_id",
    "context": "note_id",
    "regulatory-events": "event_id",
}


def rows(folder, name):
    paths = sorted(folder.glob(f"assets/*/{name}.jsonl"))
    return [json.loads(line, parse_float=Decimal) for path in paths for line in path.read_bytes().splitlines()]


def wells(folder):
    return {path.parent.name: json.loads(path.read_bytes()) for path in folder.glob("assets/*/metadata.json")}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def report(folder, job):
    path = folder / "assets" / job["asset_id"] / (job["report_file"] or "none")
    return path.read_text(encoding="utf-8") if path.exists() else None


def corrected_inspections(folder):
    found = {row["inspection_id"]: row for row in rows(folder, "inspections")}
    for note in rows(folder, "context"):
        inspection = found.get(note.get("inspection_id"))
        if inspection and note["note_type"] == "data_correction":
            assert inspection[note["field"]] == note["original_value"] != note["corrected_value"]
            inspection[note["field"]] = note["corrected_value"]
        elif inspection and note["note_type"] == "correction":
            inspection["spill_detected"] = False
    return found


@pytest.fixture(scope="module")
def field_of(tmp_path_factory):
    @cache
    def make(seed):
        folder = tmp_path_factory.mktemp("field")
        return folder, generate(folder, seed=seed)

    return make


@pytest.fixture(params=[1, 2, 3])
def field(request, field_of):
    return field_of(request.param)


def test_the_seed_alone_decides_the_bytes(field_of, tmp_path):
    folder, facts = field_of(1)
    assert generate(tmp_path) == facts
    assert contents(tmp_path) == contents(folder) != contents(field_of(2)[0])


@settings(max_examples=12)
@given(
    count=st.integers(1, 30),
    years=st.floats(0.01, 2.5),
    seed=st.integers(),
    today=st.dates(date(2020, 1, 1), date(2032, 12, 31)),
)
def test_the_facts_match_the_files_at_any_size(tmp_path_factory, count, years, seed, today):
    folder = tmp_path_factory.mktemp("any")
    facts = generate(folder, wells=count, years=years, seed=seed, today=today)
    metadata, inspections = wells(folder), corrected_inspections(folder)

    def idle(row):
        well, day = metadata[row["asset_id"]], row["inspected_at"][:10]
        then = [span["well_type"] for span in well.get("type_history", []) if span["from"] <= day]
        threshold = facts.rules.types[then[-1] if then else well["well_type"]].producing_rise_c
        return row["wellhead_temp_c"] - row["ambient_temp_c"] < threshold

    assert facts.not_producing == {key for key, row in inspections.items() if idle(row)}
    assert facts.spills == {k: float(r["spill_est_volume_bbl"]) for k, r in inspections.items() if r["spill_detected"]}
    assert len(metadata) == count
    for well, status in facts.status.items():
        own = [row for row in inspections.values() if row["asset_id"] == well]
        latest = max(own, key=lambda row: row["inspected_at"], default=None)
        assert status.inspection_id == (latest and latest["inspection_id"])
        if status.state in ("producing", "not_producing"):
            assert idle(latest) == (status.state == "not_producing")
    ids = [row[key] for name, key in IDS.items() for row in rows(folder, name)]
    assert len(ids) == len(set(ids)) == facts.counts.total() - count - facts.counts["reports"]
    assert facts.counts["reports"] == len(list(folder.glob("assets/*/*/*.md")))
    assert {key for found in facts.outcomes.values() for key in found if "/" not in key} <= set(ids)
    for name, key in (("inspections", "inspected_at"), ("maintenance", "started_at"), ("context", "created_at")):
        assert all(row[key][:10] <= str(today) for row in rows(folder, name))


def test_every_rule_is_met_missed_and_open_where_it_can_be(field):
    never_open = {"repeat_failure", "briefing", "isolation", "h2s_stop", "hot_work"}
    outcomes = field[1].outcomes
    assert len(outcomes) == 26
    for rule, found in outcomes.items():
        expected = {"met", "missed"} if rule in never_open | {"hse_notice"} else {"met", "missed", "open"}
        assert expected <= set(found.values()), rule
        assert rule in type(field[1]).__doc__
    for rule in ("containment", "recall", "lab_samples", "report_deadline"):
        assert "unknown" in outcomes[rule].values()
    assert field[1].blamed and field[1].analysis_due


def test_every_awkward_case_is_present(field):
    folder, facts = field
    metadata, jobs, inspections = wells(folder), rows(folder, "maintenance"), rows(folder, "inspections")
    keys = {key for row in [*metadata.values(), *jobs] for key in row}
    assert {"type_history", "team_history", "decommissioned_on", "recorded_at", "cost_revision"} <= keys
    note_types = {note["note_type"] for note in rows(folder, "context")}
    assert note_types == {"operator_note", "operator_feedback", "correction", "data_correction"}
    assert len({status.state for status in facts.status.values()}) == 6
    assert any(
        s.state == "not_producing" and metadata[w]["recorded_status"] == "active" for w, s in facts.status.items()
    )
    for records, key in ((jobs, "started_at"), (inspections, "inspected_at")):
        order = [(row["asset_id"], row[key]) for row in records]
        assert order != sorted(order)
    assert any(job["completed_at"][:10] > str(facts.today) for job in jobs)
    named = [job for job in jobs if job["report_file"]]
    assert any(job["maintenance_id"] not in job["report_file"] and report(folder, job) for job in named)
    assert any(report(folder, job) is None for job in named)
    known = {row["inspection_id"] for row in inspections} | {None}
    assert any(job["triggered_by_inspection_id"] not in known for job in jobs)
    assert all(len(list(folder.glob(f"assets/*/{name}.jsonl"))) < len(metadata) for name in IDS)
    assert any(float(r["wellhead_temp_c"]) - float(r["ambient_temp_c"]) == 32.3 - 20.3 < 12 for r in inspections)


def test_deadlines_follow_from_the_files(field):
    folder, facts = field
    when = datetime.fromisoformat
    visits = [(job["asset_id"], when(job["started_at"])) for job in rows(folder, "maintenance")]
    visits += [(r["asset_id"], when(r["inspected_at"])) for r in rows(folder, "inspections") if r["method"] == "manual"]
    expected = {}
    for note in rows(folder, "context"):
        if re.search("Smelled gas|rotten eggs|H2S|gas odour", note["text"]):
            at = when(note["created_at"])
            due = at + timedelta(hours=16 if at.date() < date(2026, 5, 16) else 8)
            met = any(well == note["asset_id"] and at < visit <= due for well, visit in visits)
            expected[note["note_id"]] = "met" if met else "open" if due.date() > facts.today else "missed"
    assert facts.outcomes["gas_response"] == expected
    same_delay = {
        facts.outcomes["spill_notice"][event["related_inspection_id"]]
        for event in rows(folder, "regulatory-events")
        if event["hours_to_report"] == 27
    }
    assert same_delay == {"met", "missed"}
    assert Counter(facts.outcomes["bypass_permit"].values()) == {"met": 2, "missed": 3, "open": 1}
    assert Counter(facts.outcomes["recall"].values()) == {"met": 1, "missed": 2, "open": 1, "unknown": 1}


def test_reports_say_what_the_facts_claim(field):
    folder, facts = field
    sop = (folder / "fleet/sops/operations-sop.md").read_text(encoding="utf-8")
    classes = re.findall(r"^\| \d \| (.+) \| (.+) \|$", sop, re.MULTILINE)
    for job in rows(folder, "maintenance"):
        if not (text := report(folder, job)):
            continue
        stated = facts.report_facts[job["maintenance_id"]]
        assert re.findall(r"lot (LOT-[\w-]+)", text) == ([stated["lot"]] if "lot" in stated else [])
        assert re.findall(r"waiting for (.+)\.", text) == ([stated["waited_on"]] if "waited_on" in stated else [])
        assert (facts.rules.letter.sentence in text) == stated.get("lab_samples", False)
        hours = re.search(r"Contained in ([\d.]+) hour", text)
        assert (hours and float(hours[1])) == stated.get("contained_hours")
        if job["maintenance_type"] == "corrective":
            cause = text.split("## Root cause")[1].split("##")[0].lower()
            matches = [name for name, words in classes if any(word in cause for word in words.split(", "))]
            assert facts.failure_classes[job["maintenance_id"]] == [*matches, "Unclassified"][0]


def test_every_document_says_it_is_fictional(field_of):
    documents = list(field_of(1)[0].rglob("*.md"))
    assert len(documents) > 100
    assert all("fictional" in path.read_text(encoding="utf-8")[:200].lower() for path in documents)


def test_the_format_is_that_of_the_public_data(field_of, shared):
    ours, theirs = field_of(1)[0], shared / "public-data" / "oilfield"
    rare = {"recorded_at", "field", "original_value", "corrected_value"}
    for name in IDS:
        mine, public = ({key for row in rows(folder, name) for key in row} - rare for folder in (ours, theirs))
        assert mine == public
    for name, key in (
        ("inspections", "method"),
        ("maintenance", "equipment_kind"),
        ("regulatory-events", "event_type"),
    ):
        assert {row[key] for row in rows(ours, name)} <= {row[key] for row in rows(theirs, name)}
    assert wells(ours)["WELL-0001"].keys() == wells(theirs)["WELL-0001"].keys()

    def headings(folder):
        texts = [path.read_text(encoding="utf-8") for path in folder.glob("assets/*/*/*.md")]
        return {line for text in texts for line in text.splitlines() if line.startswith("## ")}

    assert headings(ours) == headings(theirs)


def test_no_wording_is_taken_from_the_public_data(field_of, shared):
    def phrases(folder):
        texts = [path.read_text(encoding="utf-8") for path in folder.rglob("*.md")]
        prose = ("text", "notes", "issue", "action_taken", "detail")
        texts += [row[key] for name in IDS for row in rows(folder, name) for key in prose if key in row]
        # Headings and the labelled lines at the top of a report are the format itself.
        bodies = [re.sub(r"(?m)^(#|\*\*[\w ]+:\*\*).*", "", text) for text in texts]
        wordings = [re.findall(r"[a-z_]+", body.lower()) for body in bodies]
        return {" ".join(words[i : i + 7]) for words in wordings for i in range(len(words) - 6)}

    copied = phrases(field_of(1)[0]) & phrases(shared / "public-data" / "oilfield")
    assert not copied


def test_revise_changes_exactly_the_records_it_names(tmp_path):
    def records(folder):
        return {row[key]: row for name, key in IDS.items() for row in rows(folder, name)}

    for name in "ab":
        generate(tmp_path / name, wells=6, years=1)
    before = records(tmp_path / "a")
    changed = revise(tmp_path / "a", 5)
    after = records(tmp_path / "a")
    assert list(before) == list(after)
    assert changed == sorted(key for key in before if before[key] != after[key])
    assert len(changed) == 6
    assert revise(tmp_path / "b", 5) == changed


def test_only_a_demo_field_is_replaced_or_revised(tmp_path):
    generate(tmp_path, wells=3, years=1)
    generate(tmp_path, wells=2, years=1)
    assert len(wells(tmp_path)) == 2
    (tmp_path / "README.md").write_text("Our real records")
    before = contents(tmp_path)
    for action in (generate, revise):
        with pytest.raises(InputError, match="demo field"):
            action(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "options", [{"wells": 0}, {"wells": 10_000}, {"years": 0}, {"years": float("nan")}, {"today": date.min}]
)
def test_bad_sizes_are_refused(tmp_path, options):
    with pytest.raises(InputError, match="A demo field"):
        generate(tmp_path, **options)


def test_a_file_in_the_way_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(InputError, match="Cannot write"):
        generate(tmp_path / "taken")
