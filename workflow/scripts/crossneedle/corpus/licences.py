"""Work out from a licence's name what it allows. One that we do not know allows nothing."""

import re
from functools import cache
from typing import NamedTuple

from babel import Locale, localedata
from babel.languages import get_official_languages

CHOICES = "CC0, public domain, CC BY with SA or NC, MIT, `own` (your text) or `private` (not to be shared)"


class Rights(NamedTuple):
    """The things that a licence allows and requires: changing a text, passing it on, and giving credit."""

    adaptable: bool
    # A translation is an adaptation, so what may not be adapted is never passed on either.
    shareable: bool
    needs_credit: bool = False
    known: bool = True


_UNKNOWN = Rights(False, False, known=False)
# After its version, a licence may name the place whose law it was adapted to.
_VERSION = r"( v?[1-4]( [0-9])?( (?P<place>.+))?)?"
# Those that Creative Commons names, and that are no country's name in CLDR.
_PLACES = (
    "international|unported|generic|universal|igo|intergovernmental organi[sz]ation|usa|"
    "(uk )?(england (and )?wales|scotland)|china mainland|mainland china|hong kong|korea|czech republic|"
    "macedonia|(?!nd)[a-z]{2}"
)
_WORDS = {
    r"(https? )?(www )?creativecommons org (licen[sc]es|publicdomain)": "cc",
    r"creative commons": "cc",
    r"attribution": "by",
    r"share ?alike": "sa",
    r"non ?commercial": "nc",
    r"no ?deriv(ative)?s?( works)?": "nd",
    r"licen[sc]e|legalcode( [a-z]{2})?|version|deed( [a-z]{2})?": "",
}
# The first pattern that matches the whole of a licence's name decides.
_LICENCES = (
    (r"(cc ?)?by(.* )?(nc)?nd(\d.*| .*)?", Rights(False, False)),
    (r"(copyright )?all rights reserved|copyright(ed)?|proprietary", Rights(False, False)),
    (rf"(cc ?|(?=by.* [1-4]))by( ?nc)?( ?sa)?{_VERSION}", Rights(True, True, needs_credit=True)),
    (rf"(cc ?(0|zero|mark)|public domain( mark)?|pd|pdm){_VERSION}", Rights(True, True)),
    (rf"(mit|apache|ogl|ogl uk|open government){_VERSION}", Rights(True, True, needs_credit=True)),
    (r"((my|our) )?own( (text|work))?", Rights(True, True)),
    (r"(((my|our) )?own( (text|work))? )?private", Rights(True, False)),
)


def rights_of(licence: str) -> Rights:
    """Return what the licence of this name allows."""
    if (rights := _rights_by_name(licence)).known:
        return rights
    # A deed's title gives two names, as in "Attribution 3.0 Netherlands (CC BY 3.0 NL)".
    name, _, other_name = licence.partition("(")
    return _rights_by_name(name) if _rights_by_name(name) == _rights_by_name(other_name) else _UNKNOWN


def _rights_by_name(licence: str) -> Rights:
    """Return the rights of the first known licence whose pattern matches the whole name."""
    name = _plain(licence)
    for words, short in _WORDS.items():
        name = re.sub(rf"\b({words})\b", short, name)
    for pattern, rights in _LICENCES:
        if found := re.fullmatch(pattern, " ".join(name.split())):
            place = found.groupdict().get("place")
            if not place or re.fullmatch(_PLACES, place) or place in _countries():
                return rights
    return _UNKNOWN


def _plain(name: str) -> str:
    """Return a name in lower case, with spaces in place of its punctuation."""
    return re.sub(r"[\W_]+", " ", name.casefold()).strip()


@cache
def _countries() -> set[str]:
    """Return each country's name in English and in its own official languages."""
    names = set()
    for code, english in Locale("en").territories.items():
        languages = filter(localedata.exists, get_official_languages(code, de_facto=True))
        names |= {english, *(Locale.parse(tag).territories.get(code, english) for tag in languages)}
    return set(map(_plain, names))
