import pytest
from intake.saving import docx, paragraph, pdf

from edge_copilot.documents import outline
from edge_copilot.errors import InputError
from edge_copilot.intake import read_document

LONG = "Check each bearing for rust and movement at every visit, and record any gap that is wider than 5 mm in the log."


def cited(path, words):
    document = outline.read_document("guide", read_document(path))
    return next(statement for statement in document.statements if words in statement.text)


def test_a_pdf_is_cited_by_page(tmp_path):
    pages = ["Span Guide\nRevision 3\nEffective date: 2026-02-01", "", f"4.2 Bearings\n{LONG}\n# not a heading"]
    path = pdf(tmp_path / "guide.pdf", pages)
    assert (cited(path, "5 mm").citation, cited(path, "5 mm").text) == ("guide §Page 3", LONG)
    document = outline.read_document("guide", read_document(path))
    assert (document.title, document.revision, document.effective) == ("Span Guide", 3, "2026-02-01")
    assert [section.heading for section in document.sections[1:]] == ["Page 1", "Page 3"]


def test_a_scan_is_reported_as_such(tmp_path):
    with pytest.raises(InputError, match=r"scan\.pdf is a scan with no text"):
        read_document(pdf(tmp_path / "scan.pdf", [None, None]))
    notes = []
    assert "5 mm" in read_document(pdf(tmp_path / "part.pdf", [LONG, None]), notes=notes).replace("\n", " ")
    assert notes[0].endswith("cannot be searched: 2.")


@pytest.mark.parametrize("styled", [True, False])
def test_a_docx_is_cited_by_heading(tmp_path, styled):
    def heading(text):
        return paragraph(text, "Heading1") if styled else paragraph(text, bold=True)

    rows = [("Part", "Limit"), ("Pad_1", "3 mm")]
    table = "".join(f"<w:tr>{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in row)}</w:tr>" for row in rows)
    body = heading("1 Bearings") + paragraph(LONG) + heading("Wear") + f"<w:tbl>{table}</w:tbl>"
    path = docx(tmp_path / "guide.docx", body)
    assert cited(path, "5 mm").citation == "guide §1"
    assert (cited(path, "3 mm").citation, cited(path, "3 mm").labelled) == ("guide §Wear", "Part: Pad_1, Limit: 3 mm")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("guide.txt", "Span Guide\n\n2.1 Decks\nSalt at 2 °C.\n\nRailings\n--------\n1. Shake it\n2. Paint it\n"),
        ("guide.md", "# Span Guide\n\n## 2.1 Decks\nSalt at 2 °C.\n\n## Railings\n1. Shake it\n2. Paint it\n"),
    ],
)
def test_text_is_cited_by_heading(tmp_path, name, text, encoding, ending):
    (path := tmp_path / name).write_bytes(text.replace("\n", ending).encode(encoding))
    assert (cited(path, "2 °C").citation, cited(path, "Paint it").citation) == ("guide §2.1", "guide §Railings")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF-1.4 cut short", "is damaged"),
        ("a.docx", b"plain words", "is damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "has a password"),
        ("a.txt", b" \n", "has no text"),
        ("a.txt", b"%PDF-1.4", "is not text"),
        ("a.odt", b"", "Save it as"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_document(tmp_path / name)
