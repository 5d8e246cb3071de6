"""The pages on queries, rules and packs keep up with the code."""

import dataclasses
import re
from pathlib import Path

from edge_copilot import Copilot
from edge_copilot.packs import builtin_files, load_pack, schema


def page(name):
    return (Path(__file__).parents[2] / "docs" / name).read_text(encoding="utf-8")


def test_the_example_plans_find_something(demo_original, demo_field):
    plans = re.search(r"```plans\n(.*?)```", page("queries.md"), re.DOTALL)[1].splitlines()
    with Copilot(demo_original, model="none") as copilot:
        assert [plan for plan in plans if not copilot.query(plan, today=demo_field.facts.today).result.rows] == []


def test_every_key_of_a_pack_is_described():
    shapes = [shape for shape in vars(schema).values() if getattr(shape, "__module__", "") == schema.__name__]
    keys = {field.name for shape in shapes for field in dataclasses.fields(shape)} - {"fingerprint"}
    assert keys - set(re.findall(r"`(\w+)`", page("packs.md"))) == set()


def test_every_rule_is_listed():
    ruled = {name for name, topic in load_pack(builtin_files("oilfield")).topics.items() if topic.rule}
    assert ruled - set(re.findall(r"`(\w+)`", page("rules.md"))) == set()
