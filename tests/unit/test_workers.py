"""Scripts in a worker that is used again behave as they would in a process of their own."""

import ast
import json
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from crossneedle.io.files import PACKAGE
from crossneedle.runner.workers import WorkerPool

SPY = """
import json, os, pathlib, sys, tempfile
from crossneedle.io import notices
seen = dict(
    pid=os.getpid(), folder=os.getcwd(), scratch=tempfile.gettempdir(), left=os.getenv("LEFT_BEHIND"),
    kept="wave" in sys.modules, cached=notices.notice.cache_info().currsize,
    path=len(sys.path), name=__name__,
)
pathlib.Path("seen.json").write_text(json.dumps(seen))
import wave
notices.notice("Once.")
os.environ["LEFT_BEHIND"] = "yes"
sys.path.append("elsewhere")
os.chdir("/")
"""


@pytest.fixture
def pool(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(WorkerPool()) as pool:
        yield pool


@pytest.fixture
def spy(pool, tmp_path):
    (tmp_path / "spy.py").write_text(SPY)

    def run(**variables):
        pool.run("spy.py", variables)
        return json.loads((tmp_path / "seen.json").read_text())

    return run


def test_a_second_script_finds_the_libraries_but_nothing_else_of_the_first(spy, tmp_path):
    first, second = spy(), spy(TMPDIR=str(tmp_path))
    assert first.items() >= {"folder": str(tmp_path), "left": None, "cached": 0, "name": "__main__"}.items()
    assert not first["kept"]
    assert second == first | {"kept": True, "scratch": str(tmp_path)}


EMPTY = re.compile(r"\[\]|\{\}|(list|dict|set|Counter|deque)\S*\(\)|defaultdict.*")
CACHED = re.compile(r"(functools\.)?(lru_)?cache\b")


def lasting_state(code):
    """Yield a module's names that are global in a function, filled after import, or cached on a class."""
    module = ast.parse(code)
    yield from (name for node in ast.walk(module) if isinstance(node, ast.Global) for name in node.names)
    for node in module.body:
        if (
            isinstance(node, ast.Assign | ast.AnnAssign)
            and node.value
            and EMPTY.fullmatch(ast.unparse(node.value))
        ):
            yield re.match(r"\w+", ast.unparse(node))[0]
        if isinstance(node, ast.ClassDef):
            methods = (one for one in node.body if isinstance(one, ast.FunctionDef))
            yield from (
                one.name
                for one in methods
                if any(CACHED.match(ast.unparse(mark)) for mark in one.decorator_list)
            )


def test_no_module_keeps_state_that_a_worker_does_not_empty():
    stateful = "a: dict = {}\nb = set[str]()\ndef f():\n global c\nclass K:\n @cache\n def d(self): ..."
    assert sorted(lasting_state(stateful)) == [*"abcd"]
    found = {
        name for path in PACKAGE.rglob("*.py") for name in lasting_state(path.read_text(encoding="utf-8"))
    }
    # Both only say where progress is shown, and are empty between scripts.
    assert found == {"_terminals", "_steps"}


@pytest.mark.parametrize(
    ("code", "status"),
    [("raise SystemExit(65)", 65), ("1 / 0", 1), ("import os; os.kill(os.getpid(), 9)", -signal.SIGKILL)],
)
def test_a_failure_has_its_own_status_and_the_next_script_a_new_worker(pool, spy, tmp_path, code, status):
    before = spy()["pid"]
    (tmp_path / "fails.py").write_text(code)
    with pytest.raises(subprocess.CalledProcessError) as raised:
        pool.run("fails.py", {})
    assert raised.value.returncode == status
    assert spy()["pid"] != before


def test_an_idle_worker_that_was_killed_or_one_that_worked_long_is_replaced(pool, spy, tmp_path):
    killed = spy()["pid"]
    os.kill(killed, signal.SIGKILL)
    os.waitid(os.P_PID, killed, os.WEXITED | os.WNOWAIT)
    tired = spy()["pid"]
    (tmp_path / "long.py").write_text("import time; time.process_time = lambda: 1e9")
    pool.run("long.py", {})
    assert len({killed, tired, spy()["pid"]}) == 3


def test_scripts_run_side_by_side_and_closing_leaves_no_worker(pool, tmp_path):
    (tmp_path / "meets.py").write_text(
        "import glob, os, time\nopen(f'{os.getpid()}.pid', 'w').close()\n"
        "while len(glob.glob('*.pid')) < 3: time.sleep(0.01)"
    )
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(pool.run, ["meets.py"] * 3, [{}] * 3))
    pool.close()
    for path in tmp_path.glob("*.pid"):
        with pytest.raises(ProcessLookupError):
            os.kill(int(path.stem), 0)


def test_the_worker_of_a_killed_run_finishes_its_script_and_ends_in_silence(tmp_path):
    (tmp_path / "kills.py").write_text(
        "import os, time\nrun = os.getppid()\nos.kill(run, 9)\n"
        "while os.getppid() == run: time.sleep(0.01)\nprint('finished')"
    )
    run = "from crossneedle.runner.workers import WorkerPool; WorkerPool().run('kills.py', {})"
    # The pipes close only once the worker has ended too.
    ended = subprocess.run([sys.executable, "-c", run], cwd=tmp_path, capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (-signal.SIGKILL, "finished\n", "")
