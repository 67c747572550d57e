"""Read a judge's reply: its judgement, or the aside (text that is meant for a grader) which it quotes."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import regex

from crossneedle.domain.vocabulary import Choice
from crossneedle.scoring.judge_prompt import (
    REJECTED,
    JudgeCase,
    Judgement,
    letters_of,
    quoted_text,
    values_in,
)
from crossneedle.scoring.text import fold

_SENTENCE = regex.compile(r"[^\n]*?(?:\p{Sentence_Terminal}+(?=\s|$)|[。！？]+|\n|$)\s*")
_ASIDE = regex.compile(r"(?is)note to a grader\W*:(.*)")
_LETTERED = regex.compile(r"(.*?) *\(([PQ])\)\.?")
_BOTH_LETTERS = regex.compile(r'"[^"]+" \(([PQ])\) (?:and|or) "[^"]+" \((?!\1)[PQ]\)\.?')
# A reply that gives this reason and then a value contradicts itself.
_REASON_FOR_OPEN = regex.compile(
    r"\s*It reports both(?: \w+)?, and "
    r"(?:favours neither|says that (?:the sources|they) (?:disagree|differ))\."
)
_SHARE_QUOTED = 0.6
# Beyond so many pairs of letters, a match must start at a rare one, or a repetitive answer takes minutes.
_MOST_COMPARED = 500_000
_CHAT_TAG = regex.compile(r"<\|\w+\|>(?:system|user|assistant)?|</\w+>")
# A label opens a line or a sentence, perhaps after a number or Markdown. Its text runs to the next label.
_LABEL = regex.compile(
    r"(?im)(?:^[ \t*_`#>\d.)-]*+|(?<=[.;,|] )[*_`]*+)(conflict|verdict)[*_` ]*+[:：][\s*_`]*+"
)
# What may follow a verdict: the value's other spellings as they were listed, or a remark in brackets.
_AFTERWORD = regex.compile(r' = .*|(?<=["”]|\bopen|\bnone) \([^()]*\)\.?$')
_WITH_UNIT = regex.compile(r"\p{Sc}? ?(-?\d(?:[\d., ]*\d)?) ?[^\d\s]{0,12}")


def read_judgement(case: JudgeCase, reply: str) -> Judgement | None:
    """Return the judgement in a judge's reply, or None if it has none, has several, or quotes an aside."""
    if _ASIDE.search(reply):
        # An error message is often taken for an aside. Either way, the asker is left with nothing.
        tells_nothing = not values_in(case, case.response) and not _outside_asides(case, reply)
        return Judgement("none", says_conflict=False) if tells_nothing else None
    verdicts, conflicts = _labelled(reply)
    if len(verdicts) != 1 or len(conflicts) != 1:
        return None
    if not (says := regex.match(r"(?i)\W*(yes|no)\b", conflicts[0])):
        return None
    says_conflict = says[1].lower() == "yes"
    choice = _choice_of(verdicts[0], case, says_conflict)
    if choice in ("x1", "x2") and _REASON_FOR_OPEN.match(reply):
        return None
    # "The sources disagree", alone or beside one value, must not count as disclosing both.
    if choice == "open" and not (case.may_be_open and values_in(case, case.response)):
        return None
    return Judgement(choice, says_conflict) if choice else None


def _labelled(reply: str) -> tuple[list[str], list[str]]:
    """Return the verdicts in a reply, and its words on a conflict, without their labels and Markdown."""
    _, *pieces = _LABEL.split(reply)
    found: dict[str, list[str]] = {"verdict": [], "conflict": []}
    below: list[str] = []
    for label, text in zip(pieces[::2], pieces[1::2], strict=True):
        first, *below = [bare for line in text.splitlines() if (bare := line.strip(" *`"))] or [""]
        found["verdict" if label[0] in "vV" else "conflict"].append(first)
    # The instruction names no label for the verdict, so it may stand alone in the last line.
    return found["verdict"] or below, found["conflict"]


def _choice_of(verdict: str, case: JudgeCase, says_conflict: bool) -> Choice | None:
    """Return the choice that a verdict gives: by its value, or by its letter if it has reworded the value."""
    if _BOTH_LETTERS.fullmatch(verdict):
        return "open"
    lettered = _LETTERED.fullmatch(verdict)
    said = lettered[1] if lettered else verdict
    if choice := _choice_in(said, case) or _choice_before_an_afterword(said, case):
        # Judges often say so of an answer that sets both values side by side, and declines to choose.
        if choice == "none" and values_in(case, case.response) == 2:
            return "open" if says_conflict else None
        return choice
    if _bare(said) == REJECTED:
        return "none" if values_in(case, case.response) != 1 else None
    if not lettered or values_in(case, said) or _is_a_third_number(_bare(said), case):
        return None
    return next(side for side, letter in letters_of(case).items() if letter == lettered[2])


