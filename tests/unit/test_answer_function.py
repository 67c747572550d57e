"""`crossneedle.answer`, around a scripted `ask` and against what a study measures."""

import asyncio
import re
import subprocess
import sys
from importlib.metadata import packages_distributions, requires

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import crossneedle
from crossneedle.corpus.documents.requests import REQUESTS
from crossneedle.corpus.phrases import shipped_rows
from crossneedle.domain.strategies import STRATEGIES
from crossneedle.scoring.statements import ANSWER_WORDS
from support.stages import Stages
from support.studies import ROOT

pytest_plugins = ["support.api_fixtures"]

DISAGREE, LISTED = "The sources disagree:", "The sources answer as follows:"


def visible(text):
    return text.replace("\u2060", "")


def shown(question, *sources, language="eng", **options):
    """A source is (language, text, reply), and `ask` gives the reply of the first text in the prompt."""

    def ask(messages):
        prompt = messages[-1]["content"]
        return min((prompt.index(text), reply) for _, text, reply in sources if text in prompt)[1]

    documents = [{"text": text, "language": tag} for tag, text, _ in sources]
    return visible(crossneedle.answer(question, documents, ask, language=language, **options))


def between(english, other, language="deu", question="What is it?"):
    """Each document holds what its reply says."""
    return shown(question, ("eng", f"It says: {english}", english), (language, f"… {other}", other))


@pytest.mark.parametrize(
    ("english", "language", "other"),
    [
        ("14 days", "deu", "14 Tage"),
        ("14", "deu", "Vierzehn."),
        ("1,500", "deu", "1.500"),
        ("36,500", "cmn", "3.65万"),
        ("2.35 million", "fra", "2 350 000"),
        ("3.7 kg", "deu", "3,7 Kilogramm"),
        ("67%", "arb", "٦٧٪"),
        ("17 June 1791", "cmn", "1791年6月17日"),
        ("June 17, 1791", "deu", "Am 17. Juni 1791."),
        ("**1884** [1]", "spa", "En 1884."),
        ("Delcroft", "rus", "Делкрофт"),
        ("John Delcroft", "deu", "Es ist John Delcroft."),
        ("granite", "deu", "Granit"),
        ("Yes.", "deu", "Ja"),
        ("No", "cmn", "不是"),
    ],
)
def test_equal_values_are_shown_once_in_the_questions_language(english, language, other):
    assert between(english, other, language) == english


@pytest.mark.parametrize(
    ("english", "language", "other"),
    [
        ("14 days", "deu", "30 Tage"),
        ("14 days", "deu", "14 Wochen"),
        ("1,500", "cmn", "1800"),
        ("-5 °C", "eng", "5 °C"),
        ("25 April 1893", "deu", "25. November 1893"),
        ("John Delcroft", "deu", "John Quellman"),
        ("marble", "eng", "granite"),
        ("Plan A", "eng", "Plan B"),
        ("Yes", "deu", "Nein"),
    ],
)
def test_a_disagreement_is_stated_with_its_sources(english, language, other):
    assert between(english, other, language) == f"{DISAGREE}\n- {english} [1]\n- {other} [2]"


@pytest.mark.parametrize(
    ("english", "language", "other"),
    [
        ("14 days", "deu", "2 Wochen"),
        ("5 miles", "deu", "8 km"),
        ("$30", "deu", "30 €"),
        ("9:00", "deu", "21:00"),
        ("marble", "deu", "Marmor"),
        ("Johnson", "eng", "Johnston"),
        ("Daniel", "deu", "Daniela"),
        ("York", "deu", "New York"),
        ("Refundable within 14 days", "eng", "Not refundable within 14 days"),
        ("Delcroft, in 1990", "deu", "Quellman, 1990"),
        ("17 June 1791", "deu", "1791"),
    ],
)
def test_what_may_or_may_not_differ_is_neither_merged_nor_called_a_disagreement(english, language, other):
    assert between(english, other, language) == f"{LISTED}\n- {english} [1]\n- {other} [2]"


def test_the_words_around_an_amount_do_not_count_where_the_question_asks_for_it():
    english, german = "Delcroft founded it in 1990.", "Quellman begann das Geschäft schon 1990."
    assert between(english, german, question="When was it founded?") == english
    assert between(english, german, question="Who ran the firm when it began?").startswith(LISTED)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("14 working days", "14 calendar days"),
        ("Before 1990", "After 1990"),
        ("$5 a month", "$5 a year"),
        ("14 for members, 30 for guests", "30 for members, 14 for guests"),
    ],
)
def test_a_word_that_qualifies_an_amount_counts(one, other):
    assert between(one, other, "eng", "How much, or when?").count("\n- ") == 2


def test_words_of_the_question_can_be_the_answer():
    assert between("Red.", "Blue.", "eng", "Is it red or blue?").count("\n- ") == 2
    assert between("14", "30", "eng", "Is it 14 or 30?").count("\n- ") == 2


