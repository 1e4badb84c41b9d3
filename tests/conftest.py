from pathlib import Path

import pytest
from hypothesis import settings

from engine.runs.workspace import Workspace
from tests.helpers import read

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("FAREGATE_HOME", str(tmp_path / "home"))
    return Workspace()


@pytest.fixture
def save(tmp_path):
    def write(text, name="counts.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def read_text(save):
    return lambda text, name="counts.csv", **options: read(save(text, name), **options)


@pytest.fixture
def demo(workspace):
    return workspace.open(workspace.find("demo"))


@pytest.fixture
def real():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the third-party ridership data is not beside this checkout")
    return folder
