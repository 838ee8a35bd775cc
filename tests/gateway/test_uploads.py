from tests.gateway.services.administration.conftest import author, office

__all__ = ["author", "office"]


async def test_the_second_of_two_files_with_one_name_fails_alone(author):
    library_id, _ = await author.library({"c.md": "Third."})
    parts = [("file", each) for each in [("a.md", b"First."), ("a.md", b"Next."), ("b.md", b"B.")]]
    reply = await author.do("POST", f"/libraries/{library_id}/documents", files=parts)
    first, second, third = reply["items"]
    assert (first["version"], second["id"], third["version"]) == (1, None, 1)
    assert "has the same name" in second["error"]
    listed = (await author.get(f"/libraries/{library_id}/documents"))["items"]
    assert listed[0] == first
    assert (await author.get(f"/sources/{first['id']}"))["text"].strip() == "First."
