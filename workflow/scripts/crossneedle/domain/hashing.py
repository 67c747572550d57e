"""Digests and random draws that are the same on every platform and Python version.

Prompts and the keys of stored answers depend on these functions, so their results must never change.
"""

import hashlib
import json


def canonical_json(value: object) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def digest(value: object) -> str:
    """The SHA-256 of a JSON value."""
    return text_digest(canonical_json(value))


def draw(*labels: object) -> int:
    """A uniform 64-bit integer that its labels alone fix."""
    return int(digest(labels)[:16], 16)


def uniform(*labels: object) -> float:
    """A uniform number in [0, 1) that its labels alone fix."""
    return (draw(*labels) >> 11) / 2**53
