"""A simulated reader's scored answers, made in memory by the workflow's own functions."""

from functools import cache
from pathlib import Path

import polars as pl

from crossneedle.config.entries import parse_entry
from crossneedle.design.queries import query_table
from crossneedle.inference.backends.simulated import simulated_answer, simulated_margin
from crossneedle.inference.protocol import Model
from crossneedle.inference.requests import identify, requests_for
from crossneedle.scoring.outcomes import Scorer

_outcome = cache(Scorer().outcome)


class SimulatedStudy:
    """Renders a design once, so that many readers can answer it quickly."""

    def __init__(self, design):
        self.queries = query_table(design)
        entry = parse_entry({"backend": "simulated", "name": "reader"})
        model = Model("reader", entry, identify("reader", entry, Path()), Path(), "test")
        self._asked = [(row, request.facts) for row, request in requests_for(model, design, self.queries)]

    def answers(self, model="reader", origin=None, **reader):
        settings = parse_entry({"backend": "simulated", "name": model, "reader": reader}).reader
        outcomes = [
            _outcome(simulated_answer(settings, model, facts), row["x1"], row["x2"])
            for row, facts in self._asked
        ]
        return self.queries.with_columns(
            query_id=model + ":" + pl.col("query"),
            model=pl.lit(model),
            origin=pl.lit(origin, pl.String),
            simulated=True,
            status=pl.lit("ok"),
            outcome=pl.Series(outcomes),
            margin=pl.Series([simulated_margin(settings, model, facts) for _, facts in self._asked]),
            name_probability=1.0,
        )
