"""An empty Word file with its styles, page, properties and footnotes: what python-docx lacks."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import cast

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.oxml.text.paragraph import CT_P
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm, Pt
from docx.text.paragraph import Paragraph

from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import Report
from factdesk.gateway.exports.word.design import PAGE_MM, Design, font_table, numbering, styles
from factdesk.gateway.render.notice import standing_of
from factdesk.gateway.render.text import clip

# What XML forbids, and the marks that make text display in another order than it is stored in.
_UNWRITABLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]"
)
_KEPT_PARTS = (RELATIONSHIP_TYPE.STYLES, RELATIONSHIP_TYPE.NUMBERING, RELATIONSHIP_TYPE.SETTINGS)
_FIRST_NOTE = 1
_PROPERTY_COLUMNS = 240  # a property holds 255 characters


def writable(text: str) -> str:
    return _UNWRITABLE.sub("", text)


def element(tag: str, inner: str = "", attributes: str = "") -> BaseOxmlElement:
    """For markup written here. Text from a source or a user goes through `add_run` instead."""
    return parse_xml(f"<w:{tag} {nsdecls('w', 'r')} {attributes}>{inner}</w:{tag}>")


class Shell:
    def __init__(self, report: Report, design: Design) -> None:
        self.document: Document = docx.Document()
        self.design = design
        self._drop_template_parts()
        _refill(self.document.styles.element, styles(design))
        _refill(self.document.part.numbering_part.element, numbering(design))
        _refill(self.document.settings.element, [_settings(design)])
        self._add_part("fontTable", CONTENT_TYPE.WML_FONT_TABLE, "fonts", "".join(font_table()))
        self._notes = self._add_part("footnotes", CONTENT_TYPE.WML_FOOTNOTES, "footnotes", _RULES)
        self._next_note = _FIRST_NOTE
        self._set_page(report)
        self._set_properties(report)

    def footnote(self, paragraph: Paragraph) -> Paragraph:
        """Puts a mark at the end of the paragraph, and returns the note to write into."""
        number, self._next_note = self._next_note, self._next_note + 1
        raised = '<w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr>'
        paragraph._p.append(element("r", f'{raised}<w:footnoteReference w:id="{number}"/>'))
        opening = (
            f'<w:pPr><w:pStyle w:val="FootnoteText"/></w:pPr><w:r>{raised}<w:footnoteRef/></w:r>'
        )
        note = element("footnote", f"<w:p>{opening}</w:p>", f'w:id="{number}"')
        self._notes.append(note)
        return Paragraph(cast(CT_P, note[0]), self.document)

    def link(self, paragraph: Paragraph, url: str) -> None:
        id_ = self.document.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        link = element("hyperlink", attributes=f'r:id="{id_}"')
        link.append(paragraph.add_run(url, "Hyperlink")._r)
        paragraph._p.append(link)

    def _drop_template_parts(self) -> None:
        """python-docx starts from a file with its author's thumbnail, theme and properties."""
        part = self.document.part
        for id_, relation in list(part.rels.items()):
            if relation.reltype not in _KEPT_PARTS:
                del part.rels[id_]
        for id_, relation in list(part.package.rels.items()):
            if relation.reltype != RELATIONSHIP_TYPE.OFFICE_DOCUMENT:
                del part.package.rels[id_]

    def _add_part(self, name: str, content_type: str, tag: str, inner: str) -> BaseOxmlElement:
        root, main = element(tag, inner), self.document.part
        part = XmlPart(PackURI(f"/word/{name}.xml"), content_type, root, main.package)
        main.relate_to(part, f"{RELATIONSHIP_TYPE.STYLES.rpartition('/')[0]}/{name}")
        return root

    def _set_page(self, report: Report) -> None:
        design, page, say = (
            self.design,
            self.document.sections[0],
            Phrases("report", report.language),
        )
        page.page_width, page.page_height = map(Mm, design.page_mm)
        if design.page_mm != PAGE_MM:
            page.orientation = WD_ORIENT.LANDSCAPE
        margins = map(Mm, design.margins_mm)
        page.top_margin, page.right_margin, page.bottom_margin, page.left_margin = margins
        page.header_distance = Mm(15)
        # The dashes of an official page number lie 7 mm below the text area.
        page.footer_distance = Mm(25 if design.official else 13)
        sides = [(page.header, page.footer)]
        if design.official:
            sides.append((page.even_page_header, page.even_page_footer))
        for is_even, (header, footer) in enumerate(sides):
            if not report.accepted:  # a page that is passed on alone still says so
                version = say("revision", number=report.version)
                header.paragraphs[0].add_run(f"{say('draft')} · {version}")
            self._number_page(footer.paragraphs[0], bool(is_even))

    def _number_page(self, paragraph: Paragraph, is_even: bool) -> None:
        number = element("fldSimple", "<w:r><w:t>1</w:t></w:r>", 'w:instr="PAGE"')
        if not self.design.official:
            paragraph._p.append(number)
            return
        paragraph.add_run("— ")
        paragraph._p.append(number)
        paragraph.add_run(" —")
        paragraph.alignment = WD_ALIGN_PARAGRAPH.LEFT if is_even else WD_ALIGN_PARAGRAPH.RIGHT
        paragraph.paragraph_format.left_indent = paragraph.paragraph_format.right_indent = Pt(14)

    def _set_properties(self, report: Report) -> None:
        say, properties = Phrases("report", report.language), self.document.core_properties
        properties.title = clip(writable(report.title), _PROPERTY_COLUMNS)
        properties.subject = clip(writable(report.question), _PROPERTY_COLUMNS)
        properties.author = properties.last_modified_by = "factdesk"
        properties.language = "zh-CN" if report.language == "zh" else "en-GB"
        properties.identifier = report.digest
        properties.version = str(report.version)
        properties.content_status = say(standing_of(report))
        day = datetime.fromisoformat(report.date).replace(tzinfo=UTC)
        properties.created = properties.modified = day


def _refill(root: BaseOxmlElement, children: Iterable[str]) -> None:
    root[:] = element("root", "".join(children))


def _settings(design: Design) -> str:
    return (
        ("<w:evenAndOddHeaders/>" if design.official else "")
        + '<w:characterSpacingControl w:val="compressPunctuation"/>'
        '<w:footnotePr><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr>'
        '<w:compat><w:useFELayout/><w:compatSetting w:name="compatibilityMode" w:val="15" '
        'w:uri="http://schemas.microsoft.com/office/word"/></w:compat>'
    )


_RULES = "".join(
    f'<w:footnote w:type="{kind}" w:id="{id_}"><w:p><w:pPr><w:pStyle w:val="FootnoteText"/></w:pPr>'
    f"<w:r><w:{kind}/></w:r></w:p></w:footnote>"
    for id_, kind in ((-1, "separator"), (0, "continuationSeparator"))
)
