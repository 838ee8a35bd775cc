"""What a PDF holds but does not show, and what it shows outside its text."""

import io

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName, PDFString

from tests.agents.readers.samples import CHINESE_FONT, pdf, read, texts, write

FEE = "办理费用为每件5080元，当场缴纳。"


def chinese(canvas, top, *lines, x=72):
    write(canvas, x, top, *lines, size=12, font=CHINESE_FONT)


def annotate(canvas, kind, box, **entries):
    entries |= {"Type": PDFName("Annot"), "Subtype": PDFName(kind), "Rect": PDFArray(box)}
    canvas._addAnnotation(PDFDictionary(entries))


def picture(colour):
    saved = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(saved, "PNG")
    return ImageReader(saved)


@pytest.mark.parametrize("how", ["line", "bar", "annotation"])
def test_a_struck_figure_does_not_join_the_one_that_replaces_it(how):
    def draw(canvas):
        chinese(canvas, 200, FEE)
        left = 72 + 7 * 12
        right = left + canvas.stringWidth("50", CHINESE_FONT, 12)
        if how == "line":
            canvas.line(left, 646, right, 646)
        elif how == "bar":
            canvas.rect(left, 645.5, right - left, 0.8, stroke=0, fill=1)
        else:
            corners = PDFArray([left, 652, right, 652, left, 640, right, 640])
            annotate(canvas, "StrikeOut", [left, 640, right, 652], QuadPoints=corners)

    document = read("a.pdf", pdf(draw))
    assert (document.text, document.skipped) == (
        "办理费用为每件80元，当场缴纳。",
        ("struck-out text (1 place)",),
    )


def test_an_underline_and_a_line_across_the_page_strike_nothing():
    def draw(canvas):
        chinese(canvas, 200, FEE)
        canvas.line(72, 640.5, 200, 640.5)
        canvas.line(10, 646, 585, 646)

    assert read("a.pdf", pdf(draw)).text == FEE


@pytest.mark.parametrize("how", ["white", "clear", "mode", "tiny", "box", "picture", "annotation"])
def test_text_that_does_not_show_is_left_out_and_told(how):
    def draw(canvas):
        chinese(canvas, 200, FEE, "逾期不予受理。")
        canvas.saveState()
        canvas.setFillGray(1 if how == "white" else 0, alpha=0 if how == "clear" else 1)
        secret = canvas.beginText(72, 500)
        secret.setFont(CHINESE_FONT, 0.5 if how == "tiny" else 12)
        secret.setTextRenderMode(3 if how == "mode" else 0)
        secret.textLine("内部价为30元。")
        canvas.drawText(secret)
        canvas.restoreState()
        if how == "box":
            canvas.rect(68, 494, 200, 20, fill=1)
        if how == "picture":
            canvas.drawImage(picture("navy"), 68, 494, 200, 20)
        if how == "annotation":
            annotate(canvas, "Square", [68, 494, 268, 514], IC=PDFArray([0, 0, 0]))

    document = read("a.pdf", pdf(draw))
    assert document.text.replace("\n", "") == FEE + "逾期不予受理。"
    assert document.skipped == ("hidden text (1 place)",)


def test_a_redaction_takes_only_the_characters_under_it():
    def draw(canvas):
        chinese(canvas, 200, "举报人张某某住在东港。")
        canvas.rect(72 + 36, 638, 36, 16, stroke=0, fill=1)

    assert read("a.pdf", pdf(draw)).text.replace(" ", "") == "举报人住在东港。"


def test_white_on_dark_and_highlighted_text_show():
    def draw(canvas):
        canvas.rect(60, 630, 400, 30, fill=1)
        canvas.setFillGray(1)
        write(canvas, 72, 200, "The quay is open, i.e. it's in use.")
        canvas.setFillGray(0)
        write(canvas, 72, 300, "The fee is 4.50 a day.")
        canvas.setFillColorRGB(1, 1, 0, alpha=0.4)
        canvas.rect(60, 535, 400, 20, stroke=0, fill=1)

    document = read("a.pdf", pdf(draw))
    assert texts(document) == ["The quay is open, i.e. it's in use.", "The fee is 4.50 a day."]
    assert document.skipped == ()


