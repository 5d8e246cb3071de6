from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import pytest
from edge_models import Cancelled, Choose, Generate, Message, ModelError, Prompt, Wording, llama, runtime
from edge_models.scripted import ScriptedRuntime
from needs import need_model

PREFIX = (
    Message("system", "Name the capital city."),
    Message("user", "Spain"),
    Message("assistant", "Madrid"),
    Message("user", "Japan"),
    Message("assistant", "Tokyo"),
)


def asking(question, lead="", prefix=PREFIX):
    return Prompt(prefix, (Message("user", question),), lead)


CHOICE = Choose(asking("France"), ("Berlin", "Paris is not a city", "Paris", "Rome", "Rome or Milan"))


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    model = runtime.LlamaRuntime(need_model("smollm2-135m"), tmp_path_factory.mktemp("prefixes"))
    yield model
    model.close()


def test_a_real_model_chooses_and_always_the_same(real):
    first = real.choose(CHOICE)
    assert CHOICE.options[first.index] == "Paris"
    assert sum(first.probabilities) == pytest.approx(1)
    assert min(first.probabilities) > 0
    assert "stand-in" in real.name
    for other in (asking("France and Italy"), asking("Hello", prefix=PREFIX[:1]), asking("France", "It is")):
        real.generate(Generate(other, max_tokens=3))
        again = real.choose(CHOICE)
        assert again.probabilities == first.probabilities
        assert 0 < again.usage.cached <= again.usage.prompt


@pytest.mark.parametrize(("lead", "space"), [("The capital of Italy is", " "), ("The capital of Italy is ", "")])
def test_a_real_model_continues_the_lead(real, lead, space):
    prompt = asking("What is the capital of Italy?", lead, prefix=())
    assert real.choose(Choose(prompt, (f"{space}Oslo", f"{space}Rome"))).index == 1
    written = real.generate(Generate(prompt, stop=(".", ",")))
    assert (written.text, written.finished) == (f"{space}Rome", True)


def test_a_real_model_stops_or_is_cut_short(real):
    question = asking("What is the capital of France? Answer in one sentence.", prefix=())
    whole = real.generate(Generate(question))
    assert "Paris" in whole.text
    assert whole.finished
    cut = real.generate(Generate(question, max_tokens=2))
    assert whole.text.startswith(cut.text)
    assert (cut.finished, cut.usage.generated, real.count(cut.text)) == (False, 2, 2)
    assert real.count("<|im_end|>") > 1


def test_nothing_is_printed(open_tiny, capfd):
    tiny = open_tiny()
    tiny.choose(CHOICE)
    tiny.generate(Generate(asking("a lone surrogate: \ud800"), max_tokens=4))
    tiny.close()
    assert capfd.readouterr() == ("", "")
    with pytest.raises(ModelError, match="closed"):
        tiny.count("a")


@pytest.mark.parametrize("length", [600, 10**7])
def test_a_prompt_that_is_too_long_is_an_error(open_tiny, length):
    tiny, long = open_tiny(), "x" * length
    for request in (replace(CHOICE, prompt=asking(long)), replace(CHOICE, options=("a", long))):
        with pytest.raises(ModelError, match="too long"):
            tiny.choose(request)
    with pytest.raises(ModelError, match="too long"):
        tiny.generate(Generate(asking(long)))


def test_generation_ends_with_the_context(open_tiny):
    tiny = open_tiny()
    spare = tiny.context_size - tiny.generate(Generate(asking(""), max_tokens=0)).usage.prompt
    written = tiny.generate(Generate(asking("x" * (spare - 3)), max_tokens=99))
    assert (written.finished, written.usage.generated) == (False, 3)


def test_odd_options(open_tiny):
    tiny = open_tiny()
    assert tiny.choose(replace(CHOICE, options=("only",))).probabilities == (1,)
    odd = tiny.choose(replace(CHOICE, options=("", "a", "a", "a\nb", "<|im_end|>", "é"))).probabilities
    assert sum(odd) == pytest.approx(1)
    assert odd[1] == odd[2]
    assert min(odd) > 0
    with pytest.raises(ModelError, match="no options"):
        tiny.choose(replace(CHOICE, options=()))
    with pytest.raises(ModelError, match="at least one message"):
        tiny.generate(Generate(Prompt((), ())))


class SetAfter(Event):
    def __init__(self, checks):
        super().__init__()
        self.checks = checks

    def is_set(self):
        self.checks -= 1
        return self.checks < 0


@pytest.mark.parametrize("checks", range(4))
def test_cancelling_at_any_point_leaves_the_runtime_sound(open_tiny, tmp_path, checks):
    expected, tiny = open_tiny(tmp_path / "other").choose(CHOICE), open_tiny()
    with pytest.raises(Cancelled):
        tiny.choose(CHOICE, SetAfter(checks))
    with pytest.raises(Cancelled):
        tiny.generate(Generate(CHOICE.prompt), SetAfter(checks))
    assert tiny.choose(CHOICE).probabilities == expected.probabilities


def test_threads_take_turns(open_tiny):
    tiny = open_tiny()
    requests = [replace(CHOICE, prompt=asking(str(n), prefix=PREFIX[: 1 + 2 * (n % 3)])) for n in range(12)]
    with ThreadPoolExecutor(4) as pool:
        together = [choice.probabilities for choice in pool.map(tiny.choose, requests)]
    assert together == [tiny.choose(request).probabilities for request in requests]


@pytest.mark.parametrize("failing", ["start", "feed", None])
def test_a_failing_gpu_falls_back_to_the_cpu(open_tiny, monkeypatch, failing):
    tried = []

    class PretendGpu(llama.Engine):
        def __init__(self, path, context_size, gpu, tuned):
            tried.append(gpu)
            if gpu and failing == "start":
                raise ModelError("out of device memory")
            super().__init__(path, context_size, gpu, tuned)

        def feed(self, runs, logits=True):
            if self.gpu and failing == "feed":
                raise ModelError("device lost")
            return super().feed(runs, logits)

    monkeypatch.setattr(llama, "gpu_available", lambda: True)
    monkeypatch.setattr(runtime, "Engine", PretendGpu)
    assert sum(open_tiny().choose(CHOICE).probabilities) == pytest.approx(1)
    assert tried == ([True, False] if failing else [True])


def test_the_scripted_runtime():
    scripted = ScriptedRuntime(["Paris", 0, {"Rome": 3, "Berlin": 1}], lambda request: request.prompt.lead.upper())
    assert [scripted.choose(CHOICE).index for _ in range(2)] == [2, 0]
    assert scripted.choose(CHOICE).probabilities == (0.25, 0, 0, 0.75, 0)
    assert scripted.generate(Generate(asking("a", "b"))).text == "B"
    assert scripted.requests == [CHOICE] * 3 + [Generate(asking("a", "b"))]
    with pytest.raises(AssertionError, match="no reply left"):
        scripted.choose(CHOICE)
    with pytest.raises(AssertionError, match="Oslo"):
        ScriptedRuntime(["Oslo"]).choose(CHOICE)
    with pytest.raises(Cancelled):
        scripted.choose(CHOICE, SetAfter(0))


def test_a_reply_keeps_to_its_wording_against_the_models_wish(real):
    wording = Wording(((0, " Oslo", 1), (0, " Bern", 1), (1, ", né à 5 °C.", 2)), (2,))
    reply = real.generate(Generate(asking("France"), stop=("\n",), wording=wording))
    assert reply.finished and reply.text.strip() in ("Oslo, né à 5 °C.", "Bern, né à 5 °C.")
