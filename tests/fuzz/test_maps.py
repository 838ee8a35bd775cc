"""The times and ids of a map, whatever is typed."""

import re
from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from factdesk.contracts.maps.naming import SLUG_CHARACTERS, slug, time_in
from tests.fuzz.inputs import FIGURES, WORDS, fuzz, pieces, soup

TIMES = pieces(
    "2017 2024 0001 二〇二三 6 06 12 13 29 31 十 十二 三十 年 月 日 - / . ␣ May␣ feb.␣ ,␣"
)
SIGNS = pieces("C C ++ # * & @ - -- / . .. % ? \\ 视觉 ViT é ␣ " + "long" * 15)
DIGITS = "〇一二三四五六七八九"


def in_chinese(number):
    tens, ones = divmod(number, 10)
    return (DIGITS[tens] if tens > 1 else "") + "十" * bool(tens) + DIGITS[ones] * bool(ones)


@fuzz(100)
@given(soup(TIMES, TIMES, TIMES, FIGURES, most=6))
def test_a_time_is_refused_or_has_one_form_that_sorts(text):
    if time := time_in(text):
        assert re.fullmatch(r"\d{4}(-\d\d){0,2}", time, re.ASCII) and time_in(time) == time
        date.fromisoformat(f"{time}-01-01"[:10])


@fuzz(60)
@given(st.dates(date(1000, 1, 1)))
def test_every_way_to_write_a_day_gives_that_day(day):
    year, iso = "".join(DIGITS[int(digit)] for digit in str(day.year)), day.isoformat()
    months = (f"{day.year}/{day.month}", f"{day.year}年{day.month}月", f"{day:%B %Y}")
    assert {*map(time_in, months), time_in(f"{year}年{in_chinese(day.month)}月")} == {iso[:7]}
    chinese = f"{year}年{in_chinese(day.month)}月{in_chinese(day.day)}日"
    days = (iso, chinese, f"{day:%Y.%m.%d}", f"{day:%d %b %Y}", f"{day:%B} {day.day}, {day.year}")
    assert set(map(time_in, days)) == {iso}


@fuzz(100)
@given(soup(SIGNS, SIGNS, WORDS, FIGURES, most=10))
def test_an_id_fits_in_an_address_and_cannot_pass_for_an_edges(label):
    id_ = slug(label)
    assert 0 < len(id_) <= SLUG_CHARACTERS and id_.isprintable()
    assert "--" not in f"-{id_}-" and not set(id_) & set("/\\.%?# ")
    assert slug(f" {label}\n") == id_
