import re
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from matplotlib.text import Text
from visuals import shapes

from edge_copilot import Copilot
from edge_copilot.errors import InputError
from edge_copilot.visuals import VISUAL_TYPES, Visual, fitting_visuals, render, save_chart, text_table
from edge_copilot.visuals.grid import axis, totals
from edge_copilot.visuals.periods import periods_of


def words(result, type, **roles):
    """The text on a chart. matplotlib's SVG keeps each string as a comment beside its outline."""
    svg = render(result, Visual(type, **roles), "svg").decode()
    ElementTree.fromstring(svg)
    return " ".join(unescape(text) for text in re.findall(r"<!-- (.*?) -->", svg))


@pytest.mark.parametrize("result", shapes.ALL)
def test_every_fitting_visual_draws_with_all_rows_one_and_none(result):
    for rows in (result.rows, result.rows[:1], []):
        cut = replace(result, rows=rows, value=result.value if rows else None)
        for visual in fitting_visuals(cut):
            text = words(cut, visual.type)
            assert text.startswith("Lifts") or " Lifts" in text
            assert ("No lifts to show" in text or "Nothing matches" in text) == (not rows)


def test_the_shapes_cover_all_seven():
    assert {visual.type for result in shapes.ALL for visual in fitting_visuals(result)} == set(VISUAL_TYPES)


def test_a_cut_chart_says_so_and_keeps_the_asked_end():
    rows = [[f"S-{n}", n] for n in range(600)]
    lowest, highest = (words(replace(shapes.BY_SITE, rows=r, names={}), "bar") for r in (rows, rows[::-1]))
    assert "24 lowest of 600" in lowest and "S-599" not in lowest
    assert "24 highest of 600" in highest and "S-599" in highest
    assert "first 25 of 600" in words(replace(shapes.BY_SITE, rows=rows), "table")


def test_what_is_not_drawn_is_counted():
    assert "1 of 3 rows" in words(shapes.PLACES, "map")
    assert "1 of 3 rows" in words(shapes.READINGS, "line")
    assert "periods with no value" in words(shapes.BY_MONTH, "line")


def test_pooled_series_keep_the_total():
    result = replace(shapes.BY_BOTH, rows=[[f"k{n}", "2026-01", n] for n in range(10)])
    series = axis(result, "kind", "cost", 6, pool=True)
    assert series.labels[-1] == "5 others"
    assert sum(totals(result, "cost", ("kind", series)).values()) == 45


@pytest.mark.parametrize(
    ("first", "last", "distance", "label"),
    [
        ("2025", "2027", 2, "2027"),
        ("2025-Q4", "2026-Q2", 2, "Q2 2026"),
        ("2025-11", "2026-03", 4, "Mar 2026"),
        ("2026-12-28", "2027-01-11", 2, "11 Jan 2027"),
        ("2026-12-28", "2027-01-12", 15, "12 Jan 2027"),
    ],
)
def test_periods_keep_their_distance(first, last, distance, label):
    periods = periods_of([first, last])
    assert periods.index(last) - periods.index(first) == distance
    assert periods.label(periods.index(last)) == label


def test_dollars_and_markup_stay_text():
    odd = r"$5 to $\frac <b>&"
    result = replace(shapes.BY_BOTH, title=odd, rows=[[odd, "2026-01", 4], ["\x00--> 井", "2026-02", 1]])
    for visual in fitting_visuals(result):
        assert words(result, visual.type).count(odd) >= 2


def test_a_visual_that_does_not_fit_is_drawn_as_the_table():
    assert "needs a latitude" in words(shapes.BY_SITE, "map")
    assert "no column 'price'" in words(shapes.BY_SITE, "bar", y="price")
    assert "cannot be the y" in words(shapes.BY_SITE, "bar", y="site")


def test_long_labels_stay_on_the_page(monkeypatch):
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda self, *args, **kw: (figures.append(self), save(self, *args, **kw)))
    long = "Wide Words Without End " * 20
    rows = [[f"{long}{a}", f"{long}{b}", 123456789] for a in range(3) for b in range(8)]
    result = shapes.result(
        [shapes.KIND, shapes.SITE, replace(shapes.COST, label=long)], rows, title=long, reading=long * 2
    )
    for visual in fitting_visuals(result):
        render(result, visual, "png")
        page = figures[-1].bbox
        for text in figures[-1].findobj(lambda a: isinstance(a, Text) and "Wide" in a.get_text() and a.get_visible()):
            box = text.get_window_extent()
            assert 0 <= box.x0 <= box.x1 <= page.x1 and 0 <= box.y0 <= box.y1 <= page.y1, visual.type


_NUMBERS = st.none() | st.sampled_from([0, -3, 1e-7, 2.5, 1e15, float("nan"), float("inf")])
_CELLS = {
    "number": _NUMBERS,
    "lat": st.sampled_from([None, 0, 90, -45.5, 200]),
    "lon": st.sampled_from([None, 0, 179.9, -179.9]),
    "bucket": st.sampled_from([None, "2026-01", "1990-12", "2026", "2026-02-30"]),
    "time": st.sampled_from([None, "2026-01-01", "2026-01-01T00:00:01Z", "9999-12-31", "soon"]),
}


@settings(max_examples=25)
@given(st.data())
def test_awkward_cells_still_draw(data):
    shape = data.draw(st.sampled_from([shapes.READINGS, shapes.PLACES, shapes.BY_MONTH, shapes.BY_BOTH, shapes.MEANS]))
    row = st.tuples(*(_CELLS.get(column.kind, st.sampled_from([None, "", "a", "b"])) for column in shape.columns))
    result = replace(shape, rows=data.draw(st.lists(row.map(list), min_size=1, max_size=5)))
    for visual in fitting_visuals(result):
        assert "Lifts" in words(result, visual.type)


def test_saving(tmp_path):
    save_chart(shapes.BY_SITE, Visual("bar"), tmp_path / "a.PNG")
    save_chart(shapes.BY_SITE, Visual("bar"), str(tmp_path / "a.svg"))
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "a.svg").read_bytes() == render(shapes.BY_SITE, Visual("bar"), "svg")
    with pytest.raises(InputError, match=r"\.png or \.svg"):
        save_chart(shapes.BY_SITE, Visual("bar"), tmp_path / "a.pdf")
    with pytest.raises(InputError, match="absent"):
        save_chart(shapes.BY_SITE, Visual("bar"), tmp_path / "absent" / "a.png")


def test_the_group_with_no_value_is_named_as_the_headline_names_it(demo_home):
    with Copilot(demo_home, model="none") as copilot:
        answer = copilot.query("jobs count by contractor")
    for text in (answer.text, words(answer.result, "bar"), text_table(answer.result)):
        assert "no contractor" in text


def test_a_category_never_takes_the_name_of_an_id_that_it_equals():
    rows = [["1", "1", 4], ["2", "1", 5]]
    result = shapes.result([shapes.KIND, shapes.SITE, shapes.COST], rows, names={"1": "Harbour"})
    assert axis(result, "kind", "cost", 6).labels == ["1", "2"]
    assert axis(result, "site", "cost", 6).labels == ["Harbour"]
