"""Gathering the passages that are worth ranking: every binding section, and the likeliest reports and notes."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby, islice

from edge_copilot.search.handbook import Unit, passage_of
from edge_copilot.search.index import MAX_PARTS
from edge_copilot.search.ranking import Candidate
from edge_copilot.search.stored import Allowed

# How many of the best keyword scores and of the nearest sentences are looked into, and how many pieces for each score.
_SCORES, NEAREST, PER_SCORE = 8, 20, 15
# The characters of a section that stand for all of it.
_OPENING = 500


def sections(admitted: Iterable[Unit], names: Collection[str] = ()) -> Iterator[Candidate]:
    """Where `names` are given, a section's shelf or document must be among them."""
    for _, group in groupby(admitted, lambda unit: unit.statement.citation):
        units = list(group)
        shelf, document = units[0].edition.shelf.name, units[0].name
        if not names or shelf.lower() in names or document.lower() in names:
            passage = passage_of(units)
            opening = f"{passage.title}: {passage.text}"[:_OPENING]
            yield Candidate(passage, units, shelf, document=document, opening=opening)


def by_score(holding: list[dict[int, float]], weights: list[float], allowed: Allowed) -> list[list[int]]:
    """The pieces with each of the best keyword scores."""
    totals: dict[int, float] = defaultdict(float)
    for holders, weight in zip(holding, weights, strict=True):
        for number, credit in holders.items():
            totals[number] += weight * credit
    tied = defaultdict(list)
    for number, total in totals.items():
        if allowed(number // MAX_PARTS):
            tied[total].append(number)
    return [tied[total] for total in heapq.nlargest(_SCORES, tied)]


def newest(groups: list[list[int]], allowed: Allowed, count: int) -> list[int]:
    """The newest allowed pieces of each of the first groups that have any."""
    times = ({number: item.at for number in group if (item := allowed(number // MAX_PARTS))} for group in groups)
    kept = islice(filter(None, times), NEAREST)
    return [number for group in kept for number in heapq.nlargest(count, group, key=group.__getitem__)]
