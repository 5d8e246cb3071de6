import json
import shutil
from pathlib import Path

import pytest

from edge_copilot import Copilot


def inspection(number, well, at, wellhead, volume=None, share=None, method="drone"):
    return {
        "inspection_id": f"INS-{well}-{number:04}",
        "asset_id": f"WELL-{well}",
        "inspected_at": at,
        "inspector_user_id": "U-112",
        "method": method,
        "ambient_temp_c": 9.5,
        "wellhead_temp_c": wellhead,
        "spill_detected": volume is not None,
        "spill_area_pct": share,
        "spill_est_volume_bbl": volume,
        "notes": "",
    }


JOB = {
    "maintenance_id": "MNT-0131-001",
    "asset_id": "WELL-0131",
    "started_at": "2026-06-11T08:00:00Z",
    "completed_at": "2026-06-11T20:00:00Z",
    "maintenance_type": "corrective",
    "equipment_kind": "flowline",
    "issue": "Flowline leak",
    "technician_user_id": "U-412",
    "contractor": None,
    "downtime_hours": 12,
    "cost_usd": {"labor": 3000, "parts": 4071, "total": 7071},
    "triggered_by_inspection_id": "INS-0131-0002",
}
# Both are R100s, which produce from 12 °C above ambient. The first does, and the second has stopped.
INSPECTIONS = {
    "0131": [
        inspection(1, "0131", "2026-06-03T09:00:00Z", 27.5, 0.6, 1),
        inspection(2, "0131", "2026-06-10T09:00:00Z", 26.8, 1.7, 3),
        inspection(3, "0131", "2026-06-17T09:00:00Z", 27.5),
        inspection(4, "0131", "2026-06-24T09:00:00Z", 25.1),
    ],
    "0132": [inspection(1, "0132", "2026-06-18T10:00:00Z", 28.0), inspection(2, "0132", "2026-06-25T10:00:00Z", 13.0)],
}


def write_lines(path: Path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture(scope="session")
def site_files(tmp_path_factory, demo_field):
    """The demo's documents and people, with two wells whose every value is written above."""
    folder = tmp_path_factory.mktemp("site")
    shutil.copytree(demo_field.folder / "fleet", folder / "fleet")
    for index, (number, inspections) in enumerate(INSPECTIONS.items()):
        well = folder / "assets" / f"WELL-{number}"
        well.mkdir(parents=True)
        metadata = {
            "asset_id": well.name,
            "name": f"GM-0{index + 1} Well {int(number)}",
            "well_type": "R100",
            "area_id": f"GM-0{index + 1}",
            "in_charge_user_id": "U-111",
            "location": {"lat": -45.6 - index / 10, "lon": -68.9},
            "installed_on": "2020-01-01",
            "recorded_status": "active",
        }
        (well / "metadata.json").write_text(json.dumps(metadata))
        write_lines(well / "inspections.jsonl", inspections)
    write_lines(folder / "assets" / "WELL-0131" / "maintenance.jsonl", [JOB])
    other = folder / "assets" / "WELL-0133"
    other.mkdir()
    (other / "metadata.json").write_text(json.dumps({"asset_id": other.name, "well_type": "R250", "area_id": "SL-11"}))
    return folder


@pytest.fixture(scope="session")
def open_site(tmp_path_factory, site_files):
    opened = []

    def open_one():
        opened.append(Copilot(tmp_path_factory.mktemp("site-home"), model="none"))
        assert opened[-1].import_files([site_files]).rejected == 0
        return opened[-1]

    yield open_one
    for copilot in opened:
        copilot.close()


@pytest.fixture
def site(open_site):
    return open_site()


@pytest.fixture(scope="session")
def exchange():
    """Give each of some homes every entry that the others have, as a sync does."""
    from edge_copilot.store.log import Entry

    def entries(copilot):
        return {(row[0], row[1]): Entry(*row) for row in copilot.store.db.execute("SELECT * FROM entries")}

    def between(*copilots):
        everything = {place: entry for copilot in copilots for place, entry in entries(copilot).items()}
        for copilot in copilots:
            held = entries(copilot)
            copilot.store.receive([entry for place, entry in everything.items() if place not in held])

    return between
