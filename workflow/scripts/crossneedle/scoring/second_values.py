"""Tell whether an answer offers a value that is none of its conflict's, as "1995" is in "2001 / 1995".

An outline is the answer's folded text, with a mark for each value. ANOTHER marks one that no source gives.
"""

from collections.abc import Iterator

import regex

from crossneedle.scoring.dates import dates, fields_of
from crossneedle.scoring.outcomes import ScannedAnswer
from crossneedle.scoring.outline import (
    ANOTHER,
    ANY_VALUE,
    BULLET,
    CITATION,
    CLAUSE_END,
    EMPHASIS,
    NUMBERED_ITEM,
)
from crossneedle.scoring.text import FoldedText
from crossneedle.scoring.vocabulary import Subject, Wordlist

_NUMERAL = regex.compile(
    r"(?<![\p{Latin}\d/])\d+(?:[.,:']\d+| \d{3}(?!\d))*(?!/\d{1,2}\b)|(?<=[\ue001-\ue003]/|\d{3}/)\d{3,}"
)
_DECORATION = regex.compile(f"[{CITATION}{EMPHASIS}{NUMBERED_ITEM}{BULLET}]")
_SLASH, _LIST_SEPARATOR = regex.compile(r"[/|]"), regex.compile(r"[,;、،\n]")
_CURRENCY = regex.compile(r"\p{Sc}")
_MOST_WORDS = 3


def offers_a_second_value(outline: str, scan: ScannedAnswer, subject: Subject) -> bool:
    """Tell whether an answer offers, as an alternative, a value that neither source gives.

    Numbers of the question, and numbers in an explanation, do not count.
    """
    outline = _DECORATION.sub("", outline)
    if not _is_numeric(subject):
        return any(_is_a_value(words, scan, subject) for words in _beside_an_or(outline, subject))
    marked, others = _with_numbers_marked(outline, subject)
    if not others:
        return False
    pieces, marks = ANY_VALUE.split(marked), ANY_VALUE.findall(marked)
    is_a_list = subject.is_plain(subject.vocabulary.conjunctions.sub(" ", _SLASH.sub(" ", marked)))
    for index in range(1, len(marks)):
        pair = marks[index - 1 : index + 1]
        # Two numbers of which neither is the value may belong to an explanation.
        is_offered = ANOTHER in pair and (pair[0] != pair[1] or (is_a_list and len(set(others)) > 1))
        before, between, after = pieces[index - 1 : index + 2]
        if is_offered and _are_alternatives(before, between, after, subject, is_a_list=is_a_list):
            return True
    return len(set(marks)) > 1 and any(_is_a_rival_report(one, subject) for one in CLAUSE_END.split(marked))


def may_hold_a_second_value(outline: str, scan: ScannedAnswer, subject: Subject) -> bool:
    """Tell whether an answer that names one value has any words that could be another, as "two weeks" can."""
    outline, words = _DECORATION.sub("", outline), subject.vocabulary
    if _is_numeric(subject):
        return bool(_with_numbers_marked(outline, subject)[1] or words.amounts.search(outline))
    named = {one.value for one in scan.mentions}
    rivals = Wordlist(text for one in subject.values if one.id not in named for text in one.spellings)
    has_a_part = any(map(rivals.holds, subject.leftover(outline, words.plain)))
    return has_a_part or offers_a_second_value(outline, scan, subject)


def value_given(outline: str, scan: ScannedAnswer, subject: Subject) -> str | None:
    """Return the value of an answer that names none of its conflict's, if it plainly gives one."""
    outline = _DECORATION.sub("", outline)
    if _is_numeric(subject):
        marked, others = _with_numbers_marked(outline, subject)
        return others[0] if others and subject.is_plain(marked) else None
    return " ".join(_new_words(outline, subject)) if _is_a_value(outline, scan, subject) else None


def _is_numeric(subject: Subject) -> bool:
    """Tell whether all of the conflict's values are numbers or dates."""
    return all(
        one.quantity or regex.match(r"\P{L}*\d", one.spellings[0] if one.spellings else "")
        for one in subject.values
    )


