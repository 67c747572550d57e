"""Draft a needle file, with the translator, for each of a study's languages that has none."""

import json
from collections.abc import Callable
from pathlib import Path

from crossneedle.config.schema import Study
from crossneedle.corpus.phrases import SHIPPED, PhraseReader, language_of, needle_file
from crossneedle.corpus.translation.targets import target
from crossneedle.design.needles import Needles, read_needles
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.inference.translation.attempts import Passage
from crossneedle.inference.translation.translator import Translator
from crossneedle.io.files import write_text
from crossneedle.io.text import listing


def wanted_passages(study: Study) -> list[Passage]:
    """Return the English instructions, questions and needles for each language that has no needle file."""
    languages = _languages_without_needles(study)
    if not languages:
        return []
    lacking = [
        line
        for line, value in (
            ("needles: needles", study.needles),
            ("translator: madlad400-3b", study.translator),
        )
        if value is None
    ]
    if lacking:
        raise UserError(
            f"To draft needles in {', '.join(languages)}, the config must name a folder for them and a "
            "translator. Add:\n" + "\n".join(f"  {line}" for line in lacking)
        )
    english = _english(study)
    texts = [*english.instructions.values()]
    texts += [
        text for category in english.categories.values() for text in (category.question, *category.needles)
    ]
    return [Passage(text, language, is_template=True) for language in languages for text in texts]


def draft_needles(study: Study, translator: Translator, unfinished: Path) -> None:
    """Write a needle file for each language that has none, from the stored translations.

    A draft with a sentence missing goes into the folder `unfinished`, where no study reads it, and raises.
    """
    passages = wanted_passages(study)
    assert study.needles is not None
    translator.refuse_unasked(passages)
    problems = []
    for language in dict.fromkeys(passage.language for passage in passages):
        results = {one.text: translator.result(one) for one in passages if one.language == language}
        good = {english: result.text for english, result in results.items() if result.good}
        draft = unfinished / f"{language}.yaml"
        write_text(draft, _as_yaml(_english(study), language, translator.description, good.get))
        faults = [f"  {result.fault}: {english}" for english, result in results.items() if not result.good]
        if faults := faults or _faults_as_a_file(study, draft, language):
            problems += [
                f"{study.translator} could not draft all of the needles in {language}:",
                *faults,
                f"The rest is in {draft}. Copy it into {study.needles} and finish it, or name another "
                "`translator`.",
            ]
        else:
            _publish(draft, study.needles / draft.name)
    if problems:
        raise UserError("\n".join(problems))


def _languages_without_needles(study: Study) -> list[str]:
    own = listing(study.needles) if study.needles and study.needles.exists() else []
    present = {language_of(path) for path in (*own, *listing(SHIPPED))}
    return sorted({*study.languages, *study.question_languages} - present)


def _english(study: Study) -> Needles:
    """Return the English needles that drafts are translated from: the user's, or else the shipped ones."""
    folder = study.needles if study.needles and study.needles.exists() else None
    return _read(study, needle_file(SOURCE_LANGUAGE, folder), SOURCE_LANGUAGE)


def _read(study: Study, path: Path, language: str) -> Needles:
    """Read a language's file. It has needles only in a study whose conflicts are placed as needles."""
    if study.conflict_source.placement == "needles":
        return read_needles(path, language)
    return Needles(**vars(PhraseReader(path, language).phrases()), categories={})


def _as_yaml(
    english: Needles, language: str, translator: str, translated: Callable[[str], str | None]
) -> str:
    """Return the text of a drafted needle file, with each sentence's English in a comment above it."""

    def entry(start: str, source: str) -> list[str]:
        indent = " " * (len(start) - len(start.lstrip()))
        # A JSON string is a YAML string, whatever a model has put into it.
        return [f"{indent}# {source}", f"{start} {json.dumps(translated(source) or '', ensure_ascii=False)}"]

    content = "Needles and questions" if english.categories else "Instructions"
    lines = [
        f"# {content} in {target(language).name}, machine-translated by {translator}.",
        "# Have a speaker check each against the English above it, and then write `provenance: reviewed`.",
        "provenance: draft",
        f'joiner: "{target(language).joiner}"',
        "instructions:",
    ]
    for name, instruction in english.instructions.items():
        lines += entry(f"  {name}:", instruction)
    lines += ["categories:"] if english.categories else []
    for name, category in english.categories.items():
        lines += [f"  {name}:", *entry("    question:", category.question), "    needles:"]
        lines += [line for needle in category.needles for line in entry("      -", needle)]
    return "\n".join(lines) + "\n"


def _faults_as_a_file(study: Study, draft: Path, language: str) -> list[str]:
    """Return the error that reading the draft gives, as when two needles came back as one sentence."""
    try:
        _read(study, draft, language)
    except UserError as error:
        return [f"  {error}"]
    return []


def _publish(draft: Path, path: Path) -> None:
    """Move a finished draft into the user's `needles` folder. It never replaces a file."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(draft.read_bytes())
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. The draft is in {draft}.") from None
    draft.unlink()
    print(f"Drafted {path}. It counts as an unreviewed draft until it says `provenance: reviewed`.")
