"""Runs a model's code in Monty, an interpreter with no files, network, clock or environment."""

from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files

import msgspec

from factdesk.agents.evidence.tables.formulas import Formula
from factdesk.contracts.errors import BadInput, SetupNeeded
from factdesk.contracts.values import one_line, shortened

CPU_SECONDS = 5
STUCK_SECONDS = 60  # by the clock; then its process is killed
MEMORY_BYTES = 256 * 2**20
LONGEST_CODE = 4_000  # characters
LONGEST_OUTPUT = 40_000  # characters of formulas, as JSON
LONGEST_ERROR = 200  # so that no table reaches a remote model inside an error


def formulas_from(code: str, heads: Sequence[str], cells: Sequence[Sequence[str]]) -> list[Formula]:
    """Those that the code reports. It blocks. Raises BadInput, in words for the model."""
    if len(code) > LONGEST_CODE:
        raise BadInput(f"the code is longer than {LONGEST_CODE:,} characters")
    output = _run(code, {"_heads": heads, "_cells": cells})
    try:
        return msgspec.json.decode(str(output), type=list[Formula])
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput(shortened(f"that is no figure: {error}", LONGEST_ERROR)) from None


def _run(code: str, inputs: dict[str, object]) -> object:
    import pydantic_monty as monty  # most processes never calculate

    library = files(__package__).joinpath("library.txt").read_text(encoding="utf-8")
    try:
        with (
            monty.Monty(request_timeout=STUCK_SECONDS, execution_clock="cpu") as pool,
            pool.checkout(
                limits={"max_feed_duration_secs": CPU_SECONDS, "max_memory": MEMORY_BYTES},
                # Fixed, so that it gives the same whenever it is run again.
                os_policy={
                    "datetime": datetime(2000, 1, 1, tzinfo=UTC),
                    "random_start": {"seed": 0},
                    "sleep": "zero",
                },
            ) as session,
        ):
            session.feed_run(library, inputs=inputs)
            for source in (f"{code}\nNone", f"json.dumps(_reported)[:{LONGEST_OUTPUT}]"):
                output = session.feed_run(source, print_callback=lambda *_: None)
            return output
    except monty.MontyError as error:
        raise BadInput(shortened(one_line(str(error)), LONGEST_ERROR)) from None
    except (OSError, RuntimeError) as error:
        raise SetupNeeded(f"the sandbox could not start: {error}") from None
