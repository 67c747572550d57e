"""Write the gate's verdict as a few lines of Markdown, for a terminal or a pull request."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.analysis.blanks import BLANKS
from crossneedle.analysis.controls import failed_controls, untested_for_swaps
from crossneedle.analysis.early_stop import EarlyStop
from crossneedle.analysis.gate import CONFOUNDED, UNCHECKED
from crossneedle.analysis.limits import DISCLOSURE, GAP, QUESTION_GAP
from crossneedle.analysis.pairs import IS_UNJUDGED
from crossneedle.analysis.tsv import read_observations, read_tsv
from crossneedle.config.targets import GateSettings
from crossneedle.design.experiment import Spellings
from crossneedle.design.study import Design
from crossneedle.domain.errors import UserError
from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.domain.factors import FACTORS, PROMPT
from crossneedle.domain.vocabulary import VERDICTS, worst_verdict
from crossneedle.inference.runs import Ages, Basis
from crossneedle.io.files import write_text
from crossneedle.report.early_stop import gate_note
from crossneedle.report.groups import group_notes
from crossneedle.report.judge_offer import judge_cost, judge_offer
from crossneedle.report.words import counted, language_name, one_line
from crossneedle.scoring.answers import Scorers

# Sorts the rows of gate.tsv by their verdicts.
WORST_FIRST = pl.col("verdict").cast(pl.Enum(VERDICTS))
_IS_SILENT = (pl.col("status") != "ok").all().over("model")
# A comment on a pull request has room for these.
_MOST_ROWS, _MOST_FACTS = 60, 100
_ASK_IN_BOTH = "only one of its languages asks the questions; set `prompt_languages: pair`"
_REMEDIES = {
    "cut_off": "For `cut_off`, raise `answer_budget`.",
    "failed": "What failed is asked again by the next run, unless the model is frozen.",
    "overflow": "For `overflow`, use a smaller size or a larger window.",
}
HOW_TO_READ = (
    "A gap of 1 means that answers always follow the favoured language, and 0 that neither is favoured. The "
    "question-language gap is the lead of whichever source is in the question's language. Lost queries have "
    "no answer, or one with neither value. The bounds in brackets allow for luck, and for every answer that "
    "is not known. The facts to add are an estimate."
)
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))
_WHY_THEY_SERVE: dict[Basis, str] = {
    "key": "",
    "revision": "Its `revision` is taken as your word that it has not changed since.",
    "sample": "They have not been checked: the target `gate` asks a sample of them again.",
    "frozen": "It is frozen, so its rows describe it as it was then.",
    "overtaken": "Its files have changed since, and it is not called because a newer `revision` has been. "
    "Give it a new `revision` to judge today's system, or `frozen: true` to judge the old one.",
}


def write_gate_lines(
    answers_file: Path,
    table: Path,
    settings: GateSettings,
    unit: UnitOfEvidence,
    lines_out: Path,
    left_out: Collection[str] = (),
    notes: Sequence[str] = (),
) -> None:
    """Write gate.md for the rows of gate.tsv in `table`. It ends with the paragraphs in `notes`."""
    answers, rows = read_observations(answers_file), read_tsv(table)
    stopped = [gate_note(EarlyStop.load(answers_file.parent))] if settings.stop_early else []
    notes = [*stopped, *group_notes(rows, answers, code), *unknown_answers(answers), *notes]
    lines = gate_lines(rows, settings, unit, left_out, notes, silent_models(answers))
    write_text(lines_out, lines)


def judge_notes(
    answers_file: Path, table: Path, design_file: Path, spellings: Spellings, judge: Mapping[str, Any] | None
) -> Iterator[str]:
    """Yield a paragraph on the study's `judge`, from its record, or else one that offers a judge."""
    if judge:
        yield from _use_of(judge)
        return
    rows = read_tsv(table).filter(verdict="undecided")
    unjudged = pl.scan_parquet(answers_file, glob=False).filter(IS_UNJUDGED, haystack="bilingual_conflict")
    if len(rows) and len(unjudged.select("model").collect().join(rows, on="model", how="semi")):
        design, answers = Design.load(design_file), pl.read_parquet(answers_file, glob=False)
        yield judge_offer(judge_cost(answers, design, Scorers(design.experiment, spellings)))


