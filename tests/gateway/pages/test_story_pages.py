import html
import re

from factdesk.gateway.services.story.reviews import StoryReviews
from factdesk.store.story import reviews
from tests.agents.runtime.scripted import FILES, finished

HOSTILE = "<img src=x onerror=alert(1)>"
DISPUTED = FILES | {"bridge-2.md": "The bridge is made of steel."}


async def call(visitor, method, path, **body):
    reply = await visitor.request(method, f"/api/v1{path}", json=body or {})
    assert reply.is_success, reply.text
    return reply.json()


async def text_of(visitor, path):
    reply = await visitor.get(path)
    assert reply.status_code == 200, path
    assert "<img src=x" not in reply.text
    return html.unescape(reply.text)


async def reviewed(site, owner):
    record = await finished(site.bench, DISPUTED)
    await call(owner, "PUT", "/supervisor", enabled=True)
    review = await call(owner, "POST", "/supervisor/reviews")
    await StoryReviews(site.bench.desk).finish(site.bench.user, review["id"])
    return record, review, await call(owner, "GET", f"/records/{record.id}/feedback")


async def test_while_off_it_explains_and_keeps_plans_and_history(site):
    user = await site.signed_in("author")
    for path in ("", "/story", "/story/any", "/sources/any"):
        assert 'id="turn-on"' in await text_of(user, f"/supervisor{path}")

    await call(user, "PUT", "/supervisor", enabled=True)
    for path, words in [
        ("", "No review yet"),
        ("/story", "No story lines yet"),
        ("/story?q=bridge", "Nothing matches"),
        ("/plans", "No suggestions here"),
        ("/activity", "Nothing has run yet"),
        ("/carry", "you have none yet"),
    ]:
        assert words in await text_of(user, f"/supervisor{path}")
    plan = await call(user, "POST", "/supervisor/plans", name=HOSTILE, interval_minutes=120)
    review = await call(user, "POST", "/supervisor/reviews")
    waiting = await text_of(user, "/supervisor")
    assert "data-poll" in waiting and f"{review['id']}/pause" in waiting

    await call(user, "PUT", "/supervisor", enabled=False)
    plans = await text_of(user, "/supervisor/plans")
    assert HOSTILE in plans and "Every 2 hours" in plans and "no review runs" in plans
    assert review["id"] in await text_of(user, "/supervisor/activity")
    assert review["id"] not in await text_of(user, f"/supervisor/activity?plan_id={plan['id']}")
    paused = await text_of(user, f"/supervisor/reviews/{review['id']}")
    assert "Paused" in paused and "/resume" not in paused and "data-poll" not in paused


async def test_every_link_among_its_pages_opens_and_only_for_their_user(site):
    owner = await site.signed_in(**{"Accept-Language": "zh"})
    record, review, feedback = await reviewed(site, owner)
    line, event = feedback["story_line_id"], feedback["events"][0]
    await call(owner, "PATCH", f"/story-graph/items/{event['id']}", title=HOSTILE, text=HOSTILE)
    await call(owner, "POST", "/supervisor/plans")

    pages, waiting = {}, {"/supervisor", f"/supervisor/aside/{record.id}"}
    while waiting:
        path = waiting.pop()
        pages[path] = await text_of(owner, path)
        links = set(re.findall(r'href="(/supervisor[^"#]*)', pages[path]))
        if line in path:
            links |= {path.split("?")[0] + q for q in re.findall(r'href="(\?[^"]+)', pages[path])}
        waiting |= links - set(pages)
    assert all(mark in pages[f"/supervisor/story/{line}"] for mark in ("待核实", "你已确认"))
    assert HOSTILE in pages[f"/supervisor/story/{line}?show=corrections"]
    assert any('<mark id="quote">The bridge is made of steel.</mark>' in p for p in pages.values())

    other = await site.signed_in("other")
    await call(other, "PUT", "/supervisor", enabled=True)
    private = [path for path in pages if re.search(r"/[a-z]+_\w{16}", path)]
    assert f"/supervisor/reviews/{review['id']}" in private
    assert {(await other.get(path)).status_code for path in private} == {404}


async def test_the_aside_follows_its_record_unless_it_is_pinned(site):
    owner = await site.signed_in()
    first, _, feedback = await reviewed(site, owner)
    second, advice = await finished(site.bench), feedback["suggestions"][0]
    aside = f"/supervisor/aside/{second.id}"
    assert "No review has read this record" in await text_of(owner, aside)

    owner.cookies.set("pinned_record", first.id)
    pinned = await text_of(owner, aside)
    assert f"/supervisor/story/{advice['item_id']}" in pinned
    assert f"POST /records/{second.id}/feedback" in pinned  # to the conversation at hand
    owner.cookies.set("pinned_record", "rec_deleted")
    assert "Following this record" in await text_of(owner, aside)


async def test_a_document_leads_to_its_story_lines_and_history_says_what_is_gone(site):
    owner = await site.signed_in()
    record, review, feedback = await reviewed(site, owner)
    read = (await call(owner, "GET", f"/supervisor/reviews/{review['id']}/sources"))["items"]
    source = next(each for each in read if each["kind"] == "document")
    fragment = f"/supervisor/of-source/{source['library_source_id']}"
    lines = await text_of(owner, fragment)
    assert f"/supervisor/story/{feedback['story_line_id']}" in lines
    assert f"/sources/{source['library_source_id']}?start=0&end=" in lines
    assert (await (await site.signed_in("other")).get(fragment)).status_code == 404

    library_id = record.task.library_ids[0]
    await site.bench.desk.libraries.withdraw(site.bench.user, library_id, source["document_id"])
    assert "It is gone" in await text_of(owner, f"/supervisor/sources/{source['id']}")


async def test_a_failed_review_says_how_to_go_on_and_a_stopped_one_what_is_kept(site):
    user = await site.signed_in("author")
    await call(user, "PUT", "/supervisor", enabled=True)
    review_id = (await call(user, "POST", "/supervisor/reviews"))["id"]
    async with site.bench.db.write() as connection:
        await reviews.move(connection, review_id, ["queued"], "failed", f"no model {HOSTILE}")
    address = f"/supervisor/reviews/{review_id}"
    failed = await text_of(user, address)
    assert f"<p>no model {HOSTILE}</p>" in failed and f"{review_id}/resume" in failed
    assert "Change the time-out" in failed and "Not called" not in failed

    await call(user, "POST", f"{address}/cancel")
    stopped = await text_of(user, address)
    assert "The next review reads" in stopped and "/resume" not in stopped


async def test_a_message_that_was_read_leads_to_its_conversation(site):
    owner = await site.signed_in()
    record = await finished(site.bench)
    await call(owner, "POST", f"/records/{record.id}/messages", text="Be brief.", kind="wish")
    _, review, _ = await reviewed(site, owner)
    read = (await call(owner, "GET", f"/supervisor/reviews/{review['id']}/sources"))["items"]
    [message] = [each for each in read if each["kind"] == "message"]
    page = await text_of(owner, f"/supervisor/sources/{message['id']}")
    assert f'href="/research/{record.id}#follow-up"' in page
