"""One way to read a question's spans, with each operator folded into the word that it governs."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from edge_copilot.agent.linker import Linked
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.tokens import ENGLISH
from edge_copilot.packs import Field, Pack
from edge_copilot.query import plan as p

NOUNS = ("topic", "field", "unit", "bucket", "set", "record")
MODIFIERS = ("filter", "entity", "period", "outcome", "my", "every", "total", "rank", "newest", "bound", "distinct")
_FLAGS = ("who", "when", "place", "why", "how", "much", "share", "split", "versus", "trend", "now", "ever", "later")


class Unread(Exception):
    """This way to read the question leaves `words` with no part in a plan."""

    def __init__(self, words: str = "") -> None:
        self.words = words


@dataclass(eq=False)
class Mention:
    sense: Sense
    text: str
    start: int
    # The roles of the joining words before it. It is `tight` where nothing at all stands before it.
    lead: set[str] = field(default_factory=set)
    tight: bool = False
    plural: bool = False
    negation: str = ""
    asked: bool = False
    # Whether nothing else is allowed: "inspected only by drone".
    only: bool = False
    by: str = ""
    total: str = ""
    rank: str = ""
    newest: str = ""
    bounds: list[p.Bound] = field(default_factory=list)
    # The field of `via_topic` that a name or a period was said of.
    via: str = ""
    via_topic: str = ""

    @property
    def kind(self) -> str:
        return self.sense.kind

    @property
    def coordinated(self) -> bool:
        return bool(self.lead & {"and", "or", "but"})


@dataclass
class Request:
    mentions: list[Mention]
    flags: set[str] = field(default_factory=set)
    # The topics that some dropped word was dropped for.
    about: set[str] = field(default_factory=set)
    visual: str = ""
    # "most" or "least", for the ranking and for the order in time.
    direction: str = ""
    by_date: str = ""
    limit: int | None = None
    unit: str = ""
    cost: float = 0


def fold(linked: Linked, path: list[Span], pack: Pack) -> Request:
    return _Folder(linked, path, pack).request


class _Folder:
    def __init__(self, linked: Linked, path: list[Span], pack: Pack) -> None:
        self.pack, self.request = pack, Request([])
        self.items = self.request.mentions
        self._collect(linked, path)
        for step in (
            self._exclusives,
            self._bounds,
            self._appositions,
            self._limits,
            self._groupings,
            self._operators,
            self._negations,
        ):
            step()

    def _collect(self, linked: Linked, path: list[Span]) -> None:
        request, lead, tight = self.request, set[str](), False
        for span in path:
            sense = span.sense
            if sense.kind in ("unknown", "absent", "unrecorded", "document"):
                raise Unread(linked.said(span))
            if linked.tokens[span.start].word in ENGLISH["past"].split():
                request.flags.add("past")
            following = path[path.index(span) + 1 :][:1]
            # In "which company …", a word that narrows nothing is the very thing asked for.
            asked = sense.kind == "filler" and sense.field and tight and self.items[-1].kind in ("which", "count")
            if asked and not any(each.sense.kind == "topic" or each.sense.role == "noun" for each in following):
                raise Unread(linked.said(span))
            if sense.kind in ("join", "filler"):
                if sense.role == "verb" and not self.items and not lead - {"pause"}:
                    request.flags.add("yes_no")
                lead, tight = (
                    lead
                    | {
                        sense.role,
                        "did"
                        * (linked.tokens[span.start].word in ("did", "does", "has", "have") and not self.items[1:]),
                    }
                    - {""},
                    False,
                )
            elif (
                sense.kind == "about"
                and not sense.field
                and self._at(len(self.items) - 1).kind == "not"
                and self.pack.topics[sense.topic].rule
            ):
                # In "a fault with no lab samples", what is denied is the rule's duty.
                self.items.append(
                    Mention(Sense("outcome", sense.topic, role="duty"), linked.said(span), span.start, lead)
                )
                lead = set()
            elif sense.kind == "about":
                request.about.add(sense.topic)
                if sense.role and not any((s.sense.kind, s.sense.field) == ("field", sense.role) for s in path):
                    raise Unread(linked.said(span))
            elif sense.kind == "visual":
                request.visual, tight = sense.role or request.visual, False
                request.flags.add("drawn")
                lead -= {"at", "a"}
            elif sense.kind in ("sort", "by_date"):
                request.flags.add(sense.kind)
                request.direction = sense.role if sense.kind == "sort" and sense.role else request.direction
                request.by_date = sense.role if sense.kind == "by_date" else request.by_date
            else:
                last = linked.tokens[span.end - 1]
                plural = (
                    last.word.endswith("s") and not last.word.endswith(("ss", "us")) and last.word != last.key + "'s"
                )
                nouns = self.pack.topics[sense.topic].plural if sense.kind == "topic" else ""
                plural = plural or last.word == nouns or (last.word == "s" and last.attached)
                self.items.append(Mention(sense, linked.said(span), span.start, lead, tight, plural))
                lead, tight = set(), True

    def _each(self, *kinds: str) -> Iterator[tuple[int, Mention]]:
        for item in [item for item in self.items if item.kind in kinds]:
            if item in self.items:
                yield self.items.index(item), item

    def _at(self, index: int) -> Mention:
        return self.items[index] if 0 <= index < len(self.items) else Mention(Sense(""), "", -1)

    def _drop(self, item: Mention) -> None:
        """What joined it to the words before now joins the next one."""
        following = self._at(self.items.index(item) + 1)
        following.lead, following.tight = following.lead | item.lead, item.tight and following.tight
        self.items.remove(item)

    def _field(self, item: Mention) -> Field | None:
        return self.pack.topics[item.sense.topic].fields[item.sense.field] if item.kind == "field" else None

    def _is_number(self, item: Mention) -> bool:
        declared = self._field(item)
        return item.kind == "unit" or (declared is not None and declared.type == "number")

    def _exclusives(self) -> None:
        for index, item in self._each("only"):
            before, later = self._at(index - 1), self.items[index + 1 : index + 4]
            narrowing = [other for other in later if other.kind in ("filter", "entity", "period")][:1]
            if item.sense.role == "all":
                # "All jobs were late", but not "all late jobs".
                narrowing = [
                    other for other in narrowing if "verb" in other.lead and "that" not in other.lead and index
                ]
            elif self._at(index + 1).kind == "quantity":
                item.sense = Sense("compare", role="=")
                continue
            elif not narrowing and item.tight and "pause" not in before.lead:
                narrowing = [
                    other
                    for other in self.items[max(index - 2, 0) : index]
                    if other.kind in ("filter", "entity", "period")
                ][-1:]
            for other in narrowing if index and "pause" not in item.lead else ():
                other.only = True
            self._drop(item)
            self._at(index).tight = False

    def _bounds(self) -> None:
        """As in "More than 5 hours" becomes one mention, of the kind `bound`."""
        for index, item in self._each("quantity"):
            before, after, second = self._at(index - 1), self._at(index + 1), None
            ops: list[str] = []
            if before.kind == "between" and after.kind == "quantity":
                ops, second = [">=", "<="], after
            elif before.kind == "compare":
                ops = [before.sense.role]
            elif before.kind == "versus" and self._at(index - 2).sense.role in ("more", "less"):
                self._drop(before)
                before = self._at(index - 2)
                ops, before.sense = [">" if before.sense.role == "more" else "<"], replace(before.sense, role="")
            elif after.kind == "onward" or (after.kind in NOUNS and self._at(index + 2).kind == "onward"):
                onward = after if after.kind == "onward" else self._at(index + 2)
                ops = [onward.sense.role]
                self.items.remove(onward)
            elif item.sense.unit:
                ops, self.request.cost = ["="], self.request.cost + 0.2
            if not ops:
                continue
            unit = item.sense.unit or (second.sense.unit if second else "")
            item.bounds = [
                p.Bound(op, said.sense.number) for op, said in zip(ops, (item, second or item), strict=False)
            ]
            if second:
                self.items.remove(second)
            if before.kind in ("between", "compare"):
                self._drop(before)
            after = self._at(self.items.index(item) + 1)
            if not unit and after.tight and after.kind in ("unit", "times"):
                unit = after.sense.unit or "×"
                self.items.remove(after)
            item.sense = Sense("bound", unit=unit)
        for index, item in self._each("quantity"):
            if self._at(index + 1).kind == "times":
                item.sense, item.bounds = Sense("bound", unit="×"), [p.Bound("=", item.sense.number)]
                self.items.pop(index + 1)

    def _appositions(self) -> None:
        """Two words for one thing: "type B200", "inspector Reed", "installed in 2012", "labor cost"."""
        for index, item in self._each("field", "topic", "unit", "filter"):
            for other in (self._at(index + 1), self._at(index - 1)):
                later = other.start > item.start
                joined = (other if later else item).lead
                if not joined & {"and", "or", "but", "pause"} and self._absorbs(other, item, later, joined):
                    other.lead, other.tight = (
                        (other.lead | item.lead, item.tight) if later else (other.lead, other.tight)
                    )
                    self.items.remove(item)
                    break

    def _absorbs(self, other: Mention, item: Mention, later: bool, joined: set[str]) -> bool:
        sense, declared = other.sense, self._field(item)
        if (
            item.kind == "topic"
            and other.kind == "entity"
            and not joined
            and sense.topic != item.sense.topic
            and other.sense.cost
            and not later
        ):
            # "The Northwest teams" are teams, though areas have that name too.
            self.request.cost += (
                0.2 * self.pack.topics[item.sense.topic].entity * (item.sense.topic != self.pack.assets.topic)
            )
        if item.kind == "topic":
            named = other.kind in ("entity", "record") and sense.topic == item.sense.topic
            return named and not joined and item.sense.role != "verb" and (later or not item.plural)
        if item.kind == "filter":
            # "Repair" says no more than "failure repair" does, and a repeated word says nothing.
            return (
                other.kind == "filter" and sense.condition == item.sense.condition and sense.topic == item.sense.topic
            )
        if item.kind == "unit":
            mine = self._field(other)
            return mine is not None and mine.unit == item.sense.unit and not later
        assert declared is not None
        if (
            item.sense.role in ("most", "least")
            and later
            and other.tight
            and self._is_number(other)
            and not other.sense.role
        ):
            # In "the coldest air temperature", the first word only ranks.
            other.sense = replace(other.sense, role=item.sense.role)
            return True
        if item.sense.role:
            return False
        if other.kind == "field":
            mine = self._field(other)
            assert mine is not None
            return (
                sense.topic == item.sense.topic
                and declared.name in (mine.name, mine.part_of)
                and not joined - {"of", "at"}
            )
        if other.kind == "filter":
            return sense.field == declared.name and sense.topic == item.sense.topic
        entity = other.kind == "entity" and declared.link == sense.topic and "of" not in joined
        person = other.kind in ("me", "my") and declared.link == self.pack.people
        if (
            entity or person or (other.kind == "period" and later and declared.type in ("date", "time"))
        ) and not other.via:
            other.via, other.via_topic = declared.name, item.sense.topic
            return True
        return False

    def _noun_from(self, index: int, *, numbers: bool = True) -> Mention | None:
        """The noun that the words from `index` lead up to: the last of a compound."""
        found = None
        for item in self.items[index:]:
            first = item is self.items[index]
            if (found and not item.tight) or (
                item.lead - {"a", "of"} if first else item.lead & {"verb", "that", "with", "at", "of"}
            ):
                break
            noun = item.kind in NOUNS or item.sense.role == "noun"
            if found and (item.sense.role in ("verb", "most", "least") or (self._is_number(item) and not numbers)):
                break
            if (
                found
                and found.kind == item.kind == "topic"
                and all(self.pack.topics[o.sense.topic].entity for o in (found, item))
            ):
                break
            if noun and not (found and item.kind == "filter" and found.kind != "filter"):
                found = item
                if item.plural:
                    break
            elif (found and found.kind != "filter" and item.kind != "filter") or item.kind not in (
                *MODIFIERS,
                "quantity",
                "not",
            ):
                break
        return found

    def _noun_before(self, index: int) -> Mention | None:
        nouns = [item for item in self.items[:index] if item.kind in NOUNS or item.sense.role == "noun"]
        return nouns[-1] if nouns else None

    def _limits(self) -> None:
        """A bare number is how many to list, where something is ranked, and else a count to match."""
        ranked = bool(self.request.direction) or any(
            item.kind in ("rank", "newest") or item.sense.role in ("most", "least") for item in self.items
        )
        for index, item in self._each("quantity"):
            number, before = item.sense.number, self._at(index - 1)
            noun = self._noun_from(index + 1)
            counts = noun is not None or before.kind in ("rank", "newest")
            if ranked and counts and isinstance(number, int) and number > 0 and self.request.limit is None:
                self.request.limit = number
                self.request.cost += 0.3 * (number > 20 and before.kind not in ("rank", "newest"))
                self._drop(item)
            elif (noun or self._is_number(before)) and "at" not in item.lead:
                item.sense, item.bounds = Sense("bound"), [p.Bound("=", number)]
                self.request.cost += 0.4
            else:
                raise Unread(item.text)

    def _groupings(self) -> None:
        for index, item in self._each("every"):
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
            elif noun and not (item.kind == "by" and noun.kind == "filter" and not noun.sense.field == "role"):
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
            self._drop(item)

    def _operators(self) -> None:
        request = self.request
        for index, item in self._each("which", "list"):
            noun = self._noun_from(index + 1, numbers=False)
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
        for index, item in self._each("distinct"):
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
            if item.kind == "versus":
                self._at(self.items.index(item) + 1).lead.add("or")
            if item.kind == "share" and (noun := self._noun_from(self.items.index(item) + 1)):
                noun.total = "share"
            self._drop(item)
        for _, item in self._each("compare", "onward", "between"):
            raise Unread(item.text)

    def _count(self, index: int, item: Mention) -> None:
        after, before = self._at(index + 1), self._at(index - 1)
        noun = self._noun_from(index + 1) if after.kind != "times" and item.kind == "count" else None
        if noun and noun.by and not item.text.lower().endswith(("of", "many")):
            noun = None
        if not noun and item.kind == "count" and item.tight and before.kind in ("topic", "filter") and not before.by:
            noun = before
        if noun and (noun.kind == "unit" or self._is_number(noun)):
            declared = self._field(noun)
            # "How many fines" counts them, and "how many days" adds them up.
            if declared and declared.unit and noun.text.lower().split()[-1] not in (declared.unit, declared.unit[:-1]):
                self.request.cost += 0.5
            self.request.flags.add("much")
        elif noun:
            noun.total = "count"
        else:
            self.request.flags |= {"count", item.kind}
        if noun and noun.total == "count" and before.kind == "total" and before.sense.role != "sum":
            self.request.flags.add(f"overall {before.sense.role}")
            self._drop(before)
        self._drop(item)

    def _total(self, index: int, item: Mention) -> None:
        numbers = [other for other in self.items if self._is_number(other) and not other.total and not other.negation]
        later = [other for other in numbers if other.start > item.start]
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
            target = target or self._noun_before(index)
            # "The last person to inspect it" is about the last inspection.
            if target not in dated:
                target = min(dated, key=lambda other: abs(other.start - item.start), default=None)
            if not target:
                raise Unread(item.text)
            target.newest = role
        else:
            if request.direction not in ("", role) and "ranked" in request.flags:
                raise Unread(item.text)
            request.direction = role
            request.flags |= {"ranked", "versus"} if role != item.sense.role else {"ranked"}
            if target:
                target.rank = role
                # "Most faults" counts them, where "the biggest faults" are measured.
                if item.text.lower().split()[-1] in ("most", "least", "fewest", "more", "fewer", "less"):
                    request.flags.add("numerous")
        self._drop(item)

    def _negations(self) -> None:
        for index, item in self._each("not"):
            role = item.sense.role
            target = self._at(index - 1) if role == "after" else self._at(index + 1)
            # "Did not have in 2026 a fault" denies the fault.
            if target.kind == "period" and "verb" in target.lead and self._at(index + 2).kind in ("topic", "filter"):
                target = self._at(index + 2)
            if target.kind in ("", "not") or target.negation:
                raise Unread(item.text)
            target.negation = "no" if role == "no" or (role == "after" and target.kind == "topic") else "except"
            if item.text.lower() == "never":
                self.request.flags.add("never")
            if item.text.lower() == "non":
                target.lead = target.lead | {"non"}
            self._drop(item)
