"""The network guard, and a way to keep the real local models from answering for a while."""

import os
import runpy
import sys
from pathlib import Path

runpy.run_path(str(Path(__file__).parents[1] / "guard" / "sitecustomize.py"))

if any(part.endswith("default_worker.py") for part in sys.orig_argv):  # a Ray actor's process
    import asyncio

    from factdesk.agents.models.engine import LocalEngine

    hold, infer = Path(os.environ["NETWORK_GUARD_LOG"]).with_name("hold"), LocalEngine.infer

    async def infer_unless_held(*given, **named):
        while hold.exists():
            await asyncio.sleep(0.05)
        return await infer(*given, **named)

    LocalEngine.infer = infer_unless_held
