"""One page at a time: caps, charsets, robots.txt, grades and the order of reading."""

import asyncio
import datetime
import gzip
import ssl

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.agents.readers.formats import read_document
from factdesk.agents.sources.web import http, pages, robots
from factdesk.agents.sources.web.faults import Fault
from factdesk.agents.sources.web.grades import grade_of
from factdesk.agents.sources.web.guard import Guard
from factdesk.agents.sources.web.http import Caps
from factdesk.agents.sources.web.pages import Moved, fetch_page
from factdesk.agents.sources.web.results import Result, reading_order, results_of
from factdesk.agents.sources.web.urls import page_url
from factdesk.contracts.failures import worded
from factdesk.contracts.language import language_of
from tests.agents.sources.stand_ins import LOOPBACK, Said, Server, moved, page
from tests.agents.sources.support import everything_is_here

GUARD = Guard([LOOPBACK], resolve=everything_is_here)
CAPS = Caps(20, 100_000)


class ReaderHere:
    async def read(self, name, data):
        return read_document(name, data)


async def fetch(said, caps=CAPS, path="/a"):
    async with Server({path: said}) as server:
        return await fetch_page(server.url + path, GUARD, caps, ReaderHere())


async def never(_):
    await asyncio.Event().wait()


@pytest.mark.parametrize(
    ("said", "code"),
    [
        (Said("x", 404), "page_status"),
        (Said(status=302), "page_status"),
        (Said(b"x" * 100_001), "too_large"),
        (Said(b"x" * 100_001, sized=False), "too_large"),
        (Said(gzip.compress(b"x" * 20_000_000), headers={"Content-Encoding": "gzip"}), "too_large"),
        (Said(gzip.compress(b"x" * 900)[:-9], headers={"Content-Encoding": "gzip"}), "broken_off"),
        (Said("<p>Half", headers={"Content-Length": 500}), "broken_off"),
        (Said(b"\x89PNG", headers={"Content-Type": "image/png"}), "page_type"),
        (Said("<html><body><script>draw()</script></body></html>"), "page_no_text"),
        (Said(b"%PDF-1.4 broken"), "page_unreadable"),
        (moved("file:///notes.txt"), "bad_url"),
    ],
)
async def test_a_page_that_cannot_be_read_says_why(said, code):
    with pytest.raises(Fault) as caught:
        await fetch(said)
    assert caught.value.code == code
    assert language_of(worded(caught.value.failure, "zh")) == "zh"


async def test_a_text_past_the_limit_is_refused_whole(monkeypatch):
    monkeypatch.setattr(pages, "MAX_CHARACTERS", 10)
    with pytest.raises(Fault, match="limit of 10 characters"):
        await fetch(page("Ferry", "It sails at seven."))


async def test_a_page_that_never_ends_is_given_up():
    with pytest.raises(Fault, match=r"within 0\.05 s"):
        await fetch(never, Caps(0.05, 1000))


RUSSIAN, CHINESE = "Паром отходит в семь часов.", "朱镕基在会上说，渡轮七点开航。"


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        (RUSSIAN, "koi8-r", "; charset=KOI8-R", "windows-1251"),  # the header outranks <meta>
        (RUSSIAN, "cp1251", "", "windows-1251"),
        (RUSSIAN, "utf-16", "; charset=koi8-r", ""),  # a byte order mark outranks the header
        (CHINESE, "gb18030", '; charset="gb2312"', ""),  # 镕 is not in GB 2312
        (CHINESE, "gb18030", "; charset=ISO-8859-1", "gbk"),
        (CHINESE, "utf-8", "", ""),
        ("The café opens at “seven”.", "cp1252", "", ""),
    ],
)
async def test_charsets(text, encoding, header, meta):
    body = page("Ferry", text, meta and f"<meta charset={meta}>").encode(encoding)
    read = await fetch(Said(body, headers={"Content-Type": f"text/html{header}"}))
    assert text in read.document.text


async def test_a_packed_page_is_unpacked_and_an_untyped_file_goes_by_its_name():
    headers = {"Content-Encoding": "gzip", "Content-Type": "application/octet-stream"}
    said = Said(gzip.compress(b"Route,Fare\nNorth,4\nSouth,5\n"), headers=headers)
    assert (await fetch(said, path="/fares.csv")).document.blocks[-1].kind == "table_row"


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
async def test_a_relative_redirect_is_handed_back(status):
    went = await fetch(moved("../通知 1?utm_source=x#top", status), path="/a/b/c")
    assert isinstance(went, Moved) and went.url.endswith("/a/%E9%80%9A%E7%9F%A5%201")


def test_one_spelling_for_each_address():
    spelled = "HTTPS://me:secret@Example.TEST:443/a/../b?id=1&utm_medium=x#part"
    assert page_url(spelled) == "https://example.test/b?id=1"
    assert page_url("http://example.test") == "http://example.test/"


