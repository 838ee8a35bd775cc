"""Answers a question about a government service from its guide's fields."""

import re
from itertools import accumulate

from factdesk.agents.reading.keywords import held
from factdesk.agents.reading.quoting import Range, block_at
from factdesk.agents.text.asking import ASKING_ZH
from factdesk.agents.text.normal import fold
from factdesk.agents.text.terms import terms
from factdesk.contracts.documents import Document, GuideField, Span
from factdesk.contracts.language import count_words
from factdesk.contracts.passages import Origin

MIN_MATCH = 0.5  # of the shorter of the service's name in the question and in the title
MAX_GUIDES = 2
MAX_LABEL_CHARACTERS = 24

_ASKS: dict[GuideField, str] = {
    "conditions": r"(?:受理|办理|申请)?(?:条件|资格)|谁能|哪些人|eligib\w+|conditions?",
    "materials": r"(?:申请)?(?:材料|资料)(?:清单)?|带(?:什么|哪些)|证件|materials?|documents?",
    "fees": r"收费(?:标准|项目)?|费用|工本费|免费|多少钱|[要花交收]钱|fees?|costs?|charges?",
    "time_limit": r"(?:办理|法定|承诺)?(?:时限|期限)|多久|多长时间"
    r"|几天|(?:多少|几)个?(?:天|工作日)|how long",
    "window": r"(?:办理)?(?:窗口|地点)|地址|(?:受理|办理)机[构关]|[在去到]哪[里儿]?|哪个部门|where",
    "contact": r"(?:咨询|投诉|联系)(?:电话|方式)?|电话|phone|contact",
    "procedure": r"(?:办理|办事|审批)?(?:流程|程序|步骤|手续)|steps?|procedures?",
}
_HOW = re.compile(r"(?:怎[么样]样?|如何)(?:办|申[请领报])|办事指南|办理指南|how (?:do i|to) apply")
_NO_SERVICE = re.compile(
    "|".join([*_ASKS.values(), ASKING_ZH])
    + r"|办事指南|服务指南|指南|[办受]理|申[请领办]|需要?|提交|准备"
    + r"|承诺|分别|可以|事项|[办的是有要能好完结和及]"
)
_LABEL = re.compile(r"[^\W\d][^\s：:；;|。]{1,11}\s*[：:]\s*$")


def fields_asked(question: str) -> list[GuideField]:
    asked = fold(question)
    fields = [field for field, pattern in _ASKS.items() if re.search(pattern, asked)]
    return fields or (list(_ASKS) if _HOW.search(asked) else [])


def guides_for(question: str, guides: dict[int, Origin]) -> list[int]:
    """The guides to the service that the question names; the only guide, if it names none."""
    asked = service_in(question)
    if not asked:
        return list(guides) if len(guides) == 1 else []
    matches = {}
    for document, origin in guides.items():
        name = service_in(origin.title or origin.label)
        shared = held(asked, name)
        if name and shared >= MIN_MATCH * min(len(asked), len(name)):
            matches[document] = shared - len(name) / 1000  # the closer name wins a tie
    best = max(matches.values(), default=0)
    return [each for each, match in matches.items() if match > best - 0.002][:MAX_GUIDES]


def service_in(text: str) -> dict[str, float]:
    return {term: 1 for term in terms(_NO_SERVICE.sub(" ", fold(text))) if len(term) > 1}


def field_ranges(document: Document, spans: tuple[Span, ...], max_words: float) -> list[Range]:
    """A field's values, with the label that says what they are."""
    spent = accumulate(count_words(span.quote) for span in spans)
    fitting = sum(words <= max_words - MAX_LABEL_CHARACTERS / 2 for words in spent)
    ranges = [(span.start, span.end) for span in spans[: max(fitting, 1)]]
    at = block_at(document, spans[0].start)
    start = max(document.blocks[at].start, spans[0].start - MAX_LABEL_CHARACTERS)
    if label := _LABEL.search(document.text, start, spans[0].start):
        return [(label.start(), spans[0].end), *ranges[1:]]
    before = document.blocks[at - 1]
    opens_block = at and document.blocks[at].start == spans[0].start
    is_label = before.end - before.start <= MAX_LABEL_CHARACTERS and (
        before.kind == "heading" or document.text[before.end - 1] in "：:"
    )
    return [(before.start, before.end), *ranges] if opens_block and is_label else ranges
