from email.message import EmailMessage

import pytest

from factdesk.agents.readers import limits
from factdesk.contracts.errors import Unreadable
from factdesk.gateway.exports.bundle_format import KIND, MANIFEST
from tests.agents.readers.files import epub, zipped
from tests.agents.readers.samples import block_with, read, texts, word

CODE = "# Fees are due. Pay first.\nfee = 20\nif late:\n    fee *= 2"


def kinds(document):
    return [(block.kind, document.text[block.start : block.end]) for block in document.blocks]


def code_of(name, data):
    with pytest.raises(Unreadable) as refusal:
        read(name, data)
    return refusal.value.code


def indented(text):
    return "\n".join(f"    {line}" for line in text.splitlines())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", f"Run it.\n\n```python\n{CODE}\n```"),
        ("a.md", f"Run it.\n\n{indented(CODE)}\n"),
        ("a.html", f"<p>Run it.<pre>{CODE}</pre>"),
        ("a.html", f"<p>Run it.<table><tr><td class=linenos><pre>1\n2</pre><td><pre>{CODE}</pre>"),
        ("a.html", "<p>Run it.<pre>" + "".join(f"<div>{x}</div>" for x in CODE.splitlines())),
        ("a.rst", f"Run it.\n\n::\n\n{indented(CODE)}\n"),
        ("a.rst", f"Run it.\n\n.. code:: python\n    :number-lines:\n\n{indented(CODE)}\n"),
        ("a.rst", f"Run it.\n\n.. code-block:: python\n    :caption: a.py\n\n{indented(CODE)}\n"),
        ("a.tex", f"Run it.\n\\begin{{lstlisting}}[language=Python]\n{CODE}\n\\end{{lstlisting}}"),
    ],
)
def test_code_stays_code(name, content):
    assert kinds(read(name, content)) == [("paragraph", "Run it."), ("code", CODE)]


def test_a_book_is_read_in_the_order_of_its_spine():
    book = read("a.epub", epub("<h1>Ebb</h1><p>It falls.</p>", "<h1>Flood</h1><p>It rises.</p>"))
    assert texts(book) == ["Tides", "Ebb", "It falls.", "Flood", "It rises."]
    assert block_with(book, "rises").locator.headings == ("Flood",)
    assert (book.about.title, book.about.authors, book.about.date) == (
        "Tides",
        ("Harbour Trust",),
        "2021-06-01",
    )


def test_a_protected_book_is_refused():
    listing = '<encryption><CipherReference URI="b/text/c1.xhtml"/></encryption>'
    assert code_of("a.epub", epub("x", **{"META-INF/encryption.xml": listing})) == "password_needed"


def test_an_email_with_its_attachments():
    message = EmailMessage()
    message["Subject"], message["From"] = "渡轮票价", "港务局 <port@example.org>"
    message["Date"] = "Mon, 04 Mar 2024 09:00:00 +0800"
    message.set_content("票价调整如下。", charset="gbk", cte="base64")
    message.add_attachment(
        word("成人票为12元。"), "application", "octet-stream", filename="票价.docx"
    )
    message.add_attachment(b"MZ", "application", "octet-stream", filename="a.exe")
    document = read("a.eml", message.as_bytes())
    assert [
        text for (_, text), b in zip(kinds(document), document.blocks, strict=True) if b.is_evidence
    ] == ["票价调整如下。", "成人票为12元。"]
    about = document.about
    assert (about.title, about.authors, about.date) == ("渡轮票价", ("港务局",), "2024-03-04")
    assert block_with(document, "成人票").locator.headings == ("票价.docx",)
    assert document.skipped[0].startswith("in a.exe: .exe files are not read")


def test_each_file_of_a_zip_stands_under_its_name():
    inner = zipped({"fees.csv": "Port,Fee\nNorth,20"})
    files = {
        "word/a.md": "# Ferries\n\nThey sail.",
        "b.zip": inner,
        "c.pdf": "x",
        "__MACOSX/a": "x",
    }
    document = read("a.zip", zipped(files))
    assert block_with(document, "They sail.").locator.headings == ("word/a.md", "Ferries")
    (row,) = document.tables[0].rows
    assert document.text[row.start : row.end] == "Port: North; Fee: 20"
    assert (document.about.title, [part[:8] for part in document.skipped]) == ("", ["in c.pdf"])


def test_names_that_windows_wrote_in_its_code_page():
    name = "港口收费管理办法.txt".encode("gbk")
    data = zipped({"x" * len(name): "费用为20元。"}).replace(b"x" * len(name), name)
    assert texts(read("a.zip", data)) == ["港口收费管理办法.txt", "费用为20元。"]


def test_the_limits_hold_for_all_the_files_together(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10_000)
    monkeypatch.setattr(limits, "MAX_ENCLOSED", 5)
    large, many = zipped({"a.txt": "Cargo rose. " * 500}), zipped(dict.fromkeys("abc", "x"))
    assert code_of("a.zip", zipped({"a.zip": large, "b.zip": large})) == "unpacks_too_large"
    assert code_of("a.zip", zipped({"a.zip": many, "b.zip": many})) == "too_many_files"


def test_a_report_s_own_bundle_is_no_source():
    bundle = zipped({MANIFEST: f'{{"kind": "{KIND}"}}', "report.md": "Fares rose."})
    assert code_of("report.zip", bundle) == "unsupported_type"


def test_archives_nest_only_so_deep():
    data = zipped({"a.txt": "Deep."})
    for _ in range(limits.MAX_ENCLOSING):
        data = zipped({"a.zip": data, "b.txt": "Shallow."})
    document = read("a.zip", data)
    assert "Deep." not in document.text and "nested too deeply" in document.skipped[0]


