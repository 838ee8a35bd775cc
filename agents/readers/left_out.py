"""What a reader passed over in a file, counted so that it can be told."""

from collections import Counter
from itertools import groupby
from typing import Literal, get_args

from factdesk.contracts.failures import Failure, StoredFailure, failure

_Aside = Literal[
    "struck_out_text",
    "hidden_text",
    "comments",
    "pictures",
    "shapes_over_text",
    "conditional_strikes",
]
Part = Literal[_Aside, "embedded_objects", "charts_without_saved_data", "text_boxes"]
_NO_RUNNING_TEXT = [failure(f"file.part.{part}") for part in get_args(_Aside)]


class LeftOut(Counter[Part]):
    def skipped(self) -> list[Failure]:
        """For `Extract.skipped`."""
        return [
            failure("file.places", part=failure(f"file.part.{part}"), count=count)
            for part in get_args(Part)
            if (count := self[part])
        ]


def may_hold_statements(skipped: StoredFailure) -> bool:
    """False for a part that is no running text of the document, such as its comments."""
    return not (isinstance(skipped, Failure) and skipped.values.get("part") in _NO_RUNNING_TEXT)


def on_pages(numbers: list[int], cause: StoredFailure) -> Failure:
    ranges = []
    for _, group in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in group)
        ranges.append(f"{first}–{rest[-1]}" if rest else str(first))
    return failure("file.on_pages", pages=", ".join(ranges), count=len(numbers), cause=cause)
