"""Submit what is missing in batches, wait for them, and pick up those of an earlier run."""

import math
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import IO

from crossneedle.domain.calls import Call, Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai import estimates
from crossneedle.inference.backends.openai.batch_api import BatchApi, BatchResults, read_results
from crossneedle.inference.backends.openai.bodies import Json, encode_json, settings_in
from crossneedle.inference.backends.openai.budget import CapReached
from crossneedle.inference.backends.openai.faults import Fault, classify_error
from crossneedle.inference.backends.openai.replies import failed_reply
from crossneedle.inference.backends.openai.sending import TRIES_FOR_AN_ANSWER, ReplySaver, Sender
from crossneedle.inference.backends.openai.shortening import NarrowWindow, clearly_fits, unexplained_overflow
from crossneedle.inference.store.answers import Answers, Record
from crossneedle.inference.store.batches import Batches, Item, Submission
from crossneedle.inference.store.spending import Spending, new_id
from crossneedle.io.notices import notice

MOST_REQUESTS = 50_000
MOST_BYTES = 190_000_000  # of 200 MB
FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 60.0
_MOST_FRUITLESS = 4
_FINAL = ("completed", "failed", "expired", "cancelled")


class BatchRun:
    """A run that asks the missing calls in batches, within the cap and the account's queue.

    A problem that stops the job is raised only once the open batches, which are paid for, are in.
    """

    def __init__(self, sender: Sender, saver: ReplySaver) -> None:
        self._model = model = sender.budget.model
        self._entry = sender.budget.entry
        self._bodies = sender.bodies
        self._budget = sender.budget
        self._missing = saver.missing
        self._saver = saver
        self._connection = sender.connection
        self._batches = Batches(model.store, model.identity)
        self._api = BatchApi(sender.connection, self._batches, sender.bodies.path)
        self._open = self._batches.open()
        self._queue_tokens = self._entry.batch_tokens
        self._fruitless = 0
        self._tries: Counter[str] = Counter()
        self._picking_up = True
        self._problem: Exception | None = None

    def close(self) -> None:
        """Close the store's journal of batches."""
        self._batches.close()

    def pick_up(self) -> None:
        """Collect the batches of earlier runs that have ended.

        Outside batch mode, also wait for those that hold a missing call. In batch mode, `run` does that.
        """
        for submission in list(self._open):
            if not submission.batch_id and not (submission.file_id and self._api.find(submission)):
                self._close_batch(submission, 0)
        self._collect_finished()
        if self._entry.mode != "batch":
            if self._is_awaiting():
                notice(
                    f"{self._model.id}: waiting for a batch of an earlier run, so as not to pay twice. To go "
                    "on sooner, cancel it with the provider: what it has finished is kept."
                )
            self._wait_while(self._is_awaiting)
        # What failed then may have been mended since.
        self._problem, self._fruitless, self._picking_up = None, 0, False

    def run(self) -> None:
        """Submit batches and wait for them until no call is missing, or raise what prevents that."""

        def submit_and_go_on() -> bool:
            while self._problem is None and self._submit_next():
                pass
            if self._missing and not self._open and self._problem is None:
                self._budget.check_cap(self._max_cost(next(iter(self._missing.values()))))
            return bool(self._is_awaiting() or (self._missing and (self._open or self._problem is None)))

        self._wait_while(submit_and_go_on)
        if self._saver.unsaved and self._problem is not None:
            raise self._problem

    def _wait_while(self, unfinished: Callable[[], bool]) -> None:
        """Poll the open batches, ever more slowly, for as long as `unfinished` returns true."""
        pause = FIRST_PAUSE
        while unfinished():
            time.sleep(pause)
            pause = FIRST_PAUSE if self._collect_finished() else min(1.5 * pause, _LONGEST_PAUSE)

    def _is_awaiting(self) -> bool:
        """Return whether an open batch holds a missing call."""
        return any(item.key in self._missing for submission in self._open for item in submission.items)

    def _max_cost(self, call: Call) -> float:
        """Return the most that a call can cost in a batch."""
        limits = self._bodies.limits(call.limits, self._bodies.chosen)
        return self._budget.max_cost(replace(call, limits=limits), "batch")

    def _submit_next(self) -> bool:
        """Reserve money for the next batch and submit it. Return False if none fits now."""
        with tempfile.TemporaryFile() as file:
            submission = self._write_next_batch(file)
            if submission is None:
                return False
            self._batches.begin(submission)
            self._open.append(submission)
            if not self._budget.reserve(submission.id, sum(item.most_usd for item in submission.items)):
                self._close_batch(submission, 0)
                return False
            try:
                self._api.create(submission, file)
            except (Fault, UserError):
                # Otherwise the batch may exist, and the next run looks for it.
                if not self._api.in_doubt:
                    self._close_batch(submission, 0)
                raise
        notice(
            f"{self._model.id}: submitted {len(submission.items):,} requests as {submission.batch_id}, which "
            "may take 24 hours. You can stop this run: the next one picks the batch up."
        )
        return True

    def _write_next_batch(self, file: IO[bytes]) -> Submission | None:
        """Write the next requests that fit the file, the queue and the cap, and return their record."""
        submitted = {item.key for submission in self._open for item in submission.items}
        waiting = [call for key, call in self._missing.items() if key not in submitted]
        sharing = Counter(call.shared for call in waiting)
        queue_room = self._queue_tokens - sum(submission.tokens for submission in self._open)
        money = self._budget.money_left()
        submission = Submission(new_id(), self._model.study, [], 0, {})
        # OpenAI keeps to an answer budget, and a trial batch may take a day.
        safe = math.inf if self._entry.hosted else self._budget.max_in_flight("batch")
        for call in waiting[: int(min(MOST_REQUESTS, max(safe - len(submitted), 0)))]:
            tokens, most = estimates.of_prompt(estimates.likely, call), self._max_cost(call)
            alone = not submission.items and not self._open
            if most > money or (submission.tokens + tokens > queue_room and not alone):
                break
            body = self._bodies.build(call, "batch", shared=sharing[call.shared] > 1)
            line = {"custom_id": call.key, "method": "POST", "url": self._api.endpoint, "body": body}
            written = encode_json(line) + b"\n"
            if submission.items and file.tell() + len(written) > MOST_BYTES:
                break
            file.write(written)
            limits, fewest = call.limits, estimates.of_prompt(estimates.fewest, call)
            submission.items.append(
                Item(call.key, limits.answer_budget, limits.window, call.stop, fewest, most)
            )
            submission.tokens += tokens
            submission.settings = settings_in(body)
            money -= most
        return submission if submission.items else None

    def _collect_finished(self) -> bool:
        """Collect every open batch that has ended, and return whether there was one."""
        before = len(self._open)
        for submission in list(self._open):
            batch = self._api.retrieve(submission)
            if batch.get("status") in _FINAL:
                self._collect(submission, batch)
        return len(self._open) < before

    def _collect(self, submission: Submission, batch: Json) -> None:
        """Download the results of a batch that has ended, settle its cost and store its replies."""
        files = [
            self._api.download_lines(batch[name])
            for name in ("output_file_id", "error_file_id")
            if batch.get(name)
        ]
        lines = (line for lines in files for line in lines or ())
        results = read_results(submission, lines, self._budget, self._bodies)
        completed = (batch.get("request_counts") or {}).get("completed", 0)
        if None in files or completed > len(results.replies) + len(results.faults):
            notice(f"The results of {submission.batch_id} are gone, so what it lacks is asked again.")
            received = {item.key for item, _ in results.replies}
            results.cost += sum(item.most_usd for item in submission.items if item.key not in received)
        # Before the answers: once the last is stored, no later run comes back here.
        self._settle(submission, results.cost)
        self._store_replies(results)
        self._close_batch(submission, results.cost)
        errors = (batch.get("errors") or {}).get("data") or []
        self._learn_from_faults(submission, results, [classify_error(400, error) for error in errors])

    def _store_replies(self, results: BatchResults) -> None:
        """Store a batch's usable replies, also those that the study no longer needs."""
        with closing(Answers(self._model.store, self._model.identity)) as answers:
            for item, reply in results.replies:
                call = self._missing.get(item.key)
                if reply.status == "failed":
                    continue
                if call and (narrow := self._narrow_window_error(replace(call, limits=item.limits), reply)):
                    self._problem = narrow
                elif call and Record(reply, item.limits, 0).settles(call.limits):
                    self._saver.save(replace(call, limits=item.limits), reply)
                elif not answers.refresh().settled(item.key, item.limits):
                    # The study has changed since, but this answer is paid for.
                    answers.add(item.key, item.limits, reply)

    def _narrow_window_error(self, call: Call, reply: Reply) -> UserError | None:
        """Return an error if the server had no room for a prompt that fits the declared window."""
        window, evidence = call.limits.window, unexplained_overflow(reply, call.limits)
        if window and evidence and not self._entry.hosted and clearly_fits(call, window):
            return NarrowWindow(self._model.id, window, evidence)
        return None

    def _learn_from_faults(self, submission: Submission, results: BatchResults, errors: list[Fault]) -> None:
        """Adapt the next batch's size or settings to this one's faults, or note an error that ends the job.

        `errors` are those of the batch as a whole.
        """
        faults = [*(fault for _, fault in results.faults), *errors]
        if results.replies:
            self._fruitless = 0
        if any("tier" in reply.details and "error" not in reply.details for _, reply in results.replies):
            self._bodies.note_accepted(submission.settings)
        for fault in {str(fault): fault for fault in faults}.values():
            if "token_limit_exceeded" in str(fault):
                self._shrink_queue(submission)
                return
            if fault.kind == "rejected" and self._bodies.drop_rejected_choice(
                submission.settings, str(fault)
            ):
                return
            if not fault.is_temporary and (fault in errors or not fault.may_concern_one_prompt):
                self._problem = self._problem or fault
        if self._problem is None and not self._picking_up:
            try:
                self._save_lasting_failures(results)
            except (UserError, CapReached) as error:
                # Raised once the other open batches, which are paid for, are in.
                self._problem = error
        self._fruitless += not results.replies
        if self._fruitless >= _MOST_FRUITLESS and self._problem is None and self._missing:
            last = f", last with: {faults[0]}" if faults else "."
            self._problem = UserError(
                f"{self._model.id}: {self._fruitless} batches in a row gave no answer{last}\n"
                "The answers so far are stored. Run again later, or set `mode` to flex or live in its entry."
            )

    def _save_lasting_failures(self, results: BatchResults) -> None:
        """Save a rejected call as failed at once, and one with empty replies after a few batches."""
        broken = [(item, reply, False) for item, reply in results.replies if reply.status == "failed"]
        # An error with no status is the batch's, such as its expiry.
        broken += [
            (item, failed_reply(fault), not fault.is_temporary)
            for item, fault in results.faults
            if fault.may_concern_one_prompt and fault.status
        ]
        asked = [
            (self._missing[item.key], reply, final)
            for item, reply, final in broken
            if item.key in self._missing
        ]
        fruitless = all(reply.status == "failed" for _, reply in results.replies)
        if asked and fruitless and not self._tries[asked[0][0].key]:
            self._saver.stop_if_all_fail(*asked[0][:2])
        for call, reply, final in asked:
            self._tries[call.key] += 1
            if final or self._tries[call.key] >= TRIES_FOR_AN_ANSWER:
                self._saver.save(call, reply)

    def _shrink_queue(self, large: Submission) -> None:
        """Lower our limit on queued tokens after the provider turned down the batch `large`."""
        if len(large.items) == 1 and not self._open:
            self._problem = UserError(
                f"{self._model.id}: the account's batch queue has no room for even one prompt.\n"
                "Run again when its other batches have ended, or set `mode` to flex or live in its entry."
            )
        queued = sum(submission.tokens for submission in self._open)
        self._queue_tokens = min(self._queue_tokens, queued + large.tokens // 2)
        notice(
            f"{self._model.id}: a batch was too large for the account's queue, so smaller ones follow. "
            "Set `batch_tokens` in its entry to the account's limit to save this step."
        )

    def _settle(self, submission: Submission, cost: float) -> None:
        """Replace a batch's reservation with its cost, in the account of the study that submitted it."""
        if any(item.most_usd for item in submission.items):
            with closing(Spending(self._model.store, submission.study)) as spending:
                spending.settle(submission.id, cost)

    def _close_batch(self, submission: Submission, cost: float) -> None:
        """Settle a batch, mark it as ended in the store, and delete its input file."""
        self._settle(submission, cost)
        self._batches.end(submission)
        self._open.remove(submission)
        # The input file is large, and counts against the account's storage.
        if submission.file_id:
            self._connection.delete(submission.file_id)
