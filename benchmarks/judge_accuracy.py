"""How often `crossneedle.choices` gives the label of each answer in a table, by language and by kind.

The table has the columns language, question, x1, x2, response and choice, and may have kind and
says_conflict. `\\n` stands for a line break. The default is ours, which no prompt was tuned on.
"""

import argparse
from pathlib import Path

import polars as pl

import crossneedle

_CASES = Path(__file__).parents[1] / "tests" / "data" / "judge_cases.tsv"
_MIRRORED = {"x1": "x2", "x2": "x1"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, nargs="?", default=_CASES)
    parser.add_argument("--judge", default="smollm3-3b")
    parser.add_argument("--store", default="store")
    chosen = parser.parse_args()
    cases = pl.read_csv(chosen.table, separator="\t", quote_char=None, infer_schema=False).with_columns(
        pl.col("response").str.replace_all("\\n", "\n", literal=True)
    )
    swapped = cases.with_columns(x1="x2", x2="x1")
    both_ways = crossneedle.choices(
        [*cases.to_dicts(), *swapped.to_dicts()], judge=chosen.judge, store=chosen.store
    )
    cases = cases.with_columns(
        rules=pl.Series(crossneedle.choices(cases.to_dicts()), dtype=pl.String),
        found=pl.Series(both_ways[: len(cases)], dtype=pl.String),
        mirrored=pl.Series(both_ways[len(cases) :], dtype=pl.String).replace(_MIRRORED),
    )
    label, found = pl.col("choice"), pl.col("found")
    counts = {
        "answers": pl.len(),
        "right by rules": (pl.col("rules") == label).sum(),
        "right": (found == label).sum(),
        "unjudged": found.is_null().sum(),
        "wrongly open": ((found == "open") & (label != "open")).sum(),
        "other side": ((found != label) & (found.replace(_MIRRORED) == label)).sum(),
        "mirrored": found.eq_missing(pl.col("mirrored")).sum(),
    }
    for column in filter(cases.columns.__contains__, ("language", "kind")):
        print(cases.group_by(column, maintain_order=True).agg(**counts).write_csv(separator="\t"))
    print(cases.select(**counts).write_csv(separator="\t"))


if __name__ == "__main__":
    main()
