"""Prompts to tokens and tokens to replies, with a tiny model's tokenizer."""

import pytest

from crossneedle.config.entries import parse_entry
from crossneedle.design.build import query_table
from crossneedle.design.study import Design
from crossneedle.domain.calls import Call, Limits
from crossneedle.domain.reasoning import visible_text
from crossneedle.inference.backends.local.tokens import Codec, tokenizer_in
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model
from crossneedle.inference.queries import plain_calls
from crossneedle.inference.rechecks import notice_token_drift
from crossneedle.inference.store.answers import Answers
from support.designs import design_of
from support.tiny_models import save_tiny_model

SPECIAL = ["[THINK]", "[/THINK]", "<|channel>", "<channel|>", "<pad>", "<|START_RESPONSE|>"]
SPECIAL += ["<|channel|>", "<|message|>", "<|start|>", "<|end|>", "<|return|>"]
HARMONY = "<|channel|>analysis<|message|>Delcroft?<|end|><|start|>assistant<|channel|>final<|message|>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def tokenizer(folder):
    tokenizer = tokenizer_in(folder)
    tokenizer.add_tokens(SPECIAL, special_tokens=True)
    return tokenizer


def reply_to(tokenizer, generated, stop=None):
    """Token by token, as an engine gives it."""
    codec = Codec(tokenizer, parse_entry({"name": "tiny", "template": "base" if stop else "chat"}))
    encoded, ids = (
        codec.encode(Call("key", (), "Who?", Limits(99, None), stop)),
        tokenizer.encode(generated),
    )
    end = next((end for end in range(len(ids)) if codec.has_ended(encoded, ids[:end])), len(ids))
    reply = codec.reply(encoded, ids[:end], stopped=end == len(ids), cached=0, details={})
    return reply.status, reply.text


@pytest.mark.parametrize(
    "reasoning",
    [
        "",
        "<think>Delcroft?</think>",
        "[THINK]Delcroft?[/THINK]",
        "<|channel>thought\nDelcroft?<channel|>",
        HARMONY,
    ],
)
def test_special_tokens_mark_reasoning_and_stay_out_of_the_answer(tokenizer, reasoning):
    status, text = reply_to(tokenizer, f"{reasoning}Paul<pad> Quellman<|return|>")
    assert (status, text, visible_text(text)) == ("ok", f"{reasoning}Paul Quellman", "Paul Quellman")


def test_an_answer_without_reasoning_keeps_no_wrapper(tokenizer):
    assert reply_to(tokenizer, "<|START_RESPONSE|>Quellman<end>") == ("ok", "Quellman")


def test_reasoning_that_never_closes_is_cut_off_even_if_the_template_opened_it(tokenizer):
    assert reply_to(tokenizer, "[THINK]Delcroft?<end>") == ("cut_off", "[THINK]Delcroft?")
    tokenizer.chat_template += "<think>{{ '\\n' }}"
    assert reply_to(tokenizer, "Delcroft?<end>") == ("cut_off", "<think>\nDelcroft?")
    assert reply_to(tokenizer, "Delcroft?</think>Quellman<end>") == ("ok", "Delcroft?</think>Quellman")
    tokenizer.chat_template += "</think>"
    assert reply_to(tokenizer, "Quellman<end>") == ("ok", "Quellman")


@pytest.mark.parametrize("reasoning", ["", "<think>Hm.\nQuestion: Delcroft?\n</think>\n\n"])
@pytest.mark.parametrize(("stop", "answer"), [("line", "Quellman"), ("question", "Quellman\n")])
def test_a_base_models_stop_rule_waits_for_the_answer(tokenizer, reasoning, stop, answer):
    assert reply_to(tokenizer, f"{reasoning}Quellman\nQuestion: Who else?", stop) == (
        "ok",
        reasoning + answer,
    )


def test_a_chat_template_is_given_a_fixed_date(tokenizer):
    tokenizer.chat_template = (
        "  {%if strftime_now is defined %}{% set today = strftime_now('%d %b %Y, %A %-m') %}{% endif %}"
        "{{ '<' + today + '> ' + messages[0].content }}"
    )
    encoded = Codec(tokenizer, parse_entry({"name": "tiny"})).encode(Call("key", (), "Who?", Limits(9, None)))
    assert tokenizer.decode(encoded.ids) == "<26 Jul 2024, Friday 7> Who?"


@pytest.mark.parametrize(
    ("added_then", "has_tokenizer", "is_noted"),
    [("", True, False), ("Today", True, True), ("Today", False, False)],
)
def test_answers_to_other_tokens_are_pointed_out(tmp_path, capsys, added_then, has_tokenizer, is_noted):
    folder = save_tiny_model(tmp_path / "model")
    entry = parse_entry({"name": str(folder)})
    model = Model("tiny", entry, identify("tiny", entry, tmp_path), tmp_path, "test")
    design, tokenizer = design_of(layouts=2), tokenizer_in(folder)
    design.corpus.save(tmp_path / "corpus.json")
    design.save(tmp_path / "design.json", tmp_path / "corpus.json")
    tokenizer.chat_template += added_then
    codec, answers, queries = Codec(tokenizer, entry), Answers(tmp_path, model.identity), query_table(design)
    for _, request in plain_calls(model, design, queries.head(24)):
        reply = codec.reply(codec.encode(request), tokenizer.encode("Jo"), stopped=True, cached=0, details={})
        answers.add(request.key, request.limits, reply)
    answers.close()
    if not has_tokenizer:
        folder.rename(tmp_path / "archived")
    capsys.readouterr()
    notice_token_drift(model, answers.refresh(), lambda: Design.load(tmp_path / "design.json"), queries)
    said = capsys.readouterr().err
    assert "token digest of 12 of 12 stored answers" in said if is_noted else said == ""
