"""The real child process, with a real model, really killed."""

import os
import select
import signal
import subprocess
import sys
from contextlib import closing
from threading import Event, Timer

import pytest
from edge_models import Cancelled, Choose, Generate, Message, ModelError, Prompt, hosts
from edge_models.isolated import IsolatedRuntime
from needs import need_model

from edge_copilot import Copilot

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it uses signals and links")
CAPITAL = Choose(Prompt((), (Message("user", "What is the capital of France?"),)), ("Paris", "A banana"))
STORY = Generate(Prompt((), (Message("user", "Write a very long story."),), lead="Once upon a time"), 2000)


@pytest.fixture
def library(tmp_path, monkeypatch):
    """Holds one model, `small`."""
    (tmp_path / "small.gguf").symlink_to(need_model("smollm2-135m").path)
    monkeypatch.setenv("EDGE_COPILOT_MODELS", str(tmp_path))
    monkeypatch.setenv("EDGE_COPILOT_THREADS", "1")
    return tmp_path


def test_each_crash_is_told_and_a_smaller_model_or_none_goes_on(library, demo_home):
    (library / "large.gguf").write_bytes((library / "small.gguf").read_bytes() + bytes(64))
    changes = []
    with closing(IsolatedRuntime("large", lambda *change: changes.append(change))) as runtime:
        runtime.load()
        Timer(0.1, os.kill, (runtime.pid, signal.SIGKILL)).start()
        with pytest.raises(ModelError, match=r"large stopped: .* lack of memory\. Going on with small\."):
            runtime.generate(STORY)
        assert runtime.choose(CAPITAL).index == 0

        os.kill(runtime.pid, signal.SIGSEGV)
        with Copilot(demo_home, model=runtime) as copilot:
            assert "llama.cpp crashed (Segmentation fault" in copilot.ask("How many flibbertigibbet jobs?").text
            assert copilot.ask("How many wells are there?").result.value == 24
        assert [name for name, _ in changes] == ["small", ""]
        with pytest.raises(ModelError, match="Going on with no model"):
            runtime.count("anything")
    (library / "large.gguf").unlink()


def test_cancelling_and_refusals_keep_the_child(library):
    (library / "broken.gguf").write_bytes(b"GGUF")
    os.truncate(library / "broken.gguf", 10**9)
    with closing(IsolatedRuntime("broken")) as runtime:
        runtime.load()
        assert runtime.name == "small" and "broken did not start" in runtime.problem
        pid, cancel = runtime.pid, Event()
        Timer(0.1, cancel.set).start()
        with pytest.raises(Cancelled):
            runtime.generate(STORY, cancel)
        with pytest.raises(ModelError, match="no options"):
            runtime.choose(Choose(CAPITAL.prompt, ()))
        assert (runtime.count("Hello"), runtime.pid) == (1, pid)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_a_load_that_was_begun_is_finished_or_its_failure_told_at_first_use(library):
    (library / "broken.gguf").write_bytes(b"GGUF")
    with closing(IsolatedRuntime("small")) as runtime:
        runtime.begin_loading()
        pid = runtime.pid
        assert pid and (runtime.choose(CAPITAL).index, runtime.pid) == (0, pid)
    with closing(IsolatedRuntime("broken")) as runtime:
        runtime.begin_loading()
        with pytest.raises(ModelError, match="broken did not start"):
            runtime.count("Hello")
    with closing(IsolatedRuntime("small")) as runtime:
        runtime.begin_loading()
        pid = runtime.pid
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


@pytest.mark.skipif(not hasattr(os, "pidfd_open"), reason="it waits for a process that is not its child")
def test_the_child_dies_with_its_parent(library):
    script = "from edge_models.isolated import *; r = IsolatedRuntime(); r.load(); print(r.pid, flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        child = os.pidfd_open(int(parent.stdout.readline()))
        parent.kill()
    assert select.select([child], [], [], 60)[0]
    os.close(child)


def test_with_no_children_it_runs_here_and_does_not_crash_twice(library, monkeypatch):
    monkeypatch.setattr(hosts, "can_start_children", lambda: False)
    (library / "small.working").touch()
    with closing(IsolatedRuntime()) as runtime, pytest.raises(ModelError, match="the app was ended"):
        runtime.load()
    with closing(IsolatedRuntime()) as runtime:
        assert (runtime.choose(CAPITAL).index, runtime.pid) == (0, None)
