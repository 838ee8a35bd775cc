"""What the checker says, in both languages."""

from factdesk.contracts.values import Language

_MOST_QUOTED = 160

_REASONS = {
    "verbatim": ("与原文逐字一致。", "The source says this word for word."),
    "same_wording": (
        "与原文一致，仅写法不同。",
        "The source says this, apart from how it is written out.",
    ),
    "follows": ("可由原文得出。", "This follows from the source."),
    "probably": (
        "与原文高度吻合，但原文未明确表述，建议对照引文。",
        "The source matches this closely, though it does not say it outright; read the quote.",
    ),
    "follows_from_several": ("可由多个来源共同得出。", "This follows from the sources together."),
    "all_parts": ("各部分均有原文依据。", "The source bears out each part."),
    "part": ("“{}”：", "“{}”: "),
    "part_missing": (
        "原文涉及此事，但不足以说明“{}”。",
        "The source bears on this, but does not show “{}”.",
    ),
    "not_shown": (
        "最相关的原文不足以说明这一点。",
        "The nearest passage of the source does not show this.",
    ),
    "nothing_found": ("来源中未找到相关内容。", "Nothing on this was found in the source."),
    "no_source": ("没有可供核对的来源。", "There is no source to check this against."),
    "source_gone": ("无法读取所引来源：{}", "The cited source cannot be read: {}"),
    "contradicted": ("原文的说法与此相反。", "The source says otherwise."),
    "denied": (
        "原文提到这一说法，但予以否认或存疑（“{}”）。",
        "The source has these words, but denies or doubts them (“{}”).",
    ),
    "drops_view": (
        "这在原文中是某一方的看法，此处略去了：“{}”。",
        "In the source this is somebody's view, which is left out: “{}”.",
    ),
    "drops_speaker": (
        "原文注明了这是谁的说法，此处略去了：“{}”。",
        "The source says whose word this is, which is left out: “{}”.",
    ),
    "drops_scope": (
        "原文限定了范围或情景，此处略去了：“{}”。",
        "The source limits this to a case or a group, which is left out: “{}”.",
    ),
    "drops_setting": (
        "原文限定了时间或地点，此处略去了：“{}”。",
        "The source ties this to a time or a place, which is left out: “{}”.",
    ),
    "drops_plan": (
        "这在原文中是目标或预计，不是已有的结果：“{}”。",
        "In the source this is a target or a forecast, not a result: “{}”.",
    ),
    "drops_condition": (
        "原文附有条件或例外，此处略去了：“{}”。",
        "The source has a condition or exception that is left out: “{}”.",
    ),
    "negation": (
        "肯定与否定同原文相反：原文为“{}”。",
        "The negation differs: the source has “{}”.",
    ),
    "modality": (
        "比原文的语气更强：原文为“{}”。",
        "This is stronger than the source, which has “{}”.",
    ),
    "differs": ("原文为“{}”，不是“{}”。", "The source has “{}”, not “{}”."),
    "missing": ("相关原文中没有“{}”。", "The source does not give “{}” for this."),
    "too_long": (
        "句子过长（超过 {} 个字符），未核对，请拆分。",
        "This is too long to check (over {} characters); split it.",
    ),
    "not_run": (
        "这是运行结果，但没有运行记录可供核对。",
        "This reports the result of running something, and there is no record of such a run.",
    ),
    "model_failed": ("未能核对：{}", "This could not be checked: {}"),
    "partly_searched": (
        "来源是另一种语言且篇幅较长，只查了其中 {} 句；请注明出处。",
        " The sources are long and in another language, so only {} sentences were searched; "
        "cite the one that is meant.",
    ),
    "judged": ("本地模型无法确定，由评审模型判定：{}", "The local model was unsure. The judge: {}"),
    "judge_failed": (
        "评审模型未能作答（{}），以上为本地模型的结论。",
        " The judge failed ({}), so this is the local model's verdict.",
    ),
    "expired": ("来源“{}”已于 {} 过期。", "The source “{}” expired on {}."),
    "not_allowed": ("来源“{}”仅可用于：{}。", "The source “{}” may be used only for: {}."),
    "limited": ("来源“{}”不得用于：{}。", "The source “{}” may not be used for: {}."),
    "secondary": ("该来源为二手来源。", " It is a secondary source."),
    "other_article": ("这段内容出自{}，不是{}。", "This is in {}, not {}."),
    "cited_absent": (
        "所引来源“{}”不在所给文件之中。",
        "The cited source “{}” is not among the documents given.",
    ),
    "figures_hold": (
        "这是判断，其中的数字有原文依据。",
        "This is a judgement; the source bears out its figures.",
    ),
}


def reason(key: str, language: Language, *details: object) -> str:
    chinese, english = _REASONS[key]
    return (chinese if language == "zh" else english).format(*details)


def short(text: str) -> str:
    text = " ".join(text.split()).strip("，,；;。. ")
    return text if len(text) <= _MOST_QUOTED else text[: _MOST_QUOTED - 1] + "…"
