"""Sets a manuscript in Word. Every look comes from a named style, so an editor can change it."""

import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from docx.oxml.ns import qn
from docx.shared import Mm, Pt
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from factdesk.contracts.language import count_words, language_of
from factdesk.contracts.report import Report
from factdesk.gateway.exports import manuscript as ms
from factdesk.gateway.exports.word.chart import add_chart
from factdesk.gateway.exports.word.design import (
    ANNEX_HEADINGS,
    TABLE_STYLE,
    Design,
    design_for,
    style_id,
)
from factdesk.gateway.exports.word.shell import Shell, element, writable
from factdesk.gateway.render.references import (
    full_text,
    link_of,
    listed_sources,
    note_text,
    quote_text,
)
from factdesk.gateway.render.text import unwrap

PARAGRAPH_STYLES = {
    "body": "Body Text",
    "meta": "Report Details",
    "placeholder": "Author Placeholder",
    "small": "Fine Print",
    "opening": "Body Text",
}
RUN_STYLES = {
    "plain": "",
    "strong": "Strong",
    "quoted": "Source Quotation",
    "label": "Standing Label",
    "flag": "Check Flag",
    "code": "Inline Code",
    "asked": "Strong",
    "old": "Old Wording",
    "new": "New Wording",
}
_WORD = re.compile(r"[A-Za-z]+")
WORDS_KEPT_TOGETHER = 80  # Word cuts off a row that may not split and is taller than the page
UPRIGHT_COLUMNS = 5  # a grid with more turns the page
SIDES_WIDTHS = {"zh": (15, 55, 30), "en": (19, 51, 30)}


def word_of(report: Report) -> bytes:
    writer = _Writer(report)
    writer.write()
    buffer = io.BytesIO()
    writer.document.save(buffer)
    return buffer.getvalue()


