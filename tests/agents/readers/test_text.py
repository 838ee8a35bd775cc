import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.agents.readers.decoding import decode, decode_as
from factdesk.contracts.errors import Unreadable
from tests.agents.readers.samples import block_with, read, texts

SIMPLIFIED = ["申请材料", "办理时限为十个工作日。", "青川市2024年GDP增长5%", "姓名,年龄\n张三,30"]
TRADITIONAL = ["申請材料", "辦理時限為十個工作日。", "臺北市人口", "請於3月1日前繳交。"]
WESTERN = ["café", "It’s £5 – “cheap”", "Größe: 5 m²", "Información en español", "déjà été", "€20"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(text, "gb18030") for text in SIMPLIFIED + TRADITIONAL]
    + [(text, "big5") for text in TRADITIONAL]
    + [(text, "cp1252") for text in WESTERN]
    + [
        ("Fees 收费 rose.", name)
        for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    ]
    + [("부산항은 올해 화물 사백만 톤을 처리했다.", "euc-kr")]
    + [("横浜港の貨物は四百万トンでした。", name) for name in ("euc-jp", "shift_jis")]
    + [("Порт принял четыре миллиона тонн грузов, что на шесть процентов больше.", "cp1251")],
)
def test_short_files_decode(text, encoding):
    assert read("a.txt", text.encode(encoding)).text == text


def test_utf8_cut_off_in_a_character_is_still_utf8():
    assert read("a.txt", "港口全年完成货物吞吐量四百万吨".encode()[:-1]).text.startswith(
        "港口全年完成"
    )


def test_nuls_and_invisible_marks_do_no_harm():
    rest = " Most of it was grain." * 20
    data = f"Car\0go\u200b rose\x1b[0m by six per cent.{rest}"
    assert read("a.txt", data).text == f"Cargo rose by six per cent.{rest}"


def test_accents_stored_apart_join_their_letters():
    assert read("a.txt", "Cafe\u0301 Wharf").text == "Caf\u00e9 Wharf"


def test_binary_data_is_refused():
    with pytest.raises(Unreadable) as refusal:
        read("a.txt", bytes(range(256)) * 20)
    assert refusal.value.code == "not_text"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("width", [40, 60, 72, 80])
