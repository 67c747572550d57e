"""Draft a needle file, with the translator, for each of a study's languages that has none.

A needle is a sentence that is planted among a prompt's articles to give the answer. A needle file has one
language's needles, questions and instructions.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from crossneedle.config.schema import Study
from crossneedle.corpus.phrases import SHIPPED, Phrases, language_of, needle_file
from crossneedle.corpus.translation.targets import target
from crossneedle.design.study import experiment_of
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
    texts = [text for _, text in _outline(_english(study).to_translate()) if text is not None]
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
        write_text(
            draft, _as_yaml(_english(study), language, translator.model.identity.description, good.get)
        )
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


def _english(study: Study) -> Phrases:
    """Return the English needles that drafts are translated from: the user's, or else the shipped ones."""
    folder = study.needles if study.needles and study.needles.exists() else None
    return experiment_of(study).read_file(needle_file(SOURCE_LANGUAGE, folder), SOURCE_LANGUAGE)


def _outline(
    sentences: Mapping[str, Any] | Sequence[str], indent: str = ""
) -> Iterator[tuple[str, str | None]]:
    """Yield the start of each YAML line of nested `sentences`, with its sentence or, for a heading, None."""
    if not isinstance(sentences, Mapping):
        yield from ((f"{indent}-", sentence) for sentence in sentences)
        return
    for key, inner in sentences.items():
        if isinstance(inner, str):
            yield f"{indent}{key}:", inner
        else:
            yield f"{indent}{key}:", None
            yield from _outline(inner, f"{indent}  ")


def _as_yaml(
    english: Phrases, language: str, translator: str, translated: Callable[[str], str | None]
) -> str:
    """Return the text of a drafted needle file, with each sentence's English in a comment above it."""
    lines = [
        f"# {english.drafted_as} in {target(language).name}, machine-translated by {translator}.",
        "# Have a speaker check each against the English above it, and then write `provenance: reviewed`.",
        "provenance: draft",
        f'joiner: "{target(language).joiner}"',
    ]
    for start, sentence in _outline(english.to_translate()):
        if sentence is None:
            lines.append(start)
            continue
        indent = " " * (len(start) - len(start.lstrip()))
        # A JSON string is a YAML string, whatever a model has put into it.
        quoted = json.dumps(translated(sentence) or "", ensure_ascii=False)
        lines += [f"{indent}# {sentence}", f"{start} {quoted}"]
    return "\n".join(lines) + "\n"


def _faults_as_a_file(study: Study, draft: Path, language: str) -> list[str]:
    """Return any error from reading the draft as a needle file, as when two needles came back identical."""
    try:
        experiment_of(study).read_file(draft, language)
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
