"""pin, and the check that other commands make where IT requires PINs."""

import argparse
import getpass
import os
import sys
from contextlib import closing

from edge_copilot.cli.shared import Commands, home_of, say
from edge_copilot.errors import InputError
from edge_copilot.pins import Pins
from edge_copilot.store.private import PrivateStore

PIN, NEW_PIN, PASSCODE = "EDGE_COPILOT_PIN", "EDGE_COPILOT_NEW_PIN", "EDGE_COPILOT_IT_PASSCODE"


def register(commands: Commands) -> None:
    parser = commands.add_parser("pin", help="set, reset or require PINs on this device")
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    actions.add_parser("set", help="set or change a person's PIN").add_argument("person", metavar="ID")
    actions.add_parser("reset", help="drop a forgotten PIN").add_argument("person", metavar="ID")
    actions.add_parser("require", help="require PINs, and set IT's passcode")
    actions.add_parser("optional", help="stop requiring PINs")
    parser.set_defaults(run=_run)


def read_secret(variable: str, prompt: str, *, new: bool = False) -> str:
    """Never from an argument, which other users of the machine could see."""
    if variable in os.environ:
        return os.environ[variable]
    if not (sys.stdin and sys.stdin.isatty()):
        raise InputError(f"{prompt} is needed. With no terminal to ask in, set {variable}.")
    secret = getpass.getpass(f"{prompt}: ")
    if new and getpass.getpass("Once more: ") != secret:
        raise InputError("The two differ, so nothing was changed.")
    return secret


def _run(args: argparse.Namespace) -> int:
    with closing(PrivateStore(home_of(args))) as private:
        pins = Pins(private)
        if args.action == "set":
            current = read_secret(PIN, "The current PIN") if pins.has(args.person) else ""
            pins.set(args.person, read_secret(NEW_PIN, "The new PIN", new=True), current)
            say(f"The PIN of {args.person} is set.")
        elif args.action == "require":
            pins.require(read_secret(PASSCODE, "A passcode for IT", new=True))
            say("PINs are now required on this device, in the app and on the command line.")
        else:
            passcode = read_secret(PASSCODE, "IT's passcode") if pins.required else ""
            if args.action == "reset":
                pins.reset(args.person, passcode)
                say(f"{args.person} has no PIN now, and can set a new one.")
            else:
                pins.make_optional(passcode)
                say("PINs are optional on this device.")
    return 0


def admit(args: argparse.Namespace) -> None:
    """Where PINs are required, a command that takes --user needs one, and their PIN."""
    args.pin_checked = False
    if not hasattr(args, "user") or not os.path.isfile(home_of(args) / "private.db"):  # noqa: PTH113 - never raises
        return
    with closing(PrivateStore(home_of(args))) as private:
        pins = Pins(private)
        if not pins.required:
            return
        if not args.user:
            raise InputError("IT requires PINs on this device. Say who you are with --user ID.")
        pins.check(args.user, read_secret(PIN, f"The PIN of {args.user}") if pins.has(args.user) else "")
        args.pin_checked = True
