"""ask, query and verify."""

import argparse
import sys
from pathlib import Path

from edge_copilot import Answer, Copilot
from edge_copilot.cli import shared
from edge_copilot.cli.batch import answer_batch
from edge_copilot.cli.opening import copilot_with_model
from edge_copilot.cli.results import add_save, save_answer
from edge_copilot.cli.shared import Commands, print_json, say
from edge_copilot.errors import InputError


def register(commands: Commands) -> None:
    parser = commands.add_parser("ask", help="ask a question in your own words")
    parser.add_argument("question", nargs="?", metavar="QUESTION")
    parser.add_argument(
        "--batch", metavar="FILE", help="answer each line of a JSON Lines file, or with - of standard input"
    )
    parser.add_argument("--chat", default="", metavar="NAME", help="questions with the same name are one conversation")
    shared.add_model(parser)
    _add_answer_options(parser)
    parser.set_defaults(run=_ask)

    parser = commands.add_parser("query", help="run a plan, with no model")
    parser.add_argument("plan", metavar="PLAN", help='for example "jobs where at during 2026 sum cost by area"')
    _add_answer_options(parser)
    parser.set_defaults(run=_query)

    parser = commands.add_parser("verify", help="check a text against a result: exit 0 if it is supported, else 1")
    parser.add_argument("result_id", metavar="RESULT_ID")
    parser.add_argument("text", metavar="TEXT")
    shared.add_user(parser)
    parser.set_defaults(run=_verify)


def _add_answer_options(parser: argparse.ArgumentParser) -> None:
    shared.add_user(parser)
    shared.add_today(parser)
    parser.add_argument("--chart", type=Path, metavar="FILE", help="write the visual as PNG or SVG")
    add_save(parser)
    shared.add_json(parser)


def _show(answer: Answer, args: argparse.Namespace) -> int:
    if args.chart and not shared.write_chart(answer, args.chart):
        print(f"There is no result to draw, so {args.chart} was not written.", file=sys.stderr)
    if args.save:
        save_answer(answer, args.save, getattr(args, "question", None) or "")
    if args.json:
        print_json(answer.to_json())
    else:
        shared.print_answer(answer)
    return 0


def _ask(args: argparse.Namespace) -> int:
    if (args.question is None) == (args.batch is None):
        raise InputError("Give either a question or --batch FILE.")
    if args.batch and (args.chart or args.save):
        raise InputError("--chart and --save write one answer, so they cannot go with --batch.")
    with copilot_with_model(args) as copilot:
        if args.batch:
            return answer_batch(copilot, args)
        return _show(copilot.ask(args.question, user=args.user, chat=args.chat, today=shared.today_of(args)), args)


def _query(args: argparse.Namespace) -> int:
    with Copilot(args.home) as copilot:
        return _show(copilot.query(args.plan, user=args.user, today=shared.today_of(args)), args)


def _verify(args: argparse.Namespace) -> int:
    with Copilot(args.home) as copilot:
        verdict = copilot.verify(args.result_id, args.text, user=args.user)
    say("Supported." if verdict.supported else "\n".join(verdict.reasons))
    return 0 if verdict.supported else 1
