"""Folders that tests read from."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples" / "library"
NODE_MODULES = ROOT / "tests" / "node_modules"
# Files as earlier releases wrote them. Never make one of them again.
RELEASED = ROOT / "tests" / "released"
