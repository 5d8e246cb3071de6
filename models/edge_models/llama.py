"""The only module that calls llama.cpp: loading, tokens, batches and saved state."""

import ctypes
import os
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge_models import machine
from edge_models.requests import ModelError
from edge_models.tuning import ALL_LAYERS, LARGEST_BATCH, Settings, default_settings

Tokens = tuple[int, ...]
Logits = NDArray[np.float32]

BATCH = LARGEST_BATCH
# On a CPU, small batches cost little more for each token, and leave more to reuse. A GPU wants large ones.
_CPU_BATCH = 64
_USUAL_ROOM = 1024
LANES = 32  # llama.cpp's sequences. Lane 0 holds the prompt; the others share its cells and try continuations.

_LOG_ERROR = 4  # GGML_LOG_LEVEL_ERROR in ggml.h; the binding's own table of levels is out of date
_GPU_TYPES = (1, 2)  # GGML_BACKEND_DEVICE_TYPE_GPU and _IGPU in ggml-backend.h
_errors: deque[str] = deque(maxlen=8)


def _keep_errors(level: int, text: bytes, _: object) -> None:
    if level == _LOG_ERROR:
        _errors.append(text.decode(errors="replace").strip())


# llama.cpp holds only a pointer, so this has to live as long as the process.
_LOG_CALLBACK = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p)(_keep_errors)


def is_installed() -> bool:
    return find_spec("llama_cpp") is not None


@cache
def _library() -> Any:
    try:
        library = import_module("llama_cpp")
    except (ImportError, OSError, RuntimeError) as error:
        raise ModelError(f"llama.cpp cannot be loaded ({error}). Run `pip install edge-copilot[all]`.") from error
    library.llama_log_set(_LOG_CALLBACK, None)
    library.llama_backend_init()
    return library


def _failure(what: str) -> ModelError:
    cause = f": {_errors[0]}" if _errors else "."
    _errors.clear()
    return ModelError(what + cause)


def gpu_available() -> bool:
    return os.environ.get("EDGE_COPILOT_GPU") != "0" and bool(_library().llama_supports_gpu_offload())


def build_features() -> str:
    """The instruction sets and backends that llama.cpp was built to use."""
    return str(_library().llama_print_system_info().decode(errors="replace"))


def gpu_names() -> list[str]:
    """The devices that llama.cpp can offload to. The binding does not wrap ggml's list of them."""
    try:
        _library()
        ggml = import_module("llama_cpp._ggml").libggml
        ggml.ggml_backend_dev_count.restype = ctypes.c_size_t
        ggml.ggml_backend_dev_get.restype = ctypes.c_void_p
        base = ggml if hasattr(ggml, "ggml_backend_dev_description") else ctypes.CDLL("ggml-base")
        base.ggml_backend_dev_description.restype = ctypes.c_char_p
        devices = [
            ctypes.c_void_p(ggml.ggml_backend_dev_get(ctypes.c_size_t(n))) for n in range(ggml.ggml_backend_dev_count())
        ]
        found = [device for device in devices if base.ggml_backend_dev_type(device) in _GPU_TYPES]
        return [base.ggml_backend_dev_description(device).decode(errors="replace") for device in found]
    except (ImportError, OSError, AttributeError):
        return []


def quantize(source: Path, target: Path, kind: str) -> None:
    library = _library()
    settings = library.llama_model_quantize_default_params()
    settings.ftype = getattr(library, f"LLAMA_FTYPE_MOSTLY_{kind}")
    settings.nthread = machine.threads()
    _errors.clear()
    if library.llama_model_quantize(os.fsencode(source), os.fsencode(target), ctypes.byref(settings)):
        raise _failure(f"Cannot quantize the model to {kind}")


def check_model(path: Path, shown_as: Path) -> None:
    """Raise unless llama.cpp can load the file. The weights are mapped, not run."""
    _library().llama_model_free(_load(path, shown_as, use_extra_bufts=False))


