"""pulls.stan and its C++ likelihood, against the model written plainly. The reader is simulated."""

import numpy as np
import polars as pl
import pytest
from scipy.special import log_expit
from scipy.stats import norm

from crossneedle.analysis.posteriors import pulls
from crossneedle.analysis.posteriors.compile import compiled_model
from crossneedle.domain.vocabulary import CUES
from support.causes import PLANTED, cued


@pytest.mark.parametrize("count", [2, 3, 5, 128])
def test_the_basis_of_languages_is_orthonormal_sums_to_zero_and_is_sparse(count):
    basis = pulls._sum_to_zero_basis(count)
    assert basis @ basis.T == pytest.approx(np.eye(count) - 1 / count)
    assert np.count_nonzero(basis, axis=1).max() == np.ceil(np.log2(count))


def plain_log_density(point, data, design, follows, answers):
    """Of the sampler's parameters, up to a constant, with the Jacobian of the spreads taken numerically."""
    pull, mirrored, z = np.split(point, [data["K"], data["K"] + data["T"]])

    def root_at(place):
        return np.abs(place) / np.cbrt(place**2 + data["resolution"] ** 2)

    spread = np.repeat(root_at(mirrored) ** 3, data["term_size"])
    scale = spread / np.sqrt(1 + np.repeat(data["information"], data["term_size"]) * spread**2)
    slope = (root_at(mirrored + 1e-6) - root_at(mirrored - 1e-6)) / 2e-6
    # Every conflict is a cluster here, and has every term.
    _, cluster = np.unique(answers["cluster"], return_inverse=True)
    deviations = (scale * z).reshape(data["K"] + 1, -1)[:, cluster].T
    value = np.where(answers["x1"] < answers["x2"], 1, -1)
    log_odds = (design * (pull + deviations[:, :-1])).sum(axis=1) + value * deviations[:, -1]
    prior = norm.logpdf(pull, 0, 5).sum() + norm.logpdf(root_at(mirrored)).sum()
    prior += norm.logpdf(scale * z, 0, spread).sum()
    return log_expit(follows * log_odds).sum() + prior + np.log(np.abs(slope)).sum() + np.log(scale).sum()


def test_the_program_has_the_plain_models_density_and_gradient_even_far_out():
    answers = cued(16).answers(**PLANTED).filter(pl.col("haystack").is_in(["bilingual_conflict", *CUES]))
    design, found = pulls._design(answers, "official")
    follows = np.where(answers["choice"] == "x1", 1, -1)
    data = pulls._stan_data(answers, design, follows, [pull.term for pull in found[1:]])
    random, offsets = np.random.default_rng(1), []
    # Past 709, exp overflows.
    for size in (0.3, 2, 500):
        parts = {
            "pull": size * random.standard_normal(data["K"]),
            "mirrored_spread": min(size, 2) * random.standard_normal(data["T"]),
            "deviation_z": random.standard_normal(data["R"]),
        }
        point = np.concatenate([*parts.values()])
        density, *gradient = compiled_model("pulls").log_prob(parts, data, sig_figs=15).iloc[0]

        def plain(at):
            return plain_log_density(at, data, design, follows, answers)

        offsets.append(density - plain(point))
        steps = 1e-4 * np.eye(len(point))
        expected = [(plain(point + step) - plain(point - step)) / 2e-4 for step in steps]
        assert gradient == pytest.approx(expected, rel=1e-3, abs=1e-3)
    assert offsets == pytest.approx([offsets[0]] * 3, abs=1e-5)
