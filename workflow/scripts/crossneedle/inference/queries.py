"""Turn the design's queries into the calls that one model is asked.

A plain query is one call, whose key follows from the query's row. Any other query takes one or more steps.
A step is keyed by its text like any other call, so all queries that need it share it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import polars as pl

from crossneedle.design.handover import arguments_digest, line_id
from crossneedle.design.reader_facts import reader_facts
from crossneedle.design.study import Design
from crossneedle.domain.calls import AnswerPayload, Call, Limits, Reply
from crossneedle.domain.strategies import DIRECT, translated
from crossneedle.domain.tasks import stop_rule
from crossneedle.domain.trials import Document, Layout, Trial
from crossneedle.inference.protocol import Model
from crossneedle.inference.shards import distinct
from crossneedle.inference.store.answers import Answers
from crossneedle.inference.translation.attempts import Passage, translation_call
from crossneedle.scoring.merging import shown_answer

# A row of the table of queries.
QueryRow = Mapping[str, Any]
TOKEN_COUNTS = ("prompt_tokens", "cached_tokens", "answer_tokens")
# It starts the key of a call whose text is not yet known.
FORESEEN = "foreseen "


def split_plain(model: Model, queries: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the queries that are plain for this model, and those that take steps."""
    plain = (pl.col("strategy") == DIRECT.name) & (model.entry.receives == "prompt")
    return queries.filter(plain), queries.filter(~plain)


def keys_and_limits(model: Model, queries: pl.DataFrame) -> list[tuple[str, Limits]]:
    """Return the key and the limits of each plain query's call, without rendering a prompt."""
    entry = model.entry
    kinds = queries.select("prompt", "expects_few_tokens").unique().iter_rows()
    limits = {kind: Limits(entry.budget_for(*kind), entry.max_model_len) for kind in kinds}
    rows = queries.select("prompt", "expects_few_tokens", "short", f"{entry.template}_digest").iter_rows()
    return [
        (model.identity.key(prompt_digest, stop_rule(short, entry.template)), limits[prompt, few])
        for prompt, few, short, prompt_digest in rows
    ]


def plain_calls(
    model: Model, design: Design, queries: pl.DataFrame, *, for_job: bool = True
) -> Iterator[tuple[QueryRow, Call]]:
    """Yield each plain query with its call. Two sizes may give one prompt, and so one key."""
    for row in queries.iter_rows(named=True):
        trial = Trial.of_row(row)
        yield row, answer_call(model, design, trial, design.haystack(trial).documents, for_job=for_job)


def answer_call(
    model: Model, design: Design, trial: Trial, documents: tuple[Document, ...], *, for_job: bool
) -> Call:
    """Return the call that asks the trial's question about `documents`.

    They are the trial's own, some of them, or their translations. Only a call `for_job` gets what a
    simulated reader must be told, which is slow to work out.
    """
    entry, short = model.entry, design.task_of(trial).short
    budget = entry.budget_for(trial.condition["prompt"], design.expects_few_tokens(trial))
    limits = Limits(budget, entry.max_model_len)
    if entry.receives == "documents":
        key = model.identity.key(arguments_digest(design, trial, documents))
        payload = AnswerPayload(documents=tuple((one.language, one.label) for one in documents))
        return Call(key, tuple(one.text for one in documents), design.question(trial), limits, None, payload)
    prompt, stop = design.prompt(trial, entry.template, documents), stop_rule(short, entry.template)
    if entry.receives == "query_id":
        payload = AnswerPayload(query_id=line_id(design, trial, documents))
        key = model.identity.key(payload.query_id)
    else:
        facts = reader_facts(design, trial, documents) if entry.is_simulated and for_job else {}
        key, payload = model.identity.key(prompt.digest, stop), AnswerPayload(reader_facts=facts)
    return Call(key, prompt.context, prompt.ending, limits, stop, payload, prompt.lead)


def all_calls(model: Model, design: Design, queries: pl.DataFrame) -> list[tuple[QueryRow, Call]]:
    """Return every call that answers one of `queries`, each with that query."""
    plain, stepped = split_plain(model, queries)
    return [*plain_calls(model, design, plain), *Steps(model, design).calls_of_queries(stepped)]


