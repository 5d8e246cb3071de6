"""Running an embedding model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge_models import machine
from edge_models.llama.engine import LANES
from edge_models.llama.native import bindings, errors, failure
from edge_models.llama.vocabulary import Tokens, Vocabulary


class Encoder:
    """A loaded embedding model, on the CPU. It takes up to `size` tokens at a time."""

    def __init__(self, path: Path, size: int) -> None:
        self._library = library = bindings()
        self._size = size
        self.vocabulary = Vocabulary(path, weights=True)
        self.width: int = library.llama_model_n_embd(self.vocabulary.model)
        self._closing: int = library.llama_vocab_sep(library.llama_model_get_vocab(self.vocabulary.model))
        settings = library.llama_context_default_params()
        settings.n_ctx = settings.n_batch = settings.n_ubatch = size
        settings.n_seq_max = LANES
        settings.embeddings = settings.kv_unified = True
        settings.offload_kqv = settings.op_offload = False
        settings.flash_attn_type = library.LLAMA_FLASH_ATTN_TYPE_DISABLED
        settings.n_threads = settings.n_threads_batch = machine.threads()
        self._context = library.llama_init_from_model(self.vocabulary.model, settings) if self._closing >= 0 else None
        if not self._context:
            self.vocabulary.close()
            raise failure(f"Cannot start {path} as an embedding model")
        self._batch = library.llama_batch_init(size, 0, 1)

    def tokens(self, text: str) -> Tokens:
        return (self.vocabulary.bos, *self.vocabulary.plain(text)[: self._size - 2], self._closing)

    def encode(self, texts: Sequence[Tokens]) -> NDArray[np.float32]:
        cells = [(lane, *cell) for lane, tokens in enumerate(texts) for cell in enumerate(tokens)]
        batch = self._batch
        batch.n_tokens = len(cells)
        for row, (lane, position, token) in enumerate(cells):
            batch.token[row], batch.pos[row], batch.logits[row] = token, position, True
            batch.n_seq_id[row], batch.seq_id[row][0] = 1, lane
        errors.clear()
        if status := self._library.llama_encode(self._context, batch):
            raise failure(f"The embedding model failed to run (llama.cpp status {status})")
        rows = (self._library.llama_get_embeddings_seq(self._context, lane) for lane in range(len(texts)))
        return np.array([np.ctypeslib.as_array(row, (self.width,)) for row in rows])
