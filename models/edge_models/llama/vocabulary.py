"""Text to tokens and back."""

import ctypes
from functools import cache, lru_cache
from pathlib import Path

from edge_models.llama.native import bindings, load_model
from edge_models.requests import ModelError

Tokens = tuple[int, ...]


class Vocabulary:
    """A model's tokenizer and chat template. It owns the loaded model."""

    def __init__(self, path: Path, weights: bool = False, gpu_layers: int = 0) -> None:
        self._library = library = bindings()
        self.model = load_model(path, path, gpu_layers, vocab_only=not weights)
        self._vocab = library.llama_model_get_vocab(self.model)
        if library.llama_vocab_type(self._vocab) == library.LLAMA_VOCAB_TYPE_NONE:
            self.close()
            raise ModelError(f"{path} has no tokenizer, so it is not a language model.")
        self.size: int = library.llama_vocab_n_tokens(self._vocab)
        self.bos: int = library.llama_vocab_bos(self._vocab)
        self.eos: int = library.llama_vocab_eos(self._vocab)
        self.wants_bos = self.bos >= 0 and bool(library.llama_vocab_get_add_bos(self._vocab))
        self.template: str = (library.llama_model_chat_template(self.model, None) or b"").decode(errors="replace")
        self.is_control = cache(self._is_control)
        self.plain = lru_cache(maxsize=4096)(self._plain)

    def marked_up(self, text: str) -> Tokens:
        """Tokens for the template's own text, in which control tokens count."""
        return self._tokenize(text.encode(errors="replace"), special=True)

    def _plain(self, text: str) -> Tokens:
        """Tokens for anyone else's text: never a control token."""
        tokens: list[int] = []
        for token in self._tokenize(text.encode(errors="replace"), special=False):
            # special=False still yields "user-defined" tokens, and Gemma 4's <|channel> is one. Spell those out.
            if self.is_control(token) and len(spelling := self.spell(token).decode(errors="replace")) > 1:
                halves = (self._tokenize(half.encode(), special=False) for half in (spelling[:1], spelling[1:]))
                tokens += (part for half in halves for part in half if not self.is_control(part))
            else:
                tokens.append(token)
        return tuple(tokens)

    def _is_control(self, token: int) -> bool:
        kind = self._library.llama_vocab_get_attr(self._vocab, token)
        if kind & self._library.LLAMA_TOKEN_ATTR_USER_DEFINED:
            return self.spell(token).startswith((b"<", b"["))  # the rest are words and runs of white space
        return bool(kind & self._library.LLAMA_TOKEN_ATTR_CONTROL)

    def ends_reply(self, token: int) -> bool:
        return bool(self._library.llama_vocab_is_eog(self._vocab, token))

    def reply_endings(self) -> list[int]:
        return [token for token in range(self.size) if self.ends_reply(token)]

    def spell(self, token: int) -> bytes:
        size = 64
        while True:
            buffer = ctypes.create_string_buffer(size)
            length = self._library.llama_token_to_piece(self._vocab, token, buffer, size, 0, True)
            if length >= 0:
                return buffer.raw[:length]
            size = -length

    def close(self) -> None:
        if self.model:
            self._library.llama_model_free(self.model)
            self.model = None

    def _tokenize(self, text: bytes, special: bool) -> Tokens:
        size = len(text) + 8
        while True:
            buffer = (ctypes.c_int32 * size)()
            length = self._library.llama_tokenize(self._vocab, text, len(text), buffer, size, False, special)
            if length >= 0:
                return tuple(buffer[:length])
            size = -length
