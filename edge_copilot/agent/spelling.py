"""Taking a misspelt word for a known one. Numbers and ids are never bent."""

from collections.abc import Iterable


def distance(first: str, second: str) -> int:
    """Insertions, deletions, replacements and swaps of neighbours."""
    rows = [list(range(len(second) + 1))]
    for i, a in enumerate(first, 1):
        row = [i]
        for j, b in enumerate(second, 1):
            cost = min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (a != b))
            if i > 1 and j > 1 and a == second[j - 2] and first[i - 2] == b:
                cost = min(cost, rows[-2][j - 2] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]


def nearest(word: str, known: Iterable[str]) -> list[str]:
    """The known words that a slip of the fingers could have turned into this one."""
    if not 3 <= len(word) <= 30:
        return []
    allowed = 2 if len(word) >= 7 else 1
    letters, found = set(word), []
    for other in known:
        near = abs(len(other) - len(word)) <= allowed and len(letters ^ set(other)) <= 2 * allowed and len(other) > 2
        if near and (other[0] == word[0] or other[:2] == word[1::-1]) and (apart := distance(word, other)) <= allowed:
            # In a short word, one letter for another makes a different word more often than a slip.
            replaced = len(other) == len(word) and sorted(other) != sorted(word)
            if not (len(word) < 4 and (replaced or len(other) < len(word))):
                found.append((apart + 0.2 * replaced, other))
    return sorted(other for apart, other in found if apart <= min(found)[0] + 0.2)
