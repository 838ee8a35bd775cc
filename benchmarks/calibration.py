"""Stores the default models' calibration scores, and shows how well another model is mapped.

    python -m benchmarks.calibration --write
    python -m benchmarks.calibration embed=intfloat/e5-small-v2 [USE=MODEL ...]

The comparison is on XQuAD's English questions, which the scale was not fitted on. It gives the
share of pairs that a model puts on the same side of a threshold as the default does, over the
default's deciles, with the model's raw scores and with its mapped ones.
"""

import argparse
import asyncio
import json
import random
from pathlib import Path

import numpy as np

from factdesk.agents.models import calibration
from factdesk.agents.models.client import Models, Pair, Scores
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.settings import Settings
from tests.shared_data import DATA

USES = ("embed", "rerank_en", "rerank_multi", "answer_en")
QUESTIONS = 60


async def default_scores(engine: LocalEngine) -> dict[str, dict[str, list[float]]]:
    stored = {}
    for use in USES:
        scores = calibration.scores_of(use, await engine.infer(use, calibration.inputs(use)))
        stored[use] = {key: [round(float(x), 3) for x in each] for key, each in scores.items()}
    return stored


def held_out() -> list[Pair]:
    """Each question with two sentences of its own paragraph and one of another."""

    def rows(name: str) -> list[dict]:
        with (DATA / "questions" / "xquad_en" / name).open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    sentences = {row["id"]: row["text"].split(". ") for row in rows("corpus.jsonl")}
    chance, pairs = random.Random(0), []
    for case in rows("questions.jsonl")[:QUESTIONS]:
        own = sentences[case["gold_docs"][0].removesuffix(".md")]
        other = chance.choice(list(sentences.values()))
        pairs += [(case["question"], chance.choice(each)) for each in (own, own, other)]
    return pairs


async def scores(engine: LocalEngine, use: str, pairs: list[Pair]) -> tuple[Scores, Scores]:
    """Raw, and as the roles see them."""
    models = Models(engine)
    if use == "embed":
        questions, passages = zip(*pairs, strict=True)
        vectors = await models.embed(use, questions, as_query=True)
        raw = (vectors * await models.embed(use, passages)).sum(axis=1)
        return raw, (await models.cosine_scale(use))(raw)
    model = engine.load(use)
    both = np.stack(getattr(model, "model", model).run(pairs)), await engine.infer(use, pairs)
    raw, mapped = (r[:, 2] - r[:, 3] if use == "answer_en" else r[:, 0] for r in both)
    return raw, mapped


def same_side(usual: Scores, other: Scores) -> float:
    thresholds = np.quantile(usual, np.arange(0.1, 1, 0.1))[:, None]
    return float(np.mean((usual > thresholds) == (other > thresholds)))


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("models", nargs="*", metavar="USE=MODEL")
    parser.add_argument("--write", action="store_true", help="store the defaults' scores")
    options = parser.parse_args()
    defaults = LocalEngine(Settings(models={}))
    if options.write:
        path = Path(calibration.__file__).with_name(calibration.DEFAULT_SCORES)
        path.write_text(json.dumps(await default_scores(defaults)) + "\n", encoding="utf-8")
    for use, name in (each.split("=", 1) for each in options.models):
        _, usual = await scores(defaults, use, pairs := held_out())
        raw, mapped = await scores(LocalEngine(Settings(models={use: name})), use, pairs)
        print(
            f"{use} {name}: raw {same_side(usual, raw):.2f}, mapped {same_side(usual, mapped):.2f}"
        )


if __name__ == "__main__":
    asyncio.run(main())
