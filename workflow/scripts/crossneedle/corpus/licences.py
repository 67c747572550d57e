"""What a licence lets us do with an article. One that we do not know allows nothing."""

import re
from typing import NamedTuple

CHOICES = "CC0, public domain, CC BY with SA or NC, MIT, `own` (your text) or `private` (not to be shared)"


class Rights(NamedTuple):
    adaptable: bool
    # A translation is an adaptation, so what may not be adapted is never passed on either.
    shareable: bool
    needs_credit: bool = False
    known: bool = True


_VERSION = r"( v?[1-4]( [0-9])?( (international|unported|generic|universal|igo|(?!nd)[a-z]{2}))?)?"
_WORDS = {
    r"https? (www )?creativecommons org (licen[sc]es|publicdomain)": "cc",
    r"creative commons": "cc",
    r"attribution": "by",
    r"share ?alike": "sa",
    r"non ?commercial": "nc",
    r"no ?deriv(ative)?s?( works)?": "nd",
    r"licen[sc]e|legalcode|version|deed( [a-z]{2})?": "",
}
# The first pattern that matches the whole of a licence's name decides.
_LICENCES = (
    (r"cc ?by.*nd.*|(copyright )?all rights reserved|copyright(ed)?|proprietary", Rights(False, False)),
    (rf"cc ?by( ?nc)?( ?sa)?{_VERSION}", Rights(True, True, needs_credit=True)),
    (rf"(cc ?(0|zero|mark)|public domain( mark)?|pd|pdm){_VERSION}", Rights(True, True)),
    (rf"(mit|apache|ogl|ogl uk|open government){_VERSION}", Rights(True, True, needs_credit=True)),
    (r"((my|our) )?own( (text|work))?", Rights(True, True)),
    (r"(((my|our) )?own( (text|work))? )?private", Rights(True, False)),
)


def rights_of(licence: str) -> Rights:
    name = re.sub(r"[\W_]+", " ", licence.casefold())
    for words, short in _WORDS.items():
        name = re.sub(rf"\b({words})\b", short, name)
    name = " ".join(name.split())
    unknown = Rights(False, False, known=False)
    return next((rights for pattern, rights in _LICENCES if re.fullmatch(pattern, name)), unknown)
