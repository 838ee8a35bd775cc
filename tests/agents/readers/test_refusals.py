import io
import zipfile

import pytest

from factdesk.agents.readers import libreoffice, limits
from factdesk.agents.readers.extras import find_libreoffice
from factdesk.contracts.errors import Unreadable
from tests.agents.readers.samples import read, texts, word

COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


def refusal_of(name, data):
    with pytest.raises(Unreadable) as refusal:
        read(name, data)
    return refusal.value


@pytest.mark.parametrize(
    ("name", "data", "code"),
    [
        ("a.exe", b"MZ", "unsupported_type"),
        ("a.txt", b"", "no_text"),
        ("a.md", b" \n<!-- x -->", "no_text"),
        ("a.pdf", b"%PDF-1.7 and no more", "damaged_file"),
        ("a.pdf", b"<html>Sign in</html>", "damaged_file"),
        ("a.docx", word("Cargo rose.")[:2000], "damaged_file"),
        ("a.xlsx", COMPOUND + "EncryptedPackage".encode("utf-16-le"), "password_needed"),
        ("a.md", b">" * 500 + b" deep", "nested_too_deep"),
        ("a.html", b"<table><tr><td>" * 150 + b"deep", "nested_too_deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(name, data, code):
    assert refusal_of(name, data).code == code


@pytest.mark.parametrize(
    ("limit", "code"),
    [
        ("MAX_FILE_BYTES", "file_too_large"),
        ("MAX_CHARACTERS", "text_too_long"),
        ("MAX_CELLS", "too_many_cells"),
    ],
)
def test_a_file_past_a_limit_is_refused_whole(monkeypatch, limit, code):
    monkeypatch.setattr(limits, limit, 10)
    assert refusal_of("a.csv", "a,b,c\n" * 5).code == code


def test_an_archive_is_measured_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MEGABYTE)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(2 * limits.MEGABYTE))
    assert refusal_of("a.docx", buffer.getvalue()).code == "unpacks_too_large"


def test_content_outranks_the_name():
    assert read("a.WPS", word("Cargo rose.")).text == "Cargo rose."
    assert read("a.doc", "<html><p>Cargo rose.").text == "Cargo rose."


def test_without_libreoffice_an_old_file_says_what_to_install(monkeypatch):
    monkeypatch.setattr(libreoffice, "find_libreoffice", lambda: None)
    assert "install LibreOffice" in str(refusal_of("a.doc", COMPOUND))


@pytest.mark.skipif(not find_libreoffice(), reason="LibreOffice is not installed")
def test_libreoffice_reads_the_binary_word_format():
    old = libreoffice.convert(
        word("第一条 应当登记。", [["港口", "费用"], ["北港", "20"]], "完。"), ".docx", ".doc"
    )
    assert old.startswith(COMPOUND[:8])
    assert texts(read("a.wps", old)) == ["第一条 应当登记。", "港口：北港；费用：20", "完。"]
