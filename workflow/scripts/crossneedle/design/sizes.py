"""Which sizes a corpus can serve."""

from collections.abc import Collection, Iterable
from itertools import groupby

from crossneedle.design.fillers import Arrangement
from crossneedle.domain.errors import UserError

_LEAST_FILL_PERCENT = 80
_MOST_SIZES_TRIED = 2000


def check_sizes(
    sizes: Iterable[int], arrangements: Collection[Arrangement], words: Collection[int], sources: str
) -> None:
    """`words` holds the length of each article of the corpus."""
    for size in sizes:
        if _works(size, arrangements):
            continue
        hosts = max(arrangement.host_words for arrangement in arrangements)
        reached = min(arrangement.size_reached(size) for arrangement in arrangements)
        cause = (
            f"the {sources} alone take {hosts:,} words"
            if size < hosts
            else f"its whole articles fill only {reached:,} words, under {_LEAST_FILL_PERCENT}% of it"
        )
        raise UserError(
            f"Size {size:,} does not work with this corpus: {cause}.\n"
            f"Set `sizes` within {_working_ranges(arrangements, words)}, or use another corpus."
        )


def _works(size: int, arrangements: Iterable[Arrangement]) -> bool:
    return all(
        arrangement.host_words <= size and 100 * arrangement.size_reached(size) >= _LEAST_FILL_PERCENT * size
        for arrangement in arrangements
    )


def _working_ranges(arrangements: Collection[Arrangement], words: Collection[int]) -> str:
    smallest = max(arrangement.host_words for arrangement in arrangements)
    largest = sum(words) * 100 // _LEAST_FILL_PERCENT
    # The room left over is less than one article, so from here up it is always under a fifth of the size.
    sure_from = min(max(smallest, max(words) * 100 // (100 - _LEAST_FILL_PERCENT)), largest)
    step = max(1, (sure_from - smallest) // _MOST_SIZES_TRIED)
    tried = [*range(smallest, sure_from, step), sure_from, largest]
    runs = [list(run) for works, run in groupby(tried, lambda size: _works(size, arrangements)) if works]
    shown = runs if len(runs) <= 3 else [runs[0], runs[-1]]
    return " or ".join(f"{run[0]:,} to {run[-1]:,}" for run in shown)