URL_PARTS = st.sampled_from(
    [*"/?#@:.[]%&=\\ _-", "a", "1", "::1", "%2e", "..", "政", "xn--", ":80", "\n"]
)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(URL_PARTS, max_size=8))
def test_whatever_an_engine_lists_is_dropped_or_can_be_handled(parts):
    for start in ("http://", "https://a.test"):
        for result in reading_order([results_of([(start + "".join(parts), "", "")])], {}):
            assert page_url(result.url) == result.url
            assert robots.allows("User-agent: *\nDisallow: /never", result.url)


def certificate(folder, name):
    x509 = pytest.importorskip("cryptography.x509")
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject, day = x509.Name.from_rfc4514_string(f"CN={name}"), datetime.timedelta(days=1)
    signed = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    path = folder / "site.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    path.write_bytes(private + signed.public_bytes(pem))
    return path


async def test_the_certificate_must_be_for_the_name_though_the_address_is_dialled(
    tmp_path, monkeypatch
):
    path, tls = certificate(tmp_path, "a.test"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path)
    monkeypatch.setattr(http, "_tls", lambda: ssl.create_default_context(cafile=path))
    async with Server({"/": page("Ferry", "It sails.")}, tls=tls) as server:
        read = await fetch_page(f"https://a.test:{server.port}/", GUARD, CAPS, ReaderHere())
        with pytest.raises(Fault, match="certificate"):
            await fetch_page(f"https://b.test:{server.port}/", GUARD, CAPS, ReaderHere())
    assert "It sails." in read.document.text


RULES = """
User-agent: *
Disallow: /

User-agent: FactDesk
Disallow: /private
Allow: /private/open
Disallow: /*.pdf$
Disallow: /tie
Allow: /tie
Disallow: /内部
"""


@pytest.mark.parametrize(
    ("path", "allowed"),
    [
        *[(path, True) for path in ("/a", "/private/open/a", "/a.pdf?x", "/tie")],
        *[(path, False) for path in ("/private/a", "/x/a.pdf", "/内部/a", "/%70rivate")],
    ],
)
def test_robots_rules(path, allowed):
    assert robots.allows(RULES, page_url(f"http://a.test{path}")) is allowed


async def rules_of(routes):
    async def free():
        pass

    async with Server(routes) as server:
        return await robots.fetch_rules(server.url, GUARD, 20, free)


@pytest.mark.parametrize("status", [401, 403, 404])
async def test_a_4xx_for_robots_txt_allows_everything(status):
    assert await rules_of({"/robots.txt": Said(RULES, status)}) == ""


async def test_a_5xx_for_robots_txt_allows_nothing():
    with pytest.raises(Fault, match="503"):
        await rules_of({"/robots.txt": Said(status=503)})


async def test_robots_txt_is_followed_through_five_redirects_and_read_to_500_kib():
    long = "\ufeffUser-agent: *\n" + "# ......\n" * 56_000 + "Disallow: /late\n" + "#\n" * 99_999
    hops = {f"/{n}": moved(f"/{n + 1}") for n in range(1, 5)}
    rules = await rules_of({"/robots.txt": moved("/1"), **hops, "/5": long})
    assert not robots.allows(rules, "http://a.test/late")
    assert await rules_of({"/robots.txt": moved("/robots.txt")}) == ""


@pytest.mark.parametrize(
    ("host", "grade"),
    [
        *[(host, "A") for host in ("www.gov.cn", "stats.gov.cn", "x.edu.cn", "www.iso.org.")],
        *[(host, "B") for host in ("www.news.cn", "reuters.com", "www.brookings.edu")],
        *[(host, "C") for host in ("a.test", "gov.cn.a.test", "notgov.cn", "zhuanlan.zhihu.com")],
        *[(host, "D") for host in ("tieba.baidu.com", "old.reddit.com", "www.zhihu.com")],
    ],
)
def test_grades(host, grade):
    assert grade_of(f"https://{host}/gov.cn", {}) == grade


def test_the_operators_grades_overrule_the_table():
    assert grade_of("https://www.reuters.com/", {"Reuters.com": "D"}) == "D"


def test_better_and_more_varied_sites_are_read_first_and_each_page_once():
    first = ["d.test/1", "www.c.test/1", "www.c.test/2", "www.c.test/3", "e.test/1", "a.test/1"]
    lists = [[Result(f"https://{url}") for url in first], [Result("http://c.test/1/")]]
    order = reading_order(lists, {"a.test": "A", "d.test": "D"})
    assert [result.url[8:] for result in order] == [first[at] for at in (1, 5, 4, 0, 2, 3)]
