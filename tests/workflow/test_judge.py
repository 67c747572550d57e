"""A FAKE judge through Snakemake: added to a finished study, and audited."""

from contextlib import chdir

from crossneedle.runner.audit import audit
from crossneedle.scoring.judge_prompt import exam
from support.judges import FakeJudge, depot_study
from support.studies import Study

FACTS = 12


def test_a_judge_that_is_added_decides_the_gate_and_one_that_is_removed_leaves_no_trace(tmp_path, capsys):
    with FakeJudge(tmp_path) as fake, chdir(tmp_path):
        settings = depot_study(tmp_path, ["dismisses_german"], fake.entry(), FACTS, gate={"max_gap": 0.2})
        study, calls = Study(tmp_path, settings), len(exam()) + 4 * FACTS
        assert "gate: fail" in study.fail("gate")
        assert len(study.records()) == 12 * FACTS + calls
        query = study.answers().filter(chosen_by="judge")["query_id"][0]
        audit([query])
        assert "\njudgement: 11" in capsys.readouterr().out

        said = study.fail("gate", judge=None)
        assert "gate: undecided" in said
        assert f"`judge: smollm3-3b` and run again. That takes about {calls} calls and " in said
        assert "judge" not in study.answers()["chosen_by"]
        audit([query])
        assert "judgement" not in capsys.readouterr().out.lower().replace(str(tmp_path), "")
