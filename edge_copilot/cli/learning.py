"""learn, lessons and traces."""

import argparse
import math
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edge_copilot import Copilot
from edge_copilot.cli.shared import Commands, add_json, add_model, add_user, print_json, say
from edge_copilot.errors import InputError
from edge_copilot.textfiles import read_unicode

if TYPE_CHECKING:
    from edge_bench.learning.rounds import Live

    from edge_copilot.lessons.lesson import Lesson
    from edge_copilot.lessons.library import Lessons

_KINDS = ("synonym", "group", "default", "example", "hint")
_MOST_BYTES = 40_000_000
# Each action on one lesson: its help, what is said afterwards, and the deed.
_ON_ONE: dict[str, tuple[str, str, Callable[["Lessons", str], "Lesson"]]] = {
    "on": ("use a lesson", "On", lambda lessons, name: lessons.turn(name, on=True)),
    "off": ("keep a lesson without using it", "Off", lambda lessons, name: lessons.turn(name, on=False)),
    "delete": ("delete one of your lessons", "Deleted", lambda lessons, name: lessons.delete(name)),
    "share": (
        "offer a lesson to the fleet",
        "Shared, for a supervisor to approve",
        lambda them, name: them.share(name),
    ),
    "approve": ("let the fleet use a shared lesson", "Approved", lambda them, name: them.decide(name, approve=True)),
    "refuse": ("refuse or withdraw a shared lesson", "Refused", lambda them, name: them.decide(name, approve=False)),
}


def register(commands: Commands) -> None:
    learn = commands.add_parser("learn", help="find lessons from a suite of questions with expected answers")
    learn.add_argument("suite", type=Path, metavar="SUITE")
    learn.add_argument("--rounds", type=int, default=3, metavar="N", help="rounds of learning (default: 3)")
    learn.add_argument("--calls", type=int, default=1000, metavar="N", help="most model calls (default: 1000)")
    learn.add_argument("--minutes", type=float, default=28, metavar="N", help="most minutes (default: 28)")
    learn.add_argument("--afresh", action="store_true", help="start again, rather than resume an interrupted run")
    for add in (add_user, add_model, add_json):
        add(learn)
    learn.set_defaults(run=_learn)
    _register_lessons(commands.add_parser("lessons", help="list, teach, edit, share and roll back lessons"))
    traces = commands.add_parser("traces", help="list your latest answers' traces, or export them")
    traces.add_argument("id", nargs="?", metavar="ID", help="print one trace, by its id or its result's")
    traces.add_argument("--json", action="store_true", help="print them all as JSON Lines")
    add_user(traces)
    traces.set_defaults(run=_traces)


