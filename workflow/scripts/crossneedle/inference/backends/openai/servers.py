"""Find out what is behind an address: which program, with which window, and until when it serves the model.

vLLM, llama.cpp and Ollama each have sampling defaults that a request must override. No server has to tell
any of this.

Earlier releases left those defaults on and did not record which server answered. Only the server can tell
whether it applied any penalty then, and such answers must not be mixed with new ones.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import quote

from crossneedle.config.api import ApiEntry
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai.bodies import Json
from crossneedle.inference.backends.openai.faults import Fault
from crossneedle.inference.backends.openai.providers import (
    THINKING_SWITCHES,
    shutdown_problem,
    successor_sentence,
    turns_thinking_off,
)
from crossneedle.inference.backends.openai.replies import field_at
from crossneedle.inference.protocol import Model
from crossneedle.inference.store.answers import Answers
from crossneedle.io.notices import notice

# The SDK takes a second to load, and a plan needs this module only in rare cases.
if TYPE_CHECKING:
    from crossneedle.inference.backends.openai.connection import Connection

_Result = TypeVar("_Result")
# It is given a function that sends a request once and returns the completion.
_Attempt = Callable[[Callable[[], Json]], _Result]

# What a request leaves out, vLLM takes from the model's generation_config.json. These leave it as it is.
_NEUTRAL_ON_VLLM = {
    "repetition_penalty": 1,
    "presence_penalty": 0,
    "frequency_penalty": 0,
    "top_p": 1,
    "top_k": -1,
    "min_p": 0,
    # Some models' reasoning is marked with special tokens.
    "skip_special_tokens": False,
    "spaces_between_special_tokens": False,
}
# llama.cpp takes these from its command line, or from the model's file.
_NEUTRAL_ON_LLAMA_CPP = {
    "repeat_penalty": 1,
    "presence_penalty": 0,
    "frequency_penalty": 0,
    "dry_multiplier": 0,
}
_NEUTRAL_ON_OLLAMA = {"repeat_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0}

OLLAMA_FINGERPRINT = "fp_ollama"
# Earlier versions of Ollama give this penalty to every model that sets none.
_FIRST_WITHOUT_A_DEFAULT, _OLD_DEFAULT = [0, 32, 10], 1.1
_OLLAMA_OPTIONS = ("temperature", "top_p", "top_k", "min_p", "seed", *_NEUTRAL_ON_OLLAMA)
_NO_TEMPLATE = ("", "{{.Prompt}}")
_PARAMETER = re.compile(r"^\s*(\w+)\s+(-?\d+(?:\.\d+)?)\s*$", re.MULTILINE)


class Server:
    """The program behind an address. `choices` are the fields that override its own sampling defaults."""

    def __init__(
        self,
        connection: "Connection",
        engine: str | None = None,
        window: object = None,
        choices: Json | None = None,
    ) -> None:
        self._connection = connection
        self.engine = engine
        self.window = window if isinstance(window, int) and window > 0 else None
        self.choices = choices or {}
        # The penalties that it applied to the requests of releases that did not send `choices`.
        self.earlier_penalties: Json = {}
        # Whether its /v1 puts a base model's prompt into a chat template.
        self.wraps_base_prompts = False

    @property
    def details(self) -> Json:
        """Return what is recorded of the server with each of its replies."""
        return {"engine": self.engine, "window": self.window}

    def complete(self, path: str, body: Json, attempt: _Attempt[_Result], *, patient: bool) -> _Result:
        """Request a completion, and return what `attempt` makes of it. See `Connection.post`."""
        return self._connection.post(path, body, ["choices", "usage"], attempt, patient=patient)


class Ollama(Server):
    """An Ollama server, which is asked through its own API since its /v1 cannot turn `repeat_penalty` off.

    `shown` is its reply to /api/show, which a proxy may hide, as it may the version.
    """

    def __init__(
        self, connection: "Connection", entry: ApiEntry, version: str = "", shown: Json | None = None
    ) -> None:
        effort = {"reasoning_effort": "none"} if turns_thinking_off(entry) else {}
        super().__init__(connection, f"Ollama {version}".strip(), choices=_NEUTRAL_ON_OLLAMA | effort)
        self._name = entry.name
        self._has_own_api, self._own_api_answered = True, False
        self._model_penalties = _ollama_penalties(shown, version) if shown else {}
        # /v1 took only the presence and frequency penalties from a request.
        taken = {name: value for name, value in entry.extra_body.items() if name != "repeat_penalty"}
        self.earlier_penalties = {
            name: taken.get(name, value) for name, value in self._model_penalties.items()
        }
        template = "".join(str((shown or {}).get("template", "")).split())
        self.wraps_base_prompts = entry.template == "base" and template not in _NO_TEMPLATE
        if ignored := sorted(entry.chat_template_kwargs.keys() - THINKING_SWITCHES):
            notice(f"Ollama ignores `chat_template_kwargs`, so {', '.join(ignored)} has no effect.")

    @property
    def details(self) -> Json:
        """Return what is recorded of the server with each reply, and whether its penalty is unknown."""
        is_known = self._has_own_api or "repeat_penalty" in self._model_penalties
        return super().details | ({} if is_known else {"repeat_penalty": "not known"})

    def complete(self, path: str, body: Json, attempt: _Attempt[_Result], *, patient: bool) -> _Result:
        """Request a completion through Ollama's own API, or through /v1 if a proxy hides that."""

        def own_attempt(send: Callable[[], Json]) -> _Result:
            return attempt(lambda: self._as_completion(send()))

        if self._has_own_api:
            url = self._connection.root + ("/api/chat" if "messages" in body else "/api/generate")
            try:
                return self._connection.post(url, _ollama_body(body), ["done"], own_attempt, patient=patient)
            except Fault as fault:
                if self._own_api_answered or fault.kind not in ("missing", "key"):
                    raise
                self._has_own_api = False
        return self._complete_through_v1(path, body, attempt, patient=patient)

    def _as_completion(self, reply: Json) -> Json:
        """Return a reply of Ollama's own API as a chat completion, and note that this API works."""
        self._own_api_answered = True
        message = reply.get("message") or {
            "content": reply.get("response"),
            "thinking": reply.get("thinking"),
        }
        finish = reply.get("done_reason") if reply["done"] else "incomplete"
        usage = {
            "prompt_tokens": reply.get("prompt_eval_count"),
            "completion_tokens": reply.get("eval_count"),
        }
        choice = {"message": message, "finish_reason": finish}
        return {"model": reply.get("model"), "choices": [choice], "usage": usage}

    def _complete_through_v1(
        self, path: str, body: Json, attempt: _Attempt[_Result], *, patient: bool
    ) -> _Result:
        """Request a completion through /v1, unless Ollama would apply a template or a penalty there."""
        if self.wraps_base_prompts:
            raise UserError(
                f"Ollama's /v1 puts every prompt of {self._name} into its chat template, so `template: base` "
                f"would not hold.\nLet `base_url` reach {self._connection.root}/api/generate."
            )
        penalty, wanted = self._model_penalties.get("repeat_penalty"), body.get("repeat_penalty", 1)
        fix = (
            f"Let `base_url` reach {self._connection.root}/api/chat. Or write the lines `FROM {self._name}` "
            f"and `PARAMETER repeat_penalty {wanted}` into a file Modelfile, run `ollama create plain -f "
            "Modelfile`, and set `name: plain`."
        )
        if penalty not in (None, wanted):
            raise UserError(
                f"Ollama gives {self._name} a repeat_penalty of {penalty:g}, which its /v1 cannot change. It "
                f"works against values near the prompt's end, and so differs by language.\n{fix}"
            )
        result = super().complete(path, body, attempt, patient=patient)
        if penalty is None:
            notice(f"Ollama may give {self._name} a repeat_penalty, and only its /v1 can be reached. {fix}")
        return result


