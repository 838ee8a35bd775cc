"""The client of a FastGPT knowledge base."""

from collections.abc import Iterable, Mapping

from factdesk.agents.sources import replies
from factdesk.agents.sources.knowledge_bases.client import (
    KnowledgeBaseClient,
    Retrieved,
    data_of,
    passage_text,
)
from factdesk.agents.sources.web.http import Reply

MAX_TOKENS = 5_000
BAD_KEY = 514  # in the body of an HTTP 500


class FastGpt(KnowledgeBaseClient):
    def request(self, query: str) -> tuple[str, Mapping[str, object]]:
        return "/api/core/dataset/searchTest", {
            "datasetId": self.config.dataset,
            "text": query,
            "limit": MAX_TOKENS,
            "searchMode": "mixedRecall",
        }

    def refuses_key(self, reply: Reply) -> bool:
        code = replies.number(replies.parsed(reply), "code")
        return code == BAD_KEY or super().refuses_key(reply)

    def passages(self, reply: Reply) -> Iterable[Retrieved]:
        data = data_of(reply, success=200)
        for each in data if isinstance(data, list) else replies.required_items(data, "list"):
            yield Retrieved(passage_text(each, "q", "a"), replies.text(each, "sourceName"))
