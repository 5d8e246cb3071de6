"""Whether a long chat stays quick and keeps its memory: `python -m edge_bench.chatting [--model NAME]`."""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from edge_copilot import Copilot
from edge_copilot.demo import generate

TURNS, COMPARED, SLOWER_AT_MOST = 300, 50, 1.2
# Ten turns, so that the first fifty and the last fifty ask the same things.
ROUND = [
    "job cost in GM-01 in 2025",
    "and in 2026?",
    "break that down by well",
    "as a bar chart",
    "which wells had a spill in 2025?",
    "of those, which are R100s?",
    "how many jobs did they have?",
    "is well 7 producing?",
    "who inspected it last?",
    "total outgoings on well 3",
]
SUBJECT_TURN, SUBJECT, RECALL = 5, "which wells have a separator?", "list the separator wells we discussed earlier"


def measure(folder: Path, model: str | None) -> dict[str, object]:
    today = generate(folder / "field").today
    with Copilot(folder / "home", model=model) as copilot:
        copilot.import_files([folder / "field"])
        copilot.warm_up()
        # Another person asks first, so that the chat's first turns pay for no start-up.
        for question in ROUND:
            copilot.ask(question, user="U-211", chat="warm", today=today)
        questions = [SUBJECT if turn + 1 == SUBJECT_TURN else ROUND[turn % len(ROUND)] for turn in range(TURNS)]
        answers = [copilot.ask(question, user="U-111", chat="long", today=today) for question in questions]
        recalled, subject = copilot.ask(RECALL, user="U-111", chat="long", today=today), answers[SUBJECT_TURN - 1]
    first, last = (
        statistics.mean(a.seconds_to_result for a in part) for part in (answers[:COMPARED], answers[-COMPARED:])
    )
    keys = [[row[0] for row in answer.result.rows] if answer.result else None for answer in (recalled, subject)]
    return {
        "model": answers[0].model,
        "first_seconds": round(first, 4),
        "last_seconds": round(last, 4),
        "ratio": round(last / first, 3),
        "longest_prompt": max(answer.tokens.prompt for answer in answers),
        "recalled": bool(keys[0])
        and keys[0] == keys[1]
        and subject.result is not None
        and subject.result.id in recalled.reading,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", metavar="NAME|FILE|none")
    with tempfile.TemporaryDirectory() as folder:
        figures = measure(Path(folder), parser.parse_args().model)
    print(json.dumps(figures))
    return 0 if figures["recalled"] and float(str(figures["ratio"])) <= SLOWER_AT_MOST else 1


if __name__ == "__main__":
    sys.exit(main())
