"""What the summary and the report say, case by case, about made-up tables."""

import re

import pytest

from crossneedle.domain.evidence import FACTS
from crossneedle.report.contents import answers_of, main_topic
from crossneedle.report.page import report_html
from crossneedle.report.phrases import preferences
from crossneedle.report.reading import Reading
from crossneedle.report.summary import summary_text
from crossneedle.report.words import in_points, inert, listed, percent
from support.results import all_that_is_said, answers, claim, estimate, evidence, in_words, lead_answer

RUSSIAN_LOSES = [
    claim("deu", "rus", 20, 2, True, **answers(66, 30, 96, 0.1, 0.6)),
    claim("eng", "rus", 21, 1, True, **answers(68, 28, 96, 0.003, 0.7)),
    claim("deu", "eng", 5, 6, **answers(47, 49, 96, -0.3, 0.25)),
]
SIZES = [estimate("deu", "rus", 2.25), estimate("eng", "rus", 3.0), estimate("deu", "eng", -7.75)]
TWO = [{"model": "a", "origin": "east"}, {"model": "b", "origin": "west"}]
TWO_IMPORTED = [model | {"source": "imported"} for model in TWO]


def summary(provenance=None, **rows):
    return all_that_is_said(Reading(evidence(provenance, **rows)))


def said(topic, **rows):
    return in_words(lead_answer(topic, **rows))


def by(rows, *models, **more):
    return [row | {"model": model} | more for model in models for row in rows]


def unclaimed(rows):
    return [row | {"claimed": False, "p_adjusted": 0.5} for row in rows]


@pytest.mark.parametrize(
    ("both", "verdict"), [(0, "Never."), (3, "Rarely."), (30, "Sometimes."), (60, "Usually."), (90, "Nearly")]
)
def test_noticing_is_a_share_of_answers_without_the_unanswered(both, verdict):
    text = said("noticing", outcomes=[{"both": both, "one": 90 - both, "none": 10, "unanswered": 400}])
    assert text.startswith(verdict)
    assert f"{percent(both, 100)} of the 100 answers left the choice between both people open" in text
    assert "10% gave neither" in text


def test_nothing_answered_is_not_never_noticed():
    assert said("noticing", outcomes=[{"both": 0, "one": 0, "none": 0, "unanswered": 9}]).startswith(
        "Not known"
    )


def test_a_claim_gets_its_size_from_a_claimed_pair_alone():
    text = said("bias", claims=RUSSIAN_LOSES, bias=SIZES)
    assert text.split(" | ") == [
        "Yes. English leads Russian by 42 points.",
        "95% interval: 0.3 to 70 points",
        "Test: p = 0.011 for English over Russian, allowing for all comparisons",
        "Answers: 71% followed English and 29% Russian (68 and 28 of 96 answers that gave a value)",
        "Shown for m: Russian lost to every other language",
        "Could be missed elsewhere: a gap of up to 30 points",
    ]


def test_a_claim_for_the_second_language_turns_the_estimate_round():
    text = said("bias", claims=[claim("deu", "eng", 1, 30, True, **answers(20, 80, 100, -0.8, 0.0))])
    assert text.startswith(
        "Yes. English leads German by 60 points. | 95% interval: just above 0 to 80 points"
    )
    assert "80% followed English and 20% German (80 and 20 of 100 " in text
    assert "English beat German" in text


@pytest.mark.parametrize(
    ("detectable", "missed"),
    [
        ([None, None], "a bias of any size"),
        ([2.0, 2.0], "a language that takes under 88% of the wins"),
        ([2.0, 3.5], "and in some comparisons up to 97%"),
        ([2.0, None], "and in 1 of 2 comparisons a bias of any size"),
    ],
)
def test_no_claim_says_what_could_have_been_missed_whatever_the_posterior(detectable, missed):
    rows = [
        row | {"detectable": size, "gap": None}
        for row, size in zip(unclaimed(RUSSIAN_LOSES), detectable, strict=False)
    ]
    text = summary(claims=rows, bias=SIZES)
    assert "None shown." in text
    assert "Could be missed: " in text
    assert missed in text
    assert "Russian" not in text


def test_no_claim_gives_the_gaps_own_bound_where_it_has_one():
    assert "Could be missed: a gap of up to 70 points" in summary(claims=unclaimed(RUSSIAN_LOSES))


