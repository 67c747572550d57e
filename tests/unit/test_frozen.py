"""A frozen or overtaken revision has its stored answers, and is never filled in from a newer system."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from crossneedle.config.entries import parse_entry
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.local.hub import resolve_revision
from crossneedle.inference.models import declared_identity
from crossneedle.inference.releases import successor
from crossneedle.inference.stages.work import NOT_STORED
from crossneedle.io.notices import notice
from support.fake_openai import FakeOpenAI
from support.made_up_conflicts import packable
from support.stages import TWO, Stages

UNANSWERED = NOT_STORED.details["error"]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    notice.cache_clear()
    monkeypatch.chdir(tmp_path)


def ship(reply):
    Path("app.py").write_text(f"def answer(question, documents): return {reply!r}")


def function(revision, facts=1, **entry):
    entry = {"backend": "python", "name": "app.py:answer", "revision": revision, **entry}
    return Stages(Path(), entry, conflicts=[packable(number, TWO) for number in range(facts)])


def replies(stages, **changes):
    return dict(stages.run(**changes)["response"].value_counts().rows())


@pytest.mark.parametrize("name", ["app.py:answer", "app:answer"])
def test_a_frozen_function_finds_its_last_answers_when_its_file_is_gone(name):
    for reply in ("draft", "November"):
        ship(reply)
        function("nov").run()
    Path("app.py").unlink()
    frozen = function("nov", facts=2, frozen=True, name=name)
    assert replies(frozen, asks_gate=True) == {"November": 8, UNANSWERED: 8}
    assert [(row.stored, row.tree_tokens_left) for row in frozen.plan()] == [(8, 0)]


def test_a_frozen_function_ignores_what_the_last_release_took_from_its_successor():
    ship("November")
    function("nov").run()
    ship("December")
    function("nov").run()
    function("dec").run()
    shutil.rmtree("store/revisions")  # The last release kept no such record of a function.
    assert replies(function("nov", frozen=True)) == {"November": 8}


def test_a_revision_that_was_never_stored_is_an_error_that_names_those_that_were():
    ship("November")
    function("nov").run()
    with pytest.raises(UserError, match="It has some with the revision 'nov'"):
        function("november", frozen=True).run()


def test_an_old_revision_is_not_asked_after_a_newer_one_and_gives_no_verdict_on_other_files():
    for revision in ("nov", "dec"):
        ship(revision)
        function(revision).run()
    old = function("nov", facts=2)
    assert (replies(old, asks_gate=True), old.ages.is_unchecked) == ({"nov": 8, UNANSWERED: 8}, True)
    assert replies(function("dec", facts=2)) == {"dec": 16}


@pytest.mark.parametrize(
    ("stored", "own", "rivals", "newer"),
    [
        (["nov"], "nov", {"dec": False}, "the revision 'dec'"),
        (["nov"], "dec", {"nov": False}, None),
        (["nov"], "nov", {None: False}, "no revision"),
        (["nov"], None, {"nov": False}, None),
        ([], "1.9", {"1.10": False}, "the revision '1.10'"),
        ([], "1.10", {"1.9": False}, None),
        (["2", "1"], "2", {"1": False}, None),
        ([], "dec", {"nov": True}, None),
        ([], "nov", {"dec": False}, UserError),
        ([None], None, {"dec": False}, UserError),
    ],
)
def test_of_two_revisions_in_a_study_only_the_newer_is_asked(stored, own, rivals, newer):
    ship("x")
    for revision in stored:
        function(revision).run()
    entry = parse_entry(function(own).entry)
    given = entry, Path("store"), declared_identity("ours", entry, "answer"), rivals
    if newer is UserError:
        with pytest.raises(UserError, match="Add `frozen: true` to the older entry"):
            successor(*given)
    else:
        assert successor(*given) == newer


@pytest.mark.parametrize("frozen", [{"frozen": True}, {}])
def test_an_old_revision_of_a_fake_server_is_not_contacted(frozen):
    with FakeOpenAI() as fake:
        server = {"backend": "openai", "name": "some-model", "base_url": fake.url}
        for revision in ("nov", "dec"):
            fake.answer = lambda prompt, revision=revision: revision
            replace(function(None), entry=server | {"revision": revision}).run()
        fake.requests.clear()
        old = replace(function(None, facts=2), entry=server | {"revision": "nov"} | frozen)
        assert (replies(old, asks_gate=True), fake.requests) == ({"nov": 8, UNANSWERED: 8}, [])


def test_a_frozen_local_model_keeps_the_weights_that_it_answered_with():
    Path("weights").mkdir()
    entry, store = parse_entry({"name": "weights", "revision": "nov"}), Path("store")
    frozen = entry.model_copy(update={"frozen": True})
    with pytest.raises(UserError, match="It is frozen"):
        resolve_revision(frozen, store)
    then = resolve_revision(entry, store)
    Path("weights/model.safetensors").write_text("trained further")
    assert resolve_revision(entry.model_copy(update={"revision": "dec"}), store) != then
    assert resolve_revision(frozen, store) == then
