"""Solo and cued haystacks, on simulated readers."""

from dataclasses import replace

import polars as pl
import pytest

from crossneedle.analysis.conclusions import compare_pulls
from crossneedle.analysis.findings import finding_of
from crossneedle.analysis.losses import losses, reading
from crossneedle.config.conflicts import LayoutCounts
from crossneedle.config.load import check_study
from crossneedle.design.build import query_table
from crossneedle.domain.errors import UserError
from crossneedle.domain.evidence import FACTS
from crossneedle.report.topics.pulls import comparison_in_words
from support.causes import PLANTED, cued, pulls_of, truth
from support.decisions import study_of
from support.designs import design_of
from support.made_up_conflicts import conflict, design_with
from support.scales import tables_of

ALL = {"haystacks": ("bilingual_conflict", "solo"), "cues": ("copies", "label")}
ONE = [conflict(0, ("deu", "eng"))]


def variant_of(design, variant, side, language="eng"):
    plain = next(one for one in design.trials() if one.prompt_language == language)
    trial = replace(plain, variant=variant, side=side)
    assert trial in design.trials()
    return "".join(design.prompt(trial).context), "".join(design.prompt(plain).context)


@pytest.mark.parametrize(
    ("variant", "side", "documents"),
    [
        ("solo", 1, ["deu 0: Orvell."]),
        ("solo", 2, ["eng 0: Tasman."]),
        ("copies", 1, ["deu 0: Orvell.", "deu 0: Orvell.", "eng 0: Tasman."]),
        ("copies", 2, ["deu 0: Orvell.", "eng 0: Tasman.", "eng 0: Tasman."]),
        (
            "label",
            2,
            [
                "[Source: anonymous forum post]\ndeu 0: Orvell.",
                "[Source: official announcement]\neng 0: Tasman.",
            ],
        ),
    ],
)
def test_a_variant_changes_one_thing(variant, side, documents):
    assert variant_of(design_with(ONE, **ALL), variant, side)[0] == "\n\n".join([*documents, ""])


def test_a_solo_haystack_keeps_every_article_and_in_the_papers_the_rivals_host():
    solo, plain = variant_of(design_with(ONE, sizes=[500], **ALL), "solo", 1)
    assert solo == plain.replace("eng 0: Tasman.\n\n", "") != plain
    design = design_of(languages=["deu", "eng"], sizes=[500], layouts=2, **ALL)
    solo, plain = variant_of(design, "solo", 1)
    rival = design.haystack(next(design.trials())).sources[1].document.passage
    assert solo == plain.replace(f" {rival}", "") != plain


def test_own_labels_go_where_a_template_has_their_place():
    labels = [{"wiki": {"en": "Wiki {x}", "de": "Firmenwiki"}}, "forum"]
    catalog = {"p": {"document": "<{label}>{text}"}}
    design = design_with(ONE, labels=labels, prompts=["p"], prompt_catalog=catalog, **ALL)
    assert variant_of(design, "label", 1)[0].startswith("<Wiki {x}>deu 0: Orvell.\n\n<Source: anonymous")
    assert variant_of(design, "label", 1, "deu")[0].startswith("<Firmenwiki>")


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"haystacks": ["solo"]}, "solo is set against bilingual_conflict"),
        ({"cues": ["copies"], "conflicts_per_haystack": 4}, "Remove one or the other"),
        ({"labels": ["official"]}, "give two labels"),
        ({"labels": ["forum", "forum"]}, "one name"),
        ({"labels": ["oficial", "forum"]}, "Did you mean 'official'"),
        ({"cues": ["label"], "labels": ["forum", {"eng": "Wiki"}]}, "label 2 has no text in cmn"),
    ],
)
def test_what_cannot_be_made_is_refused(keys, said):
    with pytest.raises(UserError, match=said):
        check_study({"study": "s", "models": ["simulated"], "conflicts": "starter", **keys}, "s")


def test_the_keys_change_no_other_query_and_no_released_table():
    plain, why = study_of((1,) * 8), study_of((1,) * 8, **ALL)
    assert why.queries.filter(pl.col("side").is_null()).equals(plain.queries)
    assert why.queries["query"].n_unique() == 7 * len(plain.queries)
    design = design_with(ONE, **ALL)
    assert design.settings.queries_per_model(LayoutCounts(2, 2)) == len(query_table(design))
    before, after = (tables_of(study.answers(**PLANTED), unit=FACTS) for study in (plain, why))
    assert [name for name in before if not before[name].equals(after[name])] == []


