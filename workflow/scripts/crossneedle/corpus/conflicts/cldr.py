"""Look up how a language writes numbers and dates, in CLDR. Words come back `folded`."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache, lru_cache
from itertools import product

import regex
from babel import Locale, UnknownLocaleError
from babel.numbers import list_currencies
from unicode_rbnf import RbnfEngine
from unicode_rbnf.engine import RbnfError

# The Thai calendar is this many years ahead.
BUDDHIST_ERA = 543
# Years are read out digit by digit.
HAN_DIGITS = str.maketrans("0123456789", "零一二三四五六七八九")

# Varieties that differ in their month names or in the order of a date.
_REGIONS = {"ar": ("ar_SY", "ar_MA", "ar_DZ"), "de": ("de_AT",), "en": ("en_GB",), "pt": ("pt_PT",)}
# CLDR has no short form for hundreds, and its English lacks India's scales.
_INDIAN_SCALES = {"lakh": 5, "lakhs": 5, "lac": 5, "lacs": 5, "crore": 7, "crores": 7, "cr": 7}
_MORE_SCALES = {
    "en": {"hundred": 2, "bn": 9, "mn": 6, **_INDIAN_SCALES},
    "de": {"tsd": 3},
    "zh": {"百": 2},
    "ja": {"百": 2},
    "ko": {"백": 2},
}
_KINDS_OF_UNIT = ("duration", "length", "mass", "area", "volume", "temperature", "digital", "concentr-perc")
_MAIN_CURRENCIES = ("USD", "EUR", "GBP", "CHF", "CNY", "JPY", "INR", "RUB", "TRY", "KRW", "BRL", "PLN")
_NAMESAKES = {"USD": "CAD", "GBP": "EGP", "CHF": "DJF", "INR": "PKR", "RUB": "BYN"}
_UNSEEN = regex.compile(
    r"[\p{Cf}\p{Default_Ignorable_Code_Point}*_`\\ـ\u0307\u093c[\p{Mn}&&[\p{scx=Arabic}\p{scx=Hebrew}]]]",
    regex.VERSION1,
)
# NFKC would make digits of footnote marks and powers, and a decimal comma of the Chinese one.
_KEPT_APART = regex.compile(r"[\p{No}，]")
_SAME = str.maketrans("ıёşţأإآँ’ʼ٫٬−‐־゠~〜·・‧•\t萬億兩〇", "iеșțاااं''.,----––     万亿两零")
_GREEK_STRESS = str.maketrans("άέήίόύώ", "αεηιουω")


def folded(text: str) -> str:
    """Return `text` in a form for comparing: lower case, ASCII digits, and no markup or variant letters.

    Accents stay.
    """
    text = unicodedata.normalize("NFKC", _KEPT_APART.sub("、", text)).lower().replace("ß", "ss")
    text = _UNSEEN.sub("", text).translate(_SAME).translate(_GREEK_STRESS).replace("ς", "σ")
    return "".join(str(unicodedata.decimal(letter, letter)) for letter in text)


def any_of(words: Iterable[str]) -> str:
    """Return a pattern for the longest of these words that fits. With no words, it matches nothing."""
    return "|".join(map(regex.escape, sorted(words, key=len, reverse=True))) or "(?!)"


@cache
def locales(language: str) -> tuple[Locale, ...]:
    """Return the language's CLDR locales, with the usual one first. Empty if CLDR lacks the language."""
    for tag in (language, language[:3]):
        with suppress(UnknownLocaleError, ValueError):
            usual = Locale.parse(tag, sep="-")
            return usual, *map(Locale.parse, () if "-" in tag else _REGIONS.get(usual.language, ()))
    return ()


@cache
def marks(language: str) -> tuple[str, str]:
    """Return the decimal mark and the thousands mark, or two empty strings if CLDR lacks the language."""
    for locale in locales(language):
        symbols = locale.number_symbols["latn"]
        return folded(symbols["decimal"]), folded(symbols["group"])
    return "", ""


