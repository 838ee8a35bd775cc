"""The tests run with every extra installed, so they would not miss one that a user lacks."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions, requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.paths import ROOT

FROM_EXTRAS = {"torch": "agents/models/", "transformers": "agents/models/", "rapidocr": "agents/"}


def installed_with(requirements):
    waiting, seen = [*map(Requirement, requirements)], set()
    while waiting:
        wanted = waiting.pop()
        for extra in {"", *wanted.extras}:
            if (key := (canonicalize_name(wanted.name), extra)) not in seen:
                seen.add(key)
                needs = map(Requirement, requires(wanted.name) or ())
                waiting += [n for n in needs if not n.marker or n.marker.evaluate({"extra": extra})]
    return {name for name, _ in seen}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_a_plain_installation_has_all_that_the_source_imports_and_no_torch():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    plain = installed_with(project["project"]["dependencies"])
    assert not plain & FROM_EXTRAS.keys()
    present = {"factdesk", *sys.stdlib_module_names}
    for module, names in packages_distributions().items():
        if plain.intersection(map(canonicalize_name, names)):
            present.add(module)
    missing = {
        (place, module)
        for folder in project["tool"]["setuptools"]["package-dir"].values()
        for path in (ROOT / folder).rglob("*.py")
        for module in set(imports_of(path)) - present
        if not (place := path.relative_to(ROOT).as_posix()).startswith(FROM_EXTRAS.get(module, ()))
    }
    assert not missing
