"""Runs under faults, on two Ray nodes, PostgreSQL, NATS and two gateways on this machine.

    python -m benchmarks.faults [--runs 200] [--seed 1] [--fault NAME]... [--without NAME]

It ends with status 1 if an invariant is broken, which `--without` should bring about.
"""

import argparse
import asyncio
import logging
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.faults.harm import FAULTS
from benchmarks.faults.ordeal import endure
from benchmarks.faults.sabotage import SABOTAGE

RUNS_A_WAVE = 10
ONCE = ("nats, wiped", "ray node", "ray head")


def schedule(runs: int, seed: int) -> list[str]:
    """Every fault once, and then more of those that can be repeated."""
    draw, again = random.Random(seed), [name for name in FAULTS if name not in ONCE]
    faults = [*FAULTS, *draw.choices(again, k=max(runs // RUNS_A_WAVE - len(FAULTS), 0))]
    return draw.sample(faults, len(faults))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--without", choices=SABOTAGE, default="")
    parser.add_argument(
        "--fault", action="append", choices=FAULTS, help="only these, in this order"
    )
    parser.add_argument("--real-models", action="store_true", help="not word overlap; slower")
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # of broken connections, which are the point
    folder, started = Path(tempfile.mkdtemp(prefix="factdesk-faults-")), time.monotonic()
    print(f"the logs are in {folder}")
    outcome = asyncio.run(
        endure(
            folder,
            options.runs,
            options.fault or schedule(options.runs, options.seed),
            options.seed,
            without=options.without,
            say=lambda news: print(f"{time.monotonic() - started:4.0f} s  {news}", flush=True),
            stand_ins=not options.real_models,
        )
    )
    print(
        f"{time.monotonic() - started:4.0f} s  faults:", dict(Counter(f for f, _ in outcome.struck))
    )
    for name, count in outcome.counts.items():
        print(f"{count:7,}  {name}")
    for invariant, count in Counter(each.invariant for each in outcome.violations).items():
        examples = [each.what for each in outcome.violations if each.invariant == invariant][:3]
        print(f"BROKEN {count} times: {invariant}", *examples, sep="\n    ")
    if not outcome.violations:
        print("every invariant holds")
    return bool(outcome.violations)


if __name__ == "__main__":
    sys.exit(main())
