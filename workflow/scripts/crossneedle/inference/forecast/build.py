"""Plan a study from its corpus as given. Nothing is translated and no model is called."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

import polars as pl

from crossneedle.config.schema import Study
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.translation.missing import with_stand_ins
from crossneedle.design.build import checked_design, query_table
from crossneedle.design.study import Design
from crossneedle.domain.calls import Call, MarginPayload
from crossneedle.domain.errors import UserError
from crossneedle.domain.trials import Trial
from crossneedle.inference.attention.probes import Probes
from crossneedle.inference.backends.inspection import counter_for
from crossneedle.inference.forecast.counting import TokenCounter, estimating
from crossneedle.inference.forecast.rows import Planner, Row
from crossneedle.inference.margins import margin_calls, margin_queries, margin_requests
from crossneedle.inference.protocol import Model
from crossneedle.inference.rechecks import Asked, all_calls, check_for, sample_for, with_whole_generation
from crossneedle.inference.releases import needs_recheck, rivals_of
from crossneedle.inference.requests import as_it_stands, identify, keys_and_limits, requests_for, split_plain
from crossneedle.inference.runs import Run
from crossneedle.inference.steps import FORESEEN, Steps, all_translation_calls
from crossneedle.inference.store.answers import Answers
from crossneedle.inference.store.checks import Checks
from crossneedle.inference.store.keys import KNOCKOUT, Identity
from crossneedle.inference.translation.attempts import request_for
from crossneedle.inference.translation.pending import (
    Pending,
    lacking_versions,
    passages_of,
    pending_translations,
)
from crossneedle.io.tsv import write_tsv

_RECHECKED = (
    "It has no `revision`, so the target `gate` asks a sample of its stored answers again: the recheck. "
    "If any comes out differently, all are asked afresh."
)


def write_plan(study: Study, corpus: Corpus, needle_files: Mapping[str, str], plan_out: Path) -> list[Row]:
    rows = plan_rows(study, corpus, needle_files)
    cells = [{name: None if value == "" else value for name, value in asdict(row).items()} for row in rows]
    write_tsv(plan_out, pl.DataFrame(cells, infer_schema_length=None))
    return rows


def plan_rows(study: Study, given: Corpus, needle_files: Mapping[str, str]) -> list[Row]:
    pending = _pending(study, given)
    rows = []
    if pending.model is not None and pending.requests:
        planner = Planner(pending.model, estimating(pending.model.entry.max_model_len))
        rows.append(planner.row(None, pending.requests, [set()] * len(pending.requests), final=True))
    design, final = _design(study, pending, needle_files)
    return [*rows, *_step_rows(study, design, final=final), *_answer_rows(study, design, final=final)]


def planned_design(study: Study, given: Corpus, needle_files: Mapping[str, str]) -> tuple[Design, bool]:
    """With the translations so far, and whether those are all."""
    return _design(study, _pending(study, given), needle_files)


def _design(study: Study, pending: Pending, needle_files: Mapping[str, str]) -> tuple[Design, bool]:
    corpus = with_stand_ins(pending.corpus, study)
    return checked_design(study.design, corpus, needle_files), corpus == pending.corpus


def _counter(model: Model, design: Design) -> TokenCounter:
    """A model that rejects a system message is told so here, and holds up no other."""
    counter, settings = counter_for(model), design.settings
    try:
        for prompt, language in product(settings.prompts, settings.question_languages):
            counter.lead(design.task(prompt, language).lead)
    except UserError as error:
        return estimating(counter.window, str(error))
    return counter


def _pending(study: Study, given: Corpus) -> Pending:
    if study.translator is not None and (passages := passages_of(lacking_versions(study, given))):
        model = _model(study, study.translator, "translation")
        if model.entry.has_weights and model.identity.revision is None:
            # It cannot be had here, so it has translated nothing yet.
            requests = (request_for(model, passage, 0) for passage in passages if not passage.known)
            return Pending(model, list({request.key: request for request in requests}.values()), given)
    return pending_translations(study, given)


def _step_rows(study: Study, design: Design, *, final: bool) -> Iterator[Row]:
    for model_id in dict.fromkeys(filter(None, map(study.step_translator, study.models))):
        model = _model(study, model_id, "translation")
        if calls := all_translation_calls(model, design):
            yield Planner(model, counter_for(model)).row(None, calls, [set()] * len(calls), final=final)


def _answer_rows(study: Study, design: Design, *, final: bool) -> Iterator[Row]:
    table = query_table(design)
    sizes = table.partition_by("size", as_dict=True)
    rendered: dict[tuple[str, int, int], list[Call]] = {}
    for model in (_model(study, model_id) for model_id in study.models):
        is_rechecked = study.gate is not None and needs_recheck(model.entry)
        model = model if is_rechecked else with_whole_generation(model, design, table)
        counter, steps = _counter(model, design), Steps(model, design)
        planner = Planner(model, counter)
        for (size,), of_size in sizes.items():
            queries, stepped = split_plain(model, of_size)
            alike = model.entry.template, size, len(queries)
            if alike not in rendered:
                rendered[alike] = [asked for _, asked in requests_for(model, design, queries)]
            requests = [
                Call(key, shared.context, shared.question, limits, shared.stop, lead=shared.lead)
                for shared, (key, limits) in zip(
                    rendered[alike], keys_and_limits(model, queries), strict=True
                )
            ]
            languages = [set(pair) for pair in queries.select("l1", "l2").iter_rows()]
            further = _further_calls(steps, stepped, {request.key for request in requests})
            requests += [call for call, _ in further]
            languages += [spoken for _, spoken in further]
            answered = planner.row(size, requests, languages, final=final)
            waits = any(call.key.startswith(FORESEEN) for call, _ in further)
            yield (answered := replace(answered, counted="estimated") if waits else answered)
            if margins := _margins(model, design, margin_queries(model, queries)):
                yield planner.margin_row(answered, requests, margins)
            if study.records_attention(model.id):
                yield from _probe_rows(Probes(model, design, queries), counter, size)
        if is_rechecked:
            yield from _recheck_rows(model, counter, all_calls(model, design, table))


def _recheck_rows(model: Model, counter: TokenCounter, asked: Asked) -> Iterator[Row]:
    """The sample of the stored answers that the target `gate` would ask again."""
    check = check_for(model, Run())
    if calls := sample_for(model, check, asked):
        again = replace(model, identity=Checks(model.store, model.identity).identity_of(check))
        row = Planner(again, counter).row(None, calls, [set()] * len(calls), final=True)
        yield replace(row, task="recheck", note=_RECHECKED)


def _probe_rows(probes: Probes, counter: TokenCounter, size: int) -> Iterator[Row]:
    """An answer that is not yet stored is taken to name one value. Knock-outs take half of the answers."""
    for kind, model in probes.models.items():
        calls, unknown = [call for _, call in probes.calls(kind)], probes.unanswered
        if kind == KNOCKOUT and not calls:
            unknown = [*unknown[::2], *(one.answer for one in probes.all if not probes.chooses(one))]
        if calls := [*calls, *unknown]:
            row = Planner(model, counter).row(size, calls, [set()] * len(calls), final=True)
            yield replace(row, counted="estimated")


def _further_calls(steps: Steps, queries: pl.DataFrame, counted: set[str]) -> list[tuple[Call, set[str]]]:
    """Each step that is not `counted`, once, with the languages of a query that needs it."""
    trials = map(Trial.of_row, queries.iter_rows(named=True))
    found = {call.key: (call, set(trial.languages)) for trial in trials for call in steps.foreseen(trial)}
    return [step for key, step in found.items() if key not in counted]


def _margins(model: Model, design: Design, queries: pl.DataFrame) -> list[Call]:
    """An answer that is not yet stored is taken to have a fork."""
    if queries.is_empty():
        return []
    calls = margin_calls(model, lambda: design, queries, Answers(model.store, model.identity).refresh())
    return [
        replace(asked, key=call.key, limits=call.limits, payload=MarginPayload(call.fork_search.ways, ""))
        if call.fork_search
        else replace(asked, key=call.key, limits=call.limits, payload=call.payload)
        for (_, asked), call in zip(margin_requests(model, design, queries), calls, strict=True)
        if call
    ]


def _model(study: Study, model_id: str, kind: str = "answer") -> Model:
    entry = study.model_catalog[model_id]
    try:
        entry = as_it_stands(model_id, entry, study.store, rivals_of(study, model_id))
        identity = identify(model_id, entry, study.store, kind)
    except UserError:
        # The store remembers the revision of every model that has answered, so this one has not.
        identity = Identity(kind, entry.backend, entry.name)
    translating = study.step_translator(model_id) if kind == "answer" else None
    translator = _model(study, translating, "translation") if translating else None
    settings = study.store, study.study, study.budget_usd, study.records_margin(model_id)
    return Model(model_id, entry, identity, *settings, translator=translator, spellings=study.spellings)
