"""A read-only view of the store, with what the documents say worked in."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cached_property, lru_cache
from typing import Any

import apsw

from edge_copilot.documents.facts import checked, says
from edge_copilot.documents.outline import plain
from edge_copilot.errors import PackError, PlanError
from edge_copilot.query.views import Binding, Views
from edge_copilot.rules.book import RuleBook, read_book
from edge_copilot.rules.settings import Scope
from edge_copilot.store.database import explained, quoted
from edge_copilot.store.shared import Store
from edge_copilot.times import Clock, local_day
from edge_copilot.words import passage_with

MAX_SECONDS = 60
MAX_ROWS = 500_000
# A report's path and a fact's name, to the fact's value and quotation.
ModelFacts = dict[tuple[str, str], tuple[float, str]]


class Session:
    """Good for one generation of the store. Make another when that changes."""

    def __init__(self, store: Store, model_facts: ModelFacts | None = None) -> None:
        self.store, self.pack, self.generation = store, store.pack, store.generation
        self.model_facts: ModelFacts = {} if model_facts is None else model_facts
        self._register_functions()
        # Documents name assets and places, so those are read first, with no rules.
        self.book = RuleBook(
            [], {name: [] for name in self.pack.settings}, {name: [] for name in self.pack.notices}, {}, []
        )
        self.views = Views(self.pack, self.book)
        self.book = read_book(store, self._scopes())
        self.views = Views(self.pack, self.book)

    def clock(self, today: date | None = None) -> Clock:
        return Clock.at(today, self.pack.zone)

    def complete(self, sql: str) -> str:
        return self.views.prelude(sql) + sql

    def fetch(self, sql: str, bindings: dict[str, Binding] | None = None) -> list[tuple[Any, ...]]:
        """Run a SELECT over the pack's topics."""
        whole, clock = self.complete(sql), self.clock()
        defaults = {"now": clock.now, "horizon": clock.horizon, "today": str(clock.today)}
        with self._guarded() as db:
            rows = []
            for row in db.execute(whole, {**defaults, **self.views.bindings, **(bindings or {})}):
                rows.append(row)
                if len(rows) > MAX_ROWS:
                    raise PlanError(f"The result is over the limit of {MAX_ROWS:,} rows. Narrow it, or total it.")
            return rows

    @contextmanager
    def _guarded(self) -> Iterator[apsw.Connection]:
        db, deadline = self.store.db, time.monotonic() + MAX_SECONDS
        db.set_progress_handler(lambda: time.monotonic() > deadline, 1_000_000)
        db.pragma("query_only", True)
        try:
            with explained(self.store.path):
                yield db
        except apsw.InterruptError as error:
            raise PlanError(f"The query ran past the limit of {MAX_SECONDS} seconds. Narrow it.") from error
        except apsw.SQLError as error:
            raise PackError(f"The query could not be run with the pack {self.pack.name}: {error}") from error
        finally:
            db.set_progress_handler(None)
            db.pragma("query_only", False)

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
        assets = self.pack.assets
        links = {assets.field: assets.topic} | {name: f.link for name, f in assets.carried.items() if f.link}
        # A memo's heading names the team that wrote it, not the one that it binds.
        staffed = (
            {field.link for field in self.pack.topics[self.pack.people].fields.values()} if self.pack.people else ()
        )
        return {
            said: (field, key)
            for field, topic in links.items()
            if topic not in staffed
            for key, name in self.names.get(topic, {}).items()
            for said in (key, name)
        }

    def _register_functions(self) -> None:
        def classify(lookup: str, text: str) -> str | None:
            classes = self.book.classes.get(lookup)
            return classes.classify(text) if classes else None

        functions: dict[str, Callable[..., Any]] = {
            "passage_with": lambda text, wanted: passage_with(str(text), wanted),
            "local_day": lambda moment: local_day(moment, self.pack.zone).isoformat(),
            "says": lru_cache(maxsize=100_000)(lambda fact, text: says(self.pack.facts[fact], text)),
            "classify": classify,
            "checked": checked,
            "plain": plain,
            "model_fact": lambda path, fact, part: self.model_facts.get((path, fact), (None, None))[part],
        }
        for name, function in functions.items():
            self.store.db.create_scalar_function(name, _null_safe(function), deterministic=True)


def _null_safe(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: None if None in arguments else function(*arguments)
