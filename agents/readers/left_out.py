"""What a reader passed over in a file, counted so that it can be told."""

import re
from collections import Counter
from typing import Literal, get_args

Part = Literal[
    "struck-out text",
    "hidden text",
    "comments",
    "pictures",
    "embedded objects",
    "charts without saved data",
    "text boxes",
]
_NO_RUNNING_TEXT = re.compile(rf"(?:{'|'.join(get_args(Part)[:4])}) \(\d+ places?\)")


class LeftOut(Counter[Part]):
    def skipped(self) -> list[str]:
        """For `Extract.skipped`."""
        return [
            f"{part} ({count} {'place' if count == 1 else 'places'})"
            for part in get_args(Part)
            if (count := self[part])
        ]


def may_hold_statements(skipped: str) -> bool:
    """False for a part that is no running text of the document, such as its comments."""
    return not _NO_RUNNING_TEXT.fullmatch(skipped)
