"""A replicate must be new evidence. A repeated haystack would be asked once and counted twice."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

from crossneedle.design.fillers import Arrangement
from crossneedle.design.paper.needles import Needles
from crossneedle.domain.errors import UserError
from crossneedle.domain.trials import Layout


def refuse_repeated_haystacks(
    size: int,
    clusters: Mapping[Layout, tuple[str, Arrangement]],
    pairs: Sequence[tuple[str, str]],
    needles: Mapping[str, Needles],
) -> None:
    """`clusters` has the same one of each cluster's layouts in every replicate, with its entity."""
    alike = defaultdict(list)
    for layout, (entity, arrangement) in clusters.items():
        articles = tuple((article, arrangement.coins.get(article)) for article in arrangement.articles(size))
        alike[layout.conflict, layout.values, entity, articles].append(layout.replicate)
    repeats = [
        (later, earlier)
        for (category, *_), replicates in alike.items()
        for earlier, later in combinations(replicates, 2)
        for pair in pairs
        if all(
            needles[tag].categories[category].wording(earlier)
            == needles[tag].categories[category].wording(later)
            for tag in pair
        )
    ]
    if repeats:
        later, earlier = min(repeats)
        raise UserError(
            f"Size {size:,} leaves so little room for fillers that replicate {later} repeats a haystack of "
            f"replicate {earlier}, whose answer would count twice.\n"
            f"Use a larger size, set `replicates: {later - 1}`, or add `more_wordings` to the needle files."
        )
