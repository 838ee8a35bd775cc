"""Runs over the web and knowledge bases, with the real store and roles."""

import asyncio
import json
from collections import Counter

import pytest
from sqlalchemy import func, select

from factdesk.agents.roles.searcher.handler import build
from factdesk.agents.sources.knowledge_bases.client import Retrieved
from factdesk.agents.sources.knowledge_bases.snapshot import document_of
from factdesk.contracts.usage import TOOL_BUDGETS
from factdesk.store import usage
from factdesk.store.gathering.tables import shared_calls
from tests.agents.sources.scholarly import Scholarly, paper_pdf, work
from tests.agents.sources.stand_ins import LOOPBACK, Said, Server, Web, moved, page
from tests.agents.sources.support import broken_citations, outside
from tests.shared_data import DATA, needs_data

QUESTION = "When does the first ferry leave the north pier?"
ANSWER = "The first ferry leaves the north pier at 06:40."
FILLER = [(f"Pier notes {n}", f"The ferry pier has {n} benches.") for n in range(60)]


def claims_of(report):
    return [s for section in report.sections for s in section.sentences if s.kind == "claim"]


async def test_a_report_cites_whole_pages_beside_the_users_files_and_never_a_snippet(tmp_path):
    settings = {"grades": {"harbour.test": "A"}}
    async with Web() as web, outside(tmp_path, web, **settings) as desk:
        head = "<meta name=author content='Harbour Desk'><meta name=date content=2025-03-01>"
        web.routes["/times"] = page("Timetable", ANSWER, head)
        web.routes["/fares"] = paper_pdf(
            "Fares", "A ferry ticket from the north pier costs 4 euros."
        )
        web.list_always(web.link("/times?utm_source=x", "www.harbour.test"), web.link("/fares"))
        desk.plan(QUESTION, "What does a ferry ticket cost?", "How long is the crossing?")
        files = {"log.md": "The crossing is 25 minutes long."}
        record = await desk.research(QUESTION, files=files, web=True)
        gathered, report = await desk.gathered(record), await desk.bench.report(record)
        source = await desk.bench.desk.libraries.source(desk.bench.user, report.sources[0].id)
    said = " ".join(claim.text for claim in claims_of(report))
    assert all(fact in said for fact in ("06:40", "4 euros", "25 minutes")), said
    assert "424242" not in str(gathered.texts)
    card = gathered.cards["Timetable"]
    assert (card.kind, card.grade, card.url) == (
        "page",
        "A",
        web.link("/times", "www.harbour.test"),
    )
    assert (card.about.authors, card.about.date) == (("Harbour Desk",), "2025-03-01")
    assert source.card.id == report.sources[0].id  # the record's owner may open it


async def test_each_failed_page_is_told_in_the_reports_language_and_replaced(tmp_path):
    async with Web() as web, Server() as private, outside(tmp_path, web) as desk:
        web.routes |= {
            "/robots.txt": "User-agent: *\nDisallow: /closed",
            "down.test/robots.txt": Said(status=503),
            "/to-private": moved(f"{private.url}/a"),
            "/to-closed": moved("/closed/b"),
            "/ring": moved("/ring2"),
            "/ring2": moved("/ring"),
            "/moved": moved("/good"),
            "/good": page("渡轮时刻", "首班渡轮六点四十分开航。"),
        }
        why = {
            f"{private.url}/b": "FACTDESK_FETCH_ALLOW",
            f"http://rebound.test:{private.port}/c": "FACTDESK_FETCH_ALLOW",
            web.link("/to-private"): "FACTDESK_FETCH_ALLOW",
            web.link("/closed/a"): "不允许读取",
            web.link("/to-closed"): "不允许读取",
            web.link("/a", "down.test"): "无法读取网站的 robots.txt：网站返回 HTTP 503",
            web.link("/ring"): "重定向超过5次",
            web.link("/gone"): "HTTP 404",
        }
        web.list_always(*why, web.link("/moved"))
        record = await desk.research("首班渡轮几点开航？", web=True)
        gathered, report = await desk.gathered(record), await desk.bench.report(record)
        events = str(await desk.bench.events(record))
    told = gathered.told("file_unread")
    assert told.keys() == why.keys() and all(why[url] in told[url] for url in why)
    assert all(url in events and url in "".join(report.limitations) for url in why)
    assert [source.url for source in report.sources] == [web.link("/good")]
    assert private.asked == []
    assert sorted(web.fetched) == sorted(
        ["/to-private", "/to-closed", "/ring", "/ring2", "/gone", "/moved", "/good"]
    )


async def test_without_the_allow_list_loopback_pages_are_not_fetched(tmp_path):
    async with Web([("Timetable", ANSWER)]) as web, outside(tmp_path, web, fetch_allow=[]) as desk:
        desk.bench.handlers["searcher"] = build(desk.place)  # with the guard that an actor makes
        gathered = await desk.gather(QUESTION, web=True)
    assert (set(web.paths), gathered.cards, gathered.spent["fetches"]) == ({"/search"}, {}, 0)
    assert "FACTDESK_FETCH_ALLOW" in gathered.told("file_unread")[web.link("/page/0")]


