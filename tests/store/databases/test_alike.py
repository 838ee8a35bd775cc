"""The same documents and questions give the same results on SQLite and on PostgreSQL."""

import pytest

from factdesk.agents.reading.keywords import Keywords
from factdesk.agents.text.terms import search_terms
from tests.agents.reading.library import Library
from tests.agents.sources.support import WordEngine
from tests.runtime_support import bench

FILES = {
    "harbour.md": "# Marlwick harbour\n\nThe harbour fee is 12 pounds a day.\n\n"
    "Marlwick harbour was dredged in 1962. The Tekezé ferry leaves the harbour at 3.5 knots.",
    "Fees.md": "# Fees at Marlwick\n\nThe harbour fee is 15 pounds a day.\n\nMooring is free.",
    "tea.txt": "Tea is made from the leaves of a shrub. 100% of it_is drunk.",
    "借阅条例.md": "# 图书借阅条例\n\n第一条 图书的借阅期限为六十日，期满应当归还。\n\n"
    "第二条 逾期归还图书的，每册每日缴纳0.1元。",
    "養犬.md": "# 養犬登記\n\n申請人應當在三十日內辦理登記，每只每年收費300元。",
    "长" * 990 + ".txt": f"{'x' * 3000} and 𠮷野家 are long or rare words.",
}
QUERIES = (
    *("harbour fee", "MARLWICK", "tekeze 3.5 knots", "100% it_is", "rare words"),
    *("借阅期限", "应当 60日", "养犬登记收费", "0.1元", "𠮷野家"),
)
QUESTIONS = {"What is the harbour fee at Marlwick?": "pounds", "图书的借阅期限是多少日？": "六十日"}


async def ranked(library, query):
    async with library.index.open([library.id]) as collection:
        scores = await Keywords(collection).scores(dict.fromkeys(search_terms(query), 1.0))
        excerpts = await collection.excerpts(range(len(collection)))
    return [(excerpts[row].statements[0].text, score) for row, score in enumerate(scores) if score]


async def test_passages_have_the_same_scores(tmp_path, postgres):
    async def results(where):
        async with Library.open(where) as library:
            await (await Library.named(library.db, "another")).add(
                {"a.md": "A harbour. 借阅期限。"}
            )
            await library.add({"harbour.md": "An older harbour fee."})
            assert not any(outcome.error for outcome in await library.add(FILES))
            return {query: await ranked(library, query) for query in QUERIES}

    embedded = await results(f"sqlite+aiosqlite:///{tmp_path}/index.db")
    assert [query[:20] for query, found in embedded.items() if not found] == []
    assert await results(await postgres.database()) == embedded


async def reports(home, engine, url):
    async with bench(home, engine, database_url=url) as desk:
        library_id, found = await desk.library(dict(list(FILES.items())[:5])), []
        for question, answer in QUESTIONS.items():
            record = await desk.research(question, library_ids=(library_id,))
            report = await desk.report(record)
            names = {source.id: source.name for source in report.sources}
            said = [*report.sentences(), *(side for x in report.conflicts for side in x.sides)]
            cited = [[(names[c.source_id], c.start, c.end) for c in s.citations] for s in said]
            assert record.status == "completed" and any(answer in s.text for s in said)
            found.append((record.review_state, [s.text for s in said], cited))
        return found


@pytest.mark.parametrize("real", [False, pytest.param(True, marks=pytest.mark.models)])
async def test_the_real_roles_write_the_same_reports(tmp_path, postgres, request, real):
    engine = request.getfixturevalue("engine") if real else WordEngine()
    embedded = await reports(tmp_path / "one", engine, None)
    assert await reports(tmp_path / "other", engine, await postgres.database()) == embedded
