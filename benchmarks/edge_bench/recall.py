"""How often search finds the right passage, and how often the manuals are quoted rightly."""

import argparse
import random
import re
import sys
import tempfile
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from edge_models import large_embedding

from edge_copilot import Copilot
from edge_copilot.demo import generate
from edge_copilot.search.searcher import CONFIDENT, Passage, Searcher

QUERIES = Path(__file__).with_name("recall_held_out.toml")
TARGETS = {"clean": 0.9, "paraphrased": 0.8}


def slip(word: str, chance: random.Random) -> str:
    """The word with a letter dropped, doubled, swapped with the next or replaced by any other."""
    if len(word) < 5 or not word.isalpha():
        return word
    at = chance.randrange(1, len(word) - 1)
    middle = chance.choice(["", word[at] * 2, None, chance.choice(ascii_lowercase)])
    return word[:at] + (word[at + 1] + word[at] + word[at + 2 :] if middle is None else middle + word[at + 1 :])


def misspelt(query: str, chance: random.Random) -> str:
    words = query.split()
    long = [place for place, word in enumerate(words) if len(word) > 4 and word.isalpha()]
    for place in chance.sample(long, min(2, len(long))):
        words[place] = slip(words[place], chance)
    return " ".join(words)


def garbled(query: str, chance: random.Random) -> str:
    """Every long word misspelt, the order shuffled, and a stray word put in."""
    words = [slip(word, chance) for word in query.split()] + ["".join(chance.choices(ascii_lowercase, k=4))]
    return " ".join(chance.sample(words, len(words)))


def look_alike(query: str, chance: random.Random) -> str:
    """Much the same letters and no meaning: each word keeps its start and takes another's end."""
    words = query.split()
    ends = [word[len(word) // 2 :] for word in words]
    turn = chance.randrange(1, max(2, len(words)))
    return " ".join(word[: len(word) // 2] + end for word, end in zip(words, ends[turn:] + ends[:turn], strict=True))


def _holds(expected: str, passages: Sequence[Passage]) -> bool:
    return any(re.search(expected, f"{passage.citation} {passage.title} {passage.text}") for passage in passages)


class Tally:
    def __init__(self) -> None:
        self.outcomes: dict[str, list[bool]] = defaultdict(list)
        self.mistakes: list[str] = []

    def add(self, kind: str, happened: bool, wanted: bool, detail: str) -> None:
        self.outcomes[kind].append(happened)
        if happened != wanted:
            self.mistakes.append(f"[{kind}] {detail}")

    def share(self, kind: str) -> float:
        return sum(self.outcomes[kind]) / len(self.outcomes[kind])


def measure(searcher: Searcher, queries: dict[str, Any], today: date | None) -> Tally:
    tally = Tally()
    _measure_search(tally, searcher, queries, today)
    _measure_quotations(tally, searcher, queries, today)
    return tally


def _measure_search(tally: Tally, searcher: Searcher, queries: dict[str, Any], today: date | None) -> None:
    chance = random.Random(0)
    for clean, paraphrase, expected in queries["searches"]:
        forms = {"clean": clean, "paraphrased": paraphrase}
        forms |= {"misspelt": misspelt(clean, chance), "garbled": garbled(clean, chance)}
        for kind, query in forms.items():
            hits = searcher.search(query, today=today)
            tally.add(kind, _holds(expected, hits), True, f"{query} -> {[hit.citation for hit in hits]}")
        # As stored texts, and as queries: either way the look-alike must not come out above the paraphrase.
        fake = look_alike(clean, chance)
        rivals = [Passage("look-alike", fake), Passage("paraphrase", paraphrase)]
        ranked = [hit.citation for hit in searcher.search(clean, within=["nothing stored"], extra=rivals)]
        scores = [
            max((hit.score for hit in searcher.search(query, today=today) if _holds(expected, [hit])), default=0.0)
            for query in (fake, paraphrase)
        ]
        tally.add("look-alike wins", ranked[:1] == ["look-alike"] or scores[0] > scores[1], False, fake)
    for query in queries["unfound"]:
        hits = searcher.search(query, today=today)
        tally.add("false hits", bool(hits), False, f"{query} -> {[(hit.citation, hit.score) for hit in hits[:2]]}")


def _measure_quotations(tally: Tally, searcher: Searcher, queries: dict[str, Any], today: date | None) -> None:
    for question, *expected in [*queries.get("questions", ()), *([asked] for asked in queries.get("unanswered", ()))]:
        quoted = searcher.quote(question, today=today)
        shown = quoted.passages if quoted and quoted.confidence >= CONFIDENT else []
        detail = f"{question} -> {quoted and (quoted.confidence, [passage.citation for passage in quoted.passages])}"
        if expected:
            found = [_holds(part, shown) for part in expected]
            tally.add("quoted rightly", all(found), True, detail)
            tally.add("quoted wrongly", bool(shown) and not any(found), False, detail)
        else:
            tally.add("quoted with no answer", bool(shown), False, detail)


def _methods(copilot: Copilot, every: bool) -> Iterator[tuple[str, Searcher]]:
    """Each way to search, once the vectors that it needs are filled. The last is the product's own."""
    both = Searcher(copilot.session)
    embedded = both.similar("", []) is not None
    if every or not embedded:
        yield "keywords", Searcher(copilot.session, "keywords")
    if not embedded:
        print("There is no embedding model. Run `edge-copilot models pull all-minilm-l6-v2` to compare it.")
        return
    if every:
        yield "unfilled", Searcher(copilot.session)
    both.fill_vectors()
    if every and large_embedding.is_installed():
        yield "small", Searcher(copilot.session)
    both.fill_vectors(thorough=True)
    if every:
        yield "meaning", Searcher(copilot.session, "meaning")
    yield "both", both


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m edge_bench.recall", description=__doc__)
    parser.add_argument("--queries", type=Path, default=QUERIES, metavar="FILE", help="another set of queries")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="the records that they are about")
    parser.add_argument("--today", type=date.fromisoformat, metavar="DATE")
    parser.add_argument("--compare", action="store_true", help="also measure the other ways to search")
    parser.add_argument("--mistakes", action="store_true", help="print each query that went wrong")
    options = parser.parse_args(arguments)
    queries = tomllib.loads(options.queries.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as scratch, Copilot(Path(scratch, "home"), model="none") as copilot:
        folder = options.data or Path(scratch, "field")
        today = options.today if options.data else generate(folder).today
        copilot.import_files([folder])
        tallies = {name: measure(searcher, queries, today) for name, searcher in _methods(copilot, options.compare)}
    *_, best = tallies.values()
    print(f"{'':<22}{'of':>4}" + "".join(f"{method:>10}" for method in tallies))
    for kind, outcomes in best.outcomes.items():
        print(f"{kind:<22}{len(outcomes):>4}" + "".join(f"{tally.share(kind):>10.0%}" for tally in tallies.values()))
    if options.mistakes:
        print(*best.mistakes, sep="\n")
    return int(any(best.share(kind) < target for kind, target in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main())
