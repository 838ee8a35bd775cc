"""Draws a report in Word. Every look comes from a named style, so an editor can change it."""

import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from docx.oxml.ns import qn
from docx.shared import Mm, Pt
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from factdesk.agents.text.words import words_in
from factdesk.contracts.language import count_words, language_of
from factdesk.contracts.report import ReportSource
from factdesk.gateway.exports.word.chart import add_chart
from factdesk.gateway.exports.word.design import (
    ANNEX_HEADINGS,
    TABLE_STYLE,
    Design,
    design_for,
    style_id,
)
from factdesk.gateway.exports.word.shell import Shell, element, writable
from factdesk.gateway.render import elements as el
from factdesk.gateway.render.dossier import Dossier
from factdesk.gateway.render.figures import SourceFigure
from factdesk.gateway.render.layout import Layout
from factdesk.gateway.render.references import (
    Note,
    full_text,
    link_of,
    namesakes,
    note_text,
    quote_text,
)
from factdesk.gateway.render.text import unwrap

PARAGRAPH_STYLES = {
    "body": "Body Text",
    "correction": "Body Text",
    "greeting": "Salutation",
    "note": "Table Note",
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
    "heading": "Strong",
    "old": "Old Wording",
    "new": "New Wording",
}
_WORD = re.compile(r"[A-Za-z]+")
WORDS_KEPT_TOGETHER = 80  # Word cuts off a row that may not split and is taller than the page
UPRIGHT_COLUMNS = 5  # a grid with more turns the page
CHANGES_WIDTHS = (14, 43, 43)
PICTURE_PIXELS_PER_MM = 6  # a small picture is not blown up beyond this
PICTURE_HEIGHT_SHARE = 0.45  # of the page
SIDES_WIDTHS = {"zh": (15, 55, 30), "en": (19, 51, 30)}


def write(dossier: Dossier) -> bytes:
    writer = _Writer(dossier.layout)
    writer.write()
    buffer = io.BytesIO()
    writer.document.save(buffer)
    return buffer.getvalue()


