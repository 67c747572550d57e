"""A study's results, as polars frames."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from crossneedle.analysis.schemas import CAUSES, GATE, tables_in
from crossneedle.analysis.tsv import read_result
from crossneedle.domain.errors import UserError, suggestion
from crossneedle.io.files import expanded

_TABLES = [
    table.removesuffix(".tsv") for table in (*tables_in("tables"), *tables_in("posteriors"), GATE, *CAUSES)
]
_ANSWERS = "answers.parquet"


@dataclass(frozen=True)
class Results:
    """The files in a study's folder. Each is read when it is asked for."""

    folder: Path

    @property
    def answers(self) -> pl.DataFrame:
        """A row for each query, with its factors, status, response and outcome."""
        if not (self.folder / _ANSWERS).is_file():
            raise UserError(
                f"{self.folder} has no {_ANSWERS}. Run the target `answers`. Imported counts have none."
            )
        return pl.read_parquet(self.folder / _ANSWERS, glob=False)

    def table(self, name: str) -> pl.DataFrame:
        """A table of tables/ or posteriors/, such as "claims" or "ranking", or else "gate".

        A name that stands in both needs its folder, as in "tables/contrasts". A table that the study's
        design leaves out has no rows, and one that no run has made yet is an error.
        """
        path = _path_of(name)
        stage = path.partition("/")[0].removesuffix(".tsv")
        if (self.folder / path).is_file() or self._is_left_out(path, f"{stage}/index.tsv"):
            return read_result(self.folder, path)
        if path in CAUSES:
            raise UserError(
                f"{self.folder} has no {path}. docs/guides/find-out-why.md tells which key asks for it."
            )
        raise UserError(f"{self.folder} has no {path}. Run the target `{stage}`, which makes it.")

    def _is_left_out(self, path: str, index: str) -> bool:
        return (self.folder / index).is_file() and (
            read_result(self.folder, index).filter(table=path, written=False).height > 0
        )


def load_results(folder: str | Path) -> Results:
    """The results that a run left in `folder`, such as "results/my-study". Nothing is run."""
    path = expanded(folder).absolute()
    if not any((path / name).is_file() for name in (_ANSWERS, *(f"{table}.tsv" for table in _TABLES))):
        raise UserError(f"{path} holds no results. Name a study's folder, such as results/my-study.")
    return Results(path)


def _path_of(name: str) -> str:
    wanted = name.removesuffix(".tsv")
    found = [table for table in _TABLES if wanted in (table, Path(table).name)]
    if len(found) > 1:
        raise UserError(f"Two tables are called '{wanted}'. Ask for '{found[0]}' or '{found[1]}'.")
    if not found:
        names = _TABLES if "/" in wanted else sorted({Path(table).name for table in _TABLES})
        hint = suggestion(wanted, names) or f" There are: {', '.join(names)}."
        raise UserError(f"There is no result table '{name}'.{hint}")
    return f"{found[0]}.tsv"
