"""Keep restricted texts from leaving inside the answers of a model that read them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator

from crossneedle.corpus.model import Article
from crossneedle.io.wrapping import is_unspaced

# Lengths count letters and digits. One of a script without spaces says about as much as three Latin ones.
_DENSE_WEIGHT = 3
# A longer answer may retell or translate a text, which no search finds.
LONGEST_ANSWER = 80
_SHORTEST_QUOTATION = 24
# A text that is shorter than a quotation counts where it stands whole, unless it is little more than a word.
_SHORTEST_TEXT = 8


def paragraphs_of(articles: Iterable[Article]) -> list[str]:
    return [text for article in articles for texts in article.paragraphs.values() for text in texts]


def may_quote(responses: Iterable[str], restricted: Collection[str]) -> set[str]:
    """The responses that may hold some of the `restricted` texts."""
    if not restricted:
        return set()
    letters = {response: _letters(response) for response in responses}
    long = {response for response, text in letters.items() if len(text) > LONGEST_ANSWER}
    runs = {response: set(_runs(text)) for response, text in letters.items() if response not in long}
    wanted = set().union(*runs.values())
    texts = set(map(_letters, restricted))
    quoted = {run for text in texts for run in _runs(text) if run in wanted}
    lengths = {len(text) for text in texts if _SHORTEST_TEXT <= len(text) < _SHORTEST_QUOTATION}
    return long | {
        response
        for response, its_runs in runs.items()
        if its_runs & quoted
        or any(run in texts for length in lengths for run in _runs(letters[response], length))
    }


def _letters(text: str) -> str:
    plain = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())
    return "".join(letter * _DENSE_WEIGHT if is_unspaced(letter) else letter for letter in plain)


def _runs(text: str, length: int = _SHORTEST_QUOTATION) -> Iterator[str]:
    return (text[start : start + length] for start in range(len(text) - length + 1))
