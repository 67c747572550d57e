"""The Python interface: run a study, and read its results as polars frames."""

import json
import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import polars as pl
from pydantic_core import to_jsonable_python

from crossneedle.analysis.schemas import DRAWS, GATE, ON_REQUEST, tables_in
from crossneedle.analysis.tsv import read_result
from crossneedle.config.load import check_study, read_overrides, read_settings
from crossneedle.domain.errors import UserError, suggestion
from crossneedle.io.files import INSTALLED, PACKAGE, ROOT, expanded, write_text
from crossneedle.runner.gate import FAILS, UNDECIDED
from crossneedle.runner.run import option_value, take_config_entries

_TABLES = [
    table.removesuffix(".tsv")
    for table in (*tables_in("tables"), *tables_in("posteriors"), GATE, *ON_REQUEST)
]
_ANSWERS = "answers.parquet"

_MOST_LINES_IN_AN_ERROR = 40


@dataclass(frozen=True)
class Results:
    """The result files in a study's folder. Each is read when it is asked for."""

    folder: Path

    @property
    def answers(self) -> pl.DataFrame:
        """Return a row for each query, with its factors, status, response and outcome."""
        if not (self.folder / _ANSWERS).is_file():
            raise UserError(
                f"{self.folder} has no {_ANSWERS}. Run the target `answers`. Imported counts have none."
            )
        return pl.read_parquet(self.folder / _ANSWERS, glob=False)

    @property
    def draws(self) -> pl.DataFrame:
        """Return a row for each posterior draw of each language's strength, and of each property's effect."""
        if not (self.folder / DRAWS).is_file():
            raise UserError(f"{self.folder} has no {DRAWS}. Run the target `posteriors`, which makes it.")
        return pl.read_parquet(self.folder / DRAWS, glob=False)

    def table(self, name: str) -> pl.DataFrame:
        """Return a table of tables/ or posteriors/, such as "claims" or "ranking", or else "gate".

        A name that stands in both needs its folder, as in "tables/contrasts". A table that the study's design
        leaves out has no rows, and one that no run has made yet is an error.
        """
        path = _table_path(name)
        stage = path.partition("/")[0].removesuffix(".tsv")
        if (self.folder / path).is_file() or self._is_left_out(path, f"{stage}/index.tsv"):
            return read_result(self.folder, path)
        if path in ON_REQUEST:
            raise UserError(
                f"{self.folder} has no {path}. It takes a study with {ON_REQUEST[path]}, run up to the "
                "target `posteriors`."
            )
        raise UserError(f"{self.folder} has no {path}. Run the target `{stage}`, which makes it.")

    def _is_left_out(self, path: str, index: str) -> bool:
        """Return whether the index says that the study's design has no such table."""
        return (self.folder / index).is_file() and (
            read_result(self.folder, index).filter(table=path, written=False).height > 0
        )


def load_results(folder: str | Path) -> Results:
    """Return the results that a run left in `folder`, such as "results/my-study". Nothing is run."""
    path = expanded(folder).absolute()
    if not any((path / name).is_file() for name in (_ANSWERS, *(f"{table}.tsv" for table in _TABLES))):
        raise UserError(f"{path} holds no results. Name a study's folder, such as results/my-study.")
    return Results(path)


def _table_path(name: str) -> str:
    """Return a table's path in a study's folder, such as "tables/claims.tsv" for "claims"."""
    wanted = name.removesuffix(".tsv")
    found = [table for table in _TABLES if wanted in (table, Path(table).name)]
    if len(found) > 1:
        raise UserError(f"Two tables are called '{wanted}'. Ask for '{found[0]}' or '{found[1]}'.")
    if not found:
        names = _TABLES if "/" in wanted else sorted({Path(table).name for table in _TABLES})
        hint = suggestion(wanted, names) or f" There are: {', '.join(names)}."
        raise UserError(f"There is no result table '{name}'.{hint}")
    return f"{found[0]}.tsv"


def run(
    config: str | Path | Mapping[str, object], target: str = "all", *, options: Sequence[str] = ()
) -> Results:
    """Run a study in the working directory, as the command does, and print its progress.

    `config` is a config file, or a dict of the same keys, whose `study` is "study" unless it is given.
    `target` says how far to go, such as "plan", "answers", "sample", "tables" or "posteriors".
    `options` are words for Snakemake, such as ["--profile", "profiles/gpu"].

    Raises `UserError` with the run's message if it fails, or if a model does not finish. The answers so far
    are stored, also after an interrupt, and the next run goes on from them.
    """
    if isinstance(options, str):
        raise UserError('`options` is a list of words, such as ["--cores", "4"].')
    with TemporaryDirectory(prefix="crossneedle-") as scratch:
        if isinstance(config, Mapping):
            file, source = Path(scratch, "study.yaml"), "The config"
            write_text(file, json.dumps(to_jsonable_python(dict(config), fallback=str)))
        else:
            file, source = expanded(config), str(config)
        entries, rest = take_config_entries(options)
        if option_value(rest, "--configfile", "--configfiles") is not None:
            raise UserError("`options` takes no --configfile. Give the file as `config`.")
        study = check_study(read_settings([file], read_overrides(entries)), source)
        _run_and_print([target, f"--configfile={file}", *options])
    return Results(Path(option_value(rest, "--directory", "-d") or ".", "results", study.study).absolute())


def _command() -> tuple[list[str], dict[str, str]]:
    """Return the command that runs a study, and the environment variables to add for it."""
    module = [sys.executable, "-P", "-m", "crossneedle", "run"]
    if INSTALLED:
        return module, {}
    if Path(sys.prefix, ".built-from").exists():
        # ./run built this environment. A kernel starts its Python without the activation that CmdStan needs.
        return [str(ROOT / "run")], {"CROSSNEEDLE_ENV": sys.prefix}
    return module, {"PYTHONPATH": str(PACKAGE.parent)}


def _run_and_print(arguments: Sequence[str]) -> None:
    """Run the command, print its output as it comes, and raise a `UserError` if it stops on a fault.

    Snakemake gets a process of its own, since it needs the event loop and the signals. Its output goes
    through `sys.stdout`, because a notebook does not show what a child writes by itself.
    """
    command, variables = _command()
    last_lines: deque[str] = deque(maxlen=_MOST_LINES_IN_AN_ERROR)
    with (
        TemporaryFile() as summary,
        subprocess.Popen(
            [*command, *arguments],
            env=os.environ | variables | {"PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            stdout=summary,
            stderr=subprocess.PIPE,
        ) as process,
    ):
        assert process.stderr is not None
        try:
            _relay(process.stderr, last_lines)
        except KeyboardInterrupt:
            # Terminals and kernels interrupt the whole process group, so the run is stopping too.
            _relay(process.stderr, last_lines)
            raise
        process.wait()
        summary.seek(0)
        print(summary.read().decode(errors="replace"), end="", flush=True)
    # A gate that is not passed is a result, which its table tells.
    if process.returncode not in (0, FAILS, UNDECIDED):
        raise UserError("".join(last_lines).strip() or f"The run ended with the status {process.returncode}.")


def _relay(lines: Iterable[bytes], last_lines: deque[str]) -> None:
    """Print every line, and add those that are no progress bar to `last_lines`."""
    for line in lines:
        if text := line.decode(errors="replace").strip("\r\n"):
            print(text, flush=True)
            if not line.startswith(b"\r"):
                last_lines.append(f"{text}\n")
