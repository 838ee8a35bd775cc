"""One content, saved in each format that can hold it."""

import io
import zipfile
from html import escape

import docx
import openpyxl
import pptx
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from tests.agents.readers.samples import raw_word, saved, word

ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text", "style")
)
_CSS = {
    "struck": "text-decoration: line-through",
    "hidden": "display: none",
    "raised": "vertical-align: super",
}
_WORD = {
    "struck": "<w:strike/>",
    "hidden": "<w:vanish/>",
    "raised": '<w:vertAlign w:val="superscript"/>',
}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def epub(*chapters, css="", **more):
    names = [f"c{len(chapters) - at}" for at in range(len(chapters))]  # the spine gives the order
    items = "".join(f'<item id="{name}" href="text/{name}.xhtml"/>' for name in sorted(names))
    spine = "".join(f'<itemref idref="{name}"/>' for name in names)
    head = '<head><title/><link rel="stylesheet" href="../s.css"/></head>'
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="b/b.opf"/></container>',
            "b/b.opf": "<package><metadata><title>Tides</title><creator>Harbour Trust</creator>"
            f"<date>2021-06-01</date></metadata><manifest>{items}</manifest>"
            f"<spine>{spine}</spine></package>",
            "b/s.css": css,
            **{
                f"b/text/{name}.xhtml": f"<html>{head}<body>{body}</body></html>"
                for name, body in zip(names, chapters, strict=True)
            },
            **more,
        }
    )


def ods(table, styles=""):
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "content.xml": f"<office:document-content {ODF}><office:automatic-styles>{styles}"
            "</office:automatic-styles><office:body><office:spreadsheet>"
            '<table:table table:name="S">'
            f"{table}</table:table></office:spreadsheet></office:body></office:document-content>",
        }
    )


def ods_row(cells, attributes=""):
    shown = ("" if cell == "" else f"<text:p>{cell}</text:p>" for cell in cells)
    inner = "".join(f"<table:table-cell>{cell}</table:table-cell>" for cell in shown)
    return f"<table:table-row {attributes}>{inner}</table:table-row>"


def grid(suffix, rows):
    """Rows of text as a table with no marked heads and no merged cells."""
    width = max(map(len, rows))
    rows = [[*row, *[""] * (width - len(row))] for row in rows]
    match suffix:
        case "csv":
            return "\n".join(",".join(f'"{cell}"' for cell in row) for row in rows)
        case "html":
            lines = ("<tr><td>" + "<td>".join(map(escape, row)) for row in rows)
            return f"<table>{''.join(lines)}</table>"
        case "docx":
            return word(rows)
        case "ods":
            return ods("".join(map(ods_row, rows)))
        case "xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append([cell or None for cell in row])
            return saved(book)
        case "xls":
            book = xlwt.Workbook()
            sheet = book.add_sheet("S")
            for top, row in enumerate(rows):
                for left, cell in enumerate(row):
                    sheet.write(top, left, cell)
            return saved(book)


def _wrapped(runs, forms, plain="{}"):
    return "".join((forms[mark] if mark else plain).format(text) for text, mark in runs)


def _word_directly(runs):
    document = docx.Document()
    paragraph = document.add_paragraph()
    for text, mark in runs:
        font = paragraph.add_run(text).font
        font.strike, font.hidden, font.superscript = (mark == m for m in _CSS)
    return saved(document)


def _word_by_style(runs):
    styles = "".join(
        f'<w:style w:styleId="{mark}0"><w:rPr>{setting}</w:rPr></w:style>'
        f'<w:style w:styleId="{mark}"><w:basedOn w:val="{mark}0"/></w:style>'
        for mark, setting in _WORD.items()
    )
    body = "".join(
        f'<w:r><w:rPr><w:rStyle w:val="{mark}"/></w:rPr><w:t>{text}</w:t></w:r>'
        for text, mark in runs
    )
    return raw_word(f"<w:p>{body}</w:p>", styles=styles)


def _slide(runs):
    deck = pptx.Presentation()
    box = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 900, 900)
    for text, mark in runs:
        run = box.text_frame.paragraphs[0].add_run()
        run.text = text
        if mark == "hidden":
            run.font.fill.background()
        elif mark:
            run.font._element.set(
                *(("strike", "sngStrike") if mark == "struck" else ("baseline", "30000"))
            )
    return saved(deck)


def _xlsx(runs):
    fonts = {
        "": InlineFont(),
        "struck": InlineFont(strike=True),
        "raised": InlineFont(vertAlign="superscript"),
    }
    book = openpyxl.Workbook()
    book.active["A1"] = CellRichText(*(TextBlock(fonts[mark], text) for text, mark in runs))
    return saved(book)


def _xls(runs):
    fonts = {"": "", "struck": "struck_out on", "raised": "escapement superscript"}
    book = xlwt.Workbook()
    rich = [(text, xlwt.easyfont(fonts[mark])) for text, mark in runs]
    book.add_sheet("S").write_rich_text(0, 0, rich)
    return saved(book)


def _ods(runs):
    settings = {"struck": 'text-line-through-style="solid"', "raised": 'text-position="super 58%"'}
    styles = "".join(
        f'<style:style style:name="{mark}"><style:text-properties style:{setting}/></style:style>'
        for mark, setting in settings.items()
    )
    spans = {mark: f'<text:span text:style-name="{mark}">{{}}</text:span>' for mark in settings}
    return ods(ods_row([_wrapped(runs, spans)]), styles)


_TAGS = {
    "struck": "<del>{}</del>",
    "hidden": '<span style="display:none">{}</span>',
    "raised": "<sup>{}</sup>",
}
_CLASSES = {mark: f'<span class="{mark}">{{}}</span>' for mark in _CSS}
_SHEET = " ".join(f"p > .{mark} {{ {setting} }}" for mark, setting in _CSS.items())
_STYLED = {mark: f'<span style="{setting}">{{}}</span>' for mark, setting in _CSS.items()}
_LATEX = {"struck": r"\sout{{{}}}", "hidden": r"\phantom{{{}}}", "raised": "$^{{{}}}$"}
_RST = {"struck": r"\ :strike:`{}`\ ", "raised": r"\ :sup:`{}`\ "}

# By file name: a function from runs, each a text and its mark, to the file.
MARKED = {
    "direct.docx": _word_directly,
    "style.docx": _word_by_style,
    "a.pptx": _slide,
    "tags.html": lambda runs: f"<p>{_wrapped(runs, _TAGS)}",
    "inline.html": lambda runs: f"<p>{_wrapped(runs, _STYLED)}",
    "sheet.html": lambda runs: f"<style>{_SHEET}</style><p>{_wrapped(runs, _CLASSES)}",
    "a.epub": lambda runs: epub(f"<p>{_wrapped(runs, _CLASSES)}</p>", css=_SHEET),
    "a.eml": lambda runs: f"Content-Type: text/html; charset=utf-8\n\n{_wrapped(runs, _TAGS)}",
    "tags.md": lambda runs: _wrapped(runs, _TAGS),
    "tildes.md": lambda runs: _wrapped(runs, {**_TAGS, "struck": "~~{}~~"}),
    "a.tex": lambda runs: _wrapped(runs, _LATEX),
}
# These have no way to hide a part of a line.
MARKED_WITHOUT_HIDING = {
    "a.xlsx": _xlsx,
    "a.xls": _xls,
    "a.ods": _ods,
    "a.rst": lambda runs: _wrapped(runs, _RST),
}
