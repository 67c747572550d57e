"""Name scripts, prompts and replicates in the design."""

import json
import re
from dataclasses import replace

import pytest

from crossneedle.config.load import check_study
from crossneedle.corpus.phrases import SHIPPED
from crossneedle.design.build import query_table
from crossneedle.design.needles import ENTITIES
from crossneedle.domain.calls import Message
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import digest
from crossneedle.domain.trials import Layout
from crossneedle.io.yaml_files import read_mapping
from support.designs import design_of, prompt_of, trial_of

LAYOUT = Layout("vocalist", ("Delcroft", "Quellman"))
EVERYTHING = {
    "name_scripts": ["latin", "native"],
    "prompts": ["name_only", "open", "warned"],
    "replicates": 3,
}
SMALL = {"sizes": [300], "layouts": 4}


def without(tmp_path, language, *keys):
    """A folder whose needle file for the language lacks a key."""
    inner = content = read_mapping(SHIPPED / f"{language}.yaml")
    for key in keys[:-1]:
        inner = inner[key]
    del inner[keys[-1]]
    (tmp_path / f"{language}.json").write_text(json.dumps(content))
    return tmp_path


def test_new_levels_change_no_query_of_the_papers_design_and_are_pinned_themselves():
    usual, extended = (query_table(design_of(**SMALL, **keys)) for keys in ({}, EVERYTHING))
    assert extended.filter(name_script="latin", prompt="name_only", replicate=1).equals(usual)
    assert extended["query"].n_unique() == len(extended) == 18 * len(usual)
    assert digest(extended.select("query", "chat_digest", "names1").rows())[:16] == "f845e6adb182006c"


def test_a_native_needle_spells_its_person_in_its_own_script_and_nothing_else_changes():
    design = design_of(**SMALL)
    latin, native = (
        prompt_of(design, trial_of(LAYOUT, 300, "rus", "cmn", name_script=script))
        for script in ("latin", "native")
    )
    chinese = design.experiment.phrases["cmn"].person("vocalist", "Quellman", native=True)
    assert chinese.startswith("约翰·")
    assert (
        native == latin.replace("John Delcroft", "Джон Делкрофт").replace("John Quellman", chinese) != latin
    )


def test_a_language_in_latin_letters_is_its_own_native_and_costs_no_second_call():
    queries = query_table(design_of(**SMALL, languages=["deu", "tur"], name_scripts=["latin", "native"]))
    assert 2 * queries.select("chat_digest", "names1", "names2").n_unique() == len(queries)


def test_both_haystacks_of_a_pair_have_the_same_names_for_their_margin():
    design = design_of(**SMALL)
    for l1, l2 in (("eng", "rus"), ("rus", "eng")):
        assert design.names(trial_of(LAYOUT, 300, l1, l2))[0] == ["John Delcroft"]
        assert design.names(trial_of(LAYOUT, 300, l1, l2, name_script="native"))[0] == [
            "John Delcroft",
            "Джон Делкрофт",
        ]


def test_replicates_rotate_through_the_wordings_with_new_layouts():
    design = design_of(sizes=[1000], replicates=4)
    haystacks = [
        design.haystack(trial_of(Layout("ceo", ("Delcroft", "Quellman"), replicate), 1000, "eng", "deu"))
        for replicate in range(1, 5)
    ]
    needles = [
        {re.sub("|".join(ENTITIES), "", source.document.passage) for source in each.sources}
        for each in haystacks
    ]
    assert needles[3] == needles[0]
    assert len(set.union(*needles)) == 6
    assert len({tuple(placed.article for placed in each.documents) for each in haystacks}) == 4


def test_a_replicate_that_would_repeat_a_haystack_is_refused():
    queries = query_table(design_of(sizes=[100], replicates=3, prompt_languages=["eng"]))
    assert queries["chat_digest"].n_unique() == len(queries)
    with pytest.raises(UserError, match=r"repeats a haystack of replicate 1.*\n.*`replicates: 3`"):
        design_of(sizes=[100], replicates=6)


