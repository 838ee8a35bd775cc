"""Chinese numerals."""

CHINESE_DIGITS = dict(
    zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True)
)
_SMALL_UNITS = {"十": 10, "百": 100, "千": 1000}
_LARGE_UNITS = {"万": 10**4, "亿": 10**8}
CHINESE_NUMERAL = f"[{''.join(CHINESE_DIGITS)}十][{''.join(CHINESE_DIGITS)}十百千万亿]{{0,24}}"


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


_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""

ENGLISH_ONES = {word: value for value, word in enumerate(_ONES.split())}
ENGLISH_TENS = {word: value * 10 for value, word in enumerate(_TENS.split(), 2)}
ENGLISH_ORDINALS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)}
ENGLISH_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}

_UNDER_100 = (
    rf"(?:(?:{'|'.join(ENGLISH_TENS)})(?:[- ](?:{'|'.join(_ONES.split()[1:10])}))?"
    rf"|{'|'.join(ENGLISH_ONES)})\b"
)
_SCALE = rf"(?:{'|'.join(ENGLISH_SCALES)})\b"
ENGLISH_NUMERAL = (
    rf"\b(?:{_UNDER_100}|a(?= {_SCALE}))(?:[- ]{_SCALE}(?:(?: and)? {_UNDER_100})?){{0,6}}"
)


def english_number(numeral: str) -> int:
    """The value of a match of ENGLISH_NUMERAL, in lower case."""
    total = group = 0
    for word in numeral.replace("-", " ").split():
        if word not in ENGLISH_SCALES:
            group += ENGLISH_ONES.get(word, 0) + ENGLISH_TENS.get(word, 0)
        elif ENGLISH_SCALES[word] < 1000:
            group = (group or 1) * ENGLISH_SCALES[word]
        else:
            total, group = total + (group or 1) * ENGLISH_SCALES[word], 0
    return total + group
