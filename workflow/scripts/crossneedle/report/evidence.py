"""All that the summary and the report rest on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import polars as pl

from crossneedle.core.files import read_json
from crossneedle.core.paths import PROGRAM
from crossneedle.design.study import Design
from crossneedle.export.quotations import may_quote
from crossneedle.figures.results import Condition, Results, languages_in
from crossneedle.figures.words import counted, listed, one_line
from crossneedle.scoring.answers import study_scorer
from crossneedle.scoring.outcomes import Scorer

AUDIT = f"{PROGRAM} audit"


@dataclass(frozen=True)
class Run:
    """What only a study that ran a model has."""

    answers: pl.DataFrame
    design: Design
    scorer: Scorer

    def withheld(self, responses: Iterable[str]) -> set[str]:
        """The responses that may quote an article that cannot be passed on, by the export's rule."""
        return may_quote(responses, (each for each in self.design.corpus.articles if not each.shareable))


@dataclass(frozen=True)
class Evidence:
    folder: Path
    results: Results
    provenance: Mapping[str, Any]
    run: Run | None = None

    @classmethod
    def load(cls, provenance_file: Path, answers: Path | None, design: Path | None) -> Self:
        folder, provenance = provenance_file.parent, read_json(provenance_file)
        run = None
        if answers and design:
            scorer = study_scorer(provenance["config"]["spellings"], design)
            run = Run(pl.read_parquet(answers, glob=False), Design.load(design), scorer)
        return cls(folder, Results.load(folder), provenance, run)

    @property
    def name(self) -> str:
        return one_line(self.provenance["config"]["study"])

    @cached_property
    def languages(self) -> list[str]:
        paired = languages_in(self.results.table("tables/claims.tsv"))
        statuses = self.results.table("tables/statuses_by_language.tsv").filter(role="haystack")
        return sorted({*paired, *statuses["language"]})

    @cached_property
    def lead(self) -> Condition:
        """What is shown first: the largest size of the usual prompt that was mostly answered."""

        def rank(condition: Condition) -> tuple[object, ...]:
            statuses = self.results.table("tables/statuses_by_language.tsv", condition)
            mostly_answered = 2 * statuses["ok"].sum() >= statuses["queries"].sum()
            has_pairs = len(self.results.model_claims(condition)) > 0
            return has_pairs, mostly_answered, -sum(condition.unusual), condition.size

        return max(self.results.conditions, key=rank)

    def scope(self) -> list[str]:
        sizes = sorted({condition.size for condition in self.results.conditions})
        parts = [
            self.results.group(self.results.models),
            counted(len(self.languages), "language") if self.languages else "",
            f"haystacks of {listed((f'{size:,}' for size in sizes), 6)} words",
            counted(len(self.run.answers), "query", "queries") if self.run else "",
            "imported counts" if self.results.imported else "",
        ]
        return list(filter(None, parts))

    def reason(self, table: str) -> str | None:
        """Why a table has no rows, or which models it lacks."""
        index = self.results.table(f"{table.partition('/')[0]}/index.tsv").filter(table=table)
        return next((one_line(reason) for reason in index["reason"] if reason), None)