@pytest.mark.parametrize("under", [True, False])
def test_the_text_layer_of_a_scan_is_kept_and_marked(under):
    def draw(canvas):
        if not under:
            canvas.drawImage(picture("ivory"), 0, 0, 595, 842)
        layer = canvas.beginText(72, 500)
        layer.setTextRenderMode(0 if under else 3)
        layer.textLine("The quay was rebuilt after the flood, at a cost of four million dollars.")
        canvas.drawText(layer)
        if under:
            canvas.drawImage(picture("ivory"), 0, 0, 595, 842)

    document = read("a.pdf", pdf(draw))
    assert "four million" in document.text and document.blocks[0].ocr


@pytest.mark.parametrize("how", ["large", "red", "tiled", "slanting"])
def test_a_watermark_stays_out_of_the_sentences(how):
    lines = ["港口管理部门应当自受理之日起二十个工作日内作出决定，并将决定书面告知申请", "人。"]

    def draw(canvas):
        chinese(canvas, 200, *lines)
        canvas.setFillColorRGB(*((0.8, 0, 0) if how == "red" else (0.8, 0.8, 0.8)))
        if how == "slanting":
            canvas.rotate(20)
        for x, top in [(100, 201), (300, 201), (200, 500)] if how == "tiled" else [(200, 205)]:
            write(canvas, x, top, "内部资料", size=12 if how == "tiled" else 40, font=CHINESE_FONT)

    document = read("a.pdf", pdf(draw))
    assert document.text == "".join(lines)
    assert document.skipped == ("page 1: watermarks, stamps or slanting labels",)


def test_a_power_is_no_part_of_its_figure():
    def draw(canvas):
        line = canvas.beginText(72, 600)
        for text, size, rise in (("库容为3×10", 12, 0), ("8", 7, 5), ("立方米。", 12, 0)):
            line.setFont(CHINESE_FONT, size)
            line.setRise(rise)
            line.textOut(text)
        canvas.drawText(line)

    assert read("a.pdf", pdf(draw)).text == "库容为3×10⁸立方米。"


def test_a_forms_answers_stand_beside_their_labels():
    def draw(canvas):
        form = canvas.acroForm
        for top, label in ((100, "船名："), (140, "吨位："), (180, "航区："), (220, "口令：")):
            chinese(canvas, top, label)
        annotate(canvas, "FreeText", [120, 736, 300, 756], Contents=PDFString("海燕号"))
        form.textfield(name="t", value="4,200", x=120, y=696, height=20)
        options = [("Coastal", "c"), ("Inland", "i")]
        form.choice(name="z", value="i", options=options, x=120, y=656, height=20)
        form.textfield(name="p", value="hush", x=120, y=616, height=20, fieldFlags="password")
        for x, label, checked in ((72, "客船", False), (150, "货船", True)):
            form.checkbox(name=f"k{x}", checked=checked, x=x, y=580, size=12)
            chinese(canvas, 260, label, x=x + 14)
        annotate(canvas, "Text", [400, 700, 420, 720], Contents=PDFString("Check this"))

    document = read("a.pdf", pdf(draw))
    lines = [line.replace(" ", "") for line in texts(document)]
    assert lines == ["船名：海燕号", "吨位：4,200", "航区：Inland", "口令：", "☐客船☑货船"]
    assert document.skipped == ("page 1: comments",)


def test_a_large_picture_among_text_is_told():
    def draw(canvas):
        chinese(canvas, 100, *[FEE] * 30)
        canvas.drawImage(picture("navy"), 72, 40, 400, 200)

    assert read("a.pdf", pdf(draw)).skipped == ("page 1: pictures",)
