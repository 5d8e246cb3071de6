import json
import shutil
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_copilot import Copilot
from edge_copilot.cli import main
from edge_copilot.search.passages import MAX_PIECE, pieces
from edge_copilot.search.searcher import CONFIDENT, Passage, Searcher

TODAY = date(2026, 6, 30)


@pytest.fixture(scope="module")
def searcher(demo):
    return Searcher(demo.session, "keywords")


def quotation(searcher, question, today=TODAY):
    quoted = searcher.quote(question, today=today)
    return {p.citation: p.text for p in quoted.passages} if quoted and quoted.confidence >= CONFIDENT else {}


@pytest.mark.parametrize(
    ("query", "source", "cited", "words"),
    [
        ("toolbox talk hazards", "procedures", "safe-work-sop §JOB-1", "signed the sheet"),
        ("shep insdie the fense", "context", "CTX-", "Sheep inside"),
        ("grader clipped the line", "reports", "MNT-", "A grader clipped"),
        ("paraffin on the travelling valve", "reports", "MNT-", "Wax had glued"),
    ],
)
def test_manuals_reports_and_notes_are_found_and_cited(searcher, query, source, cited, words):
    best = searcher.search(query)[0]
    assert (best.source, best.citation.startswith(cited), words in best.text) == (source, True, True)


@pytest.mark.parametrize("query", ["", "the of and", "helicopter insurance", '" OR * NOT (', "\0\ud800"])
def test_nothing_is_found_when_nothing_fits(searcher, query):
    assert searcher.search(query) == []


def test_alike_records_come_newest_first_and_later_ones_are_left_out(searcher):
    days = [hit.title[-10:] for hit in searcher.search("sheep inside the fence", within=["context"], limit=50)]
    days = [day for day in days if day][:9]
    assert len(days) == 9 and days == sorted(days, reverse=True)
    earlier = searcher.search("sheep inside the fence", within=["context"], today=date.fromisoformat(days[3]))
    assert earlier[0].title[-10:] == days[3]
    assert searcher.search("grader clipped", today=date(2020, 1, 1)) == []


def test_within_narrows_by_asset_shelf_and_document(searcher):
    well = searcher.search("grader clipped")[0].title.split()[0]
    assert {hit.title.split()[0] for hit in searcher.search("waste manifest", within=[well])} == {well}
    assert {hit.source for hit in searcher.search("wellhead", within=["manuals"])} == {"manuals"}
    assert {hit.citation.split()[0] for hit in searcher.search("wellhead", within=["e400"])} == {"E400"}


def test_private_passages_rank_with_the_shared_ones(searcher):
    mine = [Passage("my note", "Rancher Okonkwo complained about sheep at the fence."), Passage("other", "Buy milk.")]
    assert [hit.citation for hit in searcher.search("okonkwo", extra=mine)] == ["my note"]
    assert {hit.source for hit in searcher.search("sheep fence", extra=mine)} >= {"", "context"}
    assert searcher.search("okonkwo") == []


def test_with_no_type_named_each_manual_is_quoted(searcher):
    assert set(quotation(searcher, "What is the overheating alarm?")) == {"R100 §2.3", "R250 §3.1", "E400 §2.2"}
    assert set(quotation(searcher, "overheating limit for well 20")) == {"R100 §2.3"}


def test_a_row_keeps_its_headers_and_a_manual_is_silent_only_when_it_is(searcher):
    assert quotation(searcher, "maximum wellhead pressure for an R250") == {
        "R250 §2": "Quantity: Wellhead pressure; R100: 2,000 psi; R250: 4,000 psi"
    }
    inherited = quotation(searcher, "How often must an R250's bearings be greased?")
    assert "use the R100 handbook" in inherited["R250 §1"] and "180 days" in inherited["R100 §6"]


def test_an_amended_memo_is_quoted_with_its_amendment_once_that_exists(searcher):
    question = "When does the approval of MOC-2026-007 end?"
    assert "9 Aug 2026" in next(iter(quotation(searcher, question).values()))
    assert list(quotation(searcher, question, date(2026, 3, 15))) == ["moc-2026-007 §Terms"]


@pytest.mark.parametrize(
    "question",
    [
        "What does the manual say about parking?",
        "What does the T900 manual say about overheating?",
        "What is the maximum casing pressure for an R100?",
        "What does JOB-12 say?",
        "Which wells are overheating?",
        "How many repeat failures did we have?",
    ],
)
def test_what_the_documents_do_not_answer_is_not_quoted(searcher, question):
    assert quotation(searcher, question) == {}


def test_the_revision_in_force_wins_and_changed_text_leaves_the_index(copilot, demo_field, tmp_path):
    field = shutil.copytree(demo_field.folder, tmp_path / "field")
    sop = field / "fleet" / "sops" / "spill-sop.md"
    text = sop.read_text(encoding="utf-8").replace("Revision 7 · Effective 1 May", "Revision 8 · Effective 1 Jun")
    sop.write_text(text.replace("**6 hours**", "**2 hours**"), encoding="utf-8")
    for report in field.glob("assets/*/**/*.md"):
        report.write_text(report.read_text(encoding="utf-8").replace("grader", "bulldozer"), encoding="utf-8")
    copilot.import_files([field])
    searcher, question = Searcher(copilot.session, "keywords"), "How quickly must a spill be contained?"
    assert "2 hours" in quotation(searcher, question)["spill-sop §2 SPL-2"]
    assert "6 hours" in quotation(searcher, question, date(2026, 5, 20))["spill-sop §2 SPL-2"]
    assert searcher.search("grader") == [] and searcher.search("bulldozer")


def test_another_trade_needs_no_code(bridges_home):
    with Copilot(bridges_home, model="none") as copilot:
        document = copilot.session.book.editions[0].document
        statement = document.statements[-1]
        assert statement.citation in [
            hit.citation for hit in Searcher(copilot.session, "keywords").search(statement.text)
        ]


@settings(max_examples=40)
@given(
    st.text()
    | st.lists(st.sampled_from(["R250", "SPL-3", "§2", "well 4", "limit", "how often", '"', "sop"])).map(" ".join)
)
def test_any_text_may_be_asked(searcher, text):
    assert all(0 < hit.score <= 1 for hit in searcher.search(text))
    quoted = searcher.quote(text)
    assert quoted is None or (quoted.passages and 0 < quoted.confidence <= 1)


@given(st.lists(st.sampled_from(["word ", "\n", "long" * 100 + " "]), max_size=60).map("".join))
def test_pieces_lose_no_word(text):
    assert " ".join(pieces(text)).split() == text.split()
    assert all(len(piece) <= MAX_PIECE + 1 for piece in pieces(text))


def test_the_commands_without_a_model(demo_original, no_model, capsys):
    def run(*arguments):
        return main(["--home", str(demo_original), *arguments]), capsys.readouterr()

    status, output = run("search", "sheep", "--json", "--limit", "2")
    assert status == 0 and [hit["source"] for hit in json.loads(output.out)] == ["context"] * 2
    assert run("search", "helicopter")[1].out == "Nothing fits.\n"
    for arguments, cause in [(["index"], "models pull"), (["search", "x", "--in", "WELL-9"], "called 'WELL-9'")]:
        status, output = run(*arguments)
        assert status == 2 and cause in output.err
