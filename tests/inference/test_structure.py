"""Telling the things, the visits and what was found on them apart. All of the data is fictional."""

import pytest


def table(header, rows):
    return "\n".join([header, *rows])


def sizes(trial):
    return {topic: trial.value(f"{topic} count") for topic in trial.copilot.store.pack.topics}


def day(n):
    return f"2025-{n // 28 % 12 + 1:02}-{n % 28 + 1:02}"


def test_a_list_is_not_dated_by_the_day_it_was_exported(trial):
    ferries = [f"F{n},Ferry {'abcdef'[n] * 4},{20 * n},2026-01-31" for n in range(6)]
    fines = [f"F{n % 4},{day(9 * n)},{100 * n},2026-01-31" for n in range(10)]
    trial.load(
        {
            "ferry_info.csv": table("Hull Number,Ferry Name,Seats,Processing Date", ferries),
            "penalties.csv": table("Hull Number,Penalty Date,Amount,Processing Date", fines),
        }
    )
    assert sizes(trial) == {"ferries": 6, "penalties": 10}
    assert trial.value("penalties where at during 2025-01 count") == 4


def test_a_list_of_things_with_no_known_noun_is_not_made_again_from_its_visits(trial):
    kilns = [f"{n},Works {'abcdef'[n] * 4},{n % 2},{10 + n}" for n in range(6)]
    checks = [f"C{n},{n % 5},{day(n)},{n % 3}" for n in range(15)]
    trial.load(
        {
            "kilns.csv": table("kiln_id,name,zone,height", kilns),
            "checks.csv": table("check_id,kiln_id,date,cracks", checks),
        }
    )
    assert sizes(trial) == {"kilns": 6, "checks": 15}


@pytest.mark.parametrize("id_header", ["Weir ID", "Ref"])
def test_such_a_list_with_the_day_of_each_ones_inspection(trial, id_header):
    weirs = [f"W{n},Race {'abcdef'[n] * 4},{day(20 * n)}" for n in range(6)]
    trial.load({"weirs.csv": table(f"{id_header},Name,Inspection Date", weirs)})
    assert sizes(trial) == {"weirs": 6}
    assert trial.copilot.ask("how many weirs were inspected in January 2025").result.value == 2


def test_tagged_things_in_a_repeat_group_are_counted_once(trial):
    visits = [f"2025-12-01T10:00:00Z,{day(20 * n)},Depot {'abc'[n % 3] * 3},uuid:{n}" for n in range(9)]
    ladders = [
        f"L{n % 3}{k},{['wood', 'steel'][k]},{['sound', 'bent'][n == 1]},uuid:{n},uuid:{n}/ladder[{k + 1}]"
        for n in range(9)
        for k in range(2)
    ]
    trial.load(
        {
            "yard_check.csv": table("SubmissionDate,visit_date,site-name,KEY", visits),
            "yard_check-ladder.csv": table("tag,material,condition,PARENT_KEY,KEY", ladders),
        }
    )
    assert sizes(trial) == {"sites": 3, "ladders": 6, "ladder_checks": 18, "checks": 9}
    assert trial.copilot.ask("how many steel ladders are there").result.value == 3
    assert trial.groups("ladders count by site") == {"Depot aaa": 2, "Depot bbb": 2, "Depot ccc": 2}


def test_a_number_that_each_district_gives_out_afresh_is_no_id(trial):
    rows = [f"{n // 4},{n % 4 + 1},Camp {'abcdefghijkl'[n] * 4},{30 + n}" for n in range(12)]
    trial.load({"audit.csv": table("District,Farm Number,Farm Name,Score", rows)})
    assert sizes(trial) == {"farms": 12}


def test_such_a_number_on_each_visit(trial):
    rows = [f"{'NSE'[n % 12 // 4]},{n % 4 + 1},Camp {'abcdefghijkl'[n % 12] * 4},{day(n)},{30 + n}" for n in range(36)]
    trial.load({"audits.csv": table("District,Farm Number,Farm Name,Date,Score", rows)})
    assert sizes(trial) == {"farms": 12, "audits": 36}


