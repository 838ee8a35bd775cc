"""Chinese numerals."""

CHINESE_DIGITS = dict(
    zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True)
)
_SMALL_UNITS = {"十": 10, "百": 100, "千": 1000}
_LARGE_UNITS = {"万": 10**4, "亿": 10**8}
CHINESE_NUMERAL = f"[{''.join(CHINESE_DIGITS)}十][{''.join(CHINESE_DIGITS)}十百千万亿]*"


def chinese_number(numeral: str) -> int:
    """The value of a match of CHINESE_NUMERAL: 六十 is 60, and 二〇二三 is 2023."""
    total = group = digits = 0
    for character in numeral:
        if character in CHINESE_DIGITS:
            digits = digits * 10 + CHINESE_DIGITS[character]
        elif character in _SMALL_UNITS:
            group, digits = group + (digits or 1) * _SMALL_UNITS[character], 0
        else:
            unit = _LARGE_UNITS[character]
            total += (group + digits + total % unit) * unit - total % unit
            group = digits = 0
    return total + group + digits
