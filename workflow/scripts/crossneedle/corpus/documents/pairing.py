"""Pair pages with their translations: by name, and by meaning where the name was translated too."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from crossneedle.corpus.documents.embedding import Vectors, VectorsByText
from crossneedle.corpus.documents.model import Page

# A cosine.
_ALIKE_PAGES = 0.7
_OPENING_LENGTH = 600


def opening_of(page: Page) -> str:
    """Return the text by which a page is recognised when its name does not pair it."""
    return " ".join([page.title, *(passage.text for passage in page.passages[:10])])[:_OPENING_LENGTH]


def by_name(pages: Sequence[Page]) -> list[list[Page]]:
    """Return the pages that share each name, in the order given."""
    named: dict[str, list[Page]] = defaultdict(list)
    for page in pages:
        named[page.name].append(page)
    return list(named.values())


def join_translated_names(versions: Sequence[list[Page]], vectors: VectorsByText) -> list[list[Page]]:
    """Join sets of pages whose names were translated too, as returns.html and rueckgabe.html are.

    Two sets are joined if they share no language, and each is the other's nearest in its language. Their
    first pages must be in the order of their languages.
    """
    joined: list[list[Page]] = []
    for language in dict.fromkeys(one[0].language for one in versions):
        new = [one for one in versions if one[0].language == language]
        lacking = [one for one in joined if all(page.language != language for page in one)]
        pairs = _mutually_nearest(*([vectors[opening_of(one[0])] for one in side] for side in (new, lacking)))
        for index, pages in enumerate(new):
            known = lacking[pairs[index]] if index in pairs else None
            if known and {page.language for page in known}.isdisjoint(page.language for page in pages):
                known += pages
            else:
                joined.append(list(pages))
    return joined


def _mutually_nearest(ones: Sequence[Vectors], others: Sequence[Vectors]) -> dict[int, int]:
    """Return the index among `others` of each of `ones` that is its nearest's nearest, and near enough."""
    if not (ones and others):
        return {}
    cosines = np.stack(ones) @ np.stack(others).T
    back = cosines.argmax(axis=0)
    return {
        one: int(other)
        for one, other in enumerate(cosines.argmax(axis=1))
        if back[other] == one and cosines[one, other] >= _ALIKE_PAGES
    }
