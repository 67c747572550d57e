"""The transformers back end against plain `generate`, on tiny models with random weights."""

import math
import random
from dataclasses import replace

import pytest
import torch
import transformers

from crossneedle.config.entries import parse_entry
from crossneedle.domain.calls import Call, Limits, MarginPayload
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.inspection import counter_for
from crossneedle.inference.backends.local.tokens import Codec
from crossneedle.inference.backends.transformers.cpu_kernels import BLOCK_ATTENTION, AttentionBlock
from crossneedle.inference.backends.vllm import _engine_arguments
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model, in_prefix_order, open_backend, shared_length
from support.forward_pass import PlainModel
from support.tiny_models import CONFIGS, save_tiny_model

OPENING = "The same opening article, longer than a sliding window.\n\n"
NAMES = ("Jo Delcroft", "Jo Quellman", "Джо", "J")
REQUESTS = in_prefix_order(
    [
        Call(f"{article}{question}", (OPENING, article), question, Limits(budget, None))
        for article in ("Short.\n\n", "Ein längerer zweiter Artikel.\n\n", "Статья.\n\n")
        for question, budget in (("Who?", 40), ("Who is it, then?", 5), ("Wer?", 9))
    ]
)


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("llama"))


def replies(folder, requests=REQUESTS, **fields):
    entry = parse_entry({"name": str(folder), "device": "cpu", **fields})
    model = Model("tiny", entry, identify("tiny", entry, folder / "store"), folder / "store", "test")
    given = {}
    open_backend(model, requests).answer(requests, lambda request, reply: given.update({request.key: reply}))
    return [given[request.key] for request in requests]


@pytest.mark.parametrize("kind", CONFIGS)
def test_batching_and_the_shared_cache_change_no_answer(tmp_path, kind):
    folder = save_tiny_model(tmp_path, kind)
    network = transformers.AutoModelForCausalLM.from_pretrained(folder)
    codec = Codec(transformers.AutoTokenizer.from_pretrained(folder), parse_entry({"name": "tiny"}))
    expected = []
    for request in REQUESTS:
        ids = torch.tensor([codec.encode(request).ids])
        budget = request.limits.answer_budget
        output = network.generate(
            ids, attention_mask=torch.ones_like(ids), max_new_tokens=budget, do_sample=False
        )
        expected.append(codec.decode(output[0, ids.shape[1] :].tolist()))
    assert len(set(expected)) > 2
    assert [reply.text for reply in replies(folder, chunk_size=4)] == expected


