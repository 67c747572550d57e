"""Show how often each language won against each other one: in all, by category, and by its source's place."""

from collections.abc import Callable, Iterator, Sequence

import polars as pl

from crossneedle.analysis.conclusions import is_significant_as_in_paper
from crossneedle.analysis.findings import finding_of
from crossneedle.analysis.tallies import both_directions
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import Cell, CellStyle, LatexFile, Table, TableRow
from crossneedle.report.drawing.canvas import MARGIN, SMALL, WIDTH, Canvas, shortened, wrapped
from crossneedle.report.drawing.grid import Grid, Square, colour_key
from crossneedle.report.drawing.style import LOSING_TO_WINNING
from crossneedle.report.listings import PAPERS_TEST, Record, matrix_by_model, score
from crossneedle.report.phrases import flags_of
from crossneedle.report.results import ResultTables, claimed_wins, languages_in, leader_first
from crossneedle.report.topic import Chart, Topic
from crossneedle.report.words import language_name, one_line

# Beyond this many languages, one matrix fills the page.
_MOST_LANGUAGES_BY_MODEL = 32
_GAP = 12
_WINS = "Contrastive pairs that the row's language won against the column's"
_PAPERS_WIN_TABLES = {25000: "11", 1000: "17", 2500: "18", 5000: "19", 10000: "20"}


