"""The sets of records that a question speaks of, and which of them a word is said of."""

from dataclasses import dataclass, field
from datetime import date

from edge_copilot.agent.mentions import IMPLIED, LINKED, Mention, Request, Unread
from edge_copilot.agent.subject import Subject, is_noun, modified, phrase_of
from edge_copilot.packs import Pack, Topic
from edge_copilot.query import plan as p


@dataclass(eq=False)
class Scope:
    """The records of one topic that a question speaks of. All but the root become `has`."""

    topic: Topic
    members: list[Mention]
    negated: bool = False
    # Whether it is said of the root's asset, rather than of the root's own records.
    of_asset: bool = False
    conditions: list[tuple[p.Condition, Mention]] = field(default_factory=list)
    totals: list[tuple[p.Measure, p.Bound, Mention]] = field(default_factory=list)
    outcomes: list[Mention] = field(default_factory=list)

    @property
    def start(self) -> int:
        return min(member.start for member in self.members)


def link_to(pack: Pack, topic: Topic, wanted: str) -> str | None:
    """The path from a topic's rows to the entity that each belongs to."""
    if wanted in pack.lineage(topic.name):
        return "id"
    links = [f for f in topic.fields.values() if f.link and pack.topics[f.link].entity]
    if direct := [f.name for f in links if f.link == wanted]:
        return direct[0]
    asset = pack.assets
    further = (
        link_to(pack, pack.topics[asset.topic], wanted)
        if asset.field in topic.fields and wanted != pack.people
        else None
    )
    return further and f"{asset.field}.{further}"


