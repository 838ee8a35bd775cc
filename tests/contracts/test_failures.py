import msgspec
import pytest

from factdesk.contracts.claims import Shortfall
from factdesk.contracts.failures import (
    Failure,
    as_one,
    failure,
    from_column,
    of_role,
    to_column,
    worded,
)
from factdesk.contracts.roles import ROLES
from factdesk.contracts.values import digest_of

SCANS = failure("file.on_pages", pages="2–3", count=2, cause=failure("file.part.only_pictures"))


def test_a_failure_is_worded_with_its_causes_in_the_readers_language():
    both = as_one([failure("file.no_text"), SCANS, SCANS])
    assert str(both) == "the file has no text; pages 2–3: only pictures"
    assert worded(both, "zh") == "文件中没有文字；第2–3页：只含图片"
    assert (as_one([SCANS]), as_one([])) == (SCANS, "")


@pytest.mark.parametrize(
    "stored", [None, "", "timed out", "{not json", "12", '{"a": 1}', as_one([SCANS, "x"])]
)
def test_a_column_gives_back_what_it_was_given(stored):
    assert from_column(to_column(stored)) == stored


def test_a_shortfall_of_an_earlier_release_keeps_its_words_and_its_digest():
    stored = {"kind": "file_unread", "subject": "a.pdf", "detail": "the file is empty"}
    shortfall = msgspec.convert(stored, Shortfall)
    assert worded(shortfall.detail, "zh") == "the file is empty"
    assert digest_of(shortfall) == digest_of(stored)


def test_equal_shortfalls_are_one_after_they_were_stored():
    shortfall = Shortfall("file_unread", "a.pdf", as_one([SCANS, "x"]))
    assert (
        len({shortfall, msgspec.json.decode(msgspec.json.encode(shortfall), type=Shortfall)}) == 1
    )


@pytest.mark.parametrize("code", ["file.of_a_later_release", "../x.y", "file.too_many_pages"])
def test_a_failure_that_cannot_be_worded_still_shows_its_code(code):
    assert worded(Failure(code, {"pages": "many"}), "zh") == f"{code} many"


@pytest.mark.parametrize("role", ROLES)
def test_every_role_can_be_named_in_a_failure(role):
    assert str(of_role("run.failed", role, detail="why")) == f"{role} failed: why"
