import re
from html import unescape

import msgspec

from factdesk.contracts import events as told
from factdesk.contracts.documents import Block, Document
from factdesk.contracts.editing import Edit
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import ReportBlock, ReportPoint
from factdesk.contracts.sources import Citation
from factdesk.contracts.task import Task
from factdesk.gateway.pages.viewer import environment
from factdesk.gateway.pages.views.report import View
from factdesk.gateway.pages.views.report_evidence import excerpts_of
from factdesk.gateway.render.layout import Layout
from factdesk.gateway.render.marks import differences
from factdesk.gateway.services.record_history import progress_of
from tests.agents.runtime.scripted import FILES, finished, scripted_bench, started

HOSTILE = '<img src=x onerror="alert(1)">'
DISPUTED = FILES | {"bridge-survey.txt": f"The bridge is made of {HOSTILE} steel."}


def keys_in(page):
    return re.findall(r'data-key="([^"]+)"', page.text)


def words_of(page):
    assert page.status_code == 200, page.text
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", page.text)).split())


async def test_every_part_shows_hostile_text_as_text_and_only_to_those_who_may_see_it(site):
    record = await finished(site.bench, DISPUTED, goal=HOSTILE)
    owner = await site.signed_in(**{"Accept-Language": "zh"})
    stranger = await site.signed_in("stranger")
    address = f"/research/{record.id}"
    await owner.post(f"/api/v1/records/{record.id}/messages", json={"text": HOSTILE})
    keys = keys_in(await owner.get(address))
    parts = [f"?view={view}" for view in View.__args__]
    parts += ["/live", "/conversation", "/passages", "/compare"]
    showing = []
    for part in parts + [f"/sentence?key={key}" for key in keys]:
        page = await owner.get(address + part)
        showing += [part] * (HOSTILE in words_of(page))
        assert HOSTILE not in page.text
        assert (await stranger.get(address + part)).status_code == 404
    assert {"?view=report", "?view=plan", "/conversation", "/passages"} <= set(showing)
    assert any(part.startswith("/sentence") for part in showing)
    for part, status in {"/sentence?key=x": 404, "?version=9": 404, "?view=x": 400}.items():
        assert (await owner.get(address + part)).status_code == status


async def test_a_record_leads_to_its_plan_then_its_run_and_says_when_it_was_stopped(site):
    bench, owner = site.bench, await site.signed_in()
    draft = await bench.desk.records.create(bench.user, Task("What?"))
    reply = await owner.get(f"/research/{draft.id}")
    assert reply.headers["location"] == f"/research/{draft.id}/plan"
    assert (await owner.get(f"/api/v1/records/{draft.id}/progress")).status_code == 409

    record = await started(bench, FILES | {"broken.pdf": b"%PDF-1.4 nothing"})
    address = f"/research/{record.id}"
    await bench.deliver((await bench.drain(until="searcher"))[0])
    page = await owner.get(address)
    for said in ("1 of 2 sub-questions", "1 source", "broken.pdf Not used", "Searching", "Stop"):
        assert said in words_of(page)
    assert f'id="progress-{record.latest_run.id}" open>' in page.text
    assert "Stop" not in words_of(await (await site.signed_in("editor", "editor")).get(address))

    await bench.drain(until="fact_checker")
    page = await owner.get(address)
    assert f'id="progress-{record.latest_run.id}">' in page.text and FILES["bridge.md"] in page.text
    await bench.desk.runs.cancel(bench.user, record.id)
    assert "was stopped before there was a report" in words_of(await owner.get(address))


async def test_an_edit_shows_as_being_checked_then_with_its_verdict_and_in_the_comparison(site):
    bench, owner = site.bench, await site.signed_in()
    record = await finished(bench)
    address, report = f"/research/{record.id}", await bench.report(record)
    assert "nothing to compare" in words_of(await owner.get(f"{address}/compare"))
    key = next(s.id for s in report.sentences() if "stone" in s.text)
    edit = Edit("edit_sentence", key, "The bridge is made of wood.")
    await bench.desk.authoring.edit(bench.user, record.id, report.digest, [edit])
    assert "wood. 1 Checking…" in words_of(await owner.get(address))

    await bench.drain()
    assert "wood. 1 Could not be checked" in words_of(await owner.get(address))
    evidence = await owner.get(f"{address}/sentence?key={key}")
    assert f"<mark>{FILES['bridge.md']}</mark>" in evidence.text
    assert f"By {bench.user.name}" in evidence.text
    old = await owner.get(f"{address}?version=1")
    assert "not the present text" in old.text and "data-editable" not in old.text
    compared = await owner.get(f"{address}/compare?against={record.id}@1")
    assert "<del>stone</del>" in compared.text and "<ins>wood</ins>" in compared.text
    assert (await owner.get(f"{address}/compare?against={record.id}@0")).status_code == 400
    timeline = (await owner.get(f"/api/v1/records/{record.id}/timeline")).json()
    assert [run["kind"] for run in timeline["runs"]] == ["research", "check"]
    assert [each["version"] for each in timeline["versions"]] == [1, 2, 3]


