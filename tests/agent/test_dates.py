from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

TODAY = date(2026, 6, 30)


def days(copilot, words):
    (span,) = [
        span for span in copilot.linker.link(words, TODAY).likeliest() if span.sense.kind not in ("join", "filler")
    ]
    return tuple(day and str(day) for day in span.sense.period.days(TODAY))


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("in September", "2025-09-01", "2025-09-30"),
        ("since Feb 3rd", "2026-02-03", None),
        ("before 2025", None, "2024-12-31"),
        ("after March 2026", "2026-04-01", None),
        ("nov-feb 2026", "2025-11-01", "2026-02-28"),
        ("between 2 and 9 April", "2026-04-02", "2026-04-09"),
        ("the second half of 2025", "2025-07-01", "2025-12-31"),
        ("the last quarter of 2025", "2025-10-01", "2025-12-31"),
        ("last quarter", "2026-01-01", "2026-03-31"),
        ("the past two weeks", "2026-06-16", "2026-06-30"),
        ("Q1 last year", "2025-01-01", "2025-03-31"),
        ("25/03/2026", "2026-03-25", "2026-03-25"),
    ],
)
def test_a_period(copilot, words, first, last):
    assert days(copilot, words) == (first, last)


@given(st.dates(date(2015, 1, 1), TODAY), st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%Y/%m/%d"]))
def test_a_day_is_read_however_it_is_written(copilot, day, form):
    assert days(copilot, day.strftime(form)) == (str(day), str(day))
