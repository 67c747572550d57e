"""A real `vllm serve` on loopback, with a real but tiny model."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

from crossneedle.inference.backends.local.loading import cpu_has_bfloat16

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_SECONDS_TO_START = 900


def _is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def vllm_server(python, log, window):
    """Gives its URL."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
    # What `vllm serve` starts. That command fails in the CPU build, whose package has another name.
    command = [python, "-m", "vllm.entrypoints.openai.api_server", "--model", MODEL, "--host", "127.0.0.1"]
    command += ["--port", str(port), "--max-model-len", str(window), "--enforce-eager"]
    command += ["--dtype", "bfloat16" if cpu_has_bfloat16() else "float32"]
    command += ["--enable-prompt-tokens-details", "--distributed-executor-backend", "uni"]
    settings = {
        "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}",
        "VLLM_CPU_KVCACHE_SPACE": "1",
        "VLLM_HOST_IP": "127.0.0.1",
        "VLLM_NO_USAGE_STATS": "1",
    }
    with log.open("w") as file:
        server = subprocess.Popen(
            command, env=os.environ | settings, stdout=file, stderr=file, start_new_session=True
        )
    try:
        deadline = time.monotonic() + _SECONDS_TO_START
        while not _is_listening(port):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()[-3000:]  # noqa: PT018
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()
