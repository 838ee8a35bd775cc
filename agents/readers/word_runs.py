"""How a run of a Word paragraph is set, directly or by a style, and what a form field holds."""

from functools import cache

from lxml.etree import _Element as Element

from factdesk.agents.readers.marks import Mark
from factdesk.agents.readers.packages import local_name
from factdesk.agents.readers.word_numbering import attribute, setting

_POSITIONS = {"superscript": Mark.RAISED, "subscript": Mark.LOWERED}
_USUAL = ("1", "paragraph")
_LONGEST_SCRIPT = 3  # characters; longer text is shifted to line it up, not to raise it


def is_on(value: str | None) -> bool:
    return value is not None and value not in ("0", "false", "off")


class Styles:
    def __init__(self, part: Element | None) -> None:
        styles = () if part is None else part
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._inherited = cache(self._settings_of)
        # What holds for a paragraph where its own style says nothing.
        self.defaults = [
            *(s for s in styles if (attribute(s, "default"), attribute(s, "type")) == _USUAL),
            *(() if part is None else part.findall("{*}docDefaults/*")),
        ]

    def chain(self, name: str | None) -> list[Element]:
        """The style, and then those that it is based on."""
        chain: list[Element] = []
        style = self._styles.get(name or "?")
        while style is not None and style not in chain:
            chain.append(style)
            style = self._styles.get(setting(style, "basedOn") or "?")
        return chain

    def of_run(self, run: Element, paragraph_style: str | None) -> dict[str, str]:
        own = _settings(run)
        return self._inherited(paragraph_style) | self._inherited(own.get("rStyle")) | own

    def _settings_of(self, name: str | None) -> dict[str, str]:
        settings: dict[str, str] = {}
        for style in reversed(self.chain(name)):
            settings |= _settings(style)
            if (shading := style.find("{*}pPr/{*}shd")) is not None:
                settings["shd"] = attribute(shading, "fill")
        return settings


def _settings(owner: Element) -> dict[str, str]:
    return {
        (name := local_name(each)): attribute(each, "fill" if name == "shd" else "val")
        for each in owner.iterfind("{*}rPr/*")
    }


def mark_of(run: Element, settings: dict[str, str], *, is_on_white: bool) -> Mark:
    """`is_on_white`: nothing but the run's own shading can lie behind it."""
    mark = _POSITIONS.get(settings.get("vertAlign", ""), Mark.NONE)
    shift = settings.get("position", "0")
    is_shifted = shift.lstrip("-").isdecimal() and abs(int(shift)) >= 4
    if is_shifted and not mark and 0 < len(run.findtext("{*}t") or "") <= _LONGEST_SCRIPT:
        mark = Mark.RAISED if int(shift) > 0 else Mark.LOWERED
    if is_on(settings.get("strike")) or is_on(settings.get("dstrike")):
        mark |= Mark.STRUCK
    is_shaded = settings.get("shd", "").upper() not in ("FFFFFF", "AUTO", "")
    is_white = settings.get("color", "").upper() == "FFFFFF" and "highlight" not in settings
    if is_on(settings.get("vanish")) or (is_white and is_on_white and not is_shaded):
        mark |= Mark.HIDDEN
    return mark


def field_value(field: Element) -> str:
    """Of a tick box or a drop-down list. What is typed into a field is in the text already."""
    if (box := field.find("{*}checkBox")) is not None:
        state = setting(box, "checked")
        return "☑" if is_on(setting(box, "default") if state is None else state) else "☐"
    choices = field.find("{*}ddList")
    entries = [attribute(entry, "val") for entry in field.iterfind("{*}ddList/{*}listEntry")]
    chosen = int(setting(choices, "result") or setting(choices, "default") or 0)
    return entries[chosen] if chosen < len(entries) else ""
