"""An edited, revised or added document changes the answers after an import, with no change to code or pack."""

import json
import re
import shutil
from datetime import date

import pytest
from querying import column, edit, ids

from edge_copilot import Copilot
from edge_copilot.cli import main

TYPES = {"R100": 12, "R250": 18, "E400": 22}


class Office:
    """A home and a copy of its documents."""

    def __init__(self, copilot, records, scratch, today):
        self.copilot, self.today = copilot, today
        self.fleet = shutil.copytree(records / "fleet", scratch / "edited" / "fleet")

    def load(self):
        report = self.copilot.import_files([self.fleet])
        assert report.added + report.updated
        return report

    def find(self, pattern):
        return sorted(self.fleet.rglob(pattern))[0]

    def edit(self, name, old, new):
        edit(self.find(name), old, new)
        self.load()

    def add(self, text, name="sops/memo.md"):
        (self.fleet / name).write_text(text, encoding="utf-8")
        return self.load()

    def column(self, topic, field="outcome"):
        return column(self.copilot, topic, field, self.today)

    def ids(self, plan):
        return ids(self.copilot, plan, self.today)

    def text(self, plan):
        return self.copilot.query(plan, today=self.today).text

    def thresholds(self, period, where=""):
        plan = f"inspections where at during {period} {where} count by well_type, threshold"
        rows = self.copilot.query(plan, today=self.today).result.rows
        assert len({row[0] for row in rows}) == len(rows)
        return {row[0]: row[1] for row in rows}

    def limits(self, topic, period="1900.."):
        return set(self.column(f"{topic} where at during {period}", "limit").values())


@pytest.fixture
def demo(demo_home, demo_field, tmp_path):
    with Copilot(demo_home, model="none") as copilot:
        yield Office(copilot, demo_field.folder, tmp_path, demo_field.facts.today)


@pytest.fixture
def public(public_home, shared, tmp_path):
    with Copilot(public_home, model="none") as copilot:
        yield Office(copilot, shared / "public-data" / "oilfield", tmp_path, date(2027, 1, 15))


def test_an_edited_threshold_holds_for_all_dates(demo):
    before = demo.ids("downtime")
    demo.edit("R100.md", "**12 °C or more**", "**19.5 °C or more**")
    assert demo.thresholds("2000..") == TYPES | {"R100": 19.5}
    newly_down = demo.ids("inspections where well_type = R100 and margin >= 12 and margin < 19.5")
    assert newly_down and demo.ids("downtime") == sorted(before + newly_down)
    assert "19.5 °C for R100 (R100 §2.2)" in demo.text("downtime count")


def test_an_edited_deadline_changes_outcomes(demo):
    demo.edit("spill-sop.md", "no later than **6 hours** after", "no later than **ninety minutes** after")
    hours, outcomes = demo.column("containment", "measured"), demo.column("containment")
    assert outcomes == {key: "unknown" if h is None else "met" if h <= 1.5 else "missed" for key, h in hours.items()}


@pytest.mark.parametrize("name", ["well-types/R100.md", "well-types/R100-rev7.md"])
def test_a_dated_revision_leaves_earlier_dates_to_the_old_one(demo, name):
    text = demo.find("R100.md").read_text(encoding="utf-8")
    demo.add(text.replace("Revision 6", "Revision 7 · Effective 1 March 2026").replace("**12 °C", "**14 °C"), name)
    assert demo.thresholds("..2026-02-28") == TYPES
    assert demo.thresholds("2026-03-01..") == TYPES | {"R100": 14}


def test_a_revision_in_a_new_file_replaces_the_old_procedure(demo):
    text = demo.find("compliance-sop.md").read_text(encoding="utf-8")
    demo.add(text.replace("Revision 3", "Revision 4").replace("**21 days**", "**3 days**"), "sops/duties-new.md")
    assert demo.limits("violation_replies") == {3}


HEAD = "# Memo\n\n**Date:** 20 Feb 2026\n\n"