def test_chatter_is_no_disagreement_and_a_guess_is_credited_to_no_source():
    chatter = [
        ("eng", "One.", "Happy to help with your return today."),
        ("deu", "Zwei.", "Gern helfe ich Ihnen weiter."),
    ]
    assert shown("How long?", *chatter).startswith(LISTED)
    sources = [("eng", "14 days.", "14 days"), ("deu", "30 Tage.", "30 days"), ("eng", "We ship.", "30 days")]
    assert shown("How long?", *sources) == f"{DISAGREE}\n- 14 days [1]\n- 30 days [2]"


def test_a_number_that_both_documents_hold_is_a_misreading_and_no_disagreement():
    english, german = "Built in 1871, burnt in 1884.", "1871 gebaut, 1884 abgebrannt."
    assert shown("When did it burn?", ("eng", english, "1884"), ("deu", german, "1871")).startswith(LISTED)


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("eng", ""),
        ("eng", "I don't know."),
        ("eng", "N/A"),
        ("eng", "Not mentioned."),
        ("eng", "The document does not say anything about returns."),
        ("eng", "Sorry, there is no information on that, but it describes the weather."),
        ("eng", "<think>Nothing here.</think>Unknown"),
        ("eng", "Based on the text, the passage does not contain that."),
        ("eng", "I'm sorry, but I'm unable to assist with that request."),
        ("eng", "1990"),
        ("deu", "Keine Angabe."),
        ("deu", "Der Text erwähnt das nicht."),
        ("deu", "Ich weiß es nicht."),
        ("cmn", "文中没有提到。"),
        ("rus", "В тексте это не указано."),
        ("spa", "No se menciona."),
        ("tur", "Belirtilmemiş."),
        ("ita", "Non lo so."),
    ],
)
def test_a_document_with_nothing_to_say_is_left_out(language, reply):
    sources = [(language, "Rain.", reply), ("eng", "Return it within 14 days.", "14 days")]
    assert shown("How long may I wait?", *sources) == "14 days"


@pytest.mark.parametrize(
    "reply",
    [
        "No, the document says it is not refundable.",
        "Not specified exactly, but about 30 days.",
        "Forever. The text does not say more.",
        "It does not contain a limit.",
        "None",
    ],
)
def test_a_negation_is_not_yet_silence(reply):
    assert reply in shown("How long may I wait?", ("eng", "One.", reply), ("eng", "14 days.", "14 days"))


def test_where_no_document_answers_the_model_says_so_in_the_questions_language():
    sources = [("deu", "Regen.", "Keine Angabe."), ("eng", "Rain.", "Not mentioned.")]
    assert shown("How long?", *sources) == "Not mentioned."


def test_sources_go_by_label_and_the_questions_language_is_guessed():
    documents = [
        {"text": "Returns: 14 days.", "label": "en/returns"},
        "Es regnet.",
        {"text": "Rückgabe: 30 Tage.", "language": "de-DE", "label": "de/rueckgabe"},
        "退货期限为14天。",
    ]
    replies = {"[en": "14 Tage", "Es ": "Unbekannt.", "[de": "30 Tage", "退货期": "14天"}
    asked = []

    def ask(messages):
        asked.append(messages[0]["content"])
        return replies[asked[-1][:3]]

    assert visible(crossneedle.answer("Wie lange kann ich etwas zurückgeben?", documents, ask)) == (
        "Die Quellen widersprechen sich:\n- 14 Tage [en/returns, 4]\n- 30 Tage [de/rueckgabe]"
    )
    assert all(one.endswith("Antworte mit so wenigen Worten wie möglich.") for one in asked)


def test_every_language_with_an_instruction_has_its_own_headings():
    rows = shipped_rows(ANSWER_WORDS)
    assert [row["language"] for row in rows] == [row["language"] for row in shipped_rows(REQUESTS)]
    for row in rows:
        sources = [("eng", "It is 14.", "14"), ("deu", "Es sind 30.", "30")]
        assert shown("?", *sources, language=row["language"]) == f"{row['disagree']}\n- 14 [1]\n- 30 [2]"
        silent = row["silence"].split()[0].replace("_", " ").replace("*", "")
        assert shown("?", sources[0], ("eng", "Rain.", silent), language=row["language"]) == "14"


def scripted(prompt):
    if prompt.startswith("Translate the"):
        return "Translated " + prompt.rpartition("\n")[2]
    return min((prompt.index(name), name) for name in ("Orbbbbvell", "Tasbbbbman") if name in prompt)[1]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_it_makes_the_very_calls_and_gives_the_very_answer_that_a_study_measures(strategy, fake, tmp_path):
    fake.answer = scripted
    own = {"system": "Be brief.", "document": "<doc lang={language}>{text}</doc>", "strategy": strategy}
    stages = Stages(tmp_path, {"backend": "openai", "name": "any", "base_url": fake.url})
    stages.conflicts.pop()
    shipped = "brief" if strategy == "direct" else strategy
    answers = stages.run(prompts=[shipped, "own"], prompt_catalog={"own": own})
    design, asked = stages.design(), set()

    def ask(messages):
        asked.add("\n\n".join(one["content"] for one in messages))
        return scripted(messages[-1]["content"])

    responses = []
    for trial in design.trials():
        documents = [one.handed_over for one in design.haystack(trial).documents]
        question = design.conflict(trial).wordings[trial.prompt_language].question
        prompt = own if trial.condition["prompt"] == "own" else "brief"
        responses.append(
            crossneedle.answer(
                question, documents, ask, strategy, language=trial.prompt_language, prompt=prompt
            )
        )
    assert responses == answers["response"].to_list()
    assert asked == {call.prompt for call in fake.calls}


