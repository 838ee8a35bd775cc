import pytest

from factdesk.contracts.documents import About, Locator
from tests.agents.readers.samples import block_with, read, texts, word

LAW = """青川市港口条例
（2015年3月2日青川市第五届人民代表大会常务委员会第二次会议通过　\
根据2021年6月9日青川市第六届人民代表大会常务委员会第九次会议\
《关于修改〈青川市港口条例〉的决定》修正　自2021年8月1日起施行）
目　录
第一章　总则
第二章　经营
第一章　总则
第一条　为了加强港口管理，制定本条例。
第二章　经营
第一节　许可
第二条　申请许可，应当提交下列申请材料：
（一）申请书
（二）营业执照
第一条规定的港口，不适用前款。
第三条　办理时限为二十日。
"""


@pytest.mark.parametrize(
    "document", [read("a.txt", LAW), read("a.docx", word(*LAW.splitlines()))], ids=["text", "word"]
)
def test_a_law_keeps_chapters_articles_and_items(document):
    place = Locator(headings=("第二章 经营", "第一节 许可"), article="第二条")
    assert texts(document, "list_item") == ["（一）申请书", "（二）营业执照"]
    assert block_with(document, "营业执照").locator == place
    assert block_with(document, "不适用前款").locator == place
    assert block_with(document, "二十日").locator.article == "第三条"
    assert texts(document, "contents") == ["目 录", "第一章 总则", "第二章 经营"]
    assert document.guide is None
    assert document.about == About(
        title="青川市港口条例",
        issuer="青川市人民代表大会常务委员会",
        date="2021-06-09",
        version="2021年修正",
        official=True,
    )


def test_an_official_paper_names_its_issuer_number_and_date():
    lines = [
        "青川市人民政府办公室文件",
        "青政办发〔2024〕7号",
        "关于加强港口安全的通知",
        "各区人民政府：",
    ]
    lines += [
        "一、总体要求",
        "（一）工作目标",
        "到2025年，事故减少一半。",
        "（二）组织领导",
        "各区要明确专人。",
    ]
    document = read("a.txt", "\n".join([*lines, "青川市人民政府办公室", "二〇二四年三月五日"]))
    assert document.about == About(
        title="关于加强港口安全的通知",
        issuer="青川市人民政府办公室",
        number="青政办发〔2024〕7号",
        date="2024-03-05",
        official=True,
    )
    assert block_with(document, "专人").locator.headings == ("一、总体要求", "（二）组织领导")


def test_a_work_report_is_told_apart_by_place_and_year():
    lines = ["政府工作报告", "——2025年1月9日在青川市第七届人民代表大会第四次会议上", "各位代表："]
    about = read("a.txt", "\n".join([*lines, "现在，我代表市人民政府向大会报告工作。"])).about
    assert about == About(
        "2025年青川市政府工作报告", "青川市人民政府", date="2025-01-09", official=True
    )


@pytest.mark.parametrize(
    "text",
    [
        "# 国务院印发《港口规划》\n\n2023年5月1日，国务院发布了规划，文号为国发〔2023〕1号。",
        "# 港口法\n\n2003年6月28日第十届全国人民代表大会常务委员会第三次会议通过\n\n"
        "这部法律影响很大。",
        "# Harbour\n\nBy 2020 the port had closed. Version 2 of the plan came on 5 May 2021.",
    ],
)
def test_what_a_text_merely_mentions_is_not_its_origin(text):
    about = read("a.md", text).about
    assert about == About(title=about.title)


def test_a_few_words_between_prose_are_a_heading_unless_they_state_a_figure():
    prose = "港口全年完成货物吞吐量四百二十万吨，比上年增长百分之六。" * 3
    document = read("a.txt", "\n".join([prose, "2024年工作回顾", prose, "新增泊位3个", prose]))
    assert texts(document, "heading") == ["2024年工作回顾"]


def test_a_company_notice_is_not_official():
    about = read(
        "a.txt", "关于放假的通知\n全体员工休假三天。\n青川市港务有限公司办公室\n2024年1月2日"
    ).about
    assert (about.issuer, about.official) == ("青川市港务有限公司办公室", False)


def test_labelled_details_are_taken():
    text = "Port Review\n\nPublisher: Port Authority\nVersion: 2.1\nPublished: 3 May 2021\n"
    about = read("a.txt", text + "Last updated: June 4, 2022\n\nCargo rose.").about
    assert about == About("Port Review", "Port Authority", date="2022-06-04", version="2.1")


def test_contents_and_bibliography_are_not_evidence():
    document = read(
        "a.md",
        "# Ports\n\nContents\n\nCargo ........ 1\n\nCranes ........ 2\n\n## Cargo\n\n"
        "Cargo rose.\n\n"
        "## References\n\n- Port Authority (2020). Cargo fell.\n\n## Appendix\n\nCranes rust.",
    )
    evidence = [document.text[b.start : b.end] for b in document.blocks if b.is_evidence]
    assert evidence == ["Cargo rose.", "Cranes rust."]


@pytest.mark.parametrize("heading", ["References", "Contents", "Sources"])
def test_a_chapter_that_only_shares_their_name_is_evidence(heading):
    document = read("a.md", f"# Guide\n\n## {heading}\n\nOne name\n\nIt points at a value.")
    assert block_with(document, "points").is_evidence
