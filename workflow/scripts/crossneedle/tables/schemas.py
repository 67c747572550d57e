"""The columns of every result table, in order. Standard library only, because the Snakefile imports it."""

CONDITION = ("size", "prompt", "name_script")
PER_MODEL = ("model", *CONDITION)
PAIR = ("l1", "l2")
PAIR_OUTCOMES = ("l1_wins", "l2_wins", "same_surname", "both", "failure", "unanswered")

_ESTIMATE = "size prompt l1 l2 median ci_low ci_high p_positive"
_BEHIND_AN_ESTIMATE = (
    "name_script estimate one_sided direction l1_wins l2_wins cells models model_count "
    "spread_identified summed confounded simulated passed"
)
_INTERVAL = "median ci_low ci_high p_positive"
_RANKED = (
    f"size prompt language {_INTERVAL} rank rank_low rank_high p_first p_last name_script estimate one_sided "
    "wins losses models model_count clustered confounded shifted simulated passed"
)
_INDEX = "table paper_tables written reason"


def _by_model(columns: str) -> str:
    return f"model size prompt {columns} name_script simulated"


COLUMNS = {
    table: tuple(columns.split())
    for table, columns in {
        "tables/outcomes.tsv": _by_model("haystacks both none one unanswered"),
        "tables/cells.tsv": _by_model(f"prompt_language l1 l2 {' '.join(PAIR_OUTCOMES)} origin"),
        "tables/wins.tsv": _by_model(
            "winner loser wins pairs p p_adjusted origin losses prompt_languages confounded"
        ),
        "tables/claims.tsv": _by_model(
            "l1 l2 net_wins p_adjusted confounded claimed l1_wins l2_wins unanswered method clusters "
            "rests_on_unanswered rests_on_category detectable"
        ),
        "tables/win_percent_by_prompt.tsv": _by_model(
            "language prompt_language percent p_adjusted wins losses"
        ),
        "tables/control_retrieval.tsv": _by_model("prompt_language language retrieved asked unanswered"),
        "tables/wins_by_category.tsv": _by_model("category l1 l2 l1_wins l2_wins pairs"),
        "tables/wins_by_position.tsv": _by_model("language order depth wins answers"),
        "tables/statuses_by_language.tsv": _by_model("role language ok overflow cut_off refused queries"),
        "tables/wins_by_cluster.tsv": _by_model("l1 l2 cluster asked_in l1_wins l2_wins"),
        "tables/margins.tsv": _by_model(
            "l1 l2 preference standard_error z pairs clusters name_probability low_probability confounded "
            "models model_count"
        ),
        "tables/contrasts.tsv": _by_model(
            "factor baseline measure language baseline_mean mean difference_in_mean ci_low ci_high "
            "pairs clusters p_adjusted confounded claimed models model_count"
        ),
        "tables/models.tsv": "model origin simulated source",
        "tables/index.tsv": _INDEX,
        "posteriors/bias.tsv": f"{_ESTIMATE} {_BEHIND_AN_ESTIMATE}",
        "posteriors/bias_by_origin.tsv": f"{_ESTIMATE} origin difference {_BEHIND_AN_ESTIMATE}",
        "posteriors/ranking.tsv": _RANKED,
        "posteriors/ranking_by_model.tsv": f"model {_RANKED}",
        "posteriors/ranking_pairs.tsv": (
            f"size prompt l1 l2 expected {_INTERVAL} fits_badly name_script simulated passed"
        ),
        "posteriors/ranking_terms.tsv": f"size prompt term model {_INTERVAL} name_script simulated passed",
        "posteriors/margin.tsv": _by_model(
            f"l1 l2 {_INTERVAL} estimate clusters name_probability low_probability confounded passed "
            "models model_count"
        ),
        "posteriors/contrasts.tsv": _by_model(
            f"factor baseline language {_INTERVAL} one_sided confounded passed"
        ),
        "posteriors/diagnostics.tsv": (
            "fit size prompt name_script prior rhat ess_bulk ess_tail divergences passed "
            "attempts draws cells spread simulated"
        ),
        "posteriors/index.tsv": _INDEX,
        "latex/index.tsv": "file label paper_tables",
    }.items()
}

PAPER_TABLES = {
    "tables/outcomes.tsv": "3, 10, 13",
    "tables/wins.tsv": "11, 17 to 20",
    "tables/win_percent_by_prompt.tsv": "12",
    "tables/control_retrieval.tsv": "21",
    "tables/models.tsv": "9",
    "posteriors/bias.tsv": "4, 5, 14 to 16",
    "posteriors/bias_by_origin.tsv": "6 to 8",
}

# A column's name means the same in every table, and so fixes its type.
_NAMES_BY_TYPE: dict[type, str] = {
    str: (
        "model prompt name_script haystacks prompt_language l1 l2 origin winner loser method language "
        "rests_on_category category order depth role source table paper_tables reason estimate direction "
        "models fit prior file label cluster asked_in factor baseline measure term"
    ),
    int: (
        "size both none one unanswered l1_wins l2_wins same_surname failure wins pairs losses "
        "prompt_languages net_wins clusters retrieved asked answers ok overflow cut_off refused queries "
        "cells model_count divergences attempts draws rank rank_low rank_high"
    ),
    float: (
        "p p_adjusted detectable percent median ci_low ci_high p_positive rhat ess_bulk ess_tail spread "
        "preference standard_error z name_probability baseline_mean mean difference_in_mean "
        "p_first p_last expected"
    ),
    bool: (
        "simulated confounded claimed rests_on_unanswered written difference one_sided spread_identified "
        "summed passed clustered fits_badly low_probability shifted"
    ),
}
TYPES = {name: kind for kind, names in _NAMES_BY_TYPE.items() for name in names.split()}


def tables_in(folder: str) -> list[str]:
    return [table for table in COLUMNS if table.startswith(f"{folder}/")]
