"""List the columns of every result table, in order. The Snakefile imports this, so it needs no library."""

from crossneedle.analysis.columns import COLUMN_TYPES
from crossneedle.domain.factors import CONDITION, FACTORS
from crossneedle.domain.observations import FRONT_FACTORS, LAST_FACTORS, LATER_FACTORS

__all__ = ["CONDITION"]

PER_MODEL = ("model", *CONDITION)
GATE, MODEL_CHANGES = "gate.tsv", "model_changes.tsv"
READING, LOSSES, PULLS = "tables/reading.tsv", "tables/losses.tsv", "posteriors/pulls.tsv"
DISMISSALS = "tables/dismissals.tsv"
HEADS, KNOCKOUTS = "mechanisms/heads.tsv", "mechanisms/knockout.tsv"
AGREEMENT, MISREADINGS = "tables/agreement.tsv", "tables/misreadings.tsv"
REAL_DISAGREEMENTS = "tables/real_disagreements.tsv"
COMPREHENSION, MISLED = "tables/comprehension.tsv", "tables/misled.tsv"
PROPERTIES, EXPLAINED, DRAWS = "tables/properties.tsv", "posteriors/explained.tsv", "posteriors/draws.parquet"
# What a study needs in order to have each table that no index lists.
ON_REQUEST = {
    REAL_DISAGREEMENTS: "facts from a scan of documents",
    **dict.fromkeys((READING, LOSSES), "`solo` among its `haystacks`"),
    PULLS: "`cues`, or `solo` among its `haystacks`",
    **dict.fromkeys((HEADS, KNOCKOUTS), "`attention: true`"),
    **dict.fromkeys((AGREEMENT, MISREADINGS), "the labelled sheet of the target `sample` under `checked`"),
    COMPREHENSION: "`comprehension` among its `haystacks`",
    MISLED: "facts with a true value, by `values: true_and_false` or the column `true`",
    **dict.fromkeys((PROPERTIES, EXPLAINED), "the key `explain`"),
}
# What the checks are made from.
CHECKED_ITEMS = "work/checked.parquet"
# The last row of agreement.tsv.
ALL_LANGUAGES = "all"
PAIR = ("l1", "l2")
PAIR_OUTCOMES = ("l1_wins", "l2_wins", "same_surname", "both", "failure", "unanswered")

_FRONT, _LATER = " ".join(FRONT_FACTORS), " ".join(LATER_FACTORS)
_INTERVAL = "median ci_low ci_high p_positive"
_ESTIMATE = f"{_FRONT} l1 l2 {_INTERVAL}"
_BEHIND_AN_ESTIMATE = (
    f"{_LATER} estimate one_sided direction l1_wins l2_wins cells models model_count "
    "spread_identified summed confounded simulated passed"
)
_RANKED = (
    f"{_FRONT} language {_INTERVAL} rank rank_low rank_high p_first p_last {_LATER} estimate one_sided "
    "wins losses models model_count clustered confounded shifted simulated passed"
)
_INDEX = "table paper_tables written reason"


def _by_model(columns: str, last: str = "") -> str:
    """Return `columns` between those that name a row's model and condition."""
    return f"model {_FRONT} {columns} {_LATER} simulated {last}"


