"""bench: measure this device, tune it, and compare it with others."""

import argparse
import sys
from dataclasses import asdict, replace
from pathlib import Path

import edge_models

from edge_copilot import Copilot
from edge_copilot.cli import shared
from edge_copilot.cli.shared import Commands, print_json, say
from edge_copilot.errors import InputError

# Given before the action or after it, an option means the same.
_EITHER_PLACE = argparse.SUPPRESS


def register(commands: Commands) -> None:
    parser = commands.add_parser("bench", help="measure how right and how quick a model is on this device")
    parser.set_defaults(run=_bench, model=[], thresholds=None)
    _add_models(parser)
    _add_thresholds(parser)
    shared.add_json(parser)
    add = parser.add_argument
    add("--quick", action="store_true", help="about two minutes a model, with no sustained test")
    add("--sustain", type=float, metavar="MINUTES", help="the length of the sustained test (default: 10)")
    add("--timeout", type=float, metavar="SECONDS", help="a question that takes longer fails (default: 120)")
    add("--name", default="", help="what reports call this device (default: its host name)")
    add("--suite", type=Path, metavar="FILE", help="your own questions, asked of a copy of this home's records")
    add("--data", type=Path, action="append", default=[], metavar="PATH", help="ask --suite of these files instead")
    add("--pack", type=Path, metavar="DIR", help="the pack that reads --data")
    add("--peers", action="store_true", help="also measure other ways to run the model, and ours with a step off")
    add("--llama-bench", type=Path, metavar="FILE", help="that program, for --peers")
    actions = parser.add_subparsers(metavar="ACTION")

    tune = actions.add_parser("tune", help="find the best threads, batch size and GPU layers, and use them")
    _add_models(tune)
    _add_json(tune)
    tune.add_argument("--reset", action="store_true", help="go back to the defaults")
    tune.set_defaults(run=_tune)

    compare = actions.add_parser("compare", help="set the stored results side by side, and flag regressions")
    _add_thresholds(compare)
    _add_json(compare)
    compare.add_argument("--html", type=Path, metavar="FILE", help="write a self-contained report with charts")
    compare.add_argument("--csv", type=Path, metavar="FILE", help="write a row for each result")
    compare.set_defaults(run=_compare)

    limits = actions.add_parser("thresholds", help="print the path of this home's editable thresholds")
    limits.set_defaults(run=_thresholds)


def _add_models(parser: argparse.ArgumentParser) -> None:
    what = "give it once for each model, or `all` for every installed one (default: the one in use)"
    parser.add_argument("--model", action="append", default=_EITHER_PLACE, metavar="NAME|FILE|all", help=what)


def _add_thresholds(parser: argparse.ArgumentParser) -> None:
    what = "the limits behind the verdict (default: this home's)"
    parser.add_argument("--thresholds", type=Path, default=_EITHER_PLACE, metavar="FILE", help=what)


def _add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", default=_EITHER_PLACE, help="print JSON, and nothing else")


def _models(args: argparse.Namespace) -> list[edge_models.Model]:
    models = []
    for spec in args.model or [None]:
        models += (edge_models.installed() or [edge_models.resolve()]) if spec == "all" else [edge_models.resolve(spec)]
    return list(dict.fromkeys(models))


def _progress(step: str) -> None:
    print(step, file=sys.stderr, flush=True)


def _bench(args: argparse.Namespace) -> int:
    from edge_bench.device import report, running, verdict
    from edge_bench.device.thresholds import read_thresholds

    effort = running.QUICK if args.quick else running.FULL
    if args.sustain is not None:
        if not 0 <= args.sustain <= 24 * 60:
            raise InputError("--sustain must be from 0 to 1,440 minutes.")
        effort = replace(effort, sustained_seconds=args.sustain * 60)
    if args.timeout is not None:
        if not 0 < args.timeout <= 24 * 3600:
            raise InputError("--timeout must be more than 0 seconds, and at most a day.")
        effort = replace(effort, case_seconds=args.timeout)
    if args.llama_bench and not (args.peers and args.llama_bench.is_file()):
        raise InputError("--llama-bench must name that program's file, and goes with --peers.")
    material = args.suite, args.data, args.pack
    run = running.Run(_models(args), effort, *material, args.name, args.peers, args.llama_bench, _progress)
    with Copilot(args.home, model="none") as copilot:
        thresholds = read_thresholds(copilot.home, args.thresholds)
        judged = [verdict.judge(result, thresholds) for result in running.benchmark(copilot.store, run)]
    if args.json:
        print_json(verdict.run_json(judged))
        return 0
    for each in judged:
        say("\n\n".join(["", report.heading(each.result), *map(report.as_text, report.blocks(each, thresholds.day))]))
    say(f"\n{verdict.recommendation(judged)}")
    return 0


def _tune(args: argparse.Namespace) -> int:
    from edge_bench.device import words
    from edge_bench.device.tuning import tune
    from edge_models.tuning import keep_settings, settings_for

    found = []
    for model in _models(args):
        if args.reset:
            keep_settings(model.path, None)
        message = words.say("tuning.reset", model=model.label) if args.reset else tune(model, _progress).message
        found.append({"model": model.name, "settings": asdict(settings_for(model.path)), "message": message})
        if not args.json:
            say(message)
    if args.json:
        print_json({"models": found})
    return 0


def _compare(args: argparse.Namespace) -> int:
    from edge_bench.device import comparing, report, words
    from edge_bench.device.thresholds import read_thresholds

    with Copilot(args.home, model="none") as copilot:
        thresholds = read_thresholds(copilot.home, args.thresholds)
        comparison = comparing.compare(copilot.store, thresholds)
    if not comparison.rows:
        raise InputError(" ".join([words.say("report.nothing"), *comparison.warnings]))
    if args.html:
        from edge_bench.device.page import html

        _write(args.html, html(comparison, thresholds.day))
    if args.csv:
        _write(args.csv, comparison.to_csv())
    if args.json:
        print_json(comparison.to_json())
        return 0
    advice = [f"{device}: {text}" for device, text in comparison.recommendations().items()]
    say(report.as_text(comparing.table(comparison.rows)))
    say("\n".join(["", *comparison.warnings, *comparison.regressions(), *advice]))
    return 0


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def _thresholds(args: argparse.Namespace) -> int:
    from edge_bench.device.thresholds import editable_copy

    with Copilot(args.home, model="none") as copilot:
        say(str(editable_copy(copilot.home)))
    return 0
