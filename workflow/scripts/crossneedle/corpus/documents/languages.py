"""Choose the languages of a folder that a study reads, what it calls them, and which it compares."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

from crossneedle.domain.vocabulary import SOURCE_LANGUAGE

MOST_FOR_ALL_PAIRS = 6
_REGION = re.compile(r"-([A-Z]{2}|[0-9]{3})$")
# It writes numbers and dates as plain English does.
_USUAL_ENGLISH = "eng-US"


def leading_language(counts: Mapping[str, int]) -> str:
    """Return the language that the others translate: English, or else the one with most pages."""
    return min(counts, key=lambda tag: (not tag.startswith(SOURCE_LANGUAGE), -counts[tag], tag))


def study_tags(found: Collection[str], wanted: Collection[str]) -> dict[str, str]:
    """Return what a study of the languages `wanted` calls each of those `found` in a folder.

    The only variety of a language also goes by the tag without its region, so that `pt` finds pt-BR.
    """
    plain = {tag: _REGION.sub("", tag) for tag in found}
    varieties = Counter(plain.values())

    def goes_without_region(tag: str) -> bool:
        return (
            varieties[plain[tag]] == 1
            and tag not in wanted
            and (plain[tag] in wanted or tag == _USUAL_ENGLISH)
        )

    return {tag: plain[tag] if goes_without_region(tag) else tag for tag in found}


def around_the_leading(languages: Collection[str], counts: Mapping[str, int]) -> list[tuple[str, str]]:
    """Return the leading one of `languages` with each other, as those pairs share the most facts."""
    leading = leading_language({tag: counts.get(tag, 0) for tag in languages})
    return [(leading, tag) for tag in languages if tag != leading]
