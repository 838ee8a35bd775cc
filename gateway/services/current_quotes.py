"""What a source says now in the place of a quote, once it has been corrected."""

from collections.abc import Iterable
from difflib import SequenceMatcher

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.editing import Editor
from factdesk.contracts.gate import citations_of
from factdesk.contracts.people import User
from factdesk.contracts.sources import Citation, Source
from factdesk.gateway.render.dossier import Dossier
from factdesk.gateway.services.passages import citation_in, found_again
from factdesk.store import sources

REACH_CHARACTERS = 3_000  # either side of the old place
LONGEST_COMPARED = 500  # characters; matching takes quadratic time
LEAST_LIKENESS = 0.6


def counterpart(old: Citation, source: Source) -> Citation | None:
    """The same words, or else the sentence near their old place that is most like them."""
    if same := old.quote and found_again(old.quote, source, old.start):
        return same
    text = source.document.text
    start = max(min(old.start, len(text)) - REACH_CHARACTERS, 0)
    matcher = SequenceMatcher(None, b=old.quote[:LONGEST_COMPARED], autojunk=False)
    best, least = None, LEAST_LIKENESS
    for span in sentence_spans(text, start, min(old.end + REACH_CHARACTERS, len(text))):
        matcher.set_seq1(text[slice(*span)][:LONGEST_COMPARED])
        if matcher.quick_ratio() > least and (likeness := matcher.ratio()) > least:
            best, least = span, likeness
    return citation_in(source, *best) if best else None


async def as_they_read_now(
    connection: AsyncConnection, user: User, citations: Iterable[Citation]
) -> dict[Citation, tuple[Citation, Source]]:
    """Returns each citation's counterpart, where the user may read a newest version with one."""
    found = {}
    for old in dict.fromkeys(citations):
        source = await sources.newest(connection, user, old.source_id)
        if source and (new := counterpart(old, source)):
            found[old] = (new, source)
    return found


async def cite_current(
    connection: AsyncConnection, user: User, dossier: Dossier, editor: Editor, sentence_id: str
) -> tuple[str, ...] | None:
    """The claims for a sentence that is being reworded: a right figure must not be checked against
    the text that it corrects. None if it cites nothing outdated, or nothing can take its place."""
    if not dossier.outdated:
        return None
    content = editor.content()
    reworded = (s for s in content.outputs.draft.sentences() if s.id == sentence_id)
    cited = [citation for sentence in reworded for citation in citations_of(sentence, content)]
    outdated = [citation for citation in cited if citation.source_id in dossier.outdated]
    now = await as_they_read_now(connection, user, outdated)
    if not now:
        return None
    quotes = [now[old][0] if old in now else old for old in cited]
    return editor.quote(quotes, (source.card for _, source in now.values()))
