import docx
import pytest
from docx.shared import RGBColor

from tests.agents.readers.files import MARKED, MARKED_WITHOUT_HIDING
from tests.agents.readers.samples import raw_word, read, saved, texts

EVERY = MARKED | MARKED_WITHOUT_HIDING
M = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'


def last_line(document):
    return texts(document)[-1]


@pytest.mark.parametrize("name", EVERY)
def test_a_struck_figure_is_left_out_and_told(name):
    document = read(name, EVERY[name]([("工本费为", ""), ("50", "struck"), ("80元。", "")]))
    assert last_line(document) == "工本费为80元。"
    assert document.skipped == ("struck-out text (1 place)",)


@pytest.mark.parametrize("name", EVERY)
def test_a_power_stays_a_power_and_a_note_is_no_figure(name):
    runs = [("光速约为3×10", ""), ("8", "raised"), ("米每秒", ""), ("12", "raised"), ("。", "")]
    assert last_line(read(name, EVERY[name](runs))) == "光速约为3×10⁸米每秒。"


@pytest.mark.parametrize("name", MARKED)
def test_hidden_text_is_left_out_and_told(name):
    document = read(name, MARKED[name]([("申请获准。", ""), ("申请被驳回。", "hidden")]))
    assert (last_line(document), document.skipped) == ("申请获准。", ("hidden text (1 place)",))


def test_white_text_is_hidden_on_the_page_but_not_in_a_table():
    file = docx.Document()
    paragraphs = [file.add_paragraph("Granted."), file.add_table(1, 1).cell(0, 0).paragraphs[0]]
    for paragraph, text in zip(paragraphs, (" Refused.", "On blue."), strict=True):
        paragraph.add_run(text).font.color.rgb = RGBColor(255, 255, 255)
    assert texts(read("a.docx", saved(file))) == ["Granted.", "On blue."]


def test_the_stronger_rule_of_a_style_sheet_wins():
    sheet = ".x {display:none} #y.x {display:block} @media print {p {display:none}} ]bad {top:0}"
    page = f'<style>{sheet}</style><p class="x">Old.<p class="x" id="y">New.'
    assert read("a.html", page).text == "New."


def test_an_article_that_waits_for_a_script_is_read():
    page = "<style>#app {display:none}</style><div id=app><p>The ferry sails daily.</div>"
    assert read("a.html", page).text == "The ferry sails daily."


def omml(math):
    math = math.replace("[", "<m:r><m:t>").replace("]", "</m:t></m:r>")
    run = "<w:r><w:t>{}</w:t></w:r>".format
    return raw_word(f"<w:p>{run('即')}<m:oMath {M}>{math}</m:oMath>{run('。')}</w:p>")


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("a.docx", omml("[1]<m:f><m:num>[1]</m:num><m:den>[2]</m:den></m:f>"), "1 1/2"),
        ("a.docx", omml("<m:f><m:num>[a+1]</m:num><m:den>[3]</m:den></m:f>"), "(a+1)/3"),
        ("a.docx", omml("<m:sSup><m:e>[10]</m:e><m:sup>[-3]</m:sup></m:sSup>"), "10⁻³"),
        ("a.docx", omml("<m:rad><m:deg/><m:e>[2]</m:e></m:rad>"), "√2"),
        ("a.html", "即<math><mfrac><mn>2</mn><mn>3</mn></mfrac></math>。", "2/3"),
        ("a.html", "即<math><msup><mn>2</mn><mn>10</mn></msup></math>。", "2¹⁰"),
        ("a.html", "即1<sup>2</sup>/<sub>3</sub>。", "1 2/3"),
        ("a.html", "即101<sub>2</sub>和CO<sub>2</sub>。", "101₂和CO2"),
        ("a.html", "即2<sup>0.5</sup>。", "2^(0.5)"),
        ("a.tex", r"即$1\frac{2}{3}$。", "1 2/3"),
        ("a.tex", r"即$3\times10^8$。", "3×10⁸"),
        ("a.tex", r"即$\sqrt{10^{4}}$。", "√10⁴"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_equation_keeps_its_value(name, content, shown):
    assert read(name, content).text == f"即{shown}。"


def field(settings):
    return f"<w:r><w:fldChar><w:ffData>{settings}</w:ffData></w:fldChar></w:r>"


def test_a_form_shows_what_was_chosen():
    text = "<w:r><w:t>{}</w:t></w:r>".format
    ticked = field('<w:checkBox><w:default w:val="1"/></w:checkBox>')
    entries = '<w:result w:val="1"/><w:listEntry w:val="甲级"/><w:listEntry w:val="乙级"/>'
    prompt = f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{text('请选择')}</w:sdt>"
    line = field("<w:checkBox/>") + text("同意") + ticked + text("不同意，")
    file = raw_word(f"<w:p>{line}{field(f'<w:ddList>{entries}</w:ddList>')}{prompt}</w:p>")
    page = (
        "<input type=checkbox>同意<input type=checkbox checked>不同意，"
        "<select><option>甲级<option selected>乙级</select><input value=搜索>"
    )
    assert read("a.docx", file).text == read("a.html", page).text == "☐同意☑不同意，乙级"


def test_a_style_sheet_applies_to_a_page_of_unclosed_tags():
    page = "<style>div div span {display:none}</style>" + "<div>" * 1500 + "Shown.<span>Not.</span>"
    assert read("a.html", page).text == "Shown."


@pytest.mark.parametrize(
    "power",
    [
        "<style>sup {vertical-align: baseline} a {display: none}</style><sup>6</sup>",
        '<span style="position: relative; top: -4pt; font-size: 70%">6</span>',
    ],
)
def test_a_power_that_is_shifted_into_place(power):
    assert read("a.html", f"<p>It holds 10{power} litres.").text == "It holds 10⁶ litres."
