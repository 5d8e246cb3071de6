"""What arrived from other devices between two moments, by asset."""

from collections import Counter

from edge_copilot.field.forms import sheet_of
from edge_copilot.store.log import CORRECTION, DOCUMENT, RULE_CHANGE
from edge_copilot.store.shared import Store

# The last entry held of each writer.
Marks = dict[str, int]


def marks(store: Store) -> Marks:
    return store.log.last_numbers()


def arrivals(store: Store, since: Marks) -> Counter[tuple[str, str]]:
    """Counts by asset and noun. What concerns no one asset, such as a manual, has an empty asset."""
    pack, found = store.pack, Counter[tuple[str, str]]()
    nouns = {DOCUMENT: "document", CORRECTION: "correction", RULE_CHANGE: "rule change"}
    links = {}
    for name in pack.sources:
        sheet = sheet_of(pack, name)
        nouns[name], links[name] = sheet.topic.noun, sheet.source.key if name == pack.assets.source else sheet.asset
    sql = """SELECT iif(:link != '' AND json_valid(content), content ->> :link, ''), count(*) FROM entries
        WHERE writer = :writer AND seq > :seq AND collection = :collection GROUP BY 1"""
    for writer, last in marks(store).items():
        if writer == store.log.setting("writer") or last == since.get(writer):
            continue
        for collection, noun in nouns.items():
            link = links.get(collection, "")
            given = {"link": link, "writer": writer, "seq": since.get(writer, -1), "collection": collection}
            for asset, count in store.db.execute(sql, given):
                found[str(asset or ""), noun] += int(str(count))
    return found
