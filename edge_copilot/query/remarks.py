"""What must be said beside a result: the rules and values in force, what is unknown, and what was corrected."""

import json

from edge_copilot.field.history import value_change
from edge_copilot.query import plan as p
from edge_copilot.query.describe import counted
from edge_copilot.query.in_force import SAY, cautions, describe_values, on_day
from edge_copilot.query.result import Quotation, Result
from edge_copilot.query.session import Session
from edge_copilot.query.survey import UNDECIDED, Scope, Tally
from edge_copilot.store.database import quoted
from edge_copilot.times import Clock

MOST_CORRECTIONS = 5
MOST_NOTICES = 8


class Remarks:
    def __init__(self, session: Session, clock: Clock, plan: p.Plan, result: Result) -> None:
        self.session, self.clock, self.plan, self.result = session, clock, plan, result
        self.pack, self.book = session.pack, session.book

    def say(self, name: str, **values: object) -> None:
        self.result.remarks.append(SAY[name].format(**values))

    def add(self, tallies: list[Tally]) -> None:
        plan, result = self.plan, self.result
        for tally in tallies:
            self._remark_on(tally)
        if plan.top and len(result.rows) > plan.top:
            self.say("ties")
        if plan.groups and (plan.overall or (plan.order and not plan.order.field and not plan.order.descending)):
            self.say("no_rows", nouns=self.pack.topics[plan.topic].nouns)
        self._corrections()
        result.remarks, result.sections = list(dict.fromkeys(result.remarks)), list(dict.fromkeys(result.sections))
        result.quotations = list(dict.fromkeys(result.quotations))

    def _remark_on(self, tally: Tally) -> None:
        topic = tally.scope.topic
        if topic.rule and "outcome" in topic.fields:
            self.result.remarks.append(topic.rule.statement)
        for name, positions in tally.cited.items():
            self._cite(tally.scope, name, positions)
        self._outcomes(tally)
        for path, missing in tally.lacking.items():
            if missing:
                self.say("no_value", count=counted(missing, topic), field=self.pack.field(topic.name, path).title)
        if tally.unsure:
            self.say("unsure", count=counted(tally.unsure, self.pack.topics[topic.extends or topic.name]))

    def _cite(self, scope: Scope, name: str, positions: list[int | None]) -> None:
        if name in self.pack.settings:
            self._setting(scope, name, positions)
        elif name in self.pack.notices:
            self._notices(name)
        elif classes := self.book.classes[name]:
            self.result.sections.append(classes.citation)
        else:
            self.say("value_missing", label=f"table of {self.pack.lookups[name].label}")
        self.result.remarks += cautions(self.book, name, self.pack.settings.get(name))

    def _setting(self, scope: Scope, name: str, positions: list[int | None]) -> None:
        setting, values = self.pack.settings[name], self.book.values[name]
        in_force = [value for position, value in enumerate(values) if position in positions]
        if not positions:
            in_force = on_day(values, str(self.clock.today))
        if not values:
            self.say("value_missing", label=setting.label)
        elif not setting.optional and (None in positions or (scope.topic.where and self._has_gaps(name))):
            self.say(
                "value_missing", label=f"{setting.label} for some {self.pack.topics[self.pack.assets.topic].nouns}"
            )
        self.result.remarks += describe_values(setting, in_force, values)
        self.result.sections += [value.citation for value in in_force]
        self.result.quotations += [Quotation(value.citation, value.quote) for value in in_force]

    def _has_gaps(self, name: str) -> bool:
        """Whether some asset has no value. A topic that picks its rows by the value has none of that asset's."""
        value = self.session.views.setting(name, "a", ":now")
        sql = f"SELECT 1 FROM {quoted(self.pack.assets.topic)} a WHERE {value} IS NULL LIMIT 1"
        return bool(self.session.fetch_once(sql, self.clock))

    def _notices(self, name: str) -> None:
        issued = [n for n in self.book.notices[name] if n.issued <= self.clock.horizon[:10]]
        if not issued:
            self.say("notice_missing", label=self.pack.notices[name].label)
        for notice in issued[-MOST_NOTICES:]:
            self.say("notice", document=notice.document, quote=notice.quote)
        self.result.sections += [notice.document for notice in issued]

    def _outcomes(self, tally: Tally) -> None:
        """Say how many rows are undecided, and whether the result counts them."""
        outcomes = UNDECIDED if "outcome" in tally.scope.fields else ("unknown",)
        for kept, remark in ((False, "apart"), (True, "among")):
            found = [(name, count) for name in outcomes if (count := tally.undecided.get((name, kept)))]
            if found:
                said = [SAY[name].format(count=counted(count, tally.scope.topic)) for name, count in found]
                self.say(remark, counts=", and ".join(said))

    def _corrections(self) -> None:
        db, horizon = self.session.store.db, self.clock.horizon
        sources = set(self.result.sources)
        sql = "SELECT key, id, field, old, new, state, source FROM overlays WHERE since <= ? ORDER BY key, id"
        overlays = db.execute(sql, (horizon,))
        touching = [overlay for overlay in overlays if overlay[0] in sources and overlay[5] != "absorbed"]
        for record, by, field, old, new, state, source in touching[:MOST_CORRECTIONS]:
            name = "corrected" if state == "applied" else "correction_conflict"
            self.say(name, record=record, by=by, **value_change(self.pack, source, field, *map(json.loads, (old, new))))
        if len(touching) > MOST_CORRECTIONS:
            self.say("more_corrections", count=len(touching) - MOST_CORRECTIONS)
        self.result.sources += [overlay[1] for overlay in touching]
        conflicted = [key for (key,) in db.execute("SELECT key FROM conflicts") if key in sources]
        for record in conflicted[:MOST_CORRECTIONS]:
            self.say("conflict", record=record)
