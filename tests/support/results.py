"""Made-up result tables, small enough to know what should be said about them."""

from pathlib import Path

from crossneedle.analysis.schemas import COLUMNS, ON_REQUEST, tables_in
from crossneedle.analysis.tsv import from_rows
from crossneedle.domain.evidence import LAYOUTS
from crossneedle.report.contents import QUESTIONS, answers_of
from crossneedle.report.evidence import Evidence
from crossneedle.report.reading import Reading
from crossneedle.report.results import PAPER, ResultTables

CONDITION = {"size": 1000, "prompt": "name_only", "name_script": "latin", "conflicts_per_haystack": 1}
_USUAL = {
    **CONDITION,
    "model": "m",
    **dict.fromkeys(["simulated", "confounded", "claimed", "rests_on_unanswered"], False),
    **dict.fromkeys(["one_sided", "difference", "summed", "shifted", "disputed"], False),
    **dict.fromkeys(["overflow", "cut_off", "refused", "failed", "unanswered"], 0),
    **dict.fromkeys(["passed", "spread_identified"], True),
    "source": "run",
    "haystacks": "bilingual",
    "method": "sign_flip",
    "estimate": "fitted",
    "fit": "overall",
    "prior": "weak",
}
_PAPER_COLUMNS = (*CONDITION, "l1", "l2", "ci_low", "ci_high", "p_positive")


def claim(l1, l2, l1_wins, l2_wins, claimed=False, **more):
    wins = {"l1_wins": l1_wins, "l2_wins": l2_wins, "net_wins": l1_wins - l2_wins}
    test = {"claimed": claimed, "p_adjusted": 0.0101 if claimed else 0.5}
    return {"l1": l1, "l2": l2, **wins, **test, "gap": None, **more}


def answers(l1_followed, l2_followed, with_value, ci_low, ci_high, unjudged=0):
    """Return the columns that a `claim` has if its model was run."""
    counts = {"l1_followed": l1_followed, "l2_followed": l2_followed, "with_value": with_value}
    gap = (l1_followed - l2_followed) / with_value
    return {**counts, "unjudged": unjudged, "gap": gap, "ci_low": ci_low, "ci_high": ci_high}


def estimate(l1, l2, median, reach=0.5, **more):
    numbers = {"median": median, "ci_low": median - reach, "ci_high": median + reach, "p_positive": 0.9}
    return {
        "l1": l1,
        "l2": l2,
        **numbers,
        "l1_wins": 9,
        "l2_wins": 3,
        "models": "m",
        "model_count": 1,
        **more,
    }


def results(**rows):
    """Rows by their table's name, as in `claims=[...]`. Without `models`, there is one, called m."""
    rows.setdefault("models", [{}])
    columns = {
        table: COLUMNS[table] for table in (*tables_in("tables"), *tables_in("posteriors"), *ON_REQUEST)
    }
    columns[PAPER] = _PAPER_COLUMNS
    assert set(rows) <= {Path(table).stem for table in columns}
    return ResultTables(
        {
            table: from_rows([_USUAL | row for row in rows.get(Path(table).stem, [])], names)
            for table, names in columns.items()
        },
        LAYOUTS,
    )


def evidence(provenance=None, folder=Path("results/study"), **rows):
    usual = {
        "config": {"study": "study", "prior": "weak"},
        "versions": {"crossneedle": "0"},
        "corpus": None,
        **{key: {} for key in ("needles", "models", "counts", "left_out")},
    }
    return Evidence(folder, results(**rows), usual | (provenance or {}))


def in_words(answer):
    """Return an answer's verdict, its sentence and its rows as one line."""
    return " | ".join(
        [f"{answer.verdict} {answer.sentence}", *(f"{label}: {text}" for label, text in answer.rows)]
    )


def answer_lines(reading):
    """Return what is said under the lead condition, by the label of each question that applies."""
    found = answers_of(reading)[reading.evidence.lead]
    return {QUESTIONS[topic].label: in_words(answer) for topic, answer in found.items() if answer.applies}


def all_that_is_said(reading):
    """Return every notice, answer and caution under the lead condition, a line for each."""
    cautions = [*reading.notices, *reading.cautions[reading.evidence.lead]]
    answers = (f"{label}: {line}" for label, line in answer_lines(reading).items())
    return "\n".join([*answers, *(f"Warning: {caution.fact} {caution.advice}" for caution in cautions)])


def lead_answer(topic, **rows):
    """Return one topic's answer under the lead condition of a study with these rows."""
    reading = Reading(evidence(**rows))
    return answers_of(reading)[reading.evidence.lead][topic]
