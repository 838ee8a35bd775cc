"""Each fault that the checklist can find: who mends it, how badly it matters, and its wording."""

from dataclasses import dataclass
from typing import Literal

from factdesk.contracts.review import Finding, FindingKind, Severity
from factdesk.contracts.states import Role
from factdesk.contracts.templates import Words
from factdesk.contracts.values import Language, short_id

Scope = Literal["sentence", "section", "draft"]

OWNERS: dict[FindingKind, Role | Literal["person"]] = {
    "evidence": "searcher",
    "structure": "planner",
    "wording": "writer",
    "ethics": "person",
    "copyright": "person",
}
_CLOSES_ON: dict[Role | Literal["person"], Words] = {
    "searcher": Words(
        "找到新的原文，或正文写明证据缺口。",
        "A new passage that settles it, or the gap named in the draft.",
    ),
    "planner": Words(
        "新的提纲，以及据此写出的草稿。", "A new outline, and the draft written from it."
    ),
    "writer": Words(
        "下一稿中此处已改动，且不再有此问题。",
        "A change at this place in the next draft, after which the fault is not found again.",
    ),
    "person": Words("具名人员的决定。", "The decision of a named person."),
}


@dataclass(frozen=True)
class Fault:
    check: str
    kind: FindingKind
    severity: Severity
    reason: Words
    fix: Words

    def found(
        self,
        language: Language,
        *,
        section_id: str = "",
        sentence_id: str = "",
        sub_question_id: str = "",
        **details: str,
    ) -> Finding:
        """The id depends on the place alone, so a fault keeps it while it is half mended."""
        place = (section_id, sentence_id, sub_question_id)
        owner = OWNERS[self.kind]
        scope: Scope = "sentence" if sentence_id else "section" if section_id else "draft"
        return Finding(
            short_id("f", self.check, self.kind, self.severity, place),
            self.check,
            self.kind,
            self.severity,
            self.reason.of(language).format(**details),
            self.fix.of(language).format(**details),
            *place,
            owner=owner,
            scope=scope,
            closes_on=_CLOSES_ON[owner].of(language),
        )


