import pytest

from factdesk.agents.readers.paper_year import paper_year
from tests.agents.readers.samples import block_with, read, word


@pytest.mark.parametrize(
    ("page", "title"),
    [
        ("<title>Document</title><h2>渔船年检</h2><p>每年一次。", "渔船年检"),
        ("<title>无标题文档</title><p>每年一次。", ""),
        ("<p>类型<p>许可<h3>渔船年检</h3><p>每年一次。", "渔船年检"),
        ("<p>类型<p>许可<p>每年一次。", ""),
        ("<title>Port rules</title><h2>Scope</h2><p>All ships.", "Port rules"),
    ],
)
def test_a_placeholder_gives_way_to_a_real_title(page, title):
    assert read("a.html", page).about.title == title


@pytest.mark.parametrize(
    ("imprints", "year"),
    [
        (["arXiv:2004.04906v3 [cs.CL] 30 Sep 2020"], "2020"),
        (["Received 3 May 2018", "Coastal Studies 12 (2019) 101–118"], "2019"),
        (["收稿日期：2020-11-04", "文章编号：1000-1234(2021)03-0001-09"], "2021"),
        (["Published as a conference paper at ICLR 2022"], "2022"),
        (["Tides were first forecast in 1924 (Smith, 1999)."], ""),
    ],
)
def test_a_papers_year_comes_from_its_imprint(imprints, year):
    assert paper_year(["Tides", "Abstract", *imprints]) == year
    assert paper_year(["Tides", *imprints]) == ""


def test_a_paper_saved_as_text_gets_its_year():
    assert (
        read("a.txt", "Tides\n\nAbstract\n\nThey turn.\n\n© 2019 Harbour Trust").about.date
        == "2019"
    )


def filed(*lines):
    guide = read("a.docx", word(*lines)).guide
    return {field: [span.quote for span in spans] for field, spans in guide.items() if spans}


def test_a_guide_that_never_names_itself_and_joins_two_fields():
    steps = "窗口于2个工作日内办结。"
    assert filed("渔船过户", "需要携带的材料", "1.船舶证书", "办理程序和期限", steps) == {
        "materials": ["1.船舶证书"],
        "procedure": [steps],
        "time_limit": [steps],
    }


@pytest.mark.parametrize("numbers", [("",) * 7, [f"{n}、" for n in "一二三四五六七"]])
def test_every_label_is_filed_and_an_empty_field_takes_nothing(numbers):
    lines = [
        "事项名称：渔船过户",
        "办理流程：",
        "通办范围：全市",
        "收费标准：不收费",
        "承诺时限：2日",
        "预约办理：0000-1234567",
        "受理条件：船籍在本市",
    ]
    lines = [number + line for number, line in zip(numbers, lines, strict=True)]
    found = filed(*lines)
    assert "procedure" not in found
    assert found["other"] == ["事项名称：渔船过户", "通办范围：全市"]
    assert found["contact"] == ["预约办理：0000-1234567"]
    assert read("a.docx", word(*lines)).about.title == "渔船过户"


def test_lists_of_materials_that_stand_alone_keep_their_scopes():
    title = ["青川市渔业企业申请", "贷款贴息的材料清单"]
    lines = [*title, "（适用合作社）", "1.章程", *title, "（适用个人）", "1.身份证"]
    assert filed(*lines) == {"materials": ["1.章程", "1.身份证"]}
    document = read("a.docx", word(*lines))
    assert document.about.title == "".join(title)
    assert block_with(document, "身份证").locator.headings[-1] == "（适用个人）"
