"""The target `plan`, through Snakemake."""

import polars as pl

from support.studies import SMALL, Study


def test_the_plan_calls_no_model_and_is_fresh_each_time(tmp_path):
    study = Study(tmp_path, SMALL | {"models": ["gpt-5.2", "simulated"]})

    def stored():
        return pl.read_csv(study.results / "plan.tsv", separator="\t")["stored"].to_list()

    assert "To finish in the configured modes: about USD 0.0" in study.run("plan")
    assert (stored(), study.records()) == ([0, 0], [])

    # Another study fills the store, and no file of this one changes.
    other = Study(tmp_path, SMALL | {"study": "other"})
    other.run("results/other/plan.tsv")
    assert pl.read_csv(other.results / "plan.tsv", separator="\t")["stored"].to_list() == [32]
    assert "Plan of the study study" in study.run("plan")
    assert stored() == [0, 32]
