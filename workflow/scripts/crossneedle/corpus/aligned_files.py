"""Which files of a folder without a manifest are its languages, and which names each line's document."""

import functools
import re
from collections.abc import Collection
from pathlib import Path

from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.languages import language_named_by
from crossneedle.io.text import listing

_NO_PLAIN_TEXT = re.compile(
    r"\.([ct]sv|jsonl?|parquet|xlsx|xml|sgm|md|gz|zip|bak|docs|docids?)$", re.IGNORECASE
)
_MAY_BE_ENGLISH = re.compile(r"(?<![a-z])(en|eng|english)(?![a-z])", re.IGNORECASE)
_DOCUMENT_IDS = re.compile(r"document_ids(\.\w+)?|.+\.(docs|docids?)", re.IGNORECASE)
# As sacreBLEU saves a test set.
_SIDE_OF_A_PAIR = re.compile(r"\b(?P<src>[a-z]{2})-(?P<ref>[a-z]{2})\.(?P<side>src|ref)$")
_PAIR = re.compile(r"\b[a-z]{2}-[a-z]{2}\b")
_TAG_AMONG_WORDS = re.compile(r"(?<![^\W_])[a-z]{2,3}(?:[_-](?:[A-Z][a-z]{3}|[A-Z]{2}))?(?![^\W_])")
_language_named_by = functools.cache(language_named_by)


def language_files(folder: Path, languages: Collection[str]) -> dict[str, list[Path]]:
    """The files of English, which comes first, and of those of `languages` that have any."""
    found: dict[str, list[Path]] = {language: [] for language in (SOURCE_LANGUAGE, *languages)}
    texts = _texts_in(folder)
    # Looking up the names of thousands of articles would take minutes.
    for path in texts if _may_be_aligned(texts) else ():
        if language := _language_of(path.name, found):
            found[language].append(path)
    if not found[SOURCE_LANGUAGE]:
        below = [path for path in listing(folder) if path.is_dir() and _may_be_aligned(_texts_in(path))]
        raise UserError(
            f"{folder} has no manifest.tsv, manifest.csv or manifest.xlsx, and no English file with a "
            "sentence on each line, such as eng.txt or eng_Latn.devtest. "
            + (
                f"Name the folder that holds such files, as {below[-1]} may."
                if below
                else "Add a manifest, after the example in resources/corpora/example, or such files."
            )
        )
    return {language: paths for language, paths in found.items() if paths}


def documents_file(english: Path) -> Path | None:
    """FLORES and NTREX keep it in the folder above."""
    folder = english.parent
    splits = {f"metadata_{part}.tsv" for part in (*re.split("[._-]", english.name), folder.name)}
    beside = [
        path
        for path in listing(folder)
        if path.name in ("metadata.tsv", *splits) or _DOCUMENT_IDS.fullmatch(path.name)
    ]
    above = [folder.resolve().parent / name for name in (*sorted(splits), "DOCUMENT_IDS.tsv")]
    return next((path for path in (*beside, *above) if path.is_file()), None)


def _texts_in(folder: Path) -> list[Path]:
    return [path for path in listing(folder) if not path.is_dir() and not _NO_PLAIN_TEXT.search(path.name)]


def _may_be_aligned(texts: list[Path]) -> bool:
    return any(_MAY_BE_ENGLISH.search(path.name) for path in texts)


def _language_of(name: str, wanted: Collection[str]) -> str | None:
    """The last that the name holds. Only `wanted` count, since dev, src and wmt are languages' tags too."""
    name = _SIDE_OF_A_PAIR.sub(lambda pair: pair[pair["side"]], name)
    for part in reversed(name.replace("zho_simpl", "zho_Hans").replace("zho_trad", "zho_Hant").split(".")):
        tags = [part] if _language_named_by(part) else _TAG_AMONG_WORDS.findall(_PAIR.sub("", part))
        for language in map(_language_named_by, reversed(tags)):
            if language in wanted:
                return language
    return None
