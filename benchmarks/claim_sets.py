"""The labelled claims that the checker is fitted and measured on.

Measures the shipped checker as the scorer does, in this process. Model outputs are kept on disk.

    python -m benchmarks.claim_sets
"""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from benchmarks.remembering import RememberingEngine
from factdesk.agents.models.client import Models
from factdesk.agents.settings import Settings
from factdesk.gateway.audit.claims import ClaimRow, check_rows

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SETS = ("wice", "scifact", "fm2", "cfever", "ocnli")


@dataclass(frozen=True)
class Case:
    folder: str
    set_name: str
    label: str
    row: ClaimRow

    @property
    def true(self) -> bool:
        return self.label == "supported"


def cases(folder: str, name: str, limit: int | None = None) -> list[Case]:
    with (DATA / folder / f"{name}.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines][:limit]
    return [
        Case(folder, name, row["label"], ClaimRow(at, row["claim"], tuple(row["evidence"])))
        for at, row in enumerate(rows)
    ]


def accuracy(asked: Sequence[Case], supported: Sequence[bool]) -> tuple[float, float]:
    """Balanced accuracy, and the share of false claims that were called supported."""
    said = list(zip(asked, supported, strict=True))
    hit, false = (
        sum(yes for case, yes in said if case.true == truth)
        / max(sum(case.true == truth for case in asked), 1)
        for truth in (True, False)
    )
    return (hit + 1 - false) / 2, false


async def main() -> None:
    models = Models(RememberingEngine(Settings()))
    for name in (*SETS, "faithbench", "overreach"):
        asked = cases("claims", name)
        checked = check_rows([case.row for case in asked], models, None, date.min)
        right, false = accuracy(asked, [r.verdict == "supported" async for _, r in checked])
        print(f"{name:10} accuracy {right:.3f}  false support {false:.3f}")


if __name__ == "__main__":
    asyncio.run(main())