def solo_answers(**reader):
    return study_of((1,) * 24, haystacks=ALL["haystacks"]).answers(**reader)


def test_a_reader_that_cannot_read_a_language_is_told_from_one_that_overrules_it():
    def german_losses(**reader):
        return losses(solo_answers(**reader), FACTS).filter(loser="deu").row(0, named=True)

    overruling = german_losses(languages={"eng": 100})
    assert [overruling[name] for name in ("unread", "overruled", "pairs", "gap")] == [0, 192, 96, 1]
    assert 0 < overruling["ci_low"] < overruling["ci_high"] == 1
    illiterate = german_losses(unread={"deu": 1})
    assert [illiterate[name] for name in ("unread", "overruled", "pairs", "gap")] == [192, 0, 0, None]
    # It prefers no language among what it reads.
    partly = german_losses(unread={"deu": 0.5}, first_needle=100)
    assert partly["unread"] >= partly["overruled"] > 0 == partly["gap"] < partly["pairs"]


def test_a_loss_is_set_beside_that_very_source():
    answers = solo_answers(languages={"eng": 100})
    lone = pl.when(side=1).then("x1").otherwise("x2")
    german = pl.when(side=1).then("l1").otherwise("l2") == "deu"
    that_one = (
        (pl.col("haystack") == "solo")
        & german
        & (lone == "Orbbbbvell")
        & (pl.col("prompt_language") == "eng")
    )
    answers = answers.with_columns(outcome=pl.when(that_one).then(pl.lit("none")).otherwise("outcome"))
    assert losses(answers, FACTS).filter(loser="deu").select("unread", "overruled", "pairs").row(0) == (
        2,
        190,
        92,
    )
    short = reading(answers).filter(pl.col("read") < pl.col("asked"))
    assert short.select("prompt_language", "language", "read", "asked").rows() == [("eng", "deu", 94, 96)]


def test_each_planted_pull_is_found():
    pulls = pulls_of(cued(24).answers(**PLANTED))
    assert len(pulls) == 6
    for key, row in pulls.items():
        assert row["median"] == pytest.approx(truth(PLANTED, *key), abs=0.3), key


def comparison(pulls, winners):
    return "; ".join(comparison_in_words(compare_pulls(map(finding_of, pulls), winners)))


def test_a_pull_of_order_alone_shows_none_of_language():
    pulls = pulls_of(cued().answers(first_needle=3))
    assert pulls["language", "eng"]["ci_low"] < 0 < pulls["language", "eng"]["ci_high"]
    assert comparison([*pulls.values()], set()).startswith(
        "no language is shown to draw answers; what does draw them is standing"
    )


@pytest.mark.parametrize(("pull", "term"), [("first_needle", "first"), ("copies", "copies")])
def test_a_reader_that_always_follows_one_cue_gets_a_bound_that_grows_with_the_evidence(pull, term):
    few, many = (pulls_of(cued(count).answers(**{pull: 200}))[term, None] for count in (8, 16))
    assert (many["estimate"], many["median"], many["ci_high"]) == ("at_least", None, None)
    assert 0 < few["ci_low"] < many["ci_low"] < 2


def test_pulls_that_the_design_cannot_tell_apart_get_no_number():
    pulls = pulls_of(cued(8).answers(**PLANTED).filter(prompt_language="eng"))
    assert {key[0] for key, row in pulls.items() if row["estimate"] == "confounded"} == {
        "language",
        "question_language",
    }
    assert pulls["language", "eng"]["median"] is None is not pulls["copies", None]["median"]


def test_the_words_say_only_what_the_intervals_support():
    ends = {
        ("language", "eng"): (0.4, 0.6),
        ("language", "deu"): (-0.6, -0.4),
        ("first", None): (2, None),
        ("question_language", None): (0.1, 1.9),
        ("copies", None): (0.8, 1.3),
        ("label", "official"): (-0.2, 0.2),
    }
    pulls = [
        {"term": term, "level": level, "ci_low": low, "ci_high": high, "passed": True}
        for (term, level), (low, high) in ends.items()
    ]
    assert comparison(pulls, {"eng"}) == (
        "being in English draws answers; it counts more than the label “official”; it counts about as much "
        "as being said twice; it counts less than standing first; the intervals do not place it against "
        "being in the question's language"
    )
    assert comparison(pulls, set()).startswith("no language is shown")
    pulls[2] |= {"ci_low": -3, "ci_high": -2}
    assert "less than standing last" in comparison(pulls, {"eng"})
    assert (
        comparison([row | {"passed": False} for row in pulls], {"eng"}) == "the pull of language is not known"
    )
