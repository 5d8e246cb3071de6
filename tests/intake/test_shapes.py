"""Nested JSON, GeoJSON, survey exports and zips."""

import json

import pytest
from intake.saving import workbook, zipped

from edge_copilot.errors import InputError
from edge_copilot.intake import read_sheets, unpacked


def read(folder, name, content):
    (folder / name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return read_sheets(folder / name)


def plain(sheet):
    """The records without the tool's own bookkeeping."""
    hidden = {column.header for column in sheet.columns if column.role == "system"}
    return [{name: value for name, value in record.items() if name not in hidden} for record in sheet.records()]


def roles(sheet):
    return {column.role: column.header for column in sheet.columns if column.role in ("key", "parent")}


def test_objects_are_flattened_and_arrays_of_them_become_sheets(tmp_path):
    lifts = [
        {"id": 7, "site": {"town": "Ely"}, "tags": ["old", "slow"], "visits": [{"ok": True}, {"ok": False}]},
        {"id": 8, "site": {"town": "Rye"}, "visits": []},
    ]
    parent, child = read(tmp_path, "lifts.json", {"count": 2, "results": lifts})
    assert parent.records() == [
        {"lifts id": "7", "site town": "Ely", "tags": "old; slow"},
        {"lifts id": "8", "site town": "Rye", "tags": None},
    ]
    assert (child.name, child.records()) == ("visits", [{"lifts id": "7", "ok": True}, {"lifts id": "7", "ok": False}])
    assert (roles(parent), roles(child)) == ({"key": "lifts id"}, {"parent": "lifts id"})


def test_a_parent_with_no_id_gets_one_that_does_not_depend_on_its_place(tmp_path):
    lifts = [{"town": town, "visits": [{"ok": True}]} for town in ("Ely", "Rye", "Rye")]
    keys = [[row.values[0] for row in sheet.rows] for sheet in read(tmp_path, "a.json", lifts)]
    assert keys[0] == keys[1] and len(set(keys[0])) == 3
    assert read(tmp_path, "a.json", lifts[::-1])[0].rows[-1].values[0] == keys[0][0]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ({"lifts": [{"a": 1}], "visits": [{"b": 2}]}, {"lifts": [{"a": 1}], "visits": [{"b": 2}]}),
        ({"L1": {"a": 1}, "L2": {"a": 2}}, {"f": [{"key": "L1", "a": 1}, {"key": "L2", "a": 2}]}),
        ([["a", "b"], [1, "x"]], {"f": [{"a": 1, "b": "x"}]}),
        ('{"a": 1}\n{"a": 2}\n', {"f": [{"a": 1}, {"a": 2}]}),
        ('[{"a": NaN}, {"a": 2}]', {"f": [{"a": None}, {"a": 2}]}),
        ({"meta": {"columns": [{"name": "a"}, {"name": "b"}]}, "data": [["x", "z"]]}, {"f": [{"a": "x", "b": "z"}]}),
        ({"features": [{"attributes": {"a": 1}}]}, {"f": [{"a": 1}]}),
    ],
)
def test_common_shapes_of_json(tmp_path, content, expected):
    assert {sheet.name: sheet.records() for sheet in read(tmp_path, "f.json", content)} == expected


def test_a_bad_json_line_is_set_aside(tmp_path):
    (sheet,) = read(tmp_path, "f.jsonl", '{"a": 1}\n{"a": \n7\n{"a": 2}\n')
    assert ([row.line for row in sheet.rows], [each.line for each in sheet.set_aside]) == ([1, 4], [2, 3])


def test_geojson_gives_each_feature_a_place(tmp_path):
    geometries = [
        {"type": "Point", "coordinates": [-122.419, 37.807, 12]},
        {"type": "LineString", "coordinates": [[10, 50], [12, 54]]},
        None,
    ]
    features = [{"type": "Feature", "id": n, "geometry": g, "properties": {}} for n, g in enumerate(geometries)]
    (sheet,) = read(tmp_path, "f.geojson", {"type": "FeatureCollection", "features": features})
    assert [column.header for column in sheet.columns] == ["id", "latitude", "longitude"]
    assert [row.values for row in sheet.rows] == [(0, 37.807, -122.419), (1, 52, 11), (2, None, None)]
    with pytest.raises(InputError, match="WGS 84"):
        read(tmp_path, "f.geojson", {"crs": {"properties": {"name": "EPSG:27700"}}, "features": features})


ODK = {
    "check.csv": "SubmissionDate,site-name,site-gps-Latitude,site-gps-Longitude,site-gps-Altitude,site-gps-Accuracy,"
    "kit,kit/rope,meta-instanceID,KEY,SubmitterID,SubmitterName,AttachmentsPresent,AttachmentsExpected,Status,"
    "ReviewState,DeviceID,Edits,FormVersion\n"
    "2026-03-01T09:00:00.000Z,North,51.507,-0.127,10,5,rope,1,uuid:a,uuid:a,5,Ada,0,0,,approved,,0,2026010101\n",
    "check-room.csv": "label,PARENT_KEY,KEY\nHall,uuid:a,uuid:a/rooms/room[1]\n",
    "check-fault.csv": "size,PARENT_KEY,KEY\n1.250,uuid:a/rooms/room[1],uuid:a/rooms/room[1]/fault[1]\n",
    "media/1.jpg": "not read",
}


