"""Answer which properties of the languages go with their strengths."""

from collections.abc import Iterator

import polars as pl
from babel import Locale

from crossneedle.analysis.findings import Conclusion, State
from crossneedle.analysis.schemas import EXPLAINED, PROPERTIES
from crossneedle.config.explain import FERTILITY, SCRIPT
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import LatexFile, Table, TableRow
from crossneedle.report.drawing.canvas import Canvas, shortened
from crossneedle.report.drawing.scatter import Dot, draw_scatter
from crossneedle.report.drawing.style import GREY, MEDIAN, SERIES, Mark, series_marks
from crossneedle.report.listings import NO_VALUE, Record
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import Answer, Chart, Topic, TopicQuestion, not_measured
from crossneedle.report.words import capitalised, language_name, listed, one_line

NO_CAUSE = "No property is shown to be a cause: each also stands for whatever else its languages share."
_MOST_PANELS = 4
_WHY_NOT = {
    "reference": "the reference",
    "too_few_languages": "too few languages",
    "undetermined": "not known, or alike in all languages",
}
_IS_CONFOUNDED = pl.col("confounded_with").is_not_null()
_IS_CLEAR = (pl.col("ci_low") > 0) | (pl.col("ci_high") < 0)
_IS_CLEAR_ALONE = ((pl.col("alone_low") > 0) | (pl.col("alone_high") < 0)).fill_null(False)


def _level(term: str, level: str) -> str:
    """Return a level's name, which for a script is its name in English."""
    if term != SCRIPT:
        return one_line(level)
    # CLDR calls these just "Simplified" and "Traditional".
    return one_line(Locale("en").scripts.get(level, level)) + (" Han" if level in ("Hans", "Hant") else "")


def _name(row: Record) -> str:
    """Return a row's property, as in "fertility" or "script Cyrillic"."""
    return one_line(row["term"]) + (f" {_level(row['term'], row['level'])}" if row["level"] else "")


def _numbers(median: float, low: float, high: float) -> str:
    """Return an effect with its interval. Its unit is the user's, so significant digits count."""
    return f"{median:z.3g} ({low:z.3g} to {high:z.3g})".replace("-", "−")


def _rivals(row: Record, results: ResultTables) -> str:
    """Return what a row cannot be told from: other properties, or a language by itself."""
    languages = set(results.table(PROPERTIES)["language"])
    names = row["confounded_with"].split(", ")
    return listed(f"{language_name(one)} itself" if one in languages else one_line(one) for one in names)


def _answer(reading: Reading, condition: Condition) -> Answer:
    """Answer with the properties whose effects stand clear of zero, and those that cannot be told apart."""
    results = reading.results
    if (rows := results.table(EXPLAINED, condition)).is_empty():
        return not_measured("The key `explain` asks for it.")
    models, fitted = results.models_in(rows), rows.filter(estimate="fitted", passed=True)

    def named(some: pl.DataFrame) -> list[str]:
        return [
            _name(row) + (f" for {results.label(row['model'])}" * (len(models) > 1))
            for row in some.to_dicts()
        ]

    clear = fitted.filter(_IS_CLEAR, ~_IS_CONFOUNDED)
    tangled = fitted.filter(_IS_CLEAR | _IS_CLEAR_ALONE, _IS_CONFOUNDED)
    if len(clear):
        ways = ("stronger" if median > 0 else "weaker" for median in clear["median"])
        more = ("more " if level is None else "" for level in clear["level"])
        found = listed(
            f"{way} with {up}{name}" for way, up, name in zip(ways, more, named(clear), strict=True)
        )
        state, word, clause = State.SUGGESTED, "By estimate.", f"a language is {found}"
    elif len(tangled):
        state, word = State.CONFOUNDED, "No one property."
        clause = f"strength goes with {listed(named(tangled))}, which cannot be told from something else"
    elif len(fitted):
        state, word = State.NOT_SHOWN, ""
        clause = f"strength is not shown to go with {listed(map(one_line, sorted(set(fitted['term']))))}"
    elif "fitted" in rows["estimate"]:
        state, word, clause = State.FAILED, "", "the fit did not converge"
    else:
        state, word, clause = (
            State.NO_ESTIMATE,
            "",
            "too few languages were ranked, or share a known property",
        )
    confounded = fitted.filter(_IS_CONFOUNDED)
    details = {
        "Cannot be told apart": listed(
            f"{name} from {_rivals(row, results)}"
            for name, row in zip(named(confounded), confounded.to_dicts(), strict=True)
        ),
        "Not known": listed(named(rows.filter(estimate="undetermined"))),
        "Cause": NO_CAUSE if len(fitted) else "",
    }
    return Answer(Conclusion(state, ()), results.sentence_about(models, clause), None, details, word=word)


