"""Every place, company and person here is fictional, but for the provinces."""

# ruff: noqa: E501

import random

import pytest

from factdesk.agents.readers.formats import read_document
from factdesk.agents.reading.context import contexts_of, names_subject, same_subject
from factdesk.contracts.documents import Block, Document
from tests.shared_data import DATA, needs_data


class Read:
    def __init__(self, text, name="text.md"):
        self.document = read_document(name, text.encode())
        self.contexts = contexts_of(name, self.document)

    def span(self, words):
        start = self.document.text.index(words)
        return start, start + len(words)

    def at(self, words):
        return self.contexts.at(*self.span(words))

    def frame(self, words):
        return self.at(words).years, self.at(words).mood


REPORT = """# 2025年青岚市政府工作报告

发布日期：2025年1月10日

## 一、过去一年和五年工作回顾

过去一年，全市地区生产总值增长5.8%，比2023年加快0.4个百分点。

一是产业稳步升级。规上工业企业新增42家，力争2027年达到500家。二是民生持续改善。新增学位3000个。

五年来，累计新增就业12万人。

建成公园36座。

## 二、今年工作安排

主要预期目标是：地区生产总值增长6%左右，城镇新增就业2万人。

去年开工的跨江大桥完成投资8亿元。

抓好以下工作：

（1）改造老旧小区40个；

（2）新建停车位5000个。

## 三、加强政府自身建设

压减一般性支出10%。
"""


@pytest.mark.parametrize(
    ("words", "years", "mood"),
    [
        ("全市地区生产总值增长5.8%，比2023年加快0.4个百分点。", (2024,), "result"),
        ("规上工业企业新增42家，", (2024,), "result"),
        ("力争2027年达到500家。", (2027,), "plan"),
        ("新增学位3000个。", (2024,), "result"),
        ("建成公园36座。", (2020, 2021, 2022, 2023, 2024), "result"),
        ("城镇新增就业2万人", (2025,), "plan"),
        ("去年开工的跨江大桥完成投资8亿元。", (2024,), "result"),
        ("新建停车位5000个", (2025,), "plan"),
        ("压减一般性支出10%。", (2025,), "plan"),
    ],
)
def test_a_work_report_looks_back_and_ahead(words, years, mood):
    assert Read(REPORT).frame(words) == (years, mood)


def test_headings_include_those_that_open_a_paragraph():
    read = Read(REPORT)
    assert read.at("新增学位").headings == ("一、过去一年和五年工作回顾", "二是民生持续改善")
    assert read.contexts.is_heading(*read.span("一是产业稳步升级。"))
    assert not read.contexts.is_heading(*read.span("新增学位3000个。"))


def test_a_clause_and_an_item_keep_their_lead():
    read = Read(REPORT)
    assert read.at("城镇新增就业2万人").lead == "主要预期目标是："
    assert read.at("新建停车位").lead == "抓好以下工作："
    assert read.at("压减一般性支出").lead == ""


def test_a_report_with_no_headings_turns_to_plans_at_its_targets():
    text = "过去一年，全县粮食产量达到30万吨。\n\n新修公路80公里。\n\n主要预期目标是：粮食产量31万吨。\n\n新修公路90公里。"
    read = Read(text, "2025年白沙县政府工作报告.txt")
    assert (read.contexts.subject, read.contexts.year) == ("白沙县", 2025)
    assert read.frame("新修公路80公里") == ((2024,), "result")
    assert read.frame("新修公路90公里") == ((2025,), "plan")


def test_in_december_the_past_year_is_the_one_that_is_ending():
    read = Read(
        "# 远山公司简报\n\n发布日期：2024年12月20日\n\n一年来，销量增长9%。\n\n明年，新开门店20家。"
    )
    assert read.frame("销量增长9%") == ((2024,), "result")
    assert read.frame("新开门店20家") == ((2025,), "plan")


RELEASE = """# Larkmouth Foods, Inc. Reports Fiscal 2023 Results

Date: 2024-02-20

## Full year

Sales rose to $410 million compared to $380 million in fiscal 2022. The company bakes bread.

“We believe that demand will hold,” said Ida Corvid.

(Dollars in thousands)

| Segment | 2023 | 2022 |
|---|---|---|
| Bakery | 2,015 | 1,870 |

## Fiscal 2024 Outlook

Sales of $430 million to $450 million.
"""


def test_an_earnings_release():
    read = Read(RELEASE)
    assert same_subject(read.contexts.subject, "Larkmouth Foods")
    assert read.frame("Sales rose to $410 million") == ((2023,), "result")
    assert read.frame("$380 million") == ((2022,), "result")
    assert read.frame("The company bakes bread.") == ((), "")
    assert read.frame("Sales of $430 million") == ((2024,), "plan")
    assert (read.at("demand will hold").speaker, read.at("demand will hold").mood) == (
        "Ida Corvid",
        "view",
    )
    assert (read.at("1,870").years, read.at("1,870").unit) == ((2022,), "Dollars in thousands")
    assert read.at("Bakery").years == (2022, 2023)


