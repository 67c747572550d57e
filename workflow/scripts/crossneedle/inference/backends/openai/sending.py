"""Send one prompt now and pay for it, and tell a fault of some prompts from a fault of all."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from crossneedle.config.api import Mode
from crossneedle.domain.calls import Call, Reply
from crossneedle.domain.errors import UserError
from crossneedle.domain.reasoning import is_unfinished
from crossneedle.domain.tasks import framed
from crossneedle.inference.backends.openai.bodies import (
    BodyBuilder,
    Json,
    places_breakpoints,
    sent_details,
    settings_in,
)
from crossneedle.inference.backends.openai.budget import Budget
from crossneedle.inference.backends.openai.connection import Connection
from crossneedle.inference.backends.openai.faults import Fault, FaultKind, Outage
from crossneedle.inference.backends.openai.replies import (
    billed_tier,
    failed_reply,
    has_separate_reasoning,
    read_completion,
    read_usage,
    reply_to_fault,
    text_field,
    with_unreported_writes,
)
from crossneedle.inference.backends.openai.routing import ProviderPin
from crossneedle.inference.backends.openai.servers import OLLAMA_FINGERPRINT, Ollama, Server
from crossneedle.inference.protocol import Save
from crossneedle.inference.store.answers import ONLY_REASONING

# Of a prompt whose completion is empty or broken. Each try may be billed.
TRIES_FOR_AN_ANSWER = 4
_CONTROL_PROMPT = "What is the capital of France?"
# Failures in a row that call for the control prompt: of a model that has never answered, and of one that has.
_FIRST_IN_A_ROW, _IN_A_ROW = 3, 8


class Sender:
    """A sender of single prompts, which reserves and settles every attempt. Threads may share it."""

    def __init__(self, connection: Connection, budget: Budget, pin: ProviderPin) -> None:
        self.connection = connection
        self.budget = budget
        self.bodies = BodyBuilder(budget.entry)
        self.server = Server(connection)
        self._pin = pin
        self._mode: Mode = "live" if budget.entry.mode == "batch" else budget.entry.mode
        self._has_completed = False

    def use_server(self, server: Server) -> None:
        """Send later prompts as the recognised `server` needs them."""
        self.bodies.add_choices(server.choices)
        self.server = server

    def send(
        self,
        call: Call,
        *,
        shared: bool = False,
        most_tokens: int | None = None,
        only_count: bool = False,
        patient: bool = True,
    ) -> Reply:
        """Return the reply to a call, which is `failed` if the server rejects it or keeps giving no text.

        `shared` says that other calls have the same context. `most_tokens` is a known bound on the prompt's
        tokens. With `only_count`, a reply that counts them needs no text. Unless `patient`, a temporary fault
        is tried only a few times.
        """
        while True:
            if reply := self._send_body(call, shared, most_tokens, only_count, patient):
                return reply

    def _send_body(
        self, call: Call, shared: bool, most_tokens: int | None, only_count: bool, patient: bool
    ) -> Reply | None:
        """Build a body and send it. Return None if what we learned meanwhile calls for another body."""
        server, pinned = self.server, self._pin.fields()
        body = self.bodies.build(call, self._mode, shared=shared) | pinned
        settings, limits = settings_in(body), self.bodies.limits(call.limits, body)
        details = sent_details(body, call.limits, limits)
        empty_replies = 0

        def attempt(send: Callable[[], Json]) -> Reply | None:
            nonlocal empty_replies
            with self._pin.alone_until_decided(server), self.budget.slot(self._mode):
                if (server, pinned) != (self.server, self._pin.fields()):
                    return None
                completion, billing = self._pay_for(send, replace(call, limits=limits), body, most_tokens)
                self._has_completed = True
                self.bodies.note_accepted(settings)
                if not self._learn_from(completion, server, was_pinned=bool(pinned)):
                    return None
            source = server.details | self._pin.details(text_field(completion, "provider"))
            reply = read_completion(completion, limits, call.stop, details | source | billing)
            reasoned = has_separate_reasoning(completion) or is_unfinished(reply.text)
            if reasoned and self.bodies.turn_reasoning_off(settings):
                return None
            if reply.status == "failed" and not (only_count and reply.prompt_tokens):
                empty_replies += 1
                if empty_replies < TRIES_FOR_AN_ANSWER:
                    raise Fault("empty", reply.details["error"])
            return reply

        try:
            return server.complete(self.bodies.path, body, attempt, patient=patient)
        except Fault as fault:
            return reply_to_fault(fault, details | server.details) or self._handle_rejection(
                fault, settings, was_pinned=bool(pinned)
            )

    def _pay_for(
        self, send: Callable[[], Json], call: Call, body: Json, most_tokens: int | None
    ) -> tuple[Json, Json]:
        """Reserve money, send once and settle. Return the completion, with its tier and cost."""
        budget = self.budget
        cost = reserved = budget.max_cost(call, self._mode, most_tokens)
        reservation = budget.wait_and_reserve(reserved)
        try:
            completion = send()
            tier, usage = billed_tier(completion, self._mode), read_usage(completion)
            if not places_breakpoints(body):
                usage = with_unreported_writes(usage, budget.entry, text_field(completion, "model"))
            cost = budget.bill(usage, tier, call.limits.answer_budget, reserved)
            return completion, {"tier": tier, "cost_usd": cost if budget.tariff else None}
        except Fault as fault:
            if fault.maybe_billed:
                budget.last_loss = str(fault)
            else:
                cost = 0
            raise
        finally:
            budget.settle(reservation, cost)

    def _learn_from(self, completion: Json, server: Server, *, was_pinned: bool) -> bool:
        """Adapt to the server and provider that a completion shows. Return False to have it asked again."""
        self.bodies.add_azure_cache_choices(text_field(completion, "model") or "")
        if completion.get("system_fingerprint") == OLLAMA_FINGERPRINT and not isinstance(server, Ollama):
            self.use_server(Ollama(self.connection, self.budget.entry))
            return False
        return self._pin.accepts(text_field(completion, "provider"), was_pinned=was_pinned)

    def _handle_rejection(self, fault: Fault, settings: Json, *, was_pinned: bool) -> Reply | None:
        """Return None if another body may succeed, or a failed reply if other prompts may, or raise."""
        if was_pinned and self._pin.drop_if_unknown_field(fault):
            return None
        if was_pinned and fault.kind == "missing" and not self._has_completed:
            raise self._pin.explain_gone(fault) from None
        if fault.kind == "rejected" and self.bodies.drop_rejected_choice(settings, str(fault)):
            return None
        if fault.kind in ("missing", "rate_too_low") and self._has_completed:
            return failed_reply(fault)
        # Other servers name a setting, such as the answer budget, when a prompt leaves no room for it.
        blames_a_setting = self.budget.entry.hosted and self.bodies.blamed_setting(settings, str(fault))
        if fault.may_concern_one_prompt and not blames_a_setting:
            return failed_reply(fault)
        raise self.connection.explain(fault) from None


class ReplySaver:
    """A saver of replies that stops the job if every prompt fails, and goes on if only some do.

    An error's wording cannot tell the two cases apart, nor can a count of failures, since bad prompts come in
    a row. A control prompt can: a trivial one with the same settings. Until the case is known, failed replies
    are held back. A call leaves `missing` once its reply is saved or held. Threads may share the saver.
    """

    def __init__(self, sender: Sender, missing: dict[str, Call], save: Save, *, has_answered: bool) -> None:
        self.missing = missing
        self._model = sender.budget.model
        self._sender = sender
        self._save = save
        self._has_answered = has_answered
        self._tolerated = _IN_A_ROW
        self._held: list[tuple[Call, Reply]] = []
        self._holding = threading.Lock()
        self._checking = threading.Lock()

    @property
    def unsaved(self) -> list[Call]:
        """Return the calls that have no reply yet, or a failed one that is held back."""
        return [*self.missing.values(), *(call for call, _ in self._held)]

    def save(self, call: Call, reply: Reply) -> None:
        """Save a reply, or hold it back if it failed. After several failures in a row, check the server."""
        if reply.status != "failed":
            self._save(call, reply)
            if reply.status == "ok":
                self._save_held()
            return
        with self._holding:
            self._held.append((call, reply))
            self.missing.pop(call.key)
        # Others that fail meanwhile wait here, and pay for nothing more.
        with self._checking:
            if len(self._held) >= (self._tolerated if self._has_answered else _FIRST_IN_A_ROW):
                self.stop_if_all_fail(call, reply)

    def stop_if_all_fail(self, call: Call, reply: Reply) -> None:
        """Raise if the control prompt fails as `call` did. A temporary fault of the control shows nothing."""
        with suppress(Outage):
            self._check_control(call, reply)

    def finish(self) -> None:
        """Save the failed replies that are held back, unless the server fails every prompt."""
        if self._held and not self._has_answered:
            self._check_control(*self._held[-1])
        self._save_held()

    def control_succeeds(self, call: Call) -> bool:
        """Return whether the server answers the control prompt with the settings of `call`."""
        with suppress(Outage):
            return self._send_control(call).status != "failed"
        return False

    def _check_control(self, call: Call, reply: Reply) -> None:
        """Stop the job if the control prompt fails, and otherwise save the replies that are held back."""
        control = self._send_control(call)
        if control.status == "failed":
            self._sender.budget.stopping.set()
            raise self._explain(reply, control)
        self._tolerated += len(self._held)
        self._save_held()

    def _send_control(self, like: Call) -> Reply:
        """Send the control prompt with the limits and the roles of `like`, and return its reply."""
        question = framed(_CONTROL_PROMPT, self._model.entry.template)
        # With the same roles, since a server may reject every system message.
        lead = tuple(message._replace(content="Hello.") for message in like.lead)
        return self._sender.send(Call("", (), question, like.limits, like.stop, lead=lead), patient=False)

    def _save_held(self) -> None:
        """Save the failed replies that are held back, now that the server is known to answer."""
        with self._holding:
            held, self._held, self._has_answered = self._held, [], True
        for call, reply in held:
            self._save(call, reply)

    def _explain(self, reply: Reply, control: Reply) -> UserError:
        """Return the error for a server that fails even the control prompt."""
        reason, status = control.details["error"], control.details.get("http_status")
        if "http_status" in control.details:
            kind: FaultKind = "key" if status == 403 else "rejected"
            return self._sender.connection.explain(Fault(kind, reply.details["error"], status=status))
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
