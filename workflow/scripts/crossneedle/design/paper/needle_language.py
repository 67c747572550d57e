"""Check that a user's needle file is in the language that it is named for."""

from collections.abc import Mapping
from pathlib import Path

from crossneedle.corpus.phrases import SHIPPED, fill
from crossneedle.corpus.writing import is_in_script
from crossneedle.design.paper.needles import Needles, shipped_needles
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.languages import english_name, script
from crossneedle.io.notices import notice


def check_languages(files: Mapping[Path, Needles]) -> None:
    # English last: of two files with the same sentences, it is the likelier original.
    for path, needles in sorted(files.items(), key=lambda file: file[1].language == SOURCE_LANGUAGE):
        if path.parent == SHIPPED:
            continue
        for other in (*files.values(), *shipped_needles()):
            # Two varieties of one language may well have the same sentences.
            if other.language[:3] != needles.language[:3]:
                _check_copies(path, needles, other)
        _check_script(path, needles)


def _check_copies(path: Path, needles: Needles, other: Needles) -> None:
    surely_its_own = {one for shipped in shipped_needles([needles.language[:3]]) for one in shipped.sentences}
    suspect = set(other.sentences) - surely_its_own
    shared = [sentence for sentence in needles.sentences if sentence in suspect]
    if not shared:
        return
    message = (
        f"{path} is named for {english_name(needles.language)}, but {len(shared)} of its "
        f"{len(needles.sentences)} sentences are those of {english_name(other.language)}, "
        f"such as: {shared[0]}"
    )
    if other.language[:3] == SOURCE_LANGUAGE or set(needles.statements) <= set(shared):
        raise UserError(f"{message}\nTranslate them, or name the file for the language that it is in.")
    # Neighbours, such as Bosnian and Croatian, can share some.
    notice(message)


def _check_script(path: Path, needles: Needles) -> None:
    expected = script(needles.language)
    # English words, such as CEO, are at home in many scripts.
    loans = " ".join(shipped_needles([SOURCE_LANGUAGE])[0].sentences)
    for sentence in needles.sentences:
        if not is_in_script(fill(sentence), expected, loans):
            raise UserError(
                f"{path} is named for {english_name(needles.language)}, but this sentence is not in its "
                f"script ({expected}): {sentence}\nTranslate it. If the script is meant, put it in the "
                "language's tag, as in hin-Latn."
            )
