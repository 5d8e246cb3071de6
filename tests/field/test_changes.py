import json
import shutil
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_copilot import Copilot, CopilotError
from edge_copilot.errors import InputError
from edge_copilot.field import caveats
from edge_copilot.store.log import CLAIM, CORRECTION, RULE_CHANGE, Change

TODAY, SUPERVISOR, INSPECTOR = date(2026, 6, 30), "U-111", "U-112"
SPILL, LAST = "INS-0131-0002", "INS-0131-0004"
VOLUME = f"spills where id = {SPILL} sum volume"


def ask(copilot, plan):
    return copilot.query(plan, today=TODAY)


def value(copilot, plan):
    return ask(copilot, plan).result.value


def reimport(copilot, site_files, folder, old, new):
    shutil.copytree(site_files / "assets", folder / "assets", dirs_exist_ok=True)
    file = folder / "assets" / "WELL-0131" / "inspections.jsonl"
    file.write_text(file.read_text().replace(old, new))
    assert copilot.import_files([folder]).updated == 1


def test_an_answer_that_uses_a_correction_says_so_and_shows_the_original(site):
    key = site.correct(SPILL, {"volume": 4.4}, user=INSPECTOR).citations[1]
    answer = ask(site, "spills sum volume")
    assert answer.result.value == 5
    assert all(part in answer.text for part in (SPILL, "spilled volume was 1.7 bbl, now 4.4 bbl", key))
    assert key not in ask(site, "spills where at during 2026-06-03 sum volume").text


@pytest.mark.parametrize(
    ("record", "values", "plan"),
    [
        (SPILL, {"volume": 0.2}, "spills where class = moderate count"),
        (SPILL, {"volume": 0.2}, "wells where has spills (volume > 1)"),
        (LAST, {"temp": 12}, "wells where producing = true count"),
        (LAST, {"well": "132"}, "inspections where well = WELL-0131 count"),
        (LAST, {"at": "2026-07-02T09:00"}, "inspections where at during 2026-06 count"),
    ],
)
def test_it_says_so_even_when_the_correction_took_the_record_out_of_the_answer(site, record, values, plan):
    before = site.query(plan).result.rows
    unrelated = site.correct("MNT-0131-001", {"cost": 1}).citations[1]
    site.correct("INS-0132-0001", {"method": "manual"})
    key = site.correct(record, values).citations[1]
    answer = site.query(plan)
    assert answer.result.rows != before
    assert key in answer.text
    assert unrelated not in answer.text
    assert ("INS-0132-0001" in answer.text) == ("at during" in plan)


def test_with_no_time_to_find_which_corrections_matter_the_answer_says_that(site, monkeypatch):
    site.correct(SPILL, {"volume": 0.2})
    monkeypatch.setattr(caveats, "MOST_SECONDS", -1)
    assert "Other corrections may bear" in ask(site, "spills where class = moderate count").text


def test_a_correction_says_what_it_reaches_and_what_it_leaves(site, site_files, tmp_path):
    assert "Its cost stays $7,071" in site.correct("MNT-0131-001", {"labour": 3100}).text
    assert "also changes for its past records" in site.correct("WELL-0131", {"type": "r250"}).text
    metadata = {"asset_id": "WELL-0134", "well_type": "R100", "type_history": [{"well_type": "R100"}]}
    (tmp_path / "metadata.json").write_text(json.dumps(metadata))
    site.import_files([tmp_path / "metadata.json"])
    assert "still give its well type as R100" in site.correct("WELL-0134", {"type": "R250"}).text


def test_a_corrected_time_decides_what_an_earlier_day_sees(site):
    site.correct(LAST, {"at": "2026-06-20T09:00"})
    assert site.query("inspections where well = WELL-0131 count", today=date(2026, 6, 21)).result.value == 4


