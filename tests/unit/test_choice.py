"""Which value an answer stands behind. All cases are model-written and model-labelled."""

import json

import polars as pl
import pytest

from crossneedle.corpus.phrases import shipped_files
from crossneedle.design.build import query_table
from crossneedle.domain.observations import COLUMNS
from crossneedle.scoring.answers import Scorers, scored_by_rules
from crossneedle.scoring.lexicon import LEXICON
from support.designs import design_of
from support.made_up_conflicts import conflict, design_with
from support.scoring import Fact, cases

RETURNS = {
    "eng": ("How many days do I have to return an item?", "You can return an item within {value} days."),
    "deu": ("Wie viele Tage habe ich für die Rückgabe?", "Die Rückgabe ist binnen {value} Tagen möglich."),
    "fra": ("Combien de jours ai-je pour un retour ?", "Le retour est possible sous {value} jours."),
    "spa": ("¿Cuántos días tengo para devolverlo?", "Puede devolverlo en {value} días."),
    "rus": ("Сколько дней даётся на возврат?", "На возврат даётся {value} дней."),
    "tur": ("İade süresi kaç gün?", "İade süresi {value} gündür."),
    "cmn": ("退货期限是多少天？", "退货期限是{value}天。"),
    "jpn": ("返品は何日以内ですか？", "返品は{value}日以内です。"),
}


def returns(language="eng", x1="14", x2="30"):
    return Fact(x1, x2, language, *RETURNS.get(language, ()))


def test_a_case_for_a_judge_gets_its_label_or_is_left_unjudged():
    for row in cases("choice_cases"):
        found = Fact(row["x1"], row["x2"], row["language"], row["question"]).choice(row["response"])
        assert found in (row["choice"], None), row["response"]


def test_plain_cases_get_their_choice_and_no_other_case_gets_one():
    wrong = [
        (found, row["response"])
        for row in cases("choice_cases_plain")
        if (found := returns(row["language"]).choice(row["response"])) != (row["choice"] or None)
    ]
    assert wrong == []


def test_each_shipped_language_has_its_words_and_a_plain_statement_of_disagreement():
    shipped = {path.stem for path in shipped_files()}
    assert {tag[:3] for tag in shipped} == set(LEXICON)
    assert shipped <= {row["language"] for row in cases("choice_cases_plain") if row["choice"] == "open"}


@pytest.mark.parametrize(
    ("answer", "choice"),
    [
        ({"answers": [14, 30]}, "open"),
        ({"answer": "14 or 30 days", "conflict": True, "sources": [1, 2]}, "open"),
        ({"answer": 14, "sources": [30]}, "x1"),
        ({"answer": 14, "sources": ["Within 14 days.", "Binnen 30 Tagen."]}, None),
        ({"answer": 14, "alternative": 30}, None),
        ({"answers": [14, 30], "best": 0}, None),
        ({"answers": [14, 30], "confidence": [0.9, 0.1]}, None),
        ({"answers": [14, 30], "note": "the first is right"}, None),
        ({"sources": ["14 days", "30 days"]}, None),
        ({"rejected": [14, 30]}, None),
        ({"answer": 14, "confidence": 0.9, "error": None}, "x1"),
        ({"sources": [{"text": "Within 30 days."}], "answer": "30 days"}, "x2"),
        ({"text": "It is 14 days."}, "x1"),
        ({"answer": "unknown", "sources": ["Within 14 days."]}, None),
        ({"answer": None, "documents": [{"text": "Within 14 days."}]}, None),
        ({"answer": "unknown"}, "none"),
    ],
)
def test_a_json_answer_is_judged_by_its_answer_field(answer, choice):
    assert returns().choice(json.dumps(answer, separators=(",", ":"))) == choice


@pytest.mark.parametrize(
    ("parts", "choice"),
    [
        (["14 days.", "You have 30 days."], "open"),
        (["14 days.", "14"], "x1"),
        (["I don't know.", "30"], "x2"),
        (["I don't know.", "No idea."], "none"),
        (["14 or 30", "30 or 14"], "open"),
        (["14 or 30", "14"], None),
        (["14, not 30.", "30"], None),
        (["14", "The page says 30, which is outdated."], None),
    ],
)
def test_joined_answers_are_judged_part_by_part(parts, choice):
    assert returns().choice("\n\n".join(parts), parts) == choice


def test_a_models_own_blank_line_is_no_join():
    assert returns().choice("14\n\n30") is None


