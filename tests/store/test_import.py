import json
import os
import shutil
import subprocess
import sys
from datetime import date

import pytest
from querying import column, edit, ids

from edge_copilot import Copilot
from edge_copilot.cli import main
from edge_copilot.demo import generate, revise
from edge_copilot.errors import InputError, PackError, StoreError
from edge_copilot.store import reading

SURVEYS = "structures/BR-1/surveys.jsonl"


def survey(ref="SV-90", **changes):
    return json.dumps({"ref": ref, "bridge": "BR-1", "when": "2026-05-01T10:00:00Z", "crack_mm": 0.1} | changes)


def append(path, *lines):
    with path.open("ab") as file:
        file.writelines((line if isinstance(line, bytes) else line.encode()) + b"\n" for line in lines)


def dump(copilot):
    db = copilot.store.db
    tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'searched_%'").fetchall()
    return {name: db.execute(f'SELECT * FROM "{name}"').fetchall() for (name,) in tables}


def contents(folder):
    """Each file's records, whatever their order and spacing."""
    found = {}
    for path in (path for path in folder.rglob("*.*") if path.name != "README.md"):
        text, place = path.read_text(encoding="utf-8"), path.relative_to(folder).as_posix()
        if path.suffix == ".jsonl":
            found[place] = sorted(json.dumps(json.loads(line), sort_keys=True) for line in text.splitlines())
        elif path.suffix == ".json":
            found[place] = {k: sorted(map(str, v)) if isinstance(v, list) else v for k, v in json.loads(text).items()}
        else:
            found[place] = text
    return {place: content for place, content in found.items() if content}


@pytest.fixture
def records(tmp_path, bridges):
    return shutil.copytree(bridges.records, tmp_path / "records")


@pytest.fixture
def copilot(bridges_home):
    with Copilot(bridges_home, model="none") as opened:
        yield opened


def counts(copilot, *paths, **options):
    report = copilot.import_files(paths, **options)
    return {name: count for name, count in report.counts().items() if count and name != "unchanged"}


def test_importing_again_changes_nothing(copilot, records):
    before = dump(copilot)["entries"]
    assert copilot.import_files([records]).counts() == {"added": 0, "updated": 0, "unchanged": 17, "rejected": 0}
    path = records / SURVEYS
    lines = [json.dumps(json.loads(line), sort_keys=True) for line in path.read_text(encoding="utf-8").splitlines()]
    path.write_text("\n".join(reversed(lines)), encoding="utf-8")
    assert counts(copilot, records) == {}
    assert dump(copilot)["entries"] == before


def test_a_changed_record_is_a_new_version(copilot, records):
    append(records / SURVEYS, survey())
    assert counts(copilot, records) == {"added": 1}
    edit(records / SURVEYS, survey(), survey(crack_mm=0.9))
    assert counts(copilot, records) == {"updated": 1}
    assert column(copilot, "surveys", "crack")["SV-90"] == 0.9
    old, new = copilot.store.log.histories("surveys", ["SV-90"])["SV-90"]
    assert (old.content, new.parents) == (survey(), old.version)


def test_two_devices_give_one_export_the_same_version_ids(copilot, records, bridges, tmp_path):
    with Copilot(tmp_path / "other") as other:
        other.import_files([records], pack=bridges.pack)
        assert other.store.log.writer() != copilot.store.log.writer()
        assert sorted(row[8] for row in dump(other)["entries"]) == sorted(row[8] for row in dump(copilot)["entries"])


