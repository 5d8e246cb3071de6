import json
from contextlib import closing, suppress

import apsw
import pytest
from edge_sync import SyncError, objects, segments, wire
from edge_sync.errors import Damaged, Unusable
from edge_sync.notes import Note
from edge_sync.pairing import Code
from hypothesis import given
from hypothesis import strategies as st

from edge_copilot.store.log import DOCUMENT, PACK, SCHEMA, Change, Entry, Log

WRITER = "0123456789abcdef"
texts = st.text(max_size=20)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts | st.sampled_from(["record", "{}", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=5,
)


def segment_of(rows, first=1, **changed):
    payload = json.dumps({"format": 1, "writer": WRITER, "runs": [[first, "", rows]]} | changed).encode()
    return objects.segment_key(WRITER, payload), objects.pack(payload)


def row(content='{"ref": "A"}', meta=""):
    return [1, "record", "surveys", "A", "", content, meta]


@given(st.lists(st.tuples(texts, st.none() | texts, st.booleans()), min_size=1, max_size=8))
def test_any_choice_of_a_writers_entries_arrives_exactly(documents):
    with closing(apsw.Connection(":memory:")) as db:
        db.execute(SCHEMA)
        Log(db).append(Change(DOCUMENT, DOCUMENT, key, text) for key, text, _ in documents)
        written = list(map(Entry._make, db.execute("SELECT * FROM entries")))
    chosen = [entry for entry, (_, _, taken) in zip(written, documents, strict=True) if taken] or written
    key, payload = segments.encode(chosen)
    assert segments.decode(key, objects.pack(payload)) == chosen


def test_a_segments_name_never_changes():
    """Every release must make the same bytes from the same entries, or none could repair another's segment."""
    entries = segments.decode(*segment_of([row('{"ref": "é"}')]))
    assert segments.encode(entries)[0] == "segments/35/350dd7861d6cd3a1cc59de944344705e-0123456789abcdef"


def test_no_changed_or_cut_byte_changes_what_arrives():
    key, data = segment_of([row()])
    for at in range(len(data)):
        with pytest.raises(Damaged):
            segments.decode(key, data[:at])
        # The gzip header's time and system bytes mean nothing.
        with suppress(Damaged):
            assert segments.decode(key, data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]) == segments.decode(
                key, data
            )


@given(st.integers(0, 7), anything)
def test_a_malformed_segment_is_refused_or_can_be_stored(place, value):
    cells = [*row(), 1]
    cells[place] = value
    with suppress(Unusable), closing(apsw.Connection(":memory:")) as db:
        db.execute(SCHEMA)
        Log(db).insert(entries := segments.decode(*segment_of([cells[:7]], cells[7])))
        assert list(db.execute("SELECT * FROM entries")) == entries


@pytest.mark.parametrize("bad", [row("{"), row("[]"), row('{"a": NaN}'), row('{"a": "\\ud800"}'), row(meta="x")])
def test_a_bad_segment_is_left_out_and_holds_up_no_other(folder, in_step, bad):
    ana, ben = in_step(folder)
    key, data = segment_of([bad])
    folder.raw.write(key, data)
    folder.raw.append(Note(WRITER, "2020-01-01T00:00:00Z", "", "n", [key]).encode(), 0)
    ana.save("B")
    ana.sync()
    assert "was left out" in ben.sync().warnings[0]
    assert ben.cracks == {"B": 0.1}


@pytest.mark.parametrize("pack", ['{"files": {"pack.toml": "format = 99"}}', '{"files": {"a": 1}}', "{}", None])
def test_a_pack_that_this_release_cannot_read_still_lets_field_work_out(folder, in_step, pack):
    ana, ben = in_step(folder)
    with ana.open() as store, store.writing():
        current = store.log.histories(PACK, [PACK])[PACK][0].version
        store.log.append([Change(PACK, PACK, PACK, pack, current)])
    ana.sync()
    ben.save("B")
    with pytest.raises(SyncError, match="cannot read the pack"):
        ben.sync()
    assert (ben.status.records_to_send, ben.cracks) == (0, {"B": 0.1})


def test_a_segment_that_unpacks_to_too_much_is_refused():
    with pytest.raises(Damaged):
        objects.unpack(objects.pack(b" " * 2000), limit=1000)


@given(st.sampled_from(["writer", "at", "pack", "nonce", "added", "lost", "replaces"]), anything)
def test_a_malformed_note_is_damaged_or_harmless(name, value):
    said = json.loads(objects.unpack(Note(WRITER, "2020-01-01T00:00:00Z", "", "n").encode())) | {name: value}
    with suppress(Damaged):
        note = Note.decode(objects.pack(json.dumps(said).encode()))
        assert (note.added, note.lost) == ([], [])


def test_a_note_cannot_name_a_path_outside_the_remote():
    with pytest.raises(Damaged):
        Note.decode(Note(WRITER, "2020-01-01T00:00:00Z", "", "n", ["segments/../../private.db"]).encode())


@given(st.lists(st.none() | st.binary(max_size=9)))
def test_frames_round_trip(found):
    assert list(wire.frames(b"".join(map(wire.frame, found)))) == found


@given(st.binary(min_size=25, max_size=25), texts)
def test_a_code_round_trips_and_other_text_is_refused(data, text):
    code = Code(data[:9].hex(), data[9:].hex())
    assert Code.read(str(code)) == code
    with pytest.raises(SyncError, match="not a pairing code"):
        Code.read(text)
