"""Filters for Snakemake's logger, which leave the few lines that a user needs."""

import logging
import re
from pathlib import Path

from crossneedle.core.jobs import USER_ERROR_STATUS, user_error_in

_CHATTER = re.compile(
    "Assuming unrestricted|Building DAG|Using shell|Conda environments: ignored|Select jobs to execute"
    r"|Execute \d+ jobs|DAG of jobs will be|Updating checkpoint|Touching output|Complete log|Elapsed time"
)
_EXPLAINED_EXIT = re.compile(rf"non-zero exit status ({USER_ERROR_STATUS}|130)\b")
_INTERRUPTED = re.compile("Terminating processes on user request|Will exit after finishing currently running")
_AFTER_FAILURE = re.compile(
    "At least one job did not complete|Exiting because a job execution failed|Job failed, going on with"
    "|Shutting down, this might take|Removing output files of failed job"
)


def is_news(record: logging.LogRecord) -> bool:
    """For a run that was asked to be quiet: Snakemake says these things even then."""
    return not _CHATTER.match(str(record.msg))


class Failures(logging.Filter):
    """Notes each failed job, and holds back Snakemake's report on one that left a message of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.interrupted = False
        self._failed: dict[int, tuple[str, Path]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        fields = vars(record)
        event = str(fields.get("event")).lower()
        if event.endswith("job_error") and fields.get("log"):
            log = Path(fields["log"][0])
            self._failed[fields["jobid"]] = (fields["rule_name"], log)
            return user_error_in(log) is None
        if event.endswith("job_finished"):
            self._failed.pop(fields.get("job_id", -1), None)  # a retry has succeeded
        message = str(record.msg)
        self.interrupted |= bool(_INTERRUPTED.match(message))
        return not (_EXPLAINED_EXIT.search(message) or (self._failed and _AFTER_FAILURE.search(message)))

    def messages(self) -> dict[Path, str]:
        """What went wrong in each job that failed for good, by its log."""
        return {
            log: user_error_in(log) or f"The job {rule} failed. Its log is {log}."
            for rule, log in self._failed.values()
        }