def test_restructured_text_with_sphinx_markup(tmp_path):
    (secret := tmp_path / "other.txt").write_text("Not part of it.")
    source = f"""Ferries
=======

Call :func:`~sail <ferry.sail>` to *leave*
port. [#]_

Fees
----

.. versionadded:: 2.0

   Night fares.

.. a comment

.. include:: {secret}

=====  ===
Port   Fee
=====  ===
North  20
=====  ===

#. Book.

.. [#] By day.
"""
    document = read("a.rst", source)
    assert kinds(document) == [
        ("heading", "Ferries"),
        ("paragraph", "Call sail to leave port."),
        ("heading", "Fees"),
        ("paragraph", "versionadded: 2.0"),
        ("paragraph", "Night fares."),
        ("table_row", "Port: North; Fee: 20"),
        ("list_item", "1. Book."),
        ("footnote", "By day."),
    ]
    assert (document.about.title, document.skipped) == ("Ferries", (f"the included file {secret}",))


def test_a_latex_paper():
    source = r"""\documentclass{article}
\usepackage[utf8]{inputenc}
\newcommand{\system}{Tide\textbf{Net}}
\title{Forecasting Tides}\author{Harbour Trust\\Dunmere \and Port Office}\date{March 2021}
\begin{document}\maketitle
\section{Results}\label{s}
\system{} cuts the error by 12\% % or was it 21?
at the Caf\'e gauge~\cite{a}.\footnote{In calm weather.}

\iffalse It cuts it by half. \fi
\input{more}
\begin{table}[t]\centering
\begin{tabular}{l|cc}\toprule
 & \multicolumn{2}{c}{Error (cm)} \\ \cmidrule(lr){2-3}
Model & Ebb & Flood \\ \midrule
\multirow{2}{*}{\system} & \textbf{4.1} & 5.0 \\
 & 4.3 & $5.2$ \\ \bottomrule
\end{tabular}\caption{Errors by tide}
\end{table}
\begin{itemize}\item It is fast.\end{itemize}
\begin{thebibliography}{9}\bibitem{a} Tides. 1999.\end{thebibliography}
\end{document}"""
    document = read("a.tex", source)
    row = "Errors by tide — Model: TideNet; Error (cm) Ebb: {}; Error (cm) Flood: {}".format
    assert kinds(document) == [
        ("heading", "Forecasting Tides"),
        ("heading", "Results"),
        ("paragraph", "TideNet cuts the error by 12% at the Café gauge."),
        ("footnote", "In calm weather."),
        ("table_row", row(4.1, 5.0)),
        ("table_row", row(4.3, 5.2)),
        ("paragraph", "Errors by tide"),
        ("list_item", "It is fast."),
        ("bibliography", "Tides. 1999."),
    ]
    assert (document.about.authors, document.about.date) == (
        ("Harbour Trust", "Port Office"),
        "2021-03",
    )
    assert document.skipped == ("the included file more",)


def test_a_latex_command_that_uses_itself_is_refused():
    assert code_of("a.tex", r"\newcommand{\x}{\x\x}\x") == "nested_too_deep"


def ofd(*objects):
    space = 'xmlns="http://www.ofdspec.org/2016"'
    return zipped(
        {
            "OFD.xml": f"<OFD {space}><DocBody><DocRoot>Doc_0/D.xml</DocRoot></DocBody></OFD>",
            "Doc_0/D.xml": f'<Document {space}><Pages><Page BaseLoc="P/C.xml"/></Pages></Document>',
            "Doc_0/P/C.xml": f"<Page {space}><Layer>{''.join(objects)}</Layer></Page>",
        }
    )


def ofd_text(x, y, text, size=5, more=""):
    code = f'<TextCode X="0" Y="{size}" DeltaX="g {len(text) - 1} {size}">{text}</TextCode>'
    return f'<TextObject Boundary="{x} {y} 150 9" Size="{size}" {more}>{code}</TextObject>'


def ofd_line(x0, y0, x1, y1):
    path = f"<AbbreviatedData>M {x0} {y0} L {x1} {y1}</AbbreviatedData>"
    return f'<PathObject Boundary="0 0 210 297">{path}</PathObject>'


def test_an_ofd_notice_with_a_table():
    lines = [
        "为方便群众出行，经研究决定，自五月一日起调整北港至南",
        "港渡轮的票价，现将标准通知如下。",
    ]
    cells = [(32, 91, "票种"), (92, 91, "票价"), (32, 101, "成人"), (92, 101, "十二元")]
    document = read(
        "a.ofd",
        ofd(
            ofd_text(50, 40, "关于调整渡轮票价的通知", size=8),
            *(ofd_text(30, 60 + 8 * at, line) for at, line in enumerate(lines)),
            *(ofd_text(*cell) for cell in cells),
            *(ofd_line(30, y, 150, y) for y in (90, 100, 110)),
            *(ofd_line(x, 90, x, 110) for x in (30, 90, 150)),
            ofd_text(30, 130, "儿童免费。"),
            ofd_line(30, 133.3, 55, 133.3),
            ofd_text(30, 150, "内部草稿。", more='Visible="false"'),
        ),
    )
    assert texts(document) == ["关于调整渡轮票价的通知", "".join(lines), "票种：成人；票价：十二元"]
    assert document.about.title == "关于调整渡轮票价的通知"
    assert document.skipped == ("struck-out text (1 place)", "hidden text (1 place)")
