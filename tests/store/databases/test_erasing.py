"""A purge or a deletion reaches maps and the Supervisor's memory, down to the database's files."""

from factdesk.gateway.services.story.reviews import StoryReviews
from tests import postgres
from tests.gateway.services.administration.test_purge import (
    CHINESE,
    NEW,
    ORDER,
    SECRET,
    TUNNEL,
    found_in,
    source_id,
)


async def remembered(office, author):
    """A record with a map, another map of its library, and a review of everything."""
    record = await author.finished({SECRET: NEW + CHINESE, **TUNNEL})
    await author.get(f"/records/{record.id}/map")
    free = await author.do(
        "POST", "/maps", {"title": "Free", "library_ids": record.task.library_ids}
    )
    await author.do("PUT", "/supervisor", {"enabled": True})
    review = await author.do("POST", "/supervisor/reviews", {})
    assert (await StoryReviews(office.desk).finish(author.user, review["id"])).status == "completed"
    for table in ("maps", "memory_items"):
        assert found_in(str(await office.rows(f"select * from {table}")).lower().encode()), table
    return record, free["id"]


@postgres.on_both
async def test_a_purged_document_and_then_its_record(office, admin, author):
    record, free = await remembered(office, author)
    assert found_in(office.on_disk()) == ["xylocarp", "zygote", "wombat", "饕餮"]

    purged = await admin.do("POST", f"/documents/{await source_id(author, record)}/purge", ORDER)

    assert purged["still_to_do"] is None and found_in(office.on_disk()) == []
    assert "tunnel" in str(await author.get(f"/maps/{free}")).lower()
    await author.get(f"/records/{record.id}/map")
    await author.get("/story-graph/search", query="tunnel")

    assert record.title.lower().encode() in office.on_disk()
    await admin.do("POST", f"/records/{record.id}/purge", ORDER)
    assert record.title.lower().encode() not in office.on_disk()
    assert await office.rows("select id from maps") == [(free,)]