def test_an_odk_central_export(tmp_path):
    with unpacked([zipped(tmp_path / "check.zip", ODK)]) as given:
        sheets = {s.name: s for file in given.paths[0].rglob("*.*") for s in read_sheets(file)}
        assert given.shown(sheets["room"].file) == str(tmp_path / "check.zip" / "check-room.csv")
        assert "not read: 1.jpg" in given.notes[0]
    assert not given.paths[0].exists()
    assert plain(sheets["check"]) == [
        {
            "submitted": "2026-03-01T09:00:00Z",
            "site name": "North",
            "latitude": 51.507,
            "longitude": -0.127,
            "kit": "rope",
            "kit rope": True,
            "submission id": "uuid:a",
            "submitted by": "Ada",
            "review state": "approved",
        }
    ]
    assert roles(sheets["room"]) == {"key": "room id", "parent": "submission id"}
    assert roles(sheets["fault"]) == {"key": "fault id", "parent": "room id"}
    assert sheets["fault"].rows[0].values[:2] == (1.25, "uuid:a/rooms/room[1]")


def test_a_kobo_csv(tmp_path):
    (sheet,) = read(
        tmp_path,
        "check.csv",
        '"group_ab1/Depth (mg/L)";"Pass/fail";"GPS";"_GPS_latitude";"_GPS_longitude";"_GPS_altitude";"_GPS_precision";'
        '"_id";"_uuid";"_submission_time";"_status";"_index"\r\n'
        '"#depth";"#status";"";"";"";"";"";"";"";"";"";""\r\n'
        '"1.250";"Pass";"51.507 -0.127 10 5";"51.507";"-0.127";"10";"5";"61";"a";"2026-03-01T09:00:00";"web";"1"\r\n',
    )
    assert plain(sheet) == [
        {
            "Depth (mg/L)": 1.25,
            "Pass/fail": "Pass",
            "latitude": 51.507,
            "longitude": -0.127,
            "submission id": "61",
            "submitted": "2026-03-01T09:00:00",
        }
    ]


def test_kobo_repeats_are_tied_by_the_submission_and_not_by_position(tmp_path):
    sent = "2026-03-01T09:00:00"
    tied = ["_index", "_parent_table_name", "_parent_index", "_submission__id"]
    sheets = {
        "Check": [["site", "_id", "_submission_time", "_index"], ["North", 61, sent, 1], ["South", 75, sent, 2]],
        "room": [["label", *tied], ["Hall", 1, "Check", 2, 75], ["Loft", 2, "Check", 2, 75]],
        "fault": [["size", *tied], [3, 1, "room", 2, 75]],
    }
    check, room, fault = read_sheets(workbook(tmp_path / "check.xlsx", sheets))
    assert roles(check) == {"key": "submission id"}
    assert plain(room)[1] == {"room id": "75/room[2]", "submission id": "75", "label": "Loft"}
    assert plain(fault) == [{"fault id": "75/room[2]/fault[1]", "room id": "75/room[2]", "size": 3}]


def test_kobo_repeats_that_are_spread_over_columns(tmp_path):
    text = "gps,room[1]/label,room[2]/label,_uuid,_submission_time\n"
    text += "1.5 2.5 0 4,Hall,Loft,a,2026-03-01\nn/a,Den,n/a,b,2026-03-02\n"
    check, room = read(tmp_path, "check.csv", text)
    assert plain(check)[0] == {"submission id": "a", "submitted": "2026-03-01", "latitude": 1.5, "longitude": 2.5}
    assert [row.values[1:] for row in room.rows] == [("a", "Hall"), ("a", "Loft"), ("b", "Den")]


def test_zips_in_folders_and_in_zips(tmp_path):
    inner = zipped(tmp_path / "inner.zip", {"b.csv": "seen\n01/02/2024\n", "__MACOSX/._b.csv": "x"}).read_bytes()
    (folder := tmp_path / "files").mkdir()
    zipped(folder / "outer.ZIP", {"2024\\a.csv": "a\n1\n", "inner.zip": inner})
    with pytest.raises(InputError) as refusal, unpacked([folder]) as given:
        a, b = sorted(given.paths[1].rglob("*.*"))
        assert (given.paths[0], given.shown(a)) == (folder, str(folder / "outer.ZIP" / "2024" / "a.csv"))
        read_sheets(b)
    assert str(refusal.value).startswith(str(folder / "outer.ZIP" / "inner.zip" / "b.csv"))
