"""How long a long report takes to open in Chromium.

    python -m benchmarks.report_page [CLAIMS [OPENINGS]]

The real gateway serves it on loopback from this process. Scripted roles make the report, of one
claim for each of its documents' sentences, since the page never calls a model. "Open" is from the
start of navigation until the page has loaded, its scripts have run and a frame has been painted.
On a busy machine, the CPU that the server and the browser spend on that says more.
"""

import asyncio
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urljoin

import psutil
import uvicorn
from playwright.async_api import async_playwright

from factdesk.agents.runtime.stack import Stack
from factdesk.contracts.editing import Edit, Quoted
from factdesk.gateway.api.app import build_app
from factdesk.gateway.api.auth import SESSION_COOKIE
from factdesk.gateway.server import listen, url_of
from tests.agents.runtime.scripted import finished, scripted_bench

CLAIMS_A_SOURCE = 10
SENTENCES = {
    "en": "In district {n}, the ferries carried {n},400 passengers in 2024, which was {n} more "
    "than the harbour office had forecast for the year.",
    "zh": "2024年，第{n}片区共有公共自行车站点{n}个，全年租用量为{n}万次，其中早晚高峰占五成以上。",
}
PAINTED = """() => new Promise((done) =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"""


async def long_report(bench, sentence, claims):
    record = await finished(bench)
    report = await bench.report(record)
    edits = [Edit("delete_sentence", each.id) for each in report.sentences()]
    for first in range(0, claims, CLAIMS_A_SOURCE):
        lines = [sentence.format(n=n + 1) for n in range(first, claims)[:CLAIMS_A_SOURCE]]
        library = await bench.library({f"district-{first}.txt": "\n\n".join(lines)})
        [source] = await bench.desk.libraries.current_sources(bench.user, library)
        edits.append(Edit("add_section", f"d{first}", f"From district {first + 1}"))
        for line in lines:
            start = source.document.text.index(line)
            cite = (Quoted(source.card.id, start, start + len(line)),)
            edits.append(Edit("add_sentence", text=line, section_id=f"d{first}", cite=cite))
        digest = (await bench.report(record)).digest
        await bench.desk.authoring.edit(bench.user, record.id, digest, edits)
        edits = []
    await bench.drain()
    return record.id


def cpu_seconds():
    """Of the server, and of each of the browser's processes."""
    spent = {"server": time.process_time()}
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "chrom" in child.name():
                spent[child.pid] = sum(child.cpu_times()[:2])
    return spent


async def opened(page, address, claims):
    """Milliseconds to open it, the CPU for that, and from a click to the quote."""
    # A reader comes from another page of the site, so the tab's process is already running.
    await page.goto(urljoin(address, "/healthz"))
    await page.evaluate(PAINTED)
    before = cpu_seconds()
    await page.goto(address)
    painted = await page.evaluate(PAINTED)
    cpu = {who: 1000 * (spent - before.get(who, 0)) for who, spent in cpu_seconds().items()}
    shown = page.locator("[data-section] .claim")
    assert await shown.count() == claims
    clicked = await shown.last.evaluate("(it) => (it.click(), performance.now())")
    await page.locator("#evidence mark").wait_for()
    quoted = await page.evaluate("performance.now()") - clicked
    return painted, cpu.pop("server"), sum(cpu.values()), quoted


async def measure(browser, url, session, record_id, claims, openings):
    for cache in ("empty", "warm"):
        figures = []
        for opening in range(openings):
            if cache == "empty":  # the warm openings go on in the last of these
                if opening:
                    await browser.contexts[-1].close()
                context = await browser.new_context(viewport={"width": 1360, "height": 900})
                await context.add_cookies([{"name": SESSION_COOKIE, "value": session, "url": url}])
                page = await context.new_page()
            figures.append(await opened(page, f"{url}/research/{record_id}", claims))
        opens, *others = zip(*figures, strict=True)
        shown = (statistics.median(opens), max(opens), *map(statistics.median, others))
        yield f"{cache:6}" + "".join(f"{figure:14.0f}" for figure in shown)
    await context.close()


async def main(claims=300, openings=10):
    with tempfile.TemporaryDirectory() as home, listen("127.0.0.1", 0) as listener:
        async with scripted_bench(Path(home)) as bench, async_playwright() as playwright:
            desk = bench.desk
            app = build_app(desk, Stack(desk.settings, desk.db), asyncio.Event())
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
            serving = asyncio.create_task(server.serve([listener]))
            session = await desk.accounts.sign_in(await desk.accounts.local_token())
            browser = await playwright.chromium.launch(
                executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
                args=["--disable-background-networking", "--disable-component-update"],
            )
            print(f"{claims} claims, {openings} openings each, in milliseconds")
            heads = ("open, median", "open, worst", "server CPU", "browser CPU", "quote shown")
            print("text  cache " + "".join(f"{head:>14}" for head in heads))
            for language, sentence in SENTENCES.items():
                record_id = await long_report(bench, sentence, claims)
                async for row in measure(
                    browser, url_of(listener), session, record_id, claims, openings
                ):
                    print(f"{language:6}{row}", flush=True)
            await browser.close()
            server.should_exit = True
            await serving


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
