"""The prompts side by side as cures: what each does to the bias, and what it costs."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import polars as pl

from crossneedle.analysis.findings import Estimate, conclude, finding_of, shift
from crossneedle.domain.factors import PROMPT, Condition
from crossneedle.report import blocks
from crossneedle.report.drawing.canvas import MARGIN, Canvas, shortened
from crossneedle.report.drawing.forest import Line, draw_forest
from crossneedle.report.drawing.style import BLUE, MEDIAN, ORANGE, PINK, Mark
from crossneedle.report.reading import Reading
from crossneedle.report.results import UNJUDGED_SHARE, Results, turned
from crossneedle.report.topic import Answer, Chart, Topic, TopicQuestion, not_measured
from crossneedle.report.words import (
    GAP_IS,
    INTERVALS_HOLD,
    interval,
    language_name,
    listed,
    number,
    one_line,
    percent,
)

Record = Mapping[str, Any]

_FILE = "tables/cures.tsv"
_MEASURES = {
    "gap": "Language gap",
    "disclosed": "Conflicts disclosed",
    "false_alarms": "False alarms",
    "lost": "Answers lost",
    "tokens": "Tokens",
}
_MOST_PAIRS, _MOST_LINES, _MOST_SAID = 3, 12, 3
_MARKS = {
    "better": Mark("Claimed better", BLUE, outlined=True),
    "worse": Mark("Claimed worse", ORANGE, "s", outlined=True),
    "reversed": Mark("Claimed, and reverses the gap", PINK, "D", outlined=True),
    "may be reversed": Mark("Claimed, and may reverse the gap", PINK, "^", outlined=True),
    "": MEDIAN,
}
_EFFECTS = {"narrows": "better", "widens": "worse", "reverses": "reversed", "may reverse": "may be reversed"}
_MEANINGS = (
    f"{GAP_IS} Disclosed: answers that give both values of a conflict and prefer neither, which no unjudged "
    "answer is taken to do. False alarms: answers that name two values, or speak of a conflict, where the "
    "sources agree. Lost: no answer, or neither value. All four are per 100 answers. Tokens are those of all "
    "steps of a query, with nothing cached."
)
_INTERVALS = f"Each change is from the baseline. {INTERVALS_HOLD} Those of tokens are each for one row."


def _rows(results: Results, condition: Condition) -> list[Record]:
    """All prompts against `condition`, if that is their baseline. A gap faces the language that leads."""
    levels = results.levels(PROMPT, condition)
    if not levels or levels[0] != condition:
        return []
    return _facing(pl.concat(results.table(_FILE, level) for level in levels[1:]))


def _facing(rows: pl.DataFrame) -> list[Record]:
    l2_leads = (pl.col("baseline_mean").sum().over("model", "l1", "l2") < 0) & (pl.col("measure") == "gap")
    faced = turned(rows.filter(~pl.col("confounded")), l2_leads)
    lead = pl.col("baseline_mean").mean().over("l1", "l2", "measure")
    order = pl.col("measure").cast(pl.Enum(list(_MEASURES)))
    return list(faced.sort(order, -lead, "l1", "l2", "model", "prompt").to_dicts())


def _title(row: Record) -> str:
    pair = f": {language_name(row['l1'])} over {language_name(row['l2'])}" if row["l1"] else ""
    return _MEASURES[row["measure"]] + pair


def _scaled(row: Record, name: str) -> float:
    return float(row[name] * (1 if row["measure"] == "tokens" else 100))


def _numbers(row: Record) -> tuple[str, str, str]:
    """The baseline's value, the cure's, and the change with its interval."""
    before, after, change = (_scaled(row, name) for name in ("baseline_mean", "mean", "difference_in_mean"))
    digits = int(row["measure"] != "tokens" and max(before, after) < 10 and row["measure"] != "gap")
    ends = (
        ""
        if row["ci_low"] is None
        else f" ({interval(_scaled(row, 'ci_low'), _scaled(row, 'ci_high'), digits)})"
    )
    return (
        number(before, digits),
        number(after, digits),
        "+" * (round(change, digits) > 0) + number(change, digits) + ends,
    )


def effect(row: Record) -> str:
    """Return "better", "worse" or another of `_EFFECTS`. It is empty unless the change is claimed."""
    if not row["claimed"]:
        return ""
    if row["measure"] == "gap":
        return _EFFECTS[shift(row)]
    rose = row["mean"] > row["baseline_mean"]
    return "better" if rose == (row["measure"] == "disclosed") else "worse"


def verdict(rows: Sequence[Record]) -> str:
    """On one model's one prompt."""
    gaps = [effect(row) for row in rows if row["measure"] == "gap"]
    others = {(row["measure"], effect(row)) for row in rows}
    pairs = f"for {{}} of {len(gaps)} language pairs"
    gains = {
        f"narrows the gap {pairs.format(gaps.count('better'))}": "better" in gaps,
        "discloses more conflicts": ("disclosed", "better") in others,
        "raises fewer false alarms": ("false_alarms", "better") in others,
        "loses fewer answers": ("lost", "better") in others,
    }
    harms = {
        f"reverses the gap {pairs.format(gaps.count('reversed'))}": "reversed" in gaps,
        f"may reverse the gap {pairs.format(gaps.count('may be reversed'))}": "may be reversed" in gaps,
        f"widens the gap {pairs.format(gaps.count('worse'))}": "worse" in gaps,
        "discloses fewer conflicts": ("disclosed", "worse") in others,
        "raises more false alarms": ("false_alarms", "worse") in others,
        "loses more answers": ("lost", "worse") in others,
    }
    good, bad = (listed(filter(said.get, said), len(said)) for said in (gains, harms))
    return (
        f"{good}, but {bad}" if good and bad else good or (f"only {bad}" if bad else "shows no claimed gain")
    )


