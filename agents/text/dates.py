"""What a year looks like. The strings are for use inside other patterns."""

import re

YEAR = r"(?:1[5-9]|20)\d\d"
# Where no word marks it as a date, as in a table's head, 1500 is more likely an amount.
RECENT_YEAR = r"(?:19|20)\d\d"

_RECENT_YEAR = re.compile(rf"(?<!\d){RECENT_YEAR}(?!\d)")


def years_in(text: str) -> list[str]:
    """The numbers that could be recent years, in their order."""
    return _RECENT_YEAR.findall(text)
