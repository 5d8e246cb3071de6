"""Running a plan: its rows, and the records that they came from."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from edge_copilot.errors import PlanError
from edge_copilot.field.caveats import cite_hidden_changes, claimed_records, remark_on_changes
from edge_copilot.packs import Field
from edge_copilot.query import plan as p
from edge_copilot.query.compiler import Compiler
from edge_copilot.query.describe import Describer
from edge_copilot.query.headline import headline
from edge_copilot.query.remarks import Remarks
from edge_copilot.query.result import MOST_SOURCES, Cell, Column, Result, Role
from edge_copilot.query.session import Session
from edge_copilot.query.survey import Survey
from edge_copilot.query.text import format_plan
from edge_copilot.query.units import rescaled
from edge_copilot.store.database import quoted

_CITED = re.compile(r"(?:^|, )([\w./-]*\d[\w./-]*)(?=$|, |: )")
Expression = Callable[[str], str]


def no_earlier_results(result_id: str) -> list[Cell]:
    raise PlanError(f"There is no result {result_id}.")


def run_plan(
    session: Session,
    plan: p.Plan,
    today: date | None = None,
    earlier: Callable[[str], list[Cell]] = no_earlier_results,
    units: Sequence[str] = (),
) -> Result:
    """Numbers are given in `units` where those measure the same thing."""
    # One transaction, so that the rows and what is said of them come from the same state of the store.
    with session.store.db:
        result = _Run(session, plan, today, earlier).result(units)
    return result


def _among(plan: p.Plan, ids: list[Cell]) -> p.Plan:
    """The same plan for only these records, which SQLite finds by their ids."""
    known = tuple(key for key in ids if isinstance(key, str))
    return replace(plan, then=(p.OneOf("id", known), *plan.then)) if len(known) == len(ids) else plan


def _narrowed(plan: p.Plan, survey: Survey) -> p.Plan:
    """Where the survey has found the records, what was slow to decide about them is not decided again."""
    ids = survey.ids
    if ids is None or len(ids) > MOST_SOURCES or not all(isinstance(key, str) for key in ids):
        return plan
    return _among(plan if plan.latest_per else replace(plan, where=survey.certain, then=()), ids)


class _Run:
    def __init__(
        self, session: Session, plan: p.Plan, today: date | None, earlier: Callable[[str], list[Cell]]
    ) -> None:
        self.session, self.plan, self.pack = session, plan, session.pack
        self.topic = self.pack.topic(plan.topic)
        self.clock = session.clock(min(plan.as_of, today or plan.as_of) if plan.as_of else today)
        self.compiler = Compiler(self.pack, self.clock, earlier)
        self.describer = Describer(self.pack, self.clock.today, session.name_of)

    def fetch(self, sql: str) -> list[list[Cell]]:
        return [list(row) for row in self.session.fetch(sql, self.compiler.bindings)]

    def result(self, units: Sequence[str]) -> Result:
        plan = self.plan
        details = {} if plan.measure else self._details()

        def select(plan: p.Plan) -> str:
            return self.compiler.select(plan, lambda row: [expression(row) for expression in details.values()])

        sql = select(plan)
        survey = Survey(self.session, self.compiler, plan)
        narrowed = _narrowed(plan, survey)
        rows = self.fetch(select(narrowed))
        columns = self._totals(plan.measure) if plan.measure else [self._column("id", "key"), *details]
        for index, column in enumerate(columns):
            for row in rows if column.kind == "bool" else ():
                row[index] = None if row[index] is None else bool(row[index])
        for unit in units:
            self._convert(columns, rows, unit)
        result = Result(
            columns,
            rows,
            plan=format_plan(plan),
            title=self.describer.title(plan),
            reading=self.describer.reading(plan),
            noun=self.topic.nouns,
            today=str(self.clock.today),
            timezone=self.pack.timezone,
            sql=self.session.complete(sql),
        )
        measures = [index for index, column in enumerate(columns) if column.role == "measure"]
        # Rows that tie for first place still give one number.
        if (
            rows
            and (len(rows) == 1 or plan.top == 1)
            and measures
            and isinstance(value := rows[0][measures[0]], int | float)
        ):
            result.value = value
        if not plan.measure:
            result.sources = self._listed_sources(result)
        elif plan.groups and (plan.top or plan.having):
            result.sources = self._sources_of_groups(narrowed, result)
        else:
            result.sources, result.more_sources = self._totalled_sources(survey.ids or [])
        self._name_groups(result)
        cite_hidden_changes(self.session, result, sql, self.compiler.bindings)
        Remarks(self.session, self.clock, plan, result).add(survey.tallies)
        remark_on_changes(self.session, result)
        result.headline = headline(result, plan, self.topic)
        return result

    def _convert(self, columns: list[Column], rows: list[list[Cell]], unit: str) -> None:
        measure = self.plan.measure
        for index, column in enumerate(columns):
            path = measure.field if measure and column.role == "measure" else column.name
            if column.unit and path and not path.startswith("total_") and rescaled(1, column.unit, unit) is not None:
                difference = self.pack.field(self.plan.topic, path).difference
                for row in rows:
                    if isinstance(cell := row[index], int | float):
                        row[index] = rescaled(cell, column.unit, unit, difference=difference)
                columns[index] = replace(column, unit=unit)

    def _column(self, path: str, role: Role = "detail") -> Column:
        field = self.compiler.field(self.plan.topic, path)
        label = self.topic.noun if path == "id" else self.describer.label(self.plan.topic, path)
        return Column(path, label, field.type, role, field.unit or None, field.additive)

    def _totals(self, measure: p.Measure) -> list[Column]:
        plan = self.plan
        groups = [
            Column(group.bucket, group.bucket, "bucket", "group")
            if group.bucket
            else self._column(group.field, "group")
            for group in plan.groups
        ]
        dated = measure.op in ("min", "max") and plan.overall != "count"
        extreme = self.pack.field(plan.topic, measure.field).type if dated else "number"
        total = Column(
            "_".join(filter(None, (measure.op, measure.field))),
            self.describer.title(plan).lower() if plan.overall else self.describer.measure(plan.topic, measure),
            extreme,
            "measure",
            None if plan.overall == "count" else self.describer.unit(plan.topic, measure) or None,
            measure.op in ("count", "sum") and not plan.overall,
        )
        return [total] if plan.overall else [*groups, total]

    def _details(self) -> dict[Column, Expression]:
        """A list shows what was asked for, the topic's usual fields, and whatever it was narrowed by."""
        plan, compiler = self.plan, self.compiler
        asked = [*plan.show, *([plan.order.field] if plan.order and plan.order.field else [])]
        used = [*asked, *p.fields_in(plan.where + plan.then)]
        brought = [name for path in used if "." not in path for name in compiler.field(plan.topic, path).brings]
        usual = () if self.topic.card in plan.show else self.topic.show
        paths = [*usual, *used, *brought, *(name for name in self.topic.evidence if not self.topic.card)]
        numbers = [path for path in dict.fromkeys(asked) if compiler.field(plan.topic, path).type == "number"]
        measured = numbers[0] if len(numbers) == 1 else self.topic.amount if plan.visual and not numbers else ""
        details: dict[Column, Expression] = {}
        for path in dict.fromkeys([*paths, *filter(None, [measured])]):
            field = compiler.field(plan.topic, path)
            if path != "id" and not field.long and not field.hidden:
                details[self._column(path, "measure" if path == measured else "detail")] = self._value(path)
                if field.fact and field.type != "text" and "." not in path and path in used:
                    details[Column(f"{path}_quote", "quotation", "text")] = self._raw(f"{path}_quote")
        for index, condition in enumerate(plan.where):
            details |= self._evidence(condition, index)
        if plan.visual == "map":
            details |= {self._column(path): self._value(path) for path in self._position(plan.topic)}
        return details

    def _value(self, path: str) -> Expression:
        return lambda row: self.compiler.value(self.plan.topic, row, path)

    def _raw(self, name: str) -> Expression:
        return lambda row: f"{row}.{quoted(name)}"

    def _evidence(self, condition: p.Condition, index: int) -> dict[Column, Expression]:
        """The passage that matched, or the related records or their total."""
        compiler, topic = self.compiler, self.plan.topic
        if isinstance(condition, p.Matches) and compiler.field(topic, condition.field).long:
            value, wanted = self._value(condition.field), compiler.bind(condition.text)
            return {Column(f"passage_{index}", "passage", "text"): lambda row: f"passage_with({value(row)}, {wanted})"}
        if not isinstance(condition, p.Has):
            return {}
        alias, other = compiler.alias(), self.pack.topic(condition.topic)
        if condition.measure:
            label, unit = (
                self.describer.measure(other.name, condition.measure),
                self.describer.unit(other.name, condition.measure),
            )
            column = Column(
                f"total_{index}", label, "number", "measure", unit or None, condition.measure.op in ("count", "sum")
            )
            chosen = compiler.measure(other.name, alias, condition.measure)
        else:
            column = Column(f"evidence_{index}", other.nouns, "text")
            chosen = f"group_concat({alias}.id, ', ' ORDER BY {alias}.id)"
        return {column: lambda row: f"(SELECT {chosen} {compiler.related(topic, row, condition, alias)})"}

    def _position(self, topic: str) -> list[str]:
        fields = self.pack.topics[topic].fields
        own = [name for name, field in fields.items() if field.type in ("lat", "lon")]
        asset = self.pack.assets
        if own or asset.field not in fields:
            return own
        return [f"{asset.field}.{name}" for name in self._position(asset.topic)]

    def _listed_sources(self, result: Result) -> list[str]:
        names = [column.name for column in result.columns]
        cited = [
            index for index, name in enumerate(names) if name in self.topic.evidence or name.startswith("evidence_")
        ]
        evidence = (found for row in result.rows for index in cited for found in _CITED.findall(str(row[index] or "")))
        return list(dict.fromkeys([*(str(row[0]) for row in result.rows), *evidence]))

    def _sources_of_groups(self, plan: p.Plan, result: Result) -> list[str]:
        """The records of those groups that a ranking or a bound has left."""
        compiler, row = self.compiler, self.compiler.alias()
        keys = ", ".join(compiler.group(plan.topic, row, group) for group in plan.groups)
        groups = self.fetch(compiler.select(replace(plan, overall=""))) if plan.overall else result.rows
        kept = {tuple(cells[: len(plan.groups)]) for cells in groups}
        rows = self.fetch(f"SELECT json_group_array({row}.id), {keys} {compiler.rows(plan, row)} GROUP BY {keys}")
        return sorted(str(key) for ids, *group in rows if tuple(group) in kept for key in json.loads(str(ids)))

    def _totalled_sources(self, ids: list[Cell]) -> tuple[list[str], bool]:
        """With whether some were left out. None is left out that a remark must be made about."""
        if len(ids) <= MOST_SOURCES:
            return sorted(map(str, ids)), False
        changed = self.fetch("SELECT key FROM overlays UNION SELECT key FROM conflicts")
        marked = _among(self.plan, [*(key for (key,) in changed), *claimed_records(self.session)])
        row = self.compiler.alias()
        found = self.fetch(f"SELECT {row}.id {self.compiler.rows(marked, row)}")
        return sorted({*map(str, ids[:MOST_SOURCES]), *(str(key) for (key,) in found)}), True

    def _linked(self, column: Column) -> Field | None:
        plan = self.plan
        if column.kind != "id":
            return None
        field = self.pack.field(plan.topic, column.name)
        return replace(field, link=field.link or plan.topic)

    def _name_groups(self, result: Result) -> None:
        """Give names to the entities in a result, and to a map its positions."""
        meanings: dict[str, set[str]] = defaultdict(set)
        for index, column in enumerate(list(result.columns)):
            field = self._linked(column)
            names = self.session.names.get(field.link, {}) if field else {}
            for key in dict.fromkeys(str(row[index]) for row in result.rows if row[index] in names):
                meanings[key].add(names[key])
            if not field or not names or column.role != "group":
                continue
            if field.link != self.pack.assets.topic or len(self.plan.groups) == 1:
                result.columns.append(Column(f"{column.name}_name", "name", "text"))
                for row in result.rows:
                    row.append(names.get(str(row[index])))
            if self.plan.visual == "map" and len(self.plan.groups) == 1:
                self._add_positions(result, field.link)
        # Things of two topics can have one id, as plain numbers often do. Then it is shown with neither name.
        result.names = {key: found.pop() for key, found in meanings.items() if len(found) == 1}
        if self.plan.groups and (field := self._linked(result.columns[0])):
            result.noun = self.pack.topics[field.link].nouns

    def _add_positions(self, result: Result, topic: str) -> None:
        fields = [field for field in self.pack.topics[topic].fields.values() if field.type in ("lat", "lon")]
        chosen = ", ".join(["id", *(quoted(field.name) for field in fields)])
        places = {row[0]: row[1:] for row in self.fetch(f"SELECT {chosen} FROM {quoted(topic)}")}
        result.columns += [Column(field.name, field.title, field.type) for field in fields]
        for row in result.rows:
            row += places.get(row[0], [None] * len(fields))
