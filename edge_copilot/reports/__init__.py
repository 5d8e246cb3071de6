"""Results on their way out: as tables, as PDF reports, and as a SQLite snapshot."""

from edge_copilot.reports.exports import FORMATS, Exports, export_answer, format_of
from edge_copilot.reports.files import Exported

__all__ = ["FORMATS", "Exported", "Exports", "export_answer", "format_of"]
