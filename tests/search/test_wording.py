import re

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


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("flagged harnesses", "flagged harnesses"),
        ("the LIST and the LAZT", "the LIST and the LAZT"),
        ("the lsat flanegs", "the last flanges"),
        ("LSAT FLANEG", "last flange"),
    ],
)
def test_real_words_and_abbreviations_are_not_taken_for_typos(demo, typed, meant):
    lexicon = Lexicon(demo.session.pack, ["flange", "hear", "last", "list"])
    assert lexicon.mend(typed, {"flag", "harness"}.__contains__)[0] == meant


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


def test_a_named_protocol_admits_the_passages_that_mention_it(demo):
    searcher = Searcher(demo.session, "keywords")
    units = searcher._handbook(None).units
    label, unit = next(
        (label, unit)
        for unit in units
        for label in re.findall(r"\b[A-Z]{3}-\d\b", unit.text)
        if label not in f"{unit.statement.citation} {unit.section.heading}"
    )
    hits = searcher.search(f"{label} {unit.text.replace(label, '')}")
    assert any(unit.text in hit.text for hit in hits)


@pytest.mark.parametrize(
    ("query", "full_score"),
    [
        ("sheep fence", True),
        ("must we fence sheep", False),
        ("where are sheep", False),
        ("when did we have to fence sheep", True),
    ],
)
def test_records_count_for_less_unless_they_are_sought(demo, query, full_score):
    best = Searcher(demo.session, "keywords").search(query)[0]
    assert "Sheep" in best.text and (best.score == 1) == full_score


def test_a_type_or_an_asset_is_read_as_a_plain_noun(demo):
    searcher = Searcher(demo.session, "keywords")
    _, scope, _ = searcher._read("is my R100 as warm as WELL-0003", None, searcher._lexicon)
    assert (scope.sentence, scope.rest.split()) == ("is my well as warm as well", ["is", "my", "as", "warm", "as"])
