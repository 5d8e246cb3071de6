"""save and snapshot, and the --save option of ask and query."""

import argparse
import sys
from pathlib import Path

from edge_copilot import Answer, Copilot
from edge_copilot.cli import shared
from edge_copilot.cli.shared import Commands, say
from edge_copilot.errors import InputError
from edge_copilot.reports import Exported, Exports, export_answer, format_of


def register(commands: Commands) -> None:
    parser = commands.add_parser("save", help="write a result as CSV, xlsx, GeoJSON or PDF, or a chat as PDF")
    parser.add_argument("result_id", nargs="?", metavar="RESULT_ID")
    parser.add_argument("file", type=Path, metavar="FILE", help="its ending picks the format")
    parser.add_argument("--chat", metavar="NAME", help="the chat to write, in place of a result")
    shared.add_user(parser)
    parser.set_defaults(run=_save)

    parser = commands.add_parser("snapshot", help="write the shared records as a SQLite file for other tools")
    parser.add_argument("file", type=Path, metavar="FILE")
    shared.add_today(parser)
    parser.set_defaults(run=_snapshot)


def add_save(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--save", type=_target, metavar="FILE", help="write the answer as CSV, xlsx, GeoJSON or PDF")


def _target(name: str) -> Path:
    """Checked before the question is asked, which may record something."""
    try:
        format_of(Path(name))
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
    return Path(name)


def save_answer(answer: Answer, path: Path, question: str = "") -> None:
    if format_of(path) != "pdf" and not (answer.result and answer.result.columns):
        print(f"There is no result to save, so {path} was not written.", file=sys.stderr)
    else:
        _write(export_answer(answer, format_of(path), question), path)


def _write(exported: Exported, path: Path) -> None:
    exported.save(path)
    for warning in exported.warnings:
        print(warning, file=sys.stderr)


def _save(args: argparse.Namespace) -> int:
    if (args.result_id is None) == (args.chat is None):
        raise InputError("Give either a result's id or --chat NAME.")
    format = format_of(args.file)
    if args.chat is not None and format != "pdf":
        raise InputError(f"A chat is saved as a PDF, so {args.file} must end in .pdf.")
    with Copilot(args.home, model="none") as copilot:
        exports = Exports(copilot, args.user)
        _write(exports.result(args.result_id, format) if args.chat is None else exports.chat(args.chat), args.file)
    say(f"Wrote {args.file}.")
    return 0


def _snapshot(args: argparse.Namespace) -> int:
    with Copilot(args.home, model="none") as copilot:
        counts = Exports(copilot).snapshot(args.file, shared.today_of(args))
    say(f"Wrote {args.file}: {', '.join(f'{name} {count:,}' for name, count in counts.items())}.")
    return 0
