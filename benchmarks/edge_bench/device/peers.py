"""Other ways to run the same model, and ours with one step turned off, measured in the same run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from edge_bench.build_llama_bench import built_program
from edge_bench.device import measuring
from edge_bench.device.child import Child
from edge_bench.device.material import Material
from edge_bench.device.peer_speeds import compare_speeds
from edge_bench.device.results import Peers
from edge_bench.device.rig import PREFIX_CACHE, Rig, Setup
from edge_bench.device.running import Progress, Run
from edge_bench.device.scoring import Marked, Score, score
from edge_bench.device.sql_peer import SqlPeer
from edge_bench.device.words import say
from edge_bench.suites import Case

# As the product names each step, and as the report does.
_STEPS = {"check": "check step", "verifier": "verifier", PREFIX_CACHE: "prefix cache"}


def measure_peers(
    setup: Setup, material: Material, run: Run, ours: Sequence[Marked], tell: Progress
) -> tuple[Peers, list[str]]:
    """With any warnings."""
    program = run.llama_bench or built_program()
    speeds = compare_speeds(setup, run, program if program.is_file() else None, tell)
    answers = {say("peers.ours"): score(ours), **dict(_answers(setup, material, run, tell))}
    return Peers(speeds, answers), [] if program.is_file() else [say("warnings.no_llama_bench")]


@lru_cache(maxsize=1)
def _sql_peer(rig: Rig) -> SqlPeer:
    return SqlPeer(rig)


def _ask_in_sql(rig: Rig, case: Case) -> Marked:
    return _sql_peer(rig).ask(case)


def _answers(setup: Setup, material: Material, run: Run, tell: Progress) -> Iterator[tuple[str, Score]]:
    ways: dict[str, tuple[frozenset[str], Callable[[Rig, Case], Marked]]] = {
        say("peers.sql"): (frozenset(), _ask_in_sql)
    }
    ways |= {say("peers.without", step=name): (frozenset([step]), Rig.ask) for step, name in _STEPS.items()}
    for name, (without, ask) in ways.items():
        tell(say("progress.peer_answers", name=name))
        with Child(replace(setup, home=material.fresh_home(), without=without), run.cancel) as child:
            yield name, score(list(measuring.answer_all(child, material.cases, run.effort.case_seconds, ask)))
