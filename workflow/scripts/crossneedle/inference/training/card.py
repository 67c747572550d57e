"""Word the card of a trained adapter, which says what it was trained on and holds none of those texts."""

import json
from collections import Counter

from crossneedle.config.training import TrainSettings
from crossneedle.design.examples import BETWEEN_VALUES, Course
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.inference.store.keys import Identity
from crossneedle.inference.training.job import public_name

_CARD = """\
---
base_model: {model}
library_name: peft
tags: [lora, crossneedle]
---

# An adapter for sources that disagree

This LoRA adapter was trained to give every value that its documents give for a question, whatever their
language, as in `14{between}30`, and one value where they agree. Its examples had short answers, and none
lacked an answer.

## What it was trained on

```json
{record}
```

Crossneedle made it. Measure it on other facts before you rely on it. `trained_on.json` has digests
of the training's facts, by which a study refuses to measure it on them, so keep that file with the adapter.
An adapter can reveal its training texts: share it only as you would share those.
"""


def card_of(identity: Identity, settings: TrainSettings, facts: ConflictSet, course: Course) -> str:
    """Return the adapter's README.md. Every text of the user's stands in it as a JSON string."""
    examples = [example for lesson in course.lessons for example in lesson]
    record = {
        "model": public_name(identity),
        "revision": identity.revision,
        "conflicts": facts.name,
        "credit": facts.credit,
        "licence": facts.licence or "private",
        "facts": len({example.fact.id for example in examples}),
        "examples": len(examples),
        "examples_by_language": dict(sorted(Counter(example.language for example in examples).items())),
        "steps": len(course.lessons),
        **settings.model_dump(include={"prompt", "seed", "rank", "learning_rate"}),
    }
    return _CARD.format(
        model=json.dumps(record["model"]),
        between=BETWEEN_VALUES,
        record=json.dumps(record, indent=2, ensure_ascii=False),
    )