@pytest.mark.parametrize(
    ("memo", "changed"),
    [
        (HEAD + "From 1 Mar 2026 an R100 is producing only at 14 °C or more above ambient.", {"R100": 14}),
        (HEAD + "The R100 producing threshold is raised from 12 °C to 14 °C, effective March 1, 2026.", {"R100": 14}),
        (HEAD + "We raise the producing threshold of R100 wells from 12 °C to 14 °C as of 2026-03-01.", {"R100": 14}),
        (HEAD + "Effective 1st of March 2026. R100s count as producing at 14°C above air (was 12°C).", {"R100": 14}),
        (HEAD + "The R100 producing threshold is 14 °C instead of 12 °C. This applies from 1 Mar 2026.", {"R100": 14}),
        (HEAD + "After 28 Feb 2026 the old R100 producing threshold of 12 °C becomes 14 °C.", {"R100": 14}),
        ("# Revision of the R100 producing threshold\n\nDate: 1 Mar 2026\n\nIt is now 14 °C.", {"R100": 14}),
        ("# Memo\n\nDate: 1 Mar 2026\n\n## Purpose\n\nThe R100 producing threshold is now 14 °C.", {"R100": 14}),
        (
            "# Memo\n\nDocument ID: M-7 · Revision 1 · Effective 1 Mar 2026\n\n**Subject:** R100 wells\n\n"
            "Under RUN-1, producing now means 14 °C above ambient.",
            {"R100": 14},
        ),
        (
            HEAD + "From 1 Mar 2026 the producing threshold is 14 °C for R100 and 20 °C for R250.",
            {"R100": 14, "R250": 20},
        ),
        (HEAD + "From 1 Mar 2026 the producing threshold for R100 and R250 is 14 °C.", {"R100": 14, "R250": 14}),
        (HEAD + "From 1 Mar 2026 the producing threshold is 14 °C for all except E400.", {"R100": 14, "R250": 14}),
        (HEAD + "From 1 Mar 2026 the R100 producing threshold is 14 °C; R250 and E400 are unchanged.", {"R100": 14}),
        (
            HEAD + "From 1 Mar 2026 the producing threshold is:\n\n- R100: 14 °C\n- E400: 25 °C",
            {"R100": 14, "E400": 25},
        ),
        (
            "# Producing thresholds\n\n| Type | Old | New | Effective |\n|---|---|---|---|\n"
            "| R100 | 12 °C | 14 °C | 1 Mar 2026 |",
            {"R100": 14},
        ),
        (HEAD + "From 1 Mar 2026 the producing threshold of WELL-9000 is 14 °C.", {}),
        (HEAD + "From 1 Mar 2026 the producing threshold of R900 wells is 14 °C.", {}),
    ],
)
def test_a_memo_changes_a_threshold_from_its_date(demo, memo, changed):
    assert demo.add(memo).warnings == []
    assert demo.thresholds("..2026-02-28") == TYPES
    assert demo.thresholds("2026-03-01..") == TYPES | changed
    assert "Caution" not in demo.text("downtime count")


@pytest.mark.parametrize(
    "text",
    [
        "From 1 Mar 2026 to 31 Mar 2026 the R100 producing threshold is 14 °C.",
        "From 1 Mar 2026 the R100 producing threshold is 14 °C.\n\nThis memo expires on 31 Mar 2026.",
    ],
)
def test_the_manual_holds_again_when_a_memo_ends(demo, text):
    demo.add(HEAD + text)
    assert [demo.thresholds(month)["R100"] for month in ("2026-02", "2026-03", "2026-04")] == [12, 14, 12]


def test_a_memo_for_a_type_in_an_area_needs_both(demo):
    demo.add(HEAD + "From 1 Mar 2026 the producing threshold for R100 wells in GM-01 is 14 °C.")
    wanted = demo.ids("inspections where well_type = R100 and area = GM-01 and at >= 2026-03-01")
    assert wanted and demo.ids("inspections where threshold = 14") == wanted


def test_a_memo_for_one_team(demo):
    demo.add("# Memo\n\nDate: 2 May 2026\n\nGuanaco Mesa Operations and TEAM-HSE must contain a spill within 2 hours.")
    wanted = demo.ids("spills where team = TEAM-GM and at >= 2026-05-02")
    assert wanted and demo.ids("containment where limit = 2") == wanted


@pytest.mark.parametrize(
    "text",
    [
        "Drones must not fly above 40 °C ambient over producing wells.",
        "A spill containment drill lasting 3 hours will be held on 20 Mar 2026.",
        "Supervisors are on call 24 hours a day, and gas deliveries pause for 3 days.",
    ],
)
def test_a_memo_that_only_mentions_a_quantity_changes_nothing(demo, text):
    before = demo.copilot.rules().understood
    demo.add(HEAD + text)
    assert demo.copilot.rules().understood == before


