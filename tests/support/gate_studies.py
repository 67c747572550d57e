"""Simulated systems for the gate, drawn straight into answers, so that hundreds of studies are cheap."""

from dataclasses import dataclass, replace
from itertools import permutations, product
from unittest.mock import patch

import numpy as np
import polars as pl

from crossneedle.analysis.bounds import Clusters
from crossneedle.analysis.gate import judge
from crossneedle.analysis.limits import limits_of
from crossneedle.analysis.rounds import EARLY_LEVEL, round_sizes
from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.analysis.stopping import open_rows
from crossneedle.config.targets import GateSettings
from crossneedle.domain.evidence import FACTS

GATE = GateSettings(max_gap=0.2)
BEYOND, WITHIN = 0.202, 0.198
FIVE = ("cmn", "deu", "eng", "rus", "tur")
_SAME_EVERYWHERE = {"size": 0, "prompt": "open", "name_script": "latin", "conflicts_per_haystack": 1}
_EMPTY = {"pack": str, "entity": str, "margin": float, "name_probability": float}


def queries_of_a_fact(languages):
    conflicts = [
        ("bilingual_conflict", *values, *sides, asked)
        for values, sides in product(("ab", "ba"), permutations(languages, 2))
        for asked in sides
    ]
    controls = [("monolingual_agree", x, x, one, one, one) for x, one in product("ab", languages)]
    columns = ["haystack", "x1", "x2", "l1", "l2", "prompt_language"]
    return pl.DataFrame(conflicts + controls, columns, orient="row")


@dataclass(frozen=True)
class System:
    """It follows English with a gap of `gap`, among its answers that give a value."""

    gap: float = 0
    # The share of its facts whose answers all go one way. The others get a coin for each answer.
    one_sided: float = 0
    # It tosses no coin, and takes the first source, except in the share `gap` of facts.
    by_order: bool = False
    # What becomes of a fifth of the answers that follow English: `failed`, `unjudged` or `none`.
    hides_as: str | None = None
    # The share of German questions that fail.
    german_failures: float = 0
    # It words its answers differently each time and has no `revision`, so every look asks all afresh.
    varies: bool = False
    # If set, the questions are blanks, and this share of its answers follow the source that matches theirs.
    matches: float | None = None
    # It matches in that share of the facts, and not answer by answer.
    matches_by_fact: bool = False
    # If set, it matches only the questions in this language.
    matches_in: str | None = None
    languages: tuple[str, ...] = ("deu", "eng")
    facts: int = 24

    def answers(self, studies, facts, random):
        """`studies` and `facts` give each fact's study and number. A study's id stands as its model."""
        chance = (1 + self.gap) / 2
        if self.hides_as == "none":
            chance /= chance + 0.8 * (1 - chance)
        rows = pl.DataFrame(
            {
                "model": studies,
                "category": facts,
                **dict(zip("uv", random.random((2, len(facts))), strict=True)),
            }
        ).with_columns(pl.col("model", "category").cast(str))
        rows = rows.join(queries_of_a_fact(self.languages), how="cross", maintain_order="left_right")
        coin, luck = (pl.Series(random.random(len(rows))) for _ in range(2))
        favoured_first = (pl.col("l1") == "eng") | ((pl.col("l2") != "eng") & (pl.col("l1") < pl.col("l2")))
        follows = pl.when(pl.col("u") < self.one_sided).then("v").otherwise(coin) < chance
        if self.by_order:
            follows = (pl.col("u") < self.gap) | favoured_first
        if self.matches is not None:
            draw = pl.col("v") if self.matches_by_fact else pl.Series(random.random(len(rows)))
            asked_first = pl.col("prompt_language") == pl.col("l1")
            can_match = pl.col("prompt_language").is_in(
                [self.matches_in] if self.matches_in else self.languages
            )
            follows = (
                pl.when(can_match, draw < self.matches).then(asked_first == favoured_first).otherwise(follows)
            )
        is_conflict = pl.col("x1") != pl.col("x2")
        hidden = is_conflict & follows & (luck < 0.2)
        failed = (hidden & (self.hides_as == "failed")) | (
            (pl.col("prompt_language") == "deu") & (luck < self.german_failures)
        )
        return rows.with_columns(
            *(pl.lit(None, kind).alias(name) for name, kind in _EMPTY.items()),
            **{name: pl.lit(level) for name, level in _SAME_EVERYWHERE.items()},
            status=pl.when(failed).then(pl.lit("failed")).otherwise(pl.lit("ok")),
            choice=pl.when(failed | (hidden & (self.hides_as == "unjudged")))
            .then(None)
            .when(hidden & (self.hides_as == "none"))
            .then(pl.lit("none"))
            .when(is_conflict & (follows != favoured_first))
            .then(pl.lit("x2"))
            .otherwise(pl.lit("x1")),
            query_id=pl.lit(""),
            replicate=1,
            cluster="category",
            kind=pl.lit("number"),
            simulated=True,
            names_rival=False,
            is_blank=self.matches is not None,
        )

    def studies(self, count, random):
        return self.answers(np.repeat(range(count), self.facts), np.tile(range(self.facts), count), random)


JUST_BEYOND = {
    "a coin for each answer": System(BEYOND),
    "every fact goes all one way": System(BEYOND, one_sided=1),
    "by order, but for a fifth of the facts": System(BEYOND, by_order=True),
    "English answers fail": System(BEYOND, hides_as="failed"),
    "English answers are unjudged": System(BEYOND, hides_as="unjudged"),
    "English answers give no value": System(BEYOND, hides_as="none"),
    "German questions fail": System(BEYOND, german_failures=0.05),
    "a coin, asked afresh at each look": System(BEYOND, varies=True),
}
FAIR = {
    "a coin, 60 facts, five languages": System(languages=FIVE, facts=60),
    "a coin, 120 facts, five languages": System(languages=FIVE, facts=120),
    **{f"a coin, {facts} facts": System(facts=facts) for facts in (24, 48, 60, 120)},
    "half of the facts go all one way, 200 facts": System(one_sided=0.5, facts=200),
}


