"""The `openai` back end."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from crossneedle.config.api import ApiEntry
from crossneedle.core.errors import UserError
from crossneedle.inference.api.asking import Asker
from crossneedle.inference.api.batch import BatchRun
from crossneedle.inference.api.budget import Budget, CapReached
from crossneedle.inference.api.faults import Fault
from crossneedle.inference.api.lifetimes import check_lifetime, shutdown_problem
from crossneedle.inference.api.live import LiveRun
from crossneedle.inference.api.parameters import Bodies
from crossneedle.inference.api.prices import no_price_message, tariff_of
from crossneedle.inference.api.retries import Caller
from crossneedle.inference.api.sending import Sender
from crossneedle.inference.api.server import announced_shutdown, served_window, token_counter
from crossneedle.inference.api.windows import NarrowWindow
from crossneedle.inference.protocol import Model, Request, Save
from crossneedle.inputs.notices import notice
from crossneedle.store.answers import Reply
from crossneedle.store.unchecked import Unchecked


class ApiBackend:
    def __init__(self, model: Model, entry: ApiEntry) -> None:
        self._model = model
        self._entry = entry
        self._bodies = Bodies(entry)
        self._tariff = tariff_of(entry)
        if entry.hosted and self._tariff is None:
            raise UserError(no_price_message(model.id, entry))

    def answer(self, requests: Sequence[Request], save: Save) -> None:
        missing = {request.key: request for request in requests}
        troubles: Counter[str] = Counter()
        unchecked = Unchecked(self._model.store, self._model.identity)

        def keep(request: Request, reply: Reply) -> None:
            save(request, reply)
            unchecked.release(request.key)
            del missing[request.key]
            troubles["overflow" if reply.details.get("cut_by_window") else reply.status] += 1

        caller = self._caller()
        budget = Budget(self._model, self._entry, self._tariff)
        with closing(caller.connection), closing(budget.spending), closing(unchecked):
            try:
                self._ask(caller, budget, unchecked, missing, keep)
            except CapReached:
                raise budget.stop_message(list(missing.values())) from None
            except Fault as fault:
                raise caller.explained(fault) from None
            finally:
                self._tell_of(troubles)

    def _caller(self) -> Caller:
        try:
            return Caller(self._model.id, self._entry)
        except UserError:
            # Nobody should go and fetch a key for a model that is gone.
            if self._entry.hosted and (problem := shutdown_problem(self._entry.name)):
                raise UserError(problem) from None
            raise

    def _ask(
        self, caller: Caller, budget: Budget, unchecked: Unchecked, missing: dict[str, Request], save: Save
    ) -> None:
        entry = self._entry
        with closing(BatchRun(self._model, caller, self._bodies, budget, missing, save)) as batches:
            # In any mode, and even of a model that has since been shut down: they are paid for.
            batches.pick_up()
            if missing and entry.hosted:
                check_lifetime(entry.name, announced_shutdown(caller.connection, entry.name))
            if entry.mode == "batch":
                batches.run()
        if missing:
            window = None if entry.hosted else self._served_window(caller)
            count = None if entry.hosted else token_counter(caller.connection, entry.name)
            sender = Sender(entry, caller, self._bodies, budget, window)
            asker = Asker(self._model.id, entry, sender, unchecked, count)
            LiveRun(asker, list(missing.values()), save, caller.stopping).run(entry.concurrency)

    def _served_window(self, caller: Caller) -> int | None:
        window, declared = served_window(caller.connection, self._entry.name), self._entry.max_model_len
        if window and declared and declared > window:
            raise NarrowWindow(self._model.id, declared, f"the server's window is {window:,} tokens")
        return window

    def _tell_of(self, troubles: Counter[str]) -> None:
        model_id = self._model.id
        if troubles["cut_off"] and self._model.identity.kind == "answer":
            notice(
                f"{model_id}: {troubles['cut_off']:,} answers were cut off. Raise `answer_budget` in its "
                "entry, which must cover reasoning too, and only those are asked again."
            )
        if troubles["overflow"]:
            notice(
                f"{model_id}: {troubles['overflow']:,} prompts did not fit the model's window. If you widen "
                "it, set `max_model_len` in its entry to the new length, and only those are asked again."
            )


def open_backend(model: Model) -> ApiBackend:
    assert isinstance(model.entry, ApiEntry)
    return ApiBackend(model, model.entry)
