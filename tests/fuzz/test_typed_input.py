"""Templates, claim files, dates and cursors are taken or refused as bad input."""

import base64
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factdesk.agents.templates import built_in_sources, parse_template
from factdesk.contracts.errors import BadInput
from factdesk.gateway.audit.claims import read_rows
from factdesk.gateway.services.listing import Listing, end_of, start_of
from tests.agents.runtime.scripted import planned, scripted_bench
from tests.fuzz.inputs import FIGURES, WORDS, altered, as_json, fuzz, pieces, soup

TOML = pieces(
    r"""" "" ''' [ ] [[sections]]⏎ { } = , ⏎ # true -1 0 nan 1979-13-01 \u0000 \ud800 {x}"""
)


@fuzz(30)
@given(
    st.sampled_from(sorted(built_in_sources())),
    st.randoms(use_true_random=True),
    soup(TOML, WORDS, most=4),
)
def test_templates(name, chance, junk):
    lines = built_in_sources()[name].splitlines()
    at, other = chance.randrange(len(lines)), chance.choice(lines)
    key, cut = lines[at].partition("=")[0], chance.randint(0, len(lines[at]))
    lines[at] = chance.choice(
        [
            "",
            other,
            f"{key}={junk}",
            f"{key}={other.partition('=')[2]}",
            lines[at][:cut] + junk + lines[at][cut:],
        ]
    )
    with suppress(BadInput):
        template = parse_template("\n".join(lines))
        assert template.sections and all(section.key for section in template.sections)


@fuzz(20)
@given(altered({"id": 1, "claim": "It sails.", "evidence": ["It sails."]}))
def test_claim_rows(row):
    with suppress(BadInput):
        (read,) = read_rows(json.dumps(row))
        read.claim.encode()


MOMENTS = pieces("0001-01-01 9999-12-31 2025-02-30 2025-W01 T 00:00 23:59:59 Z +23:59 -23:59 .5")


@fuzz(30)
@given(soup(MOMENTS, MOMENTS, FIGURES, most=4).filter(bool))
def test_dates(moment):
    with suppress(BadInput):
        assert start_of(moment) < end_of(moment)


@pytest.fixture
async def desk(tmp_path):
    async with scripted_bench(tmp_path) as bench:
        await planned(bench)
        yield bench


_positions = altered(["-created", 1.5, "rec_1"]) | altered(["title", "a", "rec_1"])
_cursors = _positions.map(lambda position: base64.urlsafe_b64encode(as_json(position)).decode())


@fuzz(30)
@given(_cursors | soup(FIGURES, most=6), st.sampled_from(["-created", "title"]))
async def test_cursors(desk, cursor, sort):
    with suppress(BadInput):
        found, further = await Listing(desk.db).page(desk.user, 5, cursor, sort=sort)
        assert len(found) <= 1 and further is None
