"""import and export."""

import argparse
import sys

from edge_copilot import Copilot
from edge_copilot.cli.shared import Commands, add_json, print_json, progress_bar, say
from edge_copilot.intake import Options

MOST_LINES_SHOWN = 50


def register(commands: Commands) -> None:
    parser = commands.add_parser("import", help="load records and documents")
    parser.add_argument("paths", nargs="+", metavar="PATH", help="folders, files or zip files")
    parser.add_argument(
        "--pack", metavar="DIR", help="the pack that describes them, in place of a shipped or inferred one"
    )
    parser.add_argument(
        "--dates", choices=("dmy", "mdy"), default="", help="whether 03/04 has the day or the month first"
    )
    parser.add_argument("--decimal", choices=(".", ","), default="", metavar="MARK", help="the decimal mark: . or ,")
    parser.add_argument("--encoding", default="", metavar="NAME", help="the files' encoding, such as cp1251")
    parser.add_argument("--replace", action="store_true", help="retract what these files and folders no longer have")
    parser.add_argument("--force", action="store_true", help="take these values even if the store has newer ones")
    add_json(parser)
    parser.set_defaults(run=_import)

    parser = commands.add_parser("export", help="write every record and document in the layout that import reads")
    parser.add_argument("folder", metavar="DIR")
    parser.set_defaults(run=_export)


def _import(args: argparse.Namespace) -> int:
    options = Options(args.dates, args.decimal, args.encoding)
    with Copilot(args.home) as copilot, progress_bar("Importing", "files") as progress:
        report = copilot.import_files(
            args.paths, pack=args.pack, replace=args.replace, force=args.force, progress=progress, options=options
        )
    for file, line, cause in report.set_aside[:MOST_LINES_SHOWN]:
        print(f"Set aside: {file}{f', line {line}' if line else ''}: {cause}.", file=sys.stderr)
    if report.rejected > MOST_LINES_SHOWN:
        print(f"{report.rejected - MOST_LINES_SHOWN:,} more lines were set aside.", file=sys.stderr)
    for warning in report.warnings:
        print(warning, file=sys.stderr)
    if args.json:
        print_json(report.counts())
        return 0
    say(", ".join(f"{count:,} {name}" for name, count in report.counts().items()) + ".")
    if report.understood:
        say("\n" + "\n".join(report.understood))
    if report.questions:
        say("\nQuestions to try:\n" + "\n".join(f'  edge-copilot ask "{question}"' for question in report.questions))
    return 0


def _export(args: argparse.Namespace) -> int:
    with Copilot(args.home) as copilot:
        say(f"Wrote {copilot.export(args.folder):,} records and documents to {args.folder}.")
    return 0
