"""The bytes that a checkout downloads before the README's first report.

    python -m benchmarks.downloads [CHECKOUT ...]

Each checkout needs its .venv. The models are those that the README's command fetches into an empty
cache. The packages are the wheels that its `scripts/factdesk` installs on a machine with no GPU.
Both are really downloaded. Set pip up to find PyTorch's CPU build, as that script does.
nats-server, which is a few megabytes for every checkout, is left out.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SECONDS = 3600


def package_bytes(tree: Path) -> int:
    lock = str(tree / "requirements.lock")
    if "--run" in (tree / "scripts" / "factdesk").read_text(encoding="utf-8"):
        project = tomllib.loads((tree / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        wanted = ["--constraint", lock, "setuptools", *project["dependencies"]]
    else:  # earlier releases installed all of the lock file
        wanted = ["--no-deps", "--requirement", lock]
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--quiet", "--dest", folder]
        subprocess.run([*pip, *wanted], check=True, timeout=SECONDS)
        return _size(Path(folder))


def model_bytes(tree: Path) -> dict[str, int]:
    readme = (tree / "README.md").read_text(encoding="utf-8")
    arguments = shlex.split(re.findall(r"^scripts/factdesk (research .*)", readme, re.MULTILINE)[0])
    with tempfile.TemporaryDirectory() as folder:
        hub = Path(folder) / "hub"
        kept = {name: value for name, value in os.environ.items() if "FACTDESK_" not in name}
        subprocess.run(
            [tree / ".venv" / "bin" / "factdesk", *arguments],
            cwd=tree,
            env=kept | {"HF_HUB_CACHE": str(hub), "FACTDESK_HOME": f"{folder}/home"},
            stdout=sys.stderr,
            check=True,
            timeout=SECONDS,
        )
        return {
            model.name.removeprefix("models--"): _size(model / "snapshots")
            for model in sorted(hub.glob("models--*"))
        }


def bytes_before_first_report(tree: Path) -> int:
    return package_bytes(tree) + sum(model_bytes(tree).values())


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main() -> None:
    for tree in [Path(each).resolve() for each in sys.argv[1:]] or [ROOT]:
        sizes = {"packages": package_bytes(tree), **model_bytes(tree)}
        print(tree)
        for name, size in (sizes | {"in all": sum(sizes.values())}).items():
            print(f"{size / 1e6:10,.0f} MB  {name}")


if __name__ == "__main__":
    main()
