"""From a document to what the search index holds."""

from factdesk.agents.tools.indexing.embedding import embed_next
from factdesk.agents.tools.indexing.passages import passages_of

__all__ = ["embed_next", "passages_of"]
