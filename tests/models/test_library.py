import argparse
import shutil
import subprocess
import sys

import edge_models
import pytest
from edge_models import ModelError

from edge_copilot.cli.models import register


@pytest.fixture
def models_command(folder, capsys):
    parser = argparse.ArgumentParser()
    register(parser.add_subparsers())

    def run(*words):
        args = parser.parse_args(["models", *map(str, words)])
        assert args.run(args) == 0
        return capsys.readouterr().out

    return run


def test_importing_is_light_and_needs_no_llama():
    script = "import sys, edge_models.scripted; print({'llama_cpp', 'numpy', 'jinja2', 'tqdm'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("spec", [None, "gemma-4-e2b", "nonsense", "", "~nobody/x", "x" * 5000, "a\0b"], ids=range(7))
def test_an_absent_model_names_pull_without_asking_the_hub(folder, hub, spec):
    with pytest.raises(ModelError, match="models pull"):
        edge_models.open_runtime(spec)
    assert hub.requests == []


def test_add_use_list_and_path(models_command, folder, tiny_model, tmp_path):
    stick = shutil.copy(tiny_model, tmp_path / "from the stick.gguf")
    models_command("add", stick)
    stick.unlink()
    shutil.copy(tiny_model, folder / "smollm2-135m.gguf")
    assert models_command("path") == f"{folder / 'from the stick.gguf'}\n"
    assert "from the stick stays in use" in models_command("pull", "smollm2-135m")
    runtime = edge_models.open_runtime()
    assert runtime.name == "from the stick"
    runtime.close()

    assert "stand-in" in models_command("use", "smollm2-135m")
    lines = {line.split()[0]: line for line in models_command("list").splitlines()}
    assert "in use" in lines["smollm2-135m"]
    assert "not installed" in lines["gemma-4-e2b"]
    assert "stand-in" in edge_models.resolve(models_command("path").strip()).label

    (folder / "smollm2-135m.gguf").unlink()
    assert edge_models.resolve().name == "from the stick"


def test_a_bad_file_is_refused_and_replaces_nothing(folder, tiny_model, tmp_path):
    whole = tiny_model.read_bytes()
    model = edge_models.add(tiny_model)
    bad = tmp_path / tiny_model.name
    for content, cause in [(b"<html>", "not a GGUF"), (whole[: len(whole) // 2], "Cannot load the model.*: .")]:
        bad.write_bytes(content)
        with pytest.raises(ModelError, match=cause):
            edge_models.add(bad)
        with pytest.raises(ModelError, match=cause):
            edge_models.open_runtime(str(bad))
    with pytest.raises(ModelError, match="Cannot read"):
        edge_models.add(tmp_path / "absent.gguf")
    with pytest.raises(ModelError, match="models add"):
        edge_models.use(str(tiny_model))
    assert edge_models.add(model.path) == model
    assert model.path.read_bytes() == whole
    assert sorted(path.name for path in folder.iterdir()) == ["in-use.txt", "tiny.gguf"]
