"""A user of the Supervisor, on a bench whose roles need no model."""

from contextlib import asynccontextmanager

from factdesk.gateway.services.decisions import Resolve
from factdesk.gateway.services.story.corrections import Corrections
from factdesk.gateway.services.story.graph import StoryGraph
from factdesk.gateway.services.story.plans import StoryPlans
from factdesk.gateway.services.story.reuse import StoryReuse
from factdesk.gateway.services.story.reviews import StoryReviews
from factdesk.gateway.services.story.suggestions import Suggestions
from tests.agents.runtime.scripted import FILES, finished, scripted_bench

NO_NOTES = {"events": [], "entities": [], "relations": [], "summaries": []}


class Analyst:
    def __init__(self, bench, user):
        self.bench, self.user, self.desk = bench, user, bench.desk
        self.reviews, self.graph = StoryReviews(self.desk), StoryGraph(self.desk)
        self.corrections, self.reuse = Corrections(self.desk), StoryReuse(self.desk)
        self.suggestions, self.plans = Suggestions(self.desk), StoryPlans(self.desk)
        url = self.desk.settings.database_url
        self.url = url and url.get_secret_value()  # None on SQLite

    async def colleague(self, name, role="researcher"):
        accounts = self.desk.accounts
        other = Analyst(self.bench, await accounts.authenticate(await accounts.add(name, role)))
        await other.set(enabled=True)
        return other

    async def set(self, **settings):
        return await self.reviews.change(self.user, **settings)

    async def record(self, files=FILES):
        return await finished(self.bench, files, model="none")

    async def finish(self, review):
        return await StoryReviews(self.desk).finish(self.user, review.id)

    async def review(self, **options):
        return await self.finish(await self.reviews.start(self.user, **options))

    async def decide(self, record, action, reason="It is right.", **more):
        digest = (await self.bench.report(record)).digest
        resolve = Resolve(action, digest, reason, **more)
        decided = await self.desk.decisions.decide(self.user, record.id, resolve)
        await self.bench.drain()
        return decided

    async def regenerate(self, record, feedback=""):
        new = await self.desk.records.regenerate(self.user, record.id, feedback=feedback)
        await self.desk.runs.start(self.user, new.id)
        await self.bench.drain()
        return await self.bench.record(new.id)

    async def find(self, *types, query="", **options):
        return (await self.graph.search(self.user, query, types=types, limit=50, **options))[0]

    async def one(self, *types, query=""):
        (found,) = await self.find(*types, query=query)
        return found

    async def summary(self, record):
        return (await self.suggestions.feedback(self.user, record.id)).summary.text

    async def advice(self, state="open"):
        return (await self.suggestions.page(self.user, state))[0]


@asynccontextmanager
async def analyst(home, **settings):
    async with scripted_bench(home, **settings) as bench:
        me = Analyst(bench, bench.user)
        await me.set(enabled=True)
        yield me
