"""A file is read or refused, and a sound one is never called damaged because a reader slipped."""

from functools import cache
from html import escape
from itertools import pairwise

import msgspec
import openpyxl
import pptx
from hypothesis import given
from hypothesis import strategies as st

from factdesk.agents.evidence.library import Library
from factdesk.agents.readers.formats import read_document
from factdesk.agents.reading import passages_of
from factdesk.contracts.errors import Unreadable
from factdesk.gateway.audit.marks import with_marks
from factdesk.gateway.audit.sentences import draft_sentences
from tests.agents.readers.samples import CHINESE_FONT, pdf, raw_word, saved, word, write
from tests.fuzz.inputs import FIGURES, WORDS, damaged, fuzz, pieces, prose, soup, unzipped, zipped

MARKDOWN = pieces(
    r"""⏎#␣ ⏎###␣ ⏎-␣ ⏎1.␣ ⏎␣␣␣␣ ⏎>␣ ⏎```⏎ ⏎---⏎ ⏎===⏎ ⏎| | |⏎ ⏎|a|b|⏎|-|-|⏎ ** _ ` \ [^1] ⏎[^1]:␣
    [1] ⏎[1]␣ [a](b) ![a]( ⏎[a]:␣ <br> <table><tr><td> </table> <!-- --> &amp; &#0; &#xD800;
    ---⏎title:␣ ⏎date:␣ ⟦0⟧ ⟦9⟧ $$"""
)
_TAGS = "p div h1 h3 ul ol li dl dt dd table thead tr td th caption pre sup a nav title article"
HTML = [f"<{slash}{tag}>" for tag in _TAGS.split() for slash in ("", "/")] + pieces(
    """<br> <table><tr><td> <td␣colspan=0> <td␣colspan=² <td␣colspan=²> <td␣rowspan=99999>
    <td␣rowspan=2␣colspan=3> <th␣colspan=-1> <ol␣start=-5><li> <ol␣start=①><li> <li␣value=x>
    <ol␣type=i␣start=0><li> <ol␣type=a␣start=999999><li> <ol␣reversed> <div␣hidden> <script>
    <meta␣charset=utf-16> <meta␣charset=hex> <meta␣name=date␣content=2024-13-45> <meta␣name=author>
    <script␣type=application/ld+json>[ <?xml␣encoding="x"?> <!-- <![CDATA[ &#0; &#xD800; &#1;"""
)
DELIMITED = [*pieces("""a,b⏎ , , , ⏎ ⏎ " "" ; sep=;⏎ 项目,2024年⏎"""), "\t"]
ENCODINGS = ("utf-8", "utf-8", "utf-8-sig", "gb18030", "utf-16", "big5", "cp1252")

NUMBERS = st.sampled_from(["0", "1", "2", "3", "8", "9", "27", "-1", "4000", "99999"])
FORMATS = st.sampled_from(
    pieces(
        "decimal lowerLetter upperRoman chineseCounting decimalEnclosedCircle ideographTraditional "
        "bullet none"
    )
)
printable = soup(FIGURES, WORDS, most=8).map(lambda t: "".join(filter(str.isprintable, t)))


def read(name, data, *, sound):
    try:
        document = read_document(name, data)
    except Unreadable as refusal:
        if sound and refusal.code == "damaged_file" and refusal.__cause__:
            raise refusal.__cause__ from None
        assert str(refusal).isprintable()
        return None
    text = document.text
    bounds = [0, *(at for block in document.blocks for at in (block.start, block.end)), len(text)]
    assert all(one <= other for one, other in pairwise(bounds))
    assert all(s.quote == text[s.start : s.end] for f in (document.guide or {}).values() for s in f)
    assert b"\\u0000" not in msgspec.json.encode(document).replace(b"\\\\", b"")
    statements = [s for p in passages_of(name, document) for s in p.excerpt.statements]
    assert all(s.text == text[s.start : s.end] for s in statements)
    return document


@fuzz(60)
@given(
    st.tuples(st.just("a.txt"), prose)
    | st.tuples(st.just("a.md"), soup(MARKDOWN, FIGURES, WORDS))
    | st.tuples(st.just("a.html"), soup(HTML, HTML, FIGURES, WORDS, most=50))
    | st.tuples(st.just("a.csv"), soup(DELIMITED, DELIMITED, FIGURES, WORDS)),
    st.sampled_from(ENCODINGS),
)
def test_text_files(file, encoding):
    read(file[0], file[1].encode(encoding, "ignore"), sound=True)


