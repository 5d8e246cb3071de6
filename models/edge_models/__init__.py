"""The model catalog, downloads, conversion and the llama.cpp runtime."""

from edge_models.library import Model, add, installed, models_folder, resolve, use
from edge_models.pulling import pull
from edge_models.requests import (
    Cancelled,
    Choice,
    Choose,
    Generate,
    Generation,
    Message,
    ModelError,
    Prompt,
    Runtime,
    Usage,
    Wording,
)

__all__ = [
    "Cancelled",
    "Choice",
    "Choose",
    "Generate",
    "Generation",
    "Message",
    "Model",
    "ModelError",
    "Prompt",
    "Runtime",
    "Usage",
    "Wording",
    "add",
    "installed",
    "models_folder",
    "open_runtime",
    "pull",
    "resolve",
    "use",
]


def open_runtime(spec: str | None = None) -> Runtime:
    """Load the model in use, or one by name or by the path of its GGUF file. Never touches the network."""
    model = resolve(spec)
    from edge_models.runtime import LlamaRuntime  # numpy, jinja2 and llama.cpp are slow to import

    return LlamaRuntime(model, models_folder() / "prefixes")
