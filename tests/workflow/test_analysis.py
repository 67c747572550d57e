import os

from crossneedle.analysis.tsv import read_result
from support.studies import SMALL, Study

CELLS = "model,size,prompt_language,l1,l2,l1_wins,l2_wins\ntheirs,150,de,de,en,9,3\ntheirs,150,en,de,en,4,5\n"
WINS = "model,size,winner,loser,wins\ntheirs,150,de,en,13\ntheirs,150,en,de,8\n"
LATEX = "results/study/latex/all.tex"


def test_counts_alone_are_analysed_and_only_what_changed_is_redone(tmp_path):
    (tmp_path / "{counts}.csv").write_text(CELLS)
    study = Study(tmp_path, {"models": [], "counts": ["{counts}.csv"]})
    cells, wins, bias = (
        study.results / name for name in ("tables/cells.tsv", "tables/wins.tsv", "posteriors/bias.tsv")
    )
    study.run(LATEX)
    weak, counted = bias.read_bytes(), wins.stat().st_mtime_ns
    assert not study.store.exists()

    study.run(LATEX, prior="paper")
    assert bias.read_bytes() != weak
    assert wins.stat().st_mtime_ns == counted

    cells.unlink()
    study.run("tables")
    assert cells.exists()

    (tmp_path / "{counts}.csv").write_text(WINS)
    os.utime(tmp_path / "{counts}.csv", (0, 0))
    study.run(LATEX)
    assert not cells.exists()
    assert not list((study.results / "latex").glob("win-percent*"))
    assert read_result(study.results, "posteriors/bias.tsv").select("l1_wins", "summed").rows() == [
        (13, True)
    ]


def test_counts_stand_beside_a_run_and_bad_ones_stop_it_before_any_call(tmp_path):
    study = Study(tmp_path, {**SMALL, "counts": ["counts.csv"]})
    (tmp_path / "counts.csv").write_text(WINS.replace("theirs", "simulated"))
    assert "counts.csv, line 2: 'simulated' is imported here" in study.fail()
    assert not study.records()

    (tmp_path / "counts.csv").write_text(WINS)
    study.run("posteriors")
    claims = read_result(study.results, "tables/claims.tsv")
    assert claims.select("model", "method", "simulated").rows() == [
        ("pooled", "sign_flip", True),
        ("simulated", "sign_flip", True),
        ("theirs", "conservative_binomial", False),
    ]
    bias = read_result(study.results, "posteriors/bias.tsv")
    assert bias.select("models", "simulated").rows() == [("simulated, theirs", True)]
