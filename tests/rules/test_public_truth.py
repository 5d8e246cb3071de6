"""The public oil field, worked out in plain Python from its files and from a reading of its documents."""

import json
import re
from datetime import UTC, date, datetime, timedelta
from functools import cache
from itertools import pairwise

import pytest
from querying import column, ids

from edge_copilot import Copilot

TODAY = date(2027, 1, 15)
NOW = datetime(2027, 1, 15, 23, 59, 59, tzinfo=UTC)
NEW_YEAR = datetime(2027, 1, 1, tzinfo=UTC)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
THRESHOLD = {"T200": 15, "T350": 20, "T500": 25}
APPROVED_UNTIL = {"WELL-0248": "2027-02-28", "WELL-0087": "2026-12-15", "WELL-0249": "2026-12-15"}
RECALLED = ("LOT-2409-A", "LOT-2409-C", "LOT-2410-B")


class Well:
    def __init__(self, folder):
        self.folder, self.id = folder, folder.name
        self.meta = json.loads((folder / "metadata.json").read_text(encoding="utf-8"))
        self.inspections = self.read("inspections", "inspection_id", "inspected_at")
        self.jobs = self.read("maintenance", "maintenance_id", "started_at")
        self.notes = self.read("context", "note_id", "created_at")
        self.events = self.read("regulatory-events", "event_id", "date")
        for visit in self.inspections:
            visit["margin"] = round(visit["wellhead_temp_c"] - visit["ambient_temp_c"], 1)
            visit["producing"] = visit["margin"] >= THRESHOLD[self.meta["well_type"]]
        retracted = {note["inspection_id"] for note in self.notes if note["note_type"] == "correction"}
        self.spills = [visit for visit in self.inspections if visit["spill_detected"] and visit["id"] not in retracted]
        self.reportable = [spill for spill in self.spills if spill["spill_est_volume_bbl"] >= 5]
        self.repairs = [job for job in self.jobs if job["maintenance_type"] == "corrective"]

    def read(self, name, key, time):
        path = self.folder / f"{name}.jsonl"
        records = map(json.loads, path.read_text(encoding="utf-8").splitlines() if path.exists() else [])
        timed = [r | {"id": r[key], "at": datetime.fromisoformat(r[time]).replace(tzinfo=UTC)} for r in records]
        return sorted(timed, key=lambda record: record["at"])

    def report(self, job):
        path = self.folder / ((job or {}).get("report_file") or "absent")
        return " ".join(path.read_text(encoding="utf-8").replace("**", "").split()) if path.exists() else ""

    def spill_report(self, spill):
        return self.report(next((j for j in self.jobs if j.get("triggered_by_inspection_id") == spill["id"]), None))

    def about(self, record_id, kind):
        return [e for e in self.events if e["related_inspection_id"] == record_id and e["event_type"] == kind]


def deadline(start, allowed, followers):
    if any(start < follower["at"] <= start + allowed for follower in followers):
        return "met"
    return "open" if start + allowed >= NOW else "missed"


def verdict(met):
    return "met" if met else "missed"


def within(report, pattern, limit):
    found = re.search(pattern, report)
    return verdict(float(found[1]) <= limit) if found else "unknown"


def gas_reports(well):
    responses = well.jobs + [visit for visit in well.inspections if visit["method"] == "manual"]
    for note in well.notes:
        if "gas odor" in note["text"] or "H2S monitor alarmed" in note["text"]:
            yield note["id"], deadline(note["at"], (12 if note["at"] >= NEW_YEAR else 24) * HOUR, responses)


def bypasses(well):
    if notes := [note for note in well.notes if "bypass" in note["text"].lower()]:
        last_day = (notes[1]["at"] if notes[1:] else NOW).date().isoformat()
        yield notes[0]["id"], verdict(last_day <= APPROVED_UNTIL.get(well.id, ""))


def esp_warnings(well):
    checks = [job for job in well.jobs if "drive and insulation" in job["issue"]]
    for end in range(3, len(well.inspections)) if well.meta["well_type"] == "T500" else ():
        visit, margins = well.inspections[end], [v["margin"] for v in well.inspections[end - 3 : end + 1]]
        if visit["producing"] and all(a > b for a, b in pairwise(margins)) and round(margins[0] - margins[3], 1) >= 3:
            yield visit["id"], deadline(visit["at"], 14 * DAY, checks)


def inspection_gaps(well):
    for visit, following in pairwise([*well.inspections, None]):
        in_time = ((following["at"] if following else NOW).date() - visit["at"].date()).days <= 14
        yield visit["id"], "open" if in_time and not following else verdict(in_time)


def repeat_failures(well):
    for job in well.repairs:
        ends = [
            datetime.fromisoformat(other["completed_at"])
            for other in well.repairs
            if other["equipment_kind"] == job["equipment_kind"] and other["at"] < job["at"]
        ]
        yield job["id"], verdict(not ends or job["at"] - ends[-1] > 30 * DAY)


