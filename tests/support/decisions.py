"""Simulated studies for the gate, the cures and the contrasts of models."""

from dataclasses import dataclass
from functools import cache

import polars as pl
from scipy.optimize import brentq

from crossneedle.analysis.contrasts import contrasts
from crossneedle.analysis.cures import cures
from crossneedle.analysis.gate import judge
from crossneedle.analysis.pairs import contrastive_pairs
from crossneedle.config.targets import GateSettings
from crossneedle.domain.evidence import FACTS
from support.conflict_calibration import HABITS, expected
from support.made_up_conflicts import design_with, packable
from support.readers import SimulatedStudy

MAX_GAP, MIN_BOTH, HAIR = 0.2, 0.5, 0.002
WITH_CONTROLS = ("bilingual_conflict", "monolingual_agree")


@cache
def study_of(clusters=(1,) * 48, **keys):
    """One language pair, which leaves the gate the least room. `clusters` has the conflicts in each."""
    groups = [f"group {at}" for at, size in enumerate(clusters) for _ in range(size)]
    conflicts = [packable(number, ("deu", "eng"), group) for number, group in enumerate(groups)]
    return SimulatedStudy(design_with(conflicts, **keys))


@dataclass(frozen=True)
class Case:
    clusters: tuple[int, ...] = (1,) * 48
    conflict_spread: float = 0
    haystack_spread: float = 0
    pack: int = 1

    def verdict(self, seed, gate, gap=0.0, **reader):
        spread = (self.conflict_spread**2 + self.haystack_spread**2) ** 0.5
        lead = brentq(lambda lead: expected(lead, spread)[0] - gap, -50, 50)
        spreads = {"conflict_spread": self.conflict_spread, "haystack_spread": self.haystack_spread}
        study = study_of(self.clusters, conflicts_per_haystack=self.pack, haystacks=WITH_CONTROLS)
        answers = study.answers(languages={"deu": lead}, seed=seed, **HABITS, **spreads, **reader)
        return judge(answers, gate, FACTS)["verdict"].item()


GATE_CASES = {
    "24 conflicts": Case((1,) * 24),
    "48 conflicts": Case(),
    "48 conflicts, a pull by conflict": Case(conflict_spread=2),
    "48 conflicts, each all one way": Case(conflict_spread=8),
    "36 conflicts in 18 groups": Case((1,) * 12 + (2, 2, 3, 3, 6, 8), 2),
    "48 conflicts in packs of 6": Case(conflict_spread=1, haystack_spread=1.4, pack=6),
}


def gate_errors(case, seed):
    gap, both = GateSettings(max_gap=MAX_GAP), GateSettings(min_both=MIN_BOTH)
    return {
        "gap beyond passes": case.verdict(seed, gap, MAX_GAP + HAIR) == "pass",
        "gap within fails": case.verdict(seed, gap, MAX_GAP - HAIR) == "fail",
        "both below passes": case.verdict(seed, both, both=MIN_BOTH - HAIR) == "pass",
        "both above fails": case.verdict(seed, both, both=MIN_BOTH + HAIR) == "fail",
        "no bias passes": case.verdict(seed, gap) == "pass",
    }


CHANGE_CASES = {"three models and three prompts, all alike": Case((1,) * 24, 2)}


def false_changes(case, seed):
    """All have one bias, and lose and disclose alike."""
    study = study_of(case.clusters, prompts=("brief", "open", "warned"))
    reader = HABITS | {
        "languages": {"eng": 2},
        "conflict_spread": case.conflict_spread,
        "both": 0.1,
        "none": 0.1,
    }
    answers = pl.concat(study.answers(name, seed=seed, **reader) for name in "abc")
    pairs = contrastive_pairs(answers)
    tables = {"contrasts": contrasts(pairs, seed, FACTS), "cures": cures(answers, pairs, seed, FACTS)}
    tables["models"] = tables["contrasts"].filter(factor="model")
    # A margin's interval is for its row alone.
    covers = ((pl.col("ci_low") <= 0) & (pl.col("ci_high") >= 0)) | (pl.col("measure") == "margin")
    claims = {f"false claim in {name}": table["claimed"].any() for name, table in tables.items()}
    return claims | {
        f"all of {name} covered": table.select(covers.all()).item() for name, table in tables.items()
    }
