"""Times an audit of 100 sentences against 1,000 documents. No sentence needs a model.

python -m benchmarks.audit_scale
"""

import asyncio
import random
import time

from benchmarks.checker_mutations import english_corpora, policy_folder
from factdesk.agents.evidence.reading import Reading
from factdesk.agents.models.client import Models
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.settings import Settings
from factdesk.gateway.audit.draft import audit_draft


async def main() -> None:
    sources = [*policy_folder(), *english_corpora()][:1000]
    lines = [line for source in sources for line in Reading(source).lines]
    prose = [
        line.text for line in lines if line.words >= 12 and line.text[-1] in ".。" and not line.lead
    ]
    draft = "\n\n".join(random.Random(1).sample(prose, 100))
    models, start = Models(LocalEngine(Settings())), time.process_time()
    audit = await audit_draft("draft.txt", draft.encode(), sources, models, None)
    supported = sum(sentence.verdict == "supported" for sentence in audit.sentences)
    print(f"{sum(len(s.document.text) for s in sources):,} characters in {len(sources)} documents")
    print(f"{supported} of {len(audit.sentences)} supported; models used: {models.used or 'none'}")
    print(f"{time.process_time() - start:.1f} CPU seconds, without reading the files")


if __name__ == "__main__":
    asyncio.run(main())
