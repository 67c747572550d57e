"""Servers that silently shorten a prompt, and healthy ones that only look as if they did."""

import json

import pytest

from crossneedle.inference.backends.openai import estimates
from support.api_jobs import prompts
from support.fake_openai import Http
from support.fake_openai_batches import FakeBatches

pytest_plugins = ["support.api_fixtures"]

# About 300, 1,200 and 6,000 tokens by the fake's count.
SHORT_LONG_HUGE = [prompts(1, 1, words)[0] for words in (210, 900, 4500)]


def reporting(count):
    return lambda call, completion: completion["usage"].update(
        prompt_tokens=count(completion["usage"]["prompt_tokens"], call.prompt)
    )


@pytest.mark.parametrize(
    ("count", "statuses"),
    [
        (lambda tokens, _: min(tokens, 1024), ["ok", "overflow", "overflow"]),
        (lambda tokens, _: min(tokens, 700), ["ok", "overflow", "overflow"]),
        (lambda tokens, _: tokens if tokens < 4096 else 2050, ["ok", "ok", "overflow"]),
        (lambda tokens, _: tokens if tokens < 1000 else tokens // 2, ["ok", "overflow", "overflow"]),
    ],
)
def test_a_shortened_prompt_overflows(fake, served, count, statuses):
    served.prompts, fake.after = SHORT_LONG_HUGE, reporting(count)
    assert served.statuses(concurrency=1) == statuses


def test_a_cut_is_probed_once(fake, served):
    served.prompts, fake.after = prompts(4, 5, 900), reporting(lambda tokens, _: min(tokens, 1024))
    assert served.statuses() == ["overflow"] * 20
    assert len(fake.calls) == 22


@pytest.mark.parametrize("mode", ["live", "batch"])
def test_a_hosted_count_that_falls_far_short_overflows(fake, hosted, mode):
    FakeBatches(fake)
    hosted.prompts, fake.after = SHORT_LONG_HUGE, reporting(lambda tokens, _: min(tokens, 1500))
    assert hosted.statuses(mode=mode) == ["ok", "ok", "overflow"]


def test_the_servers_tokenizer_shows_a_cut_that_no_estimate_could(fake, served):
    fake.routes["POST", "/tokenize"] = lambda _, body, __: Http(
        200, {"tokens": [0] * fake.billing.count(json.loads(body)["prompt"])}
    )
    served.prompts, fake.after = SHORT_LONG_HUGE[:2], reporting(lambda tokens, _: min(tokens, 1150))
    assert served.statuses() == ["ok", "overflow"]


def test_a_server_that_leaves_out_cached_tokens_is_healthy(fake, served):
    seen = set()

    def uncached(tokens, prompt):
        opening = prompt.partition("\n\n")[0]
        tokens = 4 if opening in seen else tokens
        seen.add(opening)
        return tokens

    served.prompts, fake.after = prompts(2, 5, 900), reporting(uncached)
    assert served.statuses() == ["ok"] * 10
    assert len(fake.calls) == 12


def test_a_whole_prompt_may_have_a_round_count(fake, served):
    served.prompts = prompts(1, 1, 900)
    true = fake.billing.count(served.shard().calls[0].text) + 6
    fake.after = reporting(lambda tokens, _: tokens + 2048 - true)
    assert [(reply.status, reply.prompt_tokens) for reply in served.run()] == [("ok", 2048)]


def test_no_language_falls_short_on_an_efficient_tokenizer(fake, served, ntrex):
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download("FacebookAI/xlm-roberta-base", "tokenizer.json"))
    fake.billing.count = lambda text: len(tokenizer.encode(text, add_special_tokens=False))
    files = sorted(ntrex.glob("NTREX-128/*.txt"))
    texts = ["\n".join(path.read_text(encoding="utf-8").splitlines()[:40]) + "\n\n" for path in files]
    assert max(estimates.fewest(text) / fake.billing.count(text) for text in texts) < 0.7
    served.prompts = [((text,), "Who?") for text in texts]
    assert served.statuses() == ["ok"] * 24
