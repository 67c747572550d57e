"""Simulated rankings whose strengths follow the languages' properties, or differ for no known reason."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit, logit

from crossneedle.analysis.posteriors.explained import explain_ranking
from crossneedle.analysis.posteriors.sampling import Options
from crossneedle.config.pairs import sparse_pairs
from support.ntrex_lines import LANGUAGES

SCRIPTS = ["Latn"] * 12 + ["Cyrl"] * 6 + ["Arab"] * 3 + ["Hans", "Grek", "Hebr"]
PLANTED = {("size", None): 0.4, ("script", "Cyrl"): 1.0, ("script", "Arab"): -0.5}
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(31)


@dataclass(frozen=True)
class Case:
    is_planted: bool = False
    # Of the differences between languages that no property explains, and the freedom of their Student's t.
    unexplained: float = 0.7
    freedom: float = 1000
    facts: int = 60
    # Of a fact's own pull towards each language, or towards each script.
    fact_spread: float = 0.5
    by_script: bool = False


CASES = {
    "planted": Case(is_planted=True),
    "planted, 12 facts": Case(is_planted=True, facts=12),
    "planted, little unexplained": Case(is_planted=True, unexplained=0.2),
    "none": Case(),
    "none, a few languages far out": Case(freedom=2),
    "none, facts favour scripts": Case(unexplained=0.2, facts=20, fact_spread=1, by_script=True),
}


def properties_of(languages=LANGUAGES, **terms):
    rows = [
        {"language": tag, "term": term, "level" if isinstance(one, str) else "number": one}
        for term, values in terms.items()
        for tag, one in zip(languages, values, strict=True)
    ]
    return pl.DataFrame(rows, {"language": str, "term": str, "level": str, "number": float})


def cells_of(strengths, random, facts=60, by_fact=None):
    """Half of the contrastive pairs are won, and all are asked in a third language."""
    pulls, rows = np.add(strengths, np.zeros((facts, len(LANGUAGES))) if by_fact is None else by_fact), []
    for l1, l2 in sparse_pairs(LANGUAGES, 4, 1):
        decisive = random.binomial(2, 0.5, facts)
        wins = random.binomial(decisive, expit(pulls[:, LANGUAGES.index(l1)] - pulls[:, LANGUAGES.index(l2)]))
        rows += [(l1, l2, str(at), wins[at], decisive[at] - wins[at]) for at in range(facts)]
    cells = pl.DataFrame(rows, ["l1", "l2", "cluster", "l1_wins", "l2_wins"], orient="row")
    return cells.with_columns(
        model=pl.lit("reader"), asked=0, simulated=True, summed_confounded=False, design_effect=1.0
    )


def explained(cells, properties, seed=1, **options):
    found = explain_ranking(cells, properties, Options("weak", seed, by_conflict=True, **options), 0.05)
    return {(row["term"], row["level"]): row for row in found.rows}


def findings(case, seed, **options):
    random = np.random.default_rng([seed, 1])
    scripts = random.permutation(SCRIPTS)
    size = random.normal(size=len(scripts)) + 0.7 * (scripts == "Latn")
    effects = PLANTED if case.is_planted else {}
    strengths = case.unexplained * random.standard_t(case.freedom, len(scripts))
    for (_, level), effect in effects.items():
        strengths += effect * (scripts == level if level else size)
    shared = np.unique(scripts, return_inverse=True)[1] if case.by_script else range(len(scripts))
    by_fact = random.normal(0, case.fact_spread, (case.facts, len(scripts)))[:, shared]
    properties = properties_of(script=scripts.tolist(), size=size.tolist())
    rows = explained(cells_of(strengths, random, case.facts, by_fact), properties, seed, **options)
    # An effect is in log-odds of a win over all facts, which their own pulls flatten.
    flattening = logit(expit(1 + _NODES * case.fact_spread * 2**0.5) @ _WEIGHTS / _WEIGHTS.sum())
    covered = [
        rows[key]["ci_low"] <= flattening * effects.get(key, 0) <= rows[key]["ci_high"] for key in PLANTED
    ]
    return {"all covered": all(covered), "each": covered} if effects else {"false effect": not all(covered)}
