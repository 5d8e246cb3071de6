"""mcp."""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

from edge_copilot.cli import shared
from edge_copilot.cli.opening import copilot_with_model
from edge_copilot.cli.pins import PIN
from edge_copilot.cli.shared import Commands
from edge_copilot.errors import InputError
from edge_copilot.pins import Pins


def register(commands: Commands) -> None:
    parser = commands.add_parser("mcp", help="lend the tools to another agent, over standard input and output")
    parser.add_argument("--user", default="", metavar="ID", help="act as this person, and see their private memory")
    parser.add_argument("--allow-writes", action="store_true", help="let `ask` make changes in that person's name")
    shared.add_model(parser)
    shared.add_today(parser)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    if not find_spec("mcp"):
        raise InputError("The MCP SDK is not installed. Run `pip install edge-copilot[mcp]`.")
    from edge_copilot.mcp.server import build_server
    from edge_copilot.mcp.tools import Tools

    with copilot_with_model(args) as copilot, ThreadPoolExecutor(1) as worker:
        if not args.pin_checked:
            _check_own_pin(Pins(copilot.private), args.user)
        tools = Tools(copilot, user=args.user, writable=args.allow_writes, today=shared.today_of(args))
        build_server(tools, worker).run("stdio")
    return 0


def _check_own_pin(pins: Pins, user: str) -> None:
    """A PIN that a person chose to set keeps agents out too, whether or not IT requires one."""
    if user and pins.has(user):
        if PIN not in os.environ:
            raise InputError(f"{user} has a PIN. Set {PIN} in the server's environment.")
        pins.check(user, os.environ[PIN])
