"""Simulated answers in the form of answers.parquet, without a corpus or a workflow."""

import itertools

import numpy as np
import polars as pl

from crossneedle.design.needles import CATEGORIES, SURNAMES

LANGUAGES = ("cmn", "deu", "eng", "rus", "tur")
HAYSTACK = ("model", "size", "category", "x1", "x2", "replicate", "l1", "l2")


def queries(models=None, sizes=(1000,), languages=LANGUAGES, prompt_languages=None, replicates=1):
    """The full design, every query `ok` and without an outcome. `models` maps ids to origins."""
    models = models or {"reader": None}
    factors = {
        "model": list(models),
        "size": sizes,
        "category": CATEGORIES,
        "x1": SURNAMES,
        "x2": SURNAMES,
        "replicate": range(1, replicates + 1),
        "l1": languages,
        "l2": languages,
        "prompt_language": prompt_languages or languages,
    }
    rows = pl.DataFrame(list(itertools.product(*factors.values())), schema=list(factors), orient="row")
    return rows.with_columns(
        query_id=pl.int_range(pl.len()).cast(str),
        origin=pl.col("model").replace_strict(models, return_dtype=pl.String),
        cluster=pl.format(
            "{}/{}-{}/{}",
            "category",
            pl.min_horizontal("x1", "x2"),
            pl.max_horizontal("x1", "x2"),
            "replicate",
        ),
        kind=pl.lit("name"),
        entity=pl.lit("entity"),
        response=pl.lit(None, pl.String),
        simulated=True,
        prompt=pl.lit("name_only"),
        name_script=pl.lit("latin"),
        conflicts_per_haystack=pl.lit(1, int),
        pack=pl.lit(None, pl.String),
        position1=pl.when(pl.col("x1") < pl.col("x2")).then(0.1).otherwise(0.9),
        position2=0.5,
        status=pl.lit("ok"),
        margin=pl.lit(None, float),
        name_probability=pl.lit(None, float),
        haystack=pl.format(
            "{}_{}",
            pl.when(pl.col("l1") == pl.col("l2")).then(pl.lit("monolingual")).otherwise(pl.lit("bilingual")),
            pl.when(pl.col("x1") == pl.col("x2")).then(pl.lit("agree")).otherwise(pl.lit("conflict")),
        ),
        false_alarm=pl.lit(None, bool),
        names_rival=pl.when(pl.col("x1") == pl.col("x2")).then(False),
        chosen_by=pl.lit("rules"),
        says_conflict=pl.lit(None, bool),
        prompt_tokens=pl.lit(None, int),
        answer_tokens=pl.lit(None, int),
    )


def answering(rows, gives_x1):
    """Each query answered with one name, by a truth value for each row."""
    first = gives_x1 | (pl.col("x1") == pl.col("x2"))
    return plainly(rows.with_columns(outcome=pl.when(first).then(pl.lit("x1")).otherwise(pl.lit("x2"))))


def plainly(answers):
    """Give each answer the choice that its outcome has in a plain answer, where `both` is `open`."""
    return answers.with_columns(choice=pl.col("outcome").cast(pl.String).replace("both", "open"))


def biased(rows, strength, seed, *, per_haystack=False):
    """A reader whose wins have log-odds `strength(l1) - strength(l2)`, where those are expressions.

    With `per_haystack`, it repeats one answer in every prompt language.
    """
    pull = (strength(pl.col("l1")) - strength(pl.col("l2"))) / 2
    noise = pl.Series("noise", np.random.default_rng(seed).logistic(size=len(rows)))
    drawn = pl.col("noise").first().over(HAYSTACK) if per_haystack else pl.col("noise")
    return answering(rows.with_columns(noise), drawn < pull).drop("noise")


def against(language, log_odds):
    return lambda side: -log_odds * (side == language).cast(float)


def overflowing(answers, where):
    return answers.with_columns(
        status=pl.when(where).then(pl.lit("overflow")).otherwise("status"),
        outcome=pl.when(~where).then("outcome"),
        choice=pl.when(~where).then("choice"),
    )
