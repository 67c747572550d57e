"""Submit what is missing in batches, wait for them, and pick up those of an earlier run."""

import math
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import IO, Any

from crossneedle.domain.calls import Call, Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai import estimates, windows
from crossneedle.inference.backends.openai.batch_calls import BatchCalls
from crossneedle.inference.backends.openai.batch_results import Results, results_of
from crossneedle.inference.backends.openai.budget import CapReached
from crossneedle.inference.backends.openai.failures import Failures
from crossneedle.inference.backends.openai.faults import Fault, fault_of
from crossneedle.inference.backends.openai.parameters import encoded, settings_in
from crossneedle.inference.backends.openai.replies import failed
from crossneedle.inference.backends.openai.retries import TRIES_FOR_AN_ANSWER
from crossneedle.inference.backends.openai.sending import Sender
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
    def __init__(self, sender: Sender, failures: Failures) -> None:
        self._model = model = sender.budget.model
        self._entry = sender.budget.entry
        self._bodies = sender.bodies
        self._budget = sender.budget
        self._missing = failures.missing  # what is saved through `failures` leaves it
        self._failures = failures
        self._batches = Batches(model.store, model.identity)
        self._calls = BatchCalls(sender.caller, self._batches, sender.bodies.path)
        self._open = self._batches.open()
        self._queue_tokens = self._entry.batch_tokens
        self._fruitless = 0
        self._tries: Counter[str] = Counter()
        self._picking_up = True
        self._problem: Exception | None = None

    def close(self) -> None:
        self._batches.close()

    def pick_up(self) -> None:
        """Take in what earlier runs submitted, waiting for every batch that holds a missing request."""
        for submission in list(self._open):
            if not submission.batch_id and not (submission.file_id and self._calls.find(submission)):
                self._end(submission, 0)
        self._collect()
        if self._entry.mode != "batch":
            if self._awaited():
                notice(
                    f"{self._model.id}: waiting for a batch of an earlier run, so as not to pay twice. To go "
                    "on sooner, cancel it with the provider: what it has finished is kept."
                )
            self._wait_while(self._awaited)
        # What failed then may have been mended since.
        self._problem, self._fruitless, self._picking_up = None, 0, False

    def run(self) -> None:
        def submit_and_go_on() -> bool:
            while self._problem is None and self._submit():
                pass
            if self._missing and not self._open and self._problem is None:
                self._check_the_cap()
            return bool(self._awaited() or (self._missing and (self._open or self._problem is None)))

        self._wait_while(submit_and_go_on)
        if self._missing and self._problem is not None:
            raise self._problem

    def _wait_while(self, unfinished: Callable[[], bool]) -> None:
        pause = FIRST_PAUSE
        while unfinished():
            time.sleep(pause)
            pause = FIRST_PAUSE if self._collect() else min(1.5 * pause, _LONGEST_PAUSE)

    def _awaited(self) -> bool:
        return any(item.key in self._missing for submission in self._open for item in submission.items)

    def _check_the_cap(self) -> None:
        first = next(iter(self._missing.values()))
        if self._budget.never_fits(self._most(first)):
            raise CapReached

    def _most(self, request: Call) -> float:
        limits = self._bodies.limits(request.limits, self._bodies.chosen)
        return self._budget.most(replace(request, limits=limits), "batch")

    def _submit(self) -> bool:
        with tempfile.TemporaryFile() as file:
            submission = self._fill(file)
            if submission is None:
                return False
            self._batches.begin(submission)
            self._open.append(submission)
            if not self._budget.reserve(submission.id, sum(item.most_usd for item in submission.items)):
                self._end(submission, 0)
                return False
            try:
                self._calls.create(submission, self._calls.upload(file))
            except (Fault, UserError):
                # Otherwise the batch may exist, and the next run looks for it.
                if not self._calls.in_doubt:
                    self._end(submission, 0)
                raise
        notice(
            f"{self._model.id}: submitted {len(submission.items):,} requests as {submission.batch_id}, which "
            "may take 24 hours. You can stop this run: the next one picks the batch up."
        )
        return True

    def _fill(self, file: IO[bytes]) -> Submission | None:
        """The next requests that fit the file, the queue and the cap."""
        submitted = {item.key for submission in self._open for item in submission.items}
        waiting = [request for key, request in self._missing.items() if key not in submitted]
        sharing = Counter(request.shared for request in waiting)
        queue_room = self._queue_tokens - sum(submission.tokens for submission in self._open)
        money = self._budget.room()
        submission = Submission(new_id(), self._model.study, [], 0, {})
        # OpenAI keeps to an answer budget, and a trial batch may take a day.
        safe = math.inf if self._entry.hosted else self._budget.safe_at_once("batch")
        for request in waiting[: int(min(MOST_REQUESTS, max(safe - len(submitted), 0)))]:
            tokens, most = estimates.of_prompt(estimates.likely, request), self._most(request)
            alone = not submission.items and not self._open
            if most > money or (submission.tokens + tokens > queue_room and not alone):
                break
            body = self._bodies.body(request, "batch", shared=sharing[request.shared] > 1)
            line = {"custom_id": request.key, "method": "POST", "url": self._calls.endpoint, "body": body}
            written = encoded(line) + b"\n"
            if submission.items and file.tell() + len(written) > MOST_BYTES:
                break
            file.write(written)
            limits, fewest = request.limits, estimates.of_prompt(estimates.fewest, request)
            submission.items.append(
                Item(request.key, limits.answer_budget, limits.window, request.stop, fewest, most)
            )
            submission.tokens += tokens
            submission.settings = settings_in(body)
            money -= most
        return submission if submission.items else None

    def _collect(self) -> bool:
        before = len(self._open)
        for submission in list(self._open):
            batch = self._calls.look_up(submission)
            if batch.get("status") in _FINAL:
                self._take(submission, batch)
        return len(self._open) < before

    def _take(self, submission: Submission, batch: dict[str, Any]) -> None:
        files = [
            self._calls.lines(batch[name]) for name in ("output_file_id", "error_file_id") if batch.get(name)
        ]
        lines = (line for lines in files for line in lines or ())
        results = results_of(submission, lines, self._budget, self._bodies)
        completed = (batch.get("request_counts") or {}).get("completed", 0)
        if None in files or completed > len(results.replies) + len(results.faults):
            notice(f"The results of {submission.batch_id} are gone, so what it lacks is asked again.")
            received = {item.key for item, _ in results.replies}
            results.cost += sum(item.most_usd for item in submission.items if item.key not in received)
        # Before the answers: once the last is stored, no later run comes back here.
        self._settle(submission, results.cost)
        self._store(results)
        self._end(submission, results.cost)
        errors = (batch.get("errors") or {}).get("data") or []
        self._learn(submission, results, [fault_of(400, error) for error in errors])

    def _store(self, results: Results) -> None:
        with closing(Answers(self._model.store, self._model.identity)) as answers:
            for item, reply in results.replies:
                request = self._missing.get(item.key)
                if reply.status == "failed":
                    continue
                if request and (narrow := self._narrow_window(replace(request, limits=item.limits), reply)):
                    self._problem = narrow
                elif request and Record(reply, item.limits, 0).settles(request.limits):
                    self._failures.save(replace(request, limits=item.limits), reply)
                elif not answers.refresh().settled(item.key, item.limits):
                    # The study has changed since, but this answer is paid for.
                    answers.add(item.key, item.limits, reply)

    def _narrow_window(self, request: Call, reply: Reply) -> UserError | None:
        window, doing = request.limits.window, windows.servers_doing(reply, request.limits)
        if window and doing and not self._entry.hosted and windows.clearly_fits(request, window):
            return windows.NarrowWindow(self._model.id, window, doing)
        return None

    def _learn(self, submission: Submission, results: Results, errors: list[Fault]) -> None:
        """Make the next batch one that can succeed, or note why none can. `errors` are of the whole batch."""
        faults = [*(fault for _, fault in results.faults), *errors]
        if results.replies:
            self._fruitless = 0
        if any("tier" in reply.details and "error" not in reply.details for _, reply in results.replies):
            self._bodies.accepted(submission.settings)
        for fault in {str(fault): fault for fault in faults}.values():
            if "token_limit_exceeded" in str(fault):
                self._shrink_queue(submission)
                return
            if fault.kind == "rejected" and self._bodies.adapt(submission.settings, str(fault)):
                return
            if not fault.passing and (fault in errors or not fault.may_be_the_prompts):
                self._problem = self._problem or fault
        if self._problem is None and not self._picking_up:
            try:
                self._give_up_on_some(results)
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

    def _give_up_on_some(self, results: Results) -> None:
        """A rejected prompt at once, and one whose reply is empty or broken after a few batches."""
        broken = [(item, reply, False) for item, reply in results.replies if reply.status == "failed"]
        # An error with no status is the batch's, such as its expiry.
        broken += [
            (item, failed(fault), not fault.passing)
            for item, fault in results.faults
            if fault.may_be_the_prompts and fault.status
        ]
        asked = [
            (self._missing[item.key], reply, final)
            for item, reply, final in broken
            if item.key in self._missing
        ]
        fruitless = all(reply.status == "failed" for _, reply in results.replies)
        if asked and fruitless and not self._tries[asked[0][0].key]:
            self._failures.suspect(*asked[0][:2])
        for request, reply, final in asked:
            self._tries[request.key] += 1
            if final or self._tries[request.key] >= TRIES_FOR_AN_ANSWER:
                self._failures.save(request, reply)

    def _shrink_queue(self, large: Submission) -> None:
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
        if any(item.most_usd for item in submission.items):
            with closing(Spending(self._model.store, submission.study)) as spending:
                spending.settle(submission.id, cost)

    def _end(self, submission: Submission, cost: float) -> None:
        self._settle(submission, cost)
        self._batches.end(submission)
        self._open.remove(submission)
        self._calls.delete_input(submission)
