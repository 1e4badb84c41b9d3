"""Lets a script import `faregate` from a folder that has its own `engine.py` or `dashboard.py`.

Python looks in the script's folder first, and would take those for Faregate's packages. But it imports `engine.data.od`
without looking at `engine` once `engine.data` is loaded. So where a name is taken, the packages below it are loaded
from here, and the name itself stays the user's.
"""

import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from pkgutil import iter_modules


def _reach_past(name: str) -> None:
    ours = Path(__file__).parent / name
    found = getattr(sys.modules[name], "__spec__", None) if name in sys.modules else find_spec(name)
    folders = list(found.submodule_search_locations or []) if found else []
    if any(ours.samefile(folder) for folder in folders):
        return
    theirs = {module.name for module in iter_modules(folders, f"{name}.")}
    for child in (module.name for module in iter_modules([str(ours)], f"{name}.") if module.ispkg):
        if child in theirs:
            raise ImportError(f"Faregate has a package called {child}, and so has {folders[0]}. Rename that folder.")
        spec = PathFinder.find_spec(child, [str(ours)])
        assert spec and spec.loader
        sys.modules[child] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


_reach_past("engine")
_reach_past("dashboard")
