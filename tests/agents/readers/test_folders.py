import os

import pytest

from factdesk.agents.readers import limits
from factdesk.agents.readers.folders import find_files, load
from factdesk.contracts.errors import BadInput, Unreadable


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("text")


def names(*paths):
    return [found.name for found in find_files(paths)]


def test_a_folder_is_walked_once_and_litter_is_passed_over(tmp_path):
    make(tmp_path, "b.md", "政策/a.exe", ".git/c.md", "~$b.docx", "政策/.DS_Store", "Thumbs.db")
    (tmp_path / "政策/loop").symlink_to(tmp_path)
    (tmp_path / "a-link.md").symlink_to(tmp_path / "b.md")
    assert names(tmp_path, tmp_path / "b.md", tmp_path / "政策") == ["b.md", "政策/a.exe"]


def test_like_names_are_told_apart_whatever_the_order(tmp_path):
    make(tmp_path, "2023/docs/a.md", "2024/docs/a.md", "2024/docs/b.md")
    old, new = tmp_path / "2023/docs", tmp_path / "2024/docs"
    assert names(old, new) == names(new, old) == ["2023/docs/a.md", "2024/docs/a.md", "b.md"]
    assert names(old / "a.md") == ["a.md"]


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(BadInput, match="polcy"):
        names(tmp_path / "polcy")


def test_what_is_no_readable_file_is_listed_and_then_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 3)
    make(tmp_path, "big.md")
    os.mkfifo(tmp_path / "pipe.md")
    (tmp_path / "gone.md").symlink_to(tmp_path / "nowhere")
    codes = []
    for found in find_files([tmp_path]):
        with pytest.raises(Unreadable) as refusal:
            load(found.path)
        codes.append(refusal.value.code)
    assert codes == ["file_too_large", "cannot_open", "not_a_file"]