@pytest.mark.parametrize("visit_id", ["Inspection ID", "Encounter", ""])
def test_a_row_for_each_item_of_a_checklist(trial, visit_id):
    rows = [
        f"{f'E{500 + n},' * bool(visit_id)}T{n % 4},{day(n)},{100 + 7 * n},{item},{['OK', 'Worn'][(n + k) % 5 == 0]}"
        for n in range(16)
        for k, item in enumerate(["Brakes", "Horn", "Forks"])
    ]
    header = f"{visit_id},Truck ID,Date,Hour Meter,Item,Response".lstrip(",")
    trial.load({"inspections.csv": table(header, rows)})
    assert sizes(trial) == {"trucks": 4, "inspections": 16, "items": 48}
    assert trial.value("inspections min hour_meter") == 100


def test_undated_rows_of_one_thing_are_not_one_visit(trial):
    rows = [
        f"K{n % 5},{day(n) if n % 3 == 0 else ''},{['hay in small bales', 'oats in open sacks'][n % 2]}"
        for n in range(90)
    ]
    trial.load({"inspections.csv": table("Stable ID,Inspection Date,Feed", rows)})
    assert sizes(trial) == {"stables": 5, "inspections": 90}


def test_a_visit_is_dated_by_its_end_before_any_other_day(trial):
    rows = [f"A{n},S{n % 3},2025-12-{n + 1:02},{day(n)}" for n in range(12)]
    trial.load({"audits.csv": table("Audit ID,Site ID,QX Date,Audit End Date", rows)})
    assert trial.value("audits where at during 2025-01 count") == 12


def test_two_readings_on_one_day_stay_two(trial):
    rows = [f"S{n % 3},{day(n // 9)},{n}" for n in range(36)]
    trial.load({"inspections.csv": table("Site ID,Date,Depth", rows)})
    assert sizes(trial) == {"sites": 3, "inspections": 36}


def test_a_visit_is_not_dated_by_its_things_licence(trial):
    rows = [f"{700 + n % 5},{day(n % 5)},{day(40 + 9 * n)},{'PF'[n % 4 == 0]}" for n in range(20)]
    trial.load({"export.csv": table("Shop ID,Issue Date,Result Date,Result", rows)})
    assert trial.value("inspections where at during 2025-01 count") == 0
    assert "issue_date" in trial.fields("shops")


def test_a_finding_is_dated_by_its_visit_and_not_by_its_repair(trial):
    visits = [f"I{n},T{n % 3},{day(n)}" for n in range(6)]
    defects = [f"D{n},I{n % 6},{day(100 + n) * (n % 2)}" for n in range(8)]
    trial.load(
        {
            "inspections.csv": table("Inspection ID,Tank ID,Date", visits),
            "defects.csv": table("Defect ID,Inspection ID,Corrected Date", defects),
        }
    )
    assert trial.groups("defects count by month(at)") == {"2025-01": 8}


@pytest.mark.parametrize(("file", "sort"), [("xqrs", "Full"), ("activities", "Full Evaluation")])
def test_visits_go_by_their_everyday_names_whatever_their_file_is_called(trial, file, sort):
    visits = [f"A{n},P{n % 3},{day(n)},{[sort, sort, 'Record Review'][n % 3]}" for n in range(12)]
    plants = table("Plant ID,Town", (f"P{n},Ashby" for n in range(3)))
    trial.load({"plants.csv": plants, f"{file}.csv": table("Ref,Plant ID,End Date,Type", visits)})
    for noun in ("inspections", "visits", "audits", file):
        assert trial.copilot.ask(f"how many {noun} in 2025").result.value == 12, noun


def test_other_records_are_not_called_inspections(trial):
    poles = table("Pole ID,Height", (f"P{n},{n + 9}" for n in range(3)))
    replaced = table("Pole ID,Date,Cost", (f"P{n % 3},{day(n)},{n + 50}" for n in range(6)))
    trial.load({"poles.csv": poles, "replacements.csv": replaced})
    assert "inspection" not in trial.copilot.store.pack.topics["replacements"].words


def test_a_number_that_is_counted_again_at_each_visit_is_not_added_up(trial):
    rows = [f"F{n % 12},{day(n)},{100 * (n % 12) + n},{n * n % 17}" for n in range(48)]
    trial.load({"visits.csv": table("Farm ID,Date,Hens,Faults", rows)})
    assert [trial.fields("visits")[name].additive for name in ("hens", "faults")] == [False, True]


def test_a_noun_for_some_of_the_things_is_not_lent_to_all(trial):
    rows = [f"V{n},{['Light Truck', 'Heavy Truck', 'Saloon', 'Minibus'][n % 4]}" for n in range(12)]
    trial.load({"vehicles.csv": table("Vehicle ID,Body Type", rows)})
    assert trial.copilot.ask("how many trucks are there").result.value == 6


