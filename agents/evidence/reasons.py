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
    "worked_out": (
        "其中的数字可由原文的数字算出。",
        "Its figure follows from those of the source.",
    ),
    "recomputed": (
        "已用原文中的数字重新计算，结果一致。",
        "This was worked out again from the source's figures.",
    ),
    "miscalculated": (
        "用原文中的数字重新计算，结果不一致。",
        "This does not work out from the source's figures.",
    ),
    "adds": ("与原文相近，但有所添加。", "This is close to the source, but adds to it."),
    "by_shared_words": (
        "原文有这些词语，但未明确这样表述，请对照引文。",
        "The source has these words, though it does not say this outright; read the quote.",
    ),
    "lacks": ("原文中没有这些词：{}。", " The source does not have these words: {}."),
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
    "source_gone": ("所引来源已无法读取。", "The cited source cannot be read any more."),
    "contradicted": ("原文的说法与此相反。", "The source says otherwise."),
    "denied": (
        "原文提到这一说法，但予以否认或存疑（“{}”）。",
        "The source has these words, but denies or doubts them (“{}”).",
    ),
    "drops_denial": (
        "原文对此予以否认或存疑：“{}”。",
        "The source denies or doubts this: “{}”.",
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
    "undecided": (
        "这在原文中是建议或个人发言，不是已作出的决定：“{}”。",
        "In the source this is a proposal or one speaker's word, not a decision: “{}”.",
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
    "wider": (
        "比原文的范围更宽：原文没有说“{}”。",
        "This is wider than the source, which does not say “{}”.",
    ),
    "other_party": ("原文说的是{}。", "The source has this of {}."),
    "other_year": ("原文中这个数字属于{}年。", "In the source this figure is for {}."),
    "not_all": (
        "只有 {} 个来源这样说，不是 {} 个。",
        "This is borne out by {} of the sources, not by {}.",
    ),
    "superseded": (
        "只有已被取代的《{}》这样说，现行的是《{}》。",
        "Only the superseded “{}” says this; “{}” replaces it.",
    ),
    "disputed": ("但另有来源说法不同：“{}”。", " But another passage disagrees: “{}”."),
    "missing": ("相关原文中没有“{}”。", "The source does not give “{}” for this."),
    "elsewhere": (
        "原文有“{}”，但看不出说的是这件事，请对照引文。",
        "The source has “{}”, but does not plainly give it for this; read the quote.",
    ),
    "too_long": (
        "句子过长（超过 {} 个字符），未核对，请拆分。",
        "This is too long to check (over {} characters); split it.",
    ),
    "not_run": (
        "这是运行结果，但没有运行记录可供核对。",
        "This reports the result of running something, and there is no record of such a run.",
    ),
    "model_failed": (
        "未能核对：本地核查模型无法运行，原因见日志。",
        "This could not be checked: {}",
    ),
    "partly_searched": (
        "来源是另一种语言且篇幅较长，只查了其中 {} 句；请注明出处。",
        " The sources are long and in another language, so only {} sentences were searched; "
        "cite the one that is meant.",
    ),
    "second_agrees": ("第二位核查者（{}）结论相同。", " The second reader ({}) agrees."),
    "second_clears": (
        "本地模型存疑；第二位核查者（{}）据“{}”认为有依据。",
        "The local model was in doubt. The second reader ({}) finds it in “{}”.",
    ),
    "second_stops": (
        "第二位核查者（{}）不予通过，见“{}”：{}",
        "The second reader ({}) stops it at “{}”: {}",
    ),
    "second_distrusted": (
        "第二位核查者放过了一句故意混入的假话，因此它的认可均不计入。",
        "The second reader passed a planted false sentence, so nothing that it cleared counts.",
    ),
    "second_failed": ("第二位核查者未能作答。", " The second reader failed ({})."),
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
        "这是建议或判断，其中引用的数字有原文依据。",
        "This is advice or an outlook; the source bears out the figures that it relies on.",
    ),
    "count_disputed": ("其中 {} 句，来源之间说法不一。", "The sources disagree on {} of them."),
    "count_one_reader": (
        "其中 {} 句仅由一个模型判定，请对照引文。",
        "One model alone passed {} of them; read their quotes.",
    ),
    "advice": ("这是建议，不陈述事实。", "This is advice, and states no fact."),
    # These are read by the entailment model.
    "in_year": ("{}年，", "In {}, "),
    "of_subject": ("{}：", "{}: "),
    "by_speaker": ("{}说：", "{} said: "),
    "formerly": ("原来，", "Formerly: "),
    "now": ("现在改为：", "This was changed to: "),
    "as_plan": ("目标是", "the plan is: "),
    "sum_rise": ("即增长了{0}，高出{0}。", "That is a rise of {0}, or {0} more."),
    "sum_fall": ("即下降了{0}，低{0}。", "That is a fall of {0}, or {0} less."),
    "sum_difference": ("两者相差{}。", "They differ by {}."),
    "sum_total": ("合计{}。", "That is {} in total."),
    "sum_share": ("即占{}。", "That is a share of {}."),
    "sum_ratio": ("即{}。", "That is {} as much."),
}


def reason(key: str, language: Language, *details: object) -> str:
    chinese, english = _REASONS[key]
    return (chinese if language == "zh" else english).format(*details)


def short(text: str) -> str:
    text = " ".join(text.split()).strip("，,；;。. ")
    return text if len(text) <= _MOST_QUOTED else text[: _MOST_QUOTED - 1] + "…"
