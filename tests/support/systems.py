"""Made-up systems whose every choice is known, and what the report reads of them."""

from functools import cache

import polars as pl

from crossneedle.analysis.cures import model_changes
from crossneedle.analysis.gate import judge
from crossneedle.config.targets import GateSettings
from crossneedle.domain.evidence import FACTS
from crossneedle.report.evidence import Evidence, StudyRun
from crossneedle.report.figures import charts
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.scoring.answers import Scorers
from support.made_up_conflicts import design_with, packable
from support.readers import SimulatedStudy
from support.results import evidence
from support.scales import tables_of

COUNT = 50
NUMBER = pl.col("category").str.extract(r"(\d+)").cast(int)
AGREE = pl.col("x1") == pl.col("x2")
TAKES_THE_FIRST = (
    pl.when(pl.col("position1") < pl.col("position2")).then(pl.lit("x1")).otherwise(pl.lit("x2"))
)
FOLLOWS = {
    tag: pl.when(l1=tag).then(pl.lit("x1")).when(l2=tag).then(pl.lit("x2")).otherwise(TAKES_THE_FIRST)
    for tag in ("cmn", "deu", "eng")
}
UNJUDGED = pl.lit(None, pl.String)


def favours(language, facts):
    """Return the choice of a system that follows `language` in so many facts, and else the first source."""
    return pl.when(facts > NUMBER).then(FOLLOWS[language]).otherwise(TAKES_THE_FIRST)


def by(column, **choices):
    """Return the choice that goes with each model, or with each prompt."""
    return pl.coalesce(pl.when(pl.col(column) == name).then(choice) for name, choice in choices.items())


@cache
def designed(languages, **keys):
    facts = [packable(number, languages) for number in range(COUNT)]
    design = design_with(facts, **keys)
    return design, SimulatedStudy(design)


def reading_of(choice, names=("ours",), languages=("deu", "eng"), config=None, columns=None, **keys):
    """`config` may have `gate` and `baseline_model`, and `columns` replaces columns of the answers."""
    design, study = designed(languages, **keys)
    answers = (
        pl.concat(study.answers(name) for name in names)
        .with_columns(choice=pl.when(AGREE).then(pl.lit("x1")).otherwise(choice), simulated=False)
        .with_columns(
            outcome=pl.col("choice").replace("open", "both").fill_null("both"),
            chosen_by=pl.when(pl.col("choice").is_not_null()).then(pl.lit("rules")),
        )
        .with_columns(**columns or {})
    )
    made = evidence()
    config = made.provenance["config"] | (config or {})
    gate = judge(answers, GateSettings(**config["gate"]), FACTS) if "gate" in config else None
    changes = model_changes(answers, names, config.get("baseline_model"), 1, FACTS) if names[1:] else None
    results = ResultTables(made.results._tables | tables_of(answers, unit=FACTS), FACTS, names)
    run = StudyRun(answers, design, Scorers(design.experiment, {}))
    return Reading(Evidence(made.folder, results, made.provenance | {"config": config}, run, gate, changes))


def words_of(module, reading):
    """Return the texts of a topic's first figure, in the order in which they were drawn."""
    *_, chart = next(charts(reading.results, [module.TOPIC]))
    return [text.get_text().replace("\u200e", "") for text in chart.finished().axes[0].texts]
