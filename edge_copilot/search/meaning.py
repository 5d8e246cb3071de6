"""The embedding models that judge a search, as one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from edge_models import ModelError
from edge_models.embedding import Embedder, open_large_embedder

from edge_copilot.search.ranking import Texts
from edge_copilot.search.stored import Stored
from edge_copilot.search.vectors import VectorStore

# The larger model's share of a similarity. The two err on different texts.
_LARGE_SHARE = 0.8


class Meaning:
    """The small model may embed a text as it is asked. The large one is too slow, and knows only what was filled."""

    def __init__(self, home: Path, embedder: Embedder) -> None:
        self.knows, self.small = embedder.knows, VectorStore(home / "vectors.db", embedder)
        self._large_path = home / "vectors-large.db"
        self._large: VectorStore | None = None

    def similarities(self, query: Texts, texts: Sequence[Texts], budget: float) -> list[float | None]:
        found = self.small.similarities(query, texts, budget)
        if not (large := self._filled_large(query[0])):
            return found
        return [
            own if own is None or other is None else (1 - _LARGE_SHARE) * own + _LARGE_SHARE * other
            for own, other in zip(found, large.similarities(query, texts, 0), strict=True)
        ]

    def nearest(self, query: str, count: int, among: list[int] | None) -> list[list[list[int]]]:
        """For each model, the pieces that hold each of the sentences that it finds nearest."""
        return [store.nearest(query, count, among) for store in (self.small, self._filled_large(query)) if store]

    def fill(
        self, rules: Sequence[str], stored: Stored, progress: Callable[[int, int], None] | None, thorough: bool
    ) -> int:
        """The small model goes first, so that most of the good is done soonest."""
        counts = [self.small.fill(rules, stored, progress)]
        if thorough and (large := self._open_large()):
            counts.append(large.fill(rules, stored, progress))
        return max(counts)

    def _filled_large(self, query: str) -> VectorStore | None:
        # A damaged model must not cost the answer. Filling reports it.
        with suppress(ModelError):
            if self._large_path.is_file() and (large := self._open_large()):
                large.vector(query)
                return large
        return None

    def _open_large(self) -> VectorStore | None:
        if self._large is None and (embedder := open_large_embedder()):
            self._large = VectorStore(self._large_path, embedder)
        return self._large
