"""The interface of a knowledge base. Its key can also write, so retrieval is the only call."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping

from factdesk.agents.sources import replies
from factdesk.agents.sources.calls import Call
from factdesk.agents.sources.client import Client
from factdesk.agents.sources.web.faults import Fault
from factdesk.agents.sources.web.http import Reply
from factdesk.contracts.values import Value

PASSAGES = 10


class Retrieved(Value, frozen=True):
    text: str
    document: str  # its name, where the service gives one


class KnowledgeBaseClient(Client[Retrieved]):
    url_endings = ("/v1", "/api")  # as the services' consoles show the address

    @abstractmethod
    def request(self, query: str) -> tuple[str, Mapping[str, object]]:
        """The path and the JSON body of a retrieval from `self.config.dataset`."""

    @abstractmethod
    def passages(self, reply: Reply) -> Iterable[Retrieved]:
        """Raises `Fault` for a failure, which must never look like "no results"."""

    def search(self, query: str, *, page: int = 1) -> Call[Retrieved]:
        """There is only one page."""
        path, body = self.request(query)
        return Call(self.service, path, Retrieved, self._read, body=body)

    def refuses_key(self, reply: Reply) -> bool:
        return reply.status == 401

    def _read(self, reply: Reply) -> tuple[Retrieved, ...]:
        if self.refuses_key(reply):
            raise Fault("bad_key", setting=self.config.key_setting)
        if reply.status == 404:
            raise Fault("dataset_unknown", setting=f"knowledge_bases.{self.config.name}")
        return tuple(passage for passage in self.passages(reply) if passage.text)[:PASSAGES]


def data_of(reply: Reply, *, success: int) -> object:
    """The `data` of a service that reports errors by a `code` in the body of an HTTP 200."""
    body = replies.json_of(reply)
    if body.get("code") != success:
        raise Fault("service_refused", reason=replies.reason_of(reply))
    return body.get("data")


def passage_text(record: object, *fields: str) -> str:
    """The fields as they were returned, less what no database or export can hold."""
    parts = (replies.dig(record, field) for field in fields)
    text = "\n\n".join(part.strip() for part in parts if isinstance(part, str) and part.strip())
    return "".join(c for c in text if c >= " " or c in "\n\t").encode(errors="replace").decode()
