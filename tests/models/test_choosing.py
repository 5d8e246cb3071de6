import numpy as np
import pytest
from edge_models.choosing import NEGLIGIBLE, weigh
from hypothesis import given
from hypothesis import strategies as st

END = 4
option_sets = st.lists(st.lists(st.integers(0, END - 1), max_size=5).map(tuple), min_size=1, max_size=25)


def logits_of(path, sharpness=3):
    return np.random.default_rng([len(path), *path]).normal(0, sharpness, END + 1).astype(np.float32)


def token_by_token(options, option):
    ended = [(*other, END) for other in options]
    probability = 1 / options.count(option)
    for depth, token in enumerate((*option, END)):
        allowed = {other[depth] for other in ended if other[:depth] == option[:depth]}
        weights = np.exp(logits_of(option[:depth]).astype(float))
        probability *= weights[token] / weights[list(allowed)].sum()
    return probability


@given(option_sets)
def test_probabilities_match_plain_decoding_and_pruning_keeps_the_winner(options):
    expected = [token_by_token(options, option) for option in options]
    exact = weigh(options, lambda paths: [logits_of(path) for path in paths], [END], negligible=0)
    pruned = weigh(options, lambda paths: [logits_of(path) for path in paths], [END])
    assert exact == pytest.approx(expected)
    assert pruned == pytest.approx(expected, abs=NEGLIGIBLE)
    assert sum(pruned) == pytest.approx(1)
    assert np.argmax(pruned) == np.argmax(exact)


def test_only_forks_that_matter_are_evaluated_and_in_batches():
    batches = []

    def logits_after(paths):
        batches.append(paths)
        return [np.array([5, 5, -5, 0, 0], np.float32) for _ in paths]

    options = [(3, first, 3, 3, last, 3) for first in (0, 1, 2) for last in (0, 1)]
    assert weigh(options, logits_after, [END]) == pytest.approx([0.25] * 4 + [0] * 2, abs=1e-4)
    assert batches == [[(3,)], [(3, 0, 3, 3), (3, 1, 3, 3)]]
    assert weigh([(1, 2)], logits_after, [END]) == [1]
    assert len(batches) == 2


def test_the_winner_is_found_when_every_branch_is_small():
    logits = np.zeros(301, np.float32)
    logits[7] = 0.5
    options = [(first, last) for first in range(300) for last in (0, 7)]
    assert options[np.argmax(weigh(options, lambda paths: [logits] * len(paths), [300]))] == (7, 7)
