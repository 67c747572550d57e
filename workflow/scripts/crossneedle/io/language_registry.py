"""Look up language tags and names in the IANA registry and CLDR. It is slow to import: use `languages`."""

import difflib
import functools
import re

import langcodes
from langcodes import data_dicts

from crossneedle.domain.errors import UserError

# One code where ISO 639-3 has two in use: a macrolanguage and its standard form.
_SAME_AS = {
    "als": "sqi", "ara": "arb", "azj": "aze", "ekk": "est", "gaz": "orm", "khk": "mon", "lvs": "lav",
    "nor": "nob", "npi": "nep", "ory": "ori", "pbu": "pus", "pes": "fas", "plt": "mlg", "swh": "swa",
    "tgl": "fil", "uzn": "uzb", "ydd": "yid", "zho": "cmn", "zsm": "msa",
}  # fmt: skip
_RETIRED = {"in": "id", "iw": "he", "ji": "yi", "jw": "jv", "mo": "ro", "mol": "ro", "sh": "hbs"}
# Varieties that NTREX has beside the plain language, so their region always stays. BE and ZH are cantons.
_VARIETIES = {
    "eng-GB": "English (British)",
    "eng-IN": "English (India)",
    "eng-US": "English (US)",
    "fra-CA": "French (Canada)",
    "gsw-BE": "Swiss German (Bern)",
    "gsw-ZH": "Swiss German (Zurich)",
    "por-BR": "Portuguese (Brazil)",
    "spa-MX": "Spanish (Mexico)",
}
_NAMES = _VARIETIES | {
    "arb": "Arabic",
    "ben": "Bengali",
    "cmn": "Chinese",
    "cmn-Hant": "Chinese (Traditional)",
    "prs": "Dari",
    "srp-Cyrl": "Serbian (Cyrillic)",
    "srp-Latn": "Serbian (Latin)",
}
_OTHER_NAMES = {
    "Bokmål": "nob",
    "Farsi": "fas",
    "Kurmanji": "kmr",
    "Mandarin": "cmn",
    "Montenegrin": "cnr",
    "Norwegian Bokmal": "nob",
    "Nynorsk": "nno",
    "Pulaar": "fuc",
    "Sorani": "ckb",
    "Swiss German (Bern German)": "gsw-BE",
    "Swiss German (Zurich German)": "gsw-ZH",
}
_AMBIGUOUS = {
    "hbs": ("bos", "hrv", "srp-Cyrl", "srp-Latn"),
    "kur": ("ckb", "kmr"),
    "srp": ("srp-Cyrl", "srp-Latn"),
    "ndebele": ("nbl", "nde"),
    "sotho": ("nso", "sot"),
    "tonga": ("tog", "toi", "ton"),
}
# Codes of countries that people write for their language. They are suggested, never assumed.
_COUNTRIES = {
    "cn": "cmn", "cz": "ces", "dk": "dan", "gb": "eng", "gr": "ell", "il": "heb", "jp": "jpn",
    "ua": "ukr", "us": "eng", "vn": "vie",
}  # fmt: skip
# Codes that data sets such as FLORES write for a script that CLDR calls otherwise.
_SCRIPT_ALIASES = {"Kore": "Hang", "Arab": "Aran", "Hans": "Hani", "Hant": "Hani"}
_WEB_CODES = {"arb": "ar", "cmn": "zh", "kmr": "ku", "prs": "fa"}
_WEB_SUBTAGS = {"cmn": "-Hans", "mey": "-Arab", "prs": "-AF", "shi": "-Arab"}
_TAG = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|[0-9]{3}))?")


def resolve(written: str) -> str:
    """Return the canonical tag for a tag or a name, or raise a `UserError` if it is unknown or ambiguous."""
    tag = _from_tag(written) or _from_name(written)
    if tag is None:
        raise UserError(
            f"'{written}' is not a language that we know.{_nearest(written)} "
            "Write an ISO 639 tag such as deu or sr-Latn, or an English name such as German."
        )
    if choices := _choices(tag):
        listed = ", ".join(f"{choice} for {name_of(choice)}" for choice in choices)
        raise UserError(f"The language '{written}' is ambiguous. Write one of: {listed}.")
    return tag


def meanings(written: str) -> tuple[str, ...]:
    """Return the canonical tags for which a tag or a name may stand, which are several if it is ambiguous."""
    tag = _from_tag(written) or _from_name(written)
    return (_choices(tag) or (tag,)) if tag else ()


def _choices(tag: str) -> tuple[str, ...]:
    """Return the languages between which an ambiguous tag does not decide, or nothing for any other tag."""
    return _AMBIGUOUS.get(tag[:3] if re.match("srp-(?![A-Z][a-z])|hbs-|kur-", tag) else tag, ())


def name_of(tag: str) -> str:
    """Return the English name for a canonical tag, with any script or region in brackets."""
    if tag in _NAMES:
        return _NAMES[tag]
    language = langcodes.Language.get(tag, normalize=False)
    short = langcodes.Language.make(language=_short_code(tag[:3]))
    name = _NAMES.get(tag[:3]) or short.language_name()
    details = ", ".join(filter(None, (language.script_name(), language.territory_name())))
    return f"{name} ({details})" if details else name