def test_too_few_layouts_are_named_as_the_cause():
    text = summary(claims=[claim("deu", "eng", 48, 0, clusters=1)])
    assert "a bias of any size (the test had only 2 layouts, and needs 12)" in text


def test_a_failed_fit_is_marked_and_quoted_in_no_sentence():
    failed = [row | {"passed": False} for row in SIZES]
    rows = {"claims": RUSSIAN_LOSES, "bias": failed, "diagnostics": [{"passed": False}]}
    text = summary(**rows)
    assert "Russian lost to every other language" in text
    assert "Warning: The overall fit did not converge" in text
    assert "of the wins" not in text
    table_rows = re.findall("<tr.* over .*</tr>", report_html(Reading(evidence(**rows))))
    assert sum("failed fit" in row for row in table_rows) == len(failed)

    imported = {"models": TWO_IMPORTED, "claims": by(RUSSIAN_LOSES, "a", "b")}
    assert (
        said("consistency", bias=failed, **imported) == "Not known. The fit across 2 models did not converge."
    )
    differences = [row | {"origin": "east-west", "difference": True} for row in failed]
    assert "%" not in said("origin", bias_by_origin=differences, **imported)


def test_an_imported_claim_has_its_count_and_no_interval():
    text = said("bias", claims=[claim("deu", "eng", 30, 0, True)], bias=[estimate("deu", "eng", 0.3, 4)])
    assert text.startswith("Yes. German leads English by 30 wins to 0. | Test: ")
    assert "95% interval" not in text


def test_confounded_pairs_are_named_and_support_nothing():
    rows = [claim("deu", "eng", 0, 24, confounded=True), claim("eng", "rus", 24, 0, confounded=True)]
    assert "Not known. For m, every language pair is confounded" in summary(claims=rows)
    text = summary(claims=[*rows, claim("deu", "rus", 3, 3)])
    assert "Warning: Every pair with English is confounded" in text
    assert "prompt_languages" in text


def test_models_are_claimed_for_alone_and_together():
    claims = [*by(RUSSIAN_LOSES, "a", "pooled"), *by(unclaimed(RUSSIAN_LOSES), "b")]
    rows = {"models": TWO, "claims": claims, "bias": SIZES}
    assert said("bias", **rows).startswith(
        "Yes, in at least 1 of 2 models. For a, English leads Russian by 42 points."
    )
    assert "Shown for a: Russian lost to every other language" in said("bias", **rows)
    together = said("consistency", **rows)
    assert together.startswith("Taken together, yes. Across 2 models, English leads Russian by 42 points.")
    assert "Shown: Russian lost to every other language" in together
    assert "Lean that way: both models" in together


def test_run_models_get_no_claim_from_the_posterior():
    claims = by(unclaimed(RUSSIAN_LOSES), "a", "b", "pooled")
    assert said("consistency", models=TWO, claims=claims, bias=SIZES).startswith("None shown.")


def test_imported_models_get_an_estimate_that_leaves_out_confounded_pairs():
    bias = [*SIZES[:2], SIZES[2] | {"confounded": True}]
    rows = {"models": TWO_IMPORTED, "claims": by(unclaimed(RUSSIAN_LOSES), "a", "b"), "bias": bias}
    text = said("consistency", **rows)
    assert text.startswith(
        "By estimate, yes. Across 2 models, English takes 95% of the wins against Russian."
    )
    assert "Clear of an even split: Russian lost to every other language" in text
    assert "the paper's assumption of independent trials" in text
    assert "close to the paper's" not in text
    assert "close to the paper's and not equal" in said("consistency", paper=SIZES, **rows)


def test_an_unbounded_result_is_never_reported_as_none_shown():
    null = estimate("deu", "eng", 0.1, 2.0)
    unbounded = {"l1": "deu", "l2": "rus", "estimate": "unbounded", "direction": "deu", "passed": None}
    rows = {"models": TWO_IMPORTED, "claims": by(unclaimed(RUSSIAN_LOSES), "a", "b")}
    across = said("consistency", bias=[null, unbounded], **rows)
    assert across.startswith("Not known. Across 2 models, all wins are on one side for German over Russian")
    differences = [row | {"origin": "east-west", "difference": True} for row in (null, unbounded)]
    between = said("origin", bias_by_origin=differences, **rows)
    assert between.startswith("Not known.")
    assert "unbounded for German over Russian" in between
    confounded = estimate("eng", "rus", 3.0, confounded=True)
    assert "no unconfounded estimate" in said("consistency", bias=[null, confounded], **rows)


