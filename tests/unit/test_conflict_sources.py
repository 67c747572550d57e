"""A source of conflicts declares all that sets it apart, and no other code asks which one a study has."""

import re

import polars as pl
import pytest

from crossneedle.analysis.posteriors.sampling import Options
from crossneedle.analysis.posteriors.study import fit_posteriors
from crossneedle.config.conflicts import SOURCES, ConflictSource
from crossneedle.config.load import check_study
from crossneedle.corpus.phrases import language_files
from crossneedle.design.build import checked_design, query_table
from crossneedle.domain.errors import UserError
from crossneedle.domain.evidence import FACTS, LAYOUTS
from crossneedle.io.files import PACKAGE, ROOT
from crossneedle.runner.material import read_material
from crossneedle.runner.staleness import modules_used
from support.decisions import study_of
from support.made_up_conflicts import conflict_set, packable
from support.scales import tables_of

# Each way to tell the paper from a study of facts, with the only files that may use it.
WAYS = {
    "its name": (r"""(source|conflicts)\W{0,4}(==|!=|in) .{0,30}["']paper["']|is_the_paper""", []),
    "a source's name": (
        r"""conflicts["'\]]*(\.source|\[["']source["']\]) *(==|!=|in |not in )""",
        [],
    ),
    "its class": (r"PaperSource", ["config/conflicts.py", "config/paper.py"]),
    "its experiment": (r"PaperExperiment|design\.paper\b", ["design/paper.py", "design/study.py"]),
    "an instance": (r"isinstance\(.*\b(\w*Experiment|Needles|(Conflict|Table|Xquad|Starter)Source)\b", []),
    "its unit": (r"\bLAYOUTS\b", ["config/paper.py", "domain/evidence.py"]),
    "the other unit": (r"\bFACTS\b", ["config/conflicts.py", "domain/evidence.py"]),
    "a null entity": (
        r"""entity["'\])]*(\.(is_null|is_not_null|has_nulls|null_count)| is (not )?None)""",
        [],
    ),
    "missing conflicts": (r"conflicts is (not )?None", []),
    "the truth of a set of facts": (
        r"\b(if|not|and|or|bool) ?\(?(\w+ := )?(\w+\.)+conflicts\b(?![.\w]| [!=]=)",
        [],
    ),
    "the empty set of facts": (r"(==|!=|\bis|\bis not) NO_FACTS", []),
    "its placement": (r"\.placement\b", ["design/study.py"]),
    "its needles": (r"\bNeedles\b[\](:]|\bread_needles\b", ["design/needles.py", "design/paper.py"]),
    # It chooses a statistical method, and no words. The report only repeats which method the fits used.
    "whether it samples facts": (
        r"\.samples_facts\b",
        [
            "analysis/claims.py",
            "analysis/estimator.py",
            "analysis/gaps.py",
            "analysis/posteriors/study.py",
            "analysis/power.py",
            "report/results.py",
        ],
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_paper_is_recognised_nowhere_else(way):
    pattern, allowed = WAYS[way]
    files = (path for path in (ROOT / "workflow").rglob("*") if path.suffix in (".py", ".smk", ".html"))
    found = {path for path in files if re.search(pattern, path.read_text(encoding="utf-8"))}
    assert found == {PACKAGE / name for name in allowed}


@pytest.fixture(scope="module")
def answers():
    """Of a simulated reader whose bias differs from one fact to the next."""
    return study_of((1,) * 24).answers(languages={"deu": 1}, conflict_spread=3, seed=1)


def test_the_unit_chooses_the_intervals_and_the_entity_does_not():
    one_sided = study_of((1,) * 24).answers(languages={"deu": 50}, seed=1)
    claims = {
        (unit, entity): tables_of(one_sided.with_columns(entity=pl.lit(entity, str)), unit=unit)[
            "tables/claims.tsv"
        ]
        for unit in (FACTS, LAYOUTS)
        for entity in (None, "Brovencia")
    }
    for unit in (FACTS, LAYOUTS):
        assert claims[unit, None].equals(claims[unit, "Brovencia"])
    assert claims[FACTS, None]["ci_low"][0] != claims[LAYOUTS, None]["ci_low"][0]


def test_the_unit_chooses_the_posterior_and_an_empty_table_does_not(answers):
    tables = tables_of(answers, unit=FACTS)
    emptied = tables | {"tables/wins_by_kind.tsv": tables["tables/wins_by_kind.tsv"].clear()}

    def width(given, unit):
        bias = fit_posteriors(given, Options("weak", 1), unit)["posteriors/bias.tsv"]
        return (bias["ci_high"] - bias["ci_low"]).item()

    assert width(emptied, FACTS) == width(tables, FACTS) != width(tables, LAYOUTS)


class MadeUpSource(ConflictSource):
    def languages(self):
        return ["deu", "eng"]

    def read(self, languages, seed):
        return conflict_set([packable(number, ("deu", "eng")) for number in range(5)])


def test_a_new_source_is_one_class_and_one_line(monkeypatch):
    monkeypatch.setitem(SOURCES, "made_up", f"{__name__}:MadeUpSource")
    given = {"study": "s", "conflicts": {"source": "made_up", "limit": 3}, "models": ["simulated"]}
    study = check_study(given, "s.yaml")
    assert (study.languages, study.sizes, study.unit) == (("deu", "eng"), (0,), FACTS)
    queries = query_table(checked_design(study.design, read_material(study), language_files(study)))
    assert queries.filter(haystack="bilingual_conflict").group_by("cluster").len()["len"].to_list() == [8] * 3


def test_an_unknown_source_is_refused_with_the_nearest():
    with pytest.raises(UserError, match=r"conflicts.source: 'xqad' is not a source. Did you mean 'xquad'\?"):
        check_study({"study": "s", "conflicts": {"source": "xqad"}, "models": ["simulated"]}, "s.yaml")


def test_an_edit_to_a_sources_module_reads_the_facts_again():
    used = modules_used(PACKAGE.parent / "read_corpus.py")
    assert {PACKAGE / "corpus" / "conflicts" / name for name in ("table.py", "xquad.py")} <= used
