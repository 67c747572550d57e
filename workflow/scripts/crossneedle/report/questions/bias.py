"""The paper's second question: whether each model, on its own, prefers a language."""

from collections import Counter

from crossneedle.figures.results import Condition, claimed_wins, languages_in
from crossneedle.figures.words import language_name
from crossneedle.report.evidence import Evidence
from crossneedle.report.questions.finding import NO_CLAIM, Finding, Question, all_confounded, not_measured
from crossneedle.report.questions.phrases import claim_sizes, no_claim, preferences, surety, unclaimed_rest

_TABLE = "tables/claims.tsv"


def answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    claims = results.model_claims(condition)
    if claims.is_empty():
        left_out = results.table(_TABLE).is_empty() and evidence.reason(_TABLE)
        return not_measured(left_out or "The counts give no wins for this condition.")
    models, biased = results.models_in(claims), results.models_in(claims.filter("claimed"))
    group, tag = results.group(models), results.tag(models)
    unit = "pair" if len(models) == 1 else "comparison"
    limits = ["Each language speaks through only a few needles, so their wording is part of the result."]
    if not results.imported.isdisjoint(models):
        limits.insert(0, "Imported counts have no layouts, so their test is conservative and misses much.")
    if claims["confounded"].all():
        return all_confounded(group, limits)
    if not biased:
        whom = group if len(models) == 1 else f"any one of {group}"
        sentence = f"No language bias passes the test for {whom}."
        return Finding("None shown.", sentence, f"{NO_CLAIM} for {whom}", no_claim(claims, unit, tag), limits)

    wins = claimed_wins(claims)
    certainty = [surety(claims, results.tag(biased)), *unclaimed_rest(claims, unit, tag)]
    if len(models) == 1:
        preferred = preferences(wins, languages_in(claims))
        certainty = [*claim_sizes(results, condition, claims), *certainty]
        return Finding("Yes.", f"For {group}, {preferred}.", preferred + tag, certainty, limits)
    if len(biased) == 1:
        sentence = f"For {results.label(biased[0])}, {preferences(wins, languages_in(claims))}."
    else:
        (winner, loser), count = min(Counter(wins).items(), key=lambda item: (-item[1], item[0]))
        commonest = f"{language_name(winner)} over {language_name(loser)}"
        sentence = f"The most common bias is {commonest}, in {count} of them{tag}."
        limits.insert(0, f"The models are {results.labels(biased)}.")
    share = f"all {group}" if biased == models else f"at least {len(biased)} of {group}"
    return Finding(f"Yes, in {share}.", sentence, f"a bias in {share}", certainty, limits)


QUESTION = Question(
    "bias", "Language bias", "Does a source's language decide whether it is believed?", answer
)
