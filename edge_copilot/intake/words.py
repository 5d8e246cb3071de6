"""The word lists in words.toml, and what a header's words say of its column."""

import re
import unicodedata
from functools import cache

from edge_copilot.datafiles import wording
from edge_copilot.intake.sheets import Value

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*|#")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ufffe\uffff]")
_LINE_END = re.compile(r"\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
# A spreadsheet takes such text for a formula. In CSV an apostrophe goes before it, and one more before that.
FORMULA_START = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@－＝＋＠])")


@cache
def words(name: str) -> frozenset[str]:
    return frozenset(wording(__package__, "words.toml")[name])


def tidy(text: str) -> str:
    """Text without what cannot be seen: padding, control codes, and other spellings of the same letter or line end."""
    if not (text.isascii() and text.isprintable()):
        text = _LINE_END.sub("\n", _INVISIBLE.sub("", text)).replace("\xa0", " ").replace("\u202f", " ")
        text = unicodedata.normalize("NFC", text)
    return text.strip()


def as_text(cell: Value) -> str:
    if isinstance(cell, str):
        return tidy(cell)
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    return "" if cell is None else str(cell)


def one_line(cell: Value) -> str:
    return " ".join(as_text(cell).split())


def _header_words(header: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(header)]


def names_an_id(header: str) -> bool:
    """As "permit no" does, and neither "permit fee" nor "NO3" does."""
    found = _header_words(re.sub(r"\bNO\d\b", "", header.replace("_", " "), flags=re.IGNORECASE)) or [""]
    return found[-1] in words("id_words") or found[0] == "id"


def names_a_name(header: str) -> bool:
    """As "route" does, whose values may be 7, 401 and "Ring Road"."""
    return not words("name_words").isdisjoint(_header_words(header)[-1:])


def names_a_date(header: str) -> bool:
    found = set(_header_words(header))
    hinted = bool(found & words("date_words")) and not found & words("amount_words") and not names_an_id(header)
    return hinted or header.lower().endswith("date")
