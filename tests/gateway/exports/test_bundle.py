import hashlib
import io
import json
import random
import struct
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.contracts.errors import NotFound, Unreadable
from factdesk.contracts.gate import rule
from factdesk.contracts.package import package_digest
from factdesk.gateway.cli.verify import command
from factdesk.gateway.exports import archive
from factdesk.gateway.exports.formats import export
from factdesk.gateway.exports.verification import verify_bundle
from tests.gateway.exports.sample import (
    AWKWARD,
    Builder,
    everywhere,
    paragraph,
    sample,
    saying,
    signed,
)
from tests.paths import RELEASED


class Unpacked:
    """A bundle's files, to alter and pack again."""

    def __init__(self, dossier, folder):
        self.path = folder / "bundle.zip"
        self.digest = dossier.package.digest
        with zipfile.ZipFile(io.BytesIO(export("bundle", dossier))) as file:
            self.files = {name: file.read(name) for name in file.namelist()}
        self.law = next((name for name in self.files if name.startswith("sources/")), "")

    def swap(self, name, old, new):
        assert old.encode() in self.files[name]
        self.files[name] = self.files[name].replace(old.encode(), new.encode())

    def edit(self, name, change):
        value = json.loads(self.files[name])
        change(value)
        self.files[name] = json.dumps(value).encode()

    def mend_manifest(self):
        """As anyone can who alters a file."""
        digests = {name: hashlib.sha256(data).hexdigest() for name, data in self.files.items()}
        del digests["manifest.json"]
        self.edit("manifest.json", lambda manifest: manifest.update(files=digests))

    def pack(self, folder="", method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(self.path, "w", method) as file:
            for name, data in self.files.items():
                file.writestr(folder + name, data)
        return self.path

    def problems(self):
        return [f"{p.file} {p.what}" for p in verify_bundle(self.pack()).problems]


@pytest.fixture
def bundle(tmp_path):
    return Unpacked(signed(sample().dossier()), tmp_path)


def first(report):
    return report["sections"][0]["sentences"][0]


@pytest.mark.parametrize(
    "dossier",
    [sample("zh").dossier(), Builder().dossier(), saying("One\r\ntwo\ufeff 🚢.").dossier()],
    ids=["chinese draft", "nothing found", "line ends"],
)
def test_an_untouched_bundle_verifies(dossier, tmp_path):
    assert Unpacked(dossier, tmp_path).problems() == []


@settings(derandomize=True, max_examples=60, deadline=None)
@given(pieces=st.lists(st.sampled_from(AWKWARD), max_size=7))
def test_awkward_text_raises_no_false_alarm(tmp_path_factory, pieces):
    dossier = everywhere("".join(pieces) + "x", "en")
    assert Unpacked(dossier, tmp_path_factory.getbasetemp()).problems() == []


@pytest.mark.parametrize(
    ("name", "quotes"),
    [
        ("bundle_format_1", 8),
        ("bundle_of_0.2.0", 3),
        ("bundle_of_0.3.0_format_1", 3),
        ("bundle_of_0.3.0_format_2", 1),
    ],
)
def test_a_bundle_of_an_earlier_release_still_verifies(name, quotes):
    """The files stand for bundles that people hold. Never make them anew."""
    result = verify_bundle(RELEASED / f"{name}.zip")
    assert (result.problems, result.quotes, result.accepted.person) == ((), quotes, "editor")


def test_fields_and_files_of_a_later_release_verify(bundle):
    def extend(package):
        package["content"]["ledger"][0]["added"] = {"weight": 1e-7}
        package["digest"] = package_digest(1, None, package["content"])

    bundle.edit("package.json", extend)
    digest = json.loads(bundle.files["package.json"])["digest"]
    for name in ("manifest.json", "report.json", "decisions.json"):
        bundle.swap(name, bundle.digest, digest)
    bundle.edit("report.json", lambda report: first(report).update(added=1))
    bundle.files["report.bib"] = b""
    bundle.mend_manifest()
    assert bundle.problems() == []


def test_the_package_is_written_as_it_was_stored_not_as_it_is_typed_today():
    dossier = sample().dossier()
    del dossier.stored_content["unknowns"]["cap_hit"]
    with zipfile.ZipFile(io.BytesIO(export("bundle", dossier))) as file:
        assert json.loads(file.read("package.json"))["content"] == dossier.stored_content


def test_the_same_record_gives_the_same_bytes():
    assert export("bundle", sample().dossier()) == export("bundle", sample().dossier())


def test_no_bundle_is_made_without_a_snapshot():
    with pytest.raises(NotFound, match=r"harbour_2024\.md"):
        export("bundle", replace(sample().dossier(), sources=()))


def test_decisions_on_an_earlier_version_travel_along_but_do_not_accept_this_one(tmp_path):
    before = signed(sample().dossier())
    after = sample().dossier(2, before.package.digest)
    after = replace(after, decisions=before.decisions, ruling=rule(after.package, before.decisions))
    bundle = Unpacked(after, tmp_path)
    assert bundle.problems() == []
    accepted = json.loads(bundle.files["decisions.json"])[-1]
    bundle.edit(
        "report.json", lambda r: r.update(accepted=accepted, review_state="ready_for_integration")
    )
    bundle.mend_manifest()
    assert "but no decision says so" in bundle.problems()[0]


def test_an_altered_source_is_named_with_the_quote_that_no_longer_holds(bundle):
    bundle.swap(bundle.law, "sixty", "fifty")
    bundle.mend_manifest()
    altered, quote = bundle.problems()
    assert altered.startswith("the snapshot of harbour_2024.md")
    assert "fifty days" in quote
    assert "sixty days" in quote


def test_an_altered_package_is_named(bundle):
    bundle.swap("package.json", '"narrow"', '"supported"')
    bundle.mend_manifest()
    assert bundle.problems()[0].startswith("package.json was altered")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda r: first(r).update(text="Never."), "text of sentence c1 as “Never.”"),
        (lambda r: first(r).update(standing="confirmed"), "standing of sentence c1"),
        (lambda r: first(r).update(verdict="reject"), "verdict of sentence c1"),
        (lambda r: first(r).update(attribution="The court:"), "attribution of sentence c1"),
        (lambda r: first(r)["citations"][0].update(start=0), "other citations"),
        (lambda r: first(r)["citations"][0]["locator"].update(article="1"), "other citations"),
        (lambda r: r["sections"][1]["sentences"].pop(0), "lacks a sentence"),
        (lambda r: r["sections"][1]["sentences"].reverse(), "another order"),
        (lambda r: r["sections"][0]["sentences"].append(first(r) | {"id": "n"}), "not in the"),
        (lambda r: r["sections"][0].update(title="Law"), "sections"),
        (lambda r: r["conflicts"].pop(), "conflicts"),
        (lambda r: r["sources"].pop(), "does not list the cited source “fees.xlsx”"),
        (lambda r: r["sources"][0].update(name="Gazette"), "“Gazette”"),
        (lambda r: r["accepted"].update(person="admin"), "“admin” accepted"),
        (lambda r: r["overrides"].pop(), "overrides"),
        (lambda r: r.update(accepted=None), "review state"),
        (lambda r: r.update(version=2), "another package"),
        (lambda r: r.update(date="2027-01-01"), "date"),
        (lambda r: r["limitations"].clear(), "“minutes.pdf” was not read"),
        (lambda r: r.update(title="Other"), "title"),
        (lambda r: r.pop("sections"), "missing required field `sections`"),
    ],
)
def test_an_altered_report_is_named_even_if_the_manifest_was_mended(bundle, change, named):
    bundle.edit("report.json", change)
    bundle.mend_manifest()
    (problem,) = bundle.problems()
    assert problem.startswith("report.json ")
    assert named in problem


