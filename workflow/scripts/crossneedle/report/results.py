"""Hold a study's result tables, and select from them what figures, tables and sentences all need."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import polars as pl

from crossneedle.analysis.early_stop import EarlyStop
from crossneedle.analysis.factors import comparisons
from crossneedle.analysis.posteriors.published import paper_intervals
from crossneedle.analysis.schemas import COLUMNS, MISREADINGS, ON_REQUEST, tables_in
from crossneedle.analysis.tallies import LEAN
from crossneedle.analysis.tsv import from_rows, read_result
from crossneedle.domain.evidence import Terms, UnitOfEvidence
from crossneedle.domain.factors import CONDITION, FACTORS, SIZE, Condition, Factor
from crossneedle.domain.vocabulary import POOLED
from crossneedle.report.early_stop import stop_notice
from crossneedle.report.words import capitalised, describe, listed, one_line

PAPER = "paper"

# These change their sign when a row's languages change places.
_FROM_L1S_SIDE = ("gap", "net_wins", "baseline_mean", "mean", "difference_in_mean")
# Of a row of claims.tsv: its unjudged share, which is also how far those answers could move its gap.
UNJUDGED_SHARE = (pl.col("unjudged") / pl.col("with_value")).fill_nan(None)


class ResultTables:
    """A study's tables and posteriors, with the names by which the report speaks of its models."""

    def __init__(
        self,
        tables: Mapping[str, pl.DataFrame],
        unit: UnitOfEvidence,
        order: Sequence[str] = (),
        stop: EarlyStop | None = None,
    ) -> None:
        """`tables` go by path, as in "tables/wins.tsv". The one named `PAPER` holds the paper's intervals."""
        self.unit = unit
        # Set if the gate stopped the study early. Its tables then have no test, interval or claim.
        self.stop = stop
        models = tables["tables/models.tsv"]
        by_name = sorted(models["model"], key=lambda model: (model.lower(), model))
        # In `order`, as are the rows of every table. Those that it lacks follow by name.
        self.models: list[str] = list(dict.fromkeys([*(one for one in order if one in by_name), *by_name]))
        # Sorts rows by their model's place in `models`, after the pooled rows.
        self.model_order = pl.col("model").cast(pl.Enum(self.models), strict=False)
        self._tables = {name: from_rows([], COLUMNS[name]) for name in ON_REQUEST} | {
            name: table.sort(self.model_order, maintain_order=True) if "model" in table.columns else table
            for name, table in tables.items()
        }
        self.simulated = frozenset(models.filter("simulated")["model"])
        self.imported = frozenset(models.filter(source="imported")["model"])
        self.origins: dict[str, str | None] = dict(models.select("model", "origin").iter_rows())

    @classmethod
    def load(cls, folder: Path, unit: UnitOfEvidence, order: Sequence[str] = ()) -> Self:
        """Read the result tables in a study's folder."""
        names = (*tables_in("tables"), *tables_in("posteriors"), *ON_REQUEST)
        tables = {name: read_result(folder, name) for name in names}
        return cls(tables | {PAPER: paper_intervals(folder)}, unit, order, EarlyStop.load(folder))

    @property
    def terms(self) -> Terms:
        """Return this study's nouns for its values, categories and the like, for use in sentences."""
        return self.unit.terms

    @property
    def fits_allow_for_clusters(self) -> bool:
        """Tell whether the posteriors allow for clusters. Otherwise they take trials as independent."""
        return self.unit.samples_facts and not self.imported

    def table(self, name: str, condition: Condition | None = None) -> pl.DataFrame:
        """Return a table by its path, such as "tables/wins.tsv": all of it, or the rows of one condition."""
        table = self._tables[name]
        return table if condition is None else table.filter(**condition)

    @cached_property
    def conditions(self) -> list[Condition]:
        """Return every condition that has a row in any table, the usual ones first."""
        tables = [table for table in self._tables.values() if "size" in table.columns]
        found = {Condition(row) for table in tables for row in table.select(CONDITION).unique().to_dicts()}
        return sorted(found, key=lambda each: (each.unusual, each.series, each.size))

    def series(self) -> list[list[Condition]]:
        """Return the conditions in groups that differ in size alone."""
        return [list(group) for _, group in groupby(self.conditions, lambda each: each.series)]

    def at_all_sizes(self, condition: Condition) -> list[Condition]:
        """Return the conditions that differ from `condition` in size alone, and itself."""
        return [each for each in self.conditions if each.series == condition.series]

    def levels(self, factor: Factor, condition: Condition) -> list[Condition]:
        """Return `condition` and those that it is compared with in `factor`, the baseline first.

        The list is empty if there is no comparison.
        """
        run = self.table("tables/statuses_by_language.tsv").select(CONDITION).unique().to_dicts()
        compared = [
            (Condition(each.baseline), Condition(each.condition))
            for each in comparisons(self.conditions, run)
            if each.factor == factor.name
        ]
        baseline = next((first for first, second in compared if second == condition), condition)
        others = [second for first, second in compared if first == baseline]
        return [baseline, *others] if others else []

    def contrasts(self, name: str, factor: Factor, levels: Sequence[Condition]) -> pl.DataFrame:
        """Return the rows of a table of contrasts that set the first of `levels` against the others."""
        rows = pl.concat(self.table(name, level) for level in levels[1:])
        return rows.filter(factor=factor.name, baseline=str(levels[0][factor.name]))

    def whose(self, row: Mapping[str, Any]) -> str:
        """Return the name of a row's model, or for a pooled row how many models it has."""
        if row["model"] != POOLED:
            return self.label(row["model"])
        mark = " (with simulated)" if row["simulated"] and self.is_mixed else ""
        return f"{row.get('model_count') or 'all'} pooled{mark}"

    @cached_property
    def varied(self) -> list[Factor]:
        """Return the factors, besides the size, that have an unusual level somewhere in the study."""
        others = (factor for factor in FACTORS if factor is not SIZE)
        return [one for one in others if any(each[one.name] != one.usual for each in self.conditions)]

    def describe(self, condition: Condition) -> str:
        """Return a condition in words, with its size and the factors that the study varies."""
        return describe(condition, [SIZE, *self.varied])

    def models_in(self, rows: pl.DataFrame) -> list[str]:
        """Return the models that have any of these rows, in the study's order."""
        present = set(rows["model"])
        return [model for model in self.models if model in present]

    def models_at(self, condition: Condition) -> list[str]:
        """Return the models that have rows of claims.tsv under `condition`."""
        return self.models_in(self.model_claims(condition))

    def not_imported(self, models: Iterable[str]) -> list[str]:
        """Return those of `models` that were run here."""
        return [model for model in models if model not in self.imported]

    def by_origin(self, condition: Condition) -> dict[str, list[str]]:
        """Return the models that have wins under `condition`, grouped by origin. Those with none are left
        out.
        """
        members: dict[str, list[str]] = {}
        for model in self.models_at(condition):
            if origin := self.origins[model]:
                members.setdefault(origin, []).append(model)
        return dict(sorted(members.items()))

    @property
    def is_mixed(self) -> bool:
        """Tell whether the study has both real and simulated models.

        Only then does its text mark the latter.
        """
        return 0 < len(self.simulated) < len(self.models)

    @property
    def simulation_note(self) -> str:
        """Return the sentence on simulated models, if there are any."""
        if self.is_mixed:
            simulated = (one_line(model) for model in self.models if model in self.simulated)
            return f"Simulated in this study: {listed(simulated)}."
        return "Simulated: no real model was asked." if self.simulated else ""

    @property
    def standing_notes(self) -> list[str]:
        """Return the sentences that every figure and LaTeX table carries: on simulation and an early stop."""
        return list(filter(None, [self.simulation_note, stop_notice(self.stop) if self.stop else ""]))

    def label(self, model: str) -> str:
        """Return a model's name, for a sentence or a table."""
        return one_line(model) + ("" if model == "simulated" else self.tag([model]))

    def labels(self, models: Iterable[str]) -> str:
        """Return the models' names as a list in a sentence.

        One that is cut short keeps the simulated ones.
        """
        in_order = sorted(models, key=lambda model: (model not in self.simulated, self.models.index(model)))
        return listed(map(self.label, in_order))

    def group(self, models: Iterable[str]) -> str:
        """Name these models together, as in "qwen3-4b", "12 models" or "3 models (1 simulated)"."""
        models = list(models)
        simulated = len(self.simulated.intersection(models))
        if len(models) == 1:
            return "the simulated reader" if simulated and models == ["simulated"] else self.label(models[0])
        if not (simulated and self.is_mixed):
            return f"{len(models)} models"
        return (
            f"{simulated} simulated models"
            if simulated == len(models)
            else f"{len(models)} models ({simulated} simulated)"
        )

    def tag(self, models: Iterable[str]) -> str:
        """Return the mark for a result of these models, such as " (simulated)".

        Only a mixed study has any.
        """
        are_simulated = [model in self.simulated for model in models]
        if not (self.is_mixed and any(are_simulated)):
            return ""
        return " (simulated)" if all(are_simulated) else " (partly simulated)"

    def how_many_of(self, some: Collection[str], models: Collection[str]) -> str:
        """Say how many of `models` show something, as in "all 3 models" or "at least 2 of 3 models"."""
        if len(some) < len(models):
            return f"at least {len(some)} of {self.group(models)}"
        return f"both models{self.tag(models)}" if len(models) == 2 else f"all {self.group(models)}"

    def sentence_about(self, models: Iterable[str], clause: str) -> str:
        """Return `clause` as a sentence, which opens with its models unless the study has only one."""
        return f"{capitalised(clause)}." if len(self.models) == 1 else f"For {self.group(models)}, {clause}."

    def claims(self, condition: Condition) -> pl.DataFrame:
        """Return a condition's rows of claims.tsv, the pooled ones too, with the column `pairs` added."""
        return self.with_pairs(condition, self.table("tables/claims.tsv", condition))

    def model_claims(self, condition: Condition) -> pl.DataFrame:
        """Return a condition's rows of claims.tsv, without the pooled ones."""
        return self.table("tables/claims.tsv", condition).filter(pl.col("model") != POOLED)

    def overall_claims(self, condition: Condition) -> pl.DataFrame:
        """Return the rows of claims.tsv that speak for all models: the only model's, or the pooled ones.

        There are none if any of several models is imported. A pooled claim that a model disputes does not
        speak for all, and so counts as not claimed.
        """
        by_model = self.model_claims(condition)
        models = self.models_in(by_model)
        if len(models) == 1:
            return by_model
        pooled = self.table("tables/claims.tsv", condition).filter(model=POOLED)
        return undisputed(pooled) if self.imported.isdisjoint(models) else pooled.clear()

    def agreed_claims(self, condition: Condition) -> pl.DataFrame:
        """Return those of `overall_claims` that are on language pairs that no model disputes."""
        disputed = self.table("tables/claims.tsv", condition).filter("disputed")
        return self.overall_claims(condition).join(
            disputed, on=["l1", "l2"], how="anti", maintain_order="left"
        )

    def misreadings(self, condition: Condition | None = None) -> pl.DataFrame:
        """Return rows of misreadings.tsv. The pooled ones are left out if they only repeat one model's."""
        rows = self.table(MISREADINGS, condition)
        return rows if len(self.not_imported(self.models)) > 1 else rows.filter(pl.col("model") != POOLED)

    def with_pairs(self, condition: Condition, claims: pl.DataFrame) -> pl.DataFrame:
        """Return rows of claims.tsv with the column `pairs`: the contrastive pairs that were answered, if
        known.
        """
        asked = self.table("tables/wins.tsv", condition).select("model", "pairs", l1="winner", l2="loser")
        run = asked.filter(pl.col("model").is_in(self.not_imported(self.models)))
        pooled = run.group_by("l1", "l2").agg(pl.col("pairs").sum()).with_columns(model=pl.lit(POOLED))
        every = pl.concat([asked, pooled], how="diagonal")
        return claims.join(every, on=["model", "l1", "l2"], how="left", maintain_order="left").with_columns(
            pl.col("pairs") - pl.col("unanswered").fill_null(0)
        )

    def choices(self, condition: Condition) -> pl.DataFrame:
        """Return outcomes.tsv's rows, with `answered` split into `open`, `unjudged`, `chose` and `neither`.

        Imported counts have mentions alone. There an answer with both values is open, as in the paper.
        """
        rows = self.table("tables/outcomes.tsv", condition).with_columns(
            pl.col("unjudged").fill_null(0),
            answered=pl.col("both") + pl.col("one") + pl.col("none"),
            with_value=pl.coalesce("with_value", pl.col("both") + pl.col("one")),
            open=pl.coalesce("open", "both"),
        )
        return rows.with_columns(
            chose=pl.col("with_value") - pl.col("open") - pl.col("unjudged"),
            neither=pl.col("answered") - pl.col("with_value"),
        )

    def order(self, condition: Condition, model: str | None = None) -> list[str]:
        """Return the ranked languages of one model or of all, the strongest first."""
        rows = self.table("posteriors/ranking_by_model.tsv" if model else "posteriors/ranking.tsv", condition)
        rows = rows.filter(model=model) if model else rows
        placed = rows.filter(estimate="fitted", passed=True, confounded=False)
        return placed.sort("median", descending=True)["language"].to_list()

    def disputed_pairs(self, condition: Condition) -> list[tuple[str, str]]:
        """Return the language pairs on which the models disagree, the surest claim first."""
        rows = self.table("tables/claims.tsv", condition).filter("disputed").sort("p_adjusted", "l1", "l2")
        return rows.select("l1", "l2").unique(maintain_order=True).rows()


