"""The FAKE search service of examples/service, on loopback, with a record of its requests and with faults."""

import runpy
import threading
from contextlib import contextmanager

from support.studies import ROOT

EXAMPLE = ROOT / "examples" / "service"
TOKEN = "plainwordsecret"
REAL_PAGES = [({"text": "A real page.", "language": "eng"}, 0)]


class WatchedService(runpy.run_path(str(EXAMPLE / "fake_service.py"))["FakeService"]):
    """`before(method, path)` may give a status and a body, which then stand in for the reply."""

    def __init__(self):
        super().__init__("fair", TOKEN)
        self.collections["help"] = list(REAL_PAGES)
        self.variables = {"SEARCH_URL": self.url, "SEARCH_TOKEN": TOKEN}
        self.requests = []
        self.before = lambda method, path: None

    def respond(self, method, path, body):
        self.requests.append((method, path))
        return self.before(method, path) or super().respond(method, path, body)

    @property
    def is_as_it_was(self):
        return self.collections == {"help": REAL_PAGES}

    @property
    def asked(self):
        return sum(path.endswith("/ask") for _, path in self.requests)


@contextmanager
def running_service():
    with WatchedService() as service:
        threading.Thread(target=service.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield service
        finally:
            service.shutdown()