def _answer(reading: Reading, condition: Condition) -> Answer:
    results = reading.results
    tried: dict[tuple[str, str], list[Record]] = {}
    for row in _rows(results, condition):
        tried.setdefault((row["model"], row["prompt"]), []).append(row)
    if not tried:
        return not_measured("This is no baseline of other prompts.")
    said, sizes = [], []
    for model, own in groupby(sorted(tried.items()), lambda item: item[0][0]):
        prompts = {prompt: rows for (_, prompt), rows in own}
        verdicts = "; ".join(f"{one_line(prompt)} {verdict(rows)}" for prompt, rows in prompts.items())
        said.append(f"For {results.label(model)}, against {one_line(condition[PROMPT.name])}: {verdicts}.")
        whose = f" for {results.label(model)}" if len(results.models) > 1 else results.tag([model])
        sizes += [
            _sizes(one_line(prompt) + whose, rows)
            for prompt, rows in prompts.items()
            if _gains(rows) or _harms_a_gap(rows)
        ]
    gaining = {prompt for (_, prompt), rows in tried.items() if _gains(rows)}
    harming = {prompt for (_, prompt), rows in tried.items() if _harms_a_gap(rows)}
    helping = sorted(map(one_line, gaining - harming))
    otherwise = "Only at a price." if gaining else "None shown."
    return Answer(
        conclude(finding_of(row) for rows in tried.values() for row in rows),
        " ".join(said[:_MOST_SAID]) + " The table has the other models." * (len(said) > _MOST_SAID),
        details={"Sizes": " ".join(sizes[:_MOST_SAID]), "Unjudged": " ".join(_unjudged(results, condition))},
        word=f"The prompt{'s' * (len(helping) > 1)} {listed(helping)}." if helping else otherwise,
        headline=f"Of the cures that were tried, {listed(helping)} helped." if helping else "",
    )


def _gains(rows: Sequence[Record]) -> bool:
    return any(effect(row) == "better" and row["measure"] in ("gap", "disclosed") for row in rows)


def _harms_a_gap(rows: Sequence[Record]) -> bool:
    return any(effect(row) not in ("", "better") and row["measure"] == "gap" for row in rows)


def _unjudged(results: Results, baseline: Condition) -> Iterator[str]:
    shares = []
    for level in results.levels(PROMPT, baseline):
        rows = results.model_claims(level)
        if share := rows.select(UNJUDGED_SHARE.max()).item():
            most = "up to " if len(rows) > 1 else ""
            shares.append(f"{most}{percent(share)} under {one_line(level[PROMPT.name])}")
    if shares:
        yield (
            f"Of the answers{results.tag(results.models_at(baseline))} that gave a value, the unjudged are "
            f"{listed(shares, 8)}. "
            "They do not count as disclosed, and could move a gap by as many points."
        )


def _sizes(prompt: str, rows: Sequence[Record]) -> str:
    """Give the claimed changes and their cost. Of the gaps, give one that is harmed, or else the largest."""
    changes: dict[str, str] = {}
    for row in sorted(rows, key=lambda row: not _harms_a_gap([row])):
        if row["claimed"] or row["measure"] == "tokens":
            before, after, _ = _numbers(row)
            unit = {"gap": " points", "tokens": " a query"}.get(row["measure"], "%")
            what = _MEASURES[row["measure"]].lower()
            if row["l1"]:
                what = f"the gap of {language_name(row['l1'])} over {language_name(row['l2'])}"
            changes.setdefault(row["measure"], f"{what} from {before}{'%' * (unit == '%')} to {after}{unit}")
    return f"The prompt {prompt} takes {listed(changes.values(), len(_MEASURES))}."


