"""The pack's topics as SQL, with the documents' values bound in and later records left out."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cached_property

from edge_copilot import plugins
from edge_copilot.errors import PackError
from edge_copilot.packs import Pack, Topic
from edge_copilot.query.layers import Layered, read_by
from edge_copilot.rules.book import RuleBook
from edge_copilot.rules.kinds import KINDS
from edge_copilot.rules.settings import Value
from edge_copilot.store.database import quoted
from edge_copilot.store.rows import table_name
from edge_copilot.store.series import copied_name, hint_columns
from edge_copilot.times import END_OF_TIME, Clock, day_end, day_start

Binding = str | int | float | None
_SETTING = re.compile(r"@(\w+)\((\w+)(?:, *([^()]+))?\)")
_EXTREME = re.compile(r"@(\w+)\.(least|most)\b")
_OF_ASSET = re.compile(r"\ba\.(\w+)")
_NOTICE_COLUMNS = ("item", "document", "issued", "starts", "ends", "amended_at")


def clock_bindings(clock: Clock) -> dict[str, Binding]:
    return {"now": clock.now, "horizon": clock.horizon, "today": str(clock.today)}


class Views:
    """Named SELECTs, which a query takes in as common table expressions."""

    def __init__(self, pack: Pack, book: RuleBook) -> None:
        self.pack, self.book = pack, book
        self.bindings: dict[str, Binding] = {}
        self._names: dict[tuple[type, Binding], str] = {}

    def prelude(self, sql: str) -> str:
        """The WITH clause for everything that some SQL reads."""
        needed = read_by(sql, self.definitions)
        parts = [f"{quoted(name)} AS {self._sharing(name)} (\n{written}\n)" for name, written in needed.items()]
        return "WITH " + ",\n".join(parts) + "\n" if parts else ""

    def _sharing(self, name: str) -> str:
        return "MATERIALIZED" if name.startswith("notice_") else "NOT MATERIALIZED"

    @cached_property
    def definitions(self) -> dict[str, str | Layered]:
        pack = self.pack
        # With no horizon, what lasts until the end of time is visible. An OR here would make SQLite search twice.
        visible = "_from <= :horizon AND _until > min(:horizon, '9999-12-31')"
        found = {
            f"source_{name}": f"SELECT *{hint_columns(source)} FROM {table_name(name)} WHERE {visible}"
            for name, source in pack.sources.items()
        }
        found |= {f"notice_{name}": self._notice(name) for name in pack.notices}
        found |= {name: sql.strip() for name, sql in pack.sql.items()}
        topics = {name: self._topic(topic, topic.where) for name, topic in pack.topics.items()}
        topics |= {f"unsure_{name}": self._topic(t, t.unsure) for name, t in pack.topics.items() if t.unsure}
        plain = {name: self._with_settings(sql) for name, sql in found.items()}
        return plain | {name: topic.mapped(self._with_settings) for name, topic in topics.items()}

    def _with_settings(self, sql: str) -> str:
        sql = _EXTREME.sub(lambda used: self._extreme(used[1], used[2]), sql)
        return _SETTING.sub(lambda used: self.setting(used[1], used[2], used[3]), sql)

    def bind(self, value: Binding) -> str:
        name = self._names.setdefault((type(value), value), f"v{len(self._names)}")
        self.bindings[name] = value
        return f":{name}"

    def _values(self, name: str) -> list[Value]:
        if name not in self.book.values:
            raise PackError(f"The pack's SQL uses the setting {name!r}, which is not declared.")
        return self.book.values[name]

    def _extreme(self, name: str, which: str) -> str:
        """A bound on a setting for all rows and dates, which rules most rows out with one comparison."""
        numbers = [value.value for value in self._values(name) if not isinstance(value.value, str)]
        return self.bind((min if which == "least" else max)(numbers)) if numbers else "NULL"

    def setting(self, name: str, row: str, moment: str | None = None, *, position: bool = False) -> str:
        """A setting's value for a row at a moment, or its position in the book. NULL where none is in force."""
        moment, values = moment or f"{row}.at", self._values(name)
        # A field that rows carry can take a search to work out, so the commonest is looked at only once.
        fields = Counter(field for value in values for field, _ in value.scopes)
        shared = fields.most_common(1)[0][0] if fields else ""

        def first_in_force(key: str | None) -> str:
            branches: list[str] = []
            for index, value in enumerate(values):
                if all(wanted == key for field, wanted in value.scopes if field == shared):
                    tests = list(self._tests(value, row, moment, shared))
                    chosen = str(index) if position else self.bind(value.value)
                    if not tests:
                        return f"(CASE {' '.join(branches)} ELSE {chosen} END)" if branches else chosen
                    branches.append(f"WHEN {' AND '.join(tests)} THEN {chosen}")
            return f"(CASE {' '.join(branches)} END)" if branches else "NULL"

        keys = dict.fromkeys(key for value in values for field, key in value.scopes if field == shared)
        cases = "".join(f"WHEN {self.bind(key)} THEN {first_in_force(key)} " for key in keys)
        return f"(CASE {row}.{quoted(shared)} {cases}ELSE {first_in_force(None)} END)" if keys else first_in_force(None)

    def _tests(self, value: Value, row: str, moment: str, settled: str) -> Iterator[str]:
        """What a row must pass to be under a value, apart from its scope in the `settled` field."""
        yield from (f"{row}.{quoted(field)} = {self.bind(key)}" for field, key in value.scopes if field != settled)
        yield from (f"{row}.{quoted(field)} IS NOT {self.bind(key)}" for field, key in value.excepted)
        for op, day in ((">=", value.start), ("<", value.until)):
            if day:
                # A date alone sorts before that day's first instant, so each is compared with its own kind.
                first = day_start(date.fromisoformat(day), self.pack.zone)
                yield f"{moment} {op} iif(length({moment}) = 10, {self.bind(day)}, {self.bind(first)})"

    def _notice(self, name: str) -> str:
        notices, zone = self.book.notices[name], self.pack.zone

        def begin(day: str) -> str:
            return day_start(date.fromisoformat(day), zone) if day else ""

        rows = [
            (
                item,
                notice.document,
                begin(notice.issued),
                begin(notice.start),
                day_end(date.fromisoformat(notice.end), zone) if notice.end else None,
                min(
                    (begin(n.issued) for n in notices if notice.document in n.amends and item in n.items), default=None
                ),
            )
            for notice in notices
            for item in notice.items
        ]
        columns = ", ".join(f"value ->> {index} AS {column}" for index, column in enumerate(_NOTICE_COLUMNS))
        listed = f"SELECT {columns} FROM json_each({self.bind(json.dumps(rows))})"
        return f"SELECT *, coalesce(amended_at <= :horizon, 0) AS amended FROM ({listed}) WHERE issued <= :horizon"

    def _topic(self, topic: Topic, where: str) -> Layered:
        base = Layered(f"SELECT * FROM {quoted(topic.extends)}") if topic.extends else self._with_asset(topic)
        layers = []
        for name, field in topic.fields.items():
            if field.sql:
                layers.append({name: field.sql})
            elif field.fact and not (topic.extends and name in self.pack.topics[topic.extends].fields):
                layers.append(self._fact_columns(name, field.fact))
        ruled = (
            (KINDS.get(topic.rule.kind) or plugins.load("rule_kinds", topic.rule.kind))(topic.rule)
            if topic.rule
            else []
        )
        # Fields can build on which evidence won. Every other kind of rule builds on the fields.
        first = topic.rule and topic.rule.kind == "precedence"
        return replace(base, layers=base.layers + (ruled + layers if first else layers + ruled), where=where)

    def _fact_columns(self, name: str, fact: str) -> dict[str, str]:
        """A fact's value and quotation: by the pack's patterns, or else as the model read it."""
        columns = {}
        for part, (column, stored) in enumerate({name: "value", f"{name}_quote": "quote"}.items()):
            read = f"(SELECT {stored} FROM facts WHERE path = t.document AND name = '{fact}')"
            by_model = f"coalesce({read}, model_fact(t.document, '{fact}', {part}))"
            columns[column] = by_model if self.pack.facts[fact].question else read
        return columns

    def _with_asset(self, topic: Topic) -> Layered:
        assets, body = self.pack.assets, self.pack.sql[topic.name].strip()
        if topic.name == assets.topic:
            body = f"SELECT t.*, t.id AS {quoted(assets.field)} FROM (\n{body}\n) t"
        elif assets.field not in topic.fields:
            return Layered(body)
        moment = "t.at" if topic.dated else ":now"
        given = set(re.findall(r"\w+", body))

        def nearest(column: re.Match[str]) -> str:
            return f"t.{copy}" if (copy := copied_name(column[1])) in given else column[0]

        carried = {name: _OF_ASSET.sub(nearest, f.sql.replace(":moment", moment)) for name, f in assets.carried.items()}
        key = quoted(self.pack.sources[assets.source].key)
        # Assets have no time of their own, so their newest row is the only one that is needed.
        joined = f"{table_name(assets.source)} a ON a.{key} = t.{quoted(assets.field)} AND a._until = '{END_OF_TIME}'"
        return Layered(body, [carried], join=f" LEFT JOIN {joined}")
