"""Attention records and knock-outs against a plain eager pass, on tiny models with random weights."""

from dataclasses import replace

import pytest
import torch
import transformers

from crossneedle.config.entries import parse_entry
from crossneedle.config.load import check_study
from crossneedle.domain.calls import AnswerPayload, AttentionPayload, Call, Fork, KnockoutPayload, Limits
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.transformers import heads
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model, open_backend
from support.tiny_models import save_tiny_model

SERVED = ["llama", "sliding_window", "all_sliding", "gpt2", "gemma3n", "gemma4"]
CONTEXT = ("An opening, longer than a window.\n\n", "Это Орвел.\n\n", "Tasman.\n\n")
VALUES = ("Орвел", "Tasman")
SPANS = [[("".join(CONTEXT).index(value), "".join(CONTEXT).index(value) + len(value))] for value in VALUES]
ASKED = [Call(question, CONTEXT, question, Limits(12, None)) for question in ("Who?", "Who, then?", "Wer")]
AT_THE_FORK = AttentionPayload(SPANS, Fork(tuple((value,) for value in VALUES), "So: "))


def replies(folder, kind, payload, requests=ASKED):
    entry = parse_entry({"name": str(folder), "device": "cpu"})
    model = Model("tiny", entry, identify("tiny", entry, folder / "store", kind), folder / "store", "test")
    given = {}
    calls = [replace(request, payload=payload) for request in requests]
    open_backend(model, calls).answer(calls, lambda request, reply: given.update({request.key: reply}))
    return [given[request.key] for request in requests]


def eager(folder):
    network = transformers.AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager").eval()
    return network, transformers.AutoTokenizer.from_pretrained(folder)


def tokens_of(value):
    """A token is a byte, and one comes before the message."""
    start = 1 + "".join(CONTEXT).encode().index(value.encode())
    return slice(start, start + len(value.encode()))


@pytest.mark.parametrize("kind", SERVED)
@torch.inference_mode()
def test_the_record_is_the_last_row_of_an_eager_pass(tmp_path, kind):
    folder = save_tiny_model(tmp_path, kind)
    network, tokenizer = eager(folder)
    records = replies(folder, "attention", AT_THE_FORK)
    for request, record in zip(ASKED, records, strict=True):
        ids = tokenizer(f"<user>{request.text}<end>So: ", return_tensors="pt").input_ids
        rows = torch.stack(network(ids, output_attentions=True).attentions)[:, 0, :, -1]
        expected = torch.stack([rows[..., tokens_of(value)].sum(-1) for value in VALUES])
        torch.testing.assert_close(torch.tensor(record.details["attention"]), expected, atol=1e-4, rtol=0)
    assert expected.max() > 0.001
    assert all(record.cached_tokens > len("".join(CONTEXT).encode()) for record in records[1:])


@pytest.mark.parametrize("kind", SERVED)
def test_with_nothing_hidden_the_answer_is_the_stored_one(tmp_path, kind):
    folder = save_tiny_model(tmp_path, kind)
    again = replies(folder, "knockout", KnockoutPayload(SPANS[:1], [[], [[0, 0], [1, 1]], []]))
    stored = [reply.text for reply in replies(folder, "answer", AnswerPayload())]
    assert [reply.details["texts"][::2] for reply in again] == [[text, text] for text in stored]


@torch.inference_mode()
def test_a_knockout_is_an_eager_pass_in_which_those_heads_are_masked(tmp_path):
    folder = save_tiny_model(tmp_path)
    network, tokenizer = eager(folder)
    blind = [[0, 1], [1, 1]]
    found = [
        one.details["texts"]
        for one in replies(folder, "knockout", KnockoutPayload(SPANS[:1], [[], blind, []]))
    ]
    for request, texts in zip(ASKED, found, strict=True):
        prompt = tokenizer(f"<user>{request.text}<end>").input_ids
        ids = [*prompt]
        while len(ids) < len(prompt) + 12 and (len(ids) == len(prompt) or ids[-1] != tokenizer.eos_token_id):
            mask = torch.full((1, 2, len(ids), len(ids)), -1e30).triu(1)
            mask[0, 1, len(prompt) - 1 :, tokens_of(VALUES[0])] = -1e30
            ids.append(int(network(torch.tensor([ids]), attention_mask=mask).logits[0, -1].argmax()))
        assert texts[1] == tokenizer.decode(ids[len(prompt) :], skip_special_tokens=True)
    assert any(texts[0] != texts[1] for texts in found)


def test_a_long_prompt_never_has_its_whole_matrix(tmp_path, monkeypatch):
    rows, plain = [], heads.sdpa_attention_forward

    def counted(module, query, *arguments, **options):
        rows.append(query.shape[2])
        return plain(module, query, *arguments, **options)

    monkeypatch.setattr(heads, "sdpa_attention_forward", counted)
    (record,) = replies(
        save_tiny_model(tmp_path), "attention", AT_THE_FORK, [replace(ASKED[0], question="?" * 3000)]
    )
    assert (max(rows), rows[-1], sum(rows)) == (512, 1, 2 * record.prompt_tokens)


def test_a_model_that_cannot_be_served_is_refused_by_name(tmp_path):
    with pytest.raises(UserError, match=r"cannot serve tiny \(Lfm2ForCausalLM\)"):
        replies(save_tiny_model(tmp_path, "recurrent"), "attention", AT_THE_FORK)
    study = {"study": "s", "models": ["qwen3-4b"], "attention": True}
    with pytest.raises(UserError, match="`vllm` of qwen3-4b cannot record attention"):
        check_study(study, "s")
    left_out = check_study(study | {"model_catalog": {"qwen3-4b": {"attention": False}}}, "s")
    assert not left_out.records_attention("qwen3-4b")
