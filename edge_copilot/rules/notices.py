"""Reading documents that name things and give them dates, and tables that classify text."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from edge_copilot.documents.editions import Edition
from edge_copilot.documents.outline import Document, Statement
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
    found = []
    for edition in editions:
        document = edition.document
        whole = " ".join([document.name, document.title, *(statement.text for statement in document.statements)])
        if not edition.until and not document.code and has_cues(notice.cues, whole):
            found.append(_read(notice, edition, names, units))
    found.sort(key=lambda issued: (issued.issued, issued.document))
    return [issued for issued in _with_amendments(found) if issued.items]


def _read(notice: Notice, edition: Edition, names: Names, units: dict[str, str]) -> Issued:
    document = edition.document
    items: dict[str, None] = {}
    amends: dict[str, None] = {}
    for statement in document.statements:
        text = statement.text
        if notice.amends:
            amends |= dict.fromkeys(pattern(notice.amends).findall(text))
        if not (notice.excluding and pattern(notice.excluding).search(f"{statement.lead} {text}")):
            items |= dict.fromkeys(pattern(notice.items).findall(text) if notice.items else ())
            items |= dict.fromkeys(value for field, value in names.find(text) if field == notice.names)
    start, _ = _date(document, notice.start, units)
    end, statement_of_end = _date(document, notice.end, units)
    issued = document.dated or start
    quote = statement_of_end.text if statement_of_end else document.title
    return Issued(document.name, edition.path, tuple(items), issued, start or issued, end, quote, tuple(amends))


def _date(document: Document, cue: str, units: dict[str, str]) -> tuple[str, Statement | None]:
    """The first date after the cue, or failing that the first length of time, counted from the document's date."""
    counted: tuple[str, Statement | None] = "", None
    for statement in document.statements if cue else ():
        for mention in mentions_in(statement.text, units):
            if not pattern(cue).search(statement.text[: mention.start]):
                continue
            if mention.unit == "date":
                return str(mention.value), statement
            days = None if isinstance(mention.value, str) else convert(mention.value, mention.unit, "days")
            if days and days < 36_500 and document.dated and not counted[0]:
                counted = (date.fromisoformat(document.dated) + timedelta(days=days)).isoformat(), statement
    return counted


def _with_amendments(notices: list[Issued]) -> list[Issued]:
    """An extension carries on from the start of what it extends, and for the same things unless it names its own."""
    done: list[Issued] = []
    for notice in notices:
        references = [reference.lower() for reference in notice.amends]
        earlier = [old for old in done if any(reference in old.document.lower() for reference in references)]
        if earlier:
            items = notice.items or tuple(item for old in earlier for item in old.items)
            start = min(old.start for old in earlier)
            notice = replace(notice, items=items, start=start, amends=tuple(old.document for old in earlier))
        done.append(notice)
    return done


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