def usual_script(code: str, region: str | None = None) -> str:
    """Return the ISO 15924 code of the script in which a language is most often written."""
    # NTREX writes Hassaniyya and Shilha in Arabic letters, where CLDR expects Latin and Tifinagh.
    if code in ("mey", "shi"):
        return "Arab"
    return _likely(code, region).script or "Latn"


def web_tag(tag: str) -> str:
    """Return the BCP 47 form of a canonical tag, such as "zh-Hans" for "cmn"."""
    code = tag[:3]
    if code == "gsw":
        return code
    return _WEB_CODES.get(code, _short_code(code)) + _WEB_SUBTAGS.get(tag, tag[3:])


def _likely(code: str, region: str | None = None, script: str | None = None) -> langcodes.Language:
    """Return the language with its most likely script and region filled in."""
    short = _WEB_CODES.get(code, _short_code(code))
    return langcodes.Language.make(language=short, script=script, territory=region).maximize()


@functools.cache
def _short_code(code: str) -> str:
    """Return the two-letter code for a three-letter one, or `code` itself if it has none."""
    return next((short for short, long in data_dicts.LANGUAGE_ALPHA3.items() if long == code), code)


def _long_code(code: str) -> str | None:
    """Return our three-letter code for any ISO 639 code, or None if it names no language."""
    code = _RETIRED.get(code, code)
    for short, bibliographic in data_dicts.LANGUAGE_ALPHA3_BIBLIOGRAPHIC.items():
        if code == bibliographic:
            code = short
    code = str(data_dicts.LANGUAGE_ALPHA3.get(code, code))
    special = code in {"und", "mul", "mis", "zxx"} or "qaa" <= code <= "qtz"
    # CLDR treats some languages, such as Dari, as aliases, and so leaves them out of its valid codes.
    known = code in data_dicts.MACROLANGUAGES or code in _SAME_AS or code in _AMBIGUOUS
    known = known or langcodes.Language.make(language=_short_code(code)).is_valid()
    return _SAME_AS.get(code, code) if len(code) == 3 and known and not special else None


def _from_tag(written: str) -> str | None:
    """Return the canonical tag for `written` if that is a valid tag, and otherwise None."""
    parts = _TAG.fullmatch(re.sub("^zh-(?=cmn|yue)", "", re.sub("[_‐–]", "-", written.lower())))
    code = _long_code(parts[1]) if parts else None
    if not parts or not code:
        return None
    script = parts[2].title() if parts[2] else None
    region = parts[3].upper().replace("UK", "GB") if parts[3] else None
    variety = f"{code}-{region}" in _VARIETIES
    if not langcodes.Language.make(script=script, territory=None if variety else region).is_valid():
        return None
    if (code, region) == ("fas", "AF"):
        code = "prs"
    if code == "srp":
        region = None if region == "RS" else region
    else:
        usual = usual_script(code, region)
        script = usual if script in (None, _SCRIPT_ALIASES.get(usual)) else script
        home = {"por": "PT", "prs": "AF"}.get(code) or _likely(code, script=script).territory
        region = None if region in (home, "001") and not variety else region
        script = None if script == usual_script(code) == usual_script(code, region) else script
    return "-".join(filter(None, (code, script, region)))


def _from_name(written: str) -> str | None:
    """Return the canonical tag for a language's English or native name, or None."""
    from language_data.names import normalize_name

    name: str = normalize_name(written)
    if name in _AMBIGUOUS:
        return name
    ours = {normalize_name(known): tag for tag, known in _NAMES.items()}
    ours |= {normalize_name(known): tag for known, tag in _OTHER_NAMES.items()}
    if name in ours:
        return ours[name]
    if code := _code_named("language", name) or _endonym(name):
        return _from_tag(code)
    qualified = re.fullmatch(r"(.+?) ?\((.+)\)", written)
    if not qualified or not (base := _from_name(qualified[1])):
        return None
    detail = normalize_name(qualified[2])
    if subtag := _code_named("script", detail) or _code_named("territory", detail):
        return _from_tag(f"{base}-{subtag}")
    return base if _from_name(qualified[2]) == base else None


def _code_named(kind: str, name: str, language: str = "en") -> str | None:
    """Return the code of the language, script or territory (`kind`) that has exactly this name."""
    from language_data.names import TRIES, name_to_code

    code: str | None = name_to_code(kind, name, language)
    # The library also takes any name that starts with a known one, and "Germanium" is not German.
    return code if name in TRIES[f"{language}/name_to_{kind}"] else None


def _endonym(name: str) -> str | None:
    """Return the code of the language that calls itself `name`, or None."""
    code = _code_named("language", name, "und")
    return code if code and langcodes.Language.get(code).autonym().casefold() == name else None


def _nearest(written: str) -> str:
    """Return a sentence that suggests the nearest known language, or "" if none is near."""
    tags = {tag for short in data_dicts.LANGUAGE_ALPHA3 if len(short) == 2 and (tag := _from_tag(short))}
    known = sorted(tags.difference(_AMBIGUOUS).union(_NAMES))
    spellings = {spelling.casefold(): tag for tag in known for spelling in (tag, name_of(tag))} | _COUNTRIES
    close = difflib.get_close_matches(written.casefold(), spellings, n=1, cutoff=0.7)
    return f" Did you mean {spellings[close[0]]} ({name_of(spellings[close[0]])})?" if close else ""
