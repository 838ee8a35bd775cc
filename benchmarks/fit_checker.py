"""Fits the English weights of `agents/evidence/support_score.py`, and measures the checker.

`claims-extra` holds only 15 true WiCE claims and 12 refuted SciFact ones, so the English sets of
`claims` are fitted on too, and their figures are cross-validated. Nothing is fitted for Chinese.
Model outputs are kept on disk, so a second run takes seconds.

    python -m benchmarks.fit_checker [--write]
"""

import argparse
import asyncio
import json
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np

from benchmarks.claim_sets import SETS, Case, accuracy, cases
from benchmarks.remembering import RememberingEngine
from factdesk.agents.evidence.checker import Checker
from factdesk.agents.evidence.rules import Question
from factdesk.agents.evidence.support_score import WEIGHTS, Features, features_of, mixed
from factdesk.agents.evidence.verdicts import SUPPORTED, ceiling, pairs_for
from factdesk.agents.models.client import Models
from factdesk.agents.settings import Settings
from factdesk.gateway.audit.claims import check_rows

EXTRA_ROWS = {"wice": None, "scifact": None, "fm2": 300}
FALSE_SUPPORT_COST = 1.5  # against 1 for a true claim that is doubted
RIDGE = 0.002
FOLDS, SHUFFLES = 5, 10


@dataclass
class Read:
    """A case as the rules and the model left it."""

    case: Case
    ruled_out: bool
    parts: list[tuple[Features, float]]  # with the ceiling on each part's chance

    def is_supported(self, weights: Features) -> bool:
        chances = (min(mixed(features, weights), most) for features, most in self.parts)
        return not self.ruled_out and all(chance >= SUPPORTED for chance in chances)


async def read(case: Case, models: Models) -> Read:
    steps = [step for _, step in await Checker(models).prepare(case.row.statement())]
    if any(not isinstance(step, Question) and step.verdict != "supported" for step in steps):
        return Read(case, True, [])
    parts = []
    for question in (step for step in steps if isinstance(step, Question)):
        scores = await models.entail("entail_en", pairs_for(question))
        parts.append((features_of(question, scores[0]), ceiling(question, scores)))
    return Read(case, False, parts)


def weigher(known: list[Read]) -> Callable[[Case], float]:
    """Each set counts alike. Among its false claims, a rare label gets more than its share."""
    counts = Counter((each.case.set_name, each.case.label) for each in known)
    false: Counter[str] = Counter()
    for (name, label), count in counts.items():
        false[name] += count**0.5 * (label != "supported")

    def weight(case: Case) -> float:
        count = counts[case.set_name, case.label]
        return 1 / count if case.true else FALSE_SUPPORT_COST / count**0.5 / false[case.set_name]

    return weight


def fit(known: list[Read]) -> Features:
    """Logistic regression by Newton's method, on standardised features."""
    rows = [(features, each.case) for each in known for features, _ in each.parts]
    names = list(rows[0][0])
    values = np.array([[features[name] for name in names] for features, _ in rows])
    mean, spread = values.mean(0), values.std(0)
    mean[0], spread[0] = 0, 1  # the bias
    x, y = (values - mean) / spread, np.array([case.true for _, case in rows])
    weight = np.array(list(map(weigher(known), (case for _, case in rows))))
    weight, found = weight / weight.sum(), np.zeros(len(names))
    for _ in range(10):
        p = 1 / (1 + np.exp(-x @ found))
        curvature = (x.T * weight * p * (1 - p)) @ x + RIDGE * np.eye(len(names))
        found -= np.linalg.solve(curvature, x.T @ (weight * (p - y)) + RIDGE * found)
    found /= spread
    found[0] -= found @ mean
    return {name: round(float(value), 4) for name, value in zip(names, found, strict=True)}


def cross_validated(held: list[Read], extra: list[Read]) -> dict[str, tuple[float, float]]:
    asked: dict[str, list[Case]] = defaultdict(list)
    said: dict[str, list[bool]] = defaultdict(list)
    for shuffle in range(SHUFFLES):
        folds = np.random.default_rng(shuffle).permutation(len(held)) % FOLDS
        for fold in range(FOLDS):
            weights = fit(extra + [held[at] for at in np.flatnonzero(folds != fold)])
            for each in (held[at] for at in np.flatnonzero(folds == fold)):
                asked[each.case.set_name].append(each.case)
                said[each.case.set_name].append(each.is_supported(weights))
    return {name: accuracy(asked[name], said[name]) for name in asked}


def show(heading: str, table: dict[str, tuple[float, float]]) -> None:
    print(heading)
    for name, (right, false) in (table | {"mean": np.mean(list(table.values()), axis=0)}).items():
        print(f"  {name:8} accuracy {right:.3f}  false support {false:.3f}")


async def main(write: bool) -> None:
    models = Models(RememberingEngine(Settings()))
    extra = [
        await read(case, models)
        for name, size in EXTRA_ROWS.items()
        for case in cases("claims-extra", name, size)
    ]
    held = [await read(case, models) for name in EXTRA_ROWS for case in cases("claims", name)]
    weights = fit(extra + held)
    print(weights)
    if write:
        WEIGHTS.write_text(json.dumps({models.name_of("entail_en"): weights}, indent=2) + "\n")
    table = {}
    for name in SETS:
        asked = cases("claims", name)
        checked = check_rows([case.row for case in asked], models, None, date.min)
        said = [ruling.verdict == "supported" async for _, ruling in checked]
        table[name] = accuracy(asked, said)
    show("With the shipped weights:", table)
    show("With the English sets cross-validated:", table | cross_validated(held, extra))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    asyncio.run(main(parser.parse_args().write))
