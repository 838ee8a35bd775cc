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
    "by_hand": ("by hand", "手工添加"),
    "by_model": ("by a model", "模型推断"),
    # Kinds of edge.
    "depends_on": ("depends on", "依赖"),
    "improves": ("improves", "改进"),
    "influences": ("influences", "影响"),
    "uses": ("uses", "使用"),
    "contrasts": ("contrasts with", "对比"),
    "extends": ("extends", "扩展"),
    "replaces": ("replaces", "取代"),
    "applies_to": ("applies to", "适用于"),
    # What a built edge says more exactly.
    "revises": ("revises", "修订"),
    "repeals": ("repeals", "废止"),
    "rests_on": ("is made under", "依据"),
    "refers_to": ("refers to", "援引"),
    "refers_to_earlier": ("refers to an earlier version of", "援引其旧版"),
    "defines": ("defines", "界定"),
    "mentions": ("mentions", "涉及"),
    "takes_up": ("takes up", "论及"),
    "introduces": ("introduces", "提出"),
    "cited_by": ("is cited by", "被引用于"),
    "quoted_from": ("rests on", "出自"),
    "speaks_of": ("speaks of", "提到"),
    "chosen_over": ("was chosen over", "经裁定取代"),
    "disagrees": ("disagrees with", "有别于"),
    # Headings of a built tree.
    "findings": ("Findings", "主要发现"),
    "conflict": ("Sources differ", "来源说法不一"),
    "sources": ("Sources", "来源"),
    "themes": ("Shared themes", "共同议题"),
    "rules": ("Laws and rules", "法律法规"),
    "papers": ("Papers", "论文"),
    "documents": ("Documents", "文件"),
    "terms": ("Defined terms", "术语定义"),
    "data": ("Datasets and benchmarks", "数据集与基准"),
    # Built labels.
    "labelled": ("{name}: {text}", "{name}：{text}"),
    "as_it_is": ("{text}", "{text}"),
    "superseded": ("[Superseded] {text}", "〔旧版〕{text}"),
    "chosen": ("[Chosen] {text}", "〔采信〕{text}"),
    "set_aside": ("[Set aside] {text}", "〔未采信〕{text}"),
    "source_changed": ("[Source changed] {text}", "〔来源已变动〕{text}"),
    "retracted": ("[Retracted]", "〔已撤稿〕"),
    "adopted": ("{title} adopted", "《{title}》通过"),
    "issued": ("{title} issued", "《{title}》公布"),
    "amended": ("{title} amended", "《{title}》修正"),
    "revised": ("{title} revised", "《{title}》修订"),
    "in_force": ("{title} takes effect", "《{title}》施行"),
    "posted": ("First posted as arXiv:{id}.", "首次发布于 arXiv:{id}。"),
    "cited_here": ("Cited by {count} of the papers here.", "被本图中 {count} 篇论文引用。"),
    "told_by": ("According to {name}.", "据《{name}》。"),
    # What a build left out.
    "note_full": ("The sources hold more than a map can show.", "来源内容过多，图中未能全部列出。"),
    "note_claims": (
        "The graph shows {shown} of {whole} claims; the tree has all.",
        "共 {whole} 条论断，关系图显示 {shown} 条，全部见知识树。",
    ),
    "note_documents": (
        "Built from {shown} of {whole} documents.",
        "共 {whole} 份文献，本图依据其中 {shown} 份。",
    ),
    "note_long": (
        "Of {count} long document(s), only the first {characters:,} characters were read.",
        "有 {count} 份文件过长，只读取了前 {characters:,} 个字符。",
    ),
    "note_library_gone": (
        "A library was left out: it is deleted, or no longer shared.",
        "有资料库已被删除或不再共享，未纳入本图。",
    ),
    "note_not_found": ("Papers not found ({count}): {names}", "有 {count} 篇论文未找到：{names}"),
    "note_no_hits": ("The search found no paper.", "检索未找到论文。"),
    "note_no_references": (
        "No service gave the references of {count} of {whole} papers, so citations may be missing.",
        "{whole} 篇论文中有 {count} 篇未能从论文服务取得参考文献，引用关系可能不全。",
    ),
    "note_implied": (
        "{count} of {whole} citations are not drawn: a chain of others joins the same papers.",
        "共 {whole} 条引用，其中 {count} 条已有引用链相连，未单独画出。",
    ),
    "note_refused": (
        "{count} of the model's {whole} relations were left out, as not stated in the sources.",
        "模型提出 {whole} 条关系，其中 {count} 条在原句中找不到依据，未予采用。",
    ),
    "note_model_slow": (
        "The language model added nothing in {seconds:g} s.",
        "语言模型在 {seconds:g} 秒内未作答，本图不含其补充。",
    ),
    "note_model_failed": (
        "The language model added nothing: {reason}",
        "语言模型未能补充本图：{reason}",
    ),
    "note_quota": (
        "The language model was not asked: the owner's tokens for these 24 hours are used up.",
        "所有者最近 24 小时的 token 额度已用完，本次未调用语言模型。",
    ),
    "note_not_allowed": (
        "The language model was not asked: the owner's group may not use it.",
        "所有者所在的用户组无权使用该语言模型，本次未调用。",
    ),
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
