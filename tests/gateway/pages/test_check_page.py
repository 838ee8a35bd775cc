from tests.agents.evidence.support import StandIn

FILES = {
    "council.md": "The Osprey bridge cost 7.4 million pounds. It has two lanes.",
    "auditor.md": "The Osprey bridge cost 9.1 million pounds.",
}


async def test_the_page_shows_a_dispute_and_what_a_verdict_rests_on(site, monkeypatch):
    monkeypatch.setattr("factdesk.gateway.api.routes.drafts._engine", lambda _stack: StandIn())
    library = await site.bench.desk.libraries.create(site.bench.user, "library")
    await site.bench.upload(library.id, FILES)
    visitor = await site.signed_in()
    draft = {"file": ("note.md", FILES["council.md"].encode())}
    page = (await visitor.post(f"/check/{library.id}", files=draft)).text
    assert "1 sentence needs a look, of 2 checked" in page
    assert "Another passage disagrees" in page and "9.1 million pounds" in page
    assert "own words" in page
