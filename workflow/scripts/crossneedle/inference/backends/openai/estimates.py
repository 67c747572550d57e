"""Estimate a text's tokens without a tokenizer: a likely count, and bounds that hold in every language."""

import math
from collections.abc import Callable
from functools import lru_cache

import regex

from crossneedle.domain.calls import Call

# Tokens per character, by the first class that holds it, fitted to OpenAI's o200k_base on half of NTREX.
_RATES = {
    "[A-Za-z]": 0.225,
    r"\s": 0.0,
    r"\p{Latin}": 0.9,
    r"\p{Cyrillic}": 0.31,
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]": 0.79,
    r"[\p{Letter}\p{Mark}]": 0.4,
}
_CLASSES = [(regex.compile(f"{characters}+"), rate) for characters, rate in _RATES.items()]
_OTHER_RATE = 1.0

_DENSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_UNSPACED = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")
_WORD = regex.compile(r"\S*\w\S*")
# Well under what the most efficient tokenizers reach.
_FEWEST_PER_WORD, _FEWEST_PER_DENSE, _FEWEST_PER_UNSPACED = 0.7, 0.3, 0.1

# What a chat template adds. A server's may hold a system prompt.
USUAL_TEMPLATE = 7
USUAL_PER_MESSAGE = 4
_LONGEST_HOSTED_TEMPLATE = 64
_LONGEST_TEMPLATE = 1024

_remembered = lru_cache(maxsize=2**16)


@_remembered
def likely(text: str) -> float:
    """Return the likely number of tokens in a text, from its characters' scripts."""
    tokens = 0.0
    for characters, rate in _CLASSES:
        rest = characters.sub("", text)
        tokens += rate * (len(text) - len(rest))
        text = rest
    return tokens + _OTHER_RATE * len(text)


@_remembered
def fewest(text: str) -> float:
    """Return a lower bound on the tokens in a text."""
    text, dense = _DENSE.subn("", text)
    text, unspaced = _UNSPACED.subn("", text)
    words = len(_WORD.findall(text))
    return _FEWEST_PER_WORD * words + _FEWEST_PER_DENSE * dense + _FEWEST_PER_UNSPACED * unspaced


@_remembered
def most(text: str) -> int:
    """Return an upper bound on the tokens in a text: its bytes, since no token is shorter than one."""
    return len(text.encode())


def of_prompt(count: Callable[[str], float], call: Call) -> int:
    """Return the tokens of a call's whole prompt by `count`, without its chat template."""
    return math.ceil(sum(map(count, call.opening)) + count(call.question))


def most_of_prompt(call: Call, hosted: bool) -> int:
    """Return an upper bound on a prompt's tokens with its template. `hosted` means at OpenAI itself."""
    template = _LONGEST_HOSTED_TEMPLATE if hosted else _LONGEST_TEMPLATE
    return of_prompt(most, call) + template + _LONGEST_HOSTED_TEMPLATE * len(call.lead)
