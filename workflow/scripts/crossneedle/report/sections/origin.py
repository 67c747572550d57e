"""The posterior bias by origin of model."""

from collections.abc import Iterator

from crossneedle.figures.estimates import estimates_in, strongest_first
from crossneedle.figures.results import Condition
from crossneedle.figures.words import one_line
from crossneedle.report.blocks import Block, Section, Table, picture, warnings
from crossneedle.report.reading import Reading
from crossneedle.report.sections.listings import ESTIMATE_COLUMNS, estimate_row

_FILE = "posteriors/bias_by_origin.tsv"


def blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    estimates = estimates_in(results.table(_FILE, condition))
    if not estimates:
        return
    yield from picture(reading, "origins", condition)
    yield from warnings(reading, "origin", condition)
    overall = strongest_first(results.table("posteriors/bias.tsv", condition))
    order = {each.pair: (index, each.l1) for index, each in enumerate(overall)}
    members = results.by_origin(condition)
    compared = {
        f"{first}-{second}": [*members[first], *members[second]] for first in members for second in members
    }
    rows = []
    for estimate in sorted(estimates, key=lambda each: order[each.pair]):
        facing, origin = estimate.facing(order[estimate.pair][1]), estimate.origin or ""
        models = compared[origin] if estimate.difference else members[origin]
        rows.append(estimate_row(reading, condition, facing, models, [facing.name, one_line(origin)]))
    explanation = "Two origins joined by a hyphen stand for the first one's bias minus the second one's."
    yield Table("Estimates by origin", ["Bias of", "Origin", *ESTIMATE_COLUMNS], rows, explanation, _FILE)


SECTION = Section("origin", "Origins side by side", "Origins", blocks)
