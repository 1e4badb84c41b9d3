import random

import pytest

from tests.kills import Scene


@pytest.mark.parametrize("kill", [Scene.kill_import, Scene.kill_training])
def test_a_kill_at_a_random_moment_leaves_the_workspace_whole(tmp_path, kill):
    scene = Scene(tmp_path / "scene", random.Random(0))
    undisturbed, *_ = (kill(scene) for _ in range(4))
    assert undisturbed.finished
