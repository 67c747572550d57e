"""Take a conflict's wording apart for a translator, and put it together again in another language.

A conflict is a question to which two sources give different values. Its wording is its text in one language.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, islice

import regex

from crossneedle.corpus.translation.missing import source_wording
from crossneedle.corpus.translation.values import without_translator
from crossneedle.domain.conflicts import VALUE, Conflict, Value, Wording
from crossneedle.inference.translation.attempts import CODE, Passage
from crossneedle.io.text import normalized

_INVENTED = ("Zentrix", "ZENTRIX", CODE)


def parts_of(conflict: Conflict, values: Sequence[Value], language: str) -> list[Passage]:
    """Return what to translate of a conflict: its question, each line of its passages, and its two values."""
    origin, wording = source_wording(conflict)
    lines = [line for text in _texts(wording, values) for line in text.split("\n")]
    stand_ins = _stand_ins(values[0], wording.written[0], " ".join(lines))
    return [
        Passage(wording.question, language, origin=origin),
        *(
            Passage(line, language, origin=origin, for_value=stand_ins if VALUE in line else ())
            for line in lines
        ),
        *(
            Passage(
                written,
                language,
                origin=origin,
                answers=wording.question,
                known=without_translator(value, written, language),
            )
            for value, written in zip(values, wording.written, strict=True)
        ),
    ]


def wording_from_parts(
    conflict: Conflict, values: Sequence[Value], parts: Sequence[str], place: str
) -> tuple[Wording, tuple[Value, Value]]:
    """Return the wording that the translated `parts_of` make, and the values with new spellings."""
    source, lines = source_wording(conflict)[1], iter(parts[1:-2])
    texts = ["\n".join(islice(lines, text.count("\n") + 1)) for text in _texts(source, values)]
    spellings = [[one.strip() for one in part.split("|") if one.strip()] or [part] for part in parts[-2:]]
    written = tuple(first for first, *_ in spellings)
    passages = tuple(normalized(texts[-side].replace(VALUE, written[side])) for side in (0, 1))
    a, b = (
        replace(value, spellings=tuple(dict.fromkeys((*value.spellings, *new))))
        for value, new in zip(values, spellings, strict=True)
    )
    template = texts[0] if source.template else None
    return Wording(parts[0], passages, written, template, place, (*spellings[0], *spellings[1])), (a, b)


def _texts(wording: Wording, values: Sequence[Value]) -> list[str]:
    """Return the wording's passages to translate, with a placeholder for any value that must not change.

    A name or a figure must not change. A value that is ordinary words is translated in its sentence.
    """
    if wording.template:
        return [wording.template]
    return [
        passage if value.kind == "text" else regex.sub(_whole_word_pattern(written), VALUE, passage)
        for value, written, passage in zip(values, wording.written, wording.passages, strict=True)
    ]


def _whole_word_pattern(written: str) -> str:
    return rf"(?<!\w|\d[.,]){regex.escape(written)}(?!\w|[.,]\d)"


def _stand_ins(value: Value, written: str, text: str) -> tuple[str, ...]:
    """Return for each attempt the name, number or code that the translator sees in place of the value.

    The first is most like the value, so that the sentence around it comes out right.
    """
    if value.kind == "name" and written.isascii() and written.casefold() not in text.casefold():
        return (written, *_INVENTED[1:])
    is_year = bool(regex.fullmatch(r"(1\d|20)\d\d", written))
    if value.kind == "number" or is_year:
        # No language groups the digits of these, or spells them out.
        numbers = (str(number) for number in count(1987 if is_year else 347, 10) if str(number) not in text)
        return (next(numbers), next(numbers), CODE)
    return _INVENTED
