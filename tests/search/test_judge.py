import pytest

from edge_copilot.search.judge import Judge
from edge_copilot.search.passages import Passage
from edge_copilot.search.ranking import Candidate, Query, sentences_of
from edge_copilot.search.terms import Term


class Scripted:
    """Stands for both models. It has one cosine for each text, whatever the query."""

    def __init__(self, cosines):
        self.cosines, self.small = cosines, self

    def similarities(self, query, texts, budget=0):
        return [self.cosines[group[0]] for group in texts]


def found(words, cosines, trust=1.0):
    query = Query([Term(word, {(word,): 1.0}) for word in words], [1.0] * len(words))
    texts = [text for text in cosines if text.endswith(".")]
    worth = {Candidate(Passage(text, text), sentences_of("", text)): 1.0 for text in texts}
    judge = Judge(query, " ".join(words), " ".join(words), trust, Scripted(cosines))
    return [hit.citation for hit in judge.hits(worth, 5)]


@pytest.mark.parametrize(("weight", "hits"), [(0.2, ["Oil the belt."]), (0.8, [])])
def test_nothing_fits_a_query_that_turns_on_a_word_that_no_text_has(weight, hits):
    assert found(["belt", "judo"], {"Oil the belt.": 0.38, "judo": weight}) == hits


def test_a_text_with_every_word_fits_whatever_the_model_thinks():
    assert found(["belt"], {"Oil the belt.": 0.05}) == ["Oil the belt."]


def test_gibberish_needs_a_nearer_text():
    cosines = {"Oil the belt.": 0.45, "bletz": 0.1}
    assert found(["bletz"], cosines) and not found(["bletz"], cosines, trust=0.4)


def test_runners_up_are_kept_only_beside_a_weak_best():
    others = {"Chain.": 0.35, "Rope.": 0.15, "strap": 0.1}
    assert found(["strap"], {"Belt.": 0.45, **others}) == ["Belt.", "Chain."]
    assert found(["strap"], {"Belt.": 0.9, **others}) == ["Belt."]