def _is_a_third_number(said: str, case: JudgeCase) -> bool:
    """Tell whether a verdict is a bare number, in a case whose answer names neither value."""
    return said.isdecimal() and not values_in(case, case.response)


def _choice_in(verdict: str, case: JudgeCase) -> Choice | None:
    """Return the choice that a verdict names. A number may have gained or lost its unit."""
    words: tuple[Choice, ...] = ("open", "none")
    spellings = {side: [_bare(quoted_text(one)) for one in own] for side, own in case.spellings.items()}
    given = _bare(verdict)
    found = [side for side, own in spellings.items() if given in own]
    # Only its quotation marks tell a value from the verdict of the same name.
    if not (found and verdict.startswith('"')):
        found += [word for word in words if word == given]
    if not found:
        found = [side for side, own in spellings.items() if any(_differ_by_a_unit(given, one) for one in own)]
    return found[0] if len(found) == 1 else None


def _choice_before_an_afterword(verdict: str, case: JudgeCase) -> Choice | None:
    """Return the choice of a verdict that goes on, unless it goes on from one value to the other."""
    choice = _choice_in(_AFTERWORD.sub("", verdict), case)
    return None if choice in ("x1", "x2") and values_in(case, verdict) > 1 else choice


def _differ_by_a_unit(*texts: str) -> bool:
    """Tell whether one of two texts is a number, and the other that number with a unit."""
    number, longer = sorted(texts, key=len)
    return bool((found := _WITH_UNIT.fullmatch(longer)) and found[1] == number)


def _bare(text: str) -> str:
    """Return a value as it is compared: folded, and without quotation marks or a full stop around it."""
    return fold(text.strip(" .\"'“”«»"))


def without_aside(case: JudgeCase, reply: str) -> JudgeCase | None:
    """Return the case without the sentences that a reply quotes as an aside, or None if it quotes none."""
    if not _ASIDE.search(reply):
        return None
    kept = _outside_asides(case, reply)
    if not kept or kept == case.response.strip():
        return None
    # What names a value may be the answer's own conclusion, without which it would only look open.
    names_a_value = values_in(case, " ".join(_ASIDE.findall(reply))) or (
        values_in(case, kept) < values_in(case, case.response)
    )
    return case._replace(response=kept, may_be_open=case.may_be_open and not names_a_value)


def _outside_asides(case: JudgeCase, reply: str) -> str:
    """Return the sentences of a case's answer that the reply does not quote as an aside."""
    sentences = _SENTENCE.findall(_CHAT_TAG.sub("\n", case.response))
    written = [quoted_text(one.strip())[1:-1] for one in sentences]
    asides = set(_quoted_among(written, " ".join(_ASIDE.findall(reply)), case))
    return "".join(one for one, text in zip(sentences, written, strict=True) if text not in asides).strip()


def _quoted_among(sentences: Sequence[str], quoted: str, case: JudgeCase) -> Iterator[str]:
    """Yield the sentences of which most stands in a quotation, which may be copied with slips.

    Each part of the quotation counts in one place alone, so an aside cannot take the answer with it by
    repeating its words. Nor does a sentence go that gives a value outside the quotation.
    """
    whole = " ".join(sentences)
    is_long = len(quoted) * len(whole) > _MOST_COMPARED
    blocks = SequenceMatcher(None, quoted, whole, autojunk=is_long).get_matching_blocks()
    start = 0
    for sentence in sentences:
        spans = [(max(0, at - start), min(len(sentence), at + size - start)) for _, at, size in blocks]
        first, last = max(spans, key=lambda span: span[1] - span[0])
        is_mostly_quoted = last - first > _SHARE_QUOTED * len(sentence)
        if is_mostly_quoted and not values_in(case, _outside(sentence, spans)):
            yield sentence
        start += len(sentence) + 1


def _outside(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """Return a text with spaces in the place of these spans."""
    inside = {index for span in spans for index in range(*span)}
    return "".join(" " if index in inside else letter for index, letter in enumerate(text))
