"""Digests and random draws that are the same on every platform and Python version.

Prompts and the keys of stored answers depend on these functions, so their results must never change.
"""

import hashlib
import json

_ENCODER = json.JSONEncoder(sort_keys=True, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def canonical_json(value: object) -> str:
    """Return `value` as compact JSON with sorted keys, so that equal values give equal text."""
    return _ENCODER.encode(value)


def text_digest(text: str) -> str:
    """Return the SHA-256 of a text, in hexadecimal."""
    return hashlib.sha256(text.encode()).hexdigest()


def digest(value: object) -> str:
    """Return the SHA-256 of a value's canonical JSON, in hexadecimal."""
    return text_digest(canonical_json(value))


def draw(*labels: object) -> int:
    """Return a pseudo-random 64-bit integer that depends on `labels` alone."""
    return int(digest(labels)[:16], 16)


def uniform(*labels: object) -> float:
    """Return a pseudo-random number in [0, 1) that depends on `labels` alone."""
    return (draw(*labels) >> 11) / 2**53
