"""Sentences about the values that the documents give."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from edge_copilot.formatting import format_number
from edge_copilot.packs.schema import Setting
from edge_copilot.query.describe import WORDS, capitalised
from edge_copilot.rules.book import RuleBook
from edge_copilot.rules.settings import Value

SAY: dict[str, str] = WORDS["remarks"]
MOST_CAUTIONS = 3


def amount(value: Value, unit: str) -> str:
    if not isinstance(value.value, str):
        return format_number(value.value, unit)
    if unit == "day":
        day = date.fromisoformat(f"2000-{value.value}")
        return f"{day.day} {day:%b}"
    return f"“{value.value}”" if unit == "quote" else value.value


def describe_value(value: Value, label: str, unit: str) -> str:
    last = date.fromisoformat(value.until) - timedelta(days=1) if value.until else None
    scopes, excepted = (" and ".join(key for _, key in part) for part in (value.scopes, value.excepted))
    return SAY["value"].format(
        label=capitalised(label),
        value=amount(value, unit),
        scope=(f" for {scopes}" if scopes else "") + (f" except for {excepted}" if excepted else ""),
        dates=(f" from {value.start}" if value.start else "") + (f" until {last}" if last else ""),
        citation=value.citation,
    )


def on_day(values: list[Value], day: str) -> list[Value]:
    """The values that some row could be under on a day."""
    found: list[Value] = []
    for value in values:
        hidden = any(set(other.scopes) <= set(value.scopes) and not other.excepted for other in found)
        if value.holds_on(day) and not hidden:
            found.append(value)
    return found


def describe_values(setting: Setting, shown: list[Value], values: list[Value]) -> Iterator[str]:
    """Each of the values that are `shown`, with its dates where they tell it from another of the setting's."""
    for value in shown if setting.unit != "passage" else ():
        rivals = [other for other in values if other.scope == value.scope or not (other.scopes and value.scopes)]
        same = [other for other in shown if (other.value, other.scopes) == (value.value, value.scopes)]
        if all(other.value == value.value for other in rivals):
            yield describe_value(replace(value, start="", until=""), setting.label, setting.unit)
        elif not any(other.start < value.start and other.citation == value.citation for other in same):
            yield describe_value(value, setting.label, setting.unit)


def cautions(book: RuleBook, name: str, setting: Setting | None = None) -> list[str]:
    """What could make an answer that rests on a setting or a notice wrong."""
    said = [
        SAY["doubt"].format(citation=passage.statement.citation, quote=passage.statement.text[:300])
        for passage in book.doubts.get(name, [])
    ]
    return [*said[:MOST_CAUTIONS], *(disagreements(book, setting)[:MOST_CAUTIONS] if setting else [])]


def disagreements(book: RuleBook, setting: Setting) -> list[str]:
    said = (
        SAY["disagreement"].format(
            label=setting.label,
            used=amount(used, setting.unit),
            citation=used.citation,
            other=amount(other, setting.unit),
            other_citation=other.citation,
        )
        for used, other in book.disagreements.get(setting.name, [])
    )
    return list(dict.fromkeys(said))
