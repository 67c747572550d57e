"""Work out where a folder's paths give the language, from all of them together and from their text.

The place in the paths that pairs the most files is tried first, and the others only on the files that are
left. A tag there counts if the text bears it out, or if its files pair with those of another language.
What has no tag is in the language of its text.
"""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from crossneedle.corpus.documents.model import PageFile, Skipped
from crossneedle.corpus.documents.samples import TextSamples, spread
from crossneedle.corpus.documents.tags import PathTag, TagPlace, page_name, tags_in
from crossneedle.corpus.identification import by_script, can_identify, is_in_language
from crossneedle.io.languages import bcp47, english_name

WRONG_LANGUAGE = "is not in the language that its path says"
_NO_LANGUAGE = "has no language in its path"
_ABOUT_THE_FOLDER = re.compile(r"readme|licen[sc]e|copying|changelog|contributing|robots", re.IGNORECASE)
# If this many files without a tag agree, the others are taken to be in their language too.
_ENOUGH_TO_AGREE = 12


@dataclass(frozen=True)
class _TagGroup:
    """The files that have one language's tag at one place."""

    tag: PathTag
    # By file, the name of its page.
    names: dict[str, str]

    @property
    def sample(self) -> Sequence[str]:
        """Return a few of the files."""
        return spread(list(self.names))


def assign_languages(folder: Path, files: Sequence[str]) -> tuple[list[PageFile], list[Skipped]]:
    """Return the files that have a language, those with a tag first, and the others with the reason."""
    layout = _FolderLayout(folder, files)
    layout.take_tagged()
    layout.take_untagged()
    return layout.found, layout.skipped


