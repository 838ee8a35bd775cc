from tests.agents.readers.samples import block_with, raw_word, read, texts, word


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text):
    return f"<w:p>{run(text)}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{cell}</w:tc>" for cell in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def test_styles_give_the_title_headings_and_captions():
    rows = [["Port", "Fee"], ["North", "20"]]
    document = read(
        "a.docx", word(("Ports", "Title"), ("Fees", "Heading 1"), "Table 1: Berths", rows)
    )
    assert document.about.title == "Ports"
    assert texts(document, "table_row") == ["Table 1: Berths — Port: North; Fee: 20"]
    assert document.blocks[-1].locator.headings == ("Fees",)


def test_changes_are_accepted_and_notes_boxes_and_controls_are_read():
    body = (
        f"<w:p>{run('It holds ')}<w:del>{run('5')}</w:del><w:ins>{run('10')}</w:ins>"
        + run("6", '<w:vertAlign w:val="superscript"/>')
        + run(" hidden", "<w:vanish/>")
        + run(" litres.")
        + '<w:r><w:footnoteReference w:id="2"/><w:endnoteReference w:id="2"/></w:r>'
        + f"<w:r><w:pict><w:txbxContent>{paragraph('In a box.')}</w:txbxContent></w:pict>"
        + "</w:r></w:p>"
        + f"<w:sdt><w:sdtContent>{paragraph('In a control.')}</w:sdtContent></w:sdt>"
    )
    data = raw_word(
        body,
        footnotes=f'<w:footnote w:id="2">{paragraph("At the foot.")}</w:footnote>',
        endnotes=f'<w:endnote w:id="2">{paragraph("At the end.")}</w:endnote>',
    )
    assert texts(read("a.docx", data)) == [
        "It holds 10⁶ litres.",
        "In a box.",
        "[1] At the foot.",
        "[1] At the end.",
        "In a control.",
    ]


def test_automatic_numbers_give_articles():
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="chineseCounting"/>'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        for depth, start, pattern in ((0, 19, "第%1条"), (1, 1, "（%2）"))
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>'
        f"</w:pPr>{run(text)}</w:p>"
        for depth, text in ((0, "应当登记："), (1, "船舶。"), (0, "禁止："), (1, "排污。"))
    )
    document = read("a.docx", raw_word(body, numbering=numbering))
    assert texts(document) == [
        "第十九条 应当登记：",
        "（一）船舶。",
        "第二十条 禁止：",
        "（一）排污。",
    ]
    assert block_with(document, "排污").locator.article == "第二十条"


def test_a_nested_table_keeps_its_own_heads():
    inner = table(map(paragraph, ["Day", "Night"]), map(paragraph, ["20", "30"]))
    data = raw_word(table(map(paragraph, ["Port", "Fee"]), [paragraph("North"), inner]))
    assert texts(read("a.docx", data)) == ["Port: North; Fee: Day: 20; Night: 30"]
