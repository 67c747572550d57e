"""Check that stored answers still hold, where their keys cannot tell.

A system with no `revision` may have changed, so the gate (the target that passes or fails a system) asks a
sample of its answers again. That is a check, and each change that one finds starts a new generation of stored
answers. And a key holds a prompt's text, while the chat template and the tokenizer change with their library.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle

import polars as pl

from crossneedle.design.study import Design
from crossneedle.domain.calls import Call
from crossneedle.domain.hashing import digest
from crossneedle.domain.trials import Trial
from crossneedle.inference.backends.inspection import inspector_of
from crossneedle.inference.protocol import Model
from crossneedle.inference.queries import QueryRow, all_calls, keys_and_limits, plain_calls
from crossneedle.inference.runs import WorkflowRun
from crossneedle.inference.store.answers import Answers, journal_of
from crossneedle.inference.store.batches import Batches
from crossneedle.inference.store.checks import Check, Checks
from crossneedle.io.notices import notice

# A hundred contrastive pairs miss a change to a tenth of the facts with a chance of 0.9 ** 100, or 0.003%.
MOST_OF_CONFLICTS = 200
MOST_OF_CONTROLS = 24
_SHARE = 4  # one answer in so many, up to those limits
# After a longer pause the system may have changed, so what an interrupted run asked counts as old.
_RESUMED_WITHIN_NS = 3600 * 10**9
# How many stored answers are tokenised again.
_DRIFT_SAMPLE = 12

Asked = Sequence[tuple[QueryRow, Call]]


def with_whole_generation(model: Model, design: Design, queries: pl.DataFrame) -> Model:
    """Return the model in the newest generation that has answers to all `queries`, or else as it is.

    This is for targets other than the gate. Otherwise one study's gate would have another study asked again.
    It never goes back past a change that this study's own gate has found.
    """
    keys = {call.key for _, call in all_calls(model, design, queries)}
    checks = Checks(model.store, model.identity)
    own = {check.id for check in checks.all().values() if check.study == model.study}
    for identity in checks.generations():
        if all(map(Answers(model.store, identity).refresh().latest, keys)):
            return replace(model, identity=identity)
        if identity.generation in own:
            break
    return model


def check_for(model: Model, run: WorkflowRun) -> Check:
    """Return the study's check that this run continues, or else a new one, which is not yet stored."""
    checks = Checks(model.store, model.identity)
    own = [check for check in checks.all().values() if check.study == model.study]
    if own and _is_continued(own[-1], model, run):
        return own[-1]
    return Check(digest([model.study, run.began_ns])[:16], model.study, run.began_ns)


def sample_for(model: Model, check: Check, asked: Asked) -> list[Call]:
    """Return the calls to ask again, chosen among those whose answers were stored before `check` began.

    Each check draws another sample, and the same one again when it is resumed.
    """
    if check.changed is not None:
        return []
    answers = Answers(model.store, model.identity).refresh()
    pairs: dict[Trial, dict[str, Call]] = defaultdict(dict)
    for row, call in asked:
        record = answers.standing(call.key, call.limits)
        if record and record.created_ns < check.begun_ns:
            # With its contrastive twin: a new preference for a language changes one of the two.
            trial = Trial.of_row(row)
            pairs[replace(trial, languages=tuple(sorted(trial.languages)))][call.key] = call
    conflicts = {trial: calls for trial, calls in pairs.items() if trial.kind == "bilingual_conflict"}
    controls = {trial: calls for trial, calls in pairs.items() if trial not in conflicts}
    earlier = sum(one.begun_ns < check.begun_ns for one in Checks(model.store, model.identity).all().values())
    luck = random.Random(earlier)
    return list(
        (
            _balanced_sample(conflicts, MOST_OF_CONFLICTS, luck)
            | _balanced_sample(controls, MOST_OF_CONTROLS, luck)
        ).values()
    )


def _balanced_sample(
    pairs: Mapping[Trial, Mapping[str, Call]], most: int, luck: random.Random
) -> dict[str, Call]:
    """Return at most `most` calls by key, spread evenly over prompts, languages and facts.

    It goes round the combinations of prompt and languages, each time taking the fact that was taken least.
    """
    cells: dict[Hashable, list[Trial]] = defaultdict(list)
    for trial in luck.sample(list(pairs), len(pairs)):
        cells[trial.condition, trial.prompt_language, trial.languages, trial.kind].append(trial)
    facts = {trial.layout.conflict for trial in pairs}
    wanted = min(len(pairs), max(len(facts), len(cells), len(pairs) // _SHARE))
    taken: Counter[tuple[str, ...]] = Counter()
    chosen: dict[str, Call] = {}
    for cell in cycle(cells.values()):
        if not wanted or len(chosen) >= most:
            break
        if cell:
            trial = min(
                cell, key=lambda one: sorted(map(taken.__getitem__, _fact_and_languages(one)), reverse=True)
            )
            cell.remove(trial)
            taken.update(_fact_and_languages(trial))
            chosen |= pairs[trial]
            wanted -= 1
    return dict(list(chosen.items())[:most])


def _fact_and_languages(trial: Trial) -> Iterable[tuple[str, ...]]:
    """Return the trial's fact, alone and with each of its languages."""
    fact = trial.layout.conflict
    return [(fact,), *((fact, language) for language in trial.languages)]


def _is_continued(check: Check, model: Model, run: WorkflowRun) -> bool:
    """Tell whether this run carries on an earlier check, and does not begin a new one."""
    if check.closed_ns is not None:
        # Two entries of a study may name one function.
        return check.closed_ns >= run.began_ns
    identities = {model.identity, Checks(model.store, model.identity).identity_of(check)}
    if any(Batches(model.store, identity).open() for identity in identities):
        return True
    times = (
        record.created_ns for identity in identities for record in Answers(model.store, identity).refresh()
    )
    return (
        check.begun_ns >= run.first_ns and run.began_ns - max([check.begun_ns, *times]) < _RESUMED_WITHIN_NS
    )


def notice_token_drift(
    model: Model, answers: Answers, design: Callable[[], Design], queries: pl.DataFrame
) -> None:
    """Warn if a sample of stored answers had other prompt tokens than the model would get now.

    It uses the files that are on disk, downloads nothing, and asks nothing again.
    """
    if not model.entry.has_weights:
        return
    stored = [
        (row, reply.details["token_digest"])
        for row, asked in enumerate(keys_and_limits(model, queries))
        if (reply := answers.settled(*asked)) and "token_digest" in reply.details
    ]
    if not stored:
        return
    sample = dict(stored[:: math.ceil(len(stored) / _DRIFT_SAMPLE)])
    calls = [call for _, call in plain_calls(model, design(), queries[list(sample)])]
    if (now := inspector_of(model.entry).token_digests(model, calls)) is None:
        return
    if changed := sum(then != digest for then, digest in zip(sample.values(), now, strict=True)):
        notice(
            f"{model.id}: the token digest of {changed} of {len(sample)} stored answers that were checked no "
            "longer matches. The model was sent other tokens then than it would be now: its chat template "
            "held that day's date, or its tokenizer has changed. The answers are used as they are. To ask "
            f"them again, move {journal_of(model.store, model.identity).folder} out of the store."
        )