def test_a_reworded_sentence_in_the_readable_report_is_named(bundle):
    bundle.swap("report.md", "412", "421")
    bundle.mend_manifest()
    (problem,) = bundle.problems()
    assert problem.startswith("report.md lacks or changes the sentence “The harbour office")


def test_a_decision_on_another_package_is_named(bundle):
    bundle.swap("decisions.json", bundle.digest, "0" * 64)
    bundle.mend_manifest()
    assert bundle.problems()[0] == "decisions.json holds a decision by “editor” on another package"


def test_a_key_given_twice_is_a_problem(bundle):
    bundle.swap("report.json", '"language":', '"title": "Other", "language":')
    bundle.mend_manifest()
    assert "same key twice" in bundle.problems()[0]


@pytest.mark.parametrize("content", [None, b"", b"null", b"[" * 100_000, b"\xff", b'"\\ud800"'])
@pytest.mark.parametrize("name", ["manifest.json", "package.json", "report.json", "decisions.json"])
def test_a_missing_or_ruined_file_is_named(bundle, name, content):
    bundle.files[name] = content
    if content is None:
        del bundle.files[name]
    assert [problem.split()[0] for problem in bundle.problems()] == [name]


def test_any_other_change_is_caught_by_the_manifest(bundle):
    bundle.edit("report.json", lambda report: report["limitations"].pop())
    bundle.files["../notes.txt"] = b"added"
    assert bundle.problems() == [
        "../notes.txt is not in the manifest: it was added",
        "report.json was altered: it does not have the digest in the manifest",
    ]


