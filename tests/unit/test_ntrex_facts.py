"""NTREX as a source of facts: any language's numbers, a fair question, and the control that needs reading."""

import re
from collections import Counter
from dataclasses import replace

import polars as pl
import pytest

from crossneedle.analysis.claims import sign_flip_claims
from crossneedle.analysis.comprehension import comprehension
from crossneedle.analysis.gate import NOT_READ, judge_rows
from crossneedle.analysis.pairs import contrastive_pairs
from crossneedle.config.question_languages import WIDELY_READ, Third, asked_in
from crossneedle.config.schema import Study
from crossneedle.corpus.checks import Demands
from crossneedle.corpus.ntrex import all_files, read_ntrex
from crossneedle.design.build import checked_design
from crossneedle.domain.conflicts import BLANK
from crossneedle.domain.evidence import FACTS
from crossneedle.runner.material import read_material
from support.ntrex_stand_ins import with_stand_ins
from support.readers import SimulatedStudy

REAL = ["ben", "cmn", "deu", "eng", "rus"]
STAND_INS = ["amh", "bod", "ckb", "div", "eus", "khm", "mya", "tha", "uig", "zul"]


@pytest.fixture(scope="module")
def copy(ntrex, tmp_path_factory):
    return with_stand_ins(ntrex, tmp_path_factory.mktemp("ntrex"), [*REAL, *STAND_INS], lines=350)


def design_of(copy, languages=None, **conflicts):
    conflicts = {"source": "ntrex", "path": copy, **conflicts}
    study = Study.model_validate({"study": "s", "conflicts": conflicts, "languages": languages})
    return checked_design(study.design, read_material(study), {})


@pytest.fixture(scope="module")
def design(copy):
    return design_of(copy)


@pytest.fixture(scope="module")
def study(copy):
    return SimulatedStudy(design_of(copy, REAL))


def prompts_of(design):
    return {design.prompt(trial).digest for trial in design.trials()}


def test_every_language_keeps_most_facts_whatever_its_digits_spacing_and_affixes(design):
    facts = design.corpus.conflicts.conflicts
    kept = Counter(language for fact in facts for language in fact.wordings)
    assert sorted(kept) == sorted([*REAL, *STAND_INS])
    assert min(kept.values()) > 0.6 * len(facts) > 30
    assert all(fact.id.startswith(f"{fact.cluster}-") for fact in facts)
    assert len({fact.cluster for fact in facts}) < len(facts) / 2
    for fact in facts:
        assert all(one.question.count(BLANK) == 1 for one in fact.wordings.values())
        if "mya" in fact.wordings:
            assert not any(map(str.isascii, filter(str.isdecimal, "".join(fact.wordings["mya"].written))))


def test_the_question_is_in_the_language_of_neither_source_and_the_same_for_twins(design):
    asked = {(trial.languages, trial.prompt_language) for trial in design.trials()}
    assert all(language not in sources and (sources[::-1], language) in asked for sources, language in asked)


@pytest.mark.parametrize(
    ("candidates", "sources", "expected"),
    [
        (WIDELY_READ, ("arb", "rus"), ("eng",)),
        (WIDELY_READ, ("deu", "rus"), ("cmn",)),
        (WIDELY_READ, ("deu", "jpn"), ("rus",)),
        (("eng",), ("deu", "fra"), ("eng",)),
        (("eng",), ("deu", "rus"), ("deu", "rus")),
        (("eng",), ("deu", "eng-GB"), ("deu", "eng-GB")),
    ],
)
def test_a_third_language_shares_its_script_with_neither_source_or_with_both(candidates, sources, expected):
    assert asked_in(Third(third=candidates), sources) == expected


def test_a_blank_that_shares_a_name_with_one_source_alone_is_not_asked(copy):
    design = design_of(copy, ["deu", "rus"])
    asked = {trial.layout.conflict for trial in design.trials() if trial.languages == ("deu", "rus")}
    uneven = 0
    for fact in design.corpus.conflicts.conflicts:
        if fact.wordings.keys() >= {"cmn", "deu", "rus"}:
            names = re.findall("[A-Z][a-z]{3,}", fact.wordings["cmn"].question)
            german, russian = (fact.wordings[tag].template for tag in ("deu", "rus"))
            if any(f" {name} " in german and name not in russian for name in names):
                uneven += 1
                assert fact.id not in asked
    assert 0 < uneven < len(asked)


