"""How a statement's text is set out for a reader."""

import re
from collections.abc import Collection

from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.language import count_words, language_of
from factdesk.contracts.report import Report, ReportPassage, ReportSentence, ReportSide
from factdesk.gateway.render.text import unwrap

PARAGRAPH_WORDS = 80  # of quotes; the next sentence starts a new paragraph

_WORD = re.compile(r"[A-Za-z]+")
# A capital in mid-sentence, or a first word with another capital after it.
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+|^[A-Z][a-z]+(?= [A-Z][a-z])")
_OPENINGS = """the a an in on at by for from of over under after before between during since each
both all most some no there when if with about only"""


Stated = ReportSentence | ReportSide | ReportPassage


def on_lines(text: str) -> str:
    return "\n".join(filter(None, map(unwrap, text.splitlines())))


def set_out(item: Stated) -> str:
    text = on_lines(_items_on_lines(item) if item.quoted else item.text)
    if isinstance(item, ReportSentence) and item.quoted:
        articles = [c.locator.article for c in item.citations]
        return without_article(
            text, [a for a in articles if a in item.attribution or item.amendment]
        )
    return text


def in_paragraphs(text: str) -> str:
    """A long quote, with an empty line wherever a reader would want to draw breath."""
    if count_words(text) < 2 * PARAGRAPH_WORDS:
        return text
    paragraphs, start = [], 0
    for _, end in sentence_spans(text):
        is_full = count_words(text[start:end].rpartition("\n")[2]) >= PARAGRAPH_WORDS
        if is_full and count_words(text[end:].partition("\n")[0]) >= PARAGRAPH_WORDS / 2:
            paragraphs.append(text[start:end].strip())
            start = end
    return "\n\n".join([*paragraphs, text[start:].strip()])


def common_words(report: Report) -> set[str]:
    """Words whose capital, at the start of a sentence, is known not to be a name's."""
    texts = [report.question, *(c.quote for s in report.sentences() for c in s.citations)]
    in_sources = {word for text in texts for word in _WORD.findall(text)}
    common = {word for word in in_sources if word.islower()} | set(_OPENINGS.split())
    # Prose takes its names from its passages, unless those are in another language.
    own = (s for s in report.sentences() if all(language_of(c.quote) == "en" for c in s.citations))
    first = (word for sentence in own for word in _WORD.findall(sentence.text)[:1])
    names = in_sources.union(*(_WORD.findall(f"{s.title} {s.issuer}") for s in report.sources))
    said = (sentence.text for sentence in report.sentences())
    names.update(word for text in said for word in _NAME.findall(text))
    return common | {word.lower() for word in first if word not in names}


def led_into(text: str, common: Collection[str]) -> str:
    """As it reads after "According to …,"."""
    first = _WORD.match(text)
    is_common = first and first[0].istitle() and first[0].lower() in common
    return text[0].lower() + text[1:] if is_common else text


def without_article(text: str, articles: Collection[str]) -> str:
    """根据第二十条：“第二十条 公民…” gives the article's number once too often."""
    head, _, rest = text.partition(" ")
    return rest if rest and head in articles else text


def _items_on_lines(item: Stated) -> str:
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
