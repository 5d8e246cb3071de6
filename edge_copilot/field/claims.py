"""What someone says against the evidence. It is shown beside that evidence, and changes nothing."""

from dataclasses import dataclass

from edge_copilot.answer import Answer
from edge_copilot.field.desk import Desk, checked_text, content_of, new_id, say
from edge_copilot.field.replies import Reply
from edge_copilot.store.log import CLAIM, Change


@dataclass(frozen=True)
class Claim:
    about: str
    text: str
    # The records that it contradicts, and what they say.
    evidence: tuple[str, ...]
    finding: str


def apply_claim(desk: Desk, claim: Claim) -> Answer:
    key = new_id("CLAIM")
    said = {"about": claim.about, "text": checked_text(claim.text, "The claim"), "evidence": claim.evidence}
    desk.write("claim", [Change(CLAIM, CLAIM, key, content_of(said))])
    reply = Reply(desk, claim.about, key, *claim.evidence)
    reply.add(say("claim_kept", id=key, text=claim.text), say("claim_evidence", finding=claim.finding))
    reply.add(say("claim_advice"), say("how_to_undo", id=key))
    return reply.answer()
