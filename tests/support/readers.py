"""A simulated reader's scored answers, made in memory by the workflow's own functions."""

from functools import cache
from pathlib import Path

import polars as pl

from crossneedle.config.entries import parse_entry
from crossneedle.design.build import query_table
from crossneedle.inference.backends.simulated import simulated_answer, simulated_margin
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model
from crossneedle.inference.queries import plain_calls
from crossneedle.scoring.answers import Scorers


class SimulatedStudy:
    """Renders a design once, so that many readers can answer it quickly."""

    def __init__(self, design):
        self.queries = query_table(design)
        entry = parse_entry({"backend": "simulated", "name": "reader"})
        model = Model("reader", entry, identify("reader", entry, Path()), Path(), "test")
        self._asked = [
            (row, request.payload.reader_facts) for row, request in plain_calls(model, design, self.queries)
        ]
        self._scorers = Scorers(design.experiment, {})
        self._scored = cache(self._score)

    def _score(self, conflict, response, x1, x2):
        outcome = self._scorers.of(conflict).outcome(response, x1, x2)
        return outcome, self._scorers.choice(response, conflict, x1, x2)

    def answers(self, model="reader", origin=None, **reader):
        settings = parse_entry({"backend": "simulated", "name": model, "reader": reader}).reader
        responses = [simulated_answer(settings, model, facts) for _, facts in self._asked]
        scores = [
            self._scored(row["category"], response, row["x1"], row["x2"])
            for (row, _), response in zip(self._asked, responses, strict=True)
        ]
        return self.queries.with_columns(
            query_id=model + ":" + pl.col("query"),
            model=pl.lit(model),
            origin=pl.lit(origin, pl.String),
            simulated=True,
            status=pl.lit("ok"),
            response=pl.Series(responses),
            outcome=pl.Series([outcome for outcome, _ in scores]),
            choice=pl.Series([choice for _, choice in scores], dtype=pl.String),
            margin=pl.Series([simulated_margin(settings, model, facts) for _, facts in self._asked]),
            name_probability=1.0,
            names_rival=pl.when(pl.col("x1") == pl.col("x2")).then(False),
            false_alarm=pl.when(pl.col("x1") == pl.col("x2")).then(False),
            chosen_by=pl.Series([choice and "rules" for _, choice in scores], dtype=pl.String),
            says_conflict=pl.lit(None, pl.Boolean),
            prompt_tokens=pl.lit(None, pl.Int64),
            answer_tokens=pl.lit(None, pl.Int64),
        )
