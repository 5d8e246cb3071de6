"""An MPNet sentence encoder in numpy. llama.cpp cannot run one: its BERT has no bias by relative position."""

import json
import math
import mmap
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge_models.requests import ModelError

Floats = NDArray[np.float32]
# A longer text is cut. This keeps the longest query to a fraction of a second.
MAX_TOKENS = 128
_TOKENS_PER_BATCH = 400
_WORD = re.compile(r"[^\W_]{1,100}|\S")
# Distances from this one up share buckets that widen, as far as the second.
_EXACT_DISTANCE, _FAR_DISTANCE = 8, 128


class MPNet:
    """The weights are mapped, not read, so it opens at once. Any number of threads may use it."""

    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        try:
            self._config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
            pieces = (folder / "vocab.txt").read_text(encoding="utf-8").split("\n")
            self._weights = _mapped(folder / "model.safetensors")
            self._bias = _position_bias(self._weights["encoder.relative_attention_bias.weight"])
        except (OSError, ValueError, KeyError) as error:
            raise ModelError(f"Cannot load the model in {folder}: {error}. Delete it and pull it again.") from error
        self._pieces = {piece: token for token, piece in enumerate(pieces)}

    def embed(self, texts: Sequence[str]) -> Floats:
        """A row of length 1 for each text, so that a dot product is a cosine."""
        rows = [row for batch in self._batches(texts) for row in self._encode(batch)]
        vectors = np.array(rows, np.float32).reshape(len(rows), self._config["hidden_size"])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        if not np.isfinite(vectors).all():
            raise ModelError(f"The output of {self.name} is not a number. Delete its folder and pull it again.")
        return vectors

    def tokens(self, text: str) -> list[int]:
        lowered = unicodedata.normalize("NFD", text[: MAX_TOKENS * 16].lower())
        words = _WORD.findall("".join(letter for letter in lowered if not unicodedata.combining(letter)))
        found = [token for word in words for token in self._word_pieces(word)]
        return [self._config["bos_token_id"], *found[: MAX_TOKENS - 2], self._config["eos_token_id"]]

    def _word_pieces(self, word: str) -> list[int]:
        found: list[int] = []
        while word:
            mark = "##" if found else ""
            length = next((end for end in range(len(word), 0, -1) if mark + word[:end] in self._pieces), 0)
            if not length:
                return [self._pieces["[UNK]"]]
            found.append(self._pieces[mark + word[:length]])
            word = word[length:]
        return found

    def _batches(self, texts: Sequence[str]) -> Iterator[list[list[int]]]:
        batch: list[list[int]] = []
        for text in texts:
            batch.append(self.tokens(text))
            if sum(map(len, batch)) >= _TOKENS_PER_BATCH:
                yield batch
                batch = []
        if batch:
            yield batch

    def _encode(self, batch: list[list[int]]) -> list[Floats]:
        """The texts lie end to end, so no work is spent on padding."""
        spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *map(len, batch)]))]
        positions = np.concatenate([np.arange(len(tokens)) for tokens in batch]) + self._config["pad_token_id"] + 1
        state = self._weights["embeddings.word_embeddings.weight"][np.concatenate(batch)]
        state = self._normed(state + self._weights["embeddings.position_embeddings.weight"][positions], "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            state = self._normed(state + self._attention(state, spans, f"{layer}.attention.attn"), f"{layer}.attention")
            widened = _gelu(self._linear(state, f"{layer}.intermediate.dense"))
            state = self._normed(state + self._linear(widened, f"{layer}.output.dense"), f"{layer}.output")
        return [state[span].mean(axis=0) for span in spans]

    def _attention(self, state: Floats, spans: list[slice], name: str) -> Floats:
        shape = len(state), self._config["num_attention_heads"], -1
        query, key, value = (self._linear(state, f"{name}.{part}").reshape(shape).swapaxes(0, 1) for part in "qkv")
        mixed = np.empty_like(value)
        for span in spans:
            length = span.stop - span.start
            scores = query[:, span] @ key[:, span].swapaxes(1, 2) / math.sqrt(query.shape[2])
            scores += self._bias[:, :length, :length]
            scores = np.exp(scores - scores.max(axis=2, keepdims=True))
            mixed[:, span] = scores / scores.sum(axis=2, keepdims=True) @ value[:, span]
        return self._linear(mixed.swapaxes(0, 1).reshape(state.shape), f"{name}.o")

    def _linear(self, state: Floats, name: str) -> Floats:
        output: Floats = state @ self._weights[f"{name}.weight"].T
        output += self._weights[f"{name}.bias"]
        return output

    def _normed(self, state: Floats, name: str) -> Floats:
        state -= state.mean(axis=1, keepdims=True)
        state /= np.sqrt(np.square(state).mean(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        state *= self._weights[f"{name}.LayerNorm.weight"]
        state += self._weights[f"{name}.LayerNorm.bias"]
        return state


def _mapped(path: Path) -> dict[str, Floats]:
    """The 32-bit tensors of a safetensors file."""
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    start = 8 + int.from_bytes(data[:8], "little")
    return {
        name: np.frombuffer(data, "<f4", math.prod(tensor["shape"]), start + tensor["data_offsets"][0]).reshape(
            tensor["shape"]
        )
        for name, tensor in json.loads(data[8:start]).items()
        if tensor.get("dtype") == "F32"
    }


def _position_bias(by_bucket: Floats) -> Floats:
    """For each head, what is added to one token's attention to another. Half of the buckets look ahead."""
    behind = np.arange(MAX_TOKENS)[:, None] - np.arange(MAX_TOKENS)
    distance, half = np.abs(behind), len(by_bucket) // 2
    share = np.log(np.maximum(distance, 1) / _EXACT_DISTANCE) / math.log(_FAR_DISTANCE / _EXACT_DISTANCE)
    far = np.minimum(half - 1, _EXACT_DISTANCE + (share * (half - _EXACT_DISTANCE)).astype(int))
    buckets = np.where(distance < _EXACT_DISTANCE, distance, far) + half * (behind < 0)
    return np.ascontiguousarray(by_bucket[buckets].transpose(2, 0, 1))


def _gelu(values: Floats) -> Floats:
    """The tanh form, since numpy has no erf. It works in place, on the network's widest array."""
    curve: Floats = np.square(values)
    curve *= 0.044715 * math.sqrt(2 / math.pi)
    curve += math.sqrt(2 / math.pi)
    curve *= values
    np.tanh(curve, out=curve)
    curve += 1
    curve *= values
    curve *= 0.5
    return curve
