"""An earlier commit of this repository, unpacked and given an environment of its own."""

import subprocess
import sys
import sysconfig
import tarfile
from io import BytesIO
from pathlib import Path

from tests.paths import ROOT

FOLDERS = ("contracts", "store", "bus", "agents", "gateway")


def python_of(tree: Path) -> Path:
    return Path(sys.executable) if tree == ROOT else tree / ".venv" / "bin" / "python"


def unpacked(commit: str, tree: Path, packages: Path | None) -> Path:
    """It installs its own lock file, unless it may borrow the environment `packages`."""
    if not tree.exists():
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(tree, filter="data")
    if packages:
        _borrow(tree, packages)
    else:
        subprocess.run([tree / "scripts" / "setup"], check=True)
    where = "import factdesk.gateway as package; print(package.__file__)"
    found = subprocess.check_output([python_of(tree), "-P", "-c", where], text=True).strip()
    assert Path(found).resolve().is_relative_to(tree.resolve()), f"it would run {found}"
    return tree


def compile_sources(tree: Path) -> None:
    subprocess.run([python_of(tree), "-m", "compileall", "-q", *FOLDERS], cwd=tree, check=True)


def _borrow(tree: Path, packages: Path) -> None:
    """A folder on the path is not searched for .pth files, so the lender's factdesk stays out."""
    own, links = tree / ".venv", tree / ".venv" / "src" / "factdesk"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", own], check=True)
    links.mkdir(parents=True, exist_ok=True)
    for folder in FOLDERS:
        (links / folder).unlink(missing_ok=True)
        (links / folder).symlink_to(tree / folder)
    mine, theirs = (sysconfig.get_path("purelib", "venv", {"base": v}) for v in (own, packages))
    command = own / "bin" / "factdesk"
    command.write_text('#!/bin/sh\nexec "${0%/*}/python" -P -m factdesk.gateway.cli "$@"\n')
    command.chmod(0o755)
    Path(mine, "tree.pth").write_text(f"{links.parent}\n{theirs}\n")
