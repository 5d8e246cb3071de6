"""Results about a fictional fleet of pumps."""

from edge_copilot.query.result import Column, Quotation, Result

COST = Column("cost", "Total cost", "number", "measure", "USD", additive=True)
PUMP = Column("pump", "Pump", "id", "group")
COSTS = [["PUMP-0249", 115368], ["PUMP-0340", 89733.5], ["PUMP-0336", 12480], ["PUMP-0007", 6320]]

RANKING = Result(
    [PUMP, COST],
    COSTS,
    title="Total cost by pump",
    reading="Total repair cost by pump, in the last 4 months (2026-09-15 to 2027-01-15), in AREA-7",
    noun="pumps",
    headline="PUMP-0249 is highest at $115,368, and PUMP-0007 is lowest at $6,320",
    remarks=["2 jobs have no cost and are left out."],
    names={"AREA-7": "Harbour East"},
    sources=["JOB-0249-018"],
)
TOP = Result([PUMP, COST], COSTS[:3], reading="The top 3 pumps by total cost", noun="pumps")
STATUS = Result(
    [
        Column("pump", "Pump", "id", "key"),
        Column("status", "Status", "category"),
        Column("lift", "Outlet minus ambient", "number", unit="°C"),
        Column("at", "Last inspection", "time"),
        Column("by", "Inspector", "id"),
    ],
    [["PUMP-0330", "not_running", 4.4, "2027-01-14T02:15:00Z", "U-402"]],
    reading="The current status of PUMP-0330",
    noun="pumps",
    remarks=["A T200 is running at 10 °C or more above ambient (T200 §4.1)."],
    sections=["T200 §4.1", "Operations SOP §3"],
    sources=["INS-0330-0213"],
    names={"U-402": "Brenda Shaw"},
    timezone="America/Chicago",
)
COUNT = Result(
    [Column("count", "Count", "number", "measure", additive=True)],
    [[6]],
    reading="The number of pumps with a spill, in 2026",
    headline="6 pumps had a spill in 2026.",
    noun="pumps",
    value=6,
)
SPILLS = Result(
    [Column("pump", "Pump", "id", "key"), Column("name", "Name", "text"), Column("area", "Area", "id")],
    [["PUMP-0001", "Old Mill", "A-1"], ["PUMP-0002", "Quay Two", "A-1"], ["PUMP-0003", "Top Field", "A-2"]],
    reading="Pumps with a spill over 5 bbl",
    noun="pumps",
    names={"A-1": "North Block 12", "A-2": "South Block 3"},
)
JOBS = Result(
    [
        Column("job", "Job", "id", "key"),
        Column("pump", "Pump", "id"),
        Column("start", "Started", "date"),
        Column("end", "Finished", "date"),
        Column("issue", "Issue", "text"),
        Column("labour", "Labour", "number", unit="USD", additive=True),
        Column("parts", "Parts", "number", unit="USD", additive=True),
        Column("hours", "Downtime", "number", unit="hours", additive=True),
        Column("late", "Overdue", "bool"),
    ],
    [
        ["JOB-11", "PUMP-0001", "2026-03-02", "2026-03-20", "Seal leak at the flange", 900, 400, 31, True],
        ["JOB-12", "PUMP-0001", "2026-05-04", "2026-05-05", "Worn drive belt", 200, 650, 4, False],
        ["JOB-13", "PUMP-0002", "2026-07-19", None, "Cracked casing", 1500, None, 123, None],
    ],
    reading="Jobs started in 2026",
    noun="jobs",
)
MONTHS = Result(
    [Column("month", "Month", "bucket", "group"), Column("n", "Spills", "number", "measure", additive=True)],
    [["2026-01", 3], ["2026-02", 7], ["2026-04", 5]],
    reading="The number of spills by month, in 2026",
    noun="months",
)
_QUOTATIONS = [
    Quotation(
        "JOB-21 §What happened",
        "Staff reported that the drive motor had stopped and would not restart. The casing was at 28.7 °C with the air"
        " at 29.2 °C. A test showed a winding fault, so the motor was replaced. No visible leak was found. The pump"
        " stayed idle about 16 days longer than the repair because snow made the road impassable.",
    ),
    Quotation("JOB-21 §Root cause", "Rainwater got into the terminal box and damaged the windings."),
    Quotation(
        "JOB-22", "## Root cause\n\nNormal gasket wear.\n\n## Next\n\nThe work is expected to finish on 02 Feb 2027."
    ),
]
WHY = Result(
    [Column("citation", "Source", "id", "key"), Column("text", "Passage", "text")],
    [[quotation.citation, quotation.text] for quotation in _QUOTATIONS],
    reading="Why PUMP-0330 failed: passages about sabotage",
    noun="passages",
    quotations=_QUOTATIONS,
)
_SIGNS = [
    Quotation(
        "JOB-30 §What happened",
        "The gauge read 2 psi, too little pressure for spraying. The lever was too stiff to move.",
    ),
    Quotation(
        "JOB-30 §What happened", "Water was dripping at the seal, so the pump had been stopped. No output since then."
    ),
    Quotation("JOB-30 §Work done", "The crew waited for spares."),
]
SIGNS = Result(WHY.columns, [[said.citation, said.text] for said in _SIGNS], noun="passages", quotations=_SIGNS)
_LOG = [
    Quotation(
        "JOB-40 §What happened",
        "During CHK-9, the operator saw oily dust on the fan. The casing read 61 °C. A test showed a winding fault."
        " The operator shut the fan down. It stayed idle 9 days longer than the repair because of the supplier."
        " We lost 2 days waiting for a hoist.",
    ),
    Quotation("JOB-40 §Work done", "Aligned the pulleys and tensioned the belts. Cleaned dust from the fins."),
    Quotation("JOB-40 §Advice", "Grease the bearing before restarting."),
]
LOG = Result(WHY.columns, [[said.citation, said.text] for said in _LOG], noun="passages", quotations=_LOG)
_PARTS = [
    Quotation(
        "JOB-50 §What happened",
        "Staff reported that the fan was turning but the duct was cold and the air flow had dropped. Line pressure had"
        " sagged. The damper was stuck, most likely from soot or rust. The job ran 4 days longer because snow made the"
        " road impassable for the van.",
    ),
    Quotation("JOB-50 §Root cause", "Water lying in a bend had caused deep pitting in the duct wall."),
    Quotation("JOB-50 §Work done", "Drained and uncovered the duct. Took out the old rings. Replaced the fan seal."),
    Quotation("JOB-51 §Root cause", "Thread fatigue from motor vibration."),
    Quotation("JOB-52 §Root cause", "Corrosion under a failed wrap left one bolt out of the flange."),
]
PARTS = Result(WHY.columns, [[said.citation, said.text] for said in _PARTS], noun="passages", quotations=_PARTS)
_RULES = [
    Quotation("M200 §4", "Stops of more than 14 days must be reported to the supervisor within 2 hours."),
    Quotation("M200 §5", "A repair counts against the crew only when the cause is a fitting error."),
    Quotation("M200 §6", "For old lifts, check the ropes weekly. The door must not be opened before the car stops."),
]
RULES = Result(WHY.columns, [[said.citation, said.text] for said in _RULES], noun="passages", quotations=_RULES)
EMPTY = Result([Column("pump", "Pump", "id", "key")], [], reading="Pumps with a spill in 2026", noun="pumps")
ALL = [RANKING, TOP, STATUS, COUNT, SPILLS, JOBS, MONTHS, WHY, SIGNS, LOG, PARTS, RULES, EMPTY]
