"""Run the rules' scripts in processes that are used again, so that a run imports its libraries once.

Importing polars, pydantic and the rest takes longer than the work of most jobs. A worker keeps them, but
empties our caches before each script, so that no job sees what another has read. Run as a module, this file
is the worker.
"""

import os
import runpy
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection, Pipe

from crossneedle.io.jobs import collect_garbage_rarely

# After a longer script a worker ends, which returns its memory and costs little in comparison.
_MOST_SECONDS_OF_A_SHORT_SCRIPT = 5
_MOST_IDLE_WORKERS = 2
# Jobs run side by side, and none gains from threads in its linear algebra.
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_CachedFunction = type(cache(len))


class WorkerPool:
    """A pool of processes that run one Python script at a time. Several threads may use it at once."""

    def __init__(self) -> None:
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()

    def run(self, script: str, variables: Mapping[str, str]) -> None:
        """Run a script in this folder and environment, with `variables` added.

        Raise CalledProcessError if it fails, as for a process of its own.
        """
        with self._lock:
            self._idle = [worker for worker in self._idle if worker.is_alive]
            worker = self._idle.pop() if self._idle else _Worker()
        is_ready = worker.run(script, {**os.environ, **_ONE_THREAD, **variables})
        with self._lock:
            if is_ready and len(self._idle) < _MOST_IDLE_WORKERS:
                self._idle.append(worker)
                return
        if status := worker.stop():
            raise subprocess.CalledProcessError(status, script)

    def close(self) -> None:
        """End the idle workers, and wait for them."""
        while self._idle:
            self._idle.pop().stop()


class _Worker:
    """A worker process and the connection to it. It ends when that closes, even if this process is killed."""

    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
            self._process = subprocess.Popen(command, pass_fds=[theirs.fileno()])

    @property
    def is_alive(self) -> bool:
        """Tell whether the process is still running."""
        return self._process.poll() is None

    def run(self, script: str, environment: Mapping[str, str]) -> bool:
        """Wait for a script to run, and return whether the worker can take another. If not, it is ending."""
        try:
            self._connection.send((script, os.getcwd(), environment))  # noqa: PTH109
            self._connection.recv()
        except (EOFError, ConnectionError):
            return False
        return True

    def stop(self) -> int:
        """Wait for the process to end, and return its exit status."""
        self._connection.close()
        return self._process.wait()


def _empty_our_caches() -> None:
    """Empty the cache of each function in our modules. Tests refuse any other state at a module's level."""
    ours = [module for name, module in sys.modules.items() if name.partition(".")[0] == "crossneedle"]
    for module in ours:
        for value in vars(module).values():
            if isinstance(value, _CachedFunction):
                value.cache_clear()


def _serve(connection: Connection) -> None:
    """Run each script that arrives. One that fails or exits ends this process, with its own status."""
    collect_garbage_rarely()
    search_path = list(sys.path)
    while True:
        try:
            script, folder, environment = connection.recv()
        except (EOFError, ConnectionError):
            return
        except KeyboardInterrupt:
            sys.exit(130)
        _empty_our_caches()
        sys.path[:] = search_path
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        tempfile.tempdir = None
        started = time.process_time()
        runpy.run_path(script, run_name="__main__")
        sys.stdout.flush()
        if time.process_time() - started > _MOST_SECONDS_OF_A_SHORT_SCRIPT:
            return
        # The run may have been killed meanwhile. Then the next look at the connection ends this process.
        with suppress(ConnectionError):
            connection.send("done")


if __name__ == "__main__":
    descriptor = int(sys.argv[1])
    # Or a program that a script starts would keep the connection open after this process has ended.
    os.set_inheritable(descriptor, False)
    _serve(Connection(descriptor))
