"""NTREX's lines beside their English."""

import unicodedata

LANGUAGES = [
    "arb",
    "ben",
    "bul",
    "cmn",
    "deu",
    "ell",
    "eng",
    "fra",
    "heb",
    "hin",
    "ind",
    "jpn",
    "kor",
    "pol",
    "por",
    "rus",
    "spa",
    "srp-Cyrl",
    "srp-Latn",
    "swa",
    "swe",
    "tur",
    "ukr",
    "vie",
]
_FILE_NAMES = {"eng": "src.eng", "cmn": "ref.zho-CN"}


def aligned_lines(folder, language):
    def lines(tag):
        path = folder / "NTREX-128" / f"newstest2019-{_FILE_NAMES.get(tag, f'ref.{tag}')}.txt"
        return unicodedata.normalize("NFC", path.read_text(encoding="utf-8")).strip().split("\n")

    return list(zip(lines("eng"), lines(language), strict=True))
