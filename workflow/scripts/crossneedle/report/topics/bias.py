"""Answer the paper's second question: whether each model, on its own, prefers a language."""

from collections import Counter
from collections.abc import Iterator, Sequence

import polars as pl

from crossneedle.analysis.conclusions import bias_of_single_models
from crossneedle.analysis.findings import (
    Conclusion,
    Finding,
    State,
    conclude,
    findings_in,
    strongest_first,
    unjudged_share,
    winners_and_losers,
)
from crossneedle.domain.factors import Condition
from crossneedle.domain.vocabulary import POOLED
from crossneedle.report.blocks import LatexFile, Table, TableRow
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.forest import MOST_PAIRS, Line, draw_forest, pairs_canvas, single_models
from crossneedle.report.drawing.style import CLAIMED, MEDIAN
from crossneedle.report.listings import GAP_COLUMNS, gap_cells, score
from crossneedle.report.phrases import (
    UNCLUSTERED,
    answers_behind,
    could_be_missed,
    firm_beliefs,
    flags_of,
    languages_of,
    largest_claim,
    lead_of,
    name_of,
    preferences,
)
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import NO_CLAIM, Answer, Chart, Topic, TopicQuestion, not_measured
from crossneedle.report.words import (
    GAP_IS,
    INTERVALS_HOLD,
    counted,
    gap_interval,
    in_points,
    language_name,
    p_value,
    pair_names,
    per_hundred,
    percent,
    share_of,
)

_FILE = "tables/claims.tsv"
_MOST_MODELS = 3


def _answer(reading: Reading, condition: Condition) -> Answer:
    """Answer whether any model has a bias, and give the largest lead that is shown."""
    results = reading.results
    conclusion = bias_of_single_models(results.claims(condition))
    if conclusion.state is State.NOT_MEASURED:
        left_out = results.table(_FILE).is_empty() and reading.evidence.reason(_FILE)
        return not_measured(left_out or "The counts give no wins for this condition.")
    models = results.models_at(condition)
    group = results.group(models)
    limits = {}
    if not results.imported.isdisjoint(models):
        limits["Limit"] = f"{UNCLUSTERED}, so their test is conservative and gives no interval."
    if not conclusion.claimed:
        return no_bias_shown(
            results, conclusion, group if len(models) == 1 else f"any one of {group}", limits
        )

    by_model = {model: conclude(one for one in conclusion.findings if one.model == model) for model in models}
    biased = [model for model in models if by_model[model].claimed]
    share = results.how_many_of(biased, models)
    claims = {f"Shown for {results.label(model)}": claimed_preferences(by_model[model]) for model in biased}
    details = dict(list(claims.items())[:_MOST_MODELS])
    if len(biased) > _MOST_MODELS:
        details = {"Shown for": results.labels(biased), "Most common": _most_common(conclusion)}
    details |= {"Could be missed elsewhere": could_be_missed(conclusion, results.unit), **limits}
    if conclusion.state is State.DISPUTED:
        wins = winners_and_losers(conclusion.claimed)
        opposed = any(pair[::-1] in wins for pair in wins)
        how = "which language they believe" if opposed else "how much a source's language sways them"
        return Answer(
            conclusion,
            farthest_apart(results, condition),
            details={"They disagree on": pair_names(results.disputed_pairs(condition)), **details},
            gist=f"the models disagree, with a bias in {share}",
            headline=f"The {group} differ in {how}.",
            word="Yes, and the models disagree.",
        )

    top = largest_claim(conclusion.claimed)
    headline = f"A source's language sways {share}."
    if len(biased) == 1:
        opening = "When sources disagree," if len(models) == 1 else f"Of {group},"
        believed = firm_beliefs(by_model[top.model], results.order(condition, top.model))
        headline = f"{opening} {results.group(biased)} believes {believed}."
    is_alone = len(models) == 1
    return Answer(
        conclusion,
        results.sentence_about([top.model], lead_of(top)),
        top,
        {"Answers": answers_behind(top), **details},
        gist=claimed_preferences(conclusion) + results.tag(models) if is_alone else f"a bias in {share}",
        headline=headline,
        word="" if is_alone else f"Yes, in {share}.",
        subject=name_of(top) if is_alone else f"{name_of(top)} in {results.label(top.model)}",
    )


