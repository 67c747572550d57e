"""Make a study's design from its corpus and needle files."""

from collections.abc import Mapping
from pathlib import Path

from crossneedle.core.errors import UserError
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.needles import read_needles
from crossneedle.design.queries import query_table
from crossneedle.design.study import Design, DesignSettings
from crossneedle.inputs.languages import english_name, is_in_latin_letters


def checked_design(
    settings: DesignSettings, corpus: Corpus, needle_files: Mapping[str, str | Path]
) -> Design:
    """Raises for every fault of the design that can be seen without a translation or a model."""
    needles = {language: read_needles(Path(path), language) for language, path in needle_files.items()}
    design = Design(settings, corpus, needles)
    if next(design.recipes(), None) is None:
        raise UserError(
            f"`layouts: {settings.layouts}` gives conflicting layouts alone, and `haystacks` asks for none "
            "of those, so the study is empty.\nAdd bilingual_conflict to `haystacks`, or set `layouts: all`."
        )
    _check_native_names(design, needle_files)
    _check_prompts(design, needle_files)
    design.check_sizes()
    return design


def _check_native_names(design: Design, needle_files: Mapping[str, str | Path]) -> None:
    for language in design.settings.languages if "native" in design.settings.name_scripts else ():
        if not design.needles[language].native_names and not is_in_latin_letters(language):
            raise UserError(
                f"`name_scripts` has native, and {needle_files[language]} does not spell the names in the "
                f"script of {english_name(language)}.\n"
                "Add `native_names` to it, after resources/needles/rus.yaml, or use `name_scripts: [latin]`."
            )


def _check_prompts(design: Design, needle_files: Mapping[str, str | Path]) -> None:
    settings = design.settings
    for language in settings.asked_in(*settings.languages):
        if "warned" in settings.prompts and "warned" not in design.needles[language].instructions:
            raise UserError(
                f"`prompts` has warned, and {needle_files[language]} lacks that instruction.\n"
                "Add `warned` under its `instructions`, after resources/needles/eng.yaml."
            )
        seen: dict[str, str] = {}
        for prompt in settings.prompts:
            if (other := seen.setdefault(design.instructed("?", prompt, language), prompt)) != prompt:
                raise UserError(
                    f"The prompts {other} and {prompt} have the same text in {language}, so there is nothing "
                    "to compare.\nReword one, or remove it from `prompts`."
                )


def write_design(
    settings: DesignSettings,
    corpus: Path,
    needle_files: Mapping[str, str | Path],
    design_out: Path,
    queries_out: Path,
) -> None:
    design = checked_design(settings, Corpus.load(corpus), needle_files)
    design.save(design_out, corpus)
    query_table(design).write_parquet(queries_out)
