"""The command line. Each module here adds its commands with `register`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from edge_models.requests import ModelError

from edge_copilot.cli.pins import admit
from edge_copilot.errors import CopilotError

MODULES = (
    "demo",
    "files",
    "packs",
    "results",
    "asking",
    "chatting",
    "search",
    "rules",
    "recording",
    "sync",
    "base",
    "models",
    "pins",
    "app",
    "bench",
    "learning",
    "doctor",
    "kit",
    "mcp",
)


class _PrintVersion(argparse.Action):
    """argparse's own action needs the version at once, and looking it up would slow every command."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(import_module("importlib.metadata").version("edge-copilot"))
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="edge-copilot", description="Checked, cited answers about inspection records."
    )
    parser.add_argument("--home", metavar="DIR", help="the folder that holds the data (or set EDGE_COPILOT_HOME)")
    parser.add_argument(
        "--version", action=_PrintVersion, nargs=0, default=argparse.SUPPRESS, help="show the version and exit"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in MODULES:
        import_module(f"{__name__}.{name}").register(commands)
    return parser


def _parsed(arguments: Sequence[str] | None) -> argparse.Namespace:
    """argparse ends a list at the first option, so the FIELD=VALUE pairs after one are left over."""
    parser = build_parser()
    args, left = parser.parse_known_args(arguments)
    if left and ("values" not in args or any(argument.startswith("-") for argument in left)):
        parser.error(f"unrecognized arguments: {' '.join(left)}")
    if left:
        args.values = [*args.values, *left]
    return args


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "replace":
            # A Windows console or pipe may lack ° or §, which must not cost the answer.
            stream.reconfigure(errors="replace")
    args = _parsed(arguments)
    try:
        admit(args)
        return int(args.run(args))
    except (CopilotError, ModelError) as error:
        print(f"edge-copilot: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