def test_an_export_seen_before_is_stale_unless_forced(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    generate(old, wells=3, years=1)
    changed = len(revise(shutil.copytree(old, new)))
    with Copilot(tmp_path / "home") as copilot:
        copilot.import_files([old])
        first = column(copilot, "jobs", "cost")
        assert counts(copilot, new) == {"updated": changed}
        second = column(copilot, "jobs", "cost")
        for _ in range(2):
            assert counts(copilot, old) == {"stale": changed}
            assert column(copilot, "jobs", "cost") == second != first
        assert counts(copilot, old, force=True) == {"updated": changed}
        assert column(copilot, "jobs", "cost") == first


def test_an_older_export_never_seen_before_is_stale_too(copilot, records, tmp_path):
    old = shutil.copytree(records, tmp_path / "old")
    append(old / SURVEYS, survey(crack_mm=0.2))
    append(records / SURVEYS, survey(), survey("SV-91", when="2026-05-08T10:00:00Z"))
    copilot.import_files([records])
    report = copilot.import_files([old], replace=True)
    assert (report.stale, report.updated, report.retracted) == (2, 0, 0)
    assert "--force" in report.warnings[0]
    assert column(copilot, "surveys where at >= 2026-05-01", "crack") == {"SV-90": 0.1, "SV-91": 0.1}


def test_mending_a_date_that_lay_in_the_future_is_not_stale(copilot, records):
    append(records / SURVEYS, survey(when="2062-05-01T10:00:00Z"))
    copilot.import_files([records])
    edit(records / SURVEYS, "2062", "2026")
    assert counts(copilot, records) == {"updated": 1}


def test_only_replace_retracts_an_absent_record(copilot, records):
    original = (records / SURVEYS).read_bytes()
    append(records / SURVEYS, survey())
    copilot.import_files([records])
    with_it = (records / SURVEYS).read_bytes()
    (records / SURVEYS).write_bytes(original)
    assert counts(copilot, records) == {}
    assert "SV-90" in ids(copilot, "surveys")
    assert counts(copilot, records, replace=True) == {"retracted": 1}
    assert "SV-90" not in ids(copilot, "surveys")
    (records / SURVEYS).write_bytes(with_it)
    assert counts(copilot, records) == {"updated": 1}
    assert "SV-90" in ids(copilot, "surveys")


def test_replace_keeps_a_record_whose_line_is_bad_or_has_moved(copilot, records):
    append(records / SURVEYS, survey())
    copilot.import_files([records])
    edit(records / SURVEYS, survey(), survey()[:-1])
    assert counts(copilot, records, replace=True) == {"rejected": 1}
    edit(records / SURVEYS, survey()[:-1], "")
    append(records / "structures/BR-2/surveys.jsonl", survey(bridge="BR-2"))
    assert counts(copilot, records, replace=True) == {"updated": 1}
    assert column(copilot, "surveys", "bridge")["SV-90"] == "BR-2"


def test_replace_keeps_what_was_recorded_in_the_field(demo_home, demo_field):
    with Copilot(demo_home, model="none") as copilot:
        values = {"well": "WELL-0001", "text": "Gate mended."}
        recorded = copilot.record("notes", values, user="U-111", today=demo_field.facts.today).citations[0]
        assert counts(copilot, demo_field.folder / "assets" / "WELL-0001", replace=True) == {}
        assert recorded in ids(copilot, "notes")


def test_a_reference_to_an_absent_record_is_kept_until_it_arrives(copilot, records):
    repair = {"ref": "RP-90", "bridge": "BR-9", "day": "2026-05-02", "survey": "SV-90", "cost": 5}
    (records / "loose.jsonl").write_text(json.dumps(repair), encoding="utf-8")
    assert counts(copilot, records / "loose.jsonl") == {"added": 1}
    assert column(copilot, "repairs", "survey")["RP-90"] == "SV-90"
    assert column(copilot, "repairs", "survey.crack")["RP-90"] is None
    append(records / SURVEYS, survey())
    copilot.import_files([records])
    assert column(copilot, "repairs", "survey.crack")["RP-90"] == 0.1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (survey()[:-9], "not valid JSON"),
        (survey() + survey("SV-92"), "Extra data"),
        ("[1]", "not a JSON object"),
        (survey(ref=None), "ref is missing"),
        (survey(when=""), "when is missing"),
        (survey(when="01/05/2026"), "when must be an ISO time, not '01/05/2026'"),
        (survey(when="2026-02-30T10:00:00Z"), "when must be an ISO time"),
        (survey(when=5), "when must be an ISO time"),
        (survey(crack_mm="0,5"), "crack_mm must be a number, not '0,5'"),
        (survey(crack_mm=True), "crack_mm must be a number"),
        (survey(crack_mm=10**30), "crack_mm must be a number"),
        (survey(crack_mm="nan"), "crack_mm must be a number"),
        (survey(crack_mm=float("nan")), "NaN is not a JSON number"),
        (survey(closed="maybe"), "closed must be true or false"),
        (survey(finding={"a": 1}), "finding must be text"),
        (survey(finding="\ud83d"), "half of a Unicode character"),
        (survey(bridge="../up"), "cannot name a folder"),
        (survey("SV-11"), "SV-11 is also on line 1, with other values"),
        pytest.param(survey("X" * 201), "over the limit of 200 characters", id="long id"),
        pytest.param(survey(finding="x" * 1_000_000), "over the limit of 1,000,000 characters", id="long line"),
        pytest.param(survey(extra=json.loads("[" * 40 + "]" * 40)), "deeper than the limit of 32", id="deep"),
        pytest.param("[" * 100_000, "deeper than the limit of 32", id="very deep"),
    ],
)
def test_a_bad_line_is_set_aside_and_the_rest_loads(copilot, records, line, cause):
    append(records / SURVEYS, line, survey("SV-91"))
    for added in (1, 0):
        report = copilot.import_files([records])
        ((file, number, said),) = report.set_aside
        assert file.endswith(SURVEYS) and number == 4 and cause in said
        assert report.added == added


