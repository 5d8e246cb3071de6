"""Write the simulation as the JSON files of the oil-field format."""

import json
from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

from edge_copilot.demo.catalog import AREAS, FIELD, LEADS
from edge_copilot.demo.model import DAY, HOUR, Event, Inspection, Job, Note, Well

Json = dict[str, Any]

NOTE_TYPES = {
    "retraction": "correction",
    "data_correction": "data_correction",
    "dispute": "operator_feedback",
    "upheld": "operator_feedback",
}
# By kind of event: its event_type, its protocol and the key of its agency
EVENT_TYPES = {
    "spill_report_filed": ("spill_report_filed", "SPL-3", "commission"),
    "notice_of_violation": ("notice_of_violation", "SPL-3", "commission"),
    "nov_response_filed": ("nov_response_filed", "DUT-4", "commission"),
    "site_passed": ("site_inspection", "SPL-5", "environment_agency"),
    "site_failed": ("site_inspection", "SPL-5", "environment_agency"),
}


class Listing(NamedTuple):
    """What the fleet's files need to know about a well."""

    well: str
    area: str
    memo: str | None


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())  # bytes, so that Windows writes the same line ends


def write_lines(path: Path, rows: Iterable[Json]) -> None:
    """A file with nothing to hold is left out."""
    if text := "".join(json.dumps(row) + "\n" for row in rows):
        write_text(path, text)


def write_fleet(folder: Path, field: list[Listing]) -> None:
    areas = [
        {
            "area_id": area.id,
            "name": area.name,
            "team_id": area.team,
            "center": {"lat": area.lat, "lon": area.lon},
            "asset_ids": [listing.well for listing in field if listing.area == area.id],
        }
        for area in AREAS
    ]
    _write_json(folder / "fleet" / "areas.json", {"areas": areas, "teams": FIELD["teams"]})
    _write_json(folder / "fleet" / "users.json", {"users": FIELD["users"]})


def write_well(folder: Path, well: Well) -> None:
    home = folder / "assets" / well.id
    # Files grow in order of entry, which puts a late entry out of order.
    inspections = sorted(well.inspections, key=lambda visit: visit.recorded_at or visit.at)
    jobs = sorted(well.jobs, key=lambda job: job.recorded_at or job.at)
    _write_json(home / "metadata.json", _metadata(well))
    write_lines(home / "inspections.jsonl", (_inspection(well, visit) for visit in inspections))
    write_lines(home / "maintenance.jsonl", (_job(well, job) for job in jobs))
    write_lines(home / "context.jsonl", (_note(well, note) for note in well.notes))
    write_lines(home / "regulatory-events.jsonl", (_event(well, event) for event in well.events))


def _write_json(path: Path, value: Json) -> None:
    write_text(path, json.dumps(value, indent=2) + "\n")


def _stamp(at: datetime) -> str:
    return at.isoformat() + "Z"


def _metadata(well: Well) -> Json:
    latest = well.inspections[-1] if well.inspections else None
    active = latest is not None and well.producing(latest) and not well.plugged_on
    row: Json = {
        "asset_id": well.id,
        "name": well.name,
        "asset_category": "oil_well",
        "well_type": well.type,
        "area_id": well.area.id,
        "team_id": well.team,
        "in_charge_user_id": LEADS[well.team],
        "location": {"lat": well.location[0], "lon": well.location[1]},
        "installed_on": str(well.installed),
        "equipment": [
            {"equipment_id": well.equipment_id(kind), "kind": kind, "model": model}
            for kind, model in well.equipment.items()
        ],
        "last_inspection": latest
        and {"inspection_id": latest.id, "inspected_at": _stamp(latest.at), "inspector_user_id": latest.inspector},
        "recorded_status": "active" if active != well.stale_status else "down",
    }
    if well.former_type:
        row["type_history"] = _history(well, "well_type", well.former_type, well.type)
    if well.former_team:
        row["team_history"] = _history(well, "team_id", well.former_team, well.team)
    if well.plugged_on:
        row |= {"status": "plugged_and_abandoned", "decommissioned_on": str(well.plugged_on)}
    return row