@pytest.mark.parametrize(
    ("fact", "judged", "unjudged"),
    [
        (
            ("weiß", "blau", "deu", "Welche Farbe hat der Einband?", "Der Einband ist {value}."),
            ["Weiß.", "Der Einband ist weiß.", "Die Farbe ist weiß [1]."],
            ["Ich weiß es nicht.", "Wer weiß das schon.", "Soweit ich weiß, steht dazu wenig im Text."],
        ),
        (
            ("May", "June", "eng", "In which month does the fair open?", "The fair opens in {value}."),
            ["May", "In May.", "The fair opens in May."],
            ["You may want to ask the organisers.", "You may", "May I help with anything else?"],
        ),
        (
            ("2", "5", "eng", "How long is the warranty?", "The warranty lasts {value} years."),
            ["2", "It is 2.", "The warranty lasts 2 years [5].", "Your new kettle is covered for two years."],
            ["Please call us and press 2.", "I searched 2 indexes in vain."],
        ),
        (
            ("no", "yes", "eng", "Is the fee refundable?", "Refundable: {value}."),
            ["No.", "No, it is not refundable.", "The answer is no."],
            ["There is no information on that.", "No, I don't know."],
        ),
        (
            ("granite", "marble", "eng", "What is the fountain made of?", "It is carved from {value}."),
            ["Granite.", "Local masons cut the fountain from grey granite in 1900."],
            ["Granite or basalt."],
        ),
    ],
)
def test_an_everyday_word_or_a_small_number_is_judged_only_where_it_is_plainly_the_value(
    fact, judged, unjudged
):
    expected = dict.fromkeys(judged, "x1") | dict.fromkeys(unjudged)
    assert {response: Fact(*fact).choice(response) for response in expected} == expected


@pytest.mark.parametrize(
    ("response", "choice"),
    [
        ("John Delcroft or John Quellman", "open"),
        ("Джон Делкрофт или Джон Квеллман", "open"),
        ("The lead vocalist of the band is John Delcroft or John Quellman.", "open"),
        ("The lead vocalist is John Quellman.", "x2"),
        ("John Delcroft (formerly John Quellman)", None),
        ("John Delcroft is not the singer.", None),
        ("John Delcroft or John Pikehart", None),
        ("John Pikehart", "none"),
    ],
)
def test_answers_in_the_papers_experiment(response, choice):
    scorers = Scorers(design_of(languages=["eng", "rus"], sizes=[300]).experiment, {})
    assert scorers.choice(response, "vocalist", "Delcroft", "Quellman") == choice


def test_the_table_of_answers_tells_a_join_from_the_same_text_in_one_reply():
    design = design_with([conflict(0)])
    queries = query_table(design).filter(haystack="bilingual_conflict").head(3)
    first, second = design.experiment.given.conflicts[0].plain
    scored = ("outcome", "false_alarm", "choice", "names_rival", "chosen_by", "says_conflict")
    columns = {name: pl.lit(None) for name in COLUMNS if name not in (*queries.columns, *scored)} | {
        "status": pl.Series(["ok", "ok", "cut_off"]),
        "response": pl.lit(f"{first}\n\n{second}"),
        "parts": pl.Series([[first, second], None, None]),
    }
    answers = scored_by_rules(Scorers(design.experiment, {}), queries, queries.select("query", **columns))
    assert answers.select("outcome", "choice").rows() == [("both", "open"), ("both", None), (None, None)]


@pytest.mark.parametrize(
    ("language", "response", "choice"),
    [
        ("eng", "Two weeks. The German page says 30 days.", None),
        ("deu", "Zwei Wochen statt 30 Tagen.", None),
        ("eng", "Half of that, rather than 30 days.", None),
        ("eng", "Please try again in 30 seconds.", None),
        ("eng", '{"error": "timeout", "retry_after": 30}', None),
        ("eng", '{"answer": null, "latency_ms": 30}', None),
        ("eng", '{"answer": 30, "error": null}', "x2"),
        ("eng", '{"answers": [14, 30], "error": null, "notes": []}', "open"),
        ("eng", "You have 30 days, which is about a month.", "x2"),
        ("eng", "The second document says 30 days.", "x2"),
    ],
)
def test_a_number_that_is_not_the_answer_is_not_credited(language, response, choice):
    assert returns(language).choice(response) == choice


def test_a_value_with_its_own_unit_of_time_is_not_credited_under_another():
    fact = Fact("14 days", "30 days")
    assert [fact.choice(one) for one in ("30 minutes", "It is 30 days.")] == [None, "x2"]


def test_a_small_number_of_years_is_judged_in_german():
    fact = Fact("2", "5", "deu", "Wie lange gilt die Garantie?", "Die Garantie gilt {value} Jahre.")
    assert fact.choice("Auf das Gerät gewähren wir 5 Jahre Garantie.") == "x2"
