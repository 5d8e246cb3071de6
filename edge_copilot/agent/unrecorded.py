"""Questions about what was never recorded."""

from edge_copilot.agent.kindred import is_countable
from edge_copilot.agent.lexicon import own_fields
from edge_copilot.agent.linker import Linked
from edge_copilot.agent.senses import Span
from edge_copilot.agent.tokens import SAY, keys
from edge_copilot.packs import Pack
from edge_copilot.query.describe import listed


def absent(linked: Linked, pack: Pack) -> str:
    """What to say if the question names an id that doesn't exist."""
    for span in linked.likeliest():
        if span.sense.kind == "absent":
            topic = pack.topics[span.sense.topic]
            noun = topic.fields[span.sense.field].title if span.sense.field else topic.noun
            return SAY["absent"].format(noun=noun, name=linked.said(span))
    return ""


def unrecorded(linked: Linked, pack: Pack) -> str:
    """The words, if any, that ask for something which the pack says is never recorded."""
    path = linked.likeliest()
    explained = [hint for hint in linked.hints if hint.sense.kind == "cue" and hint.end > hint.start + 1]
    for span in path:
        if span.sense.kind == "unrecorded" and not any(h.start <= span.start and span.end <= h.end for h in explained):
            return linked.said(span)
    if not any(span.sense.kind == "topic" and not pack.topics[span.sense.topic].entity for span in path):
        said = " " + " ".join(token.key for token in linked.tokens) + " "
        for groups in pack.unrecorded_cues:
            found = [next((w for w in group.split("|") if f" {' '.join(keys(w))} " in said), "") for group in groups]
            if all(found):
                return " … ".join(found)
    return ""


def asks_for(linked: Linked, unknown: list[Span], pack: Pack) -> bool:
    """Whether unknown words are the very thing asked for, or a name, rather than something that narrows it."""
    path = [span for span in linked.likeliest() if span.sense.kind not in ("filler", "join")]
    about = [span.sense for span in path if span.sense.kind in ("topic", "field", "filter")]
    if (
        all(sense.kind == "topic" and pack.topics[sense.topic].entity for sense in about)
        or path[0].sense.kind == "place"
    ):
        return True
    if any(span.start and span.end > span.start + 1 and linked.said(span).istitle() for span in unknown):
        return True
    following = [span for span in linked.likeliest() if span.start == unknown[0].end]
    if path[0].start == unknown[0].start:
        return any("of" in linked.said(span).split() for span in following)
    # An unknown noun that is counted may be only another name for the records, in a pack that has few.
    noun = linked.tokens[unknown[0].end - 1].word
    counts = ("count",) * (pack.inferred and not is_countable(noun))
    before = [span for span in path if span.start < unknown[0].start]
    asked = all(span.sense.kind in ("which", "much", "list", "total", *counts) for span in before)
    nouns = [span for span in following if span.sense.role != "verb" or not pack.inferred]
    return asked and not any(span.sense.kind in ("topic", "field", "filter") for span in nouns)


def what_is_recorded(linked: Linked, pack: Pack) -> str:
    named = [span.sense.topic for span in linked.likeliest() if span.sense.kind in ("topic", "record")]
    records = [name for name in named if not pack.topics[name].entity]
    if not records:
        topics = [topic for topic in pack.topics.values() if (topic.words and not topic.rule) or topic.entity]
        amounts = [
            f.title
            for topic in topics
            for f in own_fields(pack, topic)
            if f.type == "number" and f.words and not f.fact
        ]
        return SAY["topics"].format(
            topics=listed([topic.nouns for topic in topics], most=20), fields=listed(amounts, most=20)
        )
    topic = pack.topics[records[0]]
    titles = [f.title for f in topic.fields.values() if not f.hidden and f.words]
    return SAY["recorded"].format(nouns=topic.nouns, fields=listed(titles, most=20))
