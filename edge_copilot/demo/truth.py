"""Add one simulated well to the ground truth."""

from calendar import monthrange
from datetime import date

from edge_copilot.demo import outcomes
from edge_copilot.demo.catalog import FIELD
from edge_copilot.demo.facts import Facts, State, WellStatus
from edge_copilot.demo.model import Job, Report, Well

NOTE_STATES: dict[str, State] = {"shut_in": "shut_in", "restart": "producing_unconfirmed"}
BLAMED_CLASS: str = FIELD["failure_classes"][0]["name"]


def add_well(facts: Facts, well: Well) -> None:
    facts.counts.update(
        wells=1,
        inspections=len(well.inspections),
        jobs=len(well.jobs),
        notes=len(well.notes),
        regulatory_events=len(well.events),
        reports=sum(job.readable_report is not None for job in well.jobs),
    )
    facts.status[well.id] = status(well)
    facts.not_producing.update(visit.id for visit in well.inspections if not well.producing(visit))
    facts.spills.update((visit.id, spill.volume_bbl) for visit, spill in outcomes.true_spills(well))
    for rule, record_id, outcome in outcomes.findings(well):
        facts.outcomes.setdefault(rule, {})[record_id] = outcome
    for job in well.jobs:
        report = job.readable_report
        if report:
            facts.report_facts[job.id] = _report_facts(report, finished=job.end <= well.now)
        if job.task.type == "corrective":
            facts.failure_classes[job.id] = report.failure_class if report else None
            if facts.failure_classes[job.id] == BLAMED_CLASS and (previous := outcomes.repeated_job(well, job)):
                facts.blamed[job.id] = previous.contractor
    for kind in well.equipment:
        failures = _recent_failures(well, kind)
        if len(failures) >= (well.rules.analysis_count_esp if kind == "esp_pump" else well.rules.analysis_count):
            facts.analysis_due[well.equipment_id(kind)] = [job.id for job in failures]


def status(well: Well) -> WellStatus:
    if not well.inspections:
        return WellStatus("plugged_and_abandoned" if well.plugged_on else "unknown")
    latest = well.inspections[-1]
    if well.plugged_on:
        return WellStatus("plugged_and_abandoned", latest.id, latest.rise_c)
    newer = [note for note in well.notes if note.kind in NOTE_STATES and note.at > latest.at]
    if newer:
        return WellStatus(NOTE_STATES[newer[-1].kind], latest.id, latest.rise_c, newer[-1].id)
    return WellStatus("producing" if well.producing(latest) else "not_producing", latest.id, latest.rise_c)


def _report_facts(report: Report, *, finished: bool) -> dict[str, str | float | bool]:
    cleanup = report.cleanup
    stated: dict[str, str | float | bool | None] = {
        "contained_hours": cleanup.contained_hours if cleanup else None,
        "lab_samples": cleanup.lab if cleanup and finished else None,
        "lot": report.lot if finished else None,
        "waited_on": report.waited_on,
    }
    return {name: value for name, value in stated.items() if value is not None}


def _recent_failures(well: Well, kind: str) -> list[Job]:
    year, month = divmod(well.today.year * 12 + well.today.month - 1 - well.rules.analysis_months, 12)
    start = date(year, month + 1, min(well.today.day, monthrange(year, month + 1)[1]))
    failures = [job for job in well.jobs if job.task.type == "corrective" and job.task.equipment == kind]
    return [job for job in failures if job.at.date() >= start]
