"""A site that is quick to have, and its pages as trees."""

import copy
from contextlib import asynccontextmanager
from types import SimpleNamespace

from lxml import html

from tests.pages.conftest import Site
from tests.runtime.scripted import scripted_bench

HOSTILE = "<img src=x onerror=alert(1)>"
_built = []


@asynccontextmanager
async def site_on(home, **settings):
    """Building the app takes seconds, so it is built once and its desk is refitted."""
    async with scripted_bench(home, **settings) as bench:
        if not _built:
            _built.append(Site(SimpleNamespace(desk=copy.copy(bench.desk))))
        site = _built[0]
        vars(site.app.state.desk).update(vars(bench.desk))
        site.bench = bench
        yield site


async def opened(visitor, path, **query):
    reply = await visitor.get(path, params=query or None)
    assert reply.status_code == 200, reply.text
    page = html.fromstring(reply.text)
    assert page.xpath("//*[@onerror]") == []
    return page
