"""The app in a real browser, for its tests and its benchmark. It needs Playwright and Chromium."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Locator, Request, sync_playwright

PATIENCE_MILLISECONDS = 40_000
_TRIES = 5
_SETTLE = """async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    await new Promise(done => setTimeout(done, 150));
}"""


def chromium() -> str | None:
    """The system's, or else the one that `playwright install chromium` fetched."""
    if found := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None):
        return found
    with sync_playwright() as playwright:
        own = playwright.chromium.executable_path
    return own if Path(own).is_file() else None


@contextmanager
def open_browser(program: str) -> Iterator[Browser]:
    # No name resolves, so a stray request is seen but goes nowhere. The camera is Chromium's test picture.
    flags = [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--no-proxy-server",
        "--use-fake-device-for-media-stream",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


class Server:
    """`edge-copilot app --web`, in a process of its own."""

    def __init__(self, home: Path, *options: str) -> None:
        self.log = home.with_name(f"{home.name}-app.log")
        command = [sys.executable, "-m", "edge_copilot", "--home", os.fspath(home), "app", "--web", *options]
        with self.log.open("a") as errors:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
        assert self.process.stdout
        self.url = self.process.stdout.readline().strip()
        if not self.url:
            self.kill()
            raise RuntimeError(self.log.read_text())

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        assert self.process.stdout
        self.process.stdout.close()


class Window:
    """One page. Flutter draws on a canvas, so everything is found through what it tells a screen reader."""

    def __init__(
        self, browser: Browser, size: tuple[int, int] = (800, 1280), theme: Literal["light", "dark"] = "light"
    ) -> None:
        self.context = browser.new_context(
            viewport={"width": size[0], "height": size[1]}, color_scheme=theme, locale="en-US"
        )
        self.context.set_default_timeout(PATIENCE_MILLISECONDS)
        self.page, self.strays = self.context.new_page(), list[str]()
        self.context.on("requestfinished", self._note)
        self.context.on("requestfailed", self._note)

    def _note(self, request: Request) -> None:
        # What the page's own policy stopped was never sent.
        address = urlsplit(request.url)
        if address.scheme not in ("blob", "data") and address.hostname != "127.0.0.1" and request.failure != "csp":
            self.strays.append(request.url)

    def visit(self, url: str) -> None:
        self.page.goto(url)
        self.page.locator("flt-semantics-placeholder").dispatch_event("click")

    def button(self, name: str) -> Locator:
        """By its whole label or, with a final …, by how its label begins."""
        start = re.escape(name.removesuffix("…")).replace("/", r"\/")
        return self.page.get_by_role("button", name=re.compile(f"^{start}" + ("" if name.endswith("…") else "$"))).last

    def tap(self, *names: str) -> None:
        for name in names:
            self.button(name).wait_for(state="attached")
            # No finger is quick enough to tap in a dialog's first frames, and such a tap may be lost.
            if self.page.get_by_role("alertdialog").count():
                self.page.evaluate(_SETTLE)
            self.button(name).dispatch_event("click")

    def find(self, words: str) -> Locator:
        return self.page.get_by_text(words).or_(self.page.get_by_label(words)).filter(visible=True).first

    def see(self, words: str) -> None:
        self.find(words).wait_for(state="attached")

    def miss(self, words: str) -> None:
        self.find(words).wait_for(state="detached")

    def type(self, label: str, words: str) -> None:
        box = self.page.get_by_role("textbox", name=label).last
        # Flutter attaches its editor some frames after the click, and a dialog that is closing takes the focus back.
        for _ in range(_TRIES):
            box.click()
            self.page.evaluate(_SETTLE)
            box.fill(words)
            self.page.evaluate(_SETTLE)
            if box.evaluate("(box, words) => box === document.activeElement && box.value === words", words):
                return
        raise TimeoutError(f"{label} did not take what was typed.")

    def keys(self, digits: str) -> None:
        self.tap(*({"-": "Minus", ".": "Point"}.get(key, key) for key in digits))

    def ask(self, question: str) -> None:
        self.button("Send").wait_for()
        self.page.get_by_role("alertdialog").last.wait_for(state="detached")
        self.type("Ask a question", question)
        self.tap("Send")

    def sign_in(self, name: str) -> None:
        self.button("Someone else").wait_for()
        if not self.button(f"{name}…").count():
            self.type("Find your name", name)
        self.tap(f"{name}…")

    def enter_pin(self, title: str, pin: str) -> None:
        self.see(title)
        self.keys(pin)
        self.tap("OK")
        self.miss(title)
