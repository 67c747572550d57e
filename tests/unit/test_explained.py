"""Explaining a ranking: the key, users' tables, the fit, and what the report says of it."""

import numpy as np
import pytest

from crossneedle.analysis.properties import fertilities
from crossneedle.config.load import check_study
from crossneedle.corpus.covariates import read_covariates
from crossneedle.corpus.model import Article, Corpus
from crossneedle.domain.errors import UserError
from support.explanations import SCRIPTS, cells_of, explained, properties_of
from support.made_up_conflicts import THREE

RANDOM = np.random.default_rng(1)
SIZE, NOISE = RANDOM.normal(size=(2, len(SCRIPTS)))
IS_CYRILLIC = np.array(SCRIPTS) == "Cyrl"


def fitted(strengths, **terms):
    return explained(cells_of(strengths, np.random.default_rng(2)), properties_of(**terms), threads=2)


def holds(row, value):
    return row["ci_low"] <= value <= row["ci_high"]


def test_planted_effects_are_found_in_the_users_units_and_one_language_makes_no_level():
    rows = fitted(0.6 * SIZE + 1.5 * IS_CYRILLIC + 0.3 * NOISE, script=SCRIPTS, speakers=SIZE * 1e7)
    for key, planted in ((("speakers", None), 0.6e-7), (("script", "Cyrl"), 1.5)):
        assert holds(rows[key], planted)
        assert rows[key]["ci_low"] > 0
        assert (rows[key]["passed"], rows[key]["confounded_with"]) == (True, None)
    assert holds(rows["script", "Arab"], 0)
    assert (rows["script", "Latn"]["estimate"], rows["script", "Latn"]["median"]) == ("reference", 0)
    assert rows["script", "Hans"]["estimate"] == "too_few_languages"
    assert "median" not in rows["script", "Hans"]


def test_large_differences_that_no_property_holds_give_no_effect():
    rows = fitted(1.5 * NOISE, script=SCRIPTS, size=SIZE)
    assert all(holds(row, 0) for row in rows.values() if row["estimate"] == "fitted")


def test_what_cannot_be_told_apart_is_named_and_gets_no_effect_of_its_own():
    family = ["Slavic" if one else "other" for one in IS_CYRILLIC]
    web = np.append(50, SIZE[1:] ** 2)
    rows = fitted(1.5 * IS_CYRILLIC + 0.3 * NOISE, script=SCRIPTS, family=family, web=web)
    for key, rival in ((("script", "Cyrl"), "family"), (("family", "Slavic"), "script")):
        assert rows[key]["confounded_with"] == rival
        assert holds(rows[key], 0)
        assert 0 < rows[key]["alone_low"] < 1.5 < rows[key]["alone_high"]
    assert rows["web", None]["confounded_with"] == "arb"


def test_an_effect_that_stands_out_beside_a_like_property_is_told_from_it():
    rows = fitted(2 * SIZE, size=SIZE, like=SIZE + 0.22 * NOISE)
    assert (rows["size", None]["confounded_with"], rows["like", None]["confounded_with"]) == (None, "size")


def test_nothing_is_fitted_without_languages_to_spare_or_a_known_value():
    columns = {f"x{at}": column for at, column in enumerate(RANDOM.normal(size=(22, len(SCRIPTS))))}
    rows = fitted(NOISE, fertility=[None] * len(SCRIPTS), **columns)
    assert rows.pop(("fertility", None))["estimate"] == "undetermined"
    assert {row["estimate"] for row in rows.values()} == {"too_few_languages"}


def test_fertility_is_per_word_of_the_english_text():
    article = Article("a", {"eng": ("one two three four",), "cmn": ("一二三四五六",)}, "", "", True, True)
    assert fertilities(Corpus("", "", (article,), {}), THREE, len) == {"cmn": 1.5, "eng": 4.5}


def covariates(tmp_path, text, *built_in):
    (tmp_path / "c.csv").write_text(text, encoding="utf-8")
    return read_covariates([*built_in, str(tmp_path / "c.csv")], THREE)


@pytest.mark.parametrize(
    "text",
    [
        "language,Web share,family\ncmn,1.25,Sinitic\ndeu,5.5,Germanic\neng,1200,Germanic\n",
        "Language;Web share;family\nzh;１,２５;Sinitic\nGerman;5,5;Germanic\nen;1.200;germanic\nsrp;1;\n",
        "My table\n\nfamily\tWeb share\tname\tlanguage\nSinitic\t1.25%\ta\tzho\nGermanic\t5.50%\tb\tdeu\n"
        "Germanic\t1,200%\tc\teng\n",
        ",language,Web share,family\n0,cmn,1.250,Sinitic\n1,deu,5.500,Germanic\n2,eng,1.2e3,Germanic\n",
    ],
)
def test_a_table_as_people_save_it_gives_the_same_properties(tmp_path, text):
    assert covariates(tmp_path, text) == {
        "Web share": {"cmn": 1.25, "deu": 5.5, "eng": 1200},
        "family": {"cmn": "Sinitic", "deu": "Germanic", "eng": "Germanic"},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("language;x\ncmn;1\nGermn;2\neng;3", "no row for deu.*Line 3 has 'Germn'"),
        ("language;x\ncmn;1\ndeu;\neng;3", "line 3: 'x' is empty for deu"),
        ("language;x\ncmn;1\ndeu;NA\neng;3", "line 3: 'NA' is not a number"),
        ("language;x\ncmn;1,250\ndeu;2\neng;3", "thousands or decimals"),
        ("language;x\ncmn;1.250\ndeu;950\neng;3", "thousands or decimals"),
        ("language;x\ncmn;1\ndeu;2\neng;3\nzho;4", "lines 2 and 5: both are about cmn"),
        ("language;x;X\ncmn;1;1\ndeu;2;2\neng;3;3", "two columns"),
        ("language;Script\ncmn;a\ndeu;b\neng;b", "also a property that `explain` names"),
        ("language\ncmn\ndeu\neng", "no column but `language`"),
    ],
)
def test_a_fault_in_a_table_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        covariates(tmp_path, text, "script")


def test_a_misspelt_property_is_not_taken_for_a_file():
    with pytest.raises(UserError, match="Did you mean 'fertility'"):
        check_study({"study": "s", "models": ["simulated"], "explain": ["fertilty"]}, "c")
