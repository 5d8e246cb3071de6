"""A wrong clock orders nothing, but it does misdate what people record, so it is reported."""

from datetime import datetime, timedelta

from edge_copilot.freshness import span_in_words
from edge_sync.notes import Note

TOLERANCE = timedelta(minutes=5)


def clock_warning(now: datetime, base_ahead: timedelta | None, latest: Note | None) -> str:
    """Only a base has a clock of its own. Elsewhere, a note from the future shows that some clock is wrong."""
    if base_ahead is not None and abs(base_ahead) > TOLERANCE:
        side = "behind" if base_ahead > timedelta() else "ahead of"
        return f"This device's clock is {span_in_words(abs(base_ahead))} {side} the base's. Check the date and time."
    if latest and (ahead := datetime.fromisoformat(latest.at) - now) > TOLERANCE:
        return (
            f"Device {latest.writer} dated a sync {span_in_words(ahead)} ahead of this device's clock. "
            "Check the date and time on both."
        )
    return ""
