"""The report follows the declared factors, and a study's own terms."""

from dataclasses import replace

import pytest

from crossneedle.domain import factors
from crossneedle.domain.evidence import LAYOUTS
from crossneedle.domain.factors import Condition
from crossneedle.report.reading import Reading
from crossneedle.report.topics.levels import topic_of
from crossneedle.report.words import describe, setting
from support.results import CONDITION, all_that_is_said, evidence

TONE = factors.Factor("tone", "tones", "a {} tone", "plain")


@pytest.fixture
def _with_tone(monkeypatch):
    monkeypatch.setattr(factors, "FACTORS", (*factors.FACTORS, TONE))


@pytest.mark.usefixtures("_with_tone")
def test_a_new_factor_is_named_only_where_its_level_is_unusual():
    usual, rude = Condition(CONDITION), Condition(CONDITION | {"tone": "rude"})
    assert usual.slug == "1000-name_only-latin"
    assert setting(usual) == "Prompt: name_only; name script: latin."
    assert rude.slug == "1000-name_only-latin-tone_rude"
    assert setting(rude).endswith("latin; tone: rude.")
    assert describe(rude, [factors.SIZE, TONE]) == "1,000 words, a rude tone"


def test_a_new_factor_gets_a_topic():
    topic = topic_of(TONE)
    assert (topic.title, [chart.name for chart in topic.charts]) == ("Tones side by side", ["tones"])
    assert topic.question.text == "Does the tone change what is disclosed or believed?"


def test_a_study_of_the_sources_alone_speaks_in_its_own_terms():
    study = evidence(outcomes=[{"size": 0, "prompt": "brief", "both": 1, "one": 3, "none": 0}])
    study.results.unit = replace(LAYOUTS, terms=replace(LAYOUTS.terms, referents="values"))
    assert study.results.describe(study.lead) == "sources alone, prompt brief"
    assert "25% of the 4 answers left the choice between both values open" in all_that_is_said(Reading(study))
