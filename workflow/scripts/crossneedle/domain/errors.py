"""The one error that users are meant to see."""

import difflib
import re
from collections.abc import Iterable

_MOST_LISTED = 20


class UserError(Exception):
    """A fault that the user can mend. The message names the cause and the fix; no traceback is shown."""


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to `wrong`, with a leading space, or nothing."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(wrong.casefold(), by_folded, n=1, cutoff=0.6)
    return f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""


def refuse(faults: Iterable[str]) -> None:
    """Raise one error for all of `faults`, if there are any, in the order of the lines that they name."""
    listed = sorted(set(faults), key=lambda fault: re.sub("[0-9]+", lambda line: line[0].zfill(9), fault))
    if listed:
        more = [f"There are {len(listed) - _MOST_LISTED:,} more."] if listed[_MOST_LISTED:] else []
        raise UserError("\n".join(listed[:_MOST_LISTED] + more))
