import io

import pypdfium2
import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader

from factdesk.agents.readers import extras, limits
from factdesk.contracts.errors import Unreadable
from tests.agents.readers.samples import CHINESE_FONT, block_with, pdf, read, texts, write

needs_ocr = pytest.mark.skipif(not extras.has_ocr(), reason="the ocr extra is not installed")
LEFT = [
    "The harbour handled more grain than in any",
    "year since the long-term plan began, and ship-",
    "ments of timber held steady under the long-",
    "term contracts that were signed with mills in",
]
RIGHT = [
    "the valley before the flood. Two new cranes",
    "were put to work on the north quay in May,",
    "which cut the time that ships wait by nearly",
]
NEXT_PAGE = [
    "half during the harvest season of that year.",
    "No accident was recorded on the quays.",
]


def framed(number, draw):
    def page(canvas):
        write(canvas, 72, 40, "Port Authority annual review", size=8)
        write(canvas, 280, 810, f"Page {number} of 2", size=8)
        draw(canvas)

    return page


def two_columns(canvas):
    write(canvas, 72, 100, "Harbour Review", size=20, font="Helvetica-Bold")
    write(canvas, 72, 140, "Cargo", size=13, font="Helvetica-Bold")
    for at, line in enumerate(LEFT):  # drawn across the page, not in reading order
        write(canvas, 72, 160 + 13 * at, line)
        write(canvas, 310, 160 + 13 * at, *RIGHT[at : at + 1])


def test_columns_pages_hyphens_and_running_headers():
    document = read(
        "a.pdf", pdf(framed(1, two_columns), framed(2, lambda c: write(c, 72, 160, *NEXT_PAGE)))
    )
    assert texts(document) == [
        "Harbour Review",
        "Cargo",
        "The harbour handled more grain than in any year since the long-term plan began, and"
        " shipments of timber held steady under the long-term contracts that were signed with mills"
        " in the valley before the flood. Two new cranes were put to work on the north quay in May,"
        " which cut the time that ships wait by nearly half during the harvest season"
        " of that year.",
        "No accident was recorded on the quays.",
    ]
    last = document.blocks[-1].locator
    assert (document.about.title, last.page, last.headings) == ("Harbour Review", 2, ("Cargo",))


def test_like_sentences_at_the_top_of_each_page_are_not_headers():
    lines = [f"Berth {number} is closed." for number in (1, 2, 3)]
    pages = [lambda c, line=line: write(c, 72, 60, line) for line in lines]
    assert texts(read("a.pdf", pdf(*pages))) == lines


def chinese(canvas):
    lines = [
        "第一条 为了加强港口管理，维护港口的安全与经营秩序，保护当事人的合法权益，",
        "制定本办法。",
    ]
    write(canvas, 72, 100, *lines, "第二条 办理时限为20日。", size=12, font=CHINESE_FONT)


def test_chinese_lines_join_without_spaces():
    document = read("a.pdf", pdf(chinese))
    assert "合法权益，制定本办法。\n" in document.text
    assert block_with(document, "20日").locator.article == "第二条"


def test_marks_that_are_drawn_after_their_line_fall_into_place():
    def draw(canvas):
        write(canvas, 72, 200, "本办法所称", size=12, font=CHINESE_FONT)
        write(canvas, 144, 200, "港口", size=12, font=CHINESE_FONT)
        write(canvas, 180, 200, "不含渔港。", size=12, font=CHINESE_FONT)
        write(canvas, 72, 300, "第二段。", size=12, font=CHINESE_FONT)
        write(canvas, 132, 200, "「", size=12, font=CHINESE_FONT)
        write(canvas, 168, 200, "」", size=12, font=CHINESE_FONT)

    assert texts(read("a.pdf", pdf(draw)))[0] == "本办法所称「港口」不含渔港。"


@pytest.mark.parametrize("lines", ["grid", "across", "none"])
@pytest.mark.parametrize("sideways", [False, True])
def test_table_rows_keep_their_heads(lines, sideways):
    def draw(canvas):
        if sideways:
            canvas.translate(900, 0)
            canvas.rotate(90)
        write(canvas, 72, 390, "Table 1: Cargo")
        for top, row in ((415, "Port In Out"), (435, "North 4.2 1.0"), (455, "South 1.5 0.3")):
            for x, cell in zip((80, 180, 280), row.split(), strict=True):
                write(canvas, x, top, cell)
        if lines == "grid":
            canvas.grid([72, 172, 272, 372], [442, 422, 402, 382])
        for y in (442, 422, 382) if lines == "across" else ():
            canvas.line(72, y, 372, y)

    assert texts(read("a.pdf", pdf(draw)), "table_row") == [
        "Table 1: Cargo — Port: North; In: 4.2; Out: 1.0",
        "Table 1: Cargo — Port: South; In: 1.5; Out: 0.3",
    ]


def test_a_table_that_runs_on_to_the_next_page_keeps_its_heads():
    def part(*rows):
        def draw(canvas):
            for at, row in enumerate(rows):
                for x, cell in zip((80, 180), row, strict=True):
                    write(canvas, x, 215 + 20 * at, cell)
            canvas.grid([72, 172, 272], [642 - 20 * at for at in range(len(rows) + 1)])

        return draw

    data = pdf(part(("Port", "Depth"), ("North", "9")), part(("South", "8"), ("West", "7")))
    document = read("a.pdf", data)
    assert texts(document)[1:] == ["Port: South; Depth: 8", "Port: West; Depth: 7"]
    assert [block.locator.page for block in document.blocks] == [1, 2, 2]


def test_copy_protection_is_no_obstacle_but_a_password_is():
    protected = pdf(chinese, encrypt=StandardEncryption("", "owner", canCopy=0))
    assert "20日" in read("a.pdf", protected).text
    with pytest.raises(Unreadable, match="password"):
        read("a.pdf", pdf(chinese, encrypt="secret"))


def test_too_many_pages(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 1)
    with pytest.raises(Unreadable, match="2 pages and the limit is 1"):
        read("a.pdf", pdf(chinese, chinese))


def picture_of(draw):
    with pypdfium2.PdfDocument(pdf(draw)) as document:
        return document[0].render(scale=2).to_pil()


def scanned(canvas):
    canvas.drawImage(
        ImageReader(picture_of(lambda c: write(c, 72, 100, *NEXT_PAGE, size=14))), 0, 0, 595, 842
    )


def test_without_ocr_a_scan_says_what_to_install(monkeypatch):
    monkeypatch.setattr(extras, "has_ocr", lambda: False)
    with pytest.raises(Unreadable, match=r"pip install .*rapidocr") as refusal:
        read("a.pdf", pdf(scanned))
    assert refusal.value.code == "needs_ocr"
    (skipped,) = read("a.pdf", pdf(chinese, scanned, scanned)).skipped
    assert skipped.startswith("pages 2–3: ")


@needs_ocr
def test_ocr_reads_only_the_scanned_page_and_marks_it():
    document = read("a.pdf", pdf(chinese, scanned))
    block = block_with(document, "No accident was recorded")
    assert (block.ocr, block.locator.page, document.blocks[0].ocr) == (True, 2, False)


@needs_ocr
def test_ocr_reads_a_picture_that_lies_on_its_side():
    buffer = io.BytesIO()
    picture = picture_of(lambda c: write(c, 72, 100, *NEXT_PAGE, size=14)).crop((0, 100, 900, 400))
    picture.rotate(90, expand=True).save(buffer, "PNG")
    assert read("a.png", buffer.getvalue()).text.replace("\n", " ") == " ".join(NEXT_PAGE)
