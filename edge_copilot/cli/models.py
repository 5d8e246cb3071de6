"""`edge-copilot models`: fetch, add, list and pick the language model."""

import argparse
import sys
from pathlib import Path

import edge_models
from edge_models import large_embedding, machine
from edge_models.catalog import embedding_entry, entries
from edge_models.library import embedding_model

from edge_copilot.cli.shared import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser("models", help="fetch, add, list and pick the language model")
    parser.set_defaults(run=_list)
    actions = parser.add_subparsers(metavar="ACTION")

    pull = actions.add_parser("pull", help="download a model")
    pull.add_argument("name", nargs="?", metavar="NAME", help="by default, the best that this device can get and run")
    pull.set_defaults(run=_pull)

    path = actions.add_parser("path", help="print the file of the model in use")
    path.add_argument("name", nargs="?", metavar="NAME", help="another installed model")
    path.set_defaults(run=_path)

    add = actions.add_parser("add", help="copy a GGUF file in, from a USB stick for example, and use it")
    add.add_argument("file", type=Path, metavar="FILE")
    add.set_defaults(run=_add)

    actions.add_parser("list", help="show the catalog and what is installed").set_defaults(run=_list)

    use = actions.add_parser("use", help="pick the installed model that answers")
    use.add_argument("name", metavar="NAME")
    use.set_defaults(run=_use)


def _pull(args: argparse.Namespace) -> int:
    model = edge_models.pull(args.name)
    print(f"Ready: {model.label}, in {model.path}")
    if model not in (embedding_model(), large_embedding.model()) and (current := edge_models.resolve()) != model:
        print(f"{current.label} stays in use. To switch, run `edge-copilot models use {model.name}`.")
    if args.name is None:
        try:
            print(f"Ready for search: {edge_models.pull(embedding_model().name).label}")
        except edge_models.ModelError as error:
            print(f"Search will go by keywords alone. {error}", file=sys.stderr)
            return 0
        try:
            if large_embedding.entry().fits(machine.total_memory()):
                print(f"Ready for `index`: {edge_models.pull(large_embedding.entry().name).label}")
        except edge_models.ModelError as error:
            print(f"Search will go without its larger model. {error}", file=sys.stderr)
    return 0


def _path(args: argparse.Namespace) -> int:
    model = edge_models.resolve(args.name)
    print(model.label, file=sys.stderr)  # standard output holds the path alone, for scripts
    print(model.path)
    return 0


def _add(args: argparse.Namespace) -> int:
    print(f"Now using {edge_models.add(args.file).label}.")
    return 0


def _use(args: argparse.Namespace) -> int:
    print(f"Now using {edge_models.use(args.name).label}.")
    return 0


def _list(_: argparse.Namespace) -> int:
    rows = {
        name: (name, "not installed", f"{entry.download_size / 1e9:.1f} GB download", entry.label)
        for name, entry in entries().items()
    }
    for model in edge_models.installed():
        state = "in use" if model == edge_models.resolve() else "installed"
        rows[model.name] = (model.name, state, f"{model.path.stat().st_size / 1e9:.1f} GB", model.label)
    for entry, present in (
        (embedding_entry(), embedding_model().path.is_file()),
        (large_embedding.entry(), large_embedding.is_installed()),
    ):
        size = f"{entry.download_size / 1e9:.1f} GB download"
        rows[entry.name] = (entry.name, "in use" if present else "not installed", size, f"{entry.label}, for search")
    widths = [max(map(len, column)) for column in zip(*rows.values(), strict=True)]
    for row in rows.values():
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    return 0
