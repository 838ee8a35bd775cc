"""What a report says about its own evidence. None of it states a fact about the subject."""

from factdesk.contracts.draft import Draft, Note
from factdesk.contracts.templates import Words

FRAMES: dict[Note, Words] = {
    "no_evidence": Words(
        "在所查材料中未找到可以回答这个问题的内容，本报告不作陈述。",
        "No evidence on this question was found in the sources searched, so this report states "
        "nothing.",
    ),
    "gap": Words(
        "证据缺口：在所查材料中未找到这个问题的答案。",
        "Gap: no answer to this was found in the sources searched.",
    ),
    "disputed": Words(
        "各来源对此说法不一，本报告不作取舍，各方原文见下文的分歧部分。",
        "The sources disagree on this, and this report takes no side: see the disagreement below.",
    ),
    "partly_disputed": Words(
        "各来源对相关内容另有不同说法，见下文的分歧部分。",
        "The sources disagree on a related point: see the disagreement below.",
    ),
    "dispute_too_long": Words(
        "各来源对此说法不一，但因字数上限未能列出各方原文。",
        "The sources disagree on this, but their passages do not fit the word limit.",
    ),
    "superseded_only": Words(
        "对此只找到已被取代的旧版文本，未找到现行文本。",
        "Only superseded text was found on this, and no current text.",
    ),
    "too_long": Words(
        "已找到相关原文，但因字数上限未能收入本报告。",
        "Evidence on this was found, but it does not fit the word limit of this report.",
    ),
    "answered_above": Words("见上文所引原文。", "See the passage quoted above."),
    "answered_below": Words(
        "原文较长，全文见下文。", "The passage is long, and is quoted in full below."
    ),
    "withdrawn": Words(
        "此处原有的引文未通过审核，已删去。",
        "The passage quoted here did not pass the checks and was removed.",
    ),
    "not_in_guide": Words(
        "在所引办事指南中未找到此项。", "This was not found in the service guide cited."
    ),
    "not_quoted": Words(
        "本报告未摘录此项，请查阅所引办事指南。",
        "This is not quoted here: see the service guide cited.",
    ),
    "official": Words("回答以官方文本的原文为依据。", "The answer rests on the official text."),
    "confirmed": Words(
        "回答有相互独立的来源印证。", "The answer rests on independent sources that agree."
    ),
    "single_source": Words(
        "回答依据单一来源，未找到其他来源印证。",
        "The answer rests on a single source; no other was found to confirm it.",
    ),
    "several_sources": Words(
        "回答引用了多个来源，但首条引文未找到其他来源印证。",
        "The answer draws on several sources, but none was found to confirm its leading passage.",
    ),
    "unsourced": Words(
        "以下回答未引用来源。",
        "The answer below cites no source.",
    ),
    "thin": Words(
        "找到的证据较少，回答可能不完整。",
        "Little evidence was found, so the answer may be incomplete.",
    ),
    "no_document": Words(
        "所查材料中没有这份文件，因此无法回答。请加入该文件后重新提问。",
        "This document is not among the sources searched. Add it and ask again.",
    ),
    "one_edition": Words(
        "所查材料中只有这份文件的一个版本，无法比较变化。请加入另一个版本后重新提问。",
        "The sources hold only one edition of this document, so nothing can be compared. "
        "Add the other and ask again.",
    ),
    "unchanged": Words(
        "已逐条比对两个版本，所问内容没有变化。",
        "The two editions were compared, and they do not differ on this.",
    ),
    "no_answer": Words(
        "找到了相关内容，但语言模型判断其中没有这个问题的答案。",
        "Passages on the subject were found, but the language model judged that none answers this.",
    ),
    "see_other_sections": Words("见其他部分所引原文。", "See the passages in the other sections."),
    "greeting": Words("同志们：", "Colleagues,"),
    "thanks": Words("谢谢大家。", "Thank you."),
}

_DISPUTED = Words("来源说法不一", "Sources disagree")
# The same, as short as a grid's cell needs them.
CELL_FRAMES: dict[Note, Words] = {
    "gap": Words("未找到", "Not found"),
    "no_document": Words("缺少文件", "No such document"),
    "one_edition": Words("只有一个版本", "Only one edition"),
    "unchanged": Words("没有变化", "Unchanged"),
    "disputed": _DISPUTED,
    "dispute_too_long": _DISPUTED,
    "superseded_only": Words("只有旧版文本", "Only superseded text"),
    "too_long": Words("因字数上限未列出", "Over the word limit"),
    "withdrawn": Words("未通过审核，已删去", "Removed in checking"),
}


def labels(draft: Draft) -> set[str]:
    """Ids of the frames that state nothing to check: these phrases, and the heads of a grid."""
    fixed = {words.of(draft.language) for words in (*FRAMES.values(), *CELL_FRAMES.values())}
    grids = (b.rows for section in draft.sections for b in section.blocks if b.kind == "grid")
    heads = {
        id_ for rows in grids for at, row in enumerate(rows) for id_ in (row[:1] if at else row)
    }
    frames = (s for s in draft.sentences() if s.kind == "frame" and not s.author)
    return {frame.id for frame in frames if frame.text in fixed or frame.id in heads}
