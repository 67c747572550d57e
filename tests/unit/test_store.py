import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossneedle.config.entries import parse_entry
from crossneedle.design.build import query_table
from crossneedle.domain.calls import Limits, Reply
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import text_digest
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model
from crossneedle.inference.queries import keys_and_limits
from crossneedle.inference.store import revisions
from crossneedle.inference.store.answers import Answers
from crossneedle.inference.store.journal import Journal
from crossneedle.inference.store.keys import Identity
from support.designs import design_of

IDENTITY = Identity("answer", "simulated", "reader")
LIMITS = Limits(128, 4096)
COMMIT = "a" * 40


def stored(store, *records):
    answers = Answers(store, IDENTITY)
    for record in records:
        answers.add(*record)
    answers.close()


def settled(store, key, limits=LIMITS):
    return Answers(store, IDENTITY).refresh().settled(key, limits)


@given(text=st.text(st.characters()))
def test_any_text_comes_back_as_it_was(tmp_path_factory, text):
    store = tmp_path_factory.mktemp("store")
    stored(store, ("key", LIMITS, Reply("ok", text + "\u2028\r\n\ud83d")))
    assert settled(store, "key").text == text + "\u2028\r\n\ud83d"


def test_a_last_line_torn_anywhere_costs_that_answer_alone(tmp_path):
    stored(tmp_path, ("first", LIMITS, Reply("ok", "Пол")), ("second", LIMITS, Reply("ok", "约翰")))
    (path,) = tmp_path.glob("answers/*/*.jsonl")
    whole = path.read_bytes()
    for end in range(whole.index(b'{"key":"second"'), len(whole) - 1):
        path.write_bytes(whole[:end])
        assert settled(tmp_path, "first").text == "Пол"
        assert settled(tmp_path, "second") is None
    stored(tmp_path, ("second", LIMITS, Reply("ok", "again")))
    assert settled(tmp_path, "second").text == "again"


def test_a_damaged_line_costs_no_other_and_is_reported(tmp_path, capsys):
    stored(tmp_path, *((key, LIMITS, Reply("ok", key)) for key in "abc"))
    (path,) = tmp_path.glob("answers/*/*.jsonl")
    path.write_bytes(path.read_bytes().replace(b'{"key":"b"', b"\0\0\xff"))
    assert [bool(settled(tmp_path, key)) for key in "abc"] == [True, False, True]
    assert "damaged" in capsys.readouterr().err


@pytest.mark.parametrize(
    "damage",
    [
        (b'"key"', b'"kez"'),
        (b'"ok"', b'"oj"'),
        (b":128", b':"128"'),
        (b"{}", b"[]"),
        (b"{}", b'{"dtype":[1]}'),
    ],
)
def test_a_damaged_line_that_is_still_json_costs_one_answer(tmp_path, damage):
    stored(tmp_path, *((key, LIMITS, Reply("ok", key)) for key in "ab"))
    (path,) = tmp_path.glob("answers/*/*.jsonl")
    path.write_bytes(path.read_bytes().replace(*damage, 1))
    assert [bool(settled(tmp_path, key)) for key in "ab"] == [False, True]


@pytest.mark.parametrize(
    ("kind", "backend", "settles"),
    [
        ("answer", "openai", [False, False]),
        ("answer", "vllm", [False, True]),
        ("translation", "vllm", [True] * 2),
    ],
)
def test_when_an_empty_reply_is_asked_again(tmp_path, kind, backend, settles):
    answers = Answers(tmp_path, Identity(kind, backend, "model"))
    for expected in settles:
        answers.add("key", LIMITS, Reply("ok", ""))
        assert (answers.refresh().settled("key", LIMITS) is not None) == expected
        assert answers.failure("key").status == "failed"


def test_a_line_that_was_still_being_written_is_read_later(tmp_path):
    path = tmp_path / "writer.jsonl"
    path.write_bytes(b'{"n":1}\n{"n"')
    journal = Journal(tmp_path)
    assert list(journal.read_new()) == [{"n": 1}]
    path.write_bytes(b'{"n":1}\n{"n":2}\n')
    assert list(journal.read_new()) == [{"n": 2}]


def test_writers_side_by_side_lose_nothing(tmp_path):
    records = {name: [(f"{name}{n}", LIMITS, Reply("ok", name * 9000)) for n in range(100)] for name in "ab"}
    writers = [threading.Thread(target=stored, args=(tmp_path, *own)) for own in records.values()]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    answers = Answers(tmp_path, IDENTITY).refresh()
    assert all(answers.settled(key, limits) == reply for key, limits, reply in records["a"] + records["b"])


def test_the_earlier_finished_record_wins(tmp_path):
    for reply in (Reply("cut_off", "too short"), Reply("ok", "earlier"), Reply("ok", "later")):
        stored(tmp_path, ("key", LIMITS, reply))
    assert settled(tmp_path, "key").text == "earlier"


