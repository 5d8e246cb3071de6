"""Words to look for in the records' text. A report seldom uses all of the asker's, so some may be left out."""

import re
import weakref
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, groupby, takewhile

from edge_copilot.agent.linker import Linked
from edge_copilot.agent.senses import ASKING, Sense, Span
from edge_copilot.agent.spelling import corrections, is_word
from edge_copilot.agent.tokens import ENGLISH, phrases
from edge_copilot.packs import Pack
from edge_copilot.query import plan as p
from edge_copilot.query.compiler import Compiler
from edge_copilot.query.session import Session
from edge_copilot.store.database import quoted
from edge_copilot.words import root, stem

MOST_WORDS = 8
_MOST_TRIED, _MOST_READ = 4, 300
# From this cost up, words that find nothing are asked back rather than answered with "none".
GUESSED = 0.5
_AS_QUOTED, _AS_MENTIONED, _AS_A_VALUE, _AS_UNKNOWN = -0.2, 0.3, 0.45, 1.0
_MOST_IN_A_FIELD = 3
_WITHIN, _UNSOUGHT, _WORDED = (phrases(ENGLISH["seeking"][name]) for name in ("within", "unsought", "worded"))

_ENDS_PHRASE = ("period", "entity", "record", "visual", *ASKING)
_QUOTED = re.compile(r"""(?<!\w)['"“‘]([^'"“”‘’]+)['"”’](?!\w)""")


def sought(linked: Linked, session: Session) -> Iterator[Span]:
    """In "notes about X", X is words to look for, whatever else they could mean. So are quoted and unknown words."""
    pack = session.pack
    yield from (*_in_a_field(linked, session), *_in_a_value(linked)) if pack.inferred else ()
    texts = [
        span
        for span in linked.spans
        if span.sense.kind in ("topic", "field", "filter") and _text_field(span.sense, pack)
    ]
    if not texts:
        return
    path = linked.likeliest()
    for start, phrase, cost in _phrases(linked, path, texts, pack):
        # Words of the question's own frame are seldom those of the text.
        framing = {
            i
            for hint in linked.hints
            if hint.sense.kind in ("mention", "ruling", "outcome")
            for i in range(hint.start, hint.end)
        }
        if cost == _AS_UNKNOWN and all(span.start in framing for span in phrase if span.sense.kind == "unknown"):
            continue
        telling = [span for span in phrase if span.sense.kind not in ("join", "filler") or cost == _AS_QUOTED]
        before = [span for span in texts if span.end <= start] or texts
        if telling and (telling[0].sense.kind != "quantity" or telling[0].spelt or cost == _AS_QUOTED):
            owner = max(before, key=lambda span: (span.end, -span.sense.cost)).sense
            words = [
                linked.text[t.start : t.end].lower() if s.sense.kind == "quantity" else t.word
                for s in telling
                for t in linked.tokens[s.start : s.end]
                if t.word not in ENGLISH["articles"].split() and t.kind != "mark"
            ]
            framed = {linked.tokens[i].word for i in framing if cost == _AS_UNKNOWN} | {
                linked.said(s).lower() for s in telling if s.sense.kind == "topic" and s.sense.topic == owner.topic
            }
            words = [word for word in words if word not in framed or cost == _AS_QUOTED] or words
            if cost != _AS_QUOTED and _picks_records(linked, start, telling[-1].end):
                continue
            condition, found = _in_some_text(session, owner, " ".join(words))
            # That no text has all of a long phrase shows only that it was put another way.
            cost = GUESSED if cost == _AS_MENTIONED and len(words) > 2 else cost
            if words and (cost < _AS_UNKNOWN or found):
                yield Span(
                    start,
                    telling[-1].end,
                    Sense("filter", owner.topic, condition.field, condition=condition, cost=cost),
                )


def _in_some_text(session: Session, owner: Sense, words: str) -> tuple[p.Matches, bool]:
    """Which of an inferred topic's texts is its main one is a guess, so the others are tried after it."""
    pack = session.pack
    fields = pack.topics[owner.topic].fields.values() if pack.inferred and owner.kind != "field" else ()
    names = [_text_field(owner, pack), *(f.name for f in fields if f.describes or (f.type == "text" and f.explains))]
    tried = [findable(session, owner.topic, p.Matches(name, words)) for name in dict.fromkeys(names)]
    return max(tried, key=lambda each: each[1] and len(each[0].text.split()))


def _in_a_field(linked: Linked, session: Session) -> Iterator[Span]:
    """A field may be named after the words: "with mill in the name", "mentions rust in the findings"."""
    words = [token.word for token in linked.tokens]
    openers = [s for s in linked.likeliest() if s.sense.role in ("with", "verb")]
    openers += [hint for hint in linked.hints if hint.sense.kind == "mention"]
    for named in (span for span in linked.spans if span.sense.kind == "field" and span.start > 2):
        field, end = session.pack.field(named.sense.topic, named.sense.field), named.start - 2
        worded = field.type == "text" or (field.type == "category" and field.title.split()[-1] in _WORDED)
        opener = max((each for each in openers if each.end < end), key=lambda each: each.end, default=None)
        # In "an owner with mill in the name", the name is the owner's.
        before = {span.sense.kind for span in linked.spans if opener and span.end == opener.start}
        theirs = "field" in before and "topic" not in before
        if (
            opener
            and worded
            and not (field.link or (theirs and opener.sense.role == "with"))
            and " ".join(words[end : named.start]) in _WITHIN
        ):
            said = [t.word for t in linked.tokens[opener.end : end] if t.kind != "mark" and t.word not in _UNSOUGHT]
            if 0 < len(said) <= _MOST_IN_A_FIELD:
                # That no text has all of several words shows only that it was put another way.
                cost, condition = GUESSED * (len(said) > 1), p.Matches(field.name, " ".join(said))
                sense = Sense(
                    "filter", named.sense.topic, field.name, condition=condition, cost=named.sense.cost + cost
                )
                yield Span(opener.start if opener.sense.kind == "mention" else opener.end, named.end, sense)


