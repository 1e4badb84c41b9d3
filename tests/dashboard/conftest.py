import pytest

from engine.runs import worker


@pytest.fixture(autouse=True)
def no_worker(monkeypatch):
    """Each test drains the queue itself."""
    monkeypatch.setattr(worker, "wake", lambda workspace: None)