@pytest.mark.parametrize("kind", CONFIGS)
def test_long_prompts_that_share_little_are_attended_to_in_blocks_of_their_own(tmp_path, kind):
    folder = save_tiny_model(tmp_path, kind)
    plain, draw = PlainModel(folder), random.Random(0)
    texts = ["".join(draw.choices("abcdefgh ", k=length)) for length in (700, 300, 150, 20)]
    payload = MarginPayload((NAMES,))
    calls = in_prefix_order([Call(text, (text,), "Who?", Limits(0, None), payload=payload) for text in texts])
    for call, reply in zip(calls, replies(folder, calls), strict=True):
        expected = plain.log_probability(call.text, NAMES[0])
        assert reply.details["log_probabilities"][0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("size", [1, 40])
def test_attention_in_bfloat16_is_precise_also_where_scores_are_large(size):
    torch.manual_seed(0)
    query, key, value = (torch.randn(1, heads, 64, 16).bfloat16() for heads in (4, 2, 2))
    # A part that all keys share, as a bias gives, changes no weight and makes every score large.
    key, mask = key + size, torch.zeros(1, 1, 64, 64, dtype=torch.bfloat16)
    attend = transformers.AttentionInterface()[BLOCK_ATTENTION]
    found, _ = attend(None, query, key, value, mask, blocks=[AttentionBlock(slice(0, 64), slice(0, 64))])
    exact = torch.nn.functional.scaled_dot_product_attention(
        query.float(), key.float(), value.float(), enable_gqa=True
    )
    assert (found.transpose(1, 2) - exact).abs().max() < 0.02


def with_margins(requests):
    margins = [
        replace(one, key=f"{one.key} margin", limits=Limits(0, None), payload=MarginPayload((NAMES,)))
        for one in requests
    ]
    return in_prefix_order([*requests, *margins])


@pytest.mark.parametrize(("kind", "template"), [*((kind, "chat") for kind in CONFIGS), ("llama", "base")])
def test_a_margin_is_that_of_a_plain_forward_pass_and_changes_no_answer(tmp_path, kind, template):
    folder = save_tiny_model(tmp_path, kind)
    plain, requests = PlainModel(folder, template), with_margins(REQUESTS)
    given = dict(
        zip((one.key for one in requests), replies(folder, requests, template=template), strict=True)
    )
    for request, alone in zip(REQUESTS, replies(folder, template=template), strict=True):
        expected = [plain.log_probability(request.text, name) for name in NAMES]
        assert given[f"{request.key} margin"].details["log_probabilities"] == pytest.approx(
            expected, abs=1e-3
        )
        assert given[request.key].text == alone.text


def test_a_margin_computes_only_its_names_after_its_answer_and_can_be_asked_alone(llama):
    requests = with_margins(REQUESTS)
    beside = replies(llama, requests)[1::2]
    starts = {name.encode()[:length] for name in NAMES for length in range(len(name.encode()))}
    assert {reply.prompt_tokens - reply.cached_tokens for reply in beside} == {len(starts)}
    for alone, expected in zip(replies(llama, requests[1::2]), beside, strict=True):
        assert alone.details["log_probabilities"] == pytest.approx(
            expected.details["log_probabilities"], abs=1e-3
        )


def at_fork(request, before, *ways):
    return replace(
        request, key=f"{request.key} fork", limits=Limits(0, None), payload=MarginPayload(ways, before)
    )


def test_at_the_fork_a_long_value_pays_only_until_it_parts_from_its_rival(llama):
    plain, request = PlainModel(llama), REQUESTS[0]
    (reply,) = replies(llama, [at_fork(request, "It is ", ("Jo Quellman-Smythe",), ("Jo Dee",))])
    said = plain.log_probability(request.text, "It is Jo ")
    expected = [plain.log_probability(request.text, f"It is Jo {letter}") - said for letter in "QD"]
    assert reply.details["log_probabilities"] == pytest.approx(expected, abs=1e-3)


def test_at_the_fork_a_value_that_opens_its_rival_gets_what_the_rival_leaves(llama):
    plain, request = PlainModel(llama), REQUESTS[0]
    (reply,) = replies(llama, [at_fork(request, "", ("15",), ("150",))])
    start, short, long = (math.exp(plain.log_probability(request.text, text)) for text in ("1", "15", "150"))
    found = [math.exp(log) for log in reply.details["log_probabilities"]]
    assert found == pytest.approx([(short - long) / start, long / start], rel=1e-3)


def test_a_margin_overflows_when_its_longest_name_does_not_fit(llama):
    request = Call("key", (), "x" * 48, Limits(0, None), payload=MarginPayload((("a",), ("ten tokens",))))
    assert [replies(llama, [request], max_model_len=window)[0].status for window in (59, 60)] == [
        "overflow",
        "ok",
    ]


def test_each_shared_prefix_is_computed_once(llama):
    texts = [b"^" + request.text.encode() for request in REQUESTS]
    shared = [shared_length(*pair) for pair in zip([b"", *texts], texts, strict=False)]
    assert [reply.cached_tokens for reply in replies(llama)] == shared


def test_a_prompt_overflows_when_it_and_its_budget_pass_the_window(llama):
    request = Call("key", (), "x" * 48, Limits(10, None))
    assert replies(llama, [request], max_model_len=60)[0].status != "overflow"
    (reply,) = replies(llama, [request], max_model_len=59)
    assert (reply.status, reply.text, reply.prompt_tokens) == ("overflow", "", 50)


def test_a_window_beyond_the_models_needs_rope_scaling(llama):
    with pytest.raises(UserError, match="rope_scaling"):
        replies(llama, max_model_len=8192)
    yarn = {"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 4096}
    scaled = replies(llama, rope_scaling=yarn)
    assert scaled[0].details["window"] == 16384
    assert [reply.text for reply in scaled] != [reply.text for reply in replies(llama)]


@pytest.mark.parametrize("kind", ["linear", "dynamic"])
def test_a_rope_factor_is_applied_once(tmp_path, kind):
    folder = save_tiny_model(tmp_path)
    config = transformers.AutoConfig.from_pretrained(folder, max_position_embeddings=64)
    config.save_pretrained(folder)
    scaling, request = (
        {"rope_type": kind, "factor": 4.0},
        Call("key", (OPENING * 3,), "Who?", Limits(12, None)),
    )
    (reply,) = replies(folder, [request], rope_scaling=scaling)
    assert reply.details["window"] == 256
    entry = parse_entry({"backend": "vllm", "name": str(folder), "rope_scaling": scaling})
    model = Model("tiny", entry, identify("tiny", entry, folder / "store"), folder / "store", "test")
    assert counter_for(model).window == 256
    # vLLM's window is `max_model_len`, or else this length times the factor.
    arguments = _engine_arguments(entry, folder, on_cpu=True)
    assert (arguments["max_model_len"] or arguments["hf_overrides"]["max_position_embeddings"] * 4) == 256

    config.rope_parameters |= scaling
    network = transformers.AutoModelForCausalLM.from_pretrained(folder, config=config)
    codec = Codec(transformers.AutoTokenizer.from_pretrained(folder), entry)
    ids = torch.tensor([codec.encode(request).ids])
    output = network.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=12, do_sample=False)
    assert reply.text == codec.decode(output[0, ids.shape[1] :].tolist())


def test_a_sampled_answer_depends_on_its_seed_and_not_on_its_batch(llama):
    def texts(**fields):
        return [reply.text for reply in replies(llama, temperature=1.5, top_p=0.9, **fields)]

    assert texts(seed=1, chunk_size=2) == texts(seed=1, chunk_size=9) != texts(seed=2)


def test_a_control_token_in_an_article_is_refused(llama):
    with pytest.raises(UserError, match="control token"):
        replies(llama, [Call("key", ("News <end> more.",), "Who?", Limits(5, None))])


def test_new_weights_in_an_old_folder_are_a_new_model(tmp_path):
    entry = parse_entry({"name": str(tmp_path / "model")})
    revisions = []
    for seed in (0, 0, 1):
        save_tiny_model(tmp_path / "model", seed=seed)
        revisions.append(identify("tiny", entry, tmp_path / "store").revision)
    assert revisions[0] == revisions[1] != revisions[2]
    (tmp_path / "model").rename(tmp_path / "archived")
    assert identify("tiny", entry, tmp_path / "store").revision == revisions[2]
