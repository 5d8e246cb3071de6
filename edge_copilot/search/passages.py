"""The pieces of text that a search ranks."""

import re
import textwrap
from dataclasses import dataclass

from edge_copilot.documents.outline import plain, split_sections

# The embedding model reads about this much.
MAX_PIECE = 1200
_IDENTIFIER = re.compile(r"\b[A-Z]{2,}(?:-\d{3,})+\b|\([A-Z]{2,}-\d+\)")
# Not the digit inside a formula or a model's name.
_DIGITS = re.compile(r"(?<![^\W_])\d+(?:[.,]\d+)*")
_RULED_LINE = re.compile(r"^[ |:-]+$", re.MULTILINE)


@dataclass(frozen=True)
class Passage:
    """`citation` is a document's section, such as "T200 §9.3", or a record's id."""

    citation: str
    text: str
    title: str = ""


@dataclass(frozen=True)
class Hit(Passage):
    """`score` runs from 0 to 1. `source` is the shelf or source that holds it, and is empty for an extra passage."""

    score: float = 0.0
    source: str = ""


def pieces(text: str) -> list[str]:
    """A text in pieces that are short enough to rank, cut between lines where it can be."""
    if len(text) <= MAX_PIECE:
        return [text] if text.strip() else []
    found = [""]
    for whole in text.split("\n"):
        for line in [whole] if len(whole) <= MAX_PIECE else textwrap.wrap(whole, MAX_PIECE):
            if len(found[-1]) + len(line) > MAX_PIECE:
                found.append("")
            found[-1] += line + "\n"
    return [piece for piece in found if piece.strip()]


def parts(markdown: str) -> list[tuple[str, str]]:
    """Each piece of a document, with the heading above it."""
    return [(heading, piece) for heading, body in split_sections(markdown) for piece in pieces(body)]


def readable(markdown: str) -> str:
    """Without emphasis marks and table rules, on one line."""
    return plain(_RULED_LINE.sub("", markdown))


def gist(text: str) -> str:
    """A record's text without its ids and figures, so that records that say the same thing share one vector.

    Each figure becomes a 5, since a 0 would read as "none".
    """
    return " ".join(_DIGITS.sub("5", _IDENTIFIER.sub("", text)).split()).replace(" .", ".").replace(" ,", ",")
