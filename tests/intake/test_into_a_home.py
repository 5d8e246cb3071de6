"""From files, through an inferred pack, to answers."""

import pytest
from intake.saving import docx, paragraph, pdf, save, workbook, zipped

from edge_copilot import Copilot
from edge_copilot.intake import Ambiguous, Options

SENT = ["2026-03-01T09:00:00Z", "2026-03-02T09:00:00Z"]
FAULTS = [(0, "Rust"), (1, "Rust"), (1, "Crack")]


def odk(folder):
    checks = [f"{sent},{town},uuid:{n}" for n, (sent, town) in enumerate(zip(SENT, ["Ely", "Rye"], strict=True))]
    faults = [f"{kind},uuid:{n},uuid:{n}/fault[{place}]" for place, (n, kind) in enumerate(FAULTS)]
    members = {
        "check.csv": "\n".join(["SubmissionDate,site-town,KEY", *checks]),
        "check-fault.csv": "\n".join(["kind,PARENT_KEY,KEY", *faults]),
    }
    return zipped(folder / "check.zip", members)


def kobo(folder):
    checks = [["town", "_id", "_submission_time", "_index"], ["Ely", 61, SENT[0], 0], ["Rye", 75, SENT[1], 1]]
    faults = [["kind", "_index", "_parent_index"], *([kind, place, n] for place, (n, kind) in enumerate(FAULTS))]
    return workbook(folder / "check.xlsx", {"check": checks, "fault": faults})


@pytest.fixture
def copilot(tmp_path):
    with Copilot(tmp_path / "home", model="none") as opened:
        yield opened


@pytest.mark.parametrize("export", [odk, kobo])
def test_a_repeat_group_is_linked_to_its_submission(copilot, tmp_path, export):
    path = export(tmp_path)
    assert copilot.import_files([path]).counts() == {"added": 5, "updated": 0, "unchanged": 0, "rejected": 0}
    assert copilot.ask("How many faults are there in Rye?").result.value == 2
    assert copilot.import_files([path]).unchanged == 5


def test_manuals_are_cited_by_page_or_heading_and_a_scan_is_set_aside(copilot, tmp_path):
    (folder := tmp_path / "files").mkdir()
    save(folder, "csv", [["site", "date", "score"], ["North", "2026-03-01", 7]])
    pdf(folder / "guide.pdf", ["Span Guide\nThis guide is for all staff.", "Grease each bearing every spring."])
    docx(folder / "rules.docx", paragraph("3 Railings", "Heading1") + paragraph("Repaint a handrail when it flakes."))
    pdf(folder / "scan.pdf", [None])
    (scan,) = copilot.import_files([folder]).set_aside
    assert (scan.file.endswith("scan.pdf"), "a scan with no text" in scan.cause) == (True, True)
    assert copilot.search("grease bearing")[0].citation == "guide §Page 2"
    assert copilot.search("repaint handrail")[0].citation == "rules §3"


def test_an_unclear_date_imports_nothing_until_it_is_settled(copilot, tmp_path):
    path = save(tmp_path, "csv", [["site", "date", "score"], ["North", "01/02/2026", 7]])
    with pytest.raises(Ambiguous) as doubt:
        copilot.import_files([path])
    assert (doubt.value.option, list(doubt.value.choices)) == ("date_order", ["dmy", "mdy"])
    assert not copilot.store.has_pack
    copilot.import_files([path], options=Options(date_order="dmy"))
    assert copilot.ask("What was the average score in February 2026?").result.value == 7
