"""Merging, ranking and starting papers; then whole runs against the three services."""

from itertools import pairwise, permutations

import pytest

from factdesk.agents.sources.papers.keywords import english_queries
from factdesk.agents.sources.papers.paper import Paper, merged, tidied
from factdesk.agents.sources.papers.ranking import ranked
from factdesk.agents.sources.papers.starting import starting_papers
from tests.agents.sources.scholarly import Scholarly, entry, feed, paper_pdf, scholar, work
from tests.agents.sources.stand_ins import Said, page
from tests.agents.sources.support import broken_citations, outside

QUESTION = "How much do hydrofoils reduce ferry wakes?"
TITLE = "Hydrofoils reduce the wakes of harbour ferries"
ABSTRACT = "Hydrofoils reduce ferry wakes by 40 percent."


def test_papers_are_merged_by_doi_arxiv_id_and_title_in_any_order():
    accounts = [
        Paper("Foils and wakes", arxiv_id="2101.00001", year=2021, venue="arXiv", abstract="Long."),
        Paper(TITLE.upper() + ".", doi="https://doi.org/10.1000/AB", year=2022, venue="J"),
        Paper(TITLE, doi="10.48550/arXiv.2101.00001", citations=7),
        Paper(doi="10.1000/ab", year=2022, venue="J", retracted=True),
    ]
    for order in permutations(map(tidied, accounts)):
        (p,) = merged(order)
        assert (p.doi, p.arxiv_id, p.year, p.venue) == ("10.1000/ab", "2101.00001", 2022, "J")
        assert (p.abstract, p.citations, p.retracted) == ("Long.", 7, True)


def test_a_short_title_alone_merges_nothing():
    papers = [Paper("Editorial", (name,), 2020) for name in ("Group A", "Group B", "G. A")]
    assert len(merged([*papers, Paper("Editorial"), Paper("Editorial")])) == 4


def test_ranking_is_by_fit_then_year_abstract_and_citations():
    plain = Paper("Ferry wakes", year=2000)
    for better in ({"year": 2025}, {"abstract": "Words."}, {"citations": 90}):
        other = Paper(**{"title": "Ferry wakes", "year": 2000} | better)
        assert ranked([plain, other], ["ferry wakes"], 2026) == [other, plain]
    famous = Paper("Wakes of stars", year=2025, citations=9000)
    unrelated = Paper("Protein folding", year=2026, citations=9000, abstract="Words.")
    assert ranked([unrelated, famous, plain], ["ferry wakes"], 2026) == [plain, famous]


@pytest.mark.parametrize(
    ("wordings", "whole", "queries"),
    [
        (["What does research say about e-ferry wakes?"], "", ["ferry wakes"]),
        (["水翼能减小尾浪吗？", "hydrofoil wake"], "", ["hydrofoil wake"]),
        (["水翼能减小尾浪吗？"], "水翼能减小尾浪吗？关键词：hydrofoil wake", ["hydrofoil wake"]),
        (["2024年AI能减小尾浪吗？"], "2024年AI能减小尾浪吗？", []),
    ],
)
def test_english_queries(wordings, whole, queries):
    assert english_queries(wordings, whole) == queries


BIBTEX = r"""
@article{a, Title = {On {W}akes}, DOI = {10.1000/A\_1}}
@misc{b, title = "Foils", eprint = {2101.00001v3}, archivePrefix = {arXiv}}
@book{c, title = {\emph{Caf\'{e}} ferries
   of the north}}
@article{broken, title = {Never closed
"""


def test_starting_papers():
    given = ["https://doi.org/10.1000/X(1), arXiv:hep-th/9901001\n2102.00002v1", BIBTEX, "my paper"]
    papers, unparsed = starting_papers([*given, "doi:10.1000/x(1)."])
    assert [p.doi or p.arxiv_id or p.title for p in papers] == [
        *("10.1000/x(1)", "hep-th/9901001", "2102.00002"),
        *("10.1000/a_1", "2101.00001", "Cafe ferries of the north"),
    ]
    assert [text[:15] for text in unparsed] == ["@article{broken", "my paper"]


async def test_full_text_is_read_where_there_is_one_and_an_abstract_is_marked(tmp_path):
    async with Scholarly() as server, outside(tmp_path, server) as desk:
        finding = "In the towing tank, hydrofoils reduce ferry wakes by 40 percent."
        server.routes |= {
            "/open.pdf": paper_pdf(TITLE, finding),
            "/wall.pdf": page("Ferry wakes and hydrofoils at sea", "Sign in to read on."),
            "/arxiv/query": feed(
                entry("2101.00001", TITLE, ABSTRACT, pdf_url=f"{server.url}/open.pdf")
            ),
        }
        server.searched = [
            work("W1", TITLE, ABSTRACT, doi="10.1000/1"),
            work(
                "W2",
                "Ferry wakes and hydrofoils at sea",
                ABSTRACT,
                pdf_url=f"{server.url}/wall.pdf",
            ),
            work("W3", "Protein folding", "Proteins fold."),
        ]
        record = await desk.research(QUESTION, papers=True)
        gathered, report = await desk.gathered(record), await desk.bench.report(record)
        assert await broken_citations(desk, report) == []
    assert finding in gathered.texts[TITLE] and TITLE in [source.name for source in report.sources]
    whole, brief = gathered.cards[TITLE], gathered.cards["Ferry wakes and hydrofoils at sea"]
    assert (len(gathered.cards), whole.abstract_only, brief.abstract_only) == (2, False, True)
    assert (whole.kind, whole.doi, whole.arxiv_id) == ("paper", "10.1000/1", "2101.00001")
    assert (whole.year, whole.venue, whole.grade) == (2022, "Journal of Examples", "A")
    assert whole.about.authors == ("Group W1",)
    assert "full text" in gathered.told("file_unread")[f"{server.url}/wall.pdf"]
    assert (gathered.spent["searches"], gathered.spent["fetches"]) == (1, 2)


