"""Hostile and half-right input. FACTDESK_FUZZ_ROUNDS=50 tries fifty times as many cases."""

import copy
import io
import json
import os
import zipfile

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

ROUNDS = int(os.environ.get("FACTDESK_FUZZ_ROUNDS", "1"))


def fuzz(cases):
    return settings(
        max_examples=cases * ROUNDS,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.explicit, Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
    )


def pieces(text):
    """Split at spaces; ␣ and ⏎ stand for a space and a line break."""
    return [piece.replace("␣", " ").replace("⏎", "\n") for piece in text.split()]


# What `isdigit`, `int`, `lower`, `splitlines` and `\d` disagree about, and what databases refuse.
ODD = [*"²①٣７Ⅳ½İßﬁǅ㍿😀\u0301\u200b\u202e\u2028\x85\xa0\u3000\ufeff\uffff\x00\x1b\x0c\r\t"]
FIGURES = pieces(
    """0 1 7 12 31 00 1999 2024 0000 9999 3.5 .5 1,000 1e9 999999999999999999 - – ~ . , / : % ‰ $ ¥
    € 〇 零 一 二 两 九 十 百 千 万 亿 点 半 百分之 分之 第 条 章 节 款 年 月 日 号 世纪 年代 个
    工作日 元 约 超过 以上 至 到 倍 成 折
    ␣one ␣twenty ␣hundred ␣million ␣a␣dozen ␣half ␣third ␣and ␣to
    ␣about ␣May␣ ␣Sept.␣ ␣per␣cent ␣km ␣days ␣century ␣BC th s k bn Q1␣ ␣ ␣ ␣"""
)
WORDS = pieces(
    """The␣ferry␣ Mr.␣ U.S.␣ Article␣ Chapter␣ Table␣ References Contents by␣ ␣or␣ ␣vs␣ How␣many␣
    When␣ What␣ compare␣ not␣ 乌有市 人民政府 办法 办理时限 申请材料 收费标准 目录 附件
    参考文献 和 与 多少 是什么 分别 乌政发〔2024〕 。 ！ ？ ； ： 、 ，
    ? ! ; “ ” 《 》 （ ） ( ) [ ] " ' … ⏎ ⏎⏎ .␣"""
)


def soup(*vocabularies, most=30):
    """Random characters seldom get past a parser's first test; its own words in any order do."""
    lists = [st.sampled_from(vocabulary) for vocabulary in vocabularies]
    return st.lists(st.one_of(*lists, *lists, st.sampled_from(ODD)), max_size=most).map("".join)


prose = soup(FIGURES, WORDS)
_EDGES = [None, True, 0, -1, 1, 2, 1.5, 2**31, 2**63, 10**30, 1e308, "", " ", [], {}, [[]], [None]]
_TEXTS = [
    "\ud800",
    "\x00",
    "a\nb",
    "²",
    "٢٠٢٤",
    "9" * 5000,
    "http://[",
    "0000-00-00",
    "{x}",
    "%ed%a0",
]
odd_values = st.sampled_from(_EDGES) | st.sampled_from(_TEXTS) | soup(FIGURES, WORDS, most=4)


def places_in(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places_in(value[key], (*path, key))


@st.composite
def altered(draw, value):
    """A JSON value with one to three of its parts replaced, removed, doubled or swapped."""
    value, chance = copy.deepcopy(value), draw(st.randoms(use_true_random=True))
    for _ in range(chance.choice((1, 1, 2, 3))):
        if not (places := list(places_in(value))):
            break
        *above, key = chance.choice(places)
        parent, change = _at(value, above), chance.choice(("odd", "odd", "alike", "gone", "twice"))
        if change == "gone":
            del parent[key]
        elif change == "twice" and isinstance(parent, list):
            parent.append(copy.deepcopy(parent[key]))
        elif change == "odd":
            parent[key] = copy.deepcopy(draw(odd_values))
        else:
            others = [*(_at(value, place) for place in places), *(_EDGES + _TEXTS) * 20]
            parent[key] = _alike(parent[key], others, chance)
    return value


def push_to_an_edge(value, chance):
    """Changes one number or text in it."""
    if places := [p for p in places_in(value) if type(_at(value, p)) in (int, float, str)]:
        *above, key = chance.choice(places)
        parent = _at(value, above)
        parent[key] = _alike(parent[key], _EDGES + _TEXTS, chance)


def at_each_edge(value):
    """Copies, in each of which one number or text is what a database is likeliest to refuse."""
    for *above, key in places_in(value):
        for edge in {int: (-1, 2**31, 2**63), str: ("²\x00",)}.get(
            type(_at(value, above)[key]), ()
        ):
            _at(changed := copy.deepcopy(value), above)[key] = edge
            yield changed


def _alike(value, others, chance):
    """Of the same type, so that it passes the schema."""
    return copy.deepcopy(chance.choice([other for other in others if type(other) is type(value)]))


def _at(value, path):
    for key in path:
        value = value[key]
    return value


@st.composite
def damaged(draw, data):
    """Bytes with a few short stretches overwritten, and perhaps cut short."""
    data, chance = bytearray(data), draw(st.randoms(use_true_random=True))
    for _ in range(chance.randint(1, 4)):
        at, size = chance.randrange(len(data)), chance.randint(1, 4)
        data[at : at + size] = chance.choice((b"\xff" * size, bytes(size), chance.randbytes(size)))
    return bytes(data if chance.random() < 0.9 else data[: chance.randrange(len(data))])


def as_json(value):
    return json.dumps(value).encode()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
