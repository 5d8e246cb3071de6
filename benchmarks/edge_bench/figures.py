"""The little statistics that the benchmarks need."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

_Z = statistics.NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Spread:
    """The median of repeated measurements, and their standard deviation."""

    median: float
    spread: float
    samples: tuple[float, ...] = ()

    @classmethod
    def of(cls, samples: Sequence[float]) -> "Spread":
        spread = statistics.stdev(samples) if len(samples) > 1 else 0.0
        return cls(round(statistics.median(samples), 3), round(spread, 3), tuple(round(each, 3) for each in samples))


def wilson(hits: int, trials: int) -> tuple[float, float]:
    """The 95% confidence interval of a share. Unlike the usual one, it holds for few trials and near 0 or 1."""
    if not trials:
        return 0.0, 1.0
    centre = (hits + _Z**2 / 2) / (trials + _Z**2)
    half = _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4) / (trials + _Z**2)
    return max(0.0, round(centre - half, 4)), min(1.0, round(centre + half, 4))


def percentile(values: Sequence[float], percent: int) -> float | None:
    if len(values) < 2:
        return values[0] if values else None
    return statistics.quantiles(values, n=100, method="inclusive")[percent - 1]
