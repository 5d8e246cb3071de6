"""record."""

import argparse

from edge_copilot import Answer, Copilot
from edge_copilot.cli import shared
from edge_copilot.cli.shared import Commands, print_json, say
from edge_copilot.errors import InputError


def register(commands: Commands) -> None:
    parser = commands.add_parser("record", help="add an inspection, a note or anything else that has a form")
    parser.add_argument("topic", metavar="TOPIC")
    parser.add_argument("values", nargs="*", metavar="FIELD=VALUE")
    parser.add_argument("--photo", action="append", default=[], metavar="FILE", help="attach a photo; may be repeated")
    shared.add_user(parser)
    shared.add_json(parser)
    parser.set_defaults(run=_record)


def _pairs(arguments: list[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for argument in arguments:
        name, equals, value = argument.partition("=")
        if not equals or not name.strip():
            raise InputError(f'{argument[:60]!r} is not FIELD=VALUE. Put a value with spaces in quotes: text="a b".')
        if name.strip() in values:
            raise InputError(f"{name} is given twice.")
        values[name.strip()] = value
    return values


def _show(answer: Answer, args: argparse.Namespace) -> int:
    if args.json:
        print_json(answer.to_json())
    else:
        say(answer.text)
    return 0


def _record(args: argparse.Namespace) -> int:
    with Copilot(args.home) as copilot:
        return _show(copilot.record(args.topic, _pairs(args.values), user=args.user, photos=args.photo), args)
