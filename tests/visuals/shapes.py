"""Small results of each shape, about a fictional fleet of lifts."""

from edge_copilot.query.result import Column, Quotation, Result

COST = Column("cost", "Total cost", "number", "measure", "USD", additive=True)
MEAN = Column("cost", "Mean cost", "number", "measure", "USD")
SITE = Column("site", "Site", "id", "group")
MONTH = Column("month", "Month", "bucket", "group")
KIND = Column("kind", "Kind", "category", "group")
KEY = Column("lift", "Lift", "id", "key")
STATUS = Column("status", "Status", "category")
PLACE = [Column("lat", "Latitude", "lat"), Column("lon", "Longitude", "lon")]


def result(columns, rows, **fields):
    return Result(columns, rows, **{"title": "Lifts", "noun": "lifts", **fields})


NUMBER = result([COST], [[1234.5]], value=1234.5)
RECORD = result(
    [KEY, STATUS, Column("by", "Inspector", "id")], [["L-1", "out_of_use", "U-1"]], names={"U-1": "Ada Obi"}
)
READINGS = result(
    [KEY, Column("at", "Checked", "time"), Column("load", "Load", "number", "measure", "kg")],
    [["L-1", "2026-01-05T10:00:00Z", 410], ["L-2", "2026-02-05T10:00:00Z", None], ["L-3", "2026-03-05T10:00:00Z", 380]],
)
PLACES = result(
    [KEY, STATUS, *PLACE], [["L-1", "in_use", 51.5, -0.1], ["L-2", "shut", 51.6, -0.2], ["L-3", None, None, 0]]
)
BY_SITE = result([SITE, COST], [["S-1", 10], ["S-2", 30]], names={"S-1": "Harbour", "S-2": "Mill"})
BY_MONTH = result([MONTH, COST], [["2025-11", 5], ["2025-12", 7], ["2026-03", 2]])
BY_BOTH = result(
    [KIND, MONTH, COST], [[kind, month, 4] for kind in "ab" for month in ("2026-01", "2026-02", "2026-04")]
)
MEANS = result([KIND, SITE, MEAN], [["a", "S-1", 4], ["a", "S-2", 5], ["b", "S-1", 6]])
QUOTED = result(
    [Column("citation", "Source", "id", "key"), Column("text", "Passage", "text")],
    [["Manual §2", "Grease the rails."]],
    quotations=[Quotation("Manual §2", "Grease the rails.")],
)
ALL = [NUMBER, RECORD, READINGS, PLACES, BY_SITE, BY_MONTH, BY_BOTH, MEANS, QUOTED]