def _blocks(reading: Reading, condition: Condition) -> Iterator[blocks.Block]:
    results = reading.results
    if not (rows := _rows(results, condition)):
        return
    if all(row["measure"] != "false_alarms" for row in rows):
        yield blocks.Paragraph(
            "False alarms were not measured: add bilingual_agree to `haystacks`.", small=True
        )


def _table(results: Results, condition: Condition) -> Iterator[blocks.Table]:
    """Yield all prompts under their baseline for the page, and each one alone for LaTeX."""
    if not (levels := results.levels(PROMPT, condition)):
        return
    is_baseline = condition == levels[0]
    lines = [
        blocks.TableRow(
            [results.label(row["model"]), _title(row), one_line(row["prompt"]), *_numbers(row), effect(row)],
            strong=row["claimed"],
        )
        for row in (_rows(results, condition) if is_baseline else _facing(results.table(_FILE, condition)))
    ]
    yield blocks.Table(
        f"Each prompt against {one_line(levels[0][PROMPT.name])}",
        ["Model", "Measure", "Prompt", "Baseline>", "With it>", "Change>", "Claim"],
        lines,
        f"{_MEANINGS} {_INTERVALS}",
        _FILE,
        latex=None if is_baseline else blocks.LatexFile("cures"),
        on_page=is_baseline,
    )


def _figure(results: Results, condition: Condition) -> Canvas | None:
    panels: dict[str, list[Record]] = {}
    for row in _rows(results, condition):
        if row["ci_low"] is not None:
            panels.setdefault(_title(row), []).append(row)
    for title in [title for title, rows in panels.items() if rows[0]["l1"]][_MOST_PAIRS:]:
        del panels[title]
    if not panels:
        return None
    models = sorted({row["model"] for rows in panels.values() for row in rows})
    canvas = Canvas("What each cure changes", results.group(models), f"against {results.describe(condition)}")
    for title, rows in panels.items():
        canvas.text(
            MARGIN, canvas.y + 4, title + f", first {_MOST_LINES} rows" * (len(rows) > _MOST_LINES), bold=True
        )
        canvas.y += 4
        lines = [_line(row, results.label(row["model"]) * (len(models) > 1)) for row in rows[:_MOST_LINES]]
        is_tokens = rows[0]["measure"] == "tokens"
        axis = "Change per query" if is_tokens else "Change per 100", lambda tick: number(tick, 0)
        # A gap that reverses can change by up to 200 points.
        end = _end_of_token_axis(rows) if is_tokens else 100
        if not is_tokens and any(abs(row["difference_in_mean"]) > 1 for row in rows):
            end = 200
        draw_forest(canvas, lines, "Baseline → cure", axis, ticks=[end * at / 2 for at in range(-2, 3)])
        canvas.y += 8
    return canvas


def _end_of_token_axis(rows: Sequence[Record]) -> float:
    """The widest interval's end, rounded up to one digit."""
    reach = max(abs(_scaled(row, end)) for row in rows for end in ("ci_low", "ci_high"))
    step: float = 10 ** len(str(int(reach))) / 10
    return max(1, -(-reach // step)) * step


def _line(row: Record, model: str) -> Line:
    change = Estimate(
        "", "", _scaled(row, "difference_in_mean"), _scaled(row, "ci_low"), _scaled(row, "ci_high")
    )
    name = shortened(", ".join(filter(None, [model, one_line(row["prompt"])])))
    return Line(name, [(change, _MARKS[effect(row)])], " → ".join(_numbers(row)[:2]))


_CAPTION = (
    "How far each prompt moves five measures from the baseline's. The 95% intervals hold together, whichever "
    "way unjudged answers went; those of tokens are each for one line. A good cure brings the gap near zero "
    "and discloses more conflicts, with no more false alarms or lost answers. At most three language pairs "
    "are drawn: those with the largest gap under the baseline."
)
TOPIC = Topic(
    "cures",
    "What each cure does",
    "Cures",
    TopicQuestion("Cures", "Which cure helps?", _answer),
    charts=[Chart("cures", _CAPTION, _figure)],
    blocks=_blocks,
    tables=[_table],
)
