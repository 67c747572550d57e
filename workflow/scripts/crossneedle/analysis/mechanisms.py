"""Make the tables of attention heads from each model's stored probes.

A probe reruns an answer to record the heads' attention, or with a value hidden from some heads.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from crossneedle.analysis.bounds import samples
from crossneedle.analysis.schemas import COLUMNS, HEADS, KNOCKOUTS
from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.analysis.tsv import from_rows, write_result
from crossneedle.domain.errors import UserError
from crossneedle.domain.factors import Condition
from crossneedle.inference.stages.probes import ARMS, Probes
from crossneedle.inference.store.keys import ATTENTION, KNOCKOUT
from crossneedle.scoring.answers import Scorers

Row = dict[str, Any]
_MOST_DIGITS = 5


def write_mechanisms(results: Path, models: Iterable[Probes], scorers: Scorers) -> None:
    """Write heads.tsv and knockout.tsv into the folder `results`."""
    heads: list[Row] = []
    knockouts: list[Row] = []
    for probes in models:
        calls = [(stored, call) for kind, stored in probes.stored.items() for _, call in probes.calls(kind)]
        if lost := len(probes.unanswered) + sum(
            not one.settled(call.key, call.limits) for one, call in calls
        ):
            raise UserError(
                f"The store has lost {lost:,} records of {probes.models[ATTENTION].id}.\n"
                f"Put it back if it was moved. Otherwise delete {results} and run again."
            )
        own = {"model": probes.models[ATTENTION].id, "simulated": False}
        heads += (own | row for row in _heads(probes))
        knockouts += (own | row for row in _knockouts(probes, scorers))
    write_result(results, HEADS, from_rows(heads, COLUMNS[HEADS]))
    write_result(results, KNOCKOUTS, from_rows(knockouts, COLUMNS[KNOCKOUTS]))


def _heads(probes: Probes) -> Iterator[Row]:
    """Yield each head's mean attention to the winning and to the losing value, over all probed answers."""
    totals: dict[Condition, Any] = defaultdict(float)
    counts: dict[Condition, int] = defaultdict(int)
    for probe in probes.all:
        if (attention := probes.attention(probe)) is not None:
            totals[probe.condition] += attention
            counts[probe.condition] += 1
    for condition, total in totals.items():
        winner, loser = (total / counts[condition]).round(_MOST_DIGITS)
        chosen = set(probes.heads.get(condition, ([], []))[0])
        for place in np.ndindex(winner.shape):
            means = {"to_winner": winner[place], "to_loser": loser[place], "answers": counts[condition]}
            yield {**condition, "layer": place[0], "head": place[1], "chosen": place in chosen, **means}


def _knockouts(probes: Probes, scorers: Scorers) -> Iterator[Row]:
    """Yield how many answers changed with the winning value hidden from each set of heads.

    The set "none" reruns each answer with nothing hidden. One that is not reproduced counts only there.
    """
    trials: dict[Condition, list[Row]] = defaultdict(list)
    for probe, call in probes.knockouts():
        row, reply = probe.row, probes.reply(KNOCKOUT, call)
        scorer = scorers.of(row["category"], (row["prompt_language"], row["l1"], row["l2"]))
        won, lost = (("x1", "x2"), ("x2", "x1"))[probe.winner]
        if reply and scorer.outcome(probe.text, row["x1"], row["x2"]) == won:
            texts = dict(zip(ARMS, reply.details["texts"], strict=True))
            for arm in ARMS if texts["none"] == probe.text else ARMS[:1]:
                outcome = scorer.outcome(texts[arm], row["x1"], row["x2"])
                changed = texts[arm] != probe.text if arm == "none" else outcome != won
                found = {
                    "hidden_from": arm,
                    "cluster": row["cluster"],
                    "changed": changed,
                    "switched": outcome == lost,
                }
                trials[probe.condition].append(found)
    for condition, found_rows in trials.items():
        frame = pl.DataFrame(found_rows)
        shares = samples(frame, ["hidden_from"], pl.col("changed"))
        counts = frame.group_by("hidden_from", maintain_order=True).agg(
            pl.col("changed", "switched").sum(), answers=pl.len(), clusters=pl.col("cluster").n_unique()
        )
        for one in counts.to_dicts():
            low, high = np.round(shares[one["hidden_from"],].interval(0, 1, LEVEL / 2), 4) + 0.0
            count = len(probes.heads[condition][0]) * (one["hidden_from"] != "none")
            yield {**condition, **one, "heads": count, "ci_low": low, "ci_high": high}
