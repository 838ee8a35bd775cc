"""Four ratios and a large grid, each in one run on the real stack, with the real local models.

python -m benchmarks.speed [overhead] [throughput] [latency] [growth] [grid]
"""

import asyncio
import sys

from benchmarks.speed import grid, growth, latency, overhead, throughput

PARTS = {
    "overhead": overhead,
    "throughput": throughput,
    "latency": latency,
    "growth": growth,
    "grid": grid,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"no part is named {min(unknown)}; choose from {', '.join(PARTS)}")
    for name in sys.argv[1:] or PARTS:
        print(f"== {name}", flush=True)
        asyncio.run(PARTS[name].measure())
