"""The answer to a follow-up opens no file that the report does not cite."""

from factdesk.gateway.services.story.reviews import StoryReviews
from tests.gateway.rights.reading import ran, researched, shown
from tests.postgres import on_both

FILES = {"bridge.md": "The bridge is made of stone."}
PRIVATE = {"tunnel.md": "The tunnel hides a quokka."}


async def asked(author, added_later, text="tunnel"):
    library_id, _ = await author.library(FILES)
    path = await researched(author, library_ids=[library_id])
    [added] = await author.upload(library_id, added_later)
    said = await ran(author, f"{path}/messages", {"text": text, "kind": "question"})
    return library_id, path, f"/records/{said['answer_record_id']}", f"/sources/{added['id']}"


@on_both
async def test_an_answer_from_a_private_file_is_its_owners_alone(office, author, editor):
    library_id, path, answer, source = await asked(author, PRIVATE)
    assert "quokka" in await shown(author, f"{path}/messages")
    assert "quokka" in await shown(author, f"{path}/pack")

    for closed in (source, f"{source}/file", answer, f"{answer}/report", f"{answer}/pack"):
        assert (await editor.refused("GET", closed))[0] == 404, closed
    [exchange] = (await editor.get(f"{path}/messages"))["items"]
    assert (exchange["withheld"], exchange["answer"]) == (True, None)
    await editor.do("PUT", "/supervisor", {"enabled": True})
    review = await editor.do("POST", "/supervisor/reviews", {})
    await StoryReviews(office.desk).finish(editor.user, review["id"])
    seen = await shown(editor, f"{path}/pack", "/story-graph/search")
    assert "made of stone" in seen and "quokka" not in seen
    pack = (await editor.ask("GET", f"{path}/pack")).content
    assert (await editor.ask("POST", "/imports", files={"file": ("a.zip", pack)})).is_success

    await author.do("PUT", f"/libraries/{library_id}/groups/default")
    assert "quokka" in await shown(editor, f"{path}/messages")


async def test_an_answer_from_what_the_report_cites_is_shown(author, editor):
    _, path, answer, _ = await asked(author, PRIVATE, "bridge")
    [exchange] = (await editor.get(f"{path}/messages"))["items"]
    assert exchange["answer"]["sources"] and not exchange["withheld"]
    assert (await editor.ask("GET", f"{answer}/report")).is_success


async def test_an_answer_under_way_cannot_be_followed_by_an_editor(author, editor):
    path = await researched(author, library_ids=[(await author.library(FILES))[0]])
    said = await author.do("POST", f"{path}/messages", {"text": "tunnel", "kind": "question"})
    assert (await editor.refused("GET", f"/records/{said['answer_record_id']}"))[0] == 404
    assert [e["status"] for e in (await editor.get(f"{path}/messages"))["items"]] == ["running"]
