"""Runs the packaged app as Android would: few libraries, and no child process. This script stands in for Flutter."""

import os
import runpy
import socket
import sys
import time
import traceback
from importlib.metadata import packages_distributions
from pathlib import Path
from threading import Thread

# Compiled packages that Flet publishes Android builds of, with what those need.
COMPILED = [
    "apsw",
    "contourpy",
    "kiwisolver",
    "llama-cpp-python",
    "markupsafe",
    "matplotlib",
    "msgpack",
    "numpy",
    "pillow",
]


def absent_libraries():
    import tomllib
    from importlib.metadata import distribution

    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    waiting, present = tomllib.loads((PACKAGING / "pyproject.toml").read_text())["project"]["dependencies"], set()
    for requirement in map(Requirement, waiting):
        name, android = canonicalize_name(requirement.name), {"sys_platform": "android", "extra": ""}
        if name not in present and (not requirement.marker or requirement.marker.evaluate(android)):
            present.add(name)
            waiting += distribution(name).requires or []
            pure = "Root-Is-Purelib: true" in distribution(name).read_text("WHEEL")
            # chardet and fonttools are also published as pure Python.
            assert pure or name in (*COMPILED, "chardet", "fonttools"), f"{name} has no Android build"
    return [
        module
        for module, names in packages_distributions().items()
        if present.isdisjoint(map(canonicalize_name, names)) and module not in sys.stdlib_module_names
    ]


def no_children(event, _):
    if event in ("subprocess.Popen", "os.fork", "os.posix_spawn", "os.system", "os.exec"):
        raise PermissionError("This platform starts no processes.")


def controls(node):
    """Every control in a message, with those inside it."""
    if isinstance(node, dict) and "_i" in node:
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from controls(child)


class Flutter:
    def __init__(self):
        self.link, self.seen, self.text = socket.socket(socket.AF_UNIX), [], ""
        while self.link.connect_ex(os.environ["FLET_SERVER_UDS_PATH"]):
            time.sleep(0.05)
        self.link.settimeout(60)
        self.replies = self.link.makefile("rb")
        self.send(1, {"session_id": "", "page_name": "", "page": {"width": 800, "height": 1280, "platform": "android"}})

    def send(self, *message):
        packet = b"\0" + msgpack.packb(message)
        self.link.sendall(len(packet).to_bytes(4, "little") + packet)

    def wait_for(self, words):
        print("Waiting for", words, file=sys.stderr, flush=True)
        while words not in self.text:
            packet = self.replies.read(int.from_bytes(self.replies.read(4), "little"))
            action, body = msgpack.unpackb(packet[1:], strict_map_key=False)
            self.seen.append(body)
            self.text += str(body)
            if action == 5:
                self.send(
                    5, {"control_id": body["control_id"], "call_id": body["call_id"], "result": None, "error": ""}
                )

    def find(self, event, words):
        self.wait_for(words)
        fitting = [c for c in controls(self.seen) if c.get(f"on_{event}") and words in str(c)]
        return min(reversed(fitting), key=lambda control: len(str(control)))["_i"]

    def tap(self, words):
        self.send(3, {"target": self.find("click", words), "name": "click", "data": None})

    def ask(self, question):
        self.wait_for("Questions to try")
        box = self.find("submit", "TextField")
        self.send(4, {"id": box, "props": {"value": question}})
        self.send(3, {"target": box, "name": "submit", "data": question})


def use_the_app():
    try:
        app = Flutter()
        app.tap("U-1")
        app.wait_for("WELL-")  # the Today screen, before which the tabs do nothing
        app.tap("'Ask'")
        app.wait_for("(stand-in for")
        app.ask("How many wells are there?")
        app.wait_for("Number of wells: 24")
        assert "llama_cpp" in sys.modules
        with Copilot(model="none") as copilot:
            answer = copilot.query("jobs sum cost by area")
            assert render(answer.result, answer.visual).startswith(b"\x89PNG")
        for module in walk_packages(edge_ui.__path__, "edge_ui."):
            if module.name not in ("edge_ui.launch", "edge_ui.serving", "edge_ui.guard"):
                import_module(module.name)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    PACKAGING = Path(__file__).parents[2] / "packaging"
    sys.modules.update(dict.fromkeys(absent_libraries()))
    sys.addaudithook(no_children)
    from importlib import import_module
    from pkgutil import walk_packages

    import edge_ui
    import msgpack

    from edge_copilot import Copilot
    from edge_copilot.visuals import render

    Thread(target=use_the_app).start()
    runpy.run_path(str(PACKAGING / "src" / "main.py"))
