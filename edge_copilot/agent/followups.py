"""Completing "and in 2025?" or "as a map" from the question before."""

from collections.abc import Iterator
from dataclasses import dataclass

from edge_copilot.agent.linker import Linked
from edge_copilot.agent.pointers import NAMES, POINTERS, Earlier, Rewritten, after_opening, edited
from edge_copilot.agent.senses import ASKING, Span
from edge_copilot.agent.tokens import ENGLISH, phrases
from edge_copilot.packs import Pack
from edge_copilot.query import plan as p

_ASKING = (*ASKING, "list")
_QUIET = ("filler", "join", "only")


@dataclass
class _Part:
    """Neighbouring spans that fill one slot of a question, such as its period or its place."""

    slot: str
    spans: list[Span]
    negated: bool = False


class FollowUp:
    def __init__(self, linked: Linked, before: Earlier, pack: Pack) -> None:
        self.linked, self.before, self.pack = linked, before, pack
        start = after_opening(linked)
        words = [token.word for token in linked.tokens if token.kind != "mark"]
        self.continues = bool(start) or "same" in words or "instead" in words or words[-1:] == ["only"]
        self.path = [
            span
            for span in self._path(linked)
            if span.start >= start or (span.end > start and span.sense.kind != "which")
        ]
        # In "X instead of Y", Y is only what goes.
        going = [mark.start for mark in POINTERS.marks(linked.tokens) if mark.sense.kind == "replacing"]
        self.path = [span for span in self.path if not going or not going[0] or span.start < going[0]]
        self.replaces = bool(going) or any(token.word == "instead" for token in linked.tokens)
        if any(span.sense.kind in ("visual", "sort", "by", "each") for span in self.path):
            self.path = [span for span in self.path if span.sense.kind != "list"]
        self.parts = self._parts(self.path)
        self.slots = frozenset(part.slot for part in self.parts)
        self.earlier = self._parts(self._path(before.linked))
        # In "only the corrective jobs", the noun only repeats the subject.
        narrows = self.continues and not any(part.slot == "ask" for part in self.parts) and len(self.parts) > 1
        self.parts = [
            part
            for part in self.parts
            if not (narrows and part.slot == "records" and part.spans[-1].sense.topic in before.members)
        ]

    def _path(self, linked: Linked) -> list[Span]:
        """A word that is both a month and an abbreviation is the month, where the last plan had a period."""
        dated = self.before.plan and any(isinstance(leaf, p.During) for leaf in p.leaves(self.before.plan.where))
        alone = dated and not any(span.sense.period for span in linked.likeliest())
        periods = {(s.start, s.end): s for s in linked.spans if alone and s.sense.period and not s.sense.cost}
        return [periods.get((s.start, s.end), s) if s.sense.kind == "filter" else s for s in linked.likeliest()]

    def _slot(self, span: Span) -> str:
        sense = span.sense
        if sense.kind in NAMES:
            return "person" if sense.topic == self.pack.people else "place"
        if sense.kind == "filter" and sense.topic == self.pack.people:
            return "field"
        if sense.kind == "filter" and sense.condition:
            return f"filter {p.fields_in((sense.condition,))[0]}"
        if sense.kind == "topic":
            return "entities" if self.pack.topics[sense.topic].entity else "records"
        if sense.kind == "field":
            return "number" if self.pack.field(sense.topic, sense.field).type == "number" else "field"
        return {"each": "by", "every": "by", "now": "period", "ever": "period", "me": "person", "my": "place"}.get(
            sense.kind, "ask" if sense.kind in _ASKING else sense.kind
        )

    def _parts(self, path: list[Span]) -> list[_Part]:
        parts: list[_Part] = []
        waiting: list[Span] = []
        for index, span in enumerate(path):
            slot, last = self._slot(span), parts[-1] if parts else None
            following = self._slot(path[index + 1]) if index + 1 < len(path) else ""
            if span.sense.kind in _QUIET:
                continue
            if span.sense.kind in ("not", "compare", "between") or (
                slot == "by" and span.sense.kind == "by" and following.split()[:1] in (["filter"], ["person"])
            ):
                waiting.append(span)
            elif (
                last
                and not waiting
                and (
                    last.slot == slot
                    or (
                        last.slot == "by"
                        and (len(last.spans) == 1 and last.spans[0].sense.kind != "every")
                        and slot in ("entities", "field", "bucket")
                    )
                )
            ) or (last and slot == "onward"):
                last.spans.append(span)
            else:
                parts.append(_Part(slot, [*waiting, span], any(s.sense.kind == "not" for s in waiting)))
                waiting = []
        return parts

    def _said(self, part: _Part, linked: Linked) -> str:
        return linked.text[linked.tokens[part.spans[0].start].start : linked.tokens[part.spans[-1].end - 1].end]

    def completions(self) -> Iterator[Rewritten]:
        """The questions that it may stand for, likeliest first. None if it stands by itself."""
        slots = {part.slot for part in self.parts}
        known = {part.slot for part in self.earlier}
        subject = slots & {"records", "entities", "number", "unit", "field", "unrecorded"}
        words = {token.word for token in self.linked.tokens}
        places = [part for part in self.earlier if part.slot == "place"]
        if not self.parts and places and words & set(phrases(ENGLISH["everywhere"])):
            edits = [(part.spans[0].start, part.spans[-1].end, "") for part in places]
            kept = tuple(self._said(part, self.before.linked) for part in self.earlier if part not in places)
            yield Rewritten(edited(self.before.linked, edits), kept)
        # "Just the ones in the north" narrows the rows that were listed.
        if "ones" in words and "place" in slots and self.before.listed and not subject and "ask" not in slots:
            yield from (Rewritten(f"which {each.text}", each.carried) for each in self._of_result())
        if any(span.sense.kind == "set" for span in self.path) or not self.parts:
            if self.continues and slots & {"records", "number"}:
                yield from self._inheriting(slots)
            return
        if "ask" not in slots and not subject:
            states = all(
                span.sense.kind == "filter" and not span.sense.field
                for part in self.parts
                if part.slot.startswith("filter")
                for span in part.spans
            )
            if self.continues or not (states and any(slot.startswith("filter") for slot in slots)):
                yield self._replacing()
        elif self.replaces and slots <= {"unit", "number", "total"} and not known & {"unit", "number"}:
            # An amount takes the place of a count.
            edits = [(span.start, span.end, "") for span in self.before.spans("count")]
            said = " ".join(self._said(part, self.linked) for part in self.parts)
            yield Rewritten(f"{edited(self.before.linked, edits)}, total {said}", (self.before.linked.text,))
        elif self.continues and "ask" not in slots and subject <= known | {"entities"}:
            yield self._replacing()
        elif "ask" in slots and not subject:
            same_ask = self._asked(self.parts) == self._asked(self.earlier)
            counts = self._asked(self.parts) == "count"
            # "What is the figure for Ana?" and "what did 2024 look like?" have no subject but the last one.
            vague = self._asked(self.parts) == "which" and (slots == {"ask", "period"} or "for" in words)
            if slots & {"period", "place", "person"} and (vague or (same_ask and (self.continues or counts))):
                yield self._replacing()
            elif self._about_result(slots):
                yield from self._of_result()
        elif self._says_ones() and not slots & {"place"}:
            yield from self._of_result()
        if self.continues:
            yield from self._inheriting(slots)

    @staticmethod
    def _asked(parts: list[_Part]) -> str:
        return next((part.spans[0].sense.kind for part in parts if part.slot == "ask"), "")

    def _says_ones(self) -> bool:
        """Whether a question has no noun of its own to ask about: "which one cost most", "which had a fault"."""
        ask = next((part for part in self.parts if part.slot == "ask"), None)
        if ask is None or ask.spans[0].sense.kind not in ("which", "count"):
            return False
        words = [token.word for token in self.linked.tokens[ask.spans[0].start :]]
        following = next((span for span in self.path if span.start >= ask.spans[-1].end), None)
        verb = following is not None and (
            following.sense.role == "verb"
            or (
                following.sense.kind == "field"
                and words[0] == "which"
                and self.pack.field(following.sense.topic, following.sense.field).type == "number"
            )
        )
        return bool({"one", "ones"} & set(words[:3])) or (
            verb
            and words[0] != "what"
            and not any(s.sense.kind == "topic" and self.pack.topics[s.sense.topic].entity for s in self.path)
        )

    def _about_result(self, slots: set[str]) -> bool:
        return slots == {"ask"} or self._says_ones()

    def _of_result(self) -> Iterator[Rewritten]:
        for topic in list(self.before.members)[:1]:
            ids = self.before.members[topic]
            name = (
                ids[0]
                if len(ids) == 1 and self._asked(self.parts) not in ("which", "count")
                else f"{self.before.result_id}_{topic}"
            )
            yield Rewritten(f"of {name}, {self.linked.text}", (name,))

    def _replacing(self) -> Rewritten:
        before, edits, added, gone = self.before.linked, [], [], []
        also = any(token.word in ("also", "too") for token in self.linked.tokens)
        for part in self.parts:
            words = self._said(part, self.linked)
            same = [
                old for old in self.earlier if old.slot == part.slot and old not in gone and old.negated == part.negated
            ]
            if part.slot == "ask" or (
                part.slot == "entities" and any(other.slot != "entities" for other in self.parts)
            ):
                continue
            if part.slot == "unknown" or not same or (also and part.slot == "by"):
                added.append(words)
                continue
            if also and part.slot != "period":
                words = f"{self._said(same[0], before)} and {words}"
            if part.slot == "records":
                # What narrowed the old records says nothing of the new.
                old = same[0].spans[-1].sense.topic
                same += [o for o in self.earlier if o.slot.startswith("filter") and o.spans[-1].sense.topic == old]
            # Two mentions of one period are both changed, where two places become one.
            again = [o for o in same if part.slot == "period" and self._said(o, before) == self._said(same[0], before)]
            same = same if part.slot != "period" else again
            edits += [(o.spans[0].start, o.spans[-1].end, words if o is same[0] or o in again else "") for o in same]
            gone += same
        kept = [
            self._said(old, before) for old in self.earlier if old not in gone and old.slot not in ("ask", "unknown")
        ]
        changed = frozenset(part.slot for part in self.parts if part.slot != "ask") | ({"versus"} if also else set())
        # After "show me", which is no part of the question, "the ones from March" asks for a list.
        if [token.word for token in self.linked.tokens[:2]] == ["the", "ones"] and not self.continues:
            changed |= {"list"}
        return Rewritten(", ".join([edited(before, edits), *added]), tuple(kept), changed=changed)

    def _inheriting(self, slots: set[str]) -> Iterator[Rewritten]:
        """A question such as "and how many jobs?" keeps the place and the period, if it can use them."""
        shared = [part for part in self.earlier if part.slot in ("place", "period") and part.slot not in slots]
        # One record is no place to ask about others in.
        shared = [part for part in shared if part.spans[-1].sense.kind != "record" or not slots & {"period", "records"}]
        if (
            "period" in slots
            and "place" not in slots
            and "ask" in slots
            and not self.linked.tokens[0].word.startswith(("and", "same"))
        ):
            return
        for kept in (shared, [part for part in shared if part.slot == "place"]):
            if words := [self._said(part, self.before.linked) for part in kept]:
                yield Rewritten(", ".join([self.linked.text, *(f"in {said}" for said in words)]), tuple(words))
