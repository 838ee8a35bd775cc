"""Other passages that disagree with the one that bears a sentence out."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from factdesk.agents.evidence.conflict import Clash, Said, conflict_between
from factdesk.agents.evidence.evidence import Wanted, shortlist
from factdesk.agents.evidence.parties import Parties
from factdesk.agents.evidence.reading import Line, Reading
from factdesk.agents.evidence.wording import content_terms
from factdesk.agents.text.quantity_agreement import agree

NEAREST = 12
RELIES_ON = 0.6  # of the words of a disputed clause, in the sentence


def disputes(
    text: str, own: Sequence[Line], readings: list[Reading]
) -> Iterator[tuple[Line, Line]]:
    """Each of its `own` lines with a line that conflicts with it on a point that `text` makes."""
    wanted = Wanted(text)
    others = [line for line in shortlist(wanted, readings, Parties())[:NEAREST] if line not in own]
    theirs = {line: _said(line) for line in others}
    for line in own:
        said = _said(line)
        for other in others:
            clash = conflict_between(said, theirs[other])
            if clash and _relies_on(wanted, clash):
                yield line, other


def _said(line: Line) -> Said:
    source = line.reading.source
    return Said.at(source.document, line.reading.contexts, line.start, line.end, source.card.id)


def _relies_on(wanted: Wanted, clash: Clash) -> bool:
    """A sentence that gives both sides has told its reader of the conflict."""
    own, other = clash.one.figure, clash.other.figure
    if own and other:
        sizes = [replace(side, value=abs(side.value)) for side in (own, other)]
        gives_own, gives_other = (any(agree(f, size) for f in wanted.figures) for size in sizes)
        return gives_own and (not gives_other or agree(*sizes))
    words = content_terms(clash.one.text)
    return len(words & wanted.terms) >= RELIES_ON * len(words)
