"""The one error that users are meant to see."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """A fault that the user can mend. The message names the cause and the fix; no traceback is shown."""


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to `wrong`, with a leading space, or nothing."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(wrong.casefold(), by_folded, n=1, cutoff=0.6)
    return f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