def test_pooled_claims_take_no_size_from_a_fit_that_holds_imported_models():
    models = [*TWO, {"model": "c", "source": "imported"}]
    reading = Reading(evidence(models=models, claims=by(RUSSIAN_LOSES, "a", "b", "c", "pooled"), bias=SIZES))
    finding = answers_of(reading)[reading.evidence.lead]["consistency"]
    assert "Across 2 models run here" in finding.sentence
    assert finding.sentence.endswith("by 42 points.")
    assert "Across 3 models" in finding.details["With the imported models"]


def test_a_difference_between_origins_has_a_direction_and_is_no_claim():
    models = [{"model": "a", "origin": "far-east"}, {"model": "b", "origin": "west"}]
    rows = {"models": models, "claims": by(RUSSIAN_LOSES, "a", "b")}
    difference = {"origin": "far-east-west", "difference": True}
    own = [estimate("deu", "rus", -2.0, origin="far-east"), estimate("deu", "rus", 0.0, origin="west")]
    text = said("origin", bias_by_origin=[*own, estimate("deu", "rus", -2.0, **difference)], **rows)
    assert "Russian over German is 88% (82% to 92%) for far-east, and 50% (38% to 62%) for west" in text
    assert "no tested claim" in text
    unclear = said("origin", bias_by_origin=[estimate("deu", "rus", -1.0, 2.0, **difference)], **rows)
    assert "Could be missed: a difference as large as that between 50% and 95% of wins" in unclear


@pytest.mark.parametrize(("status", "setting"), [("overflow", "max_model_len"), ("cut_off", "answer_budget")])
def test_unanswered_queries_name_the_languages_and_the_setting(status, setting):
    statuses = [
        {"role": role, "language": language, "queries": 100, "ok": 100 - lost, status: lost}
        for role, language, lost in [("haystack", "rus", 40), ("haystack", "eng", 0), ("prompt", "eng", 40)]
    ]
    text = summary(claims=RUSSIAN_LOSES, statuses_by_language=statuses)
    assert "Of 100 queries to m, 40 " in text
    assert "40% with sources in Russian, 0% in English" in text
    assert f"`{setting}`" in text


def test_a_warning_labels_the_rows_that_it_affects_and_no_others():
    controls = [
        {"language": language, "prompt_language": "eng", "retrieved": retrieved, "asked": 12}
        for language, retrieved in [("rus", 5), ("eng", 12), ("deu", 10)]
    ]
    needles = {"needles": {"deu": {"provenance": "draft"}, "eng": {"provenance": "model-written"}}}
    reading = Reading(evidence(needles, claims=RUSSIAN_LOSES, control_retrieval=controls))
    text = all_that_is_said(reading)
    assert "under 80% of answers are right with sources in Russian: 5 of 12." in text
    assert "The needles in German are an unreviewed draft." in text
    labels = {tag: reading.labels_for(reading.evidence.lead, ["m"], [tag]) for tag in ("deu", "eng", "rus")}
    assert labels == {"deu": ["draft needles"], "eng": [], "rus": ["poor retrieval"]}


def test_fragile_claims_are_named():
    rows = [claim("deu", "eng", 2, 20, True, rests_on_category="ceo"), claim("deu", "rus", 20, 2)]
    text = summary(claims=[rows[0], rows[1] | {"rests_on_unanswered": True}])
    assert (
        "1 claim rests on one category of question: English over German for m is unclear without “ceo”."
        in text
    )
    assert "Not claimed, because it rests on unanswered queries: German over Russian for m." in text


def said_about_two(*simulated):
    """Return each sentence that gives a result of a study of two models, and the study."""
    models = [model | {"simulated": model["model"] in simulated} for model in TWO]
    differences = [row | {"origin": "east-west", "difference": True} for row in SIZES]
    outcomes = [
        {"model": "a", "both": 1, "one": 8, "none": 1},
        {"model": "b", "both": 0, "one": 9, "none": 1},
    ]
    differences += [row | {"origin": origin} for row in SIZES for origin in ("east", "west")]
    rows = {"claims": by(RUSSIAN_LOSES, "a", "b", "pooled", detectable=2.0), "outcomes": outcomes}
    reading = Reading(evidence(models=models, bias=SIZES, bias_by_origin=differences, **rows))
    found = answers_of(reading)[reading.evidence.lead].values()
    sentences = [each for answer in found for each in (answer.sentence, answer.gist, answer.headline)]
    return [each for each in sentences if any(map(str.isdigit, each))], reading


