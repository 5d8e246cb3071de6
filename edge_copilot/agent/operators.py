"""Folding each operator (by, how many, most, not) into the word that it governs."""

from dataclasses import replace

from edge_copilot.agent.conditions import present
from edge_copilot.agent.mentions import (
    IMPLIED,
    NOUNS,
    Mention,
    Step,
    Unread,
    is_happening,
    is_periodic,
    only_begins_heading,
    only_visits,
)
from edge_copilot.agent.senses import Sense
from edge_copilot.agent.tokens import ENGLISH, keys
from edge_copilot.packs import Topic
from edge_copilot.query import plan as p

_FLAGS = ("who", "when", "place", "why", "how", "much", "share", "split", "versus", "trend", "now", "ever", "later")


class Operators(Step):
    def fold(self) -> None:
        self._groupings()
        self._operators()
        self._negations()

    def _groupings(self) -> None:
        for _, item in self._each("ungroup"):
            # "For every area, as one number" is one total.
            for other in [item, *(other for _, other in self._each("each") if "every" in other.text.lower())]:
                self._drop(other)
        for _, item in self._each("every"):
            item.sense, item.by = replace(item.sense, kind="bucket"), "every"
        for index, item in self._each("by", "each"):
            noun, following = self._noun_from(index + 1), self._at(index + 1)
            declared = self._field(following)
            if following.kind == "field" and not self._is_number(following) and declared and not declared.long:
                noun = following
            if item.kind == "by" and declared and declared.type != "number" and "a" in following.lead:
                # "By a contractor" says that there was one.
                following.sense = replace(following.sense, kind="filter", condition=p.Not(p.Missing(declared.name)))
            elif (
                noun
                and item.kind == "each"
                and not index
                and " " not in item.text
                and item.text.lower() != "per"
                and self._at(self.items.index(noun) + 1).lead & {"that", "with"}
            ):
                # "Every site that …" is a list.
                noun.asked = True
            elif noun and not (item.kind == "by" and noun.kind == "filter" and self._narrows(noun, item)):
                noun.by = item.kind
                # "Area by equipment", after what is counted, names two groups.
                before = self._at(index - 1)
                if (
                    before.kind in NOUNS
                    and "pause" in before.lead
                    and item.tight
                    and not before.plural
                    and not self._is_number(before)
                ):
                    before.by = before.by or (
                        item.kind if before.kind != "topic" or self.pack.topics[before.sense.topic].entity else ""
                    )
                while (more := self._at(self.items.index(noun) + 1)).lead & {"and", "pause"} and more.kind in NOUNS:
                    if self._is_number(more) or more.plural:
                        break
                    noun, more.by = more, item.kind
            elif item.kind == "each":
                self.request.flags.add("each")
            elif following.kind not in (
                "filter",
                "entity",
                "me",
                "my",
                "who",
                "which",
                "count",
                "total",
                "rank",
                "times",
                "each",
            ):
                raise Unread(item.text)
            elif following.kind in ("count", "total"):
                self.request.flags.add("sort")
                # "Sites by number of faults" asks for the sites.
                ranked = self._noun_before(index)
                named = ranked and ranked.plural and (field := self._field(ranked)) and field.type == "text"
                if ranked and (named or (ranked.kind == "topic" and self.pack.topics[ranked.sense.topic].entity)):
                    ranked.asked = not any(other.asked for other in self.items)
            self._drop(item)

    def _narrows(self, noun: Mention, by: Mention) -> bool:
        """People are groups in "checks by inspectors", and a filter in "checks were done by trainees"."""
        passive = "verb" in by.lead or self._at(self.items.index(by) - 1).sense.role == "verb"
        return noun.sense.topic != self.pack.people or passive

    def _operators(self) -> None:
        request = self.request
        # "What repair cost …" asks for the cost, and "what repair cost most" for the repair.
        ranked = any(item.kind == "rank" or item.bounds or item.kind == "bound" for item in self.items)
        for index, item in self._each("which", "list"):
            noun = self._noun_from(index + 1, numbers=item.text.lower() == "what" and not ranked)
            following = self._at(index + 1)
            # "The areas with …, which are they?"
            if not noun and "pause" in item.lead and not following.kind:
                noun = self._noun_from(0)
            # "What did they cost?" asks how much.
            elif (
                not noun
                and item.text.lower() == "what"
                and "did" in following.lead
                and any(map(self._is_number, self.items))
            ):
                request.flags.add("much")
            if noun and not self._is_number(noun) and not any(other.asked for other in self.items):
                noun.asked = not noun.by
            request.flags.add(item.kind)
            self._drop(item)
        for index, item in self._each("rate"):
            self._rate(index, item)
        for _, item in self._each("distinct"):
            request.flags.add("distinct")
            self._drop(item)
        for index, item in self._each("count", "times"):
            self._count(index, item)
        for index, item in self._each("total"):
            self._total(index, item)
        for index, item in self._each("rank", "newest"):
            self._rank(index, item)
        for _, item in self._each("field"):
            # With nothing to compare it to, "dearer" picks the dearest.
            if item.sense.role in ("more", "less"):
                item.sense = replace(item.sense, role="most" if item.sense.role == "more" else "least")
            if item.sense.role in ("most", "least"):
                item.rank = item.sense.role
                request.direction = request.direction or item.rank
        for _, item in self._each(*_FLAGS):
            if item.kind == "place" and self.items.index(item):
                raise Unread(item.text)
            request.flags.add(item.kind)
            before, after = (self._at(self.items.index(item) + step) for step in (-1, 1))
            if item.kind == "versus" or (item.kind == "split" and before.kind == after.kind):
                after.lead.add("or")
            if item.kind == "share":
                self._share(self.items.index(item))
            self._drop(item)
        for _, item in self._each("compare", "onward", "between", "reverse"):
            raise Unread(item.text)

    def _rate(self, index: int, item: Mention) -> None:
        """The "failure rate" is the share of the records that failed."""
        after = self._at(index + 1)
        part = after if after.kind == "filter" and "of" in after.lead else self._at(index - 1)
        if part.kind != "filter" or not (item.tight or part is after) or self.pack.topics[part.sense.topic].entity:
            raise Unread(item.text)
        self._share_of_its_topic(part)
        self._drop(item)

    def _share(self, index: int) -> None:
        noun, part = self._noun_from(index + 1), self._at(index + 1)
        if part.kind == "filter" and "of" not in self.items[index].text and (not noun or noun.by or noun is part):
            self._share_of_its_topic(part)
        elif noun:
            noun.total = "share"

    def _share_of_its_topic(self, part: Mention) -> None:
        whole = Mention(Sense("topic", part.sense.topic), part.text, part.start - 1, total="share", plural=True)
        part.lead, part.tight, part.sense = {"verb"}, False, replace(part.sense, role="")
        self.items.insert(self.items.index(part), whole)
        self.request.flags.add("share")

    def _count(self, index: int, item: Mention) -> None:
        after, before = self._at(index + 1), self._at(index - 1)
        noun = self._noun_from(index + 1) if after.kind != "times" and item.kind == "count" else None
        if noun and noun.by and (noun.kind == "field" or not item.text.lower().endswith(("of", "many"))):
            noun = None
        if not noun and item.kind == "count" and item.tight and before.kind in ("topic", "filter") and not before.by:
            noun = before
        if noun and noun.kind == "field" and noun.text.lower().split()[-1] in ENGLISH["charges"].split():
            charged = p.Compare(noun.sense.field, ">", 0)
            noun.sense, noun.total = replace(noun.sense, kind="filter", role="noun", condition=charged), "count"
        elif noun and self._counts_rows(noun):
            noun.sense = replace(noun.sense, kind="filter", role="noun", condition=present(noun.sense, self.pack))
            noun.total = "count"
        elif noun and (noun.kind == "unit" or self._is_number(noun)):
            if "distinct" in self.request.flags:
                raise Unread(noun.text)
            self.request.cost += 0.5 * self._is_measured(noun)
            self.request.flags |= {"much", "many"}
        elif noun and (self._names_only_sorts(noun) or only_begins_heading(noun, self.pack)):
            raise Unread(noun.text)
        elif noun:
            noun.total = "count"
        elif item.kind == "times" and (kind := self._kind_of_records(index)):
            # "The most common fault" is a kind of fault.
            self.items.insert(self.items.index(kind[0]), kind[1])
            self.request.flags |= {"count", item.kind}
        elif item.kind == "count" and any(is_periodic(self.pack, other.sense.topic) for other in self.items):
            # Nobody counts the cells of a column for each year.
            things = Sense("topic", self.pack.assets.topic)
            self.items.insert(index + 1, Mention(things, item.text, item.start, plural=True, total="count"))
        else:
            self.request.flags |= {"count", item.kind}
        if noun and noun.total == "count" and before.kind == "total" and before.sense.role != "sum":
            self.request.flags.add(f"overall {before.sense.role}")
            self._drop(before)
        self._drop(item)

    def _is_measured(self, noun: Mention) -> bool:
        """Whether it names what a number measures, as "delays" does, and not its unit, as "days" does."""
        declared = self._field(noun)
        unit = declared.unit if declared else ""
        return bool(unit) and noun.text.lower().split()[-1] not in (unit, unit[:-1])

    def _counts_rows(self, noun: Mention) -> bool:
        """Whether a field's word names the records that have it: "how many defects", "how many delays"."""
        declared = self._field(noun)
        if not (declared and self.pack.inferred) or "distinct" in self.request.flags or noun.bounds:
            return False
        if declared.type == "number":
            # So does the plural of a heading in the singular: "how many scores".
            bounded = any(item.kind == "bound" for item in self.items)
            made_plural = (
                not (declared.title.endswith("s") or declared.unit or bounded)
                and keys(declared.title)[-1:] == keys(noun.text)[-1:]
            )
            return (self._is_measured(noun) or made_plural) and noun.plural and not declared.additive
        return is_happening(noun.text) or keys(noun.text)[-1] in keys(ENGLISH["conditions"])

    def _names_only_sorts(self, noun: Mention) -> bool:
        """The number of permits is not the number of values of "permit type"."""
        declared, sorts = self._field(noun), set(keys(ENGLISH["sort_words"]))
        if not (declared and self.pack.inferred) or "distinct" in self.request.flags:
            return False
        return keys(declared.title)[-1] in sorts and sorts.isdisjoint(keys(noun.text))

    def _kind_of_records(self, index: int) -> tuple[Mention, Mention] | None:
        """The only noun of a ranking by how common, and the field that says what kind each of its records is."""
        nouns = [item for item in self.items if item.kind in NOUNS]
        nouns = nouns or [item for item in self.items[index + 1 : index + 2] if item.kind == "filter"]
        if len(nouns) != 1 or nouns[0].kind not in ("topic", "filter") or self._at(index - 1).kind != "rank":
            return None
        noun, topic = nouns[0], self.pack.topics[nouns[0].sense.topic]
        # A "defect" may be the very column that says which it was.
        held = [topic.fields.get(name) for name in p.fields_in((noun.sense.condition,))] if noun.sense.condition else []
        own = [f.name for f in held if f and f.type == "category" and self.pack.inferred and not noun.sense.field]
        if topic.entity or not (kind := own[0] if own else self._sort_field(topic)):
            return None
        noun.asked, noun.lead, noun.tight = False, {"of"}, False
        noun.sense = replace(noun.sense, role="noun") if noun.kind == "filter" else noun.sense
        return noun, Mention(Sense("field", topic.name, kind), noun.text, noun.start - 1, asked=True)

    def _sort_field(self, topic: Topic) -> str:
        if topic.text and topic.fields[topic.text].type == "category":
            return topic.text
        sorts = [f for f in topic.fields.values() if f.type == "category" and self.pack.inferred]
        titled = (f.name for word in ENGLISH["sorts"].split() for f in sorts if f.title.lower().endswith(word))
        return next(titled, "")

    def _total(self, index: int, item: Mention) -> None:
        numbers = [other for other in self.items if self._is_number(other) and not other.total and not other.negation]
        later = [other for other in numbers if other.start > item.start]
        # The second word of "average maximum speed" ranks nothing.
        if self.pack.inferred and (after := self._at(index + 1)).kind == "rank" and after.tight:
            raise Unread(after.text)
        bound = next(
            (other for other in [*self.items[index:], *self.items[index - 1 : index]] if other.kind == "bound"), None
        )
        # It belongs to the next number in its own phrase, else to the last one before.
        near = later and not any(
            o.lead & {"that", "with"} or o.bounds for o in self.items[index + 1 : self.items.index(later[0]) + 1]
        )
        target = (
            later[0]
            if near or (later and later == numbers)
            else numbers[len(numbers) - len(later) - 1]
            if numbers
            else bound
        )
        if target is not None:
            target.total = item.sense.role
        elif item.sense.role == "sum":
            self.request.flags.add("total")
        elif any(other.total in ("mean", "median") for other in self.items):
            raise Unread(item.text)
        else:
            self.request.flags.add(f"overall {item.sense.role}")
        self._drop(item)

    def _rank(self, index: int, item: Mention) -> None:
        request, role = self.request, {"more": "most", "fewer": "least"}.get(item.sense.role, item.sense.role)
        target = self._noun_from(index + 1)
        if item.kind == "newest":
            dated = [other for other in self.items if other.sense.topic and self.pack.topics[other.sense.topic].dated]
            request.cost += 0.4 * (target is None)
            # "When were we last at Hull?" is about the visits.
            if not dated and self.items[0].kind == "when" and (visits := only_visits(self.pack)):
                dated = [Mention(Sense("topic", visits), item.text, item.start, tight=True)]
                self.items[index + 1 : index + 1] = dated
                request.cost += IMPLIED
            target = target or self._noun_before(index)
            # "The last person to inspect it" is about the last inspection.
            if (
                target
                and target.sense.topic == self.pack.assets.topic
                and target.start > item.start
                and role == "least"
            ):
                raise Unread(item.text)
            if target not in dated:
                target = min(dated, key=lambda other: abs(other.start - item.start), default=None)
            if not target:
                raise Unread(item.text)
            # "Which were broken at their last look" is not those that were ever broken, newest first.
            if target.plural and target.start < item.start and "at" in item.lead:
                request.flags.add("latest of each")
            target.newest = role
        else:
            if request.direction not in ("", role) and "ranked" in request.flags:
                raise Unread(item.text)
            request.direction = role
            request.flags |= {"ranked", "versus"} if role != item.sense.role else {"ranked"}
            # "Most faults" counts them, where "the biggest faults" are measured.
            numerous = item.text.lower().split()[-1] in ENGLISH["numerous"].split()
            target = self._tallied(index + 1, target) if numerous and self.pack.inferred else target
            if (
                not (target and (target.plural or target.kind != "filter"))
                and item.text.lower() in ENGLISH["heights"].split()
            ):
                request.flags.add("height")
            if target:
                target.rank = role
                if numerous:
                    request.flags.add("numerous")
                elif item.text.lower() in ENGLISH["sizing"].split():
                    request.flags.add("sized")
        self._drop(item)

    def _tallied(self, index: int, noun: Mention | None) -> Mention | None:
        """What there is most of. A value stands for its records, but not a word that was only found in their text."""
        item = noun or self._at(index)
        if item.kind != "filter" or self.pack.topics[item.sense.topic].entity:
            return noun
        named = any((other.kind, other.sense.topic) == ("topic", item.sense.topic) for other in self.items)
        if isinstance(item.sense.condition, p.Matches) and not (named or is_happening(item.text)):
            raise Unread(item.text)
        if noun is None and item.tight and not named:
            item.sense = replace(item.sense, role="noun")
            return item
        return noun

    def _negations(self) -> None:
        for index, item in self._each("not"):
            role = item.sense.role
            target = self._at(index - 1) if role == "after" else self._at(index + 1)
            # "Isn't it down?" asks what "is it down?" does.
            if role == "no" and not index and "yes_no" in self.request.flags and target.kind in ("entity", "record"):
                self.request.flags.discard("yes_no")
                self._drop(item)
                continue
            if role == "no" and target.kind == "record":
                raise Unread(item.text)
            # "Did not have in 2026 a fault" denies the fault.
            if target.kind == "period" and "verb" in target.lead and self._at(index + 2).kind in ("topic", "filter"):
                target = self._at(index + 2)
            # The "non" of "non-detect (ND)" denies the word that it is joined to, and no later one.
            stray = self.pack.inferred and item.text.lower() == "non" and not target.tight
            if target.kind in ("", "not", "bucket") or target.negation or stray:
                raise Unread(item.text)
            target.negation = "no" if role == "no" or (role == "after" and target.kind == "topic") else "except"
            if item.text.lower() == "never":
                self.request.flags.add("never")
            if item.text.lower() == "non":
                target.lead = target.lead | {"non"}
            self._drop(item)
            # "Cost excluding lift jobs" is no compound that ends in "jobs".
            target.tight = target.tight and (role != "except" or item.text.lower() == "non")
