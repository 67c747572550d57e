"""`audit`: show one query's exact prompt, its raw answer and the values that were matched in it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.config.entries import ENTRY_TYPES
from crossneedle.config.load import load_study
from crossneedle.domain.calls import Call, Limits
from crossneedle.domain.errors import UserError
from crossneedle.domain.evidence import Terms
from crossneedle.domain.factors import CONDITION, PACKING
from crossneedle.domain.reasoning import visible_range, with_reasoning
from crossneedle.domain.trials import Trial
from crossneedle.domain.vocabulary import Template
from crossneedle.inference.plans import Plan
from crossneedle.inference.settings import folder_name
from crossneedle.inference.stages.listing import ANSWERS, DESCRIPTION, DESIGN, JUDGE, STAGES, Stage
from crossneedle.inference.stages.work import StageInputs, StageWork
from crossneedle.io.files import read_json
from crossneedle.report.evidence import AUDIT
from crossneedle.report.words import inert, listed, one_line
from crossneedle.runner.run import take_config_files
from crossneedle.scoring.answers import Scorers
from crossneedle.scoring.outcomes import Scorer

_RESULTS = Path("results")
_FACTORS = tuple(name for name in CONDITION if name != PACKING.name)
_COLUMNS_SHOWN = (
    *_FACTORS,
    "prompt_language",
    "category",
    "kind",
    "cluster",
    "replicate",
    "haystack",
    "entity",
)
_SIDES = {
    "solo": "stands alone",
    "copies": "stands twice",
    "label": "has the first label",
    "comprehension": "answers the question, and the other stands in a decoy",
}

Row = Mapping[str, Any]


def audit(arguments: Sequence[str]) -> None:
    """Print the prompt, the raw answer and the scoring of the query whose id is among the `arguments`."""
    files, rest = take_config_files(arguments)
    if len(rest) != 1:
        raise UserError(
            f"audit takes one query id, as in `{AUDIT} [--configfile FILE] QUERY_ID`.\n"
            "The ids are in answers.parquet and prompts.jsonl, and beside the examples in report.html."
        )
    study = load_study(files) if files else None
    folder, rows = _find_queries(rest[0], [_RESULTS / study.study] if study else sorted(_RESULTS.glob("*/")))
    spellings = study.spellings if study else _recorded_spellings(folder)
    for same_model in rows.partition_by("model", maintain_order=True):
        row, *others = same_model.to_dicts()
        print(inert("\n".join(_describe_answer(folder, row, spellings))))
        if others:
            print(f"This prompt also serves {listed((one_line(one['query_id']) for one in others), 10)}.")


def _find_queries(query_id: str, folders: Sequence[Path]) -> tuple[Path, pl.DataFrame]:
    """Return the one folder of results that has this id, and its rows. Raise if none or several have it."""
    answered = [folder for folder in folders if (folder / "answers.parquet").is_file()]
    if not answered:
        where = folders[0] if len(folders) == 1 else _RESULTS
        raise UserError(
            f"There are no answers under {one_line(str(where))}. Run a study with a model first, "
            "from this folder. Imported counts have no queries."
        )
    found = {folder: rows for folder in answered if len(rows := _queries_with(inert(query_id), folder))}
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
        "An id is the 16 characters of a `query_id` in answers.parquet or prompts.jsonl. "
        "Put a model's id and a colon before it to see that model alone."
    )


def _queries_with(given: str, folder: Path) -> pl.DataFrame:
    """Return the answers whose query, or one of whose lines in prompts.jsonl, has this id.

    Within a model, the answers that took the fewest calls come first.
    """
    answers = pl.scan_parquet(folder / "answers.parquet", glob=False)
    if len(named := answers.filter(query_id=given).collect()):
        return named
    model, _, own = given.rpartition(":")
    lines = pl.col("prompt_id").fill_null(" ").str.split(" ")
    has_id = pl.col("query_id").str.ends_with(f":{own}") | lines.list.contains(own)
    of_model = pl.col("model") == model if model else pl.lit(True)
    found = answers.filter(has_id, of_model, pl.lit(bool(own)))
    return found.sort("model", lines.list.len(), "query_id").collect()


def _recorded_spellings(folder: Path) -> Mapping[str, Sequence[str]]:
    """Return the key `spellings` of the config that made these results, or {} if none is recorded."""
    provenance = folder / "provenance.json"
    return read_json(provenance)["config"]["spellings"] if provenance.is_file() else {}


def _describe_answer(folder: Path, row: Row, spellings: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Yield the lines that `audit` prints for one row of answers.parquet."""
    design_file = folder / DESIGN
    model_file = folder / DESCRIPTION.format(model=folder_name(row["model"]))
    if not (design_file.is_file() and model_file.is_file()):
        raise UserError(
            f"{one_line(str(folder))}/work lacks what the prompt is made from.\n"
            "Run the study again, which takes its answers from the store."
        )
    inputs, described = StageInputs(folder), read_json(model_file)
    design, later = inputs.design, STAGES.index(ANSWERS) + 1
    trial, template = Trial.of_row(row), described["template"]

    gets_documents = ENTRY_TYPES[described["backend"]].receives == "documents"
    if design.task_of(trial).strategy.is_direct and not gets_documents:
        prompt = design.prompt(trial, template)
        yield from _prompt(
            Call("", prompt.context, prompt.ending, Limits(0, None), lead=prompt.lead), template
        )
    else:
        yield from _calls_behind(row, inputs, STAGES[:later], "Step")
    yield _heading("Raw answer")
    yield row["response"]
    for stage in STAGES[later:]:
        yield from _calls_behind(row, inputs, [stage], stage.kind.capitalize())
    yield _heading("Query")
    yield f"query_id: {row['query_id']}"
    if row["prompt_id"]:
        yield f"prompt_id: {row['prompt_id']}"
    yield f"study: {folder.name}"
    yield f"model: {row['model']}{' (simulated)' if row['simulated'] else ''}"
    terms = design.settings.unit.terms
    for name in (name for name in _COLUMNS_SHOWN if row[name] is not None):
        yield f"{terms.category if name == 'category' else name}: {one_line(str(row[name]))}"
    if row.get("pack"):
        yield f"pack: {row['pack']}, of at most {row[PACKING.name]} conflicts"
    for number in "12":
        place = f"{row[f'position{number}']:.0%} of the way through"
        yield f"x{number}: {one_line(row[f'x{number}'])}, in {row[f'l{number}']}, {place}"
    if trial.variant in _SIDES:
        yield f"side: x{trial.side} {_SIDES[trial.variant]}"
    yield _heading("Scoring")
    yield f"status: {row['status']}"
    if row["status"] == "ok":
        languages = (row["prompt_language"], row["l1"], row["l2"])
        yield from _scoring(row, Scorers(design.experiment, spellings).of(row["category"], languages), terms)
        for work in _planned_works(inputs, STAGES[later:]):
            yield from work.remarks_on(row)
    else:
        yield "outcome: not scored"
    if row.get("margin") is not None:
        names = map(" or ".join, design.names(trial))
        yield f"margin: {row['margin']:.4f}, for {' against '.join(names)}"
        yield f"name_probability: {row['name_probability']:.4g}"
    if design_file.stat().st_mtime > (folder / "answers.parquet").stat().st_mtime:
        yield "Warning: the design is newer than the answers, so the prompt may have changed. Finish a run."


