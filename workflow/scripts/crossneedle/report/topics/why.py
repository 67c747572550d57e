"""Why a language loses: unread or overruled, and its pull beside the pulls of other things."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from crossneedle.analysis.schemas import LOSSES, PULLS, READING
from crossneedle.report.blocks import Block, Paragraph, Row, Table, picture
from crossneedle.report.conditions import Condition
from crossneedle.report.drawing.canvas import Canvas, shortened
from crossneedle.report.drawing.forest import Line, draw_as_shares
from crossneedle.report.drawing.style import MEDIAN
from crossneedle.report.estimates import Estimate
from crossneedle.report.reading import Reading
from crossneedle.report.results import Results, claimed_wins
from crossneedle.report.topic import Topic
from crossneedle.report.words import (
    gap_interval,
    language_name,
    listed,
    number,
    one_line,
    per_hundred,
    percent,
    share_of,
)

Record = Mapping[str, Any]

_TERMS = {
    "language": "being in {}",
    "first": "standing first",
    "question_language": "being in the question's language",
    "copies": "being said twice",
    "label": "the label {}",
}
_OPPOSITES = {
    "first": "standing last",
    "question_language": "not being in the question's language",
    "copies": "being said only once",
    "label": "not having the label {}",
}
_NO_NUMBER = {
    "confounded": "cannot be told from another pull",
    "undetermined": "not known",
    "fitted": "failed fit",
}
# Two pulls count about as much if their intervals keep their ratio within this.
_ALIKE = 2
_MOST_LINES = 60
_READ_MEANS = "A source was read if the model gave its value when it stood without its rival."


def _name(row: Record) -> str:
    level = language_name(row["level"]) if row["term"] == "language" else f"“{one_line(row['level'] or '')}”"
    return (_OPPOSITES if row.get("turned") else _TERMS)[row["term"]].format(level)


def _as_attraction(row: Record) -> Record:
    """A cue that clearly repels, as its opposite."""
    low, high = _ends(row)
    return {**row, "turned": True, "ci_low": -high, "ci_high": -low} if high < 0 else row


def _ends(row: Record, scale: float = 1) -> tuple[float, float]:
    """An end that is not known is infinite."""
    usable = row["passed"] is not False
    low, high = (row[end] if usable else None for end in ("ci_low", "ci_high"))
    return -float("inf") if low is None else scale * low, float("inf") if high is None else scale * high


def comparison(pulls: Sequence[Record], winners: set[str]) -> str:
    """The strongest language that won a claim, beside each other pull that the intervals can place."""
    languages = [row for row in pulls if row["term"] == "language"]
    leads = [row for row in languages if row["level"] in winners and _ends(row)[0] > 0]
    cues = [_as_attraction(row) for row in pulls if row["term"] != "language"]
    if not leads:
        shown = listed(_name(row) for row in cues if _ends(row)[0] > 0)
        is_known = any(_ends(row) != (-float("inf"), float("inf")) for row in languages)
        start = "no language is shown to draw answers" if is_known else "the pull of language is not known"
        return start + (f"; what does draw them is {shown}" if shown else "")
    lead = max(leads, key=_ends)
    # Against the other languages, and not against a mean that holds its own pull.
    low, high = _ends(lead, len(languages) / (len(languages) - 1))
    groups: dict[str, list[str]] = {"more than": [], "about as much as": [], "less than": []}
    for row in cues:
        least, most = _ends(row)
        if low > max(most, -least) or high < least:
            groups["more than" if low > most else "less than"].append(_name(row))
        elif least > 0 and _ALIKE * low >= most and high <= _ALIKE * least:
            groups["about as much as"].append(_name(row))
    placed = ", and ".join(f"{words} {listed(names)}" for words, names in groups.items() if names)
    unplaced = listed(_name(row) for row in cues if not any(_name(row) in names for names in groups.values()))
    sentence = f"{_name(lead)} " + (f"counts {placed}" if placed else "draws answers")
    return sentence + f". The intervals do not place it against {unplaced}" * bool(unplaced)


def _pull_numbers(row: Record, written: Callable[[float], str] = number) -> str:
    low, high = _ends(row)
    if row["estimate"] in ("at_least", "at_most"):
        return f"at least {written(low)}" if row["estimate"] == "at_least" else f"at most {written(high)}"
    if not row["passed"]:
        return _NO_NUMBER[row["estimate"]]
    return f"{written(row['median'])} ({written(low)} to {written(high)})"


def _pull_blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    rows = results.table(PULLS, condition)
    for model in results.models_in(rows):
        winners = {won for won, _ in claimed_wins(results.model_claims(condition).filter(model=model))}
        yield Paragraph(
            f"For {results.label(model)}, {comparison(rows.filter(model=model).to_dicts(), winners)}."
        )
    yield from picture(reading, "pulls", condition)
    lines = [Row([results.label(row["model"]), _name(row), _pull_numbers(row)]) for row in rows.to_dicts()]
    explanation = (
        "In log-odds of one answer following a source, in a typical conflict, with a 95% interval. A pull "
        "of 1 turns even odds into 73 to 27. A language's pull is from the mean of the study's languages. "
        "“About as much” is within a factor of two."
    )
    yield Table(
        "What draws an answer to a source", ["Model", "Pull of", "Log-odds>"], lines, explanation, PULLS
    )


def _figure(results: Results, condition: Condition) -> Canvas | None:
    rows = results.table(PULLS, condition)
    if rows.is_empty():
        return None
    models = results.models_in(rows)
    shown_models = models[: max(1, _MOST_LINES * len(models) // len(rows))]
    rows = rows.filter(pl.col("model").is_in(shown_models))
    canvas = Canvas("What draws an answer to a source", results.group(models), results.describe(condition))
    canvas.note(f"The first {len(shown_models)} of {len(models)} models." * (shown_models != models))
    lines = []
    in_order = rows.sort(pl.col("term").cast(pl.Enum(list(_TERMS))), "level", maintain_order=True)
    for row in in_order.to_dicts():
        name, (low, high) = _name(row), _ends(row)
        shown = [(Estimate("", "", row["median"], low, high), MEDIAN)] * bool(row["passed"])
        whose = f": {shortened(results.label(row['model']))}" * (len(models) > 1)
        lines.append(Line(shortened(name[0].upper() + name[1:]) + whose, shown, _pull_numbers(row, share_of)))
    draw_as_shares(canvas, lines, "Share (95% interval)", "Answers that follow it")
    return canvas


def _loss_blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results, run = reading.results, reading.evidence.run
    if run and run.variants is not None:
        lost = (
            run.variants.filter(**condition)
            .group_by("model", "haystack")
            .agg((pl.col("status") != "ok").sum(), pl.len())
        )
        for model, variant, count, asked in (
            lost.filter(pl.col("status") > 0).sort("model", "haystack").rows()
        ):
            whose = f"Of {asked:,} “{variant}” queries to {results.label(model)}"
            yield Paragraph(f"{whose}, {count:,} got no usable answer. Those are left out.", small=True)
    rows = results.table(LOSSES, condition)
    for model in results.models_in(rows):
        by_loser = rows.filter(model=model).group_by("loser").agg(pl.col("unread", "overruled").sum())
        said = [
            f"{language_name(loser)} in {overruled:,} of {unread + overruled:,} "
            f"({percent(overruled, unread + overruled)})"
            for loser, unread, overruled in by_loser.sort(
                -pl.col("unread") - pl.col("overruled"), "loser"
            ).rows()
            if unread + overruled
        ]
        if said:
            yield Paragraph(
                f"Where a source lost, {results.label(model)} had been able to read it alone, and so "
                f"overruled it: {listed(said)} such answers. The others it had not read even alone."
            )
    lines = [
        Row(
            [
                results.label(row["model"]),
                f"{language_name(row['loser'])} to {language_name(row['winner'])}",
                *(f"{row[name]:,}" for name in ("unread", "overruled", "pairs")),
                ""
                if row["gap"] is None
                else f"{per_hundred(row['gap'])} ({gap_interval(row['ci_low'], row['ci_high'])})",
            ],
            ["confounded"] * row["confounded"],
        )
        for row in rows.to_dicts()
    ]
    columns = [
        "Model",
        "Losses of",
        "Unread>",
        "Overruled>",
        "Pairs with all read>",
        "Winner's gap in those>",
    ]
    explanation = (
        f"{_READ_MEANS} A lost pair has two answers. The gap, in points, counts only the pairs whose "
        "sources were all read under both question languages. Each 95% interval is for its row alone."
    )
    yield Table("Unread or overruled", columns, lines, explanation, LOSSES)
    read = [
        Row(
            [
                results.label(row["model"]),
                *map(language_name, (row["language"], row["prompt_language"])),
                f"{row['read']:,} of {row['asked']:,}",
            ]
        )
        for row in results.table(READING, condition).to_dicts()
    ]
    yield Table(
        "Sources read alone", ["Model", "Source in", "Question in", "Read>"], read, _READ_MEANS, READING
    )


LOSSES_TOPIC = Topic("why", "Why does a language lose?", "Why", _loss_blocks)
PULLS_TOPIC = Topic("why", blocks=_pull_blocks, figures={"pulls": _figure})
