"""Beyond the paper: whether the script of the names, or the prompt, changes what a model does."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from crossneedle.core.vocabulary import POOLED
from crossneedle.figures.factors import noticing
from crossneedle.figures.results import Condition, Results, for_all_models
from crossneedle.figures.words import interval, language_name, listed, number, one_line, percent
from crossneedle.report.evidence import Evidence
from crossneedle.report.questions.finding import Finding, Question, not_measured
from crossneedle.report.questions.phrases import surety

_MOST_CLAUSES, _MOST_LANGUAGES = 4, 6
_SIZES = "posteriors/contrasts.tsv"


def level_name(factor: str, level: str) -> str:
    return f"{one_line(level)} names" if factor == "name_script" else f"the prompt {one_line(level)}"


def _answer(results: Results, condition: Condition, factor: str) -> Finding:
    levels = results.levels(factor, condition)
    if not levels:
        return not_measured("The study has one level of this alone.")
    is_baseline = condition == levels[0]
    levels = levels if is_baseline else [levels[0], condition]
    tests = results.contrasts("tables/contrasts.tsv", factor, levels)
    sizes = list(_noticing(results, levels)) if factor == "prompt" else []
    limits = ["Each level is fitted apart. The test compares the same contrastive pairs under both."]
    if tests.is_empty():
        sentence = "No contrastive pair that was run here was answered under both."
        return Finding("Not tested.", sentence, "", sizes, limits)
    models, baseline = results.models_in(tests), level_name(factor, getattr(levels[0], factor))
    group, tag = results.group(models), results.tag(models)
    if tests["confounded"].any():
        limits.append(
            "A language supports no claim if all its pairs are confounded: with the question's language, "
            "or with a change in the other side's names."
        )
    claimed = tests.filter("claimed")
    if claimed.is_empty():
        sentence = f"For {group}, no difference from {baseline} passes the test."
        return Finding(
            "None shown.", sentence, "", [_could_be_missed(results, factor, levels, tag), *sizes], limits
        )
    whose = claimed.filter(model=POOLED) if POOLED in claimed["model"] else claimed
    by_level = (
        f"{level_name(factor, str(level))} {listed(_clauses(results, rows, len(models)), _MOST_CLAUSES)}"
        for (level,), rows in whose.group_by(factor, maintain_order=True)
    )
    found = f"against {baseline}, {'; '.join(by_level)}"
    if len(models) > 1 and (alone := results.models_in(claimed)):
        sizes.insert(0, f"Model by model, a difference passes for {results.labels(alone)}.")
    gist = "" if is_baseline else found + tag
    return Finding(
        "Yes.",
        f"For {group}, {found}.",
        gist,
        [surety(claimed, tag), *sizes, *_sizes(results, factor, levels, whose)],
        limits,
    )


def _clauses(results: Results, claimed: pl.DataFrame, models: int) -> Iterator[str]:
    change = pl.col("difference_in_mean")
    in_order = claimed.sort("measure", -change.abs(), maintain_order=True)
    for (model, _, raised), rows in in_order.group_by("model", "measure", change > 0, maintain_order=True):
        whose = "" if models == 1 or model == POOLED else f" in {results.label(str(model))}"
        yield f"{'raised' if raised else 'lowered'} {measure_name(*rows.to_dicts())}{whose}"


def measure_name(*rows: Mapping[str, Any]) -> str:
    """Of rows that differ in their language alone."""
    if rows[0]["measure"] == "both":
        return "the share that names both people"
    languages = listed((language_name(row["language"]) for row in rows), _MOST_LANGUAGES)
    return f"the {rows[0]['measure'].replace('_', ' ')} of {languages}"


def _noticing(results: Results, levels: Sequence[Condition]) -> Iterator[str]:
    counts = {level.prompt: counted for level in levels if (counted := noticing(results, level))}
    # Shares of different models would differ whatever the prompt does.
    models = [model for model in results.models if all(model in counted for counted in counts.values())]
    if len(counts) > 1 and models:
        totals = {
            prompt: [sum(counted[model][at] for model in models) for at in (0, 1)]
            for prompt, counted in counts.items()
        }
        shares = listed(
            (f"{percent(*total)} under {one_line(prompt)}" for prompt, total in totals.items()), 8
        )
        yield f"Of the scored answers{results.tag(models)}, those that name both people are {shares}."


def _sizes(
    results: Results, factor: str, levels: Sequence[Condition], claimed: pl.DataFrame
) -> Iterator[str]:
    """The largest change of strength among the claims, if the data set its size."""
    changes = results.contrasts(_SIZES, factor, levels).join(
        claimed, on=["model", factor, "language"], how="semi"
    )
    quotable = changes.filter(passed=True, confounded=False, one_sided=False)
    for row in quotable.sort(-pl.col("median").abs(), maintain_order=True).head(1).to_dicts():
        whom = results.group(
            results.models_in(results.model_claims(levels[0])) if row["model"] == POOLED else [row["model"]]
        )
        yield (
            f"With {level_name(factor, row[factor])}, the strength of "
            f"{language_name(row['language'])} changes by {number(row['median'])} log-odds "
            f"(95% interval {interval(row['ci_low'], row['ci_high'])}) for {whom}."
        )


def _could_be_missed(results: Results, factor: str, levels: Sequence[Condition], tag: str) -> str:
    changes = for_all_models(results.contrasts(_SIZES, factor, levels)).filter(passed=True, confounded=False)
    reach = changes.select(pl.max_horizontal(-pl.col("ci_low"), "ci_high").max()).item()
    limit = (
        ""
        if reach is None
        else f": the intervals of the changes in strength reach {number(reach)} log-odds{tag}"
    )
    return f"That does not show that there is none{limit}."


def _of_name_scripts(evidence: Evidence, condition: Condition) -> Finding:
    return _answer(evidence.results, condition, "name_script")


def _of_prompts(evidence: Evidence, condition: Condition) -> Finding:
    return _answer(evidence.results, condition, "prompt")


NAME_SCRIPTS = Question(
    "name_scripts", "Name script", "Does the script of the names matter?", _of_name_scripts
)
PROMPTS = Question("prompts", "Prompts", "Does the prompt change what is noticed or believed?", _of_prompts)