NOT_OUTLINED = Fault(
    "unanswered",
    "structure",
    "must_fix",
    Words(
        "“{question}”已有核实过的证据，篇幅也允许，但提纲没有采用。",
        "The outline leaves “{question}” unanswered, though verified evidence fits the word limit.",
    ),
    Words("把最相关的一条证据列入提纲。", "Add its best claim to the outline."),
)
NOT_WRITTEN = Fault(
    "unanswered",
    "wording",
    "must_fix",
    Words(
        "提纲为“{question}”安排了证据，但正文没有写入。",
        "The outline has evidence for “{question}”, but the draft leaves it out.",
    ),
    Words("按提纲写入这条证据。", "Write the claim that the outline gives."),
)
GAP_NOT_TOLD = Fault(
    "unanswered",
    "evidence",
    "must_fix",
    Words(
        "“{question}”没有得到回答，正文也没有说明。",
        "“{question}” is not answered, and the draft does not say so.",
    ),
    Words("再次检索；仍无结果则写明证据缺口。", "Search again, and name the gap if it remains."),
)
ANSWER_WITHDRAWN = Fault(
    "unanswered",
    "evidence",
    "should_fix",
    Words(
        "“{question}”的引文已在修改中全部删去。",
        "Every quote on “{question}” was removed in rework.",
    ),
    Words("补充可用的来源后重新运行。", "Add a usable source and run again."),
)
SECTION_NOT_OUTLINED = Fault(
    "missing_section",
    "structure",
    "must_fix",
    Words("缺少模板要求的“{title}”部分。", "The template's section “{title}” is missing."),
    Words("把“{title}”列入提纲。", "Add “{title}” to the outline."),
)
SECTION_NOT_WRITTEN = Fault(
    "missing_section",
    "wording",
    "must_fix",
    Words("提纲中的“{title}”部分没有内容。", "The outline's section “{title}” has no text."),
    Words("按提纲写出这一部分。", "Write the section from the outline."),
)
TOO_LONG = Fault(
    "excess_length",
    "structure",
    "must_fix",
    Words(
        "正文计 {words} 词（每个汉字计半词），超过 {budget} 词的上限。",
        "The draft states {words} words; the limit is {budget}.",
    ),
    Words("删去相关性最低的证据。", "Leave out the least relevant claims."),
)
NOT_ALLOWED = Fault(
    "out_of_scope",
    "wording",
    "must_fix",
    Words(
        "“{text}”引用了提纲没有分配给这一部分的证据。",
        "“{text}” cites a claim that the outline does not give this section.",
    ),
    Words("删去这句话。", "Remove the sentence."),
)
UNRELATED = Fault(
    "out_of_scope",
    "wording",
    "should_fix",
    Words(
        "“{text}”与问题和其他引文都看不出联系。",
        "“{text}” has no visible link to the question or to any other quote.",
    ),
    Words("如与问题无关，删去这句话。", "Remove it, unless it bears on the question."),
)
REPEATED = Fault(
    "repetition",
    "wording",
    "must_fix",
    Words("“{text}”在前文已经出现过。", "“{text}” has already been said."),
    Words("删去这一处重复。", "Remove this repeat."),
)
NEARLY_REPEATED = Fault(
    "repetition",
    "wording",
    "should_fix",
    Words("“{text}”的内容已包含在“{other}”中。", "“{text}” adds nothing to “{other}”."),
    Words("两句只保留一句。", "Keep one of the two."),
)
UNATTRIBUTED = Fault(
    "unattributed",
    "wording",
    "must_fix",
    Words(
        "“{text}”出自单一来源或旧版文本，却没有写明出处。",
        "“{text}” rests on a single source or a superseded text, and does not say whose it is.",
    ),
    Words("在句前写明来源。", "Name the source before it."),
)
CLASHING_TERMS = Fault(
    "clashing_terms",
    "wording",
    "should_fix",
    Words(
        "简称“{term}”在“{text}”和“{other}”中所指不同。",
        "“{term}” stands for one thing in “{text}” and another in “{other}”.",
    ),
    Words("向读者说明两处的区别。", "Tell the reader which is meant where."),
)
CLASHING_FIGURES = Fault(
    "clashing_figures",
    "evidence",
    "should_fix",
    Words(
        "“{text}”与“{other}”说的是同一件事，数字却不同。",
        "“{text}” and “{other}” give different figures for the same thing.",
    ),
    Words(
        "核对两处的时间和口径；如确有分歧，并列说明。",
        "Check the date and scope of each; if they really disagree, show both as a disagreement.",
    ),
)
UNDATED_FIGURE = Fault(
    "undated_figure",
    "wording",
    "should_fix",
    Words("“{text}”中的“{figure}”没有注明时间。", "“{figure}” in “{text}” has no date."),
    Words("注明数字所属的年份。", "Say which year the figure is for."),
)
UNFOUNDED_JUDGEMENT = Fault(
    "unfounded_judgement",
    "wording",
    "must_fix",
    Words(
        "研判“{text}”所依据的内容在报告中没有陈述。",
        "The judgement “{text}” rests on nothing that the report states.",
    ),
    Words("删去这条研判。", "Remove the judgement."),
)
UNRELIABLE_MODEL = Fault(
    "unreliable_model",
    "wording",
    "must_fix",
    Words(
        "语言模型所写的{offered}句含数字的陈述中有{stopped}句未通过核查，其余各句也不可采信。",
        "{stopped} of the language model's {offered} sentences with figures failed the checks, so "
        "the rest cannot be relied on.",
    ),
    Words("这一部分改用来源原文。", "Put the sources' own words in this section."),
)
