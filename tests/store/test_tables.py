"""The derived tables depend on the set of entries alone."""

import json
import tempfile
from contextlib import closing
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from edge_copilot.store.log import CORRECTION, DOCUMENT, PACK, RECORD, Change, Entry
from edge_copilot.store.shared import Store
from edge_copilot.store.versions import standing

DAYS = st.sampled_from(["2026-01-01T00:00:00Z", "2026-02-01T00:00:00Z", "2026-03-01T00:00:00Z"])
HEATS = st.sampled_from([30, 40, 50, "hot"])
TARGETS = st.sampled_from(["I-1", "I-2", "I-3"])
FIXED = {"field": st.just("wellhead_temp_c")}
REPORT = "assets/W/maintenance-reports/M-1.md"


def records(collection, key, **fields):
    made = st.fixed_dictionaries({"asset_id": st.sampled_from(["W", "W", "V"]), **fields})
    return made.map(lambda record: (RECORD, collection, record[key], json.dumps(record)))


VERSIONS = st.one_of(
    records(
        "inspections",
        "inspection_id",
        inspection_id=TARGETS,
        inspected_at=DAYS,
        wellhead_temp_c=HEATS,
        ambient_temp_c=st.just(10),
        notes=st.sampled_from(["", "cold", "noisy"]),
    ),
    records("metadata", "asset_id", well_type=st.sampled_from(["A", "B"])),
    records(
        "context",
        "note_id",
        note_id=st.sampled_from(["N-1", "N-2"]),
        created_at=DAYS,
        note_type=st.sampled_from(["data_correction", "data_correction", "operator_note"]),
        inspection_id=TARGETS,
        original_value=HEATS,
        corrected_value=HEATS,
        **FIXED,
    ),
    st.tuples(
        st.just(CORRECTION),
        st.just(CORRECTION),
        st.sampled_from(["C-1", "C-2"]),
        st.fixed_dictionaries(
            {"source": st.just("inspections"), "record": TARGETS, "old": HEATS, "new": HEATS, **FIXED}
        ).map(json.dumps),
    ),
    st.sampled_from([(DOCUMENT, DOCUMENT, REPORT, f"It was contained in {hours} hours.") for hours in (1, 2, 3)]),
    st.sampled_from([(DOCUMENT, DOCUMENT, REPORT, f"| WS-01 | {result} |") for result in ("Met", "Not met")]),
    st.sampled_from(
        [(RECORD, "undeclared", "U-1", content) for content in ("1", "2")] + [("later", "later", "L", "?")]
    ),
)
# A version, whether it retracts, and whether it supersedes what came before or is its rival.
STEPS = st.lists(st.tuples(VERSIONS, st.integers(0, 6), st.integers(0, 2)), min_size=4, max_size=16)


def entries_for(steps, home):
    with closing(Store(home)) as store, store.writing():
        store.log.append([Change(PACK, PACK, PACK, '{"builtin": "oilfield"}')])
        for (kind, collection, key, content), keeps, supersedes in steps:
            earlier = store.log.histories(collection, [key]).get(key)
            parents = standing(earlier).parents if earlier and supersedes else ""
            store.log.append([Change(kind, collection, key, content if keeps else None, parents)])
        return [Entry(*row) for row in store.db.execute("SELECT * FROM entries")]


def tables(store):
    queries = {name: f"SELECT * FROM {name}" for name in ("rows_inspections", "rows_context", "facts", "overlays")}
    queries |= {
        "conflicts": "SELECT * FROM conflicts",
        "documents": "SELECT path, name, shelf, version, text FROM documents",
        "searched": "SELECT collection, key FROM searched",
    }
    return {name: sorted(store.db.execute(sql), key=repr) for name, sql in queries.items()}


@settings(max_examples=60)
@given(STEPS, st.randoms(use_true_random=False))
def test_updates_in_any_order_equal_a_rebuild(steps, random):
    with tempfile.TemporaryDirectory() as scratch, closing(Store(Path(scratch) / "receiver")) as store:
        store.db.pragma("synchronous", "off")
        pack, *entries = entries_for(steps, Path(scratch) / "writer")
        random.shuffle(entries)
        entries.insert(random.choice([0, 0, 0, 3]), pack)
        while entries:
            size = random.randint(1, 3)
            store.receive(entries[:size])
            del entries[:size]
        updated = tables(store)
        with store.writing():
            store.tables.rebuild()
        assert updated == tables(store)


def test_the_quick_way_in_equals_a_rebuild(demo_home):
    with closing(Store(demo_home)) as store:
        imported = tables(store)
        assert imported["overlays"]
        with store.writing():
            store.tables.rebuild()
        assert imported == tables(store)
