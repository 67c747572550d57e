"""The one error that users are meant to see, and helpers that word its messages."""

import difflib
import re
from collections.abc import Collection, Iterable

_MOST_LISTED = 20


class UserError(Exception):
    """A fault that the user can mend. The message names the cause and the fix; no traceback is shown."""


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """Return " Did you mean ...?" with the choice nearest to `wrong`, or "" if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(wrong.casefold(), by_folded, n=1, cutoff=0.6)
    return f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""


def not_one_of(wrong: str, what: str, choices: Collection[str]) -> str:
    """Return a message that `wrong` is not `what` ("a prompt"), with the nearest choice and all of them."""
    return f"'{wrong}' is not {what}.{suggestion(wrong, choices)} Choose from {', '.join(choices)}."


def refuse(faults: Iterable[str]) -> None:
    """Raise one `UserError` that lists `faults`, if there are any, sorted by the lines that they name."""
    listed = sorted(set(faults), key=lambda fault: re.sub("[0-9]+", lambda line: line[0].zfill(9), fault))
    if listed:
        more = [f"There are {len(listed) - _MOST_LISTED:,} more."] if listed[_MOST_LISTED:] else []
        raise UserError("\n".join(listed[:_MOST_LISTED] + more))
