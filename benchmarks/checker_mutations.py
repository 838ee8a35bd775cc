"""Does the checker catch one changed figure, date, name or negation, and pass a rewritten number?

100 sentences of the policy folder and 100 of the English corpora are each checked against their
whole document twice: with one thing changed, and true but with their numbers written another way.

    python -m benchmarks.checker_mutations [--seed 1]
"""

import argparse
import asyncio
import json
import random
from collections import Counter
from collections.abc import Iterator
from datetime import date

from benchmarks.claim_sets import DATA
from benchmarks.mutations import CHANGES, reformatted
from benchmarks.remembering import RememberingEngine
from factdesk.agents.evidence.checker import Checker
from factdesk.agents.evidence.reading import Reading
from factdesk.agents.evidence.statement import Statement
from factdesk.agents.models.client import Models
from factdesk.agents.readers.formats import read_document
from factdesk.agents.settings import Settings
from factdesk.contracts.language import language_of
from factdesk.contracts.sources import Source, SourceCard
from factdesk.gateway.audit.claims import as_source

EACH_KIND = 25  # in each language


def policy_folder() -> Iterator[Source]:
    for path in sorted((DATA / "documents" / "policy").iterdir()):
        card = SourceCard(path.name, path.name, "", "")
        yield Source(card, read_document(path.name, path.read_bytes()))


def english_corpora() -> Iterator[Source]:
    for name in ("hotpotqa", "musique", "xquad_en"):
        with (DATA / "questions" / name / "corpus.jsonl").open(encoding="utf-8") as lines:
            yield from (as_source(json.loads(line)["text"]) for line in lines)


def trials(sources: list[Source], rng: random.Random) -> Iterator[tuple[str, str, Source]]:
    """The kind, the sentence and its source. Only sentences with a number to rewrite are taken."""
    lines = [line for source in sources for line in Reading(source).lines if 8 <= line.words <= 80]
    rng.shuffle(lines)
    taken: Counter[str] = Counter()
    for line in lines:
        source, true = line.reading.source, reformatted(line.text)
        for kind in sorted(CHANGES, key=taken.__getitem__) if true != line.text else ():
            changed = taken[kind] < EACH_KIND and CHANGES[kind](
                line.text, rng, [source.document.text]
            )
            if changed and changed not in source.document.text:
                taken[kind] += 1
                yield from ((kind, changed, source), ("true", true, source))
                break
        if taken.total() == EACH_KIND * len(CHANGES):
            return


async def main(seed: int) -> None:
    rng, checker = random.Random(seed), Checker(Models(RememberingEngine(Settings())))
    tried = [*trials(list(policy_folder()), rng), *trials(list(english_corpora()), rng)]
    statements = [Statement(text, (source,), language_of(text)) for _, text, source in tried]
    right: Counter[tuple[str, str]] = Counter()
    total: Counter[tuple[str, str]] = Counter()
    for (kind, text, _), ruling in zip(
        tried, await checker.check(statements, date.min), strict=True
    ):
        is_right = (ruling.verdict == "supported") == (kind == "true")
        for key in {(kind, language_of(text)), ("true" if kind == "true" else "changed", "all")}:
            right[key] += is_right
            total[key] += 1
        if not is_right:
            print(
                f"wrong, {kind}: {text}\n  {ruling.reason}\n  {[s.quote for s in ruling.spans[:1]]}"
            )
    for key in sorted(total):
        print(f"{key[0]:9} {key[1]:4} {right[key]:3} of {total[key]:3} right")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    asyncio.run(main(parser.parse_args().seed))
