from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st
from visuals import shapes

from edge_copilot.visuals import text_table


def test_names_units_and_alignment():
    assert text_table(shapes.BY_SITE).splitlines() == [
        "Site           Total cost",
        "-------------  ----------",
        "S-1 (Harbour)         $10",
        "S-2 (Mill)            $30",
    ]
    assert "L-1   out of use  Ada Obi" in text_table(shapes.RECORD)


def test_rows_left_out_are_counted():
    many = replace(shapes.BY_SITE, rows=[[f"S-{n}", n] for n in range(600)])
    assert text_table(many, max_rows=3).splitlines()[5:] == ["... and 597 more (600 in all)"]
    assert text_table(replace(many, rows=[])) == "No lifts."


def test_long_text_wraps_and_loses_nothing():
    table = text_table(replace(shapes.QUOTED, rows=[["M", "word " * 100]]))
    assert table.count("word") == 100
    assert max(map(len, table.splitlines())) < 80


@given(st.text(st.sampled_from("\x1b\x07\x9b\r\x00\u202e\ud800[a") | st.characters()))
def test_no_text_can_drive_the_terminal(text):
    table = text_table(replace(shapes.QUOTED, rows=[[text, text]]))
    assert not set(table) & set("\x1b\x07\x9b\r\x00\u202e\ud800")
