"""rules."""

import argparse

from edge_copilot import Copilot
from edge_copilot.cli.shared import Commands, add_json, print_json, say


def register(commands: Commands) -> None:
    parser = commands.add_parser("rules", help="list what was understood from the manuals and memos, and what was not")
    add_json(parser)
    parser.set_defaults(run=_rules)


def _rules(args: argparse.Namespace) -> int:
    with Copilot(args.home) as copilot:
        listing = copilot.rules()
    if args.json:
        print_json(listing.to_json())
        return 0
    parts = {
        "Rules": [f"{rule['topic']} ({rule['kind']}): {rule['statement']}" for rule in listing.rules],
        "Understood": [item.text + (f"\n    “{item.quote}”" if item.quote else "") for item in listing.understood],
        "Not found in any document": [item["label"] for item in listing.missing],
        "Disagreements": listing.disagreements,
        "Passages that look like rules but were not understood": [
            f"{passage['citation']}: {passage['text']}" for passage in listing.not_understood
        ],
    }
    say("\n\n".join("\n  ".join([f"{title}:", *lines]) for title, lines in parts.items() if lines))
    return 0
