"""pack check, pack use and pack save."""

import argparse
import tempfile
from pathlib import Path

from edge_copilot import Copilot
from edge_copilot.cli.shared import Commands, counted, say
from edge_copilot.errors import InputError
from edge_copilot.packs import Pack, read_pack_folder
from edge_copilot.store.pack_folder import PackFolder, write_pack
from edge_copilot.store.shared import Store

_DEFAULT = "a pack's folder or its pack.toml (default: the one saved in the home)"


def register(commands: Commands) -> None:
    parser = commands.add_parser("pack", help="check, use or save the pack that describes the records")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    check = actions.add_parser("check", help="find a pack's first fault, with its file and line")
    check.add_argument("folder", nargs="?", metavar="DIR", help=_DEFAULT)
    check.set_defaults(run=_check)
    use = actions.add_parser("use", help="check a pack, and put it to use in this home")
    use.add_argument("folder", nargs="?", metavar="DIR", help=_DEFAULT)
    use.set_defaults(run=_use)
    save = actions.add_parser("save", help="write the pack in use as files to edit")
    save.add_argument("folder", nargs="?", metavar="DIR", help="where (default: the folder `pack` in the home)")
    save.set_defaults(run=_save)


def _chosen(store: Store, given: str | None) -> tuple[Path, dict[str, str]]:
    if given:
        folder = Path(given).parent if Path(given).is_file() else Path(given)
        return folder, read_pack_folder(folder)
    own = PackFolder(store)
    return own.path, own.edits() or store.pack_files


def _contents(pack: Pack) -> str:
    counts = {
        "topic": len(pack.topics),
        "rule": sum(bool(t.rule) for t in pack.topics.values()),
        "form": len(pack.forms),
    }
    return ", ".join(counted(count, noun) for noun, count in counts.items())


def _check(args: argparse.Namespace) -> int:
    from edge_copilot.packs.checking import use_checked

    with Copilot(args.home) as copilot, tempfile.TemporaryDirectory() as scratch:
        folder, files = _chosen(copilot.store, args.folder)
        trial = Store(Path(scratch))
        try:
            use_checked(trial, files, folder)
            say(f"The pack {trial.pack.name} has no faults: {_contents(trial.pack)}.")
        finally:
            trial.close()
        if not copilot.store.has_pack or files != copilot.store.pack_files:
            say(f"It is not the one in use. To use it: edge-copilot pack use {args.folder or ''}".rstrip())
    return 0


def _use(args: argparse.Namespace) -> int:
    from edge_copilot.packs.checking import use_checked

    with Copilot(args.home) as copilot:
        store, own = copilot.store, PackFolder(copilot.store)
        folder, files = _chosen(store, args.folder)
        # Storing a shipped pack's files would cut the home off from its upgrades.
        if not store.has_pack or files != store.pack_files:
            use_checked(store, files, folder)
        if own.path.is_dir() and not own.edits():
            own.save()
        say(f"The pack {store.pack.name} is in use: {_contents(store.pack)}.")
    return 0


def _save(args: argparse.Namespace) -> int:
    with Copilot(args.home) as copilot:
        own = PackFolder(copilot.store)
        folder = Path(args.folder) if args.folder else own.path
        if own.edits() if folder == own.path else (folder / "pack.toml").exists():
            raise InputError(f"{folder} holds a pack that would be overwritten. Name another folder.")
        if folder == own.path:
            own.save()
        else:
            write_pack(copilot.store.pack_files, folder)
        say(f"Saved the pack in {folder}.")
    return 0
