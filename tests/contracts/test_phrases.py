import re
import subprocess
import sys
from functools import cache
from string import Formatter

import pytest

from factdesk.contracts.language import HAN
from factdesk.contracts.phrases import COMMON, Phrases, pairs_in, phrase, subjects
from tests.paths import ROOT

# A name in a text that is a key, or in one that a key is built from.
_HOLE = r"\$?\{[^{}]*\}"
_WRITTEN = re.compile(rf"""["'`]((?:[\w.]|{_HOLE})+)["'`]( [~+] )?""")
_ASKED_FOR = {
    "pages.": re.compile(r"""\bt\(["']([\w.]+)["'][,)]"""),
    "": re.compile(r"""\b(?:phrase|failure|from_catalogue)\(\s*["'](\w+\.[\w.]+)["'][,)]"""),
}


def catalogue():
    return {
        f"{subject}.{key}": pair
        for subject, path in subjects().items()
        for key, pair in pairs_in(path).items()
    }


@cache
def source():
    folders = (ROOT / name for name in ("agents", "contracts", "gateway", "store"))
    files = (path for folder in folders for path in folder.rglob("*") if "vendor" not in path.parts)
    kept = (path for path in files if path.suffix in (".py", ".html", ".js"))
    return "\n".join(path.read_text(encoding="utf-8") for path in kept)


def unused(keys, code):
    """A key is used if the code spells it, or builds it from a fixed start and its own words."""
    words = set(re.findall(r"\w+", code))
    code = re.sub(r"""["'] ~ [\w.]+ ~ ["']""", "{}", code)
    written = {text + "{}" * bool(more) for text, more in _WRITTEN.findall(code)}
    built = [
        re.compile(r"-?(\w+)".join(map(re.escape, re.split(_HOLE, text))))
        for text in written
        if "{" in text and re.match(r"\w[\w.]", text)
    ]

    def is_used(name):
        fits = (pattern.fullmatch(name) for pattern in built)
        return name in written or any(fit and words.issuperset(fit.groups()) for fit in fits)

    def is_used_with_ending(name):
        """As in `t(key ~ ".lead")`."""
        cuts = (found.start() for found in re.finditer("[._]", name))
        return is_used(name) or any(name[at:] in written and is_used(name[:at]) for at in cuts)

    whole = {key: key.removesuffix("_one") for key in keys}
    return [
        key
        for key, name in whole.items()
        if not any(map(is_used_with_ending, (name, name.partition(".")[2])))
    ]


def test_every_phrase_has_both_languages_with_the_same_fields():
    def fields(text):
        """Chinese needs no `count` to choose a form, and may leave out an English `detail`."""
        names = [name for _, name, _, _ in Formatter().parse(text) if name is not None]
        numbered = {name or str(at) for at, name in enumerate(names)}
        return numbered - {"count", "detail"}

    pairs = catalogue()
    assert [key for key, pair in pairs.items() if len(pair) != 2] == []
    assert [key for key, (en, zh) in pairs.items() if fields(en) != fields(zh)] == []
    assert [key for key, (en, _) in pairs.items() if re.search(f"^[{HAN}]", en)] == []
    assert [
        key for key, (en, zh) in pairs.items() if re.search("[a-z] [a-z]+ [a-z]", en) and en == zh
    ] == []


def test_every_phrase_is_used():
    assert unused(catalogue(), source()) == []


def test_the_search_for_unused_phrases_finds_them():
    code = 'say("a_1") t("b." ~ kind) phrase(f"c.{kind}.fix") Literal["known"]'
    used = ["s.a_1", "s.a_1_one", "pages.b.known", "c.known.fix"]
    idle = ["s.a_2", "pages.b.unheard", "c.known.reason"]
    assert unused([*used, *idle], code) == idle


def test_every_key_that_the_code_spells_out_is_in_the_catalogue():
    asked = {start + key for start, call in _ASKED_FOR.items() for key in call.findall(source())}
    assert {"pages.frame.skip", "writer.about"} <= asked
    assert asked - catalogue().keys() == set()


def test_a_count_of_one_takes_its_own_form():
    assert phrase("report.thin", "en", count=1) == "The evidence on one point is thin."
    assert phrase("report.thin", "en", count=1200) == "The evidence on 1,200 is thin."
    assert phrase("report.thin", "zh", count=1) == "有1项证据较少。"


def test_a_subject_has_the_common_phrases_too_and_its_own_come_first():
    assert Phrases("story", "zh")("colon") == phrase(f"{COMMON}.colon", "zh") == "："
    assert (Phrases("story", "zh")("and"), Phrases("report", "zh")("and")) == ("；", "、")
    with pytest.raises(KeyError):
        Phrases("story", "en")("no_such_key")


def test_only_the_subject_that_is_asked_for_is_read():
    code = (
        "import factdesk.contracts.summary, factdesk.contracts.phrases as p;"
        "print(p.pairs_in.cache_info().currsize); p.phrase('frame.gap', 'zh');"
        "p.phrase('frame.gap', 'en'); print(p.pairs_in.cache_info().currsize)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["0", "1"]
