"""Frame times of the map page while panning and zooming: python -m benchmarks.map_page [NODES]

Headless Chromium shows a made-up graph, with two edges to a node and labels in both languages.
Each frame gets one pointer or wheel event. "frame" is the time from one frame to the next, which is
16.7 ms at best; "script" is the page's own work in it; "CPU" is the mean for a frame over all the
browser's processes, and the figure that other work on the machine disturbs least. Without a
graphics card the canvas is painted by the processor, which is the slow case.
"""

import asyncio
import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import get_args

import psutil
import uvicorn
from playwright.async_api import Page, async_playwright, expect

from factdesk.agents.runtime.stack import Stack
from factdesk.agents.settings import Settings
from factdesk.contracts.maps.model import EdgeKind, NodeKind
from factdesk.contracts.maps.operations import MAX_OPERATIONS, GraphOperation
from factdesk.gateway.api.app import build_app
from factdesk.gateway.server import listen, url_of
from factdesk.gateway.services.desk import Desk, open_desk
from factdesk.gateway.services.maps.maps import Maps

FRAMES = 180
PATIENCE_MILLISECONDS = 300_000
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
LABELS = ("Sorting pebbles by sight and weight", "Tide tables", "公共自行车管理办法", "低空经济")
# Wraps requestAnimationFrame, so that what the page does in its frames is timed.
TIME_SCRIPTS = """
window.nextFrame = requestAnimationFrame.bind(window);
window.scripts = [];
window.requestAnimationFrame = (work) => nextFrame((time) => {
  const began = performance.now();
  work(time);
  scripts.push(performance.now() - began);
});
"""
GESTURE = """async ([kind, count]) => {
  const canvas = document.querySelector("canvas"), box = canvas.getBoundingClientRect();
  const [clientX, clientY] = [box.left + box.width / 2, box.top + box.height / 2];
  const frames = [];
  let last = await new Promise(nextFrame);
  scripts.length = 0;
  for (let step = 0; step < count; step++) {
    const turn = 2 * Math.PI * step / count;
    canvas.dispatchEvent(kind === "zoom"
      ? new WheelEvent("wheel", { clientX, clientY, deltaY: step < count / 2 ? -12 : 12 })
      : new PointerEvent("pointermove", {
          pointerId: 1,
          clientX: box.left + 20 + 150 * Math.sin(turn),
          clientY: box.top + 10 + 100 * Math.sin(2 * turn),
        }));
    const now = await new Promise(nextFrame);
    frames.push(now - last);
    last = now;
  }
  return { frames, scripts };
}"""


async def made_up_map(desk: Desk, count: int) -> str:
    """New nodes prefer well-linked ones, as citations do."""
    chance, user, maps = random.Random(1), await desk.accounts.local_user(), Maps(desk)
    labels = [f"{chance.choice(LABELS)} {n}" for n in range(count)]
    operations = [
        GraphOperation("add_node", label=label, kind=chance.choice(get_args(NodeKind)))
        for label in labels
    ]
    ends = labels[:2]
    for label in labels[2:]:
        for other in chance.sample(ends, 2):
            kind = chance.choice(get_args(EdgeKind))
            operations.append(GraphOperation("add_edge", from_node=label, to_node=other, kind=kind))
            ends.append(other)
        ends += [label, label]
    map_id = (await maps.create(user, "A made-up field")).id
    for at in range(0, len(operations), MAX_OPERATIONS):
        await maps.edit_graph(user, map_id, operations[at : at + MAX_OPERATIONS])
    return map_id


def browser_seconds() -> float:
    family = psutil.Process().children(recursive=True)
    return float(sum(sum(process.cpu_times()[:2]) for process in family))


async def measure(page: Page, name: str, kind: str) -> None:
    box = await page.locator("canvas").bounding_box()
    assert box
    if kind == "pan":
        await page.mouse.move(box["x"] + 10, box["y"] + 10)
        await page.mouse.down()
    before = browser_seconds()
    found = await page.evaluate(GESTURE, [kind, FRAMES])
    cpu = 1000 * (browser_seconds() - before) / FRAMES
    await page.mouse.up()
    if len(found["scripts"]) < FRAMES - 2:
        raise SystemExit(f"{name}: only {len(found['scripts'])} of {FRAMES} frames were painted")
    frame, script = (
        f"median {statistics.median(times):5.1f}, 95th {statistics.quantiles(times, n=20)[-1]:5.1f}"
        for times in (found["frames"], found["scripts"])
    )
    print(f"{name:<18} in ms: frame {frame}; script {script}; CPU {cpu:4.1f}")


async def browse(url: str, token: str, map_id: str) -> None:
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=QUIET)
        page = await browser.new_page(base_url=url, viewport={"width": 1360, "height": 900})
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        await page.add_init_script(TIME_SCRIPTS)
        await page.goto(f"/sign-in#{token}")
        await page.wait_for_url("**/research")
        began = time.monotonic()
        await page.goto(f"/maps/{map_id}")
        shown = time.monotonic() - began
        settled = expect(page.locator("canvas[data-settled]"))
        await settled.to_be_visible(timeout=PATIENCE_MILLISECONDS)
        print(await page.locator(".drawing [role=status]").text_content())
        print(f"loaded in {shown:.1f} s, laid out after {time.monotonic() - began:.1f} s")
        await measure(page, "pan, all in sight", "pan")
        await measure(page, "zoom in and out", "zoom")
        for _ in range(4):
            await page.locator("[data-zoom=in]").click()
        await measure(page, "pan, zoomed in", "pan")
        await browser.close()


async def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder, listen("127.0.0.1", 0) as listener:
        settings = Settings(home=Path(folder))
        async with open_desk(settings) as desk:
            app = build_app(desk, Stack(settings, desk.db), asyncio.Event())
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
            map_id = await made_up_map(desk, count)
            serving = asyncio.create_task(server.serve([listener]))
            try:
                await browse(url_of(listener), await desk.accounts.local_token(), map_id)
            finally:
                server.should_exit = True
                await serving


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 500))
