"""Report the facts and the cost at which a fair system passes a study's gate nine times in ten."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from crossneedle.analysis.fair_systems import FairSystem, fair_systems
from crossneedle.analysis.gate_power import WANTED_CHANCE, GateSimulation, asks_blanks, pair_shapes
from crossneedle.analysis.power import Simulation
from crossneedle.config.schema import Study
from crossneedle.config.targets import GateSettings
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.inference.backends.openai.prices import usd
from crossneedle.inference.forecast.terminal import aligned, wrapped
from crossneedle.inference.forecast.totals import Bill, StudyBill
from crossneedle.report.gate import limits_sentence
from crossneedle.report.groups import NEW_GROUPS_ONLY, oversized_group, why_it_slows
from crossneedle.report.words import counted, listed, one_line, pair_names, percent

_KEYS = ("prompt_language", "shared_noise", "conflict_spread", "no_value", "unknown")


@dataclass(frozen=True)
class GateRow:
    """The row `gate` of power.tsv: what the hardest kind of fair system needs, in all language pairs."""

    units: int
    chance: float
    units_needed: int | None = None
    groups: int | None = None
    groups_needed: int | None = None
    calls: int | None = None
    prompt_tokens: int | None = None
    usd: float | None = None
    expected_calls: int | None = None
    expected_usd: float | None = None


class GateAdvice:
    """What the target `power` says of a study's gate."""

    def __init__(
        self, study: Study, gate: GateSettings, design: Simulation, facts: ConflictSet, bill: StudyBill | None
    ) -> None:
        self._study, self._gate, self._design, self._facts, self._bill = study, gate, design, facts, bill
        self._units = len(facts.conflicts) or study.replicates
        self._noun = design.grows_by.removesuffix("s")
        self._group_sizes = Counter(one.cluster for one in facts.conflicts)
        self._has_groups = len(self._group_sizes) < len(facts.conflicts)
        self._pairs = pair_shapes(study, facts)
        self._bar = self._what_bars_a_pass()
        if not self._bar:
            self._simulation = self._simulation_of(facts)
            systems = fair_systems(study.power, gate, study.unit, asks_blanks(study, facts))
            self._needs = {system: self._simulation.needed(system) for system in systems}
            self._hardest = max(reversed(systems), key=lambda system: self._needs[system] or math.inf)
            self._needed = self._needs[self._hardest]

    def row(self) -> GateRow:
        """Return the advice as numbers."""
        if self._bar:
            return GateRow(self._units, 0.0)
        whole = self._cost(self._needed)
        early = self._cost_if_stopped(self._hardest) if self._gate.stop_early else None
        return GateRow(
            self._units,
            self._chance(self._hardest),
            self._needed,
            self._groups(self._units),
            self._groups(self._needed),
            calls=round(whole.calls) if whole else None,
            prompt_tokens=round(whole.prompt_tokens) if whole else None,
            usd=_dollars(whole),
            expected_calls=round(early.calls) if early else None,
            expected_usd=_dollars(early),
        )

    def lines(self) -> Iterator[str]:
        """Yield the advice in words, with a table of what each kind of fair system needs."""
        yield wrapped(f"The gate. {limits_sentence(self._gate)}")
        if self._bar:
            yield wrapped(self._bar)
            return
        yield from map(wrapped, self._assumptions())
        yield from ("", *self._table(), "")
        notes = (
            self._conclusion(),
            *self._on_blanks(),
            *self._further_costs(),
            *self._short_pairs(),
            *self._on_groups(),
        )
        yield from map(wrapped, notes)

    def _what_bars_a_pass(self) -> str | None:
        """Return why no system can pass, if the questions' languages keep some row from it."""
        for pair, shape in self._pairs.items():
            own = len(set(pair) & set(self._study.asked_in(*pair)))
            if own == 1 or not shape.clusters or (not own and self._gate.max_question_pull):
                return (
                    f"No system can pass, with any number of {self._noun}s, since {pair_names([pair])} is "
                    "not asked in both of its languages. Set `prompt_languages: pair`."
                )
        return None

    def _simulation_of(self, facts: ConflictSet) -> GateSimulation:
        """Return the simulation of the study's gate on these facts."""
        pairs = Counter(pair_shapes(self._study, facts).values())
        return GateSimulation(
            self._study, self._gate, self._design, pairs, len(facts.conflicts) or self._units
        )

    def _chance(self, system: FairSystem) -> float:
        """Return how often a system passes at hand, rounded down so that too little never looks enough."""
        return math.floor(100 * self._simulation.chance(system, self._units) + 1e-9) / 100

    def _groups(self, facts: int | None) -> int | None:
        """Return how many groups like those at hand hold so many facts, or None if there are no groups."""
        return math.ceil(facts * len(self._group_sizes) / self._units) if facts and self._has_groups else None

    def _size(self, units: int) -> str:
        """Write a number of units, as groups where facts have them."""
        groups, size = self._groups(units), counted(units, self._noun)
        return f"{counted(groups, 'group')} ({size})" if groups else size

    def _cost(self, units: int | None) -> Bill | None:
        """Return the cost of the answers in a design of so many units, if both are known."""
        return self._bill.answers.times(units / self._units) if self._bill and units else None

    def _cost_if_stopped(self, system: FairSystem) -> Bill | None:
        """Return the expected cost under `stop_early`, with the units at hand or else with those needed."""
        if not self._needed:
            return None
        whole = self._cost(units := max(self._needed, self._units))
        return whole and whole.times(self._simulation.share_asked(system, units))

    def _assumptions(self) -> Iterator[str]:
        """Yield sentences on what a fair system is taken to be."""
        rows, varied = self._simulation.rows, list(self._needs)[-1]
        keys = {key: getattr(varied, key) for key in _KEYS} | {"decisive": self._study.power.decisive}
        yield (
            f"A fair system has a true gap of 0, and {f'all {rows:,} rows' if rows > 1 else 'one row'} must "
            "pass. The last kind below follows the keys of `power`: "
            f"{', '.join(f'{key} {value:g}' for key, value in keys.items())}."
        )
        if self._gate.max_question_pull:
            yield "For `max_question_pull`, it is taken not to prefer the question's language."
        if varied.both:
            yield f"For `min_both`, it is taken to leave {percent(varied.both)} of its answers open."

    def _table(self) -> list[str]:
        """Return a line for each kind of fair system, under headings. Empty columns are left out."""
        rows = []
        for system, needed in self._needs.items():
            groups, cost = self._groups(needed), self._cost(needed)
            size = f"{needed:,}" if needed else f"over {self._design.most_units:,}"
            rows.append(
                {
                    "A fair system that": system.habit,
                    "passes now": f"{self._chance(system):.0%}",
                    f"{self._noun}s for {WANTED_CHANCE:.0%}": size,
                    "groups": f"{groups:,}" if groups else "",
                    "calls": f"~{cost.calls:,.0f}" if cost else "",
                    "prompt tokens": f"~{cost.prompt_tokens:,.0f}" if cost else "",
                    "USD": f"~{cost.usd:,.2f}" if cost and cost.usd is not None else "",
                }
            )
        headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
        return aligned([headings, *([row[heading] for heading in headings] for row in rows)])

    def _conclusion(self) -> str:
        """Return the size and the cost that serve every kind of fair system, set against what is at hand."""
        if not self._needed:
            return (
                f"Not even {counted(self._design.most_units, self._noun)} would pass a fair system that "
                f"{self._hardest.habit} nine times in ten. Widen the limit, or lower `unknown` under `power` "
                "if your system has fewer failed and unjudged answers."
            )
        cost = self._cost(self._needed)
        needs = f"To pass nine times in ten, a fair system needs {self._size(self._needed)}"
        needs += f", which take about {_in_words(cost)}." if cost else "."
        if self._needed <= self._units:
            return f"{needs} You have enough: {self._size(self._units)}."
        more = self._size(self._needed - self._units)
        return f"{needs} You have too few: {self._size(self._units)}. Add {more} like these."

    def _on_blanks(self) -> Iterator[str]:
        """Yield a sentence on what blanks as questions do to the advice, if the study asks any."""
        if asks_blanks(self._study, self._facts):
            yield (
                "The questions are blanks, so a fair system is taken not to prefer their language. One that "
                "does needs more facts, and cannot pass if it does so by as much as the limit. Name a "
                "`writer` to avoid that."
            )

    def _further_costs(self) -> Iterator[str]:
        """Yield sentences on what stopping early saves, and on the calls that the table leaves out."""
        if not self._needed or not self._bill:
            return
        if self._gate.stop_early:
            costs = ((self._cost_if_stopped(system), system) for system in list(self._needs)[1:])
            each = "; ".join(f"{_in_words(cost)} if it {system.habit}" for cost, system in costs if cost)
            size = self._size(max(self._needed, self._units))
            yield f"With `stop_early` and {size}, a fair system is expected to take about {each}."
        yield "Costs cover all `models`, the controls and each strategy's steps, whether stored or not."
        if self._study.writer or self._study.translator:
            yield "Writing questions and translating facts come on top: `plan` counts those calls."
        if judge := self._bill.judge:
            yield f"The judge adds at most about {_in_words(judge.times(self._needed / self._units))}."

    def _short_pairs(self) -> Iterator[str]:
        """Yield a sentence on the language pairs that have too few facts, if some facts lack a language."""
        if untested := [pair for pair in self._study.language_pairs() if pair not in self._pairs]:
            yield (
                f"This leaves out the pairs that have no fact: {pair_names(untested)}. The gate cannot pass "
                "until they have as many, or `languages` or `pairs` leaves them out."
            )
        facts = {pair: shape.facts for pair, shape in self._pairs.items()}
        if min(facts.values()) >= len(self._facts.conflicts) or (self._needed or 0) <= self._units:
            return
        # With as many facts in each, the pair with the largest group would be the last to pass.
        slowest = max(self._pairs.values(), key=lambda shape: (shape.largest, -shape.facts))
        even = GateSimulation(self._study, self._gate, self._design, {slowest: len(facts)}, slowest.facts)
        if (each := even.needed(self._hardest)) and each > min(facts.values()):
            short = sorted((count, pair) for pair, count in facts.items() if count < each)
            named = listed(f"{pair_names([pair])} has {count:,}" for count, pair in short)
            yield (
                f"Not every fact has every language. It would also do to have {counted(each, 'fact')} in "
                f"each language pair, but {named}. Add facts there, or choose fewer `languages` or `pairs`."
            )

    def _on_groups(self) -> Iterator[str]:
        """Yield sentences on groups, and on what would do without the weight of an oversized one."""
        if not self._has_groups:
            return
        yield NEW_GROUPS_ONLY
        if found := oversized_group(self._group_sizes):
            name, usual = found
            kept = _thinned(self._facts, usual)
            is_whole = not kept.pairs_without_fact(list(self._pairs)) or self._study.translator
            needed = self._simulation_of(kept).needed(self._hardest) if is_whole else None
            if needed and needed < (self._needed or math.inf):
                yield (
                    f"{why_it_slows(one_line(name), self._group_sizes[name])} Keep {counted(usual, 'fact')} "
                    f"of each group at most: then {counted(needed, 'fact')} would do, and you would have "
                    f"{len(kept.conflicts):,}."
                )


def _thinned(facts: ConflictSet, most: int) -> ConflictSet:
    """Return the `most` facts of each group that have the most languages."""
    taken: Counter[str] = Counter()
    kept = set()
    for fact in sorted(facts.conflicts, key=lambda fact: -len(fact.wordings)):
        taken[fact.cluster] += 1
        if taken[fact.cluster] <= most:
            kept.add(fact.id)
    return facts.limited(kept, None, 0)


def _dollars(bill: Bill | None) -> float | None:
    """Return a cost as a cell of power.tsv, if it is known."""
    return None if bill is None or bill.usd is None else round(bill.usd, 4)


def _in_words(bill: Bill) -> str:
    """Write a cost as in "900 calls, 50,000 prompt tokens and USD 1.25"."""
    parts = [counted(round(bill.calls), "call"), counted(round(bill.prompt_tokens), "prompt token")]
    return listed(parts if bill.usd is None else [*parts, usd(bill.usd)])