def test_a_file_over_the_limit_is_set_aside(copilot, records, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 1_000_000)
    append(records / SURVEYS, *[" " * 100_000] * 10)
    assert [item[1:] for item in copilot.import_files([records]).set_aside] == [
        (0, "the file is over the limit of 1 MB")
    ]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_does_not_hold_up_an_import(copilot, records):
    os.mkfifo(records / "structures/BR-3/repairs.jsonl")
    assert [item.cause for item in copilot.import_files([records]).set_aside] == ["it is not an ordinary file"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_files_as_windows_saves_them(copilot, records, encoding):
    line = json.dumps(json.loads(survey(finding="Café side, 3 °C", crack_mm=" 0.25", closed="Yes")), ensure_ascii=False)
    (records / SURVEYS).write_bytes(f"{line}\r\n\r\n".encode(encoding))
    assert counts(copilot, records) == {"added": 1}
    assert ids(copilot, 'surveys where finding = "Café side, 3 °C" and crack = 0.25 and closed = true') == ["SV-90"]


def test_padding_is_dropped_and_a_list_is_read_as_lines(copilot, records):
    (records / SURVEYS).write_text(f"[\n{survey(' SV-90 ', bridge='BR-1 ', finding=' ')}\n]", encoding="utf-8")
    assert counts(copilot, records) == {"added": 1}
    assert ids(copilot, "surveys where id = SV-90 and bridge = BR-1 and finding missing") == ["SV-90"]


def test_an_empty_document_replaces_nothing_and_replace_retracts_an_absent_one(copilot, records):
    manual = records / "manuals" / "Arch.md"
    manual.write_bytes(b"")
    assert counts(copilot, records, replace=True) == {"rejected": 1}
    manual.unlink()
    assert counts(copilot, records) == counts(copilot, records / "manuals" / "Girder.md", replace=True) == {}
    assert 0.5 in column(copilot, "crack_checks", "limit").values()
    assert counts(copilot, records, replace=True) == {"retracted": 1}
    assert 0.5 not in column(copilot, "crack_checks", "limit").values()


def test_a_time_with_no_offset_is_in_the_pack_s_zone(copilot, records):
    append(records / SURVEYS, survey(when="2026-05-01 12:00"), survey("SV-91", when="2026-05-01T02:00:00+02:00"))
    copilot.import_files([records])
    assert set(column(copilot, "surveys where at = 2026-05-01", "at").values()) == {"2026-05-01T00:00:00Z"}


def test_export_gives_back_every_record_whole(demo_home, demo_field, tmp_path):
    with Copilot(demo_home) as copilot:
        written = copilot.export(tmp_path / "out")
        assert contents(tmp_path / "out") == contents(demo_field.folder)
        assert copilot.import_files([tmp_path / "out"]).unchanged == written


def test_export_keeps_unknown_fields(copilot, records, tmp_path):
    line = survey(probe={"maker": "Ōtaki", "levels": [1, 2.50, None]}, big=10**25)
    append(records / SURVEYS, line)
    edit(records / "bridges.json", '"code": "BR-1"', '"code": "BR-1", "paint": ["red"]')
    copilot.import_files([records])
    copilot.export(tmp_path / "out")
    assert line in (tmp_path / "out" / SURVEYS).read_text(encoding="utf-8").splitlines()
    assert contents(tmp_path / "out") == contents(records)


KILLED = """
import sys, time
from edge_copilot import Copilot
from edge_copilot.store import database

def progress(done, total):
    if done == total:
        print("ready", flush=True)
        time.sleep(600)

copilot = Copilot(sys.argv[1])
# With a small cache, the unfinished import reaches the disk.
database.WRITING_CACHE_KB = 40
copilot.import_files([sys.argv[2]], progress=progress)
"""


def test_a_kill_during_an_import_leaves_the_store_as_it_was(demo_field, tmp_path):
    home = tmp_path / "home"
    with Copilot(home) as copilot:
        copilot.import_files([demo_field.folder / "fleet", demo_field.folder / "assets" / "WELL-0001"])
        before = dump(copilot)
    with subprocess.Popen([sys.executable, "-c", KILLED, home, demo_field.folder], stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline().strip() == b"ready"
            assert (home / "shared.db-wal").stat().st_size > 1_000_000
            with Copilot(home) as reader:
                assert ids(reader, "wells") == ["WELL-0001"]
        finally:
            child.kill()
    with Copilot(home) as copilot:
        assert copilot.store.db.pragma("integrity_check") == "ok"
        assert dump(copilot) == before
        copilot.import_files([demo_field.folder])
        assert copilot.query("inspections count").result.value == demo_field.facts.counts["inspections"]


def test_an_interrupted_first_import_leaves_an_empty_home(demo_field, tmp_path):
    def interrupt(done, total):
        if done == 20:
            raise KeyboardInterrupt

    with Copilot(tmp_path / "home") as copilot:
        with pytest.raises(KeyboardInterrupt):
            copilot.import_files([demo_field.folder], progress=interrupt)
        with pytest.raises(StoreError, match="Nothing has been imported"):
            copilot.query("wells")
        assert copilot.import_files([demo_field.folder / "fleet"]).added


def test_a_full_disk_is_explained_and_changes_nothing(copilot, records):
    before = dump(copilot)
    append(records / SURVEYS, *(survey(f"SV-X{number}") for number in range(2000)))
    copilot.store.db.pragma("max_page_count", copilot.store.db.pragma("page_count"))
    with pytest.raises(StoreError, match="is full"):
        copilot.import_files([records])
    assert dump(copilot) == before


def test_a_home_from_a_newer_release_is_refused(copilot):
    copilot.store.db.pragma("user_version", 99)
    with pytest.raises(StoreError, match="from a newer release"):
        Copilot(copilot.home)


def test_paths_that_hold_nothing(copilot, tmp_path):
    with pytest.raises(InputError, match="There is no file or folder"):
        copilot.import_files([tmp_path / "absent"])
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="Found nothing that the pack bridges reads"):
        copilot.import_files([tmp_path / "empty"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "this release reads format 1"),
        ("Pacific/Auckland", "Mars/Olympus", "time zone"),
        ('noun = "repair"', 'nuon = "repair"', "unknown key 'nuon'"),
        ("cues = ['crack']", "cues = ['crack(']", "not a regular expression"),
        ('limit = "@crack_limit(t)"', "", "needs the key 'limit'"),
        ('key = "code"', 'key = "span_m"', "the key must be a text column"),
        ('"bridges.json"', '"../bridges.json"', "must stay inside"),
    ],
)
def test_a_bad_pack_is_refused_and_the_old_one_stays(copilot, records, bridges, tmp_path, old, new, message):
    pack = shutil.copytree(bridges.pack, tmp_path / "pack")
    edit(pack / "pack.toml", old, new)
    with pytest.raises(PackError, match=message):
        copilot.import_files([records], pack=pack)
    assert len(ids(copilot, "crack_checks")) == 7


