"""Make and check a study's design, and write it with the table of queries that every model shares."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, get_args

import polars as pl

from crossneedle.config.design import DesignSettings
from crossneedle.config.prompts import NUMBER_ONLY
from crossneedle.corpus.blanks import refuse_mixed_questions
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.translation.missing import refuse_missing_articles
from crossneedle.design.experiment import Files
from crossneedle.design.handover import prompt_id
from crossneedle.design.study import Design, experiment_of
from crossneedle.domain.conflicts import BLANK
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import digest
from crossneedle.domain.tasks import Task
from crossneedle.domain.trials import haystack_kind
from crossneedle.domain.vocabulary import Template
from crossneedle.io.languages import english_name


def checked_design(settings: DesignSettings, corpus: Corpus, needle_files: Files) -> Design:
    """Return the design, or raise a `UserError` for a fault that shows without translation or model."""
    design = Design(settings, corpus, experiment_of(settings).read(settings, corpus, needle_files))
    layouts = [
        layout
        for layout in design.experiment.layouts()
        if any(haystack_kind(layout, sides) in settings.haystacks for sides in (("a", "a"), ("a", "b")))
    ]
    for language in settings.question_languages:
        _check_prompts(design, language, needle_files.get(language))
        labels = design.labels(language)
        if "label" in settings.cues and not (all(labels) and labels[0] != labels[1]):
            raise UserError(
                f"The cue `label` needs two different labels in {language} ({english_name(language)}).\n"
                "Give `labels` a text for each prompt language, as docs/guides/find-out-why.md shows."
            )
    design.experiment.check(layouts)
    return design


def _check_prompts(design: Design, language: str, file: str | Path | None) -> None:
    """Raise a `UserError` if a prompt has no text in `language`, or two prompts have the same."""
    seen: dict[Task, str] = {}
    for prompt in map(design.settings.worded_as, design.settings.prompts):
        if prompt not in (
            "open",
            NUMBER_ONLY,
            *design.settings.prompt_catalog,
            *design.experiment.phrases[language].instructions,
        ):
            raise UserError(
                f"`prompts` has {prompt}, and {file} lacks that instruction.\n"
                f"Add `{prompt}` under its `instructions`, after resources/needles/eng.yaml."
                if file
                else f"The prompt {prompt} has no text in {language} ({english_name(language)}).\n"
                "Set `prompts: [open]`, which asks the question alone. Or name a folder under `needles`, "
                f'with a file {language}.yaml that holds `instructions: {{{prompt}: "..."}}`. '
                "The target `draft_needles` drafts that file."
            )
    for prompt in design.settings.prompts:
        if (other := seen.setdefault(design.task(prompt, language), prompt)) != prompt:
            raise UserError(
                f"The prompts {other} and {prompt} have the same text in {language}, so there is nothing "
                "to compare.\nReword one, or remove it from `prompts`."
            )


def write_design(
    settings: DesignSettings, corpus: Path, needle_files: Files, design_out: Path, queries_out: Path
) -> None:
    """Read the corpus file, and write the checked design and the table of its queries."""
    articles = Corpus.load(corpus)
    refuse_missing_articles(articles, settings.languages)
    refuse_mixed_questions(articles.conflicts, settings.question_languages)
    design = checked_design(settings, articles, needle_files)
    design.save(design_out, corpus)
    query_table(design).write_parquet(queries_out)


def query_table(design: Design) -> pl.DataFrame:
    """Return a row for each trial, with its id, its factors and its prompt's digest under each template."""
    columns: dict[str, list[Any]] = {}
    for row in _query_rows(design):
        for name, value in row.items():
            columns.setdefault(name, []).append(value)
    may_be_empty = dict.fromkeys(("entity", "pack", "prompt_id", "true_value"), pl.String)
    return pl.DataFrame(columns, schema_overrides={**may_be_empty, "side": pl.Int64})


def _query_rows(design: Design) -> Iterator[dict[str, Any]]:
    """Yield a row of the table of queries for each trial, with its id and the digests of its prompt."""
    for haystack, trials in groupby(design.trials(), design.haystack):
        for trial in trials:
            conflict, task = design.conflict(trial), design.task_of(trial)
            digests = {f"{one}_digest": design.prompt(trial, one).digest for one in get_args(Template)}
            row = {
                "query": digest(trial.condition.in_ids | trial.columns)[:16],
                **trial.condition,
                **trial.columns,
                "side": trial.side,
                "entity": conflict.entity,
                "cluster": conflict.cluster,
                "kind": conflict.kind,
                "true_value": conflict.true,
                "is_blank": BLANK in conflict.wordings[trial.prompt_language].question,
                "haystack": trial.kind,
                "short": task.short,
                "expects_few_tokens": design.expects_few_tokens(trial),
                "strategy": task.strategy.name,
                "size_reached": haystack.size_reached,
                "pack": haystack.pack,
                "prompt_id": prompt_id(design, trial, digests["chat_digest"]),
            }
            sides = zip(haystack.sources, design.names(trial), design.other_names(trial), strict=True)
            for side, (source, names, others) in enumerate(sides, 1):
                row |= {f"position{side}": source.position, f"names{side}": names, f"others{side}": others}
            yield row | digests