def test_a_memo_with_no_date_holds_for_all_dates(demo):
    demo.add("# Memo\n\nA spill must now be contained within 2 hours.")
    assert demo.limits("containment") == {2}


@pytest.mark.parametrize(
    "text",
    [
        "From 10 Jun 2026 a gas odor report needs a response within 2 hours.",
        "The RUN-2 time is cut from 8 hours to 2 hours for notes written on or after 10 June 2026.",
    ],
)
def test_a_memo_changes_a_deadline(demo, text):
    demo.add(f"# Memo\n\nDate: 9 Jun 2026\n\n{text}")
    assert demo.limits("gas_reports", "2026-06-10..") == {2}
    assert demo.limits("gas_reports", "..2026-06-09") == {8, 16}


@pytest.mark.parametrize(
    "text",
    [
        "From 1 Mar 2026 the R100 producing threshold is raised by 2 °C.",
        "From 1 Mar 2026 the R100 producing threshold is 25 °F above ambient.",
        "From 01/03/2026 the R100 producing threshold is 14 °C.",
    ],
)
def test_a_memo_that_is_not_understood_changes_nothing_and_says_so(demo, text):
    report = demo.add(HEAD + text)
    assert demo.thresholds("2000..") == TYPES
    assert f"Caution: memo may change this, but was not understood: “{text}”" in demo.text("downtime count")
    assert {"citation": "memo", "text": text} in demo.copilot.rules().not_understood
    assert "not understood" in report.warnings[0]
    assert "Caution" not in demo.text("containment count")


def test_a_value_that_is_gone_is_reported_missing(demo):
    demo.edit("spill-sop.md", "no later than **6 hours** after discovery", "promptly")
    assert set(demo.column("containment").values()) == {"unknown"}
    assert "The time to contain a spill was not found in any document" in demo.text(
        "containment where outcome = missed"
    )
    assert "containment_limit" in [item["name"] for item in demo.copilot.rules().missing]


def test_a_manual_that_cannot_be_read_does_not_take_another_s_value(demo):
    demo.edit("R250.md", "**no less than 18 °C**", "the figure on its data plate")
    assert demo.thresholds("2000..") == TYPES | {"R250": None}
    assert "producing threshold above ambient for some wells was not found" in demo.text("downtime sum days")


def test_documents_that_disagree_say_so(demo):
    demo.edit("R100.md", "## 3. Ratings", "An R100 is producing at 13 °C above ambient.\n\n## 3. Ratings")
    assert "R100 §2.2 says 12 °C, which comes first, and R100 §2.3 says 13 °C" in demo.text("downtime count")


def in_violation(office):
    return sorted(office.column("bypasses where removed_at missing and outcome = missed", "well").values())


@pytest.mark.parametrize(
    "text",
    [
        "A temporary bypass is authorized on {well}. Effective from 20 Jun 2026. This approval expires on 31 Jul 2026.",
        "A bypass may stay on {well} until 31 July 2026, but WELL-0001 is not covered.",
        "Bypass approved for {well}, valid from 20 Jun 2026 to 31 Jul 2026.",
    ],
)
def test_a_new_approval_covers_a_bypass(demo, text):
    first, *others = in_violation(demo)
    demo.add(f"# MOC-2026-090\n\n**Date:** 20 Jun 2026\n\n{text.format(well=first)}", "sops/moc-2026-090.md")
    assert in_violation(demo) == others
    assert demo.copilot.session.book.notices["bypass"][-1].items == (first,)


@pytest.mark.parametrize(
    "text",
    [
        "This memo extends {memo}. This approval expires on 31 Jul 2026.",
        "{memo}, which expired on {old}, is extended until 31 Jul 2026.",
        "We extend the approval in {memo} to 31 Jul 2026.",
    ],
)
def test_an_extension_covers_what_it_extends(demo, demo_field, text):
    expired = demo_field.facts.rules.memos[1]
    named = re.findall(r"WELL-\d+", demo.find(f"{expired.id.lower()}.md").read_text(encoding="utf-8"))
    before = in_violation(demo)
    demo.add(f"# MOC-2026-090\n\nDate: 20 Jun 2026\n\n{text.format(memo=expired.id, old=expired.expires)}")
    assert in_violation(demo) == [well for well in before if well not in named] != before
    demo.today = date(2026, 6, 19)
    assert set(named) & set(in_violation(demo))


