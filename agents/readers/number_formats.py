"""A spreadsheet's or a chart's number, as its format shows it."""

import re

from xlfmt import format_value

_LITERALS = re.compile(r'"[^"]*"|\\.|\[(?![hms]+\])[^\]]*\]|[_*].|general', re.IGNORECASE)
_FIGURE = re.compile(r"[$€£¥￥]?[.,]?\d(?:.*\d)?")
_SIGN_BEFORE = re.compile(r"(?:[(（][^)）]*|(?<![A-Za-z])[-−–－][^-−–－]{0,6})$")
# Files name these formats by number alone; they are those of Chinese Excel.
EAST_ASIAN_FORMATS = {
    **dict.fromkeys((27, 36, 50, 52, 57), 'yyyy"年"m"月"'),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), 'm"月"d"日"'),
    **dict.fromkeys((32, 34, 55), 'h"时"mm"分"'),
    **dict.fromkeys((33, 35, 56), 'h"时"mm"分"ss"秒"'),
    30: "m-d-yy",
    31: 'yyyy"年"m"月"d"日"',
}


def shown_number(value: float, number_format: str | None, *, date1904: bool = False) -> str:
    """Dates come year first, since 3/4/23 is another day in another country."""
    if not number_format or number_format.lower() in ("general", "@", "g/通用格式"):
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    codes = _LITERALS.sub("", number_format.split(";")[0]).lower()
    if "m" in codes and ("y" in codes or "d" in codes) and "月" not in number_format:
        time = " hh:mm:ss" if "s" in codes else " hh:mm" if "h" in codes else ""
        number_format = ("yyyy-mm-dd" if "d" in codes else "yyyy-mm") + time
    try:
        return signed(value, str(format_value(value, number_format, date1904=date1904)).strip())
    except (ValueError, ArithmeticError):  # as for a negative date, which Excel shows as ####
        return f"{value:.15g}"


def signed(value: float, shown: str) -> str:
    """A format may mark a negative number by colour alone, which text does not keep."""
    figure = _FIGURE.search(shown) if value < 0 else None
    if not figure or not re.search("[1-9]", figure[0]):
        return shown
    before, after = shown[: figure.start()], shown[figure.end() :]
    if _SIGN_BEFORE.search(before) or after.strip() in ("-", "−"):
        return shown
    return f"{before}-{figure[0]}{after}"
