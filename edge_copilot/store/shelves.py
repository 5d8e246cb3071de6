"""Matching files to the places that a pack gives them."""

import re
from functools import cache

from edge_copilot.packs.schema import Pack, Shelf


@cache
def path_pattern(template: str) -> re.Pattern[str]:
    """Matches a path that ends as the template says. `{name}` and `*` stay in one folder; `**/` crosses any."""
    parts = re.split(r"(\*\*/|\*|{\w+})", template)
    wild = ["(?:[^/]+/)*" if part == "**/" else "[^/]+" for part in parts]
    body = "".join(wild[index] if index % 2 else re.escape(part) for index, part in enumerate(parts))
    return re.compile(f"(?:^|/)({body})$", re.IGNORECASE)


def place_in(template: str, path: str) -> str | None:
    """The shortest end of `path` that fits the template."""
    found = None
    start = 0
    while match := path_pattern(template).search(path, start):
        found, start = match[1], match.start(1) + 1
    return found


def shelf_of(pack: Pack, path: str) -> Shelf | None:
    if any(part in ("", ".", "..") for part in path.split("/")):
        return None
    return next((shelf for shelf in pack.shelves.values() if path_pattern(shelf.path).fullmatch(path)), None)
