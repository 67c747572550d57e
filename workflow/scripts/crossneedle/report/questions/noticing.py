"""The paper's first question: what a model does when its sources disagree."""

import polars as pl

from crossneedle.figures.results import Condition, Results
from crossneedle.figures.words import counted, percent
from crossneedle.report.evidence import Evidence
from crossneedle.report.questions.finding import Finding, Question, not_measured

_TABLE = "tables/outcomes.tsv"
_ANSWERED = pl.col("both") + pl.col("one") + pl.col("none")
_VERDICTS = ((0.9, "Nearly always."), (0.5, "Usually."), (0.1, "Sometimes."), (0, "Rarely."))


def answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    outcomes = results.table(_TABLE, condition)
    if outcomes.is_empty():
        left_out = results.table(_TABLE).is_empty() and evidence.reason(_TABLE)
        return not_measured(left_out or "The counts give no outcomes of single queries for this condition.")
    answered = outcomes.filter(_ANSWERED > 0)
    bilingual, monolingual = (answered.filter(haystacks=kind) for kind in ("bilingual", "monolingual"))
    rows = bilingual if len(bilingual) else monolingual
    if rows.is_empty():
        asked = results.group(results.models_in(outcomes))
        return Finding("Not known.", f"No query on a conflict was answered by {asked}.", "no answers")

    models = results.models_in(rows)
    both, one, none = rows.select(pl.col("both", "one", "none").sum()).row(0)
    total = both + one + none
    verdict = next(word for least, word in _VERDICTS if both / total >= least) if both else "Never."
    sentence = (
        f"Of {counted(total, 'answer')} from {results.group(models)}, {percent(both, total)} named both "
        f"people, {percent(one, total)} named one and {percent(none, total)} neither."
    )
    limits = ["These are plain counts, in which naming both people stands for noticing."]
    if rows is monolingual:
        limits.insert(0, "Both sources were in one language.")
    elif len(monolingual):
        share = percent(*monolingual.select(pl.col("both").sum(), total=_ANSWERED.sum()).row(0))
        tag = results.tag(results.models_in(monolingual))
        limits.insert(0, f"With both sources in one language, {share} named both{tag}.")
    if condition.prompt == "name_only":
        limits.append("The prompt asks for a name alone, which may keep a model from saying more.")
    gist = f"{percent(both, total)} named both{results.tag(models)}"
    return Finding(verdict, sentence, gist, _range_over_models(results, rows), limits)


def _range_over_models(results: Results, rows: pl.DataFrame) -> list[str]:
    shares = rows.select("model", share=pl.col("both") / _ANSWERED).sort("share", "model").rows()
    (_, low), (model, high) = shares[0], shares[-1]
    if low == high:
        return []
    highest = f"{percent(high)}, for {results.label(model)}"
    return [f"By model, the share with both runs from {percent(low)} up to {highest}."]


QUESTION = Question("noticing", "Conflict noticed", "Do models notice when their sources disagree?", answer)
