"""Show what could make the numbers wrong: poor retrieval, unanswered queries and failed fits."""

from collections.abc import Iterator

import polars as pl

from crossneedle.analysis.schemas import COMPREHENSION
from crossneedle.domain.factors import Condition
from crossneedle.domain.vocabulary import STATUSES
from crossneedle.report.blocks import Block, LatexFile, Paragraph, Table, TableRow
from crossneedle.report.drawing.canvas import MARGIN, SMALL, WIDTH, Canvas, shortened, widest
from crossneedle.report.drawing.grid import Grid, Square, colour_key
from crossneedle.report.drawing.style import POOR_TO_GOOD
from crossneedle.report.listings import Record, matrix_by_model, share_with_interval
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import Chart, Topic
from crossneedle.report.words import language_name

_CONTROLS, _STATUSES = "tables/control_retrieval.tsv", "tables/statuses_by_language.tsv"
_ROLES = {"haystack": "Sources in", "prompt": "Question in"}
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
    """Yield a note if the study has no answered control."""
    if not any(reading.results.table(one, condition)["asked"].sum() for one in (_CONTROLS, COMPREHENSION)):
        yield Paragraph("There is no control here to show that the models can read each language.")


def _comprehension(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield how often each model took a source's value, and not a decoy's."""
    rows = [
        TableRow(
            [
                results.label(row["model"]),
                *map(language_name, (row["language"], row["prompt_language"])),
                *(f"{row[count]:,}" for count in ("asked", "with_value")),
                share_with_interval(row),
            ]
        )
        for row in results.table(COMPREHENSION, condition).to_dicts()
    ]
    yield Table(
        "Sources told from a decoy",
        ["Model", "Sources in", "Question in", "Answers>", "With a value>", "Right (95% interval)>"],
        rows,
        "The decoy is another fact's passage, with the rival value. Copying values unread gets 50% at most.",
        COMPREHENSION,
        most_rows=300,
        latex=LatexFile("comprehension"),
    )


def _statuses(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield what became of the queries, by language. The page shows it only if some were not answered."""
    statuses = results.table(_STATUSES, condition)
    is_short = pl.col("ok") < pl.col("queries")
    for role, heading in _ROLES.items():
        rows = []
        for row in (
            statuses.filter(role=role).sort(~is_short.any().over("model"), maintain_order=True).to_dicts()
        ):
            counts = (f"{row[name]:,}" for name in ("queries", *STATUSES))
            rows.append(TableRow([results.label(row["model"]), language_name(row["language"]), *counts]))
        yield Table(
            f"Statuses of the queries, by language of the {'question' if role == 'prompt' else 'sources'}",
            [
                "Model",
                heading,
                "Queries>",
                *(f"{status.replace('_', ' ').capitalize()}>" for status in STATUSES),
            ],
            rows,
            file=_STATUSES,
            latex=LatexFile("statuses-by-language", [role]),
            on_page=len(statuses.filter(is_short)) > 0,
        )


def _fits(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the convergence diagnostics of the fits."""
    file = "posteriors/diagnostics.tsv"
    fits, rows = results.table(file, condition), []
    for fit in fits.to_dicts():
        cells = [
            "" if fit[key] is None else format(fit[key], form) for key, (_, form) in _DIAGNOSTICS.items()
        ]
        rows.append(TableRow([fit["fit"].replace("_", " "), *cells], [] if fit["passed"] else ["failed fit"]))
    title = "Every fit converged" if fits["passed"].all() else "A fit did not converge"
    explanation = (
        "A fit has converged with R-hat at most 1.01, "
        "effective sample sizes of 400 or more, and no divergence."
    )
    yield Table(title, ["Fit", *(heading for heading, _ in _DIAGNOSTICS.values())], rows, explanation, file)


def _draw_retrieval(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw how often each model found a value on which the sources agree, by language."""
    if not (rows := results.table(_CONTROLS, condition))["asked"].sum():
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
    """Return the square for a share of right answers, or a dash if no query was answered."""
    if not asked:
        return Square(text="–")
    return Square(POOR_TO_GOOD(retrieved / asked), f"{100 * retrieved / asked:.0f}")


def _papers_retrieval(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the paper's table 21: the right answers to the controls, by both languages."""
    rows = results.table(_CONTROLS, condition)
    are_alike = rows["asked"].n_unique() == 1

    def cell(row: Record) -> str:
        return str(row["retrieved"]) if are_alike else f"{row['retrieved']}/{row['asked']}"

    out_of = rows["asked"][0] if are_alike else "the queries that were answered"
    yield Table(
        f"Correct answers, out of {out_of}",
        *matrix_by_model(results, rows, ("prompt_language", "language"), cell, corner="Prompt"),
        "Both sources agree, and the whole haystack is in the column's language.",
        latex=LatexFile("control-retrieval", paper_tables="21"),
        on_page=False,
    )


_CAPTION = (
    "In percent. A dark square marks a language that the model reads poorly, which can look like a bias. "
    "A dash means that no query was answered."
)
TOPIC = Topic(
    "checks",
    "Checks: reading, lost answers and convergence",
    "Checks",
    charts=[Chart("control_retrieval", _CAPTION, _draw_retrieval)],
    blocks=_blocks,
    tables=[_papers_retrieval, _comprehension, _statuses, _fits],
    folded=True,
    survives_a_stop=True,
)
