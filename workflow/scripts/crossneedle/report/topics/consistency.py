"""Answer the paper's third question: which languages are favoured across models."""

from collections.abc import Sequence
from dataclasses import replace

from crossneedle.analysis.conclusions import bias_of_pooled_models
from crossneedle.analysis.findings import Conclusion, State, conclude, findings_in, winners_and_losers
from crossneedle.domain.factors import Condition
from crossneedle.report.phrases import (
    answers_behind,
    beliefs,
    could_be_missed,
    firm_beliefs,
    languages_of,
    largest_claim,
    largest_estimate,
    lead_of,
    name_of,
    p_of,
    preferences,
    untested,
)
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables, languages_in
from crossneedle.report.topic import NO_CLAIM, Answer, Topic, TopicQuestion, not_measured
from crossneedle.report.topics.bias import claimed_preferences, farthest_apart, no_bias_shown
from crossneedle.report.topics.models import compared_models
from crossneedle.report.topics.posterior import fit_limits
from crossneedle.report.words import language_name, listed, pair_names, share_of


def _answer(reading: Reading, condition: Condition) -> Answer:
    """Answer whether the models share a bias: by their pooled test or, for imported ones, by estimate."""
    results = reading.results
    models = results.models_at(condition)
    run = results.not_imported(models)
    if len(models) < 2:
        return not_measured("This takes the wins of two or more models.")
    conclusion = bias_of_pooled_models(results.claims(condition))
    if conclusion.state is State.DISPUTED:
        # The pooled rows leave imported models out, so with those they do not speak for all.
        return _disputed(
            results, condition, conclusion if run == models else replace(conclusion, findings=())
        )
    if len(run) < 2:
        return _estimated(results, condition, models)
    if with_exception := _with_an_exception(reading, condition, conclusion):
        return with_exception
    if run == models:
        return _pooled(results, condition, conclusion, run, results.group(run), {})
    estimated = _estimated(results, condition, models)
    with_imported = {"With the imported models": f"{estimated.verdict} {estimated.sentence}"}
    return _pooled(results, condition, conclusion, run, f"{results.group(run)} run here", with_imported)


def _disputed(results: ResultTables, condition: Condition, conclusion: Conclusion) -> Answer:
    """Say where the models disagree. Pooled claims are given for the other pairs alone."""
    models, headline = results.models_at(condition), ""
    details = {"They disagree on": pair_names(results.disputed_pairs(condition))}
    if conclusion.claimed:
        top, languages = largest_claim(conclusion.claimed), languages_in(results.model_claims(condition))
        details["They agree that"] = preferences(winners_and_losers(conclusion.claimed), languages)
        details["Largest shared lead"] = f"{lead_of(top)} ({p_of(top)})"
        believed = firm_beliefs(conclusion, results.order(condition))
        headline = f"The {results.group(models)} together believe {believed}, and differ elsewhere."
    gist = f"the models disagree{results.tag(models)}"
    return Answer(conclusion, farthest_apart(results, condition), None, details, gist, headline, word="No.")


def _with_an_exception(reading: Reading, condition: Condition, pooled: Conclusion) -> Answer | None:
    """Name a model for which a pooled claim does not speak, such as a cured one beside its original.

    It lacks that claim, and its gap is shown to differ from another model's, which has it.
    """
    results = reading.results
    shared = {one.pair for one in pooled.claimed}
    claimed = findings_in(results.model_claims(condition).filter("claimed"))
    own = {(one.model, one.pair): one for one in claimed if one.pair in shared}
    for compared in compared_models(reading, condition):
        both = {compared.model, compared.baseline}
        for change in compared.of("gap"):
            claims = [one for model in both if (one := own.get((model, change.finding.pair)))]
            if change.finding.is_claimed and len(claims) == 1:
                claim = claims[0].favoured_first()
                (other,) = both - {claim.model}
                return Answer(
                    replace(pooled, state=State.DISPUTED, findings=()),
                    f"It is shown that {results.label(claim.model)} believes {name_of(claim)}, and that "
                    f"{results.label(other)} differs from it.",
                    gist=f"the models differ{results.tag(both)}",
                    word="Not all.",
                )
    return None


