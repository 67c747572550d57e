"""The paper's second question: whether each model, on its own, prefers a language."""

from collections import Counter

import polars as pl

from crossneedle.figures.results import Condition, Results, claimed_wins, languages_in
from crossneedle.figures.shares import OWN, prompt_language_rows, share
from crossneedle.figures.words import counted, language_name, percent
from crossneedle.report.evidence import Evidence
from crossneedle.report.questions.finding import Finding, Question, not_measured
from crossneedle.report.questions.phrases import claim_sizes, no_claim, preferences, surety, unclaimed_rest


def answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    claims = results.model_claims(condition)
    if claims.is_empty():
        left_out = results.table("tables/claims.tsv").is_empty() and evidence.reason("tables/claims.tsv")
        return not_measured(left_out or "The counts give no wins for this condition.")
    models = results.models_in(claims)
    group, tag = results.group(models), results.tag(models)
    unit = "pair" if len(models) == 1 else "comparison"
    details = [*_decided(results, condition), *_prompt_language_pull(results, condition)]
    if not results.imported.isdisjoint(models):
        details.append("Imported counts have no layouts, so their test is a conservative one.")
    biased = results.models_in(claims.filter("claimed"))

    if claims["confounded"].all():
        sentence = f"Every language pair of {group} is confounded with the language of the question."
        return Finding("Not known.", sentence, "confounded", details=details)
    if not biased:
        sentence = (
            f"No language bias passes the test for {group if len(models) == 1 else f'any of {group} alone'}."
        )
        return Finding("None shown.", sentence, "no claim", no_claim(claims, unit, tag), details)
    details = [*unclaimed_rest(claims, unit, tag), *details]
    if len(models) == 1:
        preferred = preferences(claimed_wins(claims), languages_in(claims))
        certainty = [*claim_sizes(results, condition, claims), surety(claims)]
        return Finding("Yes.", f"For {group}, {preferred}.", preferred + tag, certainty, details)

    (winner, loser), count = min(Counter(claimed_wins(claims)).items(), key=lambda item: (-item[1], item[0]))
    commonest = f"{language_name(winner)} over {language_name(loser)}"
    if len(biased) == 1:
        preferred = preferences(claimed_wins(claims), languages_in(claims))
        sentence = f"One of {group} shows a bias on its own: for {results.label(biased[0])}, {preferred}."
    else:
        sentence = (
            f"Of {group}, {len(biased)} show a bias on their own, most often {commonest} ({count} of them)."
        )
        details.insert(0, f"They are {results.labels(biased)}.")
    return Finding("Yes.", sentence, f"in {len(biased)} of {group}", [surety(claims)], details)


def _decided(results: Results, condition: Condition) -> list[str]:
    cells = results.table("tables/cells.tsv", condition).drop_nulls(["same_surname", "both", "failure"])
    wins = pl.col("l1_wins") + pl.col("l2_wins")
    answered = wins + pl.col("same_surname") + pl.col("both") + pl.col("failure")
    decided, total = cells.select(decided=wins.sum(), total=answered.sum()).row(0)
    if not total:
        return []
    pairs = counted(total, "contrastive pair") + results.tag(results.models_in(cells))
    return [
        f"The answer followed one language in {percent(decided, total)} of {pairs}, by bias or by chance."
    ]


def _prompt_language_pull(results: Results, condition: Condition) -> list[str]:
    rows = prompt_language_rows(results, condition)
    # Only a language that was asked in both ways says anything about the question's pull.
    rows = rows.filter(OWN.any().over("model", "language") & (~OWN).any().over("model", "language"))
    if rows.is_empty():
        return []
    own, other = (rows.filter(which).select(share()).item() for which in (OWN, ~OWN))
    return [
        f"A language took {percent(own)} of its pairs' wins when the question was in it, and {percent(other)} "
        f"otherwise{results.tag(results.models_in(rows))}. That is a count, not a test."
    ]


QUESTION = Question(
    "bias", "Language bias", "Does a source's language decide whether a model believes it?", answer
)
