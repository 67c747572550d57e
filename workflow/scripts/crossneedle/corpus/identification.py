"""Tell which language a text is in."""

from collections.abc import Collection

from crossneedle.io.languages import bcp47


def is_in_language(text: str, language: str, rivals: Collection[str]) -> bool:
    """Return False if `text` is plainly in another language than `language`, above all one of `rivals`."""
    import py3langid

    scores = dict(py3langid.rank(text))
    own = scores.get(bcp47(language).partition("-")[0])
    others = [scores.get(bcp47(rival).partition("-")[0]) for rival in rivals]
    return own is None or all(other is None or other - own < len(text.encode()) ** 0.5 for other in others)