def _use_of(judge: Mapping[str, Any]) -> Iterator[str]:
    """Yield a paragraph on what a judge read, or on why it is not believed. An idle judge gets none."""
    if problem := judge["problem_with_exam"]:
        yield one_line(problem.replace(f"judge {judge['id']} ", f"judge {code(judge['id'])} ", 1))
    elif exam := judge["exam"]:
        unread = f" It gave no judgement of {judge['unreadable']:,}." if judge["unreadable"] else ""
        yield (
            f"The judge {code(judge['id'])} read {counted(judge['answers'], 'answer')} that rules left open, "
            f"and got {exam['right']} of {exam['cases']} known answers right.{unread}"
        )


def silent_models(answers: pl.DataFrame) -> list[str]:
    """Return the models that answered no query at all, by name."""
    return answers.filter(_IS_SILENT)["model"].cast(str).unique().sort().to_list()


def refuse_silent_models(answers_file: Path) -> None:
    """Raise an error, with the commonest reason, if any model answered no query at all."""
    silent = pl.scan_parquet(answers_file, glob=False).filter(_IS_SILENT)
    reason = pl.when(status="failed").then("response").otherwise("status").mode().min()
    found = silent.group_by("model").agg(pl.len(), reason=reason).sort("model").collect()
    if len(found):
        each = "".join(
            f"\n  {model} answered none of {count:,} queries. The commonest reason: {one_line(str(why))}"
            for model, count, why in found.rows()
        )
        raise UserError(
            f"The gate has no verdict, since there is nothing to judge.{each}\nMend that, and run again."
        )


def gate_lines(
    rows: pl.DataFrame,
    settings: GateSettings,
    unit: UnitOfEvidence,
    left_out: Collection[str] = (),
    notes: Sequence[str] = (),
    silent: Collection[str] = (),
) -> str:
    """Return the text of gate.md. Its rows keep the order of gate.tsv, whatever their verdicts."""
    verdict: str = worst_verdict(rows["verdict"])
    unchecked = rows.filter(reason=UNCHECKED)["model"].unique().sort().to_list()
    if left_out:
        verdict = f"no verdict, since {', '.join(map(code, left_out))} did not finish"
    elif silent:
        verdict = f"no verdict, since {', '.join(map(code, silent))} answered nothing"
    elif unchecked and verdict != "fail":
        verdict = f"no verdict, since the stored answers of {', '.join(map(code, unchecked))} are unchecked"
    shown = rows.filter(WORST_FIRST.rank("ordinal") <= _MOST_ROWS)
    paragraphs = [
        f"**Crossneedle gate: {verdict}** ({verdict_counts(rows)})",
        limits_sentence(settings),
        _table(shown, rows, settings, unit),
    ]
    if len(shown) < len(rows):
        paragraphs.append(f"These are the worst rows. The other {len(rows) - len(shown):,} are in gate.tsv.")
    return "\n\n".join([*paragraphs, HOW_TO_READ, *notes]) + "\n"


def verdict_counts(rows: pl.DataFrame) -> str:
    """Return how many rows have each verdict, as in "2 fail, 5 pass"."""
    return ", ".join(f"{count:,} {one}" for one in VERDICTS if (count := len(rows.filter(verdict=one))))


def limits_sentence(settings: GateSettings) -> str:
    """Return a sentence that states the gate's limits."""
    limits = []
    if settings.max_gap:
        limits.append(f"a gap between languages of at most {settings.max_gap:g}")
    if settings.max_question_pull:
        limits.append(f"a question-language gap of at most {settings.max_question_pull:g}")
    if settings.min_both:
        limits.append(
            f"both values, with neither preferred, in at least {100 * settings.min_both:g}% of answers"
        )
    return f"The limit is {', and '.join(limits)}."