def test_a_cancelled_approval_covers_nothing_more(demo, demo_field):
    assert demo.ids("bypasses where removed_at missing and outcome = met")
    demo.add(f"# Memo\n\nDate: 20 Jun 2026\n\n{demo_field.facts.rules.memos[0].id} is cancelled.")
    assert demo.ids("bypasses where removed_at missing and outcome = met") == []


def test_a_new_recall_adds_its_lot(demo):
    lots = demo.column("jobs where not pump_lot missing latest per well", "pump_lot")
    job, lot = next((job, lot) for job, lot in lots.items() if job not in demo.column("recalls"))
    demo.add(
        f"# Recall\n\nDate: 1 Jun 2026\n\n{lot}, once listed as not affected, is now recalled. Pull it within 3 weeks."
    )
    assert demo.column("recalls")[job] == "missed"
    assert demo.column("recalls", "due")[job] == "2026-06-22T23:59:59Z"


def test_a_changed_keyword_table_changes_the_classes(demo):
    name = demo.copilot.query("jobs where not failure_class missing count by failure_class").result.rows[0][0]
    jobs = demo.ids(f'jobs where failure_class = "{name}"')
    demo.edit("operations-sop*.md", f"| {name} |", "| Renamed |")
    assert demo.ids("jobs where failure_class = Renamed") == jobs


@pytest.mark.parametrize(
    ("name", "old", "new", "topic", "limits"),
    [
        ("T200.md", "15 °C", "18 °C", "", {18, 20, 25}),
        ("T200.md", "**15 °C above", "**18 °C above", "", {18, 20, 25}),
        ("T500.md", "**25 °C above", "**27.5 °C above", "", {15, 20, 27.5}),
        ("T200.md", "**at or below 85", "**at or below 60", "alarms", {60, 95}),
        ("T200.md", "Three or more", "Four or more", "root_cause_analyses", {2, 3, 4}),
        ("T200.md", "more than 5 %", "more than 8 %", "spill_shut_ins where well_type = T200", {8}),
        ("T500.md", "**14 days**", "**21 days**", "esp_warnings", {21}),
        ("spill-*.md", "within **4 hours**", "within **6 hours**", "containment", {6}),
        ("spill-*.md", "(24 hours for", "(48 hours for", "spill_notices", {48}),
        ("spill-*.md", "within 60 days**", "within 30 days**", "verifications", {30}),
        ("operations-*.md", "**12 hours**", "**48 hours**", "gas_reports", {24, 48}),
        ("regulatory-*.md", "**14 days**", "**10 days**", "inspection_gaps", {10}),
        ("field-*.md", "within 3 days", "within 1 day", "report_deadlines", {1}),
    ],
)
def test_edits_to_the_public_documents(public, name, old, new, topic, limits):
    public.edit(name, old, new)
    found = public.column(topic, "limit") if topic else public.thresholds("2000..")
    assert set(found.values()) == limits


def test_a_memo_like_the_public_ones(public):
    text = public.find("moc-2026-044.md").read_text(encoding="utf-8")
    text = re.sub(r"WELL-0013.*", "WELL-0249.", text).replace("MOC-2026-036 is not changed by this memo.", "")
    assert in_violation(public) == ["WELL-0249", "WELL-0405"]
    public.add(text.replace("044", "050").replace("031", "036").replace("24 Nov", "14 Dec"), "sops/moc-2026-050.md")
    assert in_violation(public) == ["WELL-0405"]


def test_the_rules_command(demo, capsys):
    demo.add(HEAD + "Gates must be locked within 2 hours of leaving.")
    assert main(["--home", str(demo.copilot.home), "rules"]) == 0
    text = capsys.readouterr().out
    assert "Producing threshold above ambient: 12 °C for R100 (R100 §2.2).\n    “Count an R100 as producing" in text
    assert "memo: Gates must be locked" in text.partition("were not understood:")[2]
    assert main(["--home", str(demo.copilot.home), "rules", "--json"]) == 0
    listing = json.loads(capsys.readouterr().out)
    gas = [(item["value"], item["start"], item["end"]) for item in listing["understood"] if item["name"] == "gas_hours"]
    assert gas == [(8, "2026-05-16", None), (16, None, "2026-05-15")]
    assert len({rule["kind"] for rule in listing["rules"]}) == 6
