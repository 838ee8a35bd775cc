import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from factdesk.agents.readers.figure_pictures import figure_of
from factdesk.agents.readers.figures import caption_label, labels_in
from factdesk.agents.readers.page_request import PageRequest
from tests.agents.readers.samples import pdf

RED, BLUE, BLACK = (255, 0, 0), (0, 0, 255), (0, 0, 0)
FIRST, SECOND = "Figure 1: Crossings by month.", "Figure 2: Fares by route."
PROSE = "The ferry ran on every day of the year but three, and it was seldom late or full."


def picture(*stripes):
    made = Image.new("RGB", (200 * len(stripes), 120))
    for at, colour in enumerate(stripes):
        made.paste(colour, (200 * at, 0, 200 * (at + 1), 120))
    made.save(saved := io.BytesIO(), "PNG")
    saved.seek(0)
    return saved


def colours(data):
    """Of the three, those that it has. Text is black."""
    found = Image.open(io.BytesIO(data)).convert("RGB").getcolors(2**24) if data else []
    return {colour for _, colour in found} & {RED, BLUE, BLACK}


def cut(data, caption):
    return colours(figure_of(data, PageRequest(1, caption=caption)))


def word(*parts, change=lambda body: None):
    file = docx.Document()
    for part in parts:
        file.add_paragraph(part) if isinstance(part, str) else file.add_picture(part)
    change(file.element.body)
    file.save(saved := io.BytesIO())
    return saved.getvalue()


def page(*parts, left=72):
    """From the top down: a line of text, or a box of one colour."""

    def draw(canvas):
        at = 760
        canvas.setFont("Helvetica", 11)
        for part in parts:
            if isinstance(part, str):
                canvas.setFillColorRGB(0, 0, 0)
                canvas.drawString(72, at := at - 22, part)
            else:
                canvas.setFillColorRGB(*(each / 255 for each in part))
                canvas.rect(left, at := at - 132, 300, 120, stroke=0, fill=1)

    return pdf(draw)


@pytest.mark.parametrize(
    ("text", "named", "own"),
    [
        ("Figure 3: Sales by region", ["3"], "3"),
        ("Fig. 2.1 Sales", ["2.1"], "2.1"),
        ("图3-2 各市产值", ["3-2"], "3-2"),
        ("Figure 3 shows more than Figure 12.", ["3", "12"], ""),
        ("图3显示，产值上升（见图4）。", ["3", "4"], ""),
        ("Exhibit 2", [], ""),
        ("力图2025年建成，configure 3 nodes.", [], ""),
    ],
)
def test_a_caption_is_told_from_a_mention(text, named, own):
    assert (labels_in(text), caption_label(text)) == (named, own)


def test_in_a_pdf_each_caption_gets_its_own_drawing_and_no_running_text():
    under = page(PROSE, RED, FIRST, BLUE, SECOND, PROSE)
    over = page(PROSE, FIRST, RED, SECOND, BLUE, PROSE)
    for data in (under, over):
        assert (cut(data, FIRST), cut(data, SECOND)) == ({RED}, {BLUE})


def test_the_labels_of_a_drawing_are_part_of_it():
    assert cut(page(RED, "Jan  Feb", FIRST), FIRST) == {RED, BLACK}


def test_in_word_each_caption_gets_its_own_picture():
    under = word(PROSE, picture(RED), FIRST, "", picture(BLUE), SECOND)
    over = word(PROSE, FIRST, picture(RED), SECOND, picture(BLUE), PROSE)
    for data in (under, over):
        assert (cut(data, FIRST), cut(data, SECOND)) == ({RED}, {BLUE})


def test_notes_and_titles_between_a_caption_and_its_picture_do_not_give_it_another():
    note = "Source: the harbour office."
    for parts in ((RED, note, FIRST, BLUE, note, SECOND), (FIRST, RED, note, SECOND, BLUE, note)):
        in_word = word(*(each if isinstance(each, str) else picture(each) for each in parts))
        for data in (in_word, page(*parts)):
            assert (cut(data, FIRST) - {BLACK}, cut(data, SECOND) - {BLACK}) == ({RED}, {BLUE})
    far = page(FIRST, *["A title"] * 4, RED, SECOND, BLUE)
    assert cut(far, SECOND) == {BLUE}


def test_a_caption_with_no_picture_beside_it_gets_none():
    assert cut(word(picture(RED), PROSE, FIRST), FIRST) == set()
    assert cut(word(picture(RED), FIRST, SECOND), SECOND) == set()
    assert cut(page(RED, *[PROSE] * 5, FIRST), FIRST) == set()
    assert cut(page(RED, FIRST, SECOND), SECOND) == set()
    assert cut(page(RED, FIRST), "A caption that the page does not have") == set()


def test_what_an_author_cropped_or_hid_is_not_shown():
    def crop(body):
        next(body.iter("{*}blip")).addnext(parse_xml(f'<a:srcRect {nsdecls("a")} r="50000"/>'))

    def hide(body):
        next(body.iter("{*}docPr")).set("hidden", "1")

    assert cut(word(picture(RED, BLUE), FIRST), FIRST) == {RED, BLUE}
    assert cut(word(picture(RED, BLUE), FIRST, change=crop), FIRST) == {RED}
    assert cut(word(picture(RED), FIRST, change=hide), FIRST) == set()
