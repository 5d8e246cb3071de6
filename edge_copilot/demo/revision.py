"""Change a few old records of a demo field, as a later export would."""

import json
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from random import Random

from edge_copilot.demo.documents import is_demo
from edge_copilot.demo.records import Json, write_lines
from edge_copilot.errors import InputError

WELLS_PER_CHANGE = 2


def revise(folder: Path, seed: int = 1) -> list[str]:
    """Rebill some jobs and reword some inspections and notes in place, and return their ids, sorted.

    No record comes or goes, and nothing that `Facts` holds is altered.
    """
    if not is_demo(folder):
        raise InputError(f"{folder} is not a demo field, so its records are left alone.")
    rng = Random(f"revise/{seed}")
    changes: list[tuple[str, str, Callable[[Json], None]]] = [
        ("maintenance.jsonl", "maintenance_id", _rebill),
        ("inspections.jsonl", "inspection_id", _add_remark),
        ("context.jsonl", "note_id", _countersign),
    ]
    changed = []
    for name, key, change in changes:
        paths = sorted(folder.glob(f"assets/*/{name}"))
        for path in rng.sample(paths, min(WELLS_PER_CHANGE, len(paths))):
            try:
                rows = [json.loads(line) for line in path.read_bytes().splitlines()]
                row = rng.choice(rows[: len(rows) // 2 + 1])
                change(row)
                changed.append(row[key])
                write_lines(path, rows)
            except (OSError, ValueError, LookupError, TypeError) as error:
                raise InputError(f"Cannot revise {path}: {error!r}") from error
    return sorted(changed)


def _rebill(job: Json) -> None:
    cost = job["cost_usd"]
    job["cost_revision"] = {
        "original_total": job.get("cost_revision", {}).get("original_total", cost["total"]),
        "revised_on": str(date.fromisoformat(job["completed_at"][:10]) + timedelta(30)),
        "reason": "A second delivery note turned up",
    }
    cost["parts"] += 50 + cost["parts"] // 10
    cost["total"] = cost["labor"] + cost["parts"]


def _add_remark(inspection: Json) -> None:
    inspection["notes"] = f"{inspection['notes']} Photographs reviewed in the office.".strip()


def _countersign(note: Json) -> None:
    note["text"] += " Read by the next shift."
