"""How much 1,000 lessons slow an answer: `python -m edge_bench.learning.speed`.

Two homes hold the demo field, and each question is asked of both in turn, so that any load falls on both alike.
"""

import argparse
import json
import random
import re
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from edge_bench.suites import Case, read_suite
from edge_copilot import Copilot
from edge_copilot.demo.frozen import SUITE_FILE, write_field
from edge_copilot.lessons import fleet
from edge_copilot.lessons.book import Book
from edge_copilot.lessons.lesson import KINDS, Lesson


def _lessons(copilot: Copilot, cases: list[Case], count: int) -> Iterator[Lesson]:
    """Of every kind. Each begins with a word of the suite, so that none is passed over at a glance."""
    chance, words = random.Random(0), sorted({word for case in cases for word in re.findall("[a-z]+", case.question)})
    assets = copilot.session.pack.topics[copilot.session.pack.assets.topic]
    for index in range(count):
        kind, made_up = KINDS[index % len(KINDS)], "".join(chance.choices("bcdfghjklmnpqrtvwxz", k=7))
        plan = f"{assets.name} where id = {json.dumps(chance.choice(list(copilot.session.names[assets.name])))}"
        means = {"synonym": assets.noun, "hint": f"It is a kind of {assets.noun}."}.get(kind, plan)
        yield Lesson(kind, f"{chance.choice(words)} {made_up}", means, for_all=True)


def _to_result(copilot: Copilot, case: Case) -> float:
    ends, started = list[float](), time.process_time()
    copilot.ask(case.question, user=case.user, today=case.today, on_result=lambda _: ends.append(time.process_time()))
    return (ends[0] if ends else time.process_time()) - started


def measure(plain: Copilot, taught: Copilot, cases: list[Case], count: int, repeats: int) -> dict[str, object]:
    noun = plain.session.pack.topics[plain.session.pack.assets.topic].noun
    lessons = [Lesson("synonym", "whopper", noun, for_all=True), *_lessons(plain, cases, count - 1)]
    Book(taught.private, "").put(*lessons[::2])
    taught.store.write([fleet.act_on(each, "approved", "", each.id) for each in lessons[1::2]])
    reworded = [replace(case, question=re.sub(rf"\b{noun}(?=s?\b)", "whopper", case.question)) for case in cases]
    suites = {
        "same_questions": [(case, case) for case in cases],
        "using_a_lesson": [pair for pair in zip(cases, reworded, strict=True) if pair[0] != pair[1]],
    }
    figures: dict[str, object] = {"lessons": count, "clock": "CPU time to the result"}
    for name, pairs in suites.items():
        times: list[list[float]] = [[], []]
        for turn in range(repeats + 1):
            for index, pair in enumerate(pairs):
                for side in (0, 1) if (turn + index) % 2 else (1, 0):
                    seconds = _to_result((plain, taught)[side], pair[side])
                    times[side] += [seconds] if turn else []
        none, many = (round(1000 * statistics.median(each), 2) for each in times)
        figures[name] = {"answers": len(times[0]), "none_ms": none, "many_ms": many, "ratio": round(many / none, 3)}
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lessons", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    cases = [case for case in read_suite(SUITE_FILE) if not case.chat and case.expect.status == "answered"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_field(folder / "field")
        with Copilot(folder / "plain", model="none") as plain, Copilot(folder / "taught", model="none") as taught:
            for copilot in (plain, taught):
                copilot.import_files([folder / "field"])
            print(json.dumps(measure(plain, taught, cases, args.lessons, args.repeats), indent=2))


if __name__ == "__main__":
    main()
