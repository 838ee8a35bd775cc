import asyncio

import numpy as np
import pytest

from factdesk.agents.models import turns
from factdesk.agents.models.turns import InTurns

DRAFT = [("x" * (100 + n % 7), str(n)) for n in range(400)]


class Queueing:
    """Serves calls in order, and each pair takes a tenth of a second on its own clock."""

    def __init__(self):
        self.served, self.now, self._lock = [], 0.0, asyncio.Lock()

    def monotonic(self):
        return self.now

    async def infer(self, use, pairs):
        async with self._lock:
            self.served += [second for _, second in pairs]
            self.now += 0.1 * len(pairs)
            await asyncio.sleep(0)
        return np.array([[float(second)] for _, second in pairs], np.float32)


@pytest.fixture
def shared(monkeypatch):
    monkeypatch.setattr(turns, "time", engine := Queueing())
    return engine


async def test_a_run_gets_in_between_the_turns_of_a_long_check(shared):
    checking = asyncio.create_task(InTurns(shared).infer("entail", DRAFT))
    for _ in range(20):
        await asyncio.sleep(0)
    asked_at = len(shared.served)
    await shared.infer("entail", [("", "-1")])
    assert asked_at > 0 and shared.served.index("-1") - asked_at <= 4
    assert (await checking)[:, 0].tolist() == list(range(len(DRAFT)))


async def test_a_cancelled_check_sends_no_more(shared):
    checking = asyncio.create_task(InTurns(shared).infer("entail", DRAFT))
    await asyncio.sleep(0)
    checking.cancel()
    await asyncio.wait([checking])
    assert 0 < len(shared.served) <= 5


async def test_work_for_an_endpoint_is_sent_whole(shared):
    sizes, infer = [], shared.infer
    shared.infer = lambda use, pairs: sizes.append(len(pairs)) or infer(use, pairs)
    await InTurns(shared, served={"embed"}).infer("embed", DRAFT)
    assert sizes == [len(DRAFT)]
