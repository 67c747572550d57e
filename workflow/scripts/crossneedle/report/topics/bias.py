"""The paper's second question: whether each model, on its own, prefers a language."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import polars as pl

from crossneedle.domain.vocabulary import POOLED
from crossneedle.report.blocks import Block, picture
from crossneedle.report.conditions import Condition
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.forest import MOST_PAIRS, Line, draw_forest, pairs_canvas, single_models
from crossneedle.report.drawing.style import CLAIMED, MEDIAN
from crossneedle.report.estimates import as_estimates, estimates_in, strongest_first
from crossneedle.report.evidence import Evidence
from crossneedle.report.latex import tex
from crossneedle.report.latex.escape import escape
from crossneedle.report.latex.layout import Cells, Float
from crossneedle.report.listings import claims_table
from crossneedle.report.phrases import (
    UNCLUSTERED,
    claim_size,
    disagreement,
    firm_beliefs,
    may_hide_a_gap,
    no_claim,
    preferences,
    surety,
    unclaimed_rest,
)
from crossneedle.report.reading import Reading
from crossneedle.report.results import Results, claimed_wins, languages_in, leader_first
from crossneedle.report.topic import (
    NO_CLAIM,
    Finding,
    Question,
    Topic,
    all_confounded,
    not_measured,
    too_many_unjudged,
)
from crossneedle.report.words import gap_interval, language_name, per_hundred, percent

_FILE = "tables/claims.tsv"
_MOST_MODELS = 3


def _answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    claims = results.model_claims(condition)
    if claims.is_empty():
        left_out = results.table(_FILE).is_empty() and evidence.reason(_FILE)
        return not_measured(left_out or "The counts give no wins for this condition.")
    models, biased = results.models_in(claims), results.models_in(claims.filter("claimed"))
    group, tag = results.group(models), results.tag(models)
    unit = "language pair" if len(models) == 1 else "comparison"
    limits = [f"{UNCLUSTERED}, so their test is conservative and misses much."]
    limits *= not results.imported.isdisjoint(models)
    if claims["confounded"].all():
        return all_confounded(group, limits)
    if not biased:
        whom = group if len(models) == 1 else f"any one of {group}"
        missed = no_claim(claims, unit, tag, results.unit)
        if may_hide_a_gap(claims):
            return too_many_unjudged(claims, group, missed, limits)
        return Finding(
            "None shown.",
            f"No language bias passes the test for {whom}.",
            f"{NO_CLAIM} for {whom}",
            missed,
            limits,
            headline=f"This study cannot show that {whom} believes one language over another.",
        )

    wins, claimed = claimed_wins(claims), partial(Finding, claims=bool(results.not_imported(biased)))
    certainty = [surety(claims, results.tag(biased)), *unclaimed_rest(claims, unit, tag, results.unit)]
    share = f"all {group}" if biased == models else f"at least {len(biased)} of {group}"
    verdict, gist = f"Yes, in {share}.", f"a bias in {share}"
    if results.disputed_pairs(condition):
        on_what, example = disagreement(results, condition)
        each = [_own_bias(results, claims, model) for model in biased[:_MOST_MODELS]]
        more = [f"The report has those of {len(biased) - len(each)} more{tag}."] * (len(biased) > len(each))
        opposed = any(pair[::-1] in wins for pair in wins)
        how = "which language they believe" if opposed else "how much a source's language sways them"
        return claimed(
            f"The {on_what}.",
            " ".join([f"There is a bias in {share}.", *each, *more]),
            f"the models disagree, with {gist}",
            certainty,
            limits,
            headline=f"The {group} differ in {how}.",
            size=example,
        )
    if len(biased) > 1:
        (winner, loser), count = min(Counter(wins).items(), key=lambda item: (-item[1], item[0]))
        commonest = f"{language_name(winner)} over {language_name(loser)}"
        sentence = f"The most common bias is {commonest}, in {count} of them{tag}."
        limits.insert(0, f"The models are {results.labels(biased)}.")
        headline = f"A source's language sways {share}."
        return claimed(verdict, sentence, gist, certainty, limits, headline=headline)
    size, gap = claim_size(results, condition, claims, results.tag(biased))
    opening, preferred = f"Of {group},", preferences(wins, languages_in(claims))
    if len(models) == 1:
        opening, verdict, gist = "When sources disagree,", "Yes.", preferred + tag
    else:
        size = f"For {results.group(biased)}, {size[0].lower()}{size[1:]}"
    own, order = claims.filter(model=biased[0]), results.order(condition, biased[0])
    headline = f"{opening} {results.group(biased)} believes {firm_beliefs(own, order)}."
    sentence = f"For {results.group(biased)}, {preferred}."
    return claimed(verdict, sentence, gist, [gap, *certainty], limits, headline=headline, size=size)


def _own_bias(results: Results, claims: pl.DataFrame, model: str) -> str:
    preferred = preferences(claimed_wins(claims.filter(model=model)), languages_in(claims))
    return f"For {results.label(model)}, {preferred}."


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    if len(claims := reading.results.model_claims(condition)):
        yield from picture(reading, "gaps", condition)
        yield claims_table(reading, condition, "Tests, by model and pair", claims)


def _gaps(results: Results, condition: Condition) -> Canvas | None:
    """Each language pair's gap, which is the size that goes with its claim."""
    claims, by_model = results.overall_claims(condition), as_estimates(results.model_claims(condition))
    if not (estimates := strongest_first(as_estimates(claims))):
        return None
    models = results.models_in(by_model)
    scope = results.group(models), results.describe(condition)
    canvas = pairs_canvas("Gap between two languages", *scope, pairs=len(estimates))
    singles = single_models(results, estimates_in(by_model))
    disputed = set(map(frozenset, results.disputed_pairs(condition)))
    lines = [
        Line(
            each.name,
            [(each, CLAIMED if each.row["claimed"] else MEDIAN)],
            f"{per_hundred(each.median)} ({gap_interval(each.ci_low, each.ci_high)})",
            ["models disagree"] * (each.pair in disputed) + _unjudged(each.row),
            singles(each),
        )
        for each in estimates[:MOST_PAIRS]
    ]
    draw_forest(canvas, lines, "Gap (95% interval)", ("Gap, in points", per_hundred))
    return canvas


