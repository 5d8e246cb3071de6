"""search and index."""

import argparse
import textwrap
from dataclasses import asdict

from edge_copilot import Copilot
from edge_copilot.cli import shared
from edge_copilot.cli.shared import Commands, print_json, say
from edge_copilot.errors import InputError

MAX_HITS = 100
_SHOWN = 600


def register(commands: Commands) -> None:
    parser = commands.add_parser("search", help="find passages in manuals, reports and notes")
    parser.add_argument("query", metavar="QUERY")
    parser.add_argument(
        "--in", dest="within", action="append", default=[], metavar="NAME", help="a shelf, source, document or asset"
    )
    parser.add_argument("--limit", type=int, default=5, metavar="N", help="the most passages to show (default 5)")
    shared.add_user(parser)
    shared.add_today(parser)
    shared.add_json(parser)
    parser.set_defaults(run=_search)

    parser = commands.add_parser("index", help="embed new text, so that search finds it by meaning; safe to interrupt")
    parser.set_defaults(run=_index)


def _search(args: argparse.Namespace) -> int:
    if not 1 <= args.limit <= MAX_HITS:
        raise InputError(f"--limit must be from 1 to {MAX_HITS}, not {args.limit}.")
    with Copilot(args.home) as copilot:
        if unknown := [name for name in args.within if not copilot.searcher.knows(name)]:
            raise InputError(f"There is no shelf, source, document or asset called {unknown[0]!r}.")
        hits = copilot.search(
            args.query, user=args.user, within=args.within, today=shared.today_of(args), limit=args.limit
        )
    if args.json:
        print_json([asdict(hit) for hit in hits])
    else:
        shown = (f"{hit.citation} · {hit.title}\n{textwrap.indent(_clipped(hit.text), '  ')}" for hit in hits)
        say("\n\n".join(shown) or "Nothing fits.")
    return 0


def _clipped(text: str) -> str:
    return text if len(text) <= _SHOWN else text[:_SHOWN].rsplit(" ", 1)[0] + " …"


def _index(args: argparse.Namespace) -> int:
    from edge_models.embedding import open_embedder
    from edge_models.library import embedding_model

    if open_embedder() is None:
        raise InputError(f"There is no embedding model. Run `edge-copilot models pull {embedding_model().name}`.")
    with Copilot(args.home) as copilot, shared.progress_bar("Embedding", "sentences") as progress:
        added = copilot.searcher.fill_vectors(progress, thorough=True)
    say(f"Embedded {added:,} new sentences. Search is up to date.")
    return 0
