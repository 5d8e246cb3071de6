"""Scripted histories, which put every awkward case and every outcome into the first 24 wells.

`well.rounds[n]` is the weekly inspection 3 + 7n days before today.
"""

from collections.abc import Callable

from edge_copilot.demo.catalog import AREAS, TASKS
from edge_copilot.demo.episodes import (
    breakdown,
    decline,
    false_alarm,
    gas_report,
    morning_after,
    repair,
    respond,
    see_spill,
    spill,
    tell_agencies,
)
from edge_copilot.demo.model import DAY, HOUR, Well

Story = Callable[[Well], None]


def spill_handled_badly(well: Well) -> None:
    found = well.rounds[14]
    report, cleanup = spill(well, found, 7.4)
    report.odd_name = f"MNT-{well.number:04}-north-track-leak"
    cleanup.contained_hours, cleanup.shut_in, cleanup.samples, cleanup.tph_pct, cleanup.lab = 9.5, False, 3, 1.1, False
    tell_agencies(well, found, 44, reply_days=None, verified_days=None)


def spills_either_side_of_the_change(well: Well) -> None:
    """The same delay is in time before the deadline was cut, and late after."""
    for week in (12, 3):
        _, cleanup = spill(well, well.rounds[week], 5.2)
        cleanup.contained_hours, cleanup.shut_in, cleanup.lab = 2.5, True, True
        tell_agencies(well, well.rounds[week], 27, reply_days=15)


def major_spill(well: Well) -> None:
    spill(well, well.rounds[20], 26.0, wait_days=3)
    tell_agencies(well, well.rounds[20], 5)


def spill_found_today(well: Well) -> None:
    see_spill(well, well.inspect(well.ago(0, 13), "drone"), 4.0)


def spill_with_absent_report(well: Well) -> None:
    for week, volume in ((10, 6.1), (17, 2.2)):
        report, _ = spill(well, well.rounds[week], volume)
        report.absent = True
    tell_agencies(well, well.rounds[10], 9)


def spill_still_being_repaired(well: Well) -> None:
    spill(well, well.rounds[0], 2.8, wait_days=9)


def spills_doubted(well: Well) -> None:
    false_alarm(well, well.rounds[9], 4.6)
    for week, hse_hours in ((5, 6), (16, well.rules.hse_notice_hours + 5)):
        report, cleanup = spill(well, well.rounds[week], 1.9)
        cleanup.hse_hours, report.days_to_write = hse_hours, 3
        well.note("dispute", well.rounds[week].at + 2 * HOUR, well.rounds[week])
    well.note("upheld", well.rounds[5].at + 6 * HOUR, well.rounds[5])


def mistyped_readings(well: Well) -> None:
    """Uncorrected, the latest reading looks idle, an idle one looks busy, and a small spill looks major."""
    latest, idle, small = well.rounds[0], well.rounds[7], well.rounds[13]
    well.reserve(latest.at, well.now)
    latest.mistyped = ("wellhead_temp_c", round(latest.ambient_c + 2, 1))
    breakdown(well, idle, "packing")
    idle.mistyped = ("ambient_temp_c", round(idle.ambient_c - 30, 1))
    spill(well, small, 2.5)
    small.mistyped = ("spill_est_volume_bbl", 25.0)
    for inspection in (latest, idle, small):
        well.note("data_correction", inspection.at + DAY, inspection)


def readings_on_the_threshold(well: Well) -> None:
    exact, short = well.rounds[22], well.rounds[24]
    # In binary floating point, 32.3 - 20.3 falls just short of 12.
    exact.ambient_c, exact.rise_c = 20.3, well.limits(exact.at).producing_rise_c
    short.rise_c = round(well.limits(short.at).producing_rise_c - 0.1, 1)
    well.reserve(short.at, exact.at)


def gas_reports(well: Well) -> None:
    for days, hours, how in ((70, 12, "job"), (34, 12, "job"), (27, 3, "manual"), (20, 2, "drone")):
        gas_report(well, well.ago(days, 6), hours, how)
    gas_report(well, well.ago(0, 19), None)


def overheating(well: Well) -> None:
    tonight = well.inspect(well.ago(0, 20), "drone")
    for reading, hours in ((well.rounds[18], 4), (well.rounds[8], None), (tonight, None)):
        reading.rise_c = round(well.limits(reading.at).alarm_c + 3.5 - reading.ambient_c, 1)
        respond(well, reading.at, hours, "job")


def frosts(well: Well) -> None:
    in_season = [visit for visit in well.rounds[2:] if visit.at.month in well.rules.frost_months]
    for reading, check_days in ((in_season[0], 2), (in_season[2], None), (well.rounds[0], None)):
        if reading.at.month in well.rules.frost_months:
            reading.ambient_c = well.rules.frost_c - 1.5
            well.reserve(reading.at, reading.at + well.rules.frost_check_days * DAY)
            if check_days:
                well.work(TASKS["heat_trace"], morning_after(reading.at, check_days))


def cooling_pump(well: Well) -> None:
    for week, check_days in ((30, 4), (15, None), (0, None)):
        decline(well, week, check_days)


