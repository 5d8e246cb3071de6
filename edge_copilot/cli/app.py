"""app."""

import argparse
from datetime import date
from importlib.util import find_spec
from pathlib import Path

import edge_models

from edge_copilot.cli import shared
from edge_copilot.cli.shared import Commands
from edge_copilot.errors import InputError


def register(commands: Commands) -> None:
    parser = commands.add_parser("app", help="open the app")
    parser.add_argument("--web", action="store_true", help="serve it to this machine's browser, and print its address")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="the port to serve on (default: a free one)")
    shared.add_model(parser)
    shared.add_today(parser)
    parser.set_defaults(run=_run)


def is_installed() -> bool:
    return all(find_spec(name) for name in ("flet", "flet_web", "flet_desktop", "flet_camera", "flet_geolocator"))


def open_app(
    home: Path, *, web: bool = False, port: int = 0, model: str | None = None, today: date | None = None
) -> None:
    if not is_installed():
        raise InputError("The app is not installed. Run `pip install edge-copilot[app]`.")
    if model not in (None, "none"):
        edge_models.resolve(model)
    from edge_ui.launch import run

    run(home, web=web, port=port, model=model, today=today)


def _run(args: argparse.Namespace) -> int:
    open_app(shared.home_of(args), web=args.web, port=args.port, model=args.model, today=shared.today_of(args))
    return 0