def test_wrapped_lines_become_paragraphs(width, line_end):
    paragraphs = [
        "The harbour at North Quay handled 4.2 million tonnes of cargo in 2023, says the Port"
        " Authority. Most of it was grain bound for Lisbon and Porto, and the rest was timber.",
        "港口全年完成货物吞吐量四百二十万吨，比上年增长百分之六，其中粮食占一半以上，其余主要是木材和建筑材料，全年没有发生安全事故。",
    ]
    lines = [*textwrap.wrap(paragraphs[0], width), "", *textwrap.wrap(paragraphs[1], width // 2)]
    assert texts(read("a.txt", line_end.join(lines))) == paragraphs


def test_short_lines_stay_apart():
    lines = ["Opening hours", "Monday to Friday", "Closed on holidays", "Phone: 0100 000"]
    assert texts(read("a.txt", "\n".join(lines))) == lines


@pytest.mark.parametrize(
    "paragraph",
    [
        "1. FC Nordhafen is a football club.",
        "1984. It was a dry year.",
        "2*3*4 is 24, and a < b but c > d.",
        "It cost $5 and then $6.",
        "They sang ``Harbour Lights'' and ``Low Tide''.",
        "Retrieved from `` the archive `` in May.",
        "Use vector<int> or <name> here, as a <b and c> d.",
        "The value f[x](y) is snake_case_name.",
        "[1]: Smith",
        "电话138****0000，姓名____，车号（95**）及（70**）。",
        "It takes 5~~10 days, or 20~~30.",
    ],
)
def test_prose_saved_as_markdown_survives(paragraph):
    for indent in ("", "    "):
        document = read("a.md", f"# \n\n{indent}{paragraph}\n")
        assert (document.text, document.about.title) == (paragraph, "")
        assert document.blocks[0].is_evidence


def test_markdown_marks_come_off():
    document = read(
        "a.md",
        "--- \nauthor: Port Authority\ndate: 2024-01-05\n---\n# The *Port*\n"
        "<!-- draft\n\nnote -->\n"
        "## Fees\n> A **berth** costs\n> [20 `EUR`](https://port.example/f)[^1] for 10<sup>2</sup>"
        " [m][u].\n\n- **注意：**须预约\n\n| Item | Fee |\n|-|-|\n| Crane | 5 |\n\n"
        "```\nx = *y*\n```\n"
        "[^1]: Since May.\n\n[u]: https://port.example/u\n",
    )
    assert [(b.kind, t) for b, t in zip(document.blocks, texts(document), strict=True)] == [
        ("heading", "The Port"),
        ("heading", "Fees"),
        ("paragraph", "A berth costs 20 EUR for 10² m."),
        ("list_item", "注意：须预约"),
        ("table_row", "Item: Crane; Fee: 5"),
        ("code", "x = *y*"),
        ("footnote", "[1] Since May."),
    ]
    assert block_with(document, "berth").locator.headings == ("Fees",)
    assert (document.about.authors, document.about.date) == (("Port Authority",), "2024-01-05")


def test_a_text_file_of_hash_comments_keeps_its_lines_as_evidence():
    assert texts(read("a.txt", "# of berths: 12\nCranes: 5"), "heading") == []


_WORDS = "第一条 |一、|（二）|申请材料|目录|References|1. |word|2023年5月1日|。"
_TAGS = "<td>|<tr>|<table>|<li>|<dl><dt>|<dd>|<sup>"
_MARKS = '#*_`|>-[]()<:：,;"\n\n\n \t\0\u200b'
_FRAGMENTS = st.sampled_from([*_MARKS, *_WORDS.split("|"), *_TAGS.split("|")])


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(_FRAGMENTS, max_size=40), st.sampled_from(["a.md", "a.txt", "a.html", "a.csv"]))
def test_blocks_always_tile_the_text(fragments, name):
    try:
        document = read(name, "".join(fragments))
    except Unreadable as refusal:
        assert refusal.__cause__ is None  # refused on purpose, not by a fault in the reader
        return
    assert "\n".join(texts(document)) == document.text
    assert all(text.strip() for text in texts(document))
    assert not set("\0\u200b") & set(document.text)


@pytest.mark.parametrize("declared", ["windows-1252", "iso-8859-1", "utf-8", "us-ascii"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("公共自行车每次租用的免费时长为六十分钟，押金在三个工作日内退还。", "gbk"),
        ("臺北市公共自行車每次租用的免費時長為六十分鐘。", "big5"),
        ("Le café coûte 3 € à Genève ——— c’est trop cher…", "cp1252"),
        ("The fare is £3.", "cp1252"),
    ],
)
def test_a_page_that_declares_its_editors_default_charset(text, encoding, declared):
    page = f'<html><head><meta charset="{declared}"></head><body><p>{text}</p></body></html>'
    assert read("a.html", page.encode(encoding)).text == text


def test_chinese_after_a_long_start_in_ascii():
    text = "1001,42\n" * 400_000 + "北京市人民政府,上海市人民政府\n"
    assert decode(text.encode("gbk")) == text


@pytest.mark.parametrize("declared", ["gbk", "gb2312", "big5"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [(SIMPLIFIED[1], "gbk"), (TRADITIONAL[1], "gbk"), (TRADITIONAL[1], "big5")],
)
def test_gbk_and_big5_are_told_apart_whichever_is_declared(text, encoding, declared):
    assert read("a.html", f"<meta charset={declared}><p>{text}".encode(encoding)).text == text
    assert decode_as(text.encode(encoding), declared) == text
