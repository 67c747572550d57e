"""Read and check imported counts. Imports little, so that the Snakefile can refuse them before any job."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crossneedle.analysis.count_forms import CELLS, FORMS, PERCENTS, WINS, Form, Record, read_record
from crossneedle.analysis.schemas import COLUMNS, PER_MODEL, tables_in
from crossneedle.domain.errors import UserError
from crossneedle.io.tables import InputTable, read_table

_Key = tuple[object, ...]


@dataclass
class Counts:
    """The checked rows of imported files by form, and the models that they name.

    Each row has its file and line under the key `place`, for error messages.
    """

    records: dict[Form, dict[_Key, Record]] = field(default_factory=lambda: {form: {} for form in FORMS})
    models: dict[str, Record] = field(default_factory=dict)
    # The imported wins again, with both directions of a language pair in one row.
    win_totals: list[Record] = field(default_factory=list)
    files: list[InputTable] = field(default_factory=list)

    def mention_unread_columns(self) -> None:
        """Give notice of each column that was not read, unless it is one that analysis works out again."""
        for file in self.files:
            file.mention_unread(expected=[column for form in FORMS for column in COLUMNS[form.table]])


def check_counts(paths: Iterable[str | Path], run_models: Collection[str]) -> Counts:
    """Return the counts in these files, or raise a `UserError` with the file and line of the first fault."""
    counts = Counts()
    for path in paths:
        _add_file(counts, Path(path))
    _refuse_run_models(counts, run_models)
    _refuse_sums_of_cells(counts)
    wins = counts.records[WINS]
    for (*condition, winner, loser), record in wins.items():
        back = wins.get((*condition, loser, winner))
        if back is None or record["winner"] < record["loser"]:
            counts.win_totals.append(_both_directions(record, back))
    return counts


def planned_tables(paths: Iterable[str | Path], run_models: Collection[str]) -> list[str]:
    """Check the files of counts, and return the paths that the study will have under tables/."""
    return tables_to_write(check_counts(paths, run_models), runs_models=bool(run_models))


def models_in_order(run_models: Sequence[str], paths: Iterable[str | Path]) -> list[str]:
    """Return a study's models as the user gave them: those of `models`, then those of each file of counts."""
    return [*run_models, *check_counts(paths, run_models).models]


def tables_to_write(counts: Counts, *, runs_models: bool) -> list[str]:
    """Return the paths under tables/: all if models are run, and otherwise those that the counts fill."""
    filled = {"tables/index.tsv", "tables/models.tsv"}
    filled |= {form.table for form in FORMS if counts.records[form]}
    if counts.records[CELLS] or counts.records[WINS]:
        filled |= {WINS.table, "tables/claims.tsv"}
    if counts.records[CELLS]:
        filled.add(PERCENTS.table)
    return [table for table in tables_in("tables") if runs_models or table in filled]


def _add_file(counts: Counts, path: Path) -> None:
    """Read one file into `counts`. Its columns tell which form it has."""
    optional = dict.fromkeys(column for form in FORMS for column in form.optional)
    table = read_table(path, [form.required for form in FORMS], optional)
    counts.files.append(table)
    form = next(form for form in FORMS if set(form.required) <= set(table.columns))
    if not table.rows:
        raise UserError(f"{path} has a header and no counts. Fill it in, or take it out of `counts`.")
    added: list[Record] = []
    for row in table.rows:
        place = f"{path}, line {row.line}"
        try:
            record = read_record(form, row.cells) | {"place": place}
            _add_record(counts.records[form], form, record)
            _add_model(counts.models, record)
        except UserError as error:
            raise UserError(f"{place}: {error}") from None
        added.append(record)
    # A spreadsheet that shows 92% holds 0.92.
    if form is PERCENTS and 0 < max(float(record["percent"] or 0) for record in added) <= 1:
        raise UserError(f"{added[0]['place']}: no percent in the file is above 1. Write 92 for 92%.")


def _add_record(records: dict[_Key, Record], form: Form, record: Record) -> None:
    """Add a row under its key, or refuse it if it repeats one."""
    key = tuple(record[column] for column in form.identity)
    if key in records:
        raise UserError(
            f"this row repeats {records[key]['place']}: both count {', '.join(map(str, key))}. "
            "Keep one, or add them up in one row."
        )
    records[key] = record


def _add_model(models: dict[str, Record], record: Record) -> None:
    """Note a row's model, and refuse a spelling, origin or `simulated` that differs from an earlier row's."""
    name = record["model"]
    model = models.setdefault(name.casefold(), dict(record))
    if model["model"] != name:
        raise UserError(f"'{name}' is written '{model['model']}' at {model['place']}. Write it one way.")
    for column in ("origin", "simulated"):
        if model[column] is None:
            model[column] = record[column]
        elif record[column] not in (None, model[column]):
            raise UserError(
                f"{column} of '{name}' is '{record[column]}' here, and '{model[column]}' in an earlier row. "
                "Give a model one value."
            )


def _refuse_run_models(counts: Counts, run_models: Collection[str]) -> None:
    """Refuse a model that is both imported and run."""
    for name in run_models:
        if model := counts.models.get(name.casefold()):
            raise UserError(
                f"{model['place']}: '{model['model']}' is imported here, and `models` runs '{name}', so it "
                "would count twice. Take it out of one of the two, or give one of them another name."
            )


def _refuse_sums_of_cells(counts: Counts) -> None:
    """Refuse wins or percentages that imported cells already give, since they would count twice."""

    def covers(record: Record, *sides: str) -> _Key:
        return (*(record[column] for column in PER_MODEL), *sorted(record[side] for side in sides))

    cells = {
        covers(cell, *sides): cell["place"]
        for cell in counts.records[CELLS].values()
        for sides in ((), ("l1", "l2"))
    }
    for form, sides in ((WINS, WINS.keys), (PERCENTS, ())):
        for record in counts.records[form].values():
            if place := cells.get(covers(record, *sides)):
                raise UserError(
                    f"{record['place']}: this row repeats what the cell at {place} counts. "
                    "Import the cells alone: wins and percentages follow from them."
                )


def _both_directions(forward: Record, back: Record | None) -> Record:
    """Return one row with the wins of both languages of a pair, from the two rows that give them."""
    if back is None:
        raise UserError(
            f"{forward['place']}: no row gives the wins of {forward['loser']} over {forward['winner']} for "
            "this model and size. Add one, with 0 if it had none."
        )
    total = forward | {"l1": forward["winner"], "l2": forward["loser"]}
    total |= {"l1_wins": forward["wins"], "l2_wins": back["wins"]}
    for column in WINS.extras:
        given = {forward[column], back[column]} - {None}
        if len(given) > 1:
            raise UserError(
                f"{back['place']}: {column} differs from that of the other direction, at "
                f"{forward['place']}. Give both the same value."
            )
        total[column] = next(iter(given), None)
    if total["pairs"] is not None and forward["wins"] + back["wins"] > total["pairs"]:
        raise UserError(
            f"{forward['place']}: the wins here and at {back['place']} add up to more than pairs. "
            "Correct one of them."
        )
    return total | {"confounded": bool(total["confounded"])}
