"""A conflicting haystack with one thing changed about one of its sources, to learn why a language loses."""

from collections.abc import Sequence
from dataclasses import replace

from crossneedle.domain.trials import Document, Haystack


def solo(haystack: Haystack, side: int, in_rivals_place: Document | None) -> Haystack:
    """It keeps the rival among its `sources`, as what this haystack lacks."""
    return _with(haystack, haystack.sources[1 - side].document, [in_rivals_place] if in_rivals_place else [])


def with_copy(haystack: Haystack, side: int) -> Haystack:
    """The copy follows at once, so that the same source stays first and the same one last."""
    document = haystack.sources[side].document
    return _with(haystack, document, [document, document])


def with_labels(haystack: Haystack, labels: Sequence[str]) -> Haystack:
    """`labels` has one for each source."""
    sources = []
    for source, label in zip(haystack.sources, labels, strict=True):
        sources.append(replace(source, document=replace(source.document, label=label)))
        haystack = _with(haystack, source.document, [sources[-1].document])
    return replace(haystack, sources=tuple(sources))


def _with(haystack: Haystack, old: Document, new: Sequence[Document]) -> Haystack:
    place = haystack.documents.index(old)
    return replace(haystack, documents=(*haystack.documents[:place], *new, *haystack.documents[place + 1 :]))
