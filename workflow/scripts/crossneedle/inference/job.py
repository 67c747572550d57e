"""Answer a shard, which is one job's calls: ask what the store lacks, and store each reply as it comes."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from crossneedle.domain.calls import AnswerPayload, Call, Limits, MarginPayload, Reply
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import canonical_json
from crossneedle.domain.reasoning import visible_text
from crossneedle.inference.cards import holding_cards
from crossneedle.inference.protocol import Model, in_prefix_order, open_backend
from crossneedle.inference.shards import Recheck, Shard
from crossneedle.inference.store.answers import Answers, judged
from crossneedle.inference.store.checks import Checks
from crossneedle.inference.training.job import adapter_folder, train
from crossneedle.io.files import locked
from crossneedle.io.notices import notice, progress

_REASONS_SHOWN = 3
_ATTEMPTS_AT_A_SAMPLE = 3


def answer_shard(shard: Shard, terminal: TextIO | None = None, plans: Sequence[Path] = ()) -> int:
    """Make the shard's calls that the store lacks, and return how many the back end was given.

    With none missing, no model is loaded. Given the `plans` of all of the stage's models, the error at the
    spending cap names a cap that would finish them all.
    """
    shard = replace(shard, model=replace(shard.model, plans=tuple(plans)))
    model = shard.model
    # Another run may be at work on the same calls. Waiting for it is cheaper than asking twice.
    held = model.identity.key_digest[:24] if model.entry.runs_as_one_job else shard.name
    with locked(
        model.store / "locks" / held, _wait_message(shard, "another run that asks the same", terminal)
    ):
        if model.identity.kind == "training":
            return _train_if_missing(shard, terminal)
        return (
            _recheck_and_ask(shard, shard.recheck, terminal)
            if shard.recheck
            else _ask_missing(shard, terminal)
        )


def fork_call(model: Model, answer: Call, reply: Reply) -> Call | None:
    """Return the call for the log-odds of the two sources' values, where `reply` begins to name one.

    That place is the fork. The result is None unless `answer` asks for this margin and its reply names a
    value.
    """
    if not answer.fork_search or reply.status != "ok":
        return None
    # Not at the top: a job borrows the scorer's libraries only once it has read a shard with forks.
    from crossneedle.scoring.forks import fork_in

    if (fork := fork_in(answer.fork_search, reply.text)) is None:
        return None
    return replace(
        answer,
        key=model.margin_identity.key(answer.key, canonical_json(["fork", fork.before, fork.ways])),
        limits=Limits(0, answer.limits.window),
        stop=None,
        payload=MarginPayload(fork.ways, fork.before, answer.payload_as(AnswerPayload).reader_facts),
    )


def _train_if_missing(shard: Shard, terminal: TextIO | None) -> int:
    """Train the shard's adapter unless the store has it, and return on how many examples."""
    if adapter_folder(shard.model).exists():
        return 0
    with holding_cards(shard.model.entry.gpus_needed, _wait_message(shard, "a free card", terminal)):
        train(shard)
    return len(shard.calls)


def _recheck_and_ask(shard: Shard, recheck: Recheck, terminal: TextIO | None) -> int:
    """Ask a sample of stored answers again, then the shard's other calls. Return how many were made.

    If the sample's answers are unchanged, only the calls that the store lacks follow. Otherwise all do.
    """
    model, checks = shard.model, Checks(shard.model.store, shard.model.identity)
    check = checks.all()[recheck.check]
    afresh = replace(model, identity=checks.identity_of(check), compared_with=model.identity)
    calls = {call.key: call for call in shard.calls}
    asked = 0
    if check.changed is None:
        sample = Shard(afresh, [calls[key] for key in recheck.keys], f"{shard.label}, asking a sample again")
        asked, changed = _ask_sample(sample, Answers(model.store, model.identity).refresh(), terminal)
        checks.decide(check, changed=changed, sampled=len(recheck.keys))
    if not checks.all()[check.id].changed:
        return asked + _ask_missing(shard, terminal)
    notice(
        f"{shard.label} no longer gives its stored answers, so all are asked afresh. If it only words them "
        "differently each time, give it a `revision`, and the gate will trust what is stored."
    )
    rest = [calls[key] for key in calls.keys() - set(recheck.keys)]
    return asked + _ask_missing(Shard(replace(afresh, compared_with=None), rest, shard.label), terminal)


