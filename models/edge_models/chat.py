"""Prompts to tokens, through the model's own chat template.

The template never sees a message, only a placeholder for it. So control tokens can come from the template alone.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from edge_models.llama import Tokens, Vocabulary
from edge_models.requests import ModelError, Prompt

_PLACEHOLDER = re.compile("\ue000(\\d+)\ue001")
_FOR_MODELS_WITHOUT_ONE = "{% for m in messages %}{{ m.role | title }}:\n{{ m.content }}\n\n{% endfor %}Assistant:\n"

Piece = int | str  # a control token, or text


@dataclass(frozen=True)
class Encoded:
    """`head` ends at the prompt's last control token. Its first `fixed` tokens are the same whatever the turns."""

    head: Tokens
    fixed: int
    tail: str


def shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    differences = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


class Chat:
    def __init__(self, vocabulary: Vocabulary, template: str | None = None) -> None:
        self._vocabulary = vocabulary
        # The template came in a downloaded file. These settings are those that transformers renders it with.
        sandbox = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        try:
            self._template = sandbox.from_string(template or vocabulary.template or _FOR_MODELS_WITHOUT_ONE + "\n")
        except TemplateError as error:
            raise ModelError(f"The model's chat template cannot be read: {error}") from error
        self._frame = lru_cache(maxsize=64)(self._build_frame)

    def encode(self, prompt: Prompt) -> Encoded:
        """Everything up to the start of the reply. `complete` adds that."""
        messages = prompt.prefix + prompt.turns
        if not messages:
            raise ModelError("A prompt needs at least one message.")
        pieces: list[Piece] = []
        before_turns = None
        for literal, index in self._frame(tuple(message.role for message in messages)):
            pieces += literal
            if index is not None:
                if index >= len(prompt.prefix) and before_turns is None:
                    before_turns = len(pieces)
                pieces.append(messages[index].content.strip())
        head, tail = self._join(pieces)
        if not prompt.prefix:
            return Encoded(head, 0, tail)
        fixed_head, fixed_tail = self._join(pieces[:before_turns])
        plain = self._vocabulary.plain
        return Encoded(head, shared_length(fixed_head + plain(fixed_tail), head + plain(tail)), tail)

    def complete(self, encoded: Encoded, reply: str) -> Tokens:
        """The tokens after `encoded.head`. The reply is tokenised with the text before it, as in training."""
        return self._vocabulary.plain(encoded.tail + reply)

    def _join(self, pieces: list[Piece]) -> tuple[Tokens, str]:
        tokens: list[int] = []
        text = ""
        for piece in pieces:
            if isinstance(piece, str):
                text += piece
            else:
                tokens += (*self._vocabulary.plain(text), piece)
                text = ""
        if self._vocabulary.wants_bos and tokens[:1] != [self._vocabulary.bos]:
            tokens.insert(0, self._vocabulary.bos)
        return tuple(tokens), text

    def _build_frame(self, roles: tuple[str, ...]) -> list[tuple[list[Piece], int | None]]:
        """The rendered template: each stretch of its own text, with the number of the message that follows."""
        messages = [{"role": role, "content": f"\ue000{index}\ue001"} for index, role in enumerate(roles)]
        problem = "it leaves a message out"
        for attempt in (messages, _without_system_role(messages)):
            try:
                parts = _PLACEHOLDER.split(self._render(attempt))
            except (TemplateError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
                problem = str(error)
                continue
            order = [int(number) for number in parts[1::2]]
            if set(order) == set(range(len(roles))):
                return list(zip(map(self._find_controls, parts[::2]), [*order, None], strict=True))
        raise ModelError(f"The model's chat template cannot take this conversation: {problem}")

    def _render(self, messages: list[dict[str, str]]) -> str:
        return self._template.render(
            messages=messages,
            add_generation_prompt=True,
            enable_thinking=False,
            bos_token=self._spelling(self._vocabulary.bos),
            eos_token=self._spelling(self._vocabulary.eos),
            raise_exception=_refuse,
        )

    def _spelling(self, token: int) -> str:
        return self._vocabulary.spell(token).decode(errors="replace") if token >= 0 else ""

    def _find_controls(self, text: str) -> list[Piece]:
        pieces: list[Piece] = []
        for token in filter(self._vocabulary.is_control, self._vocabulary.marked_up(text)):
            before, _, text = text.partition(self._spelling(token))
            pieces += (before, token)
        return [*pieces, text]


def _refuse(reason: str) -> NoReturn:
    raise TemplateError(reason)


def _without_system_role(messages: list[dict[str, str]]) -> list[dict[str, str]]:
    """For templates that take only user and assistant, strictly by turns."""
    merged: list[dict[str, str]] = []
    for message in messages:
        role = "user" if message["role"] == "system" else message["role"]
        if merged and merged[-1]["role"] == role:
            merged[-1]["content"] += "\n\n" + message["content"]
        else:
            merged.append({"role": role, "content": message["content"]})
    return merged