def _draw_matrices(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw a matrix of wins for all models together, and one for each."""
    claims = results.model_claims(condition)
    if not (claims["l1_wins"] + claims["l2_wins"]).sum():
        return None
    models, languages = results.models_in(claims), languages_in(claims)
    panels = [(shortened(results.label(model)), claims.filter(model=model)) for model in models]
    if len(models) > 1:
        together = (f"All {results.group(models)}", _together(results, condition))
        panels = [together, *panels] if len(languages) <= _MOST_LANGUAGES_BY_MODEL else [together]

    names = [language_name(language) for language in languages]
    room = WIDTH - 2 * MARGIN - Grid(names, names, 20, 20).label_width + _GAP
    least = len(languages) * (17 if len(languages) <= 8 else 7.5) + _GAP
    across = max(1, min(len(panels), int(room // least)))
    step = max(6.5, min(44, (room / across - _GAP) / len(languages)))
    grid = Grid(
        names, names if step > 40 or across == 1 else languages, step, min(step, 17 if across > 1 else 22)
    )
    pitch = max(room / across, grid.width + _GAP)
    width = max(WIDTH, 2 * MARGIN + grid.label_width + grid.width)
    canvas = Canvas(
        "Wins of each row's language over each column's", results.describe(condition), width=width
    )
    colour_key(canvas, LOSING_TO_WINNING, "The row's share of the pair's wins", "0%", "100%")
    for first in range(0, len(panels), across):
        row = panels[first : first + across]
        titles = [wrapped(title, pitch - _GAP / 2, SMALL, bold=True) for title, _ in row]
        top = canvas.y + 4 + 9 * max(map(len, titles))
        for index, (title, (_, rows)) in enumerate(zip(titles, row, strict=True)):
            x = MARGIN + grid.label_width + index * pitch
            for line, text in enumerate(reversed(title)):
                canvas.text(x, top - 5 - 9 * line, text, SMALL, bold=True)
            grid.draw(canvas, x, top, _squares(rows, languages), labelled=index == 0)
        canvas.y = top + grid.height + 8
    canvas.y -= 8
    canvas.note("Numbers: the wins of the row's language against the column's.")
    return canvas


def _together(results: ResultTables, condition: Condition) -> pl.DataFrame:
    """Return the pooled claims.

    Imported models have none, so their wins are added up and nothing is claimed.
    """
    pooled = results.overall_claims(condition)
    summed = results.model_claims(condition).group_by("l1", "l2")
    sums = pl.col("l1_wins", "l2_wins", "net_wins").sum(), pl.col("confounded").any()
    return (
        pooled if len(pooled) else summed.agg(*sums).with_columns(claimed=False, gap=pl.lit(None, pl.Float64))
    )


def _squares(rows: pl.DataFrame, languages: Sequence[str]) -> dict[tuple[int, int], Square]:
    """Return the squares of one matrix of wins, by the places of the winner and the loser in `languages`."""
    place = {language: index for index, language in enumerate(languages)}
    claimed = set(claimed_wins(rows))
    squares = {}
    for l1, l2, l1_wins, l2_wins, confounded in rows.select(
        "l1", "l2", "l1_wins", "l2_wins", "confounded"
    ).rows():
        for winner, loser, wins in ((l1, l2, l1_wins), (l2, l1, l2_wins)):
            colour = LOSING_TO_WINNING(wins / (l1_wins + l2_wins)) if l1_wins + l2_wins else Square().colour
            square = Square(colour, str(wins), (winner, loser) in claimed, bool(confounded))
            squares[place[winner], place[loser]] = square
    return squares


def _win_matrices(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the wins over all prompt languages twice: with our claims, and with the paper's marks."""

    def with_claim(row: Record) -> Cell:
        style: CellStyle = "bold" if row["winner"] == row["preferred"] else "plain"
        return Cell(str(row["wins"]), style, flags_of(finding_of(row)))

    def with_papers_mark(row: Record) -> Cell:
        style: CellStyle = "bold" if row["wins"] > row["losses"] else "plain"
        return Cell(
            str(row["wins"]), style if is_significant_as_in_paper(row) else "gray", flags_of(finding_of(row))
        )

    def matrix(rows: pl.DataFrame, cell: Callable[[Record], Cell]) -> tuple[list[str], list[TableRow]]:
        total = ("Sum", lambda line: str(sum(row["wins"] for row in line)))
        return matrix_by_model(results, rows, ("winner", "loser"), cell, last=total)

    claims = leader_first(results.model_claims(condition)).with_columns(
        preferred=pl.when("claimed").then("l1")
    )
    explanation = (
        "Bold: the study claims that the row's language is preferred. Where a model was run, that rests on a "
        "max-statistic sign-flip test of the gap, which also counts answers in pairs that neither won."
    )
    if results.imported:
        explanation += " Imported counts have a conservative, Holm-corrected binomial test."
    ours = matrix(both_directions(claims.drop("net_wins")), with_claim)
    yield Table(_WINS, *ours, explanation, latex=LatexFile("wins"), on_page=False)

    papers = matrix(results.table("tables/wins.tsv", condition), with_papers_mark)
    latex = LatexFile("paper-wins", paper_tables=_PAPERS_WIN_TABLES.get(condition.size, "11"))
    yield Table(
        _WINS, *papers, f"Bold: the row wins significantly. {PAPERS_TEST}", latex=latex, on_page=False
    )


def _by_category(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the table of wins in each category, unless this kind of study defines no caption for it."""
    if not (explanation := results.terms.beside_the_categories):
        return
    file = "tables/wins_by_category.tsv"
    counts = results.table(file, condition)
    categories = sorted(set(counts["category"]))
    confounded = set(results.model_claims(condition).filter("confounded").select("model", "l1", "l2").rows())
    rows = []
    for (model, l1, l2), own in counts.sort(results.model_order, "l1", "l2").group_by(
        "model", "l1", "l2", maintain_order=True
    ):
        scores = {
            name: score(won, lost) for name, won, lost in own.select("category", "l1_wins", "l2_wins").rows()
        }
        names = [results.label(model), f"{language_name(l1)} against {language_name(l2)}"]
        notes = ["confounded"] if (model, l1, l2) in confounded else []
        rows.append(
            TableRow(
                [*names, *(scores.get(name, "") for name in categories)],
                notes,
                models=[model],
                languages=(l1, l2),
            )
        )
    columns = ["Model", "Wins of", *(f"{one_line(category)}>" for category in categories)]
    yield Table("Wins by category", columns, rows, explanation, file, latex=LatexFile("wins-by-category"))


def _by_position(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield how often a language is followed when its source is first or second, and at each depth."""
    file = "tables/wins_by_position.tsv"
    rows = results.table(file, condition)
    places = {"order": ["first", "second"]}
    explanation = (
        "Of the answers that follow one source, the percentage that follow the row's language, when its "
        "source is the first or the second of the two."
    )
    # Two sources alone have no depth.
    if not rows["depth"].has_nulls():
        places["depth"] = ["early", "middle", "late"]
        explanation += " The other columns give the third of the haystack in which it stands."
    share = (100 * pl.col("wins").sum() / pl.col("answers").sum()).round().cast(int).cast(str)
    shares = pl.concat(rows.group_by("model", "language", place=place).agg(share=share) for place in places)
    across = [place for names in places.values() for place in names]
    matrix = matrix_by_model(results, shares, ("language", "place"), lambda row: row["share"], across=across)
    yield Table(
        "Answers by the place of a source", *matrix, explanation, file, latex=LatexFile("wins-by-position")
    )


_CAPTION = (
    "A language wins a pair if both answers follow it. "
    "Colour alone proves nothing: only outlined squares are "
    "claims. Where a model was run, the test takes the gap, "
    "which also counts answers in pairs that neither won."
)
TOPIC = Topic(
    "bias",
    charts=[Chart("wins", _CAPTION, _draw_matrices, folded=True)],
    tables=[_win_matrices, _by_category, _by_position],
)
