"""Each client against its service's formats and traps."""

import logging
import time
from email.utils import formatdate

import pytest

from factdesk.agents.settings.outside_sources import KnowledgeBase, OutsideSourceSettings
from factdesk.agents.sources.availability import availability, missing_for
from factdesk.agents.sources.calls import send
from factdesk.agents.sources.configured import client_of, knowledge_base_client
from factdesk.agents.sources.knowledge_bases.client import Retrieved
from factdesk.agents.sources.knowledge_bases.snapshot import document_of
from factdesk.agents.sources.papers.paper import Paper, Years
from factdesk.agents.sources.registry import PROVIDERS
from factdesk.agents.sources.web.faults import Fault, TransientFault
from factdesk.agents.sources.web.results import Result
from factdesk.contracts.failures import worded
from factdesk.contracts.task import Task
from tests.agents.sources.scholarly import Scholarly, entry, feed, work
from tests.agents.sources.stand_ins import Said, Server, moved
from tests.agents.sources.support import services_at
from tests.shared_data import DATA, needs_data

KEY = "k3y/very+secret"
KEYS = {"serper_key": KEY, "semantic_scholar_key": KEY, "openalex_key": KEY}
KNOWN = Paper(doi="10.1000/a#b", arxiv_id="1605.08386", openalex_id="W1")


def base(kind):
    def call(settings, query="ferry"):
        url = f"{settings.searxng_url}/v1"
        base = KnowledgeBase(kind=kind, url=url, key=KEY, dataset="d1")
        return knowledge_base_client("hr", base).search(query)

    return call


def client(name, settings):
    return client_of(PROVIDERS[name], settings)


CALLS = {
    "searxng": lambda s, query="ferry": client("searxng", s).search(query),
    "serper": lambda s, query="ferry": client("serper", s).search(query, page=2),
    "arxiv": lambda s, query="ferry": client("arxiv", s).search(query, Years(2020)),
    "arxiv page 2": lambda s: client("arxiv", s).search("ferry", page=2),
    "s2": lambda s, query="ferry": client("semantic_scholar", s).search(query, Years(None, 2023)),
    "s2 references": lambda s: client("semantic_scholar", s).references(KNOWN),
    "s2 paper": lambda s: client("semantic_scholar", s).look_up(KNOWN),
    "openalex": lambda s, query="ferry": client("openalex", s).search(query, Years(2020, 2023)),
    "openalex work": lambda s: client("openalex", s).look_up(KNOWN),
    **{kind: base(kind) for kind in ("dify", "ragflow", "fastgpt")},
}


async def call(name, said, *query, keys=KEYS):
    """What was made of the reply, or the fault; and the last request."""
    async with Server({"*": said}) as server:
        settings = OutsideSourceSettings(**services_at(server), **keys)
        try:
            return await send(CALLS[name](settings, *query), 20), server.asked[-1]
        except Fault as fault:
            return fault, server.asked[-1]


def recorded(name, status=200):
    return Said((DATA / "replies" / name).read_bytes(), status)


