"""Text under a shape, on a slide and in Word."""

import io

import pptx
import pytest
from lxml import etree
from PIL import Image
from pptx.enum.shapes import MSO_SHAPE

from tests.agents.readers.samples import raw_word, read, saved, texts

HIDDEN = ("hidden text (1 place)",)
IN_DOUBT = ("what a shape covers, so text under it may be quoted (1 place)",)
OLD, NEW = "The fare is 5 dollars.", "The fare is 7 dollars."


def slide_with_old_fare():
    """Its text box spans 4,000 to 6,000 across, and 4,500 to 5,500 down."""
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    slide.shapes.add_textbox(0, 90_000, 9000, 900).text = NEW
    old = slide.shapes.add_textbox(4000, 4500, 2000, 1000)
    old.text = OLD
    return deck, slide, old


def is_covered(deck):
    document = read("a.pptx", saved(deck))
    assert NEW in document.text
    assert document.skipped == (() if OLD in document.text else HIDDEN)
    return OLD not in document.text


@pytest.mark.parametrize(
    ("outline", "box", "degrees", "covers"),
    [
        (MSO_SHAPE.RECTANGLE, (4000, 4500, 2000, 1000), 0, True),
        (MSO_SHAPE.RECTANGLE, (4100, 4500, 2000, 1000), 0, False),
        (MSO_SHAPE.RECTANGLE, (4500, 4000, 1000, 2000), 90, True),
        (MSO_SHAPE.RECTANGLE, (4000, 4500, 2000, 1000), 90, False),
        (MSO_SHAPE.RECTANGLE, (3500, 3500, 3000, 3000), 30, True),
        (MSO_SHAPE.ROUNDED_RECTANGLE, (3900, 4400, 2200, 1200), 0, True),
        (MSO_SHAPE.ROUNDED_RECTANGLE, (4000, 4500, 2000, 1000), 0, False),
        (MSO_SHAPE.OVAL, (3500, 4250, 3000, 1500), 0, True),
        (MSO_SHAPE.OVAL, (3900, 4400, 2200, 1200), 0, False),
        (MSO_SHAPE.DONUT, (0, 0, 10_000, 10_000), 0, False),
    ],
)
def test_a_shape_in_the_themes_fill_covers_what_its_outline_holds(outline, box, degrees, covers):
    deck, slide, _ = slide_with_old_fare()
    slide.shapes.add_shape(outline, *box).rotation = degrees
    assert is_covered(deck) == covers


@pytest.mark.parametrize(
    ("fill", "covers"), [("own", True), ("none", False), ("faint", False), ("behind", False)]
)
def test_only_an_opaque_shape_in_front_covers(fill, covers):
    deck, slide, old = slide_with_old_fare()
    box = slide.shapes.add_textbox(0, 0, 10_000, 10_000)
    if fill != "none":
        box.fill.solid()
        box.fill.fore_color.rgb = pptx.dml.color.RGBColor(255, 255, 255)
    if fill == "faint":
        colour = box.element.find(".//{*}srgbClr")
        etree.SubElement(colour, colour.tag.replace("srgbClr", "alpha"), val="40000")
    if fill == "behind":
        old.element.addprevious(box.element)
    assert is_covered(deck) == covers


@pytest.mark.parametrize(
    ("kind", "mode", "covers"), [("JPEG", "RGB", True), ("PNG", "RGBA", False)]
)
def test_a_photograph_covers(kind, mode, covers):
    deck, slide, _ = slide_with_old_fare()
    picture = io.BytesIO()
    Image.new(mode, (4, 4)).save(picture, kind)
    slide.shapes.add_picture(picture, 0, 0, 10_000, 10_000)
    assert is_covered(deck) == covers


@pytest.mark.parametrize(("left", "covers"), [(3000, True), (5000, False)])
def test_a_shape_covers_from_where_its_group_was_moved_and_stretched(left, covers):
    deck, slide, _ = slide_with_old_fare()
    group = slide.shapes.add_group_shape()
    group.shapes.add_shape(MSO_SHAPE.RECTANGLE, 50_000, 50_000, 100, 100)
    group.left, group.top, group.width, group.height = left, 4000, 4000, 2000
    assert is_covered(deck) == covers


