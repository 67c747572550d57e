import errno
import fcntl
import subprocess
import sys
from contextlib import ExitStack

import pytest

from crossneedle.domain.errors import UserError
from crossneedle.io.files import PACKAGE, acquire_lock, locked

HOLDER = """
import pathlib, sys
sys.path.insert(0, sys.argv[1])
from crossneedle.io.files import locked
with locked(pathlib.Path(sys.argv[2])):
    print("held", flush=True)
    input()
"""


def test_a_killed_process_leaves_no_lock(tmp_path):
    command = [sys.executable, "-c", HOLDER, PACKAGE.parent, tmp_path / "locks" / "one"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"held\n"
        with locked(tmp_path / "locks" / "one", when_busy=holder.kill):
            assert holder.wait(10) == -9


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_holds_up_nobody(tmp_path, monkeypatch, code):
    def unsupported(*_):
        raise OSError(code, "no locks here")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    with ExitStack() as held:
        assert acquire_lock(tmp_path / "lock", held)
        assert acquire_lock(tmp_path / "lock", held)


def test_a_lock_that_cannot_be_written_is_explained(tmp_path):
    (tmp_path / "locks").write_text("a file")
    with pytest.raises(UserError, match="Cannot write"), locked(tmp_path / "locks" / "one"):
        pass
