"""What a question asks for: its head noun, the number that it wants, and so the topic of its plan."""

from dataclasses import dataclass, replace

from edge_copilot.agent.conditions import present
from edge_copilot.agent.mentions import NOUNS, Mention, Request, Unread, year_as_date
from edge_copilot.agent.senses import Sense
from edge_copilot.agent.speaker import Speaker
from edge_copilot.agent.things import ThingsAndRecords
from edge_copilot.agent.tokens import ENGLISH
from edge_copilot.packs import Field, Pack
from edge_copilot.query import plan as p
from edge_copilot.query.periods import Period
from edge_copilot.words import stems


@dataclass(frozen=True)
class Subject:
    """`root` is the mention whose topic the plan runs over. `measure` is counted, totalled or ranked by."""

    root: Mention
    head: Mention | None
    measure: Mention | None


def declared(item: Mention, pack: Pack) -> Field | None:
    return pack.topics[item.sense.topic].fields[item.sense.field] if item.kind == "field" else None


def is_scale(item: Mention, request: Request, pack: Pack) -> bool:
    """Whether a number is a grade to group by, as in "how many by rating", and not something to rank by."""
    field = declared(item, pack)
    plain = field is not None and field.type == "number" and not (field.additive or field.unit)
    ranks = request.direction or "sort" in request.flags or item.total or item.bounds
    counts = item.by == "each" or any(other.total for other in request.mentions) or request.flags & {"count", "split"}
    yearly = field and year_as_date(field, pack.topics[item.sense.topic])
    return bool(pack.inferred and plain and item.by and (counts or yearly) and not ranks)


def phrase_of(items: list[Mention], item: Mention) -> list[Mention]:
    """The run of words with nothing between them that holds this one."""
    first = last = items.index(item)
    while first and items[first].tight and not items[first - 1].plural:
        first -= 1
    while last + 1 < len(items) and items[last + 1].tight and not items[last].plural:
        last += 1
    return items[first : last + 1]


def modified(items: list[Mention], item: Mention) -> Mention | None:
    """The noun that this word stands in front of."""
    phrase = phrase_of(items, item)
    later = phrase[phrase.index(item) + 1 :]
    return next((other for other in later if other.kind in NOUNS and other.sense.role != "verb"), None)


def is_noun(items: list[Mention], item: Mention) -> bool:
    if item.kind == "filter":
        following = modified(items, item)
        return item.sense.role == "noun" and (following is None or following.kind == "field")
    return item.kind in NOUNS


def _answers(field: Field) -> dict[bool, p.Condition]:
    """The yes and the no of a category that has them."""
    known = {value: ENGLISH["answers"].get(value.lower()) for value in field.values}
    return {answer: p.Compare(field.name, "=", value) for value, answer in known.items() if answer is not None}


