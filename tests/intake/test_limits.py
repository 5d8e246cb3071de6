"""Input past a limit is refused by name, under a cap on memory. `edge_bench.refusing` times the same files."""

import json
import struct
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from intake.saving import docx, zipped

from edge_copilot.errors import InputError
from edge_copilot.intake import read_document, read_sheets, unpacked

LIMITS = {
    "huge.csv": "100 MB",
    "huge.jsonl": "100 MB",
    "huge.xlsx": "100 MB",
    "long.csv": "1,000,000 rows",
    "long.json": "1,000,000 rows",
    "wide.csv": "1,000 columns",
    "one-cell.csv": "1,000,000 characters",
    "wide.jsonl": "10,000,000 cells",
    "deep.json": "32",
    "deep.jsonl": "32",
    "crowded.json": "3,000,000 objects and arrays",
    "bomb.zip": "200 times its size",
    "bombs.zip": "200 times its size",
    "deep.zip": "3 zip files",
    "crowded.zip": "50,000 files",
    "bomb.xlsx": "200 times its size",
    "wide.xlsx": "1,000 columns",
    "far.xlsx": "1,000,000 rows",
    "deep.xlsx": "1,000 XML tags inside",
    "bomb.docx": "1,000,000 XML tags",
    "deep.docx": "1,000 XML tags inside",
    "bomb.pdf": "10 MB",
}
IMPORT_EACH = """
import contextlib, io, json, pathlib, sys
from edge_bench.refusing import CASES, begin_home, cap_memory, write_case
from edge_copilot.cli import main

cap_memory()
folder, said = pathlib.Path(sys.argv[1]), {}
home = begin_home(folder)
for name in CASES:
    path, told = write_case(folder, name), io.StringIO()
    with contextlib.redirect_stderr(told), contextlib.redirect_stdout(told):
        said[name] = main(["--home", str(home), "import", str(path)]), told.getvalue()
    path.unlink()
print(json.dumps(said))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_import_refuses_each_by_its_limit_within_a_gigabyte(tmp_path):
    run = subprocess.run([sys.executable, "-c", IMPORT_EACH, tmp_path], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    said = json.loads(run.stdout)
    assert said.keys() == LIMITS.keys()
    wrong = {
        name: (status, text)
        for name, (status, text) in said.items()
        if (status != 2 and "1 rejected" not in text) or name not in text or f"limit of {LIMITS[name]}" not in text
    }
    assert wrong == {}


def refusal(path):
    with pytest.raises(InputError) as refused, unpacked([path]):
        pass
    return str(refused.value)


@pytest.mark.parametrize("name", ["../out.csv", "a/../../out.csv", "..\\out.csv", "C:/out.csv", "{folder}/out.csv"])
def test_no_member_leaves_the_temporary_folder(tmp_path, monkeypatch, name):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert "leads out of it" in refusal(zipped(tmp_path / "a.zip", {name.format(folder=tmp_path): "a\n1\n"}))
    assert [path.name for path in tmp_path.rglob("*")] == ["a.zip"]


def test_a_zip_that_understates_its_size_gives_no_more_than_it_states(tmp_path):
    path = zipped(tmp_path / "a.zip", {"a.csv": "0" * 1_000_000})
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", 1_000_000), struct.pack("<I", 10)))
    assert "cannot be unzipped" in refusal(path)


def test_zips_that_cannot_be_opened(tmp_path):
    assert "unusual way" in refusal(zipped(tmp_path / "a.zip", {"a.csv": "a"}, zipfile.ZIP_BZIP2))
    (tmp_path / "b.zip").write_text("not a zip")
    assert "b.zip cannot be unzipped" in refusal(tmp_path / "b.zip")


def test_xml_entities_are_refused(tmp_path):
    with pytest.raises(InputError, match="XML entities"):
        read_document(docx(tmp_path / "a.docx", '<!DOCTYPE a [<!ENTITY b "c">]>'))


PIECES = [
    *',;\t\n\n\r" -:/.0129aé\0',
    "Total",
    "N/A",
    "2024-01-31",
    "1/2/24",
    "1,5",
    "1e999",
    "KEY",
    "PARENT_KEY",
    "_index",
]
PIECES += ["_parent_index", "_submission_time", "a[1]/b", "x-Latitude", "(kg)", "9" * 400]
KEYS = st.sampled_from(["id", "a", "A", "", "data", "type", "features", "geometry", "properties", "coordinates"])
LEAVES = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([*PIECES, "Feature", "Point", 10**400])
)
NESTED = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4))


@settings(max_examples=150)
@given(
    st.tuples(st.just("csv"), st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(str.encode))
    | st.tuples(st.just("json"), NESTED.map(json.dumps).map(str.encode))
    | st.tuples(st.sampled_from(["csv", "jsonl", "xlsx"]), st.binary(max_size=40))
)
def test_any_file_gives_whole_rows_or_a_clear_error(tmp_path_factory, file):
    (path := tmp_path_factory.getbasetemp() / f"any.{file[0]}").write_bytes(file[1])
    try:
        sheets = read_sheets(path)
    except InputError as error:
        assert path.name in str(error)
        return
    for sheet in sheets:
        assert len({column.header.casefold() for column in sheet.columns}) == len(sheet.columns)
        json.dumps(sheet.records(), allow_nan=False, ensure_ascii=False).encode()
