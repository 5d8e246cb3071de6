"""One person's lessons, and how they stood after each learning round."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from edge_copilot.errors import InputError
from edge_copilot.lessons.lesson import Lesson, lesson_from, say
from edge_copilot.store.database import transaction
from edge_copilot.store.private import PrivateStore

MOST_LESSONS, MOST_FIXED, MOST_ROUNDS = 10_000, 20, 100


def _lessons(rows: Iterable[Any]) -> list[Lesson]:
    return [lesson for (text,) in rows if (lesson := lesson_from(json.loads(text)))]


def in_force(*tiers: Sequence[Lesson]) -> list[Lesson]:
    """An earlier tier overrules a later one, and can turn its lessons off. Within one, rivals silence each other."""
    found: list[Lesson] = []
    seen, claimed = set[str](), set[tuple[str, ...]]()
    for tier in tiers:
        live = [lesson for lesson in tier if lesson.state == "on" and lesson.id not in seen]
        claims = Counter(lesson.claim for lesson in live)
        found += [lesson for lesson in live if claims[lesson.claim] == 1 and lesson.claim not in claimed]
        seen.update(lesson.id for lesson in tier if lesson.state != "suggested")
        claimed.update(claims)
    return found


class Book:
    """Every statement here names its owner. Only a user with no id can have lessons that are for all."""

    def __init__(self, private: PrivateStore, owner: str) -> None:
        self._db, self.owner = private.db, owner

    def own(self, keys: Sequence[str] | None = None) -> list[Lesson]:
        """All of them in the order taught, or those with one of the keys."""
        return self._select("owner = ?", keys)

    def of_device(self, keys: Sequence[str] | None = None) -> list[Lesson]:
        return self._select("owner = '' AND for_all AND owner <> ?", keys)

    def _select(self, whose: str, keys: Sequence[str] | None) -> list[Lesson]:
        if keys is None:
            return _lessons(self._db.execute(f"SELECT lesson FROM lessons WHERE {whose} ORDER BY rowid", (self.owner,)))
        sql = f"""SELECT lesson FROM lessons INDEXED BY lessons_by_key
            WHERE key IN (SELECT value FROM json_each(?)) AND {whose}"""
        return _lessons(self._db.execute(sql, (json.dumps(keys), self.owner)))

    def put(self, *lessons: Lesson) -> None:
        sql = """INSERT INTO lessons VALUES (?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET for_all = excluded.for_all, lesson = excluded.lesson"""
        with transaction(self._db):
            for lesson in lessons:
                kept = replace(lesson, for_all=lesson.for_all and not self.owner, fixed=lesson.fixed[-MOST_FIXED:])
                self._db.execute(sql, (self.owner, kept.id, kept.key, kept.for_all, json.dumps(kept.to_json())))
            if self._db.execute("SELECT count(*) FROM lessons WHERE owner = ?", (self.owner,)).get > MOST_LESSONS:
                raise InputError(say("too_many", most=MOST_LESSONS))

    def add(self, lesson: Lesson) -> Lesson:
        """Merge a lesson with its duplicate, and turn off any that it contradicts."""
        with transaction(self._db):
            alike = [other for other in self.own([lesson.checked().key]) if other.claim == lesson.claim]
            for same in (other for other in alike if other.id == lesson.id):
                fixed = tuple(dict.fromkeys([*same.fixed, *lesson.fixed]))
                lesson = replace(same if same.state == "on" else lesson, fixed=fixed)
            rivals = [other for other in alike if other.id != lesson.id and other.state == lesson.state == "on"]
            self.put(*(replace(other, state="off") for other in rivals), lesson)
        return lesson

    def delete(self, *ids: str) -> None:
        with transaction(self._db):
            self._db.executemany("DELETE FROM lessons WHERE owner = ? AND id = ?", [(self.owner, key) for key in ids])

    def end_round(self, report: dict[str, Any]) -> int:
        """Keep the lessons as they stand, with a report, and return the round's number."""
        with transaction(self._db):
            number = self.next_round()
            lessons = json.dumps([lesson.to_json() for lesson in self.own() if lesson.state == "on"])
            self._db.execute(
                "INSERT INTO rounds VALUES (?, ?, ?, ?)", (self.owner, number, lessons, json.dumps(report))
            )
            self._db.execute("DELETE FROM rounds WHERE owner = ? AND number <= ?", (self.owner, number - MOST_ROUNDS))
        return number

    def next_round(self) -> int:
        return int(
            self._db.execute("SELECT coalesce(max(number) + 1, 0) FROM rounds WHERE owner = ?", (self.owner,)).get
        )

    def rounds(self) -> dict[int, dict[str, Any]]:
        rows: Any = self._db.execute("SELECT number, report FROM rounds WHERE owner = ? ORDER BY number", (self.owner,))
        return {number: json.loads(report) for number, report in rows}

    def roll_back(self, number: int) -> None:
        """Exactly the lessons of that round are on afterwards. Later ones are kept, turned off."""
        with transaction(self._db):
            if number not in (rounds := self.rounds()):
                raise InputError(say("no_round", number=number, rounds=", ".join(map(str, rounds)) or say("none")))
            kept = self._db.execute(
                "SELECT lessons FROM rounds WHERE owner = ? AND number = ?", (self.owner, number)
            ).get
            self.put(*(replace(lesson, state="off") for lesson in self.own() if lesson.state == "on"))
            self.put(*filter(None, map(lesson_from, json.loads(kept))))
