"""record, and the commands that change what is on record."""

import argparse
from collections.abc import Callable

from edge_copilot import Answer, Copilot
from edge_copilot.cli import shared
from edge_copilot.cli.shared import Commands, print_json, read_day, say
from edge_copilot.errors import InputError

Action = Callable[[Copilot, argparse.Namespace], Answer]


def register(commands: Commands) -> None:
    def command(name: str, summary: str, action: Action, *, changes: bool = True) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=summary)
        if changes:
            shared.add_user(parser)
        if changes and name != "record":
            parser.add_argument("--reason", default="", metavar="TEXT", help="why; it is kept in the history")
        shared.add_json(parser)
        parser.set_defaults(run=lambda args: _run(action, args))
        return parser

    parser = command("record", "add an inspection, a note or anything else that has a form", _record)
    parser.add_argument("topic", metavar="TOPIC")
    _add_values(parser)
    _add_photos(parser)
    parser.add_argument("--today", metavar="DATE", help="the date to use in place of this device's")

    parser = command("steps", "show what a record calls for, and its deadlines", _steps, changes=False)
    parser.add_argument("id", metavar="ID")

    parser = command("edit", "write a new version of a record", _edit)
    parser.add_argument("id", metavar="ID")
    _add_values(parser)
    _add_photos(parser)

    parser = command("move", "file a record under the right asset", _move)
    parser.add_argument("id", metavar="ID")
    parser.add_argument("asset", metavar="ASSET")

    command("void", "take a record out of every answer, keeping its history", _void).add_argument("id", metavar="ID")

    parser = command("correct", "correct a value, keeping the original visible", _correct)
    parser.add_argument("id", metavar="ID")
    _add_values(parser)

    parser = command("change-rule", "change a rule's value, or propose that", _change_rule)
    parser.add_argument("setting", metavar="SETTING")
    parser.add_argument("value", metavar="VALUE")
    parser.add_argument("--for", dest="scope", default="", metavar="SCOPE", help="a type, area or asset (default: all)")
    parser.add_argument("--from", dest="start", metavar="DATE", help="its first day (default: today)")
    parser.add_argument("--to", dest="end", metavar="DATE", help="its last day (default: none)")

    parser = command("proposals", "list proposed rule changes, or decide on one", _proposals)
    decision = parser.add_mutually_exclusive_group()
    decision.add_argument("--approve", metavar="ID")
    decision.add_argument("--reject", metavar="ID")

    parser = command("undo", "take back a change: by default, your last one", _undo)
    parser.add_argument("id", nargs="?", default="", metavar="ID")

    parser = command("history", "show a record's versions, or the latest changes", _history, changes=False)
    parser.add_argument("id", nargs="?", default="", metavar="ID")

    parser = command("conflicts", "list values that are in dispute, or settle one", _conflicts)
    parser.add_argument("id", nargs="?", default="", metavar="ID")
    parser.add_argument("--keep", type=int, metavar="NUMBER", help="the choice to keep, as the list numbers it")


def _add_values(parser: argparse.ArgumentParser) -> None:
    # Not "*": argparse would match that with nothing, and then refuse the values that follow an option.
    values = parser.add_argument("values", nargs="+", default=[], metavar="FIELD=VALUE")
    values.required = False


def _add_photos(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--photo", action="append", default=[], metavar="FILE", help="attach a photo; may be repeated")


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


def _run(action: Action, args: argparse.Namespace) -> int:
    with Copilot(args.home) as copilot:
        answer = action(copilot, args)
    if args.json:
        print_json(answer.to_json())
    else:
        say(answer.text)
    return 0


def _record(copilot: Copilot, args: argparse.Namespace) -> Answer:
    values = _pairs(args.values)
    return copilot.record(args.topic, values, user=args.user, photos=args.photo, today=shared.today_of(args))


def _steps(copilot: Copilot, args: argparse.Namespace) -> Answer:
    return copilot.steps(args.id)


def _edit(copilot: Copilot, args: argparse.Namespace) -> Answer:
    return copilot.edit(args.id, _pairs(args.values), reason=args.reason, user=args.user, photos=args.photo)


def _move(copilot: Copilot, args: argparse.Namespace) -> Answer:
    return copilot.move(args.id, args.asset, reason=args.reason, user=args.user)


def _void(copilot: Copilot, args: argparse.Namespace) -> Answer:
    return copilot.void(args.id, reason=args.reason, user=args.user)


def _correct(copilot: Copilot, args: argparse.Namespace) -> Answer:
    return copilot.correct(args.id, _pairs(args.values), reason=args.reason, user=args.user)


def _change_rule(copilot: Copilot, args: argparse.Namespace) -> Answer:
    start, end = (read_day(day) if day else None for day in (args.start, args.end))
    return copilot.change_rule(
        args.setting, args.value, scope=args.scope, start=start, end=end, reason=args.reason, user=args.user
    )


def _proposals(copilot: Copilot, args: argparse.Namespace) -> Answer:
    if key := args.approve or args.reject:
        return copilot.decide(key, approve=bool(args.approve), reason=args.reason, user=args.user)
    return copilot.proposals()


def _undo(copilot: Copilot, args: argparse.Namespace) -> Answer:
    return copilot.undo(args.id, reason=args.reason, user=args.user)


def _history(copilot: Copilot, args: argparse.Namespace) -> Answer:
    return copilot.history(args.id)


def _conflicts(copilot: Copilot, args: argparse.Namespace) -> Answer:
    if bool(args.id) != (args.keep is not None):
        raise InputError("To settle a conflict, give both its id and --keep NUMBER.")
    if args.id:
        return copilot.resolve(args.id, args.keep, reason=args.reason, user=args.user)
    return copilot.conflicts()
