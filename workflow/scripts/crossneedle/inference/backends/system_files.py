"""The file behind a user's own system. Its digest keys the answers."""

from crossneedle.config.systems import FileEntry, SystemEntry
from crossneedle.domain.errors import UserError
from crossneedle.inference.protocol import Model
from crossneedle.io.files import file_digest


def revision_of(entry: SystemEntry) -> str:
    if not entry.path.is_file():
        fix = " The target `prompts` writes the prompts that it is to answer." * isinstance(entry, FileEntry)
        raise UserError(f"There is no file {entry.path}. Check the `name` in its entry.{fix}")
    return file_digest(entry.path)


def refuse_if_changed(model: Model, entry: SystemEntry) -> None:
    """Or the new file's answers would be stored as the old one's."""
    if revision_of(entry) != model.identity.revision:
        raise UserError(f"{entry.path} changed after this run began. Run again.")
