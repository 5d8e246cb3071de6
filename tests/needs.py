"""For tests that need something which `python run.py test` fetches."""

import importlib.util
import os
from pathlib import Path

import edge_models
import pytest


def need(found, what):
    """Return `found`. If it is false, skip the test or, under CI, fail it."""
    if found:
        return found
    reason = f"missing: {what} (`python run.py test` fetches it)"
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def need_llama():
    need(importlib.util.find_spec("llama_cpp"), "llama-cpp-python")


def need_model(name):
    """The installed catalog model of this name."""
    need_llama()
    return need(next((model for model in edge_models.installed() if model.name == name), None), f"the model {name}")


def need_gemma_file(name):
    need_llama()
    path = load_run_script().gemma_folder() / name
    need(path.is_file(), name)
    return path


def need_seaweed():
    need(importlib.util.find_spec("obstore"), "obstore")
    return need(load_run_script().seaweed_program(), "SeaweedFS")


def load_run_script():
    spec = importlib.util.spec_from_file_location("run_script", Path(__file__).resolve().parents[1] / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def need_embedder():
    from edge_models.embedding import open_embedder

    return need(open_embedder(), "the model all-minilm-l6-v2")


def need_app():
    from edge_copilot.cli.app import is_installed

    need(is_installed(), "Flet")


def need_chromium():
    need_app()
    need(importlib.util.find_spec("playwright"), "Playwright")
    from edge_bench.browser import chromium

    return need(chromium(), "Chromium")
