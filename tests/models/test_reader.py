"""The caches against uncached logits, on a tiny sliding-window model with random weights."""

import random

import numpy as np
import pytest
from edge_models.llama import Engine, Run, Work
from edge_models.prefixes import PrefixStore
from edge_models.reader import Reader
from edge_models.tuning import Settings

FIXED = 70


def noise(seed, length):
    return tuple(random.Random(seed).choices(range(4, 260), k=length))


@pytest.fixture(params=[False, True], ids=["by request", "flash attention"])
def new_engine(tiny_model, request):
    engines, settings = [], Settings(1, 1, 16, flash_attention=request.param)
    yield lambda: engines.append(Engine(tiny_model, 256, False, settings)) or engines[-1]
    for engine in engines:
        engine.close()


@pytest.fixture
def uncached(new_engine):
    engine = new_engine()

    def logits(tokens, fixed=FIXED):
        engine.make_room(Work(fixed, len(tokens) - fixed))
        engine.clear()
        return engine.feed([Run(0, 0, tokens)])[0]

    return logits


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "caché"


@pytest.fixture
def new_reader(new_engine, tiny_model, cache):
    def new(folder=cache, **settings):
        engine = new_engine()
        return Reader(engine, PrefixStore(folder, engine, tiny_model, **settings))

    return new


def close(a, b):
    return np.allclose(a, b, atol=0.02)


def test_the_model_shows_the_trap_of_trimming_into_a_restored_window(new_engine, uncached, tmp_path):
    """Without this, the other tests might pass on a model that cannot tell."""
    engine, tokens = new_engine(), noise(0, FIXED)
    engine.feed([Run(0, 0, tokens)])
    assert engine.save(tmp_path / "state", tokens)
    assert engine.restore(tmp_path / "state", tokens)
    assert engine.trim(0, FIXED - 5)
    assert not close(engine.feed([Run(0, FIXED - 5, tokens[-5:-3])])[0], uncached(tokens[:-3]))


def test_any_history_gives_the_same_logits_as_none(new_reader, uncached, tmp_path):
    prompts = [
        (noise(prefix, FIXED) + noise(7, shared) + noise(8, own), fixed)
        for prefix, fixed in [(0, FIXED), (1, FIXED), (0, FIXED - 5), (2, 0)]
        for shared, own in [(1, 0), (16, 0), (32, 0), (40, 3), (35, 60)]
    ]
    alone = {prompt: new_reader(tmp_path / str(n)).read(*prompt, None)[0] for n, prompt in enumerate(prompts)}
    assert all(close(logits, uncached(*prompt)) for prompt, logits in alone.items())

    reader, dice = new_reader(), random.Random(0)
    for prompt in dice.choices(prompts, k=150):
        assert np.array_equal(reader.read(*prompt, None)[0], alone[prompt])
        if dice.random() < 0.5:
            reader.explore([noise(3, 12), noise(4, 2)])
        else:
            reader.append(9)


def test_what_is_reused(new_reader):
    reader, first, second = new_reader(), noise(0, FIXED + 40), noise(1, FIXED + 40)
    asked = [first, first, first + noise(2, 5), second, first]
    assert [reader.read(tokens, FIXED, None)[1] for tokens in asked] == [0, FIXED + 40, FIXED + 32, 0, FIXED]
    assert new_reader().read(second, FIXED, None)[1] == FIXED


def test_branches_match_uncached_logits_even_when_lanes_and_cells_run_out(new_reader, uncached):
    reader, prompt = new_reader(), noise(0, FIXED + 20)
    reader.read(prompt, FIXED, None)
    paths = [()] * 8
    for wave, length in enumerate([1, 2, 1, 1, 1, 12, 30]):
        paths = [paths[n // 2] + noise(100 * wave + n, length) for n in range(8)]
        for path, logits in zip(paths, reader.explore(paths), strict=True):
            assert close(logits, uncached(prompt + path))


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:-9] + bytes([data[-9] ^ 64]) + data[-8:]],
    ids=["emptied", "cut short", "one bit"],
)
def test_a_damaged_state_is_recomputed(new_reader, cache, damage):
    tokens = noise(0, FIXED + 3)
    expected, _ = new_reader().read(tokens, FIXED, None)
    (state,) = cache.iterdir()
    state.write_bytes(damage(state.read_bytes()))
    logits, cached = new_reader().read(tokens, FIXED, None)
    assert np.array_equal(logits, expected)
    assert cached == 0
    assert new_reader().read(tokens, FIXED, None)[1] == FIXED


def test_the_least_recently_used_state_is_evicted(new_reader, cache):
    a, b, c = (noise(seed, FIXED + 3) for seed in range(3))
    new_reader().read(a, FIXED, None)
    reader = new_reader(limit=next(cache.iterdir()).stat().st_size * 5 // 2)
    assert [bool(reader.read(tokens, FIXED, None)[1]) for tokens in (b, a, c, a, b)] == [0, 1, 0, 1, 0]
    assert len(list(cache.iterdir())) == 2


def test_an_unusable_cache_folder_costs_only_time(new_reader, cache, uncached):
    cache.write_text("a file in the way")
    tokens = noise(0, FIXED + 3)
    assert close(new_reader().read(tokens, FIXED, None)[0], uncached(tokens))


def test_a_model_that_cannot_go_back_starts_again_from_the_prefix(new_reader, uncached, monkeypatch):
    monkeypatch.setattr(Engine, "trim", lambda *_: False)
    reader, tokens = new_reader(), noise(0, FIXED + 40)
    reader.read(tokens + noise(1, 5), FIXED, None)
    logits, cached = reader.read(tokens, FIXED, None)
    assert close(logits, uncached(tokens))
    assert cached == FIXED
