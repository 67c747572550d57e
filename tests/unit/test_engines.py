import os
import subprocess
import sys

import pytest

from crossneedle.config.entries import parse_entry
from crossneedle.core.cards import visible_cards
from crossneedle.core.errors import UserError
from crossneedle.core.paths import WORKFLOW
from crossneedle.inference.engines import gpu_interpreter
from support.programs import fake_cards, fake_program

ENTRIES = {"big": parse_entry({"backend": "vllm", "name": "org/big", "gpus": 2})}
# A fake micromamba: it logs its call and makes the folder after --prefix, unless told to fail half-way.
FAKE_MICROMAMBA = (
    'echo "$@" >> "$CALLS"; mkdir -p "$4/bin"; [ -z "$INTERRUPT" ] || { touch "$4/half"; exit 1; }'
)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    def with_cards(count):
        monkeypatch.setenv("PATH", fake_cards(tmp_path / "bin", count))

    fake_program(tmp_path / "bin", "micromamba", FAKE_MICROMAMBA)
    monkeypatch.setenv("CALLS", str(tmp_path / "calls"))
    monkeypatch.setenv("CROSSNEEDLE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    with_cards(0)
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
        gpu_interpreter(ENTRIES, None, runs_here=True)
    assert not (tmp_path / "calls").exists()


@pytest.mark.parametrize(("cards", "runs_here"), [(2, True), (0, False)])
def test_the_vllm_environment_is_built_once(machine, tmp_path, cards, runs_here):
    machine(cards)
    for _ in range(2):
        assert gpu_interpreter(ENTRIES, None, runs_here) == str(tmp_path / "home" / "vllm" / "bin" / "python")
    assert len((tmp_path / "calls").read_text().splitlines()) == 1


@pytest.mark.parametrize(
    ("python", "message"),
    [("/no/such/python", "not a program"), (sys.executable, "has vLLM"), ("true", "has vLLM")],
)
def test_a_vllm_python_without_vllm_is_refused(python, message):
    with pytest.raises(UserError, match=message):
        gpu_interpreter(ENTRIES, python, runs_here=True)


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
