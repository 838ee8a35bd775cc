"""How a Word file looks: the page, the type, and the styles and numbering made of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from factdesk.contracts.values import Language

PAGE_MM = (210, 297)
TABLE_STYLE = "Report Table"
SONG = "SimSun"  # 宋体, under the name for which Linux substitutes a serif font
# Instances in `numbering`.
FINDINGS, BULLETS, NOTES, REFERENCES, HEADINGS, ANNEX_HEADINGS = range(1, 7)

GREY, RED, GREEN, RULE, TINT = "595959", "A61C1C", "1E6B34", "BFBFBF", "F2F2F2"


@dataclass(frozen=True)
class Design:
    language: Language
    official: bool  # GB/T 9704-2012
    margins_mm: tuple[float, float, float, float]  # top, right, bottom, left
    latin: str
    east_asian: str
    size: float  # points, as are the rest
    leading: float
    small: float
    page_mm: tuple[int, ...] = PAGE_MM

    @property
    def title_size(self) -> float:
        return (22 if self.language == "zh" else 20) if self.official else 18

    @property
    def text_width_mm(self) -> float:
        return self.page_mm[0] - self.margins_mm[1] - self.margins_mm[3]


def design_for(language: Language, *, official: bool) -> Design:
    if official:
        design = Design(language, True, (37, 26, 35, 28), "Times New Roman", "仿宋", 16, 28.9, 12)
        # The standard sizes Chinese type only, and Latin type looks larger at the same size.
        return design if language == "zh" else replace(design, size=14, leading=22, small=11)
    size, leading, small = (12, 20, 10.5) if language == "zh" else (11.5, 15.5, 10)
    return Design(language, False, (25, 27, 25, 27), "Times New Roman", SONG, size, leading, small)


def style_id(name: str) -> str:
    return name.title().replace(" ", "")


def styles(d: Design) -> Iterator[str]:
    """The children of `w:styles`. Word's schema fixes the order of the elements in each."""
    yield (
        f"<w:docDefaults><w:rPrDefault><w:rPr>{_font(d.east_asian, d.latin)}{_size(d.size)}"
        '<w:lang w:val="en-GB" w:eastAsia="zh-CN"/></w:rPr></w:rPrDefault></w:docDefaults>'
    )
    yield (
        '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/>'
        f"<w:qFormat/><w:pPr><w:widowControl/></w:pPr><w:rPr>{_size(d.size)}</w:rPr></w:style>"
    )
    yield from _official_styles(d) if d.official else _plain_styles(d)
    yield from _shared_styles(d)
    yield from _character_styles(d)
    sides = ("top", "bottom", "insideH")
    yield (
        f'<w:style w:type="table" w:customStyle="1" w:styleId="{style_id(TABLE_STYLE)}">'
        f'<w:name w:val="{TABLE_STYLE}"/><w:tblPr><w:tblBorders>{_rules(sides, 0)}</w:tblBorders>'
        '<w:tblCellMar><w:left w:w="100" w:type="dxa"/><w:right w:w="100" w:type="dxa"/>'
        '</w:tblCellMar></w:tblPr><w:tblStylePr w:type="firstRow"><w:rPr><w:b/></w:rPr>'
        f"<w:tcPr>{_shade(TINT)}</w:tcPr></w:tblStylePr></w:style>"
    )


def _official_styles(d: Design) -> Iterator[str]:
    chinese = d.language == "zh"
    gap = 0 if chinese else 6
    body = _spacing(d.leading, after=gap) + _first_line(d) + _justified(d)
    # Set in, so that a quoted （一） is not taken for a heading of the second level.
    inset = (
        _spacing(d.leading, after=gap) + f'<w:ind w:left="{_twips(3 * d.size)}"/>' + _justified(d)
    )
    head = _spacing(d.leading, before=gap, after=gap) + _first_line(d)
    bold = "" if chinese else "<w:b/>"
    yield _paragraph(
        "Title",
        _KEEP + _spacing(34 if chinese else 28, after=d.leading) + _align("center"),
        _font("方正小标宋简体") + bold + _size(d.title_size),
    )
    for level, font in enumerate(("黑体", "楷体")):
        emphasis = "<w:i/>" if level and not chinese else bold
        layout = _KEEP + _numbered(HEADINGS, level) + head + _outline(level)
        yield _paragraph(f"heading {level + 1}", layout, _font(font) + emphasis)
    # 28 characters of 16 pt are 6 pt too wide for the line. The usual cures fail in LibreOffice:
    # a grid gives each character two cells, and negative spacing loses a mark at the line's end.
    squeezed = '<w:w w:val="98"/>' if chinese else ""
    yield _paragraph("Body Text", body, squeezed)
    yield _paragraph("List Number", _numbered(FINDINGS) + body, squeezed)
    yield _paragraph("List Bullet", _numbered(BULLETS) + body, squeezed)
    yield _paragraph("List Continue", inset, squeezed)
    layout = _KEEP + "<w:pageBreakBefore/>" + _spacing(d.leading, after=d.leading / 2)
    yield _paragraph("Annex Mark", layout, _font("黑体") + bold, custom=True)
    yield _paragraph("footer", "", _font(SONG, SONG if chinese else "") + _size(14))