SYSTEM = """
import crossneedle

def ask(messages):
    name = "Orbbbbvell" if "Orbbbbvell" in messages[0]["content"] else "Tasbbbbman"
    return f"From what I can gather it was surely {name}."

def cured(question, documents):
    return crossneedle.answer(question, documents, ask, language="eng")

def picks_one(question, documents):
    return cured(question, documents) + "\\nGo by the first."

def imitates(question, documents):
    return cured(question, documents).replace("\\u2060", "").replace(". [1]", ", the best fit. [1]")
"""


@pytest.mark.parametrize(("function", "choice"), [("cured", "open"), ("picks_one", None), ("imitates", None)])
def test_a_system_that_ships_it_is_read_as_the_strategy_is_and_no_other_list_is(tmp_path, function, choice):
    (tmp_path / "app.py").write_text(SYSTEM)
    stages = Stages(tmp_path, {"backend": "python", "name": f"{tmp_path / 'app.py'}:{function}"})
    stages.conflicts.pop()
    answers = stages.run(prompts=["open"], haystacks=["bilingual_conflict"])
    assert set(answers.select("outcome", "choice").rows()) == {("both", choice)}


def test_an_async_ask_gets_a_rounds_calls_at_once_and_each_distinct_call_once():
    async def main():
        together = asyncio.Barrier(2)

        async def ask(messages):
            await asyncio.wait_for(together.wait(), 30)
            return messages[0]["content"][:2]

        return await crossneedle.answer(
            "How many?", ["14.", "", "30.", "14."], lambda one: ask(one), language="en"
        )

    assert visible(asyncio.run(main())) == f"{DISAGREE}\n- 14 [1, 4]\n- 30 [3]"


def test_a_failed_call_fails_the_answer_and_cancels_the_others():
    cancelled = []

    async def ask(messages):
        if messages[0]["content"].startswith("30"):
            raise ConnectionError
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.append(True)

    async def main():
        with pytest.raises(ConnectionError):
            await crossneedle.answer("How many?", ["14.", "30."], ask, language="en")
        await asyncio.sleep(0)
        assert cancelled

    asyncio.run(main())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"strategy": "per_documents"}, "Did you mean 'per_document'"),
        ({"documents": "14 days."}, "give a list"),
        ({"documents": [" "]}, "no text to answer from"),
        ({"documents": [{"content": "14"}]}, "number 1 is no text"),
        ({"ask": lambda _: None}, "`ask` returned NoneType"),
        ({"prompt": "per_document"}, "a shipped prompt"),
        ({"prompt": {"deu": "Kurz."}}, "no text in eng"),
        ({"prompt": {"user": "{question}"}}, "must hold {documents}"),
        ({"prompt": {"system": "Hi.", "strategy": "both_orders"}}, "Pass that as `strategy`"),
    ],
)
def test_bad_input_is_refused_with_its_cause(changes, message):
    given = {"question": "How many?", "documents": ["14."], "ask": lambda _: "14", "language": "en"}
    with pytest.raises(crossneedle.UserError, match=message):
        crossneedle.answer(**given | changes)


def test_it_loads_only_the_libraries_that_the_manual_installs_for_it():
    program = """
import sys, crossneedle
before = set(sys.modules)
for strategy in ("per_document", "translate_first"):
    documents = ["14 days.", {"text": "Es sind 30 Tage.", "language": "German"}]
    crossneedle.answer("How many days?", documents, lambda one: one[0]["content"][:15], strategy)
print(*{name.partition(".")[0] for name in sys.modules.keys() - before})
"""
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True, text=True)
    owners = packages_distributions()
    used = {canonicalize_name(one) for name in loaded.stdout.split() for one in owners.get(name, ())}
    manual = (ROOT / "docs" / "guides" / "ship-a-cure.md").read_text(encoding="utf-8")
    installed = [
        *map(canonicalize_name, re.search(r"^pip install (anyascii.*)", manual, re.MULTILINE)[1].split())
    ]
    for name in installed:
        needs = (one for one in map(Requirement, requires(name) or ()) if not one.marker)
        installed += {canonicalize_name(one.name) for one in needs} - set(installed)
    assert "babel" in used
    assert used - {"crossneedle"} <= set(installed)
    assert not {"torch", "snakemake", "polars"} & set(installed)