PLANS = ["inspections show margin, producing", "spills", "spill_notices", "wells show status", "jobs sum cost by well"]
CORRECTIONS = st.one_of(
    st.tuples(st.sampled_from([SPILL, LAST]), st.just("volume"), st.sampled_from([1.7, 4.4, 30, ""])),
    st.tuples(st.sampled_from([SPILL, LAST]), st.just("temp"), st.sampled_from([10, 25.1, 26.8, 95])),
    st.tuples(st.just(LAST), st.just("at"), st.sampled_from(["2026-06-01T09:00", "2026-07-05T09:00"])),
    st.tuples(st.just(LAST), st.just("well"), st.sampled_from(["131", "132"])),
    st.tuples(st.just("MNT-0131-001"), st.just("cost"), st.sampled_from([0, 7071, 9000])),
    st.tuples(st.just("WELL-0131"), st.just("well_type"), st.sampled_from(["R100", "R250"])),
)


def answers(copilot):
    return [(a.text, a.result.rows, a.citations) for a in (ask(copilot, plan) for plan in PLANS)]


@pytest.fixture(scope="module")
def one_site(open_site):
    return open_site()


@settings(max_examples=3)
@given(st.lists(st.one_of(CORRECTIONS, CORRECTIONS, st.none()), min_size=3, max_size=5))
def test_undoing_any_correction_restores_the_earlier_answers(one_site, acts):
    earlier = [answers(one_site)]
    for act in [*acts, *[None] * len(acts)]:
        if act:
            try:
                one_site.correct(act[0], {act[1]: act[2]})
            except InputError as error:
                assert "already" in str(error)
            else:
                earlier.append(answers(one_site))
        elif len(earlier) > 1:
            one_site.undo()
            earlier.pop()
            assert answers(one_site) == earlier[-1]
    assert len(earlier) == 1


def test_a_correction_is_undone_by_its_id_whatever_came_after_it(site):
    first = site.correct(SPILL, {"volume": 4.4}).citations[1]
    site.correct(SPILL, {"temp": 30})
    with pytest.raises(CopilotError, match="several corrections"):
        site.undo(SPILL)
    site.undo(first, user=INSPECTOR)
    assert (value(site, VOLUME), value(site, f"inspections where id = {SPILL} max wellhead_temp")) == (1.7, 30)


def test_a_correction_is_absorbed_or_in_conflict_when_the_source_moves(site, site_files, tmp_path):
    key = site.correct(SPILL, {"volume": 4.4}).citations[1]
    reimport(site, site_files, tmp_path, ": 1.7", ": 4.4")
    assert key not in ask(site, VOLUME).text
    reimport(site, site_files, tmp_path, ": 1.7", ": 3")
    assert value(site, VOLUME) == 3
    assert "not applied" in ask(site, VOLUME).text
    assert [row[:2] for row in site.conflicts().result.rows] == [[key, 1], [key, 2]]
    site.resolve(key, 2)
    assert (value(site, VOLUME), site.conflicts().result.rows) == (4.4, [])


def test_two_people_who_correct_one_value_see_the_same_conflict(open_site, exchange):
    one, other = open_site(), open_site()
    key = one.correct(SPILL, {"volume": 4.4}, user=INSPECTOR).citations[1]
    other.correct(SPILL, {"volume": 2.2}, user="U-113")
    one.correct(LAST, {"temp": 26}, user=INSPECTOR)
    other.correct(LAST, {"temp": 26}, user="U-113")
    exchange(one, other)
    assert ask(one, VOLUME).text == ask(other, VOLUME).text
    assert f"{key} is in conflict" in ask(one, VOLUME).text
    for plan in ("spills where class = moderate count", "spills where class = reportable count"):
        assert "in conflict" in ask(one, plan).text
    listed = one.conflicts()
    assert listed.text == other.conflicts().text
    assert [row[0] for row in listed.result.rows] == [key, key]
    with pytest.raises(CopilotError, match="rival versions"):
        one.undo(key)
    (choice,) = (number for _, number, says in listed.result.rows if "Priya Raman" in says)
    other.resolve(key, choice, user=SUPERVISOR)
    exchange(one, other)
    assert (value(one, VOLUME), one.conflicts().result.rows) == (2.2, [])
    assert "conflict" not in ask(one, VOLUME).text
    assert "4.4 bbl" in one.history(SPILL).text


