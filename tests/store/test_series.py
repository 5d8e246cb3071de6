"""What a record keeps of its neighbours and its asset is what a search would find, on whatever day it is asked."""

import json
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from edge_copilot import Copilot
from edge_copilot.errors import PackError
from edge_copilot.packs import builtin_files, load_pack
from edge_copilot.query.session import Session
from edge_copilot.store.log import PACK, RECORD, Change
from edge_copilot.store.shared import Store
from edge_copilot.times import END_OF_TIME

TIMES = [f"2026-01-{day:02}T{hour}:00:00Z" for day in (1, 4, 9, 20) for hour in ("01", "23")]
VALUES = {
    "asset_id": st.sampled_from(["W", "W", "W", "V"]),
    "inspected_at": st.sampled_from(TIMES),
    "wellhead_temp_c": st.sampled_from([20, 30, 40, 50, None]),
}
INSPECTIONS = st.lists(st.fixed_dictionaries(VALUES), min_size=3, max_size=7)
# Which inspection, when, and a column with its new value.
CORRECTIONS = st.lists(
    st.tuples(
        st.integers(0, 2),
        st.sampled_from(TIMES),
        st.one_of(*(st.tuples(st.just(column), values) for column, values in VALUES.items())),
    ),
    max_size=2,
)
READ = """SELECT asset_id, inspected_at, wellhead_temp_c - ambient_temp_c, copied_well_type,
    known_next, known_days, known_fall FROM source_inspections ORDER BY inspected_at"""


def changes(inspections, corrections):
    for number, values in enumerate(inspections):
        record = {"inspection_id": f"I-{number}", "ambient_temp_c": 5, **values}
        yield Change(RECORD, "inspections", f"I-{number}", json.dumps(record))
    for index, (number, at, (column, new)) in enumerate(corrections):
        note = {"note_id": f"N-{index}", "asset_id": "W", "created_at": at, "note_type": "data_correction"}
        note |= {"inspection_id": f"I-{number}", "field": column, "corrected_value": new}
        yield Change(
            RECORD, "context", f"N-{index}", json.dumps(note | {"original_value": inspections[number][column]})
        )
    yield Change(RECORD, "metadata", "W", json.dumps({"asset_id": "W", "well_type": "A"}))


def searched(rows, asset, time, value):
    later = min((row[1] for row in rows if row[0] == asset and row[1] > time), default=None)
    peak = value
    for earlier in reversed([row[2] for row in rows if row[0] == asset and row[1] < time]):
        if peak is None or earlier is None or earlier <= peak:
            break
        peak = earlier
    return later, later and int(later[8:10]) - int(time[8:10]), 0 if value is None else peak - value


FALLING = [{"asset_id": "W", "inspected_at": TIMES[2 * n], "wellhead_temp_c": 50 - 10 * n} for n in range(4)]


@settings(max_examples=50)
@given(INSPECTIONS, CORRECTIONS)
@example(FALLING, [(1, TIMES[7], ("wellhead_temp_c", 20))])
@example(FALLING, [(1, TIMES[7], ("asset_id", "V"))])
@example(FALLING, [(2, TIMES[7], ("inspected_at", TIMES[1]))])
def test_a_hint_is_absent_or_true(inspections, corrections):
    with tempfile.TemporaryDirectory() as scratch, closing(Store(Path(scratch))) as store:
        store.db.pragma("synchronous", "off")
        for change in [Change(PACK, PACK, PACK, '{"builtin": "oilfield"}'), *changes(inspections, corrections)]:
            store.write([change])
        session = Session(store)
        for horizon in [*TIMES, END_OF_TIME]:
            rows = session.fetch(READ, {"horizon": horizon})
            for asset, time, value, well_type, *hints in rows:
                true = searched(rows, asset, time, value)
                assert well_type == {"W": "A"}.get(asset)
                assert all(hint in (None, found) for hint, found in zip(hints, true, strict=True))
                if horizon == END_OF_TIME:
                    assert hints[:2] == list(true[:2])


def test_nearly_every_imported_record_has_its_hints(demo_original, demo_field):
    sql = "SELECT count(*), count(known_next), count(known_fall), count(copied_well_type) FROM inspections"
    with Copilot(demo_original, model="none") as copilot:
        ((records, *hinted),) = copilot.session.fetch(sql)
    assert min(hinted) > 0.95 * records


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('series = "asset_id"', 'series = "ambient_temp_c"', "series must name the text column"),
        ('series = "asset_id"', "", "series must name the text column"),
        ('falling = ["wellhead_temp_c"', 'falling = ["notes"', "falling must name one column of numbers"),
        ('copies = ["well_type"', 'copies = ["colour"', "names the asset's column 'colour'"),
        ('inspected_at = "time"', 'inspected_at = "date"', "needs every record to have a time"),
        ('method = "text"', 'known_next = "text"', "is kept for its own columns"),
    ],
)
def test_a_series_that_cannot_be_kept_is_refused(old, new, message):
    files = builtin_files("oilfield")
    with pytest.raises(PackError, match=message):
        load_pack(files | {"pack.toml": files["pack.toml"].replace(old, new)})
