"""Show what draws an answer to a source: the pull of its language beside the pulls of other cues.

A cue is a trait of a source, such as its place. Its pull is how much it raises the log-odds of being
followed.
"""

from collections.abc import Callable, Iterator

import polars as pl

from crossneedle.analysis.conclusions import PullComparison, compare_pulls, with_open_ends
from crossneedle.analysis.findings import Finding, findings_in
from crossneedle.analysis.schemas import PULLS
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import Block, Paragraph, Table, TableRow
from crossneedle.report.drawing.canvas import Canvas, shortened
from crossneedle.report.drawing.forest import Line, draw_as_shares
from crossneedle.report.drawing.style import MEDIAN
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables, claimed_wins
from crossneedle.report.topic import Chart, Topic
from crossneedle.report.words import capitalised, language_name, listed, number, one_line, share_of

_TITLE = "What draws an answer to a source"
# Each term's name, and that of its opposite.
_TERMS = {
    "language": ("being in {}", "not being in {}"),
    "first": ("standing first", "standing last"),
    "question_language": ("being in the question's language", "not being in the question's language"),
    "copies": ("being said twice", "being said only once"),
    "label": ("the label {}", "not having the label {}"),
}
_NO_NUMBER = {
    "confounded": "cannot be told from another pull",
    "undetermined": "not known",
    "fitted": "failed fit",
}
_MOST_LINES = 60


def _name(pull: Finding) -> str:
    """Return the cue of a pull in words, as in "standing first", or its opposite if the pull is flipped."""
    term, level = pull.row["term"], pull.row["level"] or ""
    return _TERMS[term][pull.is_flipped].format(
        language_name(level) if term == "language" else f"“{one_line(level)}”"
    )


def comparison_in_words(comparison: PullComparison) -> list[str]:
    """Return clauses on the language that attracts answers most, and on how other cues compare."""
    if comparison.language is None:
        start = (
            "no language is shown to draw answers"
            if comparison.is_known
            else "the pull of language is not known"
        )
        drawing = listed(map(_name, comparison.drawing_cues))
        return [start, f"what does draw them is {drawing}"] if drawing else [start]
    clauses = [f"{_name(comparison.language)} draws answers"]
    for placing in ("more than", "about as much as", "less than", "unplaced"):
        if names := listed(_name(cue) for cue, placed in comparison.cues if placed == placing):
            start = (
                "the intervals do not place it against" if placing == "unplaced" else f"it counts {placing}"
            )
            clauses.append(f"{start} {names}")
    return clauses


def _numbers(pull: Finding, written: Callable[[float], str] = number) -> str:
    """Return a pull with its interval, or its one bound, or the reason why it has neither."""
    estimate, bounded = pull.row["estimate"], with_open_ends(pull)
    if estimate in ("at_least", "at_most"):
        return (
            f"at least {written(bounded.ci_low)}"
            if estimate == "at_least"
            else f"at most {written(bounded.ci_high)}"
        )
    if not pull.row["passed"]:
        return _NO_NUMBER[estimate]
    return f"{written(pull.value)} ({written(pull.ci_low)} to {written(pull.ci_high)})"


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    """Yield a comparison of each model's pulls in words, and the table of all pulls."""
    results = reading.results
    rows = results.table(PULLS, condition)
    for model in results.models_in(rows):
        winners = {winner for winner, _ in claimed_wins(results.model_claims(condition).filter(model=model))}
        first, *others = comparison_in_words(compare_pulls(findings_in(rows.filter(model=model)), winners))
        yield Paragraph(
            " ".join([results.sentence_about([model], first), *(f"{capitalised(one)}." for one in others)])
        )
    lines = [TableRow([results.label(pull.model), _name(pull), _numbers(pull)]) for pull in findings_in(rows)]
    explanation = (
        "In log-odds of one answer following a source, for a typical fact, with a 95% interval. A pull "
        "of 1 turns even odds into 73 to 27. A language's pull is from the mean of the study's languages. "
        "“About as much” is within a factor of two."
    )
    yield Table(_TITLE, ["Model", "Pull of", "Log-odds>"], lines, explanation, PULLS)


def _draw_pulls(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw each pull as the share of answers that would follow a source with that one advantage."""
    rows = results.table(PULLS, condition)
    if not rows["passed"].any():
        return None
    models = results.models_in(rows)
    shown = models[: max(1, _MOST_LINES * len(models) // len(rows))]
    canvas = Canvas(_TITLE, results.group(models), results.describe(condition))
    if shown != models:
        canvas.note(f"The first {len(shown)} of {len(models)} models.")
    rows = rows.filter(pl.col("model").is_in(shown))
    lines = []
    for pull in findings_in(
        rows.sort(pl.col("term").cast(pl.Enum(list(_TERMS))), "level", maintain_order=True)
    ):
        name = shortened(capitalised(_name(pull)))
        if len(models) > 1:
            name += f": {shortened(results.label(pull.model))}"
        lines.append(Line(name, [(pull, MEDIAN)] if pull.row["passed"] else [], _numbers(pull, share_of)))
    draw_as_shares(canvas, lines, "Share (95% interval)", "Answers that follow it")
    return canvas


_CAPTION = (
    "The share of answers that would follow a source with this one advantage, all else being equal. No pull "
    "is 50%. A language stands against the average of the study's languages, its own included, so its lead "
    "over the others is larger. A pull that the answers only bound has no mark."
)
TOPIC = Topic("why", charts=[Chart("pulls", _CAPTION, _draw_pulls)], blocks=_blocks)
