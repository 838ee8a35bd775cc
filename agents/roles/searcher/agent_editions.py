"""Changes as a model that has read both editions pairs them.

It pairs by meaning, which code's alignment cannot. But that a passage is new, or gone, is taken
from the alignment alone: no quote could show it.
"""

from collections.abc import Sequence

from factdesk.agents.reading.quoting import cite
from factdesk.agents.roles.searcher.agent_assignment import Passage
from factdesk.agents.roles.searcher.agent_pages import Line
from factdesk.contracts.claims import Amendment, Candidate
from factdesk.contracts.sources import Citation
from factdesk.contracts.values import short_id


def change_in(passage: Passage, by_code: Sequence[Candidate]) -> Candidate | None:
    """None for words that both editions have."""
    aligned = [each.amendment for each in by_code if each.amendment]
    later = {citation.source_id for change in aligned for citation in change.new}
    new, old = (
        [x for x in (*passage.lines, *passage.earlier) if (x.citation.source_id in later) == is_new]
        for is_new in (True, False)
    )
    (after, came), (before, went) = _cited(new), _cited(old)
    if not (came and went):
        own = new or old
        touched = [c for c in aligned if any(_holds(c.new if new else c.old, x) for x in own)]
        if not touched:
            return None
        went = went or tuple(dict.fromkeys(span for change in touched for span in change.old))
        came = came or tuple(dict.fromkeys(span for change in touched for span in change.new))
        after = after or " ".join(span.quote for span in came)
    if before == after:
        return None
    context = (new or old)[-1].context
    return Candidate(
        short_id("k", [(c.source_id, c.start, c.end) for c in (*came, *went)]),
        passage.need.id,
        after or before,
        (*came, *went),
        1.0,
        context=context,
        part=context.headings[0] if context.headings else "",
        amendment=Amendment(
            "changed" if came and went else "added" if came else "dropped", went, came
        ),
    )


def _cited(lines: Sequence[Line]) -> tuple[str, tuple[Citation, ...]]:
    """A list's items come with its lead-in."""
    own = [line for line in lines if line.document == lines[0].document]
    spans = (span for line in own for span in (line.statement.lead, line.statement) if span)
    ranges = sorted({(span.start, span.end) for span in spans})
    return cite(own[0].opened.source, ranges) if own else ("", ())


def _holds(spans: Sequence[Citation], line: Line) -> bool:
    own = line.citation
    return any(
        s.source_id == own.source_id and s.start < own.end and own.start < s.end for s in spans
    )
