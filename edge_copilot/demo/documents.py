"""Fill the Markdown templates: manuals, procedures, memos, notices and reports."""

from datetime import date, datetime
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from edge_copilot.demo import outcomes
from edge_copilot.demo.catalog import AREAS, FIELD, NAMES, TASKS
from edge_copilot.demo.model import DAY, HOUR, Well
from edge_copilot.demo.records import Listing, write_text
from edge_copilot.demo.rules import Rules

TITLE = "# Fictional oil field (Edge Copilot demo)"
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")  # %b follows the locale
RESULTS = {"met": "Met", "missed": "**Not met**", "open": "Pending"}
PROCEDURES = ("operations-sop", "spill-sop", "safe-work-sop", "compliance-sop")


def _day(value: date) -> str:
    return f"{value.day} {MONTHS[value.month - 1]} {value.year}"


def _moment(value: datetime) -> str:
    return f"{_day(value)} {value:%H:%M}"


def _count(number: float, unit: str) -> str:
    return f"{number:g} {unit}{'' if number == 1 else 's'}"


_TEMPLATES = Environment(
    loader=PackageLoader("edge_copilot.demo"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(day=_day, moment=_moment, of=_count, usd="{:,}".format, result=RESULTS.__getitem__)
_TEMPLATES.globals.update(field=FIELD, names=NAMES, tasks=TASKS, months=MONTHS, areas={a.id: a for a in AREAS})


def _write(path: Path, template: str, **values: object) -> None:
    write_text(path, _TEMPLATES.get_template(f"{template}.md").render(values))


def is_demo(folder: Path) -> bool:
    readme = folder / "README.md"
    return readme.is_file() and readme.read_bytes().startswith(TITLE.encode())


def write_readme(folder: Path, today: date) -> None:
    _write(folder / "README.md", "readme", title=TITLE, today=today)


def write_rule_books(folder: Path, rules: Rules, field: list[Listing]) -> None:
    sops = folder / "fleet" / "sops"
    for name, limits in rules.types.items():
        _write(folder / "fleet" / "well-types" / f"{name}.md", name, rules=rules, limits=limits)
    for name in PROCEDURES:
        _write(sops / f"{name}.md", name, rules=rules)
    _write(sops / f"regulator-letter-{rules.letter.issued}.md", "regulator-letter", rules=rules, letter=rules.letter)
    for recall in rules.recalls:
        _write(sops / f"recall-notice-{recall.issued}.md", "recall-notice", recall=recall)
    for memo in rules.memos:
        if wells := [listing.well for listing in field if listing.memo == (memo.extends or memo.id)]:
            _write(sops / f"{memo.id.lower()}.md", "memo", memo=memo, wells=wells)


def write_reports(folder: Path, well: Well) -> None:
    for job in well.jobs:
        if not job.readable_report or not job.report_file:
            continue
        found, days = job.trigger, outcomes.days_to_write(well, job)
        checks = outcomes.work_outcomes(well, job)
        if found and found.spill:
            checks |= outcomes.spill_outcomes(well, found, found.spill)
        filings = [event for event in well.events if event.inspection is found and event.kind == "spill_report_filed"]
        total = job.original_total or job.labor + job.parts  # a report is not reissued when the bill is
        _write(
            folder / "assets" / well.id / job.report_file,
            "report",
            rules=well.rules,
            well=well,
            job=job,
            report=job.report,
            found=found,
            checks=checks,
            finished=job.end <= well.now,
            hours=(job.end - job.at) // HOUR,
            days_to_write=days,
            written=job.end.date() + days * DAY,
            notice_hours=filings[0].hours_to_report if filings else None,
            total=total,
        )
