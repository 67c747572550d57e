"""Plan a study from its corpus as given. Nothing is translated and no model is called."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path

import polars as pl

from crossneedle.config.local import LocalEntry
from crossneedle.config.schema import Study
from crossneedle.core.errors import UserError
from crossneedle.core.vocabulary import SOURCE_LANGUAGE
from crossneedle.corpus.model import Corpus
from crossneedle.design.build import checked_design
from crossneedle.design.queries import query_table
from crossneedle.design.study import Design, DesignSettings
from crossneedle.inference.margins import margin_queries, margin_requests
from crossneedle.inference.protocol import Model, Request
from crossneedle.inference.requests import identify, keys_and_limits, requests_for
from crossneedle.plan.counting import counter_for, estimating
from crossneedle.plan.rows import Planner, Row
from crossneedle.store.keys import Identity
from crossneedle.tables.tsv import write_tsv
from crossneedle.translation.attempts import request_for
from crossneedle.translation.gaps import gaps
from crossneedle.translation.pending import Pending, lacking_versions, passages_of, pending_translations


def write_plan(study: Study, corpus: Path, needle_files: Mapping[str, str], plan_out: Path) -> list[Row]:
    rows = plan_rows(study, Corpus.load(corpus), needle_files)
    cells = [{name: None if value == "" else value for name, value in asdict(row).items()} for row in rows]
    write_tsv(plan_out, pl.DataFrame(cells, infer_schema_length=None))
    return rows


def plan_rows(study: Study, given: Corpus, needle_files: Mapping[str, str]) -> list[Row]:
    pending = _pending(study, given)
    rows = []
    if pending.model is not None and pending.requests:
        planner = Planner(pending.model, estimating(pending.model.entry.max_model_len))
        rows.append(planner.row(None, pending.requests, [set()] * len(pending.requests), final=True))
    corpus = _with_english_for_the_rest(pending.corpus, study.languages)
    settings = DesignSettings(**study.model_dump(include=set(DesignSettings.model_fields)))
    design = checked_design(settings, corpus, needle_files)
    return [*rows, *_answer_rows(study, design, final=corpus == pending.corpus)]


def _pending(study: Study, given: Corpus) -> Pending:
    if study.translator is not None and gaps(given, study.languages):
        model = _model(study, study.translator, "translation")
        if isinstance(model.entry, LocalEntry) and model.identity.revision is None:
            # It cannot be had here, so it has translated nothing yet.
            passages = passages_of(lacking_versions(study, given))
            requests = (request_for(model, passage, 0) for passage in passages)
            return Pending(model, list({request.key: request for request in requests}.values()), given)
    return pending_translations(study, given)


def _answer_rows(study: Study, design: Design, *, final: bool) -> Iterator[Row]:
    sizes = query_table(design).partition_by("size", as_dict=True)
    rendered: dict[tuple[str, int], list[Request]] = {}
    for model in (_model(study, model_id) for model_id in study.models):
        planner = Planner(model, counter_for(model))
        for (size,), queries in sizes.items():
            if (model.entry.template, size) not in rendered:
                rendered[model.entry.template, size] = [
                    asked for _, asked in requests_for(model, design, queries)
                ]
            requests = [
                Request(key, shared.context, shared.question, limits, shared.stop)
                for shared, (key, limits) in zip(
                    rendered[model.entry.template, size], keys_and_limits(model, queries), strict=True
                )
            ]
            languages = [set(pair) for pair in queries.select("l1", "l2").iter_rows()]
            yield (answered := planner.row(size, requests, languages, final=final))
            if margins := [
                asked for _, asked in margin_requests(model, design, margin_queries(model, queries))
            ]:
                yield planner.margin_row(answered, requests, margins)


def _model(study: Study, model_id: str, kind: str = "answer") -> Model:
    entry = study.model_catalog[model_id]
    try:
        identity = identify(model_id, entry, study.store, kind)
    except UserError:
        # The store remembers the revision of every model that has answered, so this one has not.
        identity = Identity(kind, entry.backend, entry.name)
    return Model(
        model_id, entry, identity, study.store, study.study, study.budget_usd, study.records_margin(model_id)
    )


def _with_english_for_the_rest(corpus: Corpus, languages: tuple[str, ...]) -> Corpus:
    articles = (
        replace(
            article,
            paragraphs=dict.fromkeys(languages, article.paragraphs[SOURCE_LANGUAGE])
            | dict(article.paragraphs),
        )
        for article in corpus.articles
    )
    return replace(corpus, articles=tuple(articles))