@pytest.mark.parametrize("ending", [" WHERE nothing", ") t) SELECT 1; DELETE FROM entries; --"])
def test_a_pack_s_sql_is_tried_before_the_pack_is_taken(copilot, records, bridges, tmp_path, ending):
    before = dump(copilot)
    pack = shutil.copytree(bridges.pack, tmp_path / "pack")
    append(pack / "sql" / "repairs.sql", ending)
    with pytest.raises(PackError):
        copilot.import_files([records], pack=pack)
    assert dump(copilot) == before
    assert len(ids(copilot, "repairs")) == 4


def test_a_changed_pack_reads_the_stored_records_again(copilot, records, bridges, tmp_path):
    append(records / SURVEYS, survey(weather="wet"))
    copilot.import_files([records])
    pack = shutil.copytree(bridges.pack, tmp_path / "pack")
    edit(pack / "pack.toml", 'finding = "text" }', 'finding = "text", weather = "text" }')
    edit(pack / "pack.toml", "fields.finding =", "fields.weather = {}\nfields.finding =")
    edit(pack / "sql" / "surveys.sql", "SELECT", "SELECT weather,")
    copilot.import_files([records / "manuals"], pack=pack)
    assert ids(copilot, "surveys where weather = wet", date(2026, 6, 1)) == ["SV-90"]


def test_the_command(bridges_home, records, capsys, monkeypatch):
    append(records / SURVEYS, "{", survey())
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["--home", str(bridges_home), "import", str(records), "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out) == {"added": 1, "updated": 0, "unchanged": 17, "rejected": 1}
    assert f"{SURVEYS}, line 4: it is not valid JSON" in err
    assert "Importing" in err


def test_the_page_cache_is_large_only_during_a_write(tmp_path):
    with Copilot(tmp_path) as copilot:
        db = copilot.store.db
        with pytest.raises(ZeroDivisionError), copilot.store.writing():
            with copilot.store.writing():
                pass
            during = db.pragma("cache_size")
            raise ZeroDivisionError
        assert (during, db.pragma("cache_size")) == (-32_000, -2_000)
