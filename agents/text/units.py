"""The units that `quantities` knows, by their spellings in both languages."""

from factdesk.agents.text.currencies import CODES, NAMES, SIGNS

_SPELLINGS = {
    "%": "%|percent|per cent|pct",
    "‰": "‰",
    "point": "percentage point|percentage points|个百分点|百分点",
    "basis point": "basis point|basis points|bps|个基点|基点",
    "times": "times|fold|倍",
    "year": "year|years|年|周年|岁|周岁",
    "month": "month|months|个月",
    "week": "week|weeks|周|个星期|星期",
    "day": "day|days|calendar days|日|天|个自然日",
    "working day": "working day|working days|business day|business days|个工作日|工作日",
    "hour": "hour|hours|小时|个小时",
    "minute": "minute|minutes|分钟",
    "second": "seconds|秒",
    "km": "km|kilometre|kilometres|kilometer|kilometers|公里|千米",
    "m": "metre|metres|meter|meters|米|公尺",
    "cm": "cm|centimetres|centimeters|厘米|公分",
    "mm": "mm|millimetres|millimeters|毫米",
    "mile": "mile|miles|mi|英里",
    "foot": "foot|feet|ft|英尺",
    "km²": "km2|km²|square kilometres|square kilometers|平方公里|平方千米",
    "m²": "m2|m²|square metres|square meters|平方米",
    "hectare": "hectare|hectares|公顷",
    "mu": "亩",
    "tonne": "tonne|tonnes|ton|tons|吨",
    "kg": "kg|kilogram|kilograms|公斤|千克",
    "jin": "斤",
    "g": "gram|grams|克",
    "mg": "mg|milligrams|毫克",
    "kW": "kw|kilowatt|kilowatts|千瓦",
    "kWh": "kwh|kilowatt-hours|千瓦时",
    "°C": "°c|℃|degrees celsius|摄氏度",
    # Chinese measure words only count things.
    "": "|".join("个人名位家户件项次条种类所座台辆套张部届起批份场只支枚艘架款级"),
}
UNITS = {spelling: unit for unit, all_ in _SPELLINGS.items() for spelling in all_.split("|")}

# Codes are in capitals, as `quantities` leaves them: "try" and "all" are no currencies.
_CODES = {code: code for code in CODES} | {c.lower(): c for c in ("USD", "EUR", "GBP", "CNY")}
UNITS |= NAMES | _CODES
CURRENCY_SIGNS = SIGNS | _CODES

# Only exact conversions: a month is not thirty days in law.
_IN_BASE_UNITS = {
    "‰": ("%", 0.1),
    "basis point": ("point", 0.01),
    "year": ("month", 12),
    "week": ("second", 604_800),
    "day": ("second", 86_400),
    "hour": ("second", 3600),
    "minute": ("second", 60),
    "km": ("m", 1000),
    "cm": ("m", 0.01),
    "mm": ("m", 0.001),
    "mile": ("m", 1609.344),
    "foot": ("m", 0.3048),
    "km²": ("m²", 1e6),
    "hectare": ("m²", 1e4),
    "mu": ("m²", 1e4 / 15),
    "tonne": ("g", 1e6),
    "kg": ("g", 1000),
    "jin": ("g", 500),
    "mg": ("g", 0.001),
}


def base_unit(unit: str) -> tuple[str, float]:
    """The unit that this one converts to, and how many of those it holds."""
    return _IN_BASE_UNITS.get(unit, (unit, 1))