async def test_a_page_cannot_make_itself_official(tmp_path):
    notice = page("乌有市人民政府关于渡轮的通知", "发文机关：乌有市人民政府\n首班渡轮六点开航。")
    async with Web() as web, outside(tmp_path, web, grades={"gov.test": "A"}) as desk:
        web.routes["/a"] = notice
        web.list_always(web.link("/a", "gov.test"), web.link("/a", "blog.test"))
        gathered = await desk.gather("首班渡轮几点开航？", web=True)
    marks = {(source.card.grade, source.card.about.official) for source in gathered.sources}
    assert marks == {("A", True), ("C", False)}


async def test_siblings_visit_a_page_once_and_all_wait_for_it(tmp_path):
    async def slowly(_):
        await asyncio.sleep(0.5)
        return page("Timetable", ANSWER)

    async with Web() as web, outside(tmp_path, web) as desk:
        web.routes |= {"/old": moved("/slow"), "/slow": slowly}
        web.list_always(web.link("/old"), web.link("/slow#top"))
        for number in range(2):  # each Searcher as if in an actor of its own
            desk.bench.handlers["searcher"] = lambda *work: build(desk.place)(*work)
            parts = [f"{QUESTION[:-1]} {day}?" for day in ("today", "tomorrow", "daily")]
            gathered = await desk.gather(QUESTION, *parts, web=True)
            assert all(found.sources for found in gathered.found.values())
            assert Counter(web.fetched) == {"/old": number + 1, "/slow": number + 1}
    assert web.paths.count("/robots.txt") == 1  # also across runs


async def test_a_retried_step_fetches_only_what_it_had_not_finished(tmp_path):
    async with Web([("Timetable", ANSWER)]) as web, outside(tmp_path, web) as desk:
        stuck = asyncio.Event()
        web.routes["/stuck"] = [lambda _: stuck.set() or asyncio.sleep(99), page("Late", ANSWER)]
        web.list_always(web.link("/page/0"), web.link("/stuck"))
        desk.plan(QUESTION)
        record = await desk.bench.begin(QUESTION, web=True)
        (message,) = await desk.bench.drain(until="searcher")
        item = await desk.bench.transitions.take(message.run_id, message.work_id)
        attempt = asyncio.create_task(desk.bench.carry_out(item))
        await stuck.wait()
        while await unfinished(desk) > 1:
            await asyncio.sleep(0.05)
        attempt.cancel()  # as when its actor is killed, and the sweep finds its lease run out
        await asyncio.wait([attempt])
        await desk.bench.transitions.fail(item, "its actor stopped answering")
        await desk.bench.drain()
        gathered = await desk.gathered(record)
    assert set(gathered.cards) == {"Timetable", "Late"}
    assert Counter(web.fetched) == {"/page/0": 1, "/stuck": 2}
    assert [search["pageno"] for search in web.searches] == ["1", "2"]


async def unfinished(desk):
    async with desk.db.read() as connection:
        return await connection.scalar(select(func.count()).where(shared_calls.c.outcome.is_(None)))


@pytest.mark.parametrize("mode", ["quick", "deep"])
async def test_budgets_hold_across_parallel_searchers_and_their_end_is_told(tmp_path, mode):
    async with Web(FILLER, sites=7) as web, outside(tmp_path, web) as desk:
        web.routes |= {f"/page/{n}": Said(status=500) for n in range(60)}
        parts = [[f"Has the pier {10 + n + 6 * m} benches?" for m in range(9)] for n in range(6)]
        gathered = await desk.gather("Benches?", *parts, web=True, mode=mode)
    limits = TOOL_BUDGETS[mode]
    assert len(web.searches) == gathered.spent["searches"] <= limits["searches"]
    assert len(web.fetched) == gathered.spent["fetches"] == limits["fetches"]
    assert len(web.asked) == gathered.spent["tool_calls"] <= limits["tool_calls"]
    told = gathered.told("search_failed")
    assert told == {"the web": f"the run's budget of {limits['fetches']} fetches is spent"}


async def test_in_quick_mode_each_of_six_parts_still_reaches_the_web_and_papers(tmp_path):
    async with Web(FILLER) as web, Scholarly() as papers:
        papers.searched = [work("W1", "Benches on a ferry pier", "A pier has benches.")]
        at_web = {"searxng_url": web.url, "fetch_allow": [f"{LOOPBACK}:{web.port}"]}
        async with outside(tmp_path, papers, **at_web) as desk:
            parts = [(f"Has the pier {n} benches?", f"pier {n} critics") for n in range(10, 16)]
            gathered = await desk.gather("Benches?", *parts, web=True, papers=True)
    assert {search["q"] for search in web.searches} == {part[0] for part in parts}
    assert (len(papers.calls_to("/openalex")), len(web.fetched)) == (6, 6)
    assert Counter(source.card.kind for source in gathered.sources) == {"page": 6, "paper": 1}
    assert gathered.shortfalls == set()


