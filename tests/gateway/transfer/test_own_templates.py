import pytest

from factdesk.agents.templates import built_in_sources, parse_template
from factdesk.contracts.errors import BadInput
from tests.agents.runtime.scripted import finished
from tests.agents.templates.test_templates import OWN
from tests.gateway.transfer.support import factdesk, problem

BUILT_IN = ["briefing_outline", "chapter", "report", "speech_draft"]


async def names(client):
    return [item["name"] for item in (await client.get("/templates")).json()["items"]]


async def test_a_template_is_its_owners_alone(office):
    mine, theirs = await office.client("one"), await office.client("other", "admin")
    assert (await mine.put("/templates/memo", json={"source": OWN})).status_code == 200
    assert (await names(mine), await names(theirs)) == ([*BUILT_IN, "memo"], BUILT_IN)
    assert problem(await theirs.get("/templates/memo")) == (404, "not_found")
    assert problem(await theirs.delete("/templates/memo")) == (404, "not_found")
    await theirs.put("/templates/memo", json={"source": OWN.replace("Reply", "Theirs")})
    assert (await mine.get("/templates/memo")).json()["source"] == OWN
    assert (await mine.delete("/templates/memo")).status_code == 204
    assert (await names(mine), await names(theirs)) == (BUILT_IN, [*BUILT_IN, "memo"])


async def test_a_record_keeps_the_template_that_it_was_made_with(desk, office):
    client = await office.owner()
    await client.put("/templates/memo", json={"source": OWN})
    first = await finished(desk, template="memo")
    await client.put("/templates/memo", json={"source": OWN.replace("Reply", "Verdict")})
    second = await finished(desk, template="memo")
    await client.delete("/templates/memo")
    await desk.desk.runs.start(desk.user, first.id)
    await desk.drain()
    assert [(await desk.report(r)).sections[0].title for r in (first, second)] == [
        "Reply",
        "Verdict",
    ]


async def test_names_are_guarded(office):
    client = await office.client("one")
    taken = {"source": OWN.replace('"memo"', '"report"')}
    assert problem(await client.put("/templates/report", json=taken)) == (409, "built_in_template")
    assert problem(await client.delete("/templates/report")) == (409, "built_in_template")
    assert problem(await client.put("/templates/x", json={"source": OWN})) == (400, "bad_template")
    chinese = {"source": OWN.replace('"memo"', '"便函"')}
    assert (await client.put("/templates/便函", json=chinese)).json()["name"] == "便函"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (OWN.replace('"memo"', '"../memo"'), "`name`"),
        (OWN.replace('key = "rest"', 'key = "a/b"'), "'a/b'"),
        (OWN.replace('"Reply"', '" "'), "empty title"),
        (OWN + "most = 0", "`most`"),
        (OWN[: OWN.index("[[")] + "sections = []", "1 to 100 sections"),
        (OWN + "#" * 100_000, "longer than"),
        ("name = " + "[" * 5000, "nested"),
    ],
    ids=lambda value: value[-16:],
)
def test_what_could_not_be_laid_out_is_refused(source, cause):
    with pytest.raises(BadInput, match=cause):
        parse_template(source)


def test_built_in_files_are_named_after_their_templates():
    assert [parse_template(source).name for source in built_in_sources().values()] == BUILT_IN


async def test_the_command_copies_adds_lists_and_removes(desk, tmp_path):
    copy = (await factdesk(desk, "template", "show", "report")).replace('"report"', '"mine"')
    (tmp_path / "mine.toml").write_text(copy, encoding="utf-8-sig")
    assert await factdesk(desk, "template", "add", tmp_path / "mine.toml") == "mine\n"
    last = (await factdesk(desk, "template", "list")).splitlines()[-1]
    assert last.split()[:4] == ["mine", "yours", "Short", "answer,"]
    await factdesk(desk, "template", "remove", "mine")
    assert "mine" not in await factdesk(desk, "template", "list")
    (tmp_path / "mine.toml").write_text(copy, encoding="gb18030")
    with pytest.raises(BadInput, match="UTF-8"):
        await factdesk(desk, "template", "add", tmp_path / "mine.toml")


@pytest.mark.parametrize(
    ("topic", "title"),
    [("Crossings", "Crossings"), ("", "What are the bridge and the tunnel like?")],
)
async def test_a_document_to_hand_in_is_titled_by_its_topic(desk, topic, title):
    record = await finished(desk, template="briefing_outline", topic=topic)
    assert (await desk.report(record)).title == f"Briefing outline: {title}"
