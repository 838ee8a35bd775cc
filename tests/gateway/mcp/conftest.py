import pytest

from tests.agents.sources.stand_ins import fence


@pytest.fixture(autouse=True)
def nothing_outside():
    with fence() as refused:
        yield
    assert not refused
