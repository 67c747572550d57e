"""A packed study through the whole workflow, on a simulated reader and the fake API."""

import polars as pl

from crossneedle.analysis.tsv import read_result
from support.api_jobs import KEY
from support.fake_openai import FakeOpenAI
from support.studies import Study

STARTER = {
    "conflicts": {"source": "starter", "limit": 24},
    "corpus": {"source": "starter"},
    "languages": ["deu", "eng"],
    "haystacks": ["bilingual_conflict"],
    "sizes": [900],
}


def test_packs_are_advised_priced_and_read_from_the_prompt_cache(tmp_path):
    with FakeOpenAI() as fake:
        environment = {"OPENAI_BASE_URL": fake.url, "OPENAI_API_KEY": KEY}
        study = Study(tmp_path, STARTER | {"models": ["gpt-5.2"], "power": {"precision": 0.15}})
        forecasts = " ".join(study.run("plan", "power", env=environment).split())
        assert "With `conflicts_per_haystack: 24`, these questions would take" in forecasts
        assert "tokens a model USD" in forecasts
        study.run("answers", env=environment, conflicts_per_haystack=12, budget_usd=5)
    answers = study.answers()
    assert len(fake.calls) == len(answers) == 24 * 8
    assert (answers["cached_tokens"] == 0).sum() == 2 * answers["pack"].n_unique() <= 12


def test_packed_and_unpacked_are_compared_and_a_margin_added_later_asks_no_answer_again(tmp_path):
    reader = {"backend": "simulated", "reader": {"languages": {"eng": 4}, "none": 0.1}}
    settings = {"conflicts_per_haystack": [1, 6], "models": ["reader"], "model_catalog": {"reader": reader}}
    study = Study(tmp_path, STARTER | settings)
    study.run("plan", margin="fork")
    plan = pl.read_csv(study.results / "plan.tsv", separator="\t")
    assert plan["task"].to_list() == ["answer", "margin"]
    assert 0 < plan["tree_tokens"][1] < 0.1 * plan["tree_tokens"][0]
    study.run("answers", margin=False)
    study.run(margin="fork")
    answers = study.answers()
    named = answers.filter(pl.col("outcome") != "none")
    assert 0 < len(named) < len(answers)
    assert answers["margin"].count() == named["margin"].count() == len(named)
    assert len(study.records()) == len(answers) + len(named)

    claims = read_result(study.results, "tables/claims.tsv").filter(model="reader")
    assert sorted(claims.select("conflicts_per_haystack", "claimed").rows()) == [(1, True), (6, True)]
    assert "conflicts_per_haystack" in read_result(study.results, "tables/contrasts.tsv")["factor"]
    assert "The haystacks are packed" in (study.results / "report.html").read_text(encoding="utf-8")