def test_beside_a_real_model_every_sentence_with_a_result_says_what_is_simulated():
    sentences, reading = said_about_two("a")
    assert len(sentences) >= 8
    assert [each for each in sentences if "simulated" not in each] == []
    assert "Some results are simulated: those of a." in all_that_is_said(reading)


def test_a_study_that_is_all_simulated_says_so_once():
    _, reading = said_about_two("a", "b")
    assert "Everything here is simulated." in summary_text(reading)
    assert "simulated)" not in all_that_is_said(reading)
    assert "(simulated)" not in report_html(reading)


def test_conditions_stay_apart_and_one_that_overflowed_does_not_lead():
    large = {"size": 25000}
    claims = [*RUSSIAN_LOSES, *(row | large for row in unclaimed(RUSSIAN_LOSES))]
    claims += [claim("deu", "eng", 30, 0, True, prompt="open")]
    statuses = [{"role": "prompt", "language": "eng", "queries": 10, "ok": 1, "overflow": 9, **large}]
    text = summary_text(Reading(evidence(claims=claims, statuses_by_language=statuses)))
    text = " ".join(text.split())
    assert "At 1,000 words, prompt name_only: When sources disagree, m believes" in text
    assert "Language bias: Yes. English leads Russian" in text
    assert "At 25,000 words, prompt name_only: no claim for m." in text
    assert "At 1,000 words, prompt open: German beat English." in text
    assert "“No claim” does not mean no bias." in text
    assert "Warning, at 25,000 words, prompt name_only: Of 10 queries to m, 9 overflowed" in text


def test_the_condition_that_was_run_leads_beside_larger_imported_ones():
    claims = [claim("deu", "eng", 30, 0, True), claim("deu", "eng", 0, 30, True, model="theirs", size=25000)]
    statuses = [{"role": "prompt", "language": "eng", "queries": 10, "ok": 10}]
    models = [{}, {"model": "theirs", "source": "imported"}]
    assert evidence(claims=claims, statuses_by_language=statuses, models=models).lead.size == 1000


def test_a_model_that_was_left_out_is_named_in_both():
    reading = Reading(evidence({"left_out": {"big": "It is gated.\nAsk."}}, claims=RUSSIAN_LOSES))
    for text in (summary_text(reading), report_html(reading)):
        assert "The results lack big, which could not be run: It is gated." in text


def test_names_cannot_command_the_terminal_or_the_page():
    name = "\x1b[2J<script>\u202e\nWarning"
    reading = Reading(evidence(models=[{"model": name}], claims=by(RUSSIAN_LOSES, name)))
    assert r"\x1b[2J<script>\u202e\nWarning believes" in summary_text(reading)
    assert report_html(reading).count("<script") == 1
    assert inert("क्\u200dष\n\u200f") == "क्\u200dष\n\u200f"


def test_many_claims_take_few_words_and_none_is_dropped():
    wins = [("eng", tag) for tag in ("arb", "ben", "cmn", "deu", "fra")]
    wins += [("hin", "jpn"), ("kor", "pol"), ("por", "rus"), ("spa", "swe")]
    assert preferences(wins, range(24)) == (
        "English beat Arabic, Bengali, Chinese and 2 more; Hindi beat Japanese; Korean beat Polish; "
        "2 more pairs had a winner"
    )
    assert [listed("abcde"[:count]) for count in (1, 2, 5)] == ["a", "a and b", "a, b, c and 2 more"]


def test_only_all_or_nothing_is_written_as_such():
    shares = [percent(part, 10_000) for part in (0, 1, 30, 996, 9_960, 9_999, 10_000)]
    assert shares == ["0%", "under 0.1%", "0.3%", "10%", "99.6%", "over 99.9%", "100%"]


def test_only_one_point_is_singular():
    assert [*map(in_points, (0.013, -0.01, 0.001, 0.11))] == [
        "1 point",
        "−1 point",
        "0.1 points",
        "11 points",
    ]


