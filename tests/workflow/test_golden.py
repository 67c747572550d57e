"""A study of the paper's design and one of facts, both simulated, must keep giving the recorded results.

A change to the prompts or the store's keys makes users pay for their calls again. If a change to a table is
meant, say why in the changelog, and record again:

    cd tests && ../run shell python -m workflow.test_golden
"""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path

import polars as pl
import pytest
import yaml
from polars.testing import assert_frame_equal

from support.studies import Study

GOLDEN = Path(__file__).parents[1] / "data" / "golden"
STUDIES = ["facts", "paper"]
# These two are long, and hold only counts, so a digest serves.
LONG_TABLES = ["wins_by_category.tsv", "wins_by_cluster.tsv"]


def finished_study(name, folder):
    study = Study(folder, yaml.safe_load((GOLDEN / name / "study.yaml").read_text(encoding="utf-8")))
    study.run("prompts", "tables", *(["results/study/gate.tsv"] if "gate" in study.settings else []))
    return study


def digests(study):
    contents = {
        "prompts": (study.results / "prompts.jsonl").read_bytes(),
        "store keys": " ".join(sorted(record["key"] for record in study.records())).encode(),
        "answers": study.answers().select("query_id", "model", "outcome", "choice").write_csv().encode(),
        **{name: (study.results / "tables" / name).read_bytes() for name in LONG_TABLES},
    }
    return {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}


def short_tables(study):
    paths = [*study.results.glob("tables/*.tsv"), *study.results.glob("gate.tsv")]
    return {path.name: path for path in paths if path.name not in LONG_TABLES}


@pytest.mark.parametrize("name", STUDIES)
def test_prompts_ids_keys_and_tables_are_as_recorded(name, tmp_path):
    study = finished_study(name, tmp_path)
    assert digests(study) == json.loads((GOLDEN / name / "digests.json").read_text(encoding="utf-8"))
    made, recorded = short_tables(study), sorted((GOLDEN / name).glob("*.tsv"))
    assert len(recorded) > 10
    for path in recorded:
        ours, theirs = (
            pl.read_csv(one, separator="\t", infer_schema_length=None) for one in (made[path.name], path)
        )
        # The last digit of an interval can differ between processors.
        assert_frame_equal(ours, theirs, rel_tol=1e-4)


if __name__ == "__main__":
    for name in STUDIES:
        with tempfile.TemporaryDirectory() as scratch:
            study = finished_study(name, Path(scratch))
            (GOLDEN / name / "digests.json").write_text(json.dumps(digests(study), indent=2) + "\n")
            for path in short_tables(study).values():
                shutil.copy(path, GOLDEN / name)
