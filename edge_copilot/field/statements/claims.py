"""Reading a claim about something that the rules work out, such as a status, and testing it against the evidence."""

from edge_copilot.field.claims import Claim, apply_claim
from edge_copilot.field.statements.pieces import Piece, Statement, say
from edge_copilot.field.statements.proposed import Context, Proposed
from edge_copilot.query import plan as p
from edge_copilot.query.runner import run_plan

_IDLE = ("glue", "copula", "courtesy", "claim_glue", "lately", "insisted", "wrong", "evidence", "starts", "decree")


def read_claim(context: Context, statement: Statement) -> Proposed | None:
    pieces = statement.pieces
    at = next((i for i, piece in enumerate(pieces) if piece.has("record", "entity")), None)
    at = next((i for i, piece in enumerate(pieces) if piece.has("pointer")), None) if at is None else at
    if at is None or statement.unsure or statement.bounded:
        return None
    if any(piece.has("record", "entity", "condition") for piece in statement.aside):
        return None
    topic, key = _subject(context, pieces[at])
    said = [i for i, piece in enumerate(pieces) if i > at and topic and _predicate(context, topic, piece) is not None]
    if not said or not any(piece.has("copula", "decree") for piece in pieces[at : said[0]]):
        return None
    # "Running, not down" says one thing twice. The first is the claim.
    idle = [piece for i, piece in enumerate(pieces) if i != at and i not in said]
    if not all(_is_idle(topic, piece, pieces) for piece in idle):
        return None
    if not context.desk.pack.topics[topic].dated and statement.has("past") and not statement.has("lately"):
        return None
    denied = sum(piece.has("denied") for piece in pieces[at : said[0]]) % 2 == 1
    claim = _contradiction(context, topic, key, pieces[said[0]], denied)
    if claim is None:
        return None
    text = say("will_claim", text=claim.text, finding=claim.finding)
    return Proposed(text, "", lambda desk: apply_claim(desk, claim))


def _is_idle(topic: str, piece: Piece, pieces: list[Piece]) -> bool:
    """A date is idle only after "since": otherwise the claim is about another time."""
    since = piece.has("period") and pieces[pieces.index(piece) - 1].has("starts")
    noun = any(sense.topic == topic for sense in piece.of("topic")) and not piece.text.lower().endswith("s")
    return since or noun or piece.has("pointer", "denied", *_IDLE)


def _subject(context: Context, piece: Piece) -> tuple[str, str]:
    desk = context.desk
    for sense in (*piece.of("record"), *piece.of("entity")):
        if sense.kind == "record" or sense.topic == desk.pack.assets.topic:
            return sense.topic, sense.ids[0]
    topics = [desk.pack.assets.topic, *(form.topic for form in desk.pack.forms.values())]
    for topic in topics if piece.has("pointer") and context.subject else ():
        if desk.rows(topic, "t.id = :id", ["1"], id=context.subject):
            return topic, context.subject
    return "", ""


def _predicate(context: Context, topic: str, piece: Piece) -> p.Compare | str | None:
    """A condition on a derived field, or the name of a narrower topic."""
    pack = context.desk.pack
    for sense in piece.of("filter"):
        if sense.topic == topic and isinstance(sense.condition, p.Compare):
            field = pack.field(topic, sense.condition.field)
            if field.sql and field.cites:
                return sense.condition
    return next((s.topic for s in piece.of("topic") if topic in pack.lineage(s.topic)[1:] and not s.role), None)


def _contradiction(context: Context, topic: str, key: str, piece: Piece, denied: bool) -> Claim | None:
    desk, predicate = context.desk, _predicate(context, topic, piece)
    if not isinstance(predicate, p.Compare):
        if not denied or not desk.rows(str(predicate), "t.id = :id", ["1"], id=key):
            return None
        finding = say("in_topic", id=key, noun=desk.pack.topics[str(predicate)].noun)
        return Claim(key, context.message, (key,), finding)
    card = desk.pack.topics[topic].card
    plan = p.Plan(topic, (p.Compare("id", "=", key),), show=tuple(dict.fromkeys(filter(None, (card, predicate.field)))))
    result = run_plan(desk.session, plan, desk.day)
    column = [column.name for column in result.columns].index(predicate.field)
    found = result.rows[0][column] if result.rows else None
    if found is None or predicate.op != "=" or (found == predicate.value) != denied:
        return None
    # The records that decide it, and not the changes that are cited beside them.
    evidence = [str(cell) for cell in result.rows[0][1:] if cell in result.sources] if card else [key]
    return Claim(key, context.message, tuple(evidence or [key]), result.headline)
