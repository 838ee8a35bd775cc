"""PDF. PDFium gives characters and lines; these modules work out how a person reads them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

import pypdfium2
import pypdfium2.raw as pdfium
from msgspec.structs import replace

from factdesk.agents.readers import limits
from factdesk.agents.readers.extras import check_ocr
from factdesk.agents.readers.left_out import on_pages
from factdesk.agents.readers.marks import Marks
from factdesk.agents.readers.paper_year import paper_year
from factdesk.agents.readers.pdf.cover import take_cover
from factdesk.agents.readers.pdf.drawing import Drawing, drawing_of
from factdesk.agents.readers.pdf.flow import pieces_of
from factdesk.agents.readers.pdf.geometry import Page
from factdesk.agents.readers.pdf.ruled import lift_tables
from factdesk.agents.readers.pieces import Extract, clean
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import Failure, failure

_UNMAPPED = re.compile("[\ufffd\ue000-\uf8ff]")  # drawn with a font that does not say what it shows
_STAMP_CHARACTERS = 60  # a scan may carry a little real text: a page number, the scanner's name
_MARGIN_CHARACTERS = 400  # fewer may be just the running header and footer
_SCAN, _LARGE_PICTURE, _PICTURE = 0.6, 0.1, 0.02  # shares of a page that pictures cover
_Content = Literal["text", "figure", "scan", "damaged"]


def extract(data: bytes) -> Extract:
    with open_pdf(data) as document:
        limits.check_pages(len(document))
        has_xfa = document.get_formtype() == pdfium.FORMTYPE_XFA_FULL
        pages: list[Page] = []
        marks = Marks()
        untold: defaultdict[Failure, list[int]] = defaultdict(list)  # what was left out, where
        numbers: defaultdict[_Content, list[int]] = defaultdict(list)
        for number in range(1, len(document) + 1):
            try:
                drawing, content = _read(document[number - 1], number, marks)
            except pypdfium2.PdfiumError:
                drawing, content = Drawing(), "damaged"
            pages += drawing.pages
            for cause in _left_out(drawing, content):
                untold[cause].append(number)
            numbers[content].append(number)
        year = _year(document)
        scans, damaged = numbers["scan"], numbers["damaged"]
        skipped = [on_pages(damaged, failure("file.part.damaged"))] if damaged else []
        skipped += [failure("file.part.form_fields")] if has_xfa else []
        skipped += [failure("file.part.attached_files")] if document.count_attachments() else []
        try:
            recognised = _recognised(document, scans)
        except Unreadable as obstacle:
            if all(page.number in scans for page in pages):
                raise
            skipped.append(on_pages(scans, obstacle.failure))
        else:
            pages = [page for page in pages if page.number not in scans] + recognised
            numbers["figure"] += scans
    pieces = pieces_of(sorted(pages, key=lambda page: page.number))
    with_text = {page.number for page in pages if page.runs or page.tables}
    if unread := sorted(set(numbers["figure"]) - with_text):
        skipped.append(on_pages(unread, failure("file.part.only_pictures")))
    skipped += [on_pages(where, cause) for cause, where in untold.items()]
    cover = take_cover(pieces)
    return Extract(pieces, replace(cover, date=cover.date or year), skipped + marks.skipped())


def _year(document: pypdfium2.PdfDocument) -> str:
    """A paper's imprint stands in the margins, which are no part of its text."""
    try:
        return paper_year(document[0].get_textpage().get_text_range().splitlines())
    except pypdfium2.PdfiumError:
        return ""


def _left_out(drawing: Drawing, content: _Content) -> Iterator[Failure]:
    if content == "scan":
        return  # OCR reads all that shows
    if content == "text" and _LARGE_PICTURE < drawing.pictured < _SCAN:
        yield failure("file.part.pictures")
    if drawing.has_aside:
        yield failure("file.part.watermarks")
    if drawing.has_comments:
        yield failure("file.part.comments")


def open_pdf(data: bytes) -> pypdfium2.PdfDocument:
    try:
        document = pypdfium2.PdfDocument(data)
        if document.get_formtype() != pdfium.FORMTYPE_XFA_FULL:
            document.init_forms()
        return document
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise limits.password_needed() from error
        raise Unreadable(failure("file.damaged_pdf"), code="damaged_file") from error


def _read(source: pypdfium2.PdfPage, number: int, marks: Marks) -> tuple[Drawing, _Content]:
    drawing = drawing_of(source, number, marks)
    source.close()
    text = "".join(run.text for page in drawing.pages for run in page.runs)
    has_figure = drawing.pictured > _PICTURE or drawing.paths > 100  # outlined text, perhaps
    content: _Content = "text"
    if len(_UNMAPPED.findall(text)) > 0.3 * len(text):
        drawing.pages, content = [], "scan"
    elif len(text) < _STAMP_CHARACTERS and (drawing.pictured > _SCAN if text else has_figure):
        content = "scan"
    elif len(text) < _MARGIN_CHARACTERS and has_figure:
        content = "figure"
    for page in drawing.pages:
        page.runs = [run for run in page.runs if clean(run.text).strip("\ufffd ")]
        lift_tables(page)
        for run in page.runs:  # no table is left to find, and words are most of the memory
            run.words = ()
    return drawing, content


def _recognised(document: pypdfium2.PdfDocument, numbers: list[int]) -> list[Page]:
    if not numbers:
        return []
    check_ocr(len(numbers))
    from factdesk.agents.readers.pdf.ocr import PIXELS, recognise

    pages = []
    for number in numbers:
        source = document[number - 1]
        pages.append(
            recognise(source.render(scale=PIXELS / max(source.get_size())).to_pil(), number)
        )
        source.close()
    return pages
