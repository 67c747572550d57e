"""Filter Snakemake's messages down to the few that a user needs, by event and level and not by wording."""

import atexit
import logging
import sys
from pathlib import Path

from crossneedle.io.jobs import user_error_in


class RunLog(logging.Filter):
    """A log filter that holds back errors once jobs run, since most only repeat a job's own message."""

    def __init__(self, *, quiet: bool, wanted: str) -> None:
        """Start filtering. A `quiet` run shows no progress message but `wanted`."""
        super().__init__()
        self.running = False
        self._quiet = quiet
        self._wanted = wanted
        self._held: list[str] = []
        self._failed: dict[int, tuple[str, Path]] = {}
        # An error outside any job ends Snakemake without `onerror`, which would have told it.
        atexit.register(self._tell_what_is_held)

    def filter(self, record: logging.LogRecord) -> bool:
        """Tell whether to show a record now, and note the failed jobs and errors for `failures`."""
        fields = vars(record)
        event = str(fields.get("event")).lower()
        if event.endswith("job_error") and fields.get("log"):
            log = Path(fields["log"][0])
            self._failed[fields["jobid"]] = (fields["rule_name"], log)
            return user_error_in(log) is None
        if event.endswith("job_finished"):
            retried = self._failed.pop(fields.get("job_id", -1), None)
            if retried and not self._failed:
                self._held.clear()
        if record.levelno >= logging.ERROR and self.running:
            self._held.append(record.getMessage())
            return False
        is_news = record.levelno == logging.INFO and (event == "none" or event.endswith("job_started"))
        return not (self._quiet and is_news) or record.msg == self._wanted

    def failures(self) -> list[str]:
        """Return what went wrong, without Snakemake's own errors if every failed job has explained itself."""
        atexit.unregister(self._tell_what_is_held)
        explained = [user_error_in(log) for _, log in self._failed.values()]
        messages = [
            message or f"The job {rule} failed. Its log is {log}."
            for message, (rule, log) in zip(explained, self._failed.values(), strict=True)
        ]
        return list(dict.fromkeys(messages if explained and all(explained) else [*self._held, *messages]))

    def _tell_what_is_held(self) -> None:
        """Print, at exit, any errors that were held back and never shown."""
        if self._held:
            print("", *self.failures(), sep="\n", file=sys.stderr)
