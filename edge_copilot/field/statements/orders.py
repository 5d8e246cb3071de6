"""Reading an order about a change that exists: to undo it, approve it or reject it."""

from datetime import timedelta

from edge_copilot.errors import InputError
from edge_copilot.field.lookup import find_thing
from edge_copilot.field.rule_changes import decide, require_role
from edge_copilot.field.statements.pieces import Statement, names_asset, say
from edge_copilot.field.statements.proposed import Context, Proposed
from edge_copilot.field.undoing import apply_undo, describe_undo, prepare_undo
from edge_copilot.field.values import when
from edge_copilot.store.journal import as_object
from edge_copilot.times import stamp

# After this long, "undo that" could mean something that the speaker has forgotten.
RECENT = timedelta(hours=12)
_ORDERS = ("undo", "drop", "approve", "reject")
_IDLE = ("glue", "courtesy", "pointer", "newest", "wanted", "change_name", "wrong", "insisted", "copula")


def read_order(context: Context, statement: Statement) -> Proposed | None:
    desk = context.desk
    orders = [piece for piece in statement.pieces if piece.has(*_ORDERS) and piece.opens]
    rest = [piece for piece in statement.pieces if piece not in orders]
    named = [piece for piece in rest if piece.has("record", "change") or names_asset(piece, desk.pack)]
    kinds = [sense.role for piece in rest for sense in piece.of("change_name")]
    # "Wrong job" only says why.
    idle = [*_IDLE, *(("topic", "slot") if named or statement.has("wrong") else ()), *(("period",) if named else ())]
    if len(orders) != 1 or len(named) > 1 or not all(piece in named or piece.has(*idle) for piece in rest):
        return None
    order, senses = orders[0], [sense for piece in named for sense in piece.senses]
    key = next((s.role or s.ids[0] for s in senses if s.kind in ("change", "record", "entity")), "")
    if order.has("approve", "reject"):
        if not key:
            return None
        key, approve = find_thing(desk.store, key).id, order.has("approve")
        require_role(desk, "decide on a proposal")
        text = say("will_approve" if approve else "will_reject", id=key)
        return Proposed(text, f"{order.text} {key}", lambda desk: decide(desk, key, approve))
    if order.has("drop") and not any(kinds) and not statement.has("change"):
        if statement.has("record"):
            raise InputError(say("use_void", id=key))
        return None
    kind = next(filter(None, kinds), "")
    # A rule change is named by its scope, which is not its id.
    scope, key = (key, "") if kind == "rule-change" and any(s.kind == "entity" for s in senses) else ("", key)
    undo = prepare_undo(desk, key, kind)
    if scope not in describe_undo(desk, undo):
        raise InputError(say("other_scope", id=undo.entry.key, scope=scope))
    made = str(as_object(undo.entry.meta).get("at", ""))
    if not key and made < stamp(desk.saved_at - RECENT):
        raise InputError(say("stale_undo", id=undo.entry.key, at=when(desk.pack, made)))
    text = say("will_undo", what=describe_undo(desk, undo))
    return Proposed(text, f"undo {undo.entry.key}", lambda desk: apply_undo(desk, undo, context.message))
