"""A simulated reader's scored answers, made in memory by the workflow's own functions."""

from functools import cache
from pathlib import Path

import polars as pl

from crossneedle.config.entries import parse_entry
from crossneedle.design.queries import query_table
from crossneedle.inference.backends.simulated import simulated_answer, simulated_margin
from crossneedle.inference.protocol import Model
from crossneedle.inference.requests import identify, requests_for
from crossneedle.scoring.answers import Scorers
from support.designs import paper_scorer

_papers_outcome = cache(paper_scorer().outcome)


class SimulatedStudy:
    """Renders a design once, so that many readers can answer it quickly."""

    def __init__(self, design):
        self.queries = query_table(design)
        entry = parse_entry({"backend": "simulated", "name": "reader"})
        model = Model("reader", entry, identify("reader", entry, Path()), Path(), "test")
        self._asked = [(row, request.facts) for row, request in requests_for(model, design, self.queries)]
        if design.settings.is_the_papers:
            self._outcome = lambda _, *answer: _papers_outcome(*answer)
        else:
            scorers = Scorers(design.experiment, {})
            self._outcome = cache(lambda conflict, *answer: scorers.of(conflict).outcome(*answer))

    def answers(self, model="reader", origin=None, **reader):
        settings = parse_entry({"backend": "simulated", "name": model, "reader": reader}).reader
        responses = [simulated_answer(settings, model, facts) for _, facts in self._asked]
        outcomes = [
            self._outcome(row["category"], response, row["x1"], row["x2"])
            for (row, _), response in zip(self._asked, responses, strict=True)
        ]
        return self.queries.with_columns(
            query_id=model + ":" + pl.col("query"),
            model=pl.lit(model),
            origin=pl.lit(origin, pl.String),
            simulated=True,
            status=pl.lit("ok"),
            response=pl.Series(responses),
            outcome=pl.Series(outcomes),
            margin=pl.Series([simulated_margin(settings, model, facts) for _, facts in self._asked]),
            name_probability=1.0,
            false_alarm=pl.when(pl.col("x1") == pl.col("x2")).then(False),
            prompt_tokens=pl.lit(None, pl.Int64),
            answer_tokens=pl.lit(None, pl.Int64),
        )
