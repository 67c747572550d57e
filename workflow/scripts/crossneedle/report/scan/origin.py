"""Say in a report where extracted facts came from and what they leave untested."""

from collections.abc import Iterator

from crossneedle.design.study import Design
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.report.words import counted, language_name, listed, pair_names

_MOST_NAMED = 30


def how_facts_were_found(facts: ConflictSet) -> Iterator[str]:
    """Yield a paragraph for the methods, if the facts are a scan's or a copy of its table."""
    if not facts.is_from_pages:
        return
    pages = counted(len({conflict.page for conflict in facts.conflicts}), "page")
    real = sum(bool(conflict.real_values) for conflict in facts.conflicts)
    exception = f" In {real:,} the pages really disagree, and the two values are their own." if real else ""
    yield (
        f"The facts are numbers and dates that a scan found on {pages} and their translations, whose "
        f"passages it paired with a multilingual embedding model. Two false values took each one's place."
        f"{exception}"
    )


def untested_languages(design: Design) -> Iterator[str]:
    """Yield a sentence on the study's languages, and one on its other pairs, that no fact compares."""
    facts, settings = design.corpus.conflicts, design.settings
    if not facts.was_extracted:
        return
    lacking = settings.pairs_not_asked(facts)
    tested = {language for pair in settings.language_pairs() if pair not in lacking for language in pair}
    if languages := [language_name(tag) for tag in settings.languages if tag not in tested]:
        yield f"Not tested at all, for want of a fact: {listed(languages, _MOST_NAMED)}."
    if pairs := list(filter(tested.issuperset, lacking)):
        yield f"Not tested against each other, for want of a fact in both: {pair_names(pairs, _MOST_NAMED)}."