def _unjudged(row: Mapping[str, Any]) -> list[str]:
    return [f"{percent(row['unjudged'], row['with_value'])} unjudged"] if row["unjudged"] else []


@tex.for_each_condition
def _latex(claims: pl.DataFrame) -> Iterator[Float]:
    single = pl.col("model") != POOLED
    several = claims.filter(single, method="sign_flip")["model"].n_unique() > 1
    if len(rows := claims.filter("claimed", single | (~pl.col("disputed") & several))):
        caption = (
            "Preferences that the study can claim, for the first language over the second. A pair that is "
            f"not listed may still be biased. {tex.GAP_MEANS}{tex.tests_behind(rows)}"
        )
        sheet = tex.sheet_by_model(
            ["Languages", *tex.GAP_COLUMNS], rows, lambda own: map(_line, leader_first(own).to_dicts())
        )
        yield Float(("claims",), caption, [sheet], notes=tex.notes_on(rows))


def _line(row: tex.Record) -> Cells:
    rests = f" (rests on {escape(row['rests_on_category'])})" if row["rests_on_category"] else ""
    name = tex.marked(f"{row['l1']} over {row['l2']}", row) + rests
    return [name, f"{row['l1_wins']}:{row['l2_wins']}", *tex.gap_cells(row)]


_QUESTION = Question(
    "Language bias", "Does a source's language decide whether it is believed?", _answer, main=True
)
TOPIC = Topic(
    "bias",
    "How large is each lead?",
    "Bias",
    _blocks,
    question=_QUESTION,
    figures={"gaps": _gaps},
    latex=[(_FILE, _latex)],
)
