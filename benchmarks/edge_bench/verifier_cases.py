"""Seeded results of several fictional trades, with true sentences about them and corruptions of those sentences."""

import json
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from importlib.resources import files
from random import Random
from typing import Any

from edge_copilot.formatting import format_number
from edge_copilot.packs import Pack, builtin_files, load_pack
from edge_copilot.query.result import Cell, Column, Quotation, Result

_DATA = tomllib.loads(files(__package__).joinpath("verifier.toml").read_text(encoding="utf-8"))
_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_DATE_STYLES = ("{0:%Y-%m-%d}", "{0.day} {0:%B %Y}", "{0:%B} {0.day}, {0.year}", "{0.day} {0:%b}", "{0:%d %b %Y}")
_COST = Column("cost", "Total cost", "number", "measure", "USD", additive=True)

Trade = dict[str, Any]
Scene = tuple[Result, dict[str, str]]


@dataclass(frozen=True)
class Case:
    # "true", or the kind of corruption.
    kind: str
    text: str
    result: Result
    pack: Pack | None = None


def _usd(amount: float) -> str:
    return format_number(amount, "USD")


def _ids(random: Random, trade: Trade, count: int) -> list[str]:
    return [f"{trade['prefix']}-{number:04}" for number in random.sample(range(20, 900), count)]


def _day(random: Random) -> date:
    return date(2026, 1, 1) + timedelta(random.randrange(330))


def _spelt(random: Random, day: date) -> str:
    return random.choice(_DATE_STYLES).format(day)


def _slip(random: Random, number: int) -> int:
    """One digit changed, and not to a zero, which could make a fair rounding."""
    digits = str(number)
    place = random.randrange(len(digits))
    return int(digits[:place] + random.choice([d for d in "123456789" if d != digits[place]]) + digits[place + 1 :])


