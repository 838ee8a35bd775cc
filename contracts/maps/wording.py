"""The words that code puts on a map, in English and in Chinese."""

from factdesk.contracts.values import Language

WORDING: dict[str, tuple[str, str]] = {
    "graph": ("Graph", "关系图"),
    "tree": ("Tree", "知识树"),
    "timeline": ("Timeline", "时间线"),
    "empty": ("Nothing here yet", "暂无内容"),
    "cut_down": (
        "({shown} of {whole} items; the JSON has all)",
        "（共 {whole} 项，显示 {shown} 项；全部见 JSON）",
    ),
    # Kinds of edge.
    "depends_on": ("depends on", "依赖"),
    "improves": ("improves", "改进"),
    "influences": ("influences", "影响"),
    "uses": ("uses", "使用"),
    "contrasts": ("contrasts with", "对比"),
    "extends": ("extends", "扩展"),
    "replaces": ("replaces", "取代"),
    "applies_to": ("applies to", "适用于"),
    # A deep dive.
    "year_and_alias": (
        "The year agrees, and the title is one that the alias table gives.",
        "年份一致，且标题与别名表相符。",
    ),
    "year_and_label": (
        "The year agrees, and the title holds the label.",
        "年份一致，且标题包含该名称。",
    ),
    "year": (
        "Only the year agrees; this may be another paper.",
        "仅年份一致，可能并非同一篇论文。",
    ),
    "label": (
        "The title holds the label or an alias, but no year confirms it.",
        "标题包含该名称或其别名，但没有年份可以印证。",
    ),
    "identifier": ("The node's DOI or arXiv id names it.", "由节点的 DOI 或 arXiv 编号确定。"),
    "none": (
        "No paper that the services found matches, so this is from the map alone.",
        "论文服务的结果中没有相符的论文，以下仅依据本图。",
    ),
    "no_service": (
        "No paper service answered, so this is from the map alone.",
        "论文服务均未应答，以下仅依据本图。",
    ),
    "services_off": (
        "No paper service is turned on, so this is from the map alone.",
        "未启用论文服务，以下仅依据本图。",
    ),
    "no_keywords": (
        "The paper services search in English, so this is from the map alone. "
        "An English alias would let them search.",
        "论文服务只能用英文检索，以下仅依据本图。添加英文别名后即可检索。",
    ),
    "related": ("“{one}” {relation} “{other}”.", "“{one}”{relation}“{other}”。"),
    "more_edges": ("It has {count} more edges.", "另有 {count} 条关系。"),
    "in_tree": ("In the tree: {path}.", "在知识树中：{path}。"),
    "in_timeline": ("{time}: {label}.", "{time}：{label}。"),
    "alone": ("Nothing else on the map is linked to it yet.", "图中尚无与之相连的内容。"),
}


def say(key: str, language: Language, **values: object) -> str:
    return WORDING[key][language == "zh"].format(**values)