class _Writer:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.manuscript = ms.Manuscript(report)
        self.say = self.manuscript.say
        self.design = design_for(report.template, report.language)
        grids = (block for section in report.sections for block in section.blocks if block.grid)
        if any(len(grid.rows[0]) > UPRIGHT_COLUMNS for grid in grids):
            self.design = replace(self.design, page_mm=self.design.page_mm[::-1])
        self.shell = Shell(report, self.design)
        self.document = self.shell.document
        self.closing = False
        self.table_notes: dict[ms.Mark, int] | None = None  # while a grid is being set
        self.last: Paragraph | None = None  # none just after a table
        self.places: dict[str, dict[str, None]] = {source.id: {} for source in report.sources}

    def write(self) -> None:
        self.plain("Title", _balanced(unwrap(self.report.title), self.design))
        for part in (*self.manuscript.opening(), *self.manuscript.body()):
            self.element(part)
        self.closing = True
        if self.design.official:  # the text can be read out or sent on without its apparatus
            self.plain("Annex Mark", self.say("annex"))
            self.plain("Title", self.say("annex_title"))
        for part in self.manuscript.closing():
            self.element(part)

    def element(self, part: ms.Element) -> None:
        match part:
            case ms.Heading(level, text):
                heading = self.plain(f"Heading {level}", text)
                if self.closing and self.design.official:
                    numbers = f'<w:ilvl w:val="{level - 1}"/><w:numId w:val="{ANNEX_HEADINGS}"/>'
                    heading._p.get_or_add_pPr().insert(1, element("numPr", numbers))  # after pStyle
            case ms.Paragraph(line, "placeholder"):
                paragraph = self.add(PARAGRAPH_STYLES["placeholder"])
                self.run(paragraph, _text_of(line), "To Be Written")
            case ms.Paragraph(line, role):
                self.set(line, self.add, PARAGRAPH_STYLES[role])
                if role == "opening" and self.last:
                    self.last.paragraph_format.keep_with_next = True
            case ms.Items(lines, first_number):
                bullet = "Closing Note" if self.closing else "List Bullet"
                for line in lines:
                    style = bullet if first_number is None else "List Number"
                    self.set(line, self.add, style, "List Continue")
            case ms.Notice(line, items):
                self.set(line, self.add, "Review Notice")
                for item in items:
                    self.plain("Review Notice", f"• {item}")
            case ms.Table(rows, notes_follow=True):
                self.table_with_notes(rows)
            case ms.Table(rows, shares):
                self.table(rows, shares or _widths(rows))
            case ms.Chart(caption, points):
                self.plain("Table Text", caption).paragraph_format.keep_with_next = True
                paragraph = self.add("Table Text")
                paragraph.paragraph_format.line_spacing = 1  # an exact height would cut it off
                add_chart(paragraph, caption, points, Mm(self.design.text_width_mm))
            case ms.Sides(sides):
                keys = ("column_side", "column_text", "column_source")
                head = tuple((ms.Text(self.say(key)),) for key in keys)
                body = [((ms.Text(label),), line, (ms.Text(who),)) for label, line, who in sides]
                self.table([head, *body], SIDES_WIDTHS[self.report.language])
            case ms.Code(text):
                self.plain("Code Block", text.rstrip())
            case ms.References():
                self.references()

    def add(self, style: str) -> Paragraph:
        paragraph = self.document.add_paragraph()
        paragraph._p.style = style_id(style)  # by name, python-docx searches every style each time
        if self.last is None and style != "Title":
            paragraph.paragraph_format.space_before = Pt(12)
        self.last = paragraph
        return paragraph

    def plain(self, style: str, text: str) -> Paragraph:
        paragraph = self.add(style)
        self.run(paragraph, text)
        return paragraph

    def set(
        self, line: ms.Line, add: Callable[[str], Paragraph], style: str, then: str = ""
    ) -> None:
        """Each further line is a paragraph: Word stretches a justified line before a line break."""
        paragraph = add(style)
        for part in line:
            if isinstance(part, ms.Mark):
                (self.footnote if self.table_notes is None else self.table_note)(paragraph, part)
                continue
            for index, text in enumerate(part.text.split("\n")):
                paragraph = add(then or style) if index else paragraph
                self.run(paragraph, text, RUN_STYLES[part.style])

    def run(self, paragraph: Paragraph, text: str, style: str = "") -> None:
        if not text:
            return
        run = paragraph.add_run(writable(text))._r
        if style:
            run.style = style_id(style)
        language = language_of(text) if any(map(str.isalpha, text)) else self.report.language
        if language == "zh":  # else quotation marks and dashes take the Latin font
            run.get_or_add_rPr().get_or_add_rFonts().set(qn("w:hint"), "eastAsia")

    def footnote(self, paragraph: Paragraph, mark: ms.Mark) -> None:
        self.run(self.shell.footnote(paragraph), " " + self.cite(mark))

    def table_note(self, paragraph: Paragraph, mark: ms.Mark) -> None:
        assert self.table_notes is not None
        number = self.table_notes.setdefault(mark, len(self.table_notes) + 1)
        self.run(paragraph, self.say("table_note", number=number), "footnote reference")

    def cite(self, mark: ms.Mark) -> str:
        say, texts = self.say, []
        for note in mark.notes:
            self.places[note.source.id][note.place] = None
            texts += [note_text(note, say) + quote_text(note, say), link_of(note.source)]
        return " ".join(filter(None, texts))

    def table_with_notes(self, rows: Sequence[Sequence[ms.Line]]) -> None:
        notes: dict[ms.Mark, int] = {}
        self.table_notes = notes
        self.table(rows, _widths(rows))
        self.table_notes = None
        for mark, number in notes.items():
            self.plain("Table Note", f"{self.say('table_note', number=number)} {self.cite(mark)}")

    def references(self) -> None:
        say = self.say
        for source in listed_sources(self.report):
            places = say.join("semicolon", self.places[source.id])
            cited = say("cited", places=places) + say("stop") if places else ""
            paragraph = self.plain(
                "Bibliography", say.join("space", [full_text(source, "", say), cited])
            )
            if link := link_of(source):
                self.run(paragraph, " ")
                self.shell.link(paragraph, link)

    def table(self, rows: Sequence[Sequence[ms.Line]], shares: Sequence[float]) -> None:
        above = self.last or self.add("Table Text")  # Word joins tables that touch
        above.paragraph_format.space_after = Pt(8)
        above.paragraph_format.keep_with_next = True
        table = self.document.add_table(len(rows), len(shares), TABLE_STYLE)
        table.autofit = False
        widths = [Mm(self.design.text_width_mm * share / sum(shares)) for share in shares]
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        for index, (row, lines) in enumerate(zip(table.rows, rows, strict=True)):
            properties = row._tr.get_or_add_trPr()
            if max(count_words(_text_of(line)) for line in lines) <= WORDS_KEPT_TOGETHER:
                properties.append(element("cantSplit"))
            if not index:
                properties.append(element("tblHeader"))
            for cell, line, width in zip(row.cells, lines, widths, strict=True):
                cell.width = width
                self.fill(cell, line, keep_with_next=not index)
        self.last = None

    def fill(self, cell: _Cell, line: ms.Line, *, keep_with_next: bool) -> None:
        def add(style: str) -> Paragraph:
            paragraph: Paragraph = cell.add_paragraph()
            paragraph._p.style = style_id(style)
            paragraph.paragraph_format.keep_with_next = keep_with_next or None
            return paragraph

        cell._tc.remove(cell.paragraphs[0]._p)
        self.set(line, add, "Table Text")


def _balanced(title: str, design: Design) -> str:
    """A Chinese title of two lines turns at a pause, not wherever the first line is full."""
    fits = int(Mm(design.text_width_mm).pt // design.title_size)
    if design.language != "zh" or len(title) <= fits:
        return title
    pauses = (found.end() for found in re.finditer("[？！。；：，、]", title))
    turns = [at for at in pauses if len(title) - fits <= at <= fits]
    at = min(turns, key=lambda at: abs(2 * at - len(title)), default=0)
    return f"{title[:at]}\n{title[at:]}" if at else title


def _text_of(line: Iterable[ms.Text | ms.Mark]) -> str:
    return "".join(part.text for part in line if isinstance(part, ms.Text))


def _widths(rows: Sequence[Sequence[ms.Line]]) -> list[float]:
    """By the square root of each column's longest cell, so that short columns stay legible."""
    columns = ([_text_of(cell) for cell in cells] for cells in zip(*rows, strict=True))
    # A word cannot be broken, so a long one counts for more.
    longest = (max(max(count_words(t), *map(len, _WORD.findall(t)), 0) for t in c) for c in columns)
    return [(2 + size) ** 0.5 for size in longest]