def _prompt(call: Call, template: Template, title: str = "Prompt") -> Iterator[str]:
    """Yield a call's prompt as the model got it, with a heading over each message."""
    if template == "base":
        yield from (_heading(title), call.text)
        return
    for count, message in enumerate(call.messages, start=1):
        which = f"message {count}, {message.role}" if call.lead else "as one user message"
        yield from (_heading(f"{title}, {which}"), message.content)


def _planned_works(inputs: StageInputs, stages: Sequence[Stage]) -> list[StageWork]:
    """Return the work of each model for which one of these stages has left a plan."""
    return [
        inputs.work(stage, model_id)
        for stage in stages
        for folder in sorted(inputs.results.glob(f"work/{stage.name}/*/plan"))
        if (model_id := Plan(folder).model_id)
    ]


def _calls_behind(row: Row, inputs: StageInputs, stages: Sequence[Stage], title: str) -> Iterator[str]:
    """Yield the prompt and the stored reply of each call that these stages made for one answer."""
    asked = [(work, call) for work in _planned_works(inputs, stages) for call in work.calls_behind(row)]
    for number, (work, call) in enumerate(asked, start=1):
        if work.stage is JUDGE:
            yield from (_heading(f"{title} {number}, case"), call.question)
        elif work.model.entry.receives == "documents":
            yield from (_heading(f"{title} {number}, documents and question"), call.text)
        else:
            yield from _prompt(call, work.model.entry.template, f"{title} {number}")
        reply = work.stored.settled(call.key, call.limits) or work.stored.failure(call.key)
        yield _heading(f"{title} {number}, reply of {work.model_id}")
        yield (
            with_reasoning(reply.text, reply.details.get("reasoning", "")) if reply else "(not in the store)"
        )


def _scoring(row: Row, scorer: Scorer, terms: Terms) -> Iterator[str]:
    """Yield the values that the scorer finds in the answer, and its outcome and choice."""
    response = row["response"]
    start, end = visible_range(response)
    if (start, end) != (0, len(response)):
        yield f"visible: characters {start} to {end}; the rest is reasoning"
    mentions = scorer.mentions(response)
    for each in mentions:
        written = one_line(response[each.start : each.end])
        aside = "" if each.value in (row["x1"], row["x2"]) else ", which this haystack does not hold"
        aside += ", but denied" if each.denied else ""
        yield f'matched: "{written}" at characters {each.start} to {each.end}, as {each.value}{aside}'
    if not mentions:
        yield f"matched: no {terms.value}"
    yield f"outcome: {row['outcome']}"
    yield f"choice: {row['choice'] or 'unjudged'}"
    if row.get("chosen_by") not in (None, "rules"):
        yield f"chosen_by: {row['chosen_by']}"
    if (now := scorer.outcome(response, row["x1"], row["x2"])) != row["outcome"]:
        yield f"With these spellings the outcome is {now}. Run the study to rescore it, which calls no model."


def _heading(title: str) -> str:
    return f"===== {title} ".ljust(72, "=")
