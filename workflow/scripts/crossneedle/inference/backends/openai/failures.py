"""Tell a fault of some prompts, which must stop no other, from a fault of all, which must stop the job.

No wording tells them apart, and no count does: prompts come in order, so the bad ones come in a row. A
control does: a trivial prompt with the same settings. Until it is clear, failed replies are held back.
"""

import threading
from contextlib import suppress

from crossneedle.domain.calls import Call, Reply
from crossneedle.domain.errors import UserError
from crossneedle.domain.tasks import framed
from crossneedle.inference.backends.openai.faults import Fault, Kind
from crossneedle.inference.backends.openai.retries import Outage
from crossneedle.inference.backends.openai.sending import Sender
from crossneedle.inference.protocol import Save
from crossneedle.inference.store.answers import ONLY_REASONING

_CONTROL = "What is the capital of France?"
# Failures in a row that call for a control: of a model that has never answered, and of one that has.
_FIRST_IN_A_ROW, _IN_A_ROW = 3, 8


class Failures:
    """Every reply is saved through this. Safe to share between threads."""

    def __init__(self, sender: Sender, missing: dict[str, Call], save: Save, *, has_answered: bool) -> None:
        self._model = sender.budget.model
        self._sender = sender
        self.missing = missing
        self._save = save
        self._has_answered = has_answered
        self._tolerated = _IN_A_ROW
        self._held: list[tuple[Call, Reply]] = []
        self._holding = threading.Lock()
        self._checking = threading.Lock()

    @property
    def held(self) -> list[Call]:
        return [request for request, _ in self._held]

    def save(self, request: Call, reply: Reply) -> None:
        if reply.status != "failed":
            self._save(request, reply)
            if reply.status == "ok":
                self._release()
            return
        with self._holding:
            self._held.append((request, reply))
            self.missing.pop(request.key)
        # Others that fail meanwhile wait here, and pay for nothing more.
        with self._checking:
            if len(self._held) >= (self._tolerated if self._has_answered else _FIRST_IN_A_ROW):
                self.suspect(request, reply)

    def suspect(self, request: Call, reply: Reply) -> None:
        """Raises if the server fails every prompt as it did this one."""
        # A passing fault of the control shows nothing.
        with suppress(Outage):
            self._check(request, reply)

    def finish(self) -> None:
        if self._held and not self._has_answered:
            self._check(*self._held[-1])
        self._release()

    def server_is_well(self, request: Call) -> bool:
        """Whether it takes another prompt with the settings of `request`."""
        with suppress(Outage):
            return self._control(request).status != "failed"
        return False

    def _check(self, request: Call, reply: Reply) -> None:
        control = self._control(request)
        if control.status == "failed":
            self._sender.caller.stopping.set()
            raise self._explained(reply, control)
        self._tolerated += len(self._held)
        self._release()

    def _control(self, like: Call) -> Reply:
        question = framed(_CONTROL, self._model.entry.template)
        # With the same roles, since a server may reject every system message.
        lead = tuple(message._replace(content="Hello.") for message in like.lead)
        return self._sender.check(Call("", (), question, like.limits, like.stop, lead=lead))

    def _release(self) -> None:
        with self._holding:
            held, self._held, self._has_answered = self._held, [], True
        for request, reply in held:
            self._save(request, reply)

    def _explained(self, reply: Reply, control: Reply) -> UserError:
        reason, status = control.details["error"], control.details.get("http_status")
        if "http_status" in control.details:
            kind: Kind = "key" if status == 403 else "rejected"
            return self._sender.caller.explained(Fault(kind, reply.details["error"], status=status))
        if reason == ONLY_REASONING:
            return UserError(
                f"{self._model.id}: the server puts every answer under `reasoning`, which is never scored, "
                "and leaves `content` empty.\nIts reasoning parser does not fit the model. Start the server "
                "without it (for vLLM, `--reasoning-parser`), or with the model's own."
            )
        return UserError(
            f"{self._model.id}: the server gives no usable reply, even to a trivial prompt: {reason}.\n"
            "The answers so far are stored. Look at the server's log, and run again when it is well."
        )
