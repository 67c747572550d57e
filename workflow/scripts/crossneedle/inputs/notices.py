"""Tell the user what we assumed about a file."""

import functools
import sys


@functools.cache
def notice(message: str) -> None:
    """Print `message`, once however often the file is read."""
    print(f"Note: {message}", file=sys.stderr)