def undisputed(claims: pl.DataFrame) -> pl.DataFrame:
    """Return rows of claims.tsv with each disputed claim marked as not claimed."""
    return claims.with_columns(pl.col("claimed") & ~pl.col("disputed"))


def for_all_models(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the pooled rows of a table by model, or all of them if it has only one model."""
    return rows.filter(model=POOLED) if rows["model"].n_unique() > 1 else rows


def languages_in(rows: pl.DataFrame) -> list[str]:
    """Return the languages in the columns l1 and l2, sorted."""
    return sorted({*rows["l1"], *rows["l2"]})


def claimed_wins(claims: pl.DataFrame) -> list[tuple[str, str]]:
    """Return the winner and the loser of each claim among these rows."""
    rows = claims.filter("claimed").select("l1", "l2", LEAN).iter_rows()
    return [(l1, l2) if lean > 0 else (l2, l1) for l1, l2, lean in rows]


def leader_first(claims: pl.DataFrame) -> pl.DataFrame:
    """Turn rows of claims.tsv so that l1 is the language to which each leans."""
    return turned(claims, LEAN < 0)


def turned(rows: pl.DataFrame, where: pl.Expr) -> pl.DataFrame:
    """Exchange l1 and l2, with their numbers, in the rows of claims.tsv or cures.tsv that `where` selects."""
    opposite = {
        f"{own}{count}": pl.col(f"{other}{count}")
        for own, other in (("l1", "l2"), ("l2", "l1"))
        for count in ("", "_wins", "_followed")
    }
    opposite |= {name: -pl.col(name) for name in _FROM_L1S_SIDE}
    opposite |= {"ci_low": -pl.col("ci_high"), "ci_high": -pl.col("ci_low")}
    return rows.with_columns(
        pl.when(where).then(other).otherwise(name).alias(name)
        for name, other in opposite.items()
        if name in rows.columns
    )