class Scopes:
    def __init__(self, request: Request, subject: Subject, pack: Pack, today: date) -> None:
        self.request, self.items, self.subject, self.pack, self.today = request, request.mentions, subject, pack, today
        self.root = Scope(pack.topics[subject.root.sense.topic], [subject.root])
        self.all = [self.root]
        # The fields to show, total or group by, each with its path from the root.
        self.paths: dict[Mention, str] = {}
        self.as_of: date | None = None
        # "What is down?" is about the assets, before it is about their records.
        named = subject.root.kind not in ("filter", "field") or subject.root.sense.role == "noun" or subject.measure
        if not named and self.root.topic.dated:
            request.cost += LINKED
        self._place_negations()
        self._open_scopes()

    def _related(self, first: str, second: str) -> str:
        """The narrower of two topics, where one extends the other."""
        return first if second in self.pack.lineage(first) else second if first in self.pack.lineage(second) else ""

    def names_topic(self, item: Mention) -> bool:
        return item.kind in ("topic", "set", "record") or (item.kind == "filter" and is_noun(self.items, item))

    def _is_reached(self, item: Mention) -> bool:
        """Whether a noun names the root's own rows, or the entity that each belongs to."""
        topic = self.pack.topics[item.sense.topic]
        own = topic.name in self.pack.lineage(self.root.topic.name)
        return own or (topic.entity and link_to(self.pack, self.root.topic, topic.name) is not None)

    def _said_of_assets(self) -> set[Mention]:
        """The words in a clause about the root's assets: "jobs at sites that had a fault"."""
        asset, own_phrase = self.pack.assets.topic, phrase_of(self.items, self.subject.root)
        after_asset = about_asset = False
        found = set()
        for item in self.items:
            if "pause" in item.lead or item in own_phrase:
                after_asset = about_asset = False
            # Leaving out a name or a period opens no clause about the assets.
            denied = item.negation and item.kind not in ("entity", "record", "period")
            about_asset = about_asset or (after_asset and bool(item.lead & {"with", "that"} or denied))
            if item.sense.topic == asset and self.names_topic(item) and self.root.topic.name != asset:
                after_asset = not item.by
            if about_asset:
                found.add(item)
        return found

    def _place_negations(self) -> None:
        of_assets = self._said_of_assets()

        def deniable(noun: Mention) -> bool:
            """In "jobs at sites with no urgent jobs", the second noun is other records than the first."""
            return not self._is_reached(noun) or (noun in of_assets and not self.pack.topics[noun.sense.topic].entity)

        for index, item in enumerate(self.items):
            noun = (
                modified(self.items, item)
                if item.negation == "no" and item.kind in ("filter", "period", "entity")
                else None
            )
            # "Never failed a test" denies the tests, as "no failed test" does.
            for other in self.items[index + 1 : index + 2] if item.negation == "no" and item.kind == "filter" else ():
                noun = noun or (other if other.sense.topic == item.sense.topic and other.lead <= {"a", "at"} else None)
            if noun and noun.kind == "topic" and deniable(noun) and not noun.negation:
                item.negation, noun.negation = "", "no"
            elif item.negation == "no" and item.kind == "topic" and deniable(item):
                continue
            elif (
                item.negation and item.kind == "topic" and self._is_reached(item) and "later" not in self.request.flags
            ):
                # "Except jobs with no contractor": the noun only repeats the subject.
                following = self.items[index + 1] if index + 1 < len(self.items) else None
                if self.is_rule(item):
                    continue
                if (
                    following is None
                    or following.by
                    or (following.kind in ("field", "bucket") and not following.bounds)
                ):
                    raise Unread(item.text)
                following.negation, item.negation = "" if following.negation else item.negation, ""

    def is_rule(self, item: Mention) -> bool:
        return "outcome" in self.pack.topics[item.sense.topic].fields

    def _open_scopes(self) -> None:
        of_assets = self._said_of_assets()
        for item in self.items:
            if item is self.subject.root or not self.names_topic(item):
                continue
            topic, about_asset = self.pack.topics[item.sense.topic], item in of_assets
            if topic.entity and self._is_reached(item):
                self.root.members += [item] if topic.name == self.root.topic.name else []
                continue
            scope = self._continued(item, about_asset)
            if scope is None:
                self.all.append(Scope(topic, [item], of_asset=about_asset))
            else:
                scope.topic = self.pack.topics[self._related(scope.topic.name, topic.name)]
                scope.members.append(item)

    def _continued(self, item: Mention, about_asset: bool) -> Scope | None:
        """The scope that a noun names again, if it doesn't begin another."""
        for scope in reversed(self.all):
            narrower = self._related(scope.topic.name, item.sense.topic)
            # In "checks with no defects", where that is a column of the checks, no other records are meant.
            own = self.pack.inferred or "pause" in item.lead
            if scope is self.root and item.kind == "filter" and narrower and own and not about_asset:
                return scope
            if not narrower or (item.negation == "no" and not self.is_rule(item)):
                continue
            if any(member in phrase_of(self.items, item) for member in scope.members):
                return scope
            if scope is self.root:
                # A share of some records, or the last of them, is taken before they are narrowed.
                part = narrower != scope.topic.name and (self.subject.root.total == "share" or self.subject.root.newest)
                if not (
                    (about_asset and not item.rank and not scope.topic.mass)
                    or part
                    or (item.negation and not self.is_rule(item))
                ):
                    return scope
            else:
                between = [o for o in self.items if scope.members[-1].start < o.start <= item.start]
                if (self.is_rule(item) and narrower == scope.topic.name) or not any(
                    other.coordinated for other in between
                ):
                    return scope
        return None

    def nearest(self, item: Mention, fitting: list[Scope]) -> Scope | None:
        """The scope of the noun that it stands before, else the last one before it, else the next."""
        noun = modified(self.items, item)
        for scope in fitting:
            if item in scope.members or noun in scope.members:
                return scope
        before = [(m.start, scope) for scope in fitting for m in scope.members if m.start < item.start]
        if before:
            return max(before, key=lambda found: found[0])[1]
        return min(fitting, key=lambda scope: scope.start, default=None)

    def home(self, item: Mention, owner: str, name: str) -> tuple[Scope, str]:
        """The scope that a field of `owner` is said of, and the path to the field's topic from there."""
        pack, entity = self.pack, self.pack.topics[owner].entity
        carried = owner == pack.assets.topic and name in pack.assets.carried
        if carried and name in self.root.topic.fields:
            return self.root, ""
        if scope := self.nearest(item, [s for s in self.all if owner in pack.lineage(s.topic.name)]):
            return scope, ""
        if scope := self.nearest(
            item, [s for s in self.all if self._related(s.topic.name, owner) and not s.topic.rule]
        ):
            scope.topic = pack.topics[owner]
            self.request.cost += LINKED * (item is not self.subject.root)
            return scope, ""
        for scope in self.all if entity else ():
            if carried and name in scope.topic.fields:
                return scope, ""
            if link := link_to(pack, scope.topic, owner):
                named = any(
                    other.sense.topic == owner
                    and (other.kind in ("topic", "set") or (other.kind == "entity" and item.kind != "filter"))
                    for other in self.items
                )
                # In a flat file, the thing's details stood in each row.
                near = item.sense.role == "noun" or pack.inferred
                self.request.cost += 0 if named or carried else LINKED if near else IMPLIED
                self.request.cost += LINKED * (owner == pack.people) + 0.12 * (item.kind == "filter" and not name)
                # A record's own value comes before its thing's newest.
                self.request.cost += LINKED * (pack.inferred and name in scope.topic.fields and name != "id")
                return scope, link
        above = [f.name for f in self.root.topic.fields.values() if f.link == owner]
        if above and item.kind == "field" and not item.bounds:
            self.request.cost += LINKED
            return self.root, above[0]
        # A topic that links to other records, as a line of a report does, is seldom meant without being named.
        topic = pack.topics[owner]
        detail = not (entity or topic.extends) and any(topic.fields[name].link for name in topic.evidence)
        self.request.cost += IMPLIED + 0.1 * topic.dated + 2 * detail
        self.all.append(Scope(topic, [item], of_asset=self._follows_asset(item)))
        return self.all[-1], ""

    def _follows_asset(self, item: Mention) -> bool:
        return any(
            o.sense.topic == self.pack.assets.topic and o.kind == "topic" and o.start < item.start for o in self.items
        )

    def negates_scope(self, scope: Scope, item: Mention) -> bool:
        """A "no" before the first word of a scope denies the records, and not just one thing about them."""
        earlier = [m for m in scope.members if m.start < item.start and m not in phrase_of(self.items, item)]
        negates = scope is not self.root and not earlier and item in scope.members and "non" not in item.lead
        scope.negated = scope.negated or negates
        return negates
