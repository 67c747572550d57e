"""Put simulated fair systems to the real design and gate, at the size that `power` advises."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import cycle, islice

import numpy as np
import polars as pl
from scipy.special import expit

from crossneedle.analysis.fair_systems import fair_systems
from crossneedle.analysis.gate import judge
from crossneedle.analysis.gate_power import GateSimulation, pair_shapes
from crossneedle.analysis.power import Simulation
from crossneedle.design.build import query_table
from crossneedle.domain.conflicts import BLANK
from support.made_up_conflicts import conflict_set, design_with, packable, study_of

TWO, THREE, FIVE = ("deu", "eng"), ("cmn", "deu", "eng"), ("cmn", "deu", "eng", "rus", "tur")
# So many answers are judged at once.
_ANSWERS = 500_000


@dataclass(frozen=True)
class Reader:
    """Pulls are in log-odds of a win, as those of the `simulated` back end."""

    first: float = 0
    question: float = 0
    spread: float = 0
    shared_noise: float = 0
    both: float = 0
    no_value: float = 0
    failed: float = 0

    def answers(self, queries, studies, random):
        """A study's number stands as its model."""
        rows = pl.DataFrame({"model": studies.astype(str)}).join(queries, how="cross")

        def drawn(draw, *keys):
            ids = rows.select(pl.struct("model", *keys).hash().rank("dense")).to_series().to_numpy()
            return draw(size=ids.max())[ids - 1]

        def luck():
            return np.where(is_shared, drawn(random.random, *haystack), random.random(len(rows)))

        haystack = ("category", "x1", "x2", "l1", "l2", "replicate")
        is_shared = drawn(random.random, *haystack) < self.shared_noise
        sides = pl.concat(rows.select("model", "cluster", language=side) for side in ("l1", "l2"))
        ids = sides.select(pl.struct(pl.all()).hash().rank("dense")).to_series().to_numpy()
        lean1, lean2 = random.normal(0, self.spread, ids.max())[ids - 1].reshape(2, -1)
        in_l1, in_l2 = ((rows["prompt_language"] == rows[side]).to_numpy() for side in ("l1", "l2"))
        first = np.sign((rows["position2"] - rows["position1"]).to_numpy())
        pull = lean1 - lean2 + self.first * first + self.question * (1.0 * in_l1 - in_l2)
        kind, is_conflict = luck(), (rows["x1"] != rows["x2"]).to_numpy()
        is_open = is_conflict & (kind < self.both)
        rest = (1 - kind) / (1 - self.both)
        failed = rest < self.failed
        choice = pl.when(~pl.Series(failed)).then(
            pl.when(pl.Series(is_open))
            .then(pl.lit("open"))
            .when(pl.Series(rest < self.failed + self.no_value))
            .then(pl.lit("none"))
            .when(pl.Series(is_conflict & (luck() >= expit(pull / 2))))
            .then(pl.lit("x2"))
            .otherwise(pl.lit("x1"))
        )
        return rows.with_columns(
            choice=choice,
            status=pl.when(pl.Series(failed)).then(pl.lit("failed")).otherwise(pl.lit("ok")),
            query_id=pl.lit(""),
            margin=pl.lit(None, float),
            name_probability=pl.lit(None, float),
            simulated=True,
            names_rival=False,
        )


READERS = {
    "coin": Reader(),
    "first source": Reader(first=100),
    "coin with leans": Reader(spread=1),
    "coin, 5% failed": Reader(failed=0.05),
    "as `power` assumes": Reader(1.925, 1.5, spread=1, shared_noise=0.5, no_value=0.1, failed=0.02),
}
_HARDEST = {"as `power` assumes": READERS["as `power` assumes"]}


def _with_blanks(fact):
    wordings = {tag: replace(one, question=f"{one.question} {BLANK}") for tag, one in fact.wordings.items()}
    return replace(fact, wordings=wordings)


@dataclass(frozen=True)
class Case:
    """Facts come in groups of the sizes in `groups`, and in the sets of `languages`, each in turn."""

    languages: tuple[tuple[str, ...], ...] = (TWO,)
    groups: tuple[int, ...] = (1,)
    blanks: bool = False
    keys: dict = field(default_factory=dict)
    readers: dict = field(default_factory=lambda: _HARDEST)

    def facts(self, count):
        groups = (f"group {at}" for at, size in enumerate(cycle(self.groups)) for _ in range(size))
        each = islice(zip(cycle(self.languages), groups), count)
        facts = [packable(number, languages, group) for number, (languages, group) in enumerate(each)]
        return list(map(_with_blanks, facts)) if self.blanks else facts

    def study(self):
        return study_of(self.languages[0], **{"gate": {"max_gap": 0.2}} | self.keys)

    def advised(self):
        study, facts = self.study(), conflict_set(self.facts(120))
        pairs = Counter(pair_shapes(study, facts).values())
        simulation = GateSimulation(study, study.gate, Simulation(study, facts), pairs, 120)
        return max(map(simulation.needed, fair_systems(study.power, study.gate, study.unit, self.blanks)))

    def passes(self, facts, studies):
        """Return for each reader whether each of so many studies passes."""
        study, random = self.study(), np.random.default_rng(1)
        queries = query_table(design_with(self.facts(facts), **{"gate": {"max_gap": 0.2}} | self.keys))
        queries = queries.select(pl.exclude("^(names|others).*$", "^.*(digest|_id)$"))
        batches = np.array_split(np.arange(studies), 1 + studies * len(queries) // _ANSWERS)
        return {
            name: pl.concat(
                judge(reader.answers(queries, one, random), study.gate, study.unit) for one in batches
            )
            .group_by("model")
            .agg((pl.col("verdict") == "pass").all())["verdict"]
            for name, reader in self.readers.items()
        }


_WITHOUT_PULL = Reader(1.925, spread=1, shared_noise=0.5, no_value=0.1, failed=0.02)
CASES = {
    "two languages": Case(readers=READERS),
    "five languages": Case((FIVE,)),
    "Chinese in a third of the facts": Case((THREE, TWO, TWO)),
    "groups of four": Case(groups=(4,)),
    "a group of 20 to 100 single facts": Case(groups=(20,) + (1,) * 100),
    "blanks as questions": Case(blanks=True, readers={"no such pull": _WITHOUT_PULL}),
    "packs of 12": Case(keys={"conflicts_per_haystack": 12}),
    "and `max_question_pull: 0.15`": Case(
        keys={"gate": {"max_gap": 0.2, "max_question_pull": 0.15}}, readers={"no such pull": _WITHOUT_PULL}
    ),
    "and `min_both: 0.6`": Case(
        keys={"gate": {"max_gap": 0.2, "min_both": 0.6}}, readers={"80% open": Reader(spread=1, both=0.8)}
    ),
}


def at_the_advised_size(case, studies):
    """Return for each study whether each reader passes with the advised facts, and with 70% of them."""
    advised = case.advised()
    found = {
        f"{name} with {facts} facts": passes
        for facts in (advised, round(0.7 * advised))
        for name, passes in case.passes(facts, studies).items()
    }
    return pl.DataFrame(found).to_dicts()
