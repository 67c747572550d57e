"""What could make the numbers wrong: retrieval, unanswered queries and the fits."""

from collections.abc import Iterator

import polars as pl

from crossneedle.domain.vocabulary import STATUSES
from crossneedle.report.blocks import Block, Paragraph, Row, Table, picture
from crossneedle.report.conditions import Condition
from crossneedle.report.drawing.canvas import MARGIN, SMALL, WIDTH, Canvas, shortened, widest
from crossneedle.report.drawing.grid import Grid, Square, colour_key
from crossneedle.report.drawing.style import POOR_TO_GOOD
from crossneedle.report.latex import tex
from crossneedle.report.latex.layout import Float
from crossneedle.report.reading import Reading
from crossneedle.report.results import Results
from crossneedle.report.topic import Topic
from crossneedle.report.words import language_name

_CONTROLS, _STATUSES = "tables/control_retrieval.tsv", "tables/statuses_by_language.tsv"
_ROLES = {"haystack": "Sources", "prompt": "Question"}
_PANELS = {"language": "By language of the sources", "prompt_language": "By language of the question"}
# The columns of the fits' diagnostics, each with its heading and its format.
_DIAGNOSTICS = {
    "rhat": ("R-hat>", ".3f"),
    "ess_bulk": ("Bulk ESS>", ",.0f"),
    "ess_tail": ("Tail ESS>", ",.0f"),
    "divergences": ("Divergences>", ","),
    "attempts": ("Attempts>", ","),
}


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    controls: list[Block] = list(picture(reading, "control_retrieval", condition))
    yield from controls or [
        Paragraph("There is no control here to show that the models can read each language.")
    ]
    yield _statuses(reading.results, condition)
    yield _fits(reading.results, condition)


def _statuses(results: Results, condition: Condition) -> Table:
    statuses, rows = results.table(_STATUSES, condition), []
    for row in statuses.filter((pl.col("ok") < pl.col("queries")).any().over("model")).to_dicts():
        where = f"{_ROLES[row['role']]} in {language_name(row['language'])}"
        counts = (f"{row[name]:,}" for name in ("queries", "overflow", "cut_off", "refused", "failed"))
        rows.append(Row([results.label(row["model"]), where, *counts]))
    columns = ["Model", "Language", "Queries>", "Overflow>", "Cut off>", "Refused>", "Failed>"]
    return Table("Unanswered queries", columns, rows, file=_STATUSES)


def _fits(results: Results, condition: Condition) -> Table:
    file = "posteriors/diagnostics.tsv"
    fits, rows = results.table(file, condition), []
    for fit in fits.to_dicts():
        cells = [
            "" if fit[key] is None else format(fit[key], form) for key, (_, form) in _DIAGNOSTICS.items()
        ]
        notes = ["failed fit"] * (not fit["passed"]) + ["simulated"] * fit["simulated"]
        rows.append(Row([fit["fit"].replace("_", " "), *cells], notes))
    title = f"Convergence of the fits: {'passed' if fits['passed'].all() else 'failed'}"
    explanation = (
        "A fit passes with R-hat at most 1.01, effective sample sizes of 400 or more, and no divergence."
    )
    return Table(title, ["Fit", *(heading for heading, _ in _DIAGNOSTICS.values())], rows, explanation, file)


def _retrieval(results: Results, condition: Condition) -> Canvas | None:
    """How often each model found a value on which the sources agree, by language."""
    if (rows := results.table(_CONTROLS, condition)).is_empty():
        return None
    models = results.models_in(rows)
    labels = [shortened(results.label(model)) for model in models]
    left = MARGIN + widest(labels, SMALL) + 4
    tags = {column: sorted(set(rows[column])) for column in _PANELS}
    most = max(map(len, tags.values()))
    beside = left + 2 * 30 * most + 16 <= WIDTH
    step = 30 if beside else max(8.5, min(48, (WIDTH - MARGIN - left) / most))
    step = min(48, (WIDTH - MARGIN - left - 16) / (2 * most)) if beside else step
    width = max(WIDTH, left + step * most + MARGIN)
    canvas = Canvas("Right answers when the sources agree", results.describe(condition), width=width)
    colour_key(canvas, POOR_TO_GOOD, f"Answers that give the {results.terms.value}", "0%", "100%")
    x, top = left, canvas.y + 4
    for column, title in _PANELS.items():
        grid = Grid(labels, [language_name(tag) for tag in tags[column]], step, 14)
        counts = rows.group_by("model", column).agg(pl.col("retrieved", "asked").sum())
        squares = {
            (models.index(model), tags[column].index(tag)): _square(retrieved, asked)
            for model, tag, retrieved, asked in counts.rows()
        }
        canvas.text(x, top + 3, title, SMALL, bold=True)
        grid.draw(canvas, x, top + 10, squares, labelled=x == left)
        canvas.y = max(canvas.y, top + 10 + grid.height)
        x, top = (x + max(step * most, 116) + 16, top) if beside else (x, canvas.y + 10)
    return canvas


def _square(retrieved: int, asked: int) -> Square:
    if not asked:
        return Square(text="–")
    return Square(POOR_TO_GOOD(retrieved / asked), f"{100 * retrieved / asked:.0f}")


@tex.for_each_condition
def _retrieval_latex(rows: pl.DataFrame) -> Iterator[Float]:
    same = rows["asked"].n_unique() == 1
    text = pl.col("retrieved").cast(str) if same else pl.format("{}/{}", "retrieved", "asked")
    out_of = rows["asked"][0] if same else "the queries that were answered"
    caption = (
        f"Correct answers, out of {out_of}, where both sources agree and the whole haystack is in the "
        "column's language."
    )
    sheet = tex.matrix_by_model(
        rows.with_columns(text=text), ("prompt_language", "language"), corner="Prompt"
    )
    yield Float(("control-retrieval",), caption, [sheet], "21")


@tex.for_each_condition
def _statuses_latex(rows: pl.DataFrame) -> Iterator[Float]:
    for (role,), part in tex.groups(rows, "role"):
        counts = part.unpivot(list(STATUSES), index=["model", "simulated", "language"], value_name="text")
        whose = "question is in" if role == "prompt" else "haystack holds"
        caption = f"Statuses of the queries whose {whose} the row's language."
        sheet = tex.matrix_by_model(counts, ("language", "variable"), columns=STATUSES)
        yield Float(("statuses-by-language", role), caption, [sheet])


TOPIC = Topic(
    "checks",
    "Checks: reading, lost answers and convergence",
    "Checks",
    _blocks,
    folded=True,
    figures={"control_retrieval": _retrieval},
    latex=[(_CONTROLS, _retrieval_latex), (_STATUSES, _statuses_latex)],
)
