import os

import pytest

from encadvisor.atomic import replacing

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs file modes and named pipes")


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "report.html"
    path.touch(mode=0o600)
    with replacing(path) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    with pytest.raises(OSError, match="a device or a pipe"), replacing(path) as draft:
        draft.write_text("new")
    assert path.is_fifo()