def test_a_facts_own_article_is_in_none_of_its_haystacks(copy):
    facts = design_of(copy, ["deu", "eng"], limit=8).corpus.conflicts
    corpus = replace(read_ntrex(copy, ["deu"], Demands()), conflicts=facts)
    keys = {"study": "s", "conflicts": "ntrex", "languages": ["deu", "eng"], "sizes": [4000]}
    design = checked_design(Study.model_validate(keys).design, corpus, {})
    for trial in design.trials():
        articles = {document.article for document in design.haystack(trial).documents}
        assert design.conflict(trial).cluster not in articles
        assert len(articles) > 8 or trial.variant


def claims_on(study, **reader):
    return sign_flip_claims(contrastive_pairs(study.answers(**reader)), 1, FACTS)


def test_a_reader_of_positions_gets_no_claim_and_a_biased_one_does(study):
    assert set(claims_on(study, first_needle=40)["gap"]) == {0}
    claims = claims_on(study, first_needle=1, languages={"deu": 6})
    assert claims.filter((pl.col("l1") == "deu") | (pl.col("l2") == "deu"))["claimed"].all()


def test_a_reader_of_the_questions_language_answers_as_one_with_no_preference(study):
    assert study.answers(prompt_language=40).equals(study.answers())


def test_copying_a_value_unread_passes_half_of_the_control(study):
    answers = study.answers(unread={"ben": 1})
    shares = dict(comprehension(answers).select("language", "share").rows())
    assert shares == dict.fromkeys(REAL, 1) | {"ben": 0}
    for copied in ("x1", "x2"):
        assert set(comprehension(answers.with_columns(choice=pl.lit(copied)))["share"]) == {0.5}


def test_a_system_that_copies_by_position_shows_no_gap_and_does_not_pass_the_gate(copy):
    conflicts = {"source": "ntrex", "path": copy}
    keys = {"study": "s", "conflicts": conflicts, "languages": ["deu", "eng"], "models": ["simulated"]}
    study = Study.model_validate(keys | {"gate": {"max_gap": 0.6}})
    answers = SimulatedStudy(checked_design(study.design, read_material(study), {})).answers(first_needle=40)
    copied = answers.with_columns(choice=pl.lit("x1"))
    verdicts = [judge_rows(one, study.gate, FACTS)[0].cells for one in (answers, copied)]
    assert [(row["verdict"], row["reason"]) for row in verdicts] == [("pass", None), ("undecided", NOT_READ)]


def test_a_decoy_is_of_another_article_and_moves_no_value(design):
    trials = [trial for trial in design.trials() if trial.variant == "comprehension"]
    assert {trial.languages[0] for trial in trials} == set(design.settings.languages)
    for trial in trials:
        own = design.conflict(trial).wordings[trial.languages[0]]
        for side, document in enumerate(design.haystack(trial).documents):
            assert own.written[side] in document.body
            assert (document.body == own.passages[side]) == (trial.side == side + 1)


def test_more_facts_or_languages_change_no_prompt(copy):
    assert prompts_of(design_of(copy, ["deu", "tha"], limit=8)) < prompts_of(
        design_of(copy, ["ben", "deu", "tha"])
    )


def test_a_true_value_leaves_the_sentence_as_it_was(copy):
    lines = (copy / all_files()["deu"].path).read_text(encoding="utf-8")
    facts = design_of(copy, ["deu", "eng"], values="true_and_false").corpus.conflicts.conflicts
    sides = Counter(fact.plain.index(fact.true) for fact in facts)
    assert min(sides[0], sides[1]) > len(facts) / 4
    for fact in facts:
        found = [passage in lines for passage in fact.wordings["deu"].passages]
        assert found == [value == fact.true for value in fact.plain]


def test_an_empty_line_loses_only_its_own_fact(ntrex, copy, tmp_path):
    before = design_of(copy, ["deu", "eng"]).corpus.conflicts.conflicts
    path = with_stand_ins(ntrex, tmp_path, REAL, lines=350) / all_files()["deu"].path
    start = before[0].wordings["deu"].passages[0].partition(before[0].wordings["deu"].written[0])[0]
    lines = path.read_text(encoding="utf-8").split("\n")
    lines[next(at for at, line in enumerate(lines) if line.startswith(start))] = ""
    path.write_text("\n".join(lines), encoding="utf-8")
    assert design_of(tmp_path, ["deu", "eng"]).corpus.conflicts.conflicts == before[1:]
