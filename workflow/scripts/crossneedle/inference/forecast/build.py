"""Forecast every stage of a study from its corpus as given. No model is called, and no file is needed.

A stage is one reason to call a model, such as to translate or to answer.
"""

from collections.abc import Mapping
from copy import copy
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Self

import polars as pl

from crossneedle.config.schema import Study
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.translation.missing import refuse_missing_articles
from crossneedle.design.build import checked_design, query_table
from crossneedle.design.study import Design
from crossneedle.inference.forecast.rows import ForecastRow
from crossneedle.inference.runs import WorkflowRun
from crossneedle.inference.stages.listing import Stage, corpus_stages, stages_of
from crossneedle.inference.stages.work import StageInputs
from crossneedle.io.tsv import write_tsv


class Forecast(StageInputs):
    """A study's inputs as they can be foreseen, made in memory from its settings and the store."""

    is_forecast = True

    def __init__(
        self, study: Study, corpus: Corpus, needle_files: Mapping[str, str], *, has_answers: bool = False
    ) -> None:
        """Start from the study's config, its texts as given, and the path of each language's file."""
        super().__init__(Path("results", study.study))
        self.has_answers = has_answers
        self.study, self.corpus, self.asked = study, corpus, None
        self.run = WorkflowRun(asks_gate=study.gate is not None)
        self._needle_files = needle_files

    @cached_property
    def design(self) -> Design:
        """Return the design with the translations and questions so far. Originals stand in for the others."""
        return checked_design(self.study.design, self.corpus_before(None), self._needle_files)

    @cached_property
    def queries(self) -> pl.DataFrame:
        """Return the table of the foreseen design's queries."""
        return query_table(self.design)

    @cached_property
    def has_stand_ins(self) -> bool:
        """Tell whether an original still stands in for some translation or question."""
        return any(self.work(*one).leaves_stand_ins for one in corpus_stages(self.study))

    def planned_model(self, stage: Stage, model_id: str) -> None:
        """Return None, since the plans of an earlier run may be of other settings."""

    def is_left_out(self, model_id: str) -> bool:
        """Return False, since a forecast expects every model to finish."""
        return False

    def limited_to(self, asked: pl.DataFrame) -> Self:
        """Return the forecast of only these `query` ids for each `model`, on the same design."""
        part = copy(self)
        part.asked, part.shared, part._works = asked, {}, {}
        return part

    def rows(self) -> list[ForecastRow]:
        """Return the rows of plan.tsv: the translations first, and then each model's by context length."""
        earlier: list[ForecastRow] = []
        later: list[ForecastRow] = []
        for stage, model_id in stages_of(self.study):
            (earlier if stage.precedes_answers else later).extend(self.work(stage, model_id).forecast())
        models = list(dict.fromkeys(row.model for row in later))
        return earlier + sorted(
            later, key=lambda row: (models.index(row.model), row.size is None, row.size or 0)
        )

    def corpus_before(self, stage: Stage | None) -> Corpus:
        """Return the corpus with the texts that the earlier stages, or all, have stored so far."""
        if self.study.translator is None:
            refuse_missing_articles(self.corpus, self.study.languages)
        corpus = self.corpus
        for earlier, model_id in corpus_stages(self.study, stage):
            corpus = self.work(earlier, model_id).foreseen_corpus(corpus)
        return corpus


def write_forecast(rows: list[ForecastRow], path: Path) -> None:
    """Write the rows as plan.tsv."""
    cells = [{name: None if value == "" else value for name, value in asdict(row).items()} for row in rows]
    write_tsv(path, pl.DataFrame(cells, infer_schema_length=None))
