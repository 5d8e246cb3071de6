import re
import shutil
from datetime import date
from pathlib import Path

import edge_copilot
from edge_copilot import Copilot

TODAY = date(2026, 6, 1)
# "Well" is also plain English, so only its uses as a noun count.
TRADE = re.compile(
    r"\b(wells|(?:a|the|each|one|per|of|this) well|well_(?!formed)\w+|\w+_well|wellhead|oil\w*"
    r"|spills?|bbl|barrels?|flowlines?)\b|WELL-|[\"']well[\"']",
    re.IGNORECASE,
)


def test_a_rule_is_read_from_each_design_s_manual(bridges_home):
    with Copilot(bridges_home) as copilot:
        result = copilot.query("crack_checks show outcome, limit", today=TODAY).result
    names = [column.name for column in result.columns]
    found = {row[0]: (row[names.index("outcome")], row[names.index("limit")]) for row in result.rows}
    assert found == {
        "SV-11": ("met", 0.5),
        "SV-12": ("met", 0.5),
        "SV-13": ("missed", 0.5),
        "SV-21": ("missed", 0.3),
        "SV-22": ("met", 0.3),
        "SV-23": ("unknown", 0.3),
        "SV-31": ("met", 0.3),
    }
    assert sorted(result.sections) == ["Arch §2", "Girder §2"]


def test_days_are_cut_in_the_pack_s_time_zone(bridges_home):
    with Copilot(bridges_home) as copilot:
        months = copilot.query("surveys count by month(at)", today=TODAY).result.rows
        assert months == [["2025-12", 1], ["2026-01", 1], ["2026-02", 1], ["2026-03", 1], ["2026-04", 3]]
        # The clocks go back on 5 April, so that day has 25 hours.
        assert [row[0] for row in copilot.query("surveys where at = 2026-04-05", today=TODAY).result.rows] == ["SV-13"]
        assert copilot.query("surveys count", today=date(2025, 12, 31)).result.value == 1


def test_a_deadline_in_days_ends_with_the_local_day(bridges_home, bridges, tmp_path):
    pack = shutil.copytree(bridges.pack, tmp_path / "pack")
    rule = 'kind = "deadline", statement = "Survey it.", limit = "10", start = "\'2026-03-26\'"'
    (pack / "more.toml").write_text(f'topics.owed = {{ noun = "duty", extends = "repairs", rule = {{ {rule} }} }}')
    with Copilot(bridges_home) as copilot:
        copilot.import_files([bridges.records], pack=pack)
        assert copilot.query("owed count by due, outcome", today=TODAY).result.rows == [
            ["2026-04-05T11:59:59Z", "missed", 4]
        ]


def test_no_python_module_outside_the_demo_mentions_the_trade():
    root = Path(edge_copilot.__file__).parents[1]
    modules = [
        path
        for folder in ("edge_copilot", "models", "sync", "ui")
        for path in (root / folder).rglob("*.py")
        if "demo" not in path.relative_to(root).parts
    ]
    assert len(modules) > 50
    assert [(path.name, word) for path in modules for word in TRADE.findall(path.read_text(encoding="utf-8"))] == []


def test_the_demo_fixture_is_a_whole_home(demo_home, demo_field):
    with Copilot(demo_home) as copilot:
        assert copilot.query("inspections count").result.value == demo_field.facts.counts["inspections"]
        assert copilot.store.db.pragma("journal_mode") == "wal"
