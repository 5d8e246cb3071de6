"""Reading a correction. Every field of every source is tried, and exactly one reading must be left."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from edge_copilot.errors import InputError
from edge_copilot.field.checks import same_value
from edge_copilot.field.corrections import apply_corrections, describe_changes, describe_record, prepare_correction
from edge_copilot.field.forms import Sheet, Slot, sheet_of
from edge_copilot.field.lookup import Stored
from edge_copilot.field.statements.describing import Description, candidates, describe
from edge_copilot.field.statements.pieces import Piece, Statement, say
from edge_copilot.field.statements.proposed import Context, Proposed
from edge_copilot.field.statements.roles import Roles, roles
from edge_copilot.field.values import in_unit, read_moment, read_quantity, read_value, shown, when
from edge_copilot.query.plan import Compare
from edge_copilot.store.rows import dig

MOST_NAMED = 3
MOST_VALUES = 4


@dataclass(frozen=True)
class _Reading:
    sheet: Sheet
    slot: Slot
    roles: Roles
    description: Description
    named: bool


@dataclass(frozen=True)
class _Found:
    record: Stored
    column: str
    value: str
    request: str


def read_correction(context: Context, statement: Statement) -> Proposed | None:
    pieces = statement.pieces
    # "I measured S-1 again with a tape: it was 2.4" names its record in a clause that is set aside.
    if not any(piece.has("record") for piece in pieces):
        pieces = [*(piece for piece in statement.aside if piece.has("record")), *pieces]
    found = _several(context, statement, pieces, MOST_VALUES)
    if not found:
        return None
    desk, corrections, told = context.desk, [], []
    for record in {(each.record.sheet.source.name, each.record.id): each.record for each in found}.values():
        given = {each.column: each.value for each in found if each.record.id == record.id}
        corrections.append(correction := prepare_correction(desk, record, given))
        changes = describe_changes(desk, record.sheet, correction.old, correction.new)
        told.append(say("will_correct", record=describe_record(desk, record), changes=changes))
    return Proposed(
        " ".join(told),
        ", and ".join(each.request for each in found),
        lambda desk: apply_corrections(desk, corrections, context.reason),
    )


def _several(context: Context, statement: Statement, pieces: list[Piece], most: int) -> list[_Found]:
    """One correction, or else a first one and the rest, each whole in itself. All of them or none."""
    if one := _one(context, statement, pieces):
        return [one]
    refusal = None
    for at in range(1, len(pieces)) if most > 1 else ():
        if not (pieces[at].opens or pieces[at].has("and")):
            continue
        head, tail = pieces[:at], pieces[at + pieces[at].has("and") :]
        try:
            first = _one(context, statement, head) if tail else None
            rest = _several(context, statement, _carried(head, tail), most - 1) if first else []
        except InputError as error:
            refusal = error if head and tail and all(map(_has_number, (head, tail))) else refusal
            continue
        if first and rest:
            elsewhere = rest[0].record.id != first.record.id and not any(piece.has("record") for piece in tail)
            twice = any((each.record.id, each.column) == (first.record.id, first.column) for each in rest)
            return [] if elsewhere or twice else [first, *rest]
    if refusal and sum(piece.has("quantity") for piece in pieces) > 3:
        raise refusal
    return []


def _has_number(pieces: list[Piece]) -> bool:
    return any(piece.has("quantity") for piece in pieces)


def _carried(head: list[Piece], tail: list[Piece]) -> list[Piece]:
    """A later correction shares the first one's order, and its record unless it names another."""
    tail = [replace(tail[0], opens=True), *tail[1:]]
    order = [] if tail[0].commands else [piece for piece in head if piece.commands][:1]
    if any(piece.has("record") for piece in tail):
        return [*order, *tail]
    described = [piece for piece in head if piece.has("entity", "period", "newest") and not piece.has("quantity")]
    return [*order, *([piece for piece in head if piece.has("record")][:1] or described), *tail]


