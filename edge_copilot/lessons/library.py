"""All that a person can do with lessons. The command line and the app go through this."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Any, Literal

from edge_copilot.errors import InputError, PlanError
from edge_copilot.field.desk import Desk, new_id
from edge_copilot.field.rule_changes import may_change_rules, require_role
from edge_copilot.lessons import fleet, markdown
from edge_copilot.lessons.applying import check_fit, told
from edge_copilot.lessons.book import Book, in_force
from edge_copilot.lessons.lesson import Kind, Lesson, say
from edge_copilot.lessons.trying import Reader
from edge_copilot.query.describe import listed
from edge_copilot.store.database import transaction

if TYPE_CHECKING:
    from edge_copilot.copilot import Copilot

Whose = Literal["own", "device", "fleet"]


@dataclass(frozen=True)
class Listed:
    """A lesson as one person sees it."""

    lesson: Lesson
    whose: Whose
    text: str
    in_force: bool
    # How it stands with the fleet, if it was shared.
    shared: str = ""
    flags: tuple[str, ...] = ()

    @property
    def state(self) -> str:
        if self.whose == "fleet" and self.shared != "approved":
            return self.shared
        return "not used" if self.lesson.state == "on" and not self.in_force else self.lesson.state

    def to_json(self) -> dict[str, Any]:
        more = {"whose": self.whose, "text": self.text, "in_force": self.in_force, "shared": self.shared or None}
        return {"id": self.lesson.id, **self.lesson.to_json(), **more, "flags": self.flags}


class Lessons:
    def __init__(self, copilot: "Copilot", user: str = "", today: date | None = None) -> None:
        self.copilot, self.user, self.today = copilot, user, today
        self.book = Book(copilot.private, user)

    def all(self) -> list[Listed]:
        """The person's own, then those of the device and of the fleet. A duplicate is listed once."""
        offers = {offer.lesson.id: offer for offer in fleet.offers(self.copilot.store)}
        tiers: dict[Whose, list[Lesson]] = {
            "own": self.book.own(),
            "device": self.book.of_device(),
            "fleet": [offer.lesson for offer in offers.values()],
        }
        used, found = {lesson.id for lesson in in_force(*tiers.values())}, dict[str, tuple[Lesson, Whose]]()
        claims: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for whose, lessons in tiers.items():
            for lesson in (lesson for lesson in lessons if lesson.id not in found):
                found[lesson.id] = lesson, whose
                claims[lesson.claim] += [lesson.id] if lesson.state in ("on", "off") else []
        listing = []
        for key, (lesson, whose) in found.items():
            unfit, shared = self._unfit(lesson), offers[key].standing if key in offers else ""
            flags = tuple(filter(None, [self._contradiction(key, claims[lesson.claim]), unfit]))
            text = told(lesson, self.copilot.session)
            listing.append(Listed(lesson, whose, text, key in used and not unfit, shared, flags))
        return listing

    def _unfit(self, lesson: Lesson) -> str:
        try:
            check_fit(lesson, self.copilot.session)
        except PlanError as error:
            return say("unfit", cause=error)
        return ""

    @staticmethod
    def _contradiction(key: str, rivals: list[str]) -> str:
        return say("contradicts", ids=listed([r for r in rivals if r != key])) if key in rivals and rivals[1:] else ""

    def find(self, name: str) -> Listed:
        """By its id, or by its words if only one lesson has them."""
        everything, key = self.all(), Lesson("synonym", name, "").key
        found = [each for each in everything if each.lesson.id == name.upper()]
        found = found or [each for each in everything if each.lesson.key == key]
        if len(found) > 1:
            raise InputError(say("which_lesson", ids=listed([each.lesson.id for each in found], "or")))
        if not found:
            raise InputError(say("no_lesson", id=repr(name[:60])))
        return found[0]

    def teach(self, words: str, means: str, kind: Kind = "synonym", *, question: str = "") -> Lesson:
        origin = say("from_wrong" if question else "from_hand", day=self.copilot.session.clock(self.today).today)
        lesson = Lesson(kind, " ".join(words.split()), " ".join(means.split()), origin=origin)
        return self.book.add(self._sound(replace(lesson, fixed=(question,) if question else ())))

    def _sound(self, lesson: Lesson) -> Lesson:
        check_fit(lesson.checked(), self.copilot.session)
        if lesson.kind == "synonym" and lesson.means:
            if lesson.key == Lesson("synonym", lesson.means, "").key:
                raise InputError(say("same_meaning", words=lesson.words))
            # Lessons don't build on one another, so none can break another by being turned off.
            reader = Reader(self.copilot, self.user, self.today)
            linked = self.copilot.linker.link(lesson.means, reader.day)
            hinted = {index for hint in linked.hints for index in range(hint.start, hint.end)}
            absent = [span for span in linked.likeliest() if span.sense.kind == "absent"]
            if unknown := absent or [span for span in reader.unknown(linked) if span.start not in hinted]:
                raise InputError(say("unknown_meaning", words=f"“{linked.said(unknown[0])}”"))
        return lesson

    def turn(self, name: str, *, on: bool) -> Lesson:
        """A lesson of the device or the fleet is turned on or off for this person alone."""
        found = self.find(name)
        lesson = replace(found.lesson, state="on" if on else "off")
        if found.whose != "own" and not on:
            self.book.put(replace(lesson, origin=say("turned_off")))
        elif lesson.origin == say("turned_off") and on:
            # A copy that was on would outlive the fleet's withdrawing it.
            self.book.delete(lesson.id)
        elif found.whose == "own":
            (self.book.add if on else self.book.put)(lesson)
        elif not found.in_force:
            raise InputError(say("not_in_force", id=lesson.id, state=found.state))
        return lesson

    def delete(self, name: str) -> Lesson:
        found = self.find(name)
        if found.whose != "own":
            raise InputError(say("not_yours", id=found.lesson.id))
        self.book.delete(found.lesson.id)
        return found.lesson

    def share(self, name: str) -> Lesson:
        """Offer a lesson to the fleet. It reaches nobody's answers until a supervisor approves it."""
        found = self.find(name)
        if found.whose != "own" or found.lesson.state != "on":
            raise InputError(say("not_on" if found.whose == "own" else "not_yours", id=found.lesson.id))
        said = self.copilot.linker.link(found.lesson.words, self.copilot.session.clock(self.today).today).likeliest()
        if found.lesson.kind == "example" and any(span.sense.kind in ("me", "my") for span in said):
            raise InputError(say("personal", id=found.lesson.id))
        if found.shared in ("", "refused"):
            self._act(found.lesson, "waiting")
        return found.lesson

    @property
    def may_decide(self) -> bool:
        return may_change_rules(Desk(self.copilot, self.user))

    def decide(self, name: str, *, approve: bool) -> Lesson:
        """Refusing an approved lesson withdraws it from every device."""
        found = self.find(name)
        if not found.shared:
            raise InputError(say("not_shared", id=found.lesson.id))
        require_role(Desk(self.copilot, self.user), say("deciding"))
        self._act(found.lesson, "approved" if approve else "refused")
        return found.lesson

    def _act(self, lesson: Lesson, act: fleet.Standing) -> None:
        store = self.copilot.store
        with store.writing():
            offers = fleet.offers(store, [lesson.key])
            after = [key for offer in offers if offer.lesson.id == lesson.id for key in offer.acts]
            changes = [fleet.act_on(lesson, act, self.user, new_id("ACT"), after)]
            rivals = [o for o in offers if o.lesson.claim == lesson.claim and o.lesson.id != lesson.id]
            for rival in (rival for rival in rivals if act == rival.standing == "approved"):
                changes.append(fleet.act_on(rival.lesson, "refused", self.user, new_id("ACT"), rival.acts))
            store.write(changes)

    def as_markdown(self) -> str:
        return markdown.written(self.all())

    def replace_with(self, text: str) -> tuple[int, int]:
        """Make the person's own lessons those of an edited file, all or nothing. Returns how many came and went."""
        with transaction(self.copilot.private.db):
            before, after = {lesson.id: lesson for lesson in self.book.own()}, dict[str, Lesson]()
            for_all = {lesson.key for lesson in before.values() if lesson.for_all}
            origin = say("from_hand", day=self.copilot.session.clock(self.today).today)
            for line, lesson in markdown.read(text):
                with markdown.naming(line):
                    kept = before.get(lesson.id) or replace(self._sound(lesson), origin=origin)
                    shared = kept.for_all if lesson.id in before else lesson.key in for_all
                after[lesson.id] = replace(kept, words=lesson.words, state=lesson.state, for_all=shared)
            self.book.delete(*(before.keys() - after.keys()))
            self.book.put(*after.values())
        return len(after.keys() - before.keys()), len(before.keys() - after.keys())
