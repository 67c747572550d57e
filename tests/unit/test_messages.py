"""Prompts of several messages, on a tiny model with random weights and on the FAKE API."""

from dataclasses import replace

import pytest
import torch
import transformers

from crossneedle.config.entries import parse_entry
from crossneedle.domain.calls import Call, Limits, Message, prompt_digest
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import text_digest
from crossneedle.inference.backends.inspection import counter_for
from crossneedle.inference.backends.local.tokens import Codec, tokenizer_in
from crossneedle.inference.backends.openai import estimates
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model, in_prefix_order, open_backend
from crossneedle.inference.shards import Shard, tree_tokens
from support.api_jobs import prompts
from support.fake_openai import error
from support.tiny_models import save_tiny_model

pytest_plugins = ["support.api_fixtures"]

SYSTEM = (Message("system", "Be brief."),)
DIALOGUE = (*SYSTEM, Message("user", "Hi."), Message("assistant", "Hello."))
EVERY_MESSAGE = "{% for m in messages %}[{{ m.role }}]{{ m.content }}<end>{% endfor %}"
PLAIN = Call("plain", ("News.\n\n",), "Who?", Limits(6, None))
CALLS = [PLAIN, replace(PLAIN, key="system", lead=SYSTEM), replace(PLAIN, key="dialogue", lead=DIALOGUE)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("tiny"))


def tiny(folder, chat_template=EVERY_MESSAGE, **fields):
    kwargs = {} if "template" in fields else {"chat_template_kwargs": {"chat_template": chat_template}}
    entry = parse_entry({"name": str(folder), "device": "cpu", **kwargs, **fields})
    return Model("tiny", entry, identify("tiny", entry, folder / "store"), folder / "store", "test")


def test_every_role_and_text_enters_the_digest_and_a_lone_user_message_keeps_its_own():
    user = text_digest("Who?")
    leads = [(), SYSTEM, DIALOGUE, DIALOGUE[::-1], (Message("user", "Be brief."),), (Message("system", ""),)]
    assert len({prompt_digest(lead, one) for lead in leads for one in (user, text_digest("Wer?"))}) == 12
    assert prompt_digest((), user) == user
    assert prompt_digest(SYSTEM, user) == text_digest(f'[[["system","Be brief."]],"{user}"]')


def test_a_shard_keeps_its_messages_and_prompts_with_one_lead_come_together(folder, tmp_path):
    calls = [replace(call, context=(article,)) for article in ("A" * 40, "B" * 40) for call in CALLS]
    Shard(tiny(folder), calls, "label").save(tmp_path / "shard.json")
    assert Shard.load(tmp_path / "shard.json").calls == calls
    assert [call.lead for call in in_prefix_order(calls)] == [(), (), SYSTEM, SYSTEM, DIALOGUE, DIALOGUE]
    assert tree_tokens(calls) == (len("Be brief.\n\nHi.\n\nHello.\n\n") + 6 * 40 + 6 * len("Who?")) / 4


@pytest.mark.parametrize(
    ("fields", "last"),
    [
        ({}, "[system]Be brief.<end>[user]Hi.<end>[assistant]Hello.<end>[user]News.\n\nWho?<end>"),
        ({"template": "base"}, "Be brief.\n\nHi.\n\nHello.\n\nNews.\n\nWho?"),
    ],
)
def test_a_local_model_reads_every_message_and_the_plan_counts_them(folder, fields, last):
    model, tokenizer, replies = tiny(folder, **fields), tokenizer_in(folder), {}
    open_backend(model, CALLS).answer(CALLS, lambda call, reply: replies.update({call.key: reply}))
    ids = torch.tensor([tokenizer.encode(last)])
    network = transformers.AutoModelForCausalLM.from_pretrained(folder)
    plain = network.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=6, do_sample=False)
    assert replies["dialogue"].text == tokenizer.decode(plain[0, ids.shape[1] :], skip_special_tokens=True)
    assert replies["dialogue"].prompt_tokens == ids.shape[1]
    assert counter_for(model).prompts(CALLS) == [replies[call.key].prompt_tokens for call in CALLS]


@pytest.mark.parametrize(
    ("template", "said"),
    [
        (EVERY_MESSAGE.replace("messages", "messages if m.role != 'system'"), "leaves out message 1.*system"),
        ("{{ messages[0].content }}", "leaves out message 2.*user"),
        (
            "{{ raise_exception('No system role') if messages[0].role == 'system' }}" + EVERY_MESSAGE,
            "rejects the messages system, user: No system role",
        ),
    ],
)
def test_a_template_that_loses_a_message_is_refused(folder, template, said):
    codec = Codec(tokenizer_in(folder), tiny(folder, template).entry)
    assert codec.encode(PLAIN).ids
    with pytest.raises(UserError, match=said):
        codec.encode(CALLS[1])


def test_a_control_token_in_a_system_message_is_refused(folder):
    with pytest.raises(UserError, match="control token"):
        Codec(tokenizer_in(folder), tiny(folder).entry).encode(
            replace(PLAIN, lead=(Message("system", "Stop.<end>"),))
        )


def test_an_api_gets_every_message_and_another_lead_is_asked_anew(fake, served):
    served.prompts = [(PLAIN.context, PLAIN.question)]
    for served.lead in ((), DIALOGUE, DIALOGUE):
        assert served.statuses() == ["ok"]
    last = {"role": "user", "content": "News.\n\nWho?"}
    assert [call.messages for call in fake.calls] == [[last], [*(one._asdict() for one in DIALOGUE), last]]
    served.run(template="base")
    assert fake.calls[-1].prompt == "Be brief.\n\nHi.\n\nHello.\n\nNews.\n\nWho?"


def test_the_cap_allows_for_a_long_system_message(fake, hosted):
    hosted.lead, hosted.budget_usd = (Message("system", "Be brief. " * 5000),), 0.005
    request = hosted.shard().calls[0]
    assert estimates.most_of_prompt(request, hosted=True) > len(request.text)
    with pytest.raises(UserError, match="stopped at the cap"):
        hosted.run(price={"input": 1, "output": 1})
    assert not fake.calls


def test_a_server_that_takes_no_system_message_stops_the_job(fake, served):
    fake.before = lambda call: (
        call.messages[0]["role"] == "system" and error(400, "System role not supported")
    )
    served.lead, served.prompts = SYSTEM, prompts(haystacks=20)
    with pytest.raises(UserError, match="System role not supported"):
        served.run(concurrency=1)
    assert len(fake.calls) < 10


def test_a_base_model_behind_an_api_is_not_cut_inside_its_reasoning(fake, served):
    reasoning = "<think>Hm.\nDelcroft?\n</think>\n\n"
    fake.answer, served.stop = lambda prompt: f"{reasoning}Quellman\nMore.", "line"
    assert {(one.status, one.text) for one in served.run(template="base")} == {("ok", f"{reasoning}Quellman")}
