"""Who "I" and "my" are."""

from dataclasses import dataclass

from edge_copilot.query.session import Session
from edge_copilot.store.database import quoted


@dataclass(frozen=True)
class Speaker:
    """`belongs` holds the entities that they belong to, by topic. `in_charge_by` links assets to them, if any do."""

    id: str
    belongs: dict[str, str]
    in_charge_by: str = ""


def speaker_of(session: Session, user: str) -> Speaker | None:
    pack = session.pack
    if user not in session.names.get(pack.people, {}):
        return None
    belongs: dict[str, str] = {}
    for field in pack.topics[pack.people].fields.values():
        sql = f"SELECT {quoted(field.name)} FROM {quoted(pack.people)} WHERE id = :user"
        if field.link not in ("", pack.people) and (key := session.fetch(sql, {"user": user})[0][0]):
            belongs[field.link] = str(key)
    for field in pack.topics[pack.assets.topic].fields.values():
        sql = f"SELECT 1 FROM {quoted(pack.assets.topic)} WHERE {quoted(field.name)} = :user LIMIT 1"
        if field.link == pack.people and session.fetch(sql, {"user": user}):
            return Speaker(user, belongs, field.name)
    return Speaker(user, belongs)
