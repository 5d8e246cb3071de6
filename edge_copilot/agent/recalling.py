"""Things from any of a person's earlier chats: "the sites we discussed", "that firm from yesterday"."""

from datetime import date

from edge_copilot.agent.conversation import Conversation
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.pointers import NAMES, POINTERS, Earlier, NoReferent, Rewritten, edited
from edge_copilot.agent.senses import Sense, Span
from edge_copilot.agent.tokens import ENGLISH
from edge_copilot.memory import Turn
from edge_copilot.words import stems

# After how many days a turn counts half as much, and how many turns are looked into.
HALF_LIFE, MOST_TURNS = 7, 50
_LONGEST_PERIOD = 31
Days = tuple[str, str] | None


def recalled(linked: Linked, conversation: Conversation) -> Rewritten:
    """The message, with the things from the likeliest turn in place of the words that recall them."""
    path = linked.likeliest()
    for start in range(len(linked.tokens)):
        marks = [(end, s.kind) for end, s in POINTERS.at(linked.tokens, start) if s.kind in ("earlier", "before")]
        nouns = [span for span in path if span.end <= start and _is_noun(span.sense, conversation)]
        if not marks or not nouns:
            continue
        (end, kind), noun = marks[-1], nouns[-1]
        pointed = any(token.word in ("that", "those", "these") for token in linked.tokens[: noun.start][-2:])
        timeless = noun.sense.kind == "topic" and conversation.linker.pack.topics[noun.sense.topic].entity
        dated = any(span.sense.kind == "period" and start < span.end <= end for span in path)
        # "The jobs from yesterday" are that day's.
        if kind == "before" and (noun.end != start or (dated and not pointed and not timeless)):
            continue
        stop, days = _when(linked, start if kind == "before" else end, end, conversation.today)
        first = next((s.start for s in path if s.end == noun.start and s.sense.kind in ("unknown", "quantity")), None)
        first = noun.start if first is None else first
        first -= first > 0 and linked.tokens[first - 1].word in ("that", "those", "these")
        name = _best(noun, linked, days, conversation)
        if not name:
            raise NoReferent(linked.text[linked.tokens[noun.start].start : linked.tokens[stop - 1].end])
        return Rewritten(edited(linked, [(first, stop, name)]), (name,))
    return Rewritten(linked.text)


def _is_noun(sense: Sense, conversation: Conversation) -> bool:
    if sense.kind == "field":
        return conversation.linker.pack.field(sense.topic, sense.field).type == "category"
    return sense.kind == "topic" and sense.role != "verb"


def _when(linked: Linked, start: int, end: int, today: date) -> tuple[int, Days]:
    """Where the recalling words end, and the days of the chat if they give them."""
    for span in linked.likeliest():
        if span.sense.period and span.end > start and span.start <= start + 1:
            first, last = span.sense.period.days(today)
            # "We discussed in 2026" would be odd: a year after it belongs to the question.
            if first and last and (last - first).days <= _LONGEST_PERIOD:
                return max(span.end, end), (str(first), str(last))
    following = [token.word in ENGLISH["back_then"].split() for token in linked.tokens[end : end + 2]]
    return end + (following.index(True) + 1 if any(following) else 0), None


def _best(noun: Span, linked: Linked, days: Days, conversation: Conversation) -> str:
    today, plural = conversation.today, linked.tokens[noun.end - 1].word.endswith("s")
    telling = [span for span in linked.likeliest() if span.sense.kind not in ("filler", "join")]
    wanted = {token.key for span in telling for token in linked.tokens[span.start : span.end]}
    first, last = days or ("", str(today))
    turns = [turn for turn in conversation.memory.turns() if turn.result_id and first <= turn.day <= last]

    def weight(turn: Turn) -> float:
        age = (today - date.fromisoformat(turn.day)).days
        return float((1 + len(wanted & set(stems(turn.question))) * (not days)) * 0.5 ** (age / HALF_LIFE))

    names = []
    for turn in sorted(turns, key=weight, reverse=True)[:MOST_TURNS]:
        before = conversation.earlier(turn.question, turn.result_id)
        if before and (found := _things(before, noun.sense)):
            if found[1] == plural:
                return found[0]
            names.append(found[0])
    return names[0] if names else ""


def _things(before: Earlier, noun: Sense) -> tuple[str, bool] | None:
    """Words for the things of that sort in a turn, and whether they are several."""
    if noun.kind == "field":
        named = [span for span in before.spans("filter") if span.sense.field == noun.field]
    else:
        named = [span for span in before.spans(*NAMES) if span.sense.topic == noun.topic]
        if before.listed and next(iter(before.members), "") == noun.topic:
            ids = before.members[noun.topic]
            return (ids[0], False) if len(ids) == 1 else (f"{before.result_id}_{noun.topic}", True)
    return (before.said(named), len(named) > 1 or named[0].sense.kind == "set") if named else None
