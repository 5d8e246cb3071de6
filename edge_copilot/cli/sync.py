"""sync."""

import argparse
import sys
import threading
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from edge_copilot.cli.shared import Commands, add_json, counted, home_of, print_json, say, warn
from edge_copilot.errors import CopilotError, InputError
from edge_copilot.freshness import span_in_words

if TYPE_CHECKING:
    from edge_sync import Report

LONGEST_INTERVAL_SECONDS = 7 * 24 * 3600


def register(commands: Commands) -> None:
    parser = commands.add_parser("sync", help="exchange records with a folder, a base station or an S3 bucket")
    parser.add_argument(
        "remote", nargs="?", metavar="REMOTE", help="FOLDER, https://BASE or s3://BUCKET (default: the one used last)"
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--status", action="store_true", help="show the last sync and what is waiting, with no network")
    mode.add_argument("--watch", action="store_true", help="keep syncing whenever the remote can be reached")
    mode.add_argument("--check", action="store_true", help="also read the whole remote, and repair what is damaged")
    parser.add_argument("--code", metavar="CODE", help="pair with a base, using a code from `base pair`")
    parser.add_argument("--interval", type=int, default=30, metavar="SECONDS", help="between syncs, with --watch")
    parser.add_argument("--no-photos", action="store_true", help="exchange records only; photos keep waiting")
    add_json(parser)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    import edge_sync

    home, remote = home_of(args), args.remote
    if args.status:
        if remote or args.code:
            raise InputError("--status describes the remote used last, and takes no other.")
        return _status(home, args.json)
    if not 1 <= args.interval <= LONGEST_INTERVAL_SECONDS:
        raise InputError(f"--interval must be from 1 to {LONGEST_INTERVAL_SECONDS:,} seconds.")
    if args.code or (remote and remote.lower().startswith("https://") and "#" in remote):
        remote = edge_sync.pair(home, remote or edge_sync.status(home).remote or "", args.code)
        print(f"Paired with {remote}.", file=sys.stderr)
    if args.watch:
        return _watch(home, remote, args)
    from tqdm import tqdm

    with tqdm(unit=" pieces", disable=None, leave=False) as bar:

        def progress(stage: str, done: int, total: int) -> None:
            bar.total = total
            bar.set_description(stage.capitalize(), refresh=False)
            bar.update(done - bar.n)

        report = edge_sync.sync(home, remote, progress=progress, photos=not args.no_photos, check=args.check)
    _show(report, args.json)
    return 0


def _amount(records: int, photos: int) -> str:
    return " and ".join(counted(*pair) for pair in ((records, "record"), (photos, "photo")) if pair[0]) or "nothing"


def _show(report: "Report", as_json: bool) -> None:
    warn(report.warnings)
    if as_json:
        print_json(asdict(report))
    else:
        sent, received = (
            _amount(report.records_sent, report.photos_sent),
            _amount(report.records_received, report.photos_received),
        )
        say(f"Synced with {report.remote}: sent {sent}, received {received}.")


def _watch(home: Path, remote: str | None, args: argparse.Namespace) -> int:
    import edge_sync

    # What was last shown, so that an unchanged state is not repeated all day.
    shown: object = None

    def synced(report: "Report") -> None:
        nonlocal shown
        moved = report.records_sent + report.records_received + report.photos_sent + report.photos_received
        if moved or shown != report.warnings:
            _show(report, args.json)
        shown = report.warnings

    def failed(error: CopilotError, wait: float) -> None:
        nonlocal shown
        if shown != str(error):
            print(f"edge-copilot: {error} Still trying.", file=sys.stderr, flush=True)
        shown = str(error)

    edge_sync.watch(
        home,
        remote,
        on_sync=synced,
        on_failure=failed,
        stop=threading.Event(),
        interval=args.interval,
        photos=not args.no_photos,
    )
    return 0


def ago(moment: str) -> str:
    age = datetime.now(UTC) - datetime.fromisoformat(moment)
    if age.total_seconds() < -60:
        return f"{moment}, which is ahead of this device's clock"
    return f"{moment}, {span_in_words(age) + ' ago' if age.total_seconds() >= 60 else 'just now'}"


def _status(home: Path, as_json: bool) -> int:
    import edge_sync

    status = edge_sync.status(home)
    if as_json:
        print_json(asdict(status))
        return 0
    say(f"Remote: {status.remote or 'none yet'}")
    say(f"Last sync: {ago(status.last_sync) if status.last_sync else 'never'}")
    say(f"Waiting to be sent: {_amount(status.records_to_send, status.photos_to_send)}")
    if status.segments_to_fetch:
        say(f"Still to be fetched: {counted(status.segments_to_fetch, 'segment')} of records")
    if status.photos_to_fetch:
        say(f"Not on this device yet: {counted(status.photos_to_fetch, 'photo')}")
    return 0
