"""What a review costs, by how much is new: python -m benchmarks.story_reviews [RECORDS]

Each record has a report of eight checked statements, half of which name something that many
records name. No language model is used. CPU seconds are this process's, threads included.
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path

from sqlalchemy import Engine, event, insert, update

from factdesk.agents.settings import Settings
from factdesk.contracts.claims import Claim
from factdesk.contracts.decisions import Decision
from factdesk.contracts.draft import Draft, Outline, Section, Sentence
from factdesk.contracts.package import Content, Identity, Inputs, Outputs, Unknowns, seal
from factdesk.contracts.people import User
from factdesk.contracts.review import Verdict
from factdesk.contracts.sources import Citation, SourceCard
from factdesk.contracts.task import Plan, Task
from factdesk.gateway.services.desk import Desk, open_desk
from factdesk.gateway.services.story.graph import StoryGraph
from factdesk.gateway.services.story.reviews import StoryReviews
from factdesk.store import tables
from factdesk.store.records import task_columns
from factdesk.store.values import iso_time, new_id, to_json

STATEMENTS = 8


def content_of(record_id: str, n: int) -> Content:
    task = Task(f"{n}号航线的运营情况如何？" if n % 2 else f"How did ferry route {n} do?")
    shapes = (
        (
            "{0}号航线{1}年运送乘客{2}万人次。",
            "根据《渡轮管理办法》，{0}号航线{1}年获得补贴{2}万元。",
        )
        if n % 2
        else ("In {1} route R{0} carried {2} cars.", "In {1} the Harbour Trust paid R{0} ${2}.")
    )
    texts = [shapes[at % 2].format(n, 2010 + at, 100 + n + at) for at in range(STATEMENTS)]
    card = SourceCard(f"src_{n}", f"route-{n}.md", "", "2025-01-01", f"doc_{n}")
    claims, sentences, verdicts = [], [], []
    for at, text in enumerate(texts):
        cited = (Citation(card.id, 100 * at, 100 * at + len(text), text),)
        claims.append(Claim(f"c{at}", ("q1",), text, cited, "unverified", 1))
        sentences.append(Sentence(f"s{at}", "claim", text, (f"c{at}",)))
        verdicts.append(Verdict(f"s{at}", "supported", "", ""))
    section = Section("s", "Findings", tuple(sentences), ())
    return Content(
        Identity(record_id, "run", "2025-01-01", ""),
        Inputs(task, Plan(()), (), (card,)),
        Outputs(Outline(task.question, ()), Draft(task.question, task.report_language, (section,))),
        ledger=tuple(claims),
        execution=(),
        findings=(),
        verdicts=tuple(verdicts),
        unknowns=Unknowns(),
    )


async def add_records(desk: Desk, user: User, numbers: range) -> list[tuple[str, str]]:
    """Each one's id and digest."""
    records, packages = [], []
    for n in numbers:
        id_, now = new_id("rec"), time.time()
        package = seal(content_of(id_, n), 1, None)
        records.append(
            task_columns(package.content.inputs.task)
            | {"id": id_, "root_record_id": id_, "owner_id": user.id, "kind": "research"}
            | {"status": "completed", "review_state": "ready_for_human_review", "asked": "[]"}
            | {"version_no": 1, "head_version": 1, "package_version": 1}
            | {"created_at": now, "updated_at": now}
        )
        packages.append(
            {"record_id": id_, "version": 1, "digest": package.digest, "created_at": now}
            | {"content": to_json(package.content)}
        )
    async with desk.db.write() as connection:
        await connection.execute(insert(tables.records), records)
        await connection.execute(insert(tables.packages), packages)
    return [(str(row["record_id"]), str(row["digest"])) for row in packages]


async def accept(desk: Desk, user: User, records: list[tuple[str, str]]) -> None:
    async with desk.db.write() as connection:
        for id_, digest in records:
            now = time.time()
            said = Decision(new_id("dec"), "accept", user.name, iso_time(now), digest, "Read it.")
            row = {"record_id": id_, "user_id": user.id, "decision": to_json(said)}
            await connection.execute(insert(tables.decisions), row)
            await connection.execute(update(tables.records).filter_by(id=id_), {"updated_at": now})


async def main(count: int) -> None:
    queries: list[object] = []
    event.listen(Engine, "before_cursor_execute", lambda *_: queries.append(None))
    with tempfile.TemporaryDirectory() as home:
        async with open_desk(Settings(home=Path(home), supervisor_model="none")) as desk:
            user, reviews = await desk.accounts.local_user(), StoryReviews(desk)
            await reviews.change(user, enabled=True)

            async def review(what: str) -> None:
                queries.clear()
                began = time.process_time()
                ended = await StoryReviews(desk).finish(user, (await reviews.start(user)).id)
                if ended.status != "completed":
                    raise SystemExit(f"the review {ended.status}: {ended.error}")
                seconds = time.process_time() - began
                print(f"{what:36}{ended.sources_read:8,}{len(queries):10,}{seconds:10.2f}")

            print(f"{'':36}{'read':>8}{'queries':>10}{'CPU s':>10}")
            records = await add_records(desk, user, range(count))
            await review(f"{count:,} records, all new")
            await review("nothing new")
            for new in (1, 10, 100):
                records += await add_records(desk, user, range(len(records), len(records) + new))
                await review(f"{new} more")
            await accept(desk, user, records[:10])
            await review("10 old ones accepted")
            for words in ("route 17 decision", "渡轮 补贴"):
                began = time.process_time()
                await StoryGraph(desk).search(user, words)
                print(f"search for {words!r}: {time.process_time() - began:.2f} CPU s")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 1000))
