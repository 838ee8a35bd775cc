"""The context of any span of a document, worked out from the stored document alone."""

from factdesk.agents.reading.context.contexts import Contexts, contexts_of
from factdesk.agents.reading.context.subjects import names_subject, same_subject

__all__ = ["Contexts", "contexts_of", "names_subject", "same_subject"]
