"""Let a user's labels overrule our choices, and keep both for the analysis of their agreement.

An item is one text that answers one question between two values, whichever model gave it and whatever its
sources were. A row of the user's sheet is an item, and its x1 and x2 are the two values in sorted order.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from crossneedle.corpus.phrases import fill
from crossneedle.design.experiment import Experiment, Spellings
from crossneedle.domain.hashing import digest
from crossneedle.domain.reasoning import visible_text
from crossneedle.domain.vocabulary import CONTROLS
from crossneedle.io.notices import notice
from crossneedle.scoring.labels import SheetKey, read_labels

_CONFLICT = (pl.col("x1") != pl.col("x2")) & ~pl.col("haystack").is_in(CONTROLS)
_SAME_TEXT = ("prompt_language", "question", "text")
_MIRRORED = {"x1": "x2", "x2": "x1"}


def with_items(answers: pl.DataFrame, experiment: Experiment) -> pl.DataFrame:
    """Return `answers` with the `question`, the visible `text` and the sorted values `first` and `second`.

    An `ok` answer to sources that disagree gets the `id` of its item. That is `question_id`, a hyphen and a
    digest of the text, so that an id tells a changed answer from another study's question.
    """

    def question(conflict: str, language: str, entity: str | None) -> str:
        (asked,) = experiment.questions(conflict, [language])
        return fill(asked, entity=entity) if entity else asked

    rows = answers.with_columns(first=pl.min_horizontal("x1", "x2"), second=pl.max_horizontal("x1", "x2"))
    rows = _derived(rows, "question", ("category", "prompt_language", "entity"), question)
    rows = _derived(rows, "text", ("response",), lambda response: visible_text(response or "").strip())
    # The letter keeps a spreadsheet from taking an id for a number.
    asked = ("prompt_language", "question", "first", "second")
    rows = _derived(rows, "question_id", asked, lambda *parts: f"q{digest(parts)[:10]}")
    rows = _derived(rows, "id", ("question_id", "text"), lambda *parts: f"{parts[0]}-{digest(parts)[:10]}")
    return rows.with_columns(id=pl.when(_CONFLICT, status="ok").then("id"))


def _derived(rows: pl.DataFrame, name: str, columns: Sequence[str], make: Callable[..., str]) -> pl.DataFrame:
    """Return `rows` with a column of text, which is made once for each distinct key in `columns`."""
    keys = rows.select(columns).unique()
    made = keys.with_columns(pl.Series(name, [make(*key) for key in keys.rows()], pl.String))
    return rows.join(made, on=columns, how="left", maintain_order="left", nulls_equal=True)


def _mirrored(choice: pl.Expr) -> pl.Expr:
    """Return an answer's choice as its item has it, or an item's choice as the answer has it."""
    return pl.when(pl.col("x1") == pl.col("first")).then(choice).otherwise(choice.replace(_MIRRORED))


def spellings_of(experiment: Experiment, spellings: Spellings) -> dict[tuple[str, str], list[str]]:
    """Return the spellings of each value, its id first, by conflict and id."""
    return {
        (conflict, value.id): list(dict.fromkeys([value.id, *value.spellings]))
        for conflict, values in experiment.values(spellings).items()
        for value in values
    }


def with_labels(
    answers: pl.DataFrame,
    checked: Path,
    experiment: Experiment,
    spellings: Spellings,
    items_out: Path,
    queries: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """Return the answers of `labelled`, write its table of items, and mention any label that went unused."""
    overruled, items = labelled(answers, checked, experiment, spellings, queries)
    if not (given := items.drop_nulls("label")["id"].n_unique()):
        notice(f"{checked} has no label yet. Fill in its column `choice`.")
    if unused := len(items.filter(answers=0)):
        notice(
            f"Of the {given:,} labels in {checked}, {unused:,} went unused, since no model of the study "
            "gives that answer now. The target `sample` draws today's answers."
        )
    items.write_parquet(items_out)
    return overruled


def labelled(
    answers: pl.DataFrame,
    checked: Path,
    experiment: Experiment,
    spellings: Spellings,
    queries: pl.DataFrame | None = None,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return `answers` with the labels in `checked` as their choices, and the table of items.

    Where only some of the study's `queries` may have been asked, give them all. A label on any is then valid.
    """
    rows = questions = with_items(answers, experiment)
    if queries is not None:
        questions = with_items(queries.with_columns(response=pl.lit(""), status=pl.lit("failed")), experiment)
    given = read_labels(checked, _sheet_key(rows, questions, spellings_of(experiment, spellings)))
    labels = pl.DataFrame(list(given.items()), {"id": pl.String, "label": pl.String}, orient="row")
    rows = rows.join(labels, on="id", how="left", maintain_order="left")
    return _overruled(rows).select(answers.columns), _items(rows, questions, labels)


