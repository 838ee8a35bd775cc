"""The examples of the contributor's guide work, with no step that the page leaves out.

A code block whose opening line has `file=` is that file, or with `after=` is inserted into it.
A table row is marked as `text`, because the formatter would turn a Python one into a tuple.
"""

import os
import shlex
import shutil
import subprocess
import sys

from markdown_it import MarkdownIt

from tests.paths import ROOT

PAGE = ROOT / "docs" / "contributing" / "extending.md"


def apply_examples(package):
    for token in MarkdownIt().parse(PAGE.read_text(encoding="utf-8")):
        options = dict(word.split("=", 1) for word in shlex.split(token.info)[1:])
        if "file" not in options:
            continue
        path, after, text = package / options["file"], options.get("after"), token.content
        if after is None:
            assert not path.exists()
            path.parent.mkdir(exist_ok=True)
        elif after == "end":
            text = f"{path.read_text(encoding='utf-8')}\n\n{text}"
        else:
            head, found, tail = path.read_text(encoding="utf-8").partition(after)
            assert found, f"{options['file']} no longer has {after!r}"
            text = f"{head}{after}\n{text}{tail}"
        path.write_text(text, encoding="utf-8")


def test_each_example_works(tmp_path):
    for folder in ("agents", "bus", "contracts", "gateway", "store"):
        shutil.copytree(ROOT / folder, tmp_path / "factdesk" / folder)
    apply_examples(tmp_path / "factdesk")
    trial = subprocess.run(
        [sys.executable, "-m", "tests.extended", str(tmp_path)],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert trial.returncode == 0, trial.stderr
