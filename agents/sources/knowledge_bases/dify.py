"""The client of a Dify knowledge base."""

from collections.abc import Iterable, Mapping

from factdesk.agents.sources import replies
from factdesk.agents.sources.knowledge_bases.client import (
    KnowledgeBaseClient,
    Retrieved,
    passage_text,
)
from factdesk.agents.sources.web.faults import Fault
from factdesk.agents.sources.web.http import Reply

MAX_QUERY_CHARACTERS = 250


class Dify(KnowledgeBaseClient):
    def request(self, query: str) -> tuple[str, Mapping[str, object]]:
        # Without `retrieval_model` the dataset's own settings hold, whatever its index can do.
        path = f"/v1/datasets/{self.config.dataset}/retrieve"
        return path, {"query": query[:MAX_QUERY_CHARACTERS]}

    def passages(self, reply: Reply) -> Iterable[Retrieved]:
        if replies.text(replies.parsed(reply), "code") == "dataset_not_initialized":
            raise Fault("dataset_indexing")
        if reply.status == 403:
            raise Fault("dataset_forbidden")
        for record in replies.required_items(replies.json_of(reply), "records"):
            segment = replies.dig(record, "segment")
            text = passage_text(segment, "content", "answer")
            yield Retrieved(text, replies.text(segment, "document", "name"))
