"""What the scaling benchmark measures. Each stage is given a folder with a demo field in it, and a clock."""

import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from statistics import median

import edge_sync

from edge_bench.figures import percentile
from edge_bench.suites import read_suite
from edge_copilot import Copilot
from edge_copilot.demo.frozen import SUITE_FILE

Clock = Callable[[], float]
Figures = dict[str, float]
Action = Callable[[], object]

TODAY = date(2026, 6, 30)
ROUNDS = 3
WELL, USER = "WELL-0007", "U-111"
SEARCHES = ("pump seized", "smell of gas near the tank", "flowline corrosion", "who must be told of a spill")
_ONE_WELL = re.compile(r"\b(?:well|id) = WELL-")


def _seconds(clock: Clock, action: Action) -> float:
    started = clock()
    action()
    return clock() - started


def _milliseconds(clock: Clock, actions: dict[str, Action]) -> Figures:
    """The median for each. A round runs them all, so that none finds its own pages still in SQLite's cache."""
    rounds = [{name: _seconds(clock, action) for name, action in actions.items()} for _ in range(ROUNDS)]
    return {name: 1000 * median(times[name] for times in rounds) for name in actions}


def _tail(name: str, times: list[float]) -> Figures:
    return {f"{name}: median, ms": median(times), f"{name}: 95th percentile, ms": percentile(times, 95) or 0}


def _warm(folder: Path) -> Copilot:
    copilot = Copilot(folder / "home", model="none")
    copilot.warm_up()
    return copilot


def importing(folder: Path, clock: Clock) -> Figures:
    shutil.rmtree(folder / "home", ignore_errors=True)
    with Copilot(folder / "home", model="none") as copilot:
        seconds = _seconds(clock, lambda: copilot.import_files([folder / "field"]))
        entries = copilot.store.db.execute("SELECT count(*) FROM entries").get
    return {"seconds": seconds, "entries": entries, "on disk, MB": (folder / "home" / "shared.db").stat().st_size / 1e6}


def importing_again(folder: Path, clock: Clock) -> Figures:
    with Copilot(folder / "home", model="none") as copilot:
        return {"seconds": _seconds(clock, lambda: copilot.import_files([folder / "field"]))}


def _question_actions(copilot: Copilot) -> Iterator[tuple[str, str, Action]]:
    """The frozen suite's questions, each with its kind. They are only timed: their answers are about another field."""
    for case in read_suite(SUITE_FILE):
        ask = partial(copilot.ask, case.question, user=case.user, chat=case.chat, today=TODAY)
        result = ask().result
        # What no plan answers is looked up in the documents, or asked back.
        kind = "one well" if result and _ONE_WELL.search(result.plan) else case.kind if result and result.plan else ""
        yield case.id, kind or "with no plan", ask


def questions(folder: Path, clock: Clock) -> Figures:
    with _warm(folder) as copilot:
        cases = list(_question_actions(copilot))
        times = _milliseconds(clock, {name: action for name, _, action in cases})
    kinds = defaultdict(list)
    for name, kind, _ in cases:
        kinds[kind].append(times[name])
    planned = [time for kind, found in kinds.items() for time in found if kind != "with no plan"]
    slowest = {f"{kind}: slowest, ms": max(found) for kind, found in kinds.items()}
    return _tail("with a plan", planned) | {"one well: median, ms": median(kinds["one well"])} | slowest


def rules(folder: Path, clock: Clock) -> Figures:
    """Each rule's breaches in all wells and years, its outcomes for one well, and what the app runs unasked."""
    with _warm(folder) as copilot:
        pack = copilot.session.pack
        names = [name for name, topic in pack.topics.items() if "outcome" in topic.fields]
        groups = {
            "breaches": {name: f"{name} where outcome = missed" for name in names},
            "one well": {name: f"{name} where well = {WELL}" for name in names},
            "the app's lists": {panel.title: panel.plan for panel in (*pack.app.attention, *pack.app.group_board)},
        }
        plans = {plan for group in groups.values() for plan in group.values()}
        times = _milliseconds(clock, {plan: partial(copilot.query, plan, today=TODAY) for plan in sorted(plans)})
    figures: Figures = {}
    for name, group in groups.items():
        figures |= _tail(name, [times[plan] for plan in group.values()])
    return figures | {f"{name}, ms": times[plan] for name, plan in groups["breaches"].items()}


