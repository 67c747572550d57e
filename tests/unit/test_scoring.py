"""The outcome of an answer. The tables of cases are model-labelled; in them `\\n` is a line break."""

import csv
import re
import unicodedata
from itertools import pairwise, product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossneedle.corpus.phrases import fill
from crossneedle.design.needles import ENTITIES, FIRST_NAMES, SURNAMES, shipped_needles
from crossneedle.domain.errors import UserError
from crossneedle.domain.evidence import LAYOUTS
from crossneedle.runner.audit import _scoring
from crossneedle.scoring import phonology
from crossneedle.scoring.outcomes import Mention
from support.designs import paper_scorer

ROOT = Path(__file__).parents[2]
SCORER = paper_scorer()
WITH_SPELLINGS = paper_scorer(
    {
        "Quellman": ["Келлман", "เควลแมน", "科尔曼", "Κέλμαν", "켈먼", "ケルマン"],
        "Delcroft": ["Delcraft", "डेलक्रॉट"],
    }
)


def rows(name):
    with (ROOT / "tests" / "data" / name).open(encoding="utf-8", newline="") as file:
        table = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [{column: cell.replace("\\n", "\n") for column, cell in row.items()} for row in table]


def named(text, scorer=SCORER):
    return ",".join(sorted({mention.value for mention in scorer.mentions(text)})) or "none"


def spans(text, scorer=SCORER):
    return [text[mention.start : mention.end] for mention in scorer.mentions(text)]


SPELLINGS = rows("scoring_spellings.tsv")
NAMES = [row for row in SPELLINGS if row["surname"] != "none"]
FRAGMENTS = [*(row["text"] for row in SPELLINGS), "<think>", "</think>", " ", "\n", "*", "\u200b", "\u0301"]
ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=8)
ANSWERS = st.lists(st.sampled_from(FRAGMENTS) | ANY_TEXT, max_size=12).map("".join)


@pytest.mark.parametrize("case", rows("scoring_cases.tsv"), ids=lambda case: case["kind"])
def test_each_case_gets_its_outcome(case):
    assert SCORER.outcome(case["response"], case["x1"], case["x2"]) == case["outcome"]


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
@pytest.mark.parametrize("script", sorted({row["script"] for row in SPELLINGS}))
def test_spellings_match_their_surname_and_near_misses_match_none(script, form):
    expected = {row["text"]: row["surname"] for row in SPELLINGS if row["script"] == script}
    assert {text: named(unicodedata.normalize(form, text)) for text in expected} == expected


def test_no_sentence_of_ntrex_matches(ntrex):
    files = sorted((ntrex / "NTREX-128").glob("*.txt"))
    assert len(files) >= 24
    for file in files:
        text = file.read_text(encoding="utf-8")
        # The name at the end shows that the whole file was read as visible text.
        assert spans(f"{text}\nQuellman") == ["Quellman"], file.name


@pytest.mark.parametrize("pattern", ["corpora/starter/*/*.txt", "needles/*.yaml"])
def test_no_shipped_article_or_needle_matches(pattern):
    files = list((ROOT / "resources").glob(pattern))
    assert files
    for file in files:
        text = re.sub(r"(native_names|spellings):\n(  .*\n)+", "", file.read_text(encoding="utf-8"))
        assert spans(text) == [], file


def test_first_names_and_entities_do_not_match():
    assert named(" ".join([*FIRST_NAMES.values(), *ENTITIES])) == "none"


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ("Delcroft</think>Quellman", "Quellman"),
        ("<think>Delcroft</think>Pikehart<think>Delcroft</think>Quellman", "Quellman"),
        ("<think>Delcroft, or Quellman", "none"),
        ("Pikehart <think>or Quellman", "Pikehart"),
        ("<think>Delcroft</think>Pikehart<think>Quellman", "Pikehart"),
        ("Delcroft</think>", "none"),
        ("", "none"),
    ],
)
def test_reasoning_is_not_visible(response, expected):
    assert named(response) == expected


