"""Combining the conditions that a question's words gave."""

from dataclasses import replace

from edge_copilot.agent.mentions import Mention, Unread
from edge_copilot.agent.senses import Sense
from edge_copilot.packs import Pack
from edge_copilot.query import plan as p

Said = tuple[p.Condition, Mention]


def through(link: str, condition: p.Condition) -> p.Condition:
    """The same condition, on the rows that a link leads to."""
    match condition:
        case _ if not link:
            return condition
        case p.Not(inner):
            return p.Not(through(link, inner))
        case p.AnyOf(inner) | p.AllOf(inner):
            return replace(condition, conditions=tuple(through(link, each) for each in inner))
        case p.Has():
            raise Unread()
    return replace(condition, field=f"{link}.{condition.field}")


def present(sense: Sense, pack: Pack) -> p.Condition:
    """That a field has a value, and not one that says there was none."""
    field = pack.topics[sense.topic].fields[sense.field]
    if field.additive or (field.type == "number" and field.unit and pack.inferred):
        return p.Compare(field.name, ">", 0)
    missing = p.Missing(field.name)
    return p.Not(p.AnyOf((missing, sense.opposite)) if sense.opposite else missing)


def _values(condition: p.Condition) -> tuple[str, tuple[p.Scalar, ...]] | None:
    if isinstance(condition, p.Compare) and condition.op == "=" and not isinstance(condition.value, bool):
        return condition.field, (condition.value,)
    return (condition.field, condition.values) if isinstance(condition, p.OneOf) else None


def _either(first: p.Condition, second: p.Condition) -> p.Condition:
    mine, theirs = _values(first), _values(second)
    if mine and theirs and mine[0] == theirs[0]:
        return p.OneOf(mine[0], tuple(dict.fromkeys(mine[1] + theirs[1])))
    return p.AnyOf((*(first.conditions if isinstance(first, p.AnyOf) else (first,)), second))


def _both(first: p.Condition, second: p.Condition) -> p.Condition | None:
    """The values that two words leave together, as "indoor" and "spa" do."""
    mine, theirs = _values(first), _values(second)
    shared = tuple(value for value in mine[1] if value in theirs[1]) if mine and theirs else ()
    if not (mine and shared):
        return None
    return p.OneOf(mine[0], shared) if len(shared) > 1 else p.Compare(mine[0], "=", shared[0])


def _rivals(first: p.Condition, second: p.Condition) -> bool:
    """Whether no record can meet both, so that naming both must mean either."""
    mine, theirs = _values(first), _values(second)
    if mine and theirs:
        return mine[0] == theirs[0]
    periods = [*(first.conditions if isinstance(first, p.AnyOf) else (first,)), second]
    closed = all(
        isinstance(c, p.During) and not c.period.text.startswith("..") and not c.period.text.endswith("..")
        for c in periods
    )
    return closed and len(p.fields_in(tuple(periods))) == 1


def joined(said: list[Said], items: list[Mention]) -> list[Said]:
    """Apply "or", and spread "except" over the list that follows it."""
    found: list[Said] = []
    for condition, item in said:
        if any(condition == other for other, _ in found):
            continue
        if any(p.negated(condition) == other for other, _ in found) and "or" not in item.lead:
            raise Unread(item.text)
        listed = bool(item.lead & {"and", "or", "pause"} or item.tight) and not item.negation
        last, last_item = found[-1] if found else (None, item)
        rival = next((index for index, (other, _) in enumerate(found) if _rivals(other, condition)), None)
        adjacent = last is not None and not any(
            last_item.start < other.start < item.start and other.kind not in (item.kind, "topic") for other in items
        )
        if (
            isinstance(last, p.Not)
            and listed
            and ("or" in item.lead or (_rivals(last.condition, condition) and adjacent and last_item.negation))
        ):
            found[-1] = p.Not(_either(last.condition, condition)), last_item
        elif rival is not None and item.tight and (both := _both(found[rival][0], condition)):
            found[rival] = both, found[rival][1]
        elif rival is not None and item.kind == last_item.kind == "filter" and item.lead - {"a"} == {"at"}:
            # No record has both, and nothing says "or".
            raise Unread(item.text)
        elif rival is not None and (item.kind != "period" or item.lead & {"and", "or", "pause"} or item.tight):
            found[rival] = _either(found[rival][0], condition), found[rival][1]
        elif "or" in item.lead:
            # What stands before "or" is the last condition of the same sort, not a period or place between them.
            alike = [
                index
                for index, (_, other) in enumerate(found)
                if (other.kind in ("period", "entity")) == (item.kind in ("period", "entity"))
            ]
            if not alike:
                raise Unread(item.text)
            found[alike[-1]] = _either(found[alike[-1]][0], condition), found[alike[-1]][1]
        else:
            found.append((condition, item))
    return found


def bare(said: list[Said]) -> tuple[p.Condition, ...]:
    """The conditions alone, with none nested needlessly."""
    return tuple(dict.fromkeys(inner for c, _ in said for inner in (c.conditions if isinstance(c, p.AllOf) else (c,))))
