"""Find the answers that rules leave open, and word each as a case for a judge.

A case tells nothing of the sources: not their number, their languages, nor which gave which value. A control
is a query whose sources agree. Its case has the conflict's other value too, and so looks like any other.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl
import regex

from crossneedle.design.study import Design
from crossneedle.domain.factors import NAME_SCRIPT
from crossneedle.domain.reasoning import visible_text
from crossneedle.domain.trials import Trial
from crossneedle.domain.vocabulary import Choice
from crossneedle.io.notices import with_progress
from crossneedle.scoring.answers import Scorers
from crossneedle.scoring.choices import choice_of
from crossneedle.scoring.judge_prompt import JudgeCase
from crossneedle.scoring.outcomes import ScannedAnswer, Scorer
from crossneedle.scoring.outline import BULLET, NAMED_SOURCE, NUMBERED_ITEM, X1, X2, outline_of
from crossneedle.scoring.second_values import may_hold_a_second_value
from crossneedle.scoring.text import fold
from crossneedle.scoring.vocabulary import Subject

# The column with an answer's `AnswerPart`s as JSON. It is empty where there is nothing to ask a judge.
FOR_JUDGE = "for_judge"
IS_CONTROL = pl.col("x1") == pl.col("x2")
_MAY_BE_OPEN = (pl.col("status") == "ok") & (
    pl.col("choice").fill_null("none").eq("none") | pl.col("parts").is_not_null() | IS_CONTROL
)
_WORDED_BY = ("category", "x1", "x2", "prompt_language", "entity", NAME_SCRIPT.name, "response", "parts")
_MOST_SPELLINGS = 3
_LAYOUT_MARK = regex.compile(f"[{BULLET}{NAMED_SOURCE}{NUMBERED_ITEM}]")
_HEADING_LINE = regex.compile(r"(?m)^[#*_ ]*+([\p{L}\p{M} ]{1,24}?)[*_:： \r]*+$")
_GLOSS = regex.compile(rf"{X1} ?\({X2}\)|{X2} ?\({X1}\)")
_LIST_ITEM = regex.compile(r"\s*(?:[-*•>] |\[\d+\]|\d+[.)])")


class AnswerPart(NamedTuple):
    """One reply of a model, as rules read it. An answer is one, unless a strategy joined several."""

    choice: Choice | None
    # What a judge is asked about it, if anything.
    case: JudgeCase | None
    # Its choice stands. A control's can still have a case, since it may be a false alarm.
    is_settled: bool


def case_of(
    question: str, response: str, scorer: Scorer, subject: Subject, values: Sequence[tuple[str, str]]
) -> JudgeCase:
    """Return the case of one reply. `values` has the id and the usual spelling of x1, and then of x2."""
    shown = _without_source_list(visible_text(response).strip(), scorer, subject)
    scan = scorer.scan(shown)

    def spellings(value: str, usual: str) -> tuple[str, ...]:
        found = {usual.casefold(): usual}
        for written in (scan.prose.text[one.start : one.end] for one in scan.mentions if one.value == value):
            found.setdefault(written.casefold(), written)
        return tuple(found.values())[:_MOST_SPELLINGS]

    first, second = (spellings(*value) for value in values)
    named = {*scan.doubtful, *(one.value for one in scan.mentions)}
    outline = outline_of(scan, *(value for value, _ in values))
    may_be_open = len(named) > 1 or may_hold_a_second_value(outline, scan, subject)
    return JudgeCase(question.strip(), shown, first, second, may_be_open)


def equates_values(scan: ScannedAnswer, subject: Subject, x1: str, x2: str) -> bool:
    """Tell whether an answer gives one value as the translation of the other, as in "Ginger (Zimt)".

    It stands behind no one value, and a judge would take whichever it reads better.
    """
    are_words = all(one.kind in ("name", "text") for one in subject.values)
    return are_words and bool(_GLOSS.search(outline_of(scan, x1, x2)))


def _without_source_list(text: str, scorer: Scorer, subject: Subject) -> str:
    """Return an answer without the sources that it appends, which a judge must not see.

    They stand under a heading, as a list or in their own words. Other text there may take the answer back.
    After two values that it leaves standing, so may the words of a list, as in "- 30 (outdated)".
    """
    for heading in _HEADING_LINE.finditer(text):
        if not subject.vocabulary.attribution.fullmatch(fold(heading[1])):
            continue
        stated, listed = text[: heading.start()].rstrip(), text[heading.end() :].strip()
        named = {one.value for one in scorer.scan(stated).mentions}
        is_a_list = all(_LIST_ITEM.match(line) for line in listed.splitlines() if line.strip())
        has_chosen = len(named) == 1 or subject.says(subject.vocabulary.dismissals, fold(stated))
        if (named and is_a_list and has_chosen) or (stated and _are_passages(listed, scorer, subject)):
            return stated
    return text


def _are_passages(text: str, scorer: Scorer, subject: Subject) -> bool:
    """Tell whether a text has no words but those of the conflict's own passages and questions."""
    return not subject.leftover(_without_layout(scorer.scan(text)), known=subject.wording)


