"""Folders as people keep them, with whatever their systems and editors leave there."""

import itertools
from pathlib import Path

from crossneedle.domain.errors import UserError
from crossneedle.io.languages import canonical

MAX_ENTRIES = 50_000
_STRAY_PREFIXES = (".", "~", "__MACOSX")


def listing(folder: Path) -> list[Path]:
    """The sorted entries of a folder, without hidden files and lock files."""
    try:
        entries = list(itertools.islice(folder.iterdir(), MAX_ENTRIES + 1))
    except FileNotFoundError:
        start = "" if folder.is_absolute() else f" Relative paths start at {Path.cwd()}."
        raise UserError(f"The folder {folder} does not exist. Check its name.{start}") from None
    except NotADirectoryError:
        raise UserError(f"{folder} is a file. Name the folder that holds it.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(
            f"The folder {folder} cannot be read ({cause}). Check its name and permissions."
        ) from None
    if len(entries) > MAX_ENTRIES:
        raise UserError(
            f"{folder} holds more than {MAX_ENTRIES:,} files, which is the limit. Use a smaller folder."
        )
    return sorted(path for path in entries if not path.name.startswith(_STRAY_PREFIXES))


def language_named_by(name: str) -> str | None:
    try:
        return canonical(name)
    except UserError:
        return None
