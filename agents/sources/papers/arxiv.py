"""The client of arXiv's API."""

import re
from itertools import combinations

from factdesk.agents.sources import replies
from factdesk.agents.sources.calls import Call
from factdesk.agents.sources.papers.client import PaperClient
from factdesk.agents.sources.papers.paper import ANY_YEAR, Paper, Years, arxiv_id_in, tidied
from factdesk.agents.sources.web.faults import Fault, TransientFault
from factdesk.agents.sources.web.http import Reply
from factdesk.contracts.values import one_line

RESULTS = 15
PAUSE_SECONDS = 3
ALL_NEEDED = 3  # up to so many keywords, a paper must hold every one
MAX_KEYWORDS = 6

_ATOM = "{http://www.w3.org/2005/Atom}"
_ARXIV = "{http://arxiv.org/schemas/atom}"
_TOTAL = "{http://a9.com/-/spec/opensearch/1.1/}totalResults"
_WITHDRAWN = re.compile(
    r"withdrawn\b|(?:this|the) \w{1,12} (?:has been|is|was) (?:withdrawn|retracted)", re.IGNORECASE
)


class Arxiv(PaperClient):
    url_endings = ("/query",)
    one_at_a_time = True

    @property
    def pause(self) -> float:
        return PAUSE_SECONDS

    def search(self, query: str, years: Years = ANY_YEAR, *, page: int = 1) -> Call[Paper]:
        # It has no loose match, and few abstracts hold every word of a question: one may be absent.
        words = [f"all:{word}" for word in query.split() if not word.isdecimal()][:MAX_KEYWORDS]
        words = words or [f"all:{word}" for word in query.split()[:1]]
        needed = len(words) - (len(words) > ALL_NEEDED)
        terms = " OR ".join(f"({' AND '.join(some)})" for some in combinations(words, needed))
        if any(years):
            first, last = years.first or 1900, years.last or 2999
            terms = f"({terms}) AND submittedDate:[{first:04}01010000 TO {last:04}12312359]"
        start = (page - 1) * RESULTS
        return self._call(
            start, search_query=terms, start=start, max_results=RESULTS, sortBy="relevance"
        )

    def look_up(self, paper: Paper) -> Call[Paper] | None:
        return self._call(0, id_list=paper.arxiv_id) if paper.arxiv_id else None

    def _call(self, skipped: int, **parameters: object) -> Call[Paper]:
        return Call(self.service, "/query", Paper, lambda reply: _read(reply, skipped), parameters)


def _read(reply: Reply, skipped: int) -> tuple[Paper, ...]:
    from lxml import etree

    if reply.status not in (200, 400):
        raise replies.refusal(reply)
    try:
        feed = etree.fromstring(reply.body, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        raise (Fault("bad_reply") if reply.status == 200 else replies.refusal(reply)) from None
    papers = []
    for entry in feed.iterfind(f"{_ATOM}entry"):
        id_, title, summary, published = (
            one_line(entry.findtext(_ATOM + name) or "")
            for name in ("id", "title", "summary", "published")
        )
        if "/api/errors" in id_:
            raise Fault("service_refused", reason=replies.as_reason(summary))
        names = entry.iterfind(f"{_ATOM}author/{_ATOM}name")
        links = entry.iterfind(f"{_ATOM}link[@title='pdf']")
        comment = one_line(entry.findtext(f"{_ARXIV}comment") or "")
        paper = Paper(
            title=title,
            authors=tuple(one_line(name.text or "") for name in names),
            year=int(published[:4]) if published[:4].isdecimal() else None,
            venue="arXiv",
            abstract=summary,
            doi=entry.findtext(f"{_ARXIV}doi") or "",
            arxiv_id=arxiv_id_in(id_),
            url=id_,
            full_text_urls=tuple(link.get("href", "") for link in links),
            retracted=any(map(_WITHDRAWN.match, (comment, summary))),
        )
        papers.append(tidied(paper))
    total = (feed.findtext(_TOTAL) or "").strip()
    if reply.status != 200:
        raise replies.refusal(reply)
    if not total.isdecimal() or len(total) > 18:
        raise Fault("bad_reply")
    if not papers and int(total) > skipped:
        raise TransientFault("arxiv_empty_page")
    return tuple(paper for paper in papers if paper.title)