# Users' scripts may count columns, so these stand after the last factor.
_TRAILING = {
    "tables/outcomes.tsv": "open with_value unjudged",
    "tables/claims.tsv": "l1_followed l2_followed with_value unjudged",
    GATE: "question_pull pull_low pull_high share_lost share_unknown more_groups",
}
COLUMNS = {
    table: (*columns.split(), *LAST_FACTORS * (_FRONT in columns), *_TRAILING.get(table, "").split())
    for table, columns in {
        "tables/outcomes.tsv": _by_model("haystacks both none one unanswered"),
        "tables/cells.tsv": _by_model(f"prompt_language l1 l2 {' '.join(PAIR_OUTCOMES)} origin"),
        "tables/wins.tsv": _by_model(
            "winner loser wins pairs p p_adjusted origin losses prompt_languages confounded"
        ),
        "tables/claims.tsv": _by_model(
            "l1 l2 net_wins p_adjusted confounded claimed l1_wins l2_wins unanswered method clusters "
            "rests_on_unanswered rests_on_category detectable",
            "gap ci_low ci_high disputed design_effect",
        ),
        "tables/question_pull.tsv": _by_model(
            "wins losses pairs clusters gap ci_low ci_high p_adjusted claimed"
        ),
        "tables/win_percent_by_prompt.tsv": _by_model(
            "language prompt_language percent p_adjusted wins losses"
        ),
        "tables/control_retrieval.tsv": _by_model("prompt_language language retrieved asked unanswered"),
        "tables/wins_by_category.tsv": _by_model("category l1 l2 l1_wins l2_wins pairs"),
        "tables/wins_by_position.tsv": _by_model("language order depth wins answers"),
        "tables/statuses_by_language.tsv": _by_model(
            "role language ok overflow cut_off refused queries", "failed"
        ),
        "tables/wins_by_cluster.tsv": _by_model("l1 l2 cluster asked_in l1_wins l2_wins"),
        "tables/margins.tsv": _by_model(
            "l1 l2 preference standard_error z pairs clusters name_probability low_probability confounded "
            "models model_count"
        ),
        "tables/contrasts.tsv": _by_model(
            "factor baseline measure language baseline_mean mean difference_in_mean ci_low ci_high "
            "pairs clusters p_adjusted confounded claimed models model_count"
        ),
        "tables/wins_by_kind.tsv": _by_model(
            "kind l1 l2 l1_wins l2_wins pairs clusters gap ci_low ci_high confounded"
        ),
        "tables/cures.tsv": _by_model(
            "baseline measure l1 l2 baseline_mean mean difference_in_mean ci_low ci_high clusters "
            "p_adjusted confounded claimed"
        ),
        DISMISSALS: _by_model(
            "role language answers both dismissed unjudged clusters share_named named_low named_high "
            "share_dismissed dismissed_low dismissed_high confounded"
        ),
        "tables/unmatched.tsv": "category x1 x2 response answers query_id simulated",
        "tables/models.tsv": "model origin simulated source",
        "tables/index.tsv": _INDEX,
        "posteriors/bias.tsv": f"{_ESTIMATE} {_BEHIND_AN_ESTIMATE}",
        "posteriors/bias_by_origin.tsv": f"{_ESTIMATE} origin difference {_BEHIND_AN_ESTIMATE}",
        "posteriors/ranking.tsv": _RANKED,
        "posteriors/ranking_by_model.tsv": f"model {_RANKED}",
        "posteriors/ranking_pairs.tsv": (
            f"{_FRONT} l1 l2 expected {_INTERVAL} fits_badly {_LATER} simulated passed"
        ),
        "posteriors/ranking_terms.tsv": f"{_FRONT} term model {_INTERVAL} {_LATER} simulated passed",
        "posteriors/margin.tsv": _by_model(
            f"l1 l2 {_INTERVAL} estimate clusters name_probability low_probability confounded passed "
            "models model_count"
        ),
        "posteriors/contrasts.tsv": _by_model(
            f"factor baseline language {_INTERVAL} one_sided confounded passed"
        ),
        "posteriors/diagnostics.tsv": (
            f"fit {_FRONT} {_LATER} prior rhat ess_bulk ess_tail divergences passed "
            "attempts draws cells spread simulated"
        ),
        "posteriors/index.tsv": _INDEX,
        GATE: _by_model(
            "l1 l2 gap ci_low ci_high verdict reason more_conflicts share_both both_low both_high"
        ),
        MODEL_CHANGES: _by_model(
            "baseline measure l1 l2 baseline_mean mean difference_in_mean ci_low ci_high clusters "
            "p_adjusted confounded claimed"
        ),
        AGREEMENT: "language checked agreed agreement ci_low ci_high unjudged unused simulated",
        MISREADINGS: _by_model("l1 l2 gap ci_low ci_high claimed reach could_vanish"),
        REAL_DISAGREEMENTS: _by_model(
            "page category l1 l2 x1 x2 prompt_language answers l1_followed l2_followed open none unjudged "
            "unanswered l1_when_swapped l2_when_swapped follows"
        ),
        READING: _by_model("prompt_language language read asked"),
        LOSSES: _by_model("winner loser unread overruled unanswered pairs gap ci_low ci_high confounded"),
        PULLS: _by_model("term level median ci_low ci_high estimate clusters passed"),
        HEADS: _by_model("layer head to_winner to_loser answers chosen"),
        KNOCKOUTS: _by_model("hidden_from heads answers changed switched ci_low ci_high clusters"),
        COMPREHENSION: _by_model(
            "language prompt_language read with_value asked share ci_low ci_high clusters"
        ),
        MISLED: _by_model(
            "false_language true_language memory misled with_value unjudged share ci_low ci_high clusters "
            "confounded"
        ),
        PROPERTIES: "model language term level number simulated",
        EXPLAINED: _by_model(
            "term level median ci_low ci_high estimate languages confounded_with alone alone_low alone_high "
            "passed"
        ),
        "latex/index.tsv": "file label paper_tables",
    }.items()
}

DRAW_COLUMNS = (*PER_MODEL, "term", "level", "draw", "log_odds", "confounded", "passed", "simulated")

PAPER_TABLES = {
    "tables/outcomes.tsv": "3, 10, 13",
    "tables/wins.tsv": "11, 17 to 20",
    "tables/win_percent_by_prompt.tsv": "12",
    "tables/control_retrieval.tsv": "21",
    "tables/models.tsv": "9",
    "posteriors/bias.tsv": "4, 5, 14 to 16",
    "posteriors/bias_by_origin.tsv": "6 to 8",
}

TYPES = COLUMN_TYPES | {factor.name: factor.type for factor in FACTORS}


def tables_in(folder: str) -> list[str]:
    """Return the tables that every study has in `folder`, such as "tables"."""
    return [table for table in COLUMNS if table.startswith(f"{folder}/") and table not in ON_REQUEST]
