"""Fonts for a report: DejaVu Sans, which comes with matplotlib, and the device's own for what that lacks."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.font_manager import findSystemFonts
from matplotlib.ft2font import FT2Font

_SHIPPED = Path(matplotlib.get_data_path(), "fonts", "ttf")
REGULAR, BOLD = _SHIPPED / "DejaVuSans.ttf", _SHIPPED / "DejaVuSans-Bold.ttf"
_ANDROID = Path("/system/fonts")
# Colour fonts hold pictures, and a last resort font draws a box for everything.
_UNFIT = ("emoji", "lastresort", "last resort", "bold", "italic", "oblique", "thin", "light", "black")


@cache
def characters(font: Path) -> frozenset[str]:
    with suppress(OSError, RuntimeError, ValueError):
        return frozenset(map(chr, FT2Font(str(font)).get_charmap()))
    return frozenset()


def device_fonts() -> Iterator[Path]:
    found = [*map(Path, findSystemFonts()), *(_ANDROID.glob("*.[to]t[fc]") if _ANDROID.is_dir() else ())]
    fit = [font for font in found if not any(word in font.name.lower() for word in _UNFIT)]
    yield from sorted(fit, key=lambda font: ("sans" not in font.name.lower(), font.name))


def fallbacks(text: str) -> tuple[list[Path], set[str]]:
    """The further fonts that a text needs, and the characters that no font has."""
    missing = {character for character in text if not character.isspace()} - characters(REGULAR)
    chosen = []
    for font in device_fonts() if missing else ():
        if covered := missing & characters.__wrapped__(font):
            chosen.append(font)
            missing -= covered
        if not missing:
            break
    return chosen, missing
