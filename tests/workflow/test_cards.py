"""profiles/gpu on fake cards, with simulated readers that take cards and time as a model would."""

import json
from itertools import combinations

from support.programs import fake_cards
from support.studies import SMALL, Study


def test_no_two_shards_ever_hold_one_card(tmp_path):
    slow = {"backend": "simulated", "seconds_per_answer": 0.15}
    catalog = {"small": {**slow, "gpus": 1}, "large": {**slow, "gpus": 2}}
    settings = {**SMALL, "models": list(catalog), "model_catalog": catalog, "shard_tokens": 1}
    machine = {
        "PATH": fake_cards(tmp_path / "bin", 6),
        "CUDA_VISIBLE_DEVICES": "1,4,5",
        "TMPDIR": str(tmp_path),
    }
    # Two studies at once, since neither Snakemake can count the other's cards.
    studies = [Study(tmp_path / name, settings) for name in ("one", "other")]
    for process in [
        one.start("answers", "--profile", "profiles/gpu", "--cores", "4", env=machine) for one in studies
    ]:
        output = process.communicate()[0]
        assert process.returncode == 0, output

    shards = [held_by(path) for one in studies for path in one.store.glob("answers/*/*.jsonl")]
    assert sorted(len(cards) for cards, _, _ in shards) == [1] * 8 + [2] * 8
    assert set().union(*(cards for cards, _, _ in shards)) == {"1", "4", "5"}
    at_once = [(a[0], b[0]) for a, b in combinations(shards, 2) if a[1] < b[2] and b[1] < a[2]]
    assert at_once
    assert not any(mine & theirs for mine, theirs in at_once)


def held_by(path):
    """One writer's file is one shard's work: its cards, and the times of its first and last answers."""
    records = [json.loads(line) for line in path.read_bytes().splitlines()[1:]]
    return set(records[0]["details"]["cards"].split(",")), records[0]["created_ns"], records[-1]["created_ns"]
