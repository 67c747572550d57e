"""A study with a FAKE writer, through Snakemake."""

from support.studies import Study
from support.writers import FakeWriter, written_study


def test_the_prompts_have_the_written_questions_and_then_the_users_correction(tmp_path):
    with FakeWriter() as writer:
        study = Study(tmp_path, written_study(tmp_path, writer))
        assert "Writing questions and translating" in study.run("power", gate={"max_gap": 0.2})
        assert writer.asked == []
        assert "Questions kept: 2 of 2 in deu, 2 of 2 in eng." in study.run("prompts")
        prompts, table = study.results / "prompts.jsonl", tmp_path / "translations/study/questions.tsv"
        assert "____" not in prompts.read_text(encoding="utf-8")
        table.write_bytes(table.read_bytes().replace(b"In which year did depot K0", b"When did depot K0"))
        study.run("prompts")
    assert "When did depot K0 open?" in prompts.read_text(encoding="utf-8")
    assert len(writer.asked) == 8
