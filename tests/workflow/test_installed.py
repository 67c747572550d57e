"""The wheel, installed apart from the checkout. .ci/install-wheel builds and installs it."""

import os
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.model
SHORTER = ("--config", "layouts=2")


@pytest.fixture
def venv():
    if not os.environ.get("CROSSNEEDLE_TEST_WHEEL_VENV"):
        pytest.skip("needs the wheel installed in an environment of its own: .ci/run does that")
    return Path(os.environ["CROSSNEEDLE_TEST_WHEEL_VENV"])


def test_the_command_runs_a_study_to_its_report_in_an_empty_folder(tmp_path, venv):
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

    def crossneedle(*arguments):
        command = [venv / "bin" / "crossneedle", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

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