@pytest.mark.parametrize(
    ("reply", "then", "now", "stands"),
    [
        (Reply("ok", "John"), LIMITS, Limits(9999, 9999), True),
        (Reply("ok", " \n"), LIMITS, LIMITS, False),
        (Reply("ok", "<think>John</think>"), LIMITS, LIMITS, False),
        (Reply("ok", "<think>John"), LIMITS, LIMITS, True),
        (Reply("ok", "<think>John"), LIMITS, Limits(129, 4096), False),
        (Reply("failed"), LIMITS, LIMITS, False),
        (Reply("refused"), LIMITS, Limits(9999, 9999), True),
        (Reply("cut_off"), LIMITS, Limits(128, 9999), True),
        (Reply("cut_off"), LIMITS, Limits(64, 4096), True),
        (Reply("cut_off"), LIMITS, Limits(129, 4096), False),
        (Reply("cut_off", details={"cut_by_window": True}), LIMITS, Limits(999, 4096), True),
        (Reply("cut_off", details={"cut_by_window": True}), LIMITS, Limits(128, 9999), False),
        (Reply("overflow"), LIMITS, Limits(256, 4096), True),
        (Reply("overflow"), LIMITS, Limits(128, 2048), True),
        (Reply("overflow"), LIMITS, Limits(128, 4097), False),
        (Reply("overflow"), LIMITS, Limits(128, None), False),
        (Reply("overflow"), LIMITS, Limits(64, 4096), False),
        (Reply("overflow"), Limits(128, None), Limits(128, None), True),
        (Reply("overflow"), Limits(128, None), Limits(128, 1024), False),
        (Reply("overflow", details={"window": 1024}), Limits(128, None), Limits(128, 1024), True),
    ],
)
def test_an_unfinished_answer_stands_until_its_cause_changes(tmp_path, reply, then, now, stands):
    stored(tmp_path, ("key", then, reply))
    assert (settled(tmp_path, "key", now) is not None) == stands


def test_a_newer_format_is_refused_and_not_taken_for_an_empty_store(tmp_path):
    (tmp_path / "future.jsonl").write_text('{"crossneedle_store":2}\n')
    with pytest.raises(UserError, match="Update Crossneedle"):
        list(Journal(tmp_path).read_new())


def test_a_store_that_cannot_be_written_says_so(tmp_path):
    (tmp_path / "answers").touch()
    with pytest.raises(UserError, match="Cannot write to the store"):
        stored(tmp_path, ("key", LIMITS, Reply("ok")))


def test_the_first_resolution_of_a_revision_stands(tmp_path):
    for commit in ("first", "second"):
        revisions.remember(tmp_path, "org/model", None, commit)
    assert revisions.remembered(tmp_path, "org/model", None) == "first"
    assert revisions.remembered(tmp_path, "org/model", "v2") is None


def key_of(**fields):
    entry = parse_entry({"backend": "vllm", "name": "org/model", "revision": COMMIT, **fields})
    return identify("id", entry, Path("unused")).key(text_digest("prompt"))


@pytest.mark.parametrize(
    "change",
    [
        {"backend": "transformers"},
        {"name": "org/other"},
        {"revision": "b" * 40},
        {"template": "base"},
        {"dtype": "float32"},
        {"temperature": 0.7},
        {"rope_scaling": {"rope_type": "yarn", "factor": 4.0}},
        {"chat_template_kwargs": {"enable_thinking": False}},
        {"engine_args": {"quantization": "fp8"}},
    ],
)
def test_what_can_change_an_answer_changes_its_key(change):
    assert key_of(**change) != key_of()


@pytest.mark.parametrize(
    "change",
    [
        {"origin": "east"},
        {"answer_budget": 999},
        {"max_model_len": 999},
        {"dtype": "auto"},
        {"temperature": 0},
        {"chunk_size": 4},
        {"gpus": 2},
        {"engine_args": {"gpu_memory_utilization": 0.5}},
    ],
)
def test_what_cannot_change_an_answer_keeps_its_key(change):
    assert key_of(**change) == key_of()


def test_keys_are_pinned():
    assert key_of() == "c1a1b44eee8adfe75c63ddc8152468bd"
    yarn = {"rope_type": "yarn", "factor": 4.0}
    # Answers under this key were made with the wrong ramp.
    assert key_of(template="base", temperature=0.5, rope_scaling=yarn) != "2b33a5ffeae024d6d39dda0fb4647ce3"
    yarn["original_max_position_embeddings"] = 32768
    assert key_of(template="base", temperature=0.5, rope_scaling=yarn) == "d6458c3b07918452462c53d39fa32cd8"


def test_a_store_of_format_1_still_answers_the_demonstration():
    """The folder holds four of SmolLM2-135M's real answers, as the first release stored them."""
    store = Path(__file__).parents[1] / "data" / "store-format-1"
    entry = parse_entry({"name": "HuggingFaceTB/SmolLM2-135M-Instruct"})
    model = Model("smollm2-135m", entry, identify("smollm2-135m", entry, store), store, "demo")
    answers = Answers(store, model.identity).refresh()
    queries = query_table(design_of(sizes=[100], prompt_languages=["eng"]))
    replies = [reply for asked in keys_and_limits(model, queries) if (reply := answers.settled(*asked))]
    assert sorted(reply.status for reply in replies) == ["cut_off", "ok", "ok", "ok"]
    assert all(reply.text and reply.prompt_tokens for reply in replies)
