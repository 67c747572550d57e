import json
import os
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest
import yaml

from crossneedle.config.entries import parse_entry
from crossneedle.config.local import OLDEST_TRANSFORMERS
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.local.hub import _has_weights, _needed_files
from crossneedle.inference.backends.local.loading import explained_loading
from crossneedle.inference.backends.vllm import causes_from_log
from crossneedle.inference.cards import visible_cards
from crossneedle.inference.engines import gpu_interpreters
from crossneedle.io.files import WORKFLOW
from crossneedle.io.notices import notice
from support.programs import fake_cards, fake_program

ENTRIES = {"big": parse_entry({"backend": "vllm", "name": "org/big", "gpus": 2})}
ON_CUDA = {"small": parse_entry({"name": "org/small", "device": "cuda"})}
OLD_DRIVER = ("550.54.15", "12.4")
# A fake micromamba: it logs its call and makes the folder after --prefix, unless told to fail half-way.
FAKE_MICROMAMBA = (
    'echo "$@" >> "$CALLS"; mkdir -p "$4/bin"; [ -z "$INTERRUPT" ] || { touch "$4/half"; exit 1; }'
)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    def with_cards(count, *driver):
        monkeypatch.setenv("PATH", fake_cards(tmp_path / "bin", count, *driver))

    fake_program(tmp_path / "bin", "micromamba", FAKE_MICROMAMBA)
    monkeypatch.setenv("CALLS", str(tmp_path / "calls"))
    monkeypatch.setenv("CROSSNEEDLE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    with_cards(0)
    notice.cache_clear()
    return with_cards


@pytest.mark.parametrize(
    ("chosen", "cards"),
    [("2,0", ["2", "0"]), ("", []), ("-1", []), ("1,-1,2", ["1"]), ("GPU-ab", ["GPU-ab"])],
)
def test_cuda_visible_devices_is_respected(machine, monkeypatch, chosen, cards):
    machine(4)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", chosen)
    assert visible_cards() == cards


@pytest.mark.parametrize(("cards", "message"), [(0, "No NVIDIA GPU"), (1, "asks for 2 GPUs")])
def test_too_few_cards_stop_the_run_before_anything_is_built(machine, tmp_path, cards, message):
    machine(cards)
    with pytest.raises(UserError, match=message):
        gpu_interpreters(ENTRIES, None, runs_here=True)
    assert not (tmp_path / "calls").exists()


@pytest.mark.parametrize(("cards", "runs_here"), [(2, True), (0, False)])
def test_the_vllm_environment_is_built_once(machine, tmp_path, cards, runs_here):
    machine(cards)
    for _ in range(2):
        assert gpu_interpreters(ENTRIES, None, runs_here) == {"vllm": str(tmp_path / "home/vllm/bin/python")}
    assert len((tmp_path / "calls").read_text().splitlines()) == 1


@pytest.mark.parametrize(
    ("python", "message"),
    [("/no/such/python", "not a program"), (sys.executable, "has vllm"), ("true", "has vllm")],
)
def test_a_vllm_python_without_vllm_is_refused(python, message):
    with pytest.raises(UserError, match=message):
        gpu_interpreters(ENTRIES, python, runs_here=True)


def test_an_interrupted_set_up_is_finished_and_a_changed_file_rebuilds(machine, tmp_path):
    recipe, prefix = tmp_path / "environment.yml", tmp_path / "home" / "env"

    def build(**variables):
        command = ["bash", WORKFLOW / "envs" / "build.sh", recipe, prefix]
        status = subprocess.run(command, env={**os.environ, **variables}, capture_output=True).returncode
        return status, len((tmp_path / "calls").read_text().splitlines())

    recipe.write_text("one")
    assert build(INTERRUPT="yes") == (1, 1)
    assert build() == (0, 2)
    assert not (prefix / "half").exists()
    assert build() == (0, 2)
    recipe.write_text("two")
    assert build() == (0, 3)


def fake_python(folder, **found):
    said = {"vllm": True, "cuda": "13.0", "transformers": "5.27.1", "python": [3, 11]} | found
    fake_program(folder, "python", f"echo '{json.dumps(said)}'")
    return str(folder / "python")


@pytest.mark.parametrize("entries", [ENTRIES, ON_CUDA])
def test_an_old_driver_stops_the_run_before_anything_is_built(machine, tmp_path, entries):
    machine(2, *OLD_DRIVER)
    with pytest.raises(UserError, match=r"is 550\.54\.15, and PyTorch for CUDA 13 needs 580"):
        gpu_interpreters(entries, None, runs_here=True)
    assert not (tmp_path / "calls").exists()


@pytest.mark.parametrize(
    ("driver", "built_for"), [(OLD_DRIVER, "12.8"), (("550.54.15", "13.0"), "13.0"), (("N/A", "N/A"), "13.0")]
)
def test_a_driver_that_may_work_is_let_through(machine, tmp_path, driver, built_for):
    machine(2, *driver)
    python = fake_python(tmp_path / "own", cuda=built_for)
    assert gpu_interpreters(ENTRIES, python, runs_here=True) == {"vllm": python}


def test_on_a_cluster_the_login_node_only_warns_and_the_job_checks_its_own_driver(
    machine, monkeypatch, capsys
):
    machine(1, *OLD_DRIVER)
    assert gpu_interpreters(ENTRIES, None, runs_here=False)
    assert "550.54.15" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(version=SimpleNamespace(cuda="13.0")))
    with (
        pytest.raises(UserError, match="needs 580"),
        explained_loading(SimpleNamespace(entry=ENTRIES["big"]), ""),
    ):
        pytest.fail("the model was loaded")


