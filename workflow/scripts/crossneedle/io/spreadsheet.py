"""Keep text from being run by a spreadsheet, reversibly."""

# The apostrophe guards itself, so that reading can always tell a guard from the text.
_GUARDED = ("=", "+", "-", "@", "'")


def guard(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(_GUARDED) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and text[1:].lstrip().startswith(_GUARDED) else text
