"""A question's conditions and fields, on their way to being a plan of some shape."""

from edge_copilot.agent.mentions import Mention, Unread, part_links
from edge_copilot.agent.nesting import Nesting
from edge_copilot.agent.scopes import Scopes, link_to
from edge_copilot.agent.subject import declared, phrase_of
from edge_copilot.query import plan as p


class Draft:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes, self.request, self.pack = scopes, scopes.request, scopes.pack
        self.items, self.flags, self.subject = scopes.items, scopes.request.flags, scopes.subject
        self.said = Nesting(scopes).conditions_of(scopes.root)
        self.topic = scopes.root.topic
        self.paths = dict(scopes.paths)
        # The link to what each record is about: its asset, or a part of that which the question speaks of.
        spoken = {item.sense.topic for item in self.items}
        parts = [field for field in part_links(self.pack, self.topic.name) if field.link in spoken]
        assets = self.pack.assets
        self.thing, self.things = (parts[0].name, parts[0].link) if parts else (assets.field, assets.topic)

    def _check(self) -> None:
        scopes, head = self.scopes, self.subject.head
        if "later" in self.flags and "followed" not in self.flags:
            raise Unread("later")
        known = {name for scope in scopes.all for name in self.pack.lineage(scope.topic.name)}
        if self.request.about - known:
            raise Unread()
        if "why" in self.flags:
            self._check_reasons()
        self.request.cost += 0.6 * any(map(self._is_idle, self.items))
        commonest = self.request.direction and head is not None and head.kind == "field"
        if "times" in self.flags and self.topic.entity and not scopes.all[1:] and not commonest:
            raise Unread("times")
        if "ever" in self.flags and not any(scope.topic.dated for scope in scopes.all):
            self.request.cost += 1
        for scope in scopes.all[1:]:
            # "Faults and jobs" are two questions, not one narrowed by the other.
            first = phrase_of(self.items, min(scope.members, key=lambda member: member.start))[0]
            before = self.items[self.items.index(first) - 1]
            if (
                first.lead & {"and", "or"}
                and not first.lead & {"with", "that", "verb"}
                and before in (head, self.subject.root)
            ):
                raise Unread(first.text)

    def _check_reasons(self) -> None:
        """Why something was so is best told by records that give reasons, and never by a total over time."""
        if self.topic.mass:
            raise Unread("why")
        tells = self.topic.text in self.topic.show or any(field.explains for field in self.topic.fields.values())
        # An asset's state is only today's.
        self.request.cost += 0.45 * ("past" in self.flags and not tells)

    def _is_idle(self, item: Mention) -> bool:
        """Whether a sort of place, group or period is named, and then plays no part."""
        if item.kind == "bucket":
            return self.pack.inferred and not (item.by or item.asked or item.rank or item is self.subject.head)
        topic = self.pack.topics[item.sense.topic] if item.kind == "topic" else None
        if not topic or not topic.entity or topic.name in (self.topic.name, self.pack.assets.topic, self.pack.people):
            return False
        used = item.by or item.plural or item is self.subject.head or item is self.subject.measure
        return not used and not any(other.sense.topic == topic.name for other in self.items if other is not item)

    def _is_record(self, item: Mention | None) -> bool:
        """Whether a mention names the root's own rows."""
        return item is not None and item.kind not in ("field", "bucket") and item in self.scopes.root.members

    def _singled_out(self) -> bool:
        """Whether the root's rows are given by id."""
        named = ("entity", "record", *(["set"] if "why" in self.flags else []))
        return any(item.kind in named and getattr(c, "field", "") == "id" for c, item in self.said)

    def _one_asset(self) -> bool:
        return any(isinstance(c, p.Compare) and c.field == self.thing for c, _ in self.said)

    def _type(self, item: Mention) -> str:
        field = declared(item, self.pack)
        return field.type if field else ""

    def _person(self) -> str:
        link = link_to(self.pack, self.topic, self.pack.people) if self.pack.people else None
        if link is None:
            raise Unread("who")
        return link

    def _readings(self) -> bool:
        """Whether single measurements are asked for, which are drawn as they are."""
        measure = self.subject.measure
        field = declared(measure, self.pack) if measure else None
        return field is not None and measure is not None and not field.additive and not measure.total
