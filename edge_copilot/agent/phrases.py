"""From spans to phrases: "more than 5 hours" is one bound, and "type B200" one filter."""

from dataclasses import replace
from itertools import takewhile

from edge_copilot.agent.kindred import listed
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.mentions import NOUNS, Mention, Step, Unread, year_as_date
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.tokens import ENGLISH, keys
from edge_copilot.query import plan as p

_NOUN_PHRASE = ("topic", "entity", "period", "filler")
_RECORDING = keys(ENGLISH["recording"])


def _excepts(linked: Linked, path: list[Span], span: Span) -> bool:
    """Whether this is the "but" of "all but the old ones", or of "every site but Hull"."""
    if linked.said(span).lower() != "but":
        return False
    place, universals = path.index(span), ENGLISH["universals"].split()
    after = next((s.sense for s in path[place + 1 :] if s.sense.kind != "filler" and s.sense.role != "at"), None)
    named = takewhile(lambda s: s.sense.kind in _NOUN_PHRASE or s.sense.role in ("at", "of"), reversed(path[:place]))
    start = min((each.start for each in named), default=span.start)
    universal = any(token.word in universals for token in linked.tokens[max(start - 1, 0) : span.start])
    return universal and after is not None and after.kind in ("filter", "entity", "period", "record")


