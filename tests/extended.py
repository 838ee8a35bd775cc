"""Uses what the contributor's guide adds. `test_extending` runs this on an extended copy."""

import asyncio
import json
import sys
from functools import partial
from pathlib import Path

from factdesk.agents.readers.formats import read_document
from factdesk.agents.roles.counter.handler import build
from factdesk.agents.sources.availability import availability
from factdesk.contracts.standalone import Counted, CountRequest
from factdesk.gateway.api.routes.connecting import NewService
from factdesk.gateway.exports.formats import export, format_for
from factdesk.gateway.services.fleet import Fleet
from factdesk.gateway.services.standalone import wait_for
from factdesk.store import standalone
from tests.agents.sources.stand_ins import Web
from tests.agents.sources.support import outside

QUESTION = "When does the first ferry sail?"
ANSWER = "The first ferry sails at 6 am on every weekday."


async def main(home):
    cue = f"1\r\n00:00:01,000 --> 00:00:04,000\r\n{ANSWER}\r\n"
    assert read_document("talk.srt", cue.encode()).text == ANSWER

    async with Web([("Timetable", ANSWER)]) as web:
        web.routes["/find"] = {"hits": [{"url": web.link("/page/0"), "title": "Timetable"}]}
        settings = {"searxng_url": "", "acme_url": web.url, "acme_key": "the-key"}
        async with outside(home, web, **settings) as opened:
            desk, user = opened.bench.desk, opened.bench.user
            [acme] = await availability(desk.settings, reach=True, only=("web", "Acme"))
            assert acme.reachable and web.asked[0].headers["x-acme-key"] == "the-key"
            assert NewService(kind="acme", key="k")

            record = await opened.research(QUESTION, web=True, template="memo")
            dossier = await desk.reports.dossier(user, record.id)
            titles = [section.title for section in dossier.report.sections]
            assert titles == ["In short", "Recommendation"], titles
            assert json.loads(export(format_for("a.jsonl"), dossier))["quote"] == ANSWER

            async with desk.db.write() as connection:
                work_id = await standalone.order(connection, user.id, "", CountRequest(ANSWER))
            queues = {pool.role: pool.queued for pool in (await Fleet(desk).status(user)).roles}
            assert queues["counter"] == 1
            look = partial(standalone.get, work_id=work_id)
            assert (await wait_for(desk, look, build(opened.place))).result == Counted(10)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) / "home"))
