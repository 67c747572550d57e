"""Tell a study whose unjudged answers keep a result open which line adds a judge, and what that costs."""

import polars as pl

from crossneedle.design.study import Design
from crossneedle.domain.calls import Call, Limits
from crossneedle.inference.forecast.counting import estimating
from crossneedle.inference.judging import SHIPPED_JUDGE
from crossneedle.report.words import counted
from crossneedle.scoring.answers import Scorers
from crossneedle.scoring.cases import FOR_JUDGE, cases_in, with_cases
from crossneedle.scoring.judge_prompt import exam, lead, prompt_for
from crossneedle.scoring.merging import listed_replies

JUDGE_LINE = f"`judge: {SHIPPED_JUDGE}`"
# Of the shipped judge, on two CPU cores.
SECONDS_A_CALL = 2
_DOWNLOAD_GB = 6
_MOST_MINUTES = 90


def judge_cost(answers: pl.DataFrame, design: Design, scorers: Scorers) -> str:
    """Return a phrase with the calls, tokens, download and time that the shipped judge needs for `answers`.

    They are rows of answers.parquet.
    """
    parts = [listed_replies(one or "") for one in answers["response"]]
    whole = answers.with_columns(parts=pl.Series(parts, dtype=pl.List(pl.String)))
    cases = [*(case for case, _ in exam()), *cases_in(with_cases(whole, design, scorers)[FOR_JUDGE])]
    opening, limits = lead(), Limits(0, None)
    calls = [Call("", (), prompt, limits, lead=opening) for prompt in set(map(prompt_for, cases))]
    tokens = int(float(f"{estimating(None).tree(calls):.2g}"))
    minutes = max(1, round(len(calls) * SECONDS_A_CALL / 60))
    time = counted(minutes, "minute") if minutes <= _MOST_MINUTES else counted(round(minutes / 60), "hour")
    return (
        f"about {counted(len(calls), 'call')} and {tokens:,} tokens, a download of {_DOWNLOAD_GB} GB, and "
        f"{time} on two CPU cores"
    )


def judge_offer(cost: str | None) -> str:
    """Return the sentences that offer a judge. Without its `cost`, they say where to find that."""
    price = f"That takes {cost}." if cost else "The target `plan` then tells the cost."
    return (
        f"To have a model read such answers, add the line {JUDGE_LINE} and run again. {price} "
        "It needs no key, and no answer is asked twice."
    )