def _ranking(random: Random, trade: Trade) -> Scene:
    count = random.randint(4, 11)
    ghost, *ids = _ids(random, trade, count + 1)
    costs = [random.randrange(40_000, 200_000)]
    while len(costs) < count:
        costs.append(int(costs[-1] * random.uniform(0.55, 0.8)))
    rows: list[list[Cell]] = [[name, cost] for name, cost in zip(ids, costs, strict=True)]
    random.shuffle(rows)
    columns = [Column("id", trade["thing"].title(), "id", "group"), _COST]
    reading = f"Total repair cost by {trade['thing']}, in 2026"
    slots = {"ghost": ghost, "total": _usd(sum(costs)), "below_b": _usd((costs[1] + costs[2]) // 2)}
    slots |= {"count_word": _WORDS[count], "count_off": _WORDS[count + random.choice((-1, 1))]}
    for name, place in (("a", 0), ("b", 1), ("z", -1)):
        cost = costs[place]
        slots |= {name: ids[place], f"{name}_cost": _usd(cost), f"{name}_off": _usd(_slip(random, cost))}
        slots |= {f"{name}_bare": f"{cost:,}", f"{name}_k": f"${cost / 1000:.1f}k"}
        slots |= {f"{name}_round": _usd(round(cost, -3)), f"{name}_far": _usd(round(cost * 1.25, -3))}
        slots[f"{name}_short"] = f"{trade['thing']} {int(ids[place][-4:])}"
    return Result(columns, rows, reading=reading, noun=trade["things"]), slots


def _list(random: Random, trade: Trade) -> Scene:
    count = random.randint(4, 8)
    ghost, *ids = _ids(random, trade, count + 1)
    state, unit = trade["state"], trade["unit"]
    states = [state, f"not_{state}", state, *random.choices([state, trade["other_state"]], k=count - 3)]
    people = random.sample(_DATA["people"], count)
    days = [date(2026, 1, 1) + timedelta(offset) for offset in random.sample(range(330), count)]
    gauges = [tenths / 10 for tenths in random.sample(range(101, 900, 20), count)]
    amounts = random.sample(range(111, 9000, 130), 2 * count)
    columns = [
        Column("id", trade["thing"].title(), "id", "key"),
        Column("status", "Status", "category"),
        Column("event", trade["event"].title(), "bool"),
        Column("gauge", trade["gauge"], "number", unit=unit),
        Column("labour", "Labour", "number", unit="USD", additive=True),
        Column("parts", "Parts", "number", unit="USD", additive=True),
        Column("at", "Last inspection", "time"),
        Column("by", "Inspector", "id"),
    ]
    rows: list[list[Cell]] = [
        [ids[n], states[n], n % 2 == 0, gauges[n], amounts[n], amounts[count + n], f"{days[n]}T09:30:00Z", f"U-{n}"]
        for n in range(count)
    ]
    random.shuffle(rows)
    slots = {"ghost": ghost, "count": str(count), "gauge": trade["gauge"].lower()}
    slots |= {"State_count": _WORDS[states.count(state)].title(), "State_off": _WORDS[states.count(state) + 1].title()}
    for n, name in enumerate("ab"):
        slots |= {name: ids[n], f"{name}_person": people[n], f"{name}_surname": people[n].split()[1]}
        slots |= {f"{name}_date": _spelt(random, days[n]), f"{name}_next": _spelt(random, days[n] + timedelta(3))}
        slots[f"{name}_date_off"] = _spelt(random, days[n] + timedelta(random.choice((-31, -1, 1, 7))))
        slots |= {f"{name}_gauge": format_number(gauges[n], unit), f"{name}_gauge_off": f"{gauges[n] + 0.3:.1f} {unit}"}
        slots[f"{name}_gauge_unit"] = format_number(gauges[n], trade["wrong_unit"])
        slots |= {f"{name}_labour": _usd(amounts[n]), f"{name}_parts": _usd(amounts[count + n])}
    names = {f"U-{n}": person for n, person in enumerate(people)}
    return Result(columns, rows, reading=f"All {trade['things']}", noun=trade["things"], names=names), slots


def _number(random: Random, trade: Trade) -> Scene:
    count, year = random.randint(3, 11), random.randint(2023, 2026)
    things, event = trade["things"], trade["event"]
    result = Result(
        [Column("count", things.title(), "number", "measure", additive=True)],
        [[count]],
        reading=f"The number of {things} with an {event}, in {year}",
        headline=f"{count} {things} had an {event} in {year}.",
        noun=things,
        value=count,
    )
    slots = {"Count_word": _WORDS[count].title(), "Count_off": _WORDS[count + random.choice((-1, 1))].title()}
    return result, slots | {"year": str(year), "year_off": str(year - 1), "fewer": str(count - 1)}


def _grid(random: Random, trade: Trade) -> Scene:
    places = random.sample(_DATA["places"], 3)
    *months, absent = (date(2026, month, 1) for month in random.sample(range(1, 13), 4))
    costs = sorted(random.sample(range(1111, 90_000, 1730), 9), reverse=True)
    rows: list[list[Cell]] = [[f"P-{n // 3}", f"{months[n % 3]:%Y-%m}", cost] for n, cost in enumerate(costs)]
    random.shuffle(rows)
    columns = [Column("place", "Site", "id", "group"), Column("month", "Month", "bucket", "group"), _COST]
    names = {f"P-{n}": place for n, place in enumerate(places)}
    style = random.choice(("%B %Y", "%b %Y", "%Y-%m", "%B"))
    slots = {"place": places[0], "place2": places[1], "cost": _usd(costs[0]), "cost2": _usd(costs[1])}
    slots |= {"month": months[0].strftime(style), "month2": months[1].strftime(style)}
    slots |= {"month_off": absent.strftime(style), "place_total": _usd(sum(costs[:3]))}
    return Result(columns, rows, reading="Total repair cost by site and month", noun="jobs", names=names), slots


def _prose_slots(random: Random, trade: Trade) -> dict[str, str]:
    x, y = (tenths / 10 for tenths in random.sample(range(101, 900, 20), 2))
    n, day = random.randint(3, 11), _day(random)
    slots = {"x": format_number(x, trade["unit"]), "y": format_number(y, trade["unit"])}
    slots |= {"x_unit": format_number(x, trade["wrong_unit"]), "spot": trade["spots"][0], "spot2": trade["spots"][1]}
    slots |= {"n": str(n), "n_word": _WORDS[n], "n_off": _WORDS[n + 1], "m": str(n + 1)}
    slots |= {"iso": str(day), "date": _spelt(random, day), "date_off": _spelt(random, day + timedelta(1))}
    return slots | {"Cause": trade["cause"].capitalize(), "invented": random.choice(_DATA["invented_causes"])}


def _quoted(reading: str, quotations: list[Quotation]) -> Result:
    columns = [Column("citation", "Source", "id", "key"), Column("text", "Passage", "text")]
    rows: list[list[Cell]] = [[quotation.citation, quotation.text] for quotation in quotations]
    return Result(columns, rows, reading=reading, noun="passages", quotations=quotations)


def _why(random: Random, trade: Trade) -> Scene:
    asset, ghost = _ids(random, trade, 2)
    number = random.randint(1, 40)
    slots = _prose_slots(random, trade) | {"a": asset, "ghost": ghost}
    slots |= {"report": f"JOB-{asset[-4:]}-{number:03}", "ghost_report": f"JOB-{asset[-4:]}-{number + 1:03}"}
    headings = {"events": "What happened", "cause": "Root cause"}
    quotations = [
        Quotation(f"{slots['report']} §{heading}", _DATA["passages"][name].format(**trade, **slots))
        for name, heading in headings.items()
    ]
    return _quoted(f"Why {asset} failed", quotations), slots


def _rule(random: Random, trade: Trade) -> Scene:
    manual, part = random.choice(("M200", "Safety SOP", "Operations Manual")), random.randint(2, 9)
    slots = _prose_slots(random, trade) | {"section": f"{manual} §{part}.1", "other_section": f"{manual} §{part + 1}"}
    slots["ghost_section"] = random.choice((f"{manual} §{part}.2", f"M900 §{part}.1"))
    quotations = [
        Quotation(slots["section"], _DATA["passages"]["rule"].format(**trade, **slots)),
        Quotation(slots["other_section"], f"Each {trade['thing']} is cleaned once a year."),
    ]
    return _quoted("What the manuals say about reporting", quotations), slots


_SCENES: dict[str, Callable[[Random, Trade], Scene]] = {
    "ranking": _ranking,
    "list": _list,
    "number": _number,
    "grid": _grid,
    "why": _why,
    "rule": _rule,
}


def cases(seed: int, rounds: int) -> Iterator[Case]:
    """Each round makes a new result of every shape for every trade, and fills every pattern from it."""
    random = Random(seed)
    for trade in _DATA["trades"] * rounds:
        for shape, scene in _SCENES.items():
            result, slots = scene(random, trade)
            for pattern in _DATA["patterns"][shape]:
                for kind, wording in pattern.items():
                    yield Case(kind, wording.format(**(trade | slots)), result)


def freestyle() -> Iterator[Case]:
    """Sentences that no pattern made."""
    text = files(__package__).joinpath("verifier_freestyle.toml").read_text(encoding="utf-8")
    for found in tomllib.loads(text)["sets"]:
        result = Result.from_json({"columns": [], "rows": [], "quotations": [], **found["result"]})
        result = _quoted(result.reading, result.quotations) if result.quotations else result
        yield from (Case(kind, sentence, result) for kind in ("true", "false") for sentence in found[kind])


def about_the_demo(name: str) -> Iterator[Case]:
    """What models wrote about results over the fictional demo field, model-labelled as true or false."""
    pack = load_pack(builtin_files("oilfield"))
    for line in files(__package__).joinpath(f"verifier_{name}.jsonl").read_text(encoding="utf-8").splitlines():
        found = json.loads(line)
        result = Result.from_json(found["result"])
        yield from (Case(kind, sentence, result, pack) for kind in ("true", "false") for sentence in found[kind])
