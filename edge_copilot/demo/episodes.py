"""Things that happen to a well, by script or by chance, and the records that each one leaves."""

from datetime import datetime, time

from edge_copilot.demo.catalog import FIELD, TASKS, staff
from edge_copilot.demo.model import DAY, HOUR, Cleanup, Event, Inspection, Job, Report, Spill, Well


def morning_after(at: datetime, days: int = 1) -> datetime:
    return datetime.combine(at.date() + days * DAY, time(8))


def repair(well: Well, task_name: str, start: datetime, wait_days: int = 0) -> tuple[Job, Report]:
    """A job with a report, during which the well is stopped."""
    rng, task, rules = well.rng, TASKS[task_name], well.rules
    job = well.work(task, start)
    job.end += wait_days * DAY
    failure_class, cause = rng.choice(task.causes)
    report = job.report = Report(
        failure_class,
        cause,
        days_to_write=rng.randint(0, 4) if rng.random() < 0.93 else rules.report_days + 2,
        crew=rng.choice([user for user in staff("maintenance_technician") if user != job.technician]),
        line_psi=120 + well.number % 12 * 10,
        h2s_ppm=rng.choice((0, 0, 0, 1, 2, 5)) if rng.random() < 0.96 else rules.h2s_ppm + rng.randint(0, 9),
        lel_pct=rng.randint(0, 3),
        test_hours=rules.pressure_test_hours + (rng.randint(0, 1) if rng.random() < 0.96 else -1),
        manifest=rng.random() < 0.96,
        waited_on=well.say("waits") if wait_days else None,
        waited_days=wait_days,
    )
    if task.equipment == "downhole_pump":
        # Batches A to C are never recalled, but share their months with those that are.
        report.lot = f"LOT-{start - rng.randint(200, 320) * DAY:%y%m}-{rng.choice('ABC')}"
        report.serial = rng.randint(100_000, 999_999)
    well.outages.append((job.at, job.end))
    well.reserve(job.at, job.end)
    return job, report


def breakdown(well: Well, found: Inspection, task_name: str, wait_days: int = 0) -> tuple[Job, Report]:
    job, report = repair(well, task_name, morning_after(found.at), wait_days)
    job.trigger = found
    well.outages.append((found.at, job.at))
    well.reserve(found.at, job.at)
    if wait_days > 7:
        well.note("delay", job.at + 2 * DAY, until=job.end.date())
    return job, report


def see_spill(well: Well, found: Inspection, volume: float) -> Spill:
    found.spill = Spill(volume, round(min(60, volume * well.rng.uniform(1.3, 2.2)), 1))
    found.remark = well.say("remark_spill")
    well.reserve(found.at, found.at)
    return found.spill


def spill(well: Well, found: Inspection, volume: float, wait_days: int = 0) -> tuple[Report, Cleanup]:
    rng, rules = well.rng, well.rules
    see_spill(well, found, volume)
    job, report = repair(well, "spill", morning_after(found.at), wait_days)
    job.trigger = found
    report.cleanup = Cleanup(
        contained_hours=round(rng.uniform(0.8, 7.5), 1),
        shut_in=rng.random() < 0.95,
        hse_hours=rng.randint(1, 20),
        samples=rules.soil_samples + rng.randint(0, 2) if volume >= rules.reportable_bbl else 2,
        tph_pct=round(rng.uniform(0.1, 0.75), 2),
        lab=rng.random() < 0.5,
    )
    return report, report.cleanup


def false_alarm(well: Well, found: Inspection, volume: float) -> None:
    see_spill(well, found, volume).retracted = True
    well.note("retraction", found.at + 4 * HOUR, found)


def tell_agencies(
    well: Well, found: Inspection, hours: int, *, reply_days: int | None = 9, verified_days: int | None = 30
) -> None:
    """A reportable spill's paper trail. A late notice draws a citation two weeks after the spill."""
    assert found.spill
    volume = found.spill.volume_bbl
    limit = well.rules.notice_hours(volume, found.at.date())

    def add(kind: str, at: datetime, hours_to_report: int | None = None) -> Event:
        detail = well.say(kind).format(volume=volume, hours=hours, limit=limit)
        well.events.append(Event(at, kind, found, detail, hours_to_report))
        return well.events[-1]

    add("spill_report_filed", found.at + hours * HOUR, hours)
    if hours > limit:
        citation = add("notice_of_violation", found.at + 14 * DAY, hours)
        citation.fine_usd = well.rng.choice((3000, 4500, 9000))
        citation.closed = (
            reply_days is not None and add("nov_response_filed", citation.at + reply_days * DAY).at < well.now
        )
    if verified_days is None or verified_days > well.rules.verification_days:
        add("site_failed", found.at + 25 * DAY)
    if verified_days is not None:
        add("site_passed", found.at + verified_days * DAY)


def respond(well: Well, to: datetime, hours: int | None, how: str) -> None:
    """Answer an alarm with a `job`, or with a `manual` or `drone` inspection; or, with no hours, not at all."""
    well.reserve(to, to + DAY)
    if hours is None:
        return
    if how == "job":
        well.work(TASKS["call_out"], to + hours * HOUR)
    else:
        well.inspect(to + hours * HOUR, how)


def gas_report(well: Well, at: datetime, hours: int | None, how: str = "job") -> None:
    well.note("gas", at)
    respond(well, at, hours, how)


def decline(well: Well, last_week: int, check_days: int | None) -> None:
    """An ESP that cools week by week, up to the round `last_week` weeks ago."""
    drops = well.rules.decline_drops
    usual = FIELD["types"][well.type]["usual_rise_c"]
    last, before = well.rounds[last_week], well.rounds[last_week + drops + 1]
    before.rise_c = usual - 0.5  # so that the run starts here and no earlier
    for step in range(drops + 1):
        well.rounds[last_week + drops - step].rise_c = round(usual - 1.3 * step, 1)
    well.reserve(before.at, last.at + well.rules.decline_check_days * DAY)
    if check_days:
        well.work(TASKS["esp_check"], morning_after(last.at, check_days))
