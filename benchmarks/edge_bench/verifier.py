"""How many corrupted sentences the verifier catches, and how many true ones it refuses."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from edge_bench.verifier_cases import Case, about_the_demo, cases, freestyle
from edge_copilot.verifier import verify

MIN_CAUGHT = 0.99
MAX_REFUSED = 0.05
SETS = {
    "tables": "Free style, about the demo's answers",
    "model": "By the 1.7B model, free to reword",
    "drafts": "By the 1.7B model, asked not to reword",
    "writer": "By the 1.7B model, through the writer",
}


@dataclass
class Score:
    tried: Counter[str] = field(default_factory=Counter)
    refused: Counter[str] = field(default_factory=Counter)
    mistakes: list[str] = field(default_factory=list)

    @property
    def corruptions(self) -> int:
        return self.tried.total() - self.tried["true"]

    @property
    def passed(self) -> int:
        """The false sentences that got through."""
        return self.corruptions - (self.refused.total() - self.refused["true"])

    @property
    def caught_share(self) -> float:
        return 1 - self.passed / max(self.corruptions, 1)

    @property
    def refused_share(self) -> float:
        return self.refused["true"] / self.tried["true"]

    def summary(self) -> str:
        return (
            f"caught {self.corruptions - self.passed:,} of {self.corruptions:,} false, "
            f"refused {self.refused['true']:,} ({self.refused_share:.1%}) of {self.tried['true']:,} true"
        )


def score(sentences: Iterable[Case]) -> Score:
    found = Score()
    for case in sentences:
        verdict = verify(case.text, case.result, case.pack)
        found.tried[case.kind] += 1
        found.refused[case.kind] += not verdict.supported
        if verdict.supported != (case.kind == "true"):
            found.mistakes.append(f"[{case.kind}] {case.text} {' '.join(verdict.reasons)}")
    return found


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m edge_bench.verifier", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=5, help="results per shape and trade (default 5)")
    parser.add_argument("--mistakes", action="store_true", help="print each sentence that was misjudged")
    options = parser.parse_args(arguments)
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    generated = score(cases(options.seed, options.rounds))
    for kind in sorted(generated.tried.keys() - {"true"}):
        print(f"{kind:<12} {generated.refused[kind]:>5} of {generated.tried[kind]:>5} caught")
    print(f"Generated: {generated.summary()}")
    labelled = {"Free style": score(freestyle())} | {title: score(about_the_demo(name)) for name, title in SETS.items()}
    for title, found in labelled.items():
        print(f"{title}: {found.summary()}")
    if options.mistakes:
        print(*(mistake for found in (generated, *labelled.values()) for mistake in found.mistakes), sep="\n")
    return int(generated.caught_share < MIN_CAUGHT or generated.refused_share > MAX_REFUSED)


if __name__ == "__main__":
    sys.exit(main())