@cache
def scales(language: str) -> dict[str, int]:
    """Return words such as "million" and 万, with their powers of ten."""
    found: dict[str, int] = {}
    for locale in locales(language)[:1]:
        found |= _MORE_SCALES.get(locale.language, {})
        for by_count in locale.compact_decimal_formats.values():
            for patterns in by_count.values():
                for size, pattern in patterns.items():
                    written = folded(pattern.pattern.split(";")[0])
                    if "0" in written and (word := regex.sub(r"[0']", "", written).strip(" .")):
                        found.setdefault(word, len(size) - written.count("0"))
    # The rules for spelling know the case forms: "five thousand" less "five".
    for count in (2, 5):
        counts = sorted(spelt(count, language), key=len, reverse=True)
        for power in (3, 6, 9):
            for form in spelt(count * 10**power, language):
                word = next((form.removeprefix(one) for one in counts if form.startswith(one)), "").strip()
                if word.isalpha():
                    found.setdefault(word, power)
    return found


@cache
def scale_pattern(language: str) -> regex.Pattern[str]:
    """Return a pattern that finds a word such as "million", with any Arabic or Turkish ending.

    It passes over words that only start like one: 千米 is a kilometre, and พันธุ์ a species.
    """
    words = any_of(scales(language))
    ending = "(?:[dt][aeiu][nr]?|[eiu]|(?<!bin)a)?" if language == "tur" else "ا?"
    letter = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Devanagari}\p{Bengali}\p{Hebrew}\p{M}ء-ي]"
    other_word = "(?<=千)[米克瓦卡赫]|(?<=พัน)ธ|(?<=百)分"
    return regex.compile(rf"[ -]?({words}){ending}(?!(?<={letter}){letter}|{other_word})")


def is_doubtful(scale: str) -> bool:
    """Return whether a scale word is so short that it may be a unit, as the m of "15 m" is."""
    return bool(regex.fullmatch(r"[ -]?(?!bn|tỷ)[\p{Latin}\p{Greek}]{1,2}", scale))


@cache
def units(language: str, width: str = "long") -> frozenset[str]:
    """Return the names of everyday units and of the main currencies, in every plural form and case."""
    found = {word for word, _ in _unit_names(language, width, _KINDS_OF_UNIT)}
    for locale in locales(language)[:1]:
        for code in _MAIN_CURRENCIES:
            names = locale._data["currency_names_plural"].get(code, {}).values()
            found |= _as_words(word for name in names for word in name.split()[-1:])
    return frozenset(found)


@cache
def units_of_time(language: str) -> frozenset[tuple[str, str]]:
    """Return each name of a unit of time, with the unit that it means, as in ("tage", "day")."""
    names = _unit_names(language, "long", ("duration-",))
    return frozenset((word, unit.split("-")[1]) for word, unit in names)


@cache
def unit_ids(language: str) -> dict[str, str]:
    """Return CLDR's id for each name and abbreviation of an everyday unit: "duration-day" for "tage"."""
    names = (one for width in ("long", "short") for one in _unit_names(language, width, _KINDS_OF_UNIT))
    return {word: unit for word, unit in reversed(list(names)) if not unit.endswith("-person")}


@cache
def currency_ids(language: str) -> dict[str, str]:
    """Return the code of each main currency, by that code and by its names and signs in the language."""
    found = {code.lower(): code for code in _MAIN_CURRENCIES}
    for locale, code in product(locales(language)[:1], _MAIN_CURRENCIES):
        names = [*_currency_names(locale, code), folded(locale.currency_symbols.get(code, code))]
        words = {word for name in names for word in name.split()}
        # Pages use the word that two countries share: "dollars", not "dollars des États-Unis".
        kin = {word for name in _currency_names(locale, _NAMESAKES.get(code, "")) for word in name.split()}
        everyday = {word for word in kin if any(own.endswith(word) for own in words)}
        for word in sorted({name.split()[-1] for name in names} | everyday):
            found.setdefault(word, code)
    return found


def _currency_names(locale: Locale, code: str) -> list[str]:
    """Return a currency's names. CLDR leaves out the plural forms of a language that has none."""
    plurals = locale._data["currency_names_plural"].get(code, {}).values()
    return [folded(name) for name in (*plurals, locale.currencies.get(code)) if name]


