"""Edge Copilot: checked, cited answers about inspection records, offline.

These names are the package's public ones, and its modules are private. See `docs/python.md`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from edge_copilot.answer import Answer, Option
from edge_copilot.copilot import Copilot
from edge_copilot.errors import CopilotError, InputError, PackError, PlanError, StoreError
from edge_copilot.query.result import Column, Quotation, Result
from edge_copilot.visuals import Visual, render, save_chart

if TYPE_CHECKING:
    from edge_copilot.intake.sheets import Options as ImportOptions
    from edge_copilot.intake.sheets import RawColumn, RawSheet
    from edge_copilot.memory import Memory, Note, Thread, Turn
    from edge_copilot.packs.schema import Rule
    from edge_copilot.rules.listing import Listing, Understood
    from edge_copilot.search.passages import Hit
    from edge_copilot.store.report import ImportReport, SetAside
    from edge_copilot.verifier import Verdict

__all__ = [
    "Answer",
    "Column",
    "Copilot",
    "CopilotError",
    "Hit",
    "ImportOptions",
    "ImportReport",
    "InputError",
    "Listing",
    "Memory",
    "Note",
    "Option",
    "PackError",
    "PlanError",
    "Quotation",
    "RawColumn",
    "RawSheet",
    "Result",
    "Rule",
    "SetAside",
    "StoreError",
    "Thread",
    "Turn",
    "Understood",
    "Verdict",
    "Visual",
    "render",
    "save_chart",
]

# Imported at first use, so that a command starts without what it does not need.
_LATER = {
    "Hit": "search.passages.Hit",
    "ImportOptions": "intake.sheets.Options",
    "ImportReport": "store.report.ImportReport",
    "Listing": "rules.listing.Listing",
    "Memory": "memory.Memory",
    "Note": "memory.Note",
    "RawColumn": "intake.sheets.RawColumn",
    "RawSheet": "intake.sheets.RawSheet",
    "Rule": "packs.schema.Rule",
    "SetAside": "store.report.SetAside",
    "Thread": "memory.Thread",
    "Turn": "memory.Turn",
    "Understood": "rules.listing.Understood",
    "Verdict": "verifier.Verdict",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LATER:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module, _, defined = _LATER[name].rpartition(".")
        return getattr(import_module(f"{__name__}.{module}"), defined)
