"""How far a corpus's translation has come. Nothing here calls a model or writes a plain file."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crossneedle.config.schema import Study
from crossneedle.core.vocabulary import SOURCE_LANGUAGE
from crossneedle.corpus.checks import refuse_reserved_names
from crossneedle.corpus.model import Article, Corpus
from crossneedle.inference.protocol import Model, Request
from crossneedle.translation.attempts import Passage
from crossneedle.translation.folder import plain_path
from crossneedle.translation.gaps import gaps, refuse_gaps
from crossneedle.translation.plain_files import Paragraph, PlainFile, read_plain_file, users_paragraphs
from crossneedle.translation.translator import Translator


@dataclass(frozen=True)
class Pending:
    # None where the corpus lacks nothing.
    model: Model | None
    requests: list[Request]
    # An article has a language once all of its paragraphs are known.
    corpus: Corpus


@dataclass(frozen=True)
class Version:
    """An article in a language that the corpus lacks, with what the user has written of it."""

    article: Article
    language: str
    path: Path
    on_disk: PlainFile
    corrections: dict[int, Paragraph]
    unused: tuple[Paragraph, ...]

    @property
    def passages(self) -> dict[int, Passage]:
        """What is left to the translator, by paragraph number."""
        numbered = enumerate(self.article.paragraphs[SOURCE_LANGUAGE], start=1)
        return {
            number: Passage(text, self.language)
            for number, text in numbered
            if number not in self.corrections
        }

    def paragraphs(self, translator: Translator) -> tuple[Paragraph, ...]:
        paragraphs = dict(self.corrections)
        for number, passage in self.passages.items():
            result = translator.result(passage)
            state = "machine" if result.good else "rejected"
            paragraphs[number] = Paragraph(number, passage.text, result.text, state, result.fault or "")
        return tuple(paragraphs[number] for number in sorted(paragraphs))


def pending_translations(study: Study, corpus: Corpus) -> Pending:
    """`corpus` is as given. The requests are those of the next round: retries follow what comes back."""
    if study.translator is None:
        refuse_gaps(corpus, study.languages)
    versions = lacking_versions(study, corpus)
    if not versions:
        return Pending(None, [], corpus)
    translator = Translator(study)
    requests = translator.next_requests(passages_of(versions))
    return Pending(translator.model, requests, with_translations(corpus, versions, translator))


def lacking_versions(study: Study, corpus: Corpus) -> list[Version]:
    versions = []
    for article, language in gaps(corpus, study.languages):
        path = plain_path(study, language, article.id)
        on_disk = read_plain_file(path, language)
        own = users_paragraphs(on_disk, article.paragraphs[SOURCE_LANGUAGE])
        corrections = {paragraph.number: paragraph for paragraph in own if paragraph.number}
        for number, paragraph in corrections.items():
            refuse_reserved_names(paragraph.text, f"{path}, paragraph {number}")
        unused = tuple(paragraph for paragraph in own if not paragraph.number)
        versions.append(Version(article, language, path, on_disk, corrections, unused))
    return versions


def passages_of(versions: Sequence[Version]) -> list[Passage]:
    return [passage for version in versions for passage in version.passages.values()]


def with_translations(corpus: Corpus, versions: Sequence[Version], translator: Translator) -> Corpus:
    added: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for version in versions:
        paragraphs = version.paragraphs(translator)
        if all(paragraph.state != "rejected" for paragraph in paragraphs):
            added[version.article.id][version.language] = tuple(paragraph.text for paragraph in paragraphs)
    articles = (replace(one, paragraphs={**one.paragraphs, **added[one.id]}) for one in corpus.articles)
    return replace(corpus, articles=tuple(articles))
