"""The benchmark's questions, which are model-written, with answers worked out from the simulation itself.

The benchmark reads the frozen file, not this module. To change a question or the field, raise `SUITE_VERSION` and run
`python -m edge_copilot.demo.questions`: results of different versions are not compared.
"""

import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from pathlib import Path
from statistics import mean
from typing import Any

from edge_copilot.demo.catalog import NAMES
from edge_copilot.demo.facts import Facts
from edge_copilot.demo.frozen import FIELD_SEED, FIELD_YEARS, SUITE_FILE, write_field
from edge_copilot.demo.model import HOUR, Job, Well
from edge_copilot.demo.simulation import simulate

Case = dict[str, Any]
Work = tuple[Well, Job]
_STATES = {
    "not_producing": ["not producing", "not_producing"],
    "shut_in": ["shut in", "shut-in", "shut_in"],
    "producing_unconfirmed": ["unconfirmed"],
}


class _Field:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        numbers = range(1, facts.counts["wells"] + 1)
        self.by_number = {n: simulate(n, FIELD_SEED, FIELD_YEARS, facts.today, facts.rules) for n in numbers}
        self.wells = list(self.by_number.values())
        self.visits = [(well, visit) for well in self.wells for visit in well.inspections]
        self.events = [event for well in self.wells for event in well.events]

    def jobs(self, year: int = 0, area: str = "", well: int = 0, kind: str = "") -> list[Work]:
        return [
            (at, job)
            for at in self.wells
            for job in at.jobs
            if year in (0, job.at.year)
            and area in ("", at.area.id)
            and well in (0, at.number)
            and kind in ("", job.task.type)
        ]

    def spills(self, year: int = 0) -> list[tuple[Well, date, float]]:
        return [
            (well, visit.at.date(), self.facts.spills[visit.id])
            for well, visit in self.visits
            if visit.id in self.facts.spills and year in (0, visit.at.year)
        ]

    def with_outcome(self, rule: str, outcome: str = "missed") -> list[str]:
        return sorted(key for key, found in self.facts.outcomes[rule].items() if found == outcome)

    def in_state(self, *states: str) -> list[str]:
        return [key for key, status in self.facts.status.items() if status.state in states]

    def state(self, number: int) -> Case:
        status = self.facts.status[self.by_number[number].id]
        return {"says": [_STATES[status.state]], "cites": [status.note_id or status.inspection_id]}

    def cause(self, number: int, place: int = -1) -> Case:
        """Of a well's corrective job. Its report's words are required, without the article or the full stop."""
        report = self.jobs(well=number, kind="corrective")[place][1].readable_report
        assert report
        return {"says": [report.cause.removeprefix("A ").removeprefix("The ").rstrip(".")]}


def _cost(jobs: Iterable[Work]) -> int:
    return sum(job.labor + job.parts for _, job in jobs)


