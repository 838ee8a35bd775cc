"""Whatever a model or a service sends becomes a value that can be stored, or a named fault."""

import json
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factdesk.agents.llm.completions import Completion, TokenCount
from factdesk.agents.llm.failures import BadReply
from factdesk.agents.llm.refusals import error_for
from factdesk.agents.llm.replies import parse, plain, without_links, without_thinking
from factdesk.agents.roles.writer.prose.shapes import Prose
from factdesk.agents.roles.writer.prose.streaming import json_texts
from factdesk.agents.settings.language_models import Endpoint
from factdesk.agents.settings.outside_sources import KnowledgeBase, OutsideSourceSettings
from factdesk.agents.sources.configured import client_of, knowledge_base_client, paper_clients
from factdesk.agents.sources.papers.paper import Paper, Years, merged
from factdesk.agents.sources.papers.ranking import ranked
from factdesk.agents.sources.papers.starting import starting_papers
from factdesk.agents.sources.registry import PROVIDERS
from factdesk.agents.sources.web.faults import Fault
from factdesk.agents.sources.web.http import Reply
from factdesk.agents.sources.web.results import Result, reading_order
from factdesk.agents.sources.web.urls import page_url, site_of
from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.failures import worded
from tests.agents.sources import scholarly
from tests.fuzz.inputs import FIGURES, WORDS, altered, as_json, damaged, fuzz, pieces, soup

JSON = pieces(
    r"""{ } [ ] " " ' : , \ \ud800 \u0000 \u12 null NaN 1e999 // /* ```json⏎ <think> </think>
    {"paragraphs":[ {"sentences":[ {"text":" "text":" "} ]} "evidence": "skip": [E1] ](http://a.cn)"""
)
SENTENCE = {"text": "It sails.", "evidence": ["E1"], "calculate": None}
PROSE = {"paragraphs": [{"part": "P1", "sentences": [SENTENCE]}], "skip": ["E2"]}


def storable(value):
    """Half a surrogate pair cannot be encoded at all."""
    return msgspec.json.encode(value)


@fuzz(60)
@given(soup(JSON, JSON, WORDS) | altered(PROSE).map(json.dumps))
def test_a_models_text(reply):
    try:
        prose = parse(without_thinking(reply), Prose)
    except BadReply as fault:
        storable(str(fault))
    else:
        storable(prose.model_dump())
    pieces = json_texts(reply, {"S1": "s"})
    assert all(without_links(plain(text)).isprintable() for _, text in pieces)


CHUNK = {
    "choices": [{"delta": {"content": "a", "reasoning": "b"}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 3, "completion_tokens": 1},
}
REFUSAL = {"error": {"message": "maximum context length is 4096", "code": "too_long"}}


@fuzz(40)
@given(altered(CHUNK) | altered(REFUSAL))
def test_a_models_stream(chunk):
    received, endpoint = Completion(), Endpoint(url="http://127.0.0.1/v1", model="m")
    assert str(error_for(endpoint, 400, chunk, {})).isprintable()
    try:
        received.add(json.loads(as_json(chunk)))
    except FactdeskError as fault:
        assert str(fault).isprintable()
    storable(received.text)
    counts = msgspec.structs.astuple(received.usage or TokenCount())
    assert all(count is None or 0 <= count < 2**31 for count in counts)


def _base(kind):
    base = KnowledgeBase(kind=kind, url="http://127.0.0.1", key="k", dataset="d")
    return knowledge_base_client("base", base).search("ferries")


_SETTINGS, _LINK = OutsideSourceSettings(), "https://pages.test/a"
_OPENALEX, _SCHOLAR, ARXIV = (c.search("ferries", Years()) for c in paper_clients(_SETTINGS))
_ABOUT = {"title": "Ferries", "abstract": "They sail.", "doi": "10.1000/a", "pdf_url": _LINK}
# Only `read` is called: nothing is sent.
SERVICES = {
    "openalex": (_OPENALEX, {"results": [scholarly.work("W1", **_ABOUT, cited_by_count=3)]}),
    "scholar": (_SCHOLAR, {"total": 1, "data": [scholarly.scholar("S1", **_ABOUT, arxiv="1")]}),
    "searxng": (
        client_of(PROVIDERS["searxng"], _SETTINGS).search("ferries"),
        {
            "results": [{"url": _LINK, "title": "A", "publishedDate": "2024-01-02"}],
            "unresponsive_engines": [["one", "timeout"]],
        },
    ),
    "serper": (
        client_of(PROVIDERS["serper"], _SETTINGS).search("ferries"),
        {"organic": [{"link": _LINK, "title": "A", "date": "May 2, 2024"}], "message": "m"},
    ),
    "dify": (
        _base("dify"),
        {"records": [{"segment": {"content": "A", "document": {"name": "a"}}}]},
    ),
    "ragflow": (_base("ragflow"), {"code": 0, "data": {"chunks": [{"content": "A"}]}}),
    "fastgpt": (_base("fastgpt"), {"code": 200, "data": {"list": [{"q": "A", "a": "B"}]}}),
}
STATUSES = st.sampled_from([200] * 6 + [400, 429, 503])
WAITS = st.sampled_from(["", "5", "٣", "9" * 400, "-1", "Wed, 21 Oct 99999 07:28:00 GMT"])


def check(call, status, body, wait):
    try:
        items = call.read(Reply(status, body, {"retry-after": wait}))
    except Fault as fault:
        assert worded(fault.failure, "zh").isprintable()
        return
    assert b"\\u0000" not in storable(items)
    if call.item is Paper:
        storable([paper.link for paper in ranked(merged(items), ["ferries"], 2025)])
    if call.item is Result:
        assert set(reading_order([items], {})) <= set(items)


@pytest.mark.parametrize("service", SERVICES)
@fuzz(12)
@given(STATUSES, WAITS, st.data())
def test_a_services_json(service, status, wait, data):
    call, body = SERVICES[service]
    check(call, status, as_json(data.draw(altered(body))), wait)


FEED = scholarly.feed(scholarly.entry("2101.00001", "Ferries", "They sail.", pdf_url=_LINK))
_totals = st.sampled_from(["²", "٣", "-1", "9" * 5000]).map(lambda n: scholarly.feed(total=n))


@fuzz(20)
@given(STATUSES, damaged(FEED.encode()) | _totals.map(str.encode))
def test_arxivs_feed(status, body):
    check(ARXIV, status, body, "")


LINKS = pieces(
    "http:// https:// // / . .. : @ [ ] ::1 % %00 %zz ? # xn-- a.test 例子.测试 :99999 :80 \\"
)


@fuzz(40)
@given(soup(LINKS, LINKS, FIGURES, most=8), st.sampled_from(["", "http://", "https://a.test/"]))
def test_an_address_is_refused_or_has_one_settled_form(rest, start):
    try:
        url = page_url(start + rest, _LINK)
    except Fault:
        return
    assert url.isascii() and url.isprintable() and page_url(url) == url
    with suppress(Fault):
        assert site_of(url).isprintable()


BIBTEX = pieces(
    r"""@article{a, ⏎@misc( @string{ @comment{ title= doi= eprint= { } " , # \" $ ⏎ ␣ 10.1000/a
    arXiv:2101.00001 2101.00001v2 %00 %ed%a0%80"""
)


@fuzz(25)
@given(soup(BIBTEX, BIBTEX, WORDS))
def test_starting_papers(text):
    papers, unparsed = starting_papers([text])
    assert all(paper.title or paper.keys for paper in papers)
    assert b"\\u0000" not in storable([papers, unparsed])
