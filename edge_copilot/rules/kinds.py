"""The general kinds of rule. Each adds columns to the rows `t` of a topic, a layer at a time."""

from collections.abc import Callable

from edge_copilot.packs.schema import Rule

Layers = list[dict[str, str]]
_SECONDS = {"hours": 3600, "days": 86400}
_STAMP = "'%Y-%m-%dT%H:%M:%SZ'"


def _threshold(rule: Rule) -> Layers:
    breached = f't.measured {rule.breach} t."limit"'
    return [
        {"measured": rule.measure, "limit": rule.limit, "due": "NULL"},
        {"outcome": f"CASE ({breached}) WHEN 1 THEN 'missed' WHEN 0 THEN 'met' ELSE {_undecided(rule)} END"},
        {"evidence": rule.evidence or "NULL"},
    ]


def _deadline(rule: Rule) -> Layers:
    seconds = _SECONDS[rule.unit or "days"]
    later = f"""strftime({_STAMP}, unixepoch({rule.start}) + t."limit" * {seconds}, 'unixepoch')"""
    # A deadline that starts from a day with no time runs to the end of its last day.
    due = f"iif(length({rule.start}) = 10, day_end(substr({later}, 1, 10)), {later})"
    elapsed = f"round((unixepoch(t._followed) - unixepoch({rule.start})) / {seconds}.0, 2)"
    in_time = 't.measured <= t."limit"' if rule.measure else "t._followed <= t.due"
    return [
        {"limit": rule.limit or "NULL", **_first(rule.followed_by)},
        {"due": rule.due or due, "measured": rule.measure or elapsed},
        {
            "outcome": f"""CASE ({in_time}) WHEN 1 THEN 'met' WHEN 0 THEN 'missed' ELSE CASE
                WHEN t.due >= :now THEN 'open' WHEN t.due IS NOT NULL AND ({rule.known}) THEN 'missed'
                ELSE {_undecided(rule)} END END""",
            "evidence": rule.evidence or "t._follower",
        },
    ]


def _permit(rule: Rule) -> Layers:
    """A state, from a row's time until its follower, must end within the dates of a notice that names it."""
    naming = f"FROM notice_{rule.notice} n WHERE n.item = {rule.measure} AND NOT n.amended"
    covering = f"(SELECT max(n.ends || ' ' || n.document) {naming} AND n.starts <= coalesce(t._followed, :now))"
    return [
        {**_first(rule.followed_by), "measured": "NULL", "limit": "NULL"},
        {"_permit": covering},
        {"due": "substr(t._permit, 1, 20)"},
        {
            "outcome": f"""CASE WHEN coalesce(t._followed, :now) <= t.due THEN 'met'
                WHEN EXISTS (SELECT 1 {naming} AND n.ends IS NULL) THEN 'unknown' ELSE 'missed' END""",
            "evidence": rule.evidence or "nullif(concat_ws(', ', substr(t._permit, 22), t._follower), '')",
        },
    ]


def _recurrence(rule: Rule) -> Layers:
    breached = f't.measured {rule.breach} t."limit"'
    return [
        {"measured": f"(SELECT count(*) FROM ({rule.among}))", "limit": rule.limit, "due": rule.due or "NULL"},
        {
            "outcome": f"""CASE ({breached}) WHEN 0 THEN 'met' WHEN 1 THEN
                CASE WHEN t.due >= :now THEN 'open' WHEN {rule.known} THEN 'missed' ELSE 'unknown' END
                ELSE 'unknown' END""",
            "evidence": f"(SELECT group_concat(id, ', ' ORDER BY id) FROM ({rule.among}))",
        },
    ]


def _requirement(rule: Rule) -> Layers:
    pending = rule.pending or "t.due >= :now"
    return [
        {"measured": rule.measure or "NULL", "limit": rule.limit or "NULL", "due": rule.due or "NULL"},
        {
            "outcome": f"""CASE ({rule.holds}) WHEN 1 THEN 'met'
                WHEN 0 THEN iif({pending}, 'open', 'missed') ELSE {_undecided(rule)} END""",
            "evidence": rule.evidence or "NULL",
        },
    ]


def _precedence(rule: Rule) -> Layers:
    newest = f"FROM ({rule.among}) ORDER BY at DESC, id DESC LIMIT 1"
    return [{"decided_by": f"(SELECT id {newest})", "decision": f"(SELECT says {newest})"}]


def _undecided(rule: Rule) -> str:
    return f"iif({rule.pending}, 'open', 'unknown')" if rule.pending else "'unknown'"


def _first(followers: str) -> dict[str, str]:
    """The time and the id of the first record that follows."""
    return {
        name: f"(SELECT {column} FROM ({followers}) ORDER BY at LIMIT 1)" if followers else "NULL"
        for name, column in (("_followed", "at"), ("_follower", "id"))
    }


KINDS: dict[str, Callable[[Rule], Layers]] = {
    "threshold": _threshold,
    "deadline": _deadline,
    "permit": _permit,
    "recurrence": _recurrence,
    "requirement": _requirement,
    "precedence": _precedence,
}