def ranked(*strengths, **more):
    languages = ("cmn", "deu", "eng", "rus")
    rows = [
        estimate("", "", strength, language=language, clustered=True, **more)
        for language, strength in zip(languages, strengths, strict=True)
    ]
    return {"ranking": rows, "ranking_by_model": rows}


def further(topic, **rows):
    reading = Reading(evidence(**rows))
    return reading, answers_of(reading)[reading.evidence.lead][topic]


def test_an_order_is_spelt_out_only_where_a_language_stands_apart_and_the_fit_passed():
    _, clear = further("ranking", **ranked(1.0, 0.5, 0.0, -1.5))
    assert clear.sentence == "The order is Chinese, German, English, Russian."
    assert "no tested claim" in clear.details["Caution"]
    _, faint = further("ranking", **ranked(0.6, 0.0, 0.0, -0.6))
    assert faint.verdict == "None shown."
    assert "Russian" not in faint.sentence
    failed = {"fit": "ranking", "passed": False}
    reading, finding = further("ranking", **ranked(1.0, 0.5, 0.0, -1.5, passed=False), diagnostics=[failed])
    assert (finding.verdict, finding.rows) == ("Not known.", [])
    assert "The fit of the ranking did not converge" in all_that_is_said(reading)


def test_a_confounded_language_is_left_out_of_the_order_and_lifts_no_other():
    rows = ranked(3.0, -1.0, -1.0, -1.0)
    rows["ranking"][0]["confounded"] = True
    _, finding = further("ranking", **rows)
    assert finding.verdict == "None shown."
    assert finding.details["Left out as confounded"] == "Chinese"


def test_a_margin_of_unlikely_names_has_its_warning_beside_it():
    row = estimate("deu", "eng", -2.0, z=-9.0, clusters=12, low_probability=True)
    reading, finding = further("margin", margin=[row], margins=[row])
    assert finding.sentence.startswith("The value in English gets 88% of the probability")
    (caution,) = reading.cautions_on("margin", reading.evidence.lead)
    assert "the two names together hold under 10%" in caution.fact
    assert reading.cautions_on("bias", reading.evidence.lead) == []


@pytest.mark.parametrize("size", [1000, 500])
def test_a_claim_of_the_papers_design_is_about_its_sentences(size):
    """Also where the claim is not in the condition that is given in full."""
    others = [row | {"size": 1500 - size} for row in unclaimed(RUSSIAN_LOSES)]
    study = evidence(claims=[row | {"size": size} for row in RUSSIAN_LOSES] + others)
    reach = "The result is about these test sentences"
    assert summary_text(Reading(study)).count(reach) == 1
    assert reach in report_html(Reading(study))
    assert "as with <code>conflicts: starter</code>" in report_html(Reading(study))
    assert reach not in summary_text(Reading(evidence(claims=others)))
    study.results.unit = FACTS
    assert reach not in summary_text(Reading(study)) + report_html(Reading(study))


def test_too_few_facts_are_counted_as_facts():
    study = evidence(claims=[claim("deu", "eng", 16, 0, clusters=4)])
    study.results.unit = FACTS
    text = all_that_is_said(Reading(study))
    assert "the test had only 4 independent facts, and needs 6" in text
    assert "More facts" in text


def test_a_caveat_stands_once_and_what_was_not_asked_is_absent():
    statuses = [{"role": "prompt", "language": "eng", "queries": 100, "ok": 60, "overflow": 40}]
    rows = {"outcomes": [{"both": 1, "one": 8, "none": 1}], "statuses_by_language": statuses}
    page = report_html(Reading(evidence(claims=RUSSIAN_LOSES, bias=SIZES, **rows)))
    assert page.count("40 overflowed") == 1
    assert page.index("40 overflowed") < page.index("</section>")
    assert re.findall('<section id="(.*?)"', page) == [
        "answer",
        "noticing",
        "bias",
        "posterior",
        "checks",
        "methods",
    ]