def _in_a_value(linked: Linked) -> Iterator[Span]:
    """What "mentions" a value is also every other value that has its words."""
    for trigger in (hint for hint in linked.hints if hint.sense.kind == "mention"):
        for span in linked.spans:
            if span.start == trigger.end and span.sense.field and isinstance(span.sense.condition, p.Compare | p.OneOf):
                condition = p.Matches(span.sense.field, linked.said(span).lower())
                yield Span(trigger.start, span.end, replace(span.sense, role="", condition=condition, cost=_AS_A_VALUE))


def _picks_records(linked: Linked, start: int, end: int) -> bool:
    """An id, or "the last", says which record is meant, and is never a word to look for."""
    inside = [span for span in linked.spans if start <= span.start < end and not span.sense.cost]
    ids = [span for span in inside if span.sense.kind in ("entity", "record")]
    return any(span.sense.kind in ("newest", "set") for span in inside) or any(
        re.search(r"\d", linked.said(s)) for s in ids
    )


def _phrases(
    linked: Linked, path: list[Span], texts: list[Span], pack: Pack
) -> Iterator[tuple[int, list[Span], float]]:
    def phrase_from(start: int) -> list[Span]:
        later = [span for span in path if span.start >= start]
        return list(takewhile(lambda span: span.sense.kind not in _ENDS_PHRASE and span.sense.role != "pause", later))

    for match in _QUOTED.finditer(linked.text):
        inside = [span for span in path if match.start() < linked.tokens[span.start].start < match.end()]
        yield from [(inside[0].start, inside, _AS_QUOTED)] if inside else []
    for trigger in (hint for hint in linked.hints if hint.sense.kind == "mention"):
        phrase = phrase_from(trigger.end)
        # "About the fault found in INS-1" names a record, and no words.
        names = {span.sense.kind for span in phrase} <= {"topic", "join", "filler"} and any(
            s.sense.kind == "record" for s in path
        )
        # "The letter about samples" names a rule.
        names = names or any(
            h.sense.kind == "cue"
            and not h.sense.number
            and h.end == trigger.start
            and not any(t.end == h.end for t in texts)
            for h in linked.hints
        )
        if any(span.end <= trigger.start for span in texts) and not names:
            yield trigger.start, phrase, _AS_MENTIONED
    for noun in texts:
        # Records that are only prose can be narrowed by nothing but their words.
        prose = noun.sense.kind == "field" or (
            not pack.topics[noun.sense.topic].amount
            and pack.topics[noun.sense.topic].text in pack.topics[noun.sense.topic].show
        )
        phrase = phrase_from(noun.end)
        if prose and phrase and phrase[0].sense.kind == "join" and any(span.sense.kind == "unknown" for span in phrase):
            yield noun.end, phrase, _AS_UNKNOWN
    for unknown, run in groupby(path, lambda span: span.sense.kind == "unknown"):
        if unknown and len(words := list(run)) > 1:
            yield words[0].start, words, _AS_UNKNOWN


def _text_field(sense: Sense, pack: Pack) -> str:
    topic = pack.topics[sense.topic]
    if sense.kind != "field":
        return topic.text if sense.role == "noun" or (sense.kind == "topic" and sense.role != "verb") else ""
    field = topic.fields[sense.field]
    return (
        field.name
        if field.type == "text" and (field.long or field.describes or field.explains or field.name == topic.text)
        else ""
    )


def findable(session: Session, topic: str, condition: p.Matches) -> tuple[p.Matches, bool]:
    """As many of the words as are found together, and whether any are. Half of them may be left out."""
    # A weak reference, so that the cache does not keep a session that a write has outdated.
    return _findable(weakref.ref(session), topic, condition)


@lru_cache(maxsize=32)
def _findable(reference: weakref.ref[Session], topic: str, condition: p.Matches) -> tuple[p.Matches, bool]:
    session = reference()
    assert session
    field, holding = condition.field, dict[str, set[str]]()
    for said in condition.text.split()[:MOST_WORDS]:
        spellings = [said] if not said.isalpha() or is_word(said) else [said, *corrections(said)[:3]]
        found = ((word, rows) for word in spellings if (rows := _may_hold(session, topic, field, word)))
        word, rows = next(found, (said, set()))
        holding[word] = rows
    words = list(holding)
    for size in range(len(words), max((len(words) + 1) // 2, min(len(words), 2), 1) - 1, -1):
        shared = [(set.intersection(*(holding[word] for word in some)), some) for some in combinations(words, size)]
        # The rarest words say most.
        for rows, some in sorted((each for each in shared if each[0]), key=lambda each: len(each[0]))[:_MOST_TRIED]:
            wanted = p.Matches(field, " ".join(some))
            compiler = Compiler(session.pack, session.clock(), lambda name: [])
            tests = compiler.all(topic, "r", (p.OneOf("id", tuple(sorted(rows)[-_MOST_READ:])), wanted))
            if session.fetch(f"SELECT 1 FROM {quoted(topic)} r WHERE {tests} LIMIT 1", compiler.bindings):
                return wanted, True
    return p.Matches(field, " ".join(words)), False


def _may_hold(session: Session, topic: str, field: str, word: str) -> set[str]:
    """The rows whose text has the letters that every form of a word begins with."""
    sql = f"SELECT id FROM {quoted(topic)} WHERE {quoted(field)} LIKE :letters"
    letters = root(stem(word)) if word.isascii() else ""
    return {key for (key,) in session.fetch(sql, {"letters": f"%{letters}%"})}
