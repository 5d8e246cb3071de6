"""Each rule, applied to one simulated well in plain Python. Nothing here knows what a story intended."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from itertools import groupby, zip_longest
from typing import TypeVar

from edge_copilot.demo.catalog import TASKS
from edge_copilot.demo.facts import Outcome
from edge_copilot.demo.model import DAY, HOUR, Cleanup, Inspection, Job, Report, Spill, Well

Finding = tuple[str, str, Outcome]  # rule, triggering record, outcome
Moment = TypeVar("Moment", datetime, date)


def findings(well: Well) -> Iterator[Finding]:
    for check in (_readings, _declines, _downtime, _spills, _citations, _gas, _bypasses, _recalls, _jobs, _years):
        yield from check(well)


def true_spills(well: Well) -> list[tuple[Inspection, Spill]]:
    return [(visit, visit.spill) for visit in well.inspections if visit.spill and not visit.spill.retracted]


def repeated_job(well: Well, job: Job) -> Job | None:
    """The previous corrective job on this equipment, if `job` followed it too soon."""
    same = [
        other for other in well.jobs if other.task.type == "corrective" and other.task.equipment == job.task.equipment
    ]
    earlier = [other for other in same if other.at < job.at]
    return earlier[-1] if earlier and job.at - earlier[-1].end <= well.rules.repeat_days * DAY else None


def work_outcomes(well: Well, job: Job) -> dict[str, Outcome]:
    """The safe-work rules that apply to a job with a report."""
    rules = well.rules

    def judge(test: Callable[[Report], bool], *, at_the_end: bool = False) -> Outcome:
        if not job.readable_report:
            return "unknown"
        return "open" if at_the_end and job.end > well.now else _verdict(test(job.readable_report))

    found = {
        "briefing": judge(lambda report: report.briefing),
        "isolation": judge(lambda report: report.isolated),
        "h2s_stop": judge(lambda report: report.h2s_ppm < rules.h2s_ppm or report.stopped_for_h2s),
    }
    if job.task.equipment == "flowline":
        found["hot_work"] = judge(lambda report: report.lel_pct < rules.hot_work_lel_pct)
        found["pressure_test"] = judge(lambda report: report.test_hours >= rules.pressure_test_hours, at_the_end=True)
        found["waste_manifest"] = judge(lambda report: report.manifest, at_the_end=True)
    found["report_deadline"] = judge(lambda _: days_to_write(well, job) <= rules.report_days, at_the_end=True)
    return found


def days_to_write(well: Well, job: Job) -> int:
    """Days from the finish to the report, which is never dated after today. Negative for an interim report."""
    assert job.report
    return min(job.report.days_to_write, (well.today - job.end.date()).days)


def spill_outcomes(well: Well, found: Inspection, spill: Spill) -> dict[str, Outcome]:
    rules, day = well.rules, found.at.date()
    job = next((job for job in well.jobs if job.trigger is found), None)
    events = [event for event in well.events if event.inspection is found]

    def judge(test: Callable[[Cleanup], bool], *, at_the_end: bool = False) -> Outcome:
        if job is None:
            return "open"
        if not job.readable_report or not job.readable_report.cleanup:
            return "unknown"
        return "open" if at_the_end and job.end > well.now else _verdict(test(job.readable_report.cleanup))

    result = {
        "containment": judge(lambda cleanup: cleanup.contained_hours <= rules.containment_hours),
        "soil_cleanup": judge(lambda cleanup: cleanup.tph_pct <= rules.soil_tph_pct, at_the_end=True),
    }
    if spill.area_pct > rules.shut_in_area_pct:
        result["spill_shut_in"] = judge(lambda cleanup: cleanup.shut_in)
    if rules.moderate_bbl <= spill.volume_bbl < rules.reportable_bbl:
        result["hse_notice"] = judge(lambda cleanup: cleanup.hse_hours <= rules.hse_notice_hours)
    if spill.volume_bbl >= rules.reportable_bbl:
        filed = [event.at for event in events if event.kind == "spill_report_filed"]
        passed = [event.at.date() for event in events if event.kind == "site_passed"]
        due = found.at + rules.notice_hours(spill.volume_bbl, day) * HOUR
        result["spill_notice"] = _deadline(found.at, due, filed, well.now)
        result["remediation_verified"] = _deadline(day, day + rules.verification_days * DAY, passed, well.today)
        result["soil_samples"] = judge(lambda cleanup: cleanup.samples >= rules.soil_samples, at_the_end=True)
        if well.area.id in rules.letter.areas and day >= rules.letter.spills_since:
            result["lab_samples"] = judge(lambda cleanup: cleanup.lab, at_the_end=True)
    return result


def _verdict(met: bool) -> Outcome:
    return "met" if met else "missed"


def _deadline(start: Moment, due: Moment, responses: Iterable[Moment], now: Moment) -> Outcome:
    if any(start < response <= due for response in responses):
        return "met"
    return "open" if due > now else "missed"


def _starts(well: Well, task_name: str) -> list[datetime]:
    return [job.at for job in well.jobs if job.task is TASKS[task_name]]


def _attendances(well: Well) -> list[datetime]:
    return [job.at for job in well.jobs] + [visit.at for visit in well.inspections if visit.method == "manual"]


def _readings(well: Well) -> Iterator[Finding]:
    rules, now = well.rules, well.now
    for visit, following in zip_longest(well.inspections, well.inspections[1:]):
        limits, day = well.limits(visit.at), visit.at.date()
        if visit.wellhead_c > limits.alarm_c:
            due = visit.at + limits.alarm_response_hours * HOUR
            yield "temperature_alarm", visit.id, _deadline(visit.at, due, _attendances(well), now)
        if visit.ambient_c <= rules.frost_c and day.month in rules.frost_months and well.producing(visit):
            due = visit.at + rules.frost_check_days * DAY
            yield "frost_check", visit.id, _deadline(visit.at, due, _starts(well, "heat_trace"), now)
        last_day = day + rules.inspection_interval_days * DAY
        if following:
            yield "inspection_interval", visit.id, _verdict(following.at.date() <= last_day)
        elif not well.plugged_on:
            yield "inspection_interval", visit.id, _deadline(day, last_day, [], well.today)


def _declines(well: Well) -> Iterator[Finding]:
    rules = well.rules
    if "esp_pump" not in well.equipment:
        return
    for end in range(rules.decline_drops, len(well.inspections)):
        run = well.inspections[end - rules.decline_drops : end + 1]
        falling = all(run[step].rise_c > run[step + 1].rise_c for step in range(rules.decline_drops))
        if falling and round(run[0].rise_c - run[-1].rise_c, 1) >= rules.decline_c and well.producing(run[-1]):
            due = run[-1].at + rules.decline_check_days * DAY
            yield "esp_decline", run[-1].id, _deadline(run[-1].at, due, _starts(well, "esp_check"), well.now)


def _downtime(well: Well) -> Iterator[Finding]:
    told = [note.at for note in well.notes if note.kind == "supervisor_told"]
    for producing, visits in groupby(well.inspections, well.producing):
        run = list(visits)
        if not producing and 7 * len(run) > well.rules.long_downtime_days:
            over = next((visit.at for visit in well.inspections if visit.at > run[-1].at), datetime.max)
            yield "long_downtime", run[0].id, _deadline(run[0].at, over, told, well.now)


def _spills(well: Well) -> Iterator[Finding]:
    for found, spill in true_spills(well):
        for rule, outcome in spill_outcomes(well, found, spill).items():
            yield rule, found.id, outcome


def _citations(well: Well) -> Iterator[Finding]:
    replies = [event for event in well.events if event.kind == "nov_response_filed"]
    for event in well.events:
        if event.kind == "notice_of_violation":
            days = [reply.at.date() for reply in replies if reply.inspection is event.inspection]
            due = event.at.date() + well.rules.violation_response_days * DAY
            yield "violation_response", event.id, _deadline(event.at.date(), due, days, well.today)


def _gas(well: Well) -> Iterator[Finding]:
    for note in well.notes:
        if note.kind == "gas":
            due = note.at + well.rules.gas_response.hours(note.at.date()) * HOUR
            yield "gas_response", note.id, _deadline(note.at, due, _attendances(well), well.now)


def _bypasses(well: Well) -> Iterator[Finding]:
    memos = [memo for memo in well.rules.memos if well.memo and well.memo in (memo.id, memo.extends)]
    for note in well.notes:
        if note.kind == "bypass_in":
            out = next((other.at for other in well.notes if other.kind == "bypass_out" and other.at > note.at), None)
            approved = (
                bool(memos) and memos[0].starts <= note.at.date() and (out or well.now).date() <= memos[-1].expires
            )
            yield "bypass_permit", note.id, "open" if approved and not out else _verdict(approved)


def _recalls(well: Well) -> Iterator[Finding]:
    installs = [job for job in well.jobs if job.task.equipment == "downhole_pump"]
    for recall in well.rules.recalls:
        before = [job for job in installs if job.at.date() <= recall.issued]
        if not before:
            continue
        report = before[-1].readable_report
        if not report:
            yield "recall", before[-1].id, "unknown"
        elif report.lot in recall.lots:
            swaps = [job.end.date() for job in installs[len(before) :]]
            yield "recall", before[-1].id, _deadline(recall.issued, recall.due, swaps, well.today)


def _jobs(well: Well) -> Iterator[Finding]:
    for job in well.jobs:
        if job.task.type == "corrective":
            yield "repeat_failure", job.id, _verdict(repeated_job(well, job) is None)
        if job.report:
            for rule, outcome in work_outcomes(well, job).items():
                yield rule, job.id, outcome


def _years(well: Well) -> Iterator[Finding]:
    tested = {start.year for start in _starts(well, "integrity")}
    for year in range(well.since.year, (well.plugged_on or well.today).year + 1):
        key = f"{well.id}/{year}"
        if year in tested:
            yield "integrity_test", key, "met"
        elif well.plugged_on and year == well.plugged_on.year:
            continue
        elif date(year, 12, 31) > well.today:
            yield "integrity_test", key, "open"
        else:
            yield "integrity_test", key, "unknown" if date(year, 1, 1) < well.since else "missed"
