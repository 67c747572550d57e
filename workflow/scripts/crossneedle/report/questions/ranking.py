"""Beyond the paper: the order of the languages on one scale."""

import polars as pl
from scipy.special import ndtri

from crossneedle.figures.estimates import Estimate, by_language
from crossneedle.figures.results import Condition, Results
from crossneedle.figures.words import counted, interval, language_name, listed, number
from crossneedle.report.evidence import Evidence
from crossneedle.report.questions.finding import Finding, Question, not_measured
from crossneedle.report.questions.phrases import ESTIMATE_LEVEL, NO_TESTED_CLAIM, ONLY_AN_ESTIMATE
from crossneedle.tables.sign_flip import LEVEL

_MOST_NAMED = 6


def answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    rows = results.table("posteriors/ranking.tsv", condition)
    fitted = [each for each in by_language(rows).values() if each.fitted]
    placed = [each for each in fitted if not each.confounded]
    if len(placed) < 3:
        return not_measured("A ranking takes the wins of three languages or more.")
    models = results.models_in(
        results.table("posteriors/ranking_by_model.tsv", condition).filter(estimate="fitted")
    )
    group, tag = results.group(models), results.tag(models)
    if any(each.failed for each in placed):
        return Finding("Not known.", f"The ranking for {group} failed its checks.", "")
    limits = badly_fitting(results, condition)
    left_out = [
        f"That leaves out {listed(map(language_name, tags))}, {why}."
        for why, tags in {
            "confounded with the language of the question": rows.filter("confounded")["language"],
            "which no wins connect to the rest": rows.filter(pl.col("estimate") != "fitted")["language"],
        }.items()
        if len(tags)
    ]
    # Against the mean of these alone, since a confounded language shifts all the others.
    middle = sum(each.median for each in placed) / len(placed)
    if not any(_stands_out(each, middle, len(placed)) for each in placed):
        reach = number(max(max(each.ci_high - middle, middle - each.ci_low) for each in placed))
        certainty = [f"That does not show that they are equal: the intervals reach {reach} log-odds{tag}."]
        sentence = f"For {group}, none of {counted(len(placed), 'language')} stands clearly apart."
        return Finding("None shown.", sentence, "", [*certainty, *left_out], limits)
    names = [language_name(each.l1) for each in placed]
    if len(names) > _MOST_NAMED:
        names[3:-3] = [f"{len(names) - 6} more" if len(names) > 7 else names[3]]
    ends = " and ".join(f"{language_name(each.l1)} at {_strength(each)}" for each in (placed[0], placed[-1]))
    sizes = [] if rows["shifted"].any() else [f"The ends are {ends}{tag}, in log-odds with 95% intervals."]
    apart = listed(language_name(each.l1) for each in placed if _stands_out(each, middle, len(placed)))
    certainty = [
        f"Neighbours may swap places. Clearly apart from the mean: {apart}.",
        *sizes,
        *left_out,
        NO_TESTED_CLAIM if rows["clustered"].all() else ONLY_AN_ESTIMATE,
    ]
    return Finding("By estimate.", f"For {group}, the order is {', '.join(names)}.", "", certainty, limits)


def badly_fitting(results: Results, condition: Condition) -> list[str]:
    bad = results.table("posteriors/ranking_pairs.tsv", condition).filter(fits_badly=True, passed=True)
    names = [f"{language_name(l1)}–{language_name(l2)}" for l1, l2 in bad.select("l1", "l2").rows()]
    return [f"One scale fits {listed(names)} badly, so read each such pair's own bias."] if names else []


def _stands_out(estimate: Estimate, middle: float, among: int) -> bool:
    reach = (
        (estimate.ci_high - estimate.ci_low)
        / 2
        * ndtri(1 - ESTIMATE_LEVEL / 2 / among)
        / ndtri(1 - LEVEL / 2)
    )
    return bool(abs(estimate.median - middle) > reach)


def _strength(estimate: Estimate) -> str:
    return f"{number(estimate.median)} ({interval(estimate.ci_low, estimate.ci_high)})"


QUESTION = Question("ranking", "Ranking", "How do the languages rank?", answer)
