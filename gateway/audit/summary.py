"""An audit in words, for the terminal and for Word's comments."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import get_args

from factdesk.agents.evidence.reasons import reason
from factdesk.contracts.phrases import Phrases, phrase
from factdesk.contracts.review import VerdictKind
from factdesk.contracts.sources import Citation
from factdesk.gateway.audit.draft import Audit, AuditedSentence

MOST_QUOTES = 3
LONGEST_QUOTE = 600

# A document must not be able to move the cursor, or to break the XML of a comment.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def label(audit: Audit, sentence: AuditedSentence) -> str:
    return phrase(f"audit.{'disputed' if sentence.against else sentence.verdict}", audit.language)


def grounds(audit: Audit, sentence: AuditedSentence) -> list[str]:
    """The reason, and then the quotes with their places."""
    names = {card.id: card.path or card.name for card in audit.sources}
    shown = (*sentence.quotes[:MOST_QUOTES], *sentence.against[:MOST_QUOTES])
    quotes = [_quote(names[q.source_id], q, audit) for q in shown]
    return [printable(line) for line in (sentence.reason, *quotes)]


def _quote(name: str, citation: Citation, audit: Audit) -> str:
    place, quote = citation.locator, " ".join(citation.quote.split())
    page = phrase("common.page", audit.language, number=place.page) if place.page else ""
    where = ", ".join(filter(None, (name, page, place.sheet, place.article)))
    return f"{where}: “{quote[:LONGEST_QUOTE]}{'…' if len(quote) > LONGEST_QUOTE else ''}”"


def lines_of(audit: Audit) -> Iterator[str]:
    for sentence in audit.sentences:
        yield f"[{label(audit, sentence)}] {printable(sentence.text)}"
        yield from (f"    {line}" for line in grounds(audit, sentence))
        yield ""
    say, counts = Phrases("audit", audit.language), Counter(s.verdict for s in audit.sentences)
    for part in audit.unread:
        yield say("unread", part=part)
    tally = (
        say("counted", count=counts[each], verdict=say(each)) for each in get_args(VerdictKind)
    )
    yield say("tally", count=len(audit.sentences), tally=say.join("comma", tally))
    if disputed := sum(bool(sentence.against) for sentence in audit.sentences):
        yield reason("count_disputed", audit.language, disputed)
    if alone := sum(sentence.basis == "one_reader" for sentence in audit.sentences):
        yield reason("count_one_reader", audit.language, alone)
    if audit.notice:
        yield audit.notice
