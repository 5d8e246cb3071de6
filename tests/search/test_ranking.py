import pytest

from edge_copilot.search.passages import Passage
from edge_copilot.search.ranking import Candidate, Query, blended, sentences_of
from edge_copilot.search.shortlist import Match, best_hits
from edge_copilot.search.terms import Term


def match(text, score, document=""):
    at = "" if document else "2026-01-01"
    candidate = Candidate(Passage(text, text), sentences_of("", text), at=at, document=document)
    return Match(candidate, score, candidate.sentences[0])


def cited(matches, limit=5):
    return [hit.citation for hit in best_hits(matches, 0.2, limit)]


def test_records_that_differ_only_in_a_name_share_a_place():
    ann, bob = (f"{name} saw water lying on the floor of the shed" for name in ("Ann Lee", "Bob Ray"))
    matches = [match(ann, 0.6), match(bob, 0.57), match("The roof leaks", 0.4), match("Too weak", 0.1)]
    assert cited(matches, limit=2) == [ann, "The roof leaks"]
    assert cited(matches) == [ann, bob, "The roof leaks"]


def test_a_run_of_records_leaves_room_for_a_section_that_is_nearly_as_good():
    records = [match(text, 0.5) for text in ("belt", "chain", "rope")]
    assert cited([*records, match("rule", 0.46, "manual")], limit=3) == ["belt", "chain", "rule"]
    assert cited([*records, match("rule", 0.3, "manual")], limit=3) == ["belt", "chain", "rope"]


def test_a_section_gains_from_the_best_one_of_its_document():
    matches = [match("title", 0.8, "notice"), match("reason", 0.4, "notice"), match("other", 0.45, "manual")]
    assert cited(matches) == ["title", "reason", "other"]


def test_a_sentence_is_read_in_the_light_of_its_passage():
    helped, alone, unfilled = (sentences_of("", "Stop it first.")[0] for _ in range(3))
    cosines = {("Stop it first.",): 0.3, ("about", "the question"): 0.7, ("no vector yet",): None}
    scores = blended(
        dict.fromkeys((helped, alone, unfilled), 0.0),
        1,
        lambda texts: [cosines[text] for text in texts],
        {helped: ("about", "the question"), unfilled: ("no vector yet",)},
    )
    assert scores[helped] > scores[alone] == scores[unfilled] > 0


def test_a_term_counts_in_its_best_form_and_place():
    belt = Term("strap", {("strap",): 1.0, ("drive", "belt"): 0.7})
    oil, gas = (Term(word, {(word,): 1.0}) for word in ("oil", "gas"))
    query, sentences = Query([belt, oil, gas], [2, 1, 1]), sentences_of("", "The drive belt slips. Add oil.")
    assert query.coverage(sentences[0]) == pytest.approx((2 * 0.7 + 0.75) / 4)
    assert query.absent(sentences) == [gas]
    assert query.absent(sentences_of("", "Drive to the gas and oil store.")) == [belt]
