"""Gather a study's evidence with the warnings about it. The summary and the page both quote from here."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from crossneedle.config.design import DesignSettings
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.domain.factors import Condition
from crossneedle.report import early_stop
from crossneedle.report.cautions import Caution, cautions_at
from crossneedle.report.evidence import Evidence
from crossneedle.report.scan.origin import untested_languages
from crossneedle.report.words import COMPARED, counted, language_name, level_name, listed, one_line

_MOST_LANGUAGES = 12


class Reading:
    """A study's evidence, with its notices and the cautions under each condition."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.results = evidence.results
        self.notices = list(study_notices(evidence))
        self.cautions = {condition: cautions_at(evidence, condition) for condition in self.results.conditions}

    def cautions_on(self, topic: str, condition: Condition) -> list[Caution]:
        """Return the cautions that bear on a topic.

        A topic that compares levels also gets those of the other levels, each with its level named.
        """
        own = [caution for caution in self.cautions[condition] if topic in caution.topics]
        return own + [
            replace(one, fact=f"With {level_name(factor, level[factor.name])}: {one.fact}")
            for factor in COMPARED
            if factor.setting == topic
            for level in self.results.levels(factor, condition)
            for one in self.cautions[level]
            if topic in one.topics and one not in own
        ]

    def labels_for(self, condition: Condition, models: Iterable[str], languages: Iterable[str]) -> list[str]:
        """Return the labels of the cautions about any of these models in any of these languages."""
        languages = list(languages)
        subjects = [(model, language) for model in models for language in languages]
        return [
            each.label for each in self.cautions[condition] if any(one in each.affects for one in subjects)
        ]


def study_notices(evidence: Evidence) -> Iterator[Caution]:
    """Yield what a reader must know before any number: models that are missing or simulated, an early stop,
    a judge that failed its exam, and facts left out.
    """
    results = evidence.results
    for model, message in evidence.provenance.get("left_out", {}).items():
        reason = one_line(message.strip().partition("\n")[0])
        fact = f"The results lack {one_line(model)}, which could not be run: {reason}"
        yield Caution("left out", fact, "Mend that and run again: no finished answer is asked twice.")
    if simulated := [model for model in results.models if model in results.simulated]:
        fact = "Everything here is simulated."
        if len(simulated) < len(results.models):
            fact = f"Some results are simulated: those of {listed(map(one_line, simulated))}."
        advice = "A simulated reader follows a planted rule, and says nothing about any real model."
        yield Caution("simulated", fact, advice)
    if results.stop:
        yield Caution("stopped early", early_stop.stop_notice(results.stop), early_stop.ADVICE)
    if evidence.judge and (problem := evidence.judge.problem_with_exam):
        yield Caution("judge failed", problem, "The answers that it was to read stay as the rules left them.")
    if evidence.run and (untested := list(untested_languages(evidence.run.design))):
        yield Caution("languages untested", " ".join(untested), "No result or verdict here is about those.")
    if evidence.run and (facts := list(_facts_left_out(evidence.conflicts, evidence.run.design.settings))):
        advice = evidence.run.design.settings.conflict_source.advice_on_missing_texts
        if evidence.provenance["config"].get("writer"):
            advice += " Where the writer's question was rejected, correct it in `questions.tsv`."
        yield Caution("facts left out", " ".join(facts), advice)


def _facts_left_out(given: ConflictSet, settings: DesignSettings) -> Iterator[str]:
    """Yield sentences on the facts that were not asked in some languages, or in any, for lack of a text."""
    lacking = Counter(
        language_name(tag)
        for tag in sorted({*settings.languages, *settings.question_languages})
        for conflict in given.conflicts
        if tag not in conflict.wordings
    )
    if lacking:
        counts = listed((f"{count:,} in {name}" for name, count in lacking.most_common()), _MOST_LANGUAGES)
        yield (
            "A fact is left out of each language in which it has no text: "
            f"of {len(given.conflicts):,}, that is {counts}."
        )
    if ids := given.left_out:
        yield (
            "Left out altogether, for a text in fewer than two of the study's languages: "
            f"{counted(len(ids), 'fact')} ({listed(map(one_line, ids))})."
        )
