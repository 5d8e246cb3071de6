"""Finding the record that a statement means: by its id, by a description, or as what the chat was about."""

from dataclasses import dataclass, field

from edge_copilot.errors import InputError
from edge_copilot.field.corrections import describe_record
from edge_copilot.field.forms import Sheet
from edge_copilot.field.lookup import Stored, find_record
from edge_copilot.field.statements.pieces import Piece, names_asset, say
from edge_copilot.field.statements.proposed import Context
from edge_copilot.field.statements.roles import MARKERS
from edge_copilot.query.plan import Compare
from edge_copilot.store.database import quoted
from edge_copilot.store.journal import thing

MOST_CANDIDATES = 2000
_THINGS = ("entity", "period", "record")
_IDLE = ("glue", "copula", "wrong", "evidence", "courtesy", *MARKERS)


@dataclass
class Description:
    """What the pieces that are not values say about a record of one source."""

    record: str = ""
    asset: str = ""
    topic: str = ""
    days: tuple[str, str] | None = None
    newest: bool = False
    pointer: bool = False
    equal: dict[str, str] = field(default_factory=dict)
    # For each piece that names a field, the columns that it can mean.
    named: list[set[str]] = field(default_factory=list)

    @property
    def explicit(self) -> bool:
        return bool(self.record or self.asset or self.days)


def describe(context: Context, sheet: Sheet, pieces: list[Piece]) -> Description | None:
    """Nothing, if any piece has no place in a statement about such a record."""
    pack, found = context.desk.pack, Description()
    for index, piece in enumerate(pieces):
        topics = [s.topic for s in piece.of("topic") if sheet.topic.name in pack.lineage(s.topic)]
        columns = {sense.field for sense in piece.of("slot") if sense.topic == sheet.source.name}
        equal = [
            s.condition
            for s in piece.of("filter")
            if isinstance(s.condition, Compare)
            and s.condition.field in {slot.field.name for slot in sheet.slots.values()}
        ]
        if piece.commands:
            continue
        if (records := piece.of("record")) and found.record in ("", records[0].ids[0]):
            found.record = records[0].ids[0]
        elif names_asset(piece, pack) and not found.asset:
            found.asset = next(s.ids[0] for s in piece.of("entity") if s.topic == pack.assets.topic)
        elif (
            len(periods := {s.period for s in piece.of("period")}) == 1 and (period := periods.pop()) and not found.days
        ):
            first, last = period.days(context.desk.today)
            found.days = str(first), str(last)
        elif piece.has("pointer"):
            # In "the visit that was manual" it begins a search, and points at nothing.
            if (
                piece.text.lower() == "that"
                and index
                and not piece.opens
                and pieces[index - 1].has("topic", "wrong", *_THINGS)
            ):
                return None
            found.pointer = True
        elif piece.has("newest"):
            found.newest = True
        elif topics and not piece.text.lower().endswith("s"):
            found.topic = max([*topics, *filter(None, [found.topic])], key=lambda name: len(pack.lineage(name)))
            found.named += [columns | {""}] if columns else []
        elif columns:
            found.named.append(columns | {""} if piece.has(*_IDLE) or sheet.asset in columns else columns)
        elif equal and not piece.has(*_IDLE):
            found.equal[equal[0].field] = str(equal[0].value)
        elif not piece.has(*_IDLE):
            return None
    return found


def candidates(context: Context, sheet: Sheet, found: Description, topic: str) -> list[Stored] | None:
    """The records that fit, newest first, or nothing if the description is of another source's."""
    desk, pack, source = context.desk, context.desk.pack, sheet.source.name
    key, asset = found.record, found.asset
    assets = desk.session.names.get(pack.assets.topic, {})
    if not key and not asset and context.subject in assets and (found.pointer or not found.days):
        asset = context.subject
    elif not found.explicit:
        key = context.subject
    if source == pack.assets.source and not key:
        key, asset = asset, ""
    if key and not thing(desk.store.log, source, key):
        return None
    if not key and not (sheet.asset and (asset or found.days)):
        return None
    tests, bindings = ["1"], {"id": key, "asset": asset}
    tests += ["t.id = :id"] if key else []
    tests += [f"t.{quoted(pack.assets.field)} = :asset"] if asset and sheet.asset else []
    if found.days:
        if not sheet.topic.dated:
            return None
        tests.append("iif(length(t.at) = 10, t.at, local_day(t.at)) BETWEEN :first AND :last")
        bindings |= {"first": found.days[0], "last": found.days[1]}
    for number, (name, value) in enumerate(found.equal.items()):
        tests.append(f"t.{quoted(name)} = :equal{number}")
        bindings[f"equal{number}"] = value
    if key and len(tests) == 2:
        return [find_record(desk.store, f"{source}:{key}")]
    order = f" ORDER BY {'t.at DESC' if sheet.topic.dated else '1'} LIMIT {1 if found.newest else MOST_CANDIDATES}"
    rows = desk.rows(
        sheet.topic.name if key else found.topic or topic, " AND ".join(tests) + order, ["t.id"], **bindings
    )
    if key and not rows:
        record = describe_record(desk, find_record(desk.store, f"{source}:{key}"))
        raise InputError(say("not_described", id=key, record=record))
    return [find_record(desk.store, f"{source}:{row[0]}") for row in rows]