async def test_with_no_searches_left_nothing_is_called(tmp_path):
    async with Web(FILLER) as web, outside(tmp_path, web) as desk:
        record = await desk.bench.begin(QUESTION, web=True)
        async with desk.db.write() as connection:
            await usage.adjust(connection, record.latest_run.id, "searches", 16)
        await desk.bench.drain()
        report = await desk.bench.report(record)
    assert "budget of 16 searches is spent" in " ".join(report.limitations) and web.asked == []


async def test_a_follow_up_has_budget_left_and_reads_pages_that_are_new(tmp_path):
    async with Web(FILLER) as web, outside(tmp_path, web) as desk:
        desk.plan(*[f"Who painted ferry mural {name} in oils?" for name in "UVWXYZ"])
        gathered = await desk.gathered(await desk.research("Murals?", web=True, mode="deep"))
    assert len(gathered.steps) > 6 and 18 < len(web.fetched) <= 25
    assert len(set(web.fetched)) == len(web.fetched)
    assert len({(search["q"], search["pageno"]) for search in web.searches}) == len(web.searches)


async def test_serper_stands_in_for_a_searxng_that_fails(tmp_path):
    async with Web([("Timetable", ANSWER)]) as web, outside(tmp_path, web, serper_key="k") as desk:
        web.routes["/search"] = Said(status=403)
        listed = {"organic": [{"link": web.link("/page/0")}]}
        web.routes["/serper/search"] = [Said(status=429, headers={"Retry-After": "1"}), listed]
        gathered = await desk.gather(QUESTION, web=True)
    assert (set(gathered.cards), set(gathered.told("search_failed"))) == (
        {"Timetable"},
        {"SearXNG"},
    )
    first, second = [asked.at for asked in web.asked if asked.path == "/serper/search"][:2]
    assert second - first >= 1


async def test_what_is_not_set_up_says_what_to_set(tmp_path):
    async with Web() as web, outside(tmp_path, web, searxng_url="", paper_services=[]) as desk:
        gathered = await desk.gather(QUESTION, web=True, papers=True, knowledge_bases=("hr",))
    told = gathered.told("search_failed")
    assert "FACTDESK_SEARXNG_URL" in told["the web"] and "PAPER_SERVICES" in told["papers"]
    assert "knowledge_bases" in told["hr"] and web.asked == []


async def test_nothing_is_called_unless_it_was_asked_for(tmp_path):
    async with Web(FILLER) as web, outside(tmp_path, web) as desk:
        record = await desk.research(QUESTION, files={"a.md": ANSWER})
    assert (record.status, web.asked) == ("completed", [])


async def test_a_knowledge_bases_passage_is_the_snapshot_and_confirms_no_other(tmp_path):
    passages = [
        f"{ANSWER}\n\nIt  is never late.",
        "From the north pier, the first ferry leaves 06:40.",
    ]
    records = [{"segment": {"content": p, "document": {"name": "times.pdf"}}} for p in passages]
    async with Server({"/v1/datasets/d1/retrieve": {"records": records * 2}}) as server:
        base = {"kind": "dify", "url": server.url, "key": "k", "dataset": "d1", "grade": "B"}
        async with outside(tmp_path, server, knowledge_bases={"port": base}) as desk:
            record = await desk.research(QUESTION, knowledge_bases=("port",))
            gathered, report = await desk.gathered(record), await desk.bench.report(record)
    assert sorted(source.document.text for source in gathered.sources) == sorted(passages)
    card = gathered.cards["times.pdf"]
    assert (card.kind, card.knowledge_base, card.grade) == ("passage", "port", "B")
    assert card.location_unknown and card.url is None
    assert {claim.standing for claim in claims_of(report)} == {"unverified"}


def test_a_passages_lines_are_joined_only_where_a_sentence_runs_on():
    text = "# Leave\nStaff get ten\ndays of leave.\n- in summer\n- in winter\n\n年假为\n十天。"
    blocks = document_of(Retrieved(text, ""), "hr").blocks
    assert [text[block.start : block.end] for block in blocks if block.is_evidence] == [
        *("Staff get ten\ndays of leave.", "- in summer", "- in winter", "年假为\n十天。")
    ]


@needs_data
@pytest.mark.parametrize("corpus", ["xquad_en", "xquad_zh"])
async def test_a_deep_run_over_a_shared_corpus(tmp_path, corpus):
    documents, questions = (
        [json.loads(line) for line in (DATA / "questions" / corpus / name).open(encoding="utf-8")]
        for name in ("corpus.jsonl", "questions.jsonl")
    )
    pages = [(document["title"], document["text"]) for document in documents]
    async with Web(pages, sites=9) as web, outside(tmp_path, web, fetch_allow=[LOOPBACK]) as desk:
        desk.plan(*(parts := [question["question"] for question in questions[:6]]))
        record = await desk.research(" ".join(parts), web=True, mode="deep")
        report = await desk.bench.report(record)
        assert await broken_citations(desk, report) == []
    assert record.status == "completed" and len(report.sources) >= 3
    assert len(web.searches) <= 40 and len(web.asked) <= 150
    assert len(set(web.fetched)) == len(web.fetched) <= 25
