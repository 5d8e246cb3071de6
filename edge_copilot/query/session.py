"""A read-only view of the store, with what the documents say worked in."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache, cached_property, lru_cache
from typing import Any

import apsw

from edge_copilot.documents.facts import checked, says
from edge_copilot.documents.outline import plain
from edge_copilot.errors import PackError, PlanError
from edge_copilot.query.views import Binding, Views, clock_bindings
from edge_copilot.rules.book import RuleBook, read_book
from edge_copilot.rules.settings import Scope
from edge_copilot.store.database import explained, quoted
from edge_copilot.store.shared import Store
from edge_copilot.times import Clock, day_end, local_day
from edge_copilot.words import passage_with

MAX_SECONDS = 60
MAX_ROWS = 500_000
# A report's path and a fact's name, to the fact's value and quotation.
ModelFacts = dict[tuple[str, str], tuple[float, str]]


class Session:
    """Good for one generation of the store. Make another when that changes."""

    def __init__(self, store: Store) -> None:
        self.store, self.pack, self.generation = store, store.pack, store.generation
        self.model_facts: ModelFacts = {}
        self._fetched: dict[tuple[str, date, str], list[tuple[Any, ...]]] = {}
        self._register_functions()
        # Documents name assets and places, so those are read first, with no rules.
        self.book = RuleBook([], {name: [] for name in self.pack.settings}, {name: [] for name in self.pack.notices})
        self.views = Views(self.pack, self.book)
        self.book = read_book(store, self._scopes())
        self.views = Views(self.pack, self.book)

    def clock(self, today: date | None = None) -> Clock:
        return Clock.at(today, self.pack.zone)

    def complete(self, sql: str) -> str:
        return self.views.prelude(sql) + sql

    def fetch(self, sql: str, bindings: dict[str, Binding] | None = None) -> list[tuple[Any, ...]]:
        """Run a SELECT over the pack's topics."""
        whole, defaults = self.complete(sql), clock_bindings(self.clock())
        with self._guarded() as db:
            rows = []
            cursor = db.cursor()
            cursor.exec_trace = lambda cursor, statement, _: _only_reads(cursor, statement, whole)
            for row in cursor.execute(whole, {**defaults, **self.views.bindings, **(bindings or {})}):
                rows.append(row)
                if len(rows) > MAX_ROWS:
                    raise PlanError(f"The result is over the limit of {MAX_ROWS:,} rows. Narrow it, or total it.")
            return rows

    def fetch_once(self, sql: str, clock: Clock) -> list[tuple[Any, ...]]:
        """For what many questions need to know of all the assets, and that changes only from day to day."""
        if (key := (sql, clock.today, clock.horizon)) not in self._fetched:
            self._fetched[key] = self.fetch(sql, clock_bindings(clock))
        return self._fetched[key]

    def try_topics(self) -> None:
        """Raise a `PackError` unless every topic's SQL runs and gives the fields that it declares."""
        for topic in self.pack.topics.values():
            columns = ", ".join(f"t.{quoted(name)}" for name in topic.fields)
            try:
                self.fetch(f"SELECT {columns} FROM {quoted(topic.name)} t LIMIT 0")
            except PackError as error:
                raise PackError(f"topics.{topic.name}: {error}") from error

    @contextmanager
    def _guarded(self) -> Iterator[apsw.Connection]:
        # The thread's own time, so that a device that was busy or suspended does not lose its answer.
        db, deadline = self.store.db, time.thread_time() + MAX_SECONDS
        db.set_progress_handler(lambda: time.thread_time() > deadline, 1_000_000)
        try:
            with explained(self.store.path):
                yield db
        except apsw.InterruptError as error:
            raise PlanError(f"The query ran past the limit of {MAX_SECONDS} seconds. Narrow it.") from error
        except apsw.SQLError as error:
            raise PackError(f"The query could not be run with the pack {self.pack.name}: {error}") from error
        finally:
            db.set_progress_handler(None)

    @cached_property
    def names(self) -> dict[str, dict[str, str]]:
        """For each topic of entities, every id with its name."""
        found = {}
        for topic in self.pack.topics.values():
            if topic.entity:
                name = "coalesce(name, id)" if "name" in topic.fields else "id"
                found[topic.name] = dict(self.fetch(f"SELECT id, {name} FROM {quoted(topic.name)} ORDER BY id"))
        return found

    def name_of(self, topic: str, key: str) -> str:
        return self.names.get(topic, {}).get(key, key)

    def _scopes(self) -> dict[str, Scope]:
        assets, people = self.pack.assets, self.pack.people
        links = {assets.field: assets.topic} | {name: f.link for name, f in assets.carried.items() if f.link}
        scopes: dict[str, Scope] = {}
        for field, topic in links.items():
            # A memo names the group that wrote it too, so only those that have assets can narrow it.
            sql = f"SELECT DISTINCT {quoted(field)} FROM {quoted(assets.topic)}"
            names, held = self.names.get(topic, {}), {key for (key,) in self.fetch(sql)}
            staffed = any(f.link == topic for f in self.pack.topics[people].fields.values()) if people else False
            scopes |= {said: (field, key) for key in names if key in held or not staffed for said in (key, names[key])}
        return scopes

    def _register_functions(self) -> None:
        def classify(lookup: str, text: str) -> str | None:
            classes = self.book.classes.get(lookup)
            return classes.classify(text) if classes else None

        functions: dict[str, Callable[..., Any]] = {
            "passage_with": lambda text, wanted: passage_with(str(text), wanted),
            "local_day": lambda moment: local_day(moment, self.pack.zone).isoformat(),
            "day_end": cache(lambda day: day_end(date.fromisoformat(day), self.pack.zone)),
            "says": lru_cache(maxsize=100_000)(lambda fact, text: says(self.pack.facts[fact], text)),
            "classify": classify,
            "checked": checked,
            "plain": plain,
            "model_fact": lambda path, fact, part: self.model_facts.get((path, fact), (None, None))[part],
        }
        for name, function in functions.items():
            self.store.db.create_scalar_function(name, _null_safe(function), deterministic=True)


def _only_reads(cursor: apsw.Cursor, statement: str, whole: str) -> bool:
    if not cursor.is_readonly or statement.strip() != whole.strip():
        raise PackError("A pack's SQL must be a single SELECT, with no semicolon.")
    return True


def _null_safe(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: None if None in arguments else function(*arguments)
