"""The plan's counts, set against what the back ends then do."""

import pytest

from crossneedle.config.load import check_study
from crossneedle.corpus.phrases import needle_file
from crossneedle.corpus.sources import read_corpus
from crossneedle.design.build import checked_design, query_table
from crossneedle.design.needles import DEMANDS
from crossneedle.domain.calls import Call, Limits
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.local.tokens import Codec
from crossneedle.inference.backends.openai import estimates
from crossneedle.inference.forecast.build import Forecast
from crossneedle.inference.forecast.counting import TokenCounter
from crossneedle.inference.forecast.terminal import describe_forecast
from crossneedle.inference.job import answer_shard
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model
from crossneedle.inference.queries import plain_calls
from crossneedle.inference.shards import Shard
from crossneedle.inference.store.answers import Answers
from support.studies import SMALL

pytest_plugins = ["support.api_fixtures"]


class Planned:
    def __init__(self, store, entry, **settings):
        given = SMALL | {"study": "s", "store": store, "models": ["m"], "model_catalog": {"m": entry}}
        self.study = check_study(given | settings, "a test")
        self.corpus = read_corpus(self.study.corpus, self.study.languages, DEMANDS)
        self.needles = {name: str(needle_file(name, None)) for name in self.study.languages}

    def rows(self):
        return Forecast(self.study, self.corpus, self.needles).rows()

    def printed(self):
        return " ".join(describe_forecast(self.study, self.rows(), "plan.tsv").split())

    def shard(self):
        entry, store = self.study.model_catalog["m"], self.study.store
        model = Model("m", entry, identify("m", entry, store), store, "s", 10)
        design = checked_design(self.study.design, self.corpus, self.needles)
        return Shard(model, [request for _, request in plain_calls(model, design, query_table(design))], "m")


def test_the_tree_counts_each_opening_once():
    contexts = [("aaaa", "bb"), ("aaaa", "bb"), ("aaaa", "ccc"), ("d",), ("aaaa",)]
    requests = [Call(str(n), context, "?", Limits(1, None)) for n, context in enumerate(contexts)]
    assert TokenCounter(len, len, None).tree(requests) == 4 + 2 + 3 + 1 + 5


@pytest.mark.parametrize(
    "entry",
    [{"name": "HuggingFaceTB/SmolLM2-135M-Instruct"}, {"name": "openai-community/gpt2", "template": "base"}],
)
def test_counts_by_article_equal_those_of_whole_prompts(tmp_path, entry):
    from transformers import AutoTokenizer

    planned = Planned(tmp_path, entry, languages=["cmn", "eng", "rus"], sizes=[300], layouts=2)
    (row,), shard = planned.rows(), planned.shard()
    codec = Codec(AutoTokenizer.from_pretrained(entry["name"]), shard.model.entry)
    encoded = [codec.encode(request) for request in shard.calls]
    assert (row.counted, row.prompt_tokens) == ("exact", sum(len(one.ids) for one in encoded))
    assert row.window == (1024 if "template" in entry else 8192)
    assert row.overflow == sum(not one.fits(row.window) for one in encoded)
    assert 0 < row.tree_tokens < row.prompt_tokens / 3


def test_a_model_that_cannot_be_had_is_estimated(tmp_path):
    planned = Planned(tmp_path, {"backend": "vllm", "name": "./nowhere", "max_model_len": 4096})
    assert (planned.rows()[0].counted, planned.rows()[0].stored) == ("estimated", 0)
    assert "tokenizer cannot be had" in planned.printed()


def test_overflow_is_foreseen_by_language(tmp_path):
    entry = {"backend": "simulated", "name": "m", "max_model_len": 600}
    planned = Planned(tmp_path, entry, languages=["eng", "rus"])
    (before,), shard = planned.rows(), planned.shard()
    answer_shard(shard)
    answers = Answers(tmp_path, shard.model.identity).refresh()
    overflowed = sum(answers.settled(one.key, one.limits).status == "overflow" for one in shard.calls)
    assert 0 < before.overflow == overflowed < before.queries
    assert f"rus {overflowed}" in before.overflow_by_language
    (after,) = planned.rows()
    assert (before.stored, after.stored, after.tree_tokens_left) == (0, after.queries, 0)


@pytest.mark.parametrize("name", ["gpt-5.2", "gpt-6-luna"])
def test_the_cost_is_near_the_fakes_bill_and_nothing_is_called(fake, tmp_path, name):
    planned = Planned(tmp_path, {"backend": "openai", "name": name, "mode": "flex"}, sizes=[2500], layouts=2)
    # Both count alike, which leaves the prices and cache rules. A benchmark measures the estimate.
    fake.billing.count = lambda text: round(estimates.likely(text))
    (before,) = planned.rows()
    assert not fake.requests
    assert before.usd_live == pytest.approx(2 * before.usd_flex, rel=0.01)
    assert before.usd_flex < before.usd_batch
    answer_shard(planned.shard())
    assert before.usd == pytest.approx(fake.bill, rel=0.03)
    (after,) = planned.rows()
    assert (after.usd, after.usd_paid) == (0, pytest.approx(fake.bill, abs=1e-6))


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"name": "m", "base_url": "http://127.0.0.1:9/v1"}, "not counted against `budget_usd`"),
        ({"name": "brand-new"}, "will not start until its entry gives a `price`"),
        ({"name": "gpt-5-mini"}, "successor is gpt-6.1-terra"),
        ({"name": "m", "price": {"input": 10_000, "output": 1}}, "The run will stop at that cap"),
    ],
)
def test_what_the_plan_warns_of(tmp_path, entry, words):
    assert words in Planned(tmp_path, {"backend": "openai", **entry}).printed()


@pytest.mark.parametrize("backend", ["openai", "vllm"])
def test_missing_translations_are_planned_and_not_made(fake, tmp_path, backend):
    entry = {"backend": backend, "name": "gpt-5.2" if backend == "openai" else "./nowhere"}
    settings = {"languages": ["eng", "fra"], "translations": tmp_path / "translations"}
    planned = Planned(tmp_path, entry, translator="m", **settings)
    translation, answers = planned.rows()
    assert (translation.task, translation.size, answers.task) == ("translation", None, "answer")
    assert translation.queries == len(
        {text for one in planned.corpus.articles for text in one.paragraphs["eng"]}
    )
    assert (translation.usd is not None) == (backend == "openai")
    assert "original stands in" in answers.note
    assert not fake.requests
    with pytest.raises(UserError, match="translator"):
        Planned(tmp_path, entry, **settings).rows()
