"""Guessing the next tokens of a reply that copies from its prompt.

On a CPU, checking three guesses along with a token costs about half as much again as the token alone. A guess counts
only if the model would have written it anyway.
"""

from collections.abc import Sequence

# For the length of a match, how many tokens to guess. llama.cpp's kernels take rows in fours.
_GUESSES = {5: 7, 2: 3}


def guess(source: Sequence[int], written: Sequence[int], start: Sequence[int] = ()) -> tuple[int, ...]:
    """More of the likely `start` while `written` keeps to it. Else what follows, in `source`, its longest ending."""
    ahead = tuple(start[len(written) :])
    if ahead and tuple(start[: len(written)]) == tuple(written):
        return ahead[: max(_GUESSES.values())]
    for length, count in _GUESSES.items():
        ending = tuple(written[-length:])
        for end in range(length, len(source)) if len(ending) == length else ():
            if source[end - 1] == ending[-1] and tuple(source[end - length : end]) == ending:
                return tuple(source[end : end + count])
    return ()
