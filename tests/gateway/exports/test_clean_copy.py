import io
import re
import zipfile
from dataclasses import replace

import pytest

from factdesk.gateway.exports.formats import export
from factdesk.gateway.services.folders import is_export
from tests.gateway.exports.sample import sample, saying, signed

MARK = re.compile(r"\[\d[\d, –]*\]|‡")


def clean(dossier, format="md"):
    return export(format, replace(dossier, clean=True))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_it_loses_its_references_and_keeps_every_warning(language):
    dossier = sample(language).dossier()
    full, text = export("md", dossier).decode(), clean(dossier).decode()
    assert MARK.search(full) and not MARK.search(text)
    body = full[: full.index(f"## {dossier.layout.closing['conflicts'].title}")]
    assert text.startswith(MARK.sub("", body).replace("\\(", "("))
    assert dossier.layout.closing["conflicts"].title in text
    assert dossier.layout.closing["references"].title not in text.replace("参考文献和", "")


def test_the_notice_goes_only_when_there_is_nothing_to_tell():
    dossier = saying("The ferry runs daily.").dossier()
    assert "> **Draft**" in clean(dossier).decode()
    assert ">" not in clean(signed(dossier)).decode()
    assert "overrides are on record" in clean(signed(sample().dossier())).decode()


def test_word_has_no_footnotes_and_is_still_known_as_an_export(tmp_path):
    dossier = sample("zh", "speech_draft").dossier()
    for data, is_cited in ((export("docx", dossier), True), (clean(dossier, "docx"), False)):
        xml = zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml")
        assert (b"w:footnoteReference" in xml) is is_cited
    for format in ("md", "docx"):
        (path := tmp_path / f"copy.{format}").write_bytes(clean(dossier, format))
        assert is_export(path)