class _FolderLayout:
    """A folder's files while they get their languages."""

    def __init__(self, folder: Path, files: Sequence[str]) -> None:
        self.found: list[PageFile] = []
        self.skipped: list[Skipped] = []
        self._samples = TextSamples(folder)
        self._left = {file: list(tags_in(file)) for file in files}
        # By a page's name in lower case, the files that may hold it.
        self._holders: dict[str, list[str]] = defaultdict(list)
        for file in files:
            self._holders[page_name(file).casefold()].append(file)
        self._taken_names: set[str] = set()

    def take_tagged(self) -> None:
        """Give a language to each file whose path has a tag that counts."""
        places = {tag.place for tags in self._left.values() for tag in tags}
        for place in sorted(places, key=self._strength, reverse=True):
            groups = self._groups_at(place)
            twins = self._twins(groups)
            confirmed = [self._is_confirmed(group) and not self._is_part_of_names(group) for group in groups]
            for group in itertools.compress(groups, confirmed):
                self._take(group)
            for group, others, is_taken in zip(groups, twins, confirmed, strict=True):
                if not is_taken and not self._is_part_of_names(group):
                    self._judge(group, others, is_established=any(confirmed))

    def _strength(self, place: TagPlace) -> tuple[int, int, int, bool, TagPlace]:
        """Return what ranks a place: its languages that the text confirms, its pairs, and then its files."""
        groups = [group for group in self._groups_at(place) if group.tag.is_usual]
        pages = Counter(name for group in groups for name in set(map(str.casefold, group.names.values())))
        paired = sum(count for count in pages.values() if count > 1)
        confirmed = sum(map(self._is_confirmed, groups)) if paired else 0
        return confirmed, paired, pages.total(), place.form == "*", place

    def _groups_at(self, place: TagPlace) -> list[_TagGroup]:
        """Return the files that are left and have a tag at `place`, by its language."""
        tagged: dict[tuple[str, ...], dict[str, PathTag]] = defaultdict(dict)
        for file, tags in self._left.items():
            for tag in tags:
                if tag.place == place:
                    tagged[tag.languages][file] = tag
        return [self._group_of(tags) for tags in tagged.values()]

    def _group_of(self, tags: dict[str, PathTag]) -> _TagGroup:
        """Return the group of these files. Where most repeat the tag, as in de/returns.de.md, both go."""
        echoes = {
            file: [
                other
                for other in self._left[file]
                if other.place.is_in_file_name != tag.place.is_in_file_name
                and other.languages[0][:3] == tag.languages[0][:3]
            ][:1]
            for file, tag in tags.items()
        }
        repeats = 2 * sum(map(bool, echoes.values())) > len(tags)
        names = {file: page_name(file, tag, *(echoes[file] if repeats else ())) for file, tag in tags.items()}
        return _TagGroup(next(iter(tags.values())), names)

    def _is_part_of_names(self, group: _TagGroup) -> bool:
        """Return whether the translations keep this tag too, as de/hr/leave.md does that of hr/leave.md."""
        kept = sum(page_name(file).casefold() in self._taken_names for file in group.names)
        return 2 * kept > len(group.names)

    def _twins(self, groups: list[_TagGroup]) -> list[list[str]]:
        """Return for each group some other files with its pages' names, or none unless most have one."""
        holders: dict[str, list[str]] = defaultdict(list)
        for group in groups:
            for file, name in group.names.items():
                holders[name.casefold()].append(file)
        found = []
        for group in groups:
            by_page = [
                [file for file in (*holders[name], *self._holders.get(name, ())) if file not in group.names]
                for name in dict.fromkeys(map(str.casefold, group.names.values()))
            ]
            paired = [files for files in by_page if files]
            found.append(paired[len(paired) // 2] if 2 * len(paired) > len(by_page) else [])
        return found

    def _language_of(self, group: _TagGroup) -> str:
        """Return the language for which a group's tag stands."""
        choices = group.tag.languages
        if len(choices) == 1:
            return choices[0]
        return by_script(" ".join(map(self._samples.text, group.sample)), choices)

    def _is_confirmed(self, group: _TagGroup) -> bool:
        """Return whether the text of any of a group's sampled files is found to be in its language."""
        language = self._language_of(group)
        found = map(self._samples.language, group.sample)
        return can_identify(language) and any(one and one[:3] == language[:3] for one in found)

    def _judge(self, group: _TagGroup, twins: list[str], *, is_established: bool) -> None:
        """Take an unconfirmed group's files, skip them, or leave them because their tag is a mere word.

        A place is established if the text confirms another language there.
        """
        language = self._language_of(group)
        found = self._samples.main_language(group.sample)
        texts = [self._samples.text(file) for file in group.sample if self._samples.language(file)]
        fits = not found or any(is_in_language(text, language, [found]) for text in texts)
        # Pages that nobody has translated yet are in the language of their twins.
        is_copy = bool(found) and any(self._samples.language(twin) == found for twin in twins)
        is_translation = bool(twins) and not is_copy
        # One such file proves nothing where the tag may be a word: sign-in.md stands beside sign.md.
        is_untranslated = is_copy and (len(group.names) > 1 or not group.tag.place.is_among_words)
        is_likely = fits and can_identify(language) and (bool(found) or not group.tag.place.is_among_words)
        if not group.tag.is_usual:
            if fits and is_translation and is_established:
                fix = f"If '{group.tag.written}' is a language, add its script, as in {language}-Latn."
                self._skip(list(group.names), _NO_LANGUAGE, fix)
        elif (fits and is_translation) or (is_established and (is_untranslated or is_likely)):
            self._take(group)
        elif is_translation and found:
            self._skip(list(group.names), WRONG_LANGUAGE, wrong_language(language, found))

    def _take(self, group: _TagGroup) -> None:
        """Give a group's files their language."""
        language = self._language_of(group)
        for file, name in group.names.items():
            del self._left[file]
            self.found.append(PageFile(name, language, file))
            self._holders[name.casefold()].append(file)
            self._taken_names.add(name.casefold())

    def _skip(self, files: Sequence[str], reason: str, detail: str) -> None:
        """Leave files out."""
        for file in files:
            del self._left[file]
            self.skipped.append(Skipped(file, reason, detail))

    def take_untagged(self) -> None:
        """Take files without a tag that pair with others, or that are enough to be a language of the site."""
        sizes = Counter(file.language for file in self.found)
        groups = self._by_language_of_text()
        largest = max([*sizes.values(), *map(len, groups.values())], default=0)
        for language, files in groups.items():
            names = self._names_below_root(files)
            paired = [file for file in files if names[file].casefold() in self._taken_names]
            pages = [file for file in files if not _ABOUT_THE_FOLDER.fullmatch(names[file].split("/")[-1])]
            if any(tagged[:3] == language[:3] for tagged in sizes):
                taken = paired if language in sizes or 2 * len(paired) > max(sizes.values()) else []
            else:
                taken = [*paired, *pages] if 2 * len(pages) >= largest or 2 * len(paired) >= largest else []
            for file in dict.fromkeys(taken):
                del self._left[file]
                self.found.append(PageFile(names[file], language, file))
        fix = "If it is a page, move it into its language's folder, or name it as in returns.en.md."
        self._skip(list(self._left), _NO_LANGUAGE, fix)

    def _by_language_of_text(self) -> dict[str, list[str]]:
        """Return the files that are left, by the language that they declare or are written in."""
        files = list(self._left)
        found = {file: self._samples.claimed_language(file) for file in spread(files, _ENOUGH_TO_AGREE)}
        if len({language[:3] for language in found.values() if language}) != 1:
            found = {file: self._samples.claimed_language(file) for file in files}
        counts = Counter(filter(None, found.values()))
        # Some pages may say en-US where others say nothing.
        variety = {language[:3]: language for language, _ in reversed(counts.most_common())}
        groups: dict[str, list[str]] = defaultdict(list)
        for file in files if counts else ():
            language = found.get(file) or counts.most_common(1)[0][0]
            groups[language if "Han" in language else variety[language[:3]]].append(file)
        return groups

    def _names_below_root(self, files: Sequence[str]) -> dict[str, str]:
        """Return the pages' names, without the leading folders whose removal pairs the most of them."""
        names = {file: page_name(file) for file in files}
        roots = Counter({"": 0})
        for name in names.values():
            roots.update(root for root in _roots(name) if name[len(root) :].casefold() in self._taken_names)
        best = max(roots, key=lambda root: (roots[root], -len(root)))
        return {file: name.removeprefix(best) for file, name in names.items()}


def _roots(name: str) -> Iterator[str]:
    """Yield "", and then each run of a name's leading folders with its last slash."""
    yield ""
    yield from (name[: slash.end()] for slash in re.finditer("/", name))


def wrong_language(said: str, found: str) -> str:
    """Return the cause and the fix for a file whose path says another language than its text is in."""
    return (
        f"Its path says {english_name(said)}, but its text reads as {english_name(found)}. Put the right "
        f"text there, or write {bcp47(found)} in its path."
    )
