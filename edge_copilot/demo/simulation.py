"""One well's history: its weekly rounds, then its script, then whatever chance adds in between."""

import math
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from random import Random
from typing import TypeVar

from edge_copilot.demo import episodes
from edge_copilot.demo.catalog import AREAS, FIELD, TASKS
from edge_copilot.demo.model import DAY, HOUR, Event, Inspection, Job, Note, Well
from edge_copilot.demo.rules import Rules
from edge_copilot.demo.stories import CAST

SCRIPT_WEEKS = 60  # the stories need this much; a shorter field is cut from it, like a half-synced device
Record = TypeVar("Record", Inspection, Job, Note, Event)


def simulate(number: int, seed: int, years: float, today: date, rules: Rules) -> Well:
    rng = Random(f"{seed}/{number}")  # a stream for each well, so that adding wells changes no other
    well_type, stories = CAST[(number - 1) % len(CAST)]
    if number > len(CAST) and rng.random() < 0.7:
        well_type, stories = rng.choice(CAST)[0], []
    area = AREAS[(number - 1) % len(AREAS)]
    days = max(7, round(years * 365.25))
    weeks = max(SCRIPT_WEEKS, days // 7 + 1)
    well = Well(
        number,
        well_type,
        area,
        area.team,
        today,
        since=today - days * DAY,
        installed=today - (weeks * 7 + rng.randint(30, 4000)) * DAY,
        rules=rules,
        rng=rng,
        has_separator=rng.random() < 0.5,
        location=(round(area.lat + rng.uniform(-0.03, 0.03), 5), round(area.lon + rng.uniform(-0.04, 0.04), 5)),
    )
    for week in range(weeks):
        at = well.ago(3 + 7 * week, 7) + timedelta(minutes=15 * rng.randrange(34))
        well.rounds.append(well.inspect(at, "drone" if rng.random() < 0.88 else "manual"))
    for story in stories:
        story(well)
    for step in (_add_failures, _add_rounds_and_notes, _add_routine_jobs, _take_readings, _add_frost_checks, _close):
        step(well)
    return well


def _add_failures(well: Well) -> None:
    rng = well.rng
    breakable = well.equipment.keys() - well.spared
    names = [name for name, task in TASKS.items() if task.weight and task.equipment in breakable]
    weekly_chance = rng.uniform(0.015, 0.075)
    for found in reversed(well.rounds):
        if rng.random() > weekly_chance:
            continue
        [name] = rng.choices(names, [TASKS[name].weight for name in names])
        wait_days = 0 if name == "spill" else rng.choice((0, 0, 0, 0, 2, 5, 9, 16, 27))
        if not well.is_free(found.at, found.at + (wait_days + 6) * DAY):
            continue
        if name == "spill":
            _add_spill(well, found)
            continue
        job, _ = episodes.breakdown(well, found, name, wait_days)
        if rng.random() < 0.25:
            well.note("shut_in", job.at - HOUR)
            well.note("restart", job.end + HOUR)
        if wait_days > well.rules.long_downtime_days and rng.random() < 0.7:
            well.note("supervisor_told", job.at + 18 * DAY)
        if rng.random() < 0.02 and job.end < well.ago(30):
            job.original_total = job.labor + round(job.parts * 0.7)


def _add_spill(well: Well, found: Inspection) -> None:
    rng = well.rng
    volume = round(0.2 + rng.expovariate(1 / 2.2), 1)
    if rng.random() < 0.2:
        episodes.false_alarm(well, found, volume)
        return
    episodes.spill(well, found, volume)
    if volume >= well.rules.reportable_bbl:
        hours, reply, verified = rng.choice((2, 7, 11, 15, 30, 41)), rng.choice((6, 12, 33)), rng.choice((30, 41, 66))
        episodes.tell_agencies(well, found, hours, reply_days=reply, verified_days=verified)


def _add_rounds_and_notes(well: Well) -> None:
    """Now and then a round is skipped, a visit is added, or the operator writes something down."""
    rng = well.rng
    for visit in well.rounds[1:]:
        luck = rng.random()
        if luck > 0.085 or not well.is_free(visit.at, visit.at + 5 * DAY):
            continue
        later = visit.at + 3 * DAY
        if luck < 0.008:
            well.inspections.remove(visit)
        elif luck < 0.012:
            episodes.gas_report(well, later, rng.choice((2, 5, 11, 22, None)), rng.choice(("job", "manual")))
        elif luck < 0.055:
            well.inspect(later, "manual")
        else:
            well.note("round", later)


def _add_routine_jobs(well: Well) -> None:
    rng = well.rng

    def schedule(name: str, due: datetime) -> None:
        for slip in range(21):
            start = due + slip * DAY
            if well.is_free(start, start):
                well.work(TASKS[name], start)
                return

    for name, every in (("valves", 160), ("grease", 180), ("esp_check", 180)):
        if TASKS[name].equipment in well.equipment:
            for days in range(rng.randrange(every), len(well.rounds) * 7, every):
                schedule(name, well.ago(days))
    for year in range(well.rounds[-1].at.year, well.today.year + 1):
        if year not in well.untested_years and rng.random() < 0.95:
            schedule("integrity", datetime(year, 1, 10, 8) + rng.randrange(280) * DAY)


def _take_readings(well: Well) -> None:
    rng = well.rng
    for visit in well.inspections:
        if not math.isnan(visit.rise_c):
            continue
        if any(start <= visit.at < end for start, end in well.outages):
            visit.rise_c = round(rng.uniform(-0.5, 2 + max(0, visit.ambient_c) / 6), 1)  # the sun warms idle steel
            visit.remark = visit.remark or well.say("remark_stopped")
        else:
            visit.rise_c = round(FIELD["types"][well.type_at(visit.at)]["usual_rise_c"] + rng.uniform(-1.5, 1.5), 1)


def _add_frost_checks(well: Well) -> None:
    for visit in well.inspections:
        cold = visit.ambient_c <= well.rules.frost_c and visit.at.month in well.rules.frost_months
        if cold and well.producing(visit) and well.rng.random() < 0.9:
            start = episodes.morning_after(visit.at, well.rng.choice((1, 1, 2, 2, 3, 4, 6)))
            if well.is_free(start, start):
                well.work(TASKS["heat_trace"], start)


def _close(well: Well) -> None:
    """Give out ids, then keep what lies in the recorded period, in order of time."""
    well.inspections = [visit for visit in _number(well, "INS", 4, well.inspections) if not visit.absent]
    well.jobs = _number(well, "MNT", 3, well.jobs)
    well.notes = _number(well, "CTX", 3, well.notes)
    well.events = _number(well, "REG", 3, well.events)


def _number(well: Well, prefix: str, digits: int, records: Sequence[Record]) -> list[Record]:
    in_order = sorted(records, key=lambda record: record.at)
    on_time = late = 0
    for record in in_order:
        if getattr(record, "recorded_at", None):
            late += 1
            record.id = f"{prefix}-{well.number:04}-L{late:02}"
        else:
            on_time += 1
            record.id = f"{prefix}-{well.number:04}-{on_time:0{digits}}"
    return [record for record in in_order if well.since <= record.at.date() <= (well.plugged_on or well.today)]
