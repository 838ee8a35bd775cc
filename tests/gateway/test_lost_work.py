"""No rerun, refresh or rebuild throws away what it cannot make again."""

import pytest
from msgspec.structs import replace

from factdesk.contracts import work
from factdesk.contracts.claims import Claim, Coverage
from tests.agents.runtime.scripted import FILES, stated
from tests.gateway.rights.reading import edited, ran
from tests.gateway.services.administration.conftest import author, office

__all__ = ["author", "office"]

BRIDGE, TUNNEL = FILES.values()
BRICKS = {"tunnel.md": "The tunnel is lined with bricks."}


@pytest.mark.parametrize("has_another", [False, True])
async def test_a_report_whose_library_is_deleted_stays_as_it_is(office, author, has_another):
    own, _ = await author.library()
    other = [(await author.library({"ferry.md": "It is late."}))[0]] if has_another else []
    path = f"/records/{await author.draft('bridge', library_ids=[own, *other])}"
    await ran(author, f"{path}/run")
    before = await author.get(f"{path}/report")
    await author.do("DELETE", f"/libraries/{own}")
    again = [
        "refresh",
        f"sections/{before['sections'][0]['id']}/rerun",
        *([] if other else ["run"]),
    ]
    for way in again:
        assert await author.refused("POST", f"{path}/{way}", {}) == (409, "sources_gone")
    assert (await author.get(f"{path}/report"))["sections"] == before["sections"]


async def test_a_map_whose_library_is_deleted_stays_as_it_is(author):
    library_id, _ = await author.library()
    made = await author.do("POST", "/maps", {"title": "Works", "library_ids": [library_id]})
    await author.do("DELETE", f"/libraries/{library_id}")
    assert await author.refused("POST", f"/maps/{made['id']}/rebuild", {}) == (409, "sources_gone")
    assert made["nodes"] == 2 and await author.get(f"/maps/{made['id']}") == made


async def test_rerunning_a_section_that_only_the_author_wrote_checks_it_again(author):
    record = await author.finished(template="speech_draft")
    path, words = f"/records/{record.id}", "Friends, welcome."
    edit = {"op": "add_sentence", "section_id": "opening", "text": words, "kind": "frame"}
    await edited(author, path, edit)
    before = await author.get(f"{path}/report")
    await ran(author, f"{path}/sections/opening/rerun")
    after = await author.get(f"{path}/report")
    assert [s["text"] for s in after["sections"][0]["sentences"]] == [words]
    assert after["version"] > before["version"]


async def test_a_refresh_keeps_an_answer_that_was_also_found_for_the_changed_part(office, author):
    bench, verify = office.bench, office.bench.handlers["verifier"]

    async def bridge_for_both(request, job):
        verified = await verify(request, job)
        both = (
            replace(claim, sub_question_ids=("q1", "q2")) if claim.text == BRIDGE else claim
            for claim in verified.claims
        )
        return replace(verified, claims=tuple(both))

    bench.handlers["verifier"] = bridge_for_both
    record = await author.finished()
    bench.handlers["verifier"] = verify
    await author.upload(record.task.library_ids[0], BRICKS)
    await ran(author, f"/records/{record.id}/refresh")
    assert BRIDGE in await stated(bench, record)


async def test_a_refresh_keeps_an_unchanged_answer_that_its_search_misses(office, author):
    bench, search = office.bench, office.bench.handlers["searcher"]
    record = await author.planned(FILES | {"tunnel-2.md": "The tunnel is long."})

    async def misses_the_tiles(request, job):
        found = await search(request, job)
        candidates = tuple(each for each in found.candidates if each.text != TUNNEL)
        cited = {each.citations[0].source_id for each in candidates}
        return work.Found(candidates, tuple(card for card in found.sources if card.id in cited))

    async def verify_each_alone(request, job):
        claims = (
            Claim(c.id, (c.sub_question_id,), c.text, c.citations, "unverified", 0.9)
            for c in request.candidates
        )
        coverage = (Coverage(part.id, "answered") for part in request.plan.sub_questions)
        return work.Verified(tuple(claims), (), tuple(coverage))

    bench.handlers["verifier"] = verify_each_alone
    await ran(author, f"/records/{record.id}/run")
    bench.handlers["searcher"] = misses_the_tiles
    await author.upload(record.task.library_ids[0], {"tunnel-2.md": "The tunnel is short."})
    await ran(author, f"/records/{record.id}/refresh")
    assert set(await stated(bench, record)) == {BRIDGE, TUNNEL, "The tunnel is short."}
