"""Lessons as one Markdown file, which can be edited and read back."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from edge_copilot.errors import InputError, PlanError
from edge_copilot.lessons.lesson import KINDS, STATES, Lesson, say

if TYPE_CHECKING:
    from edge_copilot.lessons.library import Listed

MOST_CHARACTERS = 20_000_000
_HEADING = re.compile(r"##\s*(\w+)\s*:(.*)")
_ITEM = re.compile(r"[-*+]\s*(means|state)\s*:(.*)", re.IGNORECASE)


def _notes(each: "Listed") -> list[str]:
    about = ", ".join(filter(None, [each.lesson.id, each.lesson.origin, each.shared and f"fleet: {each.shared}"]))
    notes = [about, *each.flags, *(f"Fixed: {question}" for question in each.lesson.fixed)]
    return [f"> - {' '.join(note.split())}" for note in notes]


def written(listing: Sequence["Listed"]) -> str:
    lines = [say("title"), "", say("preamble")]
    for each in (each for each in listing if each.whose == "own"):
        lesson = each.lesson
        lines += ["", f"## {lesson.kind}: {lesson.words}", "", f"- means: {lesson.means}".rstrip()]
        lines += [f"- state: {lesson.state}", "", *_notes(each)]
    for place, each in enumerate(each for each in listing if each.whose != "own"):
        lines += ["", f"> # {say('others')}"] if not place else []
        lines += ["", f"> {each.text} ({each.state})", *_notes(each)]
    return "\n".join([*lines, ""])


@contextmanager
def naming(line: int) -> Iterator[None]:
    try:
        yield
    except (InputError, PlanError) as error:
        raise InputError(say("bad_line", line=line, cause=error)) from None


def read(text: str) -> Iterator[tuple[int, Lesson]]:
    """Each lesson, with the line that it begins on. A line that can't be read is an error, never a lost lesson."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(say("file_too_long", most=MOST_CHARACTERS))
    lines = [" ".join(line.split()) for line in re.split(r"\r\n|\r|\n", text.lstrip("\ufeff"))]
    if next(filter(None, lines), "") != say("title"):
        raise InputError(say("not_lessons", title=say("title")))
    sections: list[tuple[int, dict[str, Any]]] = []
    in_comment = False
    for number, line in enumerate(lines, 1):
        if in_comment or line.startswith("<!--"):
            in_comment = "-->" not in line
        elif (heading := _HEADING.fullmatch(line)) and heading[1].lower() in KINDS:
            sections.append((number, {"kind": heading[1].lower(), "words": heading[2].strip()}))
        elif (item := _ITEM.fullmatch(line)) and sections and item[1].lower() not in sections[-1][1]:
            sections[-1][1][item[1].lower()] = item[2].strip()
        elif line and not line.startswith(">") and line != say("title"):
            with naming(number):
                raise InputError(say("not_a_lesson", kinds=", ".join(KINDS)))
    if in_comment:
        raise InputError(say("open_comment"))
    for number, said in sections:
        with naming(number):
            said["state"] = said.get("state", "on").lower()
            if "means" not in said:
                raise InputError(say("no_meaning", words=said["words"][:60]))
            if said["state"] not in STATES:
                raise InputError(say("bad_state", states=", ".join(STATES)))
            lesson = Lesson(**said).checked()
        yield number, lesson