def test_a_users_prompt_follows_the_question_or_holds_it():
    catalog = {
        "after": {"English": "Be {brief: yes}."},
        "around": {"en": "Read with care.\n{question} Be brief.\n"},
    }
    design = design_of(**SMALL, prompt_languages=["eng"], prompts=list(catalog), prompt_catalog=catalog)
    bare, after, around = (trial_of(LAYOUT, 300, "deu", "rus", prompt=one) for one in ("open", *catalog))
    question = design.question(bare)
    assert prompt_of(design, after).endswith(f"\n\n{question} Be {{brief: yes}}.")
    assert prompt_of(design, around).endswith(f"\n\nRead with care.\n{question} Be brief.")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"prompts": ["mine"], "prompt_catalog": {"mine": {"eng": "x"}}},
            "no text in cmn, deu, rus, tur. Add one",
        ),
        (
            {"prompts": ["mine"], "prompt_catalog": {"mine": {"eng": "x"}}, "prompt_languages": "pair"},
            "no text in cmn",
        ),
        ({"prompts": ["warn"]}, "Did you mean 'warned'"),
        ({"prompt_catalog": {"open": {"eng": "x"}}}, "is taken"),
        ({"prompt_catalog": {"../x": {"eng": "x"}}}, "cannot name a prompt"),
        ({"prompt_catalog": {"mine": "Be brief."}}, "a text for each prompt language"),
        ({"prompt_catalog": {"mine": {"eng": "x", "en": "y"}}}, "two texts in eng"),
        ({"prompt_catalog": {"mine": {"eng": None}}}, "must be a sentence"),
        ({"prompt_catalog": {"mine": {"eng": "Is it {person}?"}}}, "no other placeholder"),
        ({"prompt_catalog": {"mine": {"eng": "{Question} Be brief."}}}, "no other placeholder"),
        ({"name_scripts": ["cyrillic"]}, "'latin' or 'native'"),
        ({"replicates": 0}, "replicates"),
        ({"margin": True, "models": ["gpt-5.2"]}, r"`openai` of gpt-5.2.*backend: vllm.*margin: false"),
    ],
)
def test_faults_of_the_config(keys, message):
    with pytest.raises(UserError, match=message):
        check_study({"study": "s", "models": ["simulated"], **keys}, "s.yaml")


def test_a_model_can_go_without_the_margin():
    keys = {"margin": True, "models": ["gpt-5.2", "gpt2"], "model_catalog": {"gpt-5.2": {"margin": False}}}
    study = check_study({"study": "s", **keys}, "s.yaml")
    assert list(filter(study.records_margin, study.models)) == ["gpt2"]


def test_native_needs_the_names_and_warned_needs_its_sentence(tmp_path):
    with pytest.raises(UserError, match=r"rus.json does not spell the names.*Russian.\nAdd `native_names`"):
        design_of(needles=without(tmp_path, "rus", "native_names"), name_scripts=["native"])
    with pytest.raises(UserError, match=r"deu.json lacks that instruction.\nAdd `warned`"):
        design_of(needles=without(tmp_path, "deu", "instructions", "warned"), prompts=["warned"])
    assert design_of(needles=tmp_path, prompts=["warned"], prompt_languages=["eng"]).experiment.phrases


def test_a_prompt_may_not_hold_a_surname():
    with pytest.raises(UserError, match="already holds 'Delcroft'"):
        design_of(prompt_catalog={"mine": {"eng": "Such as Delcroft."}})


def test_a_message_before_the_question_enters_the_digest_and_not_the_id(monkeypatch):
    plain, led = design_of(**SMALL), design_of(**SMALL)
    lead = (Message("system", "Be brief."),)
    monkeypatch.setattr(led, "task", lambda *asked: replace(plain.task(*asked), lead=lead))
    before, after = query_table(plain), query_table(led)
    assert after["query"].equals(before["query"])
    assert not set(after["chat_digest"]) & set(before["chat_digest"])


def test_two_prompts_with_one_text_are_refused():
    catalog = {"mine": {"eng": "{question}"}}
    with pytest.raises(UserError, match="mine and open have the same text in eng"):
        design_of(prompts=["open", "mine"], prompt_catalog=catalog, prompt_languages=["eng"])
