"""Running a language model: batches, attention memory and saved state."""

import ctypes
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge_models.llama.attention import Work, suits_flash
from edge_models.llama.native import bindings, errors, failure
from edge_models.llama.vocabulary import Tokens, Vocabulary
from edge_models.requests import ModelError
from edge_models.tuning import ALL_LAYERS, LARGEST_BATCH, Settings, default_settings

Logits = NDArray[np.float32]

BATCH = LARGEST_BATCH
# On a CPU, small batches cost little more for each token, and leave more to reuse. A GPU wants large ones.
_CPU_BATCH = 64
_USUAL_ROOM = 1024
_USUAL_WORK = Work(fixed=512, fresh=32, reply=16)
_KEY_BLOCK = 32  # numbers that are rounded to 8 bits together
LANES = 32  # llama.cpp's sequences. Lane 0 holds the prompt; the others share its cells and try continuations.


class Run(NamedTuple):
    """Tokens to append to a lane, the first of them at `position`."""

    lane: int
    position: int
    tokens: Tokens


class Engine:
    """A loaded model and its attention memory."""

    def __init__(self, path: Path, context_size: int, gpu: bool, tuned: Settings | None = None) -> None:
        self._library = library = bindings()
        tuned = tuned or default_settings()
        layers, batch = (tuned.gpu_layers or ALL_LAYERS, BATCH) if gpu else (0, _CPU_BATCH)
        self.tuned = tuned = replace(tuned, gpu_layers=layers, batch=tuned.batch or batch)
        self.vocabulary = Vocabulary(path, weights=True, gpu_layers=tuned.gpu_layers)
        self.gpu = gpu
        model = self.vocabulary.model
        self.context_size: int = min(context_size, library.llama_model_n_ctx_train(model) or context_size)
        heads = max(1, library.llama_model_n_head(model))
        self._head_width: int = library.llama_model_n_embd(model) // heads
        # Keys for each head are many, and the plain way of attending reads them faster in 8 bits.
        self._short_keys = library.llama_model_n_head_kv(model) == heads and self._head_width % _KEY_BLOCK == 0
        self._path, self._context, self.room, self._flash = path, None, 0, False
        self._batch = library.llama_batch_init(BATCH, 0, 1)
        try:
            self.make_room()
        except ModelError:
            self.close()
            raise
        self.rewinds = not (library.llama_model_is_recurrent(model) or library.llama_model_is_hybrid(model))
        self.layers: int = library.llama_model_n_layer(model)

    @property
    def quantization(self) -> str:
        """As llama.cpp names it, such as Q4_0. Its description is the architecture, the size and then this."""
        buffer = ctypes.create_string_buffer(128)
        self._library.llama_model_desc(self.vocabulary.model, buffer, len(buffer))
        return buffer.value.decode(errors="replace").split(" ", 2)[-1]

    @property
    def settings(self) -> str:
        """All that a saved state depends on, apart from the weights and the tokens."""
        build = (self._library.__version__, self._library.llama_print_system_info())
        return repr((build, self.tuned, self.context_size, LANES, self._flash, self._short_keys))

    def make_room(self, work: Work = _USUAL_WORK) -> bool:
        """Lay the attention memory out for a request. True if that emptied it.

        Most requests fit in a quarter of the context. Memory for it all takes longer to start and, since its rows
        then lie far apart, longer to read for every token.
        """
        room = min(_USUAL_ROOM, self.context_size) if sum(work) <= _USUAL_ROOM else self.context_size
        flash = self.gpu or self.tuned.flash_attention or suits_flash(self._head_width, work)
        if (room, flash) == (self.room, self._flash):
            return False
        self._free_context()
        library, tuned = self._library, self.tuned
        settings = library.llama_context_default_params()
        settings.n_ctx = room
        settings.n_batch = settings.n_ubatch = BATCH
        settings.n_seq_max = LANES
        settings.kv_unified = True
        settings.swa_full = True  # otherwise a sliding window forgets cells that trimming needs again
        settings.n_threads, settings.n_threads_batch = tuned.decode_threads, tuned.prefill_threads
        settings.offload_kqv = settings.op_offload = self.gpu
        if not flash:
            settings.flash_attn_type = library.LLAMA_FLASH_ATTN_TYPE_DISABLED
            settings.type_k = library.GGML_TYPE_Q8_0 if self._short_keys else settings.type_k
        errors.clear()
        self._context = library.llama_init_from_model(self.vocabulary.model, settings)
        if not self._context:
            raise failure(f"Cannot start the model {self._path}")
        self._memory, self.room, self._flash = library.llama_get_memory(self._context), room, flash
        return True

    def feed(self, runs: Sequence[Run], logits: bool = True) -> list[Logits]:
        """Evaluate the runs together and, if asked, give the logits that follow each."""
        cells = [
            (run.lane, run.position + offset, token, logits and offset == len(run.tokens) - 1)
            for run in runs
            for offset, token in enumerate(run.tokens)
        ]
        results: list[Logits] = []
        batch = self._batch
        for start in range(0, len(cells), BATCH):
            part = cells[start : start + BATCH]
            batch.n_tokens = len(part)
            for row, (lane, position, token, wanted) in enumerate(part):
                batch.token[row], batch.pos[row], batch.logits[row] = token, position, wanted
                batch.n_seq_id[row], batch.seq_id[row][0] = 1, lane
            errors.clear()
            if status := self._library.llama_decode(self._context, batch):
                raise failure(f"The model failed to run (llama.cpp status {status})")
            results += (self._logits(row) for row, (*_, wanted) in enumerate(part) if wanted)
        return results

    def _logits(self, row: int) -> Logits:
        pointer = self._library.llama_get_logits_ith(self._context, row)
        if not pointer:
            raise failure("The model gives no predictions, so it is not a language model")
        logits: Logits = np.ctypeslib.as_array(pointer, (self.vocabulary.size,)).copy()
        if not np.isfinite(logits.max()):
            raise ModelError("The model's output is not a number. Its file may be damaged.")
        return logits

    def fork(self, source: int, lane: int) -> None:
        self._library.llama_memory_seq_cp(self._memory, source, lane, -1, -1)

    def trim(self, lane: int, length: int) -> bool:
        """Keep a lane's first `length` tokens. False if the model cannot go back, as recurrent ones cannot."""
        return bool(self._library.llama_memory_seq_rm(self._memory, lane, length, -1))

    def clear(self) -> None:
        self._library.llama_memory_clear(self._memory, False)

    def save(self, path: Path, tokens: Tokens) -> bool:
        array = (ctypes.c_int32 * len(tokens))(*tokens)
        return bool(self._library.llama_state_seq_save_file(self._context, os.fsencode(path), 0, array, len(tokens)))

    def restore(self, path: Path, tokens: Tokens) -> bool:
        """Replace the memory with the saved state of `tokens`. After False, the memory is empty."""
        self.clear()
        array, count = (ctypes.c_int32 * len(tokens))(), ctypes.c_size_t()
        read = self._library.llama_state_seq_load_file(
            self._context, os.fsencode(path), 0, array, len(tokens), ctypes.byref(count)
        )
        if read and tuple(array[: count.value]) == tokens:
            return True
        self.clear()
        return False

    def close(self) -> None:
        if self.vocabulary.model:
            self._library.llama_batch_free(self._batch)
        self._free_context()
        self.vocabulary.close()

    def _free_context(self) -> None:
        if self._context:
            self._library.llama_free(self._context)
        self._context, self.room = None, 0