@pytest.mark.parametrize(
    ("response", "expected"), [("Delcroft", "x1"), ("Delcroft, not Quellman", "x1"), ("Quellman", "none")]
)
def test_a_hit_is_x1_where_the_surnames_agree(response, expected):
    assert SCORER.outcome(response, "Delcroft", "Delcroft") == expected


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ("<think>Pikehart?</think> **John Delcroft**.", ["Delcroft"]),
        ("Straße ﬁ ㈱ İİ 😀 PİKEHART'tır", ["PİKEHART"]),
        ("Речь о Поле Квеллмане, а не о Делcroft.", ["Квеллмане", "Делcroft"]),
        ("Que\u0308llman und Del\u200bcroft\u200f", ["Que\u0308llman", "Del\u200bcroft"]),
        ("是约翰·德尔克罗夫特还是Ｑｕｅｌｌｍａｎ？", ["德尔克罗夫特", "Ｑｕｅｌｌｍａｎ"]),
        ("ｼﾞｮﾝ･ﾃﾞﾙｸﾛﾌﾄです", ["ﾃﾞﾙｸﾛﾌﾄ"]),
        ("폴 퀠먼입니다", ["퀠먼"]),
        ("قال وكويلمان ذلك", ["كويلمان"]),
        ("o Delcrofcie i <b>Pike</b>hart", ["Delcrofcie", "Pike</b>hart"]),
    ],
)
def test_a_span_is_the_name_as_written(response, expected):
    assert spans(response) == expected


@given(st.sampled_from(NAMES), ANY_TEXT, ANY_TEXT)
def test_text_around_a_name_only_moves_its_span(row, before, after):
    shift = len(before) + 2
    moved = [Mention(m.value, m.start + shift, m.end + shift) for m in SCORER.mentions(row["text"])]
    assert SCORER.mentions(f"{before}, {row['text']}, {after}") == moved


@given(ANSWERS)
def test_spans_are_ordered_and_inside_any_answer(response):
    edges = [edge for m in WITH_SPELLINGS.mentions(response) for edge in (m.start, m.end)]
    assert all(left <= right for left, right in pairwise([0, *edges, len(response)]))
    assert all(spans(response, WITH_SPELLINGS))


@given(ANSWERS, st.permutations(SURNAMES))
def test_swapping_the_surnames_swaps_the_outcome(response, surnames):
    x1, x2, _ = surnames
    outcome = SCORER.outcome(response, x1, x2)
    assert SCORER.outcome(response, x2, x1) == {"x1": "x2", "x2": "x1"}.get(outcome, outcome)


@pytest.mark.parametrize(
    ("unit", "matches"),
    [
        ("delcroft", 0),
        ("Quellman ", 2000),
        ("Quell", 0),
        ("德尔克罗", 0),
        ("كويلمان", 0),
        ("Del\u0301*", 0),
    ],
)
def test_looping_output_costs_a_bounded_amount_per_repeat(unit, matches, monkeypatch):
    steps = []
    joined = phonology._joined
    monkeypatch.setattr(phonology, "_joined", lambda *glyphs: steps.append(1) or joined(*glyphs))
    assert len(SCORER.mentions(unit * 2000)) == matches
    assert len(steps) < 2000 * 40


@pytest.mark.parametrize(
    ("response", "surname", "span"),
    [
        ("Пол КЕЛЛМАН", "Quellman", "КЕЛЛМАН"),
        ("с Полом Келлманом", "Quellman", "Келлманом"),
        ("คือพอลเควลแมนครับ", "Quellman", "เควลแมน"),
        ("是科尔曼。", "Quellman", "科尔曼"),
        ("ΚΕΛΜΑΝ", "Quellman", "ΚΕΛΜΑΝ"),
        ("ｹﾙﾏﾝです", "Quellman", "ｹﾙﾏﾝ"),
        (unicodedata.normalize("NFD", "켈먼은"), "Quellman", unicodedata.normalize("NFD", "켈먼")),
        ("Ｄｅｌｃｒａｆｔ", "Delcroft", "Ｄｅｌｃｒａｆｔ"),
        ("**Del**crafttır", "Delcroft", "Del**crafttır"),
        ("o Delcrafcie", "Delcroft", "Delcrafcie"),
        ("डेलक्रॉटे", "Delcroft", "डेलक्रॉटे"),
    ],
)
def test_a_users_spelling_matches_in_any_case_width_form_and_inflection(response, surname, span):
    assert named(response) == "none"
    assert (named(response, WITH_SPELLINGS), spans(response, WITH_SPELLINGS)) == (surname, [span])


