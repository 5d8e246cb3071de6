"""doctor."""

import argparse
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from edge_copilot.cli import shared
from edge_copilot.cli.shared import Commands, counted, home_of, print_json, say, warn
from edge_copilot.store.shared import Store


def register(commands: Commands) -> None:
    parser = commands.add_parser("doctor", help="check this device and its home; back up, restore or rebuild")
    shared.add_model(parser)
    shared.add_json(parser)
    parser.set_defaults(run=_check)
    actions = parser.add_subparsers(title="instead of checking", metavar="ACTION")

    backup = actions.add_parser("backup", help="copy the home, which may be in use, into a new folder")
    backup.add_argument("folder", type=Path, metavar="DIR")
    backup.set_defaults(run=_backup)

    restore = actions.add_parser("restore", help="replace the home with a backup, keeping the home and its later work")
    restore.add_argument("folder", type=Path, metavar="DIR")
    restore.add_argument("--exact", action="store_true", help="carry nothing over from the home that is replaced")
    restore.set_defaults(run=_restore)

    rebuild = actions.add_parser("rebuild", help="derive the tables and the search index again from the log")
    rebuild.set_defaults(run=_rebuild)
    for action in (backup, restore, rebuild):
        action.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print JSON")


def _check(args: argparse.Namespace) -> int:
    from edge_copilot.doctor import examine

    findings = examine(home_of(args), args.model)
    sound = all(finding.state != "problem" for finding in findings)
    lines = [f"{f.state:8}{f.check:9}{f.detail}" + (f"\n{'':17}{f.remedy}" if f.remedy else "") for f in findings]
    _tell(args, {"ok": sound, "findings": [asdict(finding) for finding in findings]}, *lines)
    return 0 if sound else 1


def _tell(args: argparse.Namespace, facts: object, *lines: str) -> None:
    if args.json:
        print_json(facts)
    else:
        say("\n".join(filter(None, lines)))


def _backup(args: argparse.Namespace) -> int:
    from edge_sync.backup import back_up

    damaged = back_up(home_of(args), args.folder)
    warn([f"{name} is damaged, and so is its copy. Keep your earlier backups." for name in damaged])
    said = f"Backed up to {args.folder}. It holds everyone's private memory and this device's keys, unencrypted."
    _tell(args, {"folder": str(args.folder), "damaged": damaged}, said)
    return 1 if damaged else 0


def _restore(args: argparse.Namespace) -> int:
    from edge_sync.restore import restore

    done = restore(args.folder, home_of(args), exact=args.exact)
    warn(done.warnings)
    _tell(
        args,
        asdict(done),
        f"Restored {home_of(args)}, which now writes under a new device id.",
        f"Carried over {counted(done.entries_carried, 'later record')}." if done.entries_carried else "",
        "Kept this device's own chats, notes and drafts." if "private.db" in done.files_carried else "",
        f"The home that it replaced is in {done.replaced}." if done.replaced else "",
    )
    return 0


def _rebuild(args: argparse.Namespace) -> int:
    with closing(Store(home_of(args))) as store, store.writing():
        store.tables.rebuild()
        entries = store.db.execute("SELECT count(*) FROM entries").get
    _tell(args, {"entries": entries}, f"Rebuilt the tables from {counted(entries, 'record')} in the log.")
    return 0