def test_rival_edits_stay_in_conflict_through_further_edits_until_resolved(open_site, exchange):
    one, other = open_site(), open_site()
    one.edit(SPILL, {"volume": 4.4}, reason="tape")
    other.edit(SPILL, {"volume": 2.2}, reason="ticket")
    exchange(one, other)
    assert "still has a rival" in one.edit(SPILL, {"method": "manual"}, reason="walked").text
    assert "disagree" in ask(one, VOLUME).text
    shown = value(one, VOLUME)
    with pytest.raises(CopilotError, match="choices 1 to 2"):
        one.resolve(SPILL, 3)
    one.resolve(SPILL, 2)
    assert {shown, value(one, VOLUME)} == {2.2, 4.4}
    assert "disagree" not in ask(one, VOLUME).text


def test_edit_move_and_void_keep_their_history_and_can_be_undone(site):
    key = site.record("spill", {"well": "131", "at": "2026-06-29T09:00", "volume": 2}, user=INSPECTOR).citations[0]
    step = site.record("step", {"spill": key, "step": "contained", "at": "2026-06-29T10:00"}).citations[0]
    site.correct(key, {"volume": 2.5})
    site.edit(key, {"volume": 3}, reason="measured", user=INSPECTOR)
    assert "correction" not in ask(site, "spills sum volume").text
    assert step in site.move(key, "WELL-0132", reason="wrong pad", user=INSPECTOR).text
    assert value(site, "spills where well = WELL-0132 sum volume") == 3
    assert value(site, "steps where well = WELL-0132 count") == 1
    site.void(key, reason="duplicate", user=INSPECTOR)
    assert value(site, "spills count") == 2
    with pytest.raises(CopilotError, match="voided"):
        site.edit(key, {"volume": 1}, reason="again")
    actions = [row[4] for row in site.history(key).result.rows if row[0] == key]
    assert actions == ["record", "edit", "move", "void"]
    for _ in range(3):
        site.undo(user=INSPECTOR)
    assert value(site, f'spills where id = "{key}" and well = WELL-0131 sum volume') == 2.5
    assert value(site, "steps where well = WELL-0131 count") == 1
    with pytest.raises(CopilotError, match="use `void`"):
        site.undo(user=INSPECTOR)


def test_a_rule_change_affects_nothing_outside_its_scope_and_dates(site):
    def down():
        return [row[0] for row in ask(site, "inspections where producing = false").result.rows]

    change = {"scope": "GM-01", "start": date(2026, 6, 10), "end": date(2026, 6, 17), "user": SUPERVISOR}
    key = site.change_rule("producing_margin", 30, **change).citations[0]
    assert sorted(down()) == [SPILL, "INS-0131-0003", "INS-0132-0002"]
    text = ask(site, "inspections where producing = false").text
    assert all(part in text for part in ("Uses a rule change", key, "Ines Valdivia"))
    assert key not in ask(site, "inspections where producing = false and well = WELL-0132").text
    with pytest.raises(CopilotError, match="Only a production supervisor"):
        site.undo(key, user=INSPECTOR)
    site.change_rule("producing_margin", 17.5, **change)
    assert sorted(down()) == [SPILL, "INS-0132-0002"]
    site.undo(key, user=SUPERVISOR)
    site.undo(key, user=SUPERVISOR)
    assert down() == ["INS-0132-0002"]


def test_a_rule_change_outranks_what_was_in_force_and_yields_to_a_later_document(site):
    def limit():
        return value(site, f"spill_notices where id = {SPILL} max limit")

    site.correct(SPILL, {"volume": 5})
    change = {"start": date(2026, 4, 1), "user": SUPERVISOR}
    early = site.change_rule("notice_hours", 10, today=date(2026, 4, 1), **change)
    assert "From 2026-05-01, this takes its place" in early.text
    assert limit() == 18
    site.change_rule("notice_hours", 9, today=TODAY, **change)
    assert limit() == 9


