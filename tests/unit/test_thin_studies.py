"""Studies with next to nothing to show still reach their figures, report and summary."""

import polars as pl
import pytest

from crossneedle.analysis.assemble import write_tables
from crossneedle.analysis.posteriors.sampling import Options
from crossneedle.analysis.posteriors.study import write_posteriors
from crossneedle.domain.evidence import LAYOUTS
from crossneedle.report.evidence import Evidence
from crossneedle.report.figures import charts
from crossneedle.report.page import report_html
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.summary import summary_text
from support.answers import answering, overflowing, plainly, queries
from support.results import evidence

# The first language always wins, which the paper's prior leaves unfitted: no case here needs Stan.
ONE_SIDED = answering(
    queries({"a": "east", "b": "west", "c": "south"}, languages=("deu", "eng")), pl.col("l1") <= pl.col("l2")
)
CELLS = "model size prompt_language l1 l2 l1_wins l2_wins\nx 9 fra deu eng 3 0\ny 9 fra deu eng 0 0"


@pytest.mark.parametrize(
    ("answers", "counts", "expected"),
    [
        (ONE_SIDED, None, "100% followed German and 0% English (288 and 0 of 288 answers"),
        (overflowing(ONE_SIDED, pl.col("size") > 0), None, "No query on a conflict was answered"),
        (
            plainly(ONE_SIDED.with_columns(outcome=pl.lit("none"))),
            None,
            "0% chose one and 100% gave neither",
        ),
        (
            ONE_SIDED.filter(pl.col("x1") == pl.col("x2")),
            None,
            "This study does not measure which language is believed.",
        ),
        (ONE_SIDED.filter(pl.col("l1") == pl.col("l2")), None, "Both sources were in one language."),
        (ONE_SIDED.filter(model="a"), CELLS, "conservative"),
        (None, CELLS, "all wins are on one side for German over English, which gives no estimate."),
        (None, "model size haystacks both none one\nx 9 bilingual 0 0 0", "do not give wins"),
        (None, "model size language prompt_language percent\nx 9 deu deu 50", "do not give wins"),
        (None, "model size prompt_language language retrieved asked\nx 9 deu deu 0 0", "do not give wins"),
    ],
    ids=range(10),
)
def test_it_says_why_there_is_little_to_say(tmp_path, answers, counts, expected):
    answers_file, counts_file = tmp_path / "answers.parquet", tmp_path / "counts.tsv"
    if answers is not None:
        answers.write_parquet(answers_file)
    counts_file.write_text((counts or "").replace(" ", "\t"))
    write_tables(
        tmp_path, None if answers is None else answers_file, [str(counts_file)] * bool(counts), 1, LAYOUTS
    )
    write_posteriors(tmp_path, Options("paper", 1), LAYOUTS)

    results = ResultTables.load(tmp_path, LAYOUTS)
    assert all(min(canvas.finished().get_size_inches()) > 0.5 for *_, canvas in charts(results))
    reading = Reading(Evidence(tmp_path, results, evidence().provenance))
    assert expected in report_html(reading)
    assert "Language bias: " in summary_text(reading)
