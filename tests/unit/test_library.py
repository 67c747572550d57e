"""The Python functions, as far as they need no run."""

import os
import subprocess
import sys

import pytest

import crossneedle
from crossneedle import UserError, load_results
from crossneedle.analysis.schemas import COLUMNS
from crossneedle.analysis.tsv import from_rows, write_index, write_result
from support.programs import fake_program
from support.studies import ROOT, SMALL, environment

WINS, CELLS, CONTRASTS = (f"tables/{name}.tsv" for name in ("wins", "cells", "contrasts"))


@pytest.fixture
def results(tmp_path):
    frames = {
        WINS: from_rows([{"model": "007", "wins": 3}], COLUMNS[WINS]),
        CONTRASTS: from_rows([{"factor": "prompt"}], COLUMNS[CONTRASTS]),
    }
    for table, frame in frames.items():
        write_result(tmp_path, table, frame)
    write_index(tmp_path, "tables", frames | {CELLS: from_rows([], COLUMNS[CELLS])}, {})
    return load_results(str(tmp_path))


@pytest.mark.parametrize("name", ["wins", "wins.tsv", "tables/wins", WINS])
def test_a_table_by_any_of_its_names(results, name):
    assert results.table(name).to_pandas()[["model", "wins"]].to_numpy().tolist() == [["007", 3]]


def test_a_name_in_both_folders_needs_its_folder(results):
    with pytest.raises(UserError, match="'tables/contrasts' or 'posteriors/contrasts'"):
        results.table("contrasts")
    assert results.table("tables/contrasts")["factor"].to_list() == ["prompt"]


def test_a_table_that_was_left_out_is_empty_and_one_not_made_is_an_error(results):
    assert results.table("cells").shape == (0, len(COLUMNS[CELLS]))
    with pytest.raises(UserError, match="Run the target `posteriors`"):
        results.table("ranking")
    (results.folder / WINS).unlink()
    with pytest.raises(UserError, match="Run the target `tables`"):
        results.table("wins")
    with pytest.raises(UserError, match="Run the target `answers`"):
        _ = results.answers


def test_unknown_names(results):
    with pytest.raises(UserError, match="Did you mean 'claims'"):
        results.table("claim")
    with pytest.raises(UserError, match="There are: agreement, bias, "):
        results.table("zzz")
    with pytest.raises(UserError, match="holds no results"):
        load_results(results.folder / "tables")


@pytest.mark.parametrize(
    ("config", "options", "message"),
    [
        (SMALL | {"langauges": []}, (), "(?s)The config needs mending.*Did you mean 'languages'"),
        ("absent.yaml", (), "absent.yaml"),
        (SMALL, "--cores 2", "a list of words"),
        (SMALL, ["--configfile", "other.yaml"], "Give the file as `config`"),
    ],
)
def test_bad_arguments_start_nothing(tmp_path, monkeypatch, config, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=message):
        crossneedle.run(config, options=options)
    assert not list(tmp_path.iterdir())


def test_score():
    assert crossneedle.score("It is John Delcroft.", "Delcroft", "Quellman") == "x1"
    assert crossneedle.score("Er wohnt in Köln.", "Munich|München", "Cologne|Köln", language="deu") == "x2"


def test_importing_the_package_imports_nothing_of_it():
    code = "import crossneedle, sys; print([name for name in sys.modules if 'crossneedle' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], env=environment()) == b"['crossneedle']\n"


def test_every_public_name_is_there_and_documented():
    manual = (ROOT / "docs" / "reference" / "commands.md").read_text(encoding="utf-8")
    for name in crossneedle.__all__:
        assert getattr(crossneedle, name).__doc__
        assert name.lower() in manual.lower()
    assert not hasattr(crossneedle, "absent")


def test_the_released_functions_keep_their_addresses(results):
    from crossneedle.posteriors.published import paper_intervals
    from crossneedle.tables.tsv import read_result

    assert read_result(results.folder, WINS).equals(results.table("wins"))
    assert paper_intervals(results.folder).is_empty()


def test_run_makes_the_package_importable_in_its_own_environment_alone(tmp_path):
    """The environments are bare virtual ones, made by a fake micromamba."""
    script = f'{sys.executable} -m venv --without-pip "$4" && cp "$0" "$4/bin/snakemake"'
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables |= {"PATH": fake_program(tmp_path / "bin", "micromamba", script), "CROSSNEEDLE_ENV": ""}
    variables |= {"CROSSNEEDLE_HOME": str(tmp_path)}

    def finds_it(prefix, **changes):
        subprocess.run([ROOT / "run", "shell", "true"], env=variables | changes, check=True)
        command = [prefix / "bin" / "python", "-I", "-c", "import crossneedle"]
        return subprocess.run(command, capture_output=True).returncode == 0

    assert finds_it(tmp_path / "env")
    build = ["bash", ROOT / "workflow/envs/build.sh", ROOT / "workflow/envs/vllm.yaml", tmp_path / "other"]
    subprocess.run(build, env=variables, check=True)
    assert not finds_it(tmp_path / "other", CROSSNEEDLE_ENV=str(tmp_path / "other"))
