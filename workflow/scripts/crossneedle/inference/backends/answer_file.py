"""The `file` back end reads a system's answers to the lines of prompts.jsonl from a user's file."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from crossneedle.config.systems import FileEntry
from crossneedle.domain.calls import AnswerPayload, Call, Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.inspection import SystemInspector
from crossneedle.inference.protocol import Model, Save
from crossneedle.io.files import file_digest
from crossneedle.io.notices import notice
from crossneedle.io.tables import read_table

_EXAMPLES = 3
_IDS_CHANGE = "An id changes with its prompt, so after an edit run the target `prompts` again."


class AnswerFile:
    """A user's file of answers by query id, which serves as a back end."""

    def __init__(self, entry: FileEntry) -> None:
        self._path = entry.path
        self._responses: dict[str, list[str]] = defaultdict(list)
        table = read_table(entry.path, [("query_id", "response")], texts=("response",))
        table.mention_unread(expected=("messages", "question", "documents"))
        for row in table.rows:
            # answers.parquet puts the model's id before it.
            self._responses[row.cells["query_id"].rpartition(":")[2]].append(row.cells.get("response", ""))

    def compare(self, wanted: Collection[str]) -> None:
        """Warn of ids that are unknown, repeated or missing, and raise if none is among `wanted`."""
        given = self._responses
        unknown = [one for one in given if one not in wanted]
        if len(unknown) == len(given):
            found = f"Unknown ids: {_counted(unknown)}" if unknown else "It has no rows"
            raise UserError(
                f"{self._path} answers none of the {len(wanted):,} prompts. {found}. {_IDS_CHANGE}"
            )
        if unknown:
            notice(f"{self._path} has unknown ids, which are not used: {_counted(unknown)}. {_IDS_CHANGE}")
        if repeated := [one for one in wanted if len(given.get(one, ())) > 1]:
            notice(
                f"{self._path} has repeated ids: {_counted(repeated)}. Where their responses differ, none is "
                "used. Keep one line for each."
            )
        if missing := [one for one in wanted if one not in given]:
            notice(f"{self._path} has missing ids, which count as unanswered: {_counted(missing)}.")

    def answer(self, calls: Sequence[Call], save: Save) -> None:
        """Save the file's response to each call, or a failed reply if it has none or several that differ."""
        for call in calls:
            responses = set(self._responses.get(call.payload_as(AnswerPayload).query_id, ()))
            fault = "has different responses for it" if responses else "has no line for it"
            failed = Reply("failed", details={"error": f"{self._path} {fault}"})
            save(call, Reply("ok", min(responses)) if len(responses) == 1 else failed)


class FileInspector(SystemInspector[FileEntry]):
    """An inspector of a file of answers, whose answers are keyed by its digest."""

    def files_digest(self, store: Path) -> str:
        """Return the digest of the file of answers."""
        if not self.entry.path.is_file():
            raise UserError(
                f"There is no file {self.entry.path}. Check the `name` in its entry. "
                "The target `prompts` writes the prompts that it is to answer."
            )
        return file_digest(self.entry.path)

    def check_calls(self, calls: Iterable[Call]) -> None:
        """Compare the ids in the file with those of the study's calls."""
        AnswerFile(self.entry).compare(
            dict.fromkeys(call.payload_as(AnswerPayload).query_id for call in calls)
        )


def _counted(ids: Sequence[str]) -> str:
    """Return the number of ids with a few examples, for a message."""
    return f"{len(ids):,}, such as {', '.join(f'{one!r:.40}' for one in ids[:_EXAMPLES])}"


def open_backend(model: Model) -> AnswerFile:
    """Read the model's file of answers, and raise if it has changed since the plan."""
    assert isinstance(model.entry, FileEntry)
    file = AnswerFile(model.entry)
    FileInspector(model.entry).refuse_if_changed(model)
    return file