@pytest.mark.parametrize(
    ("name", "said", "words", "is_passing"),
    [
        ("searxng", Said("", 403), "search.formats", False),
        ("searxng", Said("", 429), "server.limiter", False),
        ("searxng", Said({"error": "No query"}, 400), "400: No query", False),
        ("searxng", Said({"error": "search error"}, 500), "500: search error", True),
        ("searxng", {"results": [], "unresponsive_engines": [["bing", "超时"]]}, "bing", True),
        ("searxng", moved("http://elsewhere.test/"), "redirects elsewhere", False),
        ("serper", Said({"message": "Not enough credits"}, 400), "out of credit", False),
        ("serper", Said({"message": "Unauthorized."}, 403), "FACTDESK_SERPER_KEY", False),
        ("serper", Said({}, 429), "limiting", True),
        ("serper", Said({"message": "Query pattern not allowed"}, 400), "pattern", False),
        ("arxiv", Said("Rate exceeded.", 429), "limiting", True),
        ("arxiv", feed(total=40), "sent none", True),
        ("s2", Said({"error": "Unrecognized field"}, 400), "Unrecognized field", False),
        ("s2", Said({}, 403), "FACTDESK_SEMANTIC_SCHOLAR_KEY", False),
        ("s2 references", {"data": None}, "hides", False),
        ("s2 references", Said({"error": "Paper not found"}, 404), "Paper not found", False),
        ("openalex", Said({}, 403), "403", False),
        ("openalex", Said({}, 401), "FACTDESK_OPENALEX_KEY", False),
        ("openalex", Said("<h1>Not Found</h1>", 404), "404", False),
        ("dify", Said({"code": "dataset_not_initialized"}, 400), "being indexed", False),
        ("dify", Said({}, 403), "API access", False),
        ("dify", Said({}, 404), "knowledge_bases.hr", False),
        ("dify", Said({}, 401), "knowledge_bases.hr.key", False),
        ("ragflow", {"code": 102, "message": "Not your dataset"}, "Not your dataset", False),
        ("fastgpt", Said({"code": 514, "message": "unAuthApiKey"}, 500), "hr.key", False),
    ],
)
async def test_a_failure_is_never_taken_for_no_results(name, said, words, is_passing):
    fault, _ = await call(name, said)
    assert isinstance(fault, Fault) and words in str(fault)
    assert isinstance(fault, TransientFault) is is_passing


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("said", ["<html><p>Sign in</p></html>", "[]", ""])
async def test_nor_is_a_reply_in_another_form(name, said):
    assert (await call(name, said))[0].code == "bad_reply"


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("searxng", {"results": [], "unresponsive_engines": []}),
        ("serper", {"searchParameters": {}}),
        ("arxiv page 2", feed(total=9)),
        ("s2 paper", Said({"error": "Paper not found"}, 404)),
        ("openalex", {"results": []}),
        ("dify", {"records": []}),
        ("ragflow", {"code": 0, "data": {"chunks": []}}),
        ("fastgpt", {"code": 200, "data": {"list": []}}),
    ],
)
async def test_no_results(name, said):
    assert (await call(name, said))[0] == ()


@pytest.mark.parametrize("name", ["serper", "s2", "openalex", "dify", "ragflow", "fastgpt"])
async def test_a_key_that_is_quoted_back_reaches_neither_the_report_nor_a_log(name, caplog):
    caplog.set_level(logging.DEBUG)
    fault, asked = await call(name, lambda a: Said({"message": f"{KEY} in {a.target}"}, 422))
    assert KEY in asked.headers.values() or asked.headers["authorization"] == f"Bearer {KEY}"
    assert "***" in str(fault)
    assert "secret" not in f"{fault} {worded(fault.failure, 'zh')} {caplog.text}"


@pytest.mark.parametrize("name", ["s2", "openalex"])
async def test_a_keyless_caller_that_is_limited_learns_of_the_key(name):
    fault, asked = await call(name, Said({}, 429, {"Retry-After": "7"}), keys={})
    assert "_KEY" in str(fault) and fault.wait == 7
    assert "x-api-key" not in asked.headers and "authorization" not in asked.headers


async def test_retry_after_may_be_a_date_or_nonsense():
    later = formatdate(time.time() + 600, usegmt=True)
    assert 500 < (await call("arxiv", Said("", 503, {"Retry-After": later})))[0].wait <= 600
    assert (await call("arxiv", Said("", 503, {"Retry-After": "soon"})))[0].wait is None


async def test_searxng():
    listed = [
        {"url": "http://a.test/#x", "title": "A\n", "publishedDate": "2024-05-06T00:00:00"},
        {"url": "magnet:?xt=1"},
        None,
        {"url": "http://b.test/", "title": None, "publishedDate": None},
    ]
    said = {"results": listed, "unresponsive_engines": [["bing", "timeout"]]}
    results, asked = await call("searxng", said, "!! !!g :fr <3 渡轮票价\u3000!wp a!b")
    assert results == (Result("http://a.test/", "A", "2024-05-06"), Result("http://b.test/"))
    assert (asked.query["q"], asked.query["format"]) == ("g fr 3 渡轮票价 wp a!b", "json")
    assert "python" not in asked.headers["user-agent"].lower()


