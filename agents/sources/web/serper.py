"""The client of Serper, a paid search service."""

import re

from factdesk.agents.readers.dates import leading_date
from factdesk.agents.sources import replies
from factdesk.agents.sources.calls import Call
from factdesk.agents.sources.client import Client
from factdesk.agents.sources.web.faults import Fault
from factdesk.agents.sources.web.http import Reply
from factdesk.agents.sources.web.results import MAX_QUERY_CHARACTERS, Result, results_of
from factdesk.contracts.language import language_of

# Free accounts are refused for quotes and operators, and a question means none of them.
_OPERATORS = re.compile(r'["“”*|]|(?<!\d):|:(?!\d)|(?<!\S)[-+~]+')
_BOOLEAN = re.compile(r"\b(?:OR|AND)\b")


class Serper(Client[Result]):
    key_header = "X-API-KEY"

    def search(self, query: str, *, page: int = 1) -> Call[Result]:
        plain = _OPERATORS.sub(" ", query[:MAX_QUERY_CHARACTERS])
        plain = _BOOLEAN.sub(lambda word: word[0].lower(), " ".join(plain.split()))
        country, language = ("cn", "zh-cn") if language_of(query) == "zh" else ("us", "en")
        body = {"q": plain, "gl": country, "hl": language, "page": page}
        return Call(self.service, "/search", Result, self._read, body=body)

    def _read(self, reply: Reply) -> tuple[Result, ...]:
        if reply.status in (401, 403):
            raise Fault("bad_key", setting=self.config.key_setting)
        if reply.status == 400 and "credits" in replies.reason_of(reply).lower():
            raise Fault("serper_credit")
        return results_of(
            (
                replies.text(each, "link"),
                replies.text(each, "title"),
                leading_date(replies.text(each, "date"))[0],  # "2 days ago" gives none
            )
            for each in replies.items(replies.json_of(reply), "organic")
        )
