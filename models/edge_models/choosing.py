"""Constrained decoding over a finite set of replies, with a token trie.

At each fork, the model's probabilities are normalised over the tokens that can come next. An option's probability
is the product along its path. Between forks there is nothing to decide, so nothing is asked.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from edge_models.chat import shared_length
from edge_models.llama import Logits, Tokens

NEGLIGIBLE = 0.01
_WAVE = 8  # forks evaluated in one batch


@dataclass(frozen=True)
class _Branch:
    path: Tokens
    options: tuple[int, ...]
    mass: float


def common_start(options: Sequence[Tokens]) -> Tokens:
    first = min(options)
    return first[: shared_length(first, max(options))]


def weigh(
    options: Sequence[Tokens],
    logits_after: Callable[[list[Tokens]], list[Logits]],
    endings: Sequence[int],
    negligible: float = NEGLIGIBLE,
) -> list[float]:
    """Each option's probability.

    Where one option is the start of another, it gets the probability of the `endings`. A branch that is negligible
    and cannot hold the winner is not explored: its options share its probability evenly.
    """
    probabilities = [0.0] * len(options)
    best = 0.0
    waiting: list[_Branch] = []
    found = [_Branch(common_start(options), tuple(range(len(options))), 1.0)]
    while True:
        for branch in found:
            share = branch.mass / len(branch.options)
            for option in branch.options:
                probabilities[option] = share
            if all(options[option] == branch.path for option in branch.options):
                best = max(best, share)
            else:
                waiting.append(branch)
        waiting.sort(key=lambda branch: -branch.mass)
        worth = min(negligible, best or waiting[0].mass) if waiting else 0.0
        wave = [branch for branch in waiting[:_WAVE] if branch.mass >= worth]
        if not wave:
            return probabilities
        del waiting[: len(wave)]
        predictions = logits_after([branch.path for branch in wave])
        found = [
            child
            for branch, logits in zip(wave, predictions, strict=True)
            for child in _fork(branch, logits, options, endings)
        ]


def _fork(branch: _Branch, logits: Logits, options: Sequence[Tokens], endings: Sequence[int]) -> list[_Branch]:
    depth = len(branch.path)
    groups: dict[int | None, list[int]] = defaultdict(list)
    for option in branch.options:
        groups[options[option][depth] if len(options[option]) > depth else None].append(option)
    stop = np.logaddexp.reduce(logits[[token for token in endings if token not in groups]], initial=-1e30)
    scores = np.maximum(np.array([stop if token is None else logits[token] for token in groups], np.float64), -1e30)
    weights = np.exp(scores - scores.max())
    return [
        _Branch(common_start([options[option] for option in group]), tuple(group), branch.mass * float(weight))
        for group, weight in zip(groups.values(), weights / weights.sum(), strict=True)
    ]
