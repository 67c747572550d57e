"""How often `crossneedle.choices` gives the label of each answer in a table, by language and by kind.

The table has the columns language, question, x1, x2, response and choice, and may have kind. `\\n` stands for
a line break. The default is ours: model-written and model-labelled fiction, which no prompt was tuned on.
Answers of the kinds `alarm` and `agrees` give one value, with and without saying that the sources disagree.
"""

import argparse
from pathlib import Path

import polars as pl

import crossneedle
from crossneedle.config.load import check_study
from crossneedle.io.languages import canonical
from crossneedle.runner.judge_answers import ask_judge
from crossneedle.scoring.answers import loose_scorer, loose_subject
from crossneedle.scoring.cases import case_of

_CASES = Path(__file__).parents[1] / "tests" / "data" / "judge_cases.tsv"
_MIRRORED = {"x1": "x2", "x2": "x1"}


def _print_false_alarms(cases: pl.DataFrame, judge: str, store: str) -> None:
    """Print how many answers of each kind the word lists and the judge take for false alarms."""
    asked, by_rules = [], []
    for row in cases.to_dicts():
        question, x1, x2, language = row["question"], row["x1"], row["x2"], canonical(row["language"])
        scorer, subject = loose_scorer(x1, x2, language), loose_subject(question, x1, x2, language)
        asked.append(case_of(question, row["response"], scorer, subject, [(x1, x1), (x2, x2)]))
        by_rules.append(bool(subject.disputes.is_claimed_in(row["response"])))
    study = check_study(
        {"study": "choices", "models": [judge], "judge": judge, "store": store}, "The options"
    )
    found = ask_judge(study, asked) or {}
    by_judge = [bool((one := found.get(case)) and one.says_conflict) for case in asked]
    marked = cases.select("kind", answers=1, rules=pl.Series(by_rules), judge=pl.Series(by_judge))
    print(marked.group_by("kind", maintain_order=True).sum().write_csv(separator="\t"))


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
    if "kind" in cases.columns and len(single := cases.filter(pl.col("kind").is_in(["alarm", "agrees"]))):
        _print_false_alarms(single, chosen.judge, chosen.store)


if __name__ == "__main__":
    main()
