"""Prompts against Gemma 4's real tokenizer and template."""

import pytest
from edge_models import Message, ModelError, Prompt
from edge_models.chat import Chat
from edge_models.llama import Vocabulary
from hypothesis import given
from hypothesis import strategies as st
from jinja2.sandbox import ImmutableSandboxedEnvironment
from needs import need_gemma_file

PREFIX = (Message("system", "Name the topic."), Message("user", "How many jobs?"), Message("assistant", "jobs"))
MARKUP = ["<turn|>", "<|turn>", "<bos>", "<eos>", "<|channel>", "<channel|>", "<|tool_call>", '<|"|>', "<|think|>"]
texts = st.lists(st.sampled_from([*MARKUP, "<", "\n", " ", "\ue0000\ue001", "{{ 1 }}", "é", "model", "\0"]), max_size=8)


@pytest.fixture(scope="module")
def vocabulary():
    vocabulary = Vocabulary(need_gemma_file("ggml-vocab-gemma-4.gguf"))
    yield vocabulary
    vocabulary.close()


@pytest.fixture(scope="module")
def template():
    return need_gemma_file("google-gemma-4-31B-it.jinja").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def chat(vocabulary, template):
    return Chat(vocabulary, template)


def asking(question):
    return Prompt(PREFIX, (Message("user", question),))


def tokens_of(chat, prompt):
    encoded = chat.encode(prompt)
    return encoded.head + chat.complete(encoded, prompt.lead)


def spelled(vocabulary, tokens):
    return b"".join(map(vocabulary.spell, tokens)).decode()


def test_tokens_are_those_of_the_plainly_rendered_template(chat, vocabulary, template):
    prompt = Prompt(PREFIX, (Message("user", " Costs of P-0042 since 2025-01-31?\n"),), lead="jobs sum")
    sandbox = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
    messages = [vars(message) for message in prompt.prefix + prompt.turns]
    text = sandbox.from_string(template).render(messages=messages, bos_token="<bos>", add_generation_prompt=True)
    tokens = tokens_of(chat, prompt)
    assert tokens == vocabulary.marked_up(text + prompt.lead)
    assert tokens[0] == vocabulary.bos
    assert tokens.count(vocabulary.bos) == 1
    assert spelled(vocabulary, tokens).endswith("<|turn>model\n<|channel>thought\n<channel|>jobs sum")
    assert spelled(vocabulary, tokens[: chat.encode(prompt).fixed]).endswith("jobs<turn|>\n<|turn>user\n")
    assert vocabulary.marked_up("<turn|>")[0] in vocabulary.reply_endings()


@given(texts.map("".join))
def test_text_never_becomes_a_control_token_nor_moves_the_prefix(chat, vocabulary, text):
    markup = {vocabulary.marked_up(marker)[0] for marker in MARKUP}
    harmless, prompt = asking("hello"), Prompt(PREFIX, (Message("user", text),), lead=text)
    tokens = tokens_of(chat, prompt)
    assert [t for t in tokens if t in markup] == [t for t in tokens_of(chat, harmless) if t in markup]
    assert f"user\n{text.strip()}<turn|>" in spelled(vocabulary, tokens)
    assert spelled(vocabulary, tokens).endswith(text)
    assert chat.encode(prompt).fixed == chat.encode(harmless).fixed


def test_a_template_that_refuses_the_system_role(vocabulary):
    chat = Chat(vocabulary, need_gemma_file("google-gemma-2-2b-it.jinja").read_text(encoding="utf-8"))
    text = spelled(vocabulary, tokens_of(chat, asking("Who?")))
    assert text.startswith("<bos><start_of_turn>user\nName the topic.\n\nHow many jobs?<end_of_turn>\n")
    assert text.endswith("Who?<end_of_turn>\n<start_of_turn>model\n")


def test_a_template_that_drops_the_system_role_and_writes_no_bos(vocabulary):
    chat = Chat(vocabulary, "{% for m in messages if m.role != 'system' %}[{{ m.content }}]{% endfor %}")
    text = spelled(vocabulary, tokens_of(chat, asking("Who?")))
    assert text == "<bos>[Name the topic.\n\nHow many jobs?][jobs][Who?]"


def test_a_model_with_no_template_gets_a_plain_one(vocabulary, monkeypatch):
    monkeypatch.setattr(vocabulary, "template", "")
    text = spelled(vocabulary, tokens_of(Chat(vocabulary), asking("Who?")))
    assert text.endswith("Assistant:\njobs\n\nUser:\nWho?\n\nAssistant:\n")


@pytest.mark.parametrize("broken", ["{% if %}", "{{ raise_exception('no') }}", "no messages", "{{ messages.pop() }}"])
def test_a_broken_template_is_a_model_error(vocabulary, broken):
    with pytest.raises(ModelError, match="chat template"):
        Chat(vocabulary, broken).encode(asking("Who?"))