def _ollama_penalties(shown: Json, version: str) -> dict[str, float]:
    """Return the penalties that the model has where a request sets none, as far as they are known."""
    given = {name: float(value) for name, value in _PARAMETER.findall(str(shown.get("parameters")))}
    if given.get("repeat_last_n") == 0:
        return dict(_NEUTRAL_ON_OLLAMA)
    defaults: dict[str, float] = {"presence_penalty": 0, "frequency_penalty": 0}
    if release := [int(number) for number in re.findall(r"\d+", version)[:3]]:
        defaults["repeat_penalty"] = _OLD_DEFAULT if release < _FIRST_WITHOUT_A_DEFAULT else 1
    return defaults | {name: given[name] for name in _NEUTRAL_ON_OLLAMA if name in given}


def _ollama_body(body: Json) -> Json:
    """Return the body of a Chat Completions request in the form that Ollama's own API takes."""
    # As at /v1, a request's silence leaves the model's own `top_p` unused.
    options = {"top_p": 1} | {name: body[name] for name in _OLLAMA_OPTIONS if name in body}
    options["num_predict"] = body.get("max_tokens") or body["max_completion_tokens"]
    if stop := body.get("stop"):
        options["stop"] = [stop] if isinstance(stop, str) else stop
    request = {"model": body["model"], "stream": False, "options": options | body.get("options", {})}
    if effort := body.get("reasoning_effort") or body.get("reasoning", {}).get("effort"):
        request["think"] = False if effort == "none" else effort
    if (form := body.get("response_format", {})).get("type") in ("json_object", "json_schema"):
        request["format"] = form.get("json_schema", {}).get("schema", "json")
    if "prompt" in body:
        return request | {"prompt": body["prompt"], "raw": True}
    return request | {
        "messages": [one | {"content": _joined_text(one["content"])} for one in body["messages"]]
    }


