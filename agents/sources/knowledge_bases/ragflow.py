"""The client of a RAGFlow knowledge base."""

from collections.abc import Iterable, Mapping

from factdesk.agents.sources import replies
from factdesk.agents.sources.knowledge_bases.client import (
    PASSAGES,
    KnowledgeBaseClient,
    Retrieved,
    data_of,
    passage_text,
)
from factdesk.agents.sources.web.http import Reply


class RagFlow(KnowledgeBaseClient):
    def request(self, query: str) -> tuple[str, Mapping[str, object]]:
        # One dataset a call, so that embedding models are never mixed.
        body = {"question": query, "dataset_ids": [self.config.dataset], "page_size": PASSAGES}
        return "/api/v1/retrieval", body

    def passages(self, reply: Reply) -> Iterable[Retrieved]:
        for chunk in replies.required_items(data_of(reply, success=0), "chunks"):
            yield Retrieved(passage_text(chunk, "content"), replies.text(chunk, "document_keyword"))