def _table(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield each property's effect."""
    lines = []
    for row in results.table(EXPLAINED, condition).to_dicts():
        is_fitted = row["estimate"] == "fitted"
        effect, alone = (
            _numbers(*numbers) if is_fitted and row["passed"] and None not in numbers else NO_VALUE
            for numbers in (
                (row["median"], row["ci_low"], row["ci_high"]),
                (row["alone"], row["alone_low"], row["alone_high"]),
            )
        )
        notes = [_WHY_NOT[row["estimate"]]] if not is_fitted else [] if row["passed"] else ["failed fit"]
        notes += [f"cannot be told from {_rivals(row, results)}"] if row["confounded_with"] else []
        cells = [results.label(row["model"]), capitalised(_name(row)), str(row["languages"]), effect, alone]
        lines.append(TableRow(cells, notes))
    yield Table(
        "What goes with a language's strength",
        ["Model", "Property", "Languages>", "Effect>", "Alone>"],
        lines,
        "In log-odds of a win, for one unit of a number, or for a level against the reference. The other "
        "properties are held fixed. “Alone” supposes that those which it cannot be told from have no effect. "
        f"The 95% intervals hold for all rows together. {NO_CAUSE}",
        EXPLAINED,
        latex=LatexFile("explained"),
    )


def _draw(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw each model's strengths against one property."""
    rows = results.table(EXPLAINED, condition).filter(pl.col("estimate") != "undetermined")
    strengths = results.table("posteriors/ranking_by_model.tsv", condition).filter(
        pl.col("model").is_in(rows["model"].to_list()), estimate="fitted", passed=True, confounded=False
    )
    if not (models := results.models_in(strengths)):
        return None
    canvas = Canvas("Strength against a property", results.group(models), results.describe(condition))
    for model in models[:_MOST_PANELS]:
        if len(models) > 1:
            canvas.paragraph(shortened(results.label(model)), bold=True)
        properties = results.table(PROPERTIES).filter(model=model)
        _draw_model(canvas, rows.filter(model=model), strengths.filter(model=model), properties)
    if models[_MOST_PANELS:]:
        canvas.note(f"The first {_MOST_PANELS} of {len(models)} models.")
    canvas.note(NO_CAUSE)
    return canvas


def _draw_model(
    canvas: Canvas, rows: pl.DataFrame, strengths: pl.DataFrame, properties: pl.DataFrame
) -> None:
    """Draw strengths against the number with the clearest effect, or else against a label's levels."""
    clearness = (pl.col("median") / (pl.col("ci_high") - pl.col("ci_low"))).abs().fill_nan(None)
    rows = rows.sort(clearness, "term", descending=[True, False], nulls_last=True)
    number, label = (
        next(iter(rows.filter(pl.col("level").is_null() == is_number)["term"]), None)
        for is_number in (True, False)
    )
    levels = rows.filter(term=label or "").sort(-pl.col("languages"), "level")
    names = {level: shortened(_level(label or "", level)) for level in levels["level"]}
    common = levels.filter(pl.col("languages") > 1)["level"].to_list()[: len(SERIES)]
    marks = dict(zip(common, series_marks(names[level] for level in common), strict=True))
    other = Mark(f"Another {shortened(one_line(label))}", GREY) if label else MEDIAN
    level_of = dict(properties.filter(term=label or "").select("language", "level").rows())
    place_of = dict(properties.filter(term=number or "").select("language", "number").rows()) or {
        tag: list(names).index(level) for tag, level in level_of.items() if level in names
    }
    dots = [
        Dot(tag, place_of[tag], median, low, high, marks.get(level_of.get(tag, ""), other))
        for tag, median, low, high in strengths.select("language", "median", "ci_low", "ci_high").rows()
        if place_of.get(tag) is not None
    ]
    across = "Fertility: tokens per English word" if number == FERTILITY else one_line(number or label or "")
    if dots:
        up = "Strength, in log-odds of a win"
        draw_scatter(canvas, dots, shortened(across), up, () if number else list(names.values()))


_CAPTION = (
    "Each language's strength in the ranking, with its 95% interval, against the property whose effect is "
    "clearest. A number comes before a label."
)
TOPIC = Topic(
    "explained",
    "What goes with the ranking",
    "Explained",
    TopicQuestion("Explained", "What explains the ranking?", _answer),
    charts=[Chart("explained", _CAPTION, _draw)],
    tables=[_table],
)