@fuzz(20)
@given(soup(MARKDOWN, WORDS, FIGURES))
def test_a_draft_is_split_whatever_its_marks(text):
    if read("a.md", text.encode(), sound=True):
        marked, pointers = with_marks("a.md", text.encode())
        draft = read_document("a.md", marked)
        assert all(s.text.strip() for s in draft_sentences(draft, pointers, Library([])))


def _value(tag, values):
    return st.just("") | values.map(lambda value: f'<w:{tag} w:val="{escape(value)}"/>')


def _within(tag, *parts):
    return st.tuples(*parts).map(lambda made: f"<w:{tag}>{''.join(made)}</w:{tag.split()[0]}>")


def _some(parts, least=0):
    return st.lists(parts, min_size=least, max_size=3).map("".join)


_numbered = _within("numPr", _value("ilvl", NUMBERS), _value("numId", st.just("1")))
_run = _within("r", _within("t", printable.map(escape)))
_paragraph = _within("p", _within("pPr", _numbered, _value("outlineLvl", NUMBERS)), _some(_run))
_merging = (_value("gridSpan", NUMBERS), _value("vMerge", st.sampled_from(["restart", "continue"])))
_cell = _within("tc", _within("tcPr", *_merging), _paragraph)
_table = _within(
    "tbl", _some(_within("tr", _within("trPr", _value("gridBefore", NUMBERS)), _some(_cell)))
)
_label = _value("lvlText", st.sampled_from(["%1.", "第%1条", "%1.%2", "%9", "%0", "%", ""]))
_levels = (
    _within(f'lvl w:ilvl="{level}"', _value("start", NUMBERS), _value("numFmt", FORMATS), _label)
    for level in (0, 1)
)
_numbering = _within('abstractNum w:abstractNumId="0"', *_levels).map(
    lambda xml: xml + '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
)


@fuzz(15)
@given(_some(_paragraph | _table, 1), _numbering)
def test_word_files(body, numbering):
    read("a.docx", raw_word(body, numbering=numbering), sound=True)


_cells = st.none() | printable | st.integers(-5, 3000) | st.floats(-1e30, 1e30) | st.dates()
_shown = st.sampled_from(
    ["General", "0%", "0.00", "#,##0", "0.0E+0", '0"万"', "yyyy-mm", "[h]", ";;"]
)


@fuzz(8)
@given(st.lists(st.lists(st.tuples(_cells, _shown), max_size=4), max_size=5), st.booleans())
def test_workbooks(rows, merged):
    book = openpyxl.Workbook()
    for row, cells in enumerate(rows, 1):
        for column, (value, shown) in enumerate(cells, 1):
            book.active.cell(row, column, value).number_format = shown
    if merged:
        book.active.merge_cells("A1:B2")
    read("a.xlsx", saved(book), sound=True)


_x, _y = (
    st.sampled_from([-50, 0, 72, 73, 200, 310, 590]),
    st.sampled_from([0, 30, 100, 113, 126, 820]),
)
_writing = st.tuples(_x, _y, st.lists(printable, max_size=3), st.sampled_from([0.01, 6, 10, 24]))


@fuzz(8)
@given(st.lists(_writing, max_size=8), st.lists(st.tuples(_x, _y), max_size=4), st.integers(1, 3))
def test_pdf_layouts(writings, corners, pages):
    def draw(canvas):
        write(canvas, 72, 400, "The ferry carried many passengers across the bay in that year.")
        for x, top, lines, size in writings:
            write(canvas, x, top, *lines, size=size, font=CHINESE_FONT)
        if len(corners) > 1:
            canvas.grid([x for x, _ in corners], [842 - top for _, top in corners])

    read("a.pdf", pdf(*[draw] * pages), sound=True)


@cache
def sound_files():
    book, slides = openpyxl.Workbook(), pptx.Presentation()
    book.active.append(["Route", 2024])
    slides.slides.add_slide(slides.slide_layouts[1]).shapes.title.text = "Ferries"
    return {
        "a.docx": word(
            ("Ferries", "Title"), "It sails daily.", [["Route", "2024"], ["North", "7"]]
        ),
        "a.xlsx": saved(book),
        "a.pptx": saved(slides),
        "a.pdf": pdf(lambda c: write(c, 72, 80, "The ferry sails daily."), pageCompression=0),
    }


@fuzz(20)
@given(st.sampled_from(["a.docx", "a.xlsx", "a.pptx", "a.pdf"]), st.booleans(), st.data())
def test_damaged_files(name, inside, data):
    content = sound_files()[name]
    if inside and name != "a.pdf":
        files = unzipped(content)
        part = data.draw(st.sampled_from(sorted(files)))
        content = zipped(files | {part: data.draw(damaged(files[part]))})
    else:
        content = data.draw(damaged(content))
    read(name, content, sound=False)