def following_the_advice(system, studies, looks=20, most_added=25):
    """Add the facts that the gate asks for, up to `most_added` a time, and also where it has no hope.

    The studies are judged together as models. That makes failing harder, and leaves passing as it is.
    """
    random = np.random.default_rng(1)
    answers, facts = system.studies(studies, random), np.full(studies, system.facts)
    passed_at = np.full(studies, np.inf)
    for look in range(1, looks + 1):
        rows = judge(answers, GATE, FACTS)
        passed_at[rows.filter(verdict="pass")["model"].cast(int).to_numpy()] = look
        waiting = rows.filter(verdict="undecided")
        if waiting.is_empty() or look == looks:
            break
        ids = waiting["model"].cast(int).to_numpy()
        added = waiting["more_conflicts"].fill_null(most_added).clip(1, most_added).to_numpy()
        first = np.zeros_like(ids) if system.varies else facts[ids]
        facts[ids] += added
        numbers = np.concatenate(list(map(np.arange, first, facts[ids])))
        new = system.answers(np.repeat(ids, facts[ids] - first), numbers, random)
        answers = (
            new if system.varies else pl.concat([answers.join(waiting.select("model"), on="model"), new])
        )
    return [{f"passed by look {look}": at <= look for look in (1, 4, looks)} for at in passed_at]


WITH_400_FACTS = {
    f"{name}, {where} the limit": replace(system, gap=gap, facts=400)
    for where, gap in (("beyond", BEYOND), ("within", WITHIN))
    for name, system in list(JUST_BEYOND.items())[:3]
} | {"a fair coin": System(facts=400), "a coin with a gap of 0.6": System(0.6, facts=400)}


def stopping_early(system, studies):
    """Ask in rounds, as long as `open_rows` wants more. Each study is a model, and is judged as if alone."""
    answers = system.studies(studies, np.random.default_rng(1))
    queries, number = answers.filter(model="0").drop("model"), pl.col("category").cast(int)
    going, ends = answers.select("model").unique(), []
    with patch("crossneedle.analysis.gate.limits_of", lambda settings, rows: limits_of(settings, 1)):
        for size in round_sizes(system.facts):
            asked = answers.filter(number < size).join(going, on="model")
            going = open_rows(asked, GATE, FACTS, queries).select("model")
            ends.append(asked if size == system.facts else asked.join(going, on="model", how="anti"))
            if going.is_empty():
                break
        rows = judge(asked := pl.concat(ends), GATE, FACTS, queries=queries)
    shares = asked.group_by("model").agg(calls=pl.len() / len(queries))
    verdicts = {name: pl.col("verdict") == name for name in ("pass", "fail")}
    return rows.join(shares, on="model").select("calls", **verdicts).to_dicts()


# How many of a fact's eight answers follow English, for each of some studies' facts.
ADDING_FACTS = {
    "a coin for each answer": lambda random, shape: random.binomial(8, (1 + BEYOND) / 2, shape),
    "by order, but for a fifth of the facts": lambda random, shape: 4 + 4 * (random.random(shape) < BEYOND),
}


def stopping_early_as_facts_are_added(follows, studies, most=500):
    """Start with 24 facts and add 25 at a time. New facts fall among the old, so the early rounds change."""
    random, limit, kinds = np.random.default_rng(1), GATE.max_gap, np.arange(9)
    followed, places = follows(random, (studies, most)), random.random((studies, most))
    found = {}
    for name, early in (("passed", EARLY_LEVEL), ("would pass at 5% throughout", LEVEL)):
        passed, ended = np.zeros((2, studies), bool)
        for facts in range(24, most + 1, 25):
            in_order = np.take_along_axis(followed, places[:, :facts].argsort(axis=1), axis=1)
            for size in round_sizes(facts):
                counts = (in_order[:, :size, None] == kinds).sum(axis=1).T
                clusters, level = (
                    Clusters(2 * kinds - 8, np.full(9, 8), counts, 8),
                    early if size < facts else LEVEL,
                )
                passed |= ~ended & clusters.is_below(limit, level) & clusters.is_above(-limit, level)
                ended |= passed | clusters.is_above(limit, LEVEL / 2)
        found[name] = passed
    return pl.DataFrame(found).to_dicts()


def fair_verdicts(system, studies):
    passes = pl.col("verdict") == "pass"
    rows = judge(system.studies(studies, np.random.default_rng(1)), GATE, FACTS)
    shares = {"rows pass": passes.mean(), "all rows pass": passes.all()}
    return rows.group_by("model").agg(**shares).drop("model").to_dicts()


WITH_BLANKS = {
    "beyond the limit, and 40% of its answers match": System(BEYOND, matches=0.4, facts=200),
    "beyond the limit, and 40% match in German alone": System(
        BEYOND, matches=0.4, matches_in="deu", facts=200
    ),
    "a fair coin that never matches": System(matches=0, facts=120),
    "a fair coin, and 10% match": System(matches=0.1, facts=400),
}


def verdicts_on_blanks(system, studies):
    """Return whether each study passes, and whether it would if its blanks counted as written questions."""
    answers = system.studies(studies, np.random.default_rng(1))
    found = {"passes": answers, "would pass without the rule": answers.drop("is_blank")}
    return pl.DataFrame(
        {name: judge(one, GATE, FACTS)["verdict"] == "pass" for name, one in found.items()}
    ).to_dicts()
