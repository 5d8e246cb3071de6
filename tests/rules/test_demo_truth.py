"""Every rule topic against the demo generator's own account of what is true."""

from datetime import date

import pytest
from querying import column, ids

from edge_copilot import Copilot
from edge_copilot.demo import generate

# The second has its today in the frost season, and the third just after a new year.
FIELDS = [(1, date(2026, 6, 30)), (2, date(2027, 8, 9)), (3, date(2025, 1, 20))]
SAME = {
    "temperature_alarm": "alarm_responses",
    "esp_decline": "esp_warnings",
    "frost_check": "freeze_checks",
    "inspection_interval": "inspection_gaps",
    "long_downtime": "long_outages",
    "spill_notice": "spill_notices",
    "remediation_verified": "verifications",
    "violation_response": "violation_replies",
    "gas_response": "gas_reports",
    "repeat_failure": "repeat_failures",
    "integrity_test": "integrity_tests",
    "recall": "recalls",
    "briefing": "safety_meetings",
    "isolation": "isolations",
    "pressure_test": "pressure_tests",
    "report_deadline": "report_deadlines",
}
CLEAN_UP = {
    "containment": "containment",
    "hse_notice": "hse_notices",
    "soil_cleanup": "soil_cleanups",
    "soil_samples": "soil_sampling",
    "lab_samples": "lab_samples",
}
STATES = {
    "producing": "producing",
    "not_producing": "not producing",
    "shut_in": "not producing (shut in)",
    "producing_unconfirmed": "producing (unconfirmed)",
    "plugged_and_abandoned": "plugged and abandoned",
    "unknown": "of unknown status",
}


class Field:
    def __init__(self, copilot, facts):
        self.copilot, self.facts = copilot, facts

    def column(self, topic, name="outcome"):
        return column(self.copilot, topic, name, self.facts.today)

    def ids(self, plan):
        return ids(self.copilot, plan, self.facts.today)

    def text(self, plan):
        return self.copilot.query(plan, today=self.facts.today).text


@pytest.fixture(scope="module", params=FIELDS, ids=lambda field: f"seed{field[0]}")
def field(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("field")
    seed, today = request.param
    facts = generate(folder / "records", seed=seed, today=today)
    with Copilot(folder / "home", model="none") as copilot:
        copilot.import_files([folder / "records"])
        yield Field(copilot, facts)


@pytest.mark.parametrize("rule", SAME)
def test_outcomes(field, rule):
    assert field.column(SAME[rule]) == field.facts.outcomes[rule]


@pytest.mark.parametrize("rule", CLEAN_UP)
def test_clean_up_outcomes(field, rule):
    # The generator knows that a repair is on its way. The records only show that there is no report.
    unrepaired = field.ids("spills where job missing")
    truth = {key: "unknown" if key in unrepaired else outcome for key, outcome in field.facts.outcomes[rule].items()}
    assert field.column(CLEAN_UP[rule]) == truth


@pytest.mark.parametrize(("rule", "topic"), [("hot_work", "hot_work"), ("waste_manifest", "waste_manifests")])
def test_jobs_whose_report_is_absent_are_counted_apart(field, rule, topic):
    truth = field.facts.outcomes[rule]
    assert field.column(topic) == {key: outcome for key, outcome in truth.items() if outcome != "unknown"}
    assert f"Not checked: {list(truth.values()).count('unknown')} job" in field.text(topic)


def test_h2s_stops(field):
    truth = field.facts.outcomes["h2s_stop"]
    found = field.column("h2s_stops")
    assert found and found.items() <= truth.items()
    assert {key for key, outcome in truth.items() if outcome == "missed"} <= found.keys()


def test_a_bypass_that_is_still_approved_is_met(field):
    truth = field.facts.outcomes["bypass_permit"]
    assert field.column("bypasses") == {key: outcome.replace("open", "met") for key, outcome in truth.items()}


def test_spills_that_call_for_a_shut_in(field):
    assert field.ids("spill_shut_ins where outcome = missed") == sorted(field.facts.outcomes["spill_shut_in"])


def test_alarms(field):
    assert field.ids("alarms where outcome = missed") == sorted(field.facts.outcomes["temperature_alarm"])


def test_status(field):
    truth = field.facts.status
    assert field.column("wells", "status") == {key: STATES[status.state] for key, status in truth.items()}
    assert field.column("wells", "last_inspection") == {key: status.inspection_id for key, status in truth.items()}
    assert field.column("wells", "last_margin") == {key: status.rise_c for key, status in truth.items()}
    assert field.column("wells", "status_note") == {key: status.note_id for key, status in truth.items()}


def test_downtime_and_spills(field):
    assert field.ids("downtime") == sorted(field.facts.not_producing)
    assert field.column("spills", "volume") == field.facts.spills


def test_failures(field):
    facts = field.facts
    assert field.column("repeat_failures", "failure_class") == facts.failure_classes
    blamed = {key: crew for key, crew in field.column("repeat_failures", "blamed").items() if crew}
    repeats = field.ids("repeat_failures where outcome = missed")
    assert {key: blamed[key] for key in repeats if key in blamed} == {
        key: crew or "company crew" for key, crew in facts.blamed.items()
    }
    evidence = field.column("root_cause_analyses where outcome = missed", "evidence")
    assert evidence == {key: ", ".join(sorted(jobs)) for key, jobs in facts.analysis_due.items()}


@pytest.mark.parametrize(("fact", "name"), [("lot", "pump_lot"), ("waited_on", "waited_on")])
def test_facts_from_reports(field, fact, name):
    truth = {job: stated[fact] for job, stated in field.facts.report_facts.items() if fact in stated}
    assert field.column(f"jobs where not {name} missing", name) == truth


def test_every_value_is_found_once(field):
    listing = field.copilot.rules()
    used = {name for rule in listing.rules for name in rule["uses"]}
    assert not used.intersection(item["name"] for item in listing.missing)
    assert listing.disagreements == []
    assert not any(field.copilot.session.book.doubts.values())
