"""Keep a model's requests with one of a gateway's providers, since they differ in quantisation and price.

The provider of the first answer is the one for all that follow, in this run and in later ones.
"""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from crossneedle.config.api import ApiEntry
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai.bodies import Json
from crossneedle.inference.backends.openai.connection import Connection
from crossneedle.inference.backends.openai.faults import Fault
from crossneedle.inference.backends.openai.replies import field_at
from crossneedle.inference.backends.openai.servers import Server
from crossneedle.inference.protocol import Model
from crossneedle.inference.store.answers import Answers
from crossneedle.io.notices import notice

_UNKNOWN_FIELD = re.compile(
    r"(unsupported|unrecogni|unknown).*\bprovider\b|\bprovider\b.*(not permitted|unknown)", re.IGNORECASE
)


class ProviderPin:
    """A rule that sends all of a model's requests to the provider that gave its first answer.

    It does nothing until a reply names its provider. Threads may share it.
    """

    def __init__(self, model: Model, entry: ApiEntry, connection: Connection, stored: Answers) -> None:
        self._model_id, self._entry, self._connection = model.id, entry, connection
        declared = entry.extra_body.get("provider")
        self._declared: Json = declared if isinstance(declared, dict) else {}
        # A sample that is asked again goes to the provider of the answers that it is compared with.
        earlier = Answers(model.store, model.compared_with).refresh() if model.compared_with else ()
        named = [record for record in (*stored, *earlier) if "provider" in record.reply.details]
        first = min(named, key=lambda record: record.created_ns).reply.details if named else {}
        self._provider: str | None = first.get("provider")
        self._endpoint: str | None = first.get("endpoint", self._provider)
        self._has_rivals = False
        self._is_understood = True
        self._is_undecided = not named
        self._deciding, self._pinning = threading.Lock(), threading.Lock()

    @contextmanager
    def alone_until_decided(self, server: Server) -> Iterator[None]:
        """Let requests go one at a time until the first completion shows whether there is a provider."""
        # A gateway names its models as in meta-llama/llama-3.3-70b-instruct.
        if self._entry.service == "openrouter" or ("/" in self._entry.name and not server.engine):
            with self._deciding:
                if self._is_undecided:
                    yield
                    return
        yield

    def fields(self) -> Json:
        """Return what a request needs in order to reach the pinned provider and no other."""
        if self._endpoint is None or not self._is_understood:
            return {}
        return {"provider": self._declared | {"order": [self._endpoint], "allow_fallbacks": False}}

    def accepts(self, provider: str | None, *, was_pinned: bool) -> bool:
        """Pin the provider if it is the first, and return whether its reply may stand."""
        with self._pinning:
            if provider and self._provider is None:
                endpoints = self._endpoints_of(provider)
                self._provider, self._has_rivals = provider, len(endpoints) > 1
                self._endpoint = endpoints[0] if endpoints else provider
            self._is_undecided = False
        if provider is None:
            return True
        if not was_pinned and self._is_understood:
            # A reply does not say which of its provider's endpoints gave it.
            return provider == self._provider and not self._has_rivals
        if provider != self._provider:
            notice(
                f"{self._model_id}: the gateway sent requests for {self._provider} to {provider}, so the "
                "answers are of several providers. provenance.json lists them."
            )
        return True

    def details(self, provider: str | None) -> Json:
        """Return what is recorded of the endpoint with a reply from `provider`."""
        return {"endpoint": self._endpoint} if provider and provider == self._provider else {}

    def drop_if_unknown_field(self, fault: Fault) -> bool:
        """Stop sending the field `provider` and return True, if the fault says that a field is unknown."""
        if fault.kind != "rejected" or self._entry.service == "openrouter":
            return False
        if is_unknown := bool(_UNKNOWN_FIELD.search(str(fault))):
            self._is_understood = False
        return is_unknown

    def explain_gone(self, fault: Fault) -> UserError:
        """Return the error for a pinned provider that no longer serves the model."""
        return UserError(
            f"{self._model_id}: its answers come from {self._endpoint}, which does not serve "
            f"{self._entry.name} now: {fault}\nRun again later, or ask all afresh of another provider with "
            "`extra_body: {provider: {only: [NAME]}}` in its entry."
        )

    def _endpoints_of(self, provider: str) -> list[str]:
        """Return the provider's endpoints for this model, such as deepinfra/fp8, that the entry allows."""
        model = self._connection.look_up(f"/models/{self._entry.name}/endpoints")
        listed = field_at(model, "data", "endpoints")
        own = [
            one
            for one in (listed if isinstance(listed, list) else ())
            if isinstance(one, dict) and one.get("provider_name") == provider and one.get("tag")
        ]
        named = [*self._declared.get("order", ()), *self._declared.get("only", ())]
        if exact := [name for name in named if any(one["tag"] == name for one in own)]:
            return exact[:1]
        quantisations, ignored = self._declared.get("quantizations"), self._declared.get("ignore", ())
        return [
            str(one["tag"])
            for one in own
            if one["tag"] not in ignored and (not quantisations or one.get("quantization") in quantisations)
        ]
