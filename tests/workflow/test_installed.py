"""The wheel, installed apart from the checkout. .ci/install-wheel builds and installs it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.search_service import EXAMPLE, TOKEN, running_service

pytestmark = pytest.mark.model
SHORTER = ("--config", "layouts=2")


@pytest.fixture
def venv():
    if not os.environ.get("CROSSNEEDLE_TEST_WHEEL_VENV"):
        pytest.skip("needs the wheel installed in an environment of its own: .ci/run does that")
    return Path(os.environ["CROSSNEEDLE_TEST_WHEEL_VENV"])


@pytest.fixture
def crossneedle(tmp_path, venv):
    """Runs the installed command in an empty folder, and returns what it printed."""
    # Nothing of the checkout or its environment: no package, no CmdStan, no compiler settings.
    kept = (
        "HOME",
        "HF_",
        "SSL_",
        "REQUESTS_",
        "CURL_",
        "MAMBA_",
        "HTTP",
        "NO_PROXY",
        "http",
        "no_proxy",
        "LANG",
        # These keep its threads from spinning on the cores of other tests.
        "OMP_",
        "KMP_",
        "OPENBLAS_",
    )
    variables = {name: value for name, value in os.environ.items() if name.startswith(kept)}
    variables |= {
        "PATH": f"/usr/local/bin{os.pathsep}{os.defpath}",
        "CROSSNEEDLE_HOME": str(venv.parent / "home"),
    }

    def run(*arguments, status=0, **more):
        command = [venv / "bin" / "crossneedle", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=variables | more, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def test_the_command_runs_a_study_to_its_report_in_an_empty_folder(tmp_path, venv, crossneedle):
    def installed():
        (package,) = venv.glob("lib/*/site-packages/crossneedle")
        return {path: path.stat().st_mtime_ns for path in package.rglob("*")}

    before = installed()
    crossneedle("init")
    crossneedle("run", *SHORTER)
    assert "smollm2-135m" in (tmp_path / "results" / "trial" / "report.html").read_text(encoding="utf-8")
    assert "Nothing to be done" in crossneedle("run", *SHORTER)
    assert "count_pairs" in crossneedle(
        "run", "--configfile", "config/published.yaml", "--profile", "profiles/gpu", "-n"
    )
    assert installed() == before


def test_a_folder_and_a_service_pass_the_gate_until_the_service_turns_biased(tmp_path, crossneedle):
    shutil.copytree(EXAMPLE.parent / "help", tmp_path / "help", ignore=shutil.ignore_patterns("zh"))
    for name in ("adapter.py", "ours.yaml"):
        shutil.copy(EXAMPLE / name, tmp_path)
    gate = ("run", "--configfile", "ours.yaml", "gate")
    with running_service() as service:
        assert "gate: pass" in crossneedle(*gate, **service.variables)
        service.mode = "biased"
        said = crossneedle(*gate, status=3, **service.variables)
    assert "| German and English | English |" in said
    assert service.is_as_it_was
    assert not [
        path for path in tmp_path.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()
    ]
