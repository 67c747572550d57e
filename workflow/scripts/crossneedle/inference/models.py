"""Turn a catalogue entry into the model that a study calls, with the identity that keys its replies."""

from collections.abc import Mapping
from pathlib import Path

from crossneedle.config.base import Entry
from crossneedle.config.entries import parse_entry
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.inspection import inspector_of
from crossneedle.inference.protocol import Model
from crossneedle.inference.releases import Revision, frozen_identity, successor
from crossneedle.inference.settings import Slice
from crossneedle.inference.store.checks import Checks
from crossneedle.inference.store.keys import Identity
from crossneedle.io.notices import notice


def resolve_model(settings: Slice, kind: str, *, must_exist: bool = True) -> Model:
    """Return the model that `model_settings` described, for calls of one `kind`.

    Unless it `must_exist`, a model that cannot be found gets an identity with no stored replies.
    """
    model_id, entry, store = settings["id"], parse_entry(settings["entry"]), Path(settings["store"])
    try:
        entry = _frozen_if_overtaken(model_id, entry, store, dict(settings.get("rivals", ())))
        identity = identify(model_id, entry, store, kind)
    except UserError:
        if must_exist:
            raise
        # The store remembers the revision of every model that has answered, so this one has not.
        identity = Identity(kind, entry.backend, entry.name)
    return Model(
        model_id,
        entry,
        identity,
        store,
        settings["study"],
        budget_usd=settings.get("budget_usd"),
        records_margin=settings.get("margin", False),
        spellings=settings.get("spellings", {}),
    )


def identify(model_id: str, entry: Entry, store: Path, kind: str = "answer") -> Identity:
    """Return the identity under which the entry's replies of one `kind` are stored.

    It asks the hub only for a model whose revision the store does not yet remember.
    """
    identity = declared_identity(model_id, entry, kind)
    if entry.frozen and entry.system:
        identity = frozen_identity(entry, store, identity)
    else:
        identity = inspector_of(entry).identity(identity, store)
    return Checks(store, identity).generations()[0] if entry.can_change_unnoticed else identity


def declared_identity(model_id: str, entry: Entry, kind: str) -> Identity:
    """Return as much of an identity as the entry itself tells, which is all but the revision."""
    return Identity(kind, entry.backend, entry.name, None, entry.keyed_settings(model_id))


def _frozen_if_overtaken(model_id: str, entry: Entry, store: Path, rivals: Mapping[Revision, bool]) -> Entry:
    """Return the entry, set to `frozen` (stored answers only) if a newer revision has taken its place."""
    if (newer := successor(entry, store, declared_identity(model_id, entry, "answer"), rivals)) is None:
        return entry
    notice(
        f"{model_id} counts as frozen, and is not called: its system has since been listed or asked with "
        f"{newer}. Add `frozen: true` to its entry, or give it a new `revision` to ask today's system."
    )
    return entry.model_copy(update={"frozen": True})