class Phrases(Step):
    def read(self, linked: Linked, path: list[Span]) -> None:
        self._collect(linked, path)
        self._plural_values()
        self._alternatives()
        self._exclusives()
        self._bounds()
        self._appositions()
        self._limits()

    def _collect(self, linked: Linked, path: list[Span]) -> None:
        request, lead, tight = self.request, set[str](), False
        for place, span in enumerate(path):
            sense = span.sense
            if sense.kind in ("unknown", "absent", "unrecorded", "document"):
                raise Unread(linked.said(span))
            if linked.tokens[span.start].word in ENGLISH["past"].split():
                request.flags.add("past")
            if sense.kind == "filler" and linked.tokens[span.start].word in ENGLISH["finishing"].split():
                request.flags.add("finished")
            if linked.tokens[span.end - 1].key in _RECORDING:
                request.flags.add("recorded")
            following = path[place + 1 : place + 2]
            # In "which company …", a word that narrows nothing is the very thing asked for.
            asked = sense.kind == "filler" and sense.field and tight and self.items[-1].kind in ("which", "count")
            if asked and not any(each.sense.kind == "topic" or each.sense.role == "noun" for each in following):
                raise Unread(linked.said(span))
            if sense.kind == "how" and [token.word for token in linked.tokens[span.end : span.end + 1]] == ["many"]:
                raise Unread(linked.said(span))
            if sense.kind == "filler" and self._is_had(linked, span, path, lead):
                raise Unread(linked.said(span))
            # After an article, "the pump" is a thing, and not the state of pumping.
            after_article = span.start and linked.tokens[span.start - 1].word in ENGLISH["articles"].split()
            describes = any(each.sense.kind in NOUNS or each.sense.role == "noun" for each in following)
            if sense.kind == "filter" and sense.inflected and not (sense.field or sense.role):
                request.cost += 2 * bool(after_article and not describes)
            # Nor has a state an object, as "runs" has in "the team that runs Hull".
            if sense.kind == "filter" and not (sense.field or sense.role) and linked.said(span).endswith("s"):
                request.cost += 2 * bool(span.start and any(each.sense.kind == "entity" for each in following))
            if _excepts(linked, path, span):
                sense = Sense("not", role="except")
            if sense.kind in ("join", "filler"):
                if sense.role == "verb" and not self.items and not lead - {"pause"}:
                    request.flags.add("yes_no")
                word = linked.tokens[span.start].word
                # "Which of the jobs was the dearest" asks for one.
                if word in ENGLISH["is_one"].split() and self.items[:1] and self.items[0].text.lower().endswith(" of"):
                    request.flags.add("one")
                inverted = word in ENGLISH["inverting"].split() and not self.items[1:]
                marks = {sense.role, "did" * inverted, "is" * (word in ENGLISH["is_now"].split())}
                marks |= {word} if word == "to" and self._at(len(self.items) - 1).kind == "quantity" else set()
                lead, tight = lead | marks - {""}, False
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

    def _is_had(self, linked: Linked, span: Span, path: list[Span], lead: set[str]) -> bool:
        """Whether a vague noun is all that is said of the things before it."""
        vague = span.end == span.start + 1 and linked.tokens[span.start].key in keys(ENGLISH["vague_nouns"])
        had = "with" in lead or any(t.word in ENGLISH["having"].split() for t in linked.tokens[: span.start][-2:])
        later = [each.sense for each in path if each.start >= span.end and each.sense.kind not in ("filler", "join")]
        entities = (
            self.items[-1:] and self.items[-1].kind == "topic" and self.pack.topics[self.items[-1].sense.topic].entity
        )
        return bool(vague and had and entities and all(sense.kind in ("period", "visual") for sense in later))

    def _plural_values(self) -> None:
        """A value in the plural names its records, and so does one that is measured: "failures", "the mean fine"."""
        for index, item in self._each("filter") if self.pack.inferred else ():
            following = self._at(index + 1)
            topic = self.pack.topics[item.sense.topic]
            measured = self._at(index - 1).kind in ("total", "rank") and topic.amount and not topic.entity
            if (item.plural or (measured and item.tight)) and not (following.tight and following.kind in NOUNS):
                self.request.cost += 0.1 * (item.sense.role != "noun")
                item.sense = replace(item.sense, role="noun")

    def _alternatives(self) -> None:
        """In "poor or fair", both are more likely values of one field."""
        for index, item in self._each("filter") if self.pack.inferred else ():
            other = self._at(index - 1).sense
            if "or" in item.lead and other.kind == "filter":
                self.request.cost += 0.5 * ((other.topic, other.field) != (item.sense.topic, item.sense.field))

    def _exclusives(self) -> None:
        for index, item in self._each("only"):
            before, later = self._at(index - 1), self.items[index + 1 : index + 4]
            narrowing = [other for other in later if other.kind in ("filter", "entity", "period")][:1]
            kinds = self._field(self._at(index + 1))
            if item.sense.role == "all" and kinds and kinds.type == "category" and "pause" in item.lead:
                # ", all job types" narrows nothing, and groups nothing.
                self.items.pop(index + 1)
            if item.text.lower() == ENGLISH["always"] and self._at(index + 1).kind == "field" and index:
                narrowing = [self._at(index + 1)]
            elif item.sense.role == "all":
                # "All jobs were late" and "have always passed", but not "all late jobs".
                lead = item.lead if item.text.lower() == ENGLISH["always"] else set()
                narrowing = [
                    other for other in narrowing if "verb" in other.lead | lead and "that" not in other.lead and index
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
        """A phrase such as "more than 5 hours" becomes one mention, of the kind `bound`."""
        for index, item in self._each("quantity"):
            before, after, second = self._at(index - 1), self._at(index + 1), None
            ops: list[str] = []
            if before.kind == "between" and after.kind == "quantity":
                ops, second = [">=", "<="], after
            elif after.kind == "quantity" and "to" in after.lead and item.sense.number < after.sense.number:
                # "2 to 8 degrees"
                ops, second = [">=", "<="], after
            elif before.kind == "compare":
                ops = [before.sense.role]
            elif before.kind == "versus" and self._at(index - 2).sense.role in ("more", "less"):
                self._drop(before)
                before = self._at(index - 2)
                ops, before.sense = [">" if before.sense.role == "more" else "<"], replace(before.sense, role="")
            elif after.sense.role in ("more", "less") and after.kind == "field" and "or" in after.lead:
                # "100 m or taller" names the number too.
                ops = [">=" if after.sense.role == "more" else "<="]
                after.sense, after.lead, after.tight = replace(after.sense, role=""), set(), True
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
            # Of "working stalls" or "paid in fines", the first word says which tally is meant.
            tallies = mine.additive and declared.additive and sense.topic == item.sense.topic and self.pack.inferred
            # Two in a row are more likely the halves of one heading.
            self.request.cost += 0.2 * (tallies and mine != declared and item.tight and not later)
            if tallies and mine != declared and not (later or other.plural or joined - {"at"}) and item.plural:
                self.request.cost += 0.4
                return True
            # The second word of "lobby score" says only what sort of number the first is.
            aspect = self.pack.inferred and keys(item.text) in [(key,) for key in listed("nouns", "aspects")]
            if aspect and item.tight and not later and mine.type == "number" and mine != declared:
                self.request.cost += 0.4
                return True
            return (
                sense.topic == item.sense.topic
                and declared.name in (mine.name, mine.part_of)
                and not joined - {"of", "at"}
            )
        if other.kind == "filter":
            # In "an active permit", the second word is from the heading "permit status".
            mine = self.pack.topics[sense.topic].fields.get(sense.field)
            headed = mine and self.pack.inferred and not item.plural and keys(mine.title)[:-1] == keys(item.text)
            return bool(sense.field == declared.name or headed) and sense.topic == item.sense.topic
        entity = other.kind == "entity" and declared.link == sense.topic and "of" not in joined
        person = other.kind in ("me", "my") and declared.link == self.pack.people
        if other.kind == "period":
            declared = year_as_date(declared, self.pack.topics[item.sense.topic]) or declared
        if (
            entity or person or (other.kind == "period" and later and declared.type in ("date", "time"))
        ) and not other.via:
            other.via, other.via_topic = declared.name, item.sense.topic
            return True
        return False

    def _limits(self) -> None:
        """A bare number is how many to list, where something is ranked, and else a count to match."""
        ranked = bool(self.request.direction) or any(
            item.kind in ("rank", "newest") or item.sense.role in ("most", "least") for item in self.items
        )
        for index, item in self._each("quantity"):
            number, before, after = item.sense.number, self._at(index - 1), self._at(index + 1)
            if ranked and self._may_limit(index) and isinstance(number, int) and number > 0 and not self.request.limit:
                self.request.limit = number
                self.request.cost += 0.3 * (number > 20 and before.kind not in ("rank", "newest"))
                self._drop(item)
                continue
            self.request.cost += 0.4
            if self._is_labelled(index) and self._is_number(before) and after.kind != "unit":
                exactly = p.Compare(before.sense.field, "=", number)
                before.sense = replace(before.sense, kind="filter", condition=exactly, opposite=None)
                self.items.remove(item)
            elif self._may_bound(index):
                item.sense, item.bounds = Sense("bound"), [p.Bound("=", number)]
            else:
                raise Unread(item.text)

    def _is_labelled(self, index: int) -> bool:
        """In "grade 1 leaks" and "segment 3", the number is a value of the field before it."""
        before = self._at(index - 1)
        named = before.kind == "field" and not (before.plural or before.sense.role)
        return self.pack.inferred and named and self.items[index].tight

    def _may_limit(self, index: int) -> bool:
        item, before, after = (self._at(index + step) for step in (0, -1, 1))
        ranking = before.kind in ("rank", "newest")
        # A number before a name is part of an address, or of the name.
        named = "at" in item.lead or (isinstance(after.sense.condition, p.Matches) and not ranking)
        # "The most 1 ratings" are ratings of 1.
        tallied = before.kind == "rank" and before.text.lower().split()[-1] in ENGLISH["numerous"].split()
        if (named and after.text[:1].isupper()) or tallied or self._is_labelled(index):
            return False
        return self._noun_from(index + 1) is not None or ranking or after.kind == "rank"

    def _may_bound(self, index: int) -> bool:
        item, before, after = (self._at(index + step) for step in (0, -1, 1))
        noun = self._noun_from(index + 1)
        # In "a 2024 rating", the year is no amount.
        dated = len(item.text) == 4 and 1900 < item.sense.number < 2100
        if "at" in item.lead or (noun and self._is_number(noun) and not noun.plural and dated):
            return False
        graded = "a" in item.lead and "at" in after.lead and self._is_number(after)
        return bool(noun or item.plural or self._is_number(before) or graded)
