"""Load all that the report rests on: the result tables, the provenance and the single answers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import polars as pl

from crossneedle.analysis.pairs import IS_PLAIN, contrastive_pairs
from crossneedle.analysis.schemas import GATE, MODEL_CHANGES
from crossneedle.analysis.tsv import read_tsv
from crossneedle.config.conflicts import DEFAULTS, unit_of
from crossneedle.design.study import Design
from crossneedle.domain.conflicts import NO_FACTS, ConflictSet
from crossneedle.domain.factors import PROMPT, Condition
from crossneedle.io.files import PROGRAM, read_json
from crossneedle.report.export.withholding import may_quote
from crossneedle.report.judge_offer import judge_cost
from crossneedle.report.judging import JudgeRecord
from crossneedle.report.results import ResultTables, languages_in
from crossneedle.report.words import counted, listed, one_line
from crossneedle.scoring.answers import Scorers

AUDIT = f"{PROGRAM} audit"


@dataclass(frozen=True)
class StudyRun:
    """A study's single answers, with the design and the scorers behind them. Imported counts have none."""

    answers: pl.DataFrame
    design: Design
    scorers: Scorers
    # The solo and cued queries, and those with no source or a decoy, which are not among `answers`.
    variants: pl.DataFrame | None = None

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """Return the contrastive pairs of the answers."""
        return contrastive_pairs(self.answers)

    @cached_property
    def judge_cost(self) -> str:
        """Return a phrase with what the shipped judge would take to read the answers that rules left open."""
        every = self.answers if self.variants is None else pl.concat([self.answers, self.variants])
        return judge_cost(every, self.design, self.scorers)

    def withheld(self, responses: Iterable[str]) -> set[str]:
        """Return the responses not to show, as in the export, since they may quote a restricted article."""
        is_open = all(each.shareable for each in self.design.corpus.articles)
        return set() if is_open else may_quote(responses)


@dataclass(frozen=True)
class Evidence:
    """A study's results folder, loaded for the report."""

    folder: Path
    results: ResultTables
    provenance: Mapping[str, Any]
    run: StudyRun | None = None
    # The rows of gate.tsv if the study has a gate, and of model_changes.tsv if it asks several models.
    gate: pl.DataFrame | None = None
    model_changes: pl.DataFrame | None = None

    @classmethod
    def load(
        cls, provenance_file: Path, answers: Path | None, design: Path | None, order: Sequence[str] = ()
    ) -> Self:
        """Load the study whose provenance is in this file.

        It has `answers` and a `design` if it ran a model.
        """
        folder, provenance = provenance_file.parent, read_json(provenance_file)
        run = None
        if answers and design:
            loaded = Design.load(design)
            scorers = Scorers(loaded.experiment, provenance["config"]["spellings"])
            every = pl.read_parquet(answers, glob=False)
            run = StudyRun(every.filter(IS_PLAIN), loaded, scorers, every.filter(~IS_PLAIN))
        unit = unit_of(provenance["config"]["conflicts"]["source"])
        config = provenance["config"]
        results = ResultTables.load(folder, unit, order or config["models"])
        gate = read_tsv(folder / GATE) if config.get("gate") else None
        changes = read_tsv(folder / MODEL_CHANGES) if len(config["models"]) > 1 else None
        return cls(folder, results, provenance, run, gate, changes)

    @property
    def conflicts(self) -> ConflictSet:
        """Return the facts that were read for the study's models, if any model was run."""
        return self.run.design.corpus.conflicts if self.run else NO_FACTS

    @property
    def margins_at_forks(self) -> bool:
        """Tell whether the values' probabilities were read where the answer reaches a value.

        Otherwise any margins were read at the answer's start.
        """
        return bool(self.provenance["config"].get("margin") == "fork")

    @property
    def margin_place(self) -> str:
        """Return the words for where in the answer the margins were read."""
        if self.margins_at_forks:
            return "at the fork, where the model's own answer first comes to one of them"
        return "as the start of the answer"

    def pack_sizes(self, condition: Condition) -> list[int]:
        """Return how many facts each packed haystack of a condition held, from the fewest up."""
        if not self.run:
            return []
        packed = self.run.answers.filter(**condition).drop_nulls("pack")
        return packed.group_by("pack").agg(pl.col("category").n_unique())["category"].sort().to_list()

    @property
    def name(self) -> str:
        """Return the study's name."""
        return one_line(self.provenance["config"]["study"])

    @cached_property
    def judge(self) -> JudgeRecord | None:
        """Return what is recorded of the study's judge, if it has one."""
        return JudgeRecord.of(self.provenance)

    @property
    def judge_name(self) -> str:
        """Return the id of the study's judge, or "" if it has none."""
        return self.judge.name if self.judge else ""

    @cached_property
    def languages(self) -> list[str]:
        """Return the languages of the study's sources."""
        paired = languages_in(self.results.table("tables/claims.tsv"))
        statuses = self.results.table("tables/statuses_by_language.tsv").filter(role="haystack")
        return sorted({*paired, *statuses["language"]})

    @cached_property
    def lead(self) -> Condition:
        """Return the condition that is shown first: the largest size of the usual prompt.

        One that was mostly answered comes before all others, and one that was run before imported counts.
        """

        def rank(condition: Condition) -> tuple[object, ...]:
            statuses = self.results.table("tables/statuses_by_language.tsv", condition)
            mostly_answered = 2 * statuses["ok"].sum() >= statuses["queries"].sum()
            has_pairs = len(self.results.model_claims(condition)) > 0
            is_default = condition[PROMPT.name] in DEFAULTS[PROMPT.setting]
            was_run = len(statuses) > 0
            return has_pairs, mostly_answered, was_run, -sum(condition.unusual), is_default, condition.size

        return max(self.results.conditions, key=rank)

    def scope(self) -> list[str]:
        """Return short phrases on the study's extent, such as "2 models" and "4 languages"."""
        sizes = sorted({condition.size for condition in self.results.conditions})
        filled = listed((f"{size:,}" for size in sizes if size), 6)
        haystacks = ["the sources alone" if 0 in sizes else "", filled and f"contexts of {filled} words"]
        stop = self.results.stop
        counts = {
            "language": len(self.languages),
            "fact": stop.facts if stop else len(self.conflicts.conflicts),
        }
        parts = [
            self.results.group(self.results.models),
            *(counted(count, noun) for noun, count in counts.items() if count),
            " and ".join(filter(None, haystacks)),
            counted(len(self.run.answers), "query", "queries") if self.run else "",
            "imported counts" if self.results.imported else "",
        ]
        return list(filter(None, parts))

    def reason(self, table: str) -> str | None:
        """Return why a result table has no rows or lacks some models, if that is so."""
        index = self.results.table(f"{table.partition('/')[0]}/index.tsv").filter(table=table)
        return next((one_line(reason) for reason in index["reason"] if reason), None)
