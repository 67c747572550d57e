"""Which Windows code page a file that is not Unicode was saved in."""

import re

from crossneedle.io.languages import script

_WESTERN = "cp1252"
_BY_SCRIPT = {
    "Arab": "cp1256",
    "Cyrl": "cp1251",
    "Grek": "cp1253",
    "Hans": "gb18030",
    "Hant": "cp950",
    "Hebr": "cp1255",
    "Jpan": "cp932",
    "Kore": "cp949",
    "Latn": _WESTERN,
    "Thai": "cp874",
}
_LATIN_BY_LANGUAGE = {
    **dict.fromkeys(("bos", "ces", "hrv", "hun", "pol", "ron", "slk", "slv", "sqi", "srp", "tuk"), "cp1250"),
    **dict.fromkeys(("aze", "tur", "uzb"), "cp1254"),
    **dict.fromkeys(("est", "lav", "lit"), "cp1257"),
    "vie": "cp1258",
}
_ALL = sorted({*_BY_SCRIPT.values(), *_LATIN_BY_LANGUAGE.values()})


def code_page_of(content: bytes, language: str | None) -> str | None:
    if language and script(language) == "Latn":
        return _LATIN_BY_LANGUAGE.get(language[:3], _WESTERN)
    if language:
        return _BY_SCRIPT.get(script(language))
    # A few accents among ASCII letters are too little for statistics, and nearly always Western.
    if not re.search(rb"[\x80-\xff]{4}", content):
        return _WESTERN
    from charset_normalizer import from_bytes

    best = from_bytes(content, cp_isolation=_ALL).best()
    return best.encoding if best else None
