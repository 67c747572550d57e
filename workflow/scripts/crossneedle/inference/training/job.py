"""Train the adapter of a shard of examples, and keep it in the store.

adapters/<key>/            a plain PEFT folder with its card, there whole or not at all
adapters/<key>.checkpoint  the state of a training that has not ended
"""

import shutil
import time
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from crossneedle.config.local import is_folder_revision
from crossneedle.domain.calls import Call, ExamplePayload
from crossneedle.domain.errors import UserError
from crossneedle.inference.protocol import Model
from crossneedle.inference.shards import Shard
from crossneedle.inference.store.keys import Identity
from crossneedle.io.files import replacing, write_text
from crossneedle.io.notices import notice, progress

# The most work that a kill loses.
_SECONDS_BETWEEN_CHECKPOINTS = 30


def adapter_folder(model: Model) -> Path:
    """Return where the store keeps the adapter of a model whose identity is that of a training."""
    return model.store / "adapters" / model.identity.digest[:24]


def public_name(identity: Identity) -> str:
    """Return the name by which an adapter tells of its model: the id on the hub, or a folder's last name."""
    return Path(identity.name).name if is_folder_revision(identity.revision) else identity.name


def train(shard: Shard) -> None:
    """Train on the shard's examples, from the last checkpoint if there is one, and store the adapter."""
    from crossneedle.inference.training.trainer import Trainer  # It loads PyTorch.

    folder, lessons = adapter_folder(shard.model), by_step(shard.calls)
    checkpoint = folder.with_suffix(".checkpoint")
    trainer = Trainer(shard.model, len(lessons))
    # All of them first, so that a faulty example stops the job before it has cost anything.
    steps = [list(map(trainer.encode, lesson)) for lesson in lessons]
    if checkpoint.exists():
        trainer.resume(checkpoint)
        notice(f"{shard.label}: going on after step {trainer.done:,} of {len(steps):,}.")
    try:
        with progress(shard.label, len(steps) - trainer.done, "steps", always=True) as bar:
            saved = -float("inf")
            for examples in steps[trainer.done :]:
                loss = trainer.step(examples)
                print(f"step {trainer.done}: loss {loss:.4f}", flush=True)
                if time.monotonic() - saved >= _SECONDS_BETWEEN_CHECKPOINTS:
                    with replacing(checkpoint) as partial:
                        trainer.save_checkpoint(partial)
                    saved = time.monotonic()
                bar.update()
        with replacing(folder) as partial:
            trainer.save_adapter(partial, public_name(shard.model.identity))
            for name, text in shard.files.items():
                write_text(partial / name, text)
            # safetensors writes for its owner alone, and a store may be shared.
            for weights in partial.glob("*.safetensors"):
                shutil.copymode(partial / "adapter_config.json", weights)
    except OSError as error:
        raise UserError(
            f"Cannot write to {folder.parent}: {error.strerror}.\n"
            "Make room or fix its permissions, and run again."
        ) from None
    checkpoint.unlink(missing_ok=True)


def by_step(calls: Sequence[Call]) -> list[list[Call]]:
    """Return the examples of each step. A shard has them in the order of training."""
    return [list(own) for _, own in groupby(calls, lambda call: call.payload_as(ExamplePayload).step)]
