"""The paper's third question: which languages are favoured across models."""

import polars as pl

from crossneedle.core.vocabulary import POOLED
from crossneedle.figures.estimates import strongest_first
from crossneedle.figures.results import (
    PAPER,
    UNLIKE_THE_PAPER,
    Condition,
    Results,
    claimed_wins,
    languages_in,
)
from crossneedle.figures.words import listed, number
from crossneedle.report.evidence import Evidence
from crossneedle.report.questions.finding import NO_CLAIM, Finding, Question, all_confounded, not_measured
from crossneedle.report.questions.phrases import (
    ONLY_AN_ESTIMATE,
    claim_sizes,
    largest_sentence,
    no_claim,
    preferences,
    surety,
    unclaimed_rest,
)


def answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    models = results.models_in(results.model_claims(condition))
    run = [model for model in models if model not in results.imported]
    if len(models) < 2:
        return not_measured("This takes the wins of two or more models.")
    if len(run) < 2:
        return _estimated(results, condition, models)
    return _pooled(results, condition, run, None if run == models else _estimated(results, condition, models))


def _pooled(
    results: Results, condition: Condition, models: list[str], with_imported: Finding | None
) -> Finding:
    claims = results.table("tables/claims.tsv", condition).filter(model=POOLED)
    group, tag = results.group(models), results.tag(models)
    limits = []
    if with_imported:
        group += " run here"
        limits = [with_imported.sentence, *with_imported.certainty]
    if claims["confounded"].all():
        return all_confounded(group, limits)
    if not (wins := claimed_wins(claims)):
        sentence = f"No language bias passes the test for {group} together."
        return Finding(
            "None shown.", sentence, f"{NO_CLAIM} across models", no_claim(claims, "pair", tag), limits
        )

    preferred = preferences(wins, languages_in(claims))
    # The posterior takes in the imported models too, and so is not the size of these claims.
    sizes = [] if with_imported else claim_sizes(results, condition, claims)
    fewest = _fewest_agreeing(results.model_claims(condition).filter(pl.col("model").is_in(models)), claims)
    agreeing = f"All {len(models)}" if fewest == len(models) else f"At least {fewest} of the {len(models)}"
    limits.insert(0, f"{agreeing} models{tag} lean that way in each claimed pair.")
    certainty = [*sizes, surety(claims, tag), *unclaimed_rest(claims, "pair", tag)]
    gist = f"across models, {preferred}{tag}"
    return Finding("Taken together, yes.", f"Across {group}, {preferred}.", gist, certainty, limits)


def _fewest_agreeing(by_model: pl.DataFrame, pooled: pl.DataFrame) -> int:
    leaning = by_model.join(pooled.filter("claimed").select("l1", "l2", pooled="net_wins"), on=["l1", "l2"])
    agree = (pl.col("net_wins") * pl.col("pooled") > 0).sum()
    return int(min(leaning.group_by("l1", "l2").agg(agree=agree)["agree"]))


def _estimated(results: Results, condition: Condition, models: list[str]) -> Finding:
    """Imported models cannot be tested together."""
    rows = results.table("posteriors/bias.tsv", condition)
    estimates = strongest_first(rows)
    group, tag = results.group(models), results.tag(models)
    if any(each.failed for each in estimates):
        return Finding("Not known.", f"The fit across {group} failed its checks.", "a failed fit")
    limits = [*fit_limits(results, condition)]
    if unbounded := [each.name for each in estimates if each.unbounded_one_way]:
        limits.insert(0, f"All wins are on one side for {listed(unbounded)}{tag}, which gives no estimate.")
    quotable = [each for each in estimates if each.quotable]
    if not quotable:
        which = "unconfounded pair" if any(each.fitted for each in estimates) else "pair"
        sentence = f"No {which} has an estimate across {group}."
        return Finding("Not known.", sentence, "no estimate across models", limits=limits)
    if not (clear := [each for each in quotable if each.excludes_zero]):
        reach = number(max(each.ci_high for each in quotable))
        certainty = [
            f"That does not show that there is none: they reach {reach} log-odds{tag}.",
            ONLY_AN_ESTIMATE,
        ]
        if unbounded:
            certainty.insert(0, "Every other unconfounded pair's 95% interval takes in zero.")
            return Finding(
                "Not known.", limits[0], "an unbounded estimate across models", certainty, limits[1:]
            )
        every = "every" if len(quotable) == len(estimates) else "every unconfounded, estimated pair's"
        sentence = f"Across {group}, {every} 95% interval takes in zero."
        return Finding("None shown.", sentence, "no clear estimate across models", certainty, limits)
    preferred = preferences([(each.l1, each.l2) for each in clear], languages_in(rows))
    limits.insert(0, "These are the pairs whose 95% interval leaves out zero.")
    sentence = f"Across {group}, {preferred}."
    certainty = [largest_sentence(clear, tag), ONLY_AN_ESTIMATE]
    return Finding("By estimate, yes.", sentence, f"by estimate, {preferred}{tag}", certainty, limits)


def fit_limits(results: Results, condition: Condition) -> list[str]:
    """How the fit differs from the paper's."""
    rows = results.table("posteriors/bias.tsv", condition)
    limits = []
    if len(results.table(PAPER, condition)):
        limits.append(UNLIKE_THE_PAPER)
    elif rows["summed"].any():
        limits.append("Imported wins that are summed over prompt languages count as one cell per model.")
    if not rows["spread_identified"].drop_nulls().all():
        limits.append(
            "With one cell per pair, the spread between cells is not identified, so the fit has none."
        )
    return limits


QUESTION = Question("consistency", "Across models", "Do models favour the same languages?", answer)
