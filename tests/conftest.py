"""Fixtures for what a test needs from outside the repository. In CI, a skipped test is a failure."""

import fcntl
import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

# No test may reach the hosted API or download a corpus, whatever the user's shell holds.
os.environ.pop("OPENAI_API_KEY", None)
os.environ["OPENAI_BASE_URL"] = "http://127.0.0.1:9/v1"
os.environ["CROSSNEEDLE_NTREX_URL"] = "http://127.0.0.1:9"
os.environ["CROSSNEEDLE_XQUAD_URL"] = "http://127.0.0.1:9"
# Tests run side by side, and a thread that spins while it waits would take another test's core.
os.environ.update(OMP_WAIT_POLICY="passive", KMP_BLOCKTIME="0", OPENBLAS_NUM_THREADS="1")
# Containers often set this, and then each of a run's jobs compiles the modules that it imports again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# With PyTorch and the like imported, each search for reference cycles is slow.
gc.set_threshold(100_000)


def pytest_collection_modifyitems(items):
    """Start with the slowest files, so that no core is left idle at the end.

    Workflow tests without a model run beside the large one, so that no worker waits for its memory.
    """
    large, with_model = (
        {item.path for item in items if item.get_closest_marker(name)} for name in ("large_model", "model")
    )

    def turn(item):
        if item.path in large:
            return 0
        if item.path in with_model:
            return 2
        return 1 if item.path.parent.name == "workflow" else 3

    items.sort(key=turn)


def pytest_collection_finish():
    """Exempt what the imports made from later searches for cycles, which Holm's correction forces."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Let no test load a model while a large one is loaded, whichever worker runs it."""
    with Path(__file__).open("rb") as lock:
        if item.get_closest_marker("model"):
            fcntl.flock(lock, fcntl.LOCK_EX if item.get_closest_marker("large_model") else fcntl.LOCK_SH)
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"CI skips no test: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared_data():
    path = ROOT.parent / "shared" / "data"
    if not path.is_dir():
        pytest.skip("needs the public test data in ../shared/data")
    return path


@pytest.fixture(scope="session")
def ntrex(shared_data):
    return shared_data / "ntrex"


@pytest.fixture(scope="session")
def vllm_python():
    path = os.environ.get("CROSSNEEDLE_TEST_VLLM_PYTHON")
    if not path:
        pytest.skip("needs vLLM: set CROSSNEEDLE_TEST_VLLM_PYTHON to an interpreter that has it")
    return Path(path)


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("needs Chromium on the PATH")
    return path
