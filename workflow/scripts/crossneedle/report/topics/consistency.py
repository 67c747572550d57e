"""The paper's third question: which languages are favoured across models."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from crossneedle.analysis.claims import LEAN
from crossneedle.domain.vocabulary import POOLED
from crossneedle.report.blocks import Block
from crossneedle.report.conditions import Condition
from crossneedle.report.estimates import strongest_first
from crossneedle.report.evidence import Evidence
from crossneedle.report.listings import claims_table
from crossneedle.report.phrases import (
    ONLY_AN_ESTIMATE,
    beliefs,
    claim_size,
    disagreement,
    firm_beliefs,
    largest_claim,
    largest_sentence,
    may_hide_a_gap,
    no_claim,
    preferences,
    surety,
    unclaimed_rest,
)
from crossneedle.report.reading import Reading
from crossneedle.report.results import Results, claimed_wins, languages_in
from crossneedle.report.topic import (
    NO_CLAIM,
    Finding,
    Question,
    Topic,
    all_confounded,
    not_measured,
    too_many_unjudged,
)
from crossneedle.report.topics.posterior import fit_limits
from crossneedle.report.words import in_points, language_name, listed, share_of


def _answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    models = results.models_at(condition)
    run = results.not_imported(models)
    if len(models) < 2:
        return not_measured("This takes the wins of two or more models.")
    if results.disputed_pairs(condition):
        return _disputed(results, condition)
    if len(run) < 2:
        return _estimated(results, condition, models)
    return _pooled(results, condition, run, None if run == models else _estimated(results, condition, models))


def _disputed(results: Results, condition: Condition) -> Finding:
    """Nothing pooled is said of a pair on which the models disagree."""
    on_what, example = disagreement(results, condition)
    models = results.models_at(condition)
    group, tag = results.group(models), results.tag(models)
    limits = ["Where models disagree, a pooled figure is a mean that may describe none of them."]
    finding = Finding("No.", f"The {on_what}. {example}", f"the models disagree{tag}", limits=limits)
    agreed = results.agreed_claims(condition)
    if not (shared := claimed_wins(agreed)):
        return finding
    languages = languages_in(results.overall_claims(condition))
    size, more = _size_beside_disputes(results, condition, agreed, tag)
    believed = firm_beliefs(agreed, results.order(condition))
    return replace(
        finding,
        sentence=f"{finding.sentence} In the other pairs, pooled, {preferences(shared, languages)}{tag}.",
        certainty=[more, surety(agreed, tag)],
        claims=True,
        headline=f"The {group} together believe {believed}, and differ elsewhere.",
        size=size,
    )


def _size_beside_disputes(
    results: Results, condition: Condition, agreed: pl.DataFrame, tag: str
) -> tuple[str, str]:
    """Describe the largest shared claim, and then any larger lead of one model in a disputed pair."""
    disputed = results.model_claims(condition).join(agreed, on=["l1", "l2"], how="anti")
    shared_gap = largest_claim(agreed).select(pl.col("gap").abs().fill_null(0)).item()
    larger = largest_claim(disputed).filter(pl.col("gap").abs() > shared_gap)
    if larger.is_empty():
        return claim_size(results, condition, agreed, tag)
    size, gap = claim_size(results, condition, agreed, tag, ", on which the models agree")
    ((winner, loser),), (model, lead) = claimed_wins(larger), larger.select("model", "gap").row(0)
    largest = (
        f"The lead is largest where they disagree: for {results.label(model)}, {language_name(winner)} "
        f"leads {language_name(loser)} by {in_points(abs(lead))}."
    )
    return f"{size} {gap}", largest


def _pooled(
    results: Results, condition: Condition, models: list[str], with_imported: Finding | None
) -> Finding:
    claims = results.table("tables/claims.tsv", condition).filter(model=POOLED)
    group, tag = results.group(models), results.tag(models)
    limits = []
    if with_imported:
        group += " run here"
        limits = list(filter(None, [with_imported.sentence, with_imported.size, *with_imported.certainty]))
    if claims["confounded"].all():
        return replace(all_confounded(group, limits), headline="")
    if not (wins := claimed_wins(claims)):
        sentence = f"No language bias passes the test for {group} together."
        missed = no_claim(claims, "language pair", tag, results.unit)
        if may_hide_a_gap(claims):
            return replace(too_many_unjudged(claims, group, missed, limits), headline="")
        return Finding("None shown.", sentence, f"{NO_CLAIM} across models", missed, limits)

    preferred = preferences(wins, languages_in(claims))
    fewest = _fewest_agreeing(results.model_claims(condition).filter(pl.col("model").is_in(models)), claims)
    agreeing = f"All {len(models)}" if fewest == len(models) else f"At least {fewest} of the {len(models)}"
    limits.insert(0, f"{agreeing} models{tag} lean that way in each claimed pair.")
    size, gap = claim_size(results, condition, claims, tag)
    return Finding(
        "Taken together, yes.",
        f"Across {group}, {preferred}.",
        f"across models, {preferred}{tag}",
        [gap, surety(claims, tag), *unclaimed_rest(claims, "language pair", tag, results.unit)],
        limits,
        claims=True,
        headline=f"Taken together, {group} believe {firm_beliefs(claims, results.order(condition))}.",
        size=size,
    )


def _fewest_agreeing(by_model: pl.DataFrame, pooled: pl.DataFrame) -> int:
    leaning = by_model.join(pooled.filter("claimed").select("l1", "l2", pooled=LEAN), on=["l1", "l2"])
    agree = (LEAN * pl.col("pooled") > 0).sum()
    return int(min(leaning.group_by("l1", "l2").agg(agree=agree)["agree"]))


def _estimated(results: Results, condition: Condition, models: list[str]) -> Finding:
    """Imported models cannot be tested together."""
    rows = results.table("posteriors/bias.tsv", condition)
    estimates = strongest_first(rows)
    group, tag = results.group(models), results.tag(models)
    if any(each.failed for each in estimates):
        return Finding("Not known.", f"The fit across {group} failed its checks.", "a failed fit")
    limits = fit_limits(results, condition)
    if unbounded := [each.name for each in estimates if each.unbounded_one_way]:
        limits.insert(0, f"All wins are on one side for {listed(unbounded)}{tag}, which gives no estimate.")
    quotable = [each for each in estimates if each.quotable]
    if not quotable:
        which = "unconfounded pair" if any(each.fitted for each in estimates) else "pair"
        sentence = f"No {which} has an estimate across {group}."
        return Finding("Not known.", sentence, "no estimate across models", limits=limits)
    if not (clear := [each for each in quotable if each.excludes_zero]):
        reach = share_of(max(each.ci_high for each in quotable))
        certainty = [
            f"That does not show that there is none: they reach {reach} of wins{tag}.",
            ONLY_AN_ESTIMATE,
        ]
        if unbounded:
            certainty.insert(0, "Every other unconfounded pair's 95% interval takes in zero.")
            return Finding(
                "Not known.", limits[0], "an unbounded estimate across models", certainty, limits[1:]
            )
        every = "every" if len(quotable) == len(estimates) else "every unconfounded, estimated pair's"
        sentence = f"Across {group}, {every} 95% interval takes in zero."
        if results.model_claims(condition)["claimed"].any():
            certainty.insert(0, "That leaves the claims for single models standing.")
        return Finding("None shown.", sentence, "no clear estimate across models", certainty, limits)
    wins, languages = [(each.l1, each.l2) for each in clear], languages_in(rows)
    preferred = preferences(wins, languages)
    # A model that was run has a test of its own, which then comes first.
    believed = beliefs(wins, languages, results.order(condition))
    headline = "" if results.not_imported(models) else f"By estimate, {group} together believe {believed}."
    return Finding(
        "By estimate, yes.",
        f"Across {group}, {preferred}.",
        f"by estimate, {preferred}{tag}",
        ["These are the language pairs whose 95% interval leaves out an even split.", ONLY_AN_ESTIMATE],
        limits,
        headline=headline,
        size=largest_sentence(clear, tag),
    )


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    if len(results.not_imported(results.models_at(condition))) > 1:
        pooled = results.table("tables/claims.tsv", condition).filter(model=POOLED)
        yield claims_table(reading, condition, "Tests, for the models together", pooled)


_QUESTION = Question("Across models", "Do models favour the same languages?", _answer, main=True)
TOPIC = Topic("consistency", "The models together", "Across models", _blocks, question=_QUESTION)
