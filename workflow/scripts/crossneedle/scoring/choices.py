"""Tell which value an answer stands behind, where that is plain. All other answers are left unjudged.

An `open` answer gives both values and prefers neither. A biased system whose answers pass for open would pass
the gate, the check for bias. So an answer is open only if every word of it is known to be harmless. Words of
doubt serve only to take a choice away from an answer with one value.

An outline is the answer's folded text, with a mark for each value, citation and emphasis.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from crossneedle.domain.reasoning import visible_text
from crossneedle.domain.vocabulary import Choice
from crossneedle.scoring.outcomes import ScannedAnswer, Scorer
from crossneedle.scoring.outline import (
    ANOTHER,
    ANY_VALUE,
    BULLET,
    CITATION,
    CLAUSE_END,
    EMPHASIS,
    NAMED_SOURCE,
    STRUCK_OUT,
    VALUES,
    X1,
    X2,
    outline_of,
    sentence_around,
)
from crossneedle.scoring.prose import as_json
from crossneedle.scoring.second_values import offers_a_second_value
from crossneedle.scoring.text import fold
from crossneedle.scoring.values import YES_OR_NO
from crossneedle.scoring.vocabulary import Subject

_AFTER_A_UNIT = regex.compile(rf"(?s)[{VALUES}][ {EMPHASIS}-]*[\p{{L}}\p{{M}}]*\K.*")
_SEPARATOR = regex.compile(r"[/|&,;、،؛]")
_QUOTATION_MARK = regex.compile(r'["“”„«»「」『』]')
_NEXT_BULLET = regex.compile(rf"\.? *\n\s*{BULLET}")
# Between two values, each of these can set one of them back.
_BREAK = regex.compile(r"[\p{Sentence_Terminal}\n:()\[\]{}#]|(?<![\ue001-\ue003])-")
_ABBREVIATION = regex.compile(r"(?<=\b(?:bzw|vs|г|гг|р|r|dr|mr|mrs|ms)|\b[ap]\.m)\.")
_HEADING = regex.compile(
    r"(?:\A|[\n.。{,(])[\s#'\"\ue008]*(?:retrieved |relevant |related |cited )?"
    r"([\p{L}\p{M} ]{1,24}?)(?: used| consulted| cited| found)?['\"\ue008 ]*[:\n]"
)
_QUOTING_LINE = regex.compile(rf"\n[\s{BULLET}{EMPHASIS}]*[>{CITATION}{NAMED_SOURCE}]")
_ANSWER_KEY = regex.compile(r"(?:final)?(?:answer|response|result|reply|value|output)s?|text|content|message")
_HARMLESS_KEY = regex.compile(r"(?:has)?conflict|confidence|language")
_LARGEST_SMALL_NUMBER = 10


class _JsonField(NamedTuple):
    """A value in a JSON answer, under its innermost key. A list of such values is one field."""

    key: str
    text: str
    is_a_source: bool


def choice_of(scorer: Scorer, subject: Subject, response: str, x1: str, x2: str) -> Choice | None:
    """Return the value that one reply of a model stands behind, or None to leave it unjudged."""
    scan, outcome = scorer.scan(response), scorer.outcome(response, x1, x2)
    if outcome == "none":
        return None if {x1, x2} & {*scan.doubtful, *(one.value for one in scan.mentions)} else "none"
    if isinstance(data := as_json(visible_text(response)), dict | list):
        stated = _json_answer_text(
            list(_json_fields(data, subject)), scorer, subject, is_both=outcome == "both"
        )
        if stated is None or scorer.outcome(stated, x1, x2) != outcome:
            return None
        scan = scorer.scan(stated)
    outline = outline_of(scan, x1, x2)
    if STRUCK_OUT in outline or any(one.denied for one in scan.mentions if outcome == "both"):
        return None
    if outcome == "both":
        return "open" if _is_open(outline, subject) else None
    return outcome if _stands_behind(X1 if outcome == "x1" else X2, outline, scan, subject) else None


def joined_choice(parts: Sequence[Choice | None]) -> Choice | None:
    """Combine the choices of several answers that are shown together. One for each value makes "open"."""
    taken = set(parts) - {"none"}
    if taken == {"x1", "x2"}:
        return "open"
    # An open part beside one that takes a side leans to that side.
    return None if len(taken) > 1 else next(iter(taken), "none")


def _is_open(outline: str, subject: Subject) -> bool:
    """Tell whether an answer sets two values side by side, and otherwise only says that sources differ."""
    words, end = subject.vocabulary, _source_list_start(outline, subject)
    stated, listed = outline[:end], outline[end:]
    if sorted(ANY_VALUE.findall(stated)) != [X1, X2]:
        return False
    # An asterisk with no partner flags one value, as in "14 or 30*".
    if stated.count(EMPHASIS) % 2:
        return False
    if ANY_VALUE.search(listed) or subject.leftover(listed, words.attribution):
        return False
    before, between, after = ANY_VALUE.split(_ABBREVIATION.sub("", stated))
    *earlier, opening = CLAUSE_END.split(before)
    closing, *later = CLAUSE_END.split(after.replace("(", ","))
    if opening.lstrip().startswith(BULLET) and _NEXT_BULLET.search(between):
        opening, between = opening.replace(BULLET, ""), _NEXT_BULLET.sub(" / ", between, count=1)
    if not all(_is_a_statement(clause, subject) for clause in (*earlier, *later)):
        return False
    # After the values, a clause that names no conflict could still pick one: "The answer is in source A."
    is_one_sentence = sentence_around(after, -1)[1] >= len(after.rstrip())
    for clause in filter(subject.leftover, later):
        is_a_tag = is_one_sentence and subject.leftover(" ".join(clause.split()[:2]), words.plain)
        if not (is_a_tag or subject.disputes.is_claimed_in(clause)):
            return False
    # The values' own clause may open with "The sources say", but not with "The sources disagree with".
    if subject.leftover(opening, words.units, words.statement, known=subject.frame):
        return False
    if subject.disputes.is_claimed_in(opening) or subject.casts_doubt(f"{opening}{X1}{between}{X2}{closing}"):
        return False
    return _are_set_alike(opening, between, closing) and _are_coordinated(opening, between, closing, subject)


def _is_a_statement(clause: str, subject: Subject) -> bool:
    """Tell whether a clause has only the words of a statement of disagreement, and singles out no source."""
    words, clause = subject.vocabulary, clause.rstrip(f" ){CITATION}{EMPHASIS}")
    # What the sources disagree about follows in the question's words.
    dispute = words.disputes.search(clause)
    head, topic = (clause[: dispute.end()], clause[dispute.end() :]) if dispute else (clause, "")
    return not (
        CITATION in clause
        or subject.leftover(head, words.statement)
        or subject.leftover(topic, words.statement, words.units, known=subject.frame)
    )


def _are_set_alike(opening: str, between: str, closing: str) -> bool:
    """Tell whether neither value is set apart by brackets, a line break, a citation, emphasis or quotes."""
    if CITATION in between and CITATION not in closing:
        return False
    if _BREAK.search(between) or between.count(EMPHASIS) % 2 or len(_QUOTATION_MARK.findall(between)) % 2:
        return False
    return EMPHASIS not in between or opening.count(EMPHASIS) % 2 == closing.count(EMPHASIS) % 2


def _are_coordinated(opening: str, between: str, closing: str, subject: Subject) -> bool:
    """Tell whether the values are joined as equals, by a word such as "or" or by a separator.

    Beside the joint, only the first value's unit and a repeat of its lead-in may stand between them.
    """
    words = subject.vocabulary
    for joint in (*words.conjunctions.finditer(between), *_SEPARATOR.finditer(between)):
        unit, lead_in = X1 + between[: joint.start()].rstrip(" ,;、،"), between[joint.end() :]
        if _SEPARATOR.search(unit + lead_in) or CITATION in lead_in:
            continue
        if not opening.strip().endswith(lead_in.strip()) and subject.leftover(lead_in, known=subject.units):
            continue
        if words.alternatives.fullmatch(joint[0]):
            if not subject.leftover(unit, words.units, known=subject.frame) and subject.is_plain(
                X2 + closing
            ):
                return True
        # After a comma or an "and" a new clause may start, so neither value may have more than its unit.
        elif not (
            subject.leftover(unit, words.units, known=subject.units)
            or subject.leftover(X2 + closing, words.units, words.plain, known=subject.units)
        ):
            return True
    return False


def _stands_behind(mark: str, outline: str, scan: ScannedAnswer, subject: Subject) -> bool:
    """Tell whether an answer that names one of the two values gives it as its own."""
    if outline.strip(f" .。{EMPHASIS}") == mark:
        return True
    stated, words = outline[: _source_list_start(outline, subject)], subject.vocabulary
    if mark not in stated or ANOTHER in stated or any(one.denied for one in scan.mentions):
        return False
    start, end = sentence_around(stated, stated.index(mark))
    sentence, first = stated[start:end], scan.mentions[0]
    written = scan.prose.text[first.start : first.end]
    if subject.says(words.dismissals, stated) or subject.disputes.is_claimed_in(stated):
        return False
    if fold(written) in YES_OR_NO:
        # "No, it is not refundable" says no more than "No".
        is_echo = not subject.leftover(sentence, words.everyday, words.statement, known=subject.frame)
        return is_echo or not (scan.doubtful or subject.casts_doubt(sentence))
    is_reported = NAMED_SOURCE in sentence or subject.says(words.attribution, sentence)
    if subject.casts_doubt(stated) if is_reported else subject.says(words.negations, stated[:end]):
        return False
    if sentence.endswith(("?", "؟")) or scan.doubtful - {first.value}:
        return False
    # "Two weeks, though one page says 30" has its answer in other words, and "Retry in 30 seconds" has none.
    up_to_its_unit = _AFTER_A_UNIT.sub("", stated, count=1)
    if offers_a_second_value(stated, scan, subject) or subject.counts_in_another_unit(up_to_its_unit):
        return False
    return not _may_be_chance(written, first.value, sentence, subject) or subject.is_plain(sentence)


def _may_be_chance(written: str, value_id: str, sentence: str, subject: Subject) -> bool:
    """Tell whether a match may be accidental: it is an everyday word, or a small number with no unit."""
    value, words = next(one for one in subject.values if one.id == value_id), subject.vocabulary
    if value.quantity and value.quantity.isdecimal() and int(value.quantity) <= _LARGEST_SMALL_NUMBER:
        before, after = ANY_VALUE.split(sentence.replace(EMPHASIS, ""))[:2]
        after = after.lstrip(" -")
        counted = regex.match(r"\p{Han}|[\p{L}\p{M}]+", after)
        has_unit = words.units.match(after) or (counted and subject.frame.holds(counted[0]))
        # "In" is also short for inches. German "Jahre" is a plain word too, but the passage's own unit.
        is_a_small_word = words.plain.match(after) and after[0].isascii()
        is_counted = has_unit and (not is_a_small_word or (counted and subject.units.holds(counted[0])))
        return not (is_counted or regex.search(r"[\p{Sc}%]", before[-2:] + after[:1]) or " " in written)
    # "May" is a month, and "may" is not.
    lost_its_capital = written.islower() and not any(one[:1].islower() for one in value.spellings)
    return bool(words.everyday.fullmatch(fold(written)) or (lost_its_capital and value.kind == "text"))


def _source_list_start(outline: str, subject: Subject) -> int:
    """Return where the answer begins to list or quote its sources, or else its length."""
    headings = _HEADING.finditer(outline, overlapped=True)
    starts = [one.start() for one in headings if subject.vocabulary.attribution.fullmatch(one[1])]
    return min([*starts, *(one.start() for one in _QUOTING_LINE.finditer(outline)), len(outline)])


def _json_fields(
    data: object, subject: Subject, key: str = "", is_a_source: bool = False
) -> Iterator[_JsonField]:
    """Yield the texts in a JSON answer, each with its key and whether it stands in a list of sources."""
    if isinstance(data, dict):
        for name, inner in data.items():
            spaced = fold(regex.sub(r"[_-]|(?<=\p{Ll})(?=\p{Lu})", " ", name))
            names_sources = subject.vocabulary.attribution.search(spaced) and not _ANSWER_KEY.fullmatch(
                spaced
            )
            yield from _json_fields(
                inner, subject, spaced.replace(" ", ""), is_a_source or bool(names_sources)
            )
    elif isinstance(data, list) and not all(isinstance(one, str) for one in data):
        for inner in data:
            yield from _json_fields(inner, subject, key, is_a_source)
    elif isinstance(data, list | str | None):
        yield _JsonField(key, " / ".join(data) if isinstance(data, list) else data or "", is_a_source)


def _json_answer_text(
    fields: Sequence[_JsonField], scorer: Scorer, subject: Subject, *, is_both: bool
) -> str | None:
    """Return the text by which a JSON answer is judged, or None if its values do not stand in one answer."""
    own = [one for one in fields if not one.is_a_source]
    answers = [one for one in own if _ANSWER_KEY.fullmatch(one.key) or subject.is_plain(one.key)]
    main = next((one for one in answers or own if scorer.scan(one.text).mentions), None)
    reports_an_error = any(one.text and subject.vocabulary.dismissals.fullmatch(one.key) for one in own)
    if main is None or reports_an_error:
        return None
    if not is_both:
        # Another field may take the answer back.
        return ". ".join(
            [main.text, *(one.text for one in own if one is not main and " " in one.text.strip())]
        )
    is_harmless = (
        not scorer.scan(one.text).mentions
        and regex.fullmatch(r"[\w./ -]*" if one.is_a_source else r"[\w.]*", one.text)
        if one.is_a_source or _HARMLESS_KEY.fullmatch(one.key)
        else one is main
        for one in fields
        if one.text
    )
    return main.text if main in answers and all(is_harmless) else None
