import pytest
from edge_models import Choose, Generate, Message, Prompt, machine, runtime
from edge_models.llama import Engine
from edge_models.lookup import guess
from edge_models.tuning import Settings, default_settings, keep_settings, settings_for
from needs import need_model

TUNED = Settings(3, 5, 32, 7)


@pytest.fixture
def tuned(folder, tmp_path, monkeypatch):
    monkeypatch.delenv("EDGE_COPILOT_THREADS", raising=False)
    (tmp_path / "a.gguf").write_text("GGUF")
    keep_settings(tmp_path / "a.gguf", TUNED)
    return tmp_path / "a.gguf"


def test_tuned_settings_hold_for_one_model_on_the_same_cores(tuned, monkeypatch):
    assert settings_for(tuned) == TUNED
    assert settings_for(tuned.with_name("other.gguf")) == default_settings()
    monkeypatch.setenv("EDGE_COPILOT_THREADS", "2")
    assert settings_for(tuned) == Settings(2, 2, 32, 7)
    monkeypatch.setattr(machine, "usable_cores", lambda: 999)
    assert settings_for(tuned) == Settings(2, 2)


@pytest.mark.parametrize(("old", "new"), [("32", "-1"), ("32", '"32"'), ('"format": 1', '"format": 2'), ("{", "[")])
def test_a_damaged_file_means_the_defaults(tuned, folder, old, new):
    (folder / "tuning.json").write_text(
        (folder / "tuning.json").read_text().replace(f" {old}" if old == "32" else old, new)
    )
    assert settings_for(tuned) == default_settings()


def test_a_longer_match_guesses_further():
    source = [*range(10), 3, 4, *range(20, 40)]
    assert guess(source, [3, 4]) == (5, 6, 7)
    assert guess(source, [7, 8, 9, 3, 4]) == tuple(range(20, 27))
    assert guess(source, [4]) == guess(source, [38, 39]) == guess(source, [50, 4]) == ()


def test_a_likely_start_is_guessed_only_while_the_reply_keeps_to_it():
    start = list(range(50, 62))
    assert guess((), [50], start) == tuple(range(51, 58))
    assert guess((), start[:10], start) == (60, 61)
    assert guess((), [50, 9], start) == guess((), start, start) == ()
    assert guess([9, 8, 7], [50, 9, 8], start) == (7,)


def test_a_likely_start_changes_no_word_and_the_stop_is_named(monkeypatch):
    prompt = Prompt((), (Message("user", "Count from one to twelve, in words."),), "one, two, three")
    steps, feed = [], Engine.feed
    monkeypatch.setattr(Engine, "feed", lambda *given, **named: steps.append(1) or feed(*given, **named))
    model = runtime.LlamaRuntime(need_model("smollm2-135m"), None)
    found = []
    for start in ("", ", four, five, six, seven,", ", apples and pears"):
        steps.clear()
        found.append((model.generate(Generate(prompt, 24, ("?", " eight"), start)), len(steps)))
    model.close()
    (plain, slow), (right, quick), (wrong, _) = found
    assert plain == right == wrong
    assert (plain.text, plain.stopped_at) == (", four, five, six, seven,", " eight")
    assert quick < slow - 5


def test_guessing_writes_the_same_words_in_fewer_steps(monkeypatch):
    said = "Repeat this: The north gate was locked by the night guard, who then walked home along the river."
    request = Generate(Prompt((), (Message("user", said),), "The north gate"), 24)
    steps, feed = [], Engine.feed
    monkeypatch.setattr(Engine, "feed", lambda *given, **named: steps.append(1) or feed(*given, **named))
    model = runtime.LlamaRuntime(need_model("smollm2-135m"), None)
    guessed, with_guesses = model.generate(request), len(steps)
    monkeypatch.setattr(runtime, "guess", lambda *_: ())
    assert model.generate(request) == guessed
    model.close()
    assert "walked home" in guessed.text
    assert with_guesses < len(steps) - with_guesses - 8


def test_wrong_guesses_leave_no_trace_and_timing_disturbs_nothing(open_tiny, tmp_path, monkeypatch):
    tiny, request = open_tiny(), Generate(Prompt((Message("system", "x" * 30),), (Message("user", "abc"),)), 12)
    monkeypatch.setattr(runtime, "guess", lambda *_: ())
    plain = tiny.generate(request)
    monkeypatch.setattr(runtime, "guess", lambda *_: (7, 8, 9))
    assert min(tiny.time_tokens(20, 8, 4, tmp_path / "scratch")) > 0
    assert tiny.generate(request).text == plain.text


def test_memory_grows_for_a_long_request_and_shrinks_again(open_tiny, tmp_path):
    tiny, prefix = open_tiny(context_size=2048), (Message("system", "x" * 900),)
    short, long = (Choose(Prompt(prefix, (Message("user", "y" * n),)), ("ab", "ac", "d")) for n in (5, 300))
    first, grown, again = tiny.choose(short), tiny.choose(long), tiny.choose(short)
    assert first.usage.prompt < 1024 < grown.usage.prompt
    assert grown.usage.cached > 900
    assert again.probabilities == first.probabilities
    assert min(tiny.time_tokens(1000, 20, 8, tmp_path / "scratch")) > 0
    assert tiny.generate(Generate(short.prompt, 200)).usage.generated > 1024 - first.usage.prompt
