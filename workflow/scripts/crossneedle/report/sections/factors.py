"""Name scripts compared, and prompts compared."""

from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from crossneedle.figures.estimates import estimates_in
from crossneedle.figures.results import Condition, Results
from crossneedle.figures.words import interval, language_name, number, one_line
from crossneedle.report.blocks import Block, Paragraph, Row, Section, Table, picture, warnings
from crossneedle.report.questions.factors import measure_name
from crossneedle.report.reading import Reading
from crossneedle.report.sections.listings import INTERVAL_COLUMNS, interval_cells, notes_on, p_value

_TESTS, _SIZES = "tables/contrasts.tsv", "posteriors/contrasts.tsv"
_INTRODUCTIONS = {
    "name_script": (
        "With native names, each needle spells its person in its own language's script. A dislike of a "
        "script shows as a change between the two. A dislike of a language shows in both alike."
    ),
    "prompt": (
        "The same haystacks were asked with each prompt. An answer that names both people is no win, so a "
        "prompt can lower a language's net wins and leave its strength in the remaining pairs as it was."
    ),
}
_LEVELS = {"name_script": "Names", "prompt": "Prompt"}


def _blocks(factor: str, reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    if not (levels := results.levels(factor, condition)):
        return
    yield Paragraph(_INTRODUCTIONS[factor])
    yield from picture(reading, f"{factor}s", levels[0])
    yield from warnings(reading, f"{factor}s", condition)
    yield from _tests(results, factor, levels)
    yield from _sizes(results, factor, levels)


def _tests(results: Results, factor: str, levels: Sequence[Condition]) -> Iterator[Table]:
    tests = results.contrasts(_TESTS, factor, levels)
    rows = [
        Row(
            [
                results.whose(row),
                one_line(row[factor]),
                measure_name(row).removeprefix("the "),
                f"{number(row['baseline_mean'], 2)} → {number(row['mean'], 2)}",
                "" if row["ci_low"] is None else interval(row["ci_low"], row["ci_high"], 2),
                f"{row['pairs']:,}",
                "" if row["p_adjusted"] is None else p_value(row["p_adjusted"]),
            ],
            ["claimed"] * row["claimed"] + ["confounded"] * row["confounded"],
            row["claimed"],
        )
        for row in tests.sort(
            ~pl.col("claimed"), "p_adjusted", nulls_last=True, maintain_order=True
        ).to_dicts()
    ]
    if rows:
        columns = ["Model", _LEVELS[factor], "Measure", "Mean>", "Change, 95%>", "Pairs>", "Adjusted p>"]
        explanation = (
            "Means are per contrastive pair. A net win is 1 for a win, −1 for a loss, and otherwise 0. "
            "Margins are not tested."
        )
        yield Table(
            f"Tests against {one_line(getattr(levels[0], factor))}", columns, rows, explanation, _TESTS
        )


def _sizes(results: Results, factor: str, levels: Sequence[Condition]) -> Iterator[Table]:
    sizes = results.contrasts(_SIZES, factor, levels)
    estimates = estimates_in(sizes.with_columns(l1="language", l2="language"))
    rows = [
        Row(
            [results.whose(row), one_line(row[factor]), language_name(each.l1), *interval_cells(each)],
            notes_on(each),
        )
        for each, row in zip(estimates, sizes.to_dicts(), strict=True)
    ]
    if rows:
        title = f"Changes in strength against {one_line(getattr(levels[0], factor))}, in log-odds"
        yield Table(title, ["Model", _LEVELS[factor], "Language", *INTERVAL_COLUMNS], rows, file=_SIZES)


SECTIONS = (
    Section("name_scripts", "The script of the names", "Name script", partial(_blocks, "name_script")),
    Section("prompts", "Prompts side by side", "Prompts", partial(_blocks, "prompt")),
)
