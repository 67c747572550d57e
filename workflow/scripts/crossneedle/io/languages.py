"""Turn language tags and names, as people write them, into one canonical tag, and describe that language.

The canonical tag is the ISO 639-3 code, with a script or a region only where it tells two varieties apart.
"""

import functools
import re
import unicodedata

from crossneedle.domain.errors import UserError

# Everyday tags, which are known to be canonical without loading the registry.
_COMMON = re.compile(
    "arb|ben|bul|cmn|deu|ell|eng|fra|heb|hin|ind|jpn|kor|pol|por|rus|spa|srp-Cyrl|srp-Latn|swa|swe|tur|ukr|vie"
)
_RIGHT_TO_LEFT = frozenset({"Adlm", "Arab", "Aran", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa"})


def canonical(tag: object) -> str:
    """Return the canonical tag for a tag or a name, such as "deu" for "de". Raises `UserError` if unknown."""
    # YAML 1.1 reads a bare `no` as false.
    written = "no" if tag is False else tag
    if not isinstance(written, str) or not written.strip() or len(written) > 80:
        raise UserError(
            f"{str(tag)[:80]!r} is not a language. Write a tag such as deu, or a name such as German."
        )
    return written if _COMMON.fullmatch(written) else _resolved(written)


def language_named_by(name: str) -> str | None:
    """Return the canonical tag that a file or folder is named after, or None if `name` is no language."""
    try:
        return canonical(name)
    except UserError:
        return None


@functools.cache
def _resolved(written: str) -> str:
    """Look up a tag or a name in the registry, which is imported only now because that is slow."""
    from crossneedle.io.language_registry import resolve

    return resolve(" ".join(unicodedata.normalize("NFKC", written).split()))


def english_name(tag: str) -> str:
    """Return the language's name in English, such as "German"."""
    from crossneedle.io.language_registry import name_of

    return name_of(canonical(tag))


@functools.cache
def script(tag: str) -> str:
    """Return the ISO 15924 code of the language's script, such as Latn, Hans or Jpan."""
    from crossneedle.io.language_registry import usual_script

    language = canonical(tag)
    named = re.search("-([A-Z][a-z]{3})", language)
    return named[1] if named else usual_script(language[:3])


def is_in_latin_letters(tag: str) -> bool:
    """Return whether the language is written in the Latin script."""
    return script(tag) == "Latn"


def is_right_to_left(tag: str) -> bool:
    """Return whether the language is written from right to left."""
    return script(tag) in _RIGHT_TO_LEFT


def bcp47(tag: str) -> str:
    """Return the tag that browsers know, for HTML's `lang`."""
    from crossneedle.io.language_registry import web_tag

    return web_tag(canonical(tag))
