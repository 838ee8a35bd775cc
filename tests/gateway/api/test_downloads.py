from urllib.parse import unquote

import pytest

from factdesk.gateway.api.downloads import download, file_stem


def saved_as(headers):
    return unquote(headers["Content-Disposition"].partition("filename*=UTF-8''")[2])


async def test_every_download_is_named_by_its_title(office):
    author = await office.hire("author")
    path = f"/records/{(await author.finished()).id}"
    title = "What are the bridge and the tunnel like"
    for address, name in {
        f"{path}/export?format=docx": f"{title} (revision 1).docx",
        f"{path}/export?format=md&clean=true": f"{title} (revision 1, clean copy).md",
        f"{path}/references": f"{title} (revision 1).bib",
        f"{path}/pack": f"{title}.pack.zip",
        f"{path.replace('records', 'maps')}/export?format=md": f"{title}.map.md",
    }.items():
        assert saved_as((await author.ask("GET", address)).headers) == name


async def test_only_a_document_has_a_clean_copy(office):
    author = await office.hire("author")
    path = f"/records/{(await author.finished()).id}/export"
    assert "[1]" in (await author.ask("GET", path)).text
    assert "[1]" not in (await author.ask("GET", f"{path}?clean=true")).text
    refused = await author.ask("GET", f"{path}?format=bundle&clean=true")
    assert refused.status_code == 400 and "use docx or md" in refused.text


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("江苏2024年发展得怎么样？", "江苏2024年发展得怎么样"),
        ('../a\r\nSet-Cookie: "b"', "a Set-Cookie b"),
        ("???", "factdesk"),
        ("长" * 300, "长" * 50 + "…"),
    ],
)
def test_any_title_makes_a_file_name(title, expected):
    headers = download(b"", f"{file_stem(title)}.md", "text/markdown").headers
    assert saved_as(headers) == f"{expected}.md"
    assert headers["Content-Disposition"].isascii()
