"""Options and output that several commands have in common."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TypeAlias

from edge_copilot.answer import Answer
from edge_copilot.copilot import default_home
from edge_copilot.errors import InputError
from edge_copilot.visuals import save_chart, text_table

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
MOST_CITATIONS_SHOWN = 12


def read_day(text: object) -> date:
    try:
        day = date.fromisoformat(str(text))
        if 1900 <= day.year <= 3000:
            return day
    except ValueError:
        pass
    raise InputError(f"{text!r} is not a date. Write it as 2026-09-14.")


def home_of(args: argparse.Namespace) -> Path:
    return Path(args.home).expanduser() if args.home else default_home()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def add_user(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--user", default="", metavar="ID", help="who is talking")


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="NAME|FILE|none", help="the model to use (default: the one in use, if any)")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, and nothing else")


def add_today(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--today", metavar="DATE", help="answer as at the end of this day, leaving out later records")


def today_of(args: argparse.Namespace) -> date | None:
    return read_day(args.today) if args.today else None


def say(text: str) -> None:
    """Print text that may hold a record's words, which must not drive the terminal."""
    print(_CONTROL.sub("\ufffd", text), flush=True)


def warn(warnings: list[str]) -> None:
    for warning in warnings:
        print("".join(filter(str.isprintable, warning)), file=sys.stderr, flush=True)


@contextmanager
def progress_bar(doing: str, unit: str) -> Iterator[Callable[[int, int], None]]:
    """A function of how many are done, and of how many. It draws only on a terminal."""
    from tqdm import tqdm

    with tqdm(desc=doing, unit=f" {unit}", disable=None, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def print_answer(answer: Answer) -> None:
    for part in answer.parts or [answer]:
        say(part.text)
        result = part.result
        if result and result.rows and part.visual and (len(result.columns) > 1) and result.plan:
            say("\n" + text_table(result))
        if part.citations:
            more = len(part.citations) - MOST_CITATIONS_SHOWN
            sections = result.sections if result and more > 0 else []
            shown = dict.fromkeys([*part.citations[:MOST_CITATIONS_SHOWN], *sections])
            say(f"\nSources: {', '.join(shown)}{' and more' if more > 0 else ''}")
        if result:
            say(" · ".join(filter(None, [f"Result {result.id}", result.plan, answer.model])) + "\n")


def write_chart(answer: Answer, path: Path) -> bool:
    if answer.result and answer.visual:
        save_chart(answer.result, answer.visual, path)
    return bool(answer.result and answer.visual)