def _history(well: Well, key: str, former: tuple[str, date], present: str) -> list[Json]:
    value, changed = former
    return [
        {key: value, "from": str(well.installed), "to": str(changed - DAY)},
        {key: present, "from": str(changed), "to": None},
    ]


def _measurements(visit: Inspection) -> Json:
    return {
        "ambient_temp_c": visit.ambient_c,
        "wellhead_temp_c": visit.wellhead_c,
        "spill_detected": visit.spill is not None,
        "spill_area_pct": visit.spill.area_pct if visit.spill else None,
        "spill_est_volume_bbl": visit.spill.volume_bbl if visit.spill else None,
    }


def _inspection(well: Well, visit: Inspection) -> Json:
    shots = ("rgb", "thermal", "spill_closeup") if visit.spill else ("rgb", "thermal")
    row = {
        "inspection_id": visit.id,
        "asset_id": well.id,
        "inspected_at": _stamp(visit.at),
        "inspector_user_id": visit.inspector,
        "method": visit.method,
        **_measurements(visit),
        "evidence_images": [f"evidence/{well.id}/{visit.at.date()}_{shot}.jpg" for shot in shots],
        "notes": visit.remark,
    }
    if visit.mistyped:
        row[visit.mistyped[0]] = visit.mistyped[1]
    if visit.recorded_at:
        row["recorded_at"] = _stamp(visit.recorded_at)
    return row


def _job(well: Well, job: Job) -> Json:
    row: Json = {
        "maintenance_id": job.id,
        "asset_id": well.id,
        "started_at": _stamp(job.at),
        "completed_at": _stamp(job.end),
        "maintenance_type": job.task.type,
        "equipment_kind": job.task.equipment,
        "issue": job.task.issue,
        "action_taken": job.task.action,
        "technician_user_id": job.technician,
        "contractor": job.contractor,
        "downtime_hours": (job.end - job.at) // HOUR,
        "cost_usd": {"labor": job.labor, "parts": job.parts, "total": job.labor + job.parts},
        "triggered_by_inspection_id": job.trigger.id if job.trigger else None,
        "report_file": job.report_file,
    }
    if job.recorded_at:
        row["recorded_at"] = _stamp(job.recorded_at)
    if job.original_total:
        row["cost_revision"] = {
            "original_total": job.original_total,
            "revised_on": str(job.end.date() + 20 * DAY),
            "reason": "Freight was left off the first bill",
        }
    return row


def _note(well: Well, note: Note) -> Json:
    note_type, about = NOTE_TYPES.get(note.kind, "operator_note"), note.inspection
    row: Json = {
        "asset_id": well.id,
        "created_at": _stamp(note.at),
        "author_user_id": note.author,
        "note_type": note_type,
    }
    # As in the public data, feedback names its inspection only in its text.
    if about and note_type != "operator_feedback":
        row["inspection_id"] = about.id
    if about and about.mistyped and note_type == "data_correction":
        name, wrong = about.mistyped
        row |= {"field": name, "original_value": wrong, "corrected_value": _measurements(about)[name]}
    return row | {
        "text": note.text.format(well=well.id, inspection=about.id if about else ""),
        "valid_from": str(note.at.date()),
        "valid_to": str(note.valid_to) if note.valid_to else None,
        "note_id": note.id,
    }


def _event(well: Well, event: Event) -> Json:
    event_type, protocol, agency = EVENT_TYPES[event.kind]
    return {
        "event_id": event.id,
        "asset_id": well.id,
        "date": str(event.at.date()),
        "agency": FIELD[agency],
        "event_type": event_type,
        "protocol_id": protocol,
        "related_inspection_id": event.inspection.id,
        "detail": event.detail,
        "hours_to_report": event.hours_to_report,
        "fine_usd": event.fine_usd,
        "status": "closed" if event.closed else "open",
    }