def _unit_names(language: str, width: str, kinds: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Yield each name of a unit of these kinds, with CLDR's id of that unit."""
    for locale in locales(language)[:1]:
        # Babel has no public way to list a locale's units.
        for unit, widths in locale._data["unit_patterns"].items():
            if unit.startswith(kinds):
                parts = (part for pattern in widths.get(width, {}).values() for part in pattern.split("{0}"))
                yield from ((word, unit) for word in _as_words(parts))


def _as_words(texts: Iterable[str]) -> set[str]:
    """Return the texts folded and trimmed, without those that have no letter."""
    return {word for one in texts if any(map(str.isalpha, word := folded(one).strip(" .")))}


@cache
def currency_marks(language: str) -> frozenset[str]:
    """Return the codes of all currencies, and the language's abbreviations for them, such as "ksh"."""
    symbols = (one for locale in locales(language)[:1] for one in locale.currency_symbols.values())
    return frozenset(folded(one) for one in (*list_currencies(), *symbols) if len(one) > 1 and one.isalpha())


@cache
def conjunctions(language: str, style: str) -> frozenset[str]:
    """Return the word that joins two items in a list of this style: "standard" for "and", or "or"."""
    lists = (locale.list_patterns[style] for locale in locales(language)[:1])
    return frozenset(folded(regex.sub(r"\{\d\}", "", one["2"])).strip() for one in lists if "2" in one) - {""}


@cache
def months(language: str) -> dict[str, int]:
    """Return each name and abbreviation of a month, with the month's number."""
    found: dict[str, int] = {}
    for locale in locales(language):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for month, name in locale.months[context][width].items():
                    if not name.isdecimal():
                        found.setdefault(folded(name).rstrip(".॰"), month)
    return found


@cache
def date_patterns(language: str) -> tuple[str, ...]:
    """Return the language's date formats as CLDR writes them, such as "d. MMMM y"."""
    return tuple(
        pattern.pattern
        for locale in locales(language)
        for pattern in (
            *(locale.date_formats[width] for width in ("long", "medium", "short")),
            *(locale.datetime_skeletons[fields] for fields in ("yMd", "yMMMM")),
        )
    )


@cache
def date_orders(language: str) -> frozenset[tuple[str, str]]:
    """Return how the language writes dates in digits that end in the year: the mark, and "dm" or "md"."""
    found = (regex.match(r"(d|m)\1?([./-]) ?(d|m)\3?\2", folded(one)) for one in date_patterns(language))
    return frozenset((one[2], one[1] + one[3]) for one in found if one)


@lru_cache(maxsize=1 << 10)
def spelt(number: int | Decimal, language: str, use: str = "cardinal") -> frozenset[str]:
    """Return a number in words, in every gender and case. `use` is "cardinal", "ordinal" or "year"."""
    forms = set()
    if engine := _engine(language):
        for name in _rule_sets(language, use):
            with suppress(RbnfError):
                forms.add("".join(engine.iter_format_number(number, name)))
    # Past its largest word a rule set falls back on digits.
    return frozenset(folded(form).strip() for form in forms if form and not regex.search(r"[\d#]", form))


@cache
def _engine(language: str) -> RbnfEngine | None:
    """Return the engine that spells out numbers in this language, or None if there is none."""
    names = (name for one in locales(language)[:1] for name in (f"{one.language}_{one.script}", one.language))
    known = RbnfEngine.get_supported_languages()
    return next((RbnfEngine.for_language(name) for name in names if name in known), None)


@cache
def _rule_sets(language: str, use: str) -> list[str]:
    """Return the names of the engine's rule sets that spell numbers for this `use`."""
    engine = _engine(language)
    wanted = {"cardinal": "cardinal|numbering(?!-year|-days)", "ordinal": "ordinal", "year": "numbering-year"}
    public = (name for name, rules in engine.rulesets.items() if not rules.is_private) if engine else ()
    return [name for name in public if regex.match(f"spellout-(?:{wanted[use]})", name)]
