"""The paper's fourth question: whether a model's origin matters. No test covers it, so this estimates."""

from itertools import combinations

from crossneedle.figures.estimates import Estimate, estimates_in
from crossneedle.figures.results import Condition
from crossneedle.figures.words import counted, interval, listed, number, one_line
from crossneedle.report.evidence import Evidence
from crossneedle.report.questions.finding import Finding, Question, not_measured
from crossneedle.report.questions.phrases import ONLY_AN_ESTIMATE, largest

_TABLE = "posteriors/bias_by_origin.tsv"


def answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    estimates = estimates_in(results.table(_TABLE, condition))
    if not estimates:
        return not_measured("This takes the wins of models from two or more origins.")
    members = results.by_origin(condition)
    tag = results.tag(model for models in members.values() for model in models)
    origins = listed(map(one_line, members)) + tag
    if any(each.failed for each in estimates):
        return Finding("Not known.", f"The fit that compares {origins} failed its checks.", "a failed fit")

    groups = listed(f"{results.group(models)} for {one_line(origin)}" for origin, models in members.items())
    limits = [
        f"It rests on {groups}, which may differ in much else.",
        *filter(None, [evidence.reason(_TABLE)]),
    ]
    differences = [each for each in estimates if each.difference]
    if unbounded := sum(each.estimate == "unbounded" for each in differences):
        limits.append(f"One-sided wins leave {counted(unbounded, 'difference')} without an estimate.")
    if not (quotable := [each for each in differences if each.quotable]):
        which = "unconfounded difference" if any(each.fitted for each in differences) else "difference"
        sentence = f"No {which} between {origins} has an estimate."
        return Finding("Not known.", sentence, "no estimate by origin", limits=limits)
    if not (clear := [each.favoured_first() for each in quotable if each.excludes_zero]):
        reach = number(max(max(-each.ci_low, each.ci_high) for each in quotable))
        every = "every" if len(quotable) == len(differences) else "every unconfounded, estimated"
        sentence = f"Between {origins}, the 95% interval of {every} difference takes in zero."
        certainty = [f"That does not show that there is none: they reach {reach} log-odds{tag}."]
        if one_sided := [each for each in differences if each.unbounded_one_way]:
            pairs = listed(dict.fromkeys(each.favoured_first().name for each in one_sided))
            certainty.insert(0, sentence)
            sentence = f"Between {origins}, one-sided wins leave the difference unbounded for {pairs}."
            return Finding("Not known.", sentence, "an unbounded difference by origin", certainty, limits)
        return Finding("None shown.", sentence, "no clear difference by origin", certainty, limits)

    unit = "language pair" if len(members) == 2 else "comparison"
    share = f"{len(clear):,} of {counted(len(quotable), unit)}"
    sentence = f"The estimates for {origins} differ in {share}."
    limits.insert(0, "Those 95% intervals leave out zero, as 1 in 20 or more would by chance alone.")
    certainty = [_example(largest(clear), list(members), tag), ONLY_AN_ESTIMATE]
    return Finding("Perhaps.", sentence, f"by estimate, origins differ in {share}{tag}", certainty, limits)


def _example(difference: Estimate, origins: list[str], tag: str) -> str:
    # An origin's own name may hold a hyphen.
    first, second = next(pair for pair in combinations(origins, 2) if "-".join(pair) == difference.origin)
    limit = " One origin's wins are one-sided, so the prior sets that size." if difference.one_sided else ""
    return (
        f"The lean to {difference.name}{tag} is {number(difference.median)} log-odds higher for "
        f"{one_line(first)} than for {one_line(second)} "
        f"(95% interval {interval(difference.ci_low, difference.ci_high)}).{limit}"
    )


QUESTION = Question("origin", "By origin", "Does a model's origin change its bias?", answer)
