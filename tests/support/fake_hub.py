"""A fake Hugging Face Hub on loopback. It knows org/gated, whose files it refuses, and no other model."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "c" * 40


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if "org/gated" not in self.path:
            self._reply(401, {"error": "Repository not found"}, "RepoNotFound")
        elif "/tree/" in self.path:
            self._reply(200, [{"type": "file", "path": "config.json", "size": 2, "oid": "d" * 40}])
        elif self.path.startswith("/api/"):
            self._reply(200, {"id": "org/gated", "sha": COMMIT, "siblings": [{"rfilename": "config.json"}]})
        else:
            self._reply(401, {"error": "Access is restricted"}, "GatedRepo")

    do_HEAD = do_GET

    def _reply(self, status, body, code=None):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        if code:
            self.send_header("X-Error-Code", code)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@contextmanager
def fake_hub(cache):
    """Gives the environment variables that point a run at it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(cache), "HF_TOKEN": ""}
        server.shutdown()
