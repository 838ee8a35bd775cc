"""Sentences that tell of a decision, a change or a milestone.

The patterns are narrow on purpose. A law says 决定 in every other article, and decides nothing.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from factdesk.agents.text.quantities import date_parts, quantities
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.story.graph import EventKind

LONGEST_SENTENCE = 500

_WHO = (
    r"we|board|committee|council|team|meeting|cabinet|panel|directors|management|trustees"
    r"|steering group|working group|company|commission|editors"
)
_DAY = r"\d{4}年\d{1,2}月(?:\d{1,2}日)?"
_PATTERNS: dict[EventKind, re.Pattern[str]] = {
    "decision": re.compile(
        rf"\b(?:{_WHO}|it was)(?: (?:has|have|had|then|also|therefore|unanimously|finally)){{0,2}}"
        r" (?:decided|agreed|resolved|approved|rejected|voted|chose|opted)\b"
        r"|^\W*(?:decision|resolved|agreed)\s*:"
        r"|(?:会议|我们|经研究|经讨论|经审议|董事会|办公会|常务会|领导小组)[，,]?"
        r"(?:已|已经|研究|讨论|一致|原则|最终){0,2}(?:决定|议定|商定|同意|否决)(?![的书权])"
        r"|^\W*(?:决定|决议|议定事项)[：:]",
        re.I,
    ),
    "change": re.compile(
        r"\b(?:is|are|was|were) (?:hereby )?(?:repealed|revoked|rescinded)\b"
        r"|\bthis (?:\w+ ){1,2}(?:replaces|supersedes)\b"
        r"|同时废止|予以废止|由[^，。；]{1,20}(?:调整|修改|变更)为",
        re.I,
    ),
    "milestone": re.compile(
        r"\b(?:(?:takes?|took) effect|(?:comes?|came) into (?:force|effect)|entered service"
        r"|went live) (?:on|in|from) [^.]{0,20}\d{4}"
        rf"|自{_DAY}起(?:施行|实施|执行)|{_DAY}[^，。；]{{0,12}}(?:正式(?:上线|启用|开通|运营)|通过验收)",
        re.I,
    ),
    "discussion": re.compile(
        rf"\b(?:{_WHO}) (?:discussed|debated)\b|会议(?:讨论|研究|听取)了", re.I
    ),
}
_SUPPOSED = re.compile(
    r"\b(?:if|unless|whether|once|until)\b[^,;]*$|(?:如果|假如|若|是否|须经|应当|需经|可以)[^。；]*$",
    re.I,
)
_WHY = re.compile(
    r"\W*(?:(?:the )?reasons?\b|this (?:is|was) because|because|理由|原因|主要考虑|这是因为)", re.I
)


# An entry in the history at the head of a law: "2007年4月5日 国务院令第492号公布". It has no stop.
_ENTRY = re.compile(
    rf"(?<![^\s（(])(?:根据)?{_DAY}(?:(?!{_DAY})[^。；，\n]){{0,100}}?"
    r"(?:(?P<decision>通过)|(?P<change>修订|修正)|(?P<milestone>公布|发布))(?![^\s）)])"
)
_FROM_DAY = re.compile(rf"自{_DAY}起")


class Told(NamedTuple):
    kind: EventKind
    start: int
    end: int
    time: float | None = None  # where the text gives one that is not its document's


def kind_of(sentence: str) -> EventKind | None:
    if sentence.rstrip().endswith(("?", "？")):
        return None
    for kind, pattern in _PATTERNS.items():
        found = pattern.search(sentence, 0, LONGEST_SENTENCE)
        if found and not _SUPPOSED.search(sentence, 0, found.start()):
            return kind
    return None


def events_in(text: str) -> Iterator[Told]:
    """A decision takes along the sentence after it, if that gives its reason."""
    for entry in _ENTRY.finditer(text):
        named = next(each for each in _PATTERNS if each == entry.lastgroup)
        yield Told(named, *entry.span(), first_day_in(entry[0]))
    spans, before = sentence_spans(text), 0
    for (start, end), after in zip(spans, [*spans[1:], None], strict=False):
        if end - start <= LONGEST_SENTENCE and (kind := kind_of(text[start:end])):
            why = kind == "decision" and after and _WHY.match(text, *after)
            # 同时 is when the new text takes effect, which may be decades before its last revision.
            days = _FROM_DAY.findall(text, before, end) if "同时废止" in text[start:end] else ()
            time = first_day_in(days[-1]) if days else None
            yield Told(kind, start, after[1] if why and after else end, time)
        before = start


def moment(year: int, month: int = 0, day: int = 0) -> float | None:
    """Noon in UTC, which is the same day nearly everywhere."""
    try:
        when = datetime(year, month or 1, day or 1, 12, tzinfo=UTC)
    except ValueError:
        return None
    return when.timestamp() if 1000 <= year < 9999 else None


def first_day_in(text: str) -> float | None:
    dates = (date_parts(q) for q in quantities(text) if q.unit == "date")
    return next((moment(*parts) for parts in dates if parts[0] and parts[1]), None)