def _ask_sample(sample: Shard, old: Answers, terminal: TextIO | None) -> tuple[int, bool]:
    """Ask the sample, and return how many calls were made and whether the answers differ from `old`.

    A query that keeps failing counts as a change. It is retried first, so that one temporary fault does not
    have a whole study asked again.
    """
    new, asked = Answers(sample.model.store, sample.model.identity), 0
    for _ in range(_ATTEMPTS_AT_A_SAMPLE):
        asked += _ask_missing(sample, terminal)
        new.refresh()
        replies = [(one, new.settled(one.key, one.limits)) for one in sample.calls]
        answered = [
            (_status_and_text(old.settled(one.key, one.limits)), _status_and_text(reply))
            for one, reply in replies
            if reply
        ]
        if not answered:
            failure = new.failure(sample.calls[0].key)
            raise UserError(
                "It gave no answer when a sample of its stored answers was asked again, so they cannot serve "
                f"the gate. One reason: {failure and failure.details['error']}\nRun again when it is well."
            )
        differs = any(then != now for then, now in answered)
        if differs or len(answered) == len(replies):
            return asked, differs
    return asked, True


def _status_and_text(reply: Reply | None) -> tuple[str, str] | None:
    return (reply.status, visible_text(reply.text).strip()) if reply else None


def _wait_message(shard: Shard, what: str, terminal: TextIO | None) -> Callable[[], None]:
    """Return a function that prints what the job is waiting for."""
    return lambda: print(f"{shard.label}: waiting for {what}", file=terminal or sys.stderr)


def _ask_missing(shard: Shard, terminal: TextIO | None) -> int:
    """Make the calls that have no stored reply, and return how many those were."""
    model = shard.model
    with (
        closing(Answers(model.store, model.identity).refresh()) as answers,
        closing(Answers(model.store, model.margin_identity).refresh()) as margins,
    ):

        def records_of(call: Call) -> Answers:
            return margins if isinstance(call.payload, MarginPayload) else answers

        def still_to_ask(call: Call | None) -> Call | None:
            """Return the call if it has no reply, or else the missing margin at its fork, if any."""
            reply = call and records_of(call).settled(call.key, call.limits)
            return still_to_ask(fork_call(model, call, reply)) if call and reply else call

        missing = list(filter(None, map(still_to_ask, shard.calls)))
        if missing:
            for records in {*map(records_of, missing), *(margins for one in missing if one.fork_search)}:
                records.prepare()
            with holding_cards(model.entry.gpus_needed, _wait_message(shard, "a free card", terminal)):
                _ask(shard, in_prefix_order(missing), records_of, still_to_ask, terminal)
    return len(missing)


def _ask(
    shard: Shard,
    calls: list[Call],
    records_of: Callable[[Call], Answers],
    still_to_ask: Callable[[Call | None], Call | None],
    terminal: TextIO | None,
) -> None:
    """Load the back end, give it the calls, and store each reply as it comes."""
    unanswered = {call.key for call in calls}
    failures: Counter[str] = Counter()
    label = shard.label + (" (simulated)" if shard.model.entry.is_simulated else "")
    if shard.model.entry.has_weights:
        print(f"{label}: loading {shard.model.entry.name}", file=terminal or sys.stderr)
    backend = open_backend(shard.model, calls)
    units = " and ".join(sorted({f"{records_of(call).identity.kind}s" for call in calls}))
    with progress(label, len(calls), units, always=True) as bar:

        def save(call: Call, reply: Reply) -> Call | None:
            if call.generates_text:
                reply = judged(reply)
            records_of(call).add(call.key, call.limits, reply)
            if reply.status == "failed":
                failures[reply.details["error"]] += 1
            unanswered.discard(call.key)
            if following := still_to_ask(fork_call(shard.model, call, reply)):
                unanswered.add(following.key)
            else:
                bar.update()
            return following

        backend.answer(calls, save)
    if failures and shard.model.identity.kind == "answer":
        _report_failures(failures, shard.label)
    if unanswered:
        raise RuntimeError(
            f"The {shard.model.entry.backend} back end left {len(unanswered)} calls unanswered."
        )


def _report_failures(failures: Counter[str], label: str) -> None:
    """Tell the user how many queries failed, with the commonest reasons."""
    reasons = "".join(f"\n  {count:,}: {reason}" for reason, count in failures.most_common(_REASONS_SHOWN))
    notice(
        f"{label}: {failures.total():,} of its queries got no answer in this run, and have the status "
        f"`failed`. Run again to repeat only those. The commonest reasons:{reasons}"
    )
