"""A user's own system message, wrapper and template."""

import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossneedle.config.load import check_study
from crossneedle.design.build import query_table
from crossneedle.domain.errors import UserError
from crossneedle.domain.strategies import STRATEGIES
from crossneedle.domain.tasks import Task
from crossneedle.domain.trials import Document
from crossneedle.inference.forecast.terminal import sample_prompts
from crossneedle.io.files import PACKAGE
from support.designs import design_of
from support.made_up_conflicts import conflict, design_with

RAG = {
    "system": {"eng": 'Cite as {{source}}.\n  Reply {"a": 1}.', "de": "Zitiere."},
    "document": '<doc id="{number}" lang="{language}">{text}{label}</doc>',
    "user": "Q: {question}\n{documents}\nAgain: {question}",
}


def design_of_rag(prompt=RAG, **keys):
    return design_with([conflict(0, ("deu", "eng"))], prompts=["rag"], prompt_catalog={"rag": prompt}, **keys)


def test_every_part_stands_as_it_was_written():
    design = design_of_rag()
    trial = next(one for one in design.trials() if one.prompt_language == "eng")
    assert [tuple(message) for message in design.prompt(trial).messages] == [
        ("system", 'Cite as {source}.\n  Reply {"a": 1}.'),
        (
            "user",
            'Q: eng 0?\n<doc id="1" lang="deu">deu 0: Orvell.</doc>\n\n'
            '<doc id="2" lang="eng">eng 0: Tasman.</doc>\nAgain: eng 0?',
        ),
    ]
    assert design.prompt(trial, "base") == design.prompt(trial)


_FIELDS = ["{question}", "{documents}", "{text}", "{{number}}", "{", "}", "</doc>", "\\1", "\n", "a"]
_TEXTS = st.lists(st.sampled_from(_FIELDS), min_size=1).map("".join)


@given(_TEXTS, _TEXTS)
def test_braces_and_markup_in_a_passage_or_a_question_stay_text(passage, question):
    task = Task(document="[{text}|{number}]", user="{question}<{documents}>{question}")
    prompt = task.prompt(question, [Document("a", "eng", 1, passage + "\n\n")])
    assert prompt.messages[-1].content == f"{question}<[{passage}|1]>{question}"


def test_the_usual_layout_spelt_out_has_the_usual_key_and_each_part_changes_it():
    def digests(prompt):
        return set(query_table(design_of_rag(prompt))["chat_digest"])

    usual = digests({"eng": "{question}", "deu": "{question}"})
    assert digests({"document": "{text}", "user": "{documents}\n\n{question}"}) == usual
    for part in RAG:
        assert digests({part: RAG[part]}).isdisjoint(usual)


@pytest.mark.parametrize(
    ("prompt", "said"),
    [
        ({"user": "{question}"}, "p.user must hold {documents} once, and not 0"),
        ({"user": "{documents}{documents}{question}"}, "not 2 times"),
        ({"user": "{context} {documents} {question}"}, "holds {context}, which nothing fills"),
        ({"user": "{{documents}} {question}"}, "must hold {documents}"),
        ({"system": "Use {documents}."}, "It may hold no placeholder"),
        ({"document": {"text": None}}, "Put it in quotes"),
        ({"document": "<doc/>"}, "must hold {text}"),
        ({"system": "x", "usr": "y"}, "Did you mean 'user'"),
        ({"strategy": "per_documents"}, "Did you mean 'per_document'"),
        ({"system": {"eng": "x"}}, "prompt_catalog.p.system has no text in cmn"),
    ],
)
def test_a_faulty_prompt_is_refused_with_its_place(prompt, said):
    with pytest.raises(UserError) as caught:
        check_study(
            {"study": "s", "models": ["simulated"], "prompts": ["p"], "prompt_catalog": {"p": prompt}}, "s"
        )
    assert said in str(caught.value)


def test_a_prompt_of_an_older_config_comes_before_a_shipped_one_of_its_name():
    names = ["summary", "per_document"]
    catalog = {name: {"eng": f"Mine, {name}."} for name in names}
    design = design_of(prompts=names, prompt_catalog=catalog, prompt_languages=["eng"])
    assert [design.task(name, "eng") for name in names] == [
        Task(f"{{question}} Mine, {name}.") for name in names
    ]


def test_a_shipped_strategy_has_the_words_of_the_usual_prompt():
    design = design_of(prompts=["name_only", "both_orders"])
    assert design.task("both_orders", "deu") == replace(
        design.task("name_only", "deu"), strategy=STRATEGIES["both_orders"]
    )


def test_the_plan_shows_a_whole_prompt_unless_it_is_too_long():
    shown = "\n".join(sample_prompts(design_of_rag()))
    assert "[system]\n  Cite as {source}." in shown
    assert '<doc id="2" lang="eng">eng 0: Tasman.</doc>\n  Again: eng 0?' in shown
    long = "\n".join(sample_prompts(design_of_rag(sizes=[1500])))
    assert "the target `prompts` writes them whole" in long
    assert len(long) < 1000


def test_strategies_can_be_imported_with_no_library():
    program = (
        "import sys; before = set(sys.modules);"
        "import crossneedle.domain.strategies, crossneedle.domain.tasks;"
        "print({name.partition('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=PACKAGE.parent, text=True)
    assert printed == "{'crossneedle'}\n"