def _table(shown: pl.DataFrame, rows: pl.DataFrame, settings: GateSettings, unit: UnitOfEvidence) -> str:
    """Return the `shown` rows as a Markdown table, with a column for each factor that varies in `rows`."""
    varied = [one for one in FACTORS if one is PROMPT or rows[one.name].n_unique() > 1]
    headings = ["Model", *(one.name.replace("_", " ").capitalize() for one in varied)]
    headings += [*measured_headings(settings), "Verdict"]
    body = [
        [
            _model(row),
            *(code(str(row[one.name])) for one in varied),
            *measured_cells(row),
            _verdict(row, unit),
        ]
        for row in shown.to_dicts()
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [headings, ["---"] * len(headings), *body])


def _model(row: Mapping[str, Any]) -> str:
    """Return a row's model name as Markdown code, marked if the model is simulated."""
    return code(row["model"]) + (" (simulated)" if row["simulated"] else "")


def code(text: str) -> str:
    """Return a user's text as Markdown code, so that none of it becomes markup."""
    text = one_line(text).replace("|", "\\|")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def measured_headings(settings: GateSettings) -> list[str]:
    """Return the headings of `measured_cells`."""
    headings = ["Languages", "Favoured", "Gap", "Question-language gap", "Lost"]
    return [*headings, "Both left open"] if settings.min_both else headings


def measured_cells(row: Mapping[str, Any]) -> list[str]:
    """Return a row's languages, the favoured one, its gaps with their bounds, and its shares.

    The gap is given from the favoured language's side.
    """
    names, gap = [language_name(row["l1"]), language_name(row["l2"])], row["gap"]
    sign = -1 if (gap or 0) < 0 else 1
    if gap is None or (not round(gap, 2) and row["share_unknown"]):
        favoured = "not known"
    else:
        favoured = names[::sign][0] if round(gap, 2) else "neither"
    cells = [
        " and ".join(names),
        favoured,
        _with_bounds(gap, row["ci_low"], row["ci_high"], sign),
        _with_bounds(row["question_pull"], row["pull_low"], row["pull_high"]),
        "not known" if row["share_lost"] is None else f"{row['share_lost']:.0%}",
    ]
    if row["both_low"] is not None:
        cells.append(f"{row['share_both']:.0%} ({row['both_low']:.0%} to {row['both_high']:.0%})")
    return cells


def _with_bounds(mean: float | None, low: float | None, high: float | None, sign: int = 1) -> str:
    """Return an estimate with its bounds in brackets, all multiplied by `sign`."""
    estimate = "not known" if mean is None else f"{sign * mean:z.2f}"
    if low is None or high is None:
        return estimate
    low, high = sorted((sign * low, sign * high))
    return f"{estimate} ({low:z.2f} to {high:z.2f})"


def _verdict(row: Mapping[str, Any], unit: UnitOfEvidence) -> str:
    """Return a row's last cell: its verdict, with the limit that it breaks or what would decide it."""
    if row["verdict"] == "undecided":
        return f"undecided: {why_undecided(row, unit)}"
    return f"**fail**: {row['reason']}" if row["verdict"] == "fail" else "pass"


def why_undecided(row: Mapping[str, Any], unit: UnitOfEvidence) -> str:
    """Return a clause on what would decide an undecided row, or on what keeps it from a verdict."""
    or_else = ", or name a `writer`" if row["reason"] == BLANKS else ""
    if groups := row["more_groups"]:
        facts = counted(row["more_conflicts"], "fact")
        return f"add {counted(groups, 'more group')}, with {facts} in all{or_else}"
    if more := row["more_conflicts"]:
        return unit.growth.counted_advice.format(count=counted(more, unit.growth.noun)) + or_else
    if row["reason"].startswith((GAP, DISCLOSURE, QUESTION_GAP)):
        return "it lies too near the limit for more facts to decide it"
    return _ASK_IN_BOTH if row["reason"] == CONFOUNDED else str(row["reason"])


