import re
from pathlib import Path

import pytest

from factdesk.contracts.errors import TooMany
from factdesk.gateway import pages
from factdesk.gateway.api.auth import SESSION_COOKIE
from factdesk.gateway.api.rates import Rates
from factdesk.gateway.pages.filters import web_link
from factdesk.gateway.pages.viewer import environment
from factdesk.gateway.services.administration import Users

FOLDER = Path(pages.__file__).parent
OURS = [
    path
    for path in FOLDER.rglob("*")
    if path.suffix in (".html", ".js", ".py") and "vendor" not in path.parts
]
FROM_OUR_PAGE = {"X-CSRF-Token": "-"}


async def test_a_link_signs_in_once_and_signing_out_ends_the_session(site):
    admin = site.bench.user
    code = (await Users(site.bench.db).sign_in_link(admin, admin.id)).partition("#")[2]
    visitor = site.visitor()
    assert (await visitor.post("/sign-in", json={"token": code})).json()["code"] == "csrf"
    as_bearer = await visitor.get("/api/v1/me", headers={"Authorization": f"Bearer {code}"})
    assert as_bearer.status_code == 401

    reply = await visitor.post("/sign-in", json={"token": code}, headers=FROM_OUR_PAGE)
    assert "HttpOnly" in reply.headers["set-cookie"] and "Secure" not in reply.headers["set-cookie"]
    again = await site.visitor().post("/sign-in", json={"token": code}, headers=FROM_OUR_PAGE)
    assert again.json()["code"] == "bad_sign_in"

    page, session = await visitor.get("/research"), visitor.cookies[SESSION_COOKIE]
    assert "script-src 'self';" in page.headers["content-security-policy"]
    proof = re.search(r'name="csrf-token" content="(\w+)"', page.text)[1]
    assert (await visitor.post("/sign-out", headers={"X-CSRF-Token": proof})).status_code == 204
    replayed = await site.visitor(Cookie=f"{SESSION_COOKIE}={session}").get("/research?q=a")
    assert replayed.headers["location"] == "/sign-in?next=%2Fresearch%3Fq%3Da"


async def test_the_cookie_changes_nothing_without_the_pages_proof(site):
    visitor, other = await site.signed_in("author"), await site.signed_in("other")
    for proof in ("", other.headers["X-CSRF-Token"]):
        reply = await visitor.post(
            "/api/v1/libraries", json={"name": "a"}, headers={"X-CSRF-Token": proof}
        )
        assert (reply.status_code, reply.json()["code"]) == (403, "csrf")
    assert (await visitor.post("/api/v1/libraries", json={"name": "a"})).status_code == 201

    await site.bench.desk.accounts.replace_token("author")
    assert (await visitor.get("/api/v1/me")).status_code == 401
    assert (await other.post("/api/v1/users/author/sign-in-link")).status_code == 403


async def test_the_frame_follows_the_browser_and_keeps_to_its_own_addresses(site):
    visitor = site.visitor(**{"Accept-Language": "fr, zh-CN;q=0.9, en;q=0.8"})
    page = await visitor.get("/sign-in", params={"next": "//elsewhere.example"})
    assert 'lang="zh-Hans"' in page.text and 'data-next="/research"' in page.text
    missing = await visitor.get("/no-such-page")
    assert missing.status_code == 404 and "内容不存在" in missing.text
    assert (await visitor.get("/api/v1/no-such-route")).json()["code"] == "not_found"

    assert (await visitor.get("/static/%2e%2e/viewer.py")).status_code == 404
    tag = (await visitor.get("/static/frame/base.css")).headers["etag"]
    unchanged = await visitor.get("/static/frame/base.css", headers={"If-None-Match": tag})
    assert unchanged.status_code == 304


def test_one_user_is_held_to_the_rate_after_a_burst():
    now = 0
    rates = Rates(4, lambda: now)
    for _ in range(40):
        rates.admit("eager")
    with pytest.raises(TooMany) as refusal:
        rates.admit("eager")
    assert refusal.value.wait_seconds == 1
    rates.admit("other")
    now = 1
    for _ in range(4):
        rates.admit("eager")
    with pytest.raises(TooMany):
        rates.admit("eager")


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", " JaVa\nscript:1", "data:text/html,a", "//a.example", "http://["]
)
def test_only_web_addresses_are_links(url):
    assert web_link(url) == ""
    assert web_link("HTTPS://a.example/b?c") == "https://a.example/b?c"


def test_no_page_turns_text_into_markup_or_needs_what_the_policy_forbids():
    forbidden = re.compile(
        r"\|\s*safe\b|autoescape false|innerHTML|insertAdjacentHTML| style=| on[a-z]+=\""
    )
    assert [p.name for p in OURS if forbidden.search(p.read_text(encoding="utf-8"))] == []
    for name in environment().list_templates():
        environment().get_template(name)
