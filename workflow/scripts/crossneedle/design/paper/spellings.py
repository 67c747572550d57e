"""The three surnames as values to look for, with the spellings that users and needle files add."""

import re
from collections.abc import Iterable

from anyascii import anyascii

from crossneedle.design.experiment import Spellings
from crossneedle.design.paper.needles import Needles, shipped_needles
from crossneedle.design.paper.vocabulary import ENTITIES, FIRST_NAMES, SOUNDS, SURNAMES
from crossneedle.domain.conflicts import Value
from crossneedle.domain.errors import UserError, suggestion
from crossneedle.io.notices import notice

_SEPARATOR = re.compile(r"[,;|/\n、，；｜／،؛]")
# Romanised. A shorter part is an initial, a title or a first name: "J.", "Jr.", "Jon".
_FEWEST_LETTERS = 4


def surname_values(spellings: Spellings, needles: Iterable[Needles]) -> tuple[Value, ...]:
    for surname in spellings.keys() - set(SURNAMES):
        raise UserError(
            f"spellings: {surname!r} is not one of the surnames ({', '.join(SURNAMES)})."
            f"{suggestion(surname, SURNAMES)}"
        )
    files = list(needles)
    first_names = sorted({*FIRST_NAMES.values(), *(name for one in files for name in one.first_names)})
    sources = [spellings, *(one.known_spellings for one in files)]
    values = []
    for surname, sounds in SOUNDS.items():
        entries = (entry for source in sources for entry in source.get(surname, ()))
        spelt = tuple(part for entry in entries for part in _separated(entry, first_names))
        values.append(Value(surname, spelt, sounds, (*first_names, *ENTITIES)))
    return tuple(values)


def _separated(entry: str, first_names: Iterable[str]) -> list[str]:
    """An entry may list several, as `Pikehart: Pickhardt, Pikhardt` does."""
    parts = [part.strip() for part in _SEPARATOR.split(entry) if part.strip()]
    if len(parts) < 2:
        return parts or [entry]
    shipped = (name for one in shipped_needles() for name in one.first_names)
    unwanted = {anyascii(name).casefold() for name in (*first_names, *shipped)}
    kept = []
    for part in parts:
        romanised = anyascii(part).casefold()
        if romanised in unwanted or sum(map(str.isalpha, romanised)) < _FEWEST_LETTERS:
            notice(f"spellings: {part!r} in {entry!r} is not used: it is a first name, or too short.")
        else:
            kept.append(part)
    return kept