class SubjectFinder:
    def __init__(self, request: Request, pack: Pack, speaker: Speaker | None) -> None:
        self.request, self.items, self.pack, self.speaker = request, request.mentions, pack, speaker

    def find(self) -> Subject:
        self._name_the_speaker()
        self._name_the_dated()
        self._fields_as_filters()
        ThingsAndRecords(self.request, self.pack).settle()
        head = self._head()
        measure = self._measure(head)
        newest = [item for item in self.items if item.newest and item.sense.topic]
        newest = [item for item in newest if not self._lists_under(measure or head, item)]
        root = next(iter(newest), None) or measure or (head if head and head.kind != "bucket" else None)
        if root is None:
            rest = [item for item in self.items if item.sense.topic and not item.by]
            rest = rest or [item for item in self.items if item.sense.topic]
            # A verb or a filter says more of the subject than a name does, and an asset more than its place.
            root = min(
                rest,
                key=lambda item: (
                    item.kind == "entity",
                    item.sense.topic != self.pack.assets.topic and item.kind == "entity",
                ),
                default=None,
            )
        if root is None or not root.sense.topic:
            raise Unread()
        return Subject(root, head, measure)

    def _name_the_speaker(self) -> None:
        pack, speaker = self.pack, self.speaker
        for item in [item for item in self.items if item.kind in ("me", "my")]:
            if speaker is None:
                raise Unread(item.text)
            topics = [pack.topics[other.sense.topic] for other in self.items if other.sense.topic]
            noun = modified(self.items, item) if item.kind == "my" else None
            about = pack.topics[noun.sense.topic] if noun and noun.sense.topic else None
            personal = item.via or (
                not about.entity if about else item.kind == "me" and any(not t.entity for t in topics)
            )
            item.sense = Sense("entity", pack.people, ids=(speaker.id,))
            if noun and about and about.name in speaker.belongs:
                item.sense = Sense("entity", about.name, ids=(speaker.belongs[about.name],))
                item.tight = item.tight and not noun.by
                self.items.remove(noun)
            elif not personal and speaker.in_charge_by:
                item.via, item.via_topic = speaker.in_charge_by, pack.assets.topic
            elif not personal and speaker.belongs:
                group = next(iter(speaker.belongs))
                item.sense = Sense("entity", group, ids=(speaker.belongs[group],))

    def _name_the_dated(self) -> None:
        """In "how many expire in March", only the verb tells what is counted."""
        dated = next((item for item in self.items if item.via_topic), None)
        if dated and not any(item.sense.topic for item in self.items):
            self.items.insert(0, Mention(Sense("topic", dated.via_topic), dated.text, -1, plural=True))

    def _lists_under(self, asked: Mention | None, visit: Mention) -> bool:
        """Whether what is asked for is listed under another record: "the faults found at its last check"."""
        topic = self.pack.topics[asked.sense.topic] if asked and asked.sense.topic else None
        linked = topic is not None and any(field.link == visit.sense.topic for field in topic.fields.values())
        return linked and self.pack.inferred and not self._is_entity(visit)

    def _fields_as_filters(self) -> None:
        """A field with no value beside it may only say that it has one: "jobs with a contractor"."""
        for item in list(self.items):
            field = declared(item, self.pack)
            if not field or item.bounds or item.by or item.rank:
                continue
            following = modified(self.items, item)
            valued = replace(item.sense, kind="filter", condition=present(item.sense, self.pack), opposite=None)
            if field.type == "number" and self.pack.inferred and item.negation and "recorded" in self.request.flags:
                valued = replace(valued, condition=p.Not(p.Missing(field.name)))
            others = [other for other in self.items if other is not item]
            anyone = field.link and field.link == self.pack.people and item.plural and "did" in item.lead
            said_of = (item.negation or item is not self.items[0]) and not (item.asked or "of" in item.lead)
            said_of = said_of and not any(
                other.kind == "filter" and other.sense.field == field.name for other in others
            )
            # In "a severe fault", a tally of severe ones that is merely shown would narrow nothing.
            describes = following and following.kind == "topic" and following.sense.topic != item.sense.topic
            self.request.cost += bool(describes and field.type == "number" and not item.total)
            # That a thing's records have some value for a field says nothing of what sort of thing it is.
            sorts = field.type == "category" and not (item.asked or item.total or item.sense.opposite or field.link)
            if sorts and describes and following and self.pack.inferred and self._is_entity(following):
                raise Unread(item.text)
            if anyone and not (item.asked or item.total):
                # In "how many checks did inspectors do", the plural narrows nothing.
                self.items.remove(item)
            elif field.name == "name" and "with" in item.lead and item.plural and not item.negation:
                # A named thing is always shown with its name.
                self.items.remove(item)
            elif field.type == "date" and item.text.lower().split()[-1] in ENGLISH["lapsed"].split():
                self._lapsed(item)
            elif len(answers := _answers(field)) == 2 and said_of:
                item.sense = replace(item.sense, kind="filter", condition=answers[True], opposite=answers[False])
            elif field.long:
                item.sense = replace(valued, role="noun")
            elif item.negation == "except" and field.type == "category" and self.pack.inferred and not item.plural:
                # "Rather than the state" leaves out a value, and not the rows that have one.
                raise Unread(item.text)
            elif item.negation and field.part_of:
                self._other_part(item, field)
            elif item.total or item.asked or (self._is_entity(item) and field.type == "text" and not item.negation):
                continue
            elif item.negation and self._is_entity(item) and field.type == "text" and not self.pack.inferred:
                raise Unread(item.text)
            elif (
                item.negation
                or self._is_had(item, field)
                or self._is_one_of(item, field)
                or (field.type != "number" and following and following.kind == "topic")
            ):
                item.sense = valued
                self.request.cost += 0.2
            elif field.link and field.link != self.pack.people and any(o.sense.topic == field.link for o in others):
                # In "which team looks after it", the verb only says how the two are linked.
                self.items.remove(item)
            elif field.link and (named := [o for o in others if o.kind == "entity" and o.sense.topic == field.link]):
                named[0].via, named[0].via_topic = field.name, item.sense.topic
                self.items.remove(item)

    def _is_entity(self, item: Mention) -> bool:
        return self.pack.topics[item.sense.topic].entity

    def _lapsed(self, item: Mention) -> None:
        """What has "expired" is past its date, unless that date is what is asked for."""
        if "when" not in self.request.flags:
            same = [other for other in self.items if other.sense.field == item.sense.field and other.kind == "field"]
            over = p.During(item.sense.field, Period("..<today"))
            for other in same:
                role = "noun" * bool(other.total or other.asked)
                other.sense = replace(other.sense, kind="filter", role=role, condition=over)

    def _is_had(self, item: Mention, field: Field) -> bool:
        """Whether a tally is spoken of as something that there was: "shops with faults", "which had a fault"."""
        tally = (field.additive and not field.unit and not item.sense.role) or (field.type == "text" and item.plural)
        amounts = self.request.direction or self.request.flags & {"much", "total", "each", "drawn"}
        after_noun = any(other.kind == "topic" and other.start < item.start for other in self.items)
        return bool(tally and after_noun and item.lead & {"with", "verb"} and not amounts)

    def _is_one_of(self, item: Mention, field: Field) -> bool:
        """Whether records are said to have "a" or "any" such value: "had a contractor", "ended in a delay"."""
        if "a" not in item.lead:
            return False
        counted = any(other.total in ("count", "share") and other.start < item.start for other in self.items)
        first = self.items[0]
        counted = counted or (first.asked and first.kind == "topic" and field.additive and not self.request.direction)
        if self.pack.inferred and counted and phrase_of(self.items, item) == [item]:
            return field.type != "number" or bool(field.unit or field.additive)
        return field.type != "number" and bool(item.lead & {"with", "verb"})

    def _other_part(self, item: Mention, field: Field) -> None:
        """The whole without one of its two parts is the other."""
        rest = [
            f.name
            for f in self.pack.topics[item.sense.topic].fields.values()
            if f.part_of == field.part_of and f is not field
        ]
        wholes = [
            other for other in self.items if other.sense.field in (field.part_of, *rest) and other.kind == "field"
        ]
        if len(rest) != 1 or not wholes:
            raise Unread(item.text)
        for whole in wholes:
            whole.sense = replace(whole.sense, field=rest[0])
        self.items.remove(item)

    def _head(self) -> Mention | None:
        items = self.items
        nouns = [
            item
            for item in items
            if is_noun(items, item)
            and item.sense.role not in ("verb", "most", "least")
            and not item.by
            and not item.negation
            if not (item.bounds and item is not items[0]) and not (item.bounds and item.kind == "field")
        ]
        said = [item for item in items if item.asked] or [item for item in items if item.total in ("count", "share")]
        if said:
            return said[0]
        free = [item for item in nouns if not phrase_of(items, item)[0].lead & {"at", "with"}]
        # A rule's name says less of what is wanted than "sites" does.
        things = [item for item in free if item.plural and item.kind == "topic" and self._is_entity(item)]
        if things and free[0].kind == "topic" and self.pack.topics[free[0].sense.topic].rule and not free[0].plural:
            return things[0]
        if not free and "who" in self.request.flags:
            return None
        nouns = [item for item in nouns if not self._only_places(item)]
        for first in (free or nouns)[:1]:
            compound = [item for item in phrase_of(items, first) if item in nouns and item.kind != "record"]
            # In "the job cost most", the number is what is ranked and not what is asked for.
            return (
                compound[-1]
                if compound
                and not (self.request.direction and first.kind == "topic" and not any(o.rank for o in compound[1:]))
                else first
            )
        return None

    def _only_places(self, item: Mention) -> bool:
        """In "how many failed in Hull", the place is not what is counted."""
        placed = bool(phrase_of(self.items, item)[0].lead & {"at", "with"})
        return placed and item.kind == "filter" and self.pack.inferred and not item.plural

    def _measure(self, head: Mention | None) -> Mention | None:
        items, flags = self.items, self.request.flags
        counted = [item for item in items if item.total in ("count", "share")]
        numbers = [
            item
            for item in items
            if (field := declared(item, self.pack)) and not item.bounds and (field.type == "number" or item.rank)
            if field.type in ("number", "date", "time") and not is_scale(item, self.request, self.pack)
        ]
        if len(counted) > 1:
            raise Unread(counted[1].text)
        if counted:
            return counted[0]
        if numbers:
            return max(numbers, key=lambda item: (bool(item.total), bool(item.rank), bool(item.by)))
        records = [
            item
            for item in items
            if (item.kind == "topic" or is_noun(items, item)) and item.kind not in ("field", "bucket", "record")
            if not item.negation and not item.bounds
        ]
        records = [item for item in records if not self._only_places(item)]
        others = [item for item in records if item is not head and not (item.by and self._is_entity(item))]
        others.sort(key=lambda item: (not (item.rank or item.by), self._is_entity(item)))
        grouped = head is None or head.kind in ("field", "bucket") or self._is_entity(head)
        grouped = grouped or (head is not None and any(o.rank and self._lists_under(o, head) for o in others))
        wanted = (
            self.request.direction or flags & {"count", "much", "each"} or any(f.startswith("overall") for f in flags)
        )
        listed_with = others and (
            others[0].by or (self.pack.topics[others[0].sense.topic].mass and "and" in others[0].lead)
        )
        if others and grouped and (wanted or listed_with):
            return self._amount(others[0])
        if head is None and others and "total" in flags:
            return self._amount(others[0])
        if (
            head
            and head in records
            and not (head.asked and not self.request.direction and "much" in flags)
            and (wanted or "total" in flags or self.pack.topics[head.sense.topic].mass)
        ):
            return self._amount(head)
        return None

    def _size(self, item: Mention) -> Field | None:
        """The only number that "the largest tank" can be about."""
        if not (self.pack.inferred and item.rank and "sized" in self.request.flags):
            return None
        numbers = [field for field in self.pack.topics[item.sense.topic].fields.values() if field.type == "number"]
        sizes = [field for field in numbers if field.title.lower().split()[-1] in ENGLISH["sizes"].split()]
        return sizes[0] if len(sizes) == 1 else None

    def _amount(self, item: Mention) -> Mention:
        """Whether records are counted or measured, where the question names no number."""
        topic, flags = self.pack.topics[item.sense.topic], self.request.flags
        if not (amount := self._size(item) or topic.fields.get(topic.amount)):
            return item
        if topic.mass and "count" in flags:
            item.total, self.request.cost = "count", self.request.cost + 0.2
            return item
        # A verb that names the amount measures it, as in "spent most".
        named = item.sense.role == "verb" and stems(item.text)[0] in stems(amount.title) and "count" not in flags
        sized = (
            self.request.direction
            and not flags & {"numerous", "count"}
            and not (item.plural and (item.by or not item.rank))
        )
        # Nobody said that an inferred amount is what makes a record "top" or "highest".
        sized = sized and not (
            self.pack.inferred and (topic.entity or item.sense.role == "verb") and "sized" not in flags
        )
        averaged = any(flag.startswith("overall") for flag in flags) and not any(other.by for other in self.items)
        charges = item.text.lower().rpartition(" ")[2] in ENGLISH["charges"].split()
        summed = item.sense.role == "mass" or item.kind == "set" or charges
        named = named or (summed and "total" in flags and "count" not in flags)
        if not (topic.mass or "much" in flags or named or sized or averaged):
            return item
        if averaged and not topic.mass:
            item.total = next(flag for flag in flags if flag.startswith("overall")).split()[1]
            flags.discard(f"overall {item.total}")
        sense = Sense("field", topic.name, amount.name, role="implied")
        total = item.total or ("sum" if "total" in flags and (item.kind == "set" or charges) else "")
        implied = Mention(sense, item.text, item.start, total=total, rank=item.rank)
        item.total = ""
        self.items.insert(self.items.index(item) + 1, implied)
        return implied
