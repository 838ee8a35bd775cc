"""An export in a folder of sources is never read unasked, and no source is written over."""

import docx
import pytest

from factdesk.contracts.errors import BadInput
from factdesk.gateway.cli.running import sources_in
from tests.gateway.rights.reading import ran
from tests.gateway.services.administration.conftest import admin, author, factdesk, office

__all__ = ["admin", "author", "factdesk", "office"]

MEMO = "# Memo\n\nChecksum (SHA-256): `" + "a" * 64 + "`, says factdesk."


@pytest.fixture
def folder(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "memo.md").write_text(MEMO)
    return docs


async def test_an_out_that_is_a_source_is_refused(factdesk, folder):
    memo = folder / "memo.md"
    said = await factdesk("research", "Why?", "--docs", str(folder), "--out", str(memo), status=2)
    assert "would overwrite the source" in said and memo.read_text() == MEMO
    (link := folder.parent / "link.md").symlink_to(memo)
    with pytest.raises(BadInput, match="would overwrite"):
        sources_in([folder], [link])


@pytest.mark.parametrize("name", ["report.md", "report.docx"])
async def test_an_export_is_replaced_only_until_it_is_edited(factdesk, author, folder, name):
    record_id, out = (await author.finished()).id, folder / name
    for _ in range(2):
        await factdesk("export", record_id, "--out", str(out))
    if name.endswith(".md"):
        out.write_text(out.read_text() + "My own words.")
    else:
        document = docx.Document(str(out))
        document.add_paragraph("My own words.")
        document.save(str(out))
    edited = out.read_bytes()
    for command in (["export", record_id], ["research", "Why?", "--docs", str(folder)]):
        assert "has been edited" in await factdesk(*command, "--out", str(out), status=2)
    assert out.read_bytes() == edited


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_an_export_is_a_source_only_if_it_is_named(author, folder, language, capsys):
    path = f"/records/{(await author.finished(language=language)).id}"
    exports = {
        f"report.{ending}": f"{path}/export?format={ending}"
        for ending in ("md", "docx", "json", "xlsx", "csv")
    }
    exports |= {"bundle.zip": f"{path}/export?format=bundle", "pack.zip": f"{path}/pack"}
    exports["map.md"] = f"/maps/{path.rpartition('/')[2]}/export?format=md"
    for name, route in exports.items():
        (folder / name).write_bytes((await author.ask("GET", route)).content)
    report = folder / "report.md"
    report.write_text("My own first line.\r\n" + report.read_text())

    assert [file.name for file in sources_in([folder])] == ["memo.md"]
    assert "report.docx is factdesk's own export" in capsys.readouterr().err
    assert [file.name for file in sources_in([folder], [report])] == ["memo.md"]
    assert [file.name for file in sources_in([folder, report])] == ["memo.md", "report.md"]


async def test_a_grid_is_known_as_an_export_and_a_purge_takes_its_row_head(
    office, admin, author, folder
):
    files = {"bridge-xylocarp.md": "The bridge is stone.", "quokka.md": "Nothing answers."}
    library_id, documents = await author.library(files)
    record_id = await author.draft("Works", library_ids=[library_id], columns=["bridge"])
    cell = {"column": "bridge"}
    cells = [
        cell
        | {
            "id": f"q{n}",
            "text": ("bridge", "tunnel")[n],
            "row": each["name"],
            "document_ids": [each["document_id"]],
        }
        for n, each in enumerate(documents)
    ]
    await author.do("PUT", f"/records/{record_id}/plan", {"plan": {"sub_questions": cells}})
    await ran(author, f"/records/{record_id}/run")
    grid = (await author.ask("GET", f"/records/{record_id}/export?format=csv")).content
    (folder / "grid.csv").write_bytes(grid)
    assert b"quokka.md" in grid and [file.name for file in sources_in([folder])] == ["memo.md"]

    await admin.do("POST", f"/documents/{documents[1]['id']}/purge", {"reason": "Asked."})
    assert b"quokka" not in office.on_disk() and b"xylocarp" in office.on_disk()
