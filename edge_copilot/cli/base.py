"""base, and the commands that manage one."""

import argparse
import signal
import threading
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edge_copilot.cli.shared import Commands, add_json, counted, home_of, print_json, say, warn
from edge_copilot.errors import InputError

if TYPE_CHECKING:
    from edge_sync.base.station import Station

MAX_CODES, MAX_DAYS, DEFAULT_DAYS = 20_000, 365, 7


def register(commands: Commands) -> None:
    parser = commands.add_parser("base", help="run a base station that devices sync with, or manage one")
    parser.add_argument(
        "--listen", default="127.0.0.1", metavar="HOST", help="0.0.0.0 for every network (default: this machine only)"
    )
    parser.add_argument("--port", type=int, metavar="N", help="default: 8765; 0 takes any free port")
    parser.add_argument("--inbox", type=Path, metavar="DIR", help="the folder to watch (default: inbox, in the home)")
    parser.set_defaults(run=_serve)
    actions = parser.add_subparsers(title="to manage a base, running or not", metavar="ACTION")

    pair = actions.add_parser("pair", help="issue one-time pairing codes")
    pair.add_argument("names", nargs="*", metavar="NAME", help="one code for each device named")
    pair.add_argument("--count", type=int, metavar="N", help="this many codes, for devices that give their own names")
    pair.add_argument("--days", type=int, default=DEFAULT_DAYS, metavar="N", help="how long they last (default: 7)")
    pair.add_argument("--address", metavar="URL", help="where devices reach the base (default: where it listened last)")
    pair.add_argument(
        "--sheet", type=Path, metavar="FILE", help="write the codes and QR codes as an HTML page to print"
    )
    add_json(pair)
    pair.set_defaults(run=_pair)

    devices = actions.add_parser("devices", help="list the devices, with their last sync and their versions")
    add_json(devices)
    devices.set_defaults(run=_devices)

    revoke = actions.add_parser("revoke", help="shut out a lost device, or cancel the codes not yet used")
    what = revoke.add_mutually_exclusive_group(required=True)
    what.add_argument("device", nargs="?", metavar="DEVICE", help="its id or name")
    what.add_argument("--codes", action="store_true", help="cancel every unused code")
    revoke.set_defaults(run=_revoke)

    export = actions.add_parser("export", help="write everything that has reached the base, as `export` does")
    export.add_argument("folder", type=Path, metavar="DIR")
    export.set_defaults(run=_export)

    backup = actions.add_parser("backup", help="copy the base into a new folder, in which `base` can be run")
    backup.add_argument("folder", type=Path, metavar="DIR")
    backup.set_defaults(run=_backup)

    check = actions.add_parser("check", help="read everything that the base serves, and repair what is damaged")
    check.set_defaults(run=_check)


def _station(args: argparse.Namespace, create: bool = False) -> "Station":
    from edge_sync.base.station import Station

    return Station(home_of(args), create=create)


def _serve(args: argparse.Namespace) -> int:
    from edge_sync.base.inbox import Inbox
    from edge_sync.base.running import serving, tend
    from edge_sync.wire import DEFAULT_PORT

    if not args.listen.strip():
        raise InputError("--listen needs an address. For every network, give 0.0.0.0.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _station(args, create=True) as station:
        inbox = Inbox(args.inbox or station.home / "inbox", station, say)
        # What the base already holds is there for the first device that connects.
        warn(station.absorb().warnings)
        with serving(station, args.listen, DEFAULT_PORT if args.port is None else args.port) as address:
            say(f"The base is at {address}")
            if args.listen == "127.0.0.1":
                say("Only this machine can reach it. For other devices, start it with --listen 0.0.0.0.")
            say(f"Its inbox is {inbox.folder}")
            if not station.registry.devices():
                _show_codes(station, address, [""], DEFAULT_DAYS)
            try:
                tend(station, inbox, say, threading.Event())
            except KeyboardInterrupt:
                say("The base has stopped.")
    return 0


def _pair(args: argparse.Namespace) -> int:
    if args.names and args.count is not None:
        raise InputError("Give names or --count, not both.")
    count = len(args.names) or (1 if args.count is None else args.count)
    if not 1 <= count <= MAX_CODES:
        raise InputError(f"From 1 to {MAX_CODES:,} codes can be issued at once.")
    if not 1 <= args.days <= MAX_DAYS:
        raise InputError(f"A code lasts from 1 to {MAX_DAYS} days.")
    with _station(args) as station:
        address = args.address or station.registry.address
        if not address or not address.startswith("https://") or len(address) > 300 or not address.isprintable():
            raise InputError("Give the base's address: --address https://HOST:PORT")
        _show_codes(station, address, args.names or [""] * count, args.days, args.sheet, args.json)
    return 0


def _show_codes(
    station: "Station", address: str, names: list[str], days: int, sheet: Path | None = None, as_json: bool = False
) -> None:
    from edge_sync.base import invitations

    codes = station.issue_codes(names, timedelta(days=days))
    issued = [invitations.Invitation(name, address, str(code)) for name, code in zip(names, codes, strict=True)]
    if sheet:
        invitations.write_sheet(issued, sheet)
    if as_json:
        print_json([invitation._asdict() | {"url": invitation.url} for invitation in issued])
        return
    say(f"Each code pairs one device, within {counted(days, 'day')}. On the device, run:")
    for invitation in issued:
        say(f"  {invitation.command}{f'    # {invitation.name}' if invitation.name else ''}")
    if len(issued) == 1:
        invitations.print_qr(issued[0])


def _devices(args: argparse.Namespace) -> int:
    with _station(args) as station:
        devices: list[dict[str, Any]] = [device._asdict() for device in station.registry.devices()]
    if args.json:
        print_json(devices)
    elif not devices:
        say("No device has paired yet. `base pair` issues a code.")
    else:
        from edge_copilot.query.result import Column, Result
        from edge_copilot.visuals import text_table

        names = ["id", "name", "last_sync", "app", "model", "pack", "revoked"]
        columns = [
            Column(name, name.replace("_", " "), "time" if name in ("last_sync", "revoked") else "text")
            for name in names
        ]
        say(text_table(Result(columns, [[device[name] for name in names] for device in devices]), len(devices)))
    return 0


def _revoke(args: argparse.Namespace) -> int:
    with _station(args) as station:
        if args.codes:
            say(f"Cancelled {counted(station.registry.cancel_codes(), 'unused code')}.")
        else:
            device = station.registry.revoke(args.device)
            say(f"Revoked {device.id} {device.name}. What it has already sent is kept.")
    return 0


def _export(args: argparse.Namespace) -> int:
    with _station(args) as station:
        count, report = station.export(args.folder)
    warn(report.warnings)
    say(f"Wrote {count:,} records and documents to {args.folder}.")
    return 0


def _backup(args: argparse.Namespace) -> int:
    with _station(args) as station:
        station.back_up(args.folder)
    say(f"Backed up to {args.folder}. It holds the base's private key, so keep it safe.")
    return 0


def _check(args: argparse.Namespace) -> int:
    with _station(args) as station:
        report = station.absorb(check=True)
    warn(report.warnings)
    say("Checked." if report.warnings else "Checked: nothing is damaged.")
    return 0
