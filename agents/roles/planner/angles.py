"""What rules can add to a plan: its research type, and the opposing, dated and English queries."""

import re
from dataclasses import replace

from factdesk.agents.text.dates import years_in
from factdesk.agents.text.normal import fold
from factdesk.contracts.language import language_of
from factdesk.contracts.task import Plan, ResearchType, SubQuestion, Task

# The first that matches.
_TYPES: dict[ResearchType, str] = {
    "comparison": r"\b(?:compar\w+|versus|vs|differences? between|differs? from|pros and cons"
    r"|which (?:one )?is (?:better|best))\b"
    r"|对比|(?<![得会是])比较(?![大小多少高低好难])|相比|区别|异同"
    r"|优劣|有(?:何|什么|哪些)不同|哪[个种]更",
    "decision": r"^should\b|\b(?:should (?:we|i)|worth(?:while)?|whether to|feasib\w+)\b"
    r"|是否(?:应该|值得)|要不要|该不该|可行性|如何选择",
    "trend": r"\b(?:trends?|outlook|forecasts?|over time|evolv\w+|evolution|future of"
    r"|ha(?:s|ve) .{1,80}(?:changed|grown|developed))\b"
    r"|趋势|走势|前景|演[变进]|历年|近[几三五十]?年来?.{0,30}变化",
    "market": r"\b(?:markets?|competitors?|vendors?|industry size)\b"
    r"|市场(?!监|主体)|竞争格局|行业规模",
    "technical": r"\b(?:how (?:does|do) .{1,80}work|algorithms?|architectures?|protocols?"
    r"|implement\w*|mechanisms?)\b|原理|算法|架构|技术(?:路线|方案)|如何实现|机理",
}
_CURRENT = re.compile(
    r"\b(?:latest|newest|recent(?:ly)?|current(?:ly)?|now|today|this year|state of the art)\b"
    r"|最新|最近|目前|当前|现状|现行|今年|近期"
)
_LATIN_TERM = re.compile(r"[A-Za-z][A-Za-z0-9+#.-]*[A-Za-z0-9+#]")
_AGAINST = {"en": "criticism limitations", "zh": "争议 质疑 局限"}


def research_type(question: str) -> ResearchType:
    folded = fold(question)
    return next((kind for kind, cues in _TYPES.items() if re.search(cues, folded)), "concept")


def with_angles(
    plan: Plan, task: Task, year: int, *, opposing: str = "", time_sensitive: bool = False
) -> Plan:
    """Guessed words would only dilute the search of a library, so rules add none there."""
    parts = list(plan.sub_questions)
    if task.web or task.papers:
        timely = time_sensitive or plan.research_type in ("trend", "market")
        if (timely or _CURRENT.search(fold(task.question))) and not years_in(task.question):
            parts = [_dated(part, year) for part in parts]
        if plan.research_type == "technical" or task.papers:
            parts = [_in_english(part) for part in parts]
        opposing = opposing or f"{_words(parts[0])} {_AGAINST[language_of(parts[0].text)]}"
    if opposing:
        parts[-1] = _also(parts[-1], opposing)
    return replace(plan, sub_questions=tuple(parts))


def _dated(part: SubQuestion, year: int) -> SubQuestion:
    has_year = any(map(years_in, part.queries))
    return part if has_year else _also(part, f"{_words(part)} {year}")


def _in_english(part: SubQuestion) -> SubQuestion:
    """Rules cannot translate, but a Chinese question often holds its English terms."""
    if any(language_of(text) == "en" for text in (part.text, *part.queries)):
        return part
    found = _LATIN_TERM.findall(part.text)
    return _also(part, " ".join(found)) if found else part


def _words(part: SubQuestion) -> str:
    return part.text.rstrip("?？。. ")


def _also(part: SubQuestion, query: str) -> SubQuestion:
    return replace(part, queries=tuple(dict.fromkeys((*part.queries, query))))