def no_bias_shown(results: ResultTables, conclusion: Conclusion, whom: str, limits: dict[str, str]) -> Answer:
    """Return the answer for rows of claims.tsv that hold no claim. `whom` names their models."""
    if conclusion.state is State.CONFOUNDED:
        return Answer(
            conclusion,
            f"For {whom}, every language pair is confounded with the language of the question.",
            details=limits,
            gist="every pair is confounded",
            headline="This study cannot tell which language is believed.",
        )
    if all(claim.row["with_value"] == 0 for claim in conclusion.findings):
        return Answer(
            conclusion,
            f"No conflict was answered with either value by {whom}.",
            gist=f"not known for {whom}, with every answer lost",
            headline=f"This study cannot tell whether language sways {whom}: every answer is lost.",
            word="Not known.",
        )
    missed = {"Could be missed": could_be_missed(conclusion, results.unit)}
    if conclusion.state is State.UNJUDGED:
        unjudged = sum(claim.row["unjudged"] or 0 for claim in conclusion.findings)
        answers = sum(claim.row["with_value"] or 0 for claim in conclusion.findings)
        return Answer(
            conclusion,
            f"Unjudged answers could hide a bias in {whom}.",
            details={**missed, "Unjudged": f"{unjudged:,} of {counted(answers, 'answer')}", **limits},
            gist=f"not known for {whom}, with many answers unjudged",
            headline=f"This study cannot tell whether language sways {whom}: too many answers are unjudged.",
        )
    return Answer(
        conclusion,
        f"The test shows no language bias in {whom}.",
        details={**missed, "To see more": results.terms.beside_no_claim, **limits},
        gist=f"{NO_CLAIM} for {whom}",
        headline=f"This study cannot show that {whom} believes one language over another.",
    )


def claimed_preferences(conclusion: Conclusion) -> str:
    """Sum up all claims of a conclusion, as in "Russian lost to every other language"."""
    return preferences(winners_and_losers(conclusion.claimed), languages_of(conclusion.findings))


def _most_common(conclusion: Conclusion) -> str:
    """Return the claim that the most models share, with their number."""
    counts = Counter(winners_and_losers(conclusion.claimed))
    (winner, loser), count = min(counts.items(), key=lambda item: (-item[1], item[0]))
    return f"{language_name(winner)} over {language_name(loser)}, in {counted(count, 'model')}"


def farthest_apart(results: ResultTables, condition: Condition) -> str:
    """Return a sentence on the two models that differ most on any disputed pair."""

    def size(claim: Finding) -> float:
        wins, losses = claim.of_sides("wins")
        return claim.value if claim.has_value else (wins - losses) / max(1, wins + losses)

    def ends(pair: Sequence[str]) -> tuple[Finding, Finding]:
        claims = findings_in(results.model_claims(condition).filter(l1=pair[0], l2=pair[1], confounded=False))
        highest, lowest = max(claims, key=size), min(claims, key=size)
        return (
            (highest, lowest) if size(highest) + size(lowest) >= 0 else (lowest.flipped(), highest.flipped())
        )

    first, second = max(
        map(ends, results.disputed_pairs(condition)), key=lambda two: size(two[0]) - size(two[1])
    )
    behind = second.flipped() if size(second) < 0 else second
    by = lead_of(behind).rpartition(" by ")[2]
    return (
        f"{lead_of(first)} in {results.label(first.model)}, "
        f"{'and by' if behind is second else 'and trails by'} {by} in {results.label(second.model)}."
    )


