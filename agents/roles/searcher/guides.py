"""Answers a question about a government service from its guide's fields."""

import re
from collections.abc import Iterable, Iterator, Sequence

from factdesk.agents.readers.guide_labels import is_label
from factdesk.agents.reading.keywords import held
from factdesk.agents.reading.quoting import Range, block_at
from factdesk.agents.text.answer_types import ASKING_ZH
from factdesk.agents.text.normal import fold
from factdesk.agents.text.terms import terms
from factdesk.contracts.documents import Document, GuideField, Span
from factdesk.contracts.language import count_words
from factdesk.contracts.passages import Origin

MIN_MATCH = 0.5  # of the shorter of the service's name in the question and in the title
NAMED = 0.7  # of the longer of the two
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
_HOW = re.compile(
    r"(?:怎[么样]样?|如何)(?:办|申[请领报])|办[事理](?:指南|情况)|how (?:do i|to) apply"
)
_NO_SERVICE = re.compile(
    "|".join([*_ASKS.values(), ASKING_ZH])
    + r"|办事指南|服务指南|指南|[办受]理|申[请领办]|需要?|提交|准备"
    + r"|汇报|介绍|情况|提纲|承诺|分别|可以|事项|[办的是有要能好完结和及]"
)
_OWN_LABEL = re.compile(r"[^\W\d][^\s：:；;|。]{1,11}\s*[：:]")


def fields_asked(question: str) -> list[GuideField]:
    asked = fold(question)
    return [field for field, pattern in _ASKS.items() if re.search(pattern, asked)]


def asks_for_all(question: str, guides: Iterable[Origin], *, is_briefing: bool) -> bool:
    """How the service is handled, or a briefing whose subject is a guide's service."""
    asked = service_in(question)
    names = (service_in(origin.title or origin.label) for origin in guides)
    is_named = any(
        name and held(asked, name) >= NAMED * max(len(asked), len(name)) for name in names
    )
    return bool(_HOW.search(fold(question))) or (is_briefing and is_named)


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


def field_quotes(
    document: Document, spans: Sequence[Span], max_words: float, quoted: Sequence[Range] = ()
) -> Iterator[list[Range]]:
    """A field's values, each list with the label or heading that says what it is.

    A list that is too long for one quote goes on in the next. `quoted` is not quoted again.
    """
    label: list[Range] = []
    ranges: list[Range] = []
    words, last = 0.0, -2
    for span in spans:
        start = next((end for first, end in quoted if first <= span.start < end), span.start)
        if start >= span.end:
            continue
        at = block_at(document, start)
        own = _OWN_LABEL.match(span.quote)
        is_field = own and (not label or is_label(own[0]) or start > document.blocks[at].start)
        is_new = at > last + 1 or bool(is_field)
        words += count_words(span.quote)
        if ranges and (is_new or words > max_words - MAX_LABEL_CHARACTERS):
            yield label + ranges
            ranges, words = [], count_words(span.quote)
        if is_new:
            label = _label_above(document, at) if start == document.blocks[at].start else []
        ranges.append((start, span.end))
        last = at
    if ranges:
        yield label + ranges


def _label_above(document: Document, at: int) -> list[Range]:
    before = document.blocks[at - 1]
    introduces = before.end - before.start <= 2 * MAX_LABEL_CHARACTERS and (
        before.kind == "heading" or document.text[before.end - 1] in "：:"
    )
    is_title = before.kind == "heading" and not before.locator.headings
    return [(before.start, before.end)] if at and introduces and not is_title else []
