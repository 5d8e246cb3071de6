"""A simulated well's history. It holds what really happened; the files may say otherwise. Times are UTC."""

import math
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from random import Random

from edge_copilot.demo.catalog import FIELD, WORDING, Area, Task, staff
from edge_copilot.demo.rules import Rules, TypeLimits

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)


@dataclass
class Cleanup:
    """What a report says about a spill."""

    contained_hours: float
    shut_in: bool
    hse_hours: int
    samples: int
    tph_pct: float
    lab: bool


@dataclass
class Report:
    failure_class: str
    cause: str
    days_to_write: int
    crew: str
    line_psi: int
    briefing: bool = True
    isolated: bool = True
    h2s_ppm: int = 0
    stopped_for_h2s: bool = True
    lel_pct: int = 0
    test_hours: int = 4
    manifest: bool = True
    waited_on: str | None = None
    waited_days: int = 0
    lot: str | None = None
    serial: int = 0
    cleanup: Cleanup | None = None
    odd_name: str | None = None
    absent: bool = False  # the job names a file that is not there


@dataclass
class Spill:
    volume_bbl: float
    area_pct: float
    retracted: bool = False


@dataclass(eq=False)
class Inspection:
    at: datetime
    inspector: str
    method: str
    ambient_c: float
    rise_c: float = math.nan  # wellhead minus ambient; unless scripted, filled in once the outages are known
    spill: Spill | None = None
    remark: str = ""
    mistyped: tuple[str, float] | None = None  # a field, and the wrong value that the file holds
    recorded_at: datetime | None = None
    absent: bool = False  # has an id, but is not in the file
    id: str = ""

    @property
    def wellhead_c(self) -> float:
        return round(self.ambient_c + self.rise_c, 1)


@dataclass(eq=False)
class Job:
    at: datetime
    end: datetime
    task: Task
    technician: str
    contractor: str | None
    labor: int
    parts: int
    trigger: Inspection | None = None
    report: Report | None = None
    recorded_at: datetime | None = None
    original_total: int | None = None
    id: str = ""

    @property
    def readable_report(self) -> Report | None:
        return self.report if self.report and not self.report.absent else None

    @property
    def report_file(self) -> str | None:
        return f"maintenance-reports/{self.report.odd_name or self.id}.md" if self.report else None


@dataclass(eq=False)
class Note:
    at: datetime
    kind: str  # a key of wording.toml
    author: str
    text: str
    inspection: Inspection | None = None
    valid_to: date | None = None
    id: str = ""


@dataclass(eq=False)
class Event:
    at: datetime
    kind: str  # a key of wording.toml
    inspection: Inspection
    detail: str
    hours_to_report: int | None = None
    fine_usd: int = 0
    closed: bool = True
    id: str = ""


@dataclass
class Well:
    number: int
    type: str
    area: Area
    team: str
    today: date
    since: date  # the first day on record
    installed: date
    rules: Rules
    rng: Random
    has_separator: bool
    location: tuple[float, float]
    rounds: list[Inspection] = field(default_factory=list)  # the weekly visits, newest first
    inspections: list[Inspection] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    outages: list[tuple[datetime, datetime]] = field(default_factory=list)
    reserved: list[tuple[datetime, datetime]] = field(default_factory=list)  # chance adds nothing in these
    spared: set[str] = field(default_factory=set)  # equipment that chance does not break
    untested_years: set[int] = field(default_factory=set)
    former_type: tuple[str, date] | None = None  # with the first day of the present one
    former_team: tuple[str, date] | None = None
    plugged_on: date | None = None
    memo: str | None = None  # the memo that approves a bypass here
    stale_status: bool = False

    @property
    def id(self) -> str:
        return f"WELL-{self.number:04}"

    @property
    def name(self) -> str:
        return f"{self.area.id} Well {self.number:03}"

    @property
    def now(self) -> datetime:
        return datetime.combine(self.today, time(23, 59, 59))

    @property
    def equipment(self) -> dict[str, str]:
        models = FIELD["types"][self.type]["equipment"]
        return {kind: model for kind, model in models.items() if kind != "separator" or self.has_separator}

    def equipment_id(self, kind: str) -> str:
        return f"{self.id}-{FIELD['equipment_codes'][kind]}"

    def type_at(self, at: datetime) -> str:
        return self.former_type[0] if self.former_type and at.date() < self.former_type[1] else self.type

    def team_at(self, at: datetime) -> str:
        return self.former_team[0] if self.former_team and at.date() < self.former_team[1] else self.team

    def limits(self, at: datetime) -> TypeLimits:
        return self.rules.types[self.type_at(at)]

    def producing(self, inspection: Inspection) -> bool:
        return inspection.rise_c >= self.limits(inspection.at).producing_rise_c

    def ago(self, days: int, hour: int = 8) -> datetime:
        return datetime.combine(self.today - days * DAY, time(hour))

    def is_free(self, start: datetime, end: datetime) -> bool:
        return not any(start <= last and first <= end for first, last in self.reserved)

    def reserve(self, start: datetime, end: datetime) -> None:
        self.reserved.append((start - DAY, end + DAY))

    def say(self, kind: str) -> str:
        return self.rng.choice(WORDING[kind])

    def inspector(self, at: datetime) -> str:
        return self.rng.choice(staff("field_inspector", self.team_at(at)))

    def inspect(self, at: datetime, method: str) -> Inspection:
        season = math.cos((at.timetuple().tm_yday - 15) / 365 * math.tau)
        ambient = round(13 + 11 * season + self.rng.gauss(0, 4), 1) + 0.0  # adding 0.0 turns -0.0 into 0.0
        inspection = Inspection(at, self.inspector(at), method, ambient)
        self.inspections.append(inspection)
        return inspection

    def work(self, task: Task, start: datetime, hours: int | None = None) -> Job:
        rng = self.rng
        end = start + (hours or max(1, round(task.hours * rng.uniform(0.6, 1.4)))) * HOUR
        labor, parts = (round(task.cost * share * rng.uniform(0.6, 1.4)) for share in (0.45, 0.55))
        contractor = task.contractor if rng.random() < 0.65 else None
        job = Job(start, end, task, rng.choice(staff("maintenance_technician")), contractor, labor, parts)
        self.jobs.append(job)
        return job

    def note(self, kind: str, at: datetime, about: Inspection | None = None, until: date | None = None) -> None:
        by_hse = kind in ("retraction", "upheld")
        authors = staff("hse_officer") if by_hse else staff("field_operator", self.team_at(at))
        self.notes.append(Note(at, kind, self.rng.choice(authors), self.say(kind), about, until))
