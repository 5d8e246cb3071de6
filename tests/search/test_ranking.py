from edge_copilot.search.passages import Passage
from edge_copilot.search.ranking import Blend, Candidate, Match, best_hits, blended, sentences_of

BLEND = Blend(meaning=0.6, floor=0.34)


def cited(scores, limit=5):
    matches = []
    for text, score in scores.items():
        candidate = Candidate(Passage(text, text), sentences_of("", text), at="2026-01-01")
        matches.append(Match(candidate, score, candidate.sentences[0]))
    return [hit.citation for hit in best_hits(matches, BLEND, limit)]


def test_runners_up_are_kept_only_beside_a_weak_best():
    assert cited({"belt": 0.33, "chain": 0.3}) == []
    assert cited({"belt": 0.4, "chain": 0.3, "rope": 0.15}) == ["belt", "chain"]
    assert cited({"belt": 0.9, "chain": 0.3}) == ["belt"]


def test_records_that_differ_only_in_a_name_share_a_place():
    ann, bob = (f"{name} saw water lying on the floor of the shed" for name in ("Ann Lee", "Bob Ray"))
    scores = {ann: 0.6, bob: 0.57, "The roof leaks": 0.4}
    assert cited(scores, limit=2) == [ann, "The roof leaks"]
    assert cited(scores) == list(scores)


def test_a_sentence_is_read_in_the_light_of_its_section():
    helped, alone, unfilled = (sentences_of("", "Stop it first.")[0] for _ in range(3))
    cosines = {"Stop it first.": 0.3, "about the question": 0.7, "no vector yet": None}
    scores = blended(
        dict.fromkeys((helped, alone, unfilled), 0.0),
        1,
        lambda texts: [cosines[text] for text in texts],
        {helped: "about the question", unfilled: "no vector yet"},
    )
    assert scores[helped] > scores[alone] == scores[unfilled] > 0
