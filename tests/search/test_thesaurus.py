import pytest

from edge_copilot.search.passages import gist
from edge_copilot.search.ranking import sentences_of
from edge_copilot.search.searcher import Searcher
from edge_copilot.search.terms import Lexicon


@pytest.mark.parametrize(
    ("query", "glossed"),
    [
        ("Was it too Gusty?", "Was it too Gusty (wind)?"),
        ("a wind, or a gale", "a wind, or a gale (wind)"),
        ("money-back offer", "money-back (refund, credit) offer"),
        ("a frosty (morning", "a frosty (morning"),
    ],
)
def test_only_words_that_the_texts_lack_are_glossed(demo, query, glossed):
    loose = ["wind, gusty, gale", "refund, credit, repay, money back", "frosty, icy"]
    lexicon = Lexicon(demo.session.pack, ["wind", "refunds", "credit", "repay"], loose)
    assert lexicon.glossed(query, lexicon.terms(query)) == glossed


def test_loose_words_serve_search_but_not_quoting(demo):
    searcher = Searcher(demo.session, "keywords")
    assert "refund" in searcher.search("reimbursement")[0].text
    assert searcher.quote("What about reimbursement?") is None


def test_wrapped_lines_are_one_sentence_and_items_are_not():
    text = "The belt\r\nslipped off.\nIt was\n  refitted\n- Check it\n2. Oil it\n**Crew:** Ann\n| a | b |\n\nDone"
    said = [sentence.meaning for sentence in sentences_of("", text)]
    assert said == ["The belt slipped off.", "It was refitted", "Check it", "Oil it", "", "", "Done"]


def test_a_gist_loses_ids_and_figures_but_not_formulas():
    assert gist("CO2 at PUMP-0012, read 1,200.5 ppm (AIR-3).") == "CO2 at, read 5 ppm."