def _one(context: Context, statement: Statement, pieces: list[Piece]) -> _Found | None:
    found = [reading for name in context.desk.pack.sources for reading in _readings(context, name, pieces)]
    if any(piece.has("entity", "absent") for piece in statement.aside):
        found = [reading for reading in found if reading.description.explicit]
    found = [reading for reading in found if reading.named] or found
    found = [reading for reading in found if reading.roles.old] or found
    fitting = [
        (reading, records)
        for reading in found
        if (records := candidates(context, reading.sheet, reading.description, reading.slot.topic)) is not None
    ]
    if not fitting:
        lost = any(r.roles.asked and not r.description.explicit and (r.named or r.description.pointer) for r in found)
        if lost and not context.subject:
            raise InputError(say("no_subject"))
        return None
    matches = [(r, record) for r, records in fitting for record in records if _has_old_value(context, r, record)]
    # A word that can be a mere verb or noun, such as "cost", still chooses between fields that fit.
    matches = [(r, record) for r, record in matches if any(r.slot.column in c for c in r.description.named)] or matches
    if not any(reading.roles.asked for reading, _ in fitting):
        _only_stated(context, matches)
        return None
    if len(matches) != 1:
        if not matches and not any(r.description.explicit or r.description.pointer or r.named for r, _ in fitting):
            # With no subject of its own, "3, not 2" may be about the last question.
            return None
        raise InputError(_why_not(context, fitting, matches))
    reading, record = matches[0]
    return _Found(record, reading.slot.column, _new_text(context, reading, record), _request(context, reading, record))


def _readings(context: Context, source: str, pieces: list[Piece]) -> Iterator[_Reading]:
    sheet = sheet_of(context.desk.pack, source)
    for slot in sheet.slots.values():
        places = [index for index, piece in enumerate(pieces) if _as_text(context, slot, piece) is not None]
        # A date or an id may be a value, or part of the description.
        choices = [[one, other] for one in places for other in places if one < other] + [[one] for one in places]
        for chosen in choices if len(places) <= 4 else ():
            told = roles(pieces, chosen)
            description = told and describe(context, sheet, [p for i, p in enumerate(pieces) if i not in chosen])
            if not told or not description or not _may_mean(sheet, slot, description):
                continue
            named = any(slot.column in columns and "" not in columns for columns in description.named)
            reading = _Reading(sheet, slot, told, description, named)
            if _specific(reading, pieces):
                yield reading
                break


def _may_mean(sheet: Sheet, slot: Slot, description: Description) -> bool:
    """Each field that is named must be this one, or the whole that it is a part of."""
    wholes = {column for column, other in sheet.slots.items() if other.field.name == slot.field.part_of}
    names = [columns for columns in description.named if "" not in columns]
    return all(columns & {slot.column, *wholes} for columns in names) and (
        not names or any(slot.column in columns for columns in names)
    )


def _specific(reading: _Reading, pieces: list[Piece]) -> bool:
    """Whether it says enough to be about a record, and not a terse question or a change to the last one."""
    found, told = reading.description, reading.roles
    if found.record:
        return reading.named or reading.slot.type not in ("bool", "text") or reading.slot.field.type != "text"
    numeric = reading.slot.type == "number"
    has_unit = numeric and any(s.unit for piece in (told.old, told.new) if piece for s in piece.of("quantity"))
    sentence = any(piece.has("copula", "insisted", "recorded", "wrong") or piece.commands for piece in pieces)
    if found.explicit:
        own = found.asset and not reading.sheet.topic.dated and not numeric
        return (sentence or has_unit) and bool(reading.named or has_unit or found.topic or own)
    if reading.named:
        return sentence and (found.pointer or numeric or any(piece.commands for piece in pieces))
    return numeric and (bool(told.old) or (found.pointer and any(piece.has("insisted", "wrong") for piece in pieces)))


def _as_text(context: Context, slot: Slot, piece: Piece, unit: str = "") -> str | None:
    """A piece as it would be typed into a column, if it can be a value of that column."""
    pack = context.desk.pack
    if slot.type == "number":
        for sense in piece.of("quantity"):
            said = sense.unit or unit
            if not said or in_unit(pack, sense.number, said, slot.field.unit) is not None:
                return f"{sense.number:f} {said}"
        return None
    if slot.type == "bool":
        return piece.text if piece.has("yes", "no") or piece.text.lower() in ("yes", "no") else None
    if slot.type in ("date", "time"):
        days = {sense.period.days(context.desk.today) for sense in piece.of("period") if sense.period}
        clocks = [sense.role for sense in piece.of("clock") if slot.type == "time"]
        return next(iter([*clocks, *(str(first) for first, last in days if first == last and len(days) == 1)]), None)
    if slot.field.link:
        topics = pack.lineage(slot.field.link)
        ids = {key for s in (*piece.of("entity"), *piece.of("record")) if s.topic in topics for key in s.ids}
        return ids.pop() if len(ids) == 1 else None
    conditions = [sense.condition for sense in piece.of("filter")]
    values = [str(c.value) for c in conditions if isinstance(c, Compare) and c.field == slot.field.name]
    return next(iter([*values, *(sense.role for sense in piece.of("quoted"))]), None)


