"""The values that the demo's documents state. The templates and the ground truth both read them here."""

from dataclasses import dataclass
from datetime import date, timedelta


@dataclass(frozen=True)
class TypeLimits:
    producing_rise_c: float  # producing at or above
    alarm_c: float  # alarm above
    alarm_response_hours: int


@dataclass(frozen=True)
class ChangingDeadline:
    hours_before: int
    hours_from: int
    changes_on: date

    def hours(self, day: date) -> int:
        return self.hours_from if day >= self.changes_on else self.hours_before


@dataclass(frozen=True)
class Memo:
    id: str
    issued: date
    starts: date
    expires: date
    extends: str | None = None


@dataclass(frozen=True)
class Recall:
    id: str
    issued: date
    days: int
    lots: tuple[str, ...]

    @property
    def due(self) -> date:
        return self.issued + timedelta(self.days)


@dataclass(frozen=True)
class Letter:
    issued: date
    spills_since: date
    results_due: date
    areas: tuple[str, ...]
    sentence: str = "Soil cores were dispatched for laboratory analysis."


@dataclass(frozen=True)
class Rules:
    types: dict[str, TypeLimits]
    spill_notice: ChangingDeadline
    gas_response: ChangingDeadline
    memos: tuple[Memo, ...]
    recalls: tuple[Recall, ...]
    letter: Letter
    moderate_bbl: float = 1.5
    reportable_bbl: float = 4
    major_bbl: float = 20
    major_notice_hours: int = 3
    hse_notice_hours: int = 48
    containment_hours: int = 6
    shut_in_area_pct: float = 4
    soil_tph_pct: float = 0.8
    soil_samples: int = 5
    verification_days: int = 50
    violation_response_days: int = 21
    inspection_interval_days: int = 9
    long_downtime_days: int = 24
    frost_c: float = -3
    frost_check_days: int = 5
    frost_months: tuple[int, ...] = (5, 6, 7, 8)  # the field lies in the southern hemisphere
    repeat_days: int = 40
    analysis_months: int = 18
    analysis_count: int = 4
    analysis_count_esp: int = 3
    decline_drops: int = 4
    decline_c: float = 4
    decline_check_days: int = 12
    h2s_ppm: int = 8
    hot_work_lel_pct: int = 5
    pressure_test_ratio: float = 1.5
    pressure_test_hours: int = 3
    report_days: int = 5

    def notice_hours(self, volume_bbl: float, discovered: date) -> int:
        return self.major_notice_hours if volume_bbl >= self.major_bbl else self.spill_notice.hours(discovered)


def rules_for(today: date) -> Rules:
    """Dates are placed around `today`, so that some deadlines have passed and others are running."""

    def ago(days: int) -> date:
        return today - timedelta(days)

    def memo(number: int, issued: int, expires: int, extends: str | None = None) -> Memo:
        return Memo(f"MOC-{ago(issued).year}-{number:03}", ago(issued), ago(issued - 2), ago(expires), extends)

    def recall(number: int, issued: int, *batches: str) -> Recall:
        made = ago(issued + 300)
        lots = tuple(f"LOT-{made:%y%m}-{batch}" for batch in batches)
        return Recall(f"KLW-SB-{ago(issued).year}-{number:02}", ago(issued), 35, lots)

    first = memo(7, issued=122, expires=80)
    return Rules(
        types={"R100": TypeLimits(12, 80, 12), "R250": TypeLimits(18, 90, 12), "E400": TypeLimits(22, 100, 6)},
        spill_notice=ChangingDeadline(36, 18, ago(60)),
        gas_response=ChangingDeadline(16, 8, ago(45)),
        memos=(first, memo(12, issued=92, expires=50), memo(15, issued=85, expires=-40, extends=first.id)),
        recalls=(recall(3, 80, "D", "F"), recall(5, 12, "E")),
        letter=Letter(ago(70), ago(150), ago(-15), ("GM-01", "GM-02")),
    )