def _register_lessons(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    add_user(parser)
    add_json(parser)
    parser.set_defaults(run=_lessons, act=_list)

    def action(
        name: str, purpose: str, act: Callable[["Lessons", argparse.Namespace], None]
    ) -> argparse.ArgumentParser:
        made = actions.add_parser(name, help=purpose)
        # With a default, these would blot out the same options given before the action.
        made.add_argument("--user", default=argparse.SUPPRESS, metavar="ID", help="who is talking")
        made.add_argument("--json", default=argparse.SUPPRESS, action="store_true", help="print a listing as JSON")
        made.set_defaults(act=act)
        return made

    action("list", "list the lessons (the default)", _list)
    teach = action("teach", "say what some words mean", _teach)
    teach.add_argument("words", metavar="WORDS")
    teach.add_argument("means", metavar="MEANING", help='known words, a plan or a sentence; "" if they narrow nothing')
    teach.add_argument("--kind", choices=_KINDS, default="synonym")
    action("export", "print the lessons as one Markdown file", lambda lessons, _: say(lessons.as_markdown().rstrip()))
    action("import", "make your lessons those of an edited file", _import).add_argument("file", type=Path)
    for name, (purpose, _, _) in _ON_ONE.items():
        action(name, purpose, _on_one).add_argument("lesson", metavar="ID|WORDS")
    action("rounds", "show the score of each round", _rounds)
    action("rollback", "put the lessons back as they were after a round", _roll_back).add_argument("round", type=int)


def _lessons(args: argparse.Namespace) -> int:
    from edge_copilot.lessons.library import Lessons

    with Copilot(args.home, model="none") as copilot:
        args.act(Lessons(copilot, args.user), args)
    return 0


def _list(lessons: "Lessons", args: argparse.Namespace) -> None:
    listing = lessons.all()
    if args.json:
        return print_json([each.to_json() for each in listing])
    for each in listing:
        about = [each.lesson.origin, *([f"fleet: {each.shared}"] if each.shared and each.whose != "fleet" else [])]
        lines = ["; ".join(about), *each.flags, *(f"Fixed: {question}" for question in each.lesson.fixed[:3])]
        say("\n    ".join([f"{each.lesson.id} [{each.state}] {each.text}", *lines]))
    if not listing:
        say("There are no lessons. `lessons teach WORDS MEANING` adds one, and `learn SUITE` finds them.")


def _say_lesson(what: str, lesson: "Lesson", copilot: Copilot) -> None:
    from edge_copilot.lessons.applying import told

    say(f"{what}: {told(lesson, copilot.session)} ({lesson.id})")


def _teach(lessons: "Lessons", args: argparse.Namespace) -> None:
    _say_lesson("Learned", lessons.teach(args.words, args.means, args.kind), lessons.copilot)


def _on_one(lessons: "Lessons", args: argparse.Namespace) -> None:
    _, done, deed = _ON_ONE[args.action]
    _say_lesson(done, deed(lessons, args.lesson), lessons.copilot)


def _import(lessons: "Lessons", args: argparse.Namespace) -> None:
    added, deleted = lessons.replace_with(read_unicode(args.file, _MOST_BYTES))
    say(f"Lessons added: {added:,}. Deleted: {deleted:,}. A changed meaning counts as one of each.")


def _rounds(lessons: "Lessons", args: argparse.Namespace) -> None:
    reports = list(lessons.book.rounds().values())
    if args.json:
        return print_json(reports)
    say("\n".join(map(_report, reports)) or "No round has been run.")


def _roll_back(lessons: "Lessons", args: argparse.Namespace) -> None:
    lessons.book.roll_back(args.round)
    say(f"The lessons are as they were after round {args.round}. Later ones are kept, turned off.")


def _part(score: dict[str, Any]) -> str:
    causes = ", ".join(f"{cause} {count}" for cause, count in score["causes"].items())
    return f"{score['right']}/{score['cases']} right, {score['misleading']} misleading" + (causes and f" ({causes})")


def _report(report: dict[str, Any]) -> str:
    return (
        f"Round {report['round']}{', before learning' if report['baseline'] else ''}: {report['suite']}, "
        f"{report['model'] or 'no model'}, {report['calls']} calls, {report['seconds']:.0f} s\n"
        f"  learned from: {_part(report['learning'])}\n  held out:     {_part(report['held_out'])}"
    )


class _Terminal:
    """Lessons and scores as they come. On a terminal, one line that changes shows the current question."""

    def __init__(self, copilot: Copilot, quiet: bool) -> None:
        self._copilot, self._quiet = copilot, quiet
        self._lessons = self._reports = 0
        self._doing = ""

    def show(self, live: "Live") -> None:
        self.status("")
        if not self._quiet:
            for lesson in live.lessons[self._lessons :]:
                _say_lesson("Learned" if lesson.state == "on" else lesson.state.capitalize(), lesson, self._copilot)
            for report in live.reports[self._reports :]:
                say(_report(report))
        self._lessons, self._reports = len(live.lessons), len(live.reports)
        right = sum(part["right"] for part in live.so_far.values())
        count = f" {live.done + 1}/{live.total}, {right} right" if live.total else ""
        self.status(f"Round {live.round}. {live.doing}{count}: {live.question}")
        if not sys.stderr.isatty() and live.doing != self._doing and live.doing:
            print(f"Round {live.round}. {live.doing}", file=sys.stderr, flush=True)
        self._doing = live.doing

    @staticmethod
    def status(text: str) -> None:
        if sys.stderr.isatty():
            width, plain = shutil.get_terminal_size().columns - 1, "".join(filter(str.isprintable, text))
            print(f"\r{plain[:width]:<{width}}\r", end="", file=sys.stderr, flush=True)


def _learn(args: argparse.Namespace) -> int:
    from edge_bench.learning.budget import Budget
    from edge_bench.learning.rounds import Rounds
    from edge_bench.suites import read_suite

    if not (0 <= args.rounds <= 50 and args.calls >= 0 and 0 < args.minutes < math.inf):
        raise InputError("--rounds must be from 0 to 50, --calls at least 0, and --minutes above 0.")
    cases, budget = read_suite(args.suite), Budget(args.rounds, args.calls, args.minutes)
    with Copilot(args.home, model=args.model) as copilot:
        terminal = _Terminal(copilot, args.json)
        rounds = Rounds(copilot, cases, args.suite.name, user=args.user, budget=budget, show=terminal.show)
        try:
            live = rounds.run(afresh=args.afresh)
        finally:
            terminal.status("")
    if args.json:
        lessons = [{"id": lesson.id, **lesson.to_json()} for lesson in live.lessons]
        print_json(
            {"rounds": live.reports, "lessons": lessons, "resumed": live.resumed, "stopped": live.stopped or None}
        )
    elif live.stopped:
        say(live.stopped)
    return 0


def _traces(args: argparse.Namespace) -> int:
    from edge_copilot.lessons.traces import Traces

    with Copilot(args.home, model="none") as copilot:
        traces = Traces(copilot.private, args.user)
        if args.id:
            print_json(traces.find(args.id))
        elif args.json:
            print(traces.as_json_lines(), end="")
        else:
            for trace in reversed(traces.latest(30)):
                message = " ".join(trace["message"].split())[:80]
                say(f"{trace['id']} {trace['at']} {trace['status']} {trace['seconds']['total']:.2f} s: {message}")
    return 0
