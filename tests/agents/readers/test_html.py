import pytest

from factdesk.contracts.errors import Unreadable
from tests.agents.readers.samples import read, texts


def test_menus_go_and_content_stays():
    document = read(
        "a.html",
        """<title>Cargo report | Port News</title><meta name="author" content="Port Authority">
        <body class="has-sidebar"><div><a href="/">Home</a> | <a href="/n">News</a></div>
        <div>当前位置：首页</div><div class="cookie-bar">We use cookies.</div>
        <div class="with-sidebar"><div>Cargo report</div><h2 id="cookies">Cookies</h2>
        <p>Cargo <b>rose</b>
           by <a href="/x">six per cent</a>.<sup><a href="#n1">1</a></sup><script>x()</script>
        <p style="display:none">Say that cargo fell.</p><ol start="3"><li><p>Grain<li>Timber</ol>
        <div class="tab-pane" style="display:none">It covers 5 km<sup>2</sup>.</div></div>
        <footer>All rights reserved.</footer></body></html><p>Written after the end.""",
    )
    assert texts(document) == [
        "Cargo report",
        "Cookies",
        "Cargo rose by six per cent.",
        "3. Grain",
        "4. Timber",
        "It covers 5 km².",
        "Written after the end.",
    ]
    assert (document.about.title, document.about.authors) == ("Cargo report", ("Port Authority",))


def test_merged_cells_reach_every_row():
    page = """<table><caption>Fees</caption><tr><th rowspan=2>Port<th colspan=2>Berth
    <tr><th>Day<th>Night<tr><td rowspan=2>North<td>20<td>30<tr><td colspan=2>free</table>"""
    assert texts(read("a.html", page)) == [
        "Fees — Port: North; Berth Day: 20; Berth Night: 30",
        "Fees — Port: North; Berth Day / Berth Night: free",
    ]


def test_a_table_that_only_lays_the_page_out_is_not_data():
    page = """<table><tr><td colspan=2>Port News
    <tr><td>Since 1990<td><h2>Cargo</h2><p>It rose.<p>It fell.
    <tr><td>Contact<td>Harbour office</table>"""
    assert {"It rose.", "It fell."} <= set(texts(read("a.html", page), "paragraph"))


@pytest.mark.parametrize("declared", ["gb2312", "utf-8", "nonsense"])
@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_wrong_charset_does_not_mislead(declared, encoding):
    page = f'<meta charset="{declared}"><p>港口全年完成货物吞吐量。'
    assert read("a.html", page.encode(encoding)).text == "港口全年完成货物吞吐量。"


def test_unclosed_tags_are_read_up_to_the_limit_and_refused_past_it():
    assert len(read("a.html", "<div>It rose. " * 1500).blocks) == 1500
    with pytest.raises(Unreadable) as refusal:
        read("a.html", "<div>It rose. " * 3000)
    assert refusal.value.code == "nested_too_deep"


def test_a_page_drawn_by_scripts_says_so():
    with pytest.raises(Unreadable, match="scripts"):
        read("a.html", '<div id="app"></div><script src="app.js"></script>')
