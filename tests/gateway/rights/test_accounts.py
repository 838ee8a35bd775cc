"""Teams stay apart, and a right that was taken away does not come back."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from factdesk.contracts.errors import Unauthenticated
from factdesk.gateway.services import storage_copies
from tests.gateway.services.administration.office import Person, open_office
from tests.postgres import on_both


@on_both
async def test_joining_a_group_is_enough_to_keep_teams_apart(
    office, admin, author, editor, stranger
):
    other_editor = await office.hire("editor-2", "editor")
    ours, _ = await author.draft("Ours?"), await stranger.draft("Theirs?")

    async def readers():
        return [each["name"] for each in (await author.get(f"/records/{ours}/readers"))["items"]]

    assert {editor.name, other_editor.name, admin.name} < set(await readers())
    for group, members in {"a": (author, editor), "b": (stranger, other_editor)}.items():
        await admin.do("POST", "/groups", {"name": group})
        for member in members:
            await admin.do("PUT", f"/groups/{group}/members/{member.name}")
    assert (await editor.titles(), await other_editor.titles()) == (["Ours?"], ["Theirs?"])
    assert await readers() == [author.name, editor.name]
    assert (await other_editor.refused("GET", f"/records/{ours}/readers"))[0] == 404

    await admin.do("PUT", f"/groups/default/members/{author.name}")  # on purpose, so it holds
    assert (await author.get("/me"))["groups"] == ["a", "default"]


async def test_enabling_a_user_revives_no_session(office, admin, author):
    accounts, who = office.desk.accounts, f"/users/{author.name}"
    session = await accounts.sign_in(author.token)
    await admin.do("PATCH", who, {"disabled": False})
    assert await accounts.signed_in(session) == author.user
    for disabled in (True, False):
        await admin.do("PATCH", who, {"disabled": disabled})
    with pytest.raises(Unauthenticated):
        await accounts.signed_in(session)


async def test_a_name_that_reads_like_another_is_taken(office, admin, monkeypatch):
    await office.hire("Rita")
    for name in ("rita", "ＲＩＴＡ", "Ri\u200bta"):
        assert await admin.refused("POST", "/users", {"name": name}) == (400, "name_taken")
    monkeypatch.setattr("getpass.getuser", lambda: "rita")
    local = await office.desk.accounts.local_user()
    assert (local.name, local.role) == ("rita (local)", "admin")
    assert await office.desk.accounts.local_user() == local


@pytest.mark.parametrize("how", ["replace", "restore"])
@pytest.mark.sqlite_only
async def test_a_restore_brings_back_work_and_no_right(tmp_path, how):
    home, backup = tmp_path / "home", tmp_path / "backup.db"
    async with open_office(home) as office:
        admin, author = await office.hire("admin-1", "admin"), await office.hire("researcher-1")
        left, demoted = await office.hire("left"), await office.hire("demoted", "editor")
        record, settings = await author.finished(), office.desk.settings
        draft = await author.draft("Deleted by mistake?")
        shared = f"/libraries/{record.task.library_ids[0]}"
        await author.do("PUT", f"{shared}/groups/default")
        link = await author.do("POST", f"/records/{record.id}/shares")
        await storage_copies.back_up(settings, backup)
        await author.do("DELETE", f"/records/{draft}")
        await author.do("DELETE", f"{shared}/groups/default")
        await author.do("DELETE", f"/records/{record.id}/shares/{link['id']}")
        await admin.do("PATCH", "/users/left", {"disabled": True})
        await admin.do("PATCH", "/users/demoted", {"role": "researcher"})
        new_token = await office.desk.accounts.replace_token(author.name)

    await getattr(storage_copies, how)(settings, backup)

    async with open_office(home) as office:
        for person in (author, left):
            assert (await Person(office, person.user, person.token).refused("GET", "/me"))[0] == 401
        await Person(office, author.user, new_token).get(f"/records/{draft}")
        colleague = Person(office, demoted.user, demoted.token)
        assert await colleague.titles() == [] and (await colleague.refused("GET", shared))[0] == 404
        assert (await office.http.get(link["path"])).status_code == 404


@pytest.mark.sqlite_only
async def test_a_purge_reaches_the_databases_that_restores_set_aside(
    office, admin, author, factdesk, tmp_path
):
    record = await author.finished({"bridge.md": "It hides a quokka vault.", "tunnel.md": "Tiles."})
    asked = await author.draft("Where is the wombat?")
    await factdesk("backup", str(backup := tmp_path / "backup.db"))
    await author.library({"copy.md": "It hides a quokka vault.", "kept.md": "A zygote cellar."})
    aside = Path((await factdesk("restore", str(backup), "--replace")).split("is now ")[1].strip())
    (broken := aside.with_stem("factdesk-replaced-0")).write_bytes(b"not a database")
    source = (await author.get(f"/records/{record.id}/report"))["sources"][0]

    purged = await admin.do("POST", f"/documents/{source['id']}/purge", {"reason": "Asked."})
    assert broken.name in purged["still_to_do"]
    broken.unlink()
    purged = await admin.do("POST", f"/records/{asked}/purge", {"reason": "Asked."})

    assert purged["still_to_do"] is None
    left = b"".join(path.read_bytes() for path in aside.parent.glob("factdesk*")).lower()
    assert (b"quokka" in left, b"wombat" in left, b"zygote" in left) == (False, False, True)
    await factdesk("restore", str(aside), "--replace")
    assert len((await author.get("/libraries"))["items"]) == 2


@pytest.mark.sqlite_only
async def test_after_a_checkpoint_the_file_alone_holds_every_record(office, author, tmp_path):
    await author.draft("Kept?")
    await office.db.checkpoint()
    with closing(sqlite3.connect(shutil.copy(office.db.file, tmp_path / "alone.db"))) as raw:
        assert raw.execute("select title from records").fetchall() == [("Kept?",)]
