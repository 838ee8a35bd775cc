"""Every currency in use, by its code, sign and names in both languages. The data is CLDR's."""

from collections import defaultdict

from babel import Locale
from babel.core import get_global
from babel.numbers import get_currency_name

_ENGLISH, _CHINESE = Locale("en"), Locale("zh")

CODES = frozenset(
    code
    for used in get_global("territory_currencies").values()
    for code, _since, until, is_tender in used
    if is_tender and until is None
)
# What a bare word means when nothing says which country's it is.
_USUAL = {"dollar": "USD", "pound": "GBP"}
_COLLOQUIAL = {
    "CNY": "rmb|renminbi|元|元人民币",
    "GBP": "pounds sterling",
    "HKD": "港币",
    "AUD": "澳元",
    "CAD": "加元",
    "TWD": "台币",
}
_ORDINARY_WORDS = frozenset(["mark", "real", "sol", "som", "won"])


def _english_names(code: str) -> list[str]:
    return [get_currency_name(code, count, _ENGLISH).lower() for count in (1, 2)]


def _spellings() -> tuple[dict[str, str], dict[str, str]]:
    names: dict[str, str] = {}
    kin: dict[tuple[str, str], list[str]] = defaultdict(list)
    for code in sorted(CODES):
        english = _english_names(code)
        names |= dict.fromkeys([*english, _CHINESE.currencies.get(code, code)], code)
        kin[english[0].split()[-1], english[1].split()[-1]].append(code)
    families: dict[str, str] = {}
    for (one, many), codes in kin.items():
        unit = _USUAL.get(one) or (codes[0] if len(codes) == 1 else one)
        names |= {word: unit for word in (one, many) if word not in _ORDINARY_WORDS}
        families |= dict.fromkeys(codes if unit == one else (), one)
    names |= {name: code for code, all_ in _COLLOQUIAL.items() for name in all_.split("|")}
    return names | {"法郎": "franc", "卢比": "rupee", "比索": "peso", "卢布": "ruble"}, families


# FAMILIES: "francs" may be any of the currencies that are called so.
NAMES, FAMILIES = _spellings()

SIGNS = {
    sign.lower(): code
    for locale in (_CHINESE, _ENGLISH)
    for code, sign in locale.currency_symbols.items()
    if code in CODES and not all(c.isalpha() or c.isspace() for c in sign)
} | {"₽": "RUB", "₦": "NGN", "₺": "TRY", "฿": "THB", "c$": "CAD", "s$": "SGD"}
SIGNS |= {"rmb": "CNY", "人民币": "CNY", "¥": "CNY", "￥": "CNY"}


def is_money(unit: str) -> bool:
    return unit in CODES or unit in FAMILIES.values()
