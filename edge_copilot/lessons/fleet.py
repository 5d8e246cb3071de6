"""Lessons that travel in the log.

An offer and each decision on it are things of their own that never change, so two supervisors who decide apart write
no rival versions. A decision names those that it overrules, and a refusal outweighs an approval that didn't see it.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from edge_copilot.lessons.lesson import Lesson, lesson_from, say
from edge_copilot.store.journal import as_object
from edge_copilot.store.log import FORMAT, LESSON, Change
from edge_copilot.store.shared import Store

Standing = Literal["waiting", "approved", "refused"]


@dataclass(frozen=True)
class Offer:
    lesson: Lesson
    standing: Standing
    # The keys of the entries about it.
    acts: tuple[str, ...]


def offers(store: Store, keys: Sequence[str] | None = None) -> list[Offer]:
    """All that were shared, or those with one of the keys. An entry's key begins with its lesson's, and a bar."""
    sql = "SELECT DISTINCT e.key, e.content FROM entries e WHERE e.collection = :kind AND e.format <= :format"
    if keys is not None:
        sql = """SELECT DISTINCT e.key, e.content FROM json_each(:keys) k CROSS JOIN entries e
            WHERE e.collection = :kind AND e.key > k.value || '|' AND e.key < k.value || '}' AND e.format <= :format"""
    lessons: dict[str, Lesson] = {}
    acts: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    rows: Any = store.db.execute(sql, {"kind": LESSON, "format": FORMAT, "keys": json.dumps(keys)})
    for key, content in sorted(rows, key=str):
        said = as_object(content)
        if isinstance(said.get("lesson"), dict) and (lesson := lesson_from(said["lesson"])):
            lessons[lesson.id], acts[lesson.id][key] = lesson, said
    return [_offer(lesson, acts[key]) for key, lesson in lessons.items()]


def _offer(lesson: Lesson, acts: dict[str, dict[str, Any]]) -> Offer:
    overruled = {str(key) for said in acts.values() if isinstance(said.get("after"), list) for key in said["after"]}
    latest = {str(said.get("act")): said for key, said in acts.items() if key not in overruled}
    standing: Standing = "refused" if "refused" in latest else "approved" if "approved" in latest else "waiting"
    authors = sorted({str(said.get("by")) for said in acts.values() if said.get("act") == "waiting"} - {""})
    origin = say("shared_by", who=", ".join(authors) or say("nobody"))
    if standing != "waiting":
        origin += say(f"{standing}_by", who=latest[standing].get("by") or say("nobody"))
    state: Literal["on", "off"] = "on" if standing == "approved" else "off"
    return Offer(replace(lesson, state=state, origin=origin[:200], fixed=(), for_all=False), standing, tuple(acts))


def act_on(lesson: Lesson, act: Standing, by: str, key: str, after: Sequence[str] = ()) -> Change:
    """The entry holds the lesson's words and meaning, and nothing of the chat that it came from."""
    bare = Lesson(lesson.kind, lesson.words, lesson.means).to_json()
    content = json.dumps({"lesson": bare, "act": act, "by": by, "after": list(after)}, ensure_ascii=False)
    return Change(LESSON, LESSON, f"{lesson.key}|{key}", content)
