"""Beyond the paper: which language makes the name that it carries likelier."""

from dataclasses import replace

import polars as pl
from scipy.special import stdtr

from crossneedle.figures.estimates import estimates_in
from crossneedle.figures.results import Condition, for_all_models, languages_in
from crossneedle.figures.words import interval, number
from crossneedle.posteriors.margin import FEWEST_CLUSTERS
from crossneedle.report.evidence import Evidence
from crossneedle.report.questions.finding import Finding, Question, all_confounded, not_measured
from crossneedle.report.questions.phrases import ESTIMATE_LEVEL, NO_TESTED_CLAIM, preferences

_TABLE = "posteriors/margin.tsv"
_LIMITS = ("The margin compares two names as the start of the answer, whatever the model went on to say.",)


def answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    rows = for_all_models(results.table(_TABLE, condition))
    if rows.is_empty():
        return not_measured("The study has no margins here.")
    models = results.models_in(results.table(_TABLE, condition))
    group, tag = results.group(models), results.tag(models)
    if "fitted" not in rows["estimate"]:
        return Finding(
            "Not known.",
            f"An estimate for {group} takes {2 * FEWEST_CLUSTERS} layouts that fit its window.",
            "",
        )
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
    if not clear:
        reach = number(max(max(each.ci_high, -each.ci_low) for each in estimates_in(usable)), 2)
        certainty = [f"That does not show that there is none: the intervals reach {reach} log-odds{tag}."]
        return Finding(
            "None shown.",
            f"For {group}, no pair's margin is far enough from zero to single out.",
            "",
            certainty,
            _LIMITS,
        )
    top = max(clear, key=lambda each: each.median)
    certainty = [
        f"The largest is {top.name}{tag}: {number(top.median, 2)} log-odds of one answer "
        f"(95% interval {interval(top.ci_low, top.ci_high, 2)}).",
        NO_TESTED_CLAIM,
    ]
    preferred = preferences([(each.l1, each.l2) for each in clear], languages_in(rows))
    return Finding("By estimate, yes.", f"For {group}, {preferred}.", "", certainty, _LIMITS)


QUESTION = Question("margin", "Margin", "Does a language make the name that it carries likelier?", answer)
