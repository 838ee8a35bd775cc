"""Finds what the modules of a package list under one name, so that no file has to name them all."""

import importlib
import pkgutil
from types import ModuleType
from typing import Any


def gathered(package: ModuleType, name: str) -> list[Any]:
    found = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    modules = [importlib.import_module(module.name) for module in found]
    return [each for module in modules for each in getattr(module, name, ())]
