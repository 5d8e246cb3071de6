"""kit."""

import argparse
from pathlib import Path

from edge_copilot.cli.pins import PASSCODE, read_secret
from edge_copilot.cli.shared import Commands, home_of, say


def register(commands: Commands) -> None:
    parser = commands.add_parser("kit", help="write a folder from which a device installs everything, with no network")
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--model", metavar="NAME", help="the installed model to ship (default: the one in use)")
    parser.add_argument("--stand-in", action="store_true", help="allow a model that only stands in for Gemma")
    parser.add_argument("--data", action="store_true", help="add this home's shared records, without their photos")
    parser.add_argument("--base", default="", metavar="URL", help="where devices will sync")
    parser.add_argument("--require-pins", action="store_true", help="make devices require PINs; asks for IT's passcode")
    client = parser.add_mutually_exclusive_group()
    client.add_argument("--client", type=Path, metavar="FILE", help="Flet's client archive (default: fetch it)")
    client.add_argument("--no-client", action="store_true", help="devices will open the app in a browser")
    parser.add_argument(
        "--wheels", type=Path, action="append", default=[], metavar="DIR", help="wheels to ship: llama.cpp's, plug-ins"
    )
    parser.add_argument(
        "--extra", action="append", default=[], choices=["base", "mcp", "s3"], help="also ship this optional part"
    )
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    from edge_sync.kit.install import this_machine
    from edge_sync.kit.writing import Contents, write_kit

    contents = Contents(
        model=args.model,
        stand_in=args.stand_in,
        data=args.data,
        base=args.base,
        passcode=read_secret(PASSCODE, "A passcode for IT", new=True) if args.require_pins else None,
        window=not args.no_client,
        client=args.client,
        wheels=args.wheels,
        extras=args.extra,
    )
    model = write_kit(home_of(args), args.folder, contents)
    say(f"Wrote a kit with {model.label}, for {this_machine()}.")
    say(f"On each device, run: python {args.folder / 'install.py'}")
    return 0
