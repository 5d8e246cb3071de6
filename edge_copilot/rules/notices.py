"""Reading documents that name things and give them dates, and tables that classify text."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from edge_copilot.documents.editions import Edition
from edge_copilot.documents.outline import Document
from edge_copilot.documents.quantities import convert, mentions_in, pattern
from edge_copilot.packs.schema import Lookup, Notice
from edge_copilot.rules.settings import Names, has_cues


@dataclass(frozen=True)
class Issued:
    """One notice. Its dates are ISO and both are included; `end` is empty if none could be read."""

    document: str
    path: str
    items: tuple[str, ...]
    issued: str
    start: str
    end: str
    quote: str
    amends: tuple[str, ...] = ()


@dataclass(frozen=True)
class Classes:
    citation: str
    # Each class with its keywords, in order. The one with none takes the rest.
    rows: tuple[tuple[str, tuple[str, ...]], ...]

    def classify(self, text: str) -> str | None:
        lowered = text.lower()
        return next((name for name, words in self.rows if not words or any(word in lowered for word in words)), None)


def read_notices(notice: Notice, editions: list[Edition], names: Names, units: dict[str, str]) -> list[Issued]:
    done: dict[Issued, Document] = {}
    memos = [edition for edition in editions if edition.memo and not edition.until]
    for edition in sorted(memos, key=lambda e: (e.document.dated or e.document.effective or "9", e.document.name)):
        document = edition.document
        whole = " ".join([document.name, document.title, *(statement.text for statement in document.statements)])
        amended, revoked = (_referred(cue, document, done) for cue in (notice.amends, notice.revokes))
        if amended or revoked or has_cues(notice.cues, whole):
            issued = _read(notice, edition, names, units, amended + revoked, bool(revoked))
            if issued.items:
                done[issued] = document
    return list(done)


def _referred(cue: str, document: Document, earlier: dict[Issued, Document]) -> list[Issued]:
    """The earlier notices that a pattern's groups name, and those that have since amended them."""
    texts = [document.title, *(statement.text for statement in document.statements)] if cue else []
    said = [name for text in texts for match in pattern(cue).finditer(text) for name in match.groups() if name]
    found: list[Issued] = []
    for old, source in earlier.items():
        named = any(pattern(rf"\b{re.escape(name)}\b").search(f"{source.name} {source.title}") for name in said)
        if named or any(other.document in old.amends for other in found):
            found.append(old)
    return found


def _read(
    notice: Notice, edition: Edition, names: Names, units: dict[str, str], earlier: list[Issued], revoked: bool
) -> Issued:
    document = edition.document
    named: dict[bool, list[str]] = {True: [], False: []}
    for statement in document.statements:
        for text in re.split(r"; |,? but |(?= except )", statement.text):
            left_out = bool(notice.excluding and pattern(notice.excluding).search(f"{statement.lead} {text}"))
            named[left_out] += pattern(notice.items).findall(text) if notice.items else ()
            named[left_out] += [value for field, value in names.find(text) if field == notice.names]
    # An amendment carries on from the start of what it amends, and for the same things unless it names its own.
    inherited = [item for old in earlier for item in old.items]
    own = named[False] + named[True] if revoked else named[False]
    items = dict.fromkeys(own or [item for item in inherited if item not in named[True]])
    start = next((day for day, _ in _dates(document, notice.start, units)), "")
    ends = _dates(document, notice.end, units)
    # An amendment may recall the old date before it gives the new one.
    ends.sort(key=lambda end: any(end[0] == old.end for old in earlier))
    end, quote = ends[0] if ends else (earlier[-1].end if earlier else "", document.title)
    issued = document.dated or start
    if revoked:
        last = document.effective or start or issued
        end = min(earlier[-1].end or "9", str(date.fromisoformat(last) - timedelta(days=1))) if last else ""
        quote = next((s.text for s in document.statements if pattern(notice.revokes).search(s.text)), document.title)
    start = min((old.start for old in earlier), default=start or issued)
    amends = tuple(old.document for old in earlier)
    return Issued(document.name, edition.path, tuple(items), issued, start, end, quote, amends)


def _dates(document: Document, cue: str, units: dict[str, str]) -> list[tuple[str, str]]:
    """Each date after the cue with its sentence, or failing any, each length of time from the document's date."""
    written, counted = [], []
    for statement in document.statements if cue else ():
        for mention in mentions_in(statement.text, units):
            if not pattern(cue).search(statement.text[: mention.start]):
                continue
            days = None if isinstance(mention.value, str) else convert(mention.value, mention.unit, "days")
            if mention.unit == "date":
                written.append((str(mention.value), statement.text))
            elif days and 0 < days < 36_500 and document.dated:
                counted.append((str(date.fromisoformat(document.dated) + timedelta(days=days)), statement.text))
    return written or counted


def read_classes(lookup: Lookup, editions: list[Edition]) -> Classes | None:
    for edition in sorted(editions, key=lambda edition: (not edition.until, edition.document.effective), reverse=True):
        rows, citation = [], ""
        for statement in edition.document.statements:
            header = statement.lead.split(" | ")
            if statement.cells and len(header) == len(statement.cells):
                cells = list(zip(header, statement.cells, strict=True))
                name = next((cell for title, cell in cells if pattern(lookup.result).search(title)), None)
                words = next((cell for title, cell in cells if pattern(lookup.keywords).search(title)), None)
                if name and words is not None:
                    rows.append((name, tuple(w.strip(' "').lower() for w in words.split(",") if w.strip())))
                    citation = statement.citation
        if rows:
            # The last row describes what is left over, where it has a phrase in place of keywords.
            name, last = rows[-1]
            if len(last) <= 1:
                rows[-1] = name, ()
            return Classes(citation, tuple(rows))
    return None
