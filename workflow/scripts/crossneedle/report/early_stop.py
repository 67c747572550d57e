"""Word what a reader must know of a study that its gate stopped early."""

from crossneedle.analysis.early_stop import EarlyStop
from crossneedle.report.words import counted

ADVICE = (
    "It ended as soon as its answers looked decisive. The gate's bounds allow for that. Other tests and "
    "intervals do not, and are left out. Run without `stop_early` to get them: only the rest is asked."
)
METHOD = (
    "Facts were asked in a seeded order and in growing rounds, until the gate's verdict was known. Its "
    "bounds come from betting, and hold however often they are read. Tests, intervals and fits for a fixed "
    "number of facts would not hold after such a stop, and none is given."
)


def facts_asked(stop: EarlyStop) -> str:
    """Return how many facts were asked, as in "24 of 400 facts"."""
    return f"{stop.facts:,} of {counted(stop.facts_at_hand, 'fact')}"


def queries_asked(stop: EarlyStop) -> str:
    """Return how many queries were asked, as in "288 of 4,800 queries"."""
    return f"{stop.queries:,} of {counted(stop.queries_at_hand, 'query', 'queries')}"


def _how_far(stop: EarlyStop) -> str:
    """Return the queries that were asked, and the facts unless each was asked in some row."""
    is_every_fact = stop.facts == stop.facts_at_hand
    return queries_asked(stop) if is_every_fact else f"{facts_asked(stop)} and {queries_asked(stop)}"


def stop_notice(stop: EarlyStop) -> str:
    """Return the sentences that the page, the summary and every figure and LaTeX table carry."""
    return (
        f"Stopped early, after {_how_far(stop)}: estimates lean outward, away from the limit. "
        "Only the gate's verdict is claimed."
    )


def gate_note(stop: EarlyStop | None) -> str:
    """Return the paragraph of gate.md on how far a gate with `stop_early` went."""
    if stop is None:
        return "The gate did not stop early: it asked every fact."
    return (
        f"The gate stopped early, after {_how_far(stop)}. The bounds allow for that. "
        "The estimates before them lean outward, away from the limit."
    )
