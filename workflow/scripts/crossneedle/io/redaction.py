"""Take credentials out of text that a user's own code wrote, before it is stored or shown.

Nothing marks a credential for certain, so this hides too much rather than too little.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import quote, quote_plus

HIDDEN = "[hidden]"

_SECRET_WORD = (
    "(?:key|token|secret|password|passwd|passphrase|pwd|pass|credential|signature|sig|auth|authorization"
    "|cookie|session|dsn)s?"
)
_SECRET_NAME = re.compile(rf"(?i){_SECRET_WORD}(?![a-z])")
_SHORTEST_SECRET = 4
# Shorter values of other variables are words such as "true" and "en_US", which any message may hold.
_SHORTEST_OTHER_VALUE = 8
# Some programs take a key out of the environment once they have read it.
_FIRST_ENVIRONMENT = dict(os.environ)
_PASSWORD_IN_URL = re.compile(r"://[^\s/:]*:([^\s/]{4,})@")
_QUOTED = r"""b?'[^'\n]*'|b?"[^"\n]*\""""
# Each pattern's first group is kept, and the rest of its match is hidden.
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        # A URL's user and password, and all that follows its host: some services put the key in the path.
        r"(://)[^\s/'\"]+(?=@)",
        r"(://[^\s/?#'\"]+[/?#])[^\s'\"<>]+",
        r"([?&][\w.%-]{1,64}=)[^\s&'\"]+",
        r"(?i)(%(?:3F|26)[\w.-]{1,64}%3D)[^\s&'\"]+",
        r"(?i)(\b(?:bearer|basic)\s+)[\w.~+/=-]+",
        # A header, a field or an option whose name says that it is secret.
        rf"(?i)((?:authorization|cookie)['\"]?\s*[:=]\s*)(?:{_QUOTED}|[^\n'\"]+)",
        rf"(?i)({_SECRET_WORD}(?: provided)?['\"]?\s*[:=]\s*)(?:{_QUOTED}|[^\s,;&)}}'\"]+)",
        rf"(?i)({_SECRET_WORD}['\"],\s*)(?:{_QUOTED})",
        # The same in JSON that stands inside another text, and as in "the token 'abc' has expired".
        rf"(?i)({_SECRET_WORD}\\+\"\s*:\s*\\+\")[^\\\n]+",
        rf"(?i)({_SECRET_WORD} )(?:{_QUOTED})",
        rf"(?i)(--[\w-]{{0,32}}{_SECRET_WORD}\s+)\S+",
        # A word that looks issued or random: with a usual prefix, of letters and digits, or very long.
        r"(?<![\w-])()(?:sk|pk|rk|hf|gh[pousr]|glpat|xox[a-z]|gsk|xai)[-_][\w*-]{6,}",
        r"(?a)(?<![\w+=-])()(?=[\w+=-]*[0-9])(?=[\w+=-]*[A-Za-z])[\w+=-]{12,}",
        r"(?a)(?<!\w)()(?=(?:[a-z]*[A-Z]){8})[A-Za-z]{20,}",
    )
]


def redacted(text: str, known: Iterable[str] = ()) -> str:
    """Return `text` without the environment's values, the `known` secrets, or what looks like a secret."""
    variables = _FIRST_ENVIRONMENT | dict(os.environ)
    others = [value for value in variables.values() if len(value) >= _SHORTEST_OTHER_VALUE and value in text]
    passwords = _PASSWORD_IN_URL.findall("\n".join(variables.values()))
    text = without(text, [*known, *secrets_in(variables), *passwords, *filter(_is_no_path, others)])
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\g<1>{HIDDEN}", text)
    return text


def without(text: str, secrets: Iterable[str]) -> str:
    """Return `text` with each of `secrets` hidden, also where a URL or a `repr` has escaped it."""
    forms = {
        form
        for secret in secrets
        for form in (secret, secret.strip(), repr(secret)[1:-1], *_in_urls(secret))
        if form.strip()
    }
    for form in sorted(forms, key=len, reverse=True):
        text = text.replace(form, HIDDEN)
    return text


def secrets_in(variables: Mapping[str, object]) -> Iterator[str]:
    """Yield the values of those variables whose names say that they are secret."""
    for name, value in list(variables.items()):
        is_text = isinstance(name, str) and isinstance(value, str) and len(value) >= _SHORTEST_SECRET
        if is_text and _SECRET_NAME.search(name) and _is_no_path(str(value)):
            yield str(value)


def _in_urls(secret: str) -> Iterator[str]:
    """Yield the percent-encoded forms that a secret can take in a URL."""
    raw = secret.encode(errors="replace")
    yield from (quote(raw), quote(raw, safe=""), quote_plus(raw))


def _is_no_path(value: str) -> bool:
    """Tell whether a value is not an existing absolute path. Hiding HOME would spoil every file name."""
    return not (Path(value).is_absolute() and os.path.exists(value))  # noqa: PTH110
