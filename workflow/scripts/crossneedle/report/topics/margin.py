"""Beyond the paper: which language makes the value that it carries likelier."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl
from scipy.special import stdtr

from crossneedle.analysis.margins import FEWEST_CLUSTERS
from crossneedle.domain.vocabulary import POOLED
from crossneedle.report.blocks import Block, Paragraph, Row, Table, picture
from crossneedle.report.conditions import Condition
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.forest import MOST_PAIRS, Line, draw_as_shares, pairs_canvas, single_models
from crossneedle.report.drawing.style import MEAN, MEDIAN
from crossneedle.report.estimates import Estimate, estimates_in, strongest_first
from crossneedle.report.evidence import Evidence
from crossneedle.report.latex import tex
from crossneedle.report.latex.layout import Float
from crossneedle.report.listings import INTERVAL_COLUMNS, interval_cells, notes_on
from crossneedle.report.phrases import ESTIMATE_LEVEL, NO_TESTED_CLAIM, preferences, share_with_interval
from crossneedle.report.reading import Reading
from crossneedle.report.results import Results, claimed_wins, for_all_models, languages_in
from crossneedle.report.topic import Finding, Question, Topic, all_confounded, not_measured
from crossneedle.report.words import language_name, listed, pair_names, percent, share_of

_FILE = "posteriors/margin.tsv"
_LIMITS = ("The margin compares two values at one place in the answer, whatever the model went on to say.",)


def _answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    rows = for_all_models(results.table(_FILE, condition))
    if rows.is_empty():
        return not_measured("The study has no margins here.")
    models = results.models_in(results.table(_FILE, condition))
    group, tag = results.group(models), results.tag(models)
    if "fitted" not in rows["estimate"]:
        needed = f"{results.unit.per_cluster * FEWEST_CLUSTERS} {results.unit.name}s"
        return Finding("Not known.", f"An estimate for {group} takes {needed} that fit its window.", "")
    if not rows["passed"].all():
        return Finding("Not known.", f"The margin's fit for {group} failed its checks.", "")
    usable = rows.filter(estimate="fitted", confounded=False)
    if usable.is_empty():
        return replace(all_confounded(group, _LIMITS), gist="")
    measured = for_all_models(results.table("tables/margins.tsv", condition)).select("l1", "l2", "z")
    usable = usable.join(measured, on=["l1", "l2"], maintain_order="left")
    p = 2 * stdtr(usable["clusters"].to_numpy() - 1, -usable["z"].fill_null(0).abs().to_numpy())
    clear = [
        each.favoured_first()
        for each in estimates_in(usable.filter(pl.Series(p * len(usable) <= ESTIMATE_LEVEL)))
    ]
    singles = results.table(_FILE, condition).filter(estimate="fitted", confounded=False)
    leans = {(each.l1, each.l2) for each in strongest_first(singles) if each.excludes_zero}
    if split := sorted(pair for pair in leans if pair[::-1] in leans and pair[0] < pair[1]):
        names = pair_names(split, 3)
        sentence = f"The margins of {group} lean opposite ways on {names}. The report gives each one's own."
        return Finding("By estimate, the models disagree.", sentence, "", [NO_TESTED_CLAIM], _LIMITS)
    claimed = set(claimed_wins(results.table("tables/claims.tsv", condition)))
    against = [each.name for each in clear if (each.l2, each.l1) in claimed | leans]
    if not clear:
        reach = share_of(max(each.reach for each in estimates_in(usable)))
        certainty = [f"That does not show that there is none: the intervals reach {reach} for one side{tag}."]
        certainty += ["The claims rest on the answers given, and stand."] * bool(claimed)
        sentence = f"For {group}, no pair's margin is far enough from zero to single out."
        return Finding("None shown.", sentence, "", certainty, _LIMITS)
    top = max(clear, key=lambda each: each.median)
    certainty = [
        f"The largest is {top.name}{tag}: all else being equal, the value in {language_name(top.l1)} gets "
        f"{share_with_interval(top, 'of the probability that the two share')}.",
        NO_TESTED_CLAIM,
    ]
    if against:
        sentence = (
            f"For {group}, the margin has {listed(against)}, against a claim or one model's own margin."
        )
        return Finding("By estimate, mixed.", sentence, "", [NO_TESTED_CLAIM], _LIMITS)
    preferred = preferences([(each.l1, each.l2) for each in clear], languages_in(rows))
    return Finding("By estimate, yes.", f"For {group}, {preferred}.", "", certainty, _LIMITS)


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    margins = results.table(_FILE, condition)
    if margins.is_empty():
        return
    yield from picture(reading, "margin", condition)
    yield Paragraph(
        f"The margin is how much likelier one {results.terms.value} is than the other, "
        f"{reading.evidence.margin_place}. "
        "Swapping the two languages moves it even where the answer stays the same, so every pair informs. "
        "It stands beside the wins, on which the claims of a bias rest.",
        small=True,
    )
    margins = margins.sort(
        pl.col("model") != POOLED, "model", -pl.col("median").abs(), "l1", "l2", nulls_last=True
    )
    rows = []
    for each in map(Estimate.favoured_first, estimates_in(margins)):
        behind = [f"{each.row['clusters']:,}", percent(each.row["name_probability"])]
        rows.append(Row([results.whose(each.row), each.name, *interval_cells(each), *behind], notes_on(each)))
    columns = ["Model", "Preference for", *INTERVAL_COLUMNS, "Clusters>", "The two hold>"]
    explanation = "“The two hold” is the mean probability that one of the two comes at that place."
    yield Table("Estimates by the margin, in log-odds", columns, rows, explanation, _FILE)


def _figure(results: Results, condition: Condition) -> Canvas | None:
    if "fitted" not in (rows := results.table(_FILE, condition))["estimate"]:
        return None
    estimates = strongest_first(for_all_models(rows))
    scope = results.group(results.models_in(rows)), results.describe(condition)
    canvas = pairs_canvas("Preference by the margin", *scope, pairs=len(estimates))
    singles = single_models(results, estimates_in(rows.filter(pl.col("model") != POOLED, estimate="fitted")))
    mark = MEAN if POOLED in rows["model"] else MEDIAN
    lines = [
        Line(each.name, [(each, mark)], each.in_shares, each.flags, singles(each))
        for each in estimates[:MOST_PAIRS]
    ]
    draw_as_shares(canvas, lines, "Share (95% interval)", "Share of probability")
    return canvas


@tex.for_each_condition
def _latex(rows: pl.DataFrame) -> Iterator[Float]:
    caption = "Preference for the first language over the second by the margin, in log-odds of one answer."
    yield Float(
        ("margin",), caption, [tex.estimates_by_model("Language pair", rows)], notes=tex.notes_on(rows)
    )


TOPIC = Topic(
    "margin",
    "Preference by the margin",
    "Margin",
    _blocks,
    question=Question("Margin", "Does a language make the value that it carries likelier?", _answer),
    figures={"margin": _figure},
    latex=[(_FILE, _latex)],
)
