"""How long `GET /api/v1/records` takes with many records: python -m benchmarks.listing [RECORDS]

The whole request is timed, token check and JSON included, in this process and without a socket.
One researcher owns nine tenths of the records; the editor sees them all.
"""

import asyncio
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, cast, get_args

import httpx
from sqlalchemy import insert

from factdesk.agents.runtime.stack import Stack
from factdesk.agents.settings import Settings
from factdesk.contracts.gate import ORDER
from factdesk.contracts.states import RecordStatus
from factdesk.contracts.task import Plan, SubQuestion, Task
from factdesk.gateway.api.app import build_app
from factdesk.gateway.services.desk import Desk, open_desk
from factdesk.store import tables
from factdesk.store.records import task_columns
from factdesk.store.values import new_id, to_json

REQUESTS = 60
SUBJECTS = ("住房公积金提取条件", "公共自行车管理办法", "ferry fares", "the audit of harbour works")
QUERIES: dict[str, dict[str, Any]] = {
    "newest": {},
    "by title": {"sort": "title"},
    "by update": {"sort": "-updated"},
    "search, Chinese": {"q": "公积金 条件"},
    "search, no match": {"q": "Écluse"},
    "filters": {"status": ["completed", "failed"], "mode": "deep", "created_from": "2020-01-01"},
}


async def fill(desk: Desk, owners: list[str], count: int) -> None:
    chance, records, runs = random.Random(1), [], []
    for n in range(count):
        task = Task(f"{chance.choice(SUBJECTS)} {n}?", chance.choice(("quick", "deep")))
        plan = Plan(tuple(SubQuestion(f"q{i}", task.question * 4) for i in range(6)), "A plan.")
        id_, run_id, made = new_id("rec"), new_id("run"), time.time() - 600 * n
        records.append(
            task_columns(task)
            | {"id": id_, "root_record_id": id_, "latest_run_id": run_id, "kind": "research"}
            | {"owner_id": owners[0] if n % 10 else chance.choice(owners[1:]), "asked": "[]"}
            | {"status": chance.choice(get_args(RecordStatus)), "plan": to_json(plan)}
            | {"review_state": chance.choice(ORDER), "summary": "A summary. " * 20}
            | {"created_at": made, "updated_at": made + chance.uniform(0, 1e6), "version_no": 1}
        )
        runs.append(
            {"id": run_id, "record_id": id_, "kind": "research", "status": "completed"}
            | {"brief": to_json((task, plan)), "created_at": made}
        )
    async with desk.db.write() as connection:
        await connection.execute(insert(tables.records), records)
        await connection.execute(insert(tables.runs), runs)


async def timed(http: httpx.AsyncClient, token: str, query: dict[str, Any]) -> str:
    """Follows the cursor, so that later pages count too."""
    wall, cpu, cursor = [], [], ""
    for _ in range(REQUESTS):
        began = time.perf_counter(), time.process_time()
        reply = await http.get(
            "/api/v1/records",
            params={**query, "cursor": cursor},
            headers={"Authorization": f"Bearer {token}"},
        )
        wall.append(time.perf_counter() - began[0])
        cpu.append(time.process_time() - began[1])
        cursor = reply.raise_for_status().json()["next_cursor"] or ""
    return "".join(f"{1000 * statistics.quantiles(each, n=20)[-1]:14.1f}" for each in (wall, cpu))


async def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        async with open_desk(Settings(home=Path(home))) as desk:
            tokens = [await desk.accounts.add(f"user-{n}", "researcher") for n in range(20)]
            await fill(desk, [(await desk.accounts.authenticate(t)).id for t in tokens], count)
            askers = {"researcher": tokens[0], "editor": await desk.accounts.add("e", "editor")}
            app = build_app(desk, cast(Stack, None), asyncio.Event())  # a list needs no actors
            transport = httpx.ASGITransport(cast(Any, app))
            async with httpx.AsyncClient(transport=transport, base_url="http://desk") as http:
                print(f"{count:,} records, pages of 50".ljust(30), "p95 wall (ms)  p95 CPU (ms)")
                for role, token in askers.items():
                    for name, query in QUERIES.items():
                        print(f"{role:12}{name:18}{await timed(http, token, query)}")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 10_000))
