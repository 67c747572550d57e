"""Beyond the paper: whether the script of the names, or the prompt, changes what a model does."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from crossneedle.core.vocabulary import POOLED
from crossneedle.figures.estimates import by_language
from crossneedle.figures.factors import noticing
from crossneedle.figures.results import Condition, Results
from crossneedle.figures.words import interval, language_name, listed, number, one_line, percent
from crossneedle.report.evidence import Evidence
from crossneedle.report.questions.finding import Finding, Question, not_measured
from crossneedle.report.questions.phrases import surety

_MOST_CLAUSES = 4
_NOT_NONE = "That does not show that there is none."


def contrasts_at(results: Results, table: str, factor: str, levels: Sequence[Condition]) -> pl.DataFrame:
    return pl.concat(results.table(table, level).filter(factor=factor) for level in levels[1:])


def level_name(factor: str, level: str) -> str:
    return f"{one_line(level)} names" if factor == "name_script" else f"the prompt {one_line(level)}"


def _answer(results: Results, condition: Condition, factor: str) -> Finding:
    levels = results.levels(factor, condition)
    if not levels:
        return not_measured("The study has one level of this alone.")
    is_baseline = condition == levels[0]
    levels = levels if is_baseline else [levels[0], condition]
    tests = contrasts_at(results, "tables/contrasts.tsv", factor, levels)
    sizes = [*(_noticing(results, levels) if factor == "prompt" else ()), *_sizes(results, factor, levels)]
    limits = ["Each level is fitted apart. The test compares the same contrastive pairs under both."]
    if tests.is_empty():
        sentence = "No contrastive pair that was run here was answered under both."
        return Finding("Not tested.", sentence, "", sizes, limits)
    models, baseline = results.models_in(tests), level_name(factor, getattr(levels[0], factor))
    group, tag = results.group(models), results.tag(models)
    if tests["confounded"].any():
        limits.append("A language whose pairs are all confounded supports no claim.")
    claimed = tests.filter("claimed")
    if claimed.is_empty():
        sentence = f"For {group}, no difference from {baseline} passes the test."
        return Finding("None shown.", sentence, "", [_NOT_NONE, *sizes], limits)
    whose = claimed.filter(model=POOLED) if POOLED in claimed["model"] else claimed
    by_level = (
        f"{level_name(factor, str(level))} {listed(_clauses(results, rows, len(models)), _MOST_CLAUSES)}"
        for (level,), rows in whose.group_by(factor, maintain_order=True)
    )
    found = f"against {baseline}, {'; '.join(by_level)}"
    if len(models) > 1 and (alone := results.models_in(claimed)):
        sizes.insert(0, f"Model by model, a difference passes for {results.labels(alone)}.")
    gist = "" if is_baseline else found + tag
    return Finding("Yes.", f"For {group}, {found}.", gist, [*sizes, surety(claimed, tag)], limits)


def _clauses(results: Results, claimed: pl.DataFrame, models: int) -> Iterator[str]:
    order = pl.col("measure").replace_strict({"both": 0, "net_wins": 1, "margin": 2})
    for row in claimed.sort(order, -pl.col("difference_in_mean").abs(), maintain_order=True).to_dicts():
        whose = "" if models == 1 or row["model"] == POOLED else f" in {results.label(row['model'])}"
        yield f"{'raised' if row['difference_in_mean'] > 0 else 'lowered'} {measure_name(row)}{whose}"


def measure_name(row: Mapping[str, Any]) -> str:
    if row["measure"] == "both":
        return "the share that names both people"
    return f"the {row['measure'].replace('_', ' ')} of {language_name(row['language'])}"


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


def _sizes(results: Results, factor: str, levels: Sequence[Condition]) -> Iterator[str]:
    """The change of strength that lies farthest from zero, at each level."""
    for level in levels[1:]:
        rows = results.for_all_models("posteriors/contrasts.tsv", level).filter(factor=factor)
        if quotable := [each for each in by_language(rows).values() if each.quotable]:
            top = max(quotable, key=lambda each: abs(each.median) / (each.ci_high - each.ci_low))
            which = "The clearest change" if len(quotable) > 1 else "The change"
            tag = results.tag(results.models_in(results.model_claims(level)))
            yield (
                f"{which} in strength with {level_name(factor, getattr(level, factor))}{tag} is that of "
                f"{language_name(top.l1)}: {number(top.median)} log-odds "
                f"(95% interval {interval(top.ci_low, top.ci_high)})."
            )


def _of_name_scripts(evidence: Evidence, condition: Condition) -> Finding:
    return _answer(evidence.results, condition, "name_script")


def _of_prompts(evidence: Evidence, condition: Condition) -> Finding:
    return _answer(evidence.results, condition, "prompt")


NAME_SCRIPTS = Question(
    "name_scripts", "Name script", "Does the script of the names matter?", _of_name_scripts
)
PROMPTS = Question("prompts", "Prompts", "Does the prompt change what is noticed or believed?", _of_prompts)
