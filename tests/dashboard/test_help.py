import subprocess
import sys

import pytest

from dashboard.cli import main
from tests.helpers import ROOT

LIBRARIES_LOADED = """
import sys
before = set(sys.modules)
from dashboard.cli import main
main(sys.argv[1:], standalone_mode=False)
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names, file=sys.stderr)
"""


@pytest.mark.parametrize("words", [[], *([command] for command in main.commands)], ids=str)
def test_help_loads_no_library_but_click(words):
    command = [sys.executable, "-c", LIBRARIES_LOADED, *words, "--help"]
    helped = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True)
    assert helped.stdout.startswith("Usage:")
    assert set(helped.stderr.split()) <= {"click", "colorama", "dashboard", "engine"}
