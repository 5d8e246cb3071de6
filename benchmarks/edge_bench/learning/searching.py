"""Finding what a suspect phrase means, from the expected answers alone."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from edge_bench.learning.screening import Screener, bits
from edge_bench.learning.solving import group, slots, solve
from edge_bench.learning.suspects import Suspect
from edge_bench.suites import Case
from edge_copilot.agent.helper import Helper, examples
from edge_copilot.agent.tokens import keys
from edge_copilot.lessons.lesson import Lesson
from edge_copilot.lessons.meanings import Meaning, catalogue, with_noun
from edge_copilot.query import plan as p

# A meaning must first put right one of a few probes. Larger families are solved for, not tried one by one.
_PROBES, _LIKELIEST, _LARGEST_FAMILY, _MOST_PROPOSED = 3, 15, 25, 3
# A search ends with the stage that puts right more than this share of the cases.
_MOST = 0.6
# The evidence that a lesson needs, in bits, and more if it bends known words or was fitted to the answers.
ENOUGH, MORE = 8, 4


def has_evidence(lesson: Lesson, suspect: Suspect, fixed: Sequence[Case]) -> bool:
    """Whether these are more than a lucky case or two."""
    distinct = {keys(case.question): case for case in fixed}.values()
    needed = ENOUGH + MORE * (not suspect.unknown) + MORE * (lesson.kind == "group")
    return len(distinct) > 1 and sum(map(bits, distinct)) >= needed


@dataclass
class Search:
    screener: Screener
    suspect: Suspect
    model: Helper
    # False once it must end.
    going_on: Callable[[], bool]
    _fits: dict[Lesson, dict[str, bool | None]] = field(default_factory=dict)

    def proposals(self) -> list[Lesson]:
        """Best first. Of equals, the one tried first is nearest in meaning, or simplest."""
        clean = sorted(self.suspect.clean, key=lambda case: (-min(bits(case), 6), len(case.question)))
        cases = [*self.suspect.failing, *self.suspect.passing]
        for stage in self._stages(clean):
            for lesson in stage:
                self._fits[lesson] = fits = {case.id: self.screener.fits(case, lesson) for case in cases}
                if all(fits[case.id] for case in clean) and self._is_sound(lesson):
                    break
            if any(self._is_sound(each) and len(self._fixed(each)) > _MOST * len(clean) for each in self._fits):
                break
        return sorted(filter(self._is_sound, self._fits), key=self._merit, reverse=True)[:_MOST_PROPOSED]

    def _fixed(self, lesson: Lesson) -> list[Case]:
        return [case for case in self.suspect.failing if self._fits[lesson][case.id]]

    def _merit(self, lesson: Lesson) -> int:
        return sum(2 if fits else -1 for fits in self._fits[lesson].values() if fits is not None)

    def _is_sound(self, lesson: Lesson) -> bool:
        return has_evidence(lesson, self.suspect, self._fixed(lesson)) and self._merit(lesson) > 0

    def _stages(self, clean: list[Case]) -> Iterator[Iterator[Lesson]]:
        """Ways to find lessons that put one case right, from the cheapest to the dearest."""
        meanings, linker = self._ranked(clean[0]), self.screener.copilot.linker
        sizes = Counter(meaning.family for meaning in meanings)
        # Topics and states are few, and are the commonest things to have another word for.
        plain = [each for each in meanings if each.sense.kind in ("topic", "filter", "filler") and not each.family]
        first = list(dict.fromkeys([*meanings[:_LIKELIEST], *plain]))
        rest = [each for each in meanings if each not in first and sizes[each.family or "-"] <= _LARGEST_FAMILY]
        nouns = list(filter(None, (with_noun(each, linker) for each in meanings if each in first or each in rest)))
        yield self._tried(clean[0], first)
        yield self._solved(clean, meanings, numbers=False)
        yield self._tried(clean[0], rest)
        yield self._solved(clean, meanings, numbers=True)
        # The first case may fail for another reason too.
        for probe in clean[1:_PROBES]:
            yield self._tried(probe, first)
        if self.suspect.unknown:
            yield self._tried(clean[0], nouns)
            yield from (self._tried(probe, rest) for probe in clean[1:2])

    def _tried(self, probe: Case, meanings: list[Meaning]) -> Iterator[Lesson]:
        unread: Counter[str] = Counter()
        for meaning in meanings:
            lesson = Lesson("synonym", self.suspect.words, meaning.words)
            if lesson not in self._fits and unread[meaning.family] < 2 and self.going_on():
                fits = self.screener.fits(probe, lesson)
                unread[meaning.family] += bool(meaning.family) and fits is None
                yield from [lesson] if fits else []

    def _solved(self, clean: list[Case], meanings: list[Meaning], *, numbers: bool) -> Iterator[Lesson]:
        words = self.suspect.words
        worded = {
            each.sense.condition or p.Compare("id", "=", each.sense.ids[0]): each.words
            for each in reversed(meanings)
            if each.sense.condition or each.sense.ids
        }
        for topic, slot in slots(self.screener.copilot.session.pack, numbers=numbers):
            for condition in solve(self.screener, words, topic, slot, clean) if self.going_on() else ():
                known = [Lesson("synonym", words, worded[condition])] if condition in worded else []
                yield from (each for each in [*known, group(words, topic, condition)] if each not in self._fits)

    def _ranked(self, case: Case) -> list[Meaning]:
        """Nearest first to the words themselves, or to the model's synonyms for them."""
        copilot, words, (prefix, wording) = self.screener.copilot, self.suspect.words, examples("synonyms")
        meanings = [each for each in catalogue(copilot.linker) if keys(each.words) != keys(words)]
        reply = self.model.reply(prefix, wording["request"].format(words=words, question=case.question))
        said = [words, *(part.strip(" .") for part in reply.split(",")[:3] if keys(part))]
        stems = {key for each in said for key in keys(each)}
        nearness = {each: float(not each.words or bool(stems & set(keys(each.words)))) / 2 for each in meanings}
        general = [each for each in meanings if each.words and each.sense.kind != "entity"]
        cosines = [found for each in said if (found := copilot.searcher.similar(each, [m.words for m in general]))]
        for meaning, *found in zip(general, *cosines, strict=True):
            nearness[meaning] += max(found, default=0)
        verb = words.endswith(("ed", "ing"))
        for meaning in (each for each in meanings if each.sense.kind == "topic"):
            nearness[meaning] += 0.15 if (meaning.sense.role == "verb") == verb else -0.15
        return sorted(meanings, key=lambda each: -nearness[each])
