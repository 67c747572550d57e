"""Find the articles and conflicts that lack a language, and add their translations to a corpus."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crossneedle.config.schema import Study
from crossneedle.corpus.model import Article, Corpus
from crossneedle.corpus.translation.missing import (
    missing_articles,
    missing_conflicts,
)
from crossneedle.corpus.translation.plain_files import (
    PlainFile,
    TranslatedParagraph,
    conflict_path,
    plain_path,
    read_plain_file,
    users_paragraphs,
)
from crossneedle.design.study import experiment_of
from crossneedle.domain.conflicts import VALUE, Conflict, ConflictSet
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.inference.translation.attempts import Passage
from crossneedle.inference.translation.translator import Translator
from crossneedle.inference.translation.wordings import parts_of, wording_from_parts


@dataclass(frozen=True)
class Version:
    """An article or conflict in a language that it lacks, with what the user has written of it."""

    of: Article | Conflict
    language: str
    path: Path
    parts: Sequence[Passage]
    on_disk: PlainFile
    corrections: dict[int, TranslatedParagraph]
    unused: tuple[TranslatedParagraph, ...]

    @property
    def passages(self) -> dict[int, Passage]:
        """Return the parts that the user has not corrected, by paragraph number."""
        numbered = enumerate(self.parts, start=1)
        return {number: part for number, part in numbered if number not in self.corrections}

    def paragraphs(self, translator: Translator) -> tuple[TranslatedParagraph, ...]:
        """Return all of its paragraphs in order: the user's corrections, and otherwise the translator's."""
        paragraphs = dict(self.corrections)
        for number, passage in self.passages.items():
            result = translator.result(passage)
            state = "machine" if result.good else "rejected"
            paragraphs[number] = TranslatedParagraph(
                number, passage.text, result.text, state, result.fault or ""
            )
        return tuple(paragraphs[number] for number in sorted(paragraphs))


def lacking_versions(study: Study, corpus: Corpus) -> list[Version]:
    """Return a version for each article or conflict and each of the study's languages that it lacks."""
    versions = []
    for article, language in missing_articles(corpus, study.languages):
        parts = [Passage(text, language) for text in article.paragraphs[SOURCE_LANGUAGE]]
        versions.append(_version(study, article, language, plain_path(study, language, article.id), parts))
    for conflict, language in missing_conflicts(corpus, study):
        parts = parts_of(conflict, corpus.conflicts.values[conflict.id], language)
        versions.append(
            _version(study, conflict, language, conflict_path(study, language, conflict.id), parts)
        )
    return versions


def _version(
    study: Study, of: Article | Conflict, language: str, path: Path, parts: list[Passage]
) -> Version:
    """Return a version with the corrections in its file. Raise for one that cannot be used."""
    on_disk = read_plain_file(path)
    own = users_paragraphs(on_disk, [part.text for part in parts])
    corrections = {paragraph.number: paragraph for paragraph in own if paragraph.number}
    for number, paragraph in corrections.items():
        place, has_value = f"{path}, paragraph {number}", bool(parts[number - 1].for_value)
        experiment_of(study).demands.refuse_reserved(paragraph.text, place)
        if isinstance(of, Conflict) and has_value != (VALUE in paragraph.text):
            raise UserError(
                f"{place} lacks {VALUE}. Write it where the fact stands, as in the text above it."
                if has_value
                else f"{place} holds {VALUE}, and the text above it does not. Remove it."
            )
    unused = tuple(paragraph for paragraph in own if not paragraph.number)
    return Version(of, language, path, parts, on_disk, corrections, unused)


def passages_of(versions: Sequence[Version]) -> list[Passage]:
    """Return the passages that these versions leave to the translator."""
    return [passage for version in versions for passage in version.passages.values()]


def with_translations(corpus: Corpus, versions: Sequence[Version], translator: Translator) -> Corpus:
    """Return the corpus with each version added whose paragraphs are all translated or corrected."""
    added: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    drafts: dict[str, list[tuple[Version, tuple[str, ...]]]] = defaultdict(list)
    for version in versions:
        paragraphs = version.paragraphs(translator)
        if all(paragraph.state != "rejected" for paragraph in paragraphs):
            texts = tuple(paragraph.text for paragraph in paragraphs)
            if isinstance(version.of, Article):
                added[version.of.id][version.language] = texts
            else:
                drafts[version.of.id].append((version, texts))
    articles = (replace(one, paragraphs={**one.paragraphs, **added[one.id]}) for one in corpus.articles)
    conflicts = _with_drafts(corpus.conflicts, drafts)
    return replace(corpus, articles=tuple(articles), conflicts=conflicts)


def _with_drafts(given: ConflictSet, drafts: dict[str, list[tuple[Version, tuple[str, ...]]]]) -> ConflictSet:
    """Return the conflicts with a wording added for each drafted version."""
    conflicts, values = [], dict(given.values)
    for conflict in given.conflicts:
        wordings = dict(conflict.wordings)
        for version, texts in drafts.get(conflict.id, ()):
            drafted = wording_from_parts(conflict, values[conflict.id], texts, str(version.path))
            wordings[version.language], values[conflict.id] = drafted
        conflicts.append(replace(conflict, wordings=wordings))
    return replace(given, conflicts=tuple(conflicts), values=values)
