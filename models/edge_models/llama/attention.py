"""Which of llama.cpp's two ways of attending is the faster on a CPU.

Flash attention reads a whole tile of tokens 4 to 15% faster. For fewer it goes cell by cell, which with narrow heads
soon costs more than the plain way, although that attends over 256 cells however few are filled.
"""

from typing import NamedTuple

_TILE = 64
# From this width on, a cell's arithmetic hides the cost of going to it.
_WIDE_HEAD = 128
# With narrow heads: the depth at which a lone token costs the same both ways, and how many cells beyond it cost
# as much as a tiled token saves.
_EVEN_DEPTH, _CELLS_SAVED = 128, 25


class Work(NamedTuple):
    """A request's tokens: those of its fixed prefix, the rest of its prompt, and the most that it may write."""

    fixed: int = 0
    fresh: int = 0
    reply: int = 0


def suits_flash(head_width: int, work: Work) -> bool:
    """It depends on the request alone, so that the same request always gives the same logits."""
    if head_width >= _WIDE_HEAD:
        return True
    # A prefix is saved for one way only, and what follows it is mostly a few tokens.
    if work.fixed:
        return False
    tiles, left_over = divmod(work.fresh, _TILE)
    depth = work.fresh + work.reply // 2
    return (left_over + work.reply) * (depth - _EVEN_DEPTH) <= tiles * _TILE * _CELLS_SAVED