def _plain_styles(d: Design) -> Iterator[str]:
    chinese = d.language == "zh"
    face = _font("黑体", "Arial") + "<w:b/>"
    title = _KEEP + _spacing(27 if chinese else 24, after=12)
    yield _paragraph(
        "Title", title + _align("center" if chinese else "left"), face + _size(d.title_size)
    )
    for level, (size, before) in enumerate(
        ((14, 18), (12, 10)) if chinese else ((13, 18), (11, 10))
    ):
        layout = _KEEP + _spacing(size * 1.4, before=before, after=5) + _outline(level)
        yield _paragraph(f"heading {level + 1}", layout, face + _size(size))
    text = _spacing(d.leading, after=5)
    yield _paragraph("Body Text", text + _first_line(d) + _justified(d))
    yield _paragraph("List Number", _numbered(FINDINGS) + text + _justified(d))
    yield _paragraph("List Bullet", _numbered(BULLETS) + text + _justified(d))
    indent = f'<w:ind w:left="{_twips(2 * d.size)}"/>'
    yield _paragraph("List Continue", text + indent + _justified(d))
    yield _paragraph("footer", _align("center"), _colour(GREY) + _size(9))


def _shared_styles(d: Design) -> Iterator[str]:
    small, leading = _size(d.small), d.small * 1.5
    close = _spacing(leading, after=3)
    box = f"<w:pBdr>{_rules(('top', 'left', 'bottom', 'right'), 4)}</w:pBdr>" + _shade(TINT)
    notice = _spacing(leading, before=8, after=12)
    notice += '<w:ind w:left="100" w:right="100"/><w:contextualSpacing/>'
    padded = _spacing(leading, before=3, after=3)
    yield _paragraph("Report Details", _spacing(leading), small, custom=True)
    yield _paragraph("Review Notice", box + notice, small, custom=True)
    yield _paragraph("Salutation", _KEEP + _spacing(d.leading))  # flush left, as is the custom
    yield _paragraph("Table Text", padded, small, custom=True)
    code = f"<w:keepLines/><w:pBdr>{_rules(('left',), 6)}</w:pBdr>" + _shade(TINT)
    code += _spacing(13, before=4, after=6) + '<w:ind w:left="140"/>'
    yield _paragraph("Code Block", code, _MONO + "<w:noProof/>" + _size(9), custom=True)
    # Its height is the picture's: an exact one would cut the picture off.
    yield _paragraph(
        "Figure", _KEEP + '<w:spacing w:before="120"/>' + _align("center"), custom=True
    )
    caption = "<w:keepLines/>" + _spacing(leading, before=3, after=8) + _align("center")
    yield _paragraph("caption", caption, small)
    yield _paragraph("Closing Note", _numbered(NOTES) + close, small, custom=True)
    yield _paragraph("Bibliography", _numbered(REFERENCES) + close, small)
    fine = _spacing(12, before=12)
    yield _paragraph("Fine Print", fine, _colour(GREY) + _size(8), custom=True)
    note = _spacing(12.5, after=1)
    yield _paragraph("footnote text", note, _font(SONG) + _size(9))
    yield _paragraph("Table Note", note, _font(SONG) + _size(9), custom=True)
    yield _paragraph("header", _align("right"), _colour(GREY) + _size(9))
    yield (
        '<w:style w:type="paragraph" w:customStyle="1" w:styleId="AuthorPlaceholder">'
        '<w:name w:val="Author Placeholder"/><w:basedOn w:val="BodyText"/>'
        '<w:next w:val="BodyText"/><w:qFormat/></w:style>'
    )


def _character_styles(d: Design) -> Iterator[str]:
    small = _size(d.small if d.official else 9)
    yield _character("Strong", "<w:b/>")
    yield _character("footnote reference", '<w:vertAlign w:val="superscript"/>')
    yield _character("Hyperlink", _colour("1F4E79") + '<w:u w:val="single"/>')
    # Its marks show a quotation; the style lets an editor restyle all of them at once.
    yield _character("Source Quotation", "", custom=True)
    yield _character("Standing Label", _colour(GREY) + small, custom=True)
    yield _character("Check Flag", "<w:b/>" + _colour(RED) + _size(d.small), custom=True)
    yield _character("Old Wording", "<w:strike/>" + _colour(RED), custom=True)
    yield _character(
        "New Wording", "<w:b/>" + _colour(GREEN) + '<w:u w:val="single"/>', custom=True
    )
    yield _character("To Be Written", _shade("FFF2CC"), custom=True)
    yield _character("Inline Code", _MONO, custom=True)


