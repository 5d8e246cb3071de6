"""Opening the home for a command that may use the model."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from edge_models import machine
from edge_models.library import is_wanted

from edge_copilot import Copilot


@contextmanager
def copilot_with_model(args: argparse.Namespace) -> Iterator[Copilot]:
    """The model runs in a child process, and loads on a spare core while the home opens and the question is read."""
    if not is_wanted(args.model):
        with Copilot(args.home, model="none") as copilot:
            yield copilot
        return
    from edge_models.isolated import IsolatedRuntime

    with closing(IsolatedRuntime(args.model, _tell)) as runtime:
        if machine.usable_cores() > 1:
            runtime.begin_loading()
        with Copilot(args.home, model=runtime) as copilot:
            yield copilot


def _tell(_successor: str, problem: str) -> None:
    print(f"edge-copilot: {problem}", file=sys.stderr)