@pytest.mark.parametrize(("moves", "covers"), [("the cover", False), ("another", True)])
def test_only_a_shapes_own_animation_lifts_it(moves, covers):
    deck, slide, _ = slide_with_old_fare()
    cover = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, 0, 0, 10_000, 10_000)
    moving = cover if moves == "the cover" else slide.shapes[0]
    slide.element.append(etree.XML(f'<timing><spTgt spid="{moving.shape_id}"/></timing>'))
    assert is_covered(deck) == covers


def test_a_covered_title_is_left_out():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = OLD
    slide.shapes.add_shape(
        MSO_SHAPE.RECTANGLE, 0, 0, deck.slide_width, deck.slide_height
    ).text = NEW
    assert is_covered(deck)


def paragraph(text, *shapes):
    return f"<w:p>{''.join(shapes)}<w:r><w:t>{text}</w:t></w:r></w:p>"


def shape(left, top, width, height, text="", *, layer=1, behind=0, **given):
    """In points. The text is 468 points wide, and its type has 10."""
    given = {"wrap": "wrapNone", "fill": "solidFill", "origin": "paragraph"} | given
    left, top, width, height = (12_700 * each for each in (left, top, width, height))
    inside = text and f"<txbx><w:txbxContent>{paragraph(text)}</w:txbxContent></txbx>"
    return (
        f'<w:r><w:drawing><anchor behindDoc="{behind}" relativeHeight="{layer}">'
        f'<positionH relativeFrom="column"><posOffset>{left}</posOffset></positionH>'
        f'<positionV relativeFrom="{given["origin"]}"><posOffset>{top}</posOffset></positionV>'
        f'<extent cx="{width}" cy="{height}"/><{given["wrap"]}/><graphic><graphicData><wsp>'
        f'<spPr><prstGeom prst="rect"/><{given["fill"]}/></spPr>{inside}'
        "</wsp></graphicData></graphic></anchor></w:drawing></w:r>"
    )


@pytest.mark.parametrize(
    ("cover", "told"),
    [
        (shape(-3, -3, 200, 18, NEW), HIDDEN),
        (shape(-3, -3, 200, 18, NEW, behind=1), ()),
        (shape(-3, -3, 200, 18, NEW, fill="noFill"), ()),
        (shape(-3, -3, 200, 18, NEW, wrap="wrapSquare"), ()),  # the text moves aside
        (shape(300, -3, 100, 18, NEW), ()),
        (shape(-3, 200, 200, 18, NEW), ()),
        (shape(50, -3, 30, 18, NEW), IN_DOUBT),
        (shape(-3, 90, 200, 18, NEW, origin="page"), IN_DOUBT),
    ],
    ids=["over", "behind", "clear", "wrapped", "beside", "below", "in part", "placed on the page"],
)
def test_a_word_paragraph_under_a_box(cover, told):
    document = read("a.docx", raw_word(paragraph(OLD, cover)))
    assert texts(document) == ([NEW] if told == HIDDEN else [OLD, NEW])
    assert document.skipped == told


def test_a_box_covers_the_paragraphs_after_its_own_as_far_as_it_surely_reaches():
    body = paragraph(OLD, shape(0, 0, 468, 27)) + paragraph("It was 4.") + paragraph(NEW)
    document = read("a.docx", raw_word(body))
    assert (texts(document), document.skipped) == ([NEW], ("hidden text (2 places)",))


def test_a_paragraph_that_runs_on_below_a_box_is_read():
    text = " ".join([OLD] * 20)
    document = read("a.docx", raw_word(paragraph(text, shape(0, 0, 468, 18))))
    assert (document.text, document.skipped) == (text, IN_DOUBT)


def test_a_word_text_box_under_another():
    boxes = shape(0, 50, 200, 30, NEW, layer=2), shape(10, 55, 150, 20, OLD)
    document = read("a.docx", raw_word(paragraph("", *boxes)))
    assert (texts(document), document.skipped) == ([NEW], HIDDEN)
