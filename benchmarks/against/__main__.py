"""The checkout against an earlier commit, in turn on the same two cores: six ratios.

    python -m benchmarks.against [--packages VENV] [--part cold|library|downloads]...

The earlier commit is unpacked into --folder and installs its own lock file there, which takes
minutes and gigabytes, once. With --packages it borrows that environment's packages instead.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.against import measuring
from benchmarks.against.trees import compile_sources, unpacked
from benchmarks.downloads import bytes_before_first_report
from tests.paths import ROOT

CORES = 2
PARTS = ("cold", "library", "downloads")
ROWS = {  # what each is, and the ratio that is aimed at
    "cold": ("One research command on one small file, no server running, s", 0.5),
    "indexing": ("A filing and the paragraphs, until nothing is pending, s", 0.3),
    "run": ("A quick run on that library, s", 0.5),
    "memory": ("Memory after those runs, MB", 0.5),
    "idle": ("CPU while idle, s a minute", 0.2),
    "downloads": ("Downloaded before the README's first report, MB", 0.5),
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commit", default="8d2fd29")
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir()))
    parser.add_argument("--packages", type=Path, metavar="VENV")
    parser.add_argument(
        "--part",
        action="append",
        choices=PARTS,
        help="default: cold and library; downloads takes gigabytes",
    )
    parser.add_argument("--commands", type=int, default=3, help="cold ones, of each tree")
    parser.add_argument("--filing", default="BOEING_2022_10K.pdf")
    parser.add_argument("--paragraphs", type=int, default=450)
    parser.add_argument("--runs", type=int, default=8, help="after one that loads the models")
    parser.add_argument("--idle-seconds", type=float, default=30)
    return parser.parse_args()


def main() -> None:
    options = parse()
    sys.stdout.reconfigure(line_buffering=True)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    folder = options.folder.absolute() / f"factdesk-{options.commit}"
    earlier = unpacked(options.commit, folder, options.packages and options.packages.absolute())
    trees, parts = {options.commit: earlier, "checkout": ROOT}, options.part or PARTS[:2]
    figures: dict[str, dict[str, float]] = {name: {} for name in trees}
    for tree in trees.values():
        compile_sources(tree)
        measuring.fetch(tree)
        measuring.cold_command(tree)  # unmeasured: it fills the disk's cache, and the models'
    for name, tree in trees.items():
        print(name)
        if "library" in parts:
            figures[name] |= measuring.served_library(tree, options)
        if "cold" in parts:
            took = [measuring.cold_command(tree) for _ in range(options.commands)]
            print("  cold commands", *(f"{seconds:.1f}" for seconds in took))
            figures[name]["cold"] = median(took)
    for name, tree in trees.items() if "downloads" in parts else ():
        figures[name]["downloads"] = bytes_before_first_report(tree) / 1e6
    print(f"\n{'':62}{options.commit:>10}{'checkout':>10}{'ratio':>7}{'aim':>5}")
    for row, (title, aim) in ROWS.items():
        if row in figures["checkout"]:
            then, now = (figures[name][row] for name in trees)
            verdict = "" if now / then <= aim else "  missed"
            print(f"{title:62}{then:10,.2f}{now:10,.2f}{now / then:7.2f}{aim:5}{verdict}")


if __name__ == "__main__":
    main()
