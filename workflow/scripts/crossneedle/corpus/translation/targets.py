"""Describe a language to translate into, with the names and codes that translators know it by."""

from dataclasses import dataclass
from functools import cache

from crossneedle.io.languages import bcp47, english_name, script

# What MADLAD-400, NLLB-200, M2M-100 or OPUS-MT write, where that is neither of our two codes.
_OTHER_CODES = {
    "arb": ("ara",), "aze": ("azj",), "cmn": ("zho",), "est": ("ekk",), "fas": ("pes",), "fil": ("tl", "tgl"),
    "heb": ("iw",), "jav": ("jw",), "lav": ("lvs",), "mlg": ("plt",), "mon": ("khk",), "msa": ("zsm",),
    "nep": ("npi",), "nob": ("no",), "ori": ("ory",), "orm": ("gaz",), "pus": ("pbt",),
    "sqi": ("als",), "swa": ("swh",), "uzb": ("uzn",), "yid": ("ydd",),
}  # fmt: skip
_SCRIPTS_WITHOUT_SENTENCE_SPACES = ("Hans", "Hant", "Jpan")


@dataclass(frozen=True)
class Target:
    """A language to translate into, with its English name and its script."""

    tag: str
    name: str
    script: str

    @property
    def joiner(self) -> str:
        """Return what stands between two sentences: a space, or nothing in Chinese and Japanese."""
        return "" if self.script in _SCRIPTS_WITHOUT_SENTENCE_SPACES else " "


@cache
def target(tag: str) -> Target:
    """Return the name and the script of the language with this tag."""
    return Target(tag, english_name(tag), script(tag))


@cache
def model_codes(tag: str) -> tuple[str, ...]:
    """Return the codes by which a translation model may know this language, best first.

    A variety never falls back to its plain language, which would be another study.
    """
    from crossneedle.io.language_registry import usual_script

    language, *subtags = tag.split("-")
    # Dari's web tag is that of Persian with a region.
    short = () if language == "prs" else (bcp47(tag).split("-")[0],)
    codes = dict.fromkeys((language, *short, *_OTHER_CODES.get(language, ())))
    if subtags and len(subtags[-1]) != len("Latn"):
        return tuple("_".join((code, *subtags)) for code in codes)
    written = script(tag).replace("Kore", "Hang")
    bare = codes if script(tag) == usual_script(language) else ()
    return (*(f"{code}_{written}" for code in codes), *bare)
