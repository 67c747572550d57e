"""The examples that a model is trained on, and the refusal to measure it on them."""

import json
import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossneedle.config.load import check_study
from crossneedle.config.training import ExampleSettings
from crossneedle.corpus.overlap import fingerprints, refuse_overlap
from crossneedle.design.examples import course_for, lessons_on
from crossneedle.design.passages import passages_of
from crossneedle.domain.errors import UserError
from crossneedle.runner.material import read_facts, read_material
from crossneedle.scoring.leaks import faults_in

LANGUAGES = ("cmn", "eng", "fra")


def study_with(**keys):
    return check_study({"study": "s", "conflicts": "starter", "models": ["simulated"]} | keys, "a test")


def trained(train, **keys):
    return study_with(
        models=["cured"], model_catalog={"cured": {"name": "some/model", "train": train}}, **keys
    )


@pytest.fixture(scope="module")
def practice():
    return read_facts(study_with(conflicts="practice"))


@pytest.fixture(scope="module")
def starter():
    return read_facts(study_with())


@pytest.fixture(scope="module")
def passages(practice):
    return passages_of(practice.conflicts, LANGUAGES)


def stated_in(document, fact):
    """Return the value that a document gives a fact, found by the words around it, or None."""
    before, after = (
        re.escape(re.sub(r"\d", "0", one))
        for one in fact.wordings[document.language].template.split("{value}")
    )
    masked = re.sub(r"\d", "0", document.body)
    if document.article.rpartition("-")[0] != fact.cluster:
        return None
    # The one value that is a word may stand on either side, in either form.
    found = re.fullmatch(f"{before}(.+?){after}", masked)
    return found and document.body[found.start(1) : found.end(1)]


def test_the_practice_facts_are_sound_and_five_share_each_passage(practice, passages):
    assert not faults_in(practice)
    assert Counter(len(one.facts) for one in passages) == {5: 48}
    assert all(one.languages == LANGUAGES for one in passages)


@given(st.integers())
def test_an_answer_is_the_distinct_values_of_its_documents_in_their_order(passages, seed):
    checked = 0
    for example in (one for lesson in lessons_on(passages, 100, seed) for one in lesson):
        own = [one for one in example.documents if one.article.startswith(f"{example.fact.cluster}-")]
        values = example.answer.split(" / ")
        assert all(value in document.body for value, document in zip(values, own, strict=False))
        found = [stated_in(one, example.fact) for one in own]
        if example.fact.kind == "number" and all(found):
            distinct = {re.sub(r"\D", "", one): one for one in reversed(found)}
            assert values == [one for one in dict.fromkeys(found) if one in distinct.values()]
            checked += 1
    assert checked


@given(st.integers())
def test_no_language_place_or_question_language_foretells_an_answer(passages, seed):
    counts = Counter()
    for example in (one for lesson in lessons_on(passages, 200, seed) for one in lesson):
        own = [
            one.language for one in example.documents if one.article.startswith(f"{example.fact.cluster}-")
        ]
        if len(own) == 2:
            counts[example.fact.id, example.language, *own, " / " in example.answer] += 1
    for (fact, asked, first, second, conflicts), count in counts.items():
        assert counts[fact, asked, second, first, conflicts] == count
        assert not conflicts or counts[fact, asked, first, second, False] >= count


def test_conflicts_are_as_many_as_agreements_at_first_and_fewer_at_the_end(passages):
    lessons = lessons_on(passages, 2000, 1)

    def share(some):
        examples = [one for lesson in some for one in lesson]
        return sum(len(one.values) == 2 for one in examples) / len(examples)

    assert share(lessons[-30:]) < 0.35 < 0.43 < share(lessons[:100])


def test_numbers_are_drawn_afresh_in_each_languages_own_form_and_stand_once(passages):
    (bridge,) = (one for one in passages if one.cluster == "practice-bridge")
    drawn = [bridge.drawn_values(Random(seed)) for seed in range(30)]
    vehicles = [value for pairs in drawn for value in pairs[3]]
    assert len({one["eng"] for one in vehicles}) > 8
    for one in vehicles:
        assert re.fullmatch(r"\d\d0,000", one["eng"])
        assert (one["fra"], one["cmn"]) == (one["eng"].replace(",", " "), one["eng"].replace(",", ""))
    for pairs in drawn:
        text = bridge.document("cmn", [first for first, _ in pairs]).body
        numbers = re.findall(r"\d+", text)
        assert all((numbers.count(a["cmn"]), numbers.count(b["cmn"])) == (1, 0) for a, b in pairs[:4])