def _load(path: Path, shown_as: Path, gpu_layers: int = 0, **overrides: bool) -> Any:
    library = _library()
    settings = library.llama_model_default_params()
    settings.n_gpu_layers = gpu_layers
    no_devices = (ctypes.c_void_p * 1)()
    if not gpu_layers:  # with no layers offloaded llama.cpp would still open the GPU, which may be what just failed
        settings.devices = ctypes.addressof(no_devices)
    for name, value in overrides.items():
        setattr(settings, name, value)
    _errors.clear()
    model = library.llama_model_load_from_file(os.fsencode(path), settings)
    if not model:
        raise _failure(f"Cannot load the model {shown_as}")
    return model


class Vocabulary:
    """A model's tokenizer and chat template. It owns the loaded model."""

    def __init__(self, path: Path, weights: bool = False, gpu_layers: int = 0) -> None:
        self._library = library = _library()
        self.model = _load(path, path, gpu_layers, vocab_only=not weights)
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


class Run(NamedTuple):
    """Tokens to append to a lane, the first of them at `position`."""

    lane: int
    position: int
    tokens: Tokens


class Engine:
    """A loaded model and its attention memory."""

    def __init__(self, path: Path, context_size: int, gpu: bool, tuned: Settings | None = None) -> None:
        self._library = library = _library()
        tuned = tuned or default_settings()
        layers, batch = (tuned.gpu_layers or ALL_LAYERS, BATCH) if gpu else (0, _CPU_BATCH)
        self.tuned = tuned = replace(tuned, gpu_layers=layers, batch=tuned.batch or batch)
        self.vocabulary = Vocabulary(path, weights=True, gpu_layers=tuned.gpu_layers)
        self.gpu = gpu
        model = self.vocabulary.model
        self.context_size: int = min(context_size, library.llama_model_n_ctx_train(model) or context_size)
        self._path, self._context, self.room = path, None, 0
        self._batch = library.llama_batch_init(BATCH, 0, 1)
        try:
            self.make_room(0)
        except ModelError:
            self.close()
            raise
        # All that a saved state depends on, apart from the weights and the tokens.
        build = (library.__version__, library.llama_print_system_info())
        self.settings = repr((build, tuned, self.context_size, LANES))
        self.rewinds = not (library.llama_model_is_recurrent(model) or library.llama_model_is_hybrid(model))
        self.layers: int = library.llama_model_n_layer(model)

    @property
    def quantization(self) -> str:
        """As llama.cpp names it, such as Q4_0. Its description is the architecture, the size and then this."""
        buffer = ctypes.create_string_buffer(128)
        self._library.llama_model_desc(self.vocabulary.model, buffer, len(buffer))
        return buffer.value.decode(errors="replace").split(" ", 2)[-1]

    def make_room(self, tokens: int) -> bool:
        """Size the attention memory for a request. True if that emptied it.

        Most requests fit in a quarter of the context. Memory for it all takes longer to start and, since its rows
        then lie far apart, longer to read for every token.
        """
        room = min(_USUAL_ROOM, self.context_size) if tokens <= _USUAL_ROOM else self.context_size
        if room == self.room:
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
        if not self.gpu and not tuned.flash_attention:
            settings.flash_attn_type = library.LLAMA_FLASH_ATTN_TYPE_DISABLED
        _errors.clear()
        self._context = library.llama_init_from_model(self.vocabulary.model, settings)
        if not self._context:
            raise _failure(f"Cannot start the model {self._path}")
        self._memory, self.room = library.llama_get_memory(self._context), room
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
            _errors.clear()
            if status := self._library.llama_decode(self._context, batch):
                raise _failure(f"The model failed to run (llama.cpp status {status})")
            results += (self._logits(row) for row, (*_, wanted) in enumerate(part) if wanted)
        return results

    def _logits(self, row: int) -> Logits:
        pointer = self._library.llama_get_logits_ith(self._context, row)
        if not pointer:
            raise _failure("The model gives no predictions, so it is not a language model")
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


class Encoder:
    """A loaded embedding model, on the CPU. It takes up to `size` tokens at a time."""

    def __init__(self, path: Path, size: int) -> None:
        self._library = library = _library()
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
            raise _failure(f"Cannot start {path} as an embedding model")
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
        _errors.clear()
        if status := self._library.llama_encode(self._context, batch):
            raise _failure(f"The embedding model failed to run (llama.cpp status {status})")
        rows = (self._library.llama_get_embeddings_seq(self._context, lane) for lane in range(len(texts)))
        return np.array([np.ctypeslib.as_array(row, (self.width,)) for row in rows])