def root_cause_analyses(well):
    recent = [job["equipment_kind"] for job in well.repairs if job["started_at"] >= "2026-01-15"]
    for piece in well.meta["equipment"]:
        yield piece["equipment_id"], verdict(recent.count(piece["kind"]) < (2 if piece["kind"] == "esp_pump" else 3))


def spill_shut_ins(well):
    return ((spill["id"], verdict(spill["spill_area_pct"] <= 5)) for spill in well.spills)


def containment(well):
    return ((s["id"], within(well.spill_report(s), r"contained about ([\d.]+) hour", 4)) for s in well.spills)


def soil_cleanups(well):
    return ((s["id"], within(well.spill_report(s), r"clean-up was ([\d.]+)% TPH", 1)) for s in well.spills)


def hse_notices(well):
    for spill in well.spills:
        if 1 <= spill["spill_est_volume_bbl"] < 5:
            yield spill["id"], within(well.spill_report(spill), r"HSE notified ([\d.]+) hour", 72)


def spill_notices(well):
    for spill in well.reportable:
        (filed,) = well.about(spill["id"], "spill_report_filed")
        yield spill["id"], verdict(filed["hours_to_report"] <= (12 if spill["at"] >= NEW_YEAR else 24))


def verifications(well):
    for spill in well.reportable:
        passed = [
            e for e in well.about(spill["id"], "site_inspection") if e["detail"].startswith("Remediation verified")
        ]
        yield spill["id"], deadline(spill["at"], 60 * DAY, passed)


def lab_samples(well):
    for spill in well.reportable:
        if well.meta["area_id"] in ("NE-07", "NE-08") and spill["inspected_at"] >= "2026-06-01":
            yield spill["id"], verdict("Soil samples sent to the lab." in well.spill_report(spill))


def violation_replies(well):
    for event in well.events:
        if event["event_type"] == "notice_of_violation":
            replies = well.about(event["related_inspection_id"], "nov_response_filed")
            yield event["id"], deadline(event["at"], 30 * DAY, replies)


def recalls(well):
    changes = [job for job in well.jobs if job["equipment_kind"] == "downhole_pump"]
    for job, following in pairwise([*changes, None]):
        lot = re.search(r"Parts installed.*? lot (LOT\S+)", well.report(job))
        if not following or following["started_at"] >= "2026-12-01":
            if not lot:
                yield job["id"], "unknown"
            elif lot[1] in RECALLED:
                yield job["id"], verdict(following and following["started_at"] < "2027")


def own_table(protocol):
    """The outcomes that each report gives itself."""

    def outcomes(well):
        for job in well.jobs:
            if job.get("report_file"):
                said = re.search(rf"\| {protocol} \| (.+?) \|", well.report(job))
                yield job["id"], {"Met": "met", "Not met": "missed", "Pending": "open"}[said[1]] if said else "unknown"

    return outcomes


RULES = {
    rule.__name__: rule
    for rule in (
        *(gas_reports, bypasses, esp_warnings, inspection_gaps, repeat_failures, root_cause_analyses, spill_shut_ins),
        *(containment, soil_cleanups, hse_notices, spill_notices, verifications, lab_samples, violation_replies),
        recalls,
    )
} | {"safety_meetings": own_table("WS-01"), "isolations": own_table("WS-02"), "report_deadlines": own_table("WS-07")}


@cache
def read_wells(shared):
    return [Well(folder) for folder in sorted((shared / "public-data" / "oilfield" / "assets").iterdir())]


@pytest.fixture(scope="module")
def copilot(public_original):
    with Copilot(public_original, model="none") as opened:
        yield opened


@pytest.mark.parametrize("topic", RULES)
def test_outcomes(copilot, shared, topic):
    truth = {key: outcome for well in read_wells(shared) for key, outcome in RULES[topic](well)}
    assert truth
    assert column(copilot, topic, "outcome", TODAY) == truth


def test_status_and_downtime(copilot, shared):
    truth = {}
    for well in read_wells(shared):
        last = well.inspections[-1]
        truth[well.id] = "producing" if last["producing"] else "not producing"
        for note in (note for note in well.notes if note["at"] > last["at"]):
            if re.search(r"shut.in|shut the well in", note["text"], re.IGNORECASE):
                truth[well.id] = "not producing (shut in)"
            elif re.search(r"back (on production|online)", note["text"]):
                truth[well.id] = "producing (unconfirmed)"
    assert len(set(truth.values())) == 4
    assert column(copilot, "wells", "status", TODAY) == truth
    down = [visit["id"] for well in read_wells(shared) for visit in well.inspections if not visit["producing"]]
    assert ids(copilot, "downtime", TODAY) == sorted(down)


def test_a_reason_for_waiting_is_one_value_in_any_tense(copilot):
    reasons = ids(copilot, "jobs where not waited_on missing count by waited_on", TODAY)
    assert len(reasons) == 5


def test_every_value_is_found_and_the_documents_agree(copilot):
    listing = copilot.rules()
    assert (listing.missing, listing.disagreements) == ([], [])
    assert not any(copilot.session.book.doubts.values())
