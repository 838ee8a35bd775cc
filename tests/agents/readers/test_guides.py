import pytest

from tests.agents.readers.samples import read, word

TITLE = "青川市渔船停泊证办事指南"
FIELDS = [
    ("conditions", "受理条件", ["船籍在本市"]),
    ("materials", "申请材料", ["1.申请表一份", "2.身份证：原件及复印件"]),
    (None, "设定依据", ["《青川市港口条例》第九条"]),
    ("fees", "收费标准及依据", ["不收费"]),
    ("time_limit", "承诺期限", ["5个工作日"]),
    ("window", "办理地点", ["青川市政务中心二楼8号窗口"]),
    (None, "办理时间", ["工作日9:00-17:00"]),
    ("contact", "咨询电话", ["0000-1234567"]),
    ("procedure", "办理流程", ["1.受理：窗口核对材料", "2.发证"]),
    (None, "常见问题", ["可以代办。"]),
]
NUMERALS = [f"十{digit}" for digit in "一二三四五六七八九"] + ["二十"]


def paired_table():
    cells = [cell for _, label, lines in FIELDS for cell in (label, "\n".join(lines))]
    return [[cells[at : at + 4] for at in range(0, len(cells), 4)]]


def labelled(prefixes=("",) * 10):
    for prefix, (_, label, lines) in zip(prefixes, FIELDS, strict=True):
        yield from (
            [f"{prefix}{label}：{lines[0]}"] if len(lines) == 1 else [f"{prefix}{label}：", *lines]
        )


def numbered():
    return labelled([f"{numeral}、" for numeral in NUMERALS])


def headed():
    return [part for _, label, lines in FIELDS for part in [(label, "Heading 2"), *lines]]


def unstyled():
    return [part for _, label, lines in FIELDS for part in [label, *lines]]


def page(*parts):
    def markup(part):
        if isinstance(part, list):
            rows = ("<tr><td>" + "<td>".join(row).replace("\n", "<br>") for row in part)
            return f"<table>{''.join(rows)}</table>"
        return f"<p>{part}</p>" if isinstance(part, str) else f"<h2>{part[0]}</h2>"

    return "".join(map(markup, parts))


def quotes(document):
    assert all(
        document.text[s.start : s.end] == s.quote
        for spans in document.guide.values()
        for s in spans
    )
    return {field: [span.quote for span in spans] for field, spans in document.guide.items()}


@pytest.mark.parametrize("layout", [paired_table, numbered, headed, unstyled, labelled])
@pytest.mark.parametrize(("name", "make"), [("a.html", page), ("a.docx", word)])
@pytest.mark.parametrize("title", [TITLE, "渔船停泊证"])
def test_every_layout_gives_each_field_and_nothing_more(layout, name, make, title):
    found = quotes(read(name, make(title, *layout())))
    for field, label, lines in FIELDS:
        if field:
            assert [quote.removeprefix(f"{label}：") for quote in found[field]] == lines


def test_missing_fields_are_empty_and_a_time_limit_says_which_it_is():
    lines = ["法定时限", "20个工作日", "承诺时限：5个工作日 咨询电话：0000-1", "发布于青川政务网"]
    found = quotes(read("a.html", page(TITLE, *lines)))
    assert found["time_limit"] == ["法定时限：20个工作日", "承诺时限：5个工作日"]
    assert (found["contact"], found["fees"]) == (["咨询电话：0000-1"], [])


@pytest.mark.parametrize(("name", "make"), [("a.html", page), ("a.docx", word)])
def test_tables_under_labels_and_sections_inside_tables(name, make):
    materials = [["序号", "材料名称", "份数"], ["1", "申请表", "2"]]
    form = [
        ["事项名称", "停泊证", "是否收费", "否"],
        ["办理地点", "政务中心"],
        ["办理条件"],
        ["船籍在本市"],
    ]
    found = quotes(read(name, make(TITLE, "一、材料清单", materials, "二、基本信息", form)))
    assert found["materials"] == ["序号：1；材料名称：申请表；份数：2"]
    assert (found["fees"], found["window"]) == (["是否收费：否"], ["办理地点：政务中心"])
    assert found["conditions"] == ["船籍在本市"]


def test_a_form_with_one_known_label_a_row_and_a_list_of_materials_in_it():
    guide = f"""<h1>{TITLE}</h1><table><tr><td>事项名称<td colspan=3>停泊证
    <tr><td rowspan=3>申请材料<td>序号<td>名称<td>份数
    <tr><td>1<td>申请表<td>2<tr><td>2<td>船舶证书<td>1
    <tr><td>法定<br>时限<td>20日<td>实施主体<td>港务局</table><dl><dt>咨询投诉<dd>0000-2</dl>"""
    found = quotes(read("a.html", guide))
    assert found["materials"] == [
        "序号：1；名称：申请表；份数：2",
        "序号：2；名称：船舶证书；份数：1",
    ]
    assert (found["time_limit"], found["contact"]) == (["法定时限：20日"], ["咨询投诉：0000-2"])


def test_a_page_of_divisions_links_and_steps():
    guide = """<div><div>申请材料</div><ul><li><a href="/f?1">登记申请书</a>
    <li><a href="/f?2">身份证明</a></ul></div><div><b>是否收费</b> <i>否</i></div>
    <p>咨询投诉：<br>咨询：0000-1<br>投诉：0000-2<p>五、办理流程<p>（一）受理<p>窗口审核材料。"""
    found = quotes(read("a.html", guide))
    assert (found["materials"], found["fees"]) == (["登记申请书", "身份证明"], ["是否收费 否"])
    assert found["contact"] == ["咨询：0000-1", "投诉：0000-2"]
    assert found["procedure"] == ["（一）受理", "窗口审核材料。"]


def test_a_list_of_materials_in_the_middle_of_a_form():
    form = [["收费项目", "无", "办理时限", "5日"], ["申请材料"], ["序号", "名称", "份数", "备注"]]
    form += [["1", "申请表", "2", "原件"], ["办事流程", "申请、受理"]]
    found = quotes(read("a.docx", word(TITLE, form)))
    assert found["materials"] == ["序号：1；名称：申请表；份数：2；备注：原件"]
    assert found["procedure"] == ["办事流程：申请、受理"]


def test_quoted_articles_do_not_hide_the_fields_after_them():
    lines = ["一、设定依据", "第一条 应当登记。", "第二条 应当缴费。", "第三条 应当年检。"]
    found = quotes(
        read(
            "a.docx",
            word(TITLE, *lines, "二、办理时限", "（一）法定：20日", "三、结果送达", "邮寄"),
        )
    )
    assert found["time_limit"] == ["（一）法定：20日"]


@pytest.mark.parametrize(
    "lines",
    [
        [
            "港口许可办法",
            "第一章 申请条件",
            "第一条 应有码头。",
            "第二章 申请材料",
            "第二条 申请材料应当齐全。",
            "第三章 审批程序",
            "第三条 办理时限为十日。",
        ],
        ["会议通知", "会议定于周五举行。", "联系电话：0000-1", "办公地点：三楼"],
        ["如何写好办事指南", "申请材料和收费标准都要写清楚。"],
        [
            "事项清单",
            [
                ["事项", "办理时限", "办理地点", "咨询电话"],
                *[[name, "5日", "二楼", "0000-1"] for name in "甲乙丙"],
            ],
        ],
    ],
)
def test_what_only_mentions_the_labels_is_no_guide(lines):
    assert read("a.docx", word(*lines)).guide is None