def _with_numbers_marked(outline: str, subject: Subject) -> tuple[str, list[str]]:
    """Replace each number or date with ANOTHER, except `subject.numbers`. Also return their digits."""
    if not any(map(str.isdecimal, outline)):
        return outline, []
    if any(one.quantity and fields_of(one.quantity) for one in subject.values):
        text = FoldedText(outline, subject.vocabulary.languages)
        spans = sorted(text.span(one.start, one.end) for one in dates(text, None) if not one.weak)
    else:
        spans = [one.span() for one in _NUMERAL.finditer(outline)]
    others = []
    for start, end in reversed(spans):
        if (digits := regex.sub(r"\D", "", outline[start:end])) not in subject.numbers:
            others.append(digits)
            outline = outline[:start] + ANOTHER + outline[end:]
    return outline, others[::-1]


def _are_alternatives(before: str, between: str, after: str, subject: Subject, *, is_a_list: bool) -> bool:
    """Tell whether two numbers are joined and count the same thing. "14 days or 2 weeks" is one value."""
    words = subject.vocabulary
    joint = words.alternatives.search(between) or _SLASH.search(between)
    if is_a_list and not joint:
        joint = words.conjunctions.search(between) or _LIST_SEPARATOR.search(between)
    if not joint:
        return False
    unit, lead_in = between[: joint.start()].rstrip(" ,.。\n"), between[joint.end() :]
    if CLAUSE_END.search(unit) or len(unit.split()) > _MOST_WORDS or not subject.is_plain(lead_in):
        return False
    if len({sign for text in (before, lead_in) for sign in _CURRENCY.findall(text[-2:])}) > 1:
        return False
    first, second = (_unit_of(text, subject) for text in (unit, CLAUSE_END.split(after)[0]))
    if first and second:
        return first[:3] == second[:3] or (subject.units.holds(first) and subject.units.holds(second))
    # A number with no unit has the question's.
    stated = first or second
    return not words.units.fullmatch(stated) or subject.frame.holds(stated)


def _unit_of(text: str, subject: Subject) -> str:
    """Return the unit that `text` starts with, or else its first word that is no function word."""
    unit = subject.vocabulary.units.match(text.strip())
    return unit[0] if unit else next(iter(subject.leftover(ANOTHER + text, subject.vocabulary.plain)), "")


def _is_a_rival_report(clause: str, subject: Subject) -> bool:
    """Tell whether a clause credits another value to a source, as "but another source says 1995" does.

    "Another page, from 1995, agrees" does not.
    """
    words = subject.vocabulary
    if ANY_VALUE.findall(clause) != [ANOTHER] or not subject.says(words.contrasts, clause):
        return False
    before, after = clause.split(ANOTHER)
    last_word = "".join(before.split()[-1:])
    # A word for a source, and a verb of saying.
    is_reported = len(words.attribution.findall(clause)) > 1 and not words.plain.fullmatch(last_word)
    return is_reported and not subject.leftover(ANOTHER + after, words.attribution, known=subject.units)


def _beside_an_or(outline: str, subject: Subject) -> Iterator[str]:
    """Yield the words that stand on the other side of an "or" or a slash from a value."""
    joints = subject.vocabulary.alternatives
    for clause in CLAUSE_END.split(outline):
        sides = [side for part in joints.split(clause) for side in _SLASH.split(part)]
        named = [side for side in sides if ANY_VALUE.search(side)]
        if named and len(sides) > 1 and all(map(subject.is_plain, named)):
            yield from (side for side in sides if not ANY_VALUE.search(side))


def _is_a_value(text: str, scan: ScannedAnswer, subject: Subject) -> bool:
    """Tell whether a piece of an answer looks like a value: one to three new words that cast no doubt.

    Where the values are names, the words need capitals too.
    """
    new = _new_words(text, subject)
    if (
        not 0 < len(new) <= _MOST_WORDS
        or not all(word[0].isalpha() for word in new)
        or subject.casts_doubt(text)
    ):
        return False
    is_a_name = all(one.kind == "name" for one in subject.values)
    return not (is_a_name and any(word != word.upper() and word in scan.prose.text.split() for word in new))


def _new_words(text: str, subject: Subject) -> list[str]:
    """Return the words that are neither everyday ones nor taken from the question or the passages."""
    return subject.leftover(text, subject.vocabulary.everyday, known=subject.frame)