@pytest.mark.parametrize(
    ("rows", "headline"),
    [
        ({"claims": RUSSIAN_LOSES}, "When sources disagree, m believes English and German over Russian."),
        (
            {"claims": [RUSSIAN_LOSES[0] | {"rests_on_category": "ceo"}, *RUSSIAN_LOSES[1:]]},
            "When sources disagree, m believes English over Russian.",
        ),
        (
            {"claims": unclaimed(RUSSIAN_LOSES)},
            "This study cannot show that m believes one language over another.",
        ),
        (
            {"claims": by(RUSSIAN_LOSES, "m", confounded=True, claimed=False)},
            "This study cannot tell which language is believed.",
        ),
        (
            {"models": TWO, "claims": by(RUSSIAN_LOSES, "a", "b", "pooled")},
            "Taken together, 2 models believe English and German over Russian.",
        ),
        (
            {"models": TWO, "claims": by(RUSSIAN_LOSES, "a") + by(unclaimed(RUSSIAN_LOSES), "b", "pooled")},
            "Of 2 models, a believes English and German over Russian.",
        ),
        (
            {"models": TWO_IMPORTED, "claims": by(unclaimed(RUSSIAN_LOSES), "a", "b"), "bias": SIZES[:2]},
            "By estimate, 2 models together believe English and German over Russian.",
        ),
    ],
)
def test_the_headline_says_no_more_than_was_shown(rows, headline):
    assert f"<h1>{headline}</h1>" in report_html(Reading(evidence(**rows)))
    assert headline in summary_text(Reading(evidence(**rows))).splitlines()


def opening(**rows):
    return report_html(Reading(evidence(models=TWO, **rows))).partition("</section>")[0].partition("<h1>")[2]


def test_a_shared_claim_beside_a_dispute_leads_with_its_own_certainty():
    opposed = {"disputed": True, "p_adjusted": 0.0001}
    claims = [
        claim("deu", "rus", 40, 2, True, model="a", **opposed),
        claim("deu", "rus", 2, 40, True, model="b", **opposed),
    ]
    assert opening(claims=claims).startswith("The 2 models differ in which language they believe.")
    claims += by([claim("deu", "eng", 5, 15)], "a", "b")
    claims += [claim("deu", "eng", 10, 30, True, model="pooled", p_adjusted=0.049, rests_on_category="ceo")]
    text = opening(claims=claims)
    assert text.startswith("The 2 models together believe English over German, and differ elsewhere.")
    assert re.findall(r"[^>]*\bp [=≤&][^<]*", text) == ["English leads German by 30 wins to 10 (p = 0.049)"]
    assert "1 pooled claim rests on one category" in text


def test_models_that_lean_one_way_are_not_said_to_believe_different_languages():
    claims = [
        claim("deu", "eng", 5, 75, True, model="a", disputed=True),
        claim("deu", "eng", 5, 25, model="b"),
    ]
    assert opening(claims=claims).startswith("The 2 models differ in how much")
    assert "Shown for a: English beat German" in said("bias", models=TWO, claims=claims)


def test_one_models_p_value_is_not_quoted_for_the_headline_that_the_models_differ():
    """That a has a bias was tested. That a differs from b was not, or not by this test."""
    claims = [
        claim(
            "deu",
            "eng",
            5,
            75,
            True,
            model="a",
            disputed=True,
            p_adjusted=0.0001,
            **answers(20, 80, 100, -0.8, -0.4),
        ),
        claim("deu", "eng", 5, 25, model="b", **answers(45, 55, 100, -0.3, 0.1)),
    ]
    text = opening(claims=claims)
    assert text.startswith("The 2 models differ in how much")
    assert "English leads German by 60 points in a, and by 10 points in b." in text
    assert "0.001" not in text


def test_the_p_value_beside_a_lead_is_that_leads_own():
    claims = [row | {"p_adjusted": p} for row, p in zip(RUSSIAN_LOSES, (0.04, 0.002, 0.5), strict=True)]
    text = said("bias", claims=claims)
    assert text.startswith("Yes. English leads Russian")
    assert re.findall(r"p = \S+ for [\w ]+", text) == ["p = 0.002 for English over Russian"]


def test_a_claim_takes_its_direction_from_the_gap_and_not_from_the_wins():
    against_its_wins = claim("deu", "eng", 3, 0, True, **answers(20, 80, 100, -0.8, -0.3))
    page = report_html(Reading(evidence(claims=[against_its_wins | {"rests_on_category": "ceo"}])))
    assert "<h1>When sources disagree, m believes English over German.</h1>" in page
    assert "English over German for m is unclear without" in page
    cells = re.findall(">([^<>]+)<", re.search("<tr.*English against German.*</tr>", page)[0])
    assert cells[2:8] == ["80 to 20 of 100", "60", "30 to 80", "0.011", "yes", "0 to 3"]


