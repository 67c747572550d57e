"""The LaTeX form of the posteriors and the claims."""

from collections.abc import Iterator

import polars as pl

from crossneedle.inputs.languages import english_name
from crossneedle.latex.cells import (
    ESTIMATE_MARKS,
    NO_VALUE,
    Row,
    bold,
    by_condition,
    gray,
    groups,
    marked,
    model_name,
)
from crossneedle.latex.escape import escape
from crossneedle.latex.layout import Line, Panel, Sheet, Table

_PAPERS_BIAS_TABLES = {25000: "4", 1000: "5", 2500: "14", 5000: "15", 10000: "16"}


def bias(frame: pl.DataFrame) -> Iterator[Table]:
    for condition, sentence, rows in by_condition(frame):
        lines = [_bias_line(row) for row in rows.to_dicts()]
        yield Table(
            ("bias", *condition),
            _PAPERS_BIAS_TABLES.get(rows["size"][0], "4"),
            "Bias towards the first language over the second, in log-odds, across models and prompt "
            "languages: the posterior probability that it is positive, its median and its credible interval. "
            f"{sentence}{_notes(rows)}",
            [Sheet(["Language pair", "$P(>0)$", "Median", r"95\% CI"], [Panel(None, lines)])],
        )


def _bias_line(row: Row) -> Line:
    """As in the paper, the favoured language comes first."""
    fitted = row["estimate"] == "fitted"
    favours_l2 = row["median"] < 0 if fitted else row["direction"] == row["l2"]
    if favours_l2:
        row = _reversed(row)
    name = marked(_pair_name(row), _marks(row))
    if not fitted:
        return [name, NO_VALUE, NO_VALUE, "unbounded" if row["estimate"] == "unbounded" else "no wins"]
    interval = f"$[{_number(row['ci_low'], 2)}, {_number(row['ci_high'], 2)}]$"
    return [name, rf"{100 * row['p_positive']:.1f}\%", f"${_number(row['median'], 2)}$", interval]


def bias_by_origin(frame: pl.DataFrame) -> Iterator[Table]:
    for condition, sentence, of_condition in by_condition(frame):
        for (difference, origin), rows in groups(of_condition, "difference", "origin"):
            whose = (
                f"Difference {escape(origin)} (the first origin minus the second) in the bias"
                if difference
                else f"Bias of the models of origin {escape(origin)}"
            )
            yield Table(
                ("bias-difference", *origin.split("-"), *condition)
                if difference
                else ("bias-by-origin", origin, *condition),
                "6" if difference else "7, 8",
                f"{whose} towards the row's language over the column's: posterior medians, in log-odds. "
                r"The probability of the sign is above 0.99 where bold, above 0.90 where black, and lower "
                f"where gray. {sentence}{_notes(rows)}",
                [_origin_sheet(rows)],
            )


def _origin_sheet(frame: pl.DataFrame) -> Sheet:
    rows = frame.to_dicts()
    cells = {(row["l1"], row["l2"]): _origin_cell(row) for row in [*rows, *map(_reversed, rows)]}
    languages = sorted({language for language, _ in cells})
    lines = [[down, *(cells.get((down, across), "") for across in languages)] for down in languages]
    return Sheet(["", *languages], [Panel(None, lines)])


def _origin_cell(row: Row) -> str:
    if row["estimate"] != "fitted":
        unbounded = {row["l1"]: r"$+\infty$", row["l2"]: r"$-\infty$"}.get(row["direction"])
        return marked(unbounded, _marks(row)) if unbounded else NO_VALUE
    text = marked(f"${_number(row['median'], 1)}${{}}", _marks(row))
    sure = max(row["p_positive"], 1 - row["p_positive"])
    return bold(text) if sure > 0.99 else text if sure > 0.90 else gray(text)


def claims(frame: pl.DataFrame) -> Iterator[Table]:
    for condition, sentence, rows in by_condition(frame.filter("claimed")):
        panels = [
            Panel(model_name(own.row(0, named=True)), [_claim_line(row) for row in own.to_dicts()])
            for _, own in groups(rows, "model")
        ]
        tests = {
            "sign_flip": " Models that were run have a max-statistic sign-flip test over the whole study.",
            "conservative_binomial": " Imported counts have a conservative, Holm-corrected binomial test.",
        }
        yield Table(
            ("claims", *condition),
            None,
            "Preferences that the study can claim, for the first language over the second. A pair that is "
            "not listed may still be biased."
            + "".join(text for method, text in tests.items() if method in rows["method"])
            + f" {sentence}",
            [Sheet(["Languages", "Wins", "Adjusted $p$"], panels)],
        )


def _claim_line(row: Row) -> Line:
    winner, loser = ("l1", "l2") if row["net_wins"] > 0 else ("l2", "l1")
    rests = f" (rests on {escape(row['rests_on_category'])})" if row["rests_on_category"] else ""
    p = "$<0.001$" if row["p_adjusted"] < 0.001 else f"{row['p_adjusted']:.3f}"
    return [f"{row[winner]} over {row[loser]}{rests}", f"{row[f'{winner}_wins']}:{row[f'{loser}_wins']}", p]


def _reversed(row: Row) -> Row:
    turned = row | {"l1": row["l2"], "l2": row["l1"]}
    if row["estimate"] != "fitted":
        return turned
    return turned | {
        "median": -row["median"],
        "ci_low": -row["ci_high"],
        "ci_high": -row["ci_low"],
        "p_positive": 1 - row["p_positive"],
    }


def _pair_name(row: Row) -> str:
    return " vs ".join(escape(english_name(row[side])) for side in ("l1", "l2"))


def _number(value: float, decimals: int) -> str:
    return f"{value:z.{decimals}f}"


def _marks(row: Row) -> str:
    applies = {
        "!": row["passed"] is False,
        "c": row["confounded"],
        "o": row["one_sided"] and row["estimate"] == "fitted",
    }
    return "".join(mark for mark in ESTIMATE_MARKS if applies[mark])


def _notes(frame: pl.DataFrame) -> str:
    used = {mark for row in frame.to_dicts() for mark in _marks(row)}
    notes = {
        r"\textbf{Includes simulated models.}": frame["simulated"].any(),
        "Imported wins are summed over prompt languages.": frame["summed"].any(),
        "With one cell per pair, the fit has no spread between cells.": not frame["spread_identified"].all(),
        r"Unbounded ($\infty$): wins on one side only, left out of the fit.": "unbounded"
        in frame["estimate"],
        **{f"$^{{{mark}}}${meaning}": mark in used for mark, meaning in ESTIMATE_MARKS.items()},
    }
    return "".join(f" {note}" for note, applies in notes.items() if applies)
