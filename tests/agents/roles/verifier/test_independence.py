"""Every source and maker here is fictional."""

import pytest

from factdesk.agents.roles.verifier.independence import independent
from tests.agents.roles.verifier.support import FILLER, edition

PAPER = "Tidal scour around the piers of short estuary bridges"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({}, {}, True),
        ({"issuer": "青岚市水务局"}, {"issuer": "青岚市水务局"}, False),
        ({"issuer": "青岚市人民政府"}, {"issuer": "青岚市人民政府办公室"}, False),
        ({"issuer": "青岚市水务局、青岚市财政局"}, {"issuer": "青岚市财政局"}, False),
        ({"issuer": "青岚市水务局"}, {"issuer": "青岚市财政局"}, True),
        ({"authors": ("Alpha Example", "B. Sample")}, {"authors": ("Example, A.",)}, False),
        ({"authors": ("Alpha Example",)}, {"authors": ("Omega Example",)}, True),
        ({"url": "https://news.example.co.uk/a"}, {"url": "https://example.co.uk/b"}, False),
        ({"url": "https://example.co.uk/a"}, {"url": "https://sample.co.uk/b"}, True),
        (
            {"url": "https://example.org/a", "authors": ("Alpha Example",)},
            {"url": "https://example.org/b", "authors": ("Beta Sample",)},
            True,
        ),
        (
            {"url": "https://example.org/a", "authors": ("Alpha Example",)},
            {"url": "https://example.org/b"},
            False,
        ),
        ({"document_id": "d", "version": 1}, {"document_id": "d", "version": 2}, False),
        ({"title": PAPER, "authors": ("Alpha Example",)}, {"title": PAPER.title()}, False),
        (
            {"url": "https://example.org/10.5555/scour"},
            {"url": "https://example.com/doi/10.5555/scour"},
            False,
        ),
    ],
)
def test_by_maker_then_by_site(first, second, expected):
    one, other = edition("a", FILLER[0], **first), edition("b", FILLER[1], **second)
    assert independent(one, other) is independent(other, one) is expected


def test_a_reprint_under_another_name_counts_once():
    origin = edition("a", FILLER[0], issuer="Larkmouth Courier")
    reprint = edition("b", f"News in brief. {FILLER[0].upper()} Share this.", issuer="Coast Digest")
    assert not independent(origin, reprint)


def test_a_copy_in_traditional_characters_counts_once():
    simplified = edition("a", "青岚大桥于去年建成通车，两岸居民过江时间缩短到十分钟。")
    traditional = edition("b", "青嵐大橋於去年建成通車，兩岸居民過江時間縮短到十分鐘。")
    assert not independent(simplified, traditional)


@pytest.mark.parametrize(
    ("issuer", "credit"), [("青岚日报", "来源：青岚日报"), ("Coast Digest", "Source: Coast Digest")]
)
def test_a_rewrite_that_credits_its_origin_counts_once(issuer, credit):
    origin = edition("a", FILLER[0], issuer=issuer)
    assert not independent(origin, edition("b", f"{FILLER[1]}\n{credit}"))
