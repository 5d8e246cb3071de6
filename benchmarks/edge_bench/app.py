"""How quick and how small the app is, in Chromium: `python -m edge_bench.app`. It reads memory from Linux's /proc."""

import argparse
import json
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from io import BytesIO
from pathlib import Path
from statistics import median

from PIL import Image
from playwright.sync_api import Browser

from edge_bench.browser import Server, Window, chromium, open_browser
from edge_copilot import Copilot
from edge_copilot.demo import generate

TODAY = date(2026, 6, 30)
TARGETS = {"start_seconds": 4.0, "chip_milliseconds": 300.0, "megabytes_with_no_model": 300.0}
# Flutter describes a frame to a screen reader first, and hands the page its picture once another thread has drawn it.
_NOTE_PICTURES = """
    const show = ImageBitmapRenderingContext.prototype.transferFromImageBitmap;
    ImageBitmapRenderingContext.prototype.transferFromImageBitmap = function (picture) {
        show.call(this, picture);
        dispatchEvent(new Event("picture"));
    };
"""
# In the page, so that Playwright's own polling is not counted.
_UNTIL_SHOWN = """(button, words) => new Promise((done, fail) => {
    const started = performance.now();
    const watch = new MutationObserver(() => {
        if (document.body.innerHTML.includes(words)) {
            watch.disconnect();
            const told = performance.now() - started;
            addEventListener("picture", () => done([told, performance.now() - started]), {once: true});
        }
    });
    watch.observe(document.body, {subtree: true, childList: true, characterData: true, attributes: true});
    setTimeout(() => fail(new Error(`${words} was not drawn`)), 30000);
    button.click();
})"""
_UNTIL_THERE = """async words => {
    for (let tries = 0; !document.body.innerHTML.includes(words); tries++) {
        if (tries > 2000) throw new Error(`${words} never appeared`);
        await new Promise(done => setTimeout(done, 30));
    }
}"""
_KEY_DELAYS = """() => {
    window.keyDelays = [];
    addEventListener("keydown", key => requestAnimationFrame(
        () => setTimeout(() => keyDelays.push(performance.now() - key.timeStamp))), true);
}"""


def _wait_for_paint(window: Window, deadline: float) -> None:
    """Until the white card of names covers the grey page."""
    while time.perf_counter() < deadline:
        spot = window.page.screenshot(clip={"x": 600, "y": 300, "width": 1, "height": 1})
        if Image.open(BytesIO(spot)).convert("L").getpixel((0, 0)) == 255:
            return
    raise TimeoutError("The list of names was never drawn.")


@contextmanager
def _running(browser: Browser, home: Path, model: str) -> Iterator[tuple[Server, Window, dict[str, float]]]:
    """With the seconds from the command until the names are drawn, in an open browser that has nothing cached."""
    window = Window(browser)
    window.page.add_init_script(_NOTE_PICTURES)
    # A new window keeps Chromium busy for a moment.
    window.page.wait_for_timeout(2000)
    started = time.perf_counter()
    server = Server(home, "--model", model, "--today", str(TODAY))
    try:
        window.visit(server.url)
        window.page.evaluate(_UNTIL_THERE, "Someone else")
        _wait_for_paint(window, started + 60)
        seconds = {"start_seconds": time.perf_counter() - started}
        window.sign_in("Tomas")
        started = time.perf_counter()
        window.page.evaluate(_UNTIL_THERE, "Next to visit")
        seconds["name_to_today_seconds"] = time.perf_counter() - started
        window.see("Needs attention")
        window.miss("Checking the rules")
        yield server, window, {name: round(value, 1) for name, value in seconds.items()}
    finally:
        window.context.close()
        server.kill()


def _chip_milliseconds(window: Window) -> dict[str, float]:
    window.tap("Ask", "New thread")
    window.see("Questions to try")
    window.ask("Total maintenance cost by maintenance type this year")
    times = []
    for choice, year in [("Previous year", 2025), ("This year", 2026)] * 4:
        window.tap("Started from…")
        window.button(choice).wait_for()
        window.page.wait_for_timeout(1200)
        times.append(window.button(choice).evaluate(_UNTIL_SHOWN, f"Started from {year}"))
        window.page.wait_for_timeout(1200)
    told, drawn = (round(median(each)) for each in zip(*times, strict=True))
    return {"chip_milliseconds_to_layout": told, "chip_milliseconds": drawn}


def _key_milliseconds(window: Window, question: str) -> float | None:
    """The median from a key to the next frame. With a question, only while its answer is being written."""
    window.tap("Ask")
    window.page.evaluate(_KEY_DELAYS)
    if question:
        window.ask(question)
        window.button("Stop").wait_for()
    window.type("Ask a question", "")
    for letter in "how many jobs were there":
        if question and not window.button("Stop").count():
            break
        window.page.keyboard.press(letter if letter != " " else "Space")
        window.page.wait_for_timeout(100)
    delays = window.page.evaluate("keyDelays")
    return round(median(delays)) if delays else None


def _peak_megabytes(server: Server) -> float | None:
    status = Path(f"/proc/{server.process.pid}/status")
    peak = re.search(r"VmHWM:\s+(\d+)", status.read_text()) if status.exists() else None
    return round(int(peak[1]) * 1024 / 1e6) if peak else None


def measure(browser: Browser, home: Path, model: str) -> dict[str, float | None]:
    figures: dict[str, float | None] = {}
    with _running(browser, home, "none") as (server, window, seconds):
        figures |= {f"{name}_with_no_model": value for name, value in seconds.items()} | _chip_milliseconds(window)
        figures["key_milliseconds"] = _key_milliseconds(window, "")
        window.tap("Assets")
        window.tap("WELL-0003…")
        window.see("History")
        window.tap("Record here")
        window.keys("12")
        window.see("If saved now")
        figures["megabytes_with_no_model"] = _peak_megabytes(server)
        window.tap("Discard")
        window.see("Discard this draft?")
        window.tap("Discard")
        window.see("Choose the")
    if model != "none":
        with _running(browser, home, model) as (_, window, seconds):
            figures |= seconds
            figures["key_milliseconds_while_writing"] = _key_milliseconds(window, "Why is WELL-0004 down?")
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=600, help="the number of assets (default 600)")
    parser.add_argument("--model", default="none", help="a model to load behind the app, and to type against")
    parser.add_argument("--home", type=Path, help="a home that holds such a demo field already")
    args = parser.parse_args()
    if not (program := chromium()):
        print("This benchmark needs Chromium.", file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory() as scratch:
        home = args.home or Path(scratch) / "home"
        if not args.home:
            generate(Path(scratch) / "field", wells=args.size, years=4, today=TODAY)
            with Copilot(home, model="none") as copilot:
                copilot.import_files([Path(scratch) / "field"])
        with open_browser(program) as browser:
            print(json.dumps({"measured": measure(browser, home, args.model), "targets": TARGETS}, indent=2))
    return 0


if __name__ == "__main__":
    sys.exit(main())
