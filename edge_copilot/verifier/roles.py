"""Who did what to what. A claim can have all of a sentence's words and still swap their parts."""

from collections.abc import Callable
from itertools import pairwise

from edge_copilot.verifier import english
from edge_copilot.verifier.frames import Frame
from edge_copilot.verifier.lexer import Term
from edge_copilot.verifier.passages import Passage
from edge_copilot.verifier.phrases import Phrase, phrases
from edge_copilot.verifier.terms import holds


class Roles:
    """`is_topic` tells the words for what the whole result is about. `earlier` are those that "it" may stand for."""

    def __init__(self, passages: list[Passage], is_topic: Callable[[Term], bool], earlier: list[Term]) -> None:
        self._passages, self._is_topic, self._earlier = passages, is_topic, earlier

    def objection(self, claim: Frame) -> str | None:
        """One frame of the source must have the claim's verb, subject and object together."""
        uses = [frame for passage in self._passages for frame in passage.frames if frame.verb.key == claim.verb.key]
        if any(self._agrees(claim, use) for use in uses) or self._named_as_a_noun(claim):
            return None
        if claim.verb.key in english.GENERIC_TROUBLE:
            is_judged = bool(claim.object)
        else:
            is_judged = bool(uses and claim.rest) if claim.verb.kind == "neutral" else self._is_written(claim.verb)
        if not is_judged and self._stay_together(claim):
            return None
        return f'The result does not put "{claim.text}" together in that way.'

    def _agrees(self, claim: Frame, source: Frame) -> bool:
        doers, undergoers = _doers(source), _undergoers(source)
        # Whoever "reported that a stain appeared" reported a stain.
        if source.verb.kind == "neutral" and not claim.passive and [p.lead for p in source.rest[:1]] == ["that"]:
            return self._subject_fits(claim, doers, source)
        # A log's "no damage found" leaves out both "was" and who found it.
        if source.verb.kind == "neutral" and claim.by_workers and not source.rest:
            doers, undergoers = [], source.subjects
        if claim.passive:
            parts = undergoers if source.object or source.passive else source.subjects
        else:
            parts = doers if claim.object else doers + undergoers
        if claim.object and not self._among(claim.object, undergoers + source.rest[:1] * claim.passive, source):
            return False
        if any(agent.lead == "by" and not self._among(agent, doers + source.rest, source) for agent in claim.rest):
            return False
        within = [term for phrase in source.subjects + source.rest for term in phrase.terms] + source.scope
        refers_back = any(term.kind == "pronoun" for phrase in source.rest for term in phrase.terms)
        if not refers_back and not all(holds(within, term) for term in self._own_words(claim.rest)):
            return False
        return self._subject_fits(claim, parts, source)

    def _subject_fits(self, claim: Frame, parts: list[Phrase], source: Frame) -> bool:
        head = claim.subjects[0].head if claim.subjects else None
        if head is None or any(self._among(subject, parts, source) for subject in claim.subjects):
            return True
        if head.kind == "pronoun":
            return not (claim.passive and self._earlier and parts) or any(self._is_topic(p.head or head) for p in parts)
        is_asset = head.kind == "id" or self._is_topic(head)
        if not parts:
            # Workers that the sentence speaks of are not the ones who wrote it.
            is_writer = head.key in english.WORKERS and not holds(source.scope, head)
            return is_asset or is_writer or claim.passive or claim.verb.text.endswith("ing")
        # An asset stops or leaks when a part of it does, but it is not replaced along with that part.
        return is_asset and not claim.passive and (claim.verb.key in english.TROUBLE or claim.verb.kind == "neutral")

    def _among(self, claimed: Phrase, parts: list[Phrase], source: Frame) -> bool:
        head = claimed.head
        if head is None:
            return True
        if head.kind == "pronoun":
            meant = (part.head for part in parts if part.head)
            return not (self._earlier and parts) or any(t.kind == "pronoun" or holds(self._earlier, t) for t in meant)
        return any(self._is_same(head, part, source) for part in parts)

    def _is_same(self, head: Term, part: Phrase, source: Frame) -> bool:
        if part.head is None:
            return False
        if part.head.kind == "pronoun":
            named = (phrase.head for passage in self._passages for phrase in passage.phrases if not phrase.lead)
            done_to = (frame.object.head for p in self._passages for frame in p.frames if frame.object)
            is_person = part.head.text.casefold() in english.PEOPLE and head.key in english.WORKERS
            return is_person or self._is_topic(head) or holds(filter(None, (*named, *done_to)), head)
        # "Kept the shaft dry" has its noun in the middle.
        nouns = part.terms if source.verb.key in english.COMPLEMENTED and part in source.rest else [part.head]
        return holds(nouns, head) or (self._is_topic(part.head) and self._is_topic(head))

    def _named_as_a_noun(self, claim: Frame) -> bool:
        """Whether a noun says it: "the pipe corroded" for "corrosion in the pipe", but not "under the pipe"."""
        agents = [phrase for phrase in claim.rest if phrase.lead == "by"]
        things = [phrase.head for phrase in (*claim.subjects[:1], claim.object, *agents) if phrase and phrase.head]
        named = [thing for thing in things if thing.kind == "word" and not self._is_topic(thing)]
        for passage in self._passages:
            verbs = {id(frame.verb) for frame in passage.frames if not frame.modifies}
            having = (frame for frame in passage.frames if frame.object and holds(frame.object.terms, claim.verb))
            owners = [subject.head for frame in having for subject in frame.subjects if subject.head]
            for clause in passage.clauses:
                parts = [Phrase(), *phrases(clause.terms), Phrase()]
                for before, (phrase, after) in zip(parts, pairwise(parts[1:]), strict=False):
                    near = owners + phrase.terms + (after.terms if after.lead in english.CONCERNING else [])
                    near += [before.head] if before.head and not phrase.lead else []
                    is_noun = any(term.key == claim.verb.key and id(term) not in verbs for term in phrase.terms)
                    if is_noun and all(holds(near, thing) for thing in named):
                        return True
        return False

    def _stay_together(self, claim: Frame) -> bool:
        """A verb such as "showed" says next to nothing, but it may not join two clauses of the source."""
        words = self._own_words(claim.subjects[:1] + claim.rest[:1])
        spans = [
            frame.scope + [t for s in frame.subjects for t in s.terms] for p in self._passages for frame in p.frames
        ]
        spans += [clause.terms for passage in self._passages for clause in passage.clauses]
        return not claim.rest or any(all(holds(span, word) for word in words) for span in spans)

    def _own_words(self, parts: list[Phrase]) -> list[Term]:
        words = (term for phrase in parts for term in phrase.terms if term.kind == "word")
        return [term for term in words if self._is_written(term) and not self._is_topic(term)]

    def _is_written(self, term: Term) -> bool:
        return any(mine.key == term.key and mine.kind == term.kind for p in self._passages for mine in p.terms)


def _doers(frame: Frame) -> list[Phrase]:
    return [phrase for phrase in frame.rest if phrase.lead == "by"] if frame.passive else frame.subjects


def _undergoers(frame: Frame) -> list[Phrase]:
    if frame.passive:
        return frame.subjects
    wholes = [phrase for phrase in frame.rest[1:2] if phrase.lead in english.PART_OF]
    # "Saw 2 litres of fuel" has no noun before its "of".
    return [frame.object, *wholes] if frame.object else wholes
