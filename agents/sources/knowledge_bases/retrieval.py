"""The retrieval call of each kind of knowledge base."""

from collections.abc import Callable, Iterable
from functools import partial

from factdesk.agents.settings.outside_sources import KnowledgeBase
from factdesk.agents.sources.web import replies
from factdesk.agents.sources.web.faults import Fault
from factdesk.agents.sources.web.http import Reply
from factdesk.agents.sources.web.services import Call, Service
from factdesk.contracts.values import Value

PASSAGES = 10
DIFY_QUERY_CHARACTERS = 250
FASTGPT_TOKENS = 5_000
FASTGPT_BAD_KEY = 514  # in the body of an HTTP 500


class Retrieved(Value, frozen=True):
    text: str
    document: str  # its name, where the service gives one


def retrieve(name: str, base: KnowledgeBase, query: str) -> Call[Retrieved]:
    """The address may be given with or without the start of the API's path, as consoles show it."""
    url = base.url.removesuffix("/v1").removesuffix("/api")
    service = Service(name, url, base.key, "Authorization")
    body: dict[str, object]
    match base.kind:
        case "dify":
            # Without `retrieval_model` the dataset's own settings hold, whatever its index can do.
            path, body = f"/v1/datasets/{base.dataset}/retrieve", {}
            body["query"], read = query[:DIFY_QUERY_CHARACTERS], _dify
        case "ragflow":
            # One dataset a call, so that embedding models are never mixed.
            path, read = "/api/v1/retrieval", _ragflow
            body = {"question": query, "dataset_ids": [base.dataset], "page_size": PASSAGES}
        case "fastgpt":
            path, read = "/api/core/dataset/searchTest", _fastgpt
            body = {"datasetId": base.dataset, "text": query, "limit": FASTGPT_TOKENS}
            body["searchMode"] = "mixedRecall"
    return Call(service, path, Retrieved, partial(_read, name, read), body=body)


def _read(
    name: str, read: Callable[[Reply], Iterable[Retrieved]], reply: Reply
) -> tuple[Retrieved, ...]:
    setting = f"knowledge_bases.{name}"
    if reply.status == 401 or replies.number(replies.parsed(reply), "code") == FASTGPT_BAD_KEY:
        raise Fault("bad_key", setting=f"{setting}.key")
    if reply.status == 404:
        raise Fault("dataset_unknown", setting=setting)
    return tuple(passage for passage in read(reply) if passage.text)[:PASSAGES]


def _dify(reply: Reply) -> Iterable[Retrieved]:
    if replies.text(replies.parsed(reply), "code") == "dataset_not_initialized":
        raise Fault("dataset_indexing")
    if reply.status == 403:
        raise Fault("dataset_forbidden")
    for record in replies.required_items(replies.json_of(reply), "records"):
        segment = replies.dig(record, "segment")
        yield Retrieved(
            _passage(segment, "content", "answer"), replies.text(segment, "document", "name")
        )


def _ragflow(reply: Reply) -> Iterable[Retrieved]:
    for chunk in replies.required_items(_data(reply, success=0), "chunks"):
        yield Retrieved(_passage(chunk, "content"), replies.text(chunk, "document_keyword"))


def _fastgpt(reply: Reply) -> Iterable[Retrieved]:
    data = _data(reply, success=200)
    for each in data if isinstance(data, list) else replies.required_items(data, "list"):
        yield Retrieved(_passage(each, "q", "a"), replies.text(each, "sourceName"))


def _data(reply: Reply, *, success: int) -> object:
    """These two report errors in the body of an HTTP 200."""
    body = replies.json_of(reply)
    if body.get("code") != success:
        raise Fault("service_refused", reason=replies.reason_of(reply))
    return body.get("data")


def _passage(record: object, *fields: str) -> str:
    """As it was returned, less what no database or export can hold."""
    parts = (replies.dig(record, field) for field in fields)
    text = "\n\n".join(part.strip() for part in parts if isinstance(part, str) and part.strip())
    return "".join(c for c in text if c >= " " or c in "\n\t").encode(errors="replace").decode()
