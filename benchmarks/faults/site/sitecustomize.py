"""Runs first in every Python process of a sabotaged cluster."""

import os
import runpy
from pathlib import Path

ROOT = Path(__file__).parents[3]

runpy.run_path(str(ROOT / "tests" / "fleet" / "site" / "sitecustomize.py"))
runpy.run_path(str(ROOT / "benchmarks" / "faults" / "sabotage.py"))["SABOTAGE"][
    os.environ["SABOTAGE"]
]()
