"""Each default model as factdesk runs it, beside the same model in PyTorch with 32-bit floats.

    python -m benchmarks.local_models [USE ...] [--pairs N]

On one thread, in CPU time. The two take the same XQuAD pairs in turn, a dozen at a time, so a busy
machine slows both alike. Memory is what loading and running add to this process, model by model.
"""

import argparse
import time

import numpy as np
import psutil

from benchmarks.calibration import held_out
from factdesk.agents.models.catalogue import DEFAULTS
from factdesk.agents.models.client import Pair, Scores
from factdesk.agents.models.embedder import Embedder, Prefixes
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.models.files import fetch_model, read_json
from factdesk.agents.models.heads import PairModel
from factdesk.agents.models.spec import Model, ModelSpec
from factdesk.agents.settings import Settings

TURN = 12


def in_torch(spec: ModelSpec, threads: int = 1) -> Model:
    from factdesk.agents.models.torch_encoder import TorchEncoder

    folder = fetch_model(spec.name, None)
    encoder = TorchEncoder(spec, folder, "cpu", threads)
    if spec.job == "embed":
        return Embedder(encoder, Prefixes("", ""), None)
    return PairModel(encoder, spec.job, read_json(folder / "config.json").get("id2label", {}))


def pairs_for(use: str, count: int) -> list[Pair]:
    return [(b, "") if use == "embed" else (a, b) for a, b in held_out()[:count]]


def differences(job: str, ours: Scores, theirs: Scores) -> Scores:
    """Of the cosine, the logit, the lead over "no answer", or the probabilities."""
    if job == "embed":
        return 1 - (ours * theirs).sum(axis=1)
    apart = ours - theirs
    return np.abs(apart[:, 2] - apart[:, 3]) if job == "answer" else np.abs(apart).max(axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("uses", nargs="*", metavar="USE", default=list(DEFAULTS))
    parser.add_argument("--pairs", type=int, default=48)
    options = parser.parse_args()
    engine, added = LocalEngine(Settings(device="cpu", threads=1)), {}
    for use in options.uses:  # before torch is imported
        before = psutil.Process().memory_full_info().uss
        engine.load(use).run(pairs_for(use, 3))
        added[use] = psutil.Process().memory_full_info().uss - before
    for use in options.uses:
        both, pairs = (engine.load(use), in_torch(DEFAULTS[use])), pairs_for(use, options.pairs)
        both[1].run(pairs[:1])
        rows, seconds = ([], []), [0.0, 0.0]
        for start in range(0, len(pairs), TURN):
            for side, model in enumerate(both):
                began = time.process_time()
                rows[side].extend(model.run(pairs[start : start + TURN]))
                seconds[side] += time.process_time() - began
        apart = differences(DEFAULTS[use].job, *map(np.stack, rows))
        ours, theirs = (1000 * each / len(pairs) for each in seconds)
        print(
            f"{use:13}{ours:4.0f} ms against {theirs:4.0f}  {added[use] / 1e6:4.0f} MB  "
            f"differs by {apart.mean():.4f}, at most {apart.max():.4f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