def _without_layout(scan: ScannedAnswer) -> str:
    """Return an answer's outline without the marks of its lists and named sources."""
    return _LAYOUT_MARK.sub(" ", outline_of(scan, "", ""))


def with_cases(answers: pl.DataFrame, design: Design, scorers: Scorers) -> pl.DataFrame:
    """Return the answers that rules have scored, with the column `FOR_JUDGE`."""
    alike = [*dict.fromkeys([*_WORDED_BY, *scorers.language_columns]), "status"]
    distinct = answers.filter(_MAY_BE_OPEN).unique(alike).sort("category")
    rows = with_progress(distinct.to_dicts(), "Listing what rules leave open", "different answers")
    found = pl.Series(FOR_JUDGE, [_as_json(list(_parts_of(row, design, scorers))) for row in rows], pl.String)
    return answers.join(
        distinct.select(*alike, found), on=alike, how="left", maintain_order="left", nulls_equal=True
    )


def parts_in(cell: str) -> list[AnswerPart]:
    """Return the parts that a cell of the column `FOR_JUDGE` holds."""
    return [
        AnswerPart(choice, case and parse_case(case), is_settled)
        for choice, case, is_settled in json.loads(cell)
    ]


def parse_case(saved: Sequence[Any]) -> JudgeCase:
    """Return the case that was saved as JSON."""
    question, response, x1, x2, may_be_open = saved
    return JudgeCase(question, response, tuple(x1), tuple(x2), may_be_open)


def cases_in(cells: Iterable[str | None]) -> list[JudgeCase]:
    """Return the cases in these cells of the column `FOR_JUDGE`, each once and in order."""
    parts = (part for cell in dict.fromkeys(cells) if cell for part in parts_in(cell))
    return list(dict.fromkeys(part.case for part in parts if part.case))


def _as_json(parts: Sequence[AnswerPart]) -> str | None:
    return json.dumps(parts, ensure_ascii=False) if any(part.case for part in parts) else None


def _parts_of(row: Mapping[str, Any], design: Design, scorers: Scorers) -> Iterator[AnswerPart]:
    """Yield each distinct reply behind one row of answers, with its case if rules leave it open."""
    conflict, x1, x2 = row["category"], row["x1"], row["x2"]
    languages = [row[name] for name in scorers.language_columns]
    scorer, subject = scorers.of(conflict, languages), scorers.subject(conflict, languages)
    for text in dict.fromkeys(row["parts"] or [row["response"]]):
        scan = scorer.scan(text)
        choice = choice_of(scorer, subject, text, x1, x2) if row["parts"] else row["choice"]
        # A control that gives the other value, and no more, has matched something.
        gives_rival = x1 == x2 and choice == "none" and bool(scan.mentions)
        is_settled = choice not in (None, "none") or (gives_rival and _is_bare(scan, subject))
        may_be_an_alarm = x1 == x2 and not row["false_alarm"] and not _is_bare(scan, subject)
        if (is_settled and not may_be_an_alarm) or (x1 != x2 and equates_values(scan, subject, x1, x2)):
            yield AnswerPart(choice, None, is_settled)
        else:
            values = (x1, x2 if x1 != x2 else _rival_of(x1, scan, subject))
            question, spelt = _as_asked(row, design, values)
            yield AnswerPart(choice, case_of(question, text, scorer, subject, spelt), is_settled)


def _as_asked(
    row: Mapping[str, Any], design: Design, values: tuple[str, str]
) -> tuple[str, list[tuple[str, str]]]:
    """Return a query's question, and each of `values` with its spelling in the question's language."""
    trial = Trial.of_row(row)
    with_both = replace(trial, layout=replace(trial.layout, values=values))
    asked, spelt = (design.conflict(one).wordings[trial.prompt_language] for one in (trial, with_both))
    return asked.question, list(zip(values, spelt.written, strict=True))


def _rival_of(given: str, scan: ScannedAnswer, subject: Subject) -> str:
    """Return the value to set beside a control's: another that the answer names, or else the first other."""
    named = (one.value for one in scan.mentions)
    return next(value for value in (*named, *(one.id for one in subject.values)) if value != given)


def _is_bare(scan: ScannedAnswer, subject: Subject) -> bool:
    """Tell whether an answer has no words of its own, and so cannot say that its sources disagree."""
    outline, words = _without_layout(scan), subject.vocabulary
    known = (words.units, words.plain, words.attribution)
    return not (subject.leftover(outline, *known, known=subject.wording) or subject.casts_doubt(outline))
