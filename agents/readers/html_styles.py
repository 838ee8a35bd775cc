"""How each element of a page is set: by its tag, its own style, or the page's style sheets."""

import re
from collections.abc import Iterable, Iterator

import cssselect2
import tinycss2
from lxml.html import HtmlElement

from factdesk.agents.readers.marks import Mark

_MARK = "data-factdesk-mark"
# Whatever a sheet says: common ones set <sup> on the baseline, and then shift it.
_BY_TAG = {
    **dict.fromkeys(("del", "s", "strike"), Mark.STRUCK),
    "sup": Mark.RAISED,
    "sub": Mark.LOWERED,
}
_MATTERS = re.compile(
    r"display|visibility|opacity|font-size|vertical-align|text-decoration|color|(?<!-)top",
    re.IGNORECASE,
)
_POSITIONS = {"super": Mark.RAISED, "sub": Mark.LOWERED}
_TAB = re.compile(r"tab|pane|collapse|accordion|until-found", re.IGNORECASE)

Declaration = tuple[bool, str, str]  # whether it is important, its name, its value


def mark_elements(page: HtmlElement, linked_sheets: Iterable[str] = ()) -> None:
    """Notes in `page` what `mark_of` gives. A mark reaches all that the element holds."""
    sheets = [each.text or "" for each in page.iter("style") if each.get("media") != "print"]
    ruled = _from_sheets(page, [*linked_sheets, *sheets])
    for element in page.iter():
        parent = element.getparent()
        mark = Mark.NONE if parent is None else mark_of(parent)
        mark |= _BY_TAG.get(element.tag, Mark.NONE)
        settings: dict[str, str] = {}
        if element.get("hidden") is not None:
            settings["display"] = "none"
        own = list(_declarations(element.get("style", "")))
        for _, name, value in sorted([*ruled.get(element, ()), *own], key=lambda each: each[0]):
            settings[name] = value
        if settings:
            is_ruled = element.get("hidden") is None and not own
            mark |= _mark_for(element, settings, is_ruled=is_ruled)
        if mark or _MARK in element.attrib:
            element.set(_MARK, str(mark.value))


def mark_of(element: HtmlElement) -> Mark:
    value = element.get(_MARK)
    return Mark(int(value)) if value else Mark.NONE


def _mark_for(element: HtmlElement, settings: dict[str, str], *, is_ruled: bool) -> Mark:
    mark = _POSITIONS.get(settings.get("vertical-align", ""), Mark.NONE)
    is_up = settings.get("vertical-align", "").endswith("top") or settings.get("top", "")[:1] == "-"
    is_script = (
        element.tag in ("span", "font") and len(element.text or "") <= 3 and not len(element)
    )
    if is_up and is_script and "font-size" in settings:
        mark |= Mark.RAISED
    if "line-through" in settings.get("text-decoration", ""):
        mark |= Mark.STRUCK
    colour = settings.get("color")
    is_unseen = (
        settings.get("display") == "none"
        or settings.get("visibility") == "hidden"
        or (colour and colour == settings.get("background-color") and colour != "inherit")
        or (not len(element) and settings.get("font-size") in ("0", "0px", "0pt"))
        or (not is_ruled and settings.get("opacity") == "0")  # in a sheet, it is about to fade in
    )
    if not is_unseen or element.tag in ("html", "body") or _is_tab(element):
        return mark
    # A sheet hides whole articles until a script shows them.
    is_article = is_ruled and any(1 for _ in element.iterdescendants("p", "table", "h1"))
    return mark if is_article and _holds_most(element) else mark | Mark.HIDDEN


def _holds_most(element: HtmlElement) -> bool:
    body = next(element.iterancestors("body"), element)
    return 2 * len(element.text_content()) > len(body.text_content())


def _is_tab(element: HtmlElement) -> bool:
    """The closed tabs of a page are hidden too, but a reader can open them."""
    named = [each for each in (element, element.getparent()) if each is not None]
    names = (each.get(key, "") for each in named for key in ("class", "id", "role", "hidden"))
    return bool(_TAB.search(" ".join(names).replace("table", "")))


def _declarations(source: object) -> Iterator[Declaration]:
    if not source or (isinstance(source, str) and not _MATTERS.search(source)):
        return
    for each in tinycss2.parse_blocks_contents(source):
        if each.type == "declaration" and _MATTERS.search(each.lower_name):
            value = tinycss2.serialize(each.value).strip().lower()
            yield each.important, each.lower_name.removesuffix("-line"), value


def _from_sheets(page: HtmlElement, sheets: list[str]) -> dict[HtmlElement, list[Declaration]]:
    """Rules for one medium or width are passed over, and so are sheets on other servers."""
    rules = [
        (rule.prelude, found)
        for sheet in sheets
        for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True)
        # Matching "a ~ b" takes time by the square of an element's siblings.
        if rule.type == "qualified-rule"
        and "~" not in rule.prelude
        and (found := list(_declarations(rule.content)))
    ]
    values = {value for _, found in rules for _, _, value in found}
    if not re.search(
        r"none|hidden|line-through|super|sub|top|-\.?\d|\b0(?:p[xt])?\b", " ".join(values)
    ):
        return {}
    matcher = cssselect2.Matcher()
    for prelude, found in rules:
        try:
            selectors = cssselect2.compile_selector_list(prelude)
        except cssselect2.SelectorError:  # a browser drops the rule too
            continue
        for selector in selectors:
            if selector.pseudo_element is None:
                matcher.add_selector(selector, found)
    ruled = {}
    for each in cssselect2.ElementWrapper.from_html_root(page).iter_subtree():
        _ = each.ancestors  # cached from the top down, or a deep page overflows the stack
        if matches := matcher.match(each):
            ruled[each.etree_element] = [said for *_, found in matches for said in found]
    return ruled
