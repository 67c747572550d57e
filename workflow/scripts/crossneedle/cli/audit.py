"""`audit`: show one query's exact prompt, its raw answer and the names that were matched in it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.cli.arguments import take_config_files
from crossneedle.cli.wiring import folder_name
from crossneedle.config.load import load_study
from crossneedle.core.errors import UserError
from crossneedle.core.files import read_json
from crossneedle.core.templates import framed
from crossneedle.design.study import Design, recipe_of
from crossneedle.figures.words import inert, listed, one_line
from crossneedle.report.evidence import AUDIT
from crossneedle.scoring.answers import study_scorer
from crossneedle.scoring.outcomes import Scorer, visible_range

_RESULTS = Path("results")
_FACTS = ("size", "prompt", "prompt_language", "name_script", "category", "replicate", "haystack", "entity")

Row = Mapping[str, Any]


def audit(arguments: Sequence[str]) -> None:
    files, rest = take_config_files(arguments)
    if len(rest) != 1:
        raise UserError(
            f"audit takes one query id, as in `{AUDIT} [--configfile FILE] QUERY_ID`.\n"
            "The ids are in answers.parquet, and beside the examples in report.html."
        )
    study = load_study(files) if files else None
    folder, row = _find(rest[0], [_RESULTS / study.study] if study else sorted(_RESULTS.glob("*/")))
    spellings = study.spellings if study else _recorded_spellings(folder)
    print(inert("\n".join(_account(folder, row, spellings))))


def _find(query_id: str, folders: Sequence[Path]) -> tuple[Path, Row]:
    answered = [folder for folder in folders if (folder / "answers.parquet").is_file()]
    if not answered:
        where = folders[0] if len(folders) == 1 else _RESULTS
        raise UserError(
            f"There are no answers under {one_line(str(where))}. Run a study with a model first, "
            "from this folder. Imported counts have no queries."
        )
    found = {}
    for folder in answered:
        answers = pl.scan_parquet(folder / "answers.parquet", glob=False)
        rows = answers.filter(query_id=inert(query_id)).collect()
        if len(rows):
            found[folder] = rows.row(0, named=True)
    if len(found) == 1:
        return next(iter(found.items()))
    names = listed((one_line(folder.name) for folder in found or answered), 10)
    if found:
        raise UserError(
            f"The studies {names} each have a query {one_line(query_id)}.\n"
            "Say which with `--configfile FILE`. The demonstration's file is config/config.yaml."
        )
    raise UserError(
        f"There is no query '{one_line(query_id)}' in {names}.\n"
        "An id is a model's id, a colon and 16 characters, as in the column query_id of answers.parquet."
    )


def _recorded_spellings(folder: Path) -> Mapping[str, Sequence[str]]:
    provenance = folder / "provenance.json"
    return read_json(provenance)["config"]["spellings"] if provenance.is_file() else {}


def _account(folder: Path, row: Row, spellings: Mapping[str, Sequence[str]]) -> Iterator[str]:
    design_file = folder / "work" / "design.json"
    model_file = folder / "work" / "models" / folder_name(row["model"]) / "model.json"
    if not (design_file.is_file() and model_file.is_file()):
        raise UserError(
            f"{one_line(str(folder))}/work lacks what the prompt is made from.\n"
            "Run the study again, which takes its answers from the store."
        )
    design, template = Design.load(design_file), read_json(model_file)["template"]
    haystack = design.haystack(recipe_of(row))
    question = design.question(haystack, row["prompt"], row["prompt_language"])

    yield _rule("Prompt, as one user message" if template == "chat" else "Prompt")
    yield "".join(haystack.parts) + framed(question, template)
    yield _rule("Raw answer")
    yield row["response"]
    yield _rule("Query")
    yield f"query_id: {row['query_id']}"
    yield f"study: {folder.name}"
    yield f"model: {row['model']}{' (simulated)' if row['simulated'] else ''}"
    yield from (f"{name}: {row[name]}" for name in _FACTS)
    for number in "12":
        place = f"{row[f'position{number}']:.0%} of the way through"
        yield f"x{number}: {row[f'x{number}']}, in {row[f'l{number}']}, {place}"
    yield _rule("Scoring")
    yield f"status: {row['status']}"
    if row["status"] == "ok":
        yield from _scoring(row, study_scorer(spellings, design_file))
    else:
        yield "outcome: not scored"
    if row.get("margin") is not None:
        names = (" or ".join(design.names(recipe_of(row), row[surname])) for surname in ("x1", "x2"))
        yield f"margin: {row['margin']:.4f}, for {' against '.join(names)}"
        yield f"name_probability: {row['name_probability']:.4g}"
    if design_file.stat().st_mtime > (folder / "answers.parquet").stat().st_mtime:
        yield "Warning: the design is newer than the answers, so the prompt may have changed. Finish a run."


def _scoring(row: Row, scorer: Scorer) -> Iterator[str]:
    response = row["response"]
    start, end = visible_range(response)
    if (start, end) != (0, len(response)):
        yield f"visible: characters {start} to {end}; the rest is reasoning"
    mentions = scorer.mentions(response)
    for each in mentions:
        written = one_line(response[each.start : each.end])
        aside = "" if each.surname in (row["x1"], row["x2"]) else ", which this haystack does not hold"
        yield f'matched: "{written}" at characters {each.start} to {each.end}, as {each.surname}{aside}'
    if not mentions:
        yield "matched: no surname"
    yield f"outcome: {row['outcome']}"
    if (now := scorer.outcome(response, row["x1"], row["x2"])) != row["outcome"]:
        yield f"With these spellings the outcome is {now}. Run the study to rescore it, which calls no model."


def _rule(title: str) -> str:
    return f"===== {title} ".ljust(72, "=")