def bypass(memo: int | None, put_in: int, taken_out: int | None) -> Story:
    def story(well: Well) -> None:
        well.memo = None if memo is None else well.rules.memos[memo].id
        well.note("bypass_in", well.ago(put_in, 11))
        if taken_out is not None:
            well.note("bypass_out", well.ago(taken_out, 14))

    return story


def recalled_pump(notice: int, replaced_after: int | None, *, absent: bool = False) -> Story:
    def story(well: Well) -> None:
        recall = well.rules.recalls[notice]
        well.spared.add("downhole_pump")
        _, report = breakdown(well, well.rounds[26], "pump")
        report.lot, report.absent = well.rng.choice(recall.lots), absent
        if replaced_after is not None:
            repair(well, "recall", well.ago((well.today - recall.issued).days - replaced_after))

    return story


def keeps_failing(well: Well) -> None:
    """Four failures of one unit; the last comes soon after a contractor's botched repair."""
    well.spared.add("pump_jack")
    for week in (40, 28, 9):
        job, _ = breakdown(well, well.rounds[week], "gearbox")
    job.contractor = job.task.contractor
    job, report = breakdown(well, well.rounds[6], "gearbox")
    report.failure_class, report.cause = next(cause for cause in job.task.causes if cause[0] == "Workmanship")


def careless_crew(well: Well) -> None:
    job, report = breakdown(well, well.rounds[11], "pinhole")
    rules = well.rules
    report.briefing = report.isolated = report.stopped_for_h2s = report.manifest = False
    report.h2s_ppm, report.lel_pct = rules.h2s_ppm + 4, rules.hot_work_lel_pct + 2
    report.test_hours, report.days_to_write = rules.pressure_test_hours - 1, rules.report_days + 4
    job.original_total = job.labor + round(job.parts * 0.7)


def long_outages(well: Well) -> None:
    job, _ = breakdown(well, well.rounds[21], "packing", wait_days=30)
    well.note("supervisor_told", job.at + 18 * DAY)
    breakdown(well, well.rounds[12], "pinhole", wait_days=30)


def down_until_next_month(well: Well) -> None:
    breakdown(well, well.rounds[4], "esp", wait_days=45)
    well.stale_status = True


def shut_in_since_the_round(well: Well) -> None:
    well.reserve(well.rounds[1].at, well.now)
    well.note("shut_in", well.ago(1, 17))


def restarted_since_the_round(well: Well) -> None:
    job, _ = breakdown(well, well.rounds[0], "packing")
    well.reserve(job.at, well.now)
    well.note("shut_in", job.at - HOUR)
    well.note("restart", job.end + HOUR)


def entered_late(well: Well) -> None:
    job = well.work(TASKS["rod_change"], well.rounds[19].at - DAY)
    well.outages.append((job.at, job.end))
    well.reserve(job.at, job.end)
    job.recorded_at = well.ago(8)
    well.rounds[19].recorded_at = well.ago(2)


def gaps_in_the_record(well: Well) -> None:
    breakdown(well, well.rounds[15], "motor")
    well.rounds[15].absent = True
    well.untested_years |= {well.today.year - 1, well.today.year}


def deepened(well: Well) -> None:
    well.former_type = ("R100", well.ago(200).date())


def handed_over(well: Well) -> None:
    well.former_team = (well.team, well.ago(110).date())
    well.team = next(area.team for area in AREAS if area.team != well.area.team)
    for visit in well.rounds:
        visit.inspector = well.inspector(visit.at)


def plugged(well: Well) -> None:
    well.plugged_on = well.ago(132).date()
    well.reserve(well.ago(146), well.now)


def never_visited(well: Well) -> None:
    well.installed = well.since = well.today - 2 * DAY
    well.reserve(well.ago(2), well.now)


# A well's place in this list also fixes its area: the regulator's letter covers the first two of every six.
CAST: list[tuple[str, list[Story]]] = [
    ("R100", [spill_handled_badly, readings_on_the_threshold]),
    ("R250", [spills_either_side_of_the_change]),
    ("E400", [down_until_next_month, bypass(0, 115, None)]),
    ("R100", [shut_in_since_the_round, bypass(1, 86, 41)]),
    ("R250", [restarted_since_the_round, deepened]),
    ("R100", [gas_reports, recalled_pump(0, 19)]),
    ("R100", [spill_found_today, bypass(None, 40, 22)]),
    ("R250", [spill_with_absent_report]),
    ("E400", [cooling_pump]),
    ("R100", [mistyped_readings]),
    ("R250", [keeps_failing]),
    ("R100", [frosts, bypass(0, 110, 62)]),
    ("R100", [entered_late, recalled_pump(0, None)]),
    ("E400", [spills_doubted]),
    ("R250", [major_spill, recalled_pump(1, None)]),
    ("R100", [plugged]),
    ("R100", [handed_over, bypass(1, 84, None)]),
    ("E400", [overheating]),
    ("R250", [careless_crew, recalled_pump(0, None, absent=True)]),
    ("R100", [long_outages]),
    ("R100", [spill_still_being_repaired]),
    ("R250", [gaps_in_the_record, recalled_pump(0, 47)]),
    ("R100", [bypass(1, 82, 57)]),
    ("E400", [never_visited]),
]
