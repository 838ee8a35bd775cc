"""A grid of 200 made-up town profiles by 5 questions, from its start to its exports.

Every tenth profile leaves its tunnel out, so that cell must be a gap.
"""

import random
import time

from benchmarks.speed.serving import cpu_seconds, indexed, listed, serving
from benchmarks.towns import Town

DOCUMENTS = 200
COLUMNS = (
    "How many people live in the town?",
    "When did the bridge open?",
    "How long is the tunnel?",
    "How many stalls does the market have?",
    "What was the council's budget in 2024?",
)


def profile(number: int) -> tuple[str, str, list[str]]:
    """Its title, its text, and the figure that answers each column, or none."""
    name, draw = Town(number).name, random.Random(number)
    people, year = f"{draw.randrange(2_000, 90_000):,}", str(draw.randrange(1850, 1990))
    length = str(draw.randrange(300, 900)) if number % 10 else ""
    stalls, budget = str(draw.randrange(20, 90)), f"{draw.uniform(3, 9):.1f}"
    tunnel = f"The tunnel under the old town is {length} metres long. " * bool(length)
    text = (
        f"# {name}\n\n## People\n\n{name} has a population of {people}. "
        f"Its {draw.randrange(3, 9)} schools were repainted last summer.\n\n## Transport\n\n"
        f"The bridge opened to traffic in {year}. {tunnel}Cyclists have a lane of their own. "
        f"The ferry stopped running in {draw.randrange(1991, 2010)}.\n\n## Trade\n\n"
        f"The market is held on Saturdays and has {stalls} stalls. Parking is free for an hour.\n\n"
        f"## Finance\n\nThe council's budget was £{budget} million in 2024. "
        f"In 2019 it spent £{draw.uniform(1, 2):.1f} million on flood defences.\n"
    )
    return name, text, [people, year, length, stalls, budget]


def cells_right(report: dict, profiles: list) -> int:
    section = report["sections"][0]
    sentences = {sentence["id"]: sentence for sentence in section["sentences"]}
    rows = {sentences[head]["text"]: cells for head, *cells in section["blocks"][0]["rows"][1:]}
    return sum(
        figure in (cell["answer"] or cell["text"]) if figure else cell["kind"] == "frame"
        for name, _, figures in profiles
        for figure, cell in zip(figures, map(sentences.get, rows[name]), strict=True)
    )


async def measure() -> None:
    profiles = [profile(number) for number in range(DOCUMENTS)]
    async with serving() as (server, driver):
        files = {f"{name}.md": text.encode() for name, text, _ in profiles}
        library_id, _ = await driver.library(files)
        await indexed(driver, library_id)
        spent, started = cpu_seconds(server), time.monotonic()
        record_id, run_id = await driver.begin(library_id, "Towns", columns=COLUMNS)
        told = [kind async for _, kind, _ in driver.events(record_id, run_id)]
        seconds, spent = time.monotonic() - started, cpu_seconds(server) - spent
        report = await driver.call("GET", f"/records/{record_id}/report")
    right = cells_right(report, profiles)
    print(
        f"{right} of {DOCUMENTS * len(COLUMNS)} cells right; {told.count('plan')} progress events"
    )
    print(f"{seconds:.0f} s; CPU seconds: {spent.total():.0f} ({listed(spent, '.0f')})")
