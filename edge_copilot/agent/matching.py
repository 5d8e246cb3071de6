"""Which of a phrase's words to look for, since a report seldom uses all of the asker's."""

from dataclasses import replace
from itertools import combinations

from edge_copilot.agent.spelling import corrections, is_word
from edge_copilot.query import plan as p
from edge_copilot.query.compiler import Compiler
from edge_copilot.query.session import Session

MOST_WORDS = 8


def findable(session: Session, topic: str, condition: p.Matches) -> p.Matches:
    """As many of the words as are found together. A third of them may be left out."""
    words = [_mended(session, topic, replace(condition, text=word)) for word in condition.text.split()[:MOST_WORDS]]
    alone = {word: count(session, topic, replace(condition, text=word)) for word in words} if len(words) > 1 else {}
    for size in range(len(words), max((2 * len(words) + 1) // 3, 2) - 1, -1):
        tries = [
            replace(condition, text=" ".join(some)) for some in combinations(words, size) if all(alone[w] for w in some)
        ]
        found = [(hits, index) for index, each in enumerate(tries) if (hits := count(session, topic, each))]
        if found:
            return tries[min(found)[1]]
    return replace(condition, text=" ".join(words))


def _mended(session: Session, topic: str, word: p.Matches) -> str:
    if not word.text.isalpha() or is_word(word.text) or count(session, topic, word):
        return word.text
    return next(
        (other for other in corrections(word.text)[:5] if count(session, topic, replace(word, text=other))), word.text
    )


def count(session: Session, topic: str, condition: p.Condition) -> int:
    compiler = Compiler(session.pack, session.clock(), lambda name: [])
    ((found,),) = session.fetch(
        compiler.select(p.Plan(topic, (condition,), measure=p.Measure("count"))), compiler.bindings
    )
    return int(found)