def test_an_id_goes_by_its_own_header_and_belongs_to_whoever_is_named_beside_it(trial):
    rows = [
        f"R{n},{61000 + n % 6},{day(n)},{n % 3 + 1},Haul {'abcdef'[n % 6] * 4},{['Ashby', 'Corley'][n % 2]}"
        for n in range(30)
    ]
    header = "NR Number,OCR Number,Date,Inspection Level ID,Operator Name,Operator Town"
    trial.load({"bus_inspections.csv": table(header, rows)})
    assert sizes(trial) == {"operators": 6, "inspections": 30}
    assert "bus" not in trial.copilot.store.pack.topics["operators"].words
    for question, value in {"how many NRs": 30, "how many NRs for OCR 61002": 5, "how many level 2 NRs": 10}.items():
        assert trial.copilot.ask(question).result.value == value, question
    assert "61001" in trial.copilot.ask("what is the OCR number of Haul bbbb").text


@pytest.mark.parametrize("visits_each", [1, 2])
def test_a_code_that_covers_several_addresses_is_no_things_id(trial, visits_each):
    rows = [
        f"Q{n % 60 // 2:03},{'NEWS'[n % 60 // 15]},{n % 60 + 1} Mill Lane,{day(n)},{50 + n % 37}"
        for n in range(60 * visits_each)
    ]
    trial.load({"building_audits.csv": table("Tile Ref,Ward,Address,Date,Score", rows)})
    assert sizes(trial) == {"buildings": 60, "audits": 60 * visits_each}


def test_a_noun_that_a_column_counts_is_not_lent_to_the_things(trial):
    trial.load({"boilers.csv": table("Boiler ID,Heated Units", (f"B{n},{10 * n}" for n in range(4)))})
    assert trial.copilot.ask("total units").result.value == 60


def test_an_inspection_with_a_job_number_is_an_inspection(trial):
    rows = [f"W{n},B{n % 4},{day(n)}" for n in range(12)]
    trial.load({"gutter_inspections.csv": table("Work Order ID,Building ID,Date", rows)})
    assert sizes(trial) == {"buildings": 4, "inspections": 12}


def test_a_column_that_repeats_the_things_list_is_asked_about_there(trial):
    towns = ["Ashby", "Corley", "Ashby"]
    trial.load(
        {
            "cranes.csv": table("Crane ID,Town", (f"C{n},{town}" for n, town in enumerate(towns))),
            "tests.csv": table("Crane ID,Town,Date", (f"C{n % 3},{towns[n % 3]},{day(n)}" for n in range(9))),
        }
    )
    assert "town" not in trial.fields("tests")
    assert dict(trial.copilot.ask("tests by town").result.rows) == {"Ashby": 6, "Corley": 3}


def test_a_folder_above_one_called_data_names_the_things(trial):
    trial.load({"care homes/data/export.csv": table("Ref,Beds", (f"R{n},{n + 9}" for n in range(5)))})
    assert trial.copilot.ask("how many care homes are there").result.value == 5


def test_a_word_of_the_files_name_is_all_of_its_rows(trial):
    sorts = ["Tunnel Firebox", "Bottle", "Beehive"]
    rows = [f"A{n},{sorts[n % 3]},{n}" for n in range(30)]
    visits = [f"V{n},A{n % 30},{day(n)},{['FIELD', 'TECH', 'SNSV'][n % 3]}" for n in range(60)]
    trial.load(
        {
            "listed_fireboxes_with_attributes.csv": table("Asset ID,Sub Type,Height", rows),
            "field_visits.csv": table("Visit ID,Asset ID,Visit Date,Reason Code", visits),
        }
    )
    assert trial.copilot.ask("how many fireboxes").to_json()["value"] == 30
    assert trial.copilot.ask("how many tunnel fireboxes").to_json()["value"] == 10
    assert trial.copilot.ask("how many field visits").to_json()["value"] == 60


def test_bare_degrees_are_those_of_the_column(trial):
    rows = [f"S{n % 3},{day(n)},{60 + n}" for n in range(12)]
    trial.load({"inspections.csv": table("Site ID,Date,Air Temperature (F)", rows)})
    assert trial.copilot.ask("how many inspections had air temperature over 68 degrees").to_json()["value"] == 3
    assert trial.copilot.ask("how many inspections had air temperature over 21 °C").to_json()["value"] == 2
