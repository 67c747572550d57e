"""A factor that is only declared reaches every table. Schemas are built on import, hence the new process."""

import subprocess
import sys

import polars as pl

from crossneedle.analysis.schemas import COLUMNS
from crossneedle.analysis.tsv import read_tsv
from crossneedle.domain import observations
from support.calibration import small_study

WITH_A_TONE = """
import sys
from pathlib import Path

from crossneedle.domain import factors

factors.FACTORS += (factors.Factor("tone", "tones", "a {} tone", "plain"),)
factors.CONDITION += ("tone",)

from crossneedle.analysis.assemble import write_tables
from crossneedle.analysis.posteriors.sampling import Options
from crossneedle.domain.evidence import LAYOUTS
from crossneedle.analysis.posteriors.sampling import Options
from crossneedle.analysis.schemas import COLUMNS
from crossneedle.domain.hashing import draw

folder = Path(sys.argv[1])
write_tables(folder, folder / "answers.parquet", [str(folder / "counts.csv")], 1, LAYOUTS)
assert all(("tone" in columns) == ("size" in columns) for columns in COLUMNS.values())
before = {"size": 400, "prompt": "name_only", "name_script": "latin"}
plain, curt = (Options("weak", 1).seeded("ranking", before | {"tone": tone}) for tone in ("plain", "curt"))
assert plain.seed == draw(1, "ranking", before) != curt.seed
"""


def test_a_declared_factor_gets_its_columns_its_default_and_its_contrasts(tmp_path):
    strengths = {"plain": {}, "curt": {"eng": 8}}
    pl.concat(
        small_study().answers(languages=languages).with_columns(tone=pl.lit(tone))
        for tone, languages in strengths.items()
    ).write_parquet(tmp_path / "answers.parquet")
    (tmp_path / "counts.csv").write_text("model,size,winner,loser,wins\nm,400,deu,eng,3\nm,400,eng,deu,4\n")
    subprocess.run([sys.executable, "-c", WITH_A_TONE, tmp_path], check=True)

    wins = read_tsv(tmp_path / "tables/wins.tsv")
    assert [name for name in wins.columns if name != "tone"] == list(COLUMNS["tables/wins.tsv"])
    assert set(wins.select("model", "tone").rows()) == {
        ("m", "plain"),
        ("reader", "plain"),
        ("reader", "curt"),
    }
    english = read_tsv(tmp_path / "tables/contrasts.tsv").filter(measure="net_wins", language="eng")
    assert english.select("factor", "baseline", "tone", "claimed").rows() == [("tone", "plain", "curt", True)]


def test_the_columns_of_an_observation_keep_their_places():
    assert " ".join(observations.COLUMNS) == (
        "query_id model size prompt prompt_language name_script category x1 x2 replicate l1 l2 status "
        "response outcome origin simulated haystack entity size_reached position1 position2 prompt_tokens "
        "cached_tokens answer_tokens margin name_probability cluster kind pack conflicts_per_haystack "
        "false_alarm choice names_rival prompt_id chosen_by says_conflict"
    )
