"""A FAKE of OpenAI's API on loopback: no model, but the documented protocol, cache rules and prices.

with FakeOpenAI(answer=lambda prompt: "John Delcroft") as fake:
    entry = {"backend": "openai", "name": "some-model", "base_url": fake.url}
    ...
    fake.calls  # every completion that it was asked for
"""

import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.fake_openai_billing import Billing, rejected_parameter

DROP = "drop the connection"


@dataclass
class Http:
    status: int = 200
    body: object = None  # JSON, or bytes as they are
    headers: dict = field(default_factory=dict)


def error(status, message="", code=None, param=None, **headers):
    body = {"error": {"message": message, "type": "error", "code": code, "param": param}}
    return Http(status, body, {name.replace("_", "-"): value for name, value in headers.items()})


@dataclass
class Call:
    digest: str  # of its prompt
    settings: dict  # its body without the text
    headers: dict
    prompt: str | None = None
    answered: bool = False
    cost: float = 0.0
    messages: list | None = None


def some_name(prompt):
    """One of the names in the prompt, fixed by the prompt alone."""
    names = re.findall(r"Delcroft|Pikehart|Quellman", prompt) or ["Nobody"]
    return names[hashlib.sha256(prompt.encode()).digest()[0] % len(names)]


def prompt_of(body):
    contents = (
        [message["content"] for message in body["messages"]] if "messages" in body else [body["prompt"]]
    )
    return "\n\n".join(
        one if isinstance(one, str) else "".join(part["text"] for part in one) for one in contents
    )


class FakeOpenAI:
    """`answer(prompt)` gives the text. `before(call)` may give an Http or DROP in place of a completion.
    `after(call, completion)` may edit the completion, which is billed by then, or give an Http or DROP.
    """

    def __init__(self, answer=some_name, before=None, after=None, billing=None, keep_prompts=True):
        self.answer, self.before, self.after = answer, before, after
        self.billing = billing or Billing()
        self.keep_prompts = keep_prompts
        self.calls = []
        self.requests = []  # (method, path, headers) of everything
        self.routes = {}  # (method, pattern): function(match, body, headers)
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.RLock()
        self.routes["POST", r"/v1(/chat)?/completions"] = lambda _, body, headers: self.complete(
            json.loads(body), headers
        )

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def answered(self):
        return [call for call in self.calls if call.answered]

    @property
    def bill(self):
        return sum(call.cost for call in self.calls)

    def complete(self, body, headers, batch=False):
        prompt = prompt_of(body)
        settings = {name: value for name, value in body.items() if name not in ("messages", "prompt")}
        call = Call(hashlib.sha256(prompt.encode()).hexdigest(), settings, headers, prompt)
        call.messages = body.get("messages") if self.keep_prompts else None
        with self.lock:
            self.calls.append(call)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            if name := rejected_parameter(body):
                return error(400, f"Unsupported parameter: '{name}'.", "unsupported_parameter", name)
            # What is cached is seen when a request starts, and written when it ends.
            usage = self.billing.read(body, prompt)
            if self.before and (instead := self.before(call)):
                return instead
            text = self.answer(prompt)
            call.answered, call.cost = True, self.billing.charge(body, prompt, text, usage, batch)
            said = (
                {"message": {"role": "assistant", "content": text}} if "messages" in body else {"text": text}
            )
            completion = {
                "model": body["model"],
                "choices": [{"index": 0, "finish_reason": "stop", **said}],
                "service_tier": body.get("service_tier", "default"),
                "usage": usage,
            }
            return (self.after and self.after(call, completion)) or Http(200, completion)
        finally:
            call.prompt = prompt if self.keep_prompts else None
            with self.lock:
                self.in_flight -= 1


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Tests kill clients, so a broken connection is no news."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        fake, headers = self.server.fake, {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        fake.requests.append((self.command, self.path, headers))
        reply = error(404, "Not found")
        for (method, pattern), route in fake.routes.items():
            if method == self.command and (match := re.fullmatch(pattern, self.path)):
                reply = route(match, body, headers)
        if reply == DROP:
            self.close_connection = True
            return
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"content-type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_DELETE = respond

    def log_message(self, *_):
        pass
