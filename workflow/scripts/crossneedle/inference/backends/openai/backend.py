"""The `openai` back end: it picks up open batches, checks the server, and then asks what is missing."""

import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from crossneedle.config.api import ApiEntry
from crossneedle.domain.calls import Call, Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai.batch import BatchRun
from crossneedle.inference.backends.openai.budget import Budget, CapReached, explain_cap
from crossneedle.inference.backends.openai.connection import Connection
from crossneedle.inference.backends.openai.faults import Fault
from crossneedle.inference.backends.openai.live import LiveRun
from crossneedle.inference.backends.openai.prices import no_price_message, tariff_of
from crossneedle.inference.backends.openai.providers import may_bill
from crossneedle.inference.backends.openai.routing import ProviderPin
from crossneedle.inference.backends.openai.sending import ReplySaver, Sender
from crossneedle.inference.backends.openai.servers import (
    check_shutdown,
    recognise_server,
    refuse_incomparable_answers,
)
from crossneedle.inference.backends.openai.shortening import NarrowWindow, WholePromptAsker
from crossneedle.inference.protocol import Model, Save
from crossneedle.inference.store.answers import Answers
from crossneedle.inference.store.unchecked import Unchecked
from crossneedle.io.notices import notice


class ApiBackend:
    """A back end that asks OpenAI or a compatible server. One that may bill needs a price to open."""

    def __init__(self, model: Model, entry: ApiEntry) -> None:
        self._model = model
        self._entry = entry
        self._tariff = tariff_of(entry)
        if may_bill(entry) and self._tariff is None:
            raise UserError(no_price_message(model.id, entry))

    def answer(self, calls: Sequence[Call], save: Save) -> None:
        """Ask every call within the study's cap, and save each reply as it comes."""
        missing = {call.key: call for call in calls}
        statuses: Counter[str] = Counter()
        unchecked = Unchecked(self._model.store, self._model.identity)
        saving = threading.Lock()
        if not self._entry.hosted:
            unchecked.check_writable()

        def save_and_count(call: Call, reply: Reply) -> None:
            with saving:
                save(call, reply)
                if reply.status != "failed":
                    unchecked.release(call.key)
                missing.pop(call.key, None)
                statuses["overflow" if reply.details.get("cut_by_window") else reply.status] += 1

        connection = Connection(self._model.id, self._entry)
        stored = Answers(self._model.store, self._model.identity).refresh()
        budget = Budget(self._model, self._entry, self._tariff, stored)
        sender = Sender(connection, budget, ProviderPin(self._model, self._entry, connection, stored))
        has_answered = any(record.reply.status == "ok" for record in stored)
        saver = ReplySaver(sender, missing, save_and_count, has_answered=has_answered)
        with closing(connection), closing(budget.spending), closing(unchecked):
            try:
                self._ask_missing(sender, saver, stored, unchecked)
            except CapReached:
                raise explain_cap(budget, saver.unsaved) from None
            except Fault as fault:
                raise connection.explain(fault) from None
            finally:
                self._warn_of_limits(statuses)

    def _ask_missing(self, sender: Sender, saver: ReplySaver, stored: Answers, unchecked: Unchecked) -> None:
        """Collect earlier batches, and then ask the rest in batches or live, as the entry's mode says."""
        with closing(BatchRun(sender, saver)) as batches:
            # In any mode, and even of a model that has since been shut down: they are paid for.
            batches.pick_up()
            if saver.missing:
                self._check_server(sender, stored)
            if self._entry.mode == "batch":
                batches.run()
        if saver.missing:
            asker = WholePromptAsker(sender, unchecked)
            LiveRun(asker, saver, sender.budget).run(self._entry.concurrency)
        saver.finish()

    def _check_server(self, sender: Sender, stored: Answers) -> None:
        """Recognise the server, and raise if it does not fit the entry or the stored answers."""
        entry = self._entry
        if entry.hosted:
            check_shutdown(sender.connection, entry.name)
            return
        server = recognise_server(sender.connection, entry)
        sender.use_server(server)
        if server.window and (declared := entry.max_model_len) and declared > server.window:
            raise NarrowWindow(self._model.id, declared, f"the server's window is {server.window:,} tokens")
        refuse_incomparable_answers(self._model, entry, stored, server)

    def _warn_of_limits(self, statuses: Counter[str]) -> None:
        """Tell the user how many answers were cut off or did not fit, and how to mend that."""
        model_id = self._model.id
        if statuses["cut_off"] and self._model.identity.kind == "answer":
            notice(
                f"{model_id}: {statuses['cut_off']:,} answers were cut off. Raise `answer_budget` in its "
                "entry, which must cover reasoning too, and only those are asked again. Or, where the server "
                "allows it, turn reasoning off with `reasoning_effort: none`."
            )
        if statuses["overflow"]:
            notice(
                f"{model_id}: {statuses['overflow']:,} prompts did not fit the model's window. If you widen "
                "it, set `max_model_len` in its entry to the new length, and only those are asked again."
            )


def open_backend(model: Model) -> ApiBackend:
    """Return the back end for a model whose entry has `backend: openai`."""
    assert isinstance(model.entry, ApiEntry)
    return ApiBackend(model, model.entry)
