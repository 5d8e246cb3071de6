"""Files as people save them."""

import csv
import io
import json
import zipfile

import openpyxl


def delimited(rows, separator=",", ending="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    return text.getvalue()


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def as_text(format, rows, ending="\n"):
    if format in ("csv", "tsv"):
        return delimited(rows, "," if format == "csv" else "\t", ending)
    if format == "jsonl":
        return "".join(json.dumps(record, ensure_ascii=False) + ending for record in records(rows))
    features = [{"type": "Feature", "geometry": None, "properties": record} for record in records(rows)]
    whole = records(rows) if format == "json" else {"type": "FeatureCollection", "features": features}
    return json.dumps(whole, ensure_ascii=False, indent=1).replace("\n", ending)


def workbook(path, sheets, then=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(list(row))
    then(book)
    book.save(path)
    return path


def save(folder, format, rows, encoding="utf-8", ending="\n"):
    path = folder / f"visits.{format}"
    if format == "xlsx":
        return workbook(path, {"Sheet1": rows})
    path.write_bytes(as_text(format, rows, ending).encode(encoding))
    return path


def zipped(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def docx(path, body):
    """`body` is WordprocessingML."""
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{name.replace(" ", "")}"><w:name w:val="{name}"/></w:style>'
        for name in ("Title", "Heading 1", "Heading 2")
    )
    return zipped(
        path,
        {
            "word/document.xml": f"<w:document {space}><w:body>{body}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {space}>{styles}</w:styles>",
        },
    )


def paragraph(text, style="", bold=False):
    styled = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{styled}<w:r>{'<w:rPr><w:b/></w:rPr>' * bold}<w:t>{text}</w:t></w:r></w:p>"


def pdf(path, pages):
    """A page of None is a picture with no text."""
    from fpdf import FPDF
    from PIL import Image

    document = FPDF()
    document.set_font("helvetica", size=11)
    for text in pages:
        document.add_page()
        if text is None:
            document.image(Image.new("L", (40, 40), 200), w=100)
        else:
            document.multi_cell(0, 6, text, align="L")
    document.output(path)
    return path
