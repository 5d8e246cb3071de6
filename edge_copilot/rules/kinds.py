"""The general kinds of rule. Each adds columns to the rows `t` of a topic, a layer at a time."""

from collections.abc import Callable

from edge_copilot.packs.schema import Rule

Layers = list[dict[str, str]]
_SECONDS = {"hours": 3600, "days": 86400}
_STAMP = "'%Y-%m-%dT%H:%M:%SZ'"
# A follower is carried as its time, a space and its id, so that min() finds the first.
_FOLLOWER_TIME = "substr(t._follower, 1, instr(t._follower, ' ') - 1)"
_FOLLOWER_ID = "substr(t._follower, instr(t._follower, ' ') + 1)"


def _threshold(rule: Rule) -> Layers:
    breached = f't.measured {rule.breach} t."limit"'
    return [
        {"measured": rule.measure, "limit": rule.limit, "due": "NULL"},
        {"outcome": f"CASE ({breached}) WHEN 1 THEN 'missed' WHEN 0 THEN 'met' ELSE 'unknown' END"},
        {"evidence": rule.evidence or "NULL"},
    ]


def _deadline(rule: Rule) -> Layers:
    seconds = _SECONDS[rule.unit or "days"]
    # A deadline that starts from a day with no time runs to the end of its last day.
    allowed = f'(t."limit" * {seconds} + iif(length({rule.start}) = 10, 86399, 0))'
    elapsed = f"round((unixepoch({_FOLLOWER_TIME}) - unixepoch({rule.start})) / {seconds}.0, 2)"
    in_time = 't.measured <= t."limit"' if rule.measure else f"{_FOLLOWER_TIME} <= t.due"
    return [
        {"limit": rule.limit or "NULL", "_follower": _first(rule.followed_by)},
        {
            "due": rule.due or f"strftime({_STAMP}, unixepoch({rule.start}) + {allowed}, 'unixepoch')",
            "measured": rule.measure or elapsed,
        },
        {
            "outcome": f"""CASE ({in_time}) WHEN 1 THEN 'met' WHEN 0 THEN 'missed' ELSE CASE
                WHEN t.due >= :now THEN 'open' WHEN t.due IS NOT NULL AND ({rule.known}) THEN 'missed'
                ELSE 'unknown' END END""",
            "evidence": rule.evidence or _FOLLOWER_ID,
        },
    ]


def _permit(rule: Rule) -> Layers:
    """A state, from a row's time until its follower, must lie within the dates of a notice that names it."""
    covering = f"""(SELECT max(n.ends || ' ' || n.document) FROM notice_{rule.notice} n
        WHERE n.item = {rule.measure} AND n.starts <= t.at AND NOT n.amended)"""
    unreadable = f"EXISTS (SELECT 1 FROM notice_{rule.notice} n WHERE n.item = {rule.measure} AND n.ends IS NULL)"
    return [
        {"_follower": _first(rule.followed_by), "_permit": covering, "measured": "NULL", "limit": "NULL"},
        {"due": "substr(t._permit, 1, 20)"},
        {
            "outcome": f"""CASE WHEN coalesce({_FOLLOWER_TIME}, :now) <= t.due THEN 'met'
                WHEN {unreadable} THEN 'unknown' ELSE 'missed' END""",
            "evidence": rule.evidence or f"nullif(concat_ws(', ', substr(t._permit, 22), {_FOLLOWER_ID}), '')",
        },
    ]


def _recurrence(rule: Rule) -> Layers:
    breached = f't.measured {rule.breach} t."limit"'
    return [
        {"measured": f"(SELECT count(*) FROM ({rule.among}))", "limit": rule.limit, "due": rule.due or "NULL"},
        {
            "outcome": f"""CASE WHEN t."limit" IS NULL OR NOT ({rule.known}) THEN 'unknown'
                WHEN NOT ({breached}) THEN 'met' WHEN t.due >= :now THEN 'open' ELSE 'missed' END""",
            "evidence": f"(SELECT group_concat(id, ', ' ORDER BY id) FROM ({rule.among}))",
        },
    ]


def _requirement(rule: Rule) -> Layers:
    return [
        {"measured": rule.measure or "NULL", "limit": rule.limit or "NULL", "due": rule.due or "NULL"},
        {
            "outcome": f"""CASE ({rule.holds}) WHEN 1 THEN 'met'
                WHEN 0 THEN iif(t.due > :now, 'open', 'missed') ELSE 'unknown' END""",
            "evidence": rule.evidence or "NULL",
        },
    ]


def _precedence(rule: Rule) -> Layers:
    newest = f"FROM ({rule.among}) ORDER BY at DESC, id DESC LIMIT 1"
    return [{"decided_by": f"(SELECT id {newest})", "decision": f"(SELECT says {newest})"}]


def _first(followers: str) -> str:
    return f"(SELECT at || ' ' || id FROM ({followers}) ORDER BY at LIMIT 1)" if followers else "NULL"


KINDS: dict[str, Callable[[Rule], Layers]] = {
    "threshold": _threshold,
    "deadline": _deadline,
    "permit": _permit,
    "recurrence": _recurrence,
    "requirement": _requirement,
    "precedence": _precedence,
}
