"""Find what an answer holds beside its statement: citations, the numbers of a list, and links."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal, NamedTuple

import regex

from crossneedle.scoring.lexicon import LEXICON, any_word, entries

_NUMBERS = r"\d\d?(?:\s*(?:[,;，、&–-]|and)\s*\^?\d\d?)*"
_LINK = regex.compile(
    r"(?<=\])\([^()\s]*[/.#][^()\s]*\)"
    r"|\b(?:https?://|www\.|[a-z\d-]{1,63}\.[a-z]{2,12}/)[!#-'*-;=?-Z_a-z~]+(?<![.,;:!?])"
    # A path on the same site, and an address for mail.
    r"""|(?<![^\s("'=])(?:/[a-z][A-Za-z\d_-]*)+/[A-Za-z\d_-]+"""
    r"|(?<![A-Za-z\d._+-])[A-Za-z\d._+-]+@[a-z\d-]+(?:\.[a-z]+)+"
    r"|【[^【】]*†[^【】]*】|(?<![\w-])[\w-]+\.(?:pdf|html?|md|txt|docx?)\b"
)
# Most answers have neither, and these searches are far quicker than the full ones.
_SIGN_OF_A_LINK = regex.compile(r"[/†#]|\.[a-z]")
_SIGN_OF_A_CITATION = regex.compile(r"(?<!\d)\d\d?(?!\d)|[\^<⁰¹²³⁴-⁹]")
_FOOTNOTE = regex.compile(
    rf"<sup>[\[(]?{_NUMBERS}[\])]?</sup>|\[\^\w+\]|\^(?:\{{{_NUMBERS}\}}|\d\d?\^?)|[⁰¹²³⁴-⁹]+"
)
_BRACKETED = regex.compile(rf"(?:[\[【［]{{1,2}}\s*#?{_NUMBERS}\s*[\]】］]{{1,2}})+")
# In brackets, these number a source too. In a sentence they may be the answer: "on page 12".
_PLACES = "page pages p pp section article para paragraph line id seite s abschnitt стр página 页"
_OPENS_AN_ANSWER = regex.compile(
    r"""(?:\A|[:：=]|\A\D*(?:\b(?:is|ist|lautet|est|es)\b|是))[\s*"`]*""", regex.REVERSE
)
_NOTHING_MORE = regex.compile(r"""[^\p{L}\d\n]*(?:\n|\Z)|\s*,\s*\"""")
# A number that is about the answer, in JSON or in a tag.
_METADATA = regex.compile(
    r"(?i)(?<!\p{L})(?:index|ids?|rank|score|confidence|relevance|\p{L}*cite)"
    r"""(?:["']: ?|=|:(?! ))["']?[\d.]*\d"""
)
_ITEM = regex.compile(
    # At the start of a line, where a word such as "Step" may come first.
    r"(?m)^[ \t#>*_-]*(?:\p{L}{1,12} ?)?(?P<number>\d\d?)步?[*_]*(?:[.):](?=[\s*_\p{L}])|[：、．）])"
    r"(?=.*?[\p{L}\d])"
    # Within a line.
    r"|(?<!\S)[(（](?P<number>\d\d?)[)）]|(?<!\S)(?P<number>\d\d?)\)(?= )"
    r"|(?<=[.:!] )(?P<number>\d\d?)\.(?= \p{Lu})"
)
# An ordinal or a date has its word in the place of a sentence: "1. Stock", "1. März 2019".
_A_SENTENCE_WITH_A_NUMBER = regex.compile(r"[\s*_]*(?:\p{L}+ ){2}.*\d")
_MOST_SOURCES = 20


class Aside(NamedTuple):
    """A span of an answer that is not part of its statement: a link, a citation or the number of an item."""

    start: int
    end: int
    kind: Literal["link", "citation", "item"]


def links(text: str) -> list[Aside]:
    """Return the addresses and file names in a text, in order."""
    return (
        [Aside(*one.span(), "link") for one in _LINK.finditer(text)] if _SIGN_OF_A_LINK.search(text) else []
    )


def asides(text: str, is_unit: Callable[[str], bool]) -> list[Aside]:
    """Return all asides, in order and without overlap. `is_unit` tells whether a text opens with a unit."""
    found = links(text)
    if _SIGN_OF_A_CITATION.search(text):
        patterns = (_FOOTNOTE, _METADATA, _patterns().ordinal)
        spans = [one.span() for pattern in patterns for one in pattern.finditer(text)]
        spans += [*_in_brackets(text), *_numbered_sources(text, is_unit)]
        found += [*(Aside(*span, "citation") for span in spans), *_items(text)]
    kept: list[Aside] = []
    for aside in sorted(found, key=lambda one: (one.start, -one.end)):
        if not kept or aside.start >= kept[-1].end:
            kept.append(aside)
    return kept


def _in_brackets(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of citations in brackets, but not of a bracketed answer such as "Answer: [58]"."""
    for found in _BRACKETED.finditer(text):
        opening = _OPENS_AN_ANSWER.match(text, 0, found.start())
        if not (opening and _NOTHING_MORE.match(text, found.end())):
            yield found.span()
    for found in _patterns().labelled.finditer(text):
        yield found.span()


def _numbered_sources(text: str, is_unit: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    """Yield the spans of phrases such as "Documents 1 and 2", but not of "laut Quelle 14 Tage"."""
    for found in _patterns().numbered.finditer(text):
        end, last = None, -1
        for number, (_, stop) in zip(map(int, found.captures("number")), found.spans("number"), strict=True):
            if not last < number <= (_MOST_SOURCES if end is None else 9) or is_unit(text[stop : stop + 32]):
                break
            # In "5 in document 1 and 2 in document 2", the first 2 is a value.
            if end is not None and _patterns().soon_again.match(text, stop):
                break
            end, last = stop, number
        is_all_there_is = last > 9 and regex.fullmatch(r"\D*\d+\D*", text)
        if end is not None and not is_all_there_is:
            yield found.start(), end


def _items(text: str) -> Iterator[Aside]:
    """Yield the numbers of a numbered list, which are recognised by counting up from 1."""
    runs: list[list[regex.Match[str]]] = []
    for found in _ITEM.finditer(text):
        if int(found["number"]) == 1:
            runs.append([found])
        elif runs and int(found["number"]) == len(runs[-1]) + 1:
            runs[-1].append(found)
    for run in runs:
        if len(run) > 1 or _A_SENTENCE_WITH_A_NUMBER.match(text, run[0].end()):
            # A word before the number stays, since it may be a value or rank the items.
            for one in run:
                has_word = any(map(str.isalpha, one[0]))
                yield Aside(one.start("number") if has_word else one.start(), one.end(), "item")


class _Patterns(NamedTuple):
    """The patterns for references to sources, such as "(source 2)", "document 2" and "the 2nd document"."""

    labelled: regex.Pattern[str]
    numbered: regex.Pattern[str]
    soon_again: regex.Pattern[str]
    ordinal: regex.Pattern[str]


@cache
def _patterns() -> _Patterns:
    """Compile the patterns with every language's words, since a system's prompt may be in any of them."""
    source = any_word(entries("sources", LEXICON))
    label = rf"(?:{source}|{any_word(_PLACES.split())})[\s.:：#_-]*{_NUMBERS}"
    number = r"(?P<number>\d\d?)(?![.,:/]?\d|%)"
    joint = (
        r" ?(?:[&–、和及と와과-]|, (?=\d,? ?\D{1,4}\d)|,? ?(?:and|und|et|y|e|i|и|ve|dan|và|och|și|και) ) ?"
    )
    patterns = (
        rf"[(\[（【]\s*(?:see |vgl\. |siehe )?{label}(?:\s*[,;]\s*{label})*\s*[)\]）】]"
        # A source and a place in it: "[2, p. 4]".
        rf"|\[\d\d?(?:, ?{label})+\]"
        # As a field or a last line: "Sources: [1, 2]".
        rf"""|(?<=(?:^|[.{{,。])[ \t*"]{{0,16}}){source}(?:_?ids?)?["*]*[:：][ \t*]*"""
        rf"""(?:\[[\d\s,"]*\]|"?(?=\d(?!\d)){_NUMBERS}"?(?=[ .]*(?:$|[,}}])))""",
        rf"(?<!\bthe ){source}(?:\.(?= ?\d(?!\d))(?<=do[ck]\.|ref\.))?[ _]?(?:[#№]|n[°º]|no\. |nr\. )? ?"
        rf"{number}(?:{joint}{number})*",
        rf"[^.\n]{{0,16}}{source} ?\d",
        # "The 3rd document". After "3." a new sentence may start, with a capital.
        rf"(?:第\d\d?[份个個篇段]?|(?<!\d)\d(?:st|nd|rd|th|e|-?[мйо]|番目の|번째) ?"
        rf"|(?<!\d)\d\. (?-i:(?=\p{{Ll}}))|(?<=\b(?:im|de[mr]|das|die) )\d\. ){source}",
    )
    return _Patterns(*(regex.compile(one, regex.IGNORECASE | regex.MULTILINE) for one in patterns))
