"""Make a study's design from its corpus and its languages' files."""

from collections.abc import Mapping
from pathlib import Path

from crossneedle.config.design import DesignSettings
from crossneedle.corpus.checks import Demands
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.translation.missing import refuse_missing_articles
from crossneedle.design.paper.vocabulary import DEMANDS
from crossneedle.design.queries import query_table
from crossneedle.design.study import Design, experiment_of
from crossneedle.domain.errors import UserError
from crossneedle.domain.tasks import Task
from crossneedle.domain.trials import haystack_kind
from crossneedle.io.languages import english_name

Files = Mapping[str, str | Path]


def demands_of(settings: DesignSettings) -> Demands:
    return DEMANDS if settings.is_the_papers else Demands()


def checked_design(settings: DesignSettings, corpus: Corpus, needle_files: Files) -> Design:
    """Raises for every fault of the design that can be seen without a translation or a model."""
    design = Design(settings, corpus, experiment_of(settings).read(settings, corpus, needle_files))
    layouts = [
        layout
        for layout in design.experiment.layouts()
        if any(haystack_kind(layout, sides) in settings.haystacks for sides in (("a", "a"), ("a", "b")))
    ]
    if settings.is_the_papers and not layouts:
        raise UserError(
            f"`layouts: {settings.layouts}` gives conflicting layouts alone, and `haystacks` asks for none "
            "of those, so the study is empty.\nAdd bilingual_conflict to `haystacks`, or set `layouts: all`."
        )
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
    seen: dict[Task, str] = {}
    for prompt in map(design.settings.worded_as, design.settings.prompts):
        if prompt not in (
            "open",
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
    articles = Corpus.load(corpus)
    refuse_missing_articles(articles, settings.languages)
    design = checked_design(settings, articles, needle_files)
    design.save(design_out, corpus)
    query_table(design).write_parquet(queries_out)
