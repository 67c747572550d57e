"""Which Windows code page a file that is not Unicode was saved in."""

import re
from pathlib import Path

from crossneedle.core.errors import UserError
from crossneedle.inputs.languages import script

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


def code_page_of(content: bytes, path: Path, language: str | None) -> str:
    page = _page_for(language) if language else _detected(content)
    if page is None or not _fits(content, page):
        first = re.search(rb"[\x80-\xff]", content)
        line = content.count(b"\n", 0, first.start() if first else 0) + 1
        raise UserError(
            f"{path}, line {line}: the file is not UTF-8, and its encoding cannot be told. Save it as UTF-8."
        )
    return page


def _page_for(language: str) -> str | None:
    written_in = script(language)
    if written_in == "Latn":
        return _LATIN_BY_LANGUAGE.get(language[:3], _WESTERN)
    return _BY_SCRIPT.get(written_in)


def _detected(content: bytes) -> str | None:
    # A few accents among ASCII letters are too little for statistics, and nearly always Western.
    if not re.search(rb"[\x80-\xff]{4}", content) and _fits(content, _WESTERN):
        return _WESTERN
    from charset_normalizer import from_bytes

    best = from_bytes(content, cp_isolation=_ALL).best()
    return best.encoding if best else None


def _fits(content: bytes, page: str) -> bool:
    try:
        content.decode(page)
    except UnicodeDecodeError:
        return False
    return True