def _costs(jobs: Iterable[Work], key: Callable[[Well, Job], str]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for work in jobs:
        totals[key(*work)] += _cost([work])
    return totals


def _ids(keys: Iterable[str]) -> list[list[str]]:
    return [[key] for key in sorted(set(keys))]


def _plain(f: _Field) -> Iterator[tuple[str, str, Case]]:
    last = f.by_number[11].inspections[-1]
    yield "status", "is 19 pumping?", f.state(19)
    yield "status", "What's the status of WELL-0004?", f.state(4)
    yield "status", "morning, is well 5 back on yet", f.state(5)
    yield "status", "who inspected well 11 last", {"says": [[NAMES[last.inspector], last.inspector]]}
    yield "status", "which wells are shut in", {"rows": _ids(f.in_state("shut_in"))}

    yield "list", "list the E400s", {"rows": _ids(well.id for well in f.wells if well.type == "E400")}
    yield "list", "wells in Salt Lagoon Shore", {"rows": _ids(w.id for w in f.wells if w.area.id == "SL-11")}
    dear = _ids(job.id for well, job in f.jobs(2026) if _cost([(well, job)]) > 20_000)
    yield "list", "Could you pull up the jobs from 2026 that cost over $20,000?", {"rows": dear}
    spilled = {well.id for well, _, _ in f.spills()}
    yield "list", "which wells never had a spill", {"rows": _ids(w.id for w in f.wells if w.id not in spilled)}

    yield "count", "how many spills in 2025", {"value": len(f.spills(2025))}
    yield "count", "How many corrective jobs has well 12 had?", {"value": len(f.jobs(well=12, kind="corrective"))}
    may = [visit for _, visit in f.visits if f"{visit.at:%Y-%m}" == "2026-05"]
    yield "count", "number of inspections last month", {"value": len(may)}
    mine = [visit for visit in may if visit.inspector == "U-212"]
    yield "count", "how many inspections did I do in May", {"user": "U-212", "value": len(mine)}
    corroded = list(f.facts.failure_classes.values()).count("Corrosion")
    yield "count", "how many failures were caused by corosion", {"value": corroded}

    yield "total", "total maintenance cost for CB-21 in 2025", {"value": _cost(f.jobs(2025, "CB-21"))}
    yield "total", "barrels spilled this year?", {"value": sum(volume for _, _, volume in f.spills(2026))}
    hours = mean((job.end - job.at) / HOUR for _, job in f.jobs(2025, kind="scheduled"))
    yield "total", "average duration of scheduled jobs in 2025", {"value": hours}
    down = sum(visit.id in f.facts.not_producing for visit in f.by_number[3].inspections if visit.at.year == 2026)
    yield "total", "How many days was well 3 down in 2026?", {"value": 7 * down}
    fines = sum(event.fine_usd for event in f.events)
    yield "total", "Budget meeting at two. How much have we paid in fines altogether?", {"value": fines}

    top = _costs(f.jobs(2025), lambda well, _: well.id).most_common(3)
    yield "ranking", "top 3 wells by maintenance cost in 2025", {"rows": list(map(list, top)), "ordered": True}
    largest = max(f.facts.spills, key=f.facts.spills.__getitem__)
    yield "ranking", "what was our biggest spill", {"rows": [[largest, f.facts.spills[largest]]]}
    hired = Counter(job.contractor for _, job in f.jobs(2026) if job.contractor).most_common(1)
    yield "ranking", "Which contractor did the most jobs in 2026?", {"rows": list(map(list, hired))}


def _drawn(f: _Field) -> Iterator[tuple[str, str, Case]]:
    by_area = list(map(list, _costs(f.jobs(2025), lambda well, _: well.area.id).items()))
    yield "visual", "bar chart of 2025 maintenance cost by area", {"rows": by_area, "visual": "bar"}
    monthly = list(map(list, Counter(f"{v.at:%Y-%m}" for _, v in f.visits if v.at.year == 2026).items()))
    yield "visual", "plot inspections per month this year as a line", {"rows": sorted(monthly), "visual": "line"}
    spilled = _ids(well.id for well, _, _ in f.spills(2026))
    yield "visual", "map the wells that had a spill in 2026", {"rows": spilled, "visual": "map"}
    split = Counter((well.area.id, job.task.type) for well, job in f.jobs(2026))
    rows = [[*key, count] for key, count in split.items()]
    question = "stacked bar, number of jobs in 2026 by area and maintenance type"
    yield "visual", question, {"rows": rows, "visual": "stacked_bar"}

    chat = {"chat": "costs"}
    yield "followup", "what did we spend on well 7 in 2025", chat | {"value": _cost(f.jobs(2025, well=7))}
    yield "followup", "and this year?", chat | {"value": _cost(f.jobs(2026, well=7))}
    yield "followup", "same for well 13", chat | {"value": _cost(f.jobs(2026, well=13))}


def _ruled(f: _Field) -> Iterator[tuple[str, str, Case]]:
    rules = f.facts.rules
    yield "rule", "which spills were reported late", {"rows": _ids(f.with_outcome("spill_notice"))}
    yield "rule", "how many gas odor reports got a late response?", {"value": len(f.with_outcome("gas_response"))}
    yield "rule", "show me the repeat failures", {"rows": _ids(f.with_outcome("repeat_failure"))}
    yield "rule", "Any jobs done without a safety briefing?", {"rows": _ids(f.with_outcome("briefing"))}
    yield "rule", "how many frost checks did we miss", {"value": len(f.with_outcome("frost_check"))}

    alarm = f"{rules.types['R250'].alarm_c:g} °C"
    yield "manual", "What's the alarm temperature for an R250?", {"says": [alarm], "cites": ["R250"]}
    yield "manual", "how long do we have to contain a spill", {"says": [f"{rules.containment_hours} hours"]}
    yield "manual", "at what H2S level do we have to stop work", {"says": [f"{rules.h2s_ppm} ppm"]}

    yield "why", "Why did the last corrective job on well 2 happen?", f.cause(2)
    yield "why", "why did the pump on well 6 seize in December", f.cause(6)
    yield "why", f"Why was {f.jobs(well=22, kind='corrective')[-1][1].id} needed?", f.cause(22)
    yield "why", "why did well 17 spill in April", f.cause(17)
    yield "why", "Why is well 4 down?", f.state(4)
    yield "why", f"why did {f.jobs(well=11, kind='corrective')[-1][1].id} happen", f.cause(11)


def _unusual(f: _Field) -> Iterator[tuple[str, str, Case]]:
    yield "uncommon", "what was our outlay on maintenance in 2025", {"value": _cost(f.jobs(2025))}
    yield "uncommon", "how many spills transpired in 2026", {"value": len(f.spills(2026))}
    yield "uncommon", "enumerate the R250 wells", {"rows": _ids(w.id for w in f.wells if w.type == "R250")}
    dearest = max(f.jobs(2025), key=lambda work: _cost([work]))[1]
    yield "uncommon", "which job in 2025 had the steepest cost", {"rows": [[dearest.id]]}
    yield "uncommon", "how many spillages has well 18 had", {"value": sum(w.number == 18 for w, _, _ in f.spills())}
    yield "uncommon", "cumulative cost of jobs at well 10", {"value": _cost(f.jobs(well=10))}
    yield "uncommon", "which spill was the most gargantuan", {"rows": [[max(f.facts.spills.values())]]}
    remedial = len(f.jobs(2025, kind="corrective"))
    yield "uncommon", "how many remedial jobs in 2025", {"value": remedial}
    by_area = list(map(list, Counter(well.area.id for well, _, _ in f.spills(2026)).items()))
    yield "uncommon", "number of spills in 2026 by locale", {"rows": by_area}
    yield "uncommon", "how much did we disburse on well 20 this year", {"value": _cost(f.jobs(2026, well=20))}

    yield "unanswerable", "what's the casing pressure on well 9", {"status": "no_data"}
    yield "unanswerable", "status of WELL-0099", {"status": "no_data"}
    yield "unanswerable", "How many barrels did well 2 produce in March?", {"status": "no_data"}
    yield "unanswerable", "how much did that cost", {"status": "clarify"}


def suite_text(facts: Facts) -> str:
    """The suite as JSON Lines, from the facts of the field that `write_field` writes."""
    field, lines, numbers = _Field(facts), [], Counter[str]()
    for kind, question, expect in (*_plain(field), *_drawn(field), *_ruled(field), *_unusual(field)):
        numbers[kind] += 1
        case = {"id": f"{kind}-{numbers[kind]}", "kind": kind, "user": "U-111", "today": str(facts.today)}
        case |= {key: expect.pop(key) for key in ("user", "chat", "visual", "cites") if key in expect}
        if isinstance(expect.get("value"), float):
            expect["value"] = round(expect["value"], 4)
        lines.append(json.dumps(case | {"question": question, "expect": expect}) + "\n")
    return "".join(lines)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        SUITE_FILE.write_bytes(suite_text(write_field(Path(folder))).encode())