class _Writer:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.report, self.say = layout, layout.report, layout.say
        self.design = design_for(self.report.language, official=layout.is_official)
        elements = (each for part in layout.sections for each in part.elements)
        grids = (each for each in elements if isinstance(each, el.Table) and each.kind == "grid")
        if any(len(grid.rows[0]) > UPRIGHT_COLUMNS for grid in grids):
            self.design = replace(self.design, page_mm=self.design.page_mm[::-1])
        self.shell = Shell(self.report, self.design)
        self.document = self.shell.document
        self.closing = False
        self.table_notes: dict[el.Mark, int] | None = None  # while a grid is being set
        self.last_mark: el.Mark | None = None
        self.last_note = ""
        self.last: Paragraph | None = None  # none just after a table
        self.places: dict[str, dict[str, None]] = {source.id: {} for source in layout.references}
        self.namesakes = namesakes(layout.references, self.say)

    def write(self) -> None:
        layout = self.layout
        self.plain("Title", _balanced(layout.title, self.design))
        self.parts([el.Part("", "", layout.opening), *layout.sections])
        self.closing = True
        if layout.is_official and layout.closing:
            self.plain("Annex Mark", self.say("annex"))
            self.plain("Title", self.say("annex_title"))
        self.parts(layout.closing.values())
        self.element(layout.digest)

    def parts(self, parts: Iterable[el.Part]) -> None:
        for part in parts:
            if part.title:
                self.heading(1, part.title)
            for each in part.elements:
                self.element(each)

    def heading(self, level: int, text: str) -> None:
        heading = self.plain(f"Heading {level}", text)
        if self.closing and self.design.official:
            numbers = f'<w:ilvl w:val="{level - 1}"/><w:numId w:val="{ANNEX_HEADINGS}"/>'
            heading._p.get_or_add_pPr().insert(1, element("numPr", numbers))  # after pStyle

    def element(self, part: el.Element) -> None:
        match part:
            case el.Heading(text):
                self.heading(2, text)
            case el.Paragraph(line, role):
                self.set(line, self.add, PARAGRAPH_STYLES[role])
                if role in ("opening", "correction") and self.last:
                    self.last.paragraph_format.keep_with_next = True
            case el.Details(lines):
                for line in lines:
                    self.set(line, self.add, "Report Details")
            case el.Notice(line, items):
                self.set(line, self.add, "Review Notice")
                for item in items:
                    self.plain("Review Notice", f"• {item}")
            case el.Placeholder(text):
                paragraph = self.add("Author Placeholder")
                self.run(paragraph, self.say("flag", text=text), "To Be Written")
            case el.Items(lines, first_number):
                bullet = "Closing Note" if self.closing else "List Bullet"
                for line in lines:
                    style = bullet if first_number is None else "List Number"
                    self.set(line, self.add, style, "List Continue")
            case el.Table(rows, "grid"):
                self.table_with_notes(rows)
            case el.Table(rows, kind):
                self.table(rows, CHANGES_WIDTHS if kind == "changes" else _widths(rows))
            case el.Chart(caption, points):
                add_chart(self.add("Figure"), caption, points, Mm(self.design.text_width_mm))
                self.plain("Caption", caption)
            case el.Figure(picture, caption):
                self.picture(picture)
                self.set(caption, self.add, "Caption")
            case el.Code(text, source):
                code = self.plain("Code Block", text.rstrip())
                if source:
                    code.paragraph_format.keep_with_next = True
                    self.set(source, self.add, "Table Note")
            case el.Sides(sides):
                keys = ("column_side", "column_text", "column_source")
                head = tuple((el.Text(self.say(key)),) for key in keys)
                body: list[Sequence[el.Line]] = [
                    ((el.Text(side.label),), (side.statement,), (el.Text(side.speakers),))
                    for side in sides
                ]
                self.table([head, *body], SIDES_WIDTHS[self.report.language])
            case el.References(sources):
                self.references(sources)

    def picture(self, figure: SourceFigure) -> None:
        design, ratio = self.design, figure.width / figure.height
        tallest = design.page_mm[1] * PICTURE_HEIGHT_SHARE * ratio
        width = min(design.text_width_mm, figure.width / PICTURE_PIXELS_PER_MM, tallest)
        run = self.add("Figure").add_run()
        shape = run.add_picture(io.BytesIO(figure.data), Mm(width), Mm(width / ratio))
        shape._inline.docPr.set("descr", writable(unwrap(figure.caption.quote)))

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
        self, line: el.Line, add: Callable[[str], Paragraph], style: str, then: str = ""
    ) -> None:
        """Each further line is a paragraph: Word stretches a justified line before a line break."""
        paragraph, last = add(style), ""
        for part in el.runs_of(line):
            if isinstance(part, el.Mark):
                if last[-1:].isdigit():  # a note's number would read as a power
                    self.run(paragraph, "\u00a0")
                (self.footnote if self.table_notes is None else self.table_note)(paragraph, part)
                continue
            if part.style == "flag" and last:
                self.run(paragraph, self.say("space"))
            for at, text in enumerate(re.split("(\n+)", part.text)):
                if at % 2:  # an official text sets a quoted list in, but not a new paragraph
                    is_prose = then and self.design.official and len(text) > 1
                    paragraph = add("Body Text" if is_prose else then or style)
                    continue
                self.run(paragraph, text, RUN_STYLES[part.style])
            last = part.text

    def run(self, paragraph: Paragraph, text: str, style: str = "") -> None:
        if not text:
            return
        run = paragraph.add_run(writable(text))._r
        if style:
            run.style = style_id(style)
        language = language_of(text) if any(map(str.isalpha, text)) else self.report.language
        if language == "zh":  # else quotation marks and dashes take the Latin font
            run.get_or_add_rPr().get_or_add_rFonts().set(qn("w:hint"), "eastAsia")

    def footnote(self, paragraph: Paragraph, mark: el.Mark) -> None:
        text = self.cite(mark)
        repeats, self.last_note = mark == self.last_mark or text == self.last_note, text
        text = self.say("same_note") if repeats else text
        self.run(self.shell.footnote(paragraph), " " + text)
        self.last_mark = mark

    def table_note(self, paragraph: Paragraph, mark: el.Mark) -> None:
        assert self.table_notes is not None
        number = self.table_notes.setdefault(mark, len(self.table_notes) + 1)
        self.run(paragraph, self.say("table_note", number=number), "footnote reference")

    def cite(self, mark: el.Mark) -> str:
        """Each source once, with its places in short. The list of references has them in full."""
        say, texts = self.say, []
        for source in dict.fromkeys(note.source for note in mark.notes):
            notes, known = [n for n in mark.notes if n.source == source], self.places[source.id]
            places = say.join("semicolon", dict.fromkeys(note.short_place for note in notes))
            with_file = not known or source.id in self.namesakes
            text = note_text(Note(source, places), say, with_file=with_file)
            texts += [text + "".join(quote_text(note, say) for note in notes), link_of(source)]
            known.update(dict.fromkeys(note.place for note in notes))
        return " ".join(filter(None, [*texts, mark.remark]))

    def table_with_notes(self, rows: Sequence[Sequence[el.Line]]) -> None:
        notes: dict[el.Mark, int] = {}
        self.table_notes = notes
        self.table(rows, _widths(rows))
        self.table_notes = None
        for mark, number in notes.items():
            self.plain("Table Note", f"{self.say('table_note', number=number)} {self.cite(mark)}")

    def references(self, sources: Iterable[ReportSource]) -> None:
        say = self.say
        for source in sources:
            places = say.join("semicolon", self.places[source.id])
            cited = say("cited", places=places) + say("stop") if places else ""
            paragraph = self.plain(
                "Bibliography", say.join("space", [full_text(source, "", say), cited])
            )
            if link := link_of(source):
                self.run(paragraph, " ")
                self.shell.link(paragraph, link)

    def table(self, rows: Sequence[Sequence[el.Line]], shares: Sequence[float]) -> None:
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
            if max(count_words(el.plain_text(line)) for line in lines) <= WORDS_KEPT_TOGETHER:
                properties.append(element("cantSplit"))
            if not index:
                properties.append(element("tblHeader"))
            for cell, line, width in zip(row.cells, lines, widths, strict=True):
                cell.width = width
                self.fill(cell, line, keep_with_next=not index)
        self.last = None

    def fill(self, cell: _Cell, line: el.Line, *, keep_with_next: bool) -> None:
        def add(style: str) -> Paragraph:
            paragraph: Paragraph = cell.add_paragraph()
            paragraph._p.style = style_id(style)
            paragraph.paragraph_format.keep_with_next = keep_with_next or None
            return paragraph

        cell._tc.remove(cell.paragraphs[0]._p)
        self.set(line, add, "Table Text")


def _balanced(title: str, design: Design) -> str:
    """A Chinese title of two lines turns at a pause or after 的 or 和, not where the line ends."""
    fits = int(Mm(design.text_width_mm).pt // design.title_size)
    if design.language != "zh" or len(title) <= fits:
        return title
    pauses = (found.end() for found in re.finditer("[？！。；：，、]", title))
    possible = range(len(title) - fits, fits + 1)
    turns = [at for at in pauses if at in possible]
    turns = turns or [
        b.start
        for a, b in pairwise(words_in(title))
        if b.start in possible and not a.is_content and b.is_content
    ]
    at = min(turns, key=lambda at: abs(2 * at - len(title)), default=0)
    return f"{title[:at]}\n{title[at:]}" if at else title


def _widths(rows: Sequence[Sequence[el.Line]]) -> list[float]:
    """By the square root of each column's longest cell, so that short columns stay legible."""
    columns = ([el.plain_text(cell) for cell in cells] for cells in zip(*rows, strict=True))
    # A word cannot be broken, so a long one counts for more.
    longest = (max(max(count_words(t), *map(len, _WORD.findall(t)), 0) for t in c) for c in columns)
    return [(2 + size) ** 0.5 for size in longest]