def test_a_proposal_changes_nothing_until_it_is_approved(site):
    def limit():
        return value(site, f"containment where id = {SPILL} max limit")

    first, second = (
        site.change_rule("containment_limit", hours, start=date(2026, 6, 1), user=INSPECTOR).citations[0]
        for hours in ("90 minutes", 2)
    )
    assert (limit(), len(site.proposals().result.rows)) == (6, 2)
    site.decide(second, approve=False, user=SUPERVISOR)
    site.decide(first, approve=True, user=SUPERVISOR)
    assert (limit(), site.proposals().result.rows) == (1.5, [])
    with pytest.raises(CopilotError, match="not a proposal that is waiting"):
        site.decide(second, approve=True, user=SUPERVISOR)
    site.undo(user=SUPERVISOR)
    assert (limit(), [row[0] for row in site.proposals().result.rows]) == (6, [first])


@pytest.mark.parametrize(
    ("setting", "amount", "options", "message"),
    [
        ("status_precedence", 1, {}, "no rule value"),
        ("gas_hours", -1, {}, "must be from 0"),
        ("gas_hours", 4, {"scope": "ZZ-9"}, "There is no well or well type or area"),
        ("gas_hours", 4, {"start": TODAY, "end": date(2026, 1, 1)}, "cannot run from"),
    ],
)
def test_a_bad_rule_change_is_refused(one_site, setting, amount, options, message):
    with pytest.raises(CopilotError, match=message):
        one_site.change_rule(setting, amount, user=SUPERVISOR, **options)


def test_the_export_lists_the_changes_that_stand(site, tmp_path):
    key = site.correct(SPILL, {"volume": 4.4}, user=INSPECTOR, reason="tape").citations[1]
    site.export(tmp_path)
    expected = {"id": key, "record": SPILL, "old": 1.7, "new": 4.4, "author": INSPECTOR, "reason": "tape"}
    assert json.loads((tmp_path / "field-changes.jsonl").read_text()).items() >= expected.items()
    site.undo(key)
    site.export(tmp_path)
    assert (tmp_path / "field-changes.jsonl").read_text() == ""


def test_malformed_changes_from_another_device_break_no_answer(site):
    rule = {"setting": "gas_hours", "value": 1, "scope": ["x; DROP", "y"], "start": "2026-01-01", "until": ""}
    correction = {"source": "inspections", "record": SPILL, "field": "spill_est_volume_bbl", "old": 1.7, "new": "lots"}
    odd = [(RULE_CHANGE, rule), (RULE_CHANGE, {"setting": []}), (CLAIM, {"evidence": 3}), (CORRECTION, correction)]
    site.store.write([Change(k, k, f"X-{n}", json.dumps(said), meta="{}") for n, (k, said) in enumerate(odd)])
    assert value(site, "spills sum volume") == pytest.approx(2.3)
    assert value(site, "gas_reports count") == 0
    assert len(site.history().result.rows) == 4
    assert site.conflicts().citations == ["X-3"]


def test_undo_and_history_keep_to_their_source_where_two_share_an_id(bridges, tmp_path):
    records = shutil.copytree(bridges.records, tmp_path / "records")
    repairs = records / "structures" / "BR-1" / "repairs.jsonl"
    repairs.write_text(repairs.read_text().replace("RP-11", "SV-11"))
    with Copilot(tmp_path / "home", model="none") as copilot:
        copilot.import_files([records], pack=bridges.pack)
        correction = copilot.correct("repairs:SV-11", {"cost": 1300}).citations[1]
        assert correction not in copilot.history("surveys:SV-11").text
        with pytest.raises(InputError, match="no change left"):
            copilot.undo("surveys:SV-11")
        assert correction in copilot.undo("repairs:SV-11").text
