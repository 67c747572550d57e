"""The experiment of Östling and Kurfalı as a source of conflicts: all that sets it apart from facts.

Its haystacks are built in design/paper.py, from the language files that design/needles.py reads.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, ClassVar

from crossneedle.config.conflicts import ConflictSource, LayoutCounts
from crossneedle.config.design import ALL_LAYOUTS, DEFAULT_LANGUAGES, DesignSettings
from crossneedle.domain.conflicts import NO_FACTS, ConflictSet
from crossneedle.domain.evidence import LAYOUTS

_CONFLICTING_LAYOUTS = 24


class PaperSource(ConflictSource):
    """Four categories of needles, in each of which two articles give one job to two of three people."""

    keys = ()
    # The schema's own defaults are the paper's.
    defaults: ClassVar[Mapping[str, Any]] = {}
    usual_prompt = "name_only"
    unit = LAYOUTS
    placement = "needles"
    needs_language_files = True
    can_be_packed = False
    depends_on = frozenset()

    def languages(self) -> list[str]:
        """Return the paper's five languages."""
        return list(DEFAULT_LANGUAGES)

    def read(self, languages: Collection[str], seed: int) -> ConflictSet:
        """Return no facts: the experiment words a conflict for each layout, from the language files."""
        return NO_FACTS

    def layout_counts(self, design: DesignSettings) -> LayoutCounts:
        """Count the chosen layouts (who is named in each article) that conflict, and those that agree."""
        layouts = ALL_LAYOUTS if design.layouts == "all" else design.layouts
        conflicting = min(layouts, _CONFLICTING_LAYOUTS)
        return LayoutCounts(conflicting, layouts - conflicting)

    def faults_in(self, design: DesignSettings) -> Iterator[str]:
        """Yield a message for each key that only a study of facts can use."""
        fix = "Remove it, or name other conflicts, as in `conflicts: starter`."
        if 0 in design.sizes:
            yield f"sizes: 0 is the sources alone, and the paper's needles stand in articles. {fix}"
        if design.depths:
            yield f"depths: the paper's needles stand where their articles do. {fix}"
        if "comprehension" in design.haystacks:
            yield f"haystacks: `comprehension` sets one fact's passage beside another's. {fix}"
        if design.is_packed:
            yield (
                "conflicts_per_haystack: the paper's conflicts all have the same three names, so no two "
                f"can share a haystack. {fix}"
            )