async def test_serper():
    listed = [{"link": "http://a.test/", "date": "May 6, 2024"}, {"link": "http://b.test/"}]
    results, asked = await call("serper", {"organic": listed}, '"e-ferry" -fare site:x OR 7:30')
    assert [result.date for result in results] == ["2024-05-06", ""]
    assert asked.json == {"q": "e-ferry fare site x or 7:30", "gl": "us", "hl": "en", "page": 2}


async def test_queries_are_put_in_each_paper_services_syntax():
    assert (await call("arxiv", feed(), "ferry wake"))[1].query["search_query"] == (
        "((all:ferry AND all:wake)) AND submittedDate:[202001010000 TO 299912312359]"
    )
    loose = (await call("arxiv", feed(), "aa bb cc dd"))[1].query["search_query"]
    assert loose.count(" OR ") == 3 and "(all:aa AND all:cc AND all:dd)" in loose
    asked = (await call("s2", {"total": 0}, "e-ferry"))[1].query
    assert (asked["query"], asked["year"]) == ("e ferry", "-2023")
    asked = (await call("openalex", {"results": []}, "why* ferry?"))[1].query
    assert asked["search"] == "why ferry"
    assert asked["filter"] == "from_publication_date:2020-01-01,to_publication_date:2023-12-31"
    assert (await call("s2 paper", {}))[1].path == "/s2/paper/DOI:10.1000/a#b"


async def test_a_withdrawn_preprint_is_flagged():
    said = feed(
        entry("2101.00001", "One\n  line", "x", comment="This paper has been withdrawn by us"),
        entry("hep-th/9901001", "Two", "Funds were withdrawn."),
    )
    papers, _ = await call("arxiv", said)
    assert [(p.title, p.arxiv_id, p.retracted) for p in papers] == [
        ("One line", "2101.00001", True),
        ("Two", "hep-th/9901001", False),
    ]


async def test_openalex_with_nulls_at_every_level_and_a_merged_record():
    nulls = dict.fromkeys(work("W2", ""), None) | {"id": "https://openalex.org/W2"}
    deeper = work("W3", "T", "b a b", authorships=[None, {"author": None}])
    papers, _ = await call("openalex", {"results": [None, nulls, deeper]})
    assert [(p.openalex_id, p.abstract, p.authors) for p in papers] == [
        ("W2", "", ()),
        ("W3", "b a b", ()),
    ]
    papers, asked = await call("openalex work", [moved("/openalex/works/W3", 301), deeper])
    assert (papers[0].openalex_id, asked.headers["authorization"]) == ("W3", f"Bearer {KEY}")


async def test_a_reference_with_no_paper_id():
    cited = [{"citedPaper": {"paperId": None, "title": "A long report that has no id at all"}}, {}]
    papers, _ = await call("s2 references", {"data": cited})
    assert [paper.title for paper in papers] == ["A long report that has no id at all"]


@needs_data
async def test_recorded_arxiv_replies():
    (paper,), _ = await call("arxiv", recorded("arxiv_one_entry.xml"))
    assert (paper.arxiv_id, paper.year, len(paper.authors)) == ("1605.08386", 2016, 2)
    assert paper.full_text_urls == ("https://arxiv.org/pdf/1605.08386v1",)
    assert (await call("arxiv", recorded("arxiv_empty.xml")))[0] == ()
    for status in (400, 200):
        fault, _ = await call("arxiv", recorded("arxiv_error_400.xml", status))
        assert "incorrect id format" in str(fault)


@needs_data
async def test_recorded_semantic_scholar_replies():
    papers, _ = await call("s2", recorded("semanticscholar_search.json"))
    assert len(papers) == 100 and papers[2].arxiv_id == "2301.10035"
    assert (await call("s2", recorded("semanticscholar_search_empty.json")))[0] == ()
    papers, _ = await call("s2 references", recorded("semanticscholar_references.json"))
    assert len(papers) > 40 and all(paper.title for paper in papers)


@needs_data
async def test_recorded_openalex_replies():
    (paper,), _ = await call("openalex", recorded("openalex_works_list.json"))
    assert (paper.arxiv_id, paper.doi, paper.year, paper.citations) == ("2312.07559", "", 2023, 27)
    assert paper.abstract.startswith("Large Language Models") and len(paper.authors) == 6
    assert paper.open_copies("http://mirror.test") == ["http://mirror.test/2312.07559"]
    assert (await call("openalex work", recorded("openalex_404.html", 404)))[0] == ()


