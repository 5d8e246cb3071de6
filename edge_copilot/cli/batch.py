"""`ask --batch`: a line in, a line out. A bad line costs its own answer and no other."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from edge_models.requests import ModelError

from edge_copilot import Answer, Copilot
from edge_copilot.cli import shared
from edge_copilot.errors import CopilotError, InputError
from edge_copilot.textfiles import UTF16_MARKS

MAX_LINE_BYTES = 1_000_000


def answer_batch(copilot: Copilot, args: argparse.Namespace) -> int:
    try:
        source = nullcontext(sys.stdin.buffer) if args.batch == "-" else Path(args.batch).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{args.batch} cannot be read: {error.strerror}.") from error
    copilot.warm_up()
    with source as file:
        for number, line in enumerate(_lines(file), 1):
            if not line.strip():
                continue
            try:
                answer = _answer(copilot, line, args)
            except (CopilotError, ModelError) as error:
                answer = Answer("error", f"Line {number}: {error}")
            if args.json:
                shared.print_json(answer.to_json())
            else:
                shared.print_answer(answer)
    return 0


def _lines(file: BinaryIO) -> Iterator[bytes]:
    """Each line, cut just past the limit."""
    while line := file.readline(MAX_LINE_BYTES + 1):
        if line.startswith(UTF16_MARKS):
            text = (line + file.read()).decode("utf-16", errors="replace")
            yield from (each.encode() for each in text.split("\n"))
            return
        rest = line
        while len(rest) > MAX_LINE_BYTES and not rest.endswith(b"\n"):
            rest = file.readline(MAX_LINE_BYTES + 1)
        yield line


def _answer(copilot: Copilot, line: bytes, args: argparse.Namespace) -> Answer:
    if len(line) > MAX_LINE_BYTES:
        raise InputError(f"It is over the limit of {MAX_LINE_BYTES:,} bytes.")
    try:
        case = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not JSON in UTF-8: {error}") from None
    if not isinstance(case, dict) or not isinstance(case.get("question"), str):
        raise InputError('It must be a JSON object with a text "question".')
    user, chat, today = (str(case.get(name) or getattr(args, name) or "") for name in ("user", "chat", "today"))
    if args.pin_checked and user != args.user:
        raise InputError(f"PINs are required here, so every line must be asked as {args.user}.")
    return copilot.ask(case["question"], user=user, chat=chat, today=shared.read_day(today) if today else None)
