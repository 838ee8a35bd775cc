"""The client of a SearXNG server."""

from factdesk.agents.readers.dates import leading_date
from factdesk.agents.sources import replies
from factdesk.agents.sources.calls import Call
from factdesk.agents.sources.client import Client
from factdesk.agents.sources.web.faults import Fault, TransientFault
from factdesk.agents.sources.web.http import Reply
from factdesk.agents.sources.web.results import MAX_QUERY_CHARACTERS, Result, results_of
from factdesk.contracts.language import language_of

_COMMAND_MARKS = "!:<"


class Searxng(Client[Result]):
    url_endings = ("/search",)

    def search(self, query: str, *, page: int = 1) -> Call[Result]:
        words = (word.lstrip(_COMMAND_MARKS) for word in query[:MAX_QUERY_CHARACTERS].split())
        parameters = {
            "q": " ".join(filter(None, words)),
            "format": "json",
            "pageno": page,
            "language": "zh-CN" if language_of(query) == "zh" else "en",
        }
        return Call(self.service, "/search", Result, _read, parameters)


def _read(reply: Reply) -> tuple[Result, ...]:
    if reply.status == 403:
        raise Fault("searxng_no_json")
    if reply.status == 429:
        raise Fault("searxng_limiter")  # it counts by the hour, so waiting does not help
    body = replies.json_of(reply)
    listed = replies.required_items(body, "results")
    if not listed and (down := replies.items(body, "unresponsive_engines")):
        names = (str(pair[0] if isinstance(pair, list) and pair else pair) for pair in down)
        raise TransientFault("searxng_engines", engines=replies.text(", ".join(names))[:200])
    return results_of(
        (
            replies.text(each, "url"),
            replies.text(each, "title"),
            leading_date(replies.text(each, "publishedDate"))[0],
        )
        for each in listed
    )