async def test_a_shared_page_shows_quotes_but_no_more_of_a_source_until_it_is_revoked(site):
    bench, owner, stranger = site.bench, await site.signed_in(), site.visitor()
    record = await finished(bench)
    links = f"/api/v1/records/{record.id}/shares"
    link = (await owner.post(links, json={})).json()
    page = await stranger.get(f"{link['path']}/read")
    assert "nobody has signed" in page.text and page.headers["x-robots-tag"] == "noindex"
    assert "script-src 'self'" in page.headers["content-security-policy"]
    evidence = await stranger.get(f"{link['path']}/read/sentence?key={keys_in(page)[0]}")
    assert f"<mark>{FILES['bridge.md']}</mark>" in evidence.text
    assert "/sources/" not in page.text + evidence.text and "How it came" not in evidence.text
    assert (await stranger.get(link["path"])).json()["record_id"] == record.id
    await owner.delete(f"{links}/{link['id']}")
    assert (await stranger.get(f"{link['path']}/read")).status_code == 404


async def test_a_table_shows_values_that_open_their_whole_sentences(tmp_path):
    async with scripted_bench(tmp_path) as bench:
        report = await bench.report(await finished(bench))
    claim = next(s for s in report.sentences() if s.kind == "claim")
    texts = {"top": "Length", "side": "Bridge", "cell": "Bridge, length: 40 m"}
    sentences = tuple(msgspec.structs.replace(claim, id=i, text=t) for i, t in texts.items())
    section = msgspec.structs.replace(report.sections[0], sentences=sentences)
    template = environment().get_template("report/layout.html")
    draw = template.make_module({"t": Phrases("pages", "en")})

    def drawn(block):
        sections = (msgspec.structs.replace(section, blocks=(block,)),)
        layout = Layout(msgspec.structs.replace(report, sections=sections))
        return draw.elements(layout, layout.sections[0])

    html = drawn(ReportBlock("table", (), "", False, None, (("", "top"), ("side", "cell")), ""))
    assert '<span class="words">40 m</span>' in html and f'data-text="{texts["cell"]}"' in html
    points = (ReportPoint("a", "2023", 10, "10 m"), ReportPoint("b", "2024", -40, "-40 m"))
    chart = drawn(ReportBlock("chart", (), "", False, None, (), "Length", points))
    assert re.findall(r'width="([\d.]+)%"', chart) == ["25.0", "100.0"]


async def test_streamed_text_is_joined_and_a_later_attempt_replaces_it(tmp_path):
    async with scripted_bench(tmp_path) as bench:
        record = await started(bench)
        run = await bench.desk.runs.get(bench.user, record.id, record.latest_run.id)
    pieces = [(1, "Old.\n"), (2, "New.\n"), (1, "Late.\n"), (2, "More.\n")]
    progress = progress_of(run, [told.SectionDeltaEvent("a", *piece) for piece in pieces])
    assert [line.text for line in progress.sections[0].lines] == ["New.", "More."]


def cited(text, quote):
    return Citation("s", text.index(quote), text.index(quote) + len(quote), quote)


def test_an_excerpt_counts_code_points_joins_overlaps_and_stops_at_headings():
    text = "Earlier.\n\nFares\n\n𠮷🙂 Before. It rose by 4%. After.\n\nRoutes\n\nLater."
    headings = [cited(text, title) for title in ("Fares", "Routes")]
    document = Document(text, tuple(Block(h.start, h.end, "heading") for h in headings))
    [shown] = excerpts_of([cited(text, "by 4%."), cited(text, "It rose by")], {"s": document})
    marked = "".join(f"[{piece}]" if quoted else piece for piece, quoted in shown.pieces)
    assert marked == "𠮷🙂 Before. [It rose by][ 4%.] After."

    [bare] = excerpts_of([Citation("s", 0, 5, "Other")], {"s": document})
    assert bare.pieces == (("Other", True),) and not bare.in_source


def test_an_excerpt_never_cuts_a_figure():
    text = "of 1,234,567 QUOTE of 7,654,321 in all"
    [shown] = excerpts_of([cited(text, "QUOTE")], {"s": Document(text, ())}, reach=8)
    assert "".join(piece for piece, _ in shown.pieces) == "… QUOTE of …"


def test_a_changed_figure_is_marked_whole():
    assert differences("增长2.4%", "增长2.6%") == (
        [("增长", False), ("2.4", True), ("%", False)],
        [("增长", False), ("2.6", True), ("%", False)],
    )