def _table(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the tests of each model's language pairs, and the pooled ones if several were run."""
    run = results.not_imported(results.models_at(condition))
    claims = results.table(_FILE, condition) if len(run) > 1 else results.model_claims(condition)
    in_order = claims.sort(~pl.col("claimed"), results.model_order, "p_adjusted", "l1", "l2")
    rows = [_row(results, claim.favoured_first(), run) for claim in findings_in(in_order)]
    columns = ["Model", "Pair", "Answers>", *GAP_COLUMNS, "Adjusted p>", "Claimed", "Wins>", "Could miss>"]
    explanation = (
        f"{GAP_IS} It leaves out pairs that were not answered in both orders and both question languages. "
        f"{INTERVALS_HOLD} Models that were run have a max-statistic sign-flip test over the whole study. "
        "A win is a pair whose answers both follow one language. "
        "A pair that is not claimed may still be biased."
    )
    latex = LatexFile("claims", strong_rows_only=True)
    yield Table("Tests of each language pair", columns, rows, explanation, _FILE, latex=latex)


def _row(results: ResultTables, claim: Finding, run: Sequence[str]) -> TableRow:
    """Return the table's row for one row of claims.tsv. `run` are the models behind a pooled one."""
    row, is_pooled = claim.row, claim.model == POOLED
    raised = {
        f"rests on {row['rests_on_category']}": row["rests_on_category"],
        "rests on unanswered": row["rests_on_unanswered"],
        "some pairs unanswered": row["unanswered"] and claim.has_value,
        "conservative test": row["method"] != "sign_flip",
    }
    cells = [
        f"{results.group(run)} pooled" if is_pooled else results.label(claim.model),
        f"{language_name(claim.l1)} against {language_name(claim.l2)}",
        f"{score(*claim.of_sides('followed'))} of {row['with_value']:,}" if row["with_value"] else "",
        *gap_cells(claim),
        p_value(claim.p),
        "yes" if claim.is_claimed else "no",
        score(*claim.of_sides("wins")),
        _could_miss(claim),
    ]
    return TableRow(
        cells,
        [*flags_of(claim), *(note for note, holds in raised.items() if holds)],
        # A pooled claim that a model disputes is not to be quoted.
        strong=claim.state is State.SHOWN if is_pooled else claim.is_claimed,
        models=run if is_pooled else [claim.model],
        languages=(claim.l1, claim.l2),
    )


def _could_miss(claim: Finding) -> str:
    """Return as text the largest bias that the test could have missed, or "" unless it showed none."""
    if claim.state not in (State.NOT_SHOWN, State.UNJUDGED):
        return ""
    if claim.has_value:
        return in_points(claim.reach)
    return "any" if claim.row["detectable"] is None else f"{share_of(claim.row['detectable'])} of wins"


def _draw_gaps(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw each language pair's gap with its interval."""
    if not (gaps := strongest_first(findings_in(results.overall_claims(condition).drop_nulls("gap")))):
        return None
    by_model = results.model_claims(condition).drop_nulls("gap")
    scope = results.group(results.models_in(by_model)), results.describe(condition)
    canvas = pairs_canvas("Gap between two languages", *scope, pairs=len(gaps))
    singles = single_models(results, findings_in(by_model))
    disputed = set(map(frozenset, results.disputed_pairs(condition)))
    lines = []
    for gap in gaps[:MOST_PAIRS]:
        flags = ["models disagree"] if gap.pair in disputed else []
        if share := unjudged_share(gap.row):
            flags.append(f"{percent(share)} unjudged")
        numbers = f"{per_hundred(gap.value)} ({gap_interval(gap.ci_low, gap.ci_high)})"
        lines.append(
            Line(name_of(gap), [(gap, CLAIMED if gap.is_claimed else MEDIAN)], numbers, flags, singles(gap))
        )
    draw_forest(canvas, lines, "Gap (95% interval)", ("Gap, in points", per_hundred))
    return canvas


_CAPTION = (
    f"{GAP_IS} These intervals allow for all comparisons, and for unjudged answers going either way, so one "
    "that leaves out zero is a claim."
)
TOPIC = Topic(
    "bias",
    "How large is each lead?",
    "Bias",
    TopicQuestion(
        "Language bias", "Does a source's language decide whether it is believed?", _answer, main=True
    ),
    charts=[Chart("gaps", _CAPTION, _draw_gaps)],
    tables=[_table],
)