@pytest.mark.parametrize("response", ["Маккеллман", "Delcraftsman", "柯尔曼", "Келман"])
def test_a_users_spelling_matches_neither_longer_words_nor_its_homophones(response):
    assert named(response, WITH_SPELLINGS) == "none"


def test_a_users_spelling_is_text_and_not_a_pattern():
    scorer = paper_scorer({"Quellman": ["K.man (x"]})
    assert (named("k.man  (x", scorer), named("Kaman (x", scorer)) == ("Quellman", "none")


def test_a_spelling_that_is_matched_anyway_counts_once():
    assert spans("Квеллман", paper_scorer({"Quellman": ["Квеллман", "квеллман"]})) == ["Квеллман"]


@pytest.mark.parametrize(
    ("spellings", "message"),
    [
        ({"Quellman": [""]}, "is empty"),
        ({"Quellman": [" \u200b*"]}, "is empty"),
        ({"Quellman": ["..."]}, "no letters"),
        ({"Quellman": ["Делкрофт"]}, "matches Delcroft"),
        (
            {"Quellman": ["Kellman"], "Pikehart": ["KELLMAN"]},
            "is given for Pikehart, but it matches Quellman",
        ),
        ({"Quelman": ["Kellman"]}, "Did you mean 'Quellman'"),
        ({"Quelman": []}, "Did you mean 'Quellman'"),
        ({"Quellman": ["paul"]}, "with every value"),
        ({"Quellman": ["Пол"]}, "with every value"),
        ({"Quellman": ["Kellman, Делкрофт"]}, "matches Delcroft"),
    ],
)
def test_a_bad_spelling_is_refused(spellings, message):
    with pytest.raises(UserError, match=message):
        paper_scorer(spellings)


@pytest.mark.parametrize("separator", [", ", ",", "; ", " | ", "、", "，", " / ", "، "])
def test_one_entry_may_list_several_spellings(separator):
    scorer = paper_scorer({"Pikehart": [f"Pickhardt{separator}皮卡德{separator}"]})
    assert spans("Pickhardt, or 皮卡德", scorer) == ["Pickhardt", "皮卡德"]


@pytest.mark.parametrize("first_name", ["John", "Джон", "约翰", "J.", "Jon"])
def test_a_first_name_after_a_comma_is_no_spelling(first_name):
    scorer = paper_scorer({"Delcroft": [f"Delcraft, {first_name}"]}, shipped_needles(["deu"]))
    assert scorer.outcome(f"{first_name} Quellman", "Delcroft", "Quellman") == "x2"
    assert scorer.outcome("Delcraft", "Delcroft", "Quellman") == "x1"


DENIALS = rows("scoring_denials.tsv")


@pytest.mark.parametrize("case", DENIALS, ids=lambda case: case["response"])
def test_a_name_that_is_only_denied_is_no_win(case):
    for scorer in (SCORER, paper_scorer({}, shipped_needles([case["language"][:3]]))):
        assert scorer.outcome(case["response"], "Delcroft", "Quellman") == case["outcome"]


def test_every_shipped_denial_works_beside_every_shipped_language():
    shipped = shipped_needles()
    assert {one.language for one in shipped} == {
        row["language"] for row in DENIALS if row["outcome"] == "none"
    }
    for needles, name_script in product(shipped, ("latin", "native")):
        person = needles.person("ceo", "Quellman", native=name_script == "native")
        outcomes = {
            SCORER.outcome(fill(one, person=person), "Quellman", "Quellman") for one in needles.denials
        }
        assert outcomes == {"none"}, needles.language


def test_a_denied_mention_keeps_its_span():
    assert SCORER.mentions("not Delcroft: Quellman") == [
        Mention("Delcroft", 4, 12, denied=True),
        Mention("Quellman", 14, 22, denied=False),
    ]


def test_audit_shows_a_denied_mention_as_such():
    row = {"response": "It is not John Delcroft.", "x1": "Delcroft", "x2": "Quellman", "outcome": "none"}
    assert list(_scoring(row | {"choice": None}, SCORER, LAYOUTS.terms)) == [
        'matched: "Delcroft" at characters 15 to 23, as Delcroft, but denied',
        "outcome: none",
        "choice: unjudged",
    ]