def by_layout(calls: Iterable[tuple[QueryRow, Call]]) -> list[list[Call]]:
    """Group calls by the articles that their prompts share: their query's `pack`, or else its layout.

    A call that several groups need goes with the first.
    """
    homes: dict[str, Layout | str] = {}
    layouts: dict[Layout | str, list[Call]] = defaultdict(list)
    for row, call in calls:
        if call.key not in homes:
            homes[call.key] = row["pack"] or Trial.of_row(row).layout
        layouts[homes[call.key]].append(call)
    return [distinct(own) for own in layouts.values()]


def documents_to_translate(design: Design, trial: Trial) -> list[Document]:
    """Return the documents that the trial's strategy translates into the question's language."""
    strategy = design.task_of(trial).strategy
    if not strategy.translates:
        return []
    return strategy.to_translate(design.haystack(trial).documents, trial.prompt_language)


def document_translation_call(translator: Model, document: Document, language: str) -> Call:
    """Return the call that translates a document for a strategy.

    There is one attempt, and no check: a poor translation is part of what the strategy does.
    """
    return translation_call(translator, Passage(document.body, language, origin=document.language), 0)


class Steps:
    """The calls behind one model's queries that are not plain, given the translations in the store."""

    def __init__(self, model: Model, design: Design, *, for_job: bool = True) -> None:
        self._model = model
        self._design = design
        self._for_job = for_job
        translator = model.translator
        self._translated = Answers(translator.store, translator.identity).refresh() if translator else None
        self._translation_call = cache(self._render_translation_call)

    def translations(self, trial: Trial) -> dict[Document, Call]:
        """Return the call that translates each document which the trial needs translated."""
        return {
            document: self._translation_call(document, trial.prompt_language)
            for document in documents_to_translate(self._design, trial)
        }

    def calls(self, trial: Trial) -> list[Call]:
        """Return the calls that ask the trial's question. There are none while a translation is lacking."""
        design, replies = self._design, self._stored_translations(trial)
        texts = {one: reply.text for one, reply in replies.items() if reply and reply.status == "ok"}
        if len(texts) < len(replies):
            return []
        documents = translated(design.haystack(trial).documents, texts, trial.prompt_language)
        return [self._call(trial, read) for read in design.task_of(trial).strategy.readings(documents)]

    def calls_of_queries(self, queries: pl.DataFrame) -> Iterator[tuple[QueryRow, Call]]:
        """Yield each of the queries' `calls` with its query."""
        for row in queries.iter_rows(named=True):
            yield from ((row, call) for call in self.calls(Trial.of_row(row)))

    def foreseen(self, trial: Trial) -> list[Call]:
        """Return the trial's `calls` for a forecast, or one with the originals if a translation is due."""
        if all(self._stored_translations(trial).values()):
            return self.calls(trial)
        call = self._call(trial, self._design.haystack(trial).documents)
        return [replace(call, key=FORESEEN + call.key)]

    def _call(self, trial: Trial, documents: tuple[Document, ...]) -> Call:
        return answer_call(self._model, self._design, trial, documents, for_job=self._for_job)

    def _stored_translations(self, trial: Trial) -> dict[Document, Reply | None]:
        """Return the stored translation of each document that the trial needs translated, or None."""
        return {
            document: self._translated.settled(call.key, call.limits) if self._translated else None
            for document, call in self.translations(trial).items()
        }

    def _render_translation_call(self, document: Document, language: str) -> Call:
        assert self._model.translator is not None
        return document_translation_call(self._model.translator, document, language)


def combined_reply(
    design: Design, trial: Trial, translations: Sequence[Reply], answers: Sequence[Reply]
) -> Reply:
    """Return the one reply that a query's steps add up to, with the tokens of all of them.

    If a step is not `ok`, the reply takes its status, since the other steps might leave out a source.
    """
    steps, strategy = [*translations, *answers], design.task_of(trial).strategy
    if strategy.is_direct:
        return steps[0]
    counts = {name: [getattr(step, name) for step in steps] for name in TOKEN_COUNTS}
    prompt, cached, answer = (None if None in each else sum(each) for each in counts.values())
    if lost := next((step for step in steps if step.status != "ok"), None):
        return Reply(lost.status, lost.text, prompt, cached, answer, lost.details)
    documents = design.haystack(trial).documents
    replies = list(zip(strategy.readings(documents), (one.text for one in answers), strict=True))
    shown = shown_answer(design.question(trial), trial.prompt_language, documents, replies)
    return Reply("ok", shown, prompt, cached, answer, answers[0].details)
