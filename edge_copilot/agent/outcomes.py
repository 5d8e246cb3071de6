"""Which outcome of a rule a question asks about."""

from edge_copilot.agent.lexicon import condition_of
from edge_copilot.agent.mentions import Mention, Request
from edge_copilot.packs import Topic
from edge_copilot.query import plan as p

MET, MISSED = p.Compare("outcome", "=", "met"), p.Compare("outcome", "=", "missed")


def outcome_of(
    topic: Topic, words: list[Mention], narrowed: list[str], request: Request, start: int
) -> tuple[p.Condition | None, bool]:
    """The outcome that the words ask for, and whether they deny that there is any such record.

    `words` are those for an outcome and any denied noun of the rule. `narrowed` are the fields already filtered on.
    The records are first named at the token `start`.
    """
    assert topic.rule is not None
    roles = {word.sense.role for word in words if word.kind == "outcome"}
    denials = [word for word in words if word.negation]
    if special := roles & {"open", "unknown"}:
        condition = p.Compare("outcome", "=", min(special))
        return (p.Not(condition) if denials else condition), False
    assumed = condition_of(topic.assume) if topic.assume else None
    duty = bool(denials) and (topic.rule.duty or any(word.start > start and not word.coordinated for word in denials))
    kept = "met" in roles or "measured" in narrowed or (assumed != MISSED and (duty or assumed == MET))
    if "missed" in roles or (assumed == MISSED and not kept):
        first = min((word for word in words if word.sense.role == "missed"), key=lambda word: word.start, default=None)
        # In "missed it, and was not in time", the second half only says the same again.
        return MISSED, any(
            first is None or word.start <= first.start for word in denials if word.sense.role != "met" or not first
        )
    if kept and denials:
        if "never" in request.flags and topic.rule.followed_by and topic.rule.kind == "deadline" and len(words) == 1:
            return p.AllOf((MISSED, p.Missing("measured"))), False
        return (p.OneOf("outcome", ("missed", "open")) if topic.rule.unmet_includes_open else MISSED), False
    if "met" in roles:
        return MET, False
    return None, bool(denials)