def _text(context: Context, reading: _Reading, piece: Piece, current: Any) -> str:
    """A number takes the other one's unit. A day alone keeps the time of day, and a time alone the day."""
    units = [s.unit for p in (reading.roles.new, reading.roles.old) if p for s in p.of("quantity") if s.unit]
    text = _as_text(context, reading.slot, piece, units[0] if units else "") or piece.text
    if reading.slot.type == "time" and current:
        day, clock = when(context.desk.pack, str(current))[:16].partition(" ")[::2]
        return f"{text} {clock}".strip() if ":" not in text else text if "-" in text else f"{day} {text}"
    return text


def _new_text(context: Context, reading: _Reading, record: Stored) -> str:
    return _text(context, reading, reading.roles.new, dig(record.values(), reading.slot.column))


def _is(context: Context, reading: _Reading, piece: Piece, record: Stored) -> bool:
    desk, slot = context.desk, reading.slot
    current = dig(record.values(), slot.column)
    text = _text(context, reading, piece, current)
    try:
        if slot.type == "time":
            return when(desk.pack, read_moment(desk.now, text, slot.column)) == when(desk.pack, str(current))
        number = slot.type == "number"
        value = read_quantity(desk.pack, text, slot.field.unit, slot.column) if number else read_value(desk, slot, text)
    except InputError:
        return False
    return same_value(desk, slot, current, value)


def _has_old_value(context: Context, reading: _Reading, record: Stored) -> bool:
    return reading.roles.old is None or _is(context, reading, reading.roles.old, record)


def _now(context: Context, reading: _Reading, record: Stored) -> dict[str, str]:
    now = shown(context.desk.pack, reading.slot, dig(record.values(), reading.slot.column))
    return {"id": record.id, "field": reading.slot.title, "now": now, "request": _request(context, reading, record)}


def _request(context: Context, reading: _Reading, record: Stored) -> str:
    new = reading.roles.new
    value = f"“{new.of('quoted')[0].role}”" if new.has("quoted") else new.text
    if reading.slot.type == "number":
        number, _, unit = _new_text(context, reading, record).partition(" ")
        value = f"{number.rstrip('0').rstrip('.')} {unit}".strip()
    return say("correct", id=record.id, field=reading.slot.title, value=value)


def _only_stated(context: Context, matches: list[tuple[_Reading, Stored]]) -> None:
    """A value that is only stated changes nothing. If the record disagrees, say how to correct it."""
    for reading, record in matches if len(matches) == 1 else ():
        if reading.description.record and not _is(context, reading, reading.roles.new, record):
            raise InputError(say("only_stated", **_now(context, reading, record)))


def _why_not(
    context: Context, fitting: list[tuple[_Reading, list[Stored]]], matches: list[tuple[_Reading, Stored]]
) -> str:
    ids = list(dict.fromkeys(record.id for _, record in matches))
    if len(ids) > 1:
        return say("which_record", count=len(ids), ids=", ".join(ids[:MOST_NAMED]))
    if matches:
        return say("which_field", id=ids[0], fields=" or the ".join(reading.slot.title for reading, _ in matches))
    tried = [(reading, record) for reading, records in fitting for record in records]
    old = fitting[0][0].roles.old
    if old and len({record.id for _, record in tried}) == 1:
        for reading, record in tried:
            if _is(context, reading, reading.roles.new, record):
                return say("already", **_now(context, reading, record))
        if len(tried) == 1:
            return say("mismatch", old=old.text, **_now(context, *tried[0]))
        return say("no_value_matches", id=tried[0][1].id, old=old.text)
    return say("no_record", noun=fitting[0][0].sheet.topic.noun, old=say("having") if tried else "")
