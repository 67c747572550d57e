"""List the parts of a path that could name a language. Most do not: nearly any short word is some code."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from babel import localedata

from crossneedle.corpus.documents.suffixes import split_suffix
from crossneedle.io.language_registry import meanings
from crossneedle.io.languages import bcp47

# Docusaurus keeps the translations of docs/ in i18n/de/docusaurus-plugin-content-docs/current/.
_DOCUSAURUS = (
    (re.compile(r"docusaurus-plugin-content-docs/current/"), "docs/"),
    (re.compile(r"docusaurus-plugin-content-docs/(?=version-)"), "versioned_docs/"),
    (re.compile(r"docusaurus-plugin-content-pages/"), "src/pages/"),
    (re.compile(r"docusaurus-plugin-content-(?:docs-)?([\w-]+)/(?:current/)?"), r"\1/"),
)
_HOLDS_TRANSLATIONS = re.compile(
    r"_?(?:i18n|l10n|locales?|translat(?:ions?|ed)|langs?|languages?)", re.IGNORECASE
)
_SEPARATOR = re.compile(r"[._ -]+")
_IN_BRACKETS = re.compile(r"(.+?) ?[(\[]([^()\[\]]+)[)\]]")
_SHAPE = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?|[^\W\d_]{4,}", re.IGNORECASE)
_FILE = -1


@dataclass(frozen=True, order=True)
class TagPlace:
    """Where in a path a tag stands."""

    # Which folder, counted from the top, or -1 for the file's name.
    part: int
    # "*" for the whole of that name, ".*" for its end after a dot, "*-" for its start before a hyphen.
    form: str

    @property
    def is_in_file_name(self) -> bool:
        """Return whether the tag is in the name of the file, and not of a folder."""
        return self.part == _FILE

    @property
    def is_among_words(self) -> bool:
        """Return whether the tag is set off as the words of a name are."""
        return self.form.strip("*") in ("-", "_", " ")


@dataclass(frozen=True)
class PathTag:
    """A part of a path that is spelled as a language is."""

    place: TagPlace
    written: str
    # Several where only the text can decide, as for Serbian's two scripts.
    languages: tuple[str, ...]
    # What is left of its folder's or file's name without it.
    rest: str

    @property
    def is_usual(self) -> bool:
        """Return whether software is translated into this language, or the tag has a script."""
        shape = _SHAPE.fullmatch(self.written)
        code = bcp47(self.languages[0]).partition("-")[0]
        return len(code) == 2 or localedata.exists(code) or bool(shape and shape[2])


@cache
def _parts_of(file: str) -> tuple[str, ...]:
    """Return the names of a path's folders, and that of its file without the suffix."""
    path = unicodedata.normalize("NFC", file)
    for pattern, source in _DOCUSAURUS:
        path = pattern.sub(source, path)
    *folders, name = path.split("/")
    return (*folders, split_suffix(name)[0])


def page_name(file: str, *tags: PathTag) -> str:
    """Return a path without its suffix, without `tags`, and without a folder such as i18n/ that holds one."""
    parts = list(_parts_of(file))
    for tag in tags:
        parts[tag.place.part] = tag.rest
        if not tag.rest and tag.place.part > 0 and _HOLDS_TRANSLATIONS.fullmatch(parts[tag.place.part - 1]):
            parts[tag.place.part - 1] = ""
    return "/".join(filter(None, parts)) or "index"


def tags_in(file: str) -> Iterator[PathTag]:
    """Yield every part of a path that is spelled as a language is."""
    *folders, stem = _parts_of(file)
    for part, name in (*enumerate(folders), (_FILE, stem)):
        for form, written, rest in _tags_in_name(name):
            yield PathTag(TagPlace(part, form), written, _languages(written), rest)


@cache
def _tags_in_name(name: str) -> list[tuple[str, str, str]]:
    """Return the form, the tag and the rest for a name that is a tag, and for the longest tag at each end."""
    if _languages(name) and _is_one_tag(name):
        return [("*", name, "")]
    if (bracketed := _IN_BRACKETS.fullmatch(name)) and _languages(bracketed[2]):
        return [("(*)", bracketed[2], bracketed[1])]
    cuts = [(name[: cut.start()], cut[0], name[cut.end() :]) for cut in _SEPARATOR.finditer(name)]
    ends = [(f"{cut}*", right, left) for left, cut, right in cuts[-3:] if left and _is_affix(right, cut)]
    starts = [(f"*{cut}", left, right) for left, cut, right in cuts[:3] if right and _is_affix(left, cut)]
    whole = [("*", name, "")] if _languages(name) else []
    return whole + ends[:1] + starts[-1:]


def _is_affix(written: str, separator: str) -> bool:
    """Return whether the end or start of a name, which `separator` parts from the rest, can be a tag."""
    return bool(_languages(written)) and (separator not in written or _is_one_tag(written))


def _is_one_tag(written: str) -> bool:
    """Return whether a tag is no chance pair of words, as "to-de" in "how-to-de" is."""
    shape = _SHAPE.fullmatch(written)
    if not shape or not shape[3]:
        return True
    return any(
        localedata.exists(f"{shape[1]}{script}_{shape[3]}") for script in ("", "_Hans", "_Hant", "_Latn")
    )


@cache
def _languages(written: str) -> tuple[str, ...]:
    """Return the languages for which a word may stand."""
    # Chinese is filed under its bare code in either script.
    if written.lower() in ("zh", "zho", "chinese"):
        return ("cmn", "cmn-Hant")
    return meanings(written) if _SHAPE.fullmatch(written) else ()
