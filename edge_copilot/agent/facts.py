"""Facts that the pack's patterns missed, read by the model when a question needs them. Each report is read once."""

import re
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING

from edge_copilot.agent.helper import Helper, examples
from edge_copilot.documents.facts import sentences_with
from edge_copilot.documents.quantities import convert, mentions_in, pattern, spellings
from edge_copilot.packs import Field, Pack
from edge_copilot.packs.schema import Fact
from edge_copilot.query import plan as p
from edge_copilot.query.compiler import Compiler
from edge_copilot.store.database import quoted, transaction

if TYPE_CHECKING:
    from edge_copilot.copilot import Copilot

# Reports that one question may have read, and how sure the model must be of a value.
MOST_READ, SURE = 2, 0.8
_MOST_LOOKED_AT = 500
_PREFIX, _WORDING = examples("fact")


def read_missing_facts(plan: p.Plan, copilot: "Copilot", model: Helper, today: date | None) -> None:
    """Give the session what the model has read, or now reads, for the rows that a plan looks at."""
    session, name, unread = copilot.session, copilot.model_name, MOST_READ
    for topic, where, field in _needs(plan, session.pack) if name else ():
        fact, compiler = session.pack.facts[field.fact], Compiler(session.pack, session.clock(today), lambda result: [])
        cued = " OR ".join(f"instr(lower(text), {compiler.bind(cue)})" for cue in fact.cues)
        rows = f"SELECT r.document {compiler.rows(p.Plan(topic, where), 'r')} AND r.{quoted(field.name)} IS NULL"
        sql = f"SELECT path, version, text FROM documents WHERE path IN ({rows}) AND ({cued}) LIMIT {_MOST_LOOKED_AT}"
        for path, version, text in session.fetch(sql, compiler.bindings):
            key = version, fact.name, name
            known = copilot.private.db.execute(
                "SELECT value, quote FROM model_facts WHERE version = ? AND fact = ? AND model = ?", key
            ).fetchone()
            if known is None and unread and (candidate := next(_candidates(fact, field, text, session.pack), None)):
                unread -= 1
                if known := _read(fact, *candidate, model):
                    with transaction(copilot.private.db):
                        copilot.private.db.execute(
                            "REPLACE INTO model_facts VALUES (?, ?, ?, ?, ?, ?)", (*key, path, *known)
                        )
            if known and isinstance(known[0], int | float):
                session.model_facts[path, fact.name] = known[0], str(known[1])


def _needs(plan: p.Plan, pack: Pack) -> Iterator[tuple[str, tuple[p.Condition, ...], Field]]:
    """Each readable field that a plan rests on, with its topic and the plain conditions on its rows."""
    topic, conditions = pack.topics[plan.topic], plan.where + plan.then
    used = {*p.fields_in(conditions), *plan.show, plan.measure.field if plan.measure else ""}
    used |= set(re.findall(r"t\.(\w+)", topic.rule.measure)) if topic.rule else set()
    plain = tuple(
        c
        for c in plan.where
        if isinstance(c, p.Compare | p.OneOf | p.During)
        and c.field in ("id", "at", pack.assets.field, *pack.assets.carried)
    )
    for field in topic.fields.values():
        if field.name in used and field.fact and pack.facts[field.fact].question:
            yield topic.name, plain, field
    for leaf in p.leaves(conditions):
        if isinstance(leaf, p.Has):
            yield from _needs(p.Plan(leaf.topic, leaf.where, measure=leaf.measure), pack)


def _candidates(fact: Fact, field: Field, text: str, pack: Pack) -> Iterator[tuple[str, dict[str, float]]]:
    """Sentences that may state the fact, each with its amounts in the right unit. The model never types a number."""
    for sentence in sentences_with(fact.cues, text, text.lower()):
        amounts = {
            sentence[found.start : found.end]: value
            for found in mentions_in(sentence, spellings(pack.units))
            if not isinstance(found.value, str) and (value := convert(found.value, found.unit, field.unit)) is not None
        }
        # A report that repeats the rule states its limit, not what happened.
        limit = pattern(_WORDING["limits"]).search(sentence) or (fact.unless and pattern(fact.unless).search(sentence))
        if amounts and not limit:
            yield sentence, amounts


def _read(fact: Fact, sentence: str, amounts: dict[str, float], model: Helper) -> tuple[float | None, str] | None:
    request = _WORDING["request"].format(sentence=sentence, question=fact.question)
    if not (weights := model.weigh(_PREFIX, request, [*amounts, _WORDING["none"]])):
        return None
    best = max(weights, key=lambda option: weights[option])
    return amounts.get(best) if weights[best] >= SURE else None, _WORDING["quoted"].format(sentence=sentence)
