"""Show how often the user's own labels agree with our choices, and which claims the rest could explain."""

from collections.abc import Iterator

import polars as pl

from crossneedle.analysis.findings import findings_in
from crossneedle.analysis.schemas import AGREEMENT, ALL_LANGUAGES, MISREADINGS
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import Block, LatexFile, Paragraph, Table, TableRow
from crossneedle.report.phrases import interval_of, name_of
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import Topic
from crossneedle.report.words import counted, in_points, language_name, percent


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    """Yield the agreement in words, and what it means for the claims."""
    results = reading.results
    for row in results.table(AGREEMENT).filter(language=ALL_LANGUAGES).to_dicts():
        if row["checked"]:
            yield Paragraph(
                f"Your labels agree with our choice in {row['agreed']:,} of "
                f"{counted(row['checked'], 'checked answer')}. Weighted to all the answers that we gave a "
                f"choice, that is {percent(row['agreement'])} ({_interval(row['ci_low'], row['ci_high'])}). "
                f"Every result here uses your labels. {_on_claims(results)}".rstrip()
            )
        else:
            yield Paragraph("No label is on an answer that we gave a choice, so there is nothing to compare.")
        if row["unjudged"]:
            yield Paragraph(
                f"You labelled {counted(row['unjudged'], 'answer')} that we had left unjudged. Such a label "
                "is used, and counts as neither agreement nor disagreement."
            )
        if row["unused"]:
            yield Paragraph(
                f"{counted(row['unused'], 'label')} went unused, since no model of the study gives that "
                "answer now."
            )


def _on_claims(results: ResultTables) -> str:
    """Return a sentence on whether the disagreement could explain a claim, or "" if nothing is claimed."""
    claims, overall = results.misreadings().filter("claimed"), results.table(AGREEMENT).row(-1, named=True)
    if claims.is_empty():
        return ""
    if vanishing := len(claims.filter("could_vanish")):
        return f"The disagreement could explain {vanishing:,} of {counted(len(claims), 'claimed gap')}."
    if overall["agreed"] == overall["checked"]:
        return "There is no disagreement that could explain a claimed gap, unless it is too rare to show."
    return "At the rates found, the disagreement could not explain any claimed gap."


def _interval(low: float, high: float) -> str:
    return f"{percent(low)} to {percent(high)}"


def _agreement_table(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the agreement for each language of the questions."""
    rows = []
    for row in results.table(AGREEMENT).to_dicts():
        is_all = row["language"] == ALL_LANGUAGES
        shares = ["not checked", ""]
        if row["checked"]:
            shares = [percent(row["agreement"]), _interval(row["ci_low"], row["ci_high"])]
        name = "All" if is_all else language_name(row["language"])
        rows.append(TableRow([name, f"{row['checked']:,}", f"{row['agreed']:,}", *shares], strong=is_all))
    explanation = (
        "Labels are compared with our choice before they overruled it. The sample favours rare and hard "
        "readings, so the agreement is weighted to the whole study, and is not the plain share."
    )
    columns = ["Question in", "Checked>", "Agreed>", "Agreement>", "95% interval>"]
    latex = LatexFile("agreement", covers="study")
    yield Table(
        "Agreement with your labels", columns, rows, explanation, AGREEMENT, folded=False, latex=latex
    )


def _claims_table(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield how far misreadings could move each claimed gap, those that could vanish first."""
    claims, rows = results.misreadings().filter("claimed"), []
    for found in findings_in(claims.sort(~pl.col("could_vanish"), maintain_order=True)):
        claim, row = found.favoured_first(), found.row
        where = results.describe(Condition(row))
        sizes = [in_points(claim.value), interval_of(claim), in_points(row["reach"])]
        notes = ["could vanish"] if row["could_vanish"] else []
        rows.append(TableRow([results.whose(row), where, name_of(claim), *sizes], notes))
    explanation = (
        "Each unchecked answer is taken to be misread as often as the checked ones of its language and kind, "
        "or as those of its own model if that is more often. That has room for luck, and every misreading "
        "is taken to push the same way. A claim could vanish if that brings its interval to zero."
    )
    columns = ["Model", "At", "Claim", "Gap>", "95% interval>", "Could move by>"]
    title, is_safe = "What misreadings could do to the claims", not claims["could_vanish"].any()
    yield Table(title, columns, rows, explanation, MISREADINGS, folded=is_safe)


TOPIC = Topic(
    "agreement",
    "Do you read the answers as we do?",
    "Your labels",
    blocks=_blocks,
    tables=[_agreement_table, _claims_table],
    by_condition=False,
    survives_a_stop=True,
)