def numbering(d: Design) -> Iterator[str]:
    """The children of `w:numbering`. Word counts, so numbers stay right when an editor cuts."""
    chinese = d.language == "zh"
    run_in = "nothing" if chinese else "space"
    hanging = _first_line(d) if d.official else _hanging(d)
    suffix = "space" if d.official else "tab"
    marks = (("chineseCounting", "%1、"), ("chineseCounting", "（%2）"))
    if not chinese:
        marks = (("upperRoman", "%1."), ("upperLetter", "%2."))
    headings = [
        _level(
            level, form, text, run_in, _first_line(d), f"Heading{level + 1}" if d.official else ""
        )
        for level, (form, text) in enumerate(marks)
    ]
    lists = {
        FINDINGS: _level(0, "decimal", "%1.", suffix, hanging, "ListNumber"),
        BULLETS: _level(0, "bullet", "•", suffix, hanging, "ListBullet"),
        NOTES: _level(0, "bullet", "•", "tab", _hanging(d), "ClosingNote"),
        REFERENCES: _level(0, "decimal", "[%1]", "tab", _hanging(d), "Bibliography"),
        HEADINGS: "".join(headings),
    }
    for id_, levels in lists.items():
        yield f'<w:abstractNum w:abstractNumId="{id_}">{levels}</w:abstractNum>'
    for id_ in lists:
        yield f'<w:num w:numId="{id_}"><w:abstractNumId w:val="{id_}"/></w:num>'
    yield (
        f'<w:num w:numId="{ANNEX_HEADINGS}"><w:abstractNumId w:val="{HEADINGS}"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
    )


def font_table() -> Iterator[str]:
    """Second names, and the hint that lets a machine without a font choose another Chinese one."""
    fonts = {SONG: "宋体", "黑体": "SimHei", "仿宋": "FangSong", "楷体": "KaiTi"}
    for name, other in (fonts | {"方正小标宋简体": SONG}).items():
        family = "swiss" if name == "黑体" else "roman"
        yield (
            f'<w:font w:name="{name}"><w:altName w:val="{other}"/><w:charset w:val="86"/>'
            f'<w:family w:val="{family}"/><w:pitch w:val="variable"/></w:font>'
        )


def _level(level: int, form: str, text: str, suffix: str, indent: str, style: str) -> str:
    linked = f'<w:pStyle w:val="{style}"/>' if style else ""
    return (
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>{linked}'
        f'<w:suff w:val="{suffix}"/><w:lvlText w:val="{text}"/><w:lvlJc w:val="left"/>'
        f"<w:pPr>{indent}</w:pPr></w:lvl>"
    )


def _paragraph(name: str, layout: str, type_: str = "", *, custom: bool = False) -> str:
    following = '<w:next w:val="BodyText"/>' if name.startswith(("heading", "Title")) else ""
    inner = f'<w:basedOn w:val="Normal"/>{following}<w:qFormat/><w:pPr>{layout}</w:pPr>'
    return _style("paragraph", name, f"{inner}<w:rPr>{type_}</w:rPr>", custom)


def _character(name: str, type_: str, *, custom: bool = False) -> str:
    return _style("character", name, f"<w:rPr>{type_}</w:rPr>", custom)


def _style(kind: str, name: str, inner: str, custom: bool) -> str:
    return (
        f'<w:style w:type="{kind}" w:customStyle="{custom:d}" w:styleId="{style_id(name)}">'
        f'<w:name w:val="{name}"/>{inner}</w:style>'
    )


def _font(east_asian: str, latin: str = "") -> str:
    western = f'w:ascii="{latin}" w:hAnsi="{latin}" w:cs="{latin}"' if latin else ""
    return f'<w:rFonts {western} w:eastAsia="{east_asian}"/>'


def _size(points: float) -> str:
    return f'<w:sz w:val="{round(2 * points)}"/><w:szCs w:val="{round(2 * points)}"/>'


def _colour(rgb: str) -> str:
    return f'<w:color w:val="{rgb}"/>'


def _shade(rgb: str) -> str:
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{rgb}"/>'


def _rules(sides: tuple[str, ...], space: int) -> str:
    look = f'w:val="single" w:sz="4" w:space="{space}" w:color="{RULE}"'
    return "".join(f"<w:{side} {look}/>" for side in sides)


def _spacing(line: float, before: float = 0, after: float = 0) -> str:
    return (
        f'<w:spacing w:before="{_twips(before)}" w:after="{_twips(after)}" '
        f'w:line="{_twips(line)}" w:lineRule="exact"/>'
    )


def _first_line(d: Design) -> str:
    indent = f'<w:ind w:firstLineChars="200" w:firstLine="{_twips(2 * d.size)}"/>'
    return indent if d.language == "zh" else ""


def _hanging(d: Design) -> str:
    width = _twips(2 * (d.small if d.official else d.size))
    return f'<w:ind w:left="{width}" w:hanging="{width}"/>'


def _justified(d: Design) -> str:
    return _align("both") if d.language == "zh" else ""


def _align(where: str) -> str:
    return f'<w:jc w:val="{where}"/>'


def _numbered(instance: int, level: int = 0) -> str:
    return f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{instance}"/></w:numPr>'


def _outline(level: int) -> str:
    return f'<w:outlineLvl w:val="{level}"/>'


def _twips(points: float) -> int:
    return round(20 * points)


_KEEP = "<w:keepNext/><w:keepLines/>"
_MONO = _font(SONG, "Consolas")
