"""The pack's standing plans, narrowed to one person's assets or to one subject."""

import re
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING

from edge_copilot.agent.speaker import speaker_of
from edge_copilot.datafiles import wording
from edge_copilot.packs import Pack
from edge_copilot.query import plan as p
from edge_copilot.query.describe import capitalised
from edge_copilot.query.session import Session
from edge_copilot.query.text import parse_plan

if TYPE_CHECKING:
    from edge_copilot.copilot import Copilot

WORDS = wording(__package__, "english.toml")
_MOST_PANELS = 4


@dataclass(frozen=True)
class Board:
    title: str
    panels: list[tuple[str, p.Plan]]


def own_assets(session: Session, user: str) -> p.Compare | None:
    """The condition on assets for those that a person is in charge of, or else that their group looks after."""
    speaker, pack = speaker_of(session, user), session.pack
    if speaker is None:
        return None
    if speaker.in_charge_by:
        return p.Compare(speaker.in_charge_by, "=", user)
    for field in pack.topics[pack.assets.topic].fields.values():
        if field.link in speaker.belongs:
            condition = p.Compare(field.name, "=", speaker.belongs[field.link])
            sql = f'SELECT 1 FROM "{pack.assets.topic}" WHERE "{field.name}" = :group LIMIT 1'
            if session.fetch(sql, {"group": speaker.belongs[field.link]}):
                return condition
    return None


def within(pack: Pack, plan: p.Plan, assets: p.Compare | None) -> p.Plan:
    """A plan for only those assets that fit a condition now."""
    if assets is None:
        return plan
    if plan.topic != pack.assets.topic:
        link = pack.assets.field
        assets = replace(assets, field=link if assets.field == "id" else f"{link}.{assets.field}")
    return replace(plan, where=(assets, *plan.where))


def attention(session: Session, user: str = "") -> list[tuple[str, p.Plan]]:
    """What to look at, for a person's own assets or, with no user, for all."""
    pack, own = session.pack, own_assets(session, user)
    return [(panel.title, within(pack, parse_plan(panel.plan), own)) for panel in pack.app.attention]


def todays_round(copilot: "Copilot", user: str = "", today: date | None = None) -> list[str]:
    """The assets that are due a visit, in order."""
    pack = copilot.session.pack
    if not pack.app.round:
        return []
    plan = within(pack, parse_plan(pack.app.round), own_assets(copilot.session, user))
    link = "id" if plan.topic == pack.assets.topic else pack.assets.field
    result = copilot.run(replace(plan, show=(link,)), today=today)
    place = [column.name for column in result.columns].index(link)
    return list(dict.fromkeys(str(row[place]) for row in result.rows))


def board_of(session: Session, topic: str, key: str) -> Board:
    """Of an asset, or of a group that assets belong to."""
    pack, name = session.pack, session.name_of(topic, key)
    if topic == pack.assets.topic:
        panels, field = pack.app.asset_board, "id"
    else:
        panels, field = pack.app.group_board, next(n for n, f in pack.assets.carried.items() if f.link == topic)
    plans = [(panel.title, parse_plan(panel.plan)) for panel in panels]
    plans = plans or (_plain_board(pack) if field == "id" else [])
    # A record carries the group that its asset had at the time, as it does in any other answer.
    narrowed = [
        (title, within(pack, plan, p.Compare(field, "=", key)))
        if field == "id"
        else (title, replace(plan, where=(p.Compare(field, "=", key), *plan.where)))
        for title, plan in plans
    ]
    return Board(key if name == key else f"{name} ({key})", narrowed)


def _plain_board(pack: Pack) -> list[tuple[str, p.Plan]]:
    """For a pack that names no board: the asset's card, and a trend for each kind of record."""
    panels = [(WORDS["card"], p.Plan(pack.assets.topic))]
    for topic in pack.topics.values():
        if topic.dated and pack.assets.field in topic.fields and not topic.rule:
            numbers = [field for field in topic.fields.values() if field.type == "number" and not field.hidden]
            if numbers:
                title, measure, bucket = numbers[0].title, p.Measure("mean", numbers[0].name), "day"
            else:
                title, measure, bucket = topic.nouns, p.Measure("count"), "year"
            panels.append((capitalised(title), p.Plan(topic.name, measure=measure, groups=(p.Group("at", bucket),))))
    return panels[:_MOST_PANELS]


def _subjects(pack: Pack) -> list[str]:
    return [pack.assets.topic, *(field.link for field in pack.assets.carried.values() if field.link)]


def board_asked_for(session: Session, message: str) -> Board | None:
    """Only where the message asks for an overview of exactly one thing, by its id or its name."""
    matches = (re.fullmatch(WORDS[name], " ".join(message.split()), re.IGNORECASE) for name in ("board", "board_last"))
    said = next((match[1].casefold() for match in matches if match), None)
    if said is None:
        return None
    found = []
    for topic in _subjects(session.pack):
        noun = session.pack.topics[topic].noun
        spellings = {said, said.removeprefix(f"{noun} "), said.removesuffix(f" {noun}")}
        names = session.names.get(topic, {})
        found += [(topic, key) for key, name in names.items() if spellings & {key.casefold(), name.casefold()}]
    board = board_of(session, *found[0]) if len(found) == 1 else None
    return board if board and board.panels else None


def questions_to_try(session: Session) -> list[str]:
    """The pack's examples, and an overview of something in this data."""
    pack = session.pack
    keys = (
        [key for topic in _subjects(pack)[1:2] for key in session.names.get(topic, {})] if pack.app.group_board else []
    )
    return [*pack.examples, *(WORDS["overview"].format(subject=key) for key in keys[:1])]
