"""Pages as trees."""

from lxml import html

HOSTILE = "<img src=x onerror=alert(1)>"


async def opened(visitor, path, **query):
    reply = await visitor.get(path, params=query or None)
    assert reply.status_code == 200, reply.text
    page = html.fromstring(reply.text)
    assert page.xpath("//*[@onerror]") == []
    return page
