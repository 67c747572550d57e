"""Write names, numbers and conditions in the same way in figures, tables and sentences."""

import functools
import math
import re
from collections.abc import Iterable

from crossneedle.analysis.findings import win_share
from crossneedle.domain.factors import FACTORS, SIZE, Condition, Factor
from crossneedle.io.languages import english_name

# What a terminal obeys, and what reorders the text around it. Joiners and direction marks are spelling.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MOST_LISTED = 4
# The factors whose levels are set against each other, in the order of their sections.
COMPARED = tuple(factor for factor in reversed(FACTORS) if factor is not SIZE)

GAP_IS = (
    "Of the answers that give a value, the gap is the share that follow the first language less the share "
    "that follow the second."
)
INTERVALS_HOLD = "The intervals hold for all rows together, whichever way unjudged answers went."

language_name = functools.cache(english_name)


def inert(text: str) -> str:
    """Return `text` with its control characters spelled out. Tabs and line breaks stay."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """Return `text` with all its control characters spelled out, tabs and line breaks too."""
    return inert(text).replace("\n", r"\n").replace("\t", r"\t")


def capitalised(text: str) -> str:
    """Return `text` with a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Return a count with its noun, as in "1 fact" or "1,200 facts"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], most: int = _MOST_LISTED) -> str:
    """Join items as in "a, b and c". More than `most` are cut short, as in "a, b, c and 7 more"."""
    shown = list(items)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def percent(part: float, whole: float = 1) -> str:
    """Write `part` of `whole` as a percentage. Only what is exactly 0% or 100% is written so."""
    share = 100 * part / whole
    if 0 < share < 0.05 or 99.95 <= share < 100:
        return "under 0.1%" if share < 1 else "over 99.9%"
    return f"{share:.1f}%" if 0 < share < 9.95 or 99.5 <= share < 100 else f"{share:.0f}%"


def short_percent(part: float, whole: float) -> str:
    """Write a percentage with "<" and ">" in place of words, for the little room beside a bar."""
    return percent(part, whole).replace("under ", "<").replace("over ", ">")


def number(value: float, digits: int = 1) -> str:
    """Write a number to so many decimals, with a true minus sign."""
    return f"{value:z.{digits}f}".replace("-", "−")


def interval(low: float, high: float, digits: int = 1) -> str:
    """Write two numbers as in "−0.3 to 1.2"."""
    return f"{number(low, digits)} to {number(high, digits)}"


def per_hundred(gap: float) -> str:
    """Write a gap in percentage points. Only zero is written as 0."""
    return number(100 * gap, 0 if gap == 0 or abs(gap) >= 0.01 else 1 if abs(gap) >= 0.001 else 2)


def in_points(gap: float) -> str:
    """Write a gap with its unit, as in "1 point" or "12 points"."""
    size = per_hundred(gap)
    return f"{size} {'point' if size.removeprefix('−') == '1' else 'points'}"


def gap_interval(low: float, high: float) -> str:
    """Write the two ends of a gap's interval in points, without the unit."""
    return f"{per_hundred(low)} to {per_hundred(high)}"


def pair_names(pairs: Iterable[tuple[str, str]], most: int = _MOST_LISTED) -> str:
    """List language pairs, as in "German–English and German–Russian"."""
    return listed((f"{language_name(l1)}–{language_name(l2)}" for l1, l2 in pairs), most)


def p_value(p: float | None) -> str:
    """Write a p-value to three decimals, rounded up so that none looks surer than it is."""
    return "" if p is None else "<0.001" if p < 0.001 else f"{math.ceil(round(1000 * p, 3)) / 1000:.3f}"


def chance(estimate: float) -> str:
    """Write a posterior probability as a percentage. A few thousand draws never show 0% or 100%."""
    return percent(min(max(estimate, 0.0001), 0.9999))


def share_of(log_odds: float) -> str:
    """Write log-odds as the percentage of wins that goes with them."""
    return chance(win_share(log_odds))


def noun(factor: Factor) -> str:
    """Return a factor's name in a sentence, as in "name script"."""
    return factor.name.replace("_", " ")


def level_name(factor: Factor, level: int | str) -> str:
    """Return a factor's level in a sentence, as in "1,000 words" or "the prompt warned"."""
    return "sources alone" if level == 0 else one_line(factor.phrase.format(level))


def describe(condition: Condition, shown: Iterable[Factor]) -> str:
    """Return a condition's levels of these factors, as in "1,000 words, prompt warned, native names"."""
    return ", ".join(level_name(factor, condition[factor.name]).removeprefix("the ") for factor in shown)


def setting(condition: Condition) -> str:
    """Return a sentence on the levels besides the size, as in "Prompt: open; name script: latin."."""
    return (
        capitalised("; ".join(f"{noun(factor)}: {condition[factor.name]}" for factor in condition.named))
        + "."
    )