async def test_a_retracted_paper_is_left_out_unless_it_was_asked_for(tmp_path):
    async with Scholarly() as server, outside(tmp_path, server) as desk:
        found = scholar("s1", TITLE, ABSTRACT, doi="10.1000/1")
        server.routes["/s2/paper/search"] = {"total": 1, "data": [found]}
        server.filtered["doi:10.1000/1"] = [work("W1", TITLE, doi="10.1000/1", is_retracted=True)]
        server.routes["/openalex/works/doi:10.1000/2"] = work(
            "W2", "Asked for", ABSTRACT, doi="10.1000/2", is_retracted=True
        )
        gathered = await desk.gather(QUESTION, papers=True, starting_papers=("10.1000/2",))
    assert gathered.told("left_out") == {TITLE: "the paper was retracted or withdrawn"}
    assert [(c.name, c.retracted, c.grade) for c in gathered.cards.values()] == [
        ("Asked for", True, "D")
    ]


async def test_deep_mode_follows_one_hop_from_starting_papers_within_the_years(tmp_path):
    async with Scholarly() as server, outside(tmp_path, server) as desk:
        server.routes |= {
            "/openalex/works/doi:10.1000/1": work(
                "W1", "Start", ABSTRACT, doi="10.1000/1", year=1990
            ),
            "/s2/paper/DOI:10.1000/1/citations": {
                "data": [{"citingPaper": scholar("s4", "Cites it", ABSTRACT)}]
            },
        }
        server.searched = [work("W9", "A book on boats", "It has boats.")]
        server.filtered = {
            "cited_by:W1": [work("W2", "Cited", ABSTRACT), work("W3", "Old", ABSTRACT, year=2001)],
            "cited_by:W2": [work("W5", "Two hops away", ABSTRACT)],
        }
        given = ("10.1000/1", "10.1000/404", "@book{b, title={A Book on Boats}}", "nonsense")
        task = {"papers": True, "starting_papers": given[:2], "from_year": 2020}
        assert set((await desk.gather(QUESTION, **task)).cards) == {"Start"}
        gathered = await desk.gather(QUESTION, **task | {"mode": "deep", "starting_papers": given})
    assert set(gathered.cards) == {"Start", "Cited", "Cites it", "A book on boats"}
    assert set(gathered.told("left_out")) == {"10.1000/404", "nonsense"}


async def test_starting_papers_past_the_limit_are_counted(tmp_path):
    async with Scholarly() as server, outside(tmp_path, server, paper_services=["arxiv"]) as desk:
        given = tuple(f"2101.{number:05}" for number in range(25))
        gathered = await desk.gather(QUESTION, starting_papers=given)
    assert "at most 20" in gathered.told("left_out")["5 more of the starting papers"]
    assert sum("id_list" in asked.query for asked in server.asked) == 20


async def test_one_service_that_fails_is_told_and_so_is_the_failure_of_all(tmp_path):
    async with Scholarly() as server, outside(tmp_path, server) as desk:
        server.searched = [work("W1", TITLE, ABSTRACT)]
        server.routes["/s2/paper/search"] = Said({}, 429)
        server.routes["/arxiv/query"] = [feed(total=9), feed(entry("2101.00001", "Late", ABSTRACT))]
        gathered = await desk.gather(QUESTION, papers=True)
        assert set(gathered.cards) == {TITLE, "Late"}
        assert set(gathered.told("search_failed")) == {"Semantic Scholar"}
        assert (len(server.calls_to("/s2")), len(server.calls_to("/pdf/2101.00001"))) == (3, 1)
        assert gathered.spent["tool_calls"] == len(server.asked)

        server.routes = {"*": Said({}, 429, {"Retry-After": "3600"})}
        server.asked.clear()
        desk.plan("Why do ferries roll?")
        report = await desk.bench.report(await desk.research("Why do ferries roll?", papers=True))
    assert "every paper service failed" in " ".join(report.limitations)
    assert (report.sources, len(server.asked)) == ((), 3)


async def test_only_results_that_are_not_empty_are_cached(tmp_path):
    async with Scholarly() as server, outside(tmp_path, server) as desk:
        server.searched = [work("W1", TITLE, ABSTRACT)]
        for _ in range(2):
            assert set((await desk.gather(QUESTION, papers=True)).cards) == {TITLE}
    assert (len(server.calls_to("/openalex")), len(server.calls_to("/s2"))) == (1, 2)


async def test_parallel_searchers_keep_to_arxivs_pace_and_one_connection(tmp_path):
    settings = {"paper_services": ["arxiv"], "paper_pauses": {"arxiv": 0.1}}
    async with Scholarly(delay=0.2) as server, outside(tmp_path, server, **settings) as desk:
        await desk.gather("Ferries?", "Ferry wakes?", "Ferry fares?", "Ferry noise?", papers=True)
    assert (len(server.asked), server.most_at_once) == (3, 1)
    assert all(later.at - earlier.at >= 0.3 for earlier, later in pairwise(server.asked))


async def test_a_chinese_question_is_asked_for_english_keywords(tmp_path):
    async with Scholarly() as server, outside(tmp_path, server) as desk:
        server.searched = [work("W1", TITLE, ABSTRACT)]
        report = await desk.bench.report(await desk.research("水翼能减小渡轮尾浪吗？", papers=True))
        assert "英文关键词" in "".join(report.limitations) and server.asked == []

        question = "水翼能减小渡轮尾浪吗？（hydrofoils reduce ferry wakes）"
        report = await desk.bench.report(await desk.research(question, papers=True))
    assert [source.name for source in report.sources] == [TITLE]
