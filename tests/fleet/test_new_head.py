"""What a gateway says once Ray's head is another. The fault benchmark does it to a real one."""

import subprocess
import sys

from tests.stack.served import PATIENCE

# In a process of its own, because Ray reads its settings at import. No Ray is started.
ASKING = """
import asyncio
from unittest.mock import patch
from ray.exceptions import AuthenticationError
from factdesk.agents.runtime.replicas import Replicas
from factdesk.contracts.errors import TryLater

with patch("ray.util.list_named_actors", side_effect=AuthenticationError("WrongClusterID")):
    try:
        asyncio.run(Replicas().observe())
    except TryLater as error:
        print(error.code, error)
"""


def test_it_is_not_ready_and_says_what_to_do():
    told = subprocess.check_output(
        [sys.executable, "-P", "-c", ASKING], text=True, timeout=PATIENCE
    )
    assert told.startswith("not_ready ") and "restart the gateway" in told
