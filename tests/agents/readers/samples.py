"""Fictional files, made when a test needs them."""

import io
import zipfile

import docx
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from factdesk.agents.readers.formats import read_document

CHINESE_FONT = "STSong-Light"
W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def read(name, content):
    data = content.encode() if isinstance(content, str) else content
    return read_document(name, data).in_english()


def texts(document, *kinds):
    return [document.text[b.start : b.end] for b in document.blocks if not kinds or b.kind in kinds]


def block_with(document, words):
    return next(b for b in document.blocks if words in document.text[b.start : b.end])


def saved(file):
    buffer = io.BytesIO()
    file.save(buffer)
    return buffer.getvalue()


def word(*parts):
    """A string is a paragraph, a pair is text and its style, and a list of rows is a table."""
    document = docx.Document()
    for part in parts:
        if isinstance(part, list):
            table = document.add_table(len(part), max(map(len, part)))
            for row, values in zip(table.rows, part, strict=True):
                if len(values) < len(row.cells):
                    row.cells[len(values) - 1].merge(row.cells[-1])
                for cell, value in zip(row.cells, values, strict=False):
                    cell.text, *more = value.split("\n")
                    for line in more:
                        cell.add_paragraph(line)
        else:
            document.add_paragraph(*([part] if isinstance(part, str) else part))
    return saved(document)


def raw_word(body, **parts):
    def links(targets):
        listed = (
            f'<Relationship Type="{_RELATION}/{k}" Target="{v}"/>' for k, v in targets.items()
        )
        return f"<Relationships>{''.join(listed)}</Relationships>"

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("_rels/.rels", links({"officeDocument": "word/document.xml"}))
        archive.writestr("word/_rels/document.xml.rels", links({k: f"{k}.xml" for k in parts}))
        archive.writestr(
            "word/document.xml", f"<w:document {W}><w:body>{body}</w:body></w:document>"
        )
        for name, content in parts.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {W}>{content}</w:{name}>")
    return buffer.getvalue()


def pdf(*pages, **options):
    """Each page is a function that draws on the canvas."""
    pdfmetrics.registerFont(UnicodeCIDFont(CHINESE_FONT))
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=(595, 842), **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def write(canvas, x, top, *lines, size=10, font="Helvetica"):
    canvas.setFont(font, size)
    for at, line in enumerate(lines):
        canvas.drawString(x, 842 - top - 1.3 * size * at, line)
