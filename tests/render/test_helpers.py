import multiprocessing
import time
from contextlib import closing
from functools import partial

from pipeline.render.helpers import Helpers


def test_a_helper_starts_from_the_last_task_and_is_not_waited_for(tmp_path):
    tasks = [
        (tmp_path / "first").touch,
        partial(time.sleep, 600),
        (tmp_path / "third").touch,
        (tmp_path / "last").touch,
    ]
    with closing(Helpers(cores=2)) as helpers:
        helpers.stand_by(len(tasks))
        helpers.share(tasks)
        (helper,) = multiprocessing.active_children()
        while helper.is_alive() and not (tmp_path / "third").exists():
            time.sleep(0.05)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["last", "third"]
    assert not multiprocessing.active_children()


def test_a_little_work_starts_no_process():
    with closing(Helpers(cores=8)) as helpers:
        helpers.share([print] * 3)
        assert not multiprocessing.active_children()
