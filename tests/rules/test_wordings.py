"""The pack's patterns, on wordings that neither the demo nor the public data uses. All are model-written."""

import pytest

from edge_copilot.documents.facts import checked, read_facts, says
from edge_copilot.packs import builtin_files, load_pack

PACK = load_pack(builtin_files("oilfield"))
NOTES = {
    "gas_odor": [
        "Smelled gas at WELL-0007, couldn't find the source.",
        "Crew smelt gas near WELL-0007 but no leak was visible.",
        "Rotten-egg smell by the WELL-0007 separator.",
        "Noticed a faint gas smell at WELL-0007 on the morning round.",
        "Odour of sour gas downwind of WELL-0007.",
        "Personal H2S detector beeped at WELL-0007.",
        "Pad is dry, no spill. Strong smell of gas around the cellar.",
    ],
    "shut_in": [
        "WELL-0007 shut in for the workover.",
        "Closed in WELL-0007 ahead of the tie-in.",
        "Shut WELL-0007 down, crew will be here tomorrow.",
        "Took WELL-0007 offline; it stays off until the rig comes.",
        "Shutting in WELL-0007 because the packing isn't holding.",
        "WELL-0007 shut in, will restart on Monday.",
    ],
    "restart": [
        "Restarted WELL-0007 after the repair.",
        "WELL-0007 restarted, pumping normally.",
        "Repair finished, restarted WELL-0007.",
        "Started WELL-0007 back up after the shut-in.",
        "WELL-0007 is running again.",
        "Returned WELL-0007 to service, didn't see any leaks.",
        "WELL-0007 back in production.",
    ],
    "bypass_in": [
        "Installed a temporary bypass on WELL-0007.",
        "WELL-0007 flowline bypassed around the check valve.",
        "Bypass is in at WELL-0007, valve hasn't arrived.",
        "Set up the by-pass on WELL-0007 until the valve is replaced.",
    ],
    "bypass_out": [
        "Removed the temporary bypass from WELL-0007.",
        "Bypass on WELL-0007 taken out, flowline back in service.",
        "New valve fitted at WELL-0007 and the bypass removed.",
        "WELL-0007 is off the bypass.",
        "Took the WELL-0007 bypass out.",
    ],
    None: [
        "No gas smell at WELL-0007.",
        "Didn’t smell gas at WELL-0007 today.",
        "H2S monitor bump-tested at WELL-0007, alarm sounded as it should.",
        "Gas lock suspected at WELL-0007.",
        "WELL-0007 will be shut in next week.",
        "WELL-0007 stays shut in until parts arrive.",
        "Shut-in valve greased at WELL-0007.",
        "Closed the gate in the fence at WELL-0007.",
        "WELL-0007 drive tripping on underload, restarted from the panel.",
        "Restart pushed back a week.",
        "WELL-0007 not back online yet.",
        "Expect WELL-0007 back on production by Friday.",
        "Bypass still in place at WELL-0007.",
        "Bypass at WELL-0007 will be removed on Monday.",
        "WELL-0007 may need a bypass.",
        "Road reopened after the flood.",
    ],
}


@pytest.mark.parametrize(("event", "text"), [(event, text) for event, texts in NOTES.items() for text in texts])
def test_notes(event, text):
    tried = ("bypass_out", "bypass_in", "restart", "shut_in", "gas_odor")
    assert next((name for name in tried if says(PACK.facts[name], text)), None) == event


@pytest.mark.parametrize(
    ("fact", "text", "value"),
    [
        ("containment_hours", "The spill was contained within 45 minutes.", 0.75),
        ("containment_hours", "The release was **contained about\nsix hours after the flight**.", 6),
        ("containment_hours", "It took an hour to contain the oil.", 1),
        ("containment_hours", "| SR-02 | **Not met** | Contained after 1.5 days (limit 4 hours) |", 36),
        ("containment_hours", "The spill was not contained within 4 hours.", None),
        ("containment_hours", "The spill must be contained within 4 hours.", None),
        ("containment_hours", "Contained within the 4-hour limit.", None),
        ("containment_hours", "| SR-02 | Pending | Containment under way (limit 4 hours) |", None),
        ("hse_hours", "We told HSE 3 days later.", 72),
        ("hse_hours", "| HSE notice | Not met | HSE not notified (limit 72 hours) |", None),
        ("soil_samples", "One soil sample was taken.", 1),
        ("tph", "The result was below 1.0% TPH.", None),
        ("pump_lot", "Pulled LOT-1-A.\n\n**Parts installed:** Highline Co. pump, lot LOT-2409-C\n", "LOT-2409-C"),
        ("written_on", "**Report written:** March 3, 2026\n", "2026-03-03"),
        ("briefing", "- The pre-job safety meeting was not held.", None),
    ],
)
def test_reports(fact, text, value):
    assert {name: found for name, found, _ in read_facts(PACK, "reports", text)}.get(fact) == value


def test_a_report_s_own_table():
    report = "| WS-01 | Met | a |\n| **WS-02** | **Not met** | b |\n| WS-02 | Met | c |\n| WS-06 | Pending | d |"
    verdicts = {name: found for name, found, _ in read_facts(PACK, "reports", report)}["verdicts"]
    assert [checked(verdicts, f"sop §3 WS-0{number}") for number in (1, 2, 6, 7)] == [True, False, None, None]
