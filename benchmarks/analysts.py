"""Audits sentences as analysts write them against a folder of public documents.

`sentences/analysts.jsonl` holds 150 pairs of a true and a false sentence, all model-written and
model-labelled. A seed splits the pairs in two. The rules were developed on one half; the other is
for measuring. Model outputs are kept on disk.

    python -m benchmarks.analysts [--half measuring|development] [--show]
"""

import argparse
import asyncio
import json
import random
from collections.abc import Sequence
from pathlib import Path

from benchmarks.claim_sets import DATA
from benchmarks.remembering import RememberingEngine
from factdesk.agents.models.client import Models
from factdesk.agents.readers.folders import find_files
from factdesk.agents.settings import Settings
from factdesk.contracts.sources import Source
from factdesk.gateway.audit.draft import AuditedSentence, audit_draft
from factdesk.gateway.audit.folder import read_sources

SENTENCES = Path(__file__).with_name("sentences") / "analysts.jsonl"
FOLDERS = ("documents/policy", "tasks/hearing_topics/files")
FILINGS = "tasks/filings/files"
SEED = 14
HALVES = ("development", "measuring")

Pair = dict[str, str]


def all_pairs() -> list[Pair]:
    return [json.loads(line) for line in SENTENCES.read_text(encoding="utf-8").splitlines()]


def half(name: str) -> list[Pair]:
    pairs = all_pairs()
    random.Random(SEED).shuffle(pairs)
    return pairs[HALVES.index(name) :: 2]


def folder() -> list[Path]:
    """All of the policy documents and hearings, and the filings that any sentence is about."""
    named = {name for pair in all_pairs() for name in pair["files"]}
    filings = [path for path in sorted((DATA / FILINGS).iterdir()) if path.name in named]
    return [*(DATA / name for name in FOLDERS), *filings]


async def audited(
    texts: Sequence[str], sources: Sequence[Source], models: Models
) -> list[AuditedSentence | None]:
    """None for a sentence that the audit passes over."""
    audit = await audit_draft("draft.md", "\n\n".join(texts).encode(), sources, models, None)
    found = {sentence.text: sentence for sentence in audit.sentences}
    if strays := found.keys() - set(texts):
        raise ValueError(f"the audit cut a sentence in two: {strays}")
    return [found.get(text) for text in texts]


async def measure(pairs: list[Pair], sources: Sequence[Source], show: bool) -> None:
    models = Models(RememberingEngine(Settings()))
    texts = [pair[label] for label in ("true", "false") for pair in pairs]
    results = await audited(texts, sources, models)
    wrong: dict[bool, list[str]] = {True: [], False: []}
    for at, (text, result) in enumerate(zip(texts, results, strict=True)):
        is_true, stopped = at < len(pairs), bool(result and result.needs_a_look)
        if is_true == stopped:
            wrong[is_true].append(text)
            if show:
                print(is_true, text, result and (result.verdict, result.reason), sep="\n    ")
    for is_true, what in ((True, "true sentences stopped"), (False, "false sentences passed")):
        english = sum(text.isascii() for text in wrong[is_true])
        print(f"{what}: {len(wrong[is_true])} of {len(pairs)} ({english} of them in English)")


async def main(name: str, show: bool) -> None:
    sources, unread = await read_sources(find_files(folder()))
    print(f"{len(sources)} documents; {len(unread)} parts not read")
    await measure(half(name), sources, show)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES, default="measuring")
    parser.add_argument("--show", action="store_true", help="print each wrong verdict")
    options = parser.parse_args()
    asyncio.run(main(options.half, options.show))