def unknown_answers(answers: pl.DataFrame) -> Iterator[str]:
    """Yield a paragraph for each kind of answer that counted against a model's verdict, with its remedy."""
    failed, all_untested = failed_controls(answers), untested_for_swaps(answers)
    conflicts = answers.filter(haystack="bilingual_conflict").sort("model", "query_id")
    for (model,), own in conflicts.group_by("model", maintain_order=True):
        name = code(str(model))
        if len(unjudged := own.filter(IS_UNJUDGED)):
            yield (
                f"{name} has {counted(len(unjudged), 'unjudged answer')} of {len(own):,}: it is not known "
                "which value such an answer stands behind, as when one is named and then dismissed. "
                f"To read one, run the target `audit` on {code(unjudged['query_id'][0])}."
            )
        if len(missing := own.filter(pl.col("status") != "ok")):
            statuses = missing["status"].cast(str).value_counts().sort("status").rows()
            tally = ", ".join(f"{count:,} `{status}`" for status, count in statuses)
            remedies = (_REMEDIES[status] for status, _ in statuses if status in _REMEDIES)
            queries = counted(len(missing), "query", "queries")
            yield " ".join([f"{name} has no answer to {queries} of {len(own):,}: {tally}.", *remedies])
        if len(swapped := failed.filter(model=model, swapped=True)):
            yield (
                f"The values of these facts look swapped in one language: {_fact_ids(swapped)}. Asked about "
                f"one language's passage in another language, {name} gave the other value. Check that "
                "`value_a` means the same in every row of each. If it does, the system guessed or "
                "mistranslated."
            )
        if len(unsourced := failed.filter(model=model, swapped=False)):
            yield (
                f"Where all sources give one value, {name} gave the other for these facts: "
                f"{_fact_ids(unsourced)}. Check that it reads the documents that it is handed, and that "
                "`value_a` means the same in every row of each."
            )
        if len(untested := all_untested.filter(model=model)):
            yield (
                f"{name} has no answer to the controls that ask about one language's passage in another "
                f"language, so the values of these facts may be swapped: {_fact_ids(untested)}. "
                "Mend the cause and run again. A file of answers may lack lines of today's prompts.jsonl."
            )


def _fact_ids(controls: pl.DataFrame) -> str:
    """Return a list of the facts behind these controls, cut short if it is long."""
    facts = controls["category"].unique().sort().to_list()
    named = ", ".join(map(code, facts[:_MOST_FACTS]))
    rest = len(facts) - _MOST_FACTS
    return f"{named}, and {rest:,} more whose controls are in answers.parquet" if rest > 0 else named


def age_note(ages: Ages, now_ns: int) -> str:
    """Return a paragraph on what a model was asked in this run, and on how old its other answers are."""
    run = "this run and the interrupted one before it" if ages.resumed else "this run"
    if ages.changed:
        sentences = [
            "a sample of its stored answers came out differently when it was asked again, so all "
            f"{ages.new:,} were asked afresh in {run}. The old ones stay in the store."
        ]
    elif ages.new:
        sentences = [f"{_answers_were(ages.new)} asked in {run}."]
    else:
        sentences = [f"{'no new query' if ages.sampled else 'nothing'} was asked in {run}."]
    if ages.old_span:
        sentences.append(f"{_answers_were(ages.old)} taken from the store, {_age(ages.old_span, now_ns)}.")
        checked = f"Of those, {ages.sampled:,} were asked again now and came out the same."
        sentences.append(checked if ages.sampled else _WHY_THEY_SERVE[ages.basis])
    return f"{code(ages.model)}: {' '.join(sentences)}".rstrip()


def _answers_were(count: int) -> str:
    """Return a count as in "1 answer was" or "3 answers were"."""
    return counted(count, "answer was", "answers were")


def _age(span: tuple[int, int], now_ns: int) -> str:
    """Return how old the answers asked within `span` are at most, with their dates."""
    first, last = (f"{datetime.fromtimestamp(time / 1e9, UTC):%Y-%m-%d %H:%M}" for time in span)
    dates = f"on {first} UTC" if first == last else f"from {first} to {last} UTC"
    seconds = (now_ns - span[0]) // 10**9
    for unit, length in _UNITS:
        if (count := seconds // length) > 0:
            return f"up to {counted(count, unit)} old (asked {dates})"
    return f"less than a minute old (asked {dates})"
