"""Numbers, dates and users' own words in answers. All cases are model-written and model-labelled."""

import csv
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from crossneedle import score
from crossneedle.corpus.conflicts import cldr
from crossneedle.corpus.conflicts.quantities import value_of
from crossneedle.corpus.model import NO_ARTICLES
from crossneedle.corpus.phrases import phrase_file
from crossneedle.design.build import checked_design, query_table
from crossneedle.domain.conflicts import Conflict, ConflictSet, Wording
from crossneedle.domain.errors import UserError
from crossneedle.domain.observations import COLUMNS
from crossneedle.scoring.answers import Scorers, scored_by_rules
from crossneedle.scoring.outcomes import Scorer
from support.made_up_conflicts import study_of

ROOT = Path(__file__).parents[2]
LANGUAGES = ["arb", "cmn", "deu", "ell", "eng", "hin", "ron", "rus", "spa", "tha", "tur", "vie"]
LANGUAGES += ["bul", "fra", "heb", "ind", "jpn", "kor", "pol", "por", "srp-Latn", "swa", "swe", "ukr"]
quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)


def rows_of(path):
    with (ROOT / path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def conflict_of(name, rows, kind=None):
    """`rows` are a question, a text and two values, by language."""
    spellings = [{tag: row[side].split("|") for tag, row in rows.items()} for side in (2, 3)]
    values = tuple(value_of(side, one, kind) for side, one in zip("ab", spellings, strict=True))
    wordings = {}
    for tag, (question, text, *_) in rows.items():
        written = tuple(one[tag][0] for one in spellings)
        wordings[tag] = Wording(question, tuple(text.replace("{value}", one) for one in written), written)
    return Conflict(name, ("a", "b"), wordings, name, values[0].kind), values


def design_of(*made):
    conflicts = tuple(conflict for conflict, _ in made)
    study = study_of(sorted(conflicts[0].wordings))
    given = ConflictSet("facts.csv", "", "", False, conflicts, {one.id: values for one, values in made})
    files = {tag: phrase_file(tag, None) for tag in study.languages}
    return checked_design(study.design, replace(NO_ARTICLES, conflicts=given), files)


def outcomes(rows, responses, kind=None, spellings=None):
    scorer = Scorers(design_of(conflict_of("c", rows, kind)).experiment, spellings or {}).of("c")
    return {response: scorer.outcome(response, "a", "b") for response in responses}


@pytest.mark.parametrize("name", ["value_cases", "scoring_values"])
def test_cases(name):
    wrong = [
        (found, row)
        for row in rows_of(f"tests/data/{name}.tsv")
        if (found := score(row["response"].replace("\\n", "\n"), row["x1"], row["x2"], row["language"]))
        != row["outcome"]
    ]
    assert wrong == []


def test_score_takes_numbers_and_dates_as_objects():
    assert score("About 1,800.", 1500, 1800) == "x2"
    assert score("Um 2,5 Prozent.", 2.5, 3.0) == "x1"
    assert score("4 March", date(2019, 3, 4), date(2019, 4, 3)) == "x1"
    assert score("15", 15, 15) == "x1"


@quick
@given(
    st.sampled_from(LANGUAGES), st.lists(st.integers(3, 3000), min_size=3, max_size=3, unique=True), st.data()
)
def test_a_number_is_found_in_its_forms_and_in_no_other_numbers(language, numbers, data):
    power = data.draw(st.sampled_from([-2, 0, 0, 3]))
    first, second, third = (Decimal(number).scaleb(power).normalize() for number in numbers)
    forms = [format_decimal(first, locale=cldr.locales(language)[0])]
    if power >= 0:
        forms += sorted(cldr.spelt(int(first), language))
    answer = data.draw(st.sampled_from(forms))
    assert score(answer, f"{first:f}", f"{second:f}", language) == "x1"
    assert score(answer, f"{third:f}", f"{second:f}", language) == "none"


@quick
@given(
    st.sampled_from(LANGUAGES),
    st.lists(st.dates(date(1950, 1, 1), date(2030, 1, 1)), min_size=3, max_size=3, unique=True),
    st.sampled_from(["full", "long", "medium"]),
)
def test_a_date_is_found_in_its_forms_and_in_no_other_dates(language, days, width):
    answer = format_date(days[0], width, cldr.locales(language)[0])
    assert score(answer, days[1], days[0], language) == "x2"
    assert score(answer, days[1], days[2], language) == "none"


@quick
@given(
    st.text("019.,:-/[ \n*²İßж万月一٣اน\u0e31\u200b\u0301", max_size=30),
    st.text("0123456789.,-/ eM万a", min_size=1, max_size=12),
    st.sampled_from(LANGUAGES),
)
def test_any_answer_and_any_value_get_an_outcome(response, value, language):
    assert score(f"{response} {value}", f"{value}1", "copper", language) in ("x1", "none")


def test_every_starter_value_is_found_in_its_own_passages_alone():
    tables = {}
    for row in rows_of("resources/conflicts/starter.tsv"):
        texts = (row["question"], row["text"], row["value_a"], row["value_b"])
        tables.setdefault((row["conflict"], row["kind"]), {})[row["language"]] = texts
    made = [conflict_of(name, rows, kind) for (name, kind), rows in tables.items()]
    scorers = Scorers(design_of(*made).experiment, {})
    for conflict, values in made:
        assert all(bool(one.quantity) == (conflict.kind in ("number", "date")) for one in values)
        for wording in conflict.wordings.values():
            texts = (*wording.passages, wording.question)
            for scorer in (scorers.of(conflict.id), Scorer(values)):
                assert [scorer.outcome(text, "a", "b") for text in texts] == ["x1", "x2", "none"], texts


def test_a_name_counts_by_its_telling_word_unless_the_texts_use_that():
    rows = {
        "eng": ("Which clinic?", "It is {value}.", "Maria Tarnova", "Orvessa Clinic"),
        "rus": ("Какая?", "Это {value}.", "Maria Tarnova", "Orvessa Clinic"),
    }
    expected = {
        "Director Tarnova did.": "x1",
        "Это была Мария Тарнова.": "x1",
        "Maria": "none",
        "The Clinic is not named.": "none",
    }
    assert outcomes(rows, expected, "name") == expected


def test_a_scale_word_in_the_passage_belongs_to_the_value():
    rows = {
        "eng": ("How many?", "It had {value} million guests.", "15", "18"),
        "deu": ("Wie viele?", "Es hatte {value} Millionen Gäste.", "15", "18"),
    }
    expected = {"15": "x1", "15 million": "x1", "18.000.000": "x2", "15 billion": "none"}
    assert outcomes(rows, expected) == expected


def test_a_form_that_could_be_either_value_counts_for_neither():
    rows = {
        "eng": ("?", "It is {value}.", "1.125", "1,125"),
        "deu": ("?", "Es ist {value}.", "1,125", "1.125"),
    }
    expected = {"1.125": "none", "1,125": "none", "1125": "x2"}
    assert outcomes(rows, expected) == expected
    rows = dict.fromkeys(("eng", "fra"), ("?", "{value}", "2019-03-04", "2019-04-03"))
    assert outcomes(rows, ["04/03/2019"]) == {"04/03/2019": "none"}


def test_added_spellings():
    rows = dict.fromkeys(("eng", "deu"), ("?", "{value}", "12", "20|twenty"))
    expected = {"A dozen.": "x1", "twenty-five": "none"}
    assert outcomes(rows, expected, spellings={"a": ["dozen"]}) == expected
    with pytest.raises(UserError, match="'York' is given for York, but it matches york"):
        score("", "york", "York")


def test_an_answer_is_read_in_the_languages_of_its_own_query():
    design = design_of(conflict_of("c", dict.fromkeys(("deu", "eng", "rus"), ("?", "{value}", "14", "12"))))
    queries = query_table(design)
    scored = ("outcome", "false_alarm", "choice", "names_rival", "chosen_by", "says_conflict")
    rest = {name: pl.lit(None) for name in COLUMNS if name not in (*queries.columns, *scored)}
    rest["parts"] = pl.lit(None, pl.List(pl.String))
    told = {"model": pl.lit("m"), "status": pl.lit("ok"), "response": pl.lit("vierzehn")}
    answers = scored_by_rules(
        Scorers(design.experiment, {}), queries, queries.select("query", **(rest | told))
    )
    rows = answers.select("l1", "l2", "x1", "outcome").rows()
    assert {outcome for *_, outcome in rows} == {"x1", "x2", "none"}
    for l1, l2, x1, outcome in rows:
        assert outcome == ("none" if "deu" not in (l1, l2) else "x1" if x1 == "a" else "x2")
