"""A number as people write it, under either decimal mark."""

import math
import re
import unicodedata
from functools import cache
from typing import NamedTuple

from edge_copilot.intake.words import words

# A float holds 15 digits. A longer whole number is an id.
_MOST_DIGITS = 15
_LONGEST = 60
# Most numbers, which take a fraction of the time when read apart.
_PLAINLY_DECIMAL = re.compile(r"-?\d+\.(?:\d\d?|\d{4,})", re.ASCII)


class Amount(NamedTuple):
    # Its value under each decimal mark that it can be read with.
    by_mark: dict[str, float]
    unit: str = ""


@cache
def _pattern(mark: str) -> re.Pattern[str]:
    other, point = ("\\.", ",") if mark == "," else (",", "\\.")
    grouped = (
        rf"[1-9]\d{{0,2}}(?:(?:{other}\d{{3}})+|(?: \d{{3}})+|(?:['’]\d{{3}})+)|[1-9]\d?(?:{other}\d\d)+{other}\d{{3}}"
    )
    return re.compile(
        rf"(?=.?\d)(?P<whole>{grouped}|\d*)(?:{point}(?P<part>\d*))?(?P<power>[eE][-+]?\d{{1,3}})?", re.ASCII
    )


_AFFIXES = re.compile(r"([-+]?) ?([^\d.,+-]{0,4}?) ?([-+]?)([.,]?\d(?:[\d.,'’ ]*\d)?\.?(?:[eE][-+]?\d+)?) ?(.{0,8})")


def read_amount(text: str) -> Amount | None:
    if text.isascii() and text.isdigit():
        return Amount({".": int(text), ",": int(text)}) if len(text.lstrip("0")) <= _MOST_DIGITS else None
    if len(text) > _LONGEST:
        return None
    if _PLAINLY_DECIMAL.fullmatch(text):
        return Amount({".": float(text)})
    if not text.isascii():
        text = "".join(c if c in "²³µ" else unicodedata.normalize("NFKC", c) for c in text).replace("−", "-")
    # Accountants put a loss in brackets.
    bracketed = text.startswith("(") and text.endswith(")")
    if not (parts := _AFFIXES.fullmatch(text[1:-1] if bracketed else text)):
        return None
    sign, before, later_sign, digits, after = parts.groups()
    if (before and after) or (before and before.lower() not in words("currencies")) or (sign and later_sign):
        return None
    if after and after.lower() not in words("units") and after.lower() not in words("currencies"):
        return None
    factor = -1 if bracketed or "-" in (sign, later_sign) else 1
    by_mark = {mark: factor * value for mark in ".," if (value := _value(digits, mark)) is not None}
    return Amount(by_mark, before or after) if by_mark else None


def _value(digits: str, mark: str) -> float | None:
    if not (found := _pattern(mark).fullmatch(digits)):
        return None
    whole = re.sub(r"\D", "", found["whole"])
    if found["part"] is None and not found["power"]:
        return int(whole) if len(whole) <= _MOST_DIGITS else None
    value = float(f"{whole or 0}.{found['part'] or 0}{found['power'] or ''}")
    return value if math.isfinite(value) else None
