"""What is true of a generated field, for tests and benchmarks that must not trust the query engine."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from edge_copilot.demo.rules import Rules

Outcome = Literal["met", "missed", "open", "unknown"]
State = Literal["producing", "not_producing", "shut_in", "producing_unconfirmed", "plugged_and_abandoned", "unknown"]


@dataclass(frozen=True)
class WellStatus:
    """A well at the end of today. The state is `unknown` when it has never been inspected."""

    state: State
    inspection_id: str | None = None  # the latest by time, wherever it lies in the file
    rise_c: float | None = None  # wellhead minus ambient at that inspection, after corrections
    note_id: str | None = None  # the shut-in or restart note, when one decides the state


@dataclass
class Facts:
    """Ground truth at the end of `today` (UTC), about the records that were written, before any `revise`.

    `outcomes[rule][id]` has an entry for each record that triggers the rule. `open` is not yet due or not yet
    finished; `unknown` means that the evidence is in a report which is absent.

    | rule | keyed by |
    |---|---|
    | temperature_alarm, esp_decline, frost_check | the inspection that raised it |
    | inspection_interval | each inspection: did the next one come in time? |
    | long_downtime | the first inspection of the run |
    | spill_notice, remediation_verified, spill_shut_in, containment, hse_notice | the inspection of a true spill |
    | soil_cleanup, soil_samples, lab_samples | the same |
    | violation_response | the notice of violation |
    | gas_response | the note that reports gas |
    | bypass_permit | the note that puts it in; `open` is still in place and still approved |
    | recall | the job that installed the pump |
    | repeat_failure | each corrective job; `missed` is a repeat |
    | briefing, isolation, h2s_stop, hot_work, pressure_test, waste_manifest, report_deadline | the job |
    | integrity_test | `WELL-0001/2025`; `unknown` when the records start mid-year and show no test |
    """

    today: date
    rules: Rules
    # wells, inspections, jobs, notes, regulatory_events and reports, as written
    counts: Counter[str] = field(default_factory=Counter)
    status: dict[str, WellStatus] = field(default_factory=dict)  # by well id
    not_producing: set[str] = field(default_factory=set)  # inspection ids, after corrections
    spills: dict[str, float] = field(default_factory=dict)  # corrected bbl by inspection id; none that were retracted
    outcomes: dict[str, dict[str, Outcome]] = field(default_factory=dict)
    failure_classes: dict[str, str | None] = field(default_factory=dict)  # by corrective job; None without a report
    blamed: dict[str, str | None] = field(default_factory=dict)  # repeat job -> contractor; None is the own crew
    analysis_due: dict[str, list[str]] = field(default_factory=dict)  # equipment id -> the jobs that call for one
    # By job id, what only its report says: any of contained_hours, lot, lab_samples and waited_on
    report_facts: dict[str, dict[str, str | float | bool]] = field(default_factory=dict)
