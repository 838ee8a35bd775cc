"""How a statement's text is set out for a reader."""

import re
from collections.abc import Collection

from factdesk.contracts.report import ReportSentence, ReportSide
from factdesk.gateway.exports.wording import unwrap

_COMMON_OPENING = re.compile(
    r"(?:The|An?|In|On|At|By|For|From|Of|Over|Under|After|Before|Between|During|Since|Each|Both"
    r"|All|Most|Some|No|There|When|If|With|About) "
)


def set_out(item: ReportSentence | ReportSide) -> str:
    text = _items_on_lines(item) if item.quoted else item.text
    text = "\n".join(filter(None, map(unwrap, text.splitlines())))
    if isinstance(item, ReportSentence) and item.quoted:
        articles = [c.locator.article for c in item.citations]
        return without_article(text, [a for a in articles if a in item.attribution])
    return text


def led_into(text: str) -> str:
    """After "According to …,". Any other capital may be a name's, so it stays."""
    return text[0].lower() + text[1:] if _COMMON_OPENING.match(text) else text


def without_article(text: str, articles: Collection[str]) -> str:
    """根据第二十条：“第二十条 公民…” gives the article's number once too often."""
    head, _, rest = text.partition(" ")
    return rest if rest and head in articles else text


def _items_on_lines(item: ReportSentence | ReportSide) -> str:
    """Quotes that follow a lead-in were its items in the source, and are set so again."""
    lines, done, searched, after_lead = [], 0, 0, False
    for citation in item.citations:
        at = item.text.find(citation.quote, searched)
        if at < 0:  # another source's words, which only agree
            continue
        if after_lead:
            lines.append(item.text[done:at])
            done = at
        searched = at + len(citation.quote)
        after_lead = after_lead or citation.quote.rstrip().endswith((":", "："))
    return "\n".join([*lines, item.text[done:]])
