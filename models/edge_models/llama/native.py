"""The native library: loading it, what it was built with, its errors and its model files."""

import ctypes
import os
from collections import deque
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from edge_models import machine
from edge_models.requests import ModelError

_LOG_ERROR = 4  # GGML_LOG_LEVEL_ERROR in ggml.h; the binding's own table of levels is out of date
_GPU_TYPES = (1, 2)  # GGML_BACKEND_DEVICE_TYPE_GPU and _IGPU in ggml-backend.h
# By default a thread spins for milliseconds at each step. If two share a core, every token then takes seconds.
_SHORT_SPIN = {"GOMP_SPINCOUNT": "10000"}
errors: deque[str] = deque(maxlen=8)


def _keep_errors(level: int, text: bytes, _: object) -> None:
    if level == _LOG_ERROR:
        errors.append(text.decode(errors="replace").strip())


# llama.cpp holds only a pointer, so this has to live as long as the process.
_LOG_CALLBACK = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p)(_keep_errors)


def is_installed() -> bool:
    return find_spec("llama_cpp") is not None


@cache
def bindings() -> Any:
    # OpenMP reads this as it loads. Other programs that this one starts should not inherit it.
    ours = {name: value for name, value in _SHORT_SPIN.items() if name not in os.environ}
    os.environ.update(ours)
    try:
        library = import_module("llama_cpp")
    except (ImportError, OSError, RuntimeError) as error:
        raise ModelError(f"llama.cpp cannot be loaded ({error}). Run `pip install edge-copilot[all]`.") from error
    finally:
        for name in ours:
            os.environ.pop(name, None)
    library.llama_log_set(_LOG_CALLBACK, None)
    library.llama_backend_init()
    return library


def failure(what: str) -> ModelError:
    cause = f": {errors[0]}" if errors else "."
    errors.clear()
    return ModelError(what + cause)


def gpu_available() -> bool:
    return os.environ.get("EDGE_COPILOT_GPU") != "0" and bool(bindings().llama_supports_gpu_offload())


def build_features() -> str:
    """The instruction sets and backends that llama.cpp was built to use."""
    return str(bindings().llama_print_system_info().decode(errors="replace"))


def gpu_names() -> list[str]:
    """The devices that llama.cpp can offload to. The binding does not wrap ggml's list of them."""
    try:
        bindings()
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
    library = bindings()
    settings = library.llama_model_quantize_default_params()
    settings.ftype = getattr(library, f"LLAMA_FTYPE_MOSTLY_{kind}")
    settings.nthread = machine.threads()
    errors.clear()
    if library.llama_model_quantize(os.fsencode(source), os.fsencode(target), ctypes.byref(settings)):
        raise failure(f"Cannot quantize the model to {kind}")


def check_model(path: Path, shown_as: Path) -> None:
    """Raise unless llama.cpp can load the file. The weights are mapped, not run."""
    bindings().llama_model_free(load_model(path, shown_as, use_extra_bufts=False))


def load_model(path: Path, shown_as: Path, gpu_layers: int = 0, **overrides: bool) -> Any:
    library = bindings()
    settings = library.llama_model_default_params()
    settings.n_gpu_layers = gpu_layers
    no_devices = (ctypes.c_void_p * 1)()
    if not gpu_layers:  # with no layers offloaded llama.cpp would still open the GPU, which may be what just failed
        settings.devices = ctypes.addressof(no_devices)
    for name, value in overrides.items():
        setattr(settings, name, value)
    errors.clear()
    model = library.llama_model_load_from_file(os.fsencode(path), settings)
    if not model:
        raise failure(f"Cannot load the model {shown_as}")
    return model
