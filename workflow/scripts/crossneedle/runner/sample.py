"""Write the sheet of the target `sample`, and never lose what a user has typed into an earlier one.

The sheet is no rule's output, since Snakemake would delete it.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from crossneedle.analysis.sample import draw_items, shuffled
from crossneedle.config.schema import Study
from crossneedle.design.experiment import Experiment
from crossneedle.domain.conflicts import QUANTITY_KINDS
from crossneedle.domain.errors import UserError
from crossneedle.io.files import file_digest, write_bytes, write_text
from crossneedle.io.tables import InputRow
from crossneedle.report.sheet import workbook
from crossneedle.report.words import counted
from crossneedle.runner.outdated import keep_a_copy
from crossneedle.scoring.checked import spellings_of, with_items
from crossneedle.scoring.labels import labelled_rows

SHEET = "sample.xlsx"
_AS_WRITTEN = "work/sample.sha256"


def write_sample(study: Study, experiment: Experiment, results: Path) -> str:
    """Write the sheet, with the labels of `checked` and new answers. Return what to tell the user."""
    sheet, record = results / SHEET, results / _AS_WRITTEN
    is_edited = sheet.exists() and not (record.exists() and record.read_text() == file_digest(sheet))
    if is_edited and (unread := _labels_in(sheet) - _labels_in(study.checked)):
        return (
            f"{sheet} stays as it is, since it has {counted(len(unread), 'label')} that the study does not "
            f"read.\nNext: {_how_to_use(sheet, study)} For a new sheet instead, move this one away."
        )
    answers = with_items(pl.read_parquet(results / "answers.parquet", glob=False), experiment).drop_nulls(
        "id"
    )
    if answers.is_empty():
        raise UserError(
            "sample: the study has no answer to sources that disagree, so there is nothing to label. "
            "Keep bilingual_conflict in `haystacks`, and see `status` in answers.parquet."
        )
    is_labelled = pl.col("chosen_by").eq_missing("user")
    new = draw_items(answers.filter(~is_labelled), study.seed)
    old = shuffled(answers.filter(is_labelled)["id"].unique().to_list(), study.seed)
    if not new:
        return f"{study.checked} labels every different answer of the study, so there is none left to draw."
    given = {row.cells["id"].lower(): row.cells for row in _labelled(study.checked)}
    # Labels stay as they were typed: our word `open` would be unclear where a value is "open".
    rows = [
        row | {"choice": given.get(row["id"], {}).get("choice", "")}
        for row in _rows(answers, [*new, *old], spellings_of(experiment, study.spellings))
    ]
    # A label that is unused now serves again if its answer comes back.
    content = workbook([*rows, *(given[name] for name in sorted(given.keys() - set(old)))])
    lines = [f"The sheet as you left it is in {keep_a_copy(results, sheet)}."] if is_edited else []
    try:
        write_bytes(sheet, content)
    except OSError as error:
        raise UserError(f"Cannot write {sheet}: {error.strerror}. Close it, and run again.") from None
    write_text(record, file_digest(sheet))
    kept = f", above your {counted(len(given), 'label')}" if given else ""
    lines.append(f"Wrote {sheet}, with {counted(len(new), 'answer')} to label{kept}.")
    lines.append(
        f"Next: fill in its column `choice`, as its second sheet explains. Then {_how_to_use(sheet, study)}"
    )
    return "\n".join(lines)


def _labelled(path: Path | None) -> list[InputRow]:
    return labelled_rows(path) if path else []


def _labels_in(path: Path | None) -> set[tuple[str, str]]:
    """Return each id and label of a file as they were typed, or none if there is no file."""
    return {(row.cells["id"].lower(), row.cells["choice"].lower()) for row in _labelled(path)}


def _how_to_use(sheet: Path, study: Study) -> str:
    """Return a clause on how to make the study read the labels in the sheet."""
    if study.checked and study.checked.resolve() == sheet.resolve():
        return "run the study again."
    name = sheet if re.fullmatch(r"[\w./-]+", str(sheet)) else json.dumps(str(sheet), ensure_ascii=False)
    return f"put the line `checked: {name}` in the config, and run the study again."


def _rows(
    answers: pl.DataFrame, ids: Sequence[str], spelled: Mapping[tuple[str, str], list[str]]
) -> Iterator[dict[str, str]]:
    """Yield the sheet's row for each id. Nothing in it depends on our choice, the model or the sources."""
    drawn = answers.filter(pl.col("id").is_in(ids)).sort("category").unique("id", keep="first")
    items = {item["id"]: item for item in drawn.to_dicts()}
    for item in map(items.__getitem__, ids):
        values = [spelled[item["category"], item[side]] for side in ("first", "second")]
        others = [f"x{side}: {', '.join(one[1:])}" for side, one in enumerate(values, start=1) if one[1:]]
        yield {
            "id": item["id"],
            "language": item["prompt_language"],
            "question": item["question"],
            "response": item["text"],
            "x1": item["first"],
            "x2": item["second"],
            "spellings": "" if item["kind"] in QUANTITY_KINDS else "\n".join(others),
        }
