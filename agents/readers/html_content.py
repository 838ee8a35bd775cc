"""A web page's own content, without its menus, banners and lists of other pages.

Article extractors keep long prose and drop the rest, which is most of a service guide. So the page
is pruned instead: only what shows itself to be furniture is removed.
"""

import re

from lxml.html import HtmlElement

from factdesk.agents.readers.guide_labels import field_of
from factdesk.agents.readers.html_styles import mark_of
from factdesk.agents.readers.marks import Mark, Marks

_NEVER_TEXT = frozenset(
    "head script style noscript template svg canvas iframe object embed video audio button"  # noqa: SIM905
    " textarea dialog rt rp annotation".split()
)
_FURNITURE_TAGS = frozenset(("nav", "aside", "footer", "menu"))
_FURNITURE_ROLES = frozenset(
    ("navigation", "banner", "contentinfo", "complementary", "search", "dialog", "menu", "menubar")
)
_FURNITURE_NAME = re.compile(
    r"(?:^|[\s_-])(?:(?:top|sub|main|left|side)?(?:nav|menu)(?:s|bar|box|igation)?|sidebar|footer|foot"
    r"|breadcrumbs?|crumbs?|cookies?|consent|share|sharing|social|advert|ads|newsletter|pagination"
    r"|related|comments|toolbar|topbar|skip|copyright|editsection|headerlink|hash-link|sr-only"
    r"|screen-reader-text|visually-hidden|modal|popup|dqwz|daohang|toc)(?:$|[\s_-])",
    re.IGNORECASE,
)
_FURNITURE_TEXT = re.compile(
    r"(?:您|你)?(?:当前|现在|所在)(?:的|所在)?位置|[【\[]?(?:打印|关闭|分享到|扫一扫|字体[:：]|字号[:：]|[上下]一[篇条][:：])"
    r"|版权所有|Copyright ©|©|.{0,60}(?:ICP备|公网安备|网站标识码)"
)
_COPIES = frozenset(("katex-html", "linenos", "lineno", "gutter", "line-numbers-rows"))
_GROUPS = frozenset(("div", "ul", "ol", "section", "table", "header", "dl", "p", "center"))


def drop_unseen(page: HtmlElement, marks: Marks) -> None:
    """Hidden menus and buttons are in every page, so only hidden sentences are told."""
    _drop([each for each in page.iter() if _is_never_text(each)], page)
    hidden = [
        each
        for each in page.iterdescendants()
        if Mark.HIDDEN in mark_of(each) and Mark.HIDDEN not in mark_of(each.getparent())
    ]
    marks.left_out["hidden_text"] += sum(
        each.tag in ("tr", "td") or each.text_content().rstrip().endswith((".", "。"))
        for each in hidden
    )
    _drop(hidden, page)


def _is_never_text(element: HtmlElement) -> bool:
    """A typeset equation stands beside its MathML, and a listing beside its line numbers."""
    names = element.get("class", "").split()
    return element.tag in _NEVER_TEXT or not _COPIES.isdisjoint(names)


def content_of(page: HtmlElement) -> HtmlElement:
    """Changes `page`."""
    sizes = _sizes(page)
    root = _main_part(page, sizes)
    # Whatever holds half of the prose is content, even if its class is "sidebar-layout".
    half = sizes[root][0] / 2
    _drop(
        [
            each
            for each in root.iterdescendants()
            if (sizes[each][0] <= half or each.tag == "nav") and _is_furniture(each, *sizes[each])
        ],
        root,
    )
    return root


def _drop(elements: list[HtmlElement], root: HtmlElement) -> None:
    for element in elements:
        if element is not root and element.tag != "body":
            element.clear(keep_tail=True)
            element.tag = (
                "td"
                if element.getparent() is not None and element.getparent().tag == "tr"
                else "span"
            )


def _sizes(root: HtmlElement) -> dict[HtmlElement, tuple[int, int, int]]:
    """For each element: characters outside links, characters in links, and links."""
    sizes: dict[HtmlElement, tuple[int, int, int]] = {}
    for element in reversed(list(root.iter())):
        prose, linked, links = _letters(element.text), 0, 0
        for child in element:
            prose += sizes[child][0] + _letters(child.tail)
            linked, links = linked + sizes[child][1], links + sizes[child][2]
        is_link = element.tag == "a" and element.get("href") is not None
        # A guide lists its forms as links to files, and those are content.
        if is_link and not re.search(r"\.(?:docx?|pdf|xlsx?|wps|zip)$", element.get("href", "")):
            prose, linked, links = 0, linked + prose, links + 1
        sizes[element] = prose, linked, links
    return sizes


def _letters(text: str | None) -> int:
    return len("".join(text.split()).strip("|>·/»")) if text else 0


def _main_part(page: HtmlElement, sizes: dict[HtmlElement, tuple[int, int, int]]) -> HtmlElement:
    root = page
    for path, share in ((".//main | .//*[@role='main']", 0.3), (".//article", 0.7)):
        largest = max(root.xpath(path), key=lambda each: sizes[each][0], default=None)
        if largest is not None and sizes[largest][0] > share * sizes[root][0]:
            root = largest
    return root


def _is_furniture(element: HtmlElement, prose: int, linked: int, links: int) -> bool:
    if element.tag == "span" and next(element.iterancestors("pre"), None) is not None:
        return False  # a highlighter's classes name parts of the code
    if "footnote" in element.get("class", "") or element.get("role", "").startswith("doc-"):
        return False
    if element.tag in _FURNITURE_TAGS or element.get("role") in _FURNITURE_ROLES:
        return True
    if element.tag in ("h1", "h2", "h3", "h4", "section") or element.find(".//h1") is not None:
        return False  # their ids are made from their words: id="cookies"
    names = f"{element.get('class', '')} {element.get('id', '')}"
    if _FURNITURE_NAME.search(re.sub(r"\b(?:has|with|no|tag|category)[-_]\S+", "", names)):
        return True
    if element.tag == "header":
        return links > 0 and element.getparent().tag not in ("article", "section", "main")
    if element.tag not in _GROUPS:
        return False
    if prose + linked < 150 and _FURNITURE_TEXT.match(element.text_content().strip()):
        return True
    if element.tag == "table" and element.find(".//th") is not None:
        return False
    if links < (3 if element.tag == "p" else 2) or linked <= 5 * prose:
        return False
    above = element.getprevious()
    is_field = above is not None and field_of(above.text_content().strip())  # links to its forms
    return not is_field and element.getparent().tag not in ("td", "th", "li")