def test_facts_with_finished_passages_keep_them(starter):
    facts = [
        replace(one, wordings={tag: replace(it, template=None) for tag, it in one.wordings.items()})
        for one in starter.conflicts
    ]
    known = {text for one in facts for wording in one.wordings.values() for text in wording.passages}
    lessons = lessons_on(passages_of(facts, ["deu", "rus"]), 300, 1)
    assert {one.body for lesson in lessons for example in lesson for one in example.documents} <= known


def test_examples_are_chats_in_the_users_own_prompt(practice, tmp_path):
    catalog = {"rag": {"system": "Use the documents.", "user": "{documents}\n\nQ: {question}"}}
    settings = ExampleSettings(prompt="rag", examples=50, languages=["en", "fr"])
    course = course_for(study_with(prompt_catalog=catalog), settings, practice)
    course.write_chats(tmp_path / "examples.jsonl")
    chats = [json.loads(line) for line in (tmp_path / "examples.jsonl").read_text().splitlines()]
    assert 40 <= len(chats) < 75
    assert {tuple(one["role"] for one in chat["messages"]) for chat in chats} == {
        ("system", "user", "assistant")
    }
    first = course.lessons[0][0]
    assert chats[0]["messages"][1]["content"].endswith(
        f"\n\nQ: {first.fact.wordings[first.language].question}"
    )
    assert chats[0]["messages"][2]["content"] == first.answer


def renamed(facts, edit=lambda text: text):
    conflicts = [
        replace(
            one,
            id=f"other-{number}",
            cluster=f"other-{number}",
            wordings={"deu": replace(it := one.wordings["deu"], passages=tuple(map(edit, it.passages)))},
        )
        for number, one in enumerate(facts.conflicts)
    ]
    return replace(facts, conflicts=tuple(conflicts))


@pytest.mark.parametrize(
    "edit",
    [
        str,
        str.upper,
        lambda text: f"{text} Das ist neu.",
        lambda text: text.replace(" ", "  ").replace(",", ""),
    ],
)
def test_a_trained_passage_is_known_under_another_id_and_after_small_edits(starter, edit):
    numbers = replace(starter, conflicts=tuple(one for one in starter.conflicts if one.kind == "number"))
    with pytest.raises(UserError, match=r"on 12 of the 12 facts .* 'other-0' \(its passage\)"):
        refuse_overlap(renamed(numbers, edit), fingerprints(numbers), "It is trained")


def test_an_id_or_a_group_is_enough_and_other_facts_pass(starter, practice):
    trained_on, first = fingerprints(practice), starter.conflicts[0]
    refuse_overlap(starter, trained_on, "It is trained")
    for change, how in (({"id": "practice-dam-1"}, "its id"), ({"cluster": "practice-dam"}, "its group")):
        with pytest.raises(UserError, match=how):
            refuse_overlap(
                replace(starter, conflicts=(replace(first, **change),)), trained_on, "It is trained"
            )


def test_other_values_and_languages_do_not_hide_a_trained_xquad_paragraph(shared_data):
    xquad = {"source": "xquad", "path": shared_data / "xquad"}
    study = trained(
        {"conflicts": xquad, "languages": ["cmn", "rus"], "seed": 2},
        conflicts=xquad,
        languages=["deu", "spa"],
    )
    with pytest.raises(UserError, match=r"cured is trained on (\d+) of the \1 facts of xquad"):
        read_material(study)


def test_a_hosted_models_examples_count_as_trained_on():
    with pytest.raises(UserError, match="The examples of `fine_tuning` are on 3 of the 48"):
        read_material(study_with(fine_tuning={"conflicts": {"source": "starter", "limit": 3}}))


@pytest.mark.parametrize(
    ("train", "keys", "message"),
    [
        (None, {}, "train: it is empty"),
        ({"conflicts": "paper"}, {}, "cannot be trained on"),
        ({"languages": ["eng"]}, {}, "model_catalog.cured.train: a study compares at least two"),
        ({"prompt": "per_document"}, {}, "takes several calls"),
        ({"prompt": "breif"}, {}, "Did you mean 'brief'"),
        ({"exampels": 5}, {}, "Did you mean 'examples'"),
        (True, {"judge": "cured"}, "only `models` are trained"),
    ],
)
def test_bad_settings_are_refused(train, keys, message):
    with pytest.raises(UserError, match=message):
        trained(train, **keys)