def _joined_text(content: str | list[Json]) -> str:
    """Return a message's content as one text, also if it is a list of parts."""
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def recognise_server(connection: "Connection", entry: ApiEntry) -> Server:
    """Ask the address which program it is, and return a plain Server if that is none that we know."""
    listed = _listed_model(connection, entry.name)
    owner, window = listed.get("owned_by"), listed.get("max_model_len")
    if owner == "vllm":
        return Server(connection, "vLLM", window, _NEUTRAL_ON_VLLM)
    if owner == "llamacpp":
        return _llama_cpp_server(connection, entry, field_at(listed, "meta", "n_ctx"))
    if entry.service is None:
        # Ollama's `owned_by` is the model's namespace, which is `library` only for its own catalogue.
        shown = connection.look_up(f"{connection.root}/api/show", {"model": entry.name})
        is_shown = bool(shown.keys() & {"modelfile", "parameters", "model_info"})
        if is_shown or owner == "library":
            version = str(connection.look_up(f"{connection.root}/api/version").get("version") or "")
            return Ollama(connection, entry, version, shown if is_shown else None)
    return Server(connection, window=window)


def _listed_model(connection: "Connection", name: str) -> Json:
    """Return the model's entry in the server's list of models, or {} if it has none."""
    with suppress(KeyError, TypeError):
        models = connection.look_up("/models", must_connect=True)["data"]
        for model in models:
            # llama.cpp's one model answers to any name.
            has_any_name = len(models) == 1 and "owned_by" in model and model["owned_by"] == "llamacpp"
            if has_any_name or model["id"] in (name, f"{name}:latest"):
                return dict(model)
    return {}


def _llama_cpp_server(connection: "Connection", entry: ApiEntry, window: object) -> Server:
    """Return a llama.cpp server, with the penalties that its command line sets."""
    server = Server(connection, "llama.cpp", window, _NEUTRAL_ON_LLAMA_CPP)
    own = field_at(connection.look_up(f"{connection.root}/props"), "default_generation_settings", "params")
    applied = (own if isinstance(own, dict) else {}) | entry.extra_body
    server.earlier_penalties = {name: applied[name] for name in _NEUTRAL_ON_LLAMA_CPP if name in applied}
    return server


def check_shutdown(connection: "Connection", name: str) -> None:
    """Raise if OpenAI has shut the model down, and tell the user if it has announced a date."""
    announced = connection.look_up(f"/models/{quote(name, safe=':')}").get("shutdown_date")
    day = None
    with suppress(ValueError):
        day = date.fromisoformat(str(announced)[:10])
    if problem := shutdown_problem(name, day):
        raise UserError(problem)
    if day is not None:
        notice(f"{name} will be shut down on {day}. {successor_sentence(name)}")


def refuse_incomparable_answers(model: Model, entry: ApiEntry, stored: Answers, server: Server) -> None:
    """Raise if stored answers were made under a penalty or a template that new ones would not have."""
    if server.wraps_base_prompts and (count := count_without_engine(stored)):
        raise UserError(
            f"{count:,} stored answers of {model.id} were made while {server.engine} put their prompts into "
            "the model's chat template, in spite of `template: base`.\nAdd `revision: raw` to its entry to "
            "ask afresh, or `frozen: true` to use the stored answers as they are. None is deleted."
        )
    today = server.choices | entry.extra_body
    changed = [f"{name} {then:.3g}" for name, then in server.earlier_penalties.items() if then != today[name]]
    if changed and (count := count_without_engine(stored)):
        raise UserError(
            f"{count:,} stored answers of {model.id} were made while {server.engine} applied "
            f"{', '.join(changed)}, which is now turned off. Penalties work against values near the "
            "prompt's end, and so differ by language.\nAdd `revision: no-penalties` to its entry to ask "
            "afresh, or `frozen: true` to use the stored answers as they are. None is deleted."
        )


def count_without_engine(stored: Answers) -> int:
    """Return the number of stored answers that do not record which server made them."""
    generated = (record.reply for record in stored if record.reply.status in ("ok", "cut_off"))
    return sum("engine" not in reply.details for reply in generated)