def unindexed_search(folder: Path, clock: Clock) -> Figures:
    _drop_vectors(folder)
    return search(folder, clock)


def indexing(folder: Path, clock: Clock) -> Figures:
    """With the small embedding model alone."""
    _drop_vectors(folder)
    with _warm(folder) as copilot:
        return {"seconds": _seconds(clock, copilot.searcher.fill_vectors)}


def _drop_vectors(folder: Path) -> None:
    for file in (folder / "home").glob("vectors*"):
        file.unlink()


def search(folder: Path, clock: Clock) -> Figures:
    with _warm(folder) as copilot:
        actions: dict[str, Action] = {query: partial(copilot.search, query, today=TODAY) for query in SEARCHES}
        first = _seconds(clock, actions[SEARCHES[0]])
        within = {query: partial(copilot.search, query, within=[WELL], today=TODAY) for query in SEARCHES}
        return {
            "the first, seconds": first,
            "all wells: median, ms": median(_milliseconds(clock, actions).values()),
            "one well: median, ms": median(_milliseconds(clock, dict(within)).values()),
        }


def one_off(folder: Path, clock: Clock) -> Figures:
    """The whole `ask` command."""
    home, question = str(folder / "home"), f"What is the status of {WELL}?"
    command = [sys.executable, "-m", "edge_copilot", "--home", home, "ask", question, "--model", "none", "--json"]

    def ask() -> None:
        if json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["status"] != "answered":
            raise RuntimeError(f"{question!r} was not answered.")

    return {"seconds": _milliseconds(clock, {"ask": ask})["ask"] / 1000}


def recording(folder: Path, clock: Clock) -> Figures:
    """A write outdates what an open copilot has read, so the question after it pays too."""
    values = {"well": "WELL-0011", "wellhead": "45", "ambient": "20"}
    with _warm(folder) as copilot:
        actions: dict[str, Action] = {
            "an inspection, ms": partial(copilot.record, "inspection", values, user=USER, today=TODAY),
            "the question after it, ms": partial(copilot.ask, f"What is the status of {WELL}?", today=TODAY),
        }
        return _milliseconds(clock, actions)


def first_push(folder: Path, clock: Clock) -> Figures:
    shutil.rmtree(folder / "remote", ignore_errors=True)
    (folder / "remote").mkdir()
    home = folder / "home"
    status = _seconds(clock, lambda: edge_sync.status(home))
    seconds = _seconds(clock, lambda: edge_sync.sync(home, folder / "remote"))
    return {"status before it, ms": 1000 * status, "seconds": seconds}


def new_device(folder: Path, clock: Clock) -> Figures:
    home = folder / "new-device"
    shutil.rmtree(home, ignore_errors=True)
    seconds = _seconds(clock, lambda: edge_sync.sync(home, folder / "remote"))
    idle = _milliseconds(clock, {"then nothing new, ms": lambda: edge_sync.sync(home)})
    shutil.rmtree(home)
    return {"seconds": seconds} | idle


def app(folder: Path, clock: Clock) -> Figures:
    """Always by the wall clock."""
    from edge_bench.app import measure
    from edge_bench.browser import chromium, open_browser

    if not (program := chromium()):
        raise RuntimeError("The stage `app` needs Chromium.")
    with open_browser(program) as browser:
        found = measure(browser, folder / "home", "none")
    names = {
        "start, seconds": "start_seconds_with_no_model",
        "from a name to Today, seconds": "name_to_today_seconds_with_no_model",
        "a changed chip, ms": "chip_milliseconds",
        "the server's peak, MB": "megabytes_with_no_model",
    }
    return {label: value for label, name in names.items() if (value := found[name]) is not None}


# In the order in which they need each other.
STAGES: dict[str, Callable[[Path, Clock], Figures]] = {
    "import": importing,
    "unchanged-import": importing_again,
    "questions": questions,
    "rules": rules,
    "search": unindexed_search,
    "one-off-ask": one_off,
    "first-push": first_push,
    "new-device": new_device,
    "app": app,
    "record": recording,
    "index": indexing,
    "indexed-search": search,
}
