"""The checker beside the plain entailment model, on the same claims in the same run.

The plain model is the language's entailment model as `transformers` runs it: one call a claim on
the 200 words that overlap it most, and the top label taken. Loading is not timed for either.

    python -m benchmarks.checker_speed [--limit 200]
"""

import argparse
import asyncio
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from benchmarks.claim_sets import SETS, accuracy, cases
from benchmarks.local_models import in_torch
from factdesk.agents.models.catalogue import DEFAULTS
from factdesk.agents.models.client import Models
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.models.spec import Model
from factdesk.agents.settings import Settings
from factdesk.contracts.language import HAN, language_of
from factdesk.gateway.audit.claims import ClaimRow, check_rows

WINDOW, STRIDE = 200, 25
_WORD = re.compile(rf"\s*(?:[{HAN}]{{1,2}}|[^\s{HAN}]+)")


def best_window(row: ClaimRow) -> str:
    words = _WORD.findall(" ".join(row.evidence))
    wanted = {word.strip().lower() for word in _WORD.findall(row.claim)}
    windows = (
        words[at : at + WINDOW] for at in range(0, max(len(words) - WINDOW, 0) + STRIDE, STRIDE)
    )
    return "".join(max(windows, key=lambda w: len(wanted & {x.strip().lower() for x in w})))


def plain_supports(networks: dict[str, Model], row: ClaimRow) -> bool:
    network = networks["entail_multi" if language_of(row.claim) == "zh" else "entail_en"]
    return bool(network.run([(best_window(row), row.claim)])[0].argmax() == 0)


@contextmanager
def timed(totals: list[float]) -> Iterator[None]:
    cpu, wall = time.process_time(), time.perf_counter()
    yield
    totals += [time.process_time() - cpu, time.perf_counter() - wall]


async def main(limit: int) -> None:
    engine = LocalEngine(Settings(device="cpu"))
    specs = {use: DEFAULTS[use] for use in ("entail_en", "entail_multi")}
    for use in specs:
        engine.load(use)
    networks = {use: in_torch(spec, os.cpu_count() or 1) for use, spec in specs.items()}
    print(f"{'':8} {'accuracy, false support':^25}  {'CPU s a claim':^13}  {'wall s':^13}")
    print(f"{'set':8} {'plain':^12} {'checker':^12}" + "  plain checker" * 2)
    table = []
    for name in SETS:
        asked, seconds = cases("claims", name, limit), list[float]()
        rows = [case.row for case in asked]
        with timed(seconds):
            plain = [plain_supports(networks, row) for row in rows]
        with timed(seconds):
            checked = check_rows(rows, Models(engine), None, date.min)
            ours = [ruling.verdict == "supported" async for _, ruling in checked]
        costs = [seconds[at] / len(rows) for at in (0, 2, 1, 3)]
        table.append([*accuracy(asked, plain), *accuracy(asked, ours), *costs])
        print(f"{name:8}", *(f"{figure:6.3f}" for figure in table[-1]), flush=True)
    means = [sum(column) / len(table) for column in zip(*table, strict=True)]
    print(f"{'mean':8}", *(f"{figure:6.3f}" for figure in means))
    print(
        f"times as fast: {means[4] / means[5]:.2f} by CPU, {means[6] / means[7]:.2f} by the clock"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, default=200, help="claims a set")
    asyncio.run(main(parser.parse_args().limit))
