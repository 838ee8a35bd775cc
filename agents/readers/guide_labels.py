"""The labels under which government service guides (办事指南) give their facts."""

import re

from factdesk.agents.readers.markers import is_item, without_number
from factdesk.contracts.documents import GuideField

_ACT = "(?:办理|办事|受理|申请|申办|申报|审批|许可|办结|服务|准予批准的?)"
_PLACE = "(?:窗口|地点|地址|机构|部门|单位|场所)"
_WAY = "(?:电话|方式|途径|渠道|热线)"
_SPELLINGS: dict[GuideField, str] = {
    "conditions": f"{_ACT}(?:条件|资格|标准)",
    "materials": (
        f"(?:{_ACT}|[所需应须]{{0,2}}(?:要|当)?(?:提交|提供|携带|准备)的?"
        f"|{_ACT}?(?:所需要?|需要)的?|必[备要])"
        f"{_ACT}?[材资]料(?:清单|目录|列表|名称)?"
        "|[材资]料(?:清单|目录|列表)"
    ),
    "fees": f"{_ACT}?收费(?:标准|项目|情况|依据|信息|金额|项目名称)?|是否收费|{_ACT}费用|费用标准",
    "time_limit": f"(?:法定|承诺){_ACT}?(?:时限|期限)|(?:法定|承诺)办结时间|{_ACT}(?:时限|期限)",
    "window": (
        f"(?:现场|窗口)?(?:办理|办事|受理|办公|承办){_PLACE}|服务窗口|窗口(?:地址|名称|地点|位置)"
    ),
    "contact": (f"(?:咨询|联系|监督|投诉|办公){{1,2}}{_WAY}|(?:咨询|监督|投诉){{2}}|咨询服务"),
    "procedure": f"(?:网上|窗口|线上|线下|现场)?{_ACT}(?:基本)?(?:流程|程序|步骤|环节)(?:图|说明)?",
}
# 收费标准及依据, 办理地点和时间: one known label, and one more noun.
_LABELS = {
    field: re.compile(f"(?:{spelling})(?:(?:[及和与、/]|及其)\\w{{2,6}})?")
    for field, spelling in _SPELLINGS.items()
}
# Guides have these too. They are not kept, but each ends the field before it.
_OTHER_LABEL = re.compile(
    "(?:设定|设立|法律|政策|办理|实施|审批|法定)依据|事项(?:名称|编码|类型|类别)|基本(?:信息|编码)"
    "|(?:办理|办公|受理|工作)时间|(?:办理|审批)(?:结果|形式|方式)|结果(?:送达|样本|名称)|常见问题"
    "|注意事项|温馨提示|备注|(?:服务|适用|受理|申请)(?:对象|范围)|(?:实施|决定)(?:主体|机关|机构)"
    "|数量限制|交通指引|表格下载|特别程序|中介服务|办件类型|权利[和与]?义务"
    "|(?:共同)?(?:实施|事项|通办|行使|权力|办理|服务)\\w{0,2}(?:范围|层级|类别|对象|部门|内容|来源|查询)"
)
# These end a field too, but are about the page.
_PAGE_LABEL = re.compile("附件(?:下载)?|(?:信息)?来源|(?:发布|更新)(?:时间|日期|机构)|责任编辑")
_JOINED = re.compile("及其|[及和与、/]")
_LIST_TITLE = re.compile(
    r"[^。；：，]{4,60}[材资]料(?:清单|目录|列表|一览表)(?:[（(][^。]{1,60}[）)])?"
)
_SIMPLIFIED = str.maketrans(
    "辦請報審許結務準點機構門單場電話徑熱線條資標應須當攜帶備錄稱費項況據額諾時間現諮詢聯繫絡監訴網驟環節圖說與",
    "办请报审许结务准点机构门单场电话径热线条资标应须当携带备录称费项况据额诺时间现咨询联系系监诉网骤环节图说与",
)
_DECORATION = re.compile(r"[（(][^）)]{0,12}[）)]|[\s【】\[\]*。]|[:：]$")
LONGEST_LABEL = 30


def field_of(label: str) -> GuideField | None:
    """The field that the whole of `label` names, with or without its number and colon."""
    bare = _bare(label)
    found = (field for field, known in _LABELS.items() if known.fullmatch(bare))
    return next(found, None) if bare else None


def is_label(text: str) -> bool:
    """Whether it names a field, or another usual part of a guide."""
    return bool(field_of(text) or _OTHER_LABEL.fullmatch(_bare(text))) or is_page_label(text)


def is_page_label(text: str) -> bool:
    return bool(_PAGE_LABEL.fullmatch(_bare(text)))


def fields_of(label: str) -> list[GuideField]:
    """办理流程及时限 names two."""
    second = _JOINED.split(_bare(label))[1:2]
    others = [field_of(prefix + name) for name in second for prefix in ("", "办理")]
    return list(dict.fromkeys(filter(None, [first, *others]))) if (first := field_of(label)) else []


def names_materials(text: str) -> bool:
    """Whether it is the title of a list of materials, which names its service too."""
    return bool(_LIST_TITLE.fullmatch(text)) and not is_item(text)


def _bare(label: str) -> str:
    if len(label) > LONGEST_LABEL or label.isascii():
        return ""
    return _DECORATION.sub("", without_number(label)).translate(_SIMPLIFIED)