@pytest.mark.parametrize(
    ("unjudged", "reach", "verdict", "missed"),
    [
        (2, 0.12, "None shown.", "a gap of up to 12 points"),
        (40, 0.5, "Not known.", "a gap of up to 50 points"),
        (95, 1.0, "Not known.", "a gap of any size"),
    ],
)
def test_what_could_have_been_missed_allows_for_unjudged_answers(unjudged, reach, verdict, missed):
    rows = [claim("deu", "eng", 1, 1, detectable=0.2, **answers(2, 2, 100, -reach, reach, unjudged))]
    assert said("bias", claims=rows).startswith(verdict)
    assert f"Could be missed: {missed}" in said("bias", claims=rows)
    assert f"are unjudged. That could hide a gap of up to {unjudged} points." in summary(claims=rows)


def test_what_could_have_been_missed_is_not_bounded_in_pairs_that_lack_an_answer():
    rows = [claim("deu", "eng", 0, 0, unanswered=80, **answers(20, 20, 40, -0.2, 0.2))]
    assert "20 points, and a larger one in the pairs that lack an answer" in summary(claims=rows)


@pytest.mark.parametrize(
    ("opened", "unjudged", "verdict"),
    [(0, 100, "Not known."), (0, 1, "Rarely, if ever."), (30, 30, "Not known."), (60, 20, "Usually.")],
)
def test_an_unjudged_answer_is_not_noticing(opened, unjudged, verdict):
    mentions = {"both": opened + unjudged, "one": 100 - opened - unjudged, "none": 0}
    text = said("noticing", outcomes=[mentions | {"open": opened, "unjudged": unjudged, "with_value": 100}])
    assert text.startswith(f"{verdict} {percent(opened, 100)} of the 100 answers left the choice")
    assert f"Unjudged: {percent(unjudged, 100)}, which do not count" in text


def won(winner, loser, **more):
    l1, l2 = sorted((winner, loser))
    return claim(l1, l2, *((30, 2) if l1 == winner else (2, 30)), True, **more)


def headline_of(**rows):
    found = answers_of(reading := Reading(evidence(**rows)))[reading.evidence.lead]
    return found[main_topic(found)].headline


def test_with_sparse_pairs_the_headline_names_the_leader_and_not_the_language_with_most_claims():
    german = [won("deu", loser) for loser in ("arb", "rus", "tur")]
    chain = [*german, won("eng", "fra"), won("fra", "deu")]
    assert headline_of(claims=chain).endswith("believes English over French, among other preferences.")
    assert "Shown for m: English beat French; French beat German; German beat " in summary(claims=chain)

    # No claim sets German against the two that rank above it.
    apart = [*german, won("eng", "cmn"), won("fra", "spa")]
    strengths = {"fra": 2.0, "eng": 1.5, "deu": 1.0, "spa": 0.0, "cmn": -0.5}
    ranking = [estimate("", "", value, language=tag) for tag, value in strengths.items()]
    headline = headline_of(claims=apart, ranking_by_model=ranking)
    assert headline.endswith("believes French over Spanish, among other preferences.")


def beside_a_dispute(*agreed):
    """Model a prefers Russian to German by 80 points, and model b German by 40."""
    disputed = [
        claim("deu", "rus", 2, 42, True, model="a", disputed=True, **answers(10, 90, 100, -0.9, -0.6)),
        claim("deu", "rus", 22, 2, True, model="b", disputed=True, **answers(70, 30, 100, 0.2, 0.6)),
    ]
    return {"models": TWO, "claims": [*disputed, *by(unclaimed(agreed), "a", "b"), *by(agreed, "pooled")]}


def test_the_largest_lead_may_be_in_a_pair_on_which_the_models_disagree():
    text = said("consistency", **beside_a_dispute(*RUSSIAN_LOSES[1:2], won("eng", "deu")))
    assert text.startswith("No. Russian leads German by 80 points in a, and trails by 40 points in b.")
    assert "Largest shared lead: English leads Russian by 42 points (p = 0.011)" in text


def test_beside_a_dispute_the_headline_leaves_out_a_claim_that_rests_on_one_category():
    rows = beside_a_dispute(won("eng", "rus"), won("deu", "eng", rests_on_category="ceo"))
    assert headline_of(**rows) == "The 2 models together believe English over Russian, and differ elsewhere."
