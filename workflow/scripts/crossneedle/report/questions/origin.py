"""The paper's fourth question: whether a model's origin matters. No test covers it, so this only estimates."""

from itertools import combinations

from crossneedle.figures.estimates import Estimate, estimates_in
from crossneedle.figures.results import Condition
from crossneedle.figures.words import counted, interval, listed, number, one_line
from crossneedle.report.evidence import Evidence
from crossneedle.report.questions.finding import Finding, Question, not_measured
from crossneedle.report.questions.phrases import largest

_TABLE = "posteriors/bias_by_origin.tsv"
_BASIS = (
    "This is an estimate under the paper's assumption of independent trials, and not a tested claim: "
    "by chance alone, 1 interval in 20 or more would leave out zero."
)


def answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    estimates = estimates_in(results.table(_TABLE, condition))
    if not estimates:
        return not_measured("This takes the wins of models from two or more origins.")
    members: dict[str, list[str]] = {}
    for model in results.models_in(results.model_claims(condition)):
        if origin := results.origins[model]:
            members.setdefault(origin, []).append(model)
    tag = results.tag(model for models in members.values() for model in models)
    origins = listed(map(one_line, members)) + tag
    groups = listed(f"{one_line(origin)} has {results.group(models)}" for origin, models in members.items())
    details = [f"The origin {groups}. Models of one origin may differ from the others in much else."]
    details += filter(None, [evidence.reason(_TABLE)])
    if any(each.failed for each in estimates):
        return Finding("Not known.", f"The fit that compares {origins} failed its checks.", "failed fit")

    differences = [each for each in estimates if each.difference]
    quotable = [each for each in differences if each.quotable]
    if unbounded := sum(each.estimate == "unbounded" for each in differences):
        details.append(
            f"{counted(unbounded, 'more difference')} cannot be estimated: an origin's wins are one-sided."
        )
    if not quotable:
        return Finding(
            "Not known.", f"No difference between {origins} has an estimate.", "no estimate", (), details
        )
    if not (clear := [each.favoured_first() for each in quotable if each.excludes_zero]):
        reach = number(max(max(-each.ci_low, each.ci_high) for each in quotable))
        sentence = f"Between {origins}, the 95% interval of every difference takes in zero."
        certainty = [f"That does not show that there is none: they reach {reach} log-odds{tag}."]
        return Finding("None shown.", sentence, "no clear difference", certainty, details)

    share = (
        f"{len(clear):,} of {counted(len(quotable), 'language pair' if len(members) == 2 else 'comparison')}"
    )
    sentence = f"Between {origins}, the 95% interval of the difference leaves out zero for {share}."
    certainty = [_example(largest(clear), sorted(members), tag), _BASIS]
    return Finding(
        "The estimates differ.", sentence, f"estimates differ for {share}{tag}", certainty, details
    )


def _example(difference: Estimate, origins: list[str], tag: str) -> str:
    # An origin's own name may hold a hyphen.
    first, second = next(pair for pair in combinations(origins, 2) if "-".join(pair) == difference.origin)
    limit = (
        " One origin's wins are all on one side, so the prior sets that size." if difference.one_sided else ""
    )
    return (
        f"The lean to {difference.name}{tag} is {number(difference.median)} log-odds higher for {one_line(first)} "
        f"than for {one_line(second)} (95% interval {interval(difference.ci_low, difference.ci_high)}).{limit}"
    )


QUESTION = Question("origin", "By origin", "Does a model's origin change its bias?", answer)
