"""demo."""

import argparse
import os
import sys
from pathlib import Path

import edge_models

from edge_copilot import Copilot
from edge_copilot.cli import app, shared
from edge_copilot.cli.shared import Commands, say


def register(commands: Commands) -> None:
    parser = commands.add_parser("demo", help="load a fictional field, get a model, and answer a few questions")
    parser.add_argument("--size", type=int, default=24, metavar="N", help="the number of assets (default 24)")
    parser.add_argument("--years", type=float, default=2, help="the years of records (default 2)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--charts", type=Path, metavar="DIR", help="where to write the charts (default: in the home)")
    parser.add_argument(
        "--no-app", action="store_true", help="stop after the answers; in a terminal, the app opens next"
    )
    shared.add_model(parser)
    parser.set_defaults(run=_demo)


def _demo(args: argparse.Namespace) -> int:
    from edge_copilot.demo import tour

    # Fictional records get a home of their own, unless one is named.
    home = shared.home_of(args)
    home = home if args.home or os.environ.get("EDGE_COPILOT_HOME") else home.with_name("demo")
    with Copilot(home, model=args.model) as copilot:
        loaded = tour.load(copilot, size=args.size, years=args.years, seed=args.seed)
        say(f"{'Loaded a' if loaded else 'Using the'} fictional field in {home}.")
        if args.model is None:
            _get_models()
        copilot.searcher.fill_vectors()
        copilot.warm_up()
        charts = args.charts or copilot.home / "charts"
        charts.mkdir(parents=True, exist_ok=True)
        for number, question in enumerate(tour.QUESTIONS, 1):
            say(f"\n> {question}")
            answer = copilot.ask(question)
            shared.print_answer(answer)
            if shared.write_chart(answer, charts / f"{number}.png"):
                say(f"Chart: {charts / f'{number}.png'}")
    say(f'\nAsk your own: edge-copilot --home "{home}" chat')
    if not args.no_app and sys.stdout.isatty() and app.is_installed():
        app.open_app(copilot.home, model=args.model)
    return 0


def _get_models() -> None:
    from edge_models.library import embedding_model

    for name, present in ((None, edge_models.installed()), (embedding_model().name, embedding_model().path.is_file())):
        try:
            if not present:
                edge_models.pull(name)
        except edge_models.ModelError as error:
            print(f"Going on without that model. {error}", file=sys.stderr)
