"""Put measured changes into words and table cells. The topics on cures and on models share these."""

import math
from collections.abc import Iterable, Iterator

from crossneedle.analysis.tradeoffs import Effect, MeasuredChange, Tradeoff
from crossneedle.report.phrases import name_of
from crossneedle.report.words import GAP_IS, interval, listed, number, pair_names

MEASURES = {
    "gap": "Language gap",
    "disclosed": "Conflicts disclosed",
    "false_alarms": "False alarms",
    "lost": "Answers lost",
    "tokens": "Tokens",
}
MEASURES_MEAN = (
    f"{GAP_IS} Disclosed: answers that give both values of a conflict and prefer neither, which no unjudged "
    "answer is taken to do. Lost: no answer, or neither value. All are per 100 answers."
)


def title_of(change: MeasuredChange) -> str:
    """Return what changed, as in "Language gap: English over German" or "Answers lost"."""
    pair = name_of(change.finding) if change.measure == "gap" else _pair_of(change)
    return MEASURES[change.measure] + (f": {pair}" if pair else "")


def _pair_of(change: MeasuredChange) -> str:
    """Return the language pair of a change, as in "English–German", or "" if it covers all pairs."""
    return pair_names([(change.finding.l1, change.finding.l2)]) if change.finding.l1 else ""


def scale_of(change: MeasuredChange) -> int:
    """Return what a change's numbers are multiplied by for a reader: tokens are counts, the rest per 100."""
    return 1 if change.measure == "tokens" else 100


def number_cells(change: MeasuredChange) -> tuple[str, str, str]:
    """Return as text the value before, the value after, and their difference with its interval."""
    finding, scale = change.finding, scale_of(change)
    is_small_share = change.measure not in ("gap", "tokens") and max(change.before, change.after) < 0.1
    digits = 1 if is_small_share else 0
    difference = ("+" if round(scale * finding.value, digits) > 0 else "") + number(
        scale * finding.value, digits
    )
    if not math.isnan(finding.ci_low):
        difference += f" ({interval(scale * finding.ci_low, scale * finding.ci_high, digits)})"
    return number(scale * change.before, digits), number(scale * change.after, digits), difference


def by_measure(tried: Iterable[Tradeoff]) -> Iterator[list[tuple[Tradeoff, MeasuredChange]]]:
    """Yield the changes of each measure and language pair together, the largest gaps first.

    All gaps of one pair face the language that leads it at the baseline, over all of `tried`.
    """
    groups: dict[tuple[str, str, str], list[tuple[Tradeoff, MeasuredChange]]] = {}
    for one in tried:
        for change in one.changes:
            groups.setdefault((change.measure, change.finding.l1, change.finding.l2), []).append(
                (one, change)
            )
    leads = {key: sum(change.before for _, change in own) / len(own) for key, own in groups.items()}
    for key in sorted(groups, key=lambda key: (list(MEASURES).index(key[0]), -abs(leads[key]), key)):
        leader = key[2] if leads[key] < 0 else key[1]
        yield [(one, change.facing(leader)) for one, change in groups[key]]


def _side_effects(tradeoff: Tradeoff) -> list[tuple[str, bool]]:
    """Return a clause for each harm other than to a gap, and whether it is shown."""
    loses = tradeoff.of("lost", "worse") or tradeoff.of("gap", "may be due to lost answers")
    return [
        ("discloses fewer conflicts", bool(tradeoff.of("disclosed", "worse"))),
        ("raises more false alarms", bool(tradeoff.of("false_alarms", "worse"))),
        ("loses more answers", bool(loses)),
    ]


def price_of(tried: Iterable[Tradeoff]) -> str:
    """Return the harms other than to a gap that any of `tried` shows, as in "loses more answers", or ""."""
    return listed(dict.fromkeys(text for one in tried for text, holds in _side_effects(one) if holds))


def effects_of(tradeoff: Tradeoff) -> str:
    """Return what is shown to change, as in "discloses more conflicts, but loses more answers"."""
    pairs = tradeoff.pair_count

    def on_gaps(verb: str, effect: Effect) -> tuple[str, bool]:
        count = len(tradeoff.of("gap", effect))
        return f"{verb} the gap" + (f" for {count} of {pairs} language pairs" if pairs > 1 else ""), count > 0

    gains = [
        on_gaps("narrows", "better"),
        ("discloses more conflicts", tradeoff.of("disclosed", "better")),
        ("raises fewer false alarms", tradeoff.of("false_alarms", "better")),
        ("loses fewer answers", tradeoff.of("lost", "better")),
    ]
    harms = [
        on_gaps("reverses", "reversed"),
        on_gaps("may reverse", "may be reversed"),
        on_gaps("widens", "worse"),
        *_side_effects(tradeoff),
    ]
    good, bad = (listed((text for text, holds in said if holds), len(said)) for said in (gains, harms))
    if good and bad:
        return f"{good}, but {bad}"
    return good or (f"only {bad}" if bad else "shows no gain")
