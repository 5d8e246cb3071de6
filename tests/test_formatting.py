import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_copilot.formatting import format_cell, format_number
from edge_copilot.query.result import Column, Result


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (1234567, None, "1,234,567"),
        (12.0, None, "12"),
        (2.675, None, "2.68"),
        (0.00412, None, "0.0041"),
        (-0.0, None, "0"),
        (1234, "USD", "$1,234"),
        (-1234.5, "USD", "-$1,234.50"),
        (12.5, "%", "12.5%"),
        (-3.2, "°C", "-3.2 °C"),
        (1, "days", "1 day"),
        (1.001, "hours", "1 hour"),
        (1.5, "hours", "1.5 hours"),
        (1, "bbl", "1 bbl"),
        (float("nan"), "USD", "—"),
    ],
)
def test_numbers(value, unit, text):
    assert format_number(value, unit) == text


@given(st.floats(allow_nan=False, allow_infinity=False) | st.integers())
def test_a_number_reads_back_and_is_zero_only_if_it_was(value):
    shown = float(format_number(value).replace(",", ""))
    assert shown == pytest.approx(value, abs=0.00501)
    assert (shown == 0) == (value == 0)


@pytest.mark.parametrize(
    ("cell", "kind", "zone", "text"),
    [
        (None, "number", "UTC", "—"),
        (True, "bool", "UTC", "yes"),
        (0, "bool", "UTC", "no"),
        ("shut_in", "category", "UTC", "shut in"),
        ("a_b", "id", "UTC", "a_b"),
        (2026, "bucket", "UTC", "2026"),
        (-102.299812, "lon", "UTC", "-102.29981"),
        ("2027-01-14", "date", "America/Chicago", "2027-01-14"),
        ("2027-01-14T02:00:00Z", "date", "America/Chicago", "2027-01-13"),
        ("2027-01-14T14:00:00Z", "time", "UTC", "2027-01-14 14:00 UTC"),
        ("2027-01-14T02:00:00Z", "time", "America/Chicago", "2027-01-13 20:00 CST"),
        ("2027-01-14T14:00:00Z", "time", "No/Where", "2027-01-14 14:00 UTC"),
        ("some time last week", "time", "UTC", "some time last week"),
    ],
)
def test_cells(cell, kind, zone, text):
    assert format_cell(cell, Column("c", "C", kind), Result([], [], timezone=zone)) == text
