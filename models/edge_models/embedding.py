"""Text to vectors, for finding passages by their meaning."""

import threading
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge_models import large_embedding, llama
from edge_models.library import embedding_model
from edge_models.mpnet import MPNet

Vectors = NDArray[np.float32]
# The model was trained on texts of up to this many tokens. The rest of a longer one is left out.
MAX_TOKENS = 256


class Embedder:
    """Any thread may use it; they take turns."""

    def __init__(self, path: Path) -> None:
        self.name = path.stem
        self._encoder = llama.Encoder(path, MAX_TOKENS)
        self._turn = threading.Lock()

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for each text, so that a dot product is a cosine."""
        rows = [np.zeros((0, self._encoder.width), np.float32)]
        for batch in self._batches(texts):
            with self._turn:
                rows.append(self._encoder.encode(batch))
        vectors: Vectors = np.concatenate(rows)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def knows(self, word: str) -> bool:
        """Whether this is one of the common English words that the model has a single token for."""
        return len(self._encoder.vocabulary.plain(word)) == 1

    def _batches(self, texts: Sequence[str]) -> Iterator[list[llama.Tokens]]:
        batch: list[llama.Tokens] = []
        for text in texts:
            tokens = self._encoder.tokens(text[: MAX_TOKENS * 16])
            if batch and (sum(map(len, batch)) + len(tokens) > MAX_TOKENS or len(batch) == llama.LANES):
                yield batch
                batch = []
            batch.append(tokens)
        if batch:
            yield batch


def open_embedder() -> Embedder | None:
    """The installed embedding model, loaded once for the process, or None. Never touches the network."""
    path = embedding_model().path
    return _loaded(path) if path.is_file() and llama.is_installed() else None


def open_large_embedder() -> MPNet | None:
    """The same for the optional, larger model."""
    return _loaded_large(large_embedding.model().path) if large_embedding.is_installed() else None


_loaded, _loaded_large = cache(Embedder), cache(MPNet)
