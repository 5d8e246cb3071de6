"""What was understood from which passage, for people to check."""

from dataclasses import asdict, dataclass, field
from datetime import date, timedelta
from typing import Any

from edge_copilot.packs import Pack
from edge_copilot.query.in_force import SAY, describe_value, disagreements
from edge_copilot.rules.book import RuleBook
from edge_copilot.rules.settings import Value


@dataclass(frozen=True)
class Understood:
    """One value, notice or table. `start` and `end` are ISO dates, both included, or None for no bound."""

    name: str
    label: str
    text: str
    value: float | str | list[str]
    unit: str
    citation: str
    quote: str
    scope: dict[str, str] = field(default_factory=dict)
    start: str | None = None
    end: str | None = None


@dataclass
class Listing:
    # Each rule's topic, kind, statement, and the names of the values and notices that it rests on.
    rules: list[dict[str, Any]]
    understood: list[Understood]
    missing: list[dict[str, str]]
    disagreements: list[str]
    not_understood: list[dict[str, str]]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def list_rules(pack: Pack, book: RuleBook) -> Listing:
    understood = [_value(pack, value) for values in book.values.values() for value in _distinct(values)]
    for name, notices in book.notices.items():
        label = pack.notices[name].label
        for notice in notices:
            text = f"{label.capitalize()}: {', '.join(notice.items)}, until {notice.end or 'a date that was not found'}"
            said = name, label, f"{text} ({notice.document}).", list(notice.items), "", notice.document, notice.quote
            understood.append(Understood(*said, start=notice.start or None, end=notice.end or None))
    for name, table in book.classes.items():
        if table:
            label, classes = pack.lookups[name].label, [row[0] for row in table.rows]
            text = f"{label.capitalize()}: {', '.join(classes)} ({table.citation})."
            understood.append(Understood(name, label, text, classes, "", table.citation, ""))
    found = {item.name for item in understood}
    labels = {name: item.label for part in (pack.settings, pack.lookups) for name, item in part.items()}
    return Listing(
        [
            {"topic": topic.name, "kind": rule.kind, "statement": rule.statement, "uses": list(topic.cites)}
            for topic in pack.topics.values()
            if (rule := topic.rule)
        ],
        understood,
        [{"name": name, "label": label} for name, label in labels.items() if name not in found],
        [said for setting in pack.settings.values() for said in disagreements(book, setting)],
        [{"citation": passage.statement.citation, "text": passage.statement.text} for passage in book.unread],
    )


def unread_warnings(book: RuleBook, paths: list[str]) -> list[str]:
    """What to tell someone who has just imported memos."""
    notices = {issued.path for found in book.notices.values() for issued in found}
    memos = dict.fromkeys(edition.path for edition, _ in book.unread if edition.memo and edition.path not in notices)
    return [SAY["unread"].format(path=path) for path in memos if path in paths]


def _distinct(values: list[Value]) -> list[Value]:
    """A value that also reaches back before its document's date is listed once, unless another covers that time."""
    kept: dict[tuple[object, ...], Value] = {}
    for value in values:
        key = value.value, value.citation, value.scopes, value.until
        covered = any(other.until and other.scopes == value.scopes and other.until != value.until for other in values)
        if key not in kept or not covered:
            kept[key] = value
    return list(kept.values())


def _value(pack: Pack, value: Value) -> Understood:
    setting = pack.settings[value.setting]
    end = str(date.fromisoformat(value.until) - timedelta(days=1)) if value.until else None
    passage = f"{setting.label[:1].upper()}{setting.label[1:]} ({value.citation})."
    text = passage if setting.unit == "passage" else describe_value(value, setting.label, setting.unit)
    said = setting.name, setting.label, text, value.value, setting.unit, value.citation, value.quote
    return Understood(*said, dict(value.scopes), value.start or None, end)
