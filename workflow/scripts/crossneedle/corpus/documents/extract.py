"""Find the facts that pages share across languages, and the places where they disagree."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sentencex import get_sentence_boundaries

from crossneedle.corpus.documents import embedding
from crossneedle.corpus.documents.alignment import AlignedValue, align
from crossneedle.corpus.documents.comparison import Occurrence
from crossneedle.corpus.documents.facts import FactMaker
from crossneedle.corpus.documents.languages import leading_language
from crossneedle.corpus.documents.model import Disagreement, Extraction, Page, Skipped, Span, Statement
from crossneedle.corpus.documents.pairing import by_name, join_translated_names, opening_of
from crossneedle.corpus.documents.stated_values import stated_values
from crossneedle.corpus.identification import is_in_language
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.languages import bcp47
from crossneedle.io.notices import with_progress

NO_TRANSLATION = "has no page that matches it in another language"
UNTRANSLATED = "was never translated"
TOO_MANY_VALUES = "has too many numbers for one paragraph"
# Each value is held against its whole passage, so the time grows with their square.
_MOST_VALUES = 200


def extract(pages: Sequence[Page], seed: int, embed: embedding.Embed = embedding.embed) -> Extraction:
    """Return the facts and disagreements in these pages, and what gave neither."""
    counts = Counter(page.language for page in pages)
    leading = leading_language(counts)
    order = [leading, *sorted(counts.keys() - {leading})]
    pages = sorted(pages, key=lambda page: (order.index(page.language), page.name, page.file))
    versions, skipped = by_name(pages), list[Skipped]()
    values = {
        page.file: _occurrences(page, one, order, skipped)
        for one in with_progress(versions, "Finding numbers and dates", "pages")
        for page in one
    }
    whole = [one for one in versions if len(one) == len(order)]
    partial = [one for one in versions if len(one) < len(order)]
    texts = sorted(
        {found.template for own in values.values() for found in own} | {opening_of(one[0]) for one in partial}
    )
    vectors = dict(zip(texts, embed(texts), strict=True)) if texts else {}
    maker, disagreements = FactMaker(seed), dict[tuple[object, ...], Disagreement]()
    for one in sorted([*whole, *join_translated_names(partial, vectors)], key=lambda one: one[0].name):
        if len(one) == 1:
            skipped.append(Skipped(one[0].file, NO_TRANSLATION))
            continue
        in_order = sorted(one, key=lambda page: order.index(page.language))
        aligned = align([(page, values[page.file]) for page in in_order], vectors)
        for key, found in _disagreements(one[0].name, aligned):
            disagreements.setdefault(key, found)
        maker.add(one[0].name, aligned)
    return Extraction(tuple(maker.facts), tuple(disagreements.values()), (*skipped, *maker.skipped))


def _occurrences(
    page: Page, versions: Sequence[Page], languages: Sequence[str], skipped: list[Skipped]
) -> list[Occurrence]:
    """Return the values in a page's translated passages, and note the others in `skipped`."""
    original = versions[0]
    is_translation = original.language[:3] != page.language[:3]
    originals = {passage.text for passage in original.passages} if is_translation else set()
    rivals = {SOURCE_LANGUAGE, languages[0], original.language} - {page.language}
    found = []
    for index, passage in enumerate(page.passages):
        if passage.text in originals:
            if any(map(str.isdecimal, passage.text)) and stated_values(passage, original.language):
                skipped.append(Skipped(page.file, UNTRANSLATED, passage.text))
            continue
        if not (values := stated_values(passage, page.language)):
            continue
        if len(values) > _MOST_VALUES:
            skipped.append(Skipped(page.file, TOO_MANY_VALUES, passage.text))
            continue
        if not is_in_language(passage.text, page.language, rivals):
            skipped.append(Skipped(page.file, UNTRANSLATED, passage.text))
            continue
        sentences = _sentences(passage.text, page.language)
        for value in values:
            first = max(start for start, _ in sentences if start <= value.span[0])
            last = min(end for _, end in sentences if end >= value.span[1])
            statement = Statement(page.language, page.file, passage.text, value.span, (first, last))
            found.append(Occurrence(value, statement, index, (index + 0.5) / len(page.passages)))
    return found


def _sentences(text: str, language: str) -> list[Span]:
    """Return where each sentence of a passage starts and ends, without the space after it."""
    found = get_sentence_boundaries(bcp47(language).split("-")[0], text)
    spans = [(one["start_index"], one["start_index"] + len(one["text"].rstrip())) for one in found]
    return [(0, 0), *spans, (len(text), len(text))]


def _disagreements(
    page: str, aligned: Sequence[AlignedValue]
) -> Iterator[tuple[tuple[object, ...], Disagreement]]:
    """Yield each place where a page's languages differ, after a key that its repeats elsewhere share."""
    for value in aligned:
        for other in value.different:
            sides = (value.lead, other)
            key = tuple((one.statement.language, one.sentence, one.statement.value) for one in sides)
            yield key, Disagreement(page, value.lead.statement, other.statement)
