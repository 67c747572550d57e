"""Keep the revisions of one system apart: find a frozen one's answers, and never ask a replaced one.

Only one revision of a function or a server can be what answers today. Any other is frozen: it has its stored
answers alone. They are stored under an identity, which is a name, settings and any digest of files.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from crossneedle.config.base import Entry
from crossneedle.config.schema import Study
from crossneedle.domain.errors import UserError
from crossneedle.inference.store.answers import stored_identities
from crossneedle.inference.store.keys import Identity
from crossneedle.inference.store.revisions import remember, remembered, resolutions

Revision = str | None
# The jobs of one run begin within this time of each other.
_ONE_RUN_NS = 60 * 10**9
_MOST_LISTED = 5


def revision_in(entry: Entry) -> Revision:
    """Return the `revision` that the user gave a function or a server, or None for any other model."""
    return entry.stated_revision if entry.system else None


def needs_recheck(entry: Entry) -> bool:
    """Tell whether the gate must ask a sample of the entry's stored answers again."""
    return entry.can_change_unnoticed and not entry.frozen


def rivals_of(study: Study, model_id: str) -> dict[Revision, bool]:
    """Return the study's other revisions of a model's system, and for each whether it is frozen."""
    own, rivals = study.model_catalog[model_id], {}
    # A revision that is listed both ways counts as not frozen.
    entries = (study.model_catalog[name] for name in sorted(study.models))
    for other in sorted(entries, key=lambda one: not one.frozen):
        if other.system == own.system and revision_in(other) != revision_in(own):
            rivals[revision_in(other)] = other.frozen
    return rivals


def note_in_use(store: Path, entry: Entry, identity: Identity) -> None:
    """Record that the entry's answers are those of `identity`, so that it finds them once it is frozen."""
    system, revision = entry.system, revision_in(entry)
    if system and remembered(store, system, revision, latest=True) != identity.key_digest:
        # A store that cannot be written to can still be scored.
        with suppress(UserError):
            remember(store, system, revision, identity.key_digest)


def frozen_identity(entry: Entry, store: Path, declared: Identity) -> Identity:
    """Return the identity under which the store holds a frozen function's, file's or server's answers.

    `declared` is its identity without any file. It raises if the store has no such answers, but returns
    `declared` for a server that has never answered.
    """
    history = _history(entry, store, declared)
    versions = [one for one in history if _settings_without_id(one) == _settings_without_id(declared)]
    if not versions:
        if not entry.is_own_system and not history:
            return declared
        raise UserError(_no_answers_message(entry, store, history))
    if any(one.digest == declared.digest for one in versions):
        return declared
    last = remembered(store, entry.system or "", revision_in(entry), latest=True)
    if in_use := [one for one in versions if one.key_digest == last]:
        return in_use[0]
    return [one for one in versions if one is versions[0] or not _is_mislabelled(one, history)][-1]


def successor(entry: Entry, store: Path, declared: Identity, rivals: Mapping[Revision, bool]) -> str | None:
    """Return a phrase that names a newer revision of the entry's system, or None if there is none.

    `rivals` has the study's other revisions of that system, and for each whether it is frozen. It raises if
    their order cannot be told.
    """
    own = revision_in(entry)
    if entry.frozen or (own is None and not rivals):
        return None
    began: dict[Revision, int] = {}
    for identity, first_ns in _history(entry, store, declared).items():
        began.setdefault(identity.settings.get("revision"), first_ns)

    def came_later(first: Revision, second: Revision) -> bool:
        return first in began and began.get(second, float("inf")) > began[first]

    newer: list[Revision] = [
        other
        for other in began
        if own and other and came_later(own, other) and not _is_numbered_lower(other, own)
    ]
    for other, is_frozen in rivals.items():
        if _is_numbered_lower(own, other):
            newer.append(other)
        elif is_frozen or _is_numbered_lower(other, own) or (other and came_later(other, own)):
            continue
        # An entry with no revision may as well mean today's system, however old its answers are.
        elif own and came_later(own, other):
            newer.append(other)
        else:
            raise UserError(
                f"The study lists {entry.name} with {_phrase(own)} and with {_phrase(other)}. "
                "Only one of them can be the system that answers today, and the store does not tell which.\n"
                "Add `frozen: true` to the older entry, or give both the same `revision`."
            )
    return _phrase(newer[-1]) if newer else None


def _history(entry: Entry, store: Path, declared: Identity) -> dict[Identity, int]:
    """Return each identity under which the entry's system has answered, oldest first, with when it began."""
    system = entry.system or ""
    noted = {line["revision"] for line in resolutions(store, system)}
    found = []
    for stored, first_ns in stored_identities(store, declared.kind, entry.backend):
        identity = replace(stored, generation=None)
        # A server may have moved since, and then its id tells.
        same_id = identity.settings.get("catalog_id") == declared.settings.get("catalog_id")
        belongs = entry.system_named(identity.name) == system and (same_id or identity.key_digest in noted)
        if belongs:
            found.append((first_ns, identity))
    history: dict[Identity, int] = {}
    for first_ns, identity in sorted(found, key=lambda one: one[0]):
        history.setdefault(identity, first_ns)
    return history


def _is_mislabelled(version: Identity, history: Mapping[Identity, int]) -> bool:
    """Tell whether `version` holds another revision's answers, as old releases of Crossneedle could store.

    The sign is that another identity with the same files began to answer earlier, or in the same run.
    """
    return any(
        other != version and other.revision == version.revision and began < history[version] + _ONE_RUN_NS
        for other, began in history.items()
    )


def _settings_without_id(identity: Identity) -> dict[str, object]:
    """Return the identity's settings without the model's id in the catalogue."""
    settings = identity.declared.get("settings", {})
    return {name: value for name, value in settings.items() if name != "catalog_id"}


def _is_numbered_lower(first: Revision, second: Revision) -> bool:
    """Tell whether the two differ only in their numbers, and the first's are lower, as v1.9 and v1.10."""
    if first is None or second is None or re.sub("[0-9]+", "0", first) != re.sub("[0-9]+", "0", second):
        return False
    earlier, later = ([int(number) for number in re.findall("[0-9]+", one)] for one in (first, second))
    return earlier < later


def _phrase(revision: Revision) -> str:
    """Return the words that name a revision in a message."""
    return "no revision" if revision is None else f"the revision {revision!r}"


def _no_answers_message(entry: Entry, store: Path, history: Mapping[Identity, int]) -> str:
    held = list(dict.fromkeys(_phrase(one.settings.get("revision")) for one in history))[-_MOST_LISTED:]
    return (
        f"It is frozen, and the store at {store} has no answers of {entry.name} with "
        f"{_phrase(revision_in(entry))} and these settings."
        + (f" It has some with {', and '.join(held)}." if held else "")
        + "\nGive the entry as it was when it answered, and check `store`."
    )