FASTGPT = {"q": "How long?", "a": "Ten days.", "sourceName": "a.pdf"}


@pytest.mark.parametrize(
    ("name", "path", "said"),
    [
        (
            "dify",
            "/v1/datasets/d1/retrieve",
            {
                "records": [
                    {"segment": None},
                    {
                        "segment": {
                            "content": "How long?\n\nTen days.",
                            "document": {"name": "a.pdf"},
                        }
                    },
                ]
            },
        ),
        (
            "ragflow",
            "/api/v1/retrieval",
            {
                "code": 0,
                "data": {
                    "chunks": [{"content": "How long?\n\nTen\0 days.", "document_keyword": "a.pdf"}]
                },
            },
        ),
        (
            "fastgpt",
            "/api/core/dataset/searchTest",
            {"code": 200, "data": {"list": [FASTGPT | {"score": [{"type": "rrf", "value": 1}]}]}},
        ),
        (
            "fastgpt",
            "/api/core/dataset/searchTest",
            {"code": 200, "data": [FASTGPT | {"score": 1}]},
        ),
    ],
)
async def test_knowledge_bases(name, path, said):
    passages, asked = await call(name, said, "假" * 300)
    assert passages == (Retrieved("How long?\n\nTen days.", "a.pdf"),)
    assert (asked.method, asked.path) == ("POST", path)
    assert "假" * (250 if name == "dify" else 300) in asked.json.values()


async def test_a_service_is_reached_through_the_environments_proxy_unless_it_is_near(monkeypatch):
    async with Server({"*": {"results": []}}) as proxy, Server({"*": {"results": []}}) as near:
        monkeypatch.setenv("http_proxy", proxy.url)
        for url in ("http://me:pw@searxng.test", near.url):
            await send(
                client("searxng", OutsideSourceSettings(searxng_url=url)).search("ferry"), 20
            )
    (asked,) = proxy.asked
    assert asked.target.startswith("http://searxng.test/search?")
    assert (asked.headers["authorization"], len(near.asked)) == ("Basic bWU6cHc=", 1)


async def test_availability():
    async with Scholarly() as server:
        server.routes["/search"] = Said("", 403)
        hr = {"kind": "dify", "url": server.url, "key": KEY, "dataset": "d1"}
        settings = OutsideSourceSettings(
            **services_at(server), paper_services="arxiv,openalex", knowledge_bases={"hr": hr}
        )
        assert {each.reachable for each in await availability(settings)} == {None}
        assert server.asked == []
        states = {each.name: each for each in await availability(settings, reach=True)}
    assert {name: (each.set_up, each.reachable) for name, each in states.items()} == {
        "SearXNG": (True, False),
        "Serper": (False, None),
        "OpenAlex": (True, True),
        "Semantic Scholar": (False, None),
        "arXiv": (True, True),
        "hr": (True, False),
    }
    assert "search.formats" in states["SearXNG"].mend
    assert states["Serper"].mend == "set FACTDESK_SERPER_KEY"
    assert missing_for(Task("Q?", web=True, papers=True, knowledge_bases=("hr",)), settings) == []
    assert (
        len(missing_for(Task("Q?", web=True, knowledge_bases=("hr",)), OutsideSourceSettings()))
        == 2
    )


def test_a_table_from_ragflow_is_read_as_rows_with_their_heads():
    table = "<table><caption>Leave</caption><tr><th>Grade</th><th>Days</th></tr>"
    table += "<tr><td>Senior</td><td>15</td></tr><tr><td>Junior</td><td>10</td></tr></table>"
    document = document_of(Retrieved(table, "hr.pdf"), "hr")
    assert "<" not in document.text and document.about.issuer == "hr"
    (row,) = [line for line in document.text.splitlines() if "Senior" in line]
    assert "Days" in row and "15" in row and "10" not in row


@pytest.mark.parametrize(("keys", "a_second"), [({}, 10), (KEYS, 30)])
def test_openalex_is_paced_within_its_limit(keys, a_second):
    assert 1 / client("openalex", OutsideSourceSettings(**keys)).service.pause < a_second
