"""What a person is shown, as plain text."""

import io
import zipfile


def words_of(reply):
    """With the files inside a bundle, a pack or a Word document."""
    if not reply.content.startswith(b"PK"):
        return reply.text
    with zipfile.ZipFile(io.BytesIO(reply.content)) as archive:
        return "\n".join(archive.read(name).decode(errors="replace") for name in archive.namelist())


async def shown(person, *paths):
    return "\n".join([words_of(await person.ask("GET", path)) for path in paths])


async def ran(person, path, body=None):
    reply = await person.do("POST", path, body or {})
    await person.office.bench.drain()
    return reply


async def edited(person, path, *edits):
    digest = (await person.get(f"{path}/report"))["digest"]
    await person.do("PATCH", f"{path}/draft", {"package_digest": digest, "edits": edits})
    await person.office.bench.drain()


async def researched(person, from_records=(), **task):
    body = {"task": {"question": "bridge", **task}, "from_records": from_records}
    path = f"/records/{(await person.do('POST', '/records', body))['id']}"
    await ran(person, f"{path}/run")
    return path