@pytest.mark.parametrize(
    ("title", "text", "subject"),
    [
        ("2024年浙江经济运行情况", "增长5%。", "浙江"),
        ("浙江省青岚市2024年统计公报", "全市增长5%。", "青岚市"),
        ("青岚2024年经济运行简况", "青岚市统计局发布数据，全市增长5%。", "青岚市"),
        ("太湖南岸生态修复纪实", "水质改善。", ""),
        ("智慧城市建设方案", "全市推进。", ""),
        ("远山科技股份有限公司2024年年度报告", "收入增长。", "远山科技股份有限公司"),
        ("中华人民共和国渔港法（2020年修订）", "第一条 保护渔港。\n\n第二条 建设渔港。", "渔港法"),
        ("Harbour review", "Issued by: Neverport Audit Office\n\nIt is late.", "Neverport Audit Office"),
        ("A quieter crossing", "The ferry is new.", ""),
        ("Corvid Haulage Annual Report 2024", "It had 640 staff.", "Corvid Haulage"),
        ("青禾物流2024年年度报告", "员工640人。", "青禾物流"),
        ("Annual Report 2024", "It had 640 staff.", ""),
    ],
)  # fmt: skip
def test_whose_document_it_is(title, text, subject):
    assert Read(f"# {title}\n\n{text}").contexts.subject == subject


@pytest.mark.parametrize(
    ("title", "issuer"),
    [
        ("白沙县2025年政府工作报告", "白沙县人民政府"),
        ("2025年青岚市政府工作报告", "青岚市人民政府"),
        ("白沙县2025年政府工作报告解读", ""),
        ("一图读懂白沙县政府工作报告", ""),
    ],
)
def test_a_governments_own_report_is_official(title, issuer):
    about = Read(f"# {title}\n\n全年接待游客90万人次。").document.about
    assert (about.issuer, about.official) == (issuer, bool(issuer))


def test_a_part_can_have_a_subject_of_its_own():
    read = Read("# 两地简况\n\n## 一、青岚市\n\n游客320万人次。\n\n## 二、白沙县\n\n游客90万人次。")
    assert [read.at(words).subject for words in ("320万", "90万")] == ["青岚市", "白沙县"]


def test_a_name_is_not_found_inside_other_words():
    assert names_subject("湖南去年增长", "湖南省")
    assert not names_subject("太湖南岸的湿地", "湖南省")
    assert not names_subject("Larkmouth Foodstuffs", "Larkmouth Foods, Inc.")


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        (
            "Ida Corvid: Is it late?\n\nTom Ardent (Harbour Board): Yes.\n\nIt needs 3 months."
            "\n\nIda Corvid: Thank you.",
            {"late": "Ida Corvid", "3 months": "Tom Ardent", "Thank": "Ida Corvid"},
        ),
        (
            "# 新闻发布会实录\n\n时间：2025年1月8日\n\n主持人：请提问。\n\n白鹭：工程已经开工。\n\n投资8亿元。",
            {"2025年": "", "请提问": "主持人", "投资8亿元": "白鹭"},
        ),
        (
            "反对者认为，该政策导致失业率上升。物价也在上涨。\n\n该政策于去年施行。",
            {"导致失业率": "反对者", "物价": "反对者", "去年施行": ""},
        ),
        (
            "Name: North Quay\n\nPhone: 555 0100\n\nName: Gull Island\n\nPhone: 555 0101",
            {"North Quay": "", "0101": ""},
        ),
    ],
)
def test_a_speaker_holds_for_the_whole_turn(text, speakers):
    read = Read(text)
    assert {words: read.at(words).speaker for words in speakers} == speakers


def test_an_article_is_a_rule_whatever_its_dates():
    read = Read("# 渔港条例\n\n第一条 渔船将于到港后登记。\n\n第二条 本条例自2030年1月1日起施行。")
    assert read.frame("渔船将于") == ((), "rule")
    assert read.frame("本条例自2030年") == ((2030,), "rule")


def test_what_is_not_known_stays_unknown():
    context = Read("今年游客较多，有2000人登岛。").at("有2000人登岛")
    assert (context.subject, context.years, context.mood) == ("", (), "")


def test_any_span_of_any_text_has_a_context():
    pieces = "今年|2024年|过去五年|，|。|：|（一）|一是|张三|认为|In 2019|, |. |;|the past few years| |\n|…"
    for seed in range(300):
        chance = random.Random(seed)
        lines = ["".join(chance.choices(pieces.split("|"), k=chance.randint(1, 9))) for _ in "abc"]
        text, blocks = "", []
        for line in lines:
            kind = chance.choice(["paragraph", "list_item", "table_row", "heading"])
            blocks.append(Block(len(text), len(text + line), kind))
            text += line + "\n"
        contexts = contexts_of("2025.txt", Document(text, tuple(blocks)))
        start = chance.randrange(len(text))
        years = contexts.at(start, chance.randint(start, len(text))).years
        assert list(years) == sorted(set(years)), seed


@needs_data
@pytest.mark.parametrize(
    ("name", "words", "expected"),
    [
        ("2025年四川省政府工作报告.docx", "经济总量达到64697亿元", ("四川省", (2024,), "result")),
        ("2025年浙江省政府工作报告.docx", "生产总值增长5.5%左右", ("浙江省", (2025,), "plan")),
        ("2025年广东省政府工作报告.docx", "建设122个“就业驿站”", ("广东省", (2025,), "plan")),
        ("2023年国务院政府工作报告.txt", "全年国内生产总值增长3%", ("全国", (2022,), "result")),
    ],
)
def test_real_work_reports(name, words, expected):
    document = read_document(name, (DATA / "documents" / "policy" / name).read_bytes())
    start = document.text.index(words)
    context = contexts_of(name, document).at(start, start + len(words))
    assert (context.subject, context.years, context.mood) == expected
