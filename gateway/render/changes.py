"""Old wording beside new."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import ReportCitation, ReportSentence, ReportSource
from factdesk.gateway.render.marks import Pieces, differences
from factdesk.gateway.render.quotations import on_lines, set_out, without_article
from factdesk.gateway.render.references import short_title


@dataclass(frozen=True)
class Edition:
    """One side of a change."""

    place: str  # the articles
    pieces: Pieces
    citations: tuple[ReportCitation, ...]


@dataclass(frozen=True)
class Row:
    sentence: ReportSentence
    kind: str
    old: Edition | None
    new: Edition | None


def row_of(sentence: ReportSentence, say: Phrases) -> Row:
    change = sentence.amendment
    assert change is not None
    own: Pieces = [(set_out(sentence), False)]
    if change.kind == "dropped":
        return Row(sentence, change.kind, _edition(own, change.old_citations, say), None)
    if change.kind == "added":
        return Row(sentence, change.kind, None, _edition(own, change.new_citations, say))
    articles = [citation.locator.article for citation in change.old_citations]
    old, new = differences(without_article(on_lines(change.old), articles), set_out(sentence))
    sides = _edition(old, change.old_citations, say), _edition(new, change.new_citations, say)
    return Row(sentence, change.kind, *sides)


def heads_of(
    sentences: Sequence[ReportSentence], sources: Mapping[str, ReportSource], say: Phrases
) -> tuple[str, str, str]:
    """`sentences` are all the report's, since a table of additions cites no old edition."""
    changes = [sentence.amendment for sentence in sentences if sentence.amendment]
    old = dict.fromkeys(sources[c.source_id] for each in changes for c in each.old_citations)
    new = dict.fromkeys(sources[c.source_id] for each in changes for c in each.new_citations)
    both = (*old, *new)
    names = [short_title(source, say) for source in both]
    if len(set(names)) < len(names):
        names = [source.name for source in both]
    elif len(both) > 1 and len({source.title for source in both}) == 1:
        names = [say.date(source.date) for source in both]
    was, now = say.join("and", names[: len(old)]), say.join("and", names[len(old) :])
    return say("column_change"), say.aside(say("old"), was), say.aside(say("new"), now)


def _edition(pieces: Pieces, citations: tuple[ReportCitation, ...], say: Phrases) -> Edition:
    articles = dict.fromkeys(citation.locator.article for citation in citations)
    return Edition(say.join("and", articles), pieces, citations)
