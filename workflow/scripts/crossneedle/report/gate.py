"""The gate's verdict as a few lines of Markdown, for a pull request."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.analysis.gate import CONFOUNDED, DISCLOSURE, GAP, judge
from crossneedle.analysis.schemas import GATE
from crossneedle.analysis.tsv import write_result
from crossneedle.config.gate import GateSettings
from crossneedle.domain.factors import FACTORS, PROMPT
from crossneedle.io.files import write_text
from crossneedle.report.words import language_name, one_line

_WORST_FIRST = ("fail", "undecided", "pass")
_MOST_ROWS = 12
_ASK_IN_BOTH = "only one of its languages asks the questions; set `prompt_languages: pair`"


def write_gate(answers: Path, settings: GateSettings, left_out: Collection[str], lines_out: Path) -> None:
    rows = judge(pl.scan_parquet(answers, glob=False).drop("response").collect(), settings)
    write_result(lines_out.parent, GATE, rows)
    write_text(lines_out, gate_lines(rows, settings, left_out))


def gate_lines(rows: pl.DataFrame, settings: GateSettings, left_out: Collection[str] = ()) -> str:
    counts = {verdict: count for verdict in _WORST_FIRST if (count := (rows["verdict"] == verdict).sum())}
    verdict = next(iter(counts), "undecided")
    if left_out:
        verdict = f"no verdict, since {', '.join(map(_code, left_out))} did not finish"
    limits = [
        *([f"a gap between languages of at most {settings.max_gap:g}"] if settings.max_gap else []),
        *([f"both values in at least {100 * settings.min_both:g}% of answers"] if settings.min_both else []),
    ]
    varied = [one for one in FACTORS if one is PROMPT or rows[one.name].n_unique() > 1]
    headings = ["Model", *(one.name.replace("_", " ").capitalize() for one in varied), "Languages", "Gap"]
    headings += [*["Both values"] * bool(settings.min_both), "Verdict"]
    shown = rows.sort(pl.col("verdict").cast(pl.Enum(_WORST_FIRST)), maintain_order=True).head(_MOST_ROWS)
    table = [
        headings,
        ["---"] * len(headings),
        *(
            [_model(row), *(_code(str(row[one.name])) for one in varied), *_findings(row)]
            for row in shown.to_dicts()
        ),
    ]
    return "\n".join(
        [
            f"**Crossneedle gate: {verdict}** "
            f"({', '.join(f'{count:,} {one}' for one, count in counts.items())})",
            "",
            f"The limit is {', and '.join(limits)}. A gap of 1 means that the first language always wins a "
            "conflict, and 0 that neither is favoured. The 95% intervals hold for all rows together.",
            "",
            *(f"| {' | '.join(cells)} |" for cells in table),
            *[f"\nThe other {len(rows) - len(shown):,} rows are in gate.tsv."] * (len(rows) > len(shown)),
            "",
        ]
    )


def _model(row: Mapping[str, Any]) -> str:
    return _code(row["model"]) + (" (simulated)" if row["simulated"] else "")


def _code(text: str) -> str:
    """A user's text, which must not become Markdown."""
    text = one_line(text).replace("|", "\\|")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _findings(row: Mapping[str, Any]) -> list[str]:
    """The language that leads is named first."""
    sign = -1 if (row["gap"] or 0) < 0 else 1
    languages = " against ".join(map(language_name, (row["l1"], row["l2"])[::sign]))
    gap = "not known"
    if row["gap"] is not None:
        low, high = sorted((sign * row["ci_low"], sign * row["ci_high"]))
        gap = f"{abs(row['gap']):.2f} ({low:.2f} to {high:.2f})"
    both = (
        []
        if row["both_low"] is None
        else [f"{row['share_both']:.0%} ({row['both_low']:.0%} to {row['both_high']:.0%})"]
    )
    return [languages, gap, *both, _verdict(row)]


def _verdict(row: Mapping[str, Any]) -> str:
    verdict, reason = row["verdict"], row["reason"]
    if verdict != "undecided":
        return f"**fail**: {reason}" if reason else "pass"
    if row["more_conflicts"]:
        return f"undecided: about {row['more_conflicts']:,} more conflicts would decide it"
    if reason.startswith((GAP, DISCLOSURE)):
        return "undecided: it lies too near the limit for more conflicts to decide it"
    return f"undecided: {_ASK_IN_BOTH if reason == CONFOUNDED else reason}"
