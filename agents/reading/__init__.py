"""From a document to what the search index holds."""

from factdesk.agents.reading.embedding import embed_next
from factdesk.agents.reading.passages import passages_of

__all__ = ["embed_next", "passages_of"]
