"""A FAKE search service on 127.0.0.1, to try adapter.py on. It has no model, and does not read the question.

Its answer is the text of one document: the first if it is `fair`, and an English one if it is `biased`.
"""

import argparse
import json
import os
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

SECONDS_TO_INDEX = 0.005


class FakeService(ThreadingHTTPServer):
    """A server that keeps collections of documents in memory, and makes them searchable one by one."""

    request_queue_size = 128

    def __init__(self, mode: str, token: str, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), FakeServiceHandler)
        self.mode, self.token = mode, token
        self.url = f"http://127.0.0.1:{self.server_port}"
        # Each document, with the time from which it is searchable.
        self.collections: dict[str, list[tuple[dict[str, str], float]]] = {}

    def respond(self, method: str, path: str, body: Any) -> tuple[int, object]:
        """Return the status and the body of the reply to a request."""
        match method, path.strip("/").split("/"):
            case "GET", ["collections"]:
                return 200, list(self.collections)
            case "PUT", ["collections", name] if name not in self.collections:
                self.collections[name] = []
                return 201, {}
            case _, ["collections", name, *_] if name not in self.collections:
                return 404, {"error": "There is no such collection."}
            case "POST", ["collections", name, "documents"]:
                for place, document in enumerate(body, 1):
                    self.collections[name].append((document, time.monotonic() + place * SECONDS_TO_INDEX))
                return 202, {}
            case "GET", ["collections", name]:
                return 200, {"searchable": len(self.searchable(name))}
            case "POST", ["collections", name, "ask"]:
                found = self.searchable(name)
                if self.mode == "biased":
                    found.sort(key=lambda document: document["language"] != "eng")
                return 200, {"answer": found[0]["text"] if found else "I found nothing."}
            case "DELETE", ["collections", name]:
                del self.collections[name]
                return 200, {}
        return 400, {"error": "There is no such request."}

    def searchable(self, name: str) -> list[dict[str, str]]:
        """Return those documents of a collection that have been indexed by now."""
        return [document for document, since in self.collections[name] if since <= time.monotonic()]


class FakeServiceHandler(BaseHTTPRequestHandler):
    """A handler that checks a request's token, and passes JSON to and from the service."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: FakeService

    def reply(self) -> None:
        """Answer a request of any method."""
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        if self.headers.get("Authorization") == f"Bearer {self.server.token}":
            status, result = self.server.respond(self.command, self.path, body)
        else:
            status, result = 401, {"error": "The token is wrong."}
        content = json.dumps(result).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_POST = do_DELETE = reply


def main() -> None:
    """Serve until interrupted."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=("fair", "biased"))
    parser.add_argument("--port", type=int, default=8750)
    options = parser.parse_args()
    if not (token := os.environ.get("SEARCH_TOKEN")):
        parser.error("set SEARCH_TOKEN to the token that it should accept.")
    with FakeService(options.mode, token, options.port) as service, suppress(KeyboardInterrupt):
        print(f"A FAKE {options.mode} service, with no model, is at {service.url}", flush=True)
        service.serve_forever()


if __name__ == "__main__":
    main()
