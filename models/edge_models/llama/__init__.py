"""The only package that calls llama.cpp."""

from edge_models.llama.attention import Work
from edge_models.llama.encoder import Encoder
from edge_models.llama.engine import LANES, Engine, Logits, Run
from edge_models.llama.native import build_features, check_model, gpu_available, gpu_names, is_installed, quantize
from edge_models.llama.vocabulary import Tokens, Vocabulary

__all__ = [
    "LANES",
    "Encoder",
    "Engine",
    "Logits",
    "Run",
    "Tokens",
    "Vocabulary",
    "Work",
    "build_features",
    "check_model",
    "gpu_available",
    "gpu_names",
    "is_installed",
    "quantize",
]