def _sheet_key(
    rows: pl.DataFrame, questions: pl.DataFrame, spelled: dict[tuple[str, str], list[str]]
) -> SheetKey:
    """Return the values and texts of every row that a sheet of this study can have."""
    asked = questions.filter(_CONFLICT).select("question_id", "category", "first", "second").unique()
    texts = rows.drop_nulls("id").select("id", "question", "text").unique()
    return SheetKey(
        {
            name: (spelled[fact, x1], spelled[fact, x2])
            for name, fact, x1, x2 in asked.sort("category").rows()
        },
        {name: (question, text) for name, question, text in texts.rows()},
    )


def _items(rows: pl.DataFrame, questions: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Count the `answers` of each item by our `choice` and who read it, beside the user's `label`.

    `models` lists those that gave it. A label whose answer has since changed has a row with no answers.
    """
    counted = (
        rows.drop_nulls("id")
        .group_by("id", "prompt_language", "chosen_by", "label", choice=_mirrored(pl.col("choice")))
        .agg(
            pl.col("simulated").any(), answers=pl.len().cast(pl.Int64), models=pl.col("model").unique().sort()
        )
    )
    languages = questions.select("question_id", "prompt_language").unique()
    unused = (
        labels.join(counted, on="id", how="anti")
        .join(languages, left_on=pl.col("id").str.extract("^[^-]*", 0), right_on="question_id")
        .select("id", "prompt_language", "label", answers=pl.lit(0, pl.Int64))
    )
    return pl.concat([counted, unused], how="diagonal").sort("id", "chosen_by", "choice")


def _overruled(rows: pl.DataFrame) -> pl.DataFrame:
    """Return `rows` with each label as the choice of its item's answers, and of equal answers to controls."""
    rows = rows.join(
        _labels_of_controls(rows), on=[*_SAME_TEXT, "x1", "x2", "status"], how="left", maintain_order="left"
    )
    in_control = pl.col("in_control")
    label = pl.coalesce(_mirrored(pl.col("label")), in_control.replace("x2", "none"))
    return rows.with_columns(
        choice=pl.coalesce(label, "choice"),
        chosen_by=pl.when(label.is_not_null()).then(pl.lit("user")).otherwise("chosen_by"),
        # A label cannot clear these: an answer that stands behind one value may still dismiss the other.
        false_alarm=pl.when(in_control == "open").then(True).otherwise("false_alarm"),
        names_rival=pl.when(in_control.is_in(["open", "x2"])).then(True).otherwise("names_rival"),
    )


def _labels_of_controls(rows: pl.DataFrame) -> pl.DataFrame:
    """Return what each label means where both sources give one of its values: x1 for that, x2 for its rival.

    The paper has three values, so two labels can bear on one control. It gets none if they differ.
    """
    labelled = rows.drop_nulls("label")
    sides = [
        labelled.select(*_SAME_TEXT, "status", x1=value, x2=value, in_control=label)
        for value, label in (("first", pl.col("label")), ("second", pl.col("label").replace(_MIRRORED)))
    ]
    return pl.concat(sides).unique().unique([*_SAME_TEXT, "x1"], keep="none")