def test_a_file_given_twice_is_a_problem(bundle):
    with zipfile.ZipFile(bundle.pack(), "a") as file, pytest.warns(UserWarning, match="Duplicate"):
        file.writestr("report.md", bundle.files["report.md"])
    assert [p.what for p in verify_bundle(bundle.path).problems] == [
        "is in the bundle more than once"
    ]


def test_a_bundle_that_was_unpacked_and_zipped_again_verifies(bundle):
    bundle.files[".DS_Store"] = b""
    assert verify_bundle(bundle.pack("证据/")).problems == ()


def test_damage_anywhere_in_the_file_never_crashes_and_never_changes_the_result(bundle):
    whole, chance = bundle.pack().read_bytes(), random.Random(1)
    intact, caught = verify_bundle(bundle.path), 0
    for _ in range(300):
        data = bytearray(whole)
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        bundle.path.write_bytes(data)
        try:
            result = verify_bundle(bundle.path)
        except Unreadable:
            caught += 1
        else:
            caught += bool(result.problems)
            assert result.problems or result == intact  # a flip in a date or the like
    assert caught > 250


@pytest.mark.parametrize("limit", ["MAX_ENTRIES", "MAX_ENTRY_BYTES", "MAX_TOTAL_BYTES"])
def test_a_bundle_past_a_limit_is_refused(bundle, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 5)
    with pytest.raises(Unreadable, match="more than the limit"):
        verify_bundle(bundle.pack())


def test_an_entry_that_understates_its_size_is_damaged(bundle):
    bundle.files[bundle.law] = bundle.files.pop(bundle.law) + bytes(5_000_000)
    data = bytearray(bundle.pack().read_bytes())
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 100)
    bundle.path.write_bytes(data)
    (problem,) = verify_bundle(bundle.path).problems
    assert problem.what == "is damaged and cannot be unpacked"


def test_packing_that_cannot_be_bounded_is_refused(bundle):
    with pytest.raises(Unreadable, match="deflate"):
        verify_bundle(bundle.pack(method=zipfile.ZIP_BZIP2))


def test_a_newer_format_asks_for_an_upgrade(bundle):
    bundle.edit("manifest.json", lambda manifest: manifest.update(format=3))
    with pytest.raises(Unreadable, match="upgrade"):
        verify_bundle(bundle.pack())


def test_another_zip_file_is_not_a_bundle(tmp_path):
    (tmp_path / "a.zip").write_bytes(export("docx", sample().dossier()))
    with pytest.raises(Unreadable, match="not a factdesk evidence bundle"):
        verify_bundle(tmp_path / "a.zip")


def test_the_command_says_what_it_checked_and_what_it_cannot_prove(bundle):
    result = CliRunner().invoke(command, [str(bundle.pack())])
    assert result.exit_code == 0
    assert "5 source snapshots, 8 quotes and 11 sentences match" in result.output
    assert "not signed" in result.output


def test_a_bundle_made_anew_fails_only_against_the_digest_that_the_reader_holds(bundle, tmp_path):
    forged = str(Unpacked(saying("Appeals are never heard.").dossier(), tmp_path).pack())
    assert CliRunner().invoke(command, [forged]).exit_code == 0
    result = CliRunner().invoke(command, [forged, "--digest", bundle.digest, "--json"])
    assert result.exit_code == 1
    assert "not the expected package" in json.loads(result.output)["problems"][0]["what"]
    same = [str(bundle.pack()), "--digest", bundle.digest.upper()]
    assert CliRunner().invoke(command, same).exit_code == 0


def test_names_in_a_bundle_do_not_steer_the_terminal(bundle):
    bundle.files["\x1b[2J\nVerified"] = b""
    result = CliRunner().invoke(command, [str(bundle.pack())], color=True)
    assert (result.exit_code, result.output.count("\n")) == (1, 2)
    assert "\x1b" not in result.output


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), (b"text", "not a zip")])
def test_an_unreadable_file_exits_with_2_and_one_line(tmp_path, content, cause):
    if content:
        (tmp_path / "a.zip").write_bytes(content)
    arguments = [sys.executable, "-m", "factdesk.gateway.cli", "verify", tmp_path / "a.zip"]
    result = subprocess.run(arguments, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr


def test_an_article_number_left_to_the_attribution_raises_no_false_alarm(tmp_path):
    b, text = Builder("何时申诉？"), "第九条\u3000六十日内可以申诉。"
    cited = b.cite(b.source("条例.md", text), text, article="第九条")
    b.section("回答", paragraph(b.claim(cited, attribution="第九条规定")))
    assert Unpacked(b.dossier(), tmp_path).problems() == []