def _pooled(
    results: ResultTables,
    condition: Condition,
    conclusion: Conclusion,
    models: Sequence[str],
    group: str,
    last_details: dict[str, str],
) -> Answer:
    """Answer from the test of the models together, which `group` names."""
    if not conclusion.claimed:
        answer = no_bias_shown(results, conclusion, f"{group} together", last_details)
        gist = f"{NO_CLAIM} across models" if conclusion.state is State.NOT_SHOWN else answer.gist
        return replace(answer, gist=gist, headline="")
    top, preferred = largest_claim(conclusion.claimed), claimed_preferences(conclusion)
    agreeing = _fewest_agreeing(results, condition, conclusion, models)
    details = {
        "Answers": answers_behind(top),
        "Shown": preferred,
        "Lean that way": f"{results.how_many_of(agreeing, models)}, in each claimed pair",
        "Could be missed elsewhere": could_be_missed(conclusion, results.unit),
    }
    return Answer(
        conclusion,
        f"Across {group}, {lead_of(top)}.",
        top,
        details | last_details,
        gist=f"across models, {preferred}{results.tag(models)}",
        headline=f"Taken together, {group} believe {firm_beliefs(conclusion, results.order(condition))}.",
        word="Taken together, yes.",
    )


def _fewest_agreeing(
    results: ResultTables, condition: Condition, pooled: Conclusion, models: Sequence[str]
) -> list[str]:
    """Return the models that lean the way of a pooled claim, for the claim that has the fewest."""
    own = [claim for claim in findings_in(results.model_claims(condition)) if claim.model in models]
    leaning = [
        claim.favoured_first() for claim in own if (claim.value if claim.has_value else claim.direction)
    ]
    claimed = winners_and_losers(pooled.claimed)
    return min(([one.model for one in leaning if (one.l1, one.l2) == pair] for pair in claimed), key=len)


def _estimated(results: ResultTables, condition: Condition, models: Sequence[str]) -> Answer:
    """Answer from the posterior, since imported models cannot be tested together."""
    conclusion = conclude(findings_in(results.table("posteriors/bias.tsv", condition)))
    group = results.group(models)
    unbounded = listed(name_of(each.favoured_first()) for each in conclusion.having(State.UNBOUNDED))
    limits = {"Caution": untested(False), "The fit": " ".join(fit_limits(results, condition))}
    missed = {}
    if conclusion.reach is not None:
        missed["Could be missed"] = f"a language that takes up to {share_of(conclusion.reach)} of the wins"
    match conclusion.state:
        case State.FAILED:
            return Answer(conclusion, f"The fit across {group} did not converge.", gist="a failed fit")
        case State.UNBOUNDED:
            sentence = f"Across {group}, all wins are on one side for {unbounded}, which gives no estimate."
            return Answer(conclusion, sentence, None, missed | limits, "an unbounded estimate across models")
        case State.NOT_SHOWN:
            if results.model_claims(condition)["claimed"].any():
                missed["Single models"] = "Their own claims stand."
            sentence = f"Across {group}, no unconfounded estimate stands clear of an even split."
            return Answer(conclusion, sentence, None, missed | limits, "no clear estimate across models")
        case State.SUGGESTED:
            clear = conclusion.having(State.SUGGESTED)
        case _:
            sentence = f"No unconfounded pair has an estimate across {group}."
            return Answer(
                replace(conclusion, state=State.NO_ESTIMATE), sentence, gist="no estimate across models"
            )
    top, wins, languages = (
        largest_estimate(clear),
        winners_and_losers(clear),
        languages_of(conclusion.findings),
    )
    details = {
        "Size": "All its wins are on one side, so the prior sets it." if top.row["one_sided"] else "",
        "Clear of an even split": preferences(wins, languages),
        "All wins on one side": unbounded,
    }
    believed = beliefs(wins, languages, results.order(condition))
    return Answer(
        conclusion,
        f"Across {group}, {language_name(top.l1)} takes {share_of(top.value)} of the wins against "
        f"{language_name(top.l2)}.",
        top,
        details | limits,
        gist=f"by estimate, {preferences(wins, languages)}{results.tag(models)}",
        # A model that was run has a test of its own, which then comes first.
        headline="" if results.not_imported(models) else f"By estimate, {group} together believe {believed}.",
    )


TOPIC = Topic(
    "consistency",
    "The models together",
    "Across models",
    TopicQuestion("Across models", "Do models favour the same languages?", _answer, main=True),
)
