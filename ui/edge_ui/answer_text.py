"""An answer's words: its headline, and how it was got."""

import flet as ft

from edge_copilot import Answer
from edge_ui import widgets as w
from edge_ui.words import Words

say = Words("answers")
_MOST_LINES, _LETTER = 4, 9


def parted(answer: Answer) -> tuple[str, str]:
    """Up to the end of the headline, and what follows it."""
    lead, result = answer.text, answer.result
    if result and result.plan and result.headline and result.headline in lead:
        lead = lead[: lead.index(result.headline) + len(result.headline)]
    return lead, answer.text[len(lead) :].strip()


def headline(answer: Answer, lead: str, room: float) -> ft.Control:
    """One that lists a chart's values is cut short, so that it doesn't push that chart off the screen."""
    result, (opening, reading, values) = answer.result, lead.partition(f"{answer.reading}: ")
    charted = result and answer.visual and len(result.rows) > 1 and any(c.role == "group" for c in result.columns)
    if reading and charted and len(lead) * _LETTER > _MOST_LINES * room:
        listed = w.text(values, max_lines=2, overflow=ft.TextOverflow.ELLIPSIS)
        return w.column([w.text(opening + reading.strip(), w.Style.BODY_LARGE), listed], 0)
    return w.text(lead, w.Style.BODY_LARGE if len(lead) < 160 else w.Style.BODY_MEDIUM)


def explanation(answer: Answer) -> ft.Control:
    result, used = answer.result, answer.tokens
    assert result
    size = "large_result_size" if result.more_sources else "result_size"
    facts = {
        "reading": answer.reading,
        "plan": result.plan,
        "checks": say("checks_with_model" if used.prompt else "checks_without_model"),
        "caveats": " ".join(result.remarks),
        "result": say(size, id=result.id, rows=len(result.rows), records=len(result.sources)),
        "model": answer.model or say("no_model"),
        "tokens": say("tokens_used", prompt=used.prompt, cached=used.cached, generated=used.generated),
        "time": say("time_taken", first=answer.seconds_to_result, whole=answer.seconds),
        "sql": result.sql,
    }
    if not answer.seconds:
        # It is still being written, or was reopened from its thread, which keeps no record of the model's part.
        facts |= {"checks": say("checks_unknown"), "model": "", "tokens": "", "time": ""}
    return ft.SelectionArea(w.column(w.labelled(say(f"facts.{name}"), value) for name, value in facts.items() if value))