def test_device_cuda_has_an_environment_with_the_declared_versions(machine, tmp_path):
    machine(2)
    assert gpu_interpreters(ENTRIES | ON_CUDA, None, runs_here=True) == {
        name: str(tmp_path / "home" / name / "bin" / "python") for name in ("vllm", "transformers")
    }
    declared = tomllib.loads((WORKFLOW.parent / "pyproject.toml").read_text())["project"]["dependencies"]
    pinned = yaml.safe_load((WORKFLOW / "envs" / "transformers.yaml").read_text())["dependencies"][-1]["pip"]
    assert set(pinned) - set(declared) == {"torch===2.13.0"}
    assert f"transformers>={OLDEST_TRANSFORMERS},<6" in pinned


@pytest.mark.parametrize(("version", "is_noted"), [("5.9.0", True), ("5.27.0", False)])
def test_an_older_transformers_in_vllm_python_is_pointed_out(machine, tmp_path, capsys, version, is_noted):
    machine(1)
    gpu_interpreters(ON_CUDA, fake_python(tmp_path / "own", transformers=version), runs_here=True)
    assert (f"has transformers {version}" in capsys.readouterr().err) == is_noted


def test_a_failed_engines_cause_comes_from_its_processes_output(capfd):
    printed = """\
(EngineCore pid=7) WARNING 12-25 10:00:00 [import_utils.py:9] ImportError: an optional library
\x1b[0;36m(Worker_TP0 pid=8)\x1b[0;0m ERROR 12-25 10:00:01 [executor.py:953] Traceback:
\x1b[0;36m(Worker_TP0 pid=8)\x1b[0;0m ERROR 12-25 10:00:01 [executor.py:953] torch.OutOfMemoryError: no memory
(EngineCore pid=7) ERROR 12-25 10:00:02 [core.py:1510]     raise ValueError(message)
(EngineCore pid=7) torch.OutOfMemoryError: no memory
(EngineCore pid=7) Exception: WorkerProc initialization failed. See stack trace for root cause.
"""

    def start_fake_engine(output):
        with causes_from_log("It failed", "Advice."):
            os.write(2, output.encode())
            raise RuntimeError("Engine core initialization failed.")

    with pytest.raises(UserError) as raised:
        start_fake_engine(printed)
    assert str(raised.value) == "It failed:\n  torch.OutOfMemoryError: no memory\nAdvice."
    with pytest.raises(RuntimeError):
        start_fake_engine("")


@pytest.mark.parametrize(
    ("fields", "weights"),
    [({"backend": "vllm"}, "consolidated.safetensors"), ({"backend": "transformers"}, "model.safetensors")],
)
def test_weights_that_come_in_two_formats_are_downloaded_in_one(fields, weights):
    entry = parse_entry({"name": "org/mistral", **fields})
    listed = ["params.json", "consolidated.safetensors", "model.safetensors", "pytorch_model.bin"]
    assert _needed_files(listed, entry, weights=True) == ["params.json", weights]
    assert _needed_files(listed[2:], entry, weights=True) == ["model.safetensors"]


def test_weights_in_mistrals_format_do_not_count_for_transformers(tmp_path):
    (tmp_path / "consolidated.safetensors").touch()
    assert [_has_weights(tmp_path, entry) for entry in (ENTRIES | ON_CUDA).values()] == [True, False]
