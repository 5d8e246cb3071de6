"""Which of a phrase's words to look for, since a report seldom uses all of the asker's."""

from dataclasses import replace
from itertools import combinations

from edge_copilot.query import plan as p
from edge_copilot.query.compiler import Compiler
from edge_copilot.query.session import Session

MOST_WORDS = 8


def findable(session: Session, topic: str, condition: p.Matches) -> p.Matches:
    """As many of the words as are found together. A third of them may be left out."""
    words = condition.text.split()[:MOST_WORDS]
    alone = {word: count(session, topic, replace(condition, text=word)) for word in words} if len(words) > 1 else {}
    for size in range(len(words), max((2 * len(words) + 1) // 3, 2) - 1, -1):
        tries = [
            replace(condition, text=" ".join(some)) for some in combinations(words, size) if all(alone[w] for w in some)
        ]
        found = [(hits, index) for index, each in enumerate(tries) if (hits := count(session, topic, each))]
        if found:
            return tries[min(found)[1]]
    return condition


def count(session: Session, topic: str, condition: p.Condition) -> int:
    compiler = Compiler(session.pack, session.clock(), lambda name: [])
    ((found,),) = session.fetch(
        compiler.select(p.Plan(topic, (condition,), measure=p.Measure("count"))), compiler.bindings
    )
    return int(found)
