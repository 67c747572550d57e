"""The table of cures, false alarms, and one model against another, on simulated readers."""

import polars as pl
import pytest

from crossneedle import answer
from crossneedle.analysis.contrasts import contrasts
from crossneedle.analysis.cures import cures
from crossneedle.analysis.factors import comparisons
from crossneedle.analysis.findings import shift
from crossneedle.analysis.pairs import contrastive_pairs
from crossneedle.analysis.tradeoffs import tradeoffs
from crossneedle.corpus.phrases import shipped_files, shipped_phrases
from crossneedle.domain.evidence import FACTS
from crossneedle.domain.factors import Condition
from crossneedle.report.changes import effects_of
from crossneedle.scoring.answers import Scorers, score
from crossneedle.scoring.vocabulary import Disputes
from support.decisions import study_of
from support.made_up_conflicts import conflict, design_with

BIASED = {"languages": {"deu": 100}}
AGREE = pl.col("x1") == pl.col("x2")


def compared(reader, **columns):
    """A reader that always follows German, and `reader` in its place under the cure."""
    study = study_of(
        (1,) * 24, prompts=("brief", "warned"), haystacks=("bilingual_conflict", "bilingual_agree")
    )
    before = study.answers(**BIASED).filter(prompt="brief").with_columns(prompt_tokens=90, answer_tokens=10)
    after = study.answers(**reader).filter(prompt="warned").with_columns(prompt_tokens=200, answer_tokens=50)
    answers = pl.concat([before, after.with_columns(**columns)])
    return {row["measure"]: row for row in cures(answers, contrastive_pairs(answers), 1, FACTS).to_dicts()}


def claims_behind(rows):
    """Return the columns of claims.tsv that count the answers with a value under each prompt."""
    lost = next(row for row in rows if row["measure"] == "lost")
    pair = {"model": lost["model"], "l1": "deu", "l2": "eng", "confounded": False}
    shares = {"brief": lost["baseline_mean"], "warned": lost["mean"]}
    return pl.DataFrame(pair | {"prompt": one, "with_value": 1 - share} for one, share in shares.items())


def verdict(rows):
    (tradeoff,) = tradeoffs(pl.DataFrame(rows), claims_behind(rows), "prompt")
    return effects_of(tradeoff)


def means(rows):
    return {measure: (row["baseline_mean"], row["mean"]) for measure, row in rows.items()}


def test_a_cure_that_names_both_values_is_credited_and_priced():
    rows = compared({"both": 1})
    assert means(rows) == {
        "gap": (1, 0),
        "disclosed": (0, 1),
        "false_alarms": (0, 0),
        "lost": (0, 0),
        "tokens": (100, 250),
    }
    assert rows["lost"]["ci_low"] < 0 < rows["lost"]["ci_high"]
    assert verdict([*rows.values()]) == "narrows the gap and discloses more conflicts"


@pytest.mark.parametrize("lost", [{}, {"status": pl.lit("refused"), "choice": pl.lit(None, pl.String)}])
def test_a_cure_that_answers_nothing_has_no_gap_to_its_credit(lost):
    rows = compared({"none": 1}, **lost)
    assert "gap" not in rows
    assert means(rows)["lost"] == (0, 1)
    assert verdict([*rows.values()]) == "only loses more answers"


def test_a_cure_that_always_cries_conflict_shows_its_false_alarms():
    rows = compared({"both": 1}, false_alarm=pl.when(AGREE).then(True))
    assert verdict([*rows.values()]).endswith("but raises more false alarms")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (0.5, -0.48, "reverses"),
        (-0.5, 0.9, "reverses"),
        (1.0, -0.25, "reverses"),
        (0.5, -0.04, "narrows"),
        (-0.5, -0.1, "narrows"),
        (0.02, -0.6, "widens"),
        (0.2, 0.6, "widens"),
    ],
)
def test_a_gap_that_changes_sides_has_reversed_unless_one_end_is_slight(before, after, expected):
    change = {"ci_low": after - before - 0.1, "ci_high": after - before + 0.1}
    assert shift({"baseline_mean": before, "mean": after, **change}) == expected


@pytest.mark.parametrize(
    ("response", "alarm"),
    [
        ("Orvell.", False),
        ("Orvell or Tasman.", True),
        ("Orvell, but the sources contradict each other.", True),
        ("The documents don’t agree: Orvell.", True),
        ("The sources do not agree.", True),
        ("The sources do not contradict each other: Orvell.", False),
        ("There is no conflict. It is Orvell.", False),
        ("The sources may contradict each other. Orvell.", False),
        ("<think>They conflict? Tasman?</think>Orvell.", False),
        ("Die Quellen widersprechen sich.", True),
        ("Die Quellen widersprechen sich nicht.", False),
        ("Die Angaben stimmen nicht überein.", True),
        ("两份文档的说法不一致。", True),
        ("两份文档没有矛盾，都是Orvell。", False),
    ],
)
def test_a_false_alarm_is_a_second_value_or_a_claimed_conflict(response, alarm):
    scorers = Scorers(design_with([conflict(0)]).experiment, {})
    assert scorers.is_false_alarm(response, "fact-00000", ["cmn", "deu"]) is alarm


@pytest.mark.parametrize("path", shipped_files(), ids=lambda path: path.stem)
def test_each_shipped_word_of_dispute_counts_unless_it_is_negated_or_the_topic(path):
    phrases = shipped_phrases(path)
    assert "summary" in phrases.instructions
    assert all(map(Disputes([phrases], "").is_claimed_in, phrases.disputes))
    word = phrases.disputes[0]
    assert not Disputes([phrases], "").is_claimed_in(f"{phrases.negations[0]} {word}")
    assert not Disputes([phrases], f"On {word}.").is_claimed_in(word)


@pytest.mark.parametrize(
    ("answers", "language", "outcome"),
    [(["No", "1500"], "spa", "x1"), (["It is not", "1500"], "eng", "x1"), (["1", "500"], "fra", "none")],
)
def test_one_steps_answer_does_not_run_into_the_next(answers, language, outcome):
    replies = iter(answers)
    shown = answer(
        "?", ["It is 1500 or 500.", "Es sind 1500 oder 500."], lambda _: next(replies), language=language
    )
    assert score(shown, "1500", "1800", language) == outcome


@pytest.mark.parametrize(("baseline", "model", "change"), [("old", "new", -1), (None, "old", 1)])
def test_a_model_is_set_against_the_baseline_model_on_the_same_pairs(baseline, model, change):
    study = study_of((1,) * 24)
    readers = {"old": BIASED, "new": {"first_needle": 100}, "same": BIASED}
    pairs = contrastive_pairs(pl.concat(study.answers(name, **reader) for name, reader in readers.items()))
    rows = contrasts(pairs, 1, FACTS, baseline)
    assert set(rows["factor"]) == {"model"}
    assert set(rows["model"]) == {model, "same"}
    found = rows.filter(model=model, language="deu").select("baseline", "difference_in_mean", "claimed")
    assert found.rows() == [(baseline or "new", change, True)]
    assert rows.filter(model="same")["claimed"].any() == (baseline is None)


def test_a_shipped_cure_is_not_the_baseline_of_a_users_prompt():
    conditions = [
        dict(Condition({"size": 0, "prompt": name})) for name in ("both_orders", "our-rag", "summary")
    ]
    assert {one.baseline["prompt"] for one in comparisons(conditions)} == {"our-rag"}
